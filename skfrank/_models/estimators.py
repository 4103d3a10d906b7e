"""Looking into any estimator."""

import inspect
from collections.abc import Mapping
from typing import Any

from sklearn.feature_selection import SelectorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skfrank._base import VersionedPickle

TREES = "BaseDecisionTree", "BaseForest", "BaseGradientBoosting"  # scikit-learn's, in float32


def parameters_of(function: Any) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except (TypeError, ValueError):  # compiled functions need not have a signature
        return {}


def is_a(item: Any, *names: str) -> bool:
    """Whether it is of one of these classes. By name, so that no module need be imported for it."""
    return any(kind.__name__ in names for kind in type(item).__mro__)


def active_steps(pipeline: Pipeline) -> list[tuple[str, Any]]:
    return [(name, step) for name, step in pipeline.steps if hasattr(step, "fit")]


def is_sampler(step: Any) -> bool:
    """Whether a step is one of imbalanced-learn's, which changes the rows in `fit` only."""
    return hasattr(step, "fit_resample")


def is_selector(step: Any) -> bool:
    return isinstance(step.estimator if isinstance(step, FrozenEstimator) else step, SelectorMixin)


def has_method(model: Any, name: str) -> bool:
    """Whether a model will have a method once it is fitted."""
    last = model
    while isinstance(last, Pipeline):
        last = last[-1]
    # A stack shows no method until it has made its default last model.
    return hasattr(model if hasattr(model, "predict") else type(last), name)


def tell_target_type(estimator: Any, target_type: str) -> list[Any]:
    """Settle it in those of skfrank's parts of `estimator` that would guess. Returns them."""
    params = estimator.get_params() if hasattr(estimator, "get_params") else {}
    parts = [
        part
        for part in [estimator, *params.values()]
        if isinstance(part, VersionedPickle) and getattr(part, "target_type", None) == "auto"
    ]
    for part in parts:
        vars(part)["target_type"] = target_type
    return parts
