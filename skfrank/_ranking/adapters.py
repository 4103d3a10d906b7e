"""A `Ranker` for each form that users can give."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from skfrank._base import is_ours, listing
from skfrank._models.adapted import adapted, has_booster, seeded
from skfrank._models.coercion import hint_of, name_of, table_reader
from skfrank._models.estimators import is_selector, parameters_of
from skfrank._models.metadata import refuse_weights
from skfrank._models.names import MODELS, make_model
from skfrank._ranking import importances, third_party
from skfrank._ranking.hints import target_hint
from skfrank._ranking.misleading import columns_to_set_back
from skfrank._ranking.permutation import permutation_scores
from skfrank._ranking.protocol import (
    Order,
    Ranker,
    SelectorParts,
    as_requested,
    declared_target_type,
    selector_parts,
)
from skfrank._ranking.record import RankingRecord
from skfrank._ranking.third_party import fit_copy
from skfrank._scores.grouping import Grouping
from skfrank._scores.leave_one_out.orders import held_out_orders
from skfrank._scores.registry import RANKERS
from skfrank._scores.request import RankRequest
from skfrank._scores.run import score_dataset
from skfrank._table import Dataset
from skfrank._table.failure_hints import explaining_failure


class NamedRanker(Ranker):
    """One of the registry's, run on the encoded table."""

    def __init__(self, name: str, params: dict[str, Any], n_jobs: int | None, seed: Any) -> None:
        self.method = RANKERS[name]
        self.label, self.learns_from_data = name, name != "random"
        self.has_threads = not self.method.orders_all  # whose fits follow one another
        self.favours_many_values = self.method.favours_many_values
        self.can_skip_columns = not self.method.single_column
        self.hint = "scores classes" if self.method.numeric_target == "binned" else None
        self.categorical_features = params.pop("categorical_features", None)
        self.target_type = params.pop("target_type", "auto")
        self.n_jobs = params.pop("n_jobs", n_jobs)
        if unknown := [option for option in params if option not in self.method.options]:
            raise ValueError(
                f"The ranker {name} has no option {listing(unknown)}. "
                f"It takes {listing(self.method.options, most=10)}."
            )
        self.params, self.names_rows = params, params.get("rows") is not None
        if "random_state" in self.method.options:
            self.params = {"random_state": seed} | params

    @property
    def can_stop_early(self) -> bool:
        """Whether it saves work where only the start of the ranking is read."""
        return self.method.greedy and self.params.get("n_ranked") is None

    def can_take(self, data: Dataset) -> bool:
        takes_weights = data.weights is None or self.method.weights is not None
        return takes_weights and (self.method.takes_sparse or data.table.fits_dense)

    def _rank(self, data: Dataset, request: RankRequest) -> RankingRecord:
        scores = score_dataset(self.method.name, data, request, n_jobs=self.n_jobs, **self.params)
        return RankingRecord.of(
            scores.values,
            data,
            self.label,
            order_only=self.method.greedy or self.method.orders_all,
            pvalues=scores.pvalues,
            gains=scores.gains,
        )

    def rank_held_out(self, data: Dataset, request: RankRequest) -> list[Order] | None:
        if request.grouping is not None:
            return None
        if self.favours_many_values and len(request.many_valued):  # each fold must test them
            return None
        last = columns_to_set_back(data, request, favours_many_values=False)
        others = np.delete(np.arange(data.table.n_columns), last)
        if len(last):
            data, request = data.take_columns(others), request.for_columns(others)
        orders = held_out_orders(self.method.name, data, request, n_jobs=self.n_jobs, **self.params)
        if orders is None:
            return None
        if len(last):
            orders = np.hstack([others[orders], np.tile(last, (len(orders), 1))])
        return [Order(each, request.n_required) for each in orders]

    def identity(self) -> Any:
        return self.method.name, self.params


