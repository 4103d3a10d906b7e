"""Dropping the kept columns that the others make needless."""

from typing import NamedTuple

import numpy as np

from skfrank._base import NOISE
from skfrank._curves.judge import Judge

FEW_ROWS, ROWS_PER_COLUMN = 500, 10  # a table under both is not pruned
# The sets of columns that may be tried, for the user's own model and for a cheap one:
PRUNINGS, CHEAP_PRUNINGS = 20, 100


class Room(NamedTuple):
    """How much pruning may cost before one judge."""

    judge: Judge
    floor: float  # the score that the list must keep
    on_curve: float  # the curve's score, before pruning
    slight: float  # for one step


def prune(leading: np.ndarray, rooms: list[Room], least: int) -> np.ndarray:
    """From the last column up, drop each whose loss is slight, while there is room for it."""
    judge, kept = rooms[0].judge, leading
    n_required = judge.setup.request.n_required
    if has_few_rows(judge):
        return kept
    end, size = len(kept), 1  # the run of columns to try; it doubles while runs are dropped
    for _ in range(CHEAP_PRUNINGS if judge.is_cheap else PRUNINGS):
        size = min(size, end - n_required, len(kept) - least)
        if size <= 0:
            break
        rest = np.delete(kept, slice(end - size, end))
        if all(_can_spare(leading, kept, rest, room) for room in rooms[::-1]):  # cheapest first
            kept = rest
            end -= size
            size *= 2
        elif size > 1:
            size = 1
        else:
            end -= 1
    return kept


def has_few_rows(judge: Judge) -> bool:
    """Too few for their columns, so that pruning would only fit the noise."""
    table = judge.setup.judged.table
    return table.n_rows < max(table.n_columns, min(ROWS_PER_COLUMN * table.n_columns, FEW_ROWS))


def _can_spare(leading: np.ndarray, kept: np.ndarray, rest: np.ndarray, room: Room) -> bool:
    """Most columns are plainly needed, or plainly not. So it adds repeats only while in doubt."""
    score = room.judge.score([kept])
    # A list that was ranked on all rows scores too well on them, and the curve, ranked on fewer,
    # too badly. So the truth is taken to lie halfway.
    flattery = (room.judge.score([leading]).score - room.on_curve) / 2
    most = np.clip(score.score - flattery - room.floor, 0, room.slight) + NOISE * abs(score.score)
    folds = room.judge.setup.folds
    if score.by_fold is None or folds.n_first is None:
        return score.score - room.judge.score([rest]).score <= most
    for end in range(folds.n_first, len(folds) + folds.n_first, folds.n_first):
        judge = room.judge.on_folds(slice(end))
        losses = score.by_fold[:end] - judge.score([rest]).by_fold
        # A loss that the rows cannot tell from a larger one is not known to be slight.
        loss = losses.mean() + np.fmax(judge.error_of(losses) - room.slight / 2, 0)
        # All the folds would give this, give or take the luck of those not yet scored.
        doubt = losses.std() * np.sqrt(1 / len(losses) - 1 / len(folds))
        if abs(loss - most) >= 2 * doubt:
            break
    return bool(loss <= most)
