"""Scoring predictions that have already been made.

- `metric` holds the user's `scoring`, and calls it through a stand-in for the model.
- `stock` computes scikit-learn's common metrics itself, for all prefixes and resamples at once.
- `errors` gives the standard errors, over folds or by resampling the rows.
"""

from skfrank._curves.metrics.metric import Metric, Responses
