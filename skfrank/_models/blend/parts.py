"""Fitting the blend's two parts, on any subset of some columns that have been encoded once.

Each part has an output for the number, or for the log odds of each class. `Outcomes` turns those
into numbers or probabilities, of which the blend is a weighted mean.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from skfrank._models.blend.encoding import learn_encoding
from skfrank._models.blend.linear import Ridge
from skfrank._runtime.jit import as_kernel_array
from skfrank._scores.trees.binning import BinnedTable
from skfrank._scores.trees.boosting import draw_plan, fit_trees
from skfrank._scores.trees.grower import Plan, add_up_trees
from skfrank._scores.weights import in_safe_range
from skfrank._table import Dataset, Target

TREE_SHARES = 0.0, 0.5, 0.75, 1.0  # of the blend; the rest is ridge's


class Line(NamedTuple):
    slopes: np.ndarray  # (outputs, inputs)
    intercepts: np.ndarray  # (outputs,)

    def outputs(self, inputs: np.ndarray) -> np.ndarray:
        return np.asarray(self.slopes @ inputs + self.intercepts[:, None])


class Trees(NamedTuple):
    start: np.ndarray  # (outputs,)
    splits: np.ndarray  # this and the next as in the grower's `State`
    steps: np.ndarray

    def outputs(self, bins: np.ndarray) -> np.ndarray:
        sums = np.repeat(self.start[:, None], bins.shape[1], axis=1)
        splits = as_kernel_array(self.splits, np.int64)
        steps = as_kernel_array(self.steps, np.float64)
        add_up_trees(bins, splits, steps, np.empty(bins.shape[1], np.uint8), sums)
        return sums


class Outcomes(NamedTuple):
    """What the outputs stand for: some of the sorted classes, or a number on a scale of 0 to 2."""

    is_present: np.ndarray | None = None  # for each class, whether a training row has it
    low: float = 0.0
    unit: float = 1.0

    @classmethod
    def of(cls, target: Target) -> Outcomes:
        values = target.as_numbers
        if target.sorted_classes is not None:
            return cls(np.bincount(values, minlength=len(target.sorted_classes)) > 0)
        # Halved, since a range can overflow.
        return cls(None, values.min(), values.max() / 2 - values.min() / 2 or 1.0)

    def as_outputs(self, target: Target) -> np.ndarray:
        """(outputs, rows)"""
        if self.is_present is None:
            return np.asarray((target.as_numbers[None] - self.low) / self.unit)
        return (target.as_numbers == np.flatnonzero(self.is_present)[:, None]).astype(float)

    def predict(self, outputs: np.ndarray) -> np.ndarray:
        """(1, rows) of numbers, or (sorted classes, rows) of probabilities."""
        if self.is_present is None:
            return self.low + self.unit * outputs
        odds = np.zeros((len(self.is_present), outputs.shape[1]))
        odds[self.is_present] = np.exp(outputs - outputs.max(axis=0))
        return np.asarray(odds / odds.sum(axis=0))


def mixed(by_ridge: np.ndarray, by_trees: np.ndarray, tree_share: float) -> np.ndarray:
    return (1 - tree_share) * by_ridge + tree_share * by_trees


class Training:
    """Some training rows, ready for fits on any of their columns."""

    def __init__(self, data: Dataset, rows: np.ndarray, seed: int) -> None:
        # A tree grows on a run of the rows, so they are shuffled.
        rows = np.random.default_rng(seed).permutation(rows)
        weights = in_safe_range(None if data.weights is None else data.weights[rows])
        weights = np.ones(len(rows)) if weights is None else weights / weights.mean()
        target = data.target.take_rows(rows)
        self.outcomes = Outcomes.of(target)
        targets = self.outcomes.as_outputs(target)
        self.encoding, encoded = learn_encoding(data.table.take_rows(rows), targets, weights)
        self._binned = BinnedTable(encoded.bins, targets, weights)
        self._ridge = Ridge(encoded.inputs, targets, weights)
        self._seed = seed

    def inputs_of(self, columns: np.ndarray) -> np.ndarray:
        is_used = np.zeros(len(self._binned.bins), bool)
        is_used[columns] = True
        return np.flatnonzero(is_used[self.encoding.sources])

    def fit_line(self, inputs: np.ndarray) -> Line:
        return Line(*self._ridge.fit(inputs))

    def fit_trees(self, columns: np.ndarray) -> Trees:
        bins, targets, weights = self._binned
        plan = _plan(len(weights), len(columns), self._seed)
        state = fit_trees(BinnedTable(bins[columns], targets, weights), plan)
        means = targets @ weights / weights.sum()
        start = means if self.outcomes.is_present is None else np.log(means)
        return Trees(start, state.splits, state.steps)


@lru_cache(maxsize=16)  # folds of one size share it
def _plan(n_rows: int, n_columns: int, seed: int) -> Plan:
    return draw_plan(n_rows, n_columns, 0, np.random.default_rng(seed))


class HeldOut:
    """One fold of a dense table. Each part learns from some columns, and predicts test rows."""

    def __init__(self, data: Dataset, train: np.ndarray, test: np.ndarray, seed: int) -> None:
        self._training = Training(data, train, seed)
        self._new = self._training.encoding.encode(data.table.take_rows(test))

    def by_ridge(self, columns: np.ndarray) -> np.ndarray:
        inputs = self._training.inputs_of(columns)
        outputs = self._training.fit_line(inputs).outputs(self._new.inputs[inputs])
        return self._training.outcomes.predict(outputs)

    def by_trees(self, columns: np.ndarray) -> np.ndarray:
        outputs = self._training.fit_trees(columns).outputs(self._new.bins[columns])
        return self._training.outcomes.predict(outputs)


def squared_errors(data: Dataset, rows: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """(rows,), each times its weight, and in a unit in which none overflows."""
    truth = data.target.as_numbers[rows][None]
    if data.target.sorted_classes is not None:
        truth = truth == np.arange(len(data.target.sorted_classes))[:, None]
    squares = (((predicted - truth) / (np.abs(truth).max() or 1)) ** 2).sum(axis=0)
    return squares if data.weights is None else squares * data.weights[rows] / data.weights.max()


def best_share(
    data: Dataset, rows: np.ndarray, by_ridge: np.ndarray, by_trees: np.ndarray
) -> float:
    """The trees', by the squared errors of held-out predictions of `rows`."""
    blends = (mixed(by_ridge, by_trees, share) for share in TREE_SHARES)
    return TREE_SHARES[np.argmin([squared_errors(data, rows, each).sum() for each in blends])]
