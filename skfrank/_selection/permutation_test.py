"""Permutation p-values that stop as soon as they can (Besag and Clifford 1991).

After t permutations, L of which reached a column's own score, its p-value is at most
h / (t + h - L). The bound only falls, and at L = h it is final. So once Benjamini and Hochberg's
rule accepts a column on the bounds, going on could not change what is accepted.
"""

from dataclasses import replace
from time import perf_counter

import numpy as np

from skfrank._base import suggestion
from skfrank._ranking import Ranker
from skfrank._ranking.adapters import NamedRanker
from skfrank._ranking.record import qvalues_of
from skfrank._runtime.progress import SLOW_SECONDS, run_tasks, track_progress, warn_of_time
from skfrank._runtime.threads import more_cores
from skfrank._scores.anova.adjusted import ResidualTest
from skfrank._scores.anova.log_rank import log_rank_pvalues
from skfrank._scores.permuted import reach_by_name, reach_by_rescoring
from skfrank._scores.request import WHOLE_RANKING
from skfrank._selection.sampling import Units
from skfrank._table import Dataset
from skfrank._table.dataset import Source

ENOUGH = 20  # h
FIRST_ROUND = 64  # permutations; each later round adds half as many as have been made
TASK_CELLS = 2_000_000  # in a task's permutations, and in its columns
_LABEL = "The permutation test"


def is_f_test(ranker: Ranker) -> bool:
    return isinstance(ranker, NamedRanker) and ranker.method.name == "f_test"


def groups_to_remove(data: Dataset) -> np.ndarray | None:
    """The groups' codes, if the target varies within most groups. The test is then within them."""
    return data.group_codes if data.groups is not None and Units(data).are_mixed(data) else None


class Tally:
    """The permutations made so far, and how many of them reached each column's own score."""

    def __init__(
        self, ranker: Ranker, data: Dataset, covariates: np.ndarray, seed: int, n_jobs: int | None
    ) -> None:
        self._ranker, self._data, self._seed, self._n_jobs = ranker, data, seed, n_jobs
        self._residuals, self.going = None, np.arange(data.table.n_columns)
        groups = groups_to_remove(data)
        if is_f_test(ranker) and (len(covariates) or groups is not None):
            self._residuals = ResidualTest(data, covariates, groups)
            self.going = np.flatnonzero(self._residuals.can_test)
        self.made, self.reached = 0, np.zeros(data.table.n_columns, np.int64)

    def run_round(self, count: int) -> np.ndarray:
        """The p-values of the columns that were going. Those that still are have only a bound."""
        going, before = self.going, self.made
        numbers = range(before, before + count)
        if self._residuals is None:
            hits = _run_round(self._ranker, self._data, going, numbers, self._seed, self._n_jobs)
        else:
            batches = (
                _permutations(self._data, *each)
                for each in _batches(self._data, numbers, self._seed)
            )
            hits = np.concatenate([self._residuals.reach(going, rows) for rows in batches])
        running = self.reached[going] + hits.cumsum(axis=0, dtype=np.int32)
        is_final, ended_at = running[-1] >= ENOUGH, before + 1 + (running >= ENOUGH).argmax(axis=0)
        self.reached[going], self.made, self.going = running[-1], before + count, going[~is_final]
        return np.asarray(ENOUGH / np.where(is_final, ended_at, self.made + ENOUGH - running[-1]))


def permutation_pvalues(
    ranker: Ranker,
    data: Dataset,
    covariates: np.ndarray,
    alpha: float,
    seed: int,
    n_jobs: int | None,
) -> np.ndarray:
    """Each column's p-value, or where it was accepted at `alpha`, a bound on it."""
    n_columns = data.table.n_columns
    pvalues, tally = np.ones(n_columns), Tally(ranker, data, covariates, seed, n_jobs)
    pvalues[covariates] = np.nan
    floors = log_rank_pvalues(data, covariates, groups_to_remove(data))
    advice = [suggestion("alpha", phrase="a larger {}"), "fewer columns", more_cores(n_jobs)]
    with track_progress([1], _LABEL, advice):
        while len(going := tally.going):
            count, started = max(FIRST_ROUND, tally.made // 2), perf_counter()
            pvalues[going] = np.maximum(tally.run_round(count), floors[going])
            is_accepted = qvalues_of(pvalues) <= alpha
            can_fall = ~is_accepted & (pvalues > floors)
            going = tally.going = tally.going[can_fall[tally.going]]
            if len(going) and tally.made > 10 * FIRST_ROUND:  # by now most noise has dropped out
                needed = ENOUGH * n_columns / (alpha * (is_accepted.sum() + len(going)))
                seconds = (perf_counter() - started) / count * (needed - tally.made)
                if seconds > SLOW_SECONDS:
                    warn_of_time(_LABEL, seconds, advice)
    return pvalues


def _run_round(
    ranker: Ranker,
    data: Dataset,
    columns: np.ndarray,
    numbers: range,
    seed: int,
    n_jobs: int | None,
) -> np.ndarray:
    """bool, (numbers, columns). A permutation depends on its number, and not on the columns."""
    table = data.table
    if isinstance(ranker, NamedRanker):
        # It reads only the table, so workers need no more.
        data = replace(data, source=Source(None))
    stored = table.values.nnz / table.n_columns if table.is_sparse else table.n_rows
    width = max(1, int(TASK_CELLS / (stored + 100)))
    parts = [data.take_columns(columns[at : at + width]) for at in range(0, len(columns), width)]
    tasks = [(ranker, part, *batch) for batch in _batches(data, numbers, seed) for part in parts]
    hits = run_tasks(_reach, tasks, n_jobs=n_jobs, label=_LABEL)
    return np.block([hits[at : at + len(parts)] for at in range(0, len(hits), len(parts))])


def _batches(data: Dataset, numbers: range, seed: int) -> list[tuple[list[int], int]]:
    """The seed and the count of each."""
    step = max(1, TASK_CELLS // data.table.n_rows)
    return [([seed, first], min(step, numbers.stop - first)) for first in numbers[::step]]


def _permutations(data: Dataset, seed: list[int], count: int) -> np.ndarray:
    units = Units(data)
    draw = units.permutations_within if units.are_mixed(data) else units.permutations
    return draw(np.random.default_rng(seed), count)


def _reach(ranker: Ranker, data: Dataset, seed: list[int], count: int) -> np.ndarray:
    rows = _permutations(data, seed, count)
    if isinstance(ranker, NamedRanker):
        return reach_by_name(ranker.label, ranker.params, data, rows)
    return reach_by_rescoring(
        lambda permuted: ranker.rank(permuted, WHOLE_RANKING).scores, data, rows
    )
