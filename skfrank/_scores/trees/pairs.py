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


def missed_pairs(table: BinnedTable, fitted: np.ndarray) -> np.ndarray:
    """(pairs, 2), the clearest first. `fitted` is what trees made of `table`'s targets."""
    n_columns = len(table.bins)
    centred = table.bins - table.bins.mean(axis=1, keepdims=True)
    squares, deviates = centred**2, np.zeros((n_columns, n_columns))
    # The second of two classes has the same residuals as the first.
    for residuals in ((table.targets - fitted) * table.weights)[: 1 if len(fitted) == 2 else 3]:
        sums = (centred * residuals) @ centred.T
        variances = (squares * residuals**2) @ squares.T
        deviates = np.maximum(deviates, np.abs(sums) / np.sqrt(variances + 1e-300))
    pairs = np.argwhere(np.triu(deviates, 1) > -special.ndtri(LEVEL / n_columns**2))
    return pairs[np.argsort(-deviates[tuple(pairs.T)], kind="stable")[:MOST_PAIRS]]
