"""The Relief scores, written as their definitions read: one reference row at a time."""

import numpy as np

from skfrank._table import encode_dataset

NOISE = 1e-10


def column_diffs(column, n_categories, row):
    """The diff between one row and every row, in one column."""
    gaps = np.isnan(column)
    if gaps.all():
        return np.zeros(len(column))
    either = gaps | gaps[row]
    if n_categories:
        return np.where(either, 1 - 1 / n_categories, column != column[row])
    low, span = column[~gaps].min(), np.ptp(column[~gaps])
    scaled = (column - low) / (span or 1)
    known = scaled if gaps[row] else scaled[row]
    beside_gap = np.where(gaps & gaps[row], 1, np.maximum(known, 1 - known))
    return np.where(either, beside_gap, np.abs(column - column[row]) / (span or 1))


def row_diffs(table, row):
    """(rows, columns)"""
    columns = zip(table.values, table.n_categories, strict=True)
    return np.column_stack([column_diffs(column, count, row) for column, count in columns])


def mean_of_nearest(items, distances, n_neighbors):
    """Those tied with the last neighbour share the remaining places."""
    places = min(n_neighbors, len(items))
    last = np.sort(distances)[places - 1]
    tied = np.abs(distances - last) <= NOISE * last
    nearer = (distances < last) & ~tied
    return (items[nearer].sum(axis=0) + (places - nearer.sum()) * items[tied].mean(axis=0)) / places


def slow_relieff(X, y, n_neighbors=10, rows=None, categorical_features="from_dtype", weights=None):
    data = encode_dataset(X, y, categorical_features)
    classes = data.target.codes
    weights = np.ones(len(classes)) if weights is None else weights
    priors = np.bincount(classes, weights) / weights.sum()
    rows = range(len(classes)) if rows is None else rows
    scores = np.zeros(data.table.n_columns)
    for row in rows:
        diffs = row_diffs(data.table, row)
        for code, prior in enumerate(priors):
            others = diffs[(classes == code) & (np.arange(len(classes)) != row)]
            if len(others):
                share = (
                    -1 if code == classes[row] else prior / np.delete(priors, classes[row]).sum()
                )
                scores += (
                    weights[row] * share * mean_of_nearest(others, others.sum(axis=1), n_neighbors)
                )
    return scores / weights[rows].sum()


def slow_rrelieff(X, y, n_neighbors=10, rows=None, weights=None):
    data = encode_dataset(X, y, target_type="numeric")
    y, n_columns = data.target.values, data.table.n_columns
    weights = np.ones(len(y)) if weights is None else weights
    rows = range(len(y)) if rows is None else rows
    sums = np.zeros(2 + 2 * n_columns)
    for row in rows:
        diffs = np.delete(row_diffs(data.table, row), row, axis=0)
        dy = np.abs(np.delete(y, row) - y[row])[:, None] / np.ptp(y)
        # R - A and B - AB are summed as such, so that they are 0 when they should be.
        terms = np.hstack([dy, 1 - dy, dy * diffs, (1 - dy) * diffs])
        sums += weights[row] * mean_of_nearest(terms, diffs.sum(axis=1), n_neighbors)
    (a, r_less_a), (ab, b_less_ab) = sums[:2], sums[2:].reshape(2, -1)
    return ab / (a or 1) - b_less_ab / (r_less_a or 1)


def slow_multisurf(X, y, categorical_features="from_dtype", weights=None):
    data = encode_dataset(X, y, categorical_features)
    classes = data.target.codes
    weights = np.ones(len(classes)) if weights is None else weights
    scores = np.zeros(data.table.n_columns)
    for row in range(len(classes)):
        diffs = np.delete(row_diffs(data.table, row), row, axis=0)
        hits = np.delete(classes, row) == classes[row]
        distances = diffs.sum(axis=1)
        radius = distances.mean() - distances.std() / 2
        near = distances < radius - NOISE * distances.mean()
        if (near & hits).any():
            scores -= weights[row] * diffs[near & hits].mean(axis=0)
        if (near & ~hits).any():
            scores += weights[row] * diffs[near & ~hits].mean(axis=0)
    return scores / weights.sum()
