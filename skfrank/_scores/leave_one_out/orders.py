"""Each leave-one-out fold's order of the columns."""

from dataclasses import replace
from typing import Any

import numpy as np

from skfrank._runtime.progress import track_progress
from skfrank._scores.ordering import best_first, contenders
from skfrank._scores.registry import RANKERS
from skfrank._scores.request import WHOLE_RANKING, RankRequest
from skfrank._scores.run import score_dataset
from skfrank._table import Dataset

_SORTED_CELLS = 500_000  # at once


def held_out_orders(
    name: str, data: Dataset, request: RankRequest = WHOLE_RANKING, **options: Any
) -> np.ndarray | None:
    """int64, (rows, columns or `depth`), as ranking the table without each row would give.

    None if there is no quicker way than that.
    """
    method, table = RANKERS[name], data.table
    if options.pop("adjust_for", None) is not None:
        return None
    if method.leave_one_out is None or data.weights is not None or not table.fits_dense:
        return None
    if (data.is_numeric and method.numeric_target == "binned") or not _always_varies(data):
        return None
    data = replace(data, table=table.dense(name))
    if (scores := method.leave_one_out(data, request, **options)) is None:
        return None
    _score_unsettled_afresh(scores, name, data, options)
    return _order(scores, request)


def _always_varies(data: Dataset) -> bool:
    """Whether the target has two values in every fold."""
    counts = np.unique(data.target.as_numbers, return_counts=True)[1]
    return bool(counts.max() < data.table.n_rows - 1)


def _score_unsettled_afresh(
    scores: np.ndarray, name: str, data: Dataset, options: dict[str, Any]
) -> None:
    unsettled, every = np.isnan(scores), np.arange(data.table.n_rows)
    rows = np.flatnonzero(unsettled.any(axis=0))
    with track_progress([1] * len(rows), "Ranking in each fold") as progress:
        for row in rows:
            columns = np.flatnonzero(unsettled[:, row] | (not RANKERS[name].single_column))
            part = data if len(columns) == len(scores) else data.take_columns(columns)
            fold = part.take_rows(np.delete(every, row))
            scores[columns, row] = score_dataset(name, fold, **options).values
            progress.step()


def _order(scores: np.ndarray, request: RankRequest) -> np.ndarray:
    n_columns, n_rows = scores.shape
    width = max(request.n_required, min(request.depth or n_columns, n_columns))
    columns = np.sort(request.lead(contenders(scores, width)))
    orders = np.empty((n_rows, width), np.int64)
    step = max(1, _SORTED_CELLS // len(columns))
    for first in range(0, n_rows, step):
        rows = slice(first, first + step)
        found = columns[best_first(np.ascontiguousarray(scores[columns, rows].T))]
        orders[rows] = request.lead(found)[:, :width]
    return orders
