"""The shortcut for a Pipeline of columnwise steps. Its last step keeps its own, or is refitted."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline

from skfrank._base import VersionedPickle
from skfrank._curves.refit import fit_and_respond
from skfrank._curves.shortcuts.columnwise import (
    Transformed,
    are_columnwise,
    gives_arrays,
    transform_fold,
)
from skfrank._curves.shortcuts.near_ties import checked_outputs
from skfrank._curves.shortcuts.protocol import Shortcut, ShortcutQuery, blank_outputs, in_doubt
from skfrank._models.coercion import model_inputs
from skfrank._models.encoder import TableEncoder
from skfrank._models.estimators import active_steps
from skfrank._models.metadata import request_of
from skfrank._runtime.progress import run_tasks
from skfrank._table import Dataset, Table, frames
from skfrank._table.dataset import Source

_EPS = float(np.finfo(np.float64).eps)


class _Pipeline(Shortcut):
    holds_out_rows = False  # each row that is left out changes the steps

    def __init__(
        self, model: Pipeline, steps: list[Any], inner: Shortcut | None, query: ShortcutQuery
    ) -> None:
        *self.steps, self.last = steps
        self.model = model
        self.inner = inner
        self.method = query.method
        self.n_jobs = query.n_jobs
        self.allows_for_rounding = inner is not None and inner.allows_for_rounding
        self.is_one_pass = inner is not None
        self.only_encodes = [type(step) for step in self.steps] == [TableEncoder]
        # Whether the last step's input must be the real Pipeline's, to the last bit.
        self.is_exact = self.only_encodes or not self.allows_for_rounding

    def split(
        self, data: Dataset, train: np.ndarray, test: np.ndarray, prefixes: np.ndarray
    ) -> np.ndarray:
        if self.is_exact and not self.only_encodes and prefixes[0] == 1 < len(prefixes):
            # NumPy sums a lone column in another order than one among several.
            first = self._split(data.take_columns(np.arange(1)), train, test, prefixes[:1])
            return np.concatenate([first, self._split(data, train, test, prefixes[1:])])
        return self._split(data, train, test, prefixes)

    def _split(
        self, data: Dataset, train: np.ndarray, test: np.ndarray, prefixes: np.ndarray
    ) -> np.ndarray:
        """What is left in doubt, the engine asks of the whole Pipeline."""
        outputs = blank_outputs(self.method, data, len(prefixes), len(test))
        try:
            fold = transform_fold(self.steps, data, train, test, self.is_exact)
        except ValueError:  # the whole Pipeline will raise it again, with advice
            return outputs
        if 0 not in fold.sources:  # an imputer has dropped the first column
            return outputs
        if self.inner is not None and self._suits_inner(fold, data, train):
            outputs = self._by_shortcut(self.inner, fold, data, train, test, prefixes)
        if self.is_exact and len(left := np.flatnonzero(in_doubt(outputs).any(axis=1))):
            outputs[left] = self._by_refitting(fold, data, train, prefixes[left])
        return outputs

    def _suits_inner(self, fold: Transformed, data: Dataset, train: np.ndarray) -> bool:
        if self.allows_for_rounding:
            return bool(np.isfinite(fold.train).all() and np.isfinite(fold.test).all())
        # skfrank's own models care for the columns' order, and for how many classes there are.
        has_every_class = data.is_numeric or data.classes.take_rows(train).counts.all()
        return bool(has_every_class and (np.diff(fold.sources) >= 0).all())

    def _by_shortcut(
        self,
        inner: Shortcut,
        fold: Transformed,
        data: Dataset,
        train: np.ndarray,
        test: np.ndarray,
        prefixes: np.ndarray,
    ) -> np.ndarray:
        order = np.argsort(fold.sources, kind="stable")
        values = np.concatenate([fold.train.T[order], fold.test.T[order]], axis=1)
        table = Table(values, frames.default_names(len(values)), {})
        both = np.concatenate([train, test])
        weights = None if data.weights is None else data.weights[both]
        made = Dataset(
            table, data.target.take_rows(both), False, Source(table.values.T), weights=weights
        )
        widths, spread = np.unique(fold.sources[order].searchsorted(prefixes), return_inverse=True)
        rows = np.arange(table.n_rows)
        return inner.split(made, rows[: len(train)], rows[len(train) :], widths)[spread]

    def _by_refitting(
        self, fold: Transformed, data: Dataset, train: np.ndarray, prefixes: np.ndarray
    ) -> np.ndarray:
        if self.allows_for_rounding or _is_plain_logistic(self.last):
            data = data.with_class_numbers()
        # Only our own models read more from y than its labels.
        is_own = isinstance(self.last, VersionedPickle)
        y = model_inputs(self.model, data)[1] if is_own else data.target.labels
        jobs = [(self.last, self.method, data, fold, k, y.take(train), train) for k in prefixes]
        return np.array(run_tasks(_refit_last_step, jobs, n_jobs=self.n_jobs, label="The curve"))


def _is_plain_logistic(model: Any) -> bool:
    """Its fits are so short that labels of text add a third, and no setting of it names a class."""
    return type(model) is LogisticRegression and model.class_weight is None


def _refit_last_step(
    model: Any, method: str, data: Dataset, fold: Transformed, k: int, y: Any, train: np.ndarray
) -> np.ndarray:
    seen, asked = fold.first(k)
    responses = fit_and_respond(model, data, train, seen, y, asked, [method])
    return checked_outputs(responses[method], method, data)


def _flattened(model: Any) -> list[Any]:
    if type(model) is not Pipeline:
        return [model]
    return [inner for _, step in active_steps(model) for inner in _flattened(step)]


def pipeline(
    shortcut_for: Callable[[Any, ShortcutQuery], Shortcut | None],
    model: Pipeline,
    query: ShortcutQuery,
) -> Shortcut | None:
    steps = _flattened(model)
    if len(steps) == 1 or not are_columnwise(steps[:-1], query.data):
        return None
    asks_for_weights = (request_of(step, "sample_weight") for step in steps[:-1])
    if query.data.weights is not None and any(asks_for_weights):
        return None  # here the steps are fitted without weights
    inner = None
    if all(map(gives_arrays, steps[:-1])):
        # A scaler's sums round differently in another layout, and the more so the more rows.
        is_encoded = type(steps[-2]) is TableEncoder
        error = _EPS if is_encoded else _EPS * max(16, query.data.table.n_rows / 8)
        inner = shortcut_for(steps[-1], query._replace(input_error=error))
    return _Pipeline(model, steps, inner, query)
