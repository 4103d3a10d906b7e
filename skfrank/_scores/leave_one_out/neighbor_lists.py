"""ReliefF's neighbours with some to spare, and how their weights change when a row is held out.

A *list* holds one reference's nearest points in one class. List number i is that of the point
i // classes, in the class i % classes. Holding a point out takes one of its copies.
"""

from typing import NamedTuple

import numpy as np

from skfrank._base import NOISE
from skfrank._runtime.jit import as_kernel_array, helper, lean_kernel
from skfrank._runtime.simd import OCTET, absolute, load_octet, repeat_octet, store, total
from skfrank._runtime.threads import run_chunks
from skfrank._scores.relief.diffs import PAIR, distance, octet_diffs
from skfrank._scores.relief.nearest import (
    References,
    Scratch,
    count_within,
    last_distance,
    sum_over_neighbors,
)
from skfrank._scores.relief.points import Columns, Layout, Points

MOST_PAIRS = 6_000_000  # in all lists; ties can make them long
FEW_POINTS = 200  # whose lists hold every point
SEARCHED_SHARE = 0.03  # of the lists, that a fold may search again before it is scored afresh


class Problem(NamedTuple):
    points: Points
    columns: Columns
    class_starts: np.ndarray  # as in `Layout`
    class_sizes: np.ndarray
    n_neighbors: int


class Lists(NamedTuple):
    pairs: np.ndarray  # PAIR, list after list. The weights are the whole table's, and sum to 1.
    distances: np.ndarray  # float64, (pairs,)
    starts: np.ndarray  # int64, (lists + 1,)


class _TooManyPairsError(Exception):
    pass


def make_scratch(problem: Problem) -> Scratch:
    return Scratch(*np.zeros((2, (np.diff(problem.class_starts).max() // OCTET + 1) * OCTET)))


def find_lists(layout: Layout, problem: Problem, n_jobs: int | None) -> Lists | None:
    """None if they would not fit."""
    classes, n_classes = layout.points.classes, len(layout.class_sizes)
    if len(classes) <= FEW_POINTS:
        pairs = np.zeros(len(classes) ** 2, PAIR)
        pairs["reference"], pairs["other"] = np.divmod(np.arange(len(pairs)), len(classes))
    elif (found := _search(layout, 2 * problem.n_neighbors + 1, n_jobs)) is not None:
        pairs = found
    else:
        return None
    numbers = pairs["reference"].astype(np.int64) * n_classes + classes[pairs["other"]]
    starts = numbers.searchsorted(np.arange(len(classes) * n_classes + 1))
    lists = Lists(pairs, np.empty(len(pairs)), as_kernel_array(starts, np.int64))

    def measure(start: int, stop: int) -> None:
        _measure(problem, lists, start, stop, make_scratch(problem))

    size = 1e8 * len(starts) / (len(pairs) * (layout.points.values.shape[1] + 100))
    run_chunks(measure, len(starts) - 1, size, n_jobs, label="ReliefF")
    return lists


def _search(layout: Layout, length: int, n_jobs: int | None) -> np.ndarray | None:
    n_rows, batches = len(layout.point_of_row), []
    if (
        len(layout.points.classes) * np.minimum(np.diff(layout.class_starts), length).sum()
        > MOST_PAIRS
    ):
        return None

    def keep(pairs: np.ndarray) -> np.ndarray:
        batches.append(pairs)
        if sum(map(len, batches)) > MOST_PAIRS:
            raise _TooManyPairsError
        return np.zeros(0)

    try:
        sum_over_neighbors(
            layout, References(np.arange(n_rows), np.ones(n_rows)), length, n_jobs, keep
        )
    except _TooManyPairsError:
        return None
    pairs = np.concatenate(batches)
    is_sorted = (pairs["reference"][1:] >= pairs["reference"][:-1]).all()
    return pairs if is_sorted else pairs[np.argsort(pairs["reference"], kind="stable")]


@lean_kernel
def _measure(problem: Problem, lists: Lists, start: int, stop: int, scratch: Scratch) -> None:
    """Fill in the distances and weights of some lists."""
    values, copies, classes = problem.points
    pairs, distances, starts = lists
    for number in range(start, stop):
        reference, code = divmod(number, len(problem.class_sizes))
        first, size = starts[number], starts[number + 1] - starts[number]
        store(scratch.weights, size // OCTET, repeat_octet(0.0))
        for index in range(size):
            other = pairs[first + index]["other"]
            scratch.distances[index] = distance(values, problem.columns, reference, other)
            distances[first + index] = scratch.distances[index]
            scratch.weights[index] = copies[other] - (other == reference)
        n_rows = problem.class_sizes[code] - (code == classes[reference])
        _share_places(scratch, size, min(problem.n_neighbors, n_rows))
        for index in range(size):
            pairs[first + index]["weight"] = scratch.weights[index]


@lean_kernel
def drop_each_member(
    problem: Problem,
    lists: Lists,
    start: int,
    stop: int,
    is_plain: np.ndarray,
    scratch: Scratch,
    totals: np.ndarray,
) -> None:
    """Revise some lists for each fold that they bear on, of those where no range shrinks."""
    pairs, distances, starts = lists
    for number in range(start, stop):
        reference = number // len(problem.class_sizes)
        first, last = starts[number], starts[number + 1]
        for place in range(first, last + 1):
            held = int(pairs[place]["other"]) if place < last else reference
            matters = place == last or (held != reference and pairs[place]["weight"] > 0)
            if matters and is_plain[held]:
                for index in range(last - first):
                    scratch.distances[index] = distances[first + index]
                _revise(problem, lists, number, held, np.inf, scratch, totals)


@lean_kernel
def stretch_all(
    problem: Problem,
    lists: Lists,
    held: int,
    extra: np.ndarray,
    scratch: Scratch,
    totals: np.ndarray,
) -> bool:
    """Revise every list for one fold, whose distances grow by those between the lines of `extra`.

    Returns False if too many lists ran out of spare points.
    """
    (values, copies, _), (pairs, distances, starts) = problem.points, lists
    n_searched = 0
    for number in range(len(starts) - 1):
        reference, code = divmod(number, len(problem.class_sizes))
        first, size, reach = starts[number], starts[number + 1] - starts[number], 0.0
        for index in range(size):
            other, before = pairs[first + index]["other"], distances[first + index]
            scratch.distances[index] = before + _apart(extra, reference, other)
            reach = max(reach, before)
        lowest, n_points = problem.class_starts[code], problem.class_starts[code + 1]
        n_points -= lowest
        if _revise(
            problem, lists, number, held, reach if size < n_points else np.inf, scratch, totals
        ):
            continue

        # A point beyond the list may now be nearer than its last neighbour.
        n_searched += 1
        if n_searched > 10 + SEARCHED_SHARE * len(starts):
            return False
        store(scratch.weights, n_points // OCTET, repeat_octet(0.0))
        for index in range(n_points):
            other = lowest + index
            scratch.distances[index] = distance(values, problem.columns, reference, other)
            scratch.distances[index] += _apart(extra, reference, other)
            scratch.weights[index] = copies[other] - (other == reference) - (other == held)
        places, side, factor = _terms(problem, number, held)
        _share_places(scratch, n_points, places)
        for index in range(size):
            pair = pairs[first + index]
            scratch.weights[pair["other"] - lowest] -= pair["weight"]
        for index in range(n_points):
            weight = factor * copies[reference] * scratch.weights[index]
            if weight != 0:
                _add(problem, reference, lowest + index, weight, totals[held, side])
    return True


@helper
def _apart(extra: np.ndarray, point: int, other: int) -> float:
    sums, n_octets = repeat_octet(0.0), extra.shape[1] // OCTET
    for octet in range(n_octets):
        a = load_octet(extra, point * n_octets + octet)
        b = load_octet(extra, other * n_octets + octet)
        sums += absolute(a - b)
    return total(sums)


@helper
def _terms(problem: Problem, number: int, held: int) -> tuple[int, int, float]:
    """A list's places in a fold; 0 for hits or 1 for misses; and what its class weighs."""
    classes, sizes = problem.points.classes, problem.class_sizes
    reference, code = divmod(number, len(sizes))
    own, short = classes[reference], classes[held]
    n_rows = sizes[code] - (code == short)
    if code == own:
        return min(problem.n_neighbors, n_rows - 1), 0, 1.0
    outside = -sizes[own] - (own != short)
    for size in sizes:
        outside += size
    return min(problem.n_neighbors, n_rows), 1, n_rows / outside


@helper
def _revise(
    problem: Problem,
    lists: Lists,
    number: int,
    held: int,
    reach: float,
    scratch: Scratch,
    totals: np.ndarray,
) -> bool:
    """Add what changes in one list to a fold's totals, given its distances there in `scratch`.

    Returns False, and adds nothing, if its last neighbour lies beyond `reach`.
    """
    copies, pairs = problem.points.copies, lists.pairs
    first, size = lists.starts[number], lists.starts[number + 1] - lists.starts[number]
    reference = number // len(problem.class_sizes)
    places, side, factor = _terms(problem, number, held)
    n_before, n_now = copies[reference], copies[reference] - (reference == held)
    store(scratch.weights, size // OCTET, repeat_octet(0.0))
    for index in range(size):
        other = pairs[first + index]["other"]
        scratch.weights[index] = copies[other] - (other == reference) - (other == held)
    if _share_places(scratch, size, places if n_now else 0) > reach:
        return False
    for index in range(size):
        pair = pairs[first + index]
        change = n_now * scratch.weights[index] - n_before * pair["weight"]
        if change != 0:
            _add(problem, reference, pair["other"], factor * change, totals[held, side])
    return True


@helper
def _share_places(scratch: Scratch, size: int, places: int) -> float:
    """Turn counts of rows into weights, as `nearest` does. Returns the last place's distance."""
    distances, counts = scratch
    last = inner = outer = -1.0
    share = 0.0
    if places > 0:
        last = last_distance(distances, counts, size, places)
        inner, outer = (last * (1 - NOISE) if last else -1.0), last * (1 + NOISE)
        inside = count_within(distances, counts, size, inner)
        share = (places - inside) / (count_within(distances, counts, size, outer) - inside)
    each = 1 / max(places, 1)
    for index in range(size):
        part = each if distances[index] <= inner else each * share
        counts[index] *= part if distances[index] <= outer else 0.0
    return last


@helper
def _add(problem: Problem, reference: int, other: int, weight: float, sums: np.ndarray) -> None:
    values, weights = problem.points.values, repeat_octet(weight)
    for octet in range(len(sums) // OCTET):
        diffs = octet_diffs(values, problem.columns, reference, other, octet)
        store(sums, octet, load_octet(sums, octet) + weights * diffs)
