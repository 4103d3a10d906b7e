"""The MDL cut of one range, for each entry of a class that may lose a row.

A cut before the entry has that class one row short on its right, and a cut after it on its left.
So the best cut is the better of two running minima, one from each end of the range.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from skfrank._base import NOISE
from skfrank._runtime.jit import helper
from skfrank._scores.binning.mdl import Scratch, is_accepted, tally
from skfrank._scores.binning.sorting import SortedBlock


class Cuts(NamedTuple):
    """For each of a block's entries."""

    chosen: np.ndarray  # int64: its cut, or the range's start for none. Below 0, it is passed over.
    entropies: np.ndarray  # float64: of that cut
    short_left: np.ndarray  # float64: of a cut just after it, if the row goes from the left


@helper
def find_cuts(
    block: SortedBlock,
    start: int,
    stop: int,
    first: int,
    last: int,
    label: int,
    logs: np.ndarray,
    scratch: Scratch,
    cuts: Cuts,
) -> None:
    """Fill `cuts.chosen` for the entries of the class from `first` to `last`."""
    values, classes, weights, _ = block
    left, right, _ = scratch
    chosen, entropies, short_left = cuts
    tally(block, start, stop, right)
    n_left, n_right, mixed, candidates = 0, 0, 0.0, 0
    for other in range(len(left)):
        left[other] = 0
        n_right += right[other]
        mixed += logs[right[other]]
    noise = NOISE * (n_right - 1)

    best, cut = np.inf, start
    for entry in range(start, stop):
        at = uint64(entry)  # an unsigned index spares the check for a negative one
        own, weight = uint64(classes[at]), weights[at]
        if own == label and first <= entry < last and chosen[at] >= 0:
            chosen[at], entropies[at] = cut, best
        had, remains = left[own], right[own]
        mixed += (logs[uint64(had + weight)] - logs[uint64(had)]) + (
            logs[uint64(remains - weight)] - logs[uint64(remains)]
        )
        left[own], right[own] = had + weight, remains - weight
        n_left, n_right = n_left + weight, n_right - weight
        short_left[at] = np.inf
        if entry + 1 < stop and values[at] < values[uint64(entry + 1)]:
            candidates += 1
            entropy = logs[uint64(n_left)] + logs[uint64(n_right)] - mixed
            short_left[at] = entropy - _loss(left[label], n_left, logs)
            entropy -= _loss(right[label], n_right, logs)
            if entropy < best - noise:
                best, cut = entropy, entry + 1

    best, cut = np.inf, start
    judged, verdicts = -1, (False, False)
    for entry in range(stop - 1, first - 1, -1):
        at = uint64(entry)
        if short_left[at] < best + noise:  # of equal cuts, the first is taken
            best, cut = short_left[at], entry + 1
        if entry >= last or classes[at] != label or chosen[at] < 0:
            continue
        winner = cut if best < entropies[at] - noise else chosen[at]
        if judged != 2 * winner + (entry < winner):
            judged = 2 * winner + (entry < winner)
            tally(block, start, winner, left)
            tally(block, winner, stop, right)
            (left if entry < winner else right)[label] -= 1
            verdicts = (
                is_accepted(left, right, candidates, logs),
                is_accepted(left, right, candidates - 1, logs),
            )
        # A row that alone has its value takes one of the candidates with it.
        is_alone = (
            weights[at] == 1
            and (entry == start or values[entry - 1] < values[at])
            and (entry + 1 == stop or values[at] < values[entry + 1])
        )
        chosen[at] = winner if (verdicts[1] if is_alone else verdicts[0]) else start


@helper
def _loss(count: int, size: int, logs: np.ndarray) -> float:
    """The entropy that a side of `size` rows loses with one row of a class that has `count`."""
    if count == 0:
        return -np.inf  # no such row lies on this side, so the cut is not for it
    whole = logs[uint64(size)] - logs[uint64(size - 1)]
    return float(whole - (logs[uint64(count)] - logs[uint64(count - 1)]))
