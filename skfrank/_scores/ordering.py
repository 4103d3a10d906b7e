"""Between scores and orders, with rounding noise counted as a tie."""

from typing import Any

import numpy as np

from skfrank._base import NOISE

_CHAIN = 1e-5  # further than ties can reach from one score to the next, relatively


def tied(first: Any, second: Any) -> np.ndarray:
    """Whether scores differ only by rounding noise."""
    with np.errstate(invalid="ignore"):
        return np.asarray((first == second) | (np.abs(first - second) < NOISE * np.abs(second)))


def passes(scores: np.ndarray, threshold: Any, inclusive: bool) -> np.ndarray:
    """Whether each score is above, or with `inclusive` also at, the threshold. NaN never is."""
    return np.where(tied(scores, threshold), inclusive, scores > threshold)


def best_first(scores: np.ndarray) -> np.ndarray:
    """Positions along the last axis, by falling score. Ties go to the earlier, and NaN is last."""
    order = np.argsort(-scores, kind="stable")
    falling = np.take_along_axis(scores, order, -1)
    tiers = np.zeros(order.shape, np.int64)
    tiers[..., 1:] = np.cumsum(~tied(falling[..., 1:], falling[..., :-1]), axis=-1)
    width = order.shape[-1]
    return np.sort(tiers * width + order) % max(width, 1)


def contenders(scores: np.ndarray, count: int) -> np.ndarray:
    """The columns of `scores`, (columns, folds), that may be among the best `count` of some fold.

    NaN may be anything.
    """
    if count >= len(scores):
        return np.arange(len(scores))
    bar = -np.sort(-scores.min(axis=1))[count - 1]  # in every fold, that many reach it
    return np.flatnonzero(~(scores.max(axis=1) < bar - _CHAIN * abs(bar)))


def order_scores(order: np.ndarray, n_columns: int) -> np.ndarray:
    """Scores that fall along `order` to 1, and are 0 for the columns that it leaves out."""
    scores = np.zeros(n_columns)
    scores[order] = np.arange(len(order), 0, -1)
    return scores
