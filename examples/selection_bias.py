"""Pure noise, judged with and without the leak.

python examples/selection_bias.py [PICTURE.png]
"""

import sys
import warnings

import numpy as np

from skfrank import AURCScorer, NaiveBayesClassifier, SelectionBiasWarning

X = np.random.default_rng(0).normal(size=(100, 5000))
y = np.arange(100) % 2
scorer = AURCScorer(NaiveBayesClassifier(), cv=10, prefixes=range(1, 101))

with warnings.catch_warnings(action="ignore", category=SelectionBiasWarning):  # it is the point
    leaked = scorer.set_params(rerank=False).curve("info_gain", X, y)
honest = scorer.set_params(rerank="auto").curve("info_gain", X, y)
print(f"Ranked on all rows:      AURC {leaked.aurc():.2f}, best score {leaked.scores.max():.2f}")
print(f"Ranked inside each fold: AURC {honest.aurc():.2f}, best score {honest.scores.max():.2f}")

if len(sys.argv) > 1:
    ax = honest.plot(leaked.plot(label="ranked on all rows"), label="ranked inside each fold")
    ax.set_title("100 rows of 5,000 noise columns: the true accuracy is 0.5")
    ax.figure.savefig(sys.argv[1])
