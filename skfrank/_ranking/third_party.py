"""Reading a ranking out of a function's result, or out of a fitted estimator."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skfrank._base import NOISE, VersionedPickle, listing, muted
from skfrank._models.adapted import AdaptedModel, seeded
from skfrank._models.boosters import library_of
from skfrank._models.coercion import for_columns_of, model_inputs, name_of
from skfrank._models.estimators import active_steps, is_sampler, tell_target_type
from skfrank._models.metadata import fit_metadata, passing
from skfrank._ranking.coefficients import block_scores
from skfrank._ranking.protocol import selector_parts
from skfrank._ranking.record import RankingRecord
from skfrank._ranking.result import Ranking, record_of
from skfrank._scores.ordering import best_first, order_scores
from skfrank._table import Dataset, frames
from skfrank._table.failure_hints import explaining_failure

ATTRIBUTES = ("scores_", "ranking_", "feature_importances_", "coef_")


def is_fitted(estimator: Any) -> bool:
    if hasattr(estimator, "__sklearn_is_fitted__"):
        return bool(estimator.__sklearn_is_fitted__())
    if library_of(estimator):  # CatBoost
        return bool(estimator.is_fitted())
    return any(name.endswith("_") and not name.startswith("_") for name in vars(estimator))


def thawed(estimator: Any) -> Any:
    return thawed(estimator.estimator) if isinstance(estimator, FrozenEstimator) else estimator


def last_step(estimator: Any) -> Any:
    estimator = thawed(estimator)
    return last_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def leading_steps(pipeline: Pipeline) -> list[Any]:
    """The steps that transform the columns before the last one sees them."""
    return [step for _, step in active_steps(pipeline)[:-1] if not is_sampler(step)]


def fit_copy(estimator: Any, data: Dataset, seed: Any) -> Any:
    """A seeded copy of an estimator, fitted on the user's own columns."""
    data, label = data.with_plain_labels(), name_of(last_step(estimator))
    estimator = for_columns_of(seeded(estimator, seed), data)
    tell_target_type(estimator, "numeric" if data.is_numeric else "classes")
    is_own = isinstance(estimator, VersionedPickle) and not isinstance(estimator, AdaptedModel)
    if not is_own:  # a scaler would learn from such rows
        data = data.without_weightless_rows()
    X, y = model_inputs(estimator, data)
    if is_own and not data.table.is_sparse:
        # A subclass of a selector should know every category and class, as its parent does.
        X, y = data.declared(label)
    if data.is_survival and selector_parts(last_step(estimator)):
        y = data.survival.outcomes
    metadata = fit_metadata(estimator, data.groups, data.weights, data.time)
    with explaining_failure(f"The ranker {label}", data), passing(metadata):
        estimator.fit(X, y, **metadata)
    return estimator


def from_result(result: Any, data: Dataset, label: str) -> RankingRecord:
    """From scores, (scores, p-values), names with their scores, or names in order."""
    names, pvalues = data.table.names, None
    if isinstance(result, Ranking):
        return record_of(result).applied_to(data)
    if isinstance(result, Mapping) or (
        isinstance(result, pd.Series) and all(isinstance(key, str) for key in result.index)
    ):
        result = result.items()
    is_text = getattr(getattr(result, "dtype", None), "kind", "") in tuple("OUT")
    is_numbers = isinstance(result, np.ndarray | pd.Series) and not is_text
    if np.iterable(result) and not is_numbers and not isinstance(result, str):
        result = list(result)
        if result and all(isinstance(item, str) for item in result):
            return RankingRecord.in_order(result, data, label, f"The ranker {label}")
        if result and all(_is_pair(item) for item in result):
            scored = frames.find_columns([name for name, _ in result], names, f"The ranker {label}")
            scores = np.full(len(names), np.nan)
            scores[scored] = [score for _, score in result]
            result = scores
        elif len(result) == 2 and np.ndim(result[0]) == 1:
            result, pvalues = result[0], _as_pvalues(result[1], len(names))
    return RankingRecord.of(_as_scores(result, len(names), label), data, label, pvalues=pvalues)


