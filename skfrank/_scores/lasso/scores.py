"""The order of entry into the path, on standardised inputs, with a category as a whole."""

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from skfrank._base import ignoring
from skfrank._runtime.threads import count_threads
from skfrank._scores.anova.adjusted import Remover
from skfrank._scores.anova.blocks import column_blocks, target_block
from skfrank._scores.anova.entries import read_response
from skfrank._scores.ordering import best_first, order_scores
from skfrank._scores.request import RankRequest
from skfrank._scores.result import Scores
from skfrank._table import Dataset

L1_SHARES = {"lasso": 1.0, "elastic_net": 0.5}
N_STEPS, LAST_STEP = 200, 1e-3  # the penalty falls geometrically, to this share of its first value


def score_path(
    name: str, data: Dataset, request: RankRequest, *, n_jobs: int | None = None
) -> Scores:
    """The columns that must stay have no penalty, so they are taken out of all else first."""
    from sklearn.linear_model import enet_path

    count_threads(n_jobs)
    table, response = data.table.dense(name), read_response(data)
    lines, owners = column_blocks(table, response.weights)
    remover = Remover(lines[np.isin(owners, request.always_keep)], None, response.weights)
    # With a variance of 1. Of two classes, the second says the same as the first.
    inputs = remover(lines) * np.sqrt(table.n_rows)
    targets = remover(target_block(response)[: None if response.n_classes > 2 else 1])
    targets *= np.sqrt(table.n_rows)
    first = np.linalg.norm(inputs @ targets.T, axis=1).max() / table.n_rows / L1_SHARES[name]
    merits = np.zeros(len(lines))
    if first > 1e-9:
        alphas = first * np.geomspace(1, LAST_STEP, N_STEPS + 1)[1:]
        y = targets[0] if len(targets) == 1 else targets.T
        with ignoring(ConvergenceWarning):  # late on the path, where it hardly moves the order
            path = enet_path(inputs.T, y, l1_ratio=L1_SHARES[name], alphas=alphas)[1]
        path = path.reshape(len(targets), len(lines), N_STEPS)
        left = targets - path[:, :, -1] @ inputs
        merits = _merits(np.linalg.norm(path, axis=0), np.linalg.norm(inputs @ left.T, axis=1))
    by_column = np.zeros(table.n_columns)
    np.maximum.at(by_column, owners, merits)
    order = best_first(by_column)
    order = request.lead(order[np.argsort(table.flatness()[order], kind="stable")])
    return Scores(order_scores(order, table.n_columns) - 1)


def _merits(sizes: np.ndarray, pulls: np.ndarray) -> np.ndarray:
    """Higher for an earlier step, and within a step for the coefficient that left 0 sooner.

    Inputs that never enter follow by their `pulls`: their products with what is left unexplained.
    """
    has_entered = sizes > 1e-9
    steps = np.where(has_entered.any(axis=1), has_entered.argmax(axis=1), N_STEPS)
    now, then = (sizes[np.arange(len(sizes)), np.minimum(steps + by, N_STEPS - 1)] for by in (0, 1))
    within = np.where(steps < N_STEPS, now / np.maximum(then - now, now / 2 + 1e-300), pulls)
    return np.asarray(N_STEPS - steps + within / (1 + within))
