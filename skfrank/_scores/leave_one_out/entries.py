"""Sorted columns that know each row's entry. Rows of one entry leave the same score behind."""

import math
from collections.abc import Callable

import numpy as np
from numpy import uint64

from skfrank._runtime.jit import as_kernel_array, lean_kernel
from skfrank._runtime.threads import run_chunks
from skfrank._scores.binning.sorting import BLOCK_ENTRIES, SortedBlock
from skfrank._table import Dataset


def score_entries(
    data: Dataset, score: Callable[[SortedBlock, slice], np.ndarray], n_jobs: int | None
) -> np.ndarray:
    """(columns, rows), from `score(block, its columns)`, which gives one for each entry."""
    table, target = data.table, data.classes
    scores = np.empty(table.values.shape)

    def work(start: int, stop: int) -> None:
        cells = table.values[start:stop]
        order = as_kernel_array(cells.argsort(axis=1), np.int64)
        values, (classes, weights) = np.empty(cells.size), np.empty((2, cells.size), np.int64)
        starts, homes = np.zeros(len(cells) + 1, np.int64), np.empty(cells.shape, np.int64)
        latest = np.full(target.n_classes, -1, np.int64)
        _merge(
            cells, order, target.codes, latest, SortedBlock(values, classes, weights, starts), homes
        )
        size = starts[-1]
        block = SortedBlock(values[:size], classes[:size], weights[:size], starts)
        scores[start:stop] = score(block, slice(start, stop))[homes]

    run_chunks(
        work, table.n_columns, BLOCK_ENTRIES / table.n_rows, n_jobs, label="Holding rows out"
    )
    return scores


@lean_kernel
def _merge(
    cells: np.ndarray,
    order: np.ndarray,
    codes: np.ndarray,
    latest: np.ndarray,
    block: SortedBlock,
    homes: np.ndarray,
) -> None:
    """Fill `block` with one entry for each value and class, and `homes` with each cell's entry.

    `order` sorts each column of `cells`. `latest` (int64, classes) starts at -1.
    """
    values, classes, weights, starts = block
    size = 0
    for column in range(len(cells)):
        first, previous = size, np.nan  # of the entries with the value in hand
        for row in order[column]:
            value, label = cells[column, uint64(row)], uint64(codes[uint64(row)])
            if value != previous and not math.isnan(previous):
                first = size
            if latest[label] < first:
                latest[label], at = size, uint64(size)
                values[at], classes[at], weights[at] = value, label, 0
                size += 1
            weights[uint64(latest[label])] += 1
            homes[column, uint64(row)], previous = latest[label], value
        starts[column + 1] = size
