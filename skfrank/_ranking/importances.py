"""Where a model's own importances would rank unfairly: by units, or by the number of values."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from skfrank._models.adapted import has_booster
from skfrank._models.boosters import is_linear_booster
from skfrank._models.concordance import predicts_survival
from skfrank._models.estimators import TREES, is_a, is_selector
from skfrank._ranking.coefficients import standard_deviations
from skfrank._ranking.third_party import last_step
from skfrank._table import Dataset, frames
from skfrank._table.dataset import Source
from skfrank._table.plain_numbers import text_columns

_LINEAR = "LinearModel", "LinearClassifierMixin", "BaseSGD", "_GeneralizedLinearRegressor"
UNEQUAL = 10  # times as many places to cut one column as another
GLANCE = 1000  # rows


def is_linear(estimator: Any) -> bool:
    if has_booster(estimator):
        return is_linear_booster(getattr(estimator, "estimator", None))
    return is_a(estimator, *_LINEAR) or getattr(estimator, "kernel", None) == "linear"


def in_like_units(data: Dataset) -> Dataset:
    """Each column over its standard deviation, so that a penalty bears on all alike."""
    table = data.table
    if text_columns(table) or table.times:  # the model will refuse them
        return data
    spreads = standard_deviations(table.values.T)
    factors = 1 / np.where(spreads > 0, spreads, 1)
    X = data.X
    if sparse.issparse(X):
        X = X @ sparse.diags_array(factors)
    elif frames.is_frame(X):
        X = frames.to_pandas(X).astype(np.float64) * factors
    else:
        X = np.asarray(X, np.float64) * factors
    return replace(data, source=Source(X), rows=None, columns=None)


def would_be_unfair(estimator: Any, data: Dataset) -> bool:
    """Trees gain from noise by the number of places to cut it, which buries a yes/no column."""
    model = last_step(estimator)
    if predicts_survival(model):  # its coefficients or importances are of many kinds
        return hasattr(model, "predict")
    if (
        is_selector(model)
        or is_linear(model)
        or data.table.is_sparse
        or not (is_a(model, *TREES) or has_booster(model))
    ):
        return False
    values = np.sort(data.table.values[:, :: max(1, data.table.n_rows // GLANCE)], axis=1)
    n_cuts = np.count_nonzero(values[:, 1:] > values[:, :-1], axis=1)
    n_cuts = n_cuts[n_cuts > 0]
    return len(n_cuts) > 0 and n_cuts.max() > UNEQUAL * n_cuts.min()
