"""The shortcut for scikit-learn's `GaussianNB`."""

from numbers import Real
from typing import Any

import numpy as np

from skfrank._curves.shortcuts.arrays import ArrayClassifier, ArrayFold, unit_of
from skfrank._curves.shortcuts.protocol import Shortcut, ShortcutQuery
from skfrank._models.base import Predictions
from skfrank._models.bayes.gaussian import predict_gaussian


class _Gaussian(ArrayClassifier):
    def _work_out(self, fold: ArrayFold, prefixes: np.ndarray) -> Predictions:
        train, classes, n_classes, queries, own_rows = fold
        own_classes = np.where(own_rows < 0, -1, classes[own_rows])
        smoothing = float(self.model.var_smoothing)
        options = smoothing, self.unit, self.n_jobs
        return predict_gaussian(train, classes, n_classes, queries, own_classes, prefixes, *options)


def gaussian_nb(model: Any, query: ShortcutQuery) -> Shortcut | None:
    # Probabilities near 1 tie or not by rounding, which would move a ROC AUC: they are refitted.
    is_covered = (
        query.method == "predict"
        and model.priors is None
        and isinstance(model.var_smoothing, Real)
        and float(model.var_smoothing) >= 0
    )
    unit = unit_of(query) if is_covered else None
    return None if unit is None else _Gaussian(model, query, unit)
