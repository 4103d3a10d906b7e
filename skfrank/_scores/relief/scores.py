"""ReliefF and MultiSURF on a `Dataset`."""

from functools import partial
from typing import Any

import numpy as np

from skfrank._base import check_count
from skfrank._runtime.threads import count_threads
from skfrank._scores.relief.diffs import contrast, sum_diffs
from skfrank._scores.relief.nearest import References, sum_over_neighbors
from skfrank._scores.relief.points import arrange
from skfrank._scores.relief.radius import score_radius
from skfrank._scores.relief.reference_rows import choose_references
from skfrank._scores.relief.regression import score_regression
from skfrank._scores.request import RankRequest
from skfrank._scores.result import Scores
from skfrank._scores.weights import in_safe_range
from skfrank._table import Dataset, NumericTarget


def score_relieff(
    data: Dataset,
    request: RankRequest,
    *,
    n_jobs: int | None = None,
    n_neighbors: int = 10,
    n_samples: int | None = None,
    rows: Any = None,
    random_state: Any = 0,
) -> Scores:
    table, target = data.table, data.target
    count_threads(n_jobs)
    n_neighbors = min(check_count("n_neighbors", n_neighbors), table.n_rows)
    chosen = choose_references(table.n_rows, n_samples, rows, random_state)
    references = References(chosen, _row_weights(data))
    layout, scores = arrange(table.dense("relieff"), target), np.zeros(table.n_columns)
    if not len(layout.positions):
        return Scores(scores)
    if isinstance(target, NumericTarget):
        found = score_regression(layout, target.values, references, n_neighbors, n_jobs)
    else:
        add_up = partial(sum_diffs, layout)
        totals = sum_over_neighbors(layout, references, n_neighbors, n_jobs, add_up)
        found = contrast(layout, totals) / references.by_row().sum()
    scores[layout.positions] = found
    return Scores(scores)


def score_multisurf(data: Dataset, request: RankRequest, *, n_jobs: int | None = None) -> Scores:
    table, target, weights = data.table, data.classes, _row_weights(data)
    count_threads(n_jobs)
    layout, scores = arrange(table.dense("multisurf"), target), np.zeros(table.n_columns)
    if len(layout.positions):
        scores[layout.positions] = score_radius(layout, weights, n_jobs)
    return Scores(scores)


def _row_weights(data: Dataset) -> np.ndarray:
    weights = in_safe_range(data.weights)
    return np.ones(data.table.n_rows) if weights is None else weights
