"""The base of the shortcuts for scikit-learn's classifiers, which take only plain numbers.

Each works out an answer with a bound on what rounding could do to scikit-learn's.
"""

from typing import Any

import numpy as np

from skfrank._curves.shortcuts.protocol import Shortcut, ShortcutQuery
from skfrank._models.base import Predictions
from skfrank._models.neighbors.search import DOUBT
from skfrank._table import Dataset
from skfrank._table.plain_numbers import as_plain_numbers, rounding_unit


def unit_of(query: ShortcutQuery) -> float | None:
    """The precision that scikit-learn will work to; None unless it gets plain, dense numbers."""
    return query.input_error or rounding_unit(query.data)


class ArrayClassifier(Shortcut):
    allows_for_rounding = True

    def __init__(self, model: Any, query: ShortcutQuery, unit: float) -> None:
        self.model, self.unit, self.n_jobs = model, unit, query.n_jobs
        self.proba = query.method == "predict_proba"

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
        codes, proba = self._work_out(
            values.take(train, axis=1),
            classes,
            data.classes.n_classes,
            values.take(test, axis=1),
            own_rows,
            prefixes,
        )
        if not self.proba:
            return codes
        proba[codes == DOUBT] = np.nan
        return proba
