"""The search for many neighbours: one query at a time, with its distance to every row.

At each prefix the k-th distance is selected, not sorted for, so the time hardly depends on k. The
last prefix's voters are at least k rows, so no row further than all of them needs a second look.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from skfrank._models.neighbors.ballot import Answers, Question, add_amount, announce
from skfrank._models.neighbors.space import CATEGORICAL, PLAIN, WIDENED, Space, place_query
from skfrank._runtime.jit import helper, lean_kernel
from skfrank._runtime.simd import LANES, aligned, bits_at_most, load, next_lane, repeat


class Scratch(NamedTuple):
    # float64, (rows, rounded up to LANES). NaN, which is never near, past the end and in the
    # query's own row.
    distances: np.ndarray
    rows: np.ndarray  # uint32, (rows,): those that may be near, and then those that are
    pool: np.ndarray  # float64, (rows,): their distances, which selecting overwrites
    tally: np.ndarray  # int32, (classes,)


def queries_at_once(question: Question) -> int:
    return 1


def nanoseconds(space: Space, question: Question) -> float:
    """About what one query takes."""
    n_rows = space.values.shape[1]
    for_each_prefix = 200 + 0.6 * n_rows + 6 * question.n_neighbors + 2 * question.n_classes
    return float(
        (0.2 * question.prefixes[-1] + 1) * n_rows + len(question.prefixes) * for_each_prefix
    )


def answer(space: Space, question: Question, start: int, stop: int, out: Answers) -> None:
    """Fill `out` for the queries from `start` to `stop`."""
    n_rows = space.values.shape[1]
    scratch = Scratch(
        aligned((math.ceil(n_rows / LANES) * LANES,), float),
        np.empty(n_rows, np.uint32),
        np.empty(n_rows),
        np.empty(question.n_classes, np.int32),
    )
    scratch.distances[n_rows:] = np.nan
    _search(space, question, start, stop, scratch, out)


@lean_kernel
def _search(
    space: Space, question: Question, start: int, stop: int, scratch: Scratch, out: Answers
) -> None:
    distances, rows, pool, tally = scratch
    n_rows, orders = space.values.shape[1], question.orders
    for query in range(start, stop):
        for row in range(n_rows):
            distances[row] = np.nan if row == question.own_rows[query] else 0.0
        prefix = n_near = 0
        for place in range(question.prefixes[len(question.prefixes) - 1]):
            column = orders[query, place] if len(orders) else place
            _extend(space, column, question.queries[column, query], distances)
            if place + 1 < question.prefixes[prefix]:
                continue
            margin = question.margins[prefix]
            bound = _furthest(distances, rows, n_near) if n_near else np.inf
            n_near = _gather(distances, bound + margin, rows, pool)
            k = min(question.n_neighbors, n_near)
            last = _select(pool, n_near, k)
            n_near = _keep_within(distances, last + margin, rows, n_near)
            amount = _count(space.classes, space.amounts, rows, n_near, tally)
            doubt = False
            if n_near > k and not question.ties_vote:
                doubt = _drop_extras(space.classes, n_near, k, margin, scratch)
            announce(tally, amount, doubt, prefix, query, out)
            prefix += 1


@helper
def _extend(space: Space, column: int, value: float, distances: np.ndarray) -> None:
    """Add one column's terms."""
    kind, low, span = place_query(
        value, space.kinds[column], space.lows[column], space.highs[column]
    )
    query, cells, raw = (value - low) / span, space.scaled[column], space.values[column]
    if kind == PLAIN:
        for row in range(len(cells)):
            term = query - cells[row]
            distances[row] += term * term
    elif kind == CATEGORICAL:
        for row in range(len(cells)):
            distances[row] += query != cells[row]
    else:
        from_missing = 1.0 if math.isnan(query) else max(query, 1 - query)
        for row in range(len(cells)):
            cell = (raw[row] - low) / span if kind == WIDENED else cells[row]
            term = max(cell, 1 - cell) if math.isnan(query) else query - cell
            term = from_missing if math.isnan(cell) else term
            distances[row] += term * term


@helper
def _furthest(distances: np.ndarray, rows: np.ndarray, size: int) -> float:
    furthest = 0.0
    for index in range(size):
        furthest = max(furthest, distances[rows[index]])
    return furthest


@helper
def _gather(distances: np.ndarray, reach: float, rows: np.ndarray, pool: np.ndarray) -> int:
    """List the rows within reach, and their distances. Returns their number."""
    size = 0
    for run in range(len(distances) // LANES):
        near = bits_at_most(load(distances, run), repeat(reach))
        while near:
            row = uint64(run * LANES + next_lane(near))
            near &= near - 1
            rows[uint64(size)], pool[uint64(size)] = row, distances[row]
            size += 1
    return size


@helper
def _select(pool: np.ndarray, size: int, k: int) -> float:
    """The k-th smallest of the first `size`, by quickselect without a branch on any one value."""
    draw = 1
    while size:
        draw = draw * 48271 % 2147483647  # pivots that no order of the rows is likely to defeat
        pivot = pool[draw * size >> 31]
        below = at_most = kept = 0
        for index in range(size):
            below += pool[index] < pivot
            at_most += pool[index] <= pivot
        if k <= below:
            for index in range(size):
                value = pool[uint64(kept)] = pool[index]
                kept += value < pivot
        elif k > at_most:
            for index in range(size):
                value = pool[uint64(kept)] = pool[index]
                kept += value > pivot
            k -= at_most
        else:
            return float(pivot)
        size = kept
    return np.inf


@helper
def _keep_within(distances: np.ndarray, reach: float, rows: np.ndarray, size: int) -> int:
    kept = 0
    for index in range(size):
        row = rows[uint64(kept)] = rows[index]
        kept += distances[row] <= reach
    return kept


@helper
def _count(
    classes: np.ndarray, amounts: np.ndarray, rows: np.ndarray, size: int, tally: np.ndarray
) -> float:
    """Fill `tally` with these rows' classes, and return the sum of their amounts."""
    for label in range(len(tally)):
        tally[label] = 0
    total = dropped = 0.0
    for index in range(size):
        tally[uint64(classes[rows[index]])] += 1
        if len(amounts):
            total, dropped = add_amount(total, dropped, amounts[rows[index]])
    return total + dropped


@helper
def _drop_extras(classes: np.ndarray, size: int, k: int, margin: float, scratch: Scratch) -> bool:
    """Leave k votes in the tally. Returns whether it matters which rows lose theirs."""
    distances, rows, pool, tally = scratch
    for index in range(size):
        pool[index] = distances[rows[index]]
    first_extra, contested = _select(pool, size, k + 1), -1
    for index in range(size):
        if distances[rows[index]] + margin >= first_extra:
            if contested >= 0 and classes[rows[index]] != contested:
                return True
            contested = classes[rows[index]]
    tally[contested] -= size - k
    return False
