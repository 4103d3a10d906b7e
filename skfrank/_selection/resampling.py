"""Fitting any selector on some rows of a `Dataset`, for the studies that do so many times."""

from typing import Any

import numpy as np

from skfrank._base import is_ours, muted, suggestion
from skfrank._curves.orders import sampling_advice
from skfrank._models.adapted import seeded
from skfrank._ranking import Ranker, as_ranker, third_party
from skfrank._ranking.adapters import EstimatorRanker
from skfrank._ranking.protocol import as_requested, selector_parts
from skfrank._runtime.threads import more_cores
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset


def check_selector(selector: Any, random_state: Any) -> EstimatorRanker:
    """What a selector, or the selector of a Pipeline, ranks with and declares about the data."""
    method = as_ranker(selector, random_state=random_state)
    if isinstance(method, EstimatorRanker) and hasattr(
        third_party.last_step(method.estimator), "get_support"
    ):
        return method
    raise ValueError(
        f"selector must be a selector or a FilteredLearner; got {selector!r}. "
        "Wrap a ranker in one, as in SelectBestN(ranker, n_features=5)."
    )


def advice_for(ranker: Ranker, n_jobs: int | None, count: str, phrase: str) -> list[str]:
    """How to shorten work that ranks as many times as the parameter `count` says."""
    return [suggestion(count, phrase=phrase), more_cores(n_jobs), sampling_advice(ranker)]


def select_on_rows(
    selector: Any, data: Dataset, request: RankRequest, rows: np.ndarray, seed: Any, quiet: bool
) -> np.ndarray | None:
    """The mask that a copy of a selector finds on some rows; None if their target is constant."""
    data = data.take_rows(rows)
    if not data.without_weightless_rows().target.varies:
        return None
    with muted(quiet):
        if is_ours(selector) and (parts := selector_parts(seeded(selector, seed))):
            return parts.fit(as_requested(selector, data), request.with_rank_depth(0)).support
        fitted = third_party.fit_copy(selector, data, seed)
    return third_party.support_of(fitted, type(selector).__name__)
