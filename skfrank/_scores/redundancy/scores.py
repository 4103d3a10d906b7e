"""The picks of mRMR, JMI and CMIM."""

from typing import Any

import numpy as np

from skfrank._base import NOISE
from skfrank._scores.binning.bins import check_bins
from skfrank._scores.greedy import most_picks, run_picks
from skfrank._scores.ordering import best_first, order_scores
from skfrank._scores.redundancy import lazy_cmim
from skfrank._scores.redundancy.entropies import BinnedColumns
from skfrank._scores.request import RankRequest
from skfrank._scores.result import Scores
from skfrank._table import ClassTarget, Dataset

_ZERO = 1e-13  # what rounding leaves of a sum of entropies that is 0


def _highest(merit: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The columns that tie for the highest merit, in their order."""
    best = merit[among].max()
    return among[merit[among] >= best - NOISE * max(1.0, abs(best))]


class _Picker:
    """The picks so far, and the merit of each column that is left."""

    def __init__(
        self, method: str, binned: BinnedColumns, target: ClassTarget, first: np.ndarray, limit: int
    ) -> None:
        self._method, self._binned, self._target, self._first = method, binned, target, first
        every = np.arange(len(binned.sizes), dtype=np.int64)
        self._alone = binned.entropies(every, np.zeros(len(target.codes), np.int64))
        self.relevance = self._alone + binned.class_entropy - binned.entropies(every, target.codes)
        self.relevance[self.relevance < _ZERO] = 0.0
        self.picks: list[int] = []
        self.gains = np.full(len(every), np.nan)
        self.left = every[(binned.sizes > 1) | np.isin(every, first)]
        self._merit = self.relevance
        self._running = np.full(len(every), np.inf if method == "cmim" else 0.0)
        self._overlap = np.zeros(len(every))  # with the picks; of tied columns the least goes first
        self._lazy = None
        # A column meets all picks before its own, so ordering most columns leaves little to skip.
        if method == "cmim" and limit <= len(self.left) / 2 and lazy_cmim.fits(binned, target):
            standing = lazy_cmim.Standing(self._alone, self.relevance, self._running, self._overlap)
            self._lazy = lazy_cmim.LazyMerits(binned, target, standing)

    def pick(self) -> None:
        """Take the next of the columns that come first, or else the best."""
        is_given = len(self.picks) < len(self._first)
        if self.picks and self._lazy:
            rivals = self._first[len(self.picks) :][:1] if is_given else self.left
            self._lazy.update(rivals, self.picks)
            self._merit = self._running
        elif self.picks:
            self._update_merits(self.picks[-1])
        if is_given:
            chosen = self._first[len(self.picks)]
        else:
            chosen = _highest(-self._overlap, among=_highest(self._merit, among=self.left))[0]
        self.picks.append(int(chosen))
        self.gains[chosen] = self._merit[chosen]
        self.left = self.left[self.left != chosen]

    def _update_merits(self, pick: int) -> None:
        binned, left, alone, running = self._binned, self.left, self._alone, self._running
        pair = binned.entropies(left, binned.codes[pick])
        if self._method == "mrmr":
            running[left] += alone[left] + alone[pick] - pair
            self._overlap = running / len(self.picks)
            self._merit = self.relevance - self._overlap
            return
        self._overlap[left[2 * pair - alone[left] - alone[pick] < NOISE]] = 1  # a copy
        with_class = binned.codes[pick].astype(np.int64) * self._target.n_classes
        with_class += self._target.codes
        together = pair + binned.class_entropy - binned.entropies(left, with_class)
        if self._method == "jmi":
            running[left] += together
        else:
            running[left] = np.minimum(running[left], together - self.relevance[pick])
        self._merit = running


def score_redundancy(
    method: str,
    data: Dataset,
    request: RankRequest,
    *,
    n_jobs: int | None = None,
    bins: Any = 5,
    n_ranked: int | None = None,
) -> Scores:
    """The pick order of "mrmr", "jmi" or "cmim".

    The columns that must stay are the first picks, and count toward `n_ranked`.
    """
    table, target = data.table, data.classes
    limit = most_picks(data, request, n_ranked)
    binned = BinnedColumns(table.dense(method), target, data.weights, check_bins(bins), n_jobs)
    picker = _Picker(method, binned, target, request.always_keep, limit)
    if n_columns := len(picker.left):
        n_picks = min(max(limit, request.n_required), n_columns)
        picker.pick()  # the first costs nothing, and so says nothing of the pace
        costs = range(n_columns - 1, n_columns - n_picks, -1)
        run_picks(picker.pick, costs, request, method=method, n_ranked=n_ranked, n_jobs=n_jobs)
    rest = picker.left[best_first(picker.relevance[picker.left])]
    flat = request.optional(np.flatnonzero(binned.sizes == 1))
    empty_last = flat[np.argsort(np.isin(flat, table.empty_columns()), kind="stable")]
    order = np.array([*picker.picks, *rest, *empty_last])
    return Scores(order_scores(order, table.n_columns) - 1, gains=picker.gains)
