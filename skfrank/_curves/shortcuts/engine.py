"""Running a shortcut over the folds, and scoring what it predicts."""

from collections.abc import Generator, Iterable
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from skfrank._base import NOISE
from skfrank._curves.metrics import Responses
from skfrank._curves.metrics.errors import Measured, over_folds, pooled_by_formula, pooled_by_scorer
from skfrank._curves.shortcuts.near_ties import settle_near_ties, with_ties_merged
from skfrank._curves.shortcuts.protocol import Shortcut, ShortcutQuery
from skfrank._curves.shortcuts.registry import SHORTCUTS, shortcut_for
from skfrank._curves.task import CurveTask
from skfrank._folds import Fold
from skfrank._models.adapted import takes_outcomes
from skfrank._models.coercion import table_reader
from skfrank._models.column_params import column_params
from skfrank._runtime.progress import track_progress
from skfrank._table import Dataset
from skfrank._table.plain_numbers import has_coarse_floats

_PASS_CELLS = 30_000_000  # probabilities that are held at once; 240 MB


def find_shortcut(task: CurveTask) -> Shortcut | None:
    """The model's shortcut, if it has one that covers this task."""
    data, folds = task.data, task.folds
    if not task.metric.is_made or len(task.methods or ()) != 1 or column_params(task.model):
        return None
    if _method(task) == "predict_log_proba":
        return None
    fewest = folds.fewest_training_rows(data.table.n_rows)
    used = np.unique(np.concatenate([order[: task.prefixes[-1]] for order in task.orders]))
    if len(used) < data.table.n_columns:
        data = data.take_columns(used)
    query = ShortcutQuery(_method(task), data, fewest, task.n_jobs)
    if data.is_survival and takes_outcomes(task.model):
        return None
    shortcut = shortcut_for(task.model, query)
    if shortcut is not None and data.is_survival:  # each row that is left out changes the residuals
        shortcut.holds_out_rows = False
    return shortcut


def float32_advice(model: Any, data: Dataset) -> str:
    """The shortcuts of scikit-learn's models cover float32 less well, or not at all."""
    is_affected = type(model) in SHORTCUTS and table_reader(model) is None
    return "cast to float64" if is_affected and has_coarse_floats(data) else ""


def run_shortcut(task: CurveTask, shortcut: Shortcut) -> Measured:
    with closing(_passes(task, shortcut)) as passes:
        return score_passes(task, passes, shortcut.is_one_pass)


def outputs_by_fold(task: CurveTask, shortcut: Shortcut) -> list[np.ndarray]:
    """What `run_shortcut` would score."""
    found: dict[int, np.ndarray] = {}
    for numbers, outputs in _passes(task, shortcut):
        found |= zip(numbers, np.split(outputs, len(numbers), axis=1), strict=True)
    return [found[number] for number in range(len(found))]


def score_passes(
    task: CurveTask, passes: Iterable[tuple[list[int], np.ndarray]], has_rounding: bool = False
) -> Measured:
    """Each pass gives some folds' numbers, and the outputs for their test rows."""
    if task.folds.single_rows is None:
        folds = list(task.folds)
        scores = [_score_fold(task, folds[number], outputs) for (number,), outputs in passes]
        return over_folds(task.folds, np.column_stack(scores))
    rows, formula, whole = task.folds.single_rows, task.formula, None
    truth = task.data.target.truth[rows]
    for numbers, outputs in passes:
        if formula is not None:
            outputs = formula.condense(outputs, truth[numbers])
        if whole is None:
            whole = np.empty((len(outputs), len(rows), *outputs.shape[2:]), outputs.dtype)
        whole[:, numbers] = outputs
    assert whole is not None
    if _method(task) == "decision_function" and has_rounding:
        for decisions in whole:  # equal rows that were held out in different folds tie too
            decisions[:] = with_ties_merged(decisions, NOISE * np.ptp(decisions))
    if formula is not None:
        if task.is_pooled:
            return pooled_by_formula(task, formula, whole)
        return over_folds(task.folds, task.metric.sign * whole)
    if task.is_pooled:
        return pooled_by_scorer(task, lambda at: (_as_responses(task, whole[at]), task.data))
    scores = [_score_fold(task, fold, whole[:, [number]]) for number, fold in enumerate(task.folds)]
    return over_folds(task.folds, np.column_stack(scores))


def _method(task: CurveTask) -> str:
    assert task.methods is not None
    return task.methods[0]


class _Batch(NamedTuple):
    folds: list[int]
    is_mixed: bool = False  # whether their orders differ, though not in length


