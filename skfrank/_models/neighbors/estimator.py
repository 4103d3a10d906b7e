"""The nearest-neighbour classifier as Weka has it."""

from typing import Any

import numpy as np

from skfrank._base import check_count
from skfrank._models.base import Predictions, TableClassifier
from skfrank._models.neighbors.search import scaled_space, vote
from skfrank._runtime.threads import count_threads
from skfrank._table import Table, Target


class NearestNeighborClassifier(TableClassifier):
    """Nearest neighbours for mixed tables with gaps, with the predictions of Weka's `IBk`.

    Numbers are scaled to [0, 1] over the training rows together with the query row. Unequal
    categories differ by 1, and a gap differs by as much as it could. All rows tied with the
    last neighbour vote, so the order of the rows never matters.

    Parameters
    ----------
    n_neighbors : int, default=1
    categorical_features : "from_dtype", or names, positions or a mask
        Columns to treat as categorical beside text, category and bool ones.
    n_jobs : int, optional
        Threads for predicting; -1 is one for each core.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels seen in `fit`.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.

    Examples
    --------
    >>> from skfrank import NearestNeighborClassifier
    >>> X = [["sun", 30.0], ["sun", None], ["rain", 12.0], ["rain", 15.0]]
    >>> NearestNeighborClassifier().fit(X, ["out", "out", "in", "in"]).predict([["fog", 14.0]])
    array(['in'], dtype=object)
    """

    def __init__(
        self,
        n_neighbors: int = 1,
        *,
        categorical_features: Any = "from_dtype",
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs

    def _check_parameters(self) -> None:
        check_count("n_neighbors", self.n_neighbors)
        count_threads(self.n_jobs)

    def _fit_table(self, table: Table, target: Target) -> None:
        self._values, self._codes = table.values, target.codes

    def _predict_table(self, table: Table, proba: bool) -> Predictions:
        train = Table(self._values, self._names, self._categories)
        target = Target(self._codes, self._labels, self._labels)
        every = np.array([table.n_columns], np.int64)
        return self._split_prefixes(train, target, table, every, proba, self.n_jobs)

    def _vote(
        self,
        train: Table,
        target: Target,
        queries: np.ndarray,
        own_rows: np.ndarray,
        prefixes: np.ndarray,
        proba: bool,
        n_jobs: int | None,
    ) -> Predictions:
        space = scaled_space(train.values, train.n_categories > 0, target.codes)
        k, threads = int(self.n_neighbors), self.n_jobs if n_jobs is None else n_jobs
        return vote(space, queries, own_rows, prefixes, k, target.n_classes, proba, threads)

    def _split_prefixes(
        self,
        train: Table,
        target: Target,
        test: Table,
        prefixes: np.ndarray,
        proba: bool,
        n_jobs: int | None,
    ) -> Predictions:
        outsiders = np.full(test.n_rows, -1, np.int64)
        return self._vote(train, target, test.values, outsiders, prefixes, proba, n_jobs)

    def _leave_one_out_prefixes(
        self,
        table: Table,
        target: Target,
        rows: np.ndarray,
        prefixes: np.ndarray,
        proba: bool,
        n_jobs: int | None,
    ) -> Predictions:
        queries = table.values.take(rows, axis=1)
        return self._vote(table, target, queries, rows, prefixes, proba, n_jobs)
