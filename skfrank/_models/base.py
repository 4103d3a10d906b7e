"""What skfrank's own models share.

Beside its estimator, each classifier has two functions that predict with every prefix of the
columns at once: `predict_split` for a test set, and `predict_held_out` for rows that are left out
one by one. They take dense tables whose columns are in rank order, and `prefixes` (int64) that
rise to the table's width. Each must predict what an unweighted `fit` and `predict` would, prefix
by prefix. A class without a training row has probability 0. The regressor has such a pair too.

For naive Bayes and the neighbours, `predict_held_out` also takes `orders`: int64, (rows, last
prefix), the positions of each held-out row's own columns.
"""

from __future__ import annotations

from abc import ABCMeta, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from skfrank._base import VersionedPickle, documented, option
from skfrank._base.types import ColumnLike, TableLike
from skfrank._table import ClassTarget, Table, encode_like, encode_table, frames, per_row
from skfrank._table.targets import are_plain

MOST_WEIGHT = 1e200  # of all rows together; it leaves room for weighted sums of squares
IN_ORDER = np.zeros((0, 0), np.int64)  # as `orders`: every row takes the columns as they stand

CLASSES_DOC = """classes_ : ndarray of shape (n_classes,)
        The sorted labels seen in `fit`."""
FEATURES_IN_DOC = """n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had names that are all text."""
Y_CLASSES_DOC = """y : array-like of shape (n_samples,)
        The classes. Ties go to the first: as declared if y is categorical, else sorted."""


class Predictions(NamedTuple):
    """What a classifier says of some rows, for each of some prefixes of the columns."""

    codes: np.ndarray  # int32, (prefixes, rows): positions in `ClassTarget.classes`
    proba: np.ndarray  # float64, (prefixes, rows, classes); (0, 0, 0) unless asked for

    @classmethod
    def empty(cls, n_prefixes: int, n_rows: int, n_classes: int, proba: bool) -> Predictions:
        shape = (n_prefixes, n_rows, n_classes) if proba else (0, 0, 0)
        return cls(np.zeros((n_prefixes, n_rows), np.int32), np.zeros(shape))


@contextmanager
def all_or_nothing(estimator: Any) -> Iterator[None]:
    """If the block fails or is interrupted, the estimator is left as it was before."""
    before = dict(vars(estimator))
    try:
        yield
    except BaseException:
        vars(estimator).clear()
        vars(estimator).update(before)
        raise


