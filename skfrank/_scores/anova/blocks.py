"""The inputs that stand for each column in `f_test`, spelled out as dense lines."""

from typing import Any, NamedTuple

import numpy as np

from skfrank._base import NOISE
from skfrank._scores.anova.categories import find_groups
from skfrank._scores.anova.entries import Response
from skfrank._table import Table

FEWEST_ROWS = 5  # for a category, or a column's missing values, to be a value of their own
SMALL_TABLE = 50  # with fewer rows than this, any is


class Blocks(NamedTuple):
    lines: np.ndarray  # (lines, rows), each with a weighted mean of 0
    owners: np.ndarray  # (lines,): the column of each; they rise


def column_blocks(
    table: Table, weights: np.ndarray, covariates: Any = (), groups: np.ndarray | None = None
) -> Blocks:
    """A number is its value, and perhaps a mark of what is missing. A category is one-hot."""
    fewest = fewest_for_a_value(weights.sum())
    numeric = np.flatnonzero(table.n_categories == 0)
    values = table.values[numeric]
    is_missing = np.isnan(values)
    is_marked = (is_missing @ weights >= fewest) & is_missing.any(axis=1)
    centred = _centred(values, weights)
    if groups is not None:  # within groups, a missing value counts neither way
        _fill_from_groups(centred, is_missing, groups, weights)
        is_marked[:] = False
    lines = [centred, is_missing[is_marked]]
    owners = [numeric, numeric[is_marked]]
    for column in np.flatnonzero(table.n_categories).tolist():
        first, count = np.zeros(table.n_rows, np.int64), table.n_categories[[column]]
        # To pool a covariate's small categories would be to adjust for none of them.
        smallest = 0.0 if column in covariates else fewest
        levels = find_groups(table.values[column], first, weights, count, smallest)[0]
        lines.append(levels == np.unique(levels)[:, None])
        owners.append(np.full(len(lines[-1]), column))
    lines[1:] = [_centred(each.astype(np.float64), weights) for each in lines[1:]]
    order = np.argsort(np.concatenate(owners), kind="stable")
    return Blocks(np.concatenate(lines)[order], np.concatenate(owners)[order])


def _fill_from_groups(
    lines: np.ndarray, is_missing: np.ndarray, groups: np.ndarray, weights: np.ndarray
) -> None:
    """Give a missing value its group's mean. The column's would be a large difference within it."""
    for at in np.flatnonzero(is_missing.any(axis=1)):
        known = weights * ~is_missing[at]
        sums, sizes = np.bincount(groups, known * lines[at]), np.bincount(groups, known)
        lines[at, is_missing[at]] = (sums / np.maximum(sizes, 1e-300))[groups[is_missing[at]]]


def target_block(response: Response) -> np.ndarray:
    """The number, or 0 and 1 for each class; centred."""
    if not response.n_classes:
        return response.values[None]
    is_own = response.values == np.arange(response.n_classes)[:, None]
    return _centred(is_own.astype(np.float64), response.weights)


def _centred(lines: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A missing value stands at the mean. A constant becomes exactly 0."""
    is_known = ~np.isnan(lines)
    # Scaled by a power of two and moved to 0, so that no digit is lost and no square overflows.
    lines = np.ldexp(lines, -np.frexp(np.fmax.reduce(np.abs(lines), axis=1, keepdims=True))[1])
    lines = np.where(is_known, lines - np.fmin.reduce(lines, axis=1, keepdims=True), 0.0)
    means = lines @ weights / np.maximum(is_known @ weights, 1e-300)
    return np.asarray(lines - means[:, None] * is_known)


def fewest_for_a_value(n_rows: float) -> float:
    # Fifty weights of 0.1 are five rows, though their sum falls just short.
    return 0.0 if n_rows < SMALL_TABLE * (1 - NOISE) else FEWEST_ROWS * (1 - NOISE)
