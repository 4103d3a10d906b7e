"""What a split on one column gains at a node, for every held-out row.

The column is summed once. What leaving a row out does to the sums depends only on the row's
class, its weight and its branch, so each row then costs a few steps.
"""

import math
from typing import Any

import numpy as np

from skfrank._models.c45.bits import bits_lost, bits_of
from skfrank._models.c45.records import NOTHING, SIDE_LIMIT, SIDE_SHARE, TOLERANCE, Index
from skfrank._runtime.jit import helper

Array = np.ndarray


@helper
def tally_known(
    state: Any, size: int, about: Any, entries: Array, tallies: Array, whole_bits: Array
) -> None:
    """Sum the classes over the entries without a missing value, starting from the node's totals."""
    for index in range(state.n_present):
        tally = tallies[tallies[index].present]
        tally.known = tally.total
    while size > 0 and entries[size - 1].position >= about.n_known:
        size -= 1
        entry = entries[size]
        tallies[entry.label].known -= entry.weight
    state.n_known, state.known, state.class_bits = size, 0.0, 0.0
    for index in range(state.n_present):
        tally = tallies[tallies[index].present]
        tally.known = tally.known if tally.known > 0.0 else 0.0
        tally.left, tally.bits = 0.0, bits_of(tally.known, whole_bits)
        state.known += tally.known
        state.class_bits += tally.bits


@helper
def scan_categories(
    state: Any, entries: Array, tallies: Array, searches: Array, whole_bits: Array
) -> None:
    """Give every search the gain and the branches' bits of a categorical column."""
    least, n_known = state.min_leaf - TOLERANCE, state.n_known
    branch_bits = inner_bits = 0.0
    n_large = start = 0
    while start < n_known:
        stop, weight, value = start, 0.0, entries[start].value
        while stop < n_known and entries[stop].value == value:
            entry = entries[stop]
            tallies[entry.label].left += entry.weight
            weight += entry.weight
            stop += 1
        for index in range(start, stop):
            entry = entries[index]
            tally = tallies[entry.label]
            if tally.left > 0.0:
                inner_bits += bits_of(tally.left, whole_bits)
                tally.in_branch, tally.left = tally.left, 0.0
            entry.branch_weight, entry.class_weight = weight, tally.in_branch
        branch_bits += bits_of(weight, whole_bits)
        n_large += weight > least
        start = stop

    for index in range(state.n_searches):
        search = searches[index]
        entry, lost = entries[search.place], search.lost
        if n_large - (entry.branch_weight > least >= entry.branch_weight - lost) >= 2:
            known = state.known - lost
            search.branch_bits = branch_bits - bits_lost(entry.branch_weight, lost, whole_bits)
            saved = bits_of(known, whole_bits) - search.branch_bits + inner_bits - state.class_bits
            saved += bits_lost(tallies[search.label].known, lost, whole_bits)
            saved -= bits_lost(entry.class_weight, lost, whole_bits)
            search.gain = saved / search.total if saved * known >= TOLERANCE * search.total else 0.0
            search.below = search.above = 0


@helper
def list_cuts(
    state: Any, gap: float, entries: Array, tallies: Array, cuts: Array, whole_bits: Array
) -> None:
    """List the places where the value changes.

    One more cut follows them, with everything on its left. Narrow cuts are listed too, because
    two of them make a wide one when the row between them is held out.
    """
    n_known, known, class_bits = state.n_known, state.known, state.class_bits
    left = 0.0
    n_cuts = 0
    for index in range(n_known):
        entry, following = entries[index], entries[index + 1].value
        entry.n_cuts = n_cuts
        tally = tallies[entry.label]
        left += entry.weight
        tally.left += entry.weight
        bits = bits_of(tally.left, whole_bits) + bits_of(abs(tally.known - tally.left), whole_bits)
        class_bits += bits - tally.bits
        tally.bits = bits
        last = index + 1 == n_known
        if last or entry.value < following:
            cut = cuts[n_cuts]
            cut.place, cut.left, cut.wide = index + 1, left, entry.value + gap < following
            cut.bits = (
                bits_of(left, whole_bits) + bits_of(abs(known - left), whole_bits) - class_bits
            )
            n_cuts += not last
    state.n_cuts = n_cuts


