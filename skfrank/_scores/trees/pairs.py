"""Pairs of columns that matter only together, which greedy trees find only by luck.

Neither column of a product or an exclusive or gains anything alone, so no tree has a reason to
start with it. But the product of the two columns' bins is correlated with what a fit leaves over.
"""

import numpy as np
from scipy import special

from skfrank._scores.trees.binning import BinnedTable

MOST_SCREENED = 300  # columns, since the time grows with their square
MOST_PAIRS = 3
LEVEL = 0.01  # the chance of finding any pair in noise
_CHUNK_ROWS = 4096  # so that no copy of the table is made


def missed_pairs(table: BinnedTable, fitted: np.ndarray) -> np.ndarray:
    """(pairs, 2), the clearest first. `fitted` is what trees made of `table`'s targets."""
    (n_columns, n_rows), means = table.bins.shape, table.bins.mean(axis=1, keepdims=True)
    # The second of two classes has the same residuals as the first.
    residuals = ((table.targets - fitted) * table.weights)[: 1 if len(fitted) == 2 else 3, None]
    sums, variances = np.zeros((2, len(residuals), n_columns, n_columns))
    for start in range(0, n_rows, _CHUNK_ROWS):
        rows = slice(start, start + _CHUNK_ROWS)
        centred = table.bins[:, rows] - means
        terms = centred * residuals[..., rows]
        sums += terms @ centred.T
        variances += terms**2 @ (centred**2).T
    deviates = (np.abs(sums) / np.sqrt(variances + 1e-300)).max(axis=0)
    pairs = np.argwhere(np.triu(deviates, 1) > -special.ndtri(LEVEL / n_columns**2))
    return pairs[np.argsort(-deviates[tuple(pairs.T)], kind="stable")[:MOST_PAIRS]]
