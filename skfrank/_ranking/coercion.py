"""Making sense of whatever the user gave as `ranker`."""

from collections.abc import Iterable, Mapping, Set
from functools import partial
from importlib import import_module
from types import FunctionType
from typing import Any

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skfrank._base import check_choice, listing
from skfrank._models.adapted import adapted
from skfrank._models.estimators import is_selector
from skfrank._models.names import MODEL_RANKERS, SHAP_ADVICE
from skfrank._ranking.adapters import (
    EstimatorRanker,
    FixedRanker,
    FunctionRanker,
    ModelRanker,
    NamedRanker,
)
from skfrank._ranking.protocol import Ranker
from skfrank._ranking.result import Ranking, record_of
from skfrank._ranking.third_party import thawed
from skfrank._ranking.trained import TrainedRanker, check_not_fitted, is_trained
from skfrank._scores.registry import RANKERS


def as_ranker(
    ranker: Any, params: Any = None, *, n_jobs: int | None = None, random_state: Any = 0
) -> Ranker:
    if not isinstance(params, Mapping | None):
        raise ValueError(f"ranker_params must be a dict or None; got {params!r}.")
    params = dict(params or {})
    if isinstance(ranker, partial) and not ranker.args:
        ranker, params = ranker.func, ranker.keywords | params
    if isinstance(ranker, FunctionType) and _is_our_score(ranker):
        ranker = ranker.__name__  # by name it needs no second encoding of the table
    if isinstance(ranker, str):
        return _by_name(ranker, params, n_jobs, random_state)
    if isinstance(ranker, type):
        raise ValueError(f"ranker is the class {ranker.__name__}. Pass {ranker.__name__}().")
    if is_trained(ranker):
        if params:
            raise ValueError(f"A trained model takes no options; got {listing(params)}. Drop them.")
        return TrainedRanker(ranker, random_state)
    if hasattr(ranker, "fit"):
        estimator, model = _split_learner(ranker)
        if params:
            check_not_fitted(ranker)
            estimator = clone(adapted(estimator)).set_params(**params)
        return EstimatorRanker(estimator, random_state, model)
    if callable(ranker):
        return FunctionRanker(ranker, params, random_state)
    if not isinstance(ranker, Iterable) or isinstance(ranker, Mapping | Set):
        raise ValueError(
            "ranker must be a name such as 'relieff', a function f(X, y), an estimator, a "
            f"Ranking or a list of columns; got {ranker!r}."
        )
    if params:
        raise ValueError(f"A fixed ranking takes no options; got {listing(params)}. Drop them.")
    return FixedRanker(record_of(ranker) if isinstance(ranker, Ranking) else list(ranker))


def _is_our_score(function: FunctionType) -> bool:
    name = function.__name__
    # A wrapper may have taken the name and the module of one.
    is_known = name in [*RANKERS, "label_changes"]
    return is_known and function is getattr(import_module("skfrank"), name, None)


def _by_name(name: str, params: dict[str, Any], n_jobs: int | None, seed: Any) -> Ranker:
    if name == "label_changes":
        raise ValueError(
            'label_changes cannot be a ranker, because lower is better for it. Use "soap", '
            "which gives the same order."
        )
    if name.lower() == "shap":
        raise ValueError(SHAP_ADVICE)
    if name in ("cfs", "fcbf"):
        raise ValueError(f"{name} is a selector. As a ranker, pass {name.upper()}Selector().")
    if name == "auto":
        raise ValueError(
            'The ranker "auto" chooses among rankers by the curves of a model, so only '
            'SelectFewest and SelectByCurve take it. Use one, or name a ranker such as "forward".'
        )
    if check_choice("ranker", name, [*RANKERS, *MODEL_RANKERS]) in RANKERS:
        return NamedRanker(name, params, n_jobs, seed)
    return ModelRanker(name, params, n_jobs, seed)


def _split_learner(estimator: Any) -> tuple[Any, Any]:
    """A Pipeline's selector with the steps that lead to it, and all the other steps as a model.

    Anything else, and a Pipeline without a selector before its end, ranks as a whole.
    """
    pipeline = thawed(estimator)
    steps = pipeline.steps[:-1] if isinstance(pipeline, Pipeline) else []
    for place, (name, step) in enumerate(steps):
        if name != "selector" and not is_selector(step):
            continue
        if not hasattr(step, "fit"):
            raise ValueError(f"The step {name!r} is {step!r}, which ranks nothing. Set a selector.")
        selector = pipeline[: place + 1] if place else step
        rest = pipeline.steps[:place] + pipeline.steps[place + 1 :]
        # Of the Pipeline's own kind, since imbalanced-learn's takes samplers too.
        model = rest[0][1] if len(rest) == 1 else type(pipeline)(rest)
        return (selector if pipeline is estimator else FrozenEstimator(selector)), model
    return estimator, None
