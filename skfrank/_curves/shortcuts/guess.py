"""The shortcut for scikit-learn's guessers, by which every `SelectFewest` measures chance."""

from typing import Any

import numpy as np

from skfrank._curves.refit import fit_and_respond
from skfrank._curves.shortcuts.near_ties import checked_outputs
from skfrank._curves.shortcuts.protocol import Shortcut, ShortcutQuery
from skfrank._table import Dataset


class _Guess(Shortcut):
    """A guess reads no column, so one fit on zeros serves every k."""

    holds_out_rows = False

    def __init__(self, model: Any) -> None:
        self.model = model

    def split(
        self, data: Dataset, train: np.ndarray, test: np.ndarray, prefixes: np.ndarray
    ) -> np.ndarray:
        seen, asked = np.zeros((len(train), 1)), np.zeros((len(test), 1))
        y = data.target.take_rows(train).labels
        (guesses,) = fit_and_respond(self.model, data, train, seen, y, asked, ["predict"]).values()
        return np.tile(checked_outputs(guesses, "predict", data), (len(prefixes), 1))


def guesser(model: Any, query: ShortcutQuery) -> Shortcut | None:
    return _Guess(model) if query.method == "predict" else None
