"""`Refits`: how the score changes when the model is refitted on other columns, and how surely.

Both models predict the same held-out rows, so most of the luck cancels. What is left is measured
by giving each row, or each group, a random weight, many times over (Rubin's Bayesian bootstrap).
For a mean of losses that is the usual error of the rows' differences, and it serves ROC AUC too.
Where that cannot be done, the folds are the witnesses.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from skfrank._base import NOISE
from skfrank._curves.judge import Estimate, Judge
from skfrank._curves.shortcuts.engine import score_passes
from skfrank._folds import Fold

FEWEST_DRAWS, MOST_DRAWS = 30, 200
MOST_WEIGHTS = 10_000_000  # rows x draws
FEWEST_WITNESSES = 3  # in a fold, for its rows to show their own spread

Sets = list[np.ndarray]  # of columns: one for all folds, or one for each


class Change(NamedTuple):
    size: float  # in the score's units; above 0 is better
    error: float  # NaN if it cannot be measured
    freedom: float  # degrees of

    @property
    def pvalue(self) -> float:
        """That the change is not above 0."""
        if self.error == 0:
            return float(self.size <= 0)
        return float(special.stdtr(self.freedom, -self.size / self.error))

    def quantile(self, share: float) -> float:
        return float(self.size + special.stdtrit(self.freedom, share) * self.error)


class _Scored(NamedTuple):
    estimate: Estimate
    draws: np.ndarray | None  # (parts, draws): the score of each part under each draw of weights


class Refits:
    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self._task = judge.setup.task(judge.model, [], np.ones(1, np.int64))
        data, folds = self._task.data, self._task.folds
        # The rows that are scored together.
        self._parts = list(folds.tests) if folds.single_rows is None else [folds.tested_rows]
        self._scored: dict[tuple[bytes, ...], _Scored] = {}
        self._witnesses = np.mean([self._count_witnesses(rows) for rows in self._parts])

        n_draws = np.clip(MOST_WEIGHTS // len(folds.tested_rows), FEWEST_DRAWS, MOST_DRAWS)
        units, weights = data.units, self._task.metric.weights_of(data, data.weighted_rows)
        random = np.random.default_rng(judge.setup.seed)
        drawn = random.exponential(size=(units.max() + 1, n_draws))
        weights = np.ones(len(units)) if weights is None else weights / weights.max()
        self._weights = [drawn[units[rows]] * weights[rows, None] for rows in self._parts]

    def score(self, sets: Sets) -> float:
        return self._score(sets).estimate.score

    def change(self, before: Sets, after: Sets) -> Change:
        """A fold that has the same columns both times counts as 0."""
        old, new, n_folds = self._score(before), self._score(after), len(self._task.folds)
        pairs = zip(self._for_each_fold(before), self._for_each_fold(after), strict=True)
        differs = np.array([not np.array_equal(*pair) for pair in pairs])
        size, error = new.estimate.score - old.estimate.score, np.nan
        if old.estimate.by_fold is not None and new.estimate.by_fold is not None:
            by_fold = (new.estimate.by_fold - old.estimate.by_fold) * differs
            size, error = float(by_fold.mean()), self.judge.error_of(by_fold)
        if abs(size) <= NOISE * abs(new.estimate.score):
            size = 0.0

        are_independent = not self._task.data.follows and self._witnesses >= FEWEST_WITNESSES
        if old.draws is None or new.draws is None or not are_independent:
            return Change(size, error, n_folds - 1)
        draws = new.draws - old.draws
        if len(draws) == n_folds:
            draws *= differs[:, None]
        # With n witnesses, such weights show only (n - 1) / (n + 1) of the variance.
        variance = draws.mean(axis=0).var(ddof=1) * (self._witnesses + 1) / (self._witnesses - 1)
        n_in_all = (self._witnesses - 1) * len(draws) / self._task.folds.repeats
        return Change(size, float(np.sqrt(variance)), min(n_in_all, draws.shape[1] - 1))

    def _count_witnesses(self, rows: np.ndarray) -> float:
        """As many rows or groups of equal weight would say as much. Of two classes, the rarer."""
        data = self._task.data
        weights = np.ones(len(rows)) if data.weights is None else data.weights[rows]
        units, strata, counts = data.units[rows], data.target.strata[rows], []
        for stratum in np.unique(strata):
            totals = np.bincount(units[strata == stratum], weights[strata == stratum])
            totals = totals / totals.max()
            counts.append(totals.sum() ** 2 / (totals @ totals))
        return float(sorted(counts)[-2:][0])

    def _for_each_fold(self, sets: Sets) -> Sets:
        return [np.sort(each) for each in sets] * (len(self._task.folds) // len(sets))

    def _score(self, sets: Sets) -> _Scored:
        sets = self._for_each_fold(sets)
        key = tuple(each.tobytes() for each in sets)
        if key not in self._scored:
            self._scored[key] = self._refit(sets)
        return self._scored[key]

    def _refit(self, sets: Sets) -> _Scored:
        # A fold without columns can only guess. Its fit on any one column is then set aside.
        is_empty = np.array([not len(each) for each in sets])
        sets = [each if len(each) else np.arange(1) for each in sets]
        if all(np.array_equal(each, sets[0]) for each in sets):
            sets = sets[:1]
        outputs, task = self.judge.outputs(sets), self._task
        if outputs is None or task.formula is None:
            return _Scored(self._by_scorer(sets, is_empty), None)
        for number, fold in enumerate(task.folds):
            if is_empty[number]:
                outputs[number] = np.full_like(outputs[number], self._guess(fold))
        measured = score_passes(task, [([number], own) for number, own in enumerate(outputs)])

        if len(self._parts) < len(outputs):
            outputs = [np.concatenate(outputs, axis=1)]
        draws = []
        for rows, own, weights in zip(self._parts, outputs, self._weights, strict=True):
            truth = task.data.target.truth[rows]
            with np.errstate(divide="ignore", invalid="ignore"):  # a fold may lack a class
                draws.append(task.formula.total(task.formula.condense(own, truth), truth, weights))
        is_finite = np.isfinite(draws).all()
        return _Scored(Estimate.at(measured, 0), np.vstack(draws) if is_finite else None)

    def _by_scorer(self, sets: Sets, is_empty: np.ndarray) -> Estimate:
        if is_empty.all():
            return self.judge.chance
        found, guessed = self.judge.score(sets), self.judge.chance
        if not is_empty.any():
            return found
        if found.by_fold is None or guessed.by_fold is None:
            return Estimate()
        by_fold = np.where(is_empty, guessed.by_fold, found.by_fold)
        return Estimate(float(by_fold.mean()), found.error, by_fold)

    def _guess(self, fold: Fold) -> np.ndarray | float:
        """One row's output, from the training rows' targets alone."""
        data, methods = self._task.data, self._task.methods
        train = fold.train(data.table.n_rows)
        values = data.target.as_numbers[train]
        weights = None if data.weights is None else data.weights[train]
        if data.is_numeric:
            return float(np.average(values, weights=weights))
        if methods == ["decision_function"]:
            return 0.0
        totals = np.bincount(values, weights, data.classes.n_classes)
        return int(totals.argmax()) if methods == ["predict"] else totals / totals.sum()
