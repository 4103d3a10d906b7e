"""Fayyad and Irani's rule for one range of a sorted column: its best cut, and whether to accept it.

A cut is the entry that opens its right side. Entropies are kept times their row counts, so that
moving a row across the cut is a few look-ups.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from skfrank._base import NOISE
from skfrank._runtime.jit import helper
from skfrank._scores.binning.sorting import SortedBlock
from skfrank._scores.weights import times_log


class Scratch(NamedTuple):
    left: np.ndarray  # (classes,): the rows, or their weight, on either side of a cut
    right: np.ndarray
    stack: np.ndarray  # int64: the ends of the ranges still to cut, nearest on top


@helper
def find_cut(
    block: SortedBlock, start: int, stop: int, logs: np.ndarray | None, scratch: Scratch
) -> int:
    """The first best cut of a range, or `start` if MDL accepts none."""
    left, right, _ = scratch
    if tally(block, start, stop, right) < 2:
        return start
    tally(block, start, start, left)
    _, cut, candidates = scan(block, start, stop - 1, logs, left, right, np.inf, start)
    if cut == start:
        return start
    tally(block, start, cut, left)
    if logs is None:  # subtracting weights could lose a light class beside a heavy one
        tally(block, cut, stop, right)
    else:
        for label in range(len(left)):
            right[label] -= left[label]
    return cut if is_accepted(left, right, candidates, logs) else start


@helper
def scan(
    block: SortedBlock,
    first: int,
    last: int,
    logs: np.ndarray | None,
    left: np.ndarray,
    whole: np.ndarray,
    best: float,
    cut: int,
) -> tuple[float, int, int]:
    """Move the entries from `first` to `last` into `left`, and try the cut after each.

    `whole` is the range's tally, and `best` the entropy of the best `cut` so far. Returns those
    two as they then stand, and how many cuts were tried.
    """
    values, classes, weights, _ = block
    total, moved, mixed, candidates = 0, 0, 0.0, 0
    for label in range(len(left)):
        total += whole[label]
        moved += left[label]
        mixed += times_log(left[label], logs) + times_log(whole[label] - left[label], logs)
    noise = NOISE * total
    for entry in range(first, last):
        at = uint64(entry)  # an unsigned index spares the check for a negative one
        own, weight = uint64(classes[at]), weights[at]
        had = left[own]
        remains = whole[own] - had
        joined = times_log(had + weight, logs) - times_log(had, logs)
        mixed += joined + (times_log(remains - weight, logs) - times_log(remains, logs))
        left[own] = had + weight
        moved += weight
        if values[at] < values[uint64(entry + 1)]:
            candidates += 1
            entropy = times_log(moved, logs) + times_log(total - moved, logs) - mixed
            if entropy < best - noise:
                best, cut = entropy, entry + 1
    return best, cut, candidates


@helper
def is_accepted(
    left: np.ndarray, right: np.ndarray, candidates: int, logs: np.ndarray | None
) -> bool:
    """Whether a cut with these tallies on its sides gains more than it costs to describe."""
    n_left: Any = 0
    n_right: Any = 0
    present = present_left = present_right = 0
    whole = below = above = 0.0
    for label in range(len(left)):
        n_left += left[label]
        n_right += right[label]
        present += left[label] + right[label] > 0
        present_left += left[label] > 0
        present_right += right[label] > 0
        whole -= times_log(left[label] + right[label], logs)
        below -= times_log(left[label], logs)
        above -= times_log(right[label], logs)
    if present < 2 or n_left == 0 or n_right == 0:
        return False
    total = n_left + n_right
    whole += times_log(total, logs)
    below += times_log(n_left, logs)
    above += times_log(n_right, logs)
    codings = math.log2(3.0**present - 2) if present < 40 else present * math.log2(3.0)
    saved = (
        present * whole / total - present_left * below / n_left - present_right * above / n_right
    )
    cost = math.log2(float(candidates)) + codings - saved
    return bool(whole - below - above > max(cost, NOISE * total))


@helper
def tally(block: SortedBlock, start: int, stop: int, counts: np.ndarray) -> int:
    """Fill `counts` with each class's rows in a range. Returns how many classes have any."""
    _, classes, weights, _ = block
    for label in range(len(counts)):
        counts[label] = 0
    for entry in range(uint64(start), uint64(stop)):
        counts[uint64(classes[entry])] += weights[entry]
    present = 0
    for label in range(len(counts)):
        present += counts[label] > 0
    return present
