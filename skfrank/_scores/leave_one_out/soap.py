"""SOAP without each row, which changes only its own group and the two boundaries beside it.

It can also change which class is the commoner, and so what stands for tied groups anywhere. So
the columns are read once for each order of precedence that some row leaves.
"""

import math
from typing import NamedTuple

import numpy as np

from skfrank._runtime.jit import helper, lean_kernel
from skfrank._scores.binning.sorting import SortedBlock
from skfrank._scores.leave_one_out.entries import score_entries
from skfrank._scores.request import RankRequest
from skfrank._scores.soap.scores import changes_if_constant, precedence_of
from skfrank._table import Dataset

_NONE = -1  # stands for a group that has no row, or is not there


class _Groups(NamedTuple):
    """One column's groups of equal values: int64, with a spare place before and after them."""

    starts: np.ndarray
    labels: np.ndarray  # that stand for them; _NONE for the missing values, which have no neighbour
    changes: np.ndarray  # inside them


def held_out_soap(
    data: Dataset, request: RankRequest, *, n_jobs: int | None = None, ties: str = "commonest"
) -> np.ndarray:
    target = data.classes
    counts_left = target.counts - np.diag(target.counts > 0)  # a line for each held-out class
    precedences, which = np.unique(
        [precedence_of(counts, ties) for counts in counts_left], axis=0, return_inverse=True
    )
    constants = np.array([changes_if_constant(counts) for counts in counts_left])

    def score(block: SortedBlock, columns: slice) -> np.ndarray:
        changes = np.zeros(len(block.values))
        groups = _Groups(*np.empty((3, np.diff(block.starts).max() + 2), np.int64))
        for number, precedence in enumerate(precedences):
            _count(block, precedence, which.ravel() == number, groups, changes)
        return np.asarray(1 - changes / constants[block.classes])

    return score_entries(data, score, n_jobs)


@lean_kernel
def _count(
    block: SortedBlock,
    precedence: np.ndarray,
    is_held: np.ndarray,
    groups: _Groups,
    changes: np.ndarray,
) -> None:
    """Fill `changes` (float64, entries) for the entries of the classes in `is_held`."""
    values, classes, _, column_starts = block
    starts, labels, inside = groups
    for column in range(len(column_starts) - 1):
        first, stop = column_starts[column], column_starts[column + 1]
        labels[0], group, total = _NONE, 1, 0
        while first < stop:
            last = first + 1
            while last < stop and (values[last] == values[first] or math.isnan(values[first])):
                last += 1
            starts[group] = first
            labels[group], inside[group] = _judge(block, first, last, stop, precedence)
            total += inside[group] + _differ(labels[group - 1], labels[group])
            first, group = last, group + 1
        starts[group], labels[group] = stop, _NONE
        for own in range(1, group):
            before, after = labels[own - 1], labels[own + 1]
            rest = total - inside[own] - _differ(before, labels[own]) - _differ(labels[own], after)
            for entry in range(starts[own], starts[own + 1]):
                if is_held[classes[entry]]:
                    label, within = _judge(block, starts[own], starts[own + 1], entry, precedence)
                    beside = _differ(before, label) + _differ(label, after)
                    changes[entry] = (
                        rest + within + (beside if label >= 0 else _differ(before, after))
                    )


@helper
def _judge(
    block: SortedBlock, first: int, last: int, held: int, precedence: np.ndarray
) -> tuple[int, int]:
    """The class that stands for a group, and the changes inside it, less a row of entry `held`."""
    values, classes, weights, _ = block
    size, most, commonest = 0, 0, _NONE
    for entry in range(first, last):
        count, label = weights[entry] - (entry == held), classes[entry]
        size += count
        if count > most or (count == most > 0 and precedence[label] < precedence[commonest]):
            most, commonest = count, label
    changes = max(0, min(2 * (size - most), size - 1))
    return _NONE if math.isnan(values[first]) else commonest, changes


@helper
def _differ(label: int, other: int) -> int:
    return int((label != other) & (label >= 0) & (other >= 0))
