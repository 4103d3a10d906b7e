"""The elimination behind `tree_gain`: fit, drop the least important columns, and fit again."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from skfrank._base import check_count
from skfrank._runtime.progress import track_progress
from skfrank._runtime.threads import count_threads
from skfrank._scores.ordering import best_first, order_scores
from skfrank._scores.request import RankRequest
from skfrank._scores.result import Scores
from skfrank._scores.trees.binning import BinnedTable, bin_table
from skfrank._scores.trees.boosting import (
    count_tried,
    draw_plan,
    fit_trees,
    importances,
    with_trees_for,
)
from skfrank._scores.trees.pairs import MOST_SCREENED, missed_pairs
from skfrank._table import Dataset
from skfrank._table.suspects import likely_identifiers

ONE_BY_ONE = 12  # the last columns, of which each fit drops only one
WIDE = 60  # columns, from which a fit keeps 40% and not 70%


def score_tree_gain(
    data: Dataset,
    request: RankRequest,
    *,
    n_jobs: int | None = None,
    n_ranked: int | None = None,
    random_state: Any = 0,
) -> Scores:
    """The columns that must stay are in every fit, so the others are judged beside them."""
    count_threads(n_jobs)
    one_by_one = max(ONE_BY_ONE, 1 if n_ranked is None else check_count("n_ranked", n_ranked))
    random = np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
    table = data.table.dense("tree_gain")
    binned, keys = bin_table(table, data, random, n_jobs)

    # These take no part, and go last in this order.
    every = request.lead(np.arange(table.n_columns))
    tiers = np.ones(table.n_columns, np.int64)  # 1: the same bins as an earlier column
    tiers[every[np.unique(keys[every], return_index=True)[1]]] = 0
    tiers[likely_identifiers(table)] = 2
    flatness = table.flatness()
    tiers = np.where(flatness, 2 + flatness, tiers)

    order = request.optional(np.argsort(tiers, kind="stable"))
    n_fitted = np.count_nonzero(tiers[order] == 0)
    if data.target.varies:  # a fold's target can be constant
        order[:n_fitted] = eliminate(
            binned, request.always_keep, order[:n_fitted], one_by_one, random
        )
    return Scores(order_scores(request.lead(order), table.n_columns) - 1)


def list_sizes(n_columns: int, one_by_one: int) -> list[int]:
    """How many columns each fit has."""
    sizes = []
    while n_columns > 1:
        sizes.append(n_columns)
        kept = round(n_columns * (0.4 if n_columns >= WIDE else 0.7))
        n_columns = min(n_columns - 1, max(kept, one_by_one))
    return sizes


def eliminate(
    table: BinnedTable,
    required: np.ndarray,
    columns: np.ndarray,
    one_by_one: int,
    random: np.random.Generator,
) -> np.ndarray:
    """`columns` in the reverse of the order in which they leave."""
    order, sizes = columns.copy(), list_sizes(len(columns), one_by_one)
    screened = max((size for size in sizes if size <= MOST_SCREENED), default=None)
    pairs = np.zeros((0, 2), np.int64)
    with track_progress(list(map(count_tried, sizes)), "Ranking by tree_gain") as progress:
        for size in sizes:
            fitted = np.concatenate([required, order[:size]])
            part = table._replace(bins=table.bins[fitted])
            plan = draw_plan(len(table.weights), len(fitted), len(required), random)
            state = fit_trees(part, with_trees_for(plan, _places(pairs, fitted)))
            if size == screened:
                pairs = fitted[missed_pairs(part, state.fitted)]
                if len(pairs):
                    state = fit_trees(part, with_trees_for(plan, _places(pairs, fitted)))
            order[:size] = order[:size][best_first(importances(state.gains[:, len(required) :]))]
            progress.step()
    return order


def _places(pairs: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Where the pairs stand among `columns`, if both of theirs are there."""
    is_there = pairs[:, :, None] == columns
    return np.asarray(is_there.argmax(axis=2)[is_there.any(axis=2).all(axis=1)])
