"""The general engine: refit any model for every k. It is the definition of a curve."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import cross_val_score

from skfrank._curves.metrics import Metric, Responses
from skfrank._curves.metrics.errors import Measured, over_folds, pooled_by_formula, pooled_by_scorer
from skfrank._curves.task import CurveTask
from skfrank._folds import Fold
from skfrank._models.adapted import AdaptedModel, takes_outcomes
from skfrank._models.base import TableClassifier
from skfrank._models.coercion import for_columns_of, model_inputs, name_of
from skfrank._models.concordance import risk_of
from skfrank._models.metadata import fit_metadata, passing
from skfrank._runtime.progress import run_tasks
from skfrank._table import Dataset, frames
from skfrank._table.failure_hints import explaining_failure


def refit(task: CurveTask) -> Measured:
    data, prefixes = task.data, task.prefixes
    batches = task.folds.batches() if len(task.orders) == 1 else [[fold] for fold in task.folds]
    asked = task.methods if task.is_pooled else task.metric
    # k varies fastest, so that the first few jobs show the pace of the whole.
    jobs = [
        (task.model, data, task.order(number)[:k], batch, asked)
        for number, batch in enumerate(batches)
        for k in prefixes
    ]
    results = run_tasks(
        _respond_in_folds if task.is_pooled else _score_in_folds,
        jobs,
        n_jobs=task.n_jobs,
        label="The curve",
        advice=task.advice,
        weights=[len(job[3]) for job in jobs],
        show=task.progress,
    )
    by_prefix = [results[prefix :: len(prefixes)] for prefix in range(len(prefixes))]
    if not task.is_pooled:
        return over_folds(task.folds, np.array([np.concatenate(parts) for parts in by_prefix]))

    def responses_at(prefix: int) -> tuple[Responses, Dataset]:
        parts = by_prefix[prefix]
        joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        # A scorer that reads X is shown the columns in use, if all folds use the same.
        shows_X = len(task.orders) == 1 and not task.metric.is_made
        return joined, data.take_columns(task.order(0)[: prefixes[prefix]]) if shows_X else data

    if task.formula is not None and task.methods is not None:
        (method,) = task.methods
        outputs = [
            as_outputs(responses_at(at)[0][method], method, data) for at in range(len(prefixes))
        ]
        if all(each is not None for each in outputs):
            truth = data.target.truth[task.folds.tested_rows]
            return pooled_by_formula(
                task, task.formula, task.formula.condense(np.array(outputs), truth)
            )
    return pooled_by_scorer(task, responses_at)


def refitted_outputs(task: CurveTask) -> list[np.ndarray] | None:
    """For each fold, what a shortcut would give at the last prefix; None as in `as_outputs`."""
    assert task.methods is not None
    jobs = [
        (task.model, task.data, task.order(number), [fold], task.methods)
        for number, fold in enumerate(task.folds)
    ]
    (method,), found = task.methods, []
    for responses in run_tasks(_respond_in_folds, jobs, n_jobs=task.n_jobs, label="The refits"):
        response = responses[method]
        is_label = method == "predict" and not task.data.is_numeric
        outputs = as_outputs(response if is_label else response.astype(float), method, task.data)
        if outputs is None:
            return None
        found.append(outputs[None])
    return found


def as_outputs(response: np.ndarray, method: str, data: Dataset) -> np.ndarray | None:
    """A model's response as a `Formula` reads it; None if only the scorer can judge it."""
    if data.is_numeric or method != "predict":
        is_usual = response.dtype == np.float64 and response.ndim <= (1 if data.is_numeric else 2)
        return response if is_usual and np.isfinite(response).all() else None
    classes = np.sort(data.classes.classes)
    if response.ndim != 1 or (places := pd.Index(classes).get_indexer(response)).min() < 0:
        return None
    return np.asarray(places)


def _stand_in(model: Any, data: Dataset, train: np.ndarray) -> Any:
    """The model for a fold. Most other libraries' classifiers refuse to train on one class."""
    if data.is_numeric or isinstance(model, TableClassifier):
        return model
    return model if data.target.take_rows(train).varies else DummyClassifier()


