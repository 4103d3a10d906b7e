"""The nearest neighbours' predictions with every prefix of the columns."""

import numpy as np

from skfrank._base import check_count
from skfrank._models.base import Predictions
from skfrank._models.neighbors.search import Space, scaled_space, vote
from skfrank._table import ClassTarget, Table


def _space(table: Table, target: ClassTarget) -> Space:
    table.check_ranges("the nearest neighbour")
    return scaled_space(table.values, table.n_categories > 0, target.codes)


def predict_split(
    train: Table,
    target: ClassTarget,
    test: Table,
    prefixes: np.ndarray,
    proba: bool,
    n_jobs: int | None,
    *,
    n_neighbors: int,
) -> Predictions:
    k, outsiders = check_count("n_neighbors", n_neighbors), np.full(test.n_rows, -1, np.int64)
    return vote(
        _space(train, target), test.values, outsiders, prefixes, k, target.n_classes, proba, n_jobs
    )


def predict_held_out(
    table: Table,
    target: ClassTarget,
    rows: np.ndarray,
    prefixes: np.ndarray,
    proba: bool,
    n_jobs: int | None,
    *,
    n_neighbors: int,
) -> Predictions:
    k, queries = check_count("n_neighbors", n_neighbors), table.values.take(rows, axis=1)
    return vote(_space(table, target), queries, rows, prefixes, k, target.n_classes, proba, n_jobs)
