"""A small, wide study, with most patients in one batch and most controls in the other."""

import numpy as np
import pandas as pd

from skfrank import SelectByFDR

random = np.random.default_rng(0)
is_ill = np.arange(80) % 2 == 1
batch = np.where(is_ill ^ (random.random(80) < 0.2), "spring", "autumn")

X = pd.DataFrame(random.normal(size=(80, 300))).add_prefix("marker ")
X.iloc[:, :5] += 1.5 * is_ill[:, None]  # five markers follow the illness
X.iloc[:, 5:35] += 2.0 * (batch == "spring")[:, None]  # and thirty only the batch
X["batch"] = batch

for title, options in {
    "Keeping the batch adjusts for nothing": {"always_keep": ["batch"]},
    "Adjusted for the batch": {"adjust_for": ["batch"]},
}.items():
    kept = SelectByFDR(alpha=0.05, **options).fit(X, is_ill).get_support()
    print(f"{title}: {kept[:5].sum()} real markers, and {kept[5:300].sum()} false ones")
