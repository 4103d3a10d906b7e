"""`f_test` as its definition reads: one-hot blocks, and their canonical correlations."""

from math import fsum

import numpy as np
import pandas as pd
from scipy import stats

from reference.slow import cells, tally

SHORT = 1 - 1e-10  # a sum of weights may fall this far short of a number of rows


def one_hot(values):
    return [[float(value == level) for value in values] for level in sorted(set(values))[1:]]


def column_block(column, weights):
    values, n_categories = cells(column)
    fewest = 0 if fsum(weights) < 50 * SHORT else 5 * SHORT
    if n_categories:
        values = [n_categories if value is None else int(value) for value in values]
        sizes = tally(values, list(weights))
        rare = {value for value, size in sizes.items() if size < fewest}
        commonest = min(v for v, size in sizes.items() if size >= max(sizes.values()) * SHORT)
        pool = commonest if sum(sizes[value] for value in rare) < fewest else -1
        return one_hot([pool if value in rare else value for value in values])
    gaps = np.array([value is None for value in values])
    block = one_hot(gaps) if weights[gaps].sum() >= fewest else []
    if column.nunique() > 1:
        shifted = column - column.min()
        block.append(shifted.fillna(np.average(shifted[~gaps], weights=weights[~gaps])))
    return block


def orthonormal(block, weights):
    columns = np.array(block, float).T
    centred = columns - np.average(columns, axis=0, weights=weights)
    return np.linalg.qr(np.sqrt(weights)[:, None] * centred)[0]


def pillai(column, y, weights):
    """V / s, and the two degrees of freedom; None if there is no test."""
    is_numeric = not isinstance(y.dtype, pd.CategoricalDtype)
    block = column_block(column, weights)
    target = [y - y.min()] if is_numeric else one_hot(y.cat.codes)
    p, q = len(block), len(target)
    s = min(p, q)
    d1, d2 = p * q, s * (fsum(weights) - 1 - p - q + s)
    if p == 0 or d2 <= 1e-9:
        return None
    trace = ((orthonormal(block, weights).T @ orthonormal(target, weights)) ** 2).sum()
    return trace / s, d1, d2


def shares_and_pvalues(X, y, weights=None):
    """Each column's V / s, and its p-value."""
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, float)
    results = []
    for name in X:
        share, d1, d2 = pillai(X[name], y, weights) or (0, 1, 1)
        results.append((share, stats.f.sf((share / d1) / (max(1 - share, 1e-20) / d2), d1, d2)))
    return np.array(results).T
