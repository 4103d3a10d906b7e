"""Each leave-one-out fold's order of the columns."""

from dataclasses import replace
from typing import Any

import numpy as np

from skfrank._runtime.progress import track_progress
from skfrank._scores.ordering import best_first, contenders
from skfrank._scores.registry import RANKERS
from skfrank._scores.run import score_dataset
from skfrank._table import Dataset

_SORTED_CELLS = 500_000  # at once


def held_out_orders(name: str, data: Dataset, **options: Any) -> np.ndarray | None:
    """int64, (rows, columns or `n_visible`), as ranking the table without each row would give.

    None if there is no quicker way than that.
    """
    method, table = RANKERS[name], data.table
    if method.leave_one_out is None or data.weights is not None or not table.fits_dense:
        return None
    if (data.is_numeric and method.numeric_target == "binned") or not _always_varies(data):
        return None
    data = replace(data, table=table.dense(name))
    if (scores := method.leave_one_out(data, **options)) is None:
        return None
    _score_doubts_afresh(scores, name, data, options)
    return _order(scores, data.always_keep, data.n_visible or table.n_columns)


def _always_varies(data: Dataset) -> bool:
    """Whether the target has two values in every fold."""
    counts = np.unique(data.target.as_numbers, return_counts=True)[1]
    return bool(counts.max() < data.table.n_rows - 1)


def _score_doubts_afresh(
    scores: np.ndarray, name: str, data: Dataset, options: dict[str, Any]
) -> None:
    doubts, every = np.isnan(scores), np.arange(data.table.n_rows)
    rows = np.flatnonzero(doubts.any(axis=0))
    with track_progress([1] * len(rows), "Ranking in each fold") as progress:
        for row in rows:
            columns = np.flatnonzero(doubts[:, row] | (not RANKERS[name].single_column))
            part = data if len(columns) == len(scores) else data.take_columns(columns)
            fold = part.take_rows(np.delete(every, row))
            scores[columns, row] = score_dataset(name, fold, **options).values
            progress.step()


def _order(scores: np.ndarray, always_keep: np.ndarray, n_visible: int) -> np.ndarray:
    (n_columns, n_rows), n_kept = scores.shape, len(always_keep)
    width = max(n_kept, min(n_visible, n_columns))
    columns = np.union1d(contenders(scores, width), always_keep)
    orders = np.empty((n_rows, width), np.int64)
    orders[:, :n_kept] = always_keep
    step = max(1, _SORTED_CELLS // len(columns))
    for first in range(0, n_rows, step):
        rows = slice(first, first + step)
        found = columns[best_first(np.ascontiguousarray(scores[columns, rows].T))]
        if n_kept:
            found = found[~np.isin(found, always_keep)].reshape(len(found), -1)
        orders[rows, n_kept:] = found[:, : width - n_kept]
    return orders
