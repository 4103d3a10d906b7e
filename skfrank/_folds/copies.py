"""Finding rows that were repeated, as by a join or by oversampling, and not by chance."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from skfrank._table import Dataset, Table

FEWEST_COPIES, LEAST_SHARE = 5, 0.02  # of the rows. Fewer cannot move a score much.
CLEARLY_MORE = 2  # times as many as chance would give
FIRST_COLUMNS = 8  # which rule most tables out
MOST_TRIED, TRIED_CELLS = 200, 20_000_000  # columns and cells that show what chance would give


def find_copies(data: Dataset) -> np.ndarray | None:
    """A code for each row that its copies share; None unless there are clearly too many."""
    table, n_rows = data.table, data.table.n_rows
    least = max(FEWEST_COPIES, LEAST_SHARE * n_rows)
    of_target = _mixed(data.target.as_numbers.astype(np.float64))
    first = table.take_columns(np.arange(min(FIRST_COLUMNS, table.n_columns)))
    if _n_repeated(_of_rows(first) + of_target) < least:
        return None
    of_columns = _of_rows(table)
    whole = of_columns + of_target
    n_repeated = _n_repeated(whole)
    if n_repeated < least:
        return None

    # Columns of few values repeat rows by themselves. They still do so when each is shuffled, or,
    # if they depend on each other, they give about as many rows that differ in just one cell.
    random, shuffled, n_nearly_equal = np.random.default_rng(0), np.zeros_like(whole), 0
    n_equal = _n_equal_pairs(whole)
    for cells in [of_target, *_some_columns(table)]:
        shuffled += random.permutation(cells)
        n_nearly_equal = max(n_nearly_equal, _n_equal_pairs(whole - cells) - n_equal)
    by_chance = _n_repeated(shuffled)
    if n_repeated < CLEARLY_MORE * by_chance or n_equal < CLEARLY_MORE * n_nearly_equal:
        return None
    # The target has no say here, or it would decide which of a row's likes stay in training.
    return np.asarray(pd.factorize(of_columns)[0])


def _mixed(values: np.ndarray) -> np.ndarray:
    """A hash of each value, which is 0 for 0, so that a sparse table's zeros need no work."""
    values = np.where(np.isnan(values), np.inf, values + 0.0)
    return np.asarray(pd.util.hash_array(values.ravel()).reshape(values.shape) * (values != 0))


def _factors(table: Table) -> np.ndarray:
    """An odd number for each column, by which its hashes differ from another's."""
    random = np.random.default_rng(1)
    return random.integers(2**64, size=table.n_columns, dtype=np.uint64) | np.uint64(1)


def _of_rows(table: Table) -> np.ndarray:
    """The sum of each row's hashes."""
    factors, sums = _factors(table), np.zeros(table.n_rows, np.uint64)
    if table.is_sparse:
        stored = table.values.tocoo()
        np.add.at(sums, stored.col, _mixed(stored.data) * factors[stored.row])
        return sums
    for block in table.dense_blocks():
        own, factors = factors[: block.n_columns], factors[block.n_columns :]
        sums += own @ _mixed(block.values)
    return sums


def _some_columns(table: Table) -> Iterator[np.ndarray]:
    """The hashes of each. Of a sparse table, the fullest columns tell most rows apart."""
    count = int(np.clip(TRIED_CELLS // table.n_rows, FIRST_COLUMNS, MOST_TRIED))
    sizes = np.diff(table.values.indptr) if table.is_sparse else np.zeros(table.n_columns)
    factors = _factors(table)
    for column in np.argsort(-sizes, kind="stable")[:count]:
        cells = table.values[[column]]
        yield _mixed(cells.toarray() if table.is_sparse else cells)[0] * factors[column]


def _n_repeated(hashes: np.ndarray) -> int:
    return len(hashes) - len(pd.unique(hashes))


def _n_equal_pairs(hashes: np.ndarray) -> int:
    counts = np.bincount(pd.factorize(hashes)[0])
    return int(counts @ (counts - 1)) // 2
