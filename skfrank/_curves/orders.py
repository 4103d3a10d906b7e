"""The columns that a curve runs over: ranked once on all rows, or inside each training fold."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from skfrank._base import suggestion
from skfrank._folds import Fold, Folds
from skfrank._ranking import Ranker, RankingRecord
from skfrank._ranking.adapters import NamedRanker
from skfrank._ranking.protocol import Order
from skfrank._ranking.provenance import for_reranking, for_users, origin_of
from skfrank._runtime.progress import Advice, run_tasks, track_progress
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset

_RERANKING = "Ranking in each fold"


@dataclass(frozen=True, eq=False)
class Orders:
    """The columns to judge, best first: one order for all folds, or one for each."""

    orders: list[np.ndarray]
    n_always_kept: int
    label: str
    ranking: RankingRecord | None  # None if each fold has its own
    optimistic: bool = False

    def without(self, columns: np.ndarray) -> Orders:
        if not len(columns):
            return self
        orders = [order[~np.isin(order, columns)] for order in self.orders]
        ranking = self.ranking and replace(self.ranking, order=orders[0])
        return replace(self, orders=orders, ranking=ranking)


def can_stop_early(ranker: Ranker) -> bool:
    origin = origin_of(ranker)
    return isinstance(origin, NamedRanker) and origin.can_stop_early


def sampling_advice(ranker: Ranker) -> str:
    origin = origin_of(ranker)
    if not isinstance(origin, NamedRanker) or "n_samples" not in origin.method.options:
        return ""
    is_set = origin.params.get("n_samples") is not None or origin.params.get("rows") is not None
    return "" if is_set else suggestion("n_samples", phrase="{} for ReliefF")


def rank_once(ranker: Ranker, data: Dataset, request: RankRequest) -> Orders:
    ranking, (order, n_always_kept) = ranker.rank_and_keep(data, request)
    if not len(order):
        raise ValueError(f"{ranker.label} keeps no column, so there is no curve. Let it keep one.")
    if not np.array_equal(order, ranking.order[: len(order)]):
        ranking = replace(ranking, order=order)
    if request.grouping is None:  # though a selector has its own, k counts columns
        ranking = replace(ranking, groups=None)
    ranking = for_users(ranking, ranker, data)
    return Orders([order], n_always_kept, ranker.label, ranking)


def rank_in_folds(
    ranker: Ranker,
    data: Dataset,
    request: RankRequest,
    folds: Folds,
    n_jobs: int | None,
    show: bool,
    advice: Advice,
) -> Orders:
    ranker = for_reranking(ranker)
    found = _downdate(ranker, data, request, folds, advice)
    if found is None:
        batches = run_tasks(
            _rank_batch,
            [(ranker, data, request, batch) for batch in folds.batches()],
            n_jobs=None if ranker.has_threads else n_jobs,
            label=_RERANKING,
            advice=[*advice, sampling_advice(ranker)],
            show=show,
        )
        found = [order for batch in batches for order in batch]
    ranked = [order for order in found if order is not None]
    # Where a fold's target is constant, any columns predict it.
    width = max((len(order.columns) for order in ranked), default=0) or data.table.n_columns
    orders = [
        order.columns if order and len(order.columns) else np.arange(width) for order in found
    ]
    n_always_kept = max((order.n_always_kept for order in ranked), default=0)
    return Orders(orders, n_always_kept, ranker.label, None)


def _downdate(
    ranker: Ranker, data: Dataset, request: RankRequest, folds: Folds, advice: Advice
) -> list[Order | None] | None:
    """Under leave-one-out, some rankers find every fold's order at once."""
    if data.is_survival or not folds.leave_one_out or len(folds) < data.table.n_rows / 10:
        return None
    with track_progress([1], _RERANKING, advice):
        orders = ranker.rank_held_out(data, request)
    return None if orders is None else [orders[row] for row in folds.tested_rows.tolist()]


def _rank_batch(
    ranker: Ranker, data: Dataset, request: RankRequest, folds: list[Fold]
) -> list[Order | None]:
    orders = []
    with track_progress([1] * len(folds), _RERANKING) as progress:
        trains = (fold.train(data.table.n_rows) for fold in folds)
        for order in ranker.rank_folds(data, request, trains):
            orders.append(order)
            progress.step()
    return orders