@helper
def weigh_cuts(
    state: Any,
    start: Index,
    entries: Array,
    tallies: Array,
    cuts: Array,
    searches: Array,
    whole_bits: Array,
) -> Index:
    """Prepare the cuts for the run of searches from `start` whose rows are alike; return its end.

    Each cut learns the winner among those before it, had the row been taken from their right,
    and the lowest among those after it, had the row been taken from their left.
    """
    first, n_cuts, known = searches[start], state.n_cuts, state.known
    label, lost = first.label, first.lost
    stop, low, high = start, n_cuts, 0
    while stop < state.n_searches:
        search = searches[stop]
        if search.label != label or search.lost != lost or search.total != first.total:
            break
        search.n_cuts = entries[search.place].n_cuts if lost > 0.0 else n_cuts
        low = search.n_cuts if search.n_cuts < low else low
        high = search.n_cuts if search.n_cuts > high else high
        stop += 1

    least = SIDE_SHARE * (known - lost) / state.n_declared
    least = SIDE_LIMIT if least > SIDE_LIMIT else least
    least = (least if least > state.min_leaf else state.min_leaf) - TOLERANCE
    margin, in_class = TOLERANCE * first.total, tallies[label].known
    best_bits = cuts[n_cuts].bits - bits_lost(known, lost, whole_bits)
    best_bits += bits_lost(in_class, lost, whole_bits)
    best, count, passed, own = NOTHING, 0, 0, in_class
    for index in range(high + 1):
        cut = cuts[index]
        cut.best_bits, cut.best, cut.n_before = best_bits, best, count
        while passed < cut.place:
            entry = entries[passed]
            own -= entry.weight * (entry.label == label)
            passed += 1
        right, bits = known - cut.left, math.inf
        if cut.left > least and right - lost > least:
            bits = cut.bits - bits_lost(right, lost, whole_bits) + bits_lost(own, lost, whole_bits)
            count += cut.wide
            if cut.wide and bits < best_bits - margin:
                best_bits, best = bits, index
        cut.bits_if_right = bits

    lowest, jump, count, passed, own = math.inf, NOTHING, 0, state.n_known, in_class
    for index in range(n_cuts, low - 1, -1):
        cut = cuts[index]
        while passed > cut.place:
            passed -= 1
            entry = entries[passed]
            own -= entry.weight * (entry.label == label)
        bits = math.inf
        if cut.left - lost > least and known - cut.left > least:
            bits = (
                cut.bits - bits_lost(cut.left, lost, whole_bits) + bits_lost(own, lost, whole_bits)
            )
            count += cut.wide
            if cut.wide and bits - margin <= lowest:
                # The winner of a near tie depends on what came before, so it cannot be jumped to.
                jump = index if bits <= lowest else NOTHING
                lowest = bits if bits <= lowest else lowest
        cut.bits_if_left, cut.lowest_bits, cut.n_after = bits, lowest, count
        cut.jump = index if jump < 0 else jump
    return stop


@helper
def pick_cuts(
    state: Any,
    start: Index,
    stop: Index,
    gap: float,
    entries: Array,
    cuts: Array,
    searches: Array,
    whole_bits: Array,
) -> int:
    """Give a run of searches its best cuts: the first, within the tolerance.

    Returns the cuts visited, which are many where a large node is full of near ties.
    """
    visited = 0
    for index in range(start, stop):
        search = searches[index]
        place, margin = search.place, TOLERANCE * search.total
        before = after = search.n_cuts
        if search.lost > 0.0:  # the cuts on either side of the held-out row become one
            before -= before > 0 and cuts[before - 1].place == place
            after += after < state.n_cuts and cuts[after].place == place + 1
        cut = cuts[before]
        best_bits, best, count = cut.best_bits, cut.best, cut.n_before + cuts[after].n_after
        bits = cut.bits_if_left if cut.place > place else cut.bits_if_right
        merged = before < after and bits < math.inf
        if merged and entries[place - 1].value + gap < entries[place + 1].value:
            count += 1
            if bits < best_bits - margin:
                best_bits, best = bits, before
        while cuts[after].lowest_bits < best_bits - margin:
            after = cuts[after].jump
            cut = cuts[after]
            if cut.wide and cut.bits_if_left < best_bits - margin:
                best_bits, best = cut.bits_if_left, after
            after += 1
            visited += 1
        saved = cuts[0].best_bits - best_bits - whole_bits[count] / count if best >= 0 else 0.0
        if saved >= margin:
            cut = cuts[best]
            left = cut.left - search.lost if cut.place > place else cut.left
            right = state.known - search.lost - left
            search.gain = saved / search.total
            search.branch_bits = bits_of(left, whole_bits) + bits_of(right, whole_bits)
            search.below = entries[cut.place - 1 - (cut.place - 1 == place)].position
            search.above = entries[cut.place + (cut.place == place)].position
    return visited
