"""Where a ranking comes from. This is the one place that decides whether it has seen some rows.

Selectors, Pipelines, searches and `FrozenEstimator` only pass a ranking on, so every question
here is put to the *origin*: the innermost ranker, under any such wrapping.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skfrank._base import muted, option
from skfrank._folds import examine_rows
from skfrank._models.adapted import AdaptedModel
from skfrank._models.names import MODEL_RANKERS
from skfrank._ranking.adapters import EstimatorRanker, FixedRanker, NamedRanker
from skfrank._ranking.coercion import as_ranker
from skfrank._ranking.protocol import Ranker, selector_parts
from skfrank._ranking.record import RankingRecord
from skfrank._ranking.third_party import leading_steps
from skfrank._ranking.trained import is_trained
from skfrank._scores.anova.adjusted import find_covariates
from skfrank._scores.anova.safe_pvalues import safe_pvalues
from skfrank._scores.registry import RANKERS
from skfrank._scores.request import WHOLE_RANKING, RankRequest
from skfrank._table import Dataset, frames
from skfrank._table.fingerprint import fingerprint, was_seen


def origin_of(ranker: Ranker) -> Ranker:
    return _layers(ranker)[-1]


def has_seen(ranker: Ranker, data: Dataset) -> bool:
    """Whether the ranking that `ranker` gives for `data` comes from these very rows."""
    *wrappers, origin = _layers(ranker)
    ranking = origin.given if isinstance(origin, FixedRanker) else None
    if not isinstance(ranking, RankingRecord) or ranking.fingerprint is None:
        return origin.learns_from_data
    if _was_made_from(ranking, data):
        return True
    for wrapper in wrappers:  # a selector inside a Pipeline remembers the rows as they reached it
        if isinstance(wrapper, EstimatorRanker) and isinstance(wrapper.estimator, Pipeline):
            data = _passed_through(wrapper.estimator, data)
            if _was_made_from(ranking, data):
                return True
    return False


def for_users(ranking: RankingRecord, ranker: Ranker, data: Dataset) -> RankingRecord:
    """`ranking` with what a fold's does without: safe p-values, and a fingerprint of its rows."""
    if ranking.fingerprint is not None or not has_seen(ranker, data):
        return ranking
    origin = origin_of(ranker)
    if ranking.ranker == "f_test" and ranking.pvalues is not None and not origin.is_permuted:
        ranking = replace(ranking, pvalues=_pvalues_of_f_test(ranking.pvalues, origin, data))
    return replace(ranking, fingerprint=fingerprint(data))


def _pvalues_of_f_test(formula: np.ndarray, origin: Ranker, data: Dataset) -> np.ndarray | None:
    """None where the rows depend on each other in a way that only `SelectByFDR` can allow for."""
    request = WHOLE_RANKING.wary_of(data.table)
    data, _ = examine_rows(data, request)
    if data.follows or data.groups is not None:
        return None
    adjust_for = origin.params.get("adjust_for") if isinstance(origin, NamedRanker) else None
    return safe_pvalues(data, formula, find_covariates(data, adjust_for))


def for_reranking(ranker: Ranker) -> Ranker:
    """The ranker that will learn from each fold's own rows."""
    fresh = ranker.unfitted()
    if origin_of(fresh).is_fixed:
        raise _cannot_rank_again()
    return fresh


def made_again(ranker: Ranker, data: Dataset, request: RankRequest, seed: Any) -> Ranker:
    """For `rerank="auto"`: the ranker behind a ranking that has seen `data`."""
    if not isinstance(ranker, FixedRanker):
        return for_reranking(ranker)
    # A ranking knows only the name of its ranker, which must be shown to give the same again.
    if ranker.label in [*RANKERS, *MODEL_RANKERS]:
        maker, given = as_ranker(ranker.label, random_state=seed), ranker.rank(data, request)
        again = maker.rank(data, request)
        if np.array_equal(again.order, given.order) and np.allclose(
            again.scores, given.scores, equal_nan=True
        ):
            return maker
    raise _cannot_rank_again()


def _cannot_rank_again() -> ValueError:
    return ValueError(
        "This Ranking, fixed order or frozen estimator cannot be ranked again inside each fold. "
        f"Pass the ranker that made it, or judge it with {option('rerank', False)}."
    )


def _layers(ranker: Ranker) -> list[Ranker]:
    """`ranker`, and whatever it wraps, from the outside in."""
    inner = _wrapped(ranker) if isinstance(ranker, EstimatorRanker) else None
    return [ranker] if inner is None else [ranker, *_layers(inner)]


def _wrapped(ranker: EstimatorRanker) -> Ranker | None:
    estimator = ranker.estimator
    if isinstance(estimator, AdaptedModel):  # it stands for its model
        return None
    if parts := selector_parts(estimator):
        return FixedRanker(parts.fitted.ranking) if parts.fitted else parts.ranker
    if isinstance(estimator, Pipeline):
        inner = estimator[-1]
    elif ranker.is_fixed and not isinstance(estimator, FrozenEstimator):
        inner = getattr(estimator, "best_estimator_", getattr(estimator, "estimator_", None))
        if inner is not None and not as_ranker(inner).is_fixed:  # an ensemble's template
            return None
    else:
        inner = getattr(estimator, "estimator", None)
    if is_trained(inner):  # what wraps it reads its old importances
        return EstimatorRanker(inner, None)
    return as_ranker(inner) if hasattr(inner, "fit") else None


def _was_made_from(ranking: RankingRecord, data: Dataset) -> bool:
    record, names = ranking.fingerprint or {}, data.table.names
    columns = record.get("columns", ranking.columns.tolist())
    if ranking.named and data.named and columns != names.tolist():
        if not set(columns) <= set(names):
            return False
        data = data.take_columns(frames.find_columns(columns, names, "ranker"))
    return was_seen(record, data)


def _passed_through(pipeline: Pipeline, data: Dataset) -> Dataset:
    """`data` as a Pipeline's last step would get it; as it is, if it cannot get there."""
    X, wanted = data.X, getattr(pipeline, "feature_names_in_", None)
    try:
        if wanted is not None and data.named:
            X = frames.take_columns(X, frames.find_columns(wanted, data.table.names, "ranker"))
        with muted():  # the user did not ask for this transform
            for step in leading_steps(pipeline):
                try:
                    X = step.transform(X)
                except NotFittedError:
                    X = clone(step).fit_transform(X, data.y)
            return data.with_X(X)
    except (ValueError, TypeError):
        return data
