"""Whether columns score as high against a permuted target as against the true one.

A *permutation* is a line of `rows`, (permutations, rows): for each row of the table, the row
whose target it gets. Every function here returns bool, (permutations, columns).
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from skfrank._scores.ordering import passes
from skfrank._scores.registry import RANKERS
from skfrank._scores.run import score_dataset
from skfrank._table import Dataset

STACKED_CELLS = 500_000  # of the permuted copies that are scored in one call

Score = Callable[[Dataset], np.ndarray]


def reach_by_rescoring(score: Score, data: Dataset, rows: np.ndarray) -> np.ndarray:
    """The definition, for any score."""
    return _reach(np.array([score(data.with_target_of(each)) for each in rows]), score(data))


def reach_by_name(
    name: str, options: dict[str, Any], data: Dataset, rows: np.ndarray
) -> np.ndarray:
    """The same for one of the registry's single-column scores, in far fewer calls."""

    def score(part: Dataset) -> np.ndarray:
        return score_dataset(name, part, **options).values

    if data.table.n_columns * data.table.n_rows > STACKED_CELLS and data.table.is_sparse:
        return reach_by_rescoring(score, data, rows)
    data = replace(data, table=data.table.dense(name))
    if (quick := RANKERS[name].permuted) and (reached := quick(data, rows)) is not None:
        return np.asarray(reached)
    if data.is_grouped:  # where groups differ in size, some rows' targets are used twice
        return reach_by_rescoring(score, data, rows)
    return _reach(_score_copies(score, data, rows), score(data))


def _score_copies(score: Score, data: Dataset, rows: np.ndarray) -> np.ndarray:
    """To permute the target is to permute each column the other way. Such copies form a table."""
    table, parts = data.table, []
    step = max(1, STACKED_CELLS // table.values.size)
    for first in range(0, len(rows), step):
        backwards = rows[first : first + step].argsort(axis=1)
        copies = table.take_columns(np.repeat(np.arange(table.n_columns), len(backwards)))
        values = table.values.take(backwards, axis=1).reshape(-1, table.n_rows)
        scores = score(replace(data, table=replace(copies, values=values)))
        parts.append(scores.reshape(table.n_columns, -1).T)
    return np.concatenate(parts)


def _reach(permuted: np.ndarray, own: np.ndarray) -> np.ndarray:
    """A score of NaN is the lowest."""
    return np.asarray(passes(permuted, own, inclusive=True) | np.isnan(own))
