"""The nearest-neighbour classifier as Weka has it."""

from typing import Any, Self

import numpy as np

from skfrank._base import check_count, documented
from skfrank._models.base import (
    CLASSES_DOC,
    FEATURES_IN_DOC,
    Y_CLASSES_DOC,
    Predictions,
    TableClassifier,
)
from skfrank._models.neighbors.prefixes import predict_split
from skfrank._runtime.threads import count_threads
from skfrank._table import ClassTarget, Table


@documented(classes=CLASSES_DOC, features_in=FEATURES_IN_DOC)
class NearestNeighborClassifier(TableClassifier):
    """Nearest neighbours for mixed tables with gaps, with the predictions of Weka's `IBk`.

    Numbers are scaled to [0, 1] over the training rows together with the query row. Unequal
    categories differ by 1, and a gap differs by as much as it could. All rows tied with the
    last neighbour vote, so the order of the rows never matters.

    Parameters
    ----------
    n_neighbors : int, default=1
    {categorical_features}
    {n_jobs}

    Attributes
    ----------
    {classes}
    {features_in}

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

    @documented(y=Y_CLASSES_DOC)
    def fit(self, X: Any, y: Any) -> Self:
        """Keep the rows of a table.

        Parameters
        ----------
        {X}
        {y}

        Returns
        -------
        self
        """
        return self._fit(X, y)

    def _check_parameters(self) -> None:
        check_count("n_neighbors", self.n_neighbors)
        count_threads(self.n_jobs)

    def _fit_table(
        self, table: Table, target: ClassTarget, weights: np.ndarray | None = None
    ) -> None:
        table.check_ranges("the nearest neighbour")
        self._values, self._codes = table.values, target.codes

    def _predict_table(self, table: Table, proba: bool) -> Predictions:
        train = Table(self._values, self._names, self._categories)
        target = ClassTarget(self._codes, self._labels, self._labels)
        every = np.array([table.n_columns], np.int64)
        return predict_split(
            train, target, table, every, proba, self.n_jobs, n_neighbors=self.n_neighbors
        )
