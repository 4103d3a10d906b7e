"""The things that scikit-learn has no public way to tell. No other file reads its privates."""

import inspect
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sklearn import get_config
from sklearn.metrics import get_scorer


class ScorerParts(NamedTuple):
    """What was given to `make_scorer`."""

    function: Any
    sign: int  # -1 for a loss
    options: dict[str, Any]


def scorer_parts(scorer: Any) -> ScorerParts | None:
    """None unless `make_scorer` made it."""
    if type(scorer) is not type(get_scorer("accuracy")):
        return None
    parts = vars(scorer)
    return ScorerParts(parts.get("_score_func"), parts.get("_sign", 1), parts.get("_kwargs", {}))


def output_container(transformer: Any) -> str:
    """What `set_output` or the global setting asks for: "default", "pandas" or "polars"."""
    chosen = getattr(transformer, "_sklearn_output_config", {})
    return str(chosen.get("transform", get_config()["transform_output"]))


class Search(NamedTuple):
    """A search or a `cross_val_score` that is under way."""

    split_params: dict[str, Any]
    fit_params: dict[str, Any]
    score_params: dict[str, Any]
    scoring: Any


def _calling_searches() -> Iterator[Mapping[str, Any]]:
    """The variables of each call in `sklearn.model_selection` that led here, the latest first."""
    frame = inspect.currentframe()
    while frame is not None:
        if frame.f_globals.get("__name__", "").startswith("sklearn.model_selection"):
            yield frame.f_locals
        frame = frame.f_back


def searches_under_way() -> Iterator[Search]:
    """Those that have called the caller. Only the stack tells what they were given."""
    for known in _calling_searches():
        routed = known.get("routed_params") or {}
        if "splitter" in routed:
            scoring = known.get("scoring", getattr(known.get("self"), "scoring", None))
            scored = routed.get("scorer", {}).get("score", {})
            yield Search(routed["splitter"]["split"], routed["estimator"]["fit"], scored, scoring)


def target_under_way() -> Any:
    """The y of the search or the `cross_val_score` that has called the caller, or None."""
    return next(_calling_searches(), {}).get("y")
