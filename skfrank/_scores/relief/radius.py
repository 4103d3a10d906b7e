"""MultiSURF's neighbours: all the rows within a radius that each reference sets for itself."""

import numpy as np

from skfrank._base import NOISE, suggestion
from skfrank._runtime.jit import lean_kernel
from skfrank._runtime.simd import LANES, aligned, bits_at_most, load, next_lane, repeat, store
from skfrank._runtime.threads import run_chunks
from skfrank._scores.relief.diffs import PAIR, contrast, diff, sum_diffs
from skfrank._scores.relief.points import Columns, Layout, Points

CHUNK = 2e8  # cells compared in a chunk: about a twentieth of a second
STRIPE = 512  # points whose distances are extended together
BLOCK = 32  # columns at a time, so that the references' values stay in the fastest cache


def score_radius(layout: Layout, weights: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """MultiSURF's score for each of the layout's columns. `weights` has one for each row."""
    points, point_weights = layout.points, np.bincount(layout.point_of_row, weights)
    n_points, n_columns = len(points.values), len(layout.positions)

    def work(start: int, stop: int) -> np.ndarray:
        panel = aligned((n_columns, LANES), np.float64)
        distances = aligned((n_points, LANES), np.float64)
        pairs = np.empty(n_points * LANES, PAIR)
        sums = np.zeros((2, points.values.shape[1]))
        for first in range(start, stop, LANES):
            references = np.arange(first, min(first + LANES, stop))
            panel[:] = points.values[np.resize(references, LANES), :n_columns].T
            _measure(points.values, layout.columns, panel, distances)
            radii = _find_radii(points.copies, references, distances)
            sizes = np.zeros((2, LANES), np.int64)
            n_pairs = _gather(points, point_weights, first, distances, radii, sizes, pairs)
            sums += sum_diffs(layout, pairs[:n_pairs])
        return sums

    totals = np.zeros((2, points.values.shape[1]))
    run_chunks(
        work,
        n_points,
        LANES * (1 + CHUNK // (LANES * n_points * (n_columns + 20))),
        n_jobs,
        label="MultiSURF",
        advice=[suggestion("n_samples", phrase="relieff with {}")],
        collect=lambda sums: np.add(totals, sums, out=totals),
    )
    return contrast(layout, totals) / weights.sum()


@lean_kernel
def _measure(
    values: np.ndarray, columns: Columns, panel: np.ndarray, distances: np.ndarray
) -> None:
    """Fill `distances` (points, LANES) from the references in `panel` (columns, LANES); float64."""
    kinds, _, lows, spans, scales, missing_diffs = columns
    for first in range(0, len(values), STRIPE):
        for start in range(0, len(panel), BLOCK):
            for point in range(first, min(first + STRIPE, len(values))):
                sums = load(distances, point) if start else repeat(0.0)
                for signed in range(start, min(start + BLOCK, len(panel))):
                    column = np.uint64(signed)  # spares the test for a negative index
                    sums += repeat(scales[column]) * diff(
                        load(panel, column),
                        repeat(values[point, column]),
                        kinds[column],
                        repeat(lows[column]),
                        repeat(spans[column]),
                        repeat(missing_diffs[column]),
                    )
                store(distances, point, sums)


def _find_radii(copies: np.ndarray, references: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """The mean distance to the other rows less half their standard deviation, for each lane.

    It is drawn in by NOISE times the mean, so that a row which lies on the radius is not near.
    """
    lanes, n_others = np.arange(len(references)), copies.sum() - 1
    # A reference's own point has one row fewer, and with missing values it is not at 0 from itself.
    twins, to_twins = copies[references] - 1, distances[references, lanes]
    means, sums, squares = np.zeros((3, LANES))
    distances[references, lanes] = 0
    _sum_powers(distances, copies, means, sums, squares)
    means[lanes] = centres = (sums[lanes] + twins * to_twins) / n_others
    distances[references, lanes] = centres
    _sum_powers(distances, copies, means, sums, squares)
    distances[references, lanes] = np.where(twins > 0, to_twins, np.inf)
    variances = (squares[lanes] + twins * (to_twins - centres) ** 2) / n_others
    radii = np.full(LANES, -1.0)  # spare lanes take in nothing
    radii[lanes] = np.where(centres > 0, centres * (1 - NOISE) - np.sqrt(variances) / 2, -1)
    return radii


@lean_kernel
def _sum_powers(
    distances: np.ndarray,
    copies: np.ndarray,
    centres: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Sum `distances` (points, LANES) less `centres`, and their squares, over rows; float64."""
    linear = square = repeat(0.0)
    for point in range(len(copies)):
        offset = load(distances, point) - load(centres, 0)
        weighted = repeat(float(copies[point])) * offset
        linear, square = linear + weighted, square + weighted * offset
    store(sums, 0, linear)
    store(squares, 0, square)


@lean_kernel
def _gather(
    points: Points,
    point_weights: np.ndarray,
    first: int,
    distances: np.ndarray,
    radii: np.ndarray,
    sizes: np.ndarray,
    pairs: np.ndarray,
) -> int:
    """Fill `pairs` (PAIR, (points * LANES,)) with the points at or within `radii`; return how many.

    The references are the points from `first`. `sizes` (int64 zeros, (2, LANES)) counts
    their near hits and misses, so that each of the two sets weighs as much as the reference
    does in `point_weights` (float64, (points,)).
    """
    # Unsigned indices spare the test for negative ones.
    _, copies, classes = points
    n_pairs = 0
    for point in range(len(copies)):
        bits = bits_at_most(load(distances, point), load(radii, 0))
        rows, code = copies[point], classes[point]
        while bits:
            lane = next_lane(bits)
            pair, reference = pairs[np.uint64(n_pairs)], first + lane
            count, miss = rows - (point == reference), 1 * (code != classes[np.uint64(reference)])
            pair["reference"] = reference
            pair["other"] = point
            pair["weight"] = count * (2 * miss - 1)
            sizes[miss, lane] += count
            n_pairs += 1
            bits &= bits - 1
    for index in range(n_pairs):
        pair = pairs[index]
        size = sizes[1 * (pair["weight"] > 0), np.uint64(pair["reference"] - first)]
        pair["weight"] *= point_weights[np.uint64(pair["reference"])] / size
    return n_pairs
