"""ReliefF's neighbours: the screen's candidates, settled in float64."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from skfrank._base import NOISE, suggestion
from skfrank._runtime.jit import helper, lean_kernel
from skfrank._runtime.simd import LANES, OCTET, if_at_most, load_octet, repeat_octet, store, total
from skfrank._runtime.threads import run_chunks
from skfrank._scores.relief.bulk import find_bulk
from skfrank._scores.relief.diffs import BATCH, PAIR, distance
from skfrank._scores.relief.grid import OUTSIDE, make_grid
from skfrank._scores.relief.points import Columns, Layout, Points
from skfrank._scores.relief.screen import Candidates, Screen

# Work is counted in cells compared on the coarse grid, about 30 to a nanosecond.
CHUNK = 5e8
EXACT_COST = 20  # of a cell in float64
TRIFLE = 1e7  # less than a new grid would cost


class References(NamedTuple):
    """The rows whose neighbours are sought."""

    rows: np.ndarray  # positions; a repeat counts again
    weights: np.ndarray  # float64, (all rows,): above 0, and 1 if the user gave none

    def by_row(self) -> np.ndarray:
        """float64, (all rows,): how much each counts as a reference."""
        return np.bincount(self.rows, minlength=len(self.weights)) * self.weights


class _Wanted(NamedTuple):
    """How many neighbours to take from each class, and what they weigh."""

    n_neighbors: int
    class_sizes: np.ndarray  # int64, (classes,): in rows
    class_weights: np.ndarray  # float64, (classes,)
    other_weights: np.ndarray  # float64, (classes,): of all classes but this one
    reference_weights: np.ndarray  # float64, (points,): 0 for a point that is no reference


class Scratch(NamedTuple):
    """Working space for one reference's candidates in one class: float64, in whole octets."""

    distances: np.ndarray
    weights: np.ndarray  # the rows that each stands for; `neighbor_lists` turns them into weights


