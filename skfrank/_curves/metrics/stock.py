"""scikit-learn's common metrics, for many prefixes and many resamples of the rows at once.

A metric is known by its function's identity, and by options that are all understood here.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn import metrics

from skfrank._curves.metrics.ranks import average_precision, roc_auc, roc_auc_of_many

Array = np.ndarray
_EPS = np.finfo(np.float64).eps


def _as_they_are(outputs: Array, truth: Array) -> Array:
    return outputs


class Formula(NamedTuple):
    """A metric in two steps, the first of which needs only some rows at a time.

    `truth` (rows,) holds the numbers, or each row's place among the sorted classes. A model's
    `outputs` are (prefixes, rows), with classes as such places, or (prefixes, rows, classes).
    `counts` (rows, draws) says how often each resample drew each row, times the row's weight.
    """

    methods: tuple[str, ...]  # of the model, whose output it can read
    total: Callable[[Array, Array, Array], Array]  # (condensed, truth, counts) -> (prefixes, draws)
    # (outputs, truth) -> (prefixes, rows, ...)
    condense: Callable[[Array, Array], Array] = _as_they_are


def find_formula(
    function: Any, options: Mapping[str, Any], classes: Array | None
) -> Formula | None:
    if classes is None:
        known = next((formula for stock, formula in _NUMERIC if stock is function), None)
        return None if options else known
    for stock, build, understood in _CLASSES:
        if stock is function and options.keys() <= understood:
            return build(classes.tolist(), **options)
    return None


def _mean(values: Array, truth: Array, counts: Array) -> Array:
    return np.asarray(values @ counts / counts.sum(axis=0))


# Numbers


def _squared_errors(predicted: Array, truth: Array) -> Array:
    return (predicted - truth) ** 2


def _absolute_errors(predicted: Array, truth: Array) -> Array:
    return np.abs(predicted - truth)


def _relative_errors(predicted: Array, truth: Array) -> Array:
    return np.abs(predicted - truth) / np.maximum(np.abs(truth), _EPS)


def _root_mean(values: Array, truth: Array, counts: Array) -> Array:
    return np.sqrt(_mean(values, truth, counts))


def _r2(squares: Array, truth: Array, counts: Array) -> Array:
    errors, sizes = squares @ counts, counts.sum(axis=0)
    spreads = (counts * (truth[:, None] - truth @ counts / sizes) ** 2).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.where(spreads > 0, 1 - errors / spreads, 0.0)
    return np.where(errors == 0, 1.0, scores)


_LABELS, _PROBA = ("predict",), ("predict_proba",)
_NUMERIC = [
    (metrics.r2_score, Formula(_LABELS, _r2, _squared_errors)),
    (metrics.mean_squared_error, Formula(_LABELS, _mean, _squared_errors)),
    (metrics.root_mean_squared_error, Formula(_LABELS, _root_mean, _squared_errors)),
    (metrics.mean_absolute_error, Formula(_LABELS, _mean, _absolute_errors)),
    (metrics.mean_absolute_percentage_error, Formula(_LABELS, _mean, _relative_errors)),
]


# Labels


class _Confusion(NamedTuple):
    """The margins and the diagonal of a confusion matrix, each (prefixes, classes, draws)."""

    actual: Array  # the same for every prefix, so its first axis has length 1
    predicted: Array
    correct: Array


def _by_class(labels: Array, included: Array, counts: Array, n_classes: int) -> Array:
    """The sum of `counts` over the `included` rows with each label; both are (prefixes, rows)."""
    n_prefixes, n_rows = labels.shape
    cells = (labels + n_classes * np.arange(n_prefixes)[:, None]).T.ravel()
    starts = np.arange(n_rows + 1) * n_prefixes
    shape = n_prefixes * n_classes, n_rows
    members = sparse.csc_array((included.T.ravel().astype(np.float64), cells, starts), shape)
    return np.asarray(members @ counts).reshape(n_prefixes, n_classes, -1)


def _from_confusion(
    score: Callable[[_Confusion], Array], n_classes: int, labels: Array, truth: Array, counts: Array
) -> Array:
    every = np.ones(labels.shape, bool)
    actual = _by_class(truth[None], every[:1], counts, n_classes)
    predicted = _by_class(labels, every, counts, n_classes)
    correct = _by_class(labels, labels == truth, counts, n_classes)
    return score(_Confusion(actual, predicted, correct))


def _ratio(top: Array, bottom: Array) -> Array:
    """0/0 is 0, as in scikit-learn by default."""
    return np.asarray(top / np.where(bottom > 0, bottom, 1))


def _precision(found: _Confusion) -> Array:
    return _ratio(found.correct, found.predicted)


def _recall(found: _Confusion) -> Array:
    return _ratio(found.correct, found.actual)


def _f1(found: _Confusion) -> Array:
    return _ratio(2 * found.correct, found.actual + found.predicted)


def _jaccard(found: _Confusion) -> Array:
    return _ratio(found.correct, found.actual + found.predicted - found.correct)


def _balanced_accuracy(found: _Confusion) -> Array:
    return np.asarray(_recall(found).sum(axis=1) / (found.actual > 0).sum(axis=1))


def _matthews(found: _Confusion) -> Array:
    actual, predicted, correct = found
    size = actual.sum(axis=1)
    together = correct.sum(axis=1) * size - (actual * predicted).sum(axis=1)

    def spread(margin: Array) -> Array:
        """Exactly 0 for one class, whatever rounding does to sums of weights."""
        return np.asarray(margin.sum(axis=1) ** 2 - (margin**2).sum(axis=1))

    spreads = spread(actual) * spread(predicted)
    return np.where(spreads > 0, _ratio(together, np.sqrt(np.abs(spreads))), 0.0)


def _averaged(
    by_class: Callable[[_Confusion], Array], average: str, positive: int, found: _Confusion
) -> Array:
    if average == "binary":
        return by_class(found)[:, positive]
    if average == "micro":
        return by_class(_Confusion(*(part.sum(axis=1, keepdims=True) for part in found)))[:, 0]
    weights = found.actual if average == "weighted" else found.actual + found.predicted > 0
    return np.asarray((by_class(found) * weights).sum(axis=1) / weights.sum(axis=1))


def _accuracy(classes: list[Any]) -> Formula:
    return Formula(_LABELS, _mean, np.equal)


def _whole(score: Callable[[_Confusion], Array], classes: list[Any]) -> Formula:
    return Formula(_LABELS, partial(_from_confusion, score, len(classes)))


def _by_average(
    by_class: Callable[[_Confusion], Array],
    classes: list[Any],
    average: Any = "binary",
    pos_label: Any = 1,
) -> Formula | None:
    if average in ("micro", "macro", "weighted"):
        return _whole(partial(_averaged, by_class, average, 0), classes)
    if average == "binary" and len(classes) == 2 and pos_label in classes:
        return _whole(partial(_averaged, by_class, average, classes.index(pos_label)), classes)
    return None


# Probabilities and decision functions


def _log_losses(proba: Array, truth: Array) -> Array:
    if proba.shape[2] == 2:  # a scorer hands on only the second column
        own = np.where(truth == 1, proba[:, :, 1], 1 - proba[:, :, 1])
    else:
        own = proba[:, np.arange(len(truth)), truth]
    return np.asarray(-np.log(np.clip(own, _EPS, 1 - _EPS)))


def _brier_losses(positive: int, proba: Array, truth: Array) -> Array:
    if proba.shape[2] == 2:
        return np.asarray((proba[:, :, positive] - (truth == positive)) ** 2)
    is_own = truth[:, None] == np.arange(proba.shape[2])
    return np.array([((shares - is_own) ** 2).sum(axis=1) for shares in proba])


def _decision_for(positive: int, outputs: Array, truth: Array) -> Array:
    """How far each row leans to the `positive` one of two classes."""
    if outputs.ndim == 3:
        return outputs[:, :, positive]
    return outputs if positive else -outputs


def _log_loss(classes: list[Any]) -> Formula:
    return Formula(_PROBA, _mean, _log_losses)


def _brier(classes: list[Any], pos_label: Any = None) -> Formula | None:
    if pos_label is not None and pos_label not in classes:
        return None
    positive = 1 if pos_label is None else classes.index(pos_label)
    return Formula(_PROBA, _mean, partial(_brier_losses, positive))


def _roc_auc(
    classes: list[Any], multi_class: str = "raise", average: Any = "macro"
) -> Formula | None:
    if len(classes) == 2:
        return Formula((*_PROBA, "decision_function"), roc_auc, partial(_decision_for, 1))
    if multi_class in ("ovr", "ovo") and average in ("macro", "weighted"):
        return Formula(
            _PROBA, partial(roc_auc_of_many, multi_class == "ovo", average == "weighted")
        )
    return None


def _average_precision(classes: list[Any], pos_label: Any = 1) -> Formula | None:
    if len(classes) != 2 or pos_label not in classes:
        return None
    positive = classes.index(pos_label)
    methods = *_PROBA, "decision_function"
    return Formula(methods, partial(average_precision, positive), partial(_decision_for, positive))


_AVERAGES = {"average", "pos_label"}
# scikit-learn's function, what builds its formula, and the options that this understands.
_CLASSES: list[tuple[Any, Callable[..., Formula | None], set[str]]] = [
    (metrics.accuracy_score, _accuracy, set()),
    (metrics.balanced_accuracy_score, partial(_whole, _balanced_accuracy), set()),
    (metrics.matthews_corrcoef, partial(_whole, _matthews), set()),
    (metrics.precision_score, partial(_by_average, _precision), _AVERAGES),
    (metrics.recall_score, partial(_by_average, _recall), _AVERAGES),
    (metrics.f1_score, partial(_by_average, _f1), _AVERAGES),
    (metrics.jaccard_score, partial(_by_average, _jaccard), _AVERAGES),
    (metrics.log_loss, _log_loss, set()),
    (metrics.brier_score_loss, _brier, {"pos_label"}),
    (metrics.roc_auc_score, _roc_auc, {"multi_class", "average"}),
    (metrics.average_precision_score, _average_precision, {"pos_label"}),
]
