"""Near copies: columns that say almost the same as one that ranks higher."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse, stats

from skfrank._table import Table

NEAR = 0.95  # rank correlation, or Cramér's V
MOST_ROWS = 5000  # evenly spaced; they give either measure to about 0.005
MOST_CELLS = 200_000_000  # originals x columns x rows, unless more columns than that are kept
FEW_VALUES = 20  # a number with no more may be a category's code
BLOCK_CELLS = 1_000_000


def dense_blocks(table: Table) -> Iterator[Table]:
    """All columns, a few at a time."""
    step = max(1, BLOCK_CELLS // table.n_rows)
    for first in range(0, table.n_columns, step):
        columns = np.arange(first, min(first + step, table.n_columns))
        yield table.take_columns(columns).dense("The report")


def find_originals(table: Table, order: np.ndarray, n_kept: int) -> np.ndarray:
    """For each column, the first in `order` of which it is a near copy, or -1.

    On a wide table, only the start of `order` is searched for originals.
    """
    if table.n_rows > MOST_ROWS:
        table = table.take_rows(np.linspace(0, table.n_rows - 1, MOST_ROWS).astype(np.int64))
    leading = order[: max(n_kept, MOST_CELLS // (table.n_columns * table.n_rows))]
    originals = table.take_columns(leading).dense("The report")
    is_near = np.hstack([_likeness(originals, block) >= NEAR for block in dense_blocks(table)])
    places = np.full(table.n_columns, -1)
    places[order] = np.arange(len(order))
    is_near &= np.arange(len(leading))[:, None] < places
    return np.where(is_near.any(axis=0), leading[is_near.argmax(axis=0)], -1)


def unit_ranks(values: np.ndarray) -> np.ndarray:
    """Each line's ranks, centred and of length 1 or 0. A missing value stands in the middle."""
    is_known = ~np.isnan(values)
    ranks = stats.rankdata(np.where(is_known, values, np.inf), axis=1)
    ranks = (ranks - (is_known.sum(axis=1, keepdims=True) + 1) / 2) * is_known
    lengths = np.linalg.norm(ranks, axis=1, keepdims=True)
    return np.asarray(ranks / np.where(lengths > 0, lengths, 1))


def _likeness(first: Table, second: Table) -> np.ndarray:
    """(first's columns, second's): for two numbers their rank correlation, otherwise V."""
    are_numbers = np.outer(first.n_categories == 0, second.n_categories == 0)
    correlations = np.abs(unit_ranks(first.values) @ unit_ranks(second.values).T)
    if are_numbers.all():
        return np.asarray(correlations)
    return np.where(are_numbers, correlations, _cramers_v(first, second))


def _cramers_v(first: Table, second: Table) -> np.ndarray:
    """With Bergsma's correction, without which many small categories would match anything.

    It counts the second's values, so that a fine column is no copy of a coarse one that it decides.
    """
    (lines, owners), (other_lines, other_owners) = _indicators(first), _indicators(second)
    squares = (lines @ other_lines.T).power(2)
    phi = (owners @ squares @ other_owners.T).toarray() - 1
    free = owners.sum(axis=1)[:, None] - 1, other_owners.sum(axis=1)[None] - 1
    spare = first.n_rows - 1
    most = free[1] - free[1] ** 2 / spare
    corrected = np.maximum(phi - free[0] * free[1] / spare, 0)
    return np.asarray(np.sqrt(corrected / np.where(most > 0.5, most, np.inf)))


def _indicators(table: Table) -> tuple[sparse.csr_array, sparse.csr_array]:
    """A line of length 1 for each value, NaN too; and (columns, lines), which are whose."""
    codes = stats.rankdata(np.where(np.isnan(table.values), np.inf, table.values), "dense", axis=1)
    codes = codes.astype(np.int64) - 1
    codes[(table.n_categories == 0) & (codes.max(axis=1) >= FEW_VALUES)] = 0
    counts = codes.max(axis=1) + 1
    starts = np.append(0, np.cumsum(counts))
    values = (codes + starts[:-1, None]).ravel()
    rows = np.tile(np.arange(table.n_rows), table.n_columns)
    lines = sparse.csr_array((np.bincount(values)[values] ** -0.5, (values, rows)))
    return lines, sparse.csr_array((np.ones(starts[-1]), np.arange(starts[-1]), starts))
