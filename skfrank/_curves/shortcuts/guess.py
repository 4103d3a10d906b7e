"""The shortcut for scikit-learn's plain guessers, by which every `SelectFewest` measures chance."""

from typing import Any

import numpy as np

from skfrank._curves.shortcuts.protocol import Shortcut, ShortcutQuery, blank_outputs
from skfrank._models.metadata import request_of
from skfrank._table import Dataset


class _Guess(Shortcut):
    holds_out_rows = False

    def split(
        self, data: Dataset, train: np.ndarray, test: np.ndarray, prefixes: np.ndarray
    ) -> np.ndarray:
        outputs = blank_outputs("predict", data, len(prefixes), len(test))
        seen, weights = data.target.as_numbers[train], data.weights
        weights = None if weights is None else weights[train]
        if data.is_numeric:
            outputs[:] = np.average(seen, weights=weights)
        else:
            outputs[:] = np.bincount(seen, weights).argmax()
        return outputs


def guesser(model: Any, query: ShortcutQuery) -> Shortcut | None:
    """For the mean, or the commonest class."""
    is_plain = model.strategy in ("mean", "prior") and request_of(model, "sample_weight") is None
    return _Guess() if is_plain and query.method == "predict" else None
