"""Bringing groups and weights to any estimator's `fit`.

They go by name, with routing off, wherever `fit` takes them so: under scikit-learn's routing every
part would have to ask for them first. Where only routing can deliver them, it takes over.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skfrank._base import VersionedPickle, option
from skfrank._models.estimators import active_steps, is_a, is_sampler, is_selector, parameters_of

WEIGHTS = "sample_weight"
_ROUTED = "<routed>"  # in place of an argument's name, where only routing can deliver it
# With routing off, these wrappers hand nothing on.
_ONLY_ROUTE = (
    "BaseBagging", "BaseThresholdClassifier", "OneVsOneClassifier", "OneVsRestClassifier",
    "OutputCodeClassifier", "RFECV", "SelfTrainingClassifier", "SequentialFeatureSelector",
)  # fmt: skip


class Metadata(dict[str, Any]):
    """Arguments for `fit`, to be given inside `passing`."""

    is_routed = False  # whether scikit-learn's routing is to hand them on


def refuse_weights(who: str, remedy: str) -> ValueError:
    return ValueError(f"{who} cannot use weights. Leave out {option(WEIGHTS)}, or {remedy}.")


def request_of(item: Any, name: str, method: str = "fit") -> Any:
    """What `set_fit_request` or its kin has said of `name`: True, False, an alias or None."""
    # Only its own requests: RidgeCV's router holds its scorer, which holds RidgeCV, without end.
    kind: Any = BaseEstimator if isinstance(item, BaseEstimator) else type(item)
    try:
        return getattr(kind.get_metadata_routing(item), method).requests.get(name)
    except (AttributeError, NotImplementedError, ValueError):
        return None  # it only hands metadata on, or knows of none


def fit_metadata(estimator: Any, groups: Any, weights: Any, times: Any = None) -> Metadata:
    given = {"groups": groups, WEIGHTS: weights, "row_times": times}
    given = {name: values for name, values in given.items() if values is not None}
    found = [(key, name) for name in given for key in _keys(estimator, name)]
    if not any(key.endswith(_ROUTED) for key, _ in found):
        return Metadata({key: given[name] for key, name in found})
    # Weights go even if no part has asked for them, so that scikit-learn says who must.
    asked = {WEIGHTS, *estimator.get_metadata_routing().consumes("fit", given)}
    metadata = Metadata({name: given[name] for _, name in found if name in asked})
    metadata.is_routed = True
    return metadata


def passing(metadata: Metadata) -> AbstractContextManager[Any]:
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
        if not all(declining):  # only routing can tell an ensemble's members apart
            yield _ROUTED
    elif takes_itself or (passes_on and isinstance(estimator, VersionedPickle)):
        yield name
    elif passes_on and name == "groups" and hasattr(estimator, "cv"):
        if request_of(estimator.cv, name, "split"):
            is_scikit_learns = type(estimator).__module__.startswith("sklearn.")
            yield _ROUTED if is_scikit_learns and not is_a(estimator, "BaseSearchCV") else name
    elif passes_on and len(inner) == 1 and not hasattr(estimator, "estimators"):
        for key in _keys(inner[0], name):
            yield _ROUTED if is_a(estimator, *_ONLY_ROUTE) else key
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