def _batches(task: CurveTask, shortcut: Shortcut) -> list[_Batch]:
    """Folds that leave one row out of the same order go together."""
    n_folds = len(task.folds)
    if not (task.folds.leave_one_out and shortcut.holds_out_rows):
        return [_Batch([number]) for number in range(n_folds)]
    by_order: dict[bytes, list[int]] = {}
    if len(task.orders) == 1:
        by_order[b""] = list(range(n_folds))
    else:  # one row seldom changes a ranking
        for number in range(n_folds):
            by_order.setdefault(task.order(number).tobytes(), []).append(number)
    whole: list[_Batch] = []
    by_length: dict[int, list[int]] = {}
    for key, folds in sorted(by_order.items()):  # so that like orders are neighbours
        if len(by_order) == 1 or len(folds) >= shortcut.fewest_sharing:
            whole.append(_Batch(folds))
        else:
            by_length.setdefault(len(key), []).extend(folds)
    whole += [_Batch(folds, is_mixed=True) for folds in by_length.values()]
    size = n_folds
    if _method(task) == "predict_proba":
        size = max(1, _PASS_CELLS // (len(task.prefixes) * task.data.classes.n_classes))
    return [
        _Batch(folds[first : first + size], is_mixed)
        for folds, is_mixed in whole
        for first in range(0, len(folds), size)
    ]


def _passes(
    task: CurveTask, shortcut: Shortcut
) -> Generator[tuple[list[int], np.ndarray], None, None]:
    """Some folds' numbers, and the outputs for their test rows, until all folds are done."""
    batches = _batches(task, shortcut)
    ranked: tuple[np.ndarray, Dataset] | None = None
    sizes = [len(batch.folds) for batch in batches]
    with track_progress(sizes, "The curve", task.advice, task.progress) as progress:
        for folds, is_mixed in batches:
            order = task.order(folds[0])
            prefixes, spread = np.unique(np.minimum(task.prefixes, len(order)), return_inverse=True)
            if is_mixed:
                outputs = _predict_by_orders(task, shortcut, folds, prefixes)
            else:
                if ranked is None or not np.array_equal(order, ranked[0]):
                    is_whole = np.array_equal(order, np.arange(task.data.table.n_columns))
                    ranked = order, task.data if is_whole else task.data.take_columns(order)
                outputs = _predict(task, shortcut, ranked[1], folds, prefixes)
            yield folds, outputs if len(prefixes) == len(spread) else outputs[spread]
            progress.step()


def _predict(
    task: CurveTask, shortcut: Shortcut, data: Dataset, batch: list[int], prefixes: np.ndarray
) -> np.ndarray:
    folds = task.folds
    if folds.leave_one_out and shortcut.holds_out_rows:
        train, test = None, folds.tested_rows[batch]
        outputs = shortcut.leave_one_out(data, test, prefixes)
    else:
        fold = Fold(folds.tests[batch[0]], folds.trains[batch[0]])
        train, test = fold.train(data.table.n_rows), fold.test
        data = data.with_residuals_of(train) if data.is_survival else data
        outputs = shortcut.split(data, train, test, prefixes)
    if shortcut.allows_for_rounding:
        data = data.with_class_numbers()
    settle_near_ties(outputs, task.model, _method(task), data, train, test, prefixes, task.advice)
    return outputs


def _predict_by_orders(
    task: CurveTask, shortcut: Any, batch: list[int], prefixes: np.ndarray
) -> np.ndarray:
    orders = np.array([task.order(number) for number in batch])
    is_used = np.bincount(orders.ravel()) > 0
    data, rows = task.data.take_columns(np.flatnonzero(is_used)), task.folds.tested_rows[batch]
    places = np.cumsum(is_used, dtype=np.int64) - 1
    return np.asarray(shortcut.leave_one_out(data, rows, prefixes, orders=places[orders]))


def _as_responses(task: CurveTask, outputs: np.ndarray) -> Responses:
    """One prefix's outputs as the model would have given them."""
    method, classes = _method(task), task.metric.classes
    return {method: classes[outputs] if method == "predict" and classes is not None else outputs}


def _score_fold(task: CurveTask, fold: Fold, outputs: np.ndarray) -> np.ndarray:
    data, metric, method = task.data, task.metric, _method(task)
    truth, classes = data.target.truth[fold.test], metric.classes
    # What scikit-learn makes of a fold that lacks a class, or of R² on one number, is its own.
    if classes is None or method == "predict":
        is_usual = (truth != truth[0]).any() or metric.is_mean_over_rows
    else:
        tested = np.bincount(truth, minlength=len(classes))
        if fold.listed_train is None:
            trained = np.flatnonzero(
                np.bincount(data.target.as_numbers, None, len(classes)) > tested
            )
        else:
            trained = np.unique(data.target.as_numbers[fold.listed_train])
        is_usual = len(trained) == np.count_nonzero(tested) == len(classes)
        classes = classes[trained]
        if outputs.ndim == 3 and not is_usual:
            outputs = outputs[:, :, trained]
            if method == "decision_function" and len(trained) == 2:
                outputs = outputs[:, :, 1]
    if task.formula is not None and is_usual:
        weights = metric.weights_of(data, fold.test)
        once = np.ones((len(truth), 1)) if weights is None else (weights / weights.max())[:, None]
        condensed = task.formula.condense(outputs, truth)
        return np.asarray(metric.sign * task.formula.total(condensed, truth, once)[:, 0])
    scores = np.empty(len(outputs))
    with track_progress([1] * len(scores), "Scoring", task.advice) as progress:
        for at in range(len(scores)):
            scores[at] = metric.score(_as_responses(task, outputs[at]), classes, data, fold.test)
            progress.step()
    return scores
