"""What skfrank's classifiers share.

Beside its estimator, each one has two functions that predict with every prefix of the columns
at once: `predict_split` for a test set, and `predict_held_out` for rows that are left out one by
one. They take dense tables whose columns are in rank order, and `prefixes` (int64) that rise to
the table's width. Each must predict what `fit` and `predict` would, prefix by prefix. A class
without a training row has probability 0.
"""

from __future__ import annotations

from abc import ABCMeta, abstractmethod
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from skfrank._base import Stored
from skfrank._table import ClassTarget, Table, encode_like, encode_table, frames, per_row

CLASSES_DOC = """classes_ : ndarray of shape (n_classes,)
        The sorted labels seen in `fit`."""
FEATURES_IN_DOC = """n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had names that are all text."""


class Predictions(NamedTuple):
    """What a classifier says of some rows, for each of some prefixes of the columns."""

    codes: np.ndarray  # int32, (prefixes, rows): positions in `ClassTarget.classes`
    proba: np.ndarray  # float64, (prefixes, rows, classes); (0, 0, 0) unless asked for

    @classmethod
    def empty(cls, n_prefixes: int, n_rows: int, n_classes: int, proba: bool) -> Predictions:
        shape = (n_prefixes, n_rows, n_classes) if proba else (0, 0, 0)
        return cls(np.zeros((n_prefixes, n_rows), np.int32), np.zeros(shape))


class TableClassifier(Stored, ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """A classifier of mixed tables with gaps."""

    categorical_features: Any

    @abstractmethod
    def _check_parameters(self) -> None:
        """Raise a ValueError that names any bad parameter."""

    @abstractmethod
    def _fit_table(self, table: Table, target: ClassTarget) -> None:
        """Keep the model in attributes that hold plain arrays and dicts."""

    @abstractmethod
    def _predict_table(self, table: Table, proba: bool) -> Predictions:
        """Predict with all columns, as one prefix."""

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a table.

        Parameters
        ----------
        X : table of shape (n_samples, n_features)
            Numbers, text, categories, bools and datetimes, with or without gaps.
        y : array-like of shape (n_samples,)
            The classes. Ties go to the first: as declared if y is categorical, else sorted.

        Returns
        -------
        self
        """
        self._check_parameters()
        X = frames.as_container(X)
        table = encode_table(X, self.categorical_features).dense(type(self).__name__)
        target = per_row.encode_classes(per_row.read_y(y, table.n_rows))
        validate_data(self, X, skip_check_array=True)
        self._fit_table(table, target)
        self._names = table.names
        self._categories = table.categories
        # NumPy's strings are predicted as they came.
        is_text_array = isinstance(y, np.ndarray) and y.dtype.kind == "U"
        self._labels = target.classes.astype(y.dtype) if is_text_array else target.classes
        self._class_order = target.sorted_codes()
        self.classes_ = self._labels[self._class_order]
        return self

    def _encode(self, X: Any) -> Table:
        check_is_fitted(self, "classes_")
        X = frames.as_container(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return encode_like(X, self._categories, type(self).__name__)

    def predict(self, X: Any) -> np.ndarray:
        """The class of each row of X."""
        table = self._encode(X)
        return self._labels[self._predict_table(table, False).codes[0]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities of each row of X, in the order of `classes_`."""
        table = self._encode(X)
        return self._predict_table(table, True).proba[0][:, self._class_order]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags
