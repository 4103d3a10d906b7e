"""ReliefF without each row.

Every reference keeps a list of its nearest points in each class, with some to spare
(`neighbor_lists`). A fold then differs from the whole table in four ways:

1. The classes' sizes weigh the misses a little differently. That is one sum for each class.
2. The held-out row is no longer a reference.
3. Where it was a neighbour, its place goes to the next.
4. If it alone held a column's lowest or highest value, that column's range shrinks, and every
   distance grows a little. Then all lists are looked at again.
"""

from typing import Any

import numpy as np

from skfrank._base import check_count
from skfrank._runtime.simd import OCTET, aligned
from skfrank._runtime.threads import count_threads, run_chunks
from skfrank._scores.leave_one_out import neighbor_lists
from skfrank._scores.leave_one_out.neighbor_lists import Lists, Problem
from skfrank._scores.relief.diffs import ROUNDING, sum_diffs
from skfrank._scores.relief.points import WITH_MISSING, Layout, arrange
from skfrank._scores.relief.reference_rows import choose_references
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset

# Where a range shrinks more than this, taking the outlier's diffs off costs too many digits.
MOST_SHRINKING = 1000
_CHUNK_CELLS = 2e8
_LABEL = "Holding rows out"


def held_out_relieff(
    data: Dataset,
    request: RankRequest,
    *,
    n_jobs: int | None = None,
    n_neighbors: int = 10,
    n_samples: int | None = None,
    rows: Any = None,
    random_state: Any = 0,
) -> np.ndarray | None:
    table = data.table
    count_threads(n_jobs)
    if data.is_numeric or rows is not None:
        return None
    if len(choose_references(table.n_rows - 1, n_samples, None, random_state)) < table.n_rows - 1:
        return None
    layout, scores = arrange(table, data.target), np.zeros(table.values.shape)
    if not len(layout.positions):
        return scores
    n_neighbors = min(check_count("n_neighbors", n_neighbors), table.n_rows)
    problem = Problem(
        layout.points, layout.columns, layout.class_starts, layout.class_sizes, n_neighbors
    )
    if (lists := neighbor_lists.find_lists(layout, problem, n_jobs)) is None:
        return None

    spans = _spans_without_each(layout)
    usual = _sums_by_class(layout, lists)
    totals = aligned((len(spans), *usual.shape[1:]), np.float64)
    np.take(usual, layout.points.classes, axis=0, out=totals)
    _revise(problem, lists, spans, totals, n_jobs)

    hits, misses = totals[:, 0], totals[:, 1]
    rounding = ROUNDING * (hits + usual.sum(axis=1)[layout.points.classes])
    found = misses - hits
    found[np.abs(found) <= rounding] = 0.0
    found /= spans * (table.n_rows - 1)
    scores[layout.positions] = found[layout.point_of_row, : len(layout.positions)].T
    return scores


def _spans_without_each(layout: Layout) -> np.ndarray:
    """(points, padded columns). NaN where the diffs would change in more than their scale."""
    (values, copies, _), columns = layout.points, layout.columns
    spans = np.tile(columns.spans, (len(values), 1))
    is_known = ~np.isnan(values)
    for extreme in (np.fmin, np.fmax):
        ends = extreme.reduce(values)
        is_end = values == ends
        alone = np.flatnonzero((is_end.sum(axis=0) == 1) & (copies[is_end.argmax(axis=0)] == 1))
        points = is_end.argmax(axis=0)[alone]
        others = np.where(is_end[:, alone], np.nan, values[:, alone])
        left = np.fmax.reduce(others) - np.fmin.reduce(others)
        whole, has_missing = columns.spans[alone], columns.kinds[alone] == WITH_MISSING
        # A column that is left constant has no diffs, whatever they are divided by.
        left = np.where(left > 0, left, whole)
        left[has_missing | (left * MOST_SHRINKING < whole)] = np.nan
        is_category = np.isnan(columns.lows[alone]) & (is_known[:, alone].sum(axis=0) > 1)
        spans[points, alone] = np.where(is_category, whole, left)
    return spans


def _sums_by_class(layout: Layout, lists: Lists) -> np.ndarray:
    """(held-out classes, 2, padded columns): the whole table's hits and misses, as a fold weighs.

    A miss in class b, for a reference in class a, weighs the rows in b over those not in a.
    """
    (_, copies, classes), sizes = layout.points, layout.class_sizes
    pairs = lists.pairs[lists.pairs["weight"] > 0]
    own, other = classes[pairs["reference"]], classes[pairs["other"]]
    weights = pairs["weight"] * copies[pairs["reference"]]
    outside = sizes.sum() - sizes  # with a row of this class held out; for another's, one less

    def by_class(keys: np.ndarray, factors: np.ndarray) -> np.ndarray:
        pairs["weight"] = weights * factors
        order = np.argsort(keys.astype(np.min_scalar_type(len(sizes))), kind="stable")
        parts = np.split(pairs[order], np.cumsum(np.bincount(keys, minlength=len(sizes)))[:-1])
        return np.array([sum_diffs(layout, part[part["weight"] != 0]) for part in parts])

    is_miss = own != other
    hits, from_class = by_class(own, np.where(is_miss, sizes[other], -1)).swapaxes(0, 1)
    into_class = by_class(other, is_miss / (outside[own] - 1))[:, 1]
    shared = from_class / (outside - 1)[:, None]
    misses = shared.sum(axis=0) - shared + from_class / outside[:, None] - into_class
    return np.stack([np.broadcast_to(hits.sum(axis=0), misses.shape), misses], axis=1)


def _revise(
    problem: Problem, lists: Lists, spans: np.ndarray, totals: np.ndarray, n_jobs: int | None
) -> None:
    """Bring `totals` (points, 2, padded columns) from the whole table's lists to each fold's."""
    values, columns = problem.points.values, problem.columns
    has_shrunk = spans != columns.spans
    is_plain, is_doubtful = ~has_shrunk.any(axis=1), np.isnan(spans).any(axis=1)
    stretching = np.flatnonzero(~is_plain & ~is_doubtful)
    totals[is_doubtful] = np.nan

    def drop_neighbours(start: int, stop: int) -> None:
        scratch = neighbor_lists.make_scratch(problem)
        neighbor_lists.drop_each_member(problem, lists, start, stop, is_plain, scratch, totals)

    def stretch(start: int, stop: int) -> None:
        scratch = neighbor_lists.make_scratch(problem)
        for point in stretching[start:stop].tolist():
            shrunk = np.flatnonzero(has_shrunk[point])
            growth = 1 / spans[point, shrunk] - columns.scales[shrunk]
            extra = aligned((len(values), len(shrunk) + -len(shrunk) % OCTET), np.float64)
            extra[:, : len(shrunk)] = (values[:, shrunk] - columns.lows[shrunk]) * growth
            extra[:, len(shrunk) :] = 0
            if not neighbor_lists.stretch_all(problem, lists, point, extra, scratch, totals):
                totals[point] = np.nan

    # Any list may add to any fold, so the first step cannot be shared among threads.
    n_lists, cost = len(lists.starts) - 1, len(lists.pairs) * (values.shape[1] + 500.0)
    run_chunks(drop_neighbours, n_lists, n_lists * _CHUNK_CELLS / cost, None, label=_LABEL)
    run_chunks(stretch, len(stretching), _CHUNK_CELLS / cost, n_jobs, label=_LABEL)