def _as_pvalues(given: Any, n_columns: int) -> np.ndarray | None:
    """None for whatever cannot be p-values, since a function may return anything beside scores."""
    try:
        pvalues = np.array(given, dtype=np.float64)
    except (TypeError, ValueError):
        return None
    if pvalues.shape != (n_columns,) or ((pvalues < 0) | (pvalues > 1 + NOISE)).any():
        return None
    return np.minimum(pvalues, 1.0)


def looks_like_an_order(result: Any) -> bool:
    """Whether a function's result is what `argsort` gives."""
    if not isinstance(result, np.ndarray | list | tuple | pd.Series | pd.Index) or len(result) < 2:
        return False
    is_whole = all(isinstance(each, int | np.integer) for each in result)
    is_whole = is_whole and not any(isinstance(each, bool) for each in result)
    return is_whole and bool(np.array_equal(np.sort(result), np.arange(len(result))))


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
            f"(scores, p-values), (name, score) pairs, or names in order; it gave {result!r:.80}."
        )
    return scores


def ranking_of(fitted: Any, label: str, data: Dataset, is_fixed: bool) -> RankingRecord | None:
    """In terms of the columns that an estimator was fitted on; None if it shows no ranking.

    Unless it `is_fixed`, `fit_copy` has fitted it on `data`.
    """
    ranking = _as_it_shows(fitted, label, data)
    return ranking and _by_contributions(ranking, thawed(fitted), data, is_fixed)


def _as_it_shows(fitted: Any, label: str, data: Dataset) -> RankingRecord | None:
    fitted = thawed(fitted)
    if (parts := selector_parts(fitted)) and parts.fitted:
        return parts.fitted.ranking
    if isinstance(fitted, Pipeline):
        last = _as_it_shows(fitted[-1], label, data)
        return last and _traced_back(last, fitted, label)
    if (found := _merits(fitted)) is None:
        return None
    _, attribute, scores = found
    names, named = _fitted_names(fitted, len(scores))
    if library := library_of(fitted):
        own = library.fitted_names(fitted, data.table.names)
        names, named = (frames.default_names(len(scores)), False) if own is None else (own, True)
    scores = _as_scores(scores, len(names), label)
    pvalues = _as_pvalues(getattr(fitted, "pvalues_", None), len(names))
    return RankingRecord(
        scores, names, label, named, best_first(scores), attribute == "ranking_", pvalues=pvalues
    )


def support_of(selector: Any, label: str) -> np.ndarray:
    """Which input columns a fitted selector keeps, or a Pipeline that ends in one."""
    selector = thawed(selector)
    if isinstance(selector, Pipeline):
        kept = support_of(selector[-1], label)
        sources = _sources(selector, len(kept), label)
        return np.bincount(sources[sources >= 0], kept[sources >= 0]) > 0
    if not hasattr(selector, "get_support"):
        raise ValueError(f"{label} does not say which columns it keeps. Use a SelectorMixin.")
    return np.asarray(selector.get_support())


def _fitted_names(estimator: Any, width: int) -> tuple[np.ndarray, bool]:
    """The names of the columns that it was fitted on, and whether they are the user's."""
    if (names := getattr(estimator, "feature_names_in_", None)) is not None:
        return names, True
    return frames.default_names(getattr(estimator, "n_features_in_", width)), False


def _merits(estimator: Any) -> tuple[Any, str, np.ndarray] | None:
    """The estimator that holds the scores, the name of its attribute, and the scores."""
    # SelectFromModel and searches keep what they learn on an inner estimator.
    inner = [getattr(estimator, name, None) for name in ("estimator_", "best_estimator_")]
    for holder in (estimator, *inner):
        if library := library_of(holder):
            return holder, "feature_importances_", library.importances(holder)
        if isinstance(holder, AdaptedModel) and library_of(holder.estimator):
            return holder, "feature_importances_", holder.feature_importances_
        for attribute in ATTRIBUTES:
            try:
                found = getattr(holder, attribute, None)
            except NotFittedError:
                continue
            if found is None or isinstance(found, Mapping):  # LogisticRegressionCV's scores_
                continue
            found = np.asarray(found.toarray() if sparse.issparse(found) else found, np.float64)
            if attribute == "coef_":
                return holder, attribute, np.abs(np.atleast_2d(found)).sum(axis=0)
            if found.ndim == 1:
                scores = found.max() + 1 - found if attribute == "ranking_" else found
                return holder, attribute, scores
    return None