class FunctionRanker(Ranker):
    """Any `f(X, y)`, given the user's own columns."""

    takes_any_target = True

    def __init__(self, function: Any, params: dict[str, Any], seed: Any) -> None:
        self.label = getattr(function, "__name__", type(function).__name__)
        self.function, self.params = function, params
        option = parameters_of(function).get("random_state")
        if option is not None and option.default is None:
            self.params = {"random_state": seed} | params

    def _rank(self, data: Dataset, request: RankRequest) -> RankingRecord:
        data, takes, metadata = data.without_weightless_rows(), parameters_of(self.function), {}
        if data.groups is not None and "groups" in takes:
            metadata["groups"] = data.groups
        if data.weights is not None:
            if "sample_weight" not in takes:
                raise refuse_weights(
                    f"The ranker {self.label}", "use one that takes them, such as 'f_test'"
                )
            metadata["sample_weight"] = data.weights
        with explaining_failure(f"The ranker {self.label}", data):
            result = self.function(data.X, data.y, **metadata | self.params)
        if third_party.looks_like_an_order(result):
            raise ValueError(
                f"The ranker {self.label} returned each of the positions 0 to {len(result) - 1} "
                "once, as argsort does. Return the scores themselves, or the columns' names in "
                "order. If these are scores, where higher is better, return them as floats."
            )
        return third_party.from_result(result, data, self.label)

    def identity(self) -> Any:
        return self.function, self.params


class EstimatorRanker(Ranker):
    """An estimator: used as it stands if it is fitted, otherwise cloned and fitted."""

    def __init__(self, estimator: Any, seed: Any, model: Any = None) -> None:
        self.is_fixed = third_party.is_fitted(estimator)
        self.learns_from_data = not self.is_fixed
        # Cloning also undoes the fitting of anything inside, as it will when this is fitted.
        self.estimator = estimator if self.is_fixed else clone(adapted(estimator), safe=False)
        self.seed, self.model = seed, model
        last = third_party.last_step(estimator)
        self.validates = has_booster(last) and selector_parts(last) is None
        self.label, self.hint = name_of(last), hint_of(last)
        self.takes_any_target = self.hint is None
        self.can_skip_columns = last is estimator and hasattr(last, "predict")
        if parts := selector_parts(last):
            self.label = parts.ranker.label if is_ours(last) else self.label
            self.target_type = declared_target_type(last)
            self.hint = target_hint([parts.ranker], parts.models, getattr(last, "scoring", None))
            self.takes_any_target = parts.ranker.takes_any_target and not parts.models
        if reader := (last if parts and last is estimator else table_reader(estimator)):
            self.categorical_features = getattr(reader, "categorical_features", None)

    def _fit(self, data: Dataset) -> Any:
        return self.estimator if self.is_fixed else fit_copy(self.estimator, data, self.seed)

    def _own_parts(self) -> SelectorParts | None:
        """Our own selectors need no second encoding of the table. None for anything else."""
        if self.is_fixed or not is_ours(self.estimator):
            return None
        return selector_parts(seeded(self.estimator, self.seed))

    def _rank_fairly(self, data: Dataset, request: RankRequest) -> RankingRecord:
        if self._own_parts():  # it sees to that itself
            return self.rank_and_keep(data, request)[0]
        return super()._rank_fairly(data, request)

    def _rank_groups(self, data: Dataset, request: RankRequest) -> RankingRecord:
        if self._own_parts() or self.is_fixed:
            return self._rank_fairly(data, request)
        return super()._rank_groups(data, request)

    def score_groups(
        self, data: Dataset, request: RankRequest, grouping: Grouping
    ) -> RankingRecord:
        if is_selector(third_party.last_step(self.estimator)) or not hasattr(
            self.estimator, "predict"
        ):
            return super().score_groups(data, request, grouping)
        scores = permutation_scores(self._fit, data, grouping.members(), self.seed)
        return RankingRecord.of(scores, data.take_columns(grouping.first_columns), self.label)

    def _rank(self, data: Dataset, request: RankRequest) -> RankingRecord:
        if not self.is_fixed and importances.would_be_unfair(self.estimator, data):
            return self._rank_by_permuting(data)
        if not self.is_fixed and importances.is_linear(self.estimator):
            data = importances.in_like_units(data)
        return self._read(self._fit(data), data).applied_to(data)

    def _read(self, fitted: Any, data: Dataset) -> RankingRecord:
        own = third_party.ranking_of(fitted, self.label, data, self.is_fixed)
        return own or self._rank_by_permuting(data)

    def rank_and_keep(self, data: Dataset, request: RankRequest) -> tuple[RankingRecord, Order]:
        if parts := self._own_parts():
            selection = parts.fit(as_requested(self.estimator, data), request)
            ranking, is_kept = selection.ranking, selection.support[selection.ranking.order]
        elif self.model is None:
            return super().rank_and_keep(data, request)
        elif request.has_wide_groups:
            raise ValueError(
                f"{self.label} keeps single columns, so it cannot keep groups whole. Use "
                "SelectBestN or SelectFewest as the selector."
            )
        else:  # another library's selector keeps what it keeps
            fitted = self._fit(data)
            own = self._read(fitted, data)
            ranking = own.applied_to(data)
            is_kept = third_party.support_of(fitted, self.label)[own.order]
        columns = ranking.order if self.model is None else ranking.order[is_kept]
        return ranking, Order(columns, ranking.n_always_kept)

    def rank_held_out(self, data: Dataset, request: RankRequest) -> list[Order] | None:
        parts = self._own_parts()
        if not parts or not (found := parts.rank_held_out(data, request)):
            return None
        orders, n_kept = found
        if self.model is None:
            return orders
        return [order._replace(columns=order.columns[:n_kept]) for order in orders]

    def _rank_by_permuting(self, data: Dataset) -> RankingRecord:
        if self.is_fixed or not hasattr(self.estimator, "predict"):
            raise ValueError(
                f"{self.label} cannot be a ranker: after fit it has none of "
                f"{listing(third_party.ATTRIBUTES)}. Use a score function, a selector, or an "
                "unfitted classifier or regressor."
            )
        alone = list(np.arange(data.table.n_columns)[:, None])
        scores = permutation_scores(self._fit, data, alone, self.seed)
        return RankingRecord.of(scores, data, self.label)

    def unfitted(self) -> Ranker:
        # A frozen estimator, or one that is not scikit-learn's, stays fitted when it is cloned.
        return EstimatorRanker(clone(adapted(self.estimator), safe=False), self.seed, self.model)

    def identity(self) -> Any:
        learnt = vars(self.estimator) if self.is_fixed else None
        return self.estimator, learnt, self.seed, self.model is None


