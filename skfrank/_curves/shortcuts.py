"""The fast engine: all prefixes in one pass, with the general engine's predictions."""

from collections.abc import Generator
from contextlib import closing
from typing import Any, Protocol

import numpy as np

from skfrank._base import is_ours
from skfrank._curves.folds import Fold
from skfrank._curves.metrics import Responses, mean_and_error
from skfrank._curves.task import ADVICE, CurveTask
from skfrank._models.base import Predictions, TableClassifier
from skfrank._models.bayes import prefixes as bayes
from skfrank._models.borrowed import borrowed_shortcut
from skfrank._models.c45 import prefixes as c45
from skfrank._models.c45.estimator import C45Classifier, options_of
from skfrank._models.neighbors import prefixes as neighbors
from skfrank._models.neighbors.estimator import NearestNeighborClassifier
from skfrank._runtime.progress import track_progress
from skfrank._table import Dataset


class Shortcut(Protocol):
    """Predicts with the first k of `data`'s columns, for each k in `prefixes`."""

    def split(
        self, data: Dataset, train: np.ndarray, test: np.ndarray, prefixes: np.ndarray
    ) -> Predictions: ...

    def leave_one_out(
        self, data: Dataset, rows: np.ndarray, prefixes: np.ndarray
    ) -> Predictions: ...


class _Own:
    def __init__(self, estimator: TableClassifier, proba: bool, n_jobs: int | None) -> None:
        self.name, self.settings = type(estimator).__name__, (proba, n_jobs)
        self.module: Any = bayes
        self.options: dict[str, Any] = {}
        if isinstance(estimator, C45Classifier):
            self.module, self.options = c45, {"options": options_of(estimator)}
        elif isinstance(estimator, NearestNeighborClassifier):
            self.module, self.options = neighbors, {"n_neighbors": estimator.n_neighbors}

    def split(
        self, data: Dataset, train: np.ndarray, test: np.ndarray, prefixes: np.ndarray
    ) -> Predictions:
        table = data.table.dense(self.name)
        sides = table.take_rows(train), data.target.take_rows(train), table.take_rows(test)
        return self.module.predict_split(*sides, prefixes, *self.settings, **self.options)

    def leave_one_out(self, data: Dataset, rows: np.ndarray, prefixes: np.ndarray) -> Predictions:
        table = data.table.dense(self.name)
        return self.module.predict_held_out(
            table, data.target, rows, prefixes, *self.settings, **self.options
        )


def find_shortcut(task: CurveTask, methods: list[str] | None) -> Shortcut | None:
    """The classifier's shortcut, if it has one that covers this task."""
    if not task.metric.is_stock or methods not in (["predict"], ["predict_proba"]):
        return None
    proba = methods == ["predict_proba"]
    if isinstance(task.estimator, TableClassifier):
        return _Own(task.estimator, proba, task.n_jobs) if is_ours(task.estimator) else None
    n_rows = task.data.table.n_rows
    fewest = min(n_rows - len(test) if train is None else len(train) for test, train in task.folds)
    used = np.unique(np.concatenate([order[: task.prefixes[-1]] for order in task.orders]))
    return borrowed_shortcut(task.estimator, task.data, used, fewest, proba, task.n_jobs)


def _passes(
    task: CurveTask, shortcut: Shortcut
) -> Generator[tuple[np.ndarray, Predictions], None, None]:
    """Some folds' numbers, and the predictions for their test rows, until all folds are done."""
    folds, n_rows = task.folds, task.data.table.n_rows
    batches = [[number] for number in range(len(folds))]
    if folds.leave_one_out and len(task.orders) == 1:
        batches = [list(range(len(folds)))]
    elif folds.leave_one_out:  # one row seldom changes a ranking, so folds share passes
        by_order: dict[bytes, list[int]] = {}
        for number in range(len(folds)):
            by_order.setdefault(task.order(number).tobytes(), []).append(number)
        batches = list(by_order.values())
    listed = [] if folds.leave_one_out else list(folds)
    with track_progress(
        [len(batch) for batch in batches], "The curve", ADVICE, task.progress
    ) as progress:
        for batch in batches:
            order = task.order(batch[0])
            data = task.data.take_columns(order)
            prefixes, spread = np.unique(np.minimum(task.prefixes, len(order)), return_inverse=True)
            if listed:
                fold = listed[batch[0]]
                found = shortcut.split(data, fold.train(n_rows), fold.test, prefixes)
            else:
                found = shortcut.leave_one_out(data, np.asarray(folds.tests)[batch, 0], prefixes)
            if len(prefixes) < len(spread):
                found = Predictions(*(part[spread] if len(part) else part for part in found))
            yield np.array(batch), found
            progress.step()


def _responses(found: Predictions, prefix: int, data: Dataset, order: np.ndarray) -> Responses:
    if len(found.proba):
        return {"predict_proba": found.proba[prefix][:, order]}
    return {"predict": data.classes.classes[found.codes[prefix]]}


def run_shortcut(task: CurveTask, shortcut: Shortcut, proba: bool) -> tuple[np.ndarray, np.ndarray]:
    """Scores and standard errors."""
    data, target, metric = task.data, task.data.classes, task.metric
    n_prefixes, rows = len(task.prefixes), task.folds.single_rows
    with closing(_passes(task, shortcut)) as passes:
        if rows is None:
            folds = list(task.folds)
            scores = [_score_fold(task, folds[number], found) for (number,), found in passes]
            return mean_and_error(np.column_stack(scores))
        whole = Predictions.empty(n_prefixes, len(rows), target.n_classes, proba)
        for numbers, found in passes:
            whole.codes[:, numbers] = found.codes
            if proba:
                whole.proba[:, numbers] = found.proba
    if metric.is_accuracy:
        return mean_and_error(whole.codes == target.codes[rows])
    order = target.sorted_codes()
    return metric.pooled(
        lambda prefix: (_responses(whole, prefix, data, order), data),
        n_prefixes,
        target,
        rows,
        task.seed,
    )


def _score_fold(task: CurveTask, fold: Fold, found: Predictions) -> np.ndarray:
    data, target = task.data, task.data.classes
    if task.metric.is_accuracy:
        return np.asarray((found.codes == target.codes[fold.test]).mean(axis=1))
    order = target.take_rows(fold.train(data.table.n_rows)).sorted_codes()
    scores = np.empty(len(task.prefixes))
    with track_progress([1] * len(scores), "Scoring", ADVICE) as progress:
        for prefix in range(len(scores)):
            responses = _responses(found, prefix, data, order)
            scores[prefix] = task.metric.score(responses, target.classes[order], data, fold.test)
            progress.step()
    return scores
