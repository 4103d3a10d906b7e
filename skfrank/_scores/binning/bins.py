"""Cutting sorted columns into bins: by Fayyad and Irani's MDL rule, or by frequency."""

import math
from typing import Any

import numpy as np

from skfrank._base import NOISE, check_count
from skfrank._runtime.jit import helper, lean_kernel
from skfrank._scores.binning.mdl import Scratch, find_cut
from skfrank._scores.binning.mdl_tree import cut_long_column
from skfrank._scores.binning.sorting import SortedBlock, sort_rows
from skfrank._scores.weights import count_logs, in_safe_range
from skfrank._table import ClassTarget, NumericTarget

MDL = 0
TARGET_BINS = 5
MOST_PASSES, SPARE_ENTRIES = 32, 1_000_000  # that MDL reads of a column, before it builds a tree


def check_bins(bins: Any) -> int:
    """`bins` as the kernel takes it: a count, or `MDL`."""
    if not isinstance(bins, str):
        return check_count("bins", bins, minimum=2)
    if bins != "mdl":
        raise ValueError(f'bins must be "mdl" or a whole number of at least 2; got {bins!r}.')
    return MDL


def find_bins(
    block: SortedBlock, n_categories: np.ndarray, n_classes: int, bins: int, logs: np.ndarray | None
) -> np.ndarray:
    """bool, (entries,): whether an entry is the first of its bin. A missing value never is."""
    opens = np.zeros(len(block.values), np.bool_)
    left, right = np.zeros((2, n_classes), block.weights.dtype)
    stack = np.empty(np.diff(block.starts).max() + 2, np.int64)
    unfinished = np.zeros(len(n_categories), np.int64)
    _open_bins(block, n_categories, bins, logs, Scratch(left, right, stack), opens, unfinished)
    for column in np.flatnonzero(unfinished):
        cut_long_column(block, block.starts[column], unfinished[column], n_classes, logs, opens)
    return opens


def bin_target(target: NumericTarget, weights: np.ndarray | None) -> ClassTarget:
    """Numbers as classes: at most TARGET_BINS bins of equal frequency, from the lowest up."""
    # To the kernel it is one numeric column, in rows that are all of one class.
    block = sort_rows(
        target.values[None], np.zeros(len(target.values), np.int64), in_safe_range(weights)
    )
    opens = find_bins(block, np.zeros(1, np.int64), 1, TARGET_BINS, count_logs(0, weights))
    lowest = block.values[opens]
    classes = np.arange(len(lowest))
    return ClassTarget(lowest.searchsorted(target.values, side="right") - 1, classes, classes)


@lean_kernel
def _open_bins(
    block: SortedBlock,
    n_categories: np.ndarray,
    bins: int,
    logs: np.ndarray | None,
    scratch: Scratch,
    opens: np.ndarray,
    unfinished: np.ndarray,
) -> None:
    """Fill `opens` for a block. Equal values always share a bin.

    Where MDL takes too long, `unfinished` (int64, columns) gets the end of the known values.
    """
    values, _, weights, starts = block
    stack = scratch.stack
    for column in range(len(starts) - 1):
        start, stop = starts[column], starts[column + 1]
        while stop > start and math.isnan(values[stop - 1]):
            stop -= 1
        if stop == start:
            continue
        opens[start] = True
        if n_categories[column] > 0:
            _cut_by_frequency(values, weights, start, stop, stop - start, opens)
        elif bins != MDL:
            _cut_by_frequency(values, weights, start, stop, bins, opens)
        else:
            stack[0], depth, allowed = stop, 1, MOST_PASSES * (stop - start) + SPARE_ENTRIES
            while depth:
                allowed -= stack[depth - 1] - start
                if allowed < 0:
                    unfinished[column] = stop
                    break
                cut = find_cut(block, start, stack[depth - 1], logs, scratch)
                if cut > start:
                    opens[cut] = True
                    stack[depth] = cut
                    depth += 1
                else:
                    depth -= 1
                    start = stack[depth]


@helper
def _cut_by_frequency(
    values: np.ndarray, weights: np.ndarray, start: int, stop: int, bins: int, opens: np.ndarray
) -> None:
    """A value goes to the bin of its middle row, or has its own if there are bins enough."""
    total, distinct = weights[start], 1
    for entry in range(start + 1, stop):
        total += weights[entry]
        distinct += values[entry] != values[entry - 1]
    first, before, size, previous = start, 0, 0, -1
    for entry in range(start, stop):
        size += weights[entry]
        if entry + 1 == stop or values[entry + 1] != values[entry]:
            # A middle on the edge of a bin belongs to it, even if summed weights fall just short.
            middle = int((before + size / 2) * bins / total + NOISE)
            home = first if distinct <= bins else min(middle, bins - 1)
            opens[first] = home != previous
            first, before, size, previous = entry + 1, before + size, 0, home