def sum_over_neighbors(
    layout: Layout,
    references: References,
    n_neighbors: int,
    n_jobs: int | None,
    add_up: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """The sum of `add_up(pairs)` over batches of the references' weighted neighbours (PAIR)."""
    n_points, n_columns = layout.points.values.shape
    wanted = _weigh(layout, references, n_neighbors)
    bulk = find_bulk(layout)
    points = np.flatnonzero(wanted.reference_weights).astype(np.int64)
    is_far = bulk.is_far[points] if bulk else np.zeros(len(points), bool)
    points, far_points = points[~is_far], points[is_far]
    n_pairs = int(np.minimum(np.diff(layout.class_starts), n_neighbors).sum())
    screen_cost, pair_cost = n_points * (n_columns + 20), EXACT_COST * (n_columns + 100)
    # Over many columns, rounding errors add up faster than distances spread out.
    fine = n_points < n_pairs * n_columns**0.5
    grid = make_grid(layout, fine, bulk)
    totals = add_up(np.zeros(0, PAIR))

    def work(start: int, stop: int) -> np.ndarray:
        nonlocal fine, grid
        screen = Screen(layout, grid, n_neighbors)
        sums, waiting = np.zeros(totals.shape), []
        for first in range(start, stop, LANES):
            some = points[first : min(first + LANES, stop)]
            pairs, rechecks = _find_pairs(layout, screen, some, wanted)
            waiting.append(pairs)
            if first + LANES >= stop or sum(map(len, waiting)) > BATCH:
                sums += add_up(np.concatenate(waiting))
                waiting.clear()
            # Outliers squash the other values into a few steps. The grid never alters a result,
            # so it does not matter which thread notices, or when.
            if not fine and rechecks * pair_cost > len(some) * screen_cost + TRIFLE:
                fine = True
                grid = make_grid(layout, fine, bulk)
            if screen.grid is not grid:
                screen = Screen(layout, grid, n_neighbors)
        return sums

    def search_from_afar(start: int, stop: int) -> np.ndarray:
        screen = Screen(layout, grid._replace(margin=OUTSIDE), n_neighbors)
        return add_up(_find_pairs(layout, screen, far_points[start:stop], wanted)[0])

    def collect(sums: np.ndarray) -> None:
        np.add(totals, sums, out=totals)

    run_chunks(
        work,
        len(points),
        LANES * (1 + CHUNK // (LANES * (screen_cost + n_pairs * pair_cost))),
        n_jobs,
        label="ReliefF",
        advice=[suggestion("n_samples", 1000, "fewer reference rows, such as {}")]
        if len(references.rows) > 1000
        else [],
        collect=collect,
    )
    run_chunks(search_from_afar, len(far_points), LANES, n_jobs, label="ReliefF", collect=collect)
    return totals


def _weigh(layout: Layout, references: References, n_neighbors: int) -> _Wanted:
    by_class = np.bincount(layout.points.classes[layout.point_of_row], references.weights)
    # Taking a heavy class from the total could leave nothing of the light ones.
    before = np.append(0, np.cumsum(by_class[:-1]))
    after = np.append(np.cumsum(by_class[:0:-1])[::-1], 0)
    by_point = np.bincount(layout.point_of_row, references.by_row())
    return _Wanted(n_neighbors, layout.class_sizes, by_class, before + after, by_point)


def _find_pairs(
    layout: Layout, screen: Screen, references: np.ndarray, wanted: _Wanted
) -> tuple[np.ndarray, int]:
    """The references' weighted neighbours, and how many distances in float64 that took."""
    found = screen.find(references)
    sizes = found.starts[-1, : len(references)]
    pairs = np.empty(sizes.sum(), PAIR)
    scratch = Scratch(*np.zeros((2, (sizes.max() // OCTET + 1) * OCTET)))
    n_pairs, rechecks = _settle(layout.points, layout.columns, wanted, found, scratch, pairs)
    return pairs[:n_pairs], rechecks


@helper
def count_within(distances: np.ndarray, counts: np.ndarray, size: int, limit: float) -> float:
    """The rows, among the first `size` candidates, that are no farther than `limit`.

    The rest of the last octet must have counts of 0.
    """
    reached, limits = repeat_octet(0.0), repeat_octet(limit)
    for octet in range((size + OCTET - 1) // OCTET):
        reached += if_at_most(load_octet(distances, octet), limits, load_octet(counts, octet))
    return total(reached)


@helper
def last_distance(distances: np.ndarray, counts: np.ndarray, size: int, places: int) -> float:
    """The distance at which `places` are filled: a selection that moves nothing."""
    short, enough = -np.inf, np.inf
    for index in range(size):
        if short < distances[index] < enough:
            if count_within(distances, counts, size, distances[index]) >= places:
                enough = distances[index]
            else:
                short = distances[index]
    return enough


@lean_kernel
def _settle(
    points: Points,
    columns: Columns,
    wanted: _Wanted,
    found: Candidates,
    scratch: Scratch,
    pairs: np.ndarray,
) -> tuple[int, int]:
    """Fill `pairs` (PAIR, (all candidates,)); return how many, and the distances rechecked.

    Rows within NOISE, relatively, of the last neighbour share the remaining places equally.
    """
    values, copies, classes = points
    n_neighbors, class_sizes, class_weights, other_weights, reference_weights = wanted
    references, entries, starts, limits, margin = found
    distances, counts = scratch
    n_pairs = rechecks = 0
    for lane in range(len(references)):
        reference = references[lane]
        own = classes[reference]
        for code in range(len(class_sizes)):
            places = min(n_neighbors, class_sizes[code] - (code == own))
            if places == 0:
                continue
            # The candidates wait in `pairs`, where the chosen ones will close ranks.
            start = n_pairs
            size: Any = np.int64(0)  # a plain 0 would compile the helpers twice
            for index in range(starts[code, lane], starts[code + 1, lane]):
                pairs[start + size]["other"] = entries[lane, index, 0]
                distances[size] = entries[lane, index, 1]
                size += entries[lane, index, 1] <= limits[code, lane]
            store(counts, size // OCTET, repeat_octet(0.0))
            for index in range(size):
                other = pairs[start + index]["other"]
                counts[index] = copies[other] - (other == reference)

            # Only those within the margin of the last place are in doubt, and only if too many.
            last = last_distance(distances, counts, size, places)
            all_fit = count_within(distances, counts, size, last + margin) == places
            for index in range(size):
                if distances[index] > last + margin or counts[index] == 0:
                    distances[index] = np.inf
                elif all_fit or distances[index] < last - margin:
                    distances[index] = 0.0
                else:
                    other = pairs[start + index]["other"]
                    distances[index] = distance(values, columns, reference, other)
                    rechecks += 1

            last = last_distance(distances, counts, size, places)
            inner, outer = (last * (1 - NOISE) if last else -1.0), last * (1 + NOISE)
            inside = count_within(distances, counts, size, inner)
            share = (places - inside) / (count_within(distances, counts, size, outer) - inside)
            prior = -1.0 if code == own else class_weights[code] / other_weights[own]
            weight = prior * reference_weights[reference] / places
            for index in range(size):
                if distances[index] <= outer:
                    pair, part = pairs[n_pairs], 1.0 if distances[index] <= inner else share
                    pair["reference"], pair["other"] = reference, pairs[start + index]["other"]
                    pair["weight"] = weight * counts[index] * part
                    n_pairs += 1
    return n_pairs, rechecks
