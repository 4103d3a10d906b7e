"""Sorted columns, the one form in which column scores read dense and sparse tables alike."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from skfrank._runtime.jit import as_kernel_array, lean_kernel
from skfrank._runtime.threads import run_chunks
from skfrank._scores.binning.counting import count_columns
from skfrank._scores.sparse_zeros import ZerosByClass
from skfrank._table import ClassTarget, Table

BLOCK_ENTRIES = 30_000  # a block, with its sorted copies, stays in the cache
MOST_MERGED_CLASSES = 8
FEWEST_COUNTED = 200_000  # cells in a table; below it, counting is not worth compiling
COUNTED_BLOCKS = 16  # that are counted as one, since their entries are few


class SortedBlock(NamedTuple):
    """Some columns end to end, each in rising order with its missing values last.

    An entry stands for one or more rows that have the same value and class.
    """

    values: np.ndarray  # float64, (entries,)
    classes: np.ndarray  # int64, (entries,)
    weights: np.ndarray  # (entries,): those rows' number, as int64, or their weight, as float64
    starts: np.ndarray  # int64, (columns + 1,)


def sort_rows(values: np.ndarray, codes: np.ndarray, weights: np.ndarray | None) -> SortedBlock:
    """Dense columns, with an entry for each row."""
    order = values.argsort(axis=1)
    starts = np.arange(len(values) + 1, dtype=np.int64) * values.shape[1]
    flat = (order + starts[:-1, None]).ravel()
    sizes = np.ones(order.size, np.int64) if weights is None else weights.take(order.ravel())
    return SortedBlock(values.ravel().take(flat), codes.take(order.ravel()), sizes, starts)


def _sort_by_merging(values: np.ndarray, by_class: np.ndarray, bounds: np.ndarray) -> SortedBlock:
    """Sort each class's values and merge them: for a few classes, far quicker than an argsort."""
    runs = values.take(by_class, axis=1)
    for first, last in pairwise(bounds):
        runs[:, first:last].sort(axis=1)
    values, classes, weights = (np.empty(runs.size, kind) for kind in (float, np.int64, np.int64))
    starts = np.zeros(len(runs) + 1, np.int64)
    cursors, heads = np.empty((2, len(bounds) - 1), np.int64), np.empty(len(bounds) - 1)
    _merge(runs, bounds, cursors, heads, SortedBlock(values, classes, weights, starts))
    size = starts[-1]
    return SortedBlock(values[:size], classes[:size], weights[:size], starts)


@lean_kernel
def _merge(
    runs: np.ndarray, bounds: np.ndarray, cursors: np.ndarray, heads: np.ndarray, block: SortedBlock
) -> None:
    """Fill `block` from `runs` (float64, columns x rows), sorted between `bounds`.

    `cursors` (int64, 2 x classes) and `heads` (float64, classes) are scratch.
    """
    values, classes, weights, starts = block
    places, ends, size = cursors[0], cursors[1], 0
    for column in range(len(runs)):
        cells, known = runs[column], 0
        for label in range(len(heads)):
            place, end = bounds[label], bounds[label + 1]
            while end > place and math.isnan(cells[end - 1]):
                end -= 1
            places[label], ends[label] = place, end
            heads[label] = cells[place] if place < end else np.inf
            known += end - place
        while known > 0:
            lowest, value = 0, heads[0]
            for label in range(1, len(heads)):
                is_lower = heads[label] < value
                lowest += is_lower * (label - lowest)  # no branch: it could not be predicted
                value = min(value, heads[label])
            at = uint64(lowest)
            place, end = places[at] + 1, ends[at]
            while place < end and cells[uint64(place)] == value:
                place += 1
            entry, weight = uint64(size), place - places[at]
            values[entry], classes[entry], weights[entry] = value, lowest, weight
            places[at] = place
            heads[at] = cells[uint64(place)] if place < end else np.inf
            size += 1
            known -= weight
        for label in range(len(heads)):
            missing = bounds[label + 1] - ends[label]
            if missing:
                values[size], classes[size], weights[size] = np.nan, label, missing
                size += 1
        starts[column + 1] = size


def _sort_sparse(
    block: Any, codes: np.ndarray, weights: np.ndarray | None, zeros: ZerosByClass
) -> SortedBlock:
    """Some rows of a sparse table's values. A column's zeros are one entry for each class."""
    n_columns = block.shape[0]
    columns, classes = np.repeat(np.arange(n_columns), np.diff(block.indptr)), codes[block.indices]
    stored = np.ones(block.nnz, np.int64) if weights is None else weights[block.indices]
    zero_columns, zero_classes, zero_sizes = zeros.find(block)
    sizes = np.concatenate([stored, zero_sizes])
    columns = np.concatenate([columns, zero_columns])
    values = np.concatenate([block.data, np.zeros(len(zero_columns))])
    order = np.lexsort((values, columns))
    return SortedBlock(
        values[order],
        as_kernel_array(np.concatenate([classes, zero_classes])[order], np.int64),
        sizes[order],
        as_kernel_array(np.searchsorted(columns[order], np.arange(n_columns + 1)), np.int64),
    )


def for_sorted_blocks(
    table: Table,
    target: ClassTarget,
    weights: np.ndarray | None,
    visit: Callable[[SortedBlock, slice], None],
    n_jobs: int | None,
) -> None:
    """Call `visit(block, its columns)` until every column has been seen. No weight is 0."""
    zeros = ZerosByClass(target.codes, target.n_classes, weights)
    by_class = np.argsort(target.codes, kind="stable")
    bounds = as_kernel_array(np.concatenate([[0], np.cumsum(target.counts)]), np.int64)

    entries = table.values.nnz / table.n_columns if table.is_sparse else table.n_rows
    step = max(1, int(BLOCK_ENTRIES / (entries + target.n_classes)))
    may_count = weights is None and not table.is_sparse and table.values.size >= FEWEST_COUNTED

    def next_block(start: int, stop: int) -> SortedBlock:
        if may_count and (counted := count_columns(table.values[start:stop], target)):
            return SortedBlock(*counted)
        values = table.values[start : min(start + step, stop)]
        if table.is_sparse:
            return _sort_sparse(values, target.codes, weights, zeros)
        if weights is None and target.n_classes <= MOST_MERGED_CLASSES:
            return _sort_by_merging(values, by_class, bounds)
        return sort_rows(values, target.codes, weights)

    def work(start: int, stop: int) -> None:
        while start < stop:
            block = next_block(start, stop)
            end = start + len(block.starts) - 1
            visit(block, slice(start, end))
            start = end

    size = max(step, COUNTED_BLOCKS * BLOCK_ENTRIES // table.n_rows) if may_count else step
    run_chunks(work, table.n_columns, size, n_jobs, label="Scoring the columns")
