"""Counting the label changes along each column."""

import math

import numpy as np

from skfrank._base import check_choice
from skfrank._runtime.jit import lean_kernel
from skfrank._scores.binning.sorting import SortedBlock, for_sorted_blocks
from skfrank._scores.request import RankRequest
from skfrank._scores.result import Scores
from skfrank._table import ClassTarget, Dataset, Table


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


def score_soap(
    data: Dataset, request: RankRequest, *, n_jobs: int | None = None, ties: str = "commonest"
) -> Scores:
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
            is_missing = math.isnan(values[first])
            entry, size, most, commonest = first, 0, 0, 0
            while entry < stop and (is_missing or values[entry] == values[first]):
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
            if previous >= 0 and commonest != previous and not is_missing:
                changes[column] += 1
            first, previous = entry, commonest
