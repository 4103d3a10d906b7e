"""`f_test` against many permuted targets at once, as matrix products.

A permutation leaves the degrees of freedom alone, so the score rises with Pillai's trace. With
the column's block and the target's both orthonormal, that is the sum of their squared products.
"""

import numpy as np
from scipy import sparse

from skfrank._base import NOISE
from skfrank._scores.anova.categories import find_groups
from skfrank._scores.anova.entries import read_response
from skfrank._scores.anova.lines import target_lines, unit_lines
from skfrank._scores.anova.scores import fewest_for_a_value
from skfrank._table import Dataset, Table

MOST_CLASSES = 16  # each costs a product, so beyond them counting is quicker
BATCH_CELLS = 1_000_000
_ZERO = 1e-13  # what rounding leaves of a trace that is 0


def permuted_f_test(data: Dataset, rows: np.ndarray) -> np.ndarray | None:
    """`reach_by_rescoring`'s answer for a dense table. None for weights or many classes."""
    response, table = read_response(data), data.table
    if data.weights is not None or response.n_classes > MOST_CLASSES:
        return None
    fewest = fewest_for_a_value(table.n_rows)
    blocks = [_number_lines(table, fewest), _category_lines(table, fewest)]

    def traces(some: np.ndarray) -> np.ndarray:
        targets, found = target_lines(response, some), np.zeros((table.n_columns, len(some)))
        for lines, owners in blocks:
            if len(owners):
                summing = sparse.csr_array(
                    (np.ones(len(owners)), (owners, np.arange(len(owners)))),
                    shape=(table.n_columns, len(owners)),
                )
                found += summing @ sum((lines @ target.T) ** 2 for target in targets)
        return found.T

    own = traces(np.arange(table.n_rows)[None])
    n_lines = sum(len(owners) for _, owners in blocks)
    step = max(1, BATCH_CELLS // max(n_lines, table.n_rows * response.width))
    least = own * (1 - NOISE) - _ZERO
    return np.concatenate(
        [traces(rows[first : first + step]) >= least for first in range(0, len(rows), step)]
    )


def _number_lines(table: Table, fewest: float) -> tuple[np.ndarray, np.ndarray]:
    """The numeric columns' values and missing indicators, and the column of each line."""
    columns = np.flatnonzero(table.n_categories == 0)
    values = table.values[columns]
    missing = np.isnan(values)
    is_marked = missing.sum(axis=1) >= max(fewest, 1)
    lines = unit_lines(np.concatenate([values, missing[is_marked]]))
    return lines, np.append(columns, columns[is_marked])


def _category_lines(table: Table, fewest: float) -> tuple[sparse.csr_array | None, np.ndarray]:
    """The same for categories: a sparse line for each value. The target's are centred for both."""
    columns = np.flatnonzero(table.n_categories)
    if not len(columns):
        return None, columns
    places, rows = np.divmod(np.arange(len(columns) * table.n_rows), table.n_rows)
    groups, owners, sizes = find_groups(
        table.values[columns].ravel(), places, None, table.n_categories[columns], fewest
    )
    lines = sparse.csr_array((sizes[groups] ** -0.5, (groups, rows)), (len(sizes), table.n_rows))
    return lines[sizes > 0], columns[owners[sizes > 0]]
