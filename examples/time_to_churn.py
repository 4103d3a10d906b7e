"""A time to an event: which columns say how soon a customer leaves, when most have not left yet?

In these made-up data, only the price and the calls to support matter. But the app is new, so those
who use it joined late, and few of them have had the time to leave.
"""

import numpy as np
import pandas as pd

from skfrank import SelectByFDR, feature_report

random, n_rows = np.random.default_rng(0), 1500
X = pd.DataFrame(
    {
        "price": random.normal(40, 10, n_rows).round(),
        "calls": random.poisson(1.5, n_rows),
        "uses_app": random.random(n_rows) < 0.4,
        "region": random.choice(["north", "south", "west"], n_rows),
    }
)
stays = random.exponential(40 * np.exp(-0.05 * (X.price - 40) - 0.4 * (X.calls - 1.5)))
followed = random.uniform(0, np.where(X.uses_app, 12, 60))
y = pd.DataFrame({"months": np.minimum(stays, followed), "left": stays <= followed})

print("Related to having left:", *SelectByFDR().fit(X, y.left).get_feature_names_out())
selector = SelectByFDR(target_type="survival").fit(X, y)
print("Related to how soon:", *selector.get_feature_names_out())

report = feature_report(X, y, target_type="survival")
print(report)
report.to_html("time_to_churn.html")
