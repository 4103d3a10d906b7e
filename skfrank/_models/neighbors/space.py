"""The training rows, as the searches read them.

A distance is the sum, in column order, of one squared term a column. Numbers are scaled to [0, 1]
over the training rows together with the query. Unequal or missing categories differ by 1. A
missing number differs from z by max(z, 1 - z), and from another missing one by 1.
"""

import math
from typing import NamedTuple

import numpy as np

from skfrank._runtime.jit import helper

# What a column needs, from least to most. WIDENED: a query lies outside the training range.
PLAIN, WITH_MISSING, CATEGORICAL, WIDENED = range(4)


class Space(NamedTuple):
    """Training rows, and what each one votes for."""

    values: np.ndarray  # float64, (columns, rows)
    scaled: np.ndarray  # the same as (value - low) / (high - low), or as they are
    kinds: np.ndarray  # int64, (columns,)
    lows: np.ndarray  # float64, (columns,); -inf where nothing is scaled
    highs: np.ndarray
    classes: np.ndarray  # int64, (rows,); all 0 for a numeric target
    amounts: np.ndarray  # float64, (rows,): a numeric target; empty for classes


def scaled_space(values: np.ndarray, is_categorical: np.ndarray, classes: np.ndarray) -> Space:
    lows = np.fmin.reduce(values, axis=1, initial=np.inf)
    highs = np.fmax.reduce(values, axis=1, initial=-np.inf)
    spans = np.where(is_categorical | (highs <= lows), 1.0, highs - lows)
    scaled = values - np.where(is_categorical, 0.0, lows)[:, None]
    scaled /= spans[:, None]
    kinds = np.where(is_categorical, CATEGORICAL, np.isnan(values).any(axis=1)).astype(np.int64)
    lows[is_categorical], highs[is_categorical] = -np.inf, np.inf
    return Space(values, scaled, kinds, lows, highs, classes, np.zeros(0))


def raw_space(values: np.ndarray, classes: np.ndarray) -> Space:
    everywhere, plain = np.full(len(values), np.inf), np.zeros(len(values), np.int64)
    return Space(values, values, plain, -everywhere, everywhere, classes, np.zeros(0))


@helper
def place_query(value: float, kind: int, low: float, high: float) -> tuple[int, float, float]:
    """What a column of this kind and range needs for a query; and the low and span to scale by."""
    if low == -np.inf:
        return kind, 0.0, 1.0
    if math.isnan(value):
        kind = max(kind, WITH_MISSING)
    elif not low <= value <= high:
        kind, low, high = WIDENED, min(low, value), max(high, value)
    return kind, low, high - low if high > low else 1.0
