"""Every form that a `ranker` can take, behind one interface."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping, Set
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline

from skfrank._base import check_choice, is_ours, listing, public
from skfrank._ranking import third_party
from skfrank._ranking.result import Ranking
from skfrank._scores.ordering import order_scores
from skfrank._scores.registry import RANKERS
from skfrank._scores.soap import label_changes
from skfrank._table import Dataset, encode_dataset, frames
from skfrank._table.failure_hints import explaining_failure
from skfrank._table.fingerprint import fingerprint


class Ranker:
    """A way to get a `Ranking` of a data set."""

    label: str
    categorical_features: Any = None  # what the ranker itself declares of the columns
    classifier: Any = None  # the rest of a FilteredLearner
    learns_from_data = True  # whether `rank` learns from the rows that it is given
    can_rerank = True

    def rank(self, data: Dataset, groups: np.ndarray | None = None) -> Ranking:
        raise NotImplementedError

    def rank_and_keep(
        self, data: Dataset, groups: np.ndarray | None = None
    ) -> tuple[Ranking, np.ndarray]:
        """The ranking, and the columns that a curve runs over, best first."""
        ranking = self.rank(data, groups)
        return ranking, ranking.order

    def unfitted(self) -> Ranker:
        """The same ranker, but learning from the rows that it is given."""
        return self

    def has_seen(self, data: Dataset) -> bool:
        """Whether the ranking of `data` comes from its own rows."""
        return self.learns_from_data

    def identity(self) -> Any:
        """Everything but the data that decides the ranking, for a cache's key."""
        raise NotImplementedError

    def with_fingerprint(self, ranking: Ranking, data: Dataset) -> Ranking:
        """`ranking`, remembering the rows that it came from."""
        if not self.learns_from_data:
            return ranking
        return ranking._replace(fingerprint=fingerprint(data.table, data.classes))


class NamedRanker(Ranker):
    """One of the registry's, run on the encoded table."""

    def __init__(self, name: str, params: dict[str, Any], n_jobs: int | None, seed: Any) -> None:
        method = RANKERS[check_choice("ranker", name, RANKERS)]
        self.label, self.learns_from_data = name, name != "random"
        self.categorical_features = params.pop("categorical_features", None)
        self.n_jobs = params.pop("n_jobs", n_jobs)
        if unknown := [option for option in params if option not in method.options]:
            raise ValueError(
                f"The ranker {name} has no option {listing(unknown)}. "
                f"It takes {listing(method.options, most=10)}."
            )
        self.params = (
            {"random_state": seed} | params if "random_state" in method.options else params
        )

    def rank(self, data: Dataset, groups: np.ndarray | None = None) -> Ranking:
        method = RANKERS[self.label]
        scores = method.score(data, n_jobs=self.n_jobs, **self.params).values
        return Ranking(
            scores,
            data.table.names,
            ranker=self.label,
            named=data.named,
            order_only=method.greedy,
        )

    def identity(self) -> Any:
        return self.label, self.params


class FunctionRanker(Ranker):
    """Any `f(X, y)`, given the user's own columns."""

    def __init__(self, function: Any, params: dict[str, Any], seed: Any) -> None:
        self.label = getattr(function, "__name__", type(function).__name__)
        self.function, self.params = function, params
        option = _parameters(function).get("random_state")
        if option is not None and option.default is None:
            self.params = {"random_state": seed} | params

    def rank(self, data: Dataset, groups: np.ndarray | None = None) -> Ranking:
        with explaining_failure(f"The ranker {self.label}", data):
            result = self.function(data.X, data.y, **self.params)
        return third_party.from_result(result, data, self.label)

    def identity(self) -> Any:
        return self.function, self.params


