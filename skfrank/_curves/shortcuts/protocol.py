"""What a shortcut is asked, and what it answers."""

from typing import NamedTuple

import numpy as np

from skfrank._models.neighbors.search import DOUBT
from skfrank._table import Dataset


class ShortcutQuery(NamedTuple):
    """What decides whether a shortcut covers a curve."""

    method: str  # of the model, whose output is wanted
    data: Dataset  # the columns that the model will see
    fewest_rows: int  # in a training fold
    n_jobs: int | None
    # How far, relatively, the real model's inputs may differ from the shortcut's. Set where
    # earlier steps of a Pipeline make them, as finite float64; `data` is then the steps' input.
    input_error: float | None = None


class Shortcut:
    """Predicts with the first k of a Dataset's columns, for each k in `prefixes`.

    The last of `prefixes` is the Dataset's width. Outputs are as in `stock.Formula`: (prefixes,
    rows), or (prefixes, rows, sorted classes), where a class without a training row has
    probability 0.

    Where rounding could decide the real model's answer, a shortcut leaves `DOUBT` in place of a
    class, or NaN in place of a number, and the real model is asked.
    """

    allows_for_rounding = False  # whether it leaves such doubts; its model must then name no class
    is_one_pass = True  # whether it spares refitting the model for every k
    holds_out_rows = True  # whether it has `leave_one_out`
    # Above 0, `leave_one_out` also takes `orders=`, a line of columns for each row, and then leaves
    # no doubt. That is the quicker way where fewer rows than this have the same order.
    fewest_sharing: float = 0

    def split(
        self, data: Dataset, train: np.ndarray, test: np.ndarray, prefixes: np.ndarray
    ) -> np.ndarray:
        raise NotImplementedError

    def leave_one_out(self, data: Dataset, rows: np.ndarray, prefixes: np.ndarray) -> np.ndarray:
        """Predict each of `rows` from all the others."""
        raise NotImplementedError


def blank_outputs(method: str, data: Dataset, n_prefixes: int, n_rows: int) -> np.ndarray:
    """Outputs that are all in doubt."""
    if data.is_numeric:
        return np.full((n_prefixes, n_rows), np.nan)
    if method == "predict":
        return np.full((n_prefixes, n_rows), DOUBT, np.int32)
    by_class = method == "predict_proba" or data.classes.n_classes > 2
    return np.full((n_prefixes, n_rows, *([data.classes.n_classes] if by_class else [])), np.nan)


def in_doubt(outputs: np.ndarray) -> np.ndarray:
    """bool, (prefixes, rows)."""
    if outputs.dtype.kind != "f":
        return np.asarray(outputs == DOUBT)
    return np.asarray(np.isnan(outputs if outputs.ndim == 2 else outputs[:, :, 0]))
