"""The judge for the model "blend", which keeps each fold's work from one set to the next.

A fold's columns are binned and multiplied once. The trees' share is chosen for each set of columns
on the judge's own folds, where the model would deal further ones inside each fold.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from skfrank._curves.judge import Estimate, Judge
from skfrank._curves.metrics.errors import Measured, over_folds
from skfrank._curves.setup import CurveSetup
from skfrank._curves.shortcuts.engine import score_passes
from skfrank._curves.task import CurveTask
from skfrank._folds import Fold
from skfrank._models.blend.encoding import MOST_ONE_HOT
from skfrank._models.blend.estimator import Blend
from skfrank._models.blend.parts import HeldOut, best_share, mixed, squared_errors
from skfrank._ranking.candidates import sampling_chances
from skfrank._runtime.threads import run_chunks
from skfrank._table import Dataset

MOST_TRAINED = 50_000  # rows of a fold; of more, a weighted sample is fitted
MOST_KEPT = 400  # of ridge's inputs that stay encoded in each fold
MOST_REMEMBERED = 10_000  # numbers in a prediction that is kept, in case it is asked for again

Part = Callable[[HeldOut, np.ndarray], np.ndarray]  # `HeldOut.by_ridge` or `by_trees`


def make_judge(model: Any, setup: CurveSetup) -> Judge:
    """The blend's own, unless the scorer needs the fitted model and not only its predictions."""
    task = setup.task(model, [], np.zeros(0, np.int64))
    if isinstance(task.model, Blend) and task.metric.is_made and task.methods:
        return BlendJudge(model, setup, task, work={})
    return Judge(model, setup)


class _FoldWork:
    def __init__(self, data: Dataset, fold: Fold, seed: int) -> None:
        self._data, self._fold, self._seed = data, fold, seed
        self._columns = np.zeros(0, np.int64)  # which `_held_out` has
        self._held_out: HeldOut | None = None
        self._predictions: dict[tuple[Part, bytes], np.ndarray] = {}

    def predict(self, parts: list[Part], columns: np.ndarray, soon: np.ndarray) -> list[np.ndarray]:
        """`columns` rise. `soon` holds them, and others that will be asked for."""
        key = columns.tobytes()
        found = {part: self._predictions.get((part, key)) for part in parts}
        missing = [part for part in parts if found[part] is None]
        if missing:
            held_out, pool = self._holding(columns, soon)
        for part in missing:
            found[part] = predicted = part(held_out, pool.searchsorted(columns))
            if predicted.size <= MOST_REMEMBERED:
                self._predictions[part, key] = predicted
        return list(map(np.asarray, found.values()))

    def _holding(self, columns: np.ndarray, soon: np.ndarray) -> tuple[HeldOut, np.ndarray]:
        """The fold with these columns encoded, and all that it has."""
        if self._held_out is not None and set(columns.tolist()) <= set(self._columns.tolist()):
            return self._held_out, self._columns
        # As many as may stay encoded. No result depends on which they are.
        every = np.arange(self._data.table.n_columns)
        for pool in (every, np.union1d(self._columns, soon), np.sort(soon)):
            widths = np.clip(self._data.table.n_categories[pool], 1, MOST_ONE_HOT)
            if widths.sum() <= MOST_KEPT:
                self._columns, self._held_out = pool, self._encode(pool)
                return self._held_out, pool
        return self._encode(columns), columns

    def _encode(self, columns: np.ndarray) -> HeldOut:
        data, train = self._data, self._fold.train(self._data.table.n_rows)
        if len(columns) < data.table.n_columns:
            data = data.take_columns(columns)
        if len(train) > MOST_TRAINED:
            chances = sampling_chances(data.target.strata[train], MOST_TRAINED)
            weights = np.ones(data.table.n_rows) if data.weights is None else data.weights.copy()
            weights[train] /= chances
            train = train[np.random.default_rng(self._seed).random(len(train)) < chances]
            data = replace(data, weights=weights)
        return HeldOut(data.dense("The blend"), train, self._fold.test, self._seed)


