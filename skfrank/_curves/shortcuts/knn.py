"""The shortcut for scikit-learn's `KNeighborsClassifier`."""

from numbers import Integral
from typing import Any

import numpy as np

from skfrank._curves.shortcuts.arrays import ArrayClassifier, ArrayFold, unit_of
from skfrank._curves.shortcuts.protocol import Shortcut, ShortcutQuery
from skfrank._models.base import Predictions
from skfrank._models.neighbors.search import raw_space, vote


class _Neighbors(ArrayClassifier):
    def _work_out(self, fold: ArrayFold, prefixes: np.ndarray) -> Predictions:
        train, classes, n_classes, queries, own_rows = fold
        # Brute force expands |a - b|² into |a|² - 2ab + |b|², so its error follows the norms.
        largest = np.maximum(np.abs(train).max(axis=1), np.abs(queries).max(axis=1))
        slack = 16 * (prefixes + 4) * self.unit * np.cumsum(largest**2)[prefixes - 1]
        space, k = raw_space(train, classes), int(self.model.n_neighbors)
        return vote(
            space, queries, own_rows, prefixes, k, n_classes, self.proba, self.n_jobs, slack
        )


def k_neighbors(model: Any, query: ShortcutQuery) -> Shortcut | None:
    k = model.n_neighbors
    is_covered = (
        isinstance(k, Integral)
        and 1 <= int(k) <= query.fewest_rows
        and model.weights == "uniform"
        and model.algorithm in ("auto", "brute", "kd_tree", "ball_tree")
        and (model.metric, model.p) in (("minkowski", 2), ("euclidean", 2))
        and not model.metric_params
    )
    unit = unit_of(query) if is_covered else None
    return None if unit is None else _Neighbors(model, query, unit)
