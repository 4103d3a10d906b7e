"""All-prefix shortcuts for scikit-learn's `GaussianNB` and `KNeighborsClassifier`.

Each works out an answer with a bound on what rounding could do to scikit-learn's. Where the
bound leaves the answer open, the real estimator is asked.
"""

from abc import ABC, abstractmethod
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from skfrank._models.base import Predictions
from skfrank._models.bayes.gaussian import predict_gaussian
from skfrank._models.neighbors.search import DOUBT, raw_space, vote
from skfrank._runtime.progress import track_progress
from skfrank._table import Dataset, frames
from skfrank._table.failure_hints import as_plain_numbers, rounding_unit


class _Borrowed(ABC):
    def __init__(self, estimator: Any, unit: float, proba: bool, n_jobs: int | None) -> None:
        self.estimator, self.unit, self.proba, self.n_jobs = estimator, unit, proba, n_jobs

    @abstractmethod
    def _work_out(
        self,
        train: np.ndarray,
        classes: np.ndarray,
        n_classes: int,
        queries: np.ndarray,
        own_rows: np.ndarray,
        prefixes: np.ndarray,
    ) -> Predictions:
        """Predict `queries`, each without its row in `own_rows` unless that is -1."""

    def split(
        self, data: Dataset, train: np.ndarray, test: np.ndarray, prefixes: np.ndarray
    ) -> Predictions:
        found = self._attempt(data, train, test, np.full(len(test), -1, np.int64), prefixes)
        open_prefixes = np.flatnonzero((found.codes == DOUBT).any(axis=1))
        # The whole fold is asked at once, since a row's rounding can depend on its company.
        self._ask(data, found, prefixes, [(at, slice(None), train, test) for at in open_prefixes])
        return found

    def leave_one_out(self, data: Dataset, rows: np.ndarray, prefixes: np.ndarray) -> Predictions:
        found = self._attempt(data, np.arange(data.table.n_rows), rows, rows, prefixes)
        doubts = np.argwhere(found.codes == DOUBT)
        self._ask(data, found, prefixes, [(at, [i], None, rows[[i]]) for at, i in doubts])
        return found

    def _attempt(
        self,
        data: Dataset,
        train: np.ndarray,
        test: np.ndarray,
        own_rows: np.ndarray,
        prefixes: np.ndarray,
    ) -> Predictions:
        values, target = as_plain_numbers(data.table), data.classes
        order = target.sorted_codes()  # scikit-learn's ties go to the first sorted label
        places = np.argsort(order).astype(np.int64)
        codes, proba = self._work_out(
            values.take(train, axis=1),
            places[target.codes[train]],
            target.n_classes,
            values.take(test, axis=1),
            own_rows,
            prefixes,
        )
        codes = np.where(codes == DOUBT, DOUBT, order[codes]).astype(np.int32)
        return Predictions(codes, proba[:, :, places] if self.proba else proba)

    def _ask(
        self, data: Dataset, found: Predictions, prefixes: np.ndarray, doubts: list[Any]
    ) -> None:
        labels, order = data.classes.labels, data.classes.sorted_codes()
        classes, X, width = data.classes.classes[order], None, 0
        advice = 'cv=10, prefixes="log", or one of skfrank\'s classifiers'
        with track_progress(
            [1] * len(doubts), "Asking scikit-learn about ties", advice
        ) as progress:
            for at, places, train, test in doubts:
                if prefixes[at] != width:
                    width = prefixes[at]
                    X = data.take_columns(np.arange(width)).X
                train = np.delete(np.arange(len(labels)), test) if train is None else train
                if (labels[train] == labels[train[0]]).all() and not self.proba:
                    found.codes[at, places] = data.classes.codes[train[0]]
                    continue
                model = clone(self.estimator).fit(frames.take_rows(X, train), labels[train])
                asked = frames.take_rows(X, test)
                found.codes[at, places] = order[classes.searchsorted(model.predict(asked))]
                if self.proba:
                    shares = np.zeros((len(test), len(order)))
                    shares[:, order[classes.searchsorted(model.classes_)]] = model.predict_proba(
                        asked
                    )
                    found.proba[at, places] = shares
                progress.step()


class _Neighbors(_Borrowed):
    def _work_out(
        self,
        train: np.ndarray,
        classes: np.ndarray,
        n_classes: int,
        queries: np.ndarray,
        own_rows: np.ndarray,
        prefixes: np.ndarray,
    ) -> Predictions:
        # Brute force expands |a - b|² into |a|² - 2ab + |b|², so its error follows the norms.
        largest = np.maximum(np.abs(train).max(axis=1), np.abs(queries).max(axis=1))
        slack = 16 * (prefixes + 4) * self.unit * np.cumsum(largest**2)[prefixes - 1]
        space, k = raw_space(train, classes), int(self.estimator.n_neighbors)
        return vote(
            space, queries, own_rows, prefixes, k, n_classes, self.proba, self.n_jobs, slack
        )


class _Gaussian(_Borrowed):
    def _work_out(
        self,
        train: np.ndarray,
        classes: np.ndarray,
        n_classes: int,
        queries: np.ndarray,
        own_rows: np.ndarray,
        prefixes: np.ndarray,
    ) -> Predictions:
        own_classes = np.where(own_rows < 0, -1, classes[own_rows])
        smoothing = float(self.estimator.var_smoothing)
        options = smoothing, self.unit, self.n_jobs
        return predict_gaussian(train, classes, n_classes, queries, own_classes, prefixes, *options)


def _covers_neighbors(estimator: KNeighborsClassifier, fewest_rows: int) -> bool:
    k, metric = estimator.n_neighbors, (estimator.metric, estimator.p)
    return (
        isinstance(k, Integral)
        and 1 <= int(k) <= fewest_rows
        and estimator.weights == "uniform"
        and estimator.algorithm in ("auto", "brute", "kd_tree", "ball_tree")
        and metric in (("minkowski", 2), ("euclidean", 2))
        and not estimator.metric_params
    )


def _covers_gaussian(estimator: GaussianNB, proba: bool) -> bool:
    # Probabilities near 1 tie or not by rounding, which would move a ROC AUC: they are refitted.
    smoothing = estimator.var_smoothing
    return (
        not proba
        and estimator.priors is None
        and isinstance(smoothing, Real)
        and float(smoothing) >= 0
    )


def borrowed_shortcut(
    estimator: Any,
    data: Dataset,
    columns: np.ndarray,
    fewest_rows: int,
    proba: bool,
    n_jobs: int | None,
) -> _Borrowed | None:
    """The shortcut for `estimator` on `columns`, or None if it must be refitted."""
    kind: type[_Borrowed]
    if type(estimator) is KNeighborsClassifier and _covers_neighbors(estimator, fewest_rows):
        kind = _Neighbors
    elif type(estimator) is GaussianNB and _covers_gaussian(estimator, proba):
        kind = _Gaussian
    else:
        return None
    if data.table.is_sparse:
        return None
    used = data.take_columns(columns)
    unit = rounding_unit(used.X, used.table)
    return None if unit is None else kind(estimator, unit, proba, n_jobs)
