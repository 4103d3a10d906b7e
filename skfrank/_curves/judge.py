"""`Judge`: one model on one set of folds, which scores any set of columns.

Callers do not learn whether a shortcut or `cross_val_score` gave the score.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special
from sklearn import metrics

from skfrank._base import NOISE, muted
from skfrank._curves.chance import LUCK, guesser_spread, ways_to_guess
from skfrank._curves.metrics.errors import Measured
from skfrank._curves.refit import refitted_outputs
from skfrank._curves.setup import CurveSetup
from skfrank._curves.shortcuts.engine import find_shortcut, outputs_by_fold
from skfrank._curves.shortcuts.near_ties import UnusualResponseError
from skfrank._models.concordance import concordance


class Estimate(NamedTuple):
    """One cross-validated score. It is NaN where it cannot be measured."""

    score: float = np.nan
    error: float = np.nan  # its standard error
    by_fold: np.ndarray | None = None

    @classmethod
    def at(cls, measured: Measured, place: int) -> Estimate:
        by_fold = None if measured.by_fold is None else measured.by_fold[place]
        return cls(float(measured.scores[place]), float(measured.errors[place]), by_fold)


@dataclass(frozen=True, eq=False)
class Judge:
    model: Any
    setup: CurveSetup
    _scores: dict[tuple[bytes, ...], Estimate] = field(default_factory=dict, init=False)

    def on_folds(self, which: slice) -> Judge:
        every = range(len(self.setup.folds))
        if every[which] == every:  # so that the scores that it remembers still serve
            return self
        return replace(self, setup=self.setup.on_folds(which))

    @cached_property
    def is_quick(self) -> bool:
        """Whether a whole curve costs about as much as its last point."""
        return self._has_one_pass and not self.setup.request.has_wide_groups

    @cached_property
    def _has_one_pass(self) -> bool:
        return self.setup.has_one_pass(self.model)

    @property
    def is_cheap(self) -> bool:
        """Whether a set of columns costs so little that the fits need not be counted."""
        return self._has_one_pass

    @property
    def linear(self) -> Judge | None:
        """For a model with a linear part, the judge of that part alone."""
        return None

    def curve(self, orders: list[np.ndarray], k: np.ndarray) -> Measured:
        """On the first k columns or groups of one order, or of each fold's own."""
        return self.setup.along(self._measure, orders, k)

    def _measure(self, orders: list[np.ndarray], k: np.ndarray) -> Measured:
        return self.setup.evaluate(self.model, orders, k)

    def closeness(self, orders: list[np.ndarray], k: int) -> Estimate:
        """The negative squared error at one point of `curve`, if the judge has it at hand."""
        return Estimate()

    def score(self, sets: list[np.ndarray]) -> Estimate:
        """On one set of columns, or on each fold's own."""
        is_whole = len(sets[0]) == self.setup.data.table.n_columns
        if is_whole and not self.setup.can_afford_all_columns(self.model):
            return Estimate()
        key = tuple(each.tobytes() for each in sets)
        if key not in self._scores:
            with muted():
                measured = self._measure(sets, np.array([max(map(len, sets))]))
            self._scores[key] = Estimate.at(measured, 0)
        return self._scores[key]

    def outputs(self, sets: list[np.ndarray]) -> list[np.ndarray] | None:
        """The predictions behind `score`, by fold, if the metric's `Formula` can read them."""
        task = self.setup.task(self.model, sets, np.array([max(map(len, sets))]))
        if task.formula is None:
            return None
        with muted():
            if (shortcut := find_shortcut(task)) is not None:
                with suppress(UnusualResponseError):
                    return outputs_by_fold(task, shortcut)
            return refitted_outputs(task)

    def score_if_possible(self, sets: list[np.ndarray]) -> Estimate:
        """For a model that is not the user's, which their scorer or sparse table need not suit."""
        try:
            return self.score(sets)
        except (AttributeError, TypeError, ValueError):
            return Estimate()

    @property
    def all_columns(self) -> Estimate:
        return self.score([np.arange(self.setup.data.table.n_columns)])

    @cached_property
    def chance(self) -> Estimate:
        """The best of some guesses that are fitted on the training rows, and read no column."""
        if self.setup.metric.function in (metrics.roc_auc_score, concordance):
            return Estimate(0.5, 0.0, np.full(len(self.setup.folds), 0.5))
        found = [self._mean_of(guessers) for guessers in ways_to_guess(self.setup, self.model)]
        return max(found, key=lambda each: np.nan_to_num(each.score, nan=-np.inf))

    def _mean_of(self, guessers: list[Any]) -> Estimate:
        tries = [Judge(each, self.setup).score_if_possible([np.arange(1)]) for each in guessers]
        score, error = np.mean([(each.score, each.error) for each in tries], axis=0).tolist()
        by_fold = [each.by_fold for each in tries if each.by_fold is not None]
        return Estimate(score, error, np.mean(by_fold, axis=0) if by_fold else None)

    def error_of(self, by_fold: np.ndarray) -> float:
        """The standard error of a mean over folds that share rows (Nadeau and Bengio 2003)."""
        folds, n_rows = self.setup.judged_folds, self.setup.judged.table.n_rows
        if len(folds) == 1:
            return np.nan
        trained = sum(n_rows - len(test) if train is None else len(train) for test, train in folds)
        overlap = len(folds.tested_rows) / trained
        return float(by_fold.std(ddof=1) * np.sqrt(1 / len(folds) + overlap))

    def error_of_lead(self, first: Estimate, second: Estimate) -> float:
        if first.by_fold is None or second.by_fold is None:
            return float(np.sqrt(2) * max(first.error, second.error))
        return self.error_of(first.by_fold - second.by_fold)

    def leads(self, first: Estimate, second: Estimate, level: float) -> bool:
        """By a one-sided t-test of the differences, fold by fold."""
        quantile = special.stdtrit(len(self.setup.judged_folds) - 1, level)
        margin = quantile * self.error_of_lead(first, second)
        rounding = NOISE * max(abs(first.score), abs(second.score))
        return bool(first.score - second.score > margin + rounding)

    def beats_chance(self, estimate: Estimate, level: float, luck: float = LUCK) -> bool:
        """A few folds can agree by luck, so the lead must also be rare for a random guesser."""
        is_rare = estimate.score - self.chance.score > luck * guesser_spread(self.setup)
        return is_rare and self.leads(estimate, self.chance, level)
