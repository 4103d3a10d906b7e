"""The nearest neighbours' predictions with every prefix of the columns."""

import numpy as np

from skfrank._base import check_count
from skfrank._models.base import IN_ORDER, Predictions
from skfrank._models.neighbors.search import average, vote
from skfrank._models.neighbors.space import Space, scaled_space
from skfrank._table import ClassTarget, NumericTarget, Table, Target

_HALF_RANGE = np.finfo(np.float64).max / 2


def _space(table: Table, target: Target) -> Space:
    if isinstance(target, ClassTarget):
        return scaled_space(table.values, table.n_categories > 0, target.codes)
    space = scaled_space(table.values, table.n_categories > 0, np.zeros(table.n_rows, np.int64))
    return space._replace(amounts=target.values)


def _check_ranges(train: Table, test: Table) -> None:
    """Queries widen the columns' ranges, which must still fit in a float64."""
    sides = train.values, test.values
    if any((side > _HALF_RANGE).any() or (side < -_HALF_RANGE).any() for side in sides):
        both = Table(np.hstack(sides), train.names, {})
        both.check_ranges("the nearest neighbour")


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
    _check_ranges(train, test)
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
    orders: np.ndarray = IN_ORDER,
) -> Predictions:
    k, queries = check_count("n_neighbors", n_neighbors), table.values.take(rows, axis=1)
    table.check_ranges("the nearest neighbour")
    space = _space(table, target)
    return vote(space, queries, rows, prefixes, k, target.n_classes, proba, n_jobs, orders=orders)


def predict_split_means(
    train: Table,
    target: NumericTarget,
    test: Table,
    prefixes: np.ndarray,
    n_jobs: int | None,
    *,
    n_neighbors: int,
) -> np.ndarray:
    """float64, (prefixes, test rows): what the regressor predicts."""
    k, outsiders = check_count("n_neighbors", n_neighbors), np.full(test.n_rows, -1, np.int64)
    _check_ranges(train, test)
    return average(_space(train, target), test.values, outsiders, prefixes, k, n_jobs)


def predict_held_out_means(
    table: Table,
    target: NumericTarget,
    rows: np.ndarray,
    prefixes: np.ndarray,
    n_jobs: int | None,
    *,
    n_neighbors: int,
    orders: np.ndarray = IN_ORDER,
) -> np.ndarray:
    """float64, (prefixes, rows): what the regressor predicts for each row from all the others."""
    k, queries = check_count("n_neighbors", n_neighbors), table.values.take(rows, axis=1)
    table.check_ranges("the nearest neighbour")
    return average(_space(table, target), queries, rows, prefixes, k, n_jobs, orders)
