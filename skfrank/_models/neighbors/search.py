"""Nearest neighbours on every prefix of the columns at once, with no n x n matrix.

A pair's distance grows by one term a column, so all prefixes cost what the longest does.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from skfrank._models.base import Predictions
from skfrank._runtime.jit import helper, lean_kernel
from skfrank._runtime.simd import (
    LANES,
    aligned,
    bits_at_most,
    fill_gaps,
    if_equal,
    load,
    maximum,
    next_lane,
    repeat,
    store,
)
from skfrank._runtime.threads import count_threads, run_chunks

PLAIN, GAPPY, CATEGORICAL, WIDENED = range(4)  # the last: a query lies outside the column's range
DOUBT = -1  # a prediction that depends on how near ties are settled

_TILE_ROWS, _TILE_COLUMNS = 256, 24  # what one pass over them reads stays in the cache
_CHUNK_TERMS = 4e8  # about 0.1 s
_MOST_SLOTS = 10_000_000  # neighbours and votes that one thread keeps


class Space(NamedTuple):
    """Training rows as the search reads them."""

    values: np.ndarray  # float64, (columns, rows)
    scaled: np.ndarray  # the same as (value - low) / (high - low), or as they are
    kinds: np.ndarray  # int64, (columns,)
    lows: np.ndarray  # float64, (columns,); -inf where nothing is scaled
    highs: np.ndarray
    classes: np.ndarray  # int64, (rows,)


def scaled_space(values: np.ndarray, is_categorical: np.ndarray, classes: np.ndarray) -> Space:
    lows = np.fmin.reduce(values, axis=1, initial=np.inf)
    highs = np.fmax.reduce(values, axis=1, initial=-np.inf)
    spans = np.where(is_categorical | (highs <= lows), 1.0, highs - lows)
    scaled = values - np.where(is_categorical, 0.0, lows)[:, None]
    scaled /= spans[:, None]
    kinds = np.where(is_categorical, CATEGORICAL, np.isnan(values).any(axis=1)).astype(np.int64)
    lows[is_categorical], highs[is_categorical] = -np.inf, np.inf
    return Space(values, scaled, kinds, lows, highs, classes)


def raw_space(values: np.ndarray, classes: np.ndarray) -> Space:
    everywhere = np.full(len(values), np.inf)
    return Space(values, values, np.zeros(len(values), np.int64), -everywhere, everywhere, classes)


def vote(
    space: Space,
    queries: np.ndarray,
    own_rows: np.ndarray,
    prefixes: np.ndarray,
    n_neighbors: int,
    n_classes: int,
    proba: bool,
    n_jobs: int | None,
    slack: np.ndarray | None = None,
) -> Predictions:
    """Predict `queries` (columns, rows), each without the training row that `own_rows` gives.

    Without `slack`, all rows tied with the k-th vote. With it (one distance for each prefix)
    exactly k do, and the answer is `DOUBT` if rows that near the k-th differ in class.
    """
    (n_columns, n_rows), n_prefixes = space.values.shape, len(prefixes)
    n_queries, n_neighbors = queries.shape[1], min(n_neighbors, n_rows)
    out = Predictions.empty(n_prefixes, n_queries, n_classes, proba)
    margins = np.zeros(n_prefixes) if slack is None else slack
    together = max(1, min(LANES, _MOST_SLOTS // (n_prefixes * (n_neighbors + n_classes))))

    def work(start: int, stop: int) -> None:
        nearest = np.empty((n_prefixes, together, n_neighbors + 1))
        votes = np.empty((n_prefixes, together, n_neighbors + n_classes), np.int32)
        asked, reaches = aligned((3, n_columns, LANES), float), aligned((n_prefixes, LANES), float)
        distances, kinds = aligned((_TILE_ROWS, LANES), float), np.empty(n_columns, np.int64)
        for first in range(start, stop, together):
            span = slice(first, min(first + together, stop))
            in_hand = span.stop - first
            _place(queries, first, in_hand, space.kinds, space.lows, space.highs, asked, kinds)
            nearest[:], votes[..., :n_neighbors], votes[..., n_neighbors:] = np.inf, -1, 0
            reaches[:, :in_hand], reaches[:, in_hand:] = np.inf, -1.0
            _search(
                space.values, space.scaled, space.classes, kinds, *asked, own_rows[span],
                prefixes, margins, distances, reaches, nearest, votes,
            )  # fmt: skip
            _decide(nearest, votes, margins, slack is None, first, in_hand, *out)

    passes = _CHUNK_TERMS / (LANES * n_columns * (n_rows + 200 * n_neighbors + 10 * n_classes))
    passes = min(passes, n_queries / (together * count_threads(n_jobs)))
    size = together * max(1, int(passes))
    run_chunks(work, n_queries, size, n_jobs, label="The neighbour search")
    return out


@lean_kernel
def _place(
    queries: np.ndarray,
    first: int,
    in_hand: int,
    column_kinds: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
    asked: np.ndarray,
    kinds: np.ndarray,
) -> None:
    """Put `in_hand` queries in lanes, and fill `kinds` with what each column then needs.

    `asked` is float64, (3, columns, LANES): each query scaled, and its own low and span.
    """
    for column in range(len(queries)):
        kind = column_kinds[column]
        for lane in range(LANES):
            value, low, high = queries[column, first + min(lane, in_hand - 1)], 0.0, 1.0
            if lows[column] > -np.inf:
                low, high = lows[column], highs[column]
                if math.isnan(value):
                    kind = max(kind, GAPPY)
                elif not low <= value <= high:
                    kind, low, high = WIDENED, min(low, value), max(high, value)
            span = high - low if high > low else 1.0
            asked[0, column, lane] = (value - low) / span
            asked[1, column, lane], asked[2, column, lane] = low, span
        kinds[column] = kind


@lean_kernel
def _search(
    values: np.ndarray,
    scaled: np.ndarray,
    classes: np.ndarray,
    kinds: np.ndarray,
    asked: np.ndarray,
    lows: np.ndarray,
    spans: np.ndarray,
    own_rows: np.ndarray,
    prefixes: np.ndarray,
    margins: np.ndarray,
    distances: np.ndarray,
    reaches: np.ndarray,
    nearest: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Show every training row to the queries in lanes. A distance is summed in column order.

    For each prefix and lane, `reaches` is the distance past which a row cannot matter.
    `nearest` holds the k smallest distances in order, then the smallest among the extra rows,
    which tie with the k-th. `votes` holds the classes of the k, then the extra rows by class.
    """
    n_columns, n_rows = values.shape
    one = repeat(1.0)
    for top in range(0, n_rows, _TILE_ROWS):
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
                        term = fill_gaps(maximum(query, one - query), one)
                    else:
                        cells = repeat(cell)
                        if kinds[at] == WIDENED:
                            cells = repeat(values[column, row]) - load(lows, column)
                            cells = cells / load(spans, column)
                        term = fill_gaps(query - cells, maximum(cells, one - cells))
                    sums = sums + term * term
                    if column + 1 < prefixes[uint64(prefix)]:
                        continue
                    near = bits_at_most(sums, load(reaches, prefix))
                    if near:
                        store(distances, row - top, sums)
                        found = distances[uint64(row - top)]
                        state = reaches[prefix], nearest[prefix], votes[prefix]
                        _admit(near, found, row, classes[row], own_rows, margins[prefix], *state)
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
    label: int,
    own_rows: np.ndarray,
    margin: float,
    reaches: np.ndarray,
    nearest: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Offer a row to the lanes whose bit is set in `near`."""
    k = nearest.shape[1] - 1
    last, extra, tally = uint64(k - 1), uint64(k), uint64(k + label)
    while near:
        lane = uint64(next_lane(near))
        near &= near - 1
        if own_rows[lane] == row:
            continue
        if distances[lane] == nearest[lane, last]:  # by far the commonest case, among categories
            votes[lane, tally] += 1
            nearest[lane, extra] = distances[lane]
        else:
            reaches[lane] = _offer(distances[lane], label, margin, nearest[lane], votes[lane])


@helper
def _offer(
    distance: float, label: int, margin: float, nearest: np.ndarray, votes: np.ndarray
) -> float:
    """Give a row within reach its place among a query's nearest, and return the new reach."""
    k = len(nearest) - 1
    if distance < nearest[k - 1]:
        slot, pushed, pushed_label = k - 1, nearest[k - 1], votes[k - 1]
        while slot and nearest[slot - 1] > distance:
            nearest[slot], votes[slot] = nearest[slot - 1], votes[slot - 1]
            slot -= 1
        nearest[slot], votes[slot] = distance, label
        distance, label = pushed, pushed_label
        if nearest[k - 1] + margin < nearest[k] < np.inf:
            nearest[k] = np.inf
            for slot in range(k, len(votes)):
                votes[slot] = 0
    reach = nearest[k - 1] + margin
    if label >= 0 and distance <= reach:
        votes[k + label] += 1
        nearest[k] = min(nearest[k], distance)
    return float(reach)


