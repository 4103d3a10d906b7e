"""Slow, obvious versions of weighted naive Bayes, the neighbours' mean and the encoder."""

from collections import Counter
from math import erfc, log, sqrt
from statistics import fmean, pstdev

import numpy as np
import pandas as pd

from reference.slow import cells, neighbor_votes


def weighted_naive_bayes(X, y, weights, query):
    """The probability of each label that occurs, for a one-row frame. No weight is 0."""
    logs = {label: log(weights[y == label].sum() + 1) for label in y.unique()}
    for name in X:
        (values, n_categories), (asked,) = cells(X[name]), cells(query[name])[0]
        if asked is None:
            continue
        values = np.array(values, float)
        distinct = np.unique(values[~np.isnan(values)])
        step = np.ptp(distinct) / (len(distinct) - 1) if len(distinct) > 1 else 0.01
        for label in logs:
            rows = (y == label).to_numpy() & ~np.isnan(values)
            own, shares = values[rows], weights[rows]
            if n_categories:
                logs[label] += log((shares[own == asked].sum() + 1) / (shares.sum() + n_categories))
                continue
            rounded, mean, variance = np.rint(own / step) * step, 0.0, 0.0
            if rows.any():
                mean = np.average(rounded, weights=shares)
                variance = np.average((rounded - mean) ** 2, weights=shares)
            away, width = round(asked / step) * step - mean, max(sqrt(variance), step / 6) * sqrt(2)
            mass = (erfc(-(away + step / 2) / width) - erfc(-(away - step / 2) / width)) / 2
            logs[label] += log(max(mass, 1e-75))
    shares = np.exp(pd.Series(logs) - max(logs.values()))
    return shares / shares.sum()


def neighbor_mean(X, y, query, n_neighbors):
    """With each row as a class of its own, the classes that get a vote are the voters."""
    voters = neighbor_votes(X, range(len(X)), query, n_neighbors).index
    return np.asarray(y)[voters].mean()


def _groups(values, most):
    """The categories with an output of their own, and whether there is a pool."""
    counts = Counter(value for value in values if value is not None)
    if len(counts) <= most:
        return sorted(counts), False
    return sorted(sorted(counts, key=lambda code: (-counts[code], code))[: most - 1]), True


def onehot(train, test, most):
    """The outputs of one column, for each of its `test` cells."""
    (values, n_categories), (asked, _) = cells(train), cells(test)
    known = [value for value in values if value is not None]
    if not known:
        return [[0.0] for _ in asked]
    if n_categories:
        kept, pooled = _groups(values, most)
        rows = [[cell == code for code in kept] for cell in asked]
        for row, cell in zip(rows, asked, strict=True) if pooled else ():
            row.append(cell is not None and cell not in kept)
    else:
        mean, deviation = fmean(known), pstdev(known) or 1.0
        rows = [[0.0 if cell is None else (cell - mean) / deviation] for cell in asked]
    if None in values:
        return [[*row, cell is None] for row, cell in zip(rows, asked, strict=True)]
    return rows


def ordinal(train, test, most):
    """The output of one column that float32 can hold, for each of its `test` cells."""
    (values, n_categories), (asked, _) = cells(train), cells(test)
    if all(value is None for value in values):
        return [[0.0] for _ in asked]
    if not n_categories:
        return [[np.nan if cell is None else cell] for cell in asked]
    kept, pooled = _groups(values, most)
    code_of = {None: np.nan} | {code: place for place, code in enumerate(kept)}
    return [[code_of.get(cell, len(kept) if pooled else np.nan)] for cell in asked]