class ModelRanker(Ranker):
    """A model by name, which is a classifier or a regressor as the target requires."""

    def __init__(self, name: str, params: dict[str, Any], n_jobs: int | None, seed: Any) -> None:
        self.label, self.params, self.n_jobs, self.seed = name, params, n_jobs, seed
        self.has_threads, self.can_skip_columns = name == "forest", True
        self.hint = hint_of(name)

    def can_take(self, data: Dataset) -> bool:
        return data.table.fits_dense and (
            MODELS[self.label].numeric is not None or not data.is_numeric
        )

    def _as_estimator(self, data: Dataset) -> EstimatorRanker:
        params = ({"n_jobs": self.n_jobs} if self.label == "forest" else {}) | self.params
        model = make_model(self.label, data.target.type, data.target.has_tiny_class, **params)
        return EstimatorRanker(model, self.seed)

    def _rank(self, data: Dataset, request: RankRequest) -> RankingRecord:
        data = data.without_weightless_rows()
        ranking = self._as_estimator(data).rank(data, request.unwary().in_groups(None))
        return replace(ranking, ranker=self.label)

    def score_groups(
        self, data: Dataset, request: RankRequest, grouping: Grouping
    ) -> RankingRecord:
        found = self._as_estimator(data).score_groups(data, request, grouping)
        return replace(found, ranker=self.label)

    def identity(self) -> Any:
        return self.label, self.params, self.seed


class FixedRanker(Ranker):
    """A ranking that was made earlier, or an order of some or all columns."""

    learns_from_data, is_fixed = False, True
    takes_any_target = True

    def __init__(self, given: RankingRecord | list[Any]) -> None:
        self.given = given
        self.label = given.ranker if isinstance(given, RankingRecord) else "fixed order"

    def _rank(self, data: Dataset, request: RankRequest) -> RankingRecord:
        if isinstance(self.given, RankingRecord):
            return self.given.applied_to(data)
        listed = self.given
        if request.grouping is not None:
            listed = request.grouping.as_columns(listed, data.table.names)
        return RankingRecord.in_order(listed, data, self.label, "ranker")

    _rank_groups = _rank

    def identity(self) -> Any:
        return self.given.as_dict() if isinstance(self.given, RankingRecord) else self.given
