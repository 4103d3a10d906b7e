"""The nearest-neighbour classifier as Weka has it, and its twin for numeric targets."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin

from skfrank._base import check_count, documented
from skfrank._base.types import CategoricalFeatures, ColumnLike, TableLike
from skfrank._models.base import (
    CLASSES_DOC,
    FEATURES_IN_DOC,
    Y_CLASSES_DOC,
    Predictions,
    TableClassifier,
    TableModel,
)
from skfrank._models.neighbors.prefixes import predict_split, predict_split_means
from skfrank._runtime.threads import count_threads
from skfrank._table import ClassTarget, NumericTarget, Table, per_row


@dataclass(eq=False, repr=False)
class _Neighbors(TableModel):
    n_neighbors: int = 1
    _: KW_ONLY
    categorical_features: CategoricalFeatures = "from_dtype"
    n_jobs: int | None = None

    def _check_parameters(self) -> None:
        check_count("n_neighbors", self.n_neighbors)
        count_threads(self.n_jobs)


@documented(classes=CLASSES_DOC, features_in=FEATURES_IN_DOC)
@dataclass(eq=False, repr=False)
class NearestNeighborClassifier(_Neighbors, TableClassifier):
    """Nearest neighbours for mixed, incomplete tables, with the predictions of Weka's `IBk`.

    Numbers are scaled to [0, 1] over the training rows together with the query row. Unequal
    categories differ by 1, and a missing value differs by as much as it could. All rows tied with
    the last neighbour vote, so the order of the rows never matters.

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

    @documented(y=Y_CLASSES_DOC)
    def fit(self, X: TableLike, y: ColumnLike) -> Self:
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


@documented(features_in=FEATURES_IN_DOC)
@dataclass(eq=False, repr=False)
class NearestNeighborRegressor(RegressorMixin, _Neighbors):
    """The mean target of the nearest neighbours, for mixed tables with missing values.

    The neighbours are those that vote in `NearestNeighborClassifier`, so all rows tied with the
    last one count.

    Parameters
    ----------
    n_neighbors : int, default=1
    {categorical_features}
    {n_jobs}

    Attributes
    ----------
    {features_in}

    Examples
    --------
    >>> from skfrank import NearestNeighborRegressor
    >>> X = [["flat", 40.0], ["flat", 60.0], ["house", 60.0], ["house", 120.0]]
    >>> model = NearestNeighborRegressor().fit(X, [100, 150, 200, 400])
    >>> model.predict([["house", 110.0], ["boat", 60.0]])
    array([400., 175.])
    """

    @documented()
    def fit(self, X: TableLike, y: ColumnLike) -> Self:
        """Keep the rows of a table.

        Parameters
        ----------
        {X}
        y : array-like of shape (n_samples,)
            Finite numbers.

        Returns
        -------
        self
        """
        return self._fit(X, y)

    def predict(self, X: TableLike) -> np.ndarray:
        """The mean target of the neighbours of each row of X."""
        table = self._encode(X)
        train = Table(self._values, self._names, self._categories)
        target, every = NumericTarget(self._amounts), np.array([table.n_columns], np.int64)
        return predict_split_means(
            train, target, table, every, self.n_jobs, n_neighbors=self.n_neighbors
        )[0]

    def _learn(self, table: Table, y: pd.Series, weights: np.ndarray | None) -> None:
        table.check_ranges("the nearest neighbour")
        self._values, self._amounts = table.values, per_row.encode_target(y, "numeric").labels
