"""Weights as the kernels take them, and counts that may be weighted."""

import math
from typing import Any

import numpy as np
from scipy.special import xlogy

from skfrank._runtime.jit import helper
from skfrank._table import ClassTarget

_REACH = 100  # as a power of two: about 1e30


def in_safe_range(weights: np.ndarray | None) -> np.ndarray | None:
    """Positive weights whose sums, squares and shares neither overflow nor vanish.

    Ordinary weights are left alone. If the largest is outside 1e-30 to 1e30, all are scaled to
    bring it inside, and none stays below 1e-60 of it: no share that float64 can show changes.
    """
    if weights is None:
        return None
    exponent = math.frexp(weights.max())[1]
    wanted = min(max(exponent, -_REACH), _REACH)
    return np.maximum(np.ldexp(weights, wanted - exponent), 2.0 ** (wanted - 2 * _REACH))


def class_totals(target: ClassTarget, weights: np.ndarray | None) -> np.ndarray:
    """(classes,): the rows in each class, as int64, or their weight, as float64."""
    if weights is None:
        return target.counts
    return np.bincount(target.codes, weights, target.n_classes)


def count_logs(n_rows: int, weights: np.ndarray | None) -> np.ndarray | None:
    """count * log2(count) for every count up to `n_rows`; None if counts are sums of weights."""
    if weights is not None:
        return None
    counts = np.arange(n_rows + 1.0)
    return np.asarray(xlogy(counts, counts) / math.log(2))


@helper
def times_log(count: Any, logs: np.ndarray | None) -> float:
    """count * log2(count), given `count_logs`. A kernel is compiled for one case or the other."""
    if logs is None:
        return count * math.log2(count) if count > 0 else 0.0  # rounding can pass below 0
    return logs[np.uint64(count)]  # an unsigned index spares the check for a negative one