def _score_in_folds(
    model: Any, data: Dataset, columns: np.ndarray, folds: list[Fold], metric: Metric
) -> np.ndarray:
    data = data.take_columns(columns)
    model = for_columns_of(model, data)
    X, y = model_inputs(model, data)
    if data.is_survival:  # the adapter makes each fold's own residuals
        model, y = AdaptedModel(model), data.survival.outcomes
    pairs = [(fold.train(data.table.n_rows), fold.test) for fold in folds]

    def score(used: Any, cv: list[tuple[np.ndarray, np.ndarray]], scorer: Any) -> np.ndarray:
        metadata = fit_metadata(used, data.groups, data.weights, data.time)
        with explaining_failure(name_of(model), data), passing(metadata):
            options = {"scoring": scorer, "params": metadata, "error_score": "raise", "n_jobs": 1}
            return np.asarray(cross_val_score(used, X, y, cv=cv, **options))

    models = [_stand_in(model, data, train) for train, _ in pairs]
    if data.weights is None and all(each is model for each in models):
        return score(model, pairs, metric.scorer)
    scores = []
    for used, (train, test) in zip(models, pairs, strict=True):
        # cross_val_score would not hand the weights to every kind of scorer.
        scorer = partial(_score_with_weights, metric.scorer, metric.weights_of(data, test))
        scores.append(score(used, [(train, test)], scorer))
    return np.concatenate(scores)


def _score_with_weights(scorer: Any, weights: np.ndarray | None, *given: Any) -> Any:
    return scorer(*given) if weights is None else scorer(*given, sample_weight=weights)


def _respond_in_folds(
    model: Any, data: Dataset, columns: np.ndarray, folds: list[Fold], methods: list[str]
) -> Responses:
    """What refitted models say of their test rows."""
    data = data.take_columns(columns)
    model = for_columns_of(model, data)
    X, y = model_inputs(model, data)
    parts = [
        respond_in_fold(model, data, X, y, fold.train(data.table.n_rows), fold.test, methods)
        for fold in folds
    ]
    return {method: np.concatenate([part[method] for part in parts]) for method in methods}


def respond_in_fold(
    model: Any,
    data: Dataset,
    X: Any,
    y: Any,
    train: np.ndarray,
    test: np.ndarray,
    methods: list[str],
) -> Responses:
    seen, asked = frames.take_rows(X, train), frames.take_rows(X, test)
    return fit_and_respond(model, data, train, seen, y.take(train), asked, methods)


def fit_and_respond(
    model: Any, data: Dataset, train: np.ndarray, X: Any, y: Any, asked: Any, methods: list[str]
) -> Responses:
    """Fit a clone on X and y, which stand for the `train` rows of `data`; then ask it."""
    fitted = clone(_stand_in(model, data, train))
    if data.is_survival and not takes_outcomes(model):
        y = data.target.take_rows(train).labels
    metadata = fit_metadata(fitted, data.groups, data.weights, data.time)
    with explaining_failure(name_of(model), data), passing(metadata):
        fitted.fit(X, y, **{name: values[train] for name, values in metadata.items()})
        return {method: _respond(fitted, method, asked, data) for method in methods}


def _respond(model: Any, method: str, X: Any, data: Dataset) -> np.ndarray:
    """`model.method(X)`, where a class that the model never saw is as unlikely as can be."""
    if data.is_survival:
        return risk_of(model, X)
    if method == "predict" or len(model.classes_) == data.classes.n_classes:
        return np.asarray(getattr(model, method)(X))
    classes = np.sort(data.classes.classes)
    output = getattr(model, method)(X) if len(model.classes_) > 1 else model.predict_proba(X)
    if output.ndim == 1:
        output = np.column_stack([-output, output])
    full = np.full((len(output), len(classes)), 0.0 if method == "predict_proba" else -1e300)
    full[:, np.searchsorted(classes, model.classes_)] = output
    return full[:, 1] - full[:, 0] if method == "decision_function" and len(classes) == 2 else full
