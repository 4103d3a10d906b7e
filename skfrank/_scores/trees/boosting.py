"""One fit of boosted trees, and each column's importance in it."""

import math

import numpy as np

from skfrank._scores.trees.binning import BinnedTable
from skfrank._scores.trees.grower import DEPTH, Plan, State, grow_trees, new_state

N_TREES = 40
TREES_PER_PAIR = 6
BAG = 0.6  # of the rows
ALL_TRIED = 12  # with no more columns than this, every level tries all
_CHUNK_CELLS = 50_000_000  # read between two chances for Ctrl-C


def count_tried(n_columns: int) -> int:
    """Half of the columns; past 200 of them, 100 or a tenth."""
    half = max(min(n_columns, ALL_TRIED), math.ceil(n_columns / 2))
    return min(half, max(100, n_columns // 10))


def draw_plan(n_rows: int, n_columns: int, n_required: int, random: np.random.Generator) -> Plan:
    """The first `n_required` columns are tried on every level.

    They also get some trees of their own first, so that the others earn only what they add.
    """
    n_levels, n_optional = N_TREES * DEPTH, n_columns - n_required
    n_tried = count_tried(n_optional)
    # Dealt from shuffled packs, so that every column is tried about equally often.
    packs = np.tile(np.arange(n_required, n_columns), (-(-n_levels * n_tried // n_optional), 1))
    dealt = random.permuted(packs, axis=1).ravel()[: n_levels * n_tried].reshape(n_levels, -1)
    tried = np.hstack([np.tile(np.arange(n_required), (n_levels, 1)), np.sort(dealt, axis=1)])
    starts = random.permutation(N_TREES) * n_rows // N_TREES
    if n_required:
        alone = np.arange(tried.shape[1]) % n_required
        tried = np.vstack([np.tile(alone, (N_TREES // 2 * DEPTH, 1)), tried])
        starts = np.append(starts[: N_TREES // 2], starts)
    least_leaf = min(max(n_rows // 40, 3), 10) if n_rows >= 20 else 1
    # Just short, since weights that add up to it may fall short by rounding.
    return Plan(
        tried.reshape(len(starts), DEPTH, -1), starts, math.ceil(BAG * n_rows), least_leaf - 1e-6
    )


def with_trees_for(plan: Plan, pairs: np.ndarray) -> Plan:
    """The plan with some more trees for each pair of columns, which split on those two alone.

    They come last, so that a pair earns only what the others have left.
    """
    own = np.repeat(pairs, TREES_PER_PAIR, axis=0)[:, np.arange(plan.tried.shape[2]) % 2]
    tried = np.concatenate([plan.tried, np.repeat(own[:, None], DEPTH, axis=1)])
    return plan._replace(tried=tried, starts=np.resize(plan.starts, len(tried)))


def fit_trees(table: BinnedTable, plan: Plan) -> State:
    state = new_state(table, len(plan.starts))
    step = max(1, _CHUNK_CELLS // (plan.tried[0].size * len(table.weights)))
    for first in range(0, len(plan.starts), step):
        grow_trees(table, plan, state, first, min(first + step, len(plan.starts)))
    return state


def importances(gains: np.ndarray) -> np.ndarray:
    """Each column's share of the gains in the bags, plus its share of those out of them."""
    totals = np.abs(gains).sum(axis=1, keepdims=True)
    return np.asarray((gains / np.where(totals > 0, totals, 1)).sum(axis=0))
