"""The general engine: refit any classifier for every k. It is the definition of a curve."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import cross_val_score

from skfrank._curves.folds import Fold
from skfrank._curves.metrics import Responses, mean_and_error
from skfrank._curves.task import ADVICE, CurveTask
from skfrank._models.base import TableClassifier
from skfrank._runtime.progress import run_tasks
from skfrank._table import Dataset, frames
from skfrank._table.failure_hints import explaining_failure


def _inputs(estimator: Any, data: Dataset) -> tuple[Any, Any]:
    if isinstance(estimator, TableClassifier):
        return data.declared(type(estimator).__name__)
    return data.X, data.y


def _is_lone(estimator: Any, data: Dataset, train: np.ndarray) -> bool:
    """Whether a fold trains on one class, which most other libraries' classifiers refuse."""
    return not isinstance(estimator, TableClassifier) and np.ptp(data.classes.codes[train]) == 0


def _score_folds(
    estimator: Any, data: Dataset, columns: np.ndarray, folds: list[Fold], scorer: Any
) -> np.ndarray:
    data = data.take_columns(columns)
    X, y = _inputs(estimator, data)
    pairs = [(fold.train(data.table.n_rows), fold.test) for fold in folds]
    lone = np.array([_is_lone(estimator, data, train) for train, _ in pairs])
    scores = np.empty(len(folds))
    for model, chosen in ((estimator, ~lone), (DummyClassifier(), lone)):
        if chosen.any():
            cv = [pairs[index] for index in np.flatnonzero(chosen)]
            with explaining_failure(type(estimator).__name__, data):
                scores[chosen] = cross_val_score(
                    model, X, y, cv=cv, scoring=scorer, error_score="raise", n_jobs=1
                )
    return scores


def _respond_folds(
    estimator: Any, data: Dataset, columns: np.ndarray, folds: list[Fold], methods: list[str]
) -> Responses:
    """What refitted models say of their test rows, with a column for every class."""
    data = data.take_columns(columns)
    X, y = _inputs(estimator, data)
    classes = np.sort(data.classes.classes)
    outputs: dict[str, list[np.ndarray]] = {method: [] for method in methods}
    for fold in folds:
        train = fold.train(data.table.n_rows)
        model = DummyClassifier() if _is_lone(estimator, data, train) else clone(estimator)
        with explaining_failure(type(estimator).__name__, data):
            model.fit(frames.take_rows(X, train), y.take(train))
            for method in methods:
                outputs[method].append(
                    respond(model, method, frames.take_rows(X, fold.test), classes)
                )
    return {method: np.concatenate(parts) for method, parts in outputs.items()}


def respond(model: Any, method: str, X: Any, classes: np.ndarray) -> np.ndarray:
    """`model.method(X)`, where a class that the model never saw is as unlikely as can be."""
    if method == "predict" or len(model.classes_) == len(classes):
        return np.asarray(getattr(model, method)(X))
    output = getattr(model, method)(X) if len(model.classes_) > 1 else model.predict_proba(X)
    if output.ndim == 1:
        output = np.column_stack([-output, output])
    full = np.full((len(output), len(classes)), 0.0 if method == "predict_proba" else -1e300)
    full[:, np.searchsorted(classes, model.classes_)] = output
    return full[:, 1] - full[:, 0] if method == "decision_function" and len(classes) == 2 else full


def run_general(task: CurveTask, methods: list[str] | None) -> tuple[np.ndarray, np.ndarray]:
    """Scores and standard errors. `methods` are those that the scorer reads."""
    data, prefixes = task.data, task.prefixes
    pooled = task.pooled and methods is not None
    batches = task.folds.batches() if len(task.orders) == 1 else [[fold] for fold in task.folds]
    asked = methods if pooled else task.metric.scorer
    # k varies fastest, so that the first few tasks show the pace of the whole.
    tasks = [
        (task.estimator, data, task.order(number)[:k], batch, asked)
        for number, batch in enumerate(batches)
        for k in prefixes
    ]
    results = run_tasks(
        _respond_folds if pooled else _score_folds,
        tasks,
        n_jobs=task.n_jobs,
        label="The curve",
        advice=ADVICE,
        weights=[len(task[3]) for task in tasks],
        show=task.progress,
    )
    by_prefix = [results[prefix :: len(prefixes)] for prefix in range(len(prefixes))]
    if not pooled:
        return mean_and_error(np.array([np.concatenate(parts) for parts in by_prefix]))

    def responses_at(prefix: int) -> tuple[Responses, Dataset]:
        parts = by_prefix[prefix]
        joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        # A scorer that reads X is shown the columns in use, if all folds use the same.
        shared = len(task.orders) == 1
        return joined, data.take_columns(task.order(0)[: prefixes[prefix]]) if shared else data

    rows = np.concatenate(task.folds.tests)
    return task.metric.pooled(responses_at, len(prefixes), data.classes, rows, task.seed)