class TableModel(VersionedPickle, BaseEstimator, metaclass=ABCMeta):
    """A classifier or a regressor of mixed tables with missing values."""

    categorical_features: Any
    _allows_no_columns = False  # scikit-learn's checks want an error

    @abstractmethod
    def _check_parameters(self) -> None:
        """Raise a ValueError that names any bad parameter."""

    @abstractmethod
    def _learn(self, table: Table, y: pd.Series, weights: np.ndarray | None) -> None:
        """Encode y, and keep the model in attributes that hold plain arrays and dicts."""

    def _fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_parameters()
        is_empty = self._allows_no_columns and frames.has_no_columns(X)
        X = _constant_column(X) if is_empty else frames.as_container(X)
        series, weights = per_row.read_y(y, X.shape[0]), _read_weights(sample_weight, X.shape[0])
        per_row.check_same_order(X, y=y, sample_weight=sample_weight)
        X, series, weights = per_row.drop_weightless_rows(X, series, weights)
        table = encode_table(X, None if is_empty else self.categorical_features)
        table = table.dense(type(self).__name__)
        with all_or_nothing(self):
            validate_data(self, X, skip_check_array=True)
            self.n_features_in_ = 0 if is_empty else table.n_columns
            self._names, self._categories, self._times = table.names, table.categories, table.times
            self._learn(table, series, weights)
        return self

    def _encode(self, X: Any) -> Table:
        check_is_fitted(self)
        if self.n_features_in_ == 0:
            return encode_table(_constant_column(X))
        X = frames.as_container(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        frames.check_labels(X, self._names)
        return encode_like(X, self._categories, self._times, type(self).__name__)

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        # Before format 3, nothing said which columns held times.
        return {"_times": None} | state if "_categories" in state else state

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_categories")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags


@contextmanager
def allowing_no_columns(model: Any) -> Iterator[None]:
    """Inside, `fit` takes a table without columns, and the model then predicts the prior."""
    vars(model)["_allows_no_columns"] = True
    try:
        yield
    finally:
        del vars(model)["_allows_no_columns"]


def _constant_column(X: Any) -> np.ndarray:
    return np.zeros((X.shape[0], 1))


def accuracy_of(classifier: Any, X: Any, y: Any, sample_weight: Any) -> float:
    """A classifier's `score`, also for labels that scikit-learn refuses, such as intervals."""
    if are_plain(classifier.classes_):
        return float(ClassifierMixin.score(classifier, X, y, sample_weight=sample_weight))
    is_right = per_row.as_series(y, "y").to_numpy(object) == classifier.predict(X).astype(object)
    return float(np.average(is_right, weights=sample_weight))


def _read_weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    weights = per_row.read_weights(sample_weight, n_rows)
    if weights is not None and weights.max() > MOST_WEIGHT / n_rows:
        raise ValueError(
            f"{option('sample_weight')} reaches {weights.max():.1e}, which is too much to add up. "
            "A weight of 1 counts as one row: scale the weights down."
        )
    return weights


class TableClassifier(ClassifierMixin, TableModel):
    """A classifier of mixed tables with missing values."""

    _labels: np.ndarray  # by code
    _class_order: np.ndarray  # the codes of `classes_`

    @abstractmethod
    def _fit_table(
        self, table: Table, target: ClassTarget, weights: np.ndarray | None = None
    ) -> None:
        """Fit to encoded rows. No weight is 0."""

    @abstractmethod
    def _predict_table(self, table: Table, proba: bool) -> Predictions:
        """Predict with all columns, as one prefix."""

    def _fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        super()._fit(X, y, sample_weight)
        self._labels = per_row.labels_like(self._labels, y)
        self.classes_ = self._labels[self._class_order]
        return self

    def _learn(self, table: Table, y: pd.Series, weights: np.ndarray | None) -> None:
        target = per_row.encode_classes(y)
        self._fit_table(table, target, weights)
        self._labels = target.classes
        self._class_order = target.sorted_codes()

    def predict(self, X: TableLike) -> np.ndarray:
        """The class of each row of X."""
        table = self._encode(X)
        return self._labels[self._predict_table(table, False).codes[0]]

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """The probabilities of each row of X, in the order of `classes_`."""
        table = self._encode(X)
        return self._predict_table(table, True).proba[0][:, self._class_order]

    def score(self, X: TableLike, y: ColumnLike, sample_weight: ColumnLike | None = None) -> float:
        """The accuracy on these rows."""
        check_is_fitted(self)
        return accuracy_of(self, X, y, sample_weight)


class WeightedClassifier(TableClassifier):
    """A classifier for which a row of weight 2 is two rows."""

    # Under metadata routing, weights arrive without a call of `set_fit_request`.
    __metadata_request__fit: ClassVar = {"sample_weight": True}

    @documented(y=Y_CLASSES_DOC)
    def fit(self, X: TableLike, y: ColumnLike, *, sample_weight: ColumnLike | None = None) -> Self:
        """Learn from a table.

        Parameters
        ----------
        {X}
        {y}
        {sample_weight}

        Returns
        -------
        self
        """
        return self._fit(X, y, sample_weight)


def with_target_type(tags: Tags, target_type: str) -> Tags:
    is_numeric = target_type in ("numeric", "survival")
    tags.estimator_type = "regressor" if is_numeric else "classifier"
    tags.regressor_tags = RegressorTags() if is_numeric else None
    tags.classifier_tags = None if is_numeric else ClassifierTags()
    return tags
