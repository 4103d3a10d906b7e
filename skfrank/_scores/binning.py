"""Cutting sorted columns into bins: by Fayyad and Irani's MDL rule, or by frequency."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from skfrank._base import NOISE, check_count
from skfrank._runtime.jit import helper, lean_kernel
from skfrank._scores.sorting import SortedBlock, sort_rows
from skfrank._scores.weights import count_logs, in_safe_range, times_log
from skfrank._table import ClassTarget, NumericTarget

MDL = 0
TARGET_BINS = 5


class _Scratch(NamedTuple):
    left: np.ndarray  # (classes,): the rows, or their weight, on either side of a cut
    right: np.ndarray
    stack: np.ndarray  # int64: the ends of the ranges still to cut, nearest on top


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
    """bool, (entries,): whether an entry is the first of its bin. A gap never is."""
    opens = np.zeros(len(block.values), np.bool_)
    left, right = np.zeros((2, n_classes), block.weights.dtype)
    stack = np.empty(np.diff(block.starts).max() + 2, np.int64)
    _open_bins(block, n_categories, bins, logs, _Scratch(left, right, stack), opens)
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
    scratch: _Scratch,
    opens: np.ndarray,
) -> None:
    """Fill `opens` for a block. Equal values always share a bin."""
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
            stack[0], depth = stop, 1
            while depth:
                cut = _mdl_cut(block, start, stack[depth - 1], logs, scratch)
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


@helper
def _mdl_cut(
    block: SortedBlock, start: int, stop: int, logs: np.ndarray | None, scratch: _Scratch
) -> int:
    """The entry that opens the first best cut of a range, or `start` if MDL accepts none."""
    values, classes, weights, _ = block
    left, right, _ = scratch
    _tally(classes, weights, start, stop, right)
    total, present, whole, _ = _summarise(right, logs)
    if present < 2:
        return start
    for label in range(len(left)):
        left[label] = 0
    # Entropies are kept times their row counts, so that moving a row is a few look-ups.
    mixed, noise = times_log(total, logs) - whole, NOISE * total
    best, cut, candidates, moved = np.inf, start, 0, 0
    for entry in range(start, stop - 1):
        at = uint64(entry)  # an unsigned index spares the check for a negative one
        own, weight = uint64(classes[at]), weights[at]
        had = left[own]
        remains = right[own] - had
        joined = times_log(had + weight, logs) - times_log(had, logs)
        mixed += joined + (times_log(remains - weight, logs) - times_log(remains, logs))
        left[own] = had + weight
        moved += weight
        if values[at] < values[uint64(entry + 1)]:
            candidates += 1
            entropy = times_log(moved, logs) + times_log(total - moved, logs) - mixed
            if entropy < best - noise:
                best, cut = entropy, entry + 1
    if cut == start:
        return start
    _tally(classes, weights, start, cut, left)
    if logs is None:  # subtracting weights could lose a light class beside a heavy one
        _tally(classes, weights, cut, stop, right)
    else:
        for label in range(len(left)):
            right[label] -= left[label]
    _, present_left, below, left_entropy = _summarise(left, logs)
    _, present_right, above, right_entropy = _summarise(right, logs)
    codings = math.log2(3.0**present - 2) if present < 40 else present * math.log2(3.0)
    saved = present * whole / total - present_left * left_entropy - present_right * right_entropy
    cost = math.log2(float(candidates)) + codings - saved
    return cut if whole - below - above > max(cost, noise) else start


@helper
def _tally(
    classes: np.ndarray, weights: np.ndarray, start: int, stop: int, counts: np.ndarray
) -> None:
    for label in range(len(counts)):
        counts[label] = 0
    for entry in range(uint64(start), uint64(stop)):
        counts[uint64(classes[entry])] += weights[entry]


@helper
def _summarise(counts: np.ndarray, logs: np.ndarray | None) -> tuple[float, int, float, float]:
    """The rows, the classes present, rows x entropy, and the entropy."""
    total, present, mixed = 0, 0, 0.0
    for label in range(len(counts)):
        total += counts[label]
        present += counts[label] > 0
        mixed += times_log(counts[label], logs)
    spread = times_log(total, logs) - mixed
    return total, present, spread, spread / total
