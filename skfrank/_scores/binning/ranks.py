"""Each value's rank within its column."""

import math

import numpy as np

from skfrank._runtime.jit import as_kernel_array, lean_kernel


def rank_values(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two kinds of rank for (columns, rows). Both count from 0, and are NaN where it is missing.

    In the first, equal values share their mean rank. The second counts the different values.
    """
    values = as_kernel_array(values, np.float64)
    mean_ranks, dense_ranks = np.empty_like(values), np.empty_like(values)
    # NumPy sorts far faster without NaN. A table holds no infinity.
    order = np.argsort(np.fmin(values, np.inf), axis=1)
    _fill_ranks(values, as_kernel_array(order, np.int64), mean_ranks, dense_ranks)
    return mean_ranks, dense_ranks


@lean_kernel
def _fill_ranks(
    values: np.ndarray, order: np.ndarray, mean_ranks: np.ndarray, dense_ranks: np.ndarray
) -> None:
    for column in range(len(values)):
        cells, rows = values[column], order[column]
        start = n_values = 0
        while start < len(rows):
            value, stop = cells[rows[start]], start + 1
            while stop < len(rows) and cells[rows[stop]] == value:
                stop += 1
            is_missing = math.isnan(value)
            for place in range(start, stop):
                mean_ranks[column, rows[place]] = value if is_missing else (start + stop - 1) / 2
                dense_ranks[column, rows[place]] = value if is_missing else n_values
            start, n_values = stop, n_values + 1