class EstimatorRanker(Ranker):
    """An estimator: used as it stands if it is fitted, otherwise cloned and fitted."""

    def __init__(self, estimator: Any, params: dict[str, Any], seed: Any) -> None:
        self.estimator, self.seed = estimator, seed
        if params:
            self.estimator = clone(estimator).set_params(**params)
        self.label = _label_of(self.estimator)
        self.learns_from_data = not third_party.is_fitted(self.estimator)
        if hasattr(self.estimator, "get_ranking"):
            self.categorical_features = getattr(self.estimator, "categorical_features", None)

    def fitted(self, data: Dataset, groups: np.ndarray | None) -> Any:
        if not self.learns_from_data:
            return self.estimator
        estimator = seeded(self.estimator, self.seed)
        if is_ours(estimator) and hasattr(estimator, "_fit_dataset"):
            return estimator._fit_dataset(data, groups)
        takes_groups = groups is not None and "groups" in _parameters(estimator.fit)
        with explaining_failure(f"The ranker {self.label}", data):
            estimator.fit(*_inputs(estimator, data), **({"groups": groups} if takes_groups else {}))
        return estimator

    def rank(self, data: Dataset, groups: np.ndarray | None = None) -> Ranking:
        return self.rank_and_keep(data, groups)[0]

    def rank_and_keep(
        self, data: Dataset, groups: np.ndarray | None = None
    ) -> tuple[Ranking, np.ndarray]:
        fitted = self.fitted(data, groups)
        own = third_party.from_estimator(fitted, self.label)
        ranking = own._applied_to(data)
        if self.classifier is None:
            return ranking, ranking.order
        return ranking, ranking.order[third_party.support(fitted, self.label)[own.order]]

    def unfitted(self) -> Ranker:
        fresh = EstimatorRanker(clone(self.estimator, safe=False), {}, self.seed)
        fresh.classifier = self.classifier
        # A frozen estimator, or one that is not scikit-learn's, stays fitted when it is cloned.
        fresh.can_rerank = fresh.learns_from_data and not _is_fixed(
            getattr(self.estimator, "ranker", "")
        )
        return fresh

    def has_seen(self, data: Dataset) -> bool:
        if not self.learns_from_data:
            return third_party.from_estimator(self.estimator, self.label)._has_seen(data)
        if is_ours(self.estimator) and hasattr(self.estimator, "_ranker"):
            return bool(self.estimator._ranker().has_seen(data))
        return True

    def with_fingerprint(self, ranking: Ranking, data: Dataset) -> Ranking:
        return (
            ranking
            if hasattr(self.estimator, "get_ranking")
            else super().with_fingerprint(ranking, data)
        )

    def identity(self) -> Any:
        learnt = None if self.learns_from_data else vars(self.estimator)
        return self.estimator, learnt, self.seed, self.classifier is None


class FixedRanker(Ranker):
    """A `Ranking`, or an order of some or all columns."""

    learns_from_data = can_rerank = False

    def __init__(self, given: Any) -> None:
        self.given = given if isinstance(given, Ranking) else list(given)
        self.label = given._ranker if isinstance(given, Ranking) else "fixed order"

    def rank(self, data: Dataset, groups: np.ndarray | None = None) -> Ranking:
        names = data.table.names
        if isinstance(self.given, Ranking):
            return self.given._applied_to(data)
        order = frames.find_columns(self.given, names, "ranker")
        repeated = np.flatnonzero(np.bincount(order) > 1)
        if len(repeated) or not len(order):
            problem = f"repeats {listing(names[repeated])}" if len(order) else "is empty"
            raise ValueError(f"The order given as ranker {problem}. List each column once.")
        scores = order_scores(order, len(names))
        return Ranking(
            scores, names, ranker=self.label, named=data.named, order=order, order_only=True
        )

    def has_seen(self, data: Dataset) -> bool:
        return isinstance(self.given, Ranking) and self.given._has_seen(data)

    def identity(self) -> Any:
        return self.given._state() if isinstance(self.given, Ranking) else self.given


def _parameters(function: Any) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except (TypeError, ValueError):  # compiled functions need not have a signature
        return {}


def _inputs(estimator: Any, data: Dataset) -> tuple[Any, Any]:
    # A subclass of one of our selectors should know every category and class, as its parent does.
    if hasattr(estimator, "_fit_dataset") and not data.table.is_sparse:
        return data.declared(type(estimator).__name__)
    return data.X, data.y


def _label_of(estimator: Any) -> str:
    if is_ours(estimator) and hasattr(estimator, "_ranker"):
        return str(estimator._ranker().label)
    return _label_of(estimator[-1]) if isinstance(estimator, Pipeline) else type(estimator).__name__


def _is_fixed(ranker: Any) -> bool:
    is_sequence = isinstance(ranker, Iterable) and not isinstance(ranker, str | Mapping | Set)
    return is_sequence and not hasattr(ranker, "fit")


