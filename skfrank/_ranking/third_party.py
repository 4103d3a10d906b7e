"""Reading a ranking out of other libraries' functions and estimators."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline

from skfrank._base import listing
from skfrank._ranking.result import Ranking
from skfrank._table import Dataset, frames

_ATTRIBUTES = ("scores_", "ranking_", "feature_importances_", "coef_")


def is_fitted(estimator: Any) -> bool:
    if hasattr(estimator, "__sklearn_is_fitted__"):
        return bool(estimator.__sklearn_is_fitted__())
    return any(name.endswith("_") and not name.startswith("_") for name in vars(estimator))


def from_result(result: Any, data: Dataset, label: str) -> Ranking:
    """From scores, (scores, p-values), or names with their scores."""
    names = data.table.names
    if isinstance(result, Ranking):
        return result._applied_to(data)
    if isinstance(result, Mapping) or (
        isinstance(result, pd.Series) and all(isinstance(key, str) for key in result.index)
    ):
        result = result.items()
    if not isinstance(result, np.ndarray | pd.Series) and np.iterable(result):
        result = list(result)
        if result and all(_is_pair(item) for item in result):
            scored = frames.find_columns([name for name, _ in result], names, f"The ranker {label}")
            scores = np.full(len(names), np.nan)
            scores[scored] = [score for _, score in result]
            result = scores
        elif len(result) == 2 and np.ndim(result[0]) == 1:
            result = result[0]
    return Ranking(_as_scores(result, len(names), label), names, ranker=label, named=data.named)


def _is_pair(item: Any) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], str)


def _as_scores(result: Any, n_columns: int, label: str) -> np.ndarray:
    try:
        scores = np.array(result, dtype=np.float64)
    except (TypeError, ValueError):
        scores = np.empty(0)
    if scores.shape != (n_columns,):
        raise ValueError(
            f"The ranker {label} must give one score for each of the {n_columns} columns, "
            f"(scores, p-values), or (name, score) pairs; it gave {result!r:.80}."
        )
    return scores


def from_estimator(estimator: Any, label: str) -> Ranking:
    """From a fitted estimator, in terms of the columns that it was fitted on."""
    if hasattr(estimator, "get_ranking"):
        return estimator.get_ranking()
    if isinstance(estimator, Pipeline):
        ranking = from_estimator(estimator[-1], label)
        places = _trace_columns(estimator, len(ranking._columns), label)
        sources = np.full(len(ranking._columns), -1)
        sources[places] = np.arange(len(places))
        order = sources[ranking.order]
        return ranking._replace(
            scores=ranking._scores[places],
            columns=_fitted_names(estimator, len(places)),
            named=hasattr(estimator, "feature_names_in_"),
            order=order[order >= 0],
            fingerprint=None,
        )
    attribute, scores = _merits(estimator, label)
    names = _fitted_names(estimator, len(scores))
    return Ranking(
        _as_scores(scores, len(names), label),
        names,
        ranker=label,
        named=hasattr(estimator, "feature_names_in_"),
        order_only=attribute == "ranking_",
    )


def support(selector: Any, label: str) -> np.ndarray:
    """Which input columns a fitted selector keeps, or a Pipeline that ends in one."""
    last = selector[-1] if isinstance(selector, Pipeline) else selector
    if not hasattr(last, "get_support"):
        raise ValueError(f"{label} does not say which columns it keeps. Use a SelectorMixin.")
    kept = np.asarray(last.get_support())
    return kept if last is selector else kept[_trace_columns(selector, len(kept), label)]


def _fitted_names(estimator: Any, width: int) -> np.ndarray:
    names = getattr(estimator, "feature_names_in_", None)
    return (
        frames.default_names(getattr(estimator, "n_features_in_", width))
        if names is None
        else names
    )


def _merits(estimator: Any, label: str) -> tuple[str, np.ndarray]:
    # SelectFromModel and searches keep what they learn on an inner estimator.
    inner = [getattr(estimator, name, None) for name in ("estimator_", "best_estimator_")]
    for holder in (estimator, *inner):
        for attribute in _ATTRIBUTES:
            try:
                found = getattr(holder, attribute, None)
            except NotFittedError:
                continue
            if found is None or isinstance(found, Mapping):  # LogisticRegressionCV's scores_
                continue
            found = np.asarray(found.toarray() if sparse.issparse(found) else found, np.float64)
            if attribute == "coef_":
                return attribute, np.abs(np.atleast_2d(found)).sum(axis=0)
            if found.ndim == 1:
                return attribute, found.max() + 1 - found if attribute == "ranking_" else found
    raise ValueError(
        f"{label} cannot be a ranker: after fit it has none of {listing(_ATTRIBUTES)}. "
        "Use a score function, a selector, a forest or a linear model."
    )


def _trace_columns(pipeline: Pipeline, width: int, label: str) -> np.ndarray:
    """Where each input column stands among the `width` that reach a Pipeline's last step."""
    names = _fitted_names(pipeline, width)
    try:
        reached = list(pipeline[:-1].get_feature_names_out() if len(pipeline) > 1 else names)
    except AttributeError:  # a step that does not name its output
        reached = list(names) if width == len(names) else []
    wanted = set(names)
    place = {
        name if name in wanted else name.partition("__")[2]: position
        for position, name in enumerate(reached)
    }
    if lost := [name for name in names if name not in place]:
        raise ValueError(
            f"The ranker {label} does not give one score for each column: {listing(lost)} are "
            "split or dropped before its last step. Encode one column to one, as "
            "OrdinalEncoder does."
        )
    return np.array([place[name] for name in names])
