"""How much of the target categorical columns explain, from counts and sums by group.

A *group* is one value of one column, numbered through the whole block.
"""

import numpy as np

from skfrank._base import NOISE
from skfrank._scores.anova.entries import Entries, Fit, Response


def fit_categories(
    entries: Entries, n_categories: np.ndarray, response: Response, fewest: float
) -> Fit:
    """A missing value is one more value. Values that weigh less than `fewest` are pooled."""
    columns = entries.columns()
    groups, owners, sizes = find_groups(
        entries.values, columns, entries.weights, n_categories, fewest
    )
    widths = np.bincount(owners, sizes > 0) - 1
    if response.n_classes:
        return _against_classes(entries, groups, owners, widths, response.n_classes)
    sums = np.bincount(groups, entries.weights * entries.targets, len(owners))
    means = sums / np.where(sizes > 0, sizes, 1)
    between = np.bincount(owners, means * sums)
    within = np.bincount(columns, entries.weights * (entries.targets - means[groups]) ** 2)
    whole = np.where(widths > 0, between + within, np.inf)
    return Fit(widths, between / whole, within / whole)


def find_groups(
    values: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray | None,
    n_categories: np.ndarray,
    fewest: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each entry's group after pooling, and each group's column and weight, which may be 0."""
    firsts = np.append(0, np.cumsum(n_categories + 1))
    owners = np.repeat(np.arange(len(n_categories)), n_categories + 1)
    groups = firsts[columns] + np.fmin(values, n_categories[columns]).astype(np.int64)
    sizes = np.bincount(groups, weights, len(owners))
    homes = _pool(sizes, owners, firsts[:-1], fewest)
    return homes[groups], owners, np.bincount(homes, sizes, len(owners))


def _pool(sizes: np.ndarray, owners: np.ndarray, firsts: np.ndarray, fewest: float) -> np.ndarray:
    """The group that each goes to: itself, its column's pool, or its column's first commonest."""
    groups = np.arange(len(sizes))

    def first_in_each_column(chosen: np.ndarray) -> np.ndarray:
        return np.minimum.reduceat(np.where(chosen, groups, len(groups)), firsts)

    is_rare = sizes < fewest
    is_commonest = sizes >= np.maximum.reduceat(sizes, firsts)[owners] * (1 - NOISE)
    pools = np.where(
        np.bincount(owners, sizes * is_rare) < fewest,
        first_in_each_column(is_commonest),
        first_in_each_column(is_rare),
    )
    return np.where(is_rare, pools[owners], groups)


def _against_classes(
    entries: Entries, groups: np.ndarray, owners: np.ndarray, widths: np.ndarray, n_classes: int
) -> Fit:
    """Pillai's trace is chi-squared over the rows. Only the cells that hold a row are visited."""
    cells, seen = _count(groups * n_classes + entries.targets, entries.weights)
    groups, classes = np.divmod(cells, n_classes)
    columns = owners[groups]

    def share_of(keys: np.ndarray) -> np.ndarray:
        return seen / np.bincount(keys, seen)[keys]

    of_group, of_class = share_of(groups), share_of(columns * n_classes + classes)
    of_all = share_of(columns)
    expected = (of_all / of_group) * (of_all / of_class)
    has_empty_cell = np.bincount(columns) < (widths + 1) * n_classes
    in_empty_cells = np.where(has_empty_cell, 1 - np.bincount(columns, expected), 0)
    explained = np.bincount(columns, (of_all - expected) ** 2 / expected)
    unexplained = np.where(
        widths >= n_classes - 1,
        np.bincount(columns, of_class * (1 - of_group)),
        np.bincount(columns, of_group * (1 - of_class)),
    )
    return Fit(widths, explained + np.maximum(in_empty_cells, 0), unexplained)


def _count(keys: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, and the weight of each."""
    if keys.max() > 4 * len(keys):  # a table with a place for every key would be mostly empty
        distinct, places = np.unique(keys, return_inverse=True)
        return distinct, np.bincount(places, weights)
    totals = np.bincount(keys, weights)
    distinct = np.flatnonzero(totals)
    return distinct, totals[distinct]