def _traced_back(last: RankingRecord, pipeline: Pipeline, label: str) -> RankingRecord:
    """From the ranking of a Pipeline's last step. A column that was split scores the sum."""
    sources = _sources(pipeline, len(last.columns), label)
    names, named = _fitted_names(pipeline, len(sources))
    traced = np.flatnonzero(sources >= 0)
    scores = np.bincount(sources[traced], last.scores[traced])
    order = pd.unique(sources[last.order])
    order = order[order >= 0]
    if len(traced) == len(names):
        places = traced[np.argsort(sources[traced])]
        return replace(
            last,
            scores=scores,
            columns=names,
            named=named,
            order=order,
            pvalues=None if last.pvalues is None else last.pvalues[places],
            gains=None if last.gains is None else last.gains[places],
            fingerprint=None,
        )
    # A sum of places means nothing, so a column stands where its best part does.
    if last.order_only:
        scores = order_scores(order, len(names))
        return RankingRecord(scores, names, last.ranker, named, order, True)
    return RankingRecord(scores, names, last.ranker, named, best_first(scores))


def _by_contributions(
    ranking: RankingRecord, fitted: Any, data: Dataset, is_fixed: bool
) -> RankingRecord:
    """The same, unless it comes from coefficients."""
    last = last_step(fitted)
    found = _merits(last)
    if not found or found[1] != "coef_":
        return ranking
    model, every = found[0], np.arange(len(ranking.columns))
    steps, sources = [], every
    if isinstance(fitted, Pipeline):
        steps, sources = leading_steps(fitted), _sources(fitted, len(found[2]), ranking.ranker)
        if sources.min() < 0 or fitted[-1] is not last:  # the inputs cannot be traced
            return ranking
    data = data.with_plain_labels().without_weightless_rows()
    if is_fixed:  # these rows may be the ones that judge it, so their target is not read
        columns = ranking.locate(every, data.table.names, data.named)
        X, y = data.take_columns(columns).X, None
    else:
        X, y = model_inputs(fitted, data)[0], data.target.labels
    with muted():
        for step in steps:
            X = step.transform(X)
    scores = block_scores(model, X, sources, y, data.weights)
    return replace(ranking, scores=scores, order=best_first(scores))


def _sources(pipeline: Pipeline, width: int, label: str) -> np.ndarray:
    """The input column behind each of the `width` that reach a Pipeline's last step, or -1."""
    names, _ = _fitted_names(pipeline, width)
    steps, sources = leading_steps(pipeline), np.arange(len(names))
    if steps and hasattr(steps[0], "source_columns_"):  # a TableEncoder
        sources, names = steps[0].source_columns_, steps[0].get_feature_names_out()
        steps = steps[1:]
    try:
        reached = names
        for step in steps:
            reached = step.get_feature_names_out(getattr(step, "feature_names_in_", reached))
    except AttributeError:  # a step that does not name its output
        reached = names if width == len(names) else names[:0]
    place = dict(zip(names, sources.tolist(), strict=True))
    found = [name if name in place else name.partition("__")[2] for name in reached]
    if lost := sorted(set(names) - set(found), key=place.__getitem__):
        raise ValueError(
            f"The ranker {label} does not give one score for each column: {listing(lost)} are "
            "split or dropped before its last step. Use with_encoder, which sums the parts of a "
            "column, or encode one column to one, as OrdinalEncoder does."
        )
    return np.array([place.get(name, -1) for name in found])
