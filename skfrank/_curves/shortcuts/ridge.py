"""The shortcuts for scikit-learn's `Ridge` and `RidgeClassifier`."""

from collections.abc import Callable, Iterator
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from skfrank._curves.shortcuts.near_ties import with_ties_merged
from skfrank._curves.shortcuts.protocol import Shortcut, ShortcutQuery, blank_outputs
from skfrank._models import ridge
from skfrank._models.metadata import request_of
from skfrank._models.neighbors.search import DOUBT
from skfrank._runtime.progress import track_progress
from skfrank._table import Dataset
from skfrank._table.plain_numbers import as_plain_numbers, is_float64

MOST_NOISE = 1e-8  # a predicted number that rounding could move by more than this share is refitted
FINEST_STEP = 1e-6  # of the decisions' range; if rounding is finer, those that it could swap tie

Solve = Callable[[np.ndarray], Iterator[ridge.Answer]]  # from the training rows' y


class _Ridge(Shortcut):
    allows_for_rounding = True

    def __init__(self, model: Any, query: ShortcutQuery) -> None:
        self.alpha, self.fit_intercept = float(model.alpha), bool(model.fit_intercept)
        self.is_weighted = request_of(model, "sample_weight") is not False
        self.method = query.method

    def _options(self, data: Dataset, train: np.ndarray) -> ridge.Options:
        weights = data.weights[train] if self.is_weighted and data.weights is not None else None
        return ridge.Options(self.alpha, self.fit_intercept, weights)

    def split(
        self, data: Dataset, train: np.ndarray, test: np.ndarray, prefixes: np.ndarray
    ) -> np.ndarray:
        values = as_plain_numbers(data.table)
        seen = _rows_of(values, train)
        asked = _rows_of(values, test)
        options = self._options(data, train)
        solve = partial(ridge.predict_split, seen, test=asked, widths=prefixes, options=options)
        return self._outputs(solve, data, train, len(test), len(prefixes))

    def leave_one_out(self, data: Dataset, rows: np.ndarray, prefixes: np.ndarray) -> np.ndarray:
        values, every = as_plain_numbers(data.table), np.arange(data.table.n_rows)
        options = self._options(data, every)
        solve = partial(ridge.predict_held_out, values, rows=rows, widths=prefixes, options=options)
        outputs = self._outputs(solve, data, every, len(rows), len(prefixes))
        if not data.is_numeric:  # without its only row, a class has no output at all
            outputs[:, data.classes.counts[data.classes.codes[rows]] == 1] = (
                DOUBT if self.method == "predict" else np.nan
            )
        return outputs

    def _outputs(
        self, solve: Solve, data: Dataset, train: np.ndarray, n_rows: int, n_prefixes: int
    ) -> np.ndarray:
        outputs = blank_outputs(self.method, data, n_prefixes, n_rows)
        truth = data.target.as_numbers[train]
        read: Callable[[ridge.Answer], np.ndarray]
        if data.is_numeric:
            y, read = truth[:, None], _numbers
        elif len(classes := np.unique(truth)) > 1:
            # One output of 1 or -1 for each class; of two classes, only for the second.
            targets = classes if len(classes) > 2 else classes[1:]
            y = np.where(truth[:, None] == targets, 1.0, -1.0)
            read = partial(_labels, classes) if self.method == "predict" else _decision_function
            if self.method != "predict" and len(classes) < data.classes.n_classes:
                return outputs
        else:
            return outputs
        with track_progress([1] * n_prefixes, "Ridge") as progress:
            for at, answer in enumerate(solve(y)):
                outputs[at] = read(answer)
                progress.step()
        return outputs


def _rows_of(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Without a copy if they follow each other, as behind a Pipeline's steps."""
    if (np.diff(rows) == 1).all():
        return values[:, rows[0] : rows[-1] + 1]
    return values.take(rows, axis=1)


def _numbers(answer: ridge.Answer) -> np.ndarray:
    return np.where(answer.noise < MOST_NOISE, answer.predicted, np.nan)[:, 0]


def _errors(answer: ridge.Answer) -> np.ndarray:
    largest = np.abs(answer.predicted).max(axis=1, keepdims=True)
    return np.asarray(answer.noise * (1 + largest))[:, 0]


def _labels(classes: np.ndarray, answer: ridge.Answer) -> np.ndarray:
    scores = answer.predicted
    if scores.shape[1] == 1:
        winners, leads = (scores[:, 0] > 0).astype(np.int64), np.abs(scores[:, 0])
    else:
        best_two = np.partition(scores, -2, axis=1)[:, -2:]
        winners, leads = scores.argmax(axis=1), (best_two[:, 1] - best_two[:, 0]) / 2
    return np.where(leads > _errors(answer), classes[winners], DOUBT)


def _decision_function(answer: ridge.Answer) -> np.ndarray:
    """Equal rows tie, though scikit-learn's rounding may put either first."""
    scores, tolerance = answer.predicted, 2 * _errors(answer).max()
    if scores.shape[1] == 1:
        scores = scores[:, 0]
    if np.max(answer.noise) < MOST_NOISE:
        span = np.ptp(scores)
        if span == 0 or tolerance < FINEST_STEP * span:
            return with_ties_merged(scores, tolerance)
    return np.full(scores.shape, np.nan)


def ridge_model(model: Any, query: ShortcutQuery) -> Shortcut | None:
    is_covered = (
        isinstance(model.alpha, Real)
        and 0 < float(model.alpha) < np.inf
        and isinstance(model.fit_intercept, bool | np.bool_)
        and model.solver in ("auto", "cholesky")
        and not model.positive
        and getattr(model, "class_weight", None) is None
        and (query.input_error is not None or is_float64(query.data))
    )
    return _Ridge(model, query) if is_covered else None
