"""Possible leaks: columns whose values or missing values alone nearly decide the target."""

from dataclasses import replace

import numpy as np
from scipy import stats

from skfrank._scores.run import score_dataset
from skfrank._studies.report.copies import unit_ranks
from skfrank._table import Dataset, NumericTarget, Table
from skfrank._table.suspects import ENOUGH_ROWS

ENTROPY_SHARE = 0.85  # for two even classes, about 2% of the rows go against the column
VARIANCE_SHARE = 0.95
ROWS_PER_CATEGORY = 3  # with fewer, on average, categories decide any target


def leak_share(data: Dataset) -> float:
    return VARIANCE_SHARE if data.is_numeric else ENTROPY_SHARE


def labels_mostly_differ(data: Dataset) -> bool:
    """Then any column could seem to decide the target."""
    return not data.is_numeric and data.classes.n_classes > data.table.n_rows / 2


def decided_by_values(data: Dataset) -> np.ndarray:
    """bool, (columns,). The data has no weights."""
    table = data.table
    if table.n_rows < ENOUGH_ROWS or labels_mostly_differ(data):
        return np.zeros(table.n_columns, bool)
    if data.is_survival:  # by the time itself, or by whether the event happened
        parts = (each.astype(float) for each in (data.survival.times, data.survival.events))
        wholes = [replace(data, target=NumericTarget(y)) for y in parts if np.ptp(y) > 0]
        return np.any(list(map(decided_by_values, wholes)), axis=0)
    if data.is_numeric:
        y = data.target.as_numbers
        shares = np.concatenate([_variance_shares(block, y) for block in table.dense_blocks()])
    else:
        gains = score_dataset("info_gain", data, gaps="value").values
        shares = gains / stats.entropy(data.classes.counts, base=2)
    is_coarse = table.n_categories * ROWS_PER_CATEGORY <= table.n_rows
    return np.asarray((shares >= leak_share(data)) & is_coarse)


def _variance_shares(table: Table, y: np.ndarray) -> np.ndarray:
    """For a number, the squared rank correlation; for categories, the adjusted R²."""
    shares = (unit_ranks(table.values) @ unit_ranks(y[None])[0]) ** 2
    y = y / np.abs(y).max()
    for column in np.flatnonzero(table.n_categories):
        codes = np.fmin(table.values[column], table.n_categories[column]).astype(np.int64)
        sizes = np.bincount(codes)
        means = np.bincount(codes, y) / np.maximum(sizes, 1)
        within = ((y - means[codes]) ** 2).sum() / max(1, len(y) - np.count_nonzero(sizes))
        shares[column] = 1 - within / y.var(ddof=1)
    return np.asarray(shares)
