"""SOAP: how often the class changes along each column."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from skfrank._base import check_choice, documented, public
from skfrank._runtime.jit import lean_kernel
from skfrank._scores.registry import RANKERS
from skfrank._scores.running import Scores, prepare, score_table
from skfrank._scores.sorting import SortedBlock, for_sorted_blocks
from skfrank._table import ClassTarget, Dataset, Table, encode_dataset

_PARAMETERS = """Parameters
    ----------
    {X}
        Categories are taken in their declared order, otherwise sorted, and the order matters.
    {y} Numbers are cut into at most 5 bins of equal frequency.
    {target_type}
    sample_weight : None
        Label changes have no weighted form, so anything else is an error.
    {categorical_features}
    {n_jobs}
    ties : {"commonest", "first"}, default="commonest"
        Which class stands for a group of equal values where classes tie: the one that is
        commoner in the whole table, or the first, as in Ruiz et al. (2005). Under "first",
        renaming the classes can change the result."""


def precedence_of(counts: np.ndarray, ties: str) -> np.ndarray:
    """int64, (classes,): of the classes that tie in a group, the lowest here stands for it."""
    precedence = np.arange(len(counts), dtype=np.int64)
    if check_choice("ties", ties, ["commonest", "first"]) == "commonest":
        precedence[np.argsort(-counts, kind="stable")] = precedence.copy()
    return precedence


def changes_if_constant(counts: np.ndarray) -> int:
    return int(min(2 * (counts.sum() - counts.max()), counts.sum() - 1))


def count_label_changes(
    table: Table, target: ClassTarget, n_jobs: int | None, ties: str
) -> np.ndarray:
    precedence = precedence_of(target.counts, ties)
    changes = np.zeros(table.n_columns)

    def visit(block: SortedBlock, columns: slice) -> None:
        _count(block, precedence, np.zeros_like(precedence), changes[columns])

    for_sorted_blocks(table, target, None, visit, n_jobs)
    return changes


def score_soap(data: Dataset, *, n_jobs: int | None = None, ties: str = "commonest") -> Scores:
    changes = count_label_changes(data.table, data.classes, n_jobs, ties)
    return Scores(1 - changes / changes_if_constant(data.classes.counts))


@lean_kernel
def _count(
    block: SortedBlock, precedence: np.ndarray, counts: np.ndarray, changes: np.ndarray
) -> None:
    """Add the label changes of a block to `changes` (float64, columns).

    Of a group's commonest classes, the one lowest in `precedence` (int64, classes) stands
    for it. `counts` is zeroed scratch of the same shape.
    """
    values, classes, weights, starts = block
    for column in range(len(starts) - 1):
        first, stop, previous = starts[column], starts[column + 1], -1
        while first < stop:
            is_gap = math.isnan(values[first])
            entry, size, most, commonest = first, 0, 0, 0
            while entry < stop and (is_gap or values[entry] == values[first]):
                label = classes[entry]
                counts[label] += weights[entry]
                size += weights[entry]
                if counts[label] > most or (
                    counts[label] == most and precedence[label] < precedence[commonest]
                ):
                    most, commonest = counts[label], label
                entry += 1
            for member in range(first, entry):
                counts[classes[member]] = 0
            changes[column] += min(2 * (size - most), size - 1)
            if previous >= 0 and commonest != previous and not is_gap:
                changes[column] += 1
            first, previous = entry, commonest


@public
@documented(parameters=_PARAMETERS)
def label_changes(
    X: Any,
    y: Any,
    *,
    target_type: str = "auto",
    sample_weight: Any = None,
    categorical_features: Any = "from_dtype",
    n_jobs: int | None = None,
    ties: str = "commonest",
) -> np.ndarray:
    """How often the class changes when the rows are sorted by each column.

    Equal values count their worst order. Lower is better, so rank with `soap` instead.

    {parameters}

    Returns
    -------
    ndarray of shape (n_features,)

    Examples
    --------
    >>> from skfrank import label_changes
    >>> label_changes([[1, 1], [2, 3], [3, 2], [4, 4]], [0, 0, 1, 1])
    array([1., 3.])
    """
    data = encode_dataset(
        X, y, categorical_features, target_type=target_type, sample_weight=sample_weight
    )
    data = prepare(replace(RANKERS["soap"], name="label_changes"), data)
    return count_label_changes(data.table, data.classes, n_jobs, ties)


@public
@documented(parameters=_PARAMETERS)
def soap(
    X: Any,
    y: Any,
    *,
    target_type: str = "auto",
    sample_weight: Any = None,
    categorical_features: Any = "from_dtype",
    n_jobs: int | None = None,
    ties: str = "commonest",
) -> np.ndarray:
    """Selection of attributes by projection: the share of label changes that a column saves.

    {parameters}

    Returns
    -------
    ndarray of shape (n_features,)
        1 - `label_changes` / (those of a constant column). Higher is better, a constant column
        scores 0, and a useless one can fall below 0.

    Examples
    --------
    >>> from skfrank import soap
    >>> soap([[1, 1], [2, 3], [3, 2], [4, 4]], [0, 0, 1, 1]).round(2)
    array([0.67, 0.  ])
    """
    return score_table(
        "soap",
        X,
        y,
        target_type=target_type,
        sample_weight=sample_weight,
        categorical_features=categorical_features,
        n_jobs=n_jobs,
        ties=ties,
    )