@lean_kernel
def _decide(
    nearest: np.ndarray,
    votes: np.ndarray,
    margins: np.ndarray,
    ties_vote: bool,
    first: int,
    in_hand: int,
    codes: np.ndarray,
    proba: np.ndarray,
) -> None:
    """Fill `codes` and `proba` from what `_search` found. Tied classes go to the first."""
    k = nearest.shape[2] - 1
    for prefix in range(len(nearest)):
        for lane in range(in_hand):
            tally = votes[prefix, lane]
            winner, total = _count(nearest[prefix, lane], tally, margins[prefix], ties_vote)
            codes[prefix, first + lane] = winner
            for label in range(proba.shape[2]):
                proba[prefix, first + lane, label] = tally[k + label] / total


@helper
def _count(
    nearest: np.ndarray, votes: np.ndarray, margin: float, ties_vote: bool
) -> tuple[int, int]:
    """Turn the extra rows' counts into all votes; return the winner and the number of votes."""
    k = len(nearest) - 1
    doubt = False
    if not ties_vote and nearest[k] < np.inf:
        for slot in range(k):
            doubt |= nearest[slot] + margin >= nearest[k] and votes[slot] != votes[k - 1]
        for label in range(len(votes) - k):
            doubt |= votes[k + label] > 0 and label != votes[k - 1]
            votes[k + label] = 0
    for slot in range(k):
        if votes[slot] >= 0:
            votes[k + votes[slot]] += 1
    winner, total = 0, 0
    for label in range(len(votes) - k):
        total += votes[k + label]
        if votes[k + label] > votes[k + winner]:
            winner = label
    return (DOUBT if doubt else winner), total
