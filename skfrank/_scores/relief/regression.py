"""RReliefF: ReliefF's neighbours, for a numeric target.

All rows are searched as one class. Two neighbours whose targets lie dy apart, as a share of the
range, then count as dy of a miss and 1 - dy of a hit. The score is the mean diff over the misses
less that over the hits, which in the paper's sums is AB / A - (B - AB) / (R - A).
"""

from typing import NamedTuple

import numpy as np

from skfrank._runtime.jit import as_kernel_array, lean_kernel
from skfrank._scores.relief.diffs import PAIR, contrast, sum_diffs
from skfrank._scores.relief.nearest import References, sum_over_neighbors
from skfrank._scores.relief.points import Layout, measure_columns


class _Targets(NamedTuple):
    """The rows' targets, point by point and rising. Equal rows of X need not have equal ones."""

    values: np.ndarray  # float64, (rows,)
    weights: np.ndarray  # float64, (rows,): as references
    starts: np.ndarray  # int64, (points + 1,)
    running: np.ndarray  # float64, (rows + 1,): the running sum of dy to each point's lowest
    span: float


def score_regression(
    layout: Layout, y: np.ndarray, references: References, n_neighbors: int, n_jobs: int | None
) -> np.ndarray:
    """RReliefF's score for each of the layout's columns."""
    targets = _arrange_targets(layout, y, references)

    def add_up(pairs: np.ndarray) -> np.ndarray:
        """`sum_diffs`, and in a last column the weight of the hits and of the misses."""
        halves = np.empty((len(pairs), 2), PAIR)
        _split(pairs, targets, halves)
        sizes = [-halves["weight"][:, 0].sum(), halves["weight"][:, 1].sum()]
        return np.column_stack([sum_diffs(layout, halves.ravel()), sizes])

    totals = sum_over_neighbors(layout, references, n_neighbors, n_jobs, add_up)
    sums, sizes = totals[:, :-1], totals[:, -1:]
    return contrast(layout, sums / np.where(sizes > 0, sizes, 1))  # 0/0 is 0


def _arrange_targets(layout: Layout, y: np.ndarray, references: References) -> _Targets:
    (y,), _, (span,), _ = measure_columns(y[None])
    span = float(span) or 1.0
    order, copies = np.lexsort((y, layout.point_of_row)), layout.points.copies
    values, starts = y[order], as_kernel_array(np.append(0, np.cumsum(copies)), np.int64)
    above_lowest = (values - np.repeat(values[starts[:-1]], copies)) / span
    running = np.append(0, np.cumsum(above_lowest))
    return _Targets(values, references.by_row()[order], starts, running, span)


@lean_kernel
def _split(pairs: np.ndarray, targets: _Targets, halves: np.ndarray) -> None:
    """Fill `halves` (PAIR, (pairs, 2)) with each pair's part as a hit and its part as a miss.

    A pair of points stands for every pair of their rows. With the targets sorted, one row's dy
    to all the rows of a point follows from two running sums.
    """
    values, weights, starts, running, span = targets
    for index in range(len(pairs)):
        reference, other = pairs[index]["reference"], pairs[index]["other"]
        first, stop = starts[other], starts[other + 1]
        n_others = stop - first - (other == reference)
        alike = apart = 0.0
        for row in range(starts[reference], starts[reference + 1]):
            middle, end = first, stop
            while middle < end:  # until `middle` is the first that is not below this row
                probe = (middle + end) // 2
                if values[probe] < values[row]:
                    middle = probe + 1
                else:
                    end = probe
            height = (values[row] - values[first]) / span
            to_lower = (middle - first) * height - (running[middle] - running[first])
            to_higher = (running[stop] - running[middle]) - (stop - middle) * height
            summed = min(max(to_lower + to_higher, 0.0), n_others)
            apart += weights[row] * summed
            alike += weights[row] * (n_others - summed)
        scale = abs(pairs[index]["weight"]) / (alike + apart)
        hit, miss = halves[index, 0], halves[index, 1]
        hit["reference"], hit["other"], hit["weight"] = reference, other, -scale * alike
        miss["reference"], miss["other"], miss["weight"] = reference, other, scale * apart
