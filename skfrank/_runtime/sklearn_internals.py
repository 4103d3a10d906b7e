"""The two things that scikit-learn has no public way to tell. No other file reads its privates."""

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
