"""How alike two columns are; and near copies, which say the same as one that ranks higher."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from skfrank._scores.binning.ranks import rank_values
from skfrank._table import Table

NEAR = 0.95  # rank correlation, or Cramér's V
MOST_ROWS = 5000  # evenly spaced; they give either measure to about 0.005
FEWEST_ROWS = 1000  # to which a very wide table is thinned
MOST_CELLS = 100_000_000  # originals x columns x rows, unless more columns than that are kept
FEW_VALUES = 20  # a number with no more may be a category's code
N_BINS = 7  # of any other number, to compare it with a category
SOMEWHAT, MUCH = 0.2, 0.5  # alike
N_LIKELIEST = 3


class Likeness(NamedTuple):
    """Of the kept columns to all. It says which refits are worth trying."""

    values: np.ndarray  # (kept columns, all columns), from 0 to 1
    n_rows: int

    def like_kept(self, place: int, among: np.ndarray) -> np.ndarray:
        """The few of some columns that are most like the kept one in this place."""
        return np.asarray(among[self._likeliest(self.values[place, among])])

    def kept_like(self, column: int) -> np.ndarray:
        """The places of the few kept columns that are most like this one."""
        return self._likeliest(self.values[:, column])

    def is_near_a_kept(self, column: int) -> bool:
        return bool(self.values[:, column].max() >= MUCH)

    def _likeliest(self, values: np.ndarray) -> np.ndarray:
        least = np.clip(3 / np.sqrt(self.n_rows), SOMEWHAT, MUCH)  # beyond luck
        best = np.argsort(-values, kind="stable")[:N_LIKELIEST]
        return best[values[best] >= least]


def likeness_to_leading(table: Table, order: np.ndarray, n_kept: int) -> np.ndarray:
    """(the first of `order`, all columns). On a narrow table, the first are all of them."""
    most = min(MOST_ROWS, max(FEWEST_ROWS, MOST_CELLS // (10 * table.n_columns)))
    if table.n_rows > most:
        table = table.take_rows(np.linspace(0, table.n_rows - 1, most).astype(np.int64))
    leading = order[: max(n_kept, MOST_CELLS // (table.n_columns * table.n_rows))]
    originals = table.take_columns(leading).dense("The report")
    return np.hstack([_likeness(originals, block) for block in table.dense_blocks()])


def find_originals(likeness: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each column, the first in `order` of which it is a near copy, or -1."""
    is_near = (likeness >= NEAR) & (np.arange(len(likeness))[:, None] < np.argsort(order))
    return np.where(is_near.any(axis=0), order[is_near.argmax(axis=0)], -1)


def unit_ranks(values: np.ndarray) -> np.ndarray:
    """Each line's ranks, centred and of length 1 or 0. A missing value stands in the middle."""
    is_known = ~np.isnan(values)
    middles = (is_known.sum(axis=1, keepdims=True) - 1) / 2
    ranks = np.where(is_known, rank_values(values)[0] - middles, 0.0)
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
    ranks, codes = rank_values(np.fmin(table.values, np.inf))
    has_many = (table.n_categories == 0) & (codes.max(axis=1) >= FEW_VALUES)
    codes[has_many] = rank_values(np.floor(ranks[has_many] * N_BINS / table.n_rows))[1]
    codes = codes.astype(np.int64)
    counts = codes.max(axis=1) + 1
    starts = np.append(0, np.cumsum(counts))
    values = (codes + starts[:-1, None]).ravel()
    rows = np.tile(np.arange(table.n_rows), table.n_columns)
    lines = sparse.csr_array((np.bincount(values)[values] ** -0.5, (values, rows)))
    return lines, sparse.csr_array((np.ones(starts[-1]), np.arange(starts[-1]), starts))
