"""Bringing groups and weights to any estimator's `fit`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from sklearn import config_context
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skfrank._base import VersionedPickle, option
from skfrank._models.estimators import active_steps, is_sampler, is_selector, parameters_of

WEIGHTS = "sample_weight"


class Metadata(dict[str, Any]):
    """Arguments for `fit`, to be given inside `passing`."""

    is_routed = False  # whether scikit-learn's routing is to hand them on


class _NeedsRoutingError(Exception):
    """Some members of an ensemble decline what others take. Only routing can tell them apart."""


def refuse_weights(who: str, remedy: str) -> ValueError:
    return ValueError(f"{who} cannot use weights. Leave out {option(WEIGHTS)}, or {remedy}.")


def request_of(item: Any, name: str, method: str = "fit") -> Any:
    """What `set_fit_request` or its kin has said of `name`: True, False, an alias or None."""
    try:
        return getattr(item.get_metadata_routing(), method).requests.get(name)
    except (AttributeError, NotImplementedError):  # it only hands metadata on, or knows of none
        return None


def fit_metadata(estimator: Any, groups: Any, weights: Any, times: Any = None) -> Metadata:
    given = {"groups": groups, WEIGHTS: weights, "row_times": times}
    given = {name: values for name, values in given.items() if values is not None}
    try:
        return Metadata({key: given[name] for name in given for key in _keys(estimator, name)})
    except _NeedsRoutingError:
        taken = estimator.get_metadata_routing().consumes("fit", given)
        metadata = Metadata({name: given[name] for name in taken})
        metadata.is_routed = True
        return metadata


def passing(metadata: Metadata) -> AbstractContextManager[Any]:
    """Routing is off unless it is needed, or every part would have to ask for the metadata."""
    return config_context(enable_metadata_routing=metadata.is_routed) if metadata else nullcontext()


def _keys(estimator: Any, name: str) -> Iterator[str]:
    """The arguments of `fit` that take `name`. Weights go unused only if they are declined."""
    if isinstance(estimator, FrozenEstimator):
        return
    if isinstance(estimator, Pipeline):
        yield from _pipeline_keys(estimator, name)
        return
    if request_of(estimator, name) is False:
        return
    parameters = parameters_of(estimator.fit)
    passes_on = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    inner = _inner_estimators(estimator)
    declining = [request_of(each, name) is False for each in inner]
    # Under scikit-learn 1.6, an ensemble's `fit` names the weights, whatever its members take.
    is_ensemble = passes_on and bool(inner) and hasattr(estimator, "estimators")
    takes_itself = name in parameters and not (is_ensemble and name == WEIGHTS)
    if any(declining):
        if not all(declining):
            raise _NeedsRoutingError
    elif takes_itself or (passes_on and isinstance(estimator, VersionedPickle)):
        yield name
    elif passes_on and name == "groups" and hasattr(estimator, "cv"):
        if _splits_by_group(estimator.cv):
            yield name
    elif passes_on and len(inner) == 1 and not hasattr(estimator, "estimators"):
        yield from _keys(inner[0], name)
    elif passes_on and name == WEIGHTS and (inner or hasattr(estimator, "regressor")):
        for member in inner:  # without routing, an ensemble hands on only this very name
            if WEIGHTS not in _keys(member, name):
                raise refuse_weights(
                    f"{type(member).__name__} inside {type(estimator).__name__}",
                    "use members whose own fit takes them",
                )
        yield name
    elif name == WEIGHTS:
        raise refuse_weights(type(estimator).__name__, "use an estimator whose fit takes them")


def _inner_estimators(estimator: Any) -> list[Any]:
    """Those that a wrapper or an ensemble of other libraries fits."""
    if isinstance(estimator, VersionedPickle):
        return []
    found = [getattr(estimator, name, None) for name in ("estimator", "regressor")]
    if isinstance(members := getattr(estimator, "estimators", None), list):
        found += [member[-1] for member in members if isinstance(member, tuple)]
    return [each for each in found if hasattr(each, "fit")]


def _pipeline_keys(pipeline: Pipeline, name: str) -> Iterator[str]:
    """Those of its selectors, its last step, and any other step that has asked."""
    steps = active_steps(pipeline)
    for step_name, step in steps:
        if is_sampler(step):  # the rows that it makes have no group and no weight
            if name == WEIGHTS:
                raise refuse_weights(type(step).__name__, "drop that step")
            return
        if step is steps[-1][1] or is_selector(step) or request_of(step, name) is True:
            yield from (f"{step_name}__{key}" for key in _keys(step, name))


def _splits_by_group(cv: Any) -> bool:
    return hasattr(cv, "get_metadata_routing") and bool(
        cv.get_metadata_routing().consumes("split", ["groups"])
    )
