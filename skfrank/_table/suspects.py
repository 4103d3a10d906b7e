"""Finding columns that mislead a ranking, such as identifiers."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from scipy import sparse, special

from skfrank._table.dataset import Dataset
from skfrank._table.table import Table

ENOUGH_ROWS = 20  # to tell an identifier from a column that happens to vary
MANY_VALUES = 20  # categories, past which their number alone can lift a column's score
TELLING_SHARE, TELLING_P = 0.1, 0.001  # of the target's entropy or variance
_GLANCE = 12  # rows that rule out most columns as a counter

_is_checked: ContextVar[bool] = ContextVar("skfrank_is_checked", default=False)


@contextmanager
def already_checked() -> Iterator[None]:
    """Inside, nothing is said of suspect columns: a fold's are the whole table's."""
    token = _is_checked.set(True)
    try:
        yield
    finally:
        _is_checked.reset(token)


def is_already_checked() -> bool:
    return _is_checked.get()


def _category_counts(table: Table, fewest: int) -> Iterator[tuple[int, int, int]]:
    """The position, known rows and distinct values of each column with `fewest` categories."""
    for position in np.flatnonzero(table.n_categories >= fewest).tolist():
        cells = table.values[[position]]
        cells = (cells.toarray() if table.is_sparse else cells)[0]
        known = cells[~np.isnan(cells)]
        yield position, len(known), len(np.unique(known))


def likely_identifiers(table: Table) -> np.ndarray:
    """Categories that mostly differ from row to row, and whole numbers that count the rows."""
    # Only a column with missing values can have few categories and still differ in most known rows.
    fewest = 4 if len(table.columns_with_missing()) else min(table.n_rows, table.n_rows // 2 + 1)
    # In a tiny table, the few values of a column that is often missing differ by chance.
    least_known = 4 if table.n_rows >= ENOUGH_ROWS else max(4, 0.75 * table.n_rows)
    found = [
        position
        for position, known, distinct in _category_counts(table, max(4, fewest))
        if distinct == known >= least_known or (known >= ENOUGH_ROWS and distinct > known / 2)
    ]
    return np.array(sorted(found + _counters(table)), np.int64)


def _counters(table: Table) -> list[int]:
    if table.n_rows < ENOUGH_ROWS or table.is_sparse:
        return []
    first = np.sort(table.values[:, :_GLANCE], axis=1)
    may_count = ~((first > np.floor(first)).any(axis=1) | (np.diff(first) == 0).any(axis=1))
    found = []
    for position in np.flatnonzero(may_count & (table.n_categories == 0)).tolist():
        known = table.values[position][~np.isnan(table.values[position])]
        if len(known) < ENOUGH_ROWS:
            continue
        is_dense = known.max() / 2 - known.min() / 2 + 0.5 <= len(known)
        if is_dense and (known == np.floor(known)).all() and len(np.unique(known)) == len(known):
            found.append(position)
    return found


def many_valued(table: Table) -> np.ndarray:
    return np.flatnonzero(table.n_categories > MANY_VALUES)


def informative_missing(data: Dataset) -> np.ndarray:
    """The columns whose missing values alone explain much of the target, and surely."""
    return np.flatnonzero(explained_by_missing(data) >= TELLING_SHARE)


def explained_by_missing(data: Dataset) -> np.ndarray:
    """Each column's share of the target's entropy or variance; 0 where it could be chance."""
    table, n_rows = data.table, data.table.n_rows
    columns, explained = table.columns_with_missing(), np.zeros(table.n_columns)
    if not len(columns):
        return explained
    cells = table.values[columns]
    if table.is_sparse:
        cells.data = np.isnan(cells.data).astype(float)
    missing = cells if table.is_sparse else np.isnan(cells)
    n_missing = np.asarray(missing.sum(axis=1))
    if data.is_numeric:
        y = data.target.as_numbers / np.abs(data.target.as_numbers).max()
        y = (y - y.mean()) / y.std()
        shares = np.minimum((missing @ y) ** 2 / np.maximum(n_missing * (n_rows - n_missing), 1), 1)
        pvalues = special.betainc(max(n_rows - 2, 1) / 2, 0.5, 1 - shares)
    else:
        target = data.classes
        members = sparse.csr_array((np.ones(n_rows), (np.arange(n_rows), target.codes)))
        by_class = (sparse.csr_array(missing, dtype=float) @ members).toarray()
        whole = _entropy_sum(target.counts)
        gains = whole - _entropy_sum(by_class) - _entropy_sum(target.counts - by_class)
        shares = gains / whole
        pvalues = special.chdtrc(target.n_classes - 1, 2 * np.maximum(gains, 0))
    explained[columns] = np.where(pvalues < TELLING_P, shares, 0.0)
    return explained


def _entropy_sum(counts: np.ndarray) -> np.ndarray:
    """The rows times the entropy of their classes, in nats, over the last axis."""
    sizes = counts.sum(axis=-1)
    return np.asarray(special.xlogy(sizes, sizes) - special.xlogy(counts, counts).sum(axis=-1))
