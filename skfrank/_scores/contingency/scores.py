"""Counting each column's values by class, and measuring the counts."""

import math
from typing import Any

import numpy as np

from skfrank._base import check_choice
from skfrank._runtime.jit import lean_kernel
from skfrank._scores.binning.bins import check_bins, find_bins
from skfrank._scores.binning.sorting import SortedBlock, for_sorted_blocks
from skfrank._scores.contingency.measures import (
    MEASURES,
    NO_TERMS,
    add_bin,
    measures_of,
    size_and_entropy,
)
from skfrank._scores.request import RankRequest
from skfrank._scores.result import Scores
from skfrank._scores.weights import class_totals, count_logs, in_safe_range
from skfrank._table import Dataset


def score_contingency(
    measure: str,
    data: Dataset,
    request: RankRequest,
    *,
    n_jobs: int | None = None,
    bins: Any = "mdl",
    gaps: str = "spread",
) -> Scores:
    """One of `MEASURES` for every column of an encoded table."""
    table, target, weights = data.table, data.classes, in_safe_range(data.weights)
    n_bins, logs = check_bins(bins), count_logs(table.n_rows, weights)
    spreads_missing = check_choice("gaps", gaps, ("spread", "value")) == "spread"
    totals = class_totals(target, weights)
    n_categories = table.n_categories
    measures = np.zeros((table.n_columns, len(MEASURES)))

    def visit(block: SortedBlock, columns: slice) -> None:
        opens = find_bins(block, n_categories[columns], len(totals), n_bins, logs)
        if not spreads_missing:
            is_missing = np.isnan(block.values)
            opens[1:] |= is_missing[1:] & ~is_missing[:-1]  # missing values stand last
        scratch = np.zeros((2, len(totals)), totals.dtype)
        _measure(block, opens, spreads_missing, totals, scratch, measures[columns])

    for_sorted_blocks(table, target, weights, visit, n_jobs)
    scores = measures[:, MEASURES.index(measure)].copy()
    if measure == "chi_squared" and weights is not None and data.weights is not None:
        scores *= data.weights.max() / weights.max()  # it alone grows with the weights' scale
    return Scores(scores)


@lean_kernel
def _measure(
    block: SortedBlock,
    opens: np.ndarray,
    spreads_missing: bool,
    totals: np.ndarray,
    scratch: np.ndarray,
    measures: np.ndarray,
) -> None:
    """Fill `measures` (float64, columns x 5) for a binned block.

    Each bin's row of the table is made, used and dropped, so memory does not grow with
    categories x classes. `totals` is `class_totals`; `scratch` is zeroed, twice that.
    """
    values, classes, weights, starts = block
    cells, missing = scratch[0], scratch[1]
    n_rows, class_entropy = size_and_entropy(totals)
    for column in range(len(starts) - 1):
        start, stop, known = starts[column], starts[column + 1], n_rows
        for label in range(len(totals)):
            missing[label] = 0
        while spreads_missing and stop > start and math.isnan(values[stop - 1]):
            stop -= 1
            missing[classes[stop]] += weights[stop]
        if stop < starts[column + 1]:  # subtracting heavy missing values could leave nothing
            known = 0.0
            for entry in range(start, stop):
                known += weights[np.uint64(entry)]
        size, terms = 0, NO_TERMS
        for entry in range(start, stop):
            at = np.uint64(entry)  # an unsigned index spares the check for a negative one
            cells[np.uint64(classes[at])] += weights[at]
            size += weights[at]
            if entry + 1 == stop or opens[np.uint64(entry + 1)]:
                terms, size = add_bin(terms, cells, size / known, missing, totals), 0
        found = measures_of(terms, n_rows, class_entropy)
        for index in range(len(found)):
            measures[column, index] = found[index]
