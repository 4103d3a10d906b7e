"""Between scores and orders, with rounding noise counted as a tie."""

from typing import Any

import numpy as np

from skfrank._base import NOISE


def tied(first: Any, second: Any) -> np.ndarray:
    """Whether scores differ only by rounding noise."""
    with np.errstate(invalid="ignore"):
        return np.asarray((first == second) | (np.abs(first - second) < NOISE * np.abs(second)))


def passes(scores: np.ndarray, threshold: Any, inclusive: bool) -> np.ndarray:
    """Whether each score is above, or with `inclusive` also at, the threshold. NaN never is."""
    return np.where(tied(scores, threshold), inclusive, scores > threshold)


def best_first(scores: np.ndarray) -> np.ndarray:
    """Positions by falling score. The earlier of tied columns comes first, and NaN last."""
    order = np.argsort(-scores, kind="stable")
    falling = scores[order]
    tiers = np.zeros(len(order), np.int64)
    tiers[1:] = np.cumsum(~tied(falling[1:], falling[:-1]))
    return order[np.lexsort((order, tiers))].astype(np.int64)


def order_scores(order: np.ndarray, n_columns: int) -> np.ndarray:
    """Scores that fall along `order` to 1, and are 0 for the columns that it leaves out."""
    scores = np.zeros(n_columns)
    scores[order] = np.arange(len(order), 0, -1)
    return scores
