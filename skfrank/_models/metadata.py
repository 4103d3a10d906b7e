"""Bringing groups and weights to any estimator's `fit`."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from sklearn import config_context
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skfrank._base import VersionedPickle, option
from skfrank._models.estimators import active_steps, is_sampler, is_selector, parameters_of


def refuse_weights(who: str, remedy: str) -> ValueError:
    weights = option("sample_weight")
    return ValueError(f"{who} cannot use weights. Leave out {weights}, or {remedy}.")


def fit_metadata(estimator: Any, groups: Any, weights: Any) -> dict[str, Any]:
    """The arguments that bring the groups and weights to `estimator.fit`, `without_routing`."""
    metadata: dict[str, Any] = {}
    for name, values in (("groups", groups), ("sample_weight", weights)):
        if values is not None:
            metadata |= dict.fromkeys(_keys(estimator, name), values)
    return metadata


def without_routing(metadata: Mapping[str, Any]) -> AbstractContextManager[Any]:
    """With routing on, every part would have to ask for what the user gave to skfrank."""
    return config_context(enable_metadata_routing=False) if metadata else nullcontext()


def _keys(estimator: Any, name: str) -> Iterator[str]:
    """The arguments of `fit` that take `name`. Groups may go unused, but weights may not."""
    parameters = parameters_of(estimator.fit)
    passes_on = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    if isinstance(estimator, FrozenEstimator):
        return
    if isinstance(estimator, Pipeline):
        yield from _pipeline_keys(estimator, name)
    elif name in parameters or (passes_on and isinstance(estimator, VersionedPickle)):
        yield name
    elif passes_on and name == "groups" and hasattr(estimator, "cv"):
        if _splits_by_group(estimator.cv):
            yield name
    elif passes_on and hasattr(getattr(estimator, "estimator", None), "fit"):
        yield from _keys(estimator.estimator, name)
    elif name == "sample_weight":
        raise refuse_weights(type(estimator).__name__, "use an estimator whose fit takes them")


def _pipeline_keys(pipeline: Pipeline, name: str) -> Iterator[str]:
    """Those of its selectors and its last step. Scalers and encoders see rows as equal."""
    steps = active_steps(pipeline)
    for step_name, step in steps:
        if is_sampler(step):  # the rows that it makes have no group and no weight
            if name == "sample_weight":
                raise refuse_weights(type(step).__name__, "drop that step")
            return
        if step is steps[-1][1] or is_selector(step):
            yield from (f"{step_name}__{key}" for key in _keys(step, name))


def _splits_by_group(cv: Any) -> bool:
    return hasattr(cv, "get_metadata_routing") and bool(
        cv.get_metadata_routing().consumes("split", ["groups"])
    )
