"""How numeric columns are encoded. All arrays of values are (columns, rows)."""

from typing import NamedTuple

import numpy as np

LIMIT = 1e30  # no known value comes out larger, so that it is finite as a float32 too
_TREE_STEP = 1e-7  # scikit-learn's trees do not cut between closer values
_MOST_MERGED = 0.01  # the share of a column's different values that float32 may merge


class Scaling(NamedTuple):
    """A value x becomes (x * unit - centre) / spread, and a missing value becomes `fill`."""

    unit: np.ndarray  # a power of 2 that prevents overflow; 0 for an empty column
    centre: np.ndarray
    spread: np.ndarray
    fill: np.ndarray


def scale(values: np.ndarray, scaling: Scaling) -> np.ndarray:
    unit, centre, spread, fill = (part[:, None] for part in scaling)
    with np.errstate(over="ignore"):
        scaled = values * unit
        scaled -= centre
        scaled /= spread
    scaled.clip(-LIMIT, LIMIT, out=scaled)
    scaled += 0.0  # never -0
    np.copyto(scaled, fill, where=np.isnan(values))
    return scaled


def standard_scaling(values: np.ndarray) -> Scaling:
    """To a mean of 0 and a deviation of 1 over the known values. NaN becomes the mean."""
    missing = np.isnan(values)
    n_known = values.shape[1] - missing.sum(axis=1)
    lows, highs = _ends(values)
    exponents = np.frexp(np.maximum(-lows, highs))[1].clip(-1000, 1000)
    unit = np.where(lows < highs, np.ldexp(1.0, -exponents), n_known > 0)

    def mean(terms: np.ndarray) -> np.ndarray:
        # A running sum has one order, whatever the array's shape; `sum` does not promise that.
        return np.asarray(
            np.where(missing, 0.0, terms).cumsum(axis=1)[:, -1] / np.maximum(n_known, 1)
        )

    above = values * unit[:, None] - (lows * unit)[:, None]  # so an offset costs no digits
    middle = mean(above)
    deviation = np.sqrt(mean((above - middle[:, None]) ** 2))
    spread = np.where(deviation > 0, deviation, 1.0)
    return Scaling(unit, lows * unit + middle, spread, np.zeros(len(values)))


def tree_scaling(values: np.ndarray, keep_gaps: bool) -> Scaling:
    """As they are, unless a tree could not tell them apart; then by their median and its distance.

    Without `keep_gaps`, a missing value lies below every known value, where one cut sets it apart.
    If there was no missing value to learn from, it is the median.
    """
    ordered = np.sort(values, axis=1)  # missing values last
    medians = _medians(ordered)
    is_empty = np.isnan(ordered[:, 0])
    unit, centre, spread = 1.0 - is_empty, np.zeros(len(values)), np.ones(len(values))
    moved = _lost_in_float32(ordered)
    unit[moved], centre[moved] = 0.5, medians[moved] / 2
    away = np.abs(ordered[moved] / 2 - centre[moved, None])
    typical = _medians(np.sort(np.where(away > 0, away, np.nan), axis=1))
    spread[moved] = np.where(typical > 0, typical, 1.0)

    scaling = Scaling(unit, centre, spread, np.full(len(values), np.nan))
    if not keep_gaps:
        low, high, median = scale(np.column_stack([*_ends(values), medians]), scaling).T
        below = low - np.maximum(high - low, np.maximum(np.abs(low), 1.0))
        scaling.fill[:] = np.where(np.isnan(ordered[:, -1]), below, median)
    scaling.fill[is_empty] = 0.0  # some models refuse a column of nothing but NaN
    return scaling


def _ends(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's lowest and highest value; 0 for an empty one."""
    lows, highs = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    is_empty = np.isnan(lows)
    lows[is_empty] = highs[is_empty] = 0.0
    return lows, highs


def _medians(ordered: np.ndarray) -> np.ndarray:
    """The lower median of each sorted column; NaN for an empty one."""
    n_known = ordered.shape[1] - np.isnan(ordered).sum(axis=1)
    return np.asarray(ordered[np.arange(len(ordered)), (n_known - 1) // 2])


def _lost_in_float32(ordered: np.ndarray) -> np.ndarray:
    """bool, (columns,): whether a tree, which reads float32, would lose much of a sorted column."""
    rises = ordered[:, 1:] > ordered[:, :-1]
    seen = ordered.clip(-LIMIT, LIMIT).astype(np.float32)
    merged = rises & (seen[:, 1:] - seen[:, :-1] <= _TREE_STEP)
    is_huge = (np.abs(ordered) > LIMIT).any(axis=1)
    return np.asarray(is_huge | (merged.sum(axis=1) > _MOST_MERGED * rises.sum(axis=1)))
