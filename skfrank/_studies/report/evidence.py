"""Whether each kept column is needed beside the others: leave one covariate out (Lei et al. 2018).

A column's loss is measured twice. The final list without it gives the figure, but that list was
chosen from all rows, which flatters it. Each outer fold's own list has never seen the fold's test
rows, and so gives a fair test. A column is needed only if both show a loss.
"""

from typing import NamedTuple

import numpy as np

from skfrank._ranking.record import qvalues_of
from skfrank._studies.report.copies import Likeness
from skfrank._studies.report.refits import Change, Refits

NEEDED = 0.1  # the adjusted p-value up to which a column counts as needed
CLEAR = 0.01  # the p-value up to which any other change counts as more than luck
WINS_BACK = 0.5  # of the loss, to be a stand-in
MOST_PAIRS = 20  # that are tried
TOGETHER = 1.5  # times their own two losses, that two columns which stand in for each other lose


class Loss(NamedTuple):
    in_final_list: Change
    in_folds_lists: Change

    @property
    def size(self) -> float:
        return self.in_final_list.size

    @property
    def pvalue(self) -> float:
        return float(np.max([each.pvalue for each in self]))

    def interval(self, level: float) -> tuple[float, float]:
        """It lies above 0 exactly where the p-value is under `level`."""
        low = np.min([each.quantile(level) for each in self])
        return float(low), self.in_final_list.quantile(1 - min(level, 0.025))


class Evidence(NamedTuple):
    """The arrays have an entry for each kept column. A column is a position, or -1 for none."""

    losses: np.ndarray
    intervals: np.ndarray  # (kept, 2)
    needed: np.ndarray  # adjusted p-values
    stand_ins: np.ndarray  # a dropped column that wins back most of the loss
    twins: np.ndarray  # a column with which it is needed as a pair, though neither is alone
    pair_losses: np.ndarray  # without both
    unproven_loss: float  # without all that are not shown to be needed


def loss_without(
    refits: Refits, kept: np.ndarray, lists: list[np.ndarray], columns: np.ndarray
) -> Loss:
    final = refits.change([np.setdiff1d(kept, columns)], [kept])
    return Loss(final, refits.change([np.setdiff1d(each, columns) for each in lists], lists))


def weigh_evidence(
    refits: Refits, kept: np.ndarray, lists: list[np.ndarray], alike: Likeness, is_confirmed: bool
) -> Evidence:
    """`lists` are the folds' own. No column is needed unless the score itself `is_confirmed`."""

    def without(*columns: int) -> Loss:
        return loss_without(refits, kept, lists, np.array(columns, np.int64))

    losses = [without(column) for column in kept]
    sizes = np.array([each.size for each in losses])

    # Every column was tried, so every one counts in the adjustment.
    pvalues = np.ones(refits.judge.setup.data.table.n_columns)
    if is_confirmed:
        pvalues[kept] = [each.pvalue for each in losses]
    needed = qvalues_of(pvalues)[kept]
    is_needed = needed <= NEEDED
    # The p-value at which Benjamini and Hochberg's rule has drawn its line.
    level = NEEDED * max(1, is_needed.sum()) / np.count_nonzero(~np.isnan(pvalues))
    intervals = np.array([each.interval(level) for each in losses])
    intervals[~is_needed, 0] = np.minimum(intervals[~is_needed, 0], 0)

    stand_ins = np.full(len(kept), -1)
    for place, loss in enumerate(losses):
        if is_needed[place] or loss.in_final_list.pvalue <= CLEAR:
            stand_ins[place] = _stand_in(refits, kept, place, loss.size, alike)

    twins, pair_losses = np.full(len(kept), -1), np.full(len(kept), np.nan)
    unproven = np.flatnonzero(~is_needed)
    for place in unproven[:MOST_PAIRS].tolist() if is_confirmed else []:
        free = unproven[(twins[unproven] < 0) & (unproven != place)]
        candidates = [stand_ins[place], *alike.like_kept(place, among=kept[free])[:1]]
        for other in candidates:
            if other < 0 or twins[place] >= 0:
                continue
            both = without(kept[place], other)
            is_pair = np.isin(kept, [kept[place], other])
            apart = np.maximum(sizes[is_pair], 0).sum()
            if both.pvalue <= level and (other not in kept or both.size > TOGETHER * apart):
                twins[kept == other], twins[place] = kept[place], other
                pair_losses[is_pair] = both.size

    unproven_loss = min(each.size for each in without(*kept[unproven]))
    return Evidence(sizes, intervals, needed, stand_ins, twins, pair_losses, unproven_loss)


def _stand_in(refits: Refits, kept: np.ndarray, place: int, loss: float, alike: Likeness) -> int:
    others = np.delete(kept, place)
    dropped = np.setdiff1d(np.arange(alike.values.shape[1]), kept)
    tried = alike.like_kept(place, among=dropped)
    gains = [refits.change([others], [np.append(others, column)]) for column in tried]
    sizes = [gain.size if gain.pvalue <= CLEAR else 0.0 for gain in gains]
    return int(tried[np.argmax(sizes)]) if sizes and max(sizes) >= WINS_BACK * loss else -1
