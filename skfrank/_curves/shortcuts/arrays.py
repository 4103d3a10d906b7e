"""The base of the shortcuts for scikit-learn's classifiers, which take only plain numbers.

Each works out an answer with a bound on what rounding could do to scikit-learn's.
"""

from typing import Any, NamedTuple

import numpy as np

from skfrank._curves.shortcuts.protocol import Shortcut, ShortcutQuery
from skfrank._models.base import Predictions
from skfrank._models.neighbors.search import DOUBT
from skfrank._table import Dataset
from skfrank._table.plain_numbers import as_plain_numbers, rounding_unit


def unit_of(query: ShortcutQuery) -> float | None:
    """The precision that scikit-learn will work to; None unless it gets plain, dense numbers."""
    return query.input_error or rounding_unit(query.data)


class ArrayFold(NamedTuple):
    train: np.ndarray  # (columns, rows)
    classes: np.ndarray
    n_classes: int
    queries: np.ndarray  # (columns, rows to predict)
    own_rows: np.ndarray  # for each query, the training row that it must do without, or -1


class ArrayClassifier(Shortcut):
    allows_for_rounding = True

    def __init__(self, model: Any, query: ShortcutQuery, unit: float) -> None:
        self.model, self.unit, self.n_jobs = model, unit, query.n_jobs
        self.proba = query.method == "predict_proba"

    def _work_out(self, fold: ArrayFold, prefixes: np.ndarray) -> Predictions:
        raise NotImplementedError

    def split(
        self, data: Dataset, train: np.ndarray, test: np.ndarray, prefixes: np.ndarray
    ) -> np.ndarray:
        return self._attempt(data, train, test, np.full(len(test), -1, np.int64), prefixes)

    def leave_one_out(self, data: Dataset, rows: np.ndarray, prefixes: np.ndarray) -> np.ndarray:
        return self._attempt(data, np.arange(data.table.n_rows), rows, rows, prefixes)

    def _attempt(
        self,
        data: Dataset,
        train: np.ndarray,
        test: np.ndarray,
        own_rows: np.ndarray,
        prefixes: np.ndarray,
    ) -> np.ndarray:
        values = as_plain_numbers(data.table)
        # scikit-learn's ties go to the first sorted label.
        classes = data.target.as_numbers[train].astype(np.int64)
        seen = values.take(train, axis=1)
        queries = values.take(test, axis=1)
        fold = ArrayFold(seen, classes, data.classes.n_classes, queries, own_rows)
        codes, proba = self._work_out(fold, prefixes)
        if not self.proba:
            return codes
        proba[codes == DOUBT] = np.nan
        return proba
