"""The search for a few neighbours: many queries at once, each with a short sorted list.

Each query has a lane. Nearly every training row is out of all their reaches, and then costs only
a few vector steps. The rest are inserted one by one, which is slow if the lists are long.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from skfrank._models.neighbors.ballot import Answers, Question, add_amount, announce
from skfrank._models.neighbors.space import CATEGORICAL, PLAIN, WIDENED, Space, place_query
from skfrank._runtime.jit import helper, lean_kernel
from skfrank._runtime.simd import (
    LANES,
    aligned,
    bits_at_most,
    fill_nan,
    if_equal,
    load,
    maximum,
    next_lane,
    repeat,
    store,
)

_TILE_ROWS, _TILE_COLUMNS = 256, 24  # what one pass over them reads stays in the cache
_RUN_ROWS = 4096  # read in order, which the cache can foresee
_GOLDEN_RATIO = 1.618033988749895  # its multiples spread most evenly
_MOST_SLOTS = 10_000_000  # neighbours and votes that one thread keeps


class Lanes(NamedTuple):
    """The queries in hand."""

    kinds: np.ndarray  # int64, (columns,): what each column needs for all of them
    scaled: np.ndarray  # float64, (columns, LANES)
    lows: np.ndarray  # the same shape: what each one is scaled by
    spans: np.ndarray
    distances: np.ndarray  # float64, (tile rows, LANES): sums that go on in the next tile


class Found(NamedTuple):
    """For each prefix and lane, the k nearest rows so far, and extra ones tied with the k-th."""

    reaches: np.ndarray  # float64, (prefixes, LANES): past this distance a row cannot matter
    # float64, (prefixes, lanes, k + 3): the k distances in order; the smallest among the extra
    # rows; and the two parts of the sum of their amounts.
    nearest: np.ndarray
    votes: np.ndarray  # int32, (prefixes, lanes, k + classes): the k rows; the extra ones by class


def queries_at_once(question: Question) -> int:
    slots = len(question.prefixes) * (question.n_neighbors + question.n_classes)
    return max(1, min(LANES, _MOST_SLOTS // slots))


def nanoseconds(space: Space, question: Question) -> float:
    """About what one query takes."""
    k, n_rows = question.n_neighbors, space.values.shape[1]
    insertions = k * (1 + math.log(n_rows / k))
    for_each_prefix = insertions * (28 + k) + 2 * question.n_classes
    return 0.08 * space.values.size + len(question.prefixes) * for_each_prefix


def answer(space: Space, question: Question, start: int, stop: int, out: Answers) -> None:
    """Fill `out` for the queries from `start` to `stop`."""
    n_columns, n_prefixes, k = len(space.values), len(question.prefixes), question.n_neighbors
    together = queries_at_once(question)
    scaled, lows, spans = aligned((3, n_columns, LANES), float)
    distances = aligned((_TILE_ROWS, LANES), float)
    lanes = Lanes(np.empty(n_columns, np.int64), scaled, lows, spans, distances)
    reaches, nearest, votes = found = Found(
        aligned((n_prefixes, LANES), float),
        np.empty((n_prefixes, together, k + 3)),
        np.empty((n_prefixes, together, k + question.n_classes), np.int32),
    )
    tiles = _scattered_tiles(space.values.shape[1])
    for first in range(start, stop, together):
        in_hand = min(together, stop - first)
        nearest[:], votes[:] = np.inf, 0
        reaches[:, :in_hand], reaches[:, in_hand:] = np.inf, -1.0
        _place(space, question.queries, first, in_hand, lanes)
        _search(space, question, question.own_rows[first : first + in_hand], tiles, lanes, found)
        _decide(space, question, found, first, in_hand, out)


def _scattered_tiles(n_rows: int) -> np.ndarray:
    """The tiles of rows, out of order: in a sorted table every row would be the nearest yet."""
    runs = np.arange(0, n_rows, _TILE_ROWS) // _RUN_ROWS
    # Unsigned, which spares the kernel its checks for a negative row.
    return np.argsort(runs * _GOLDEN_RATIO % 1, kind="stable").astype(np.uint32)


@lean_kernel
def _place(space: Space, queries: np.ndarray, first: int, in_hand: int, lanes: Lanes) -> None:
    """Put `in_hand` queries in lanes."""
    for column in range(len(queries)):
        kind = space.kinds[column]
        for lane in range(LANES):
            value = queries[column, first + min(lane, in_hand - 1)]
            kind, low, span = place_query(value, kind, space.lows[column], space.highs[column])
            lanes.scaled[column, lane] = (value - low) / span
            lanes.lows[column, lane], lanes.spans[column, lane] = low, span
        lanes.kinds[column] = kind


@lean_kernel
def _search(
    space: Space,
    question: Question,
    own_rows: np.ndarray,
    tiles: np.ndarray,
    lanes: Lanes,
    found: Found,
) -> None:
    """Show every training row to the queries in lanes, a tile at a time."""
    values, scaled, prefixes = space.values, space.scaled, question.prefixes
    kinds, asked, lows, spans, distances = lanes
    reaches, nearest, votes = found
    n_columns, n_rows = values.shape
    one = repeat(1.0)
    for tile in tiles:
        top = int(tile) * _TILE_ROWS
        passed = 0  # the prefixes that end in earlier tiles
        for left in range(0, n_columns, _TILE_COLUMNS):
            prefix = passed
            for row in range(top, min(top + _TILE_ROWS, n_rows)):
                sums = load(distances, row - top) if left else repeat(0.0)
                prefix = passed
                for column in range(left, min(left + _TILE_COLUMNS, n_columns)):
                    at = uint64(column)  # an unsigned index spares the check for a negative one
                    cell, query = scaled[at, uint64(row)], load(asked, column)
                    if kinds[at] == PLAIN:
                        term = query - repeat(cell)
                    elif kinds[at] == CATEGORICAL:
                        term = one - if_equal(query, repeat(cell), one)
                    elif math.isnan(values[column, row]):
                        term = fill_nan(maximum(query, one - query), one)
                    else:
                        cells = repeat(cell)
                        if kinds[at] == WIDENED:
                            cells = repeat(values[column, row]) - load(lows, column)
                            cells = cells / load(spans, column)
                        term = fill_nan(query - cells, maximum(cells, one - cells))
                    sums = sums + term * term
                    if column + 1 < prefixes[uint64(prefix)]:
                        continue
                    near = bits_at_most(sums, load(reaches, prefix))
                    if near:
                        store(distances, row - top, sums)
                        _admit(
                            near, distances[uint64(row - top)], row, own_rows,
                            space.classes, space.amounts, question.margins[prefix],
                            reaches[prefix], nearest[prefix], votes[prefix],
                        )  # fmt: skip
                        sums = load(distances, row - top)
                    prefix += 1
                if left + _TILE_COLUMNS < n_columns:
                    store(distances, row - top, sums)
            passed = prefix


@helper
def _admit(
    near: int,
    distances: np.ndarray,
    row: int,
    own_rows: np.ndarray,
    classes: np.ndarray,
    amounts: np.ndarray,
    margin: float,
    reaches: np.ndarray,
    nearest: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Offer a row to the lanes whose bit is set in `near`."""
    k = nearest.shape[1] - 3
    last, extra, tally = uint64(k - 1), uint64(k), uint64(k + classes[uint64(row)])
    while near:
        lane = uint64(next_lane(near))
        near &= near - 1
        if own_rows[lane] == row:
            continue
        distance, outsider = distances[lane], row
        if distance == nearest[lane, last] and not len(amounts):
            votes[lane, tally] += 1  # by far the commonest case, among categories
            nearest[lane, extra] = distance
            continue
        if distance < nearest[lane, last]:
            pushed, outsider, slot = nearest[lane, last], votes[lane, last], last
            while slot and nearest[lane, slot - uint64(1)] > distance:
                before = slot - uint64(1)
                nearest[lane, slot], votes[lane, slot] = nearest[lane, before], votes[lane, before]
                slot = before
            nearest[lane, slot], votes[lane, slot] = distance, row
            distance, reaches[lane] = pushed, nearest[lane, last] + margin
            if reaches[lane] < nearest[lane, extra] < np.inf:  # the extra rows are out of reach
                nearest[lane, extra] = np.inf
                for place in range(k, votes.shape[1]):
                    votes[lane, uint64(place)] = 0
        if distance <= reaches[lane] < np.inf:  # this row, or the one it pushed out, is extra
            if len(amounts):
                _add_extra(amounts[outsider], nearest[lane], votes[lane, extra] > 0)
            votes[lane, uint64(k + classes[uint64(outsider)])] += 1
            nearest[lane, extra] = min(nearest[lane, extra], distance)