@dataclass(frozen=True, eq=False)
class BlendJudge(Judge):
    task: CurveTask  # all but its folds, orders and prefixes
    work: dict[bytes, _FoldWork]  # by fold; copies of this judge share it
    with_trees: bool = True

    @property
    def is_cheap(self) -> bool:
        return True

    @cached_property
    def linear(self) -> Judge | None:
        return replace(self, with_trees=False) if self.with_trees else None

    def _measure(self, orders: list[np.ndarray], k: np.ndarray) -> Measured:
        task = replace(self.task, folds=self.setup.judged_folds, orders=orders, prefixes=k[-1:])
        points = []
        for count in k.tolist():
            by_fold = _split(self._as_outputs(self._predict(task, count)), task, axis=1)
            passes = [([number], outputs) for number, outputs in enumerate(by_fold)]
            points.append(score_passes(task, passes))
        return Measured.joined(points)

    def outputs(self, sets: list[np.ndarray]) -> list[np.ndarray] | None:
        if self.task.formula is None:
            return None
        count = max(map(len, sets))
        task = replace(
            self.task, folds=self.setup.judged_folds, orders=sets, prefixes=np.array([count])
        )
        return _split(self._as_outputs(self._predict(task, count)), task, axis=1)

    def closeness(self, orders: list[np.ndarray], k: int) -> Estimate:
        orders = [self.setup.request.first(order, k) for order in orders]
        k = max(map(len, orders))
        task = replace(self.task, folds=self.setup.judged_folds, orders=orders)
        predicted = self._predict(replace(task, prefixes=np.array([k])), k)
        errors = squared_errors(task.data, task.folds.tested_rows, predicted)
        by_fold = np.array([-each.mean() for each in _split(errors, task, axis=0)])
        return Estimate.at(over_folds(task.folds, by_fold[None]), 0)

    def _predict(self, task: CurveTask, count: int) -> np.ndarray:
        """Every fold's test rows, from its first `count` columns."""
        parts: list[Part] = [HeldOut.by_ridge]
        if self.with_trees:
            parts.append(HeldOut.by_trees)
        works = list(map(self._work_on, task.folds))

        def predict(number: int, _: int) -> list[np.ndarray]:
            order = task.order(number)
            return works[number].predict(parts, np.sort(order[:count]), order)

        found: list[list[np.ndarray]] = []
        run_chunks(predict, len(works), 1, task.n_jobs, label="The blend", collect=found.append)
        by_part = [np.hstack(each) for each in zip(*found, strict=True)]
        if not self.with_trees:
            return by_part[0]
        by_ridge, by_trees = by_part
        share = best_share(task.data, task.folds.tested_rows, by_ridge, by_trees)
        return mixed(by_ridge, by_trees, share)

    def _work_on(self, fold: Fold) -> _FoldWork:
        key = b"|".join(side.tobytes() for side in fold if side is not None)
        if key not in self.work:
            self.work[key] = _FoldWork(self.task.data, fold, self.task.model.seed())
        return self.work[key]

    def _as_outputs(self, predicted: np.ndarray) -> np.ndarray:
        """As a shortcut gives them, for one prefix."""
        if self.task.data.is_numeric:
            return predicted
        if self.task.methods != ["predict"]:
            return predicted.T[None]
        # A tie goes to the first class in the target's own order.
        places = np.argsort(np.argsort(self.task.data.classes.classes, kind="stable"))
        return np.asarray(places[predicted[places].argmax(axis=0)])[None]


def _split(tested: np.ndarray, task: CurveTask, axis: int) -> list[np.ndarray]:
    """What there is for all folds' test rows, fold by fold."""
    return np.split(tested, np.cumsum(list(map(len, task.folds.tests)))[:-1], axis)
