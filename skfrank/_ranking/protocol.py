"""What every ranker can do, and the one hook through which a selector becomes one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from skfrank._models.coercion import predicts_numbers
from skfrank._models.metadata import request_of
from skfrank._ranking.cache import Cache
from skfrank._ranking.misleading import columns_to_set_back
from skfrank._ranking.record import RankingRecord
from skfrank._ranking.stand_ins import one_column_each
from skfrank._scores.grouping import Grouping
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset
from skfrank._table.target_type import Hint


class Order(NamedTuple):
    """The columns that a curve runs over, best first."""

    columns: np.ndarray
    n_always_kept: int = 0


class Ranker:
    """A way to rank the columns of a `Dataset`, as a `RankRequest` asks."""

    label: str
    learns_from_data = True  # whether `rank` looks at the rows that it is given
    is_fixed = False  # whether it is an order that was made earlier, or a fitted estimator
    has_threads = False  # whether it spends `n_jobs` itself
    validates = False  # whether it is boosting, which may set rows aside for early stopping
    is_permuted = False  # whether a permutation test replaces its own p-values
    favours_many_values = True  # unless it is known not to
    can_skip_columns = False  # whether to hide from it those that will rank last
    model: Any = None  # the other steps, if it is the selector of a Pipeline

    # What it declares of the data.
    categorical_features: Any = None
    target_type = "auto"
    hint: Hint = None  # of the type of the target
    takes_any_target = False  # whether it is given y as it came, whatever skfrank takes that for
    names_rows = False  # by position, so that none may be dropped before it runs

    def _rank(self, data: Dataset, request: RankRequest) -> RankingRecord:
        raise NotImplementedError

    def identity(self) -> Any:
        """Everything but the data that decides the ranking, for a cache's key."""
        raise NotImplementedError

    def rank(self, data: Dataset, request: RankRequest, memory: Any = None) -> RankingRecord:
        """The ranking, led by the columns that must stay."""
        if memory is None or not self.learns_from_data:
            make = self._rank_groups if request.has_wide_groups else self._rank_fairly
            return make(data, request).in_groups(request)
        rank = partial(self.rank, data, request)
        return Cache(memory).run(rank, data, request, "ranking", self.identity())

    def _rank_fairly(self, data: Dataset, request: RankRequest) -> RankingRecord:
        if not self.learns_from_data:
            return self._rank(data, request)
        last = columns_to_set_back(data, request, self.favours_many_values)
        if not len(last):
            return self._rank(data, request)
        if not self.can_skip_columns:
            return self._rank(data, request).with_last(last)
        others = np.delete(np.arange(data.table.n_columns), last)
        ranking = self._rank(data.take_columns(others), request.for_columns(others))
        return ranking.moved_to(data, others[ranking.order]).with_last(last)

    def _rank_groups(self, data: Dataset, request: RankRequest) -> RankingRecord:
        """A ranking of the columns, in which each group's first stands for the whole group."""
        last = columns_to_set_back(data, request, favours_many_values=False)
        used = np.delete(np.arange(data.table.n_columns), last)
        asked = request.for_columns(used)
        assert asked.grouping is not None
        found = self.score_groups(data.take_columns(used), asked, asked.grouping)
        firsts = used[asked.grouping.first_columns]
        ranking = found.moved_to(data, firsts[found.order])
        return replace(ranking, order=np.append(ranking.order, last), fingerprint=None)

    def score_groups(
        self, data: Dataset, request: RankRequest, grouping: Grouping
    ) -> RankingRecord:
        """A ranking that has an entry for each group."""
        data, required = one_column_each(data, grouping), grouping.groups_of(request.always_keep)
        is_alone = np.bincount(grouping.codes) == 1
        many_valued = grouping.groups_of(request.many_valued)
        asked = RankRequest(required, many_valued=many_valued[is_alone[many_valued]])
        return self._rank_fairly(data, replace(asked, depth=request.depth, n_kept=request.n_kept))

    def rank_and_keep(self, data: Dataset, request: RankRequest) -> tuple[RankingRecord, Order]:
        """The ranking, and what a curve runs over: all of it, unless a selector keeps less."""
        ranking = self.rank(data, request)
        return ranking, Order(ranking.order, ranking.n_always_kept)

    def rank_folds(
        self, data: Dataset, request: RankRequest, trains: Iterable[np.ndarray]
    ) -> Iterator[Order | None]:
        """The order from each of some sets of rows; None if the target is constant there."""
        for train in trains:
            fold = data.take_rows(train)
            varies = fold.without_weightless_rows().target.varies
            yield self.rank_and_keep(fold, request)[1] if varies else None

    def rank_held_out(self, data: Dataset, request: RankRequest) -> list[Order] | None:
        """`rank_folds` without each row in turn, if there is a quicker way than its loop.

        The orders may end at `request.depth`.
        """
        return None

    def members(self) -> list[Ranker]:
        """Itself, or the rankers that it stands for."""
        return [self]

    def able_to_take(self, data: Dataset) -> dict[str, Ranker]:
        """By name, those of its members that are worth trying on this table."""
        return {self.label: self}

    def can_take(self, data: Dataset) -> bool:
        """False if it is known to refuse these weights, or a sparse table of this size."""
        return True

    def unfitted(self) -> Ranker:
        """The same ranker without what it has learnt, as far as that can be undone."""
        return self


class Selection(NamedTuple):
    """What a selector makes of a table."""

    ranking: RankingRecord
    support: np.ndarray  # bool, (columns,): which are kept


class SelectorParts(NamedTuple):
    """What a selector's `__skfrank_selector__()` returns."""

    ranker: Ranker  # what it ranks with
    models: list[Any]  # those that it cross-validates
    fitted: Selection | None
    fit: Callable[[Dataset, RankRequest], Selection]  # which leaves the selector unchanged
    # Returns (leave-one-out orders, number kept), or None if it has no quick way to them.
    rank_held_out: Callable[[Dataset, RankRequest], tuple[list[Order], int] | None]


def selector_parts(estimator: Any) -> SelectorParts | None:
    """None unless `estimator` is one of skfrank's selectors, or of a subclass."""
    hook = getattr(type(estimator), "__skfrank_selector__", None)
    return None if hook is None else hook(estimator)


def declared_target_type(selector: Any) -> str:
    """What one of skfrank's selectors says of the target, or else its rankers or models do."""
    if (parts := selector_parts(selector)) is None:
        return "auto"
    said = [getattr(selector, "target_type", "auto")]
    said += [ranker.target_type for ranker in parts.ranker.members()]
    said += ["numeric" for model in parts.models if predicts_numbers(model)]
    return str(next((each for each in said if each != "auto"), "auto"))


def as_requested(selector: Any, data: Dataset) -> Dataset:
    """The data without any groups or weights that a selector declines by `set_fit_request`."""
    if data.groups is not None and request_of(selector, "groups") is False:
        data = replace(data, groups=None)
    if data.weights is not None and request_of(selector, "sample_weight") is False:
        data = replace(data, weights=None)
    return data