@helper
def _add_extra(amount: float, nearest: np.ndarray, has_others: bool) -> None:
    total, dropped = (nearest[-2], nearest[-1]) if has_others else (0.0, 0.0)
    nearest[-2], nearest[-1] = add_amount(total, dropped, amount)


@lean_kernel
def _decide(
    space: Space, question: Question, found: Found, first: int, in_hand: int, out: Answers
) -> None:
    """Add the k nearest rows' votes to the extra rows', and announce the outcome."""
    k, classes = question.n_neighbors, space.classes
    for prefix in range(len(found.nearest)):
        for lane in range(in_hand):
            nearest, votes = found.nearest[prefix, lane], found.votes[prefix, lane]
            tally, doubt = votes[k:], False
            if not question.ties_vote and nearest[k] < np.inf:
                last = classes[votes[k - 1]]
                for slot in range(k):
                    is_close = nearest[slot] + question.margins[prefix] >= nearest[k]
                    doubt |= is_close and classes[votes[slot]] != last
                for label in range(len(tally)):
                    doubt |= tally[label] > 0 and label != last
                    tally[label] = 0
            total, dropped = (nearest[k + 1], nearest[k + 2]) if tally[0] else (0.0, 0.0)
            for slot in range(k):
                if nearest[slot] < np.inf:  # there may be fewer than k rows
                    tally[uint64(classes[uint64(votes[slot])])] += 1
                    if len(space.amounts):
                        total, dropped = add_amount(total, dropped, space.amounts[votes[slot]])
            announce(tally, total + dropped, doubt, prefix, first + lane, out)