def seeded(estimator: Any, seed: Any) -> Any:
    """A clone of `estimator` in which every `random_state` left at None is `seed`."""
    estimator = clone(estimator, safe=False)
    params = estimator.get_params() if hasattr(estimator, "get_params") else {}
    unset = [
        name
        for name, value in params.items()
        if value is None and name.rpartition("__")[2] == "random_state"
    ]
    return estimator.set_params(**dict.fromkeys(unset, seed)) if unset else estimator


def _as_learner(pipeline: Pipeline, params: dict[str, Any], seed: Any) -> Ranker | None:
    """A Pipeline's selector, with the steps that lead to it; the other steps classify."""
    for place, (name, step) in enumerate(pipeline.steps[:-1]):
        if name == "selector" or isinstance(step, SelectorMixin):
            if not hasattr(step, "fit"):
                raise ValueError(
                    f"The step {name!r} is {step!r}, which ranks nothing. Set a selector."
                )
            learner = EstimatorRanker(pipeline[: place + 1] if place else step, params, seed)
            rest = pipeline.steps[:place] + pipeline.steps[place + 1 :]
            learner.classifier = rest[0][1] if len(rest) == 1 else Pipeline(rest)
            return learner
    return None


def as_ranker(
    ranker: Any, params: Any = None, *, n_jobs: int | None = None, random_state: Any = 0
) -> Ranker:
    """Make sense of whatever the user gave as `ranker`."""
    if not isinstance(params, Mapping | None):
        raise ValueError(f"ranker_params must be a dict or None; got {params!r}.")
    params = dict(params or {})
    if isinstance(ranker, partial) and not ranker.args:
        ranker, params = ranker.func, ranker.keywords | params
    if ranker is label_changes or (isinstance(ranker, str) and ranker == "label_changes"):
        raise ValueError(
            'label_changes cannot be a ranker, because lower is better for it. Use "soap", '
            "which gives the same order."
        )
    for name, method in RANKERS.items():
        if method.function is not None and ranker is method.function:
            ranker = name
    if isinstance(ranker, str):
        return NamedRanker(ranker, params, n_jobs, random_state)
    if isinstance(ranker, type):
        raise ValueError(f"ranker is the class {ranker.__name__}. Pass {ranker.__name__}().")
    if isinstance(ranker, Pipeline) and (learner := _as_learner(ranker, params, random_state)):
        return learner
    if hasattr(ranker, "fit"):
        return EstimatorRanker(ranker, params, random_state)
    if callable(ranker):
        return FunctionRanker(ranker, params, random_state)
    if not _is_fixed(ranker):
        raise ValueError(
            "ranker must be a name such as 'relieff', a function f(X, y), an estimator, a "
            f"Ranking or a list of columns; got {ranker!r}."
        )
    if params:
        raise ValueError(f"A fixed ranking takes no options; got {listing(params)}. Drop them.")
    return FixedRanker(ranker)


@public
def rank_features(
    X: Any,
    y: Any,
    ranker: Any = "relieff",
    *,
    categorical_features: Any = "from_dtype",
    n_jobs: int | None = None,
    random_state: Any = 0,
    **ranker_params: Any,
) -> Ranking:
    """Rank the columns of a table by what they say about the class.

    Parameters
    ----------
    X : table of shape (n_samples, n_features)
        An array, a list of rows, a pandas or polars frame, or a sparse matrix.
    y : array-like of shape (n_samples,)
        The classes.
    ranker : default="relieff"
        The name of a score function, or "random"; any `f(X, y)` that returns scores, (scores,
        p-values) or (name, score) pairs; an estimator that learns `scores_`, `ranking_`,
        `feature_importances_` or `coef_`; a `FilteredLearner`; a `Ranking`; or a fixed order of
        columns. A fitted estimator is used as it stands.
    categorical_features : "from_dtype", or names, positions or a mask
        Columns to treat as categorical beside text, category and bool ones.
    n_jobs : int, optional
        Threads; -1 is one for each core.
    random_state : int, RandomState or None, default=0
        Seeds a ranker that is random and has no seed of its own.
    **ranker_params
        The ranker's own options.

    Returns
    -------
    Ranking

    Examples
    --------
    >>> from skfrank import rank_features
    >>> from skfrank.datasets import load_glass2
    >>> rank_features(*load_glass2(), "soap").top(3)
    ['RI', 'Ca', 'Al']
    """
    method = as_ranker(ranker, ranker_params, n_jobs=n_jobs, random_state=random_state)
    data = encode_dataset(X, y, categorical_features, method.categorical_features)
    return method.with_fingerprint(method.rank(data), data)
