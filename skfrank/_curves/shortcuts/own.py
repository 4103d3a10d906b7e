"""The shortcuts of skfrank's own models, which cover every option and leave no doubt."""

from types import ModuleType
from typing import Any

import numpy as np

from skfrank._curves.shortcuts.protocol import Shortcut, ShortcutQuery
from skfrank._models.base import Predictions
from skfrank._models.bayes import prefixes as bayes_prefixes
from skfrank._models.c45 import prefixes as c45_prefixes
from skfrank._models.c45.estimator import options_of
from skfrank._models.neighbors import prefixes as neighbor_prefixes
from skfrank._runtime.simd import LANES
from skfrank._table import ClassTarget, Dataset, NumericTarget


class _Classifier(Shortcut):
    """`module` has the two functions that `_models.base` describes."""

    def __init__(
        self,
        model: Any,
        query: ShortcutQuery,
        module: ModuleType,
        fewest_sharing: float,
        **options: Any,
    ) -> None:
        self.fewest_sharing = fewest_sharing
        self.name, self.module, self.options = type(model).__name__, module, options
        self.proba = query.method == "predict_proba"
        self.n_jobs = getattr(model, "n_jobs", None) if query.n_jobs is None else query.n_jobs

    def split(
        self, data: Dataset, train: np.ndarray, test: np.ndarray, prefixes: np.ndarray
    ) -> np.ndarray:
        table = data.table.dense(self.name)
        sides = table.take_rows(train), data.target.take_rows(train), table.take_rows(test)
        found = self.module.predict_split(*sides, prefixes, self.proba, self.n_jobs, **self.options)
        return self._by_sorted_classes(found, data.classes)

    def leave_one_out(
        self, data: Dataset, rows: np.ndarray, prefixes: np.ndarray, **orders: Any
    ) -> np.ndarray:
        given = data.table.dense(self.name), data.target, rows, prefixes, self.proba, self.n_jobs
        found = self.module.predict_held_out(*given, **self.options, **orders)
        return self._by_sorted_classes(found, data.classes)

    def _by_sorted_classes(self, found: Predictions, target: ClassTarget) -> np.ndarray:
        order = np.argsort(target.classes, kind="stable")
        if (order == np.arange(len(order))).all():
            return found.proba if self.proba else found.codes
        if self.proba:
            return found.proba[:, :, order]
        return np.argsort(order).astype(np.int32)[found.codes]


class _NearestMean(Shortcut):
    fewest_sharing = LANES

    def __init__(self, model: Any, query: ShortcutQuery) -> None:
        self.name, self.n_neighbors = type(model).__name__, model.n_neighbors
        self.n_jobs = model.n_jobs if query.n_jobs is None else query.n_jobs

    def split(
        self, data: Dataset, train: np.ndarray, test: np.ndarray, prefixes: np.ndarray
    ) -> np.ndarray:
        table, target = data.table.dense(self.name), NumericTarget(data.target.as_numbers[train])
        sides = table.take_rows(train), target, table.take_rows(test)
        return neighbor_prefixes.predict_split_means(
            *sides, prefixes, self.n_jobs, n_neighbors=self.n_neighbors
        )

    def leave_one_out(
        self, data: Dataset, rows: np.ndarray, prefixes: np.ndarray, **orders: Any
    ) -> np.ndarray:
        given = data.table.dense(self.name), NumericTarget(data.target.as_numbers), rows, prefixes
        return neighbor_prefixes.predict_held_out_means(
            *given, self.n_jobs, n_neighbors=self.n_neighbors, **orders
        )


def c45(model: Any, query: ShortcutQuery) -> Shortcut:
    return _Classifier(model, query, c45_prefixes, 0, options=options_of(model))


def naive_bayes(model: Any, query: ShortcutQuery) -> Shortcut:
    return _Classifier(model, query, bayes_prefixes, np.inf)


def nearest_class(model: Any, query: ShortcutQuery) -> Shortcut:
    return _Classifier(model, query, neighbor_prefixes, LANES, n_neighbors=model.n_neighbors)


def nearest_mean(model: Any, query: ShortcutQuery) -> Shortcut:
    return _NearestMean(model, query)
