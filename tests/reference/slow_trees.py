"""`tree_gain`'s bins and its boosted trees, the slow and obvious way."""

import numpy as np
from scipy import special, stats

N_BINS, DEPTH, RATE, PENALTY, REUSE = 32, 4, 0.15, 1.0, 0.8


def bins_of(values):
    """0 for a missing value. Few values get a bin each, and many go by their mean rank."""
    bins, known = np.zeros(len(values), int), ~np.isnan(values)
    different = sorted(set(values[known]))
    if len(different) < N_BINS:
        bins[known] = [1 + different.index(value) for value in values[known]]
    else:
        bins[known] = 1 + (stats.rankdata(values[known]) - 1) * (N_BINS - 1) // known.sum()
    return bins


def out_of_fold_means(codes, target, weights, n_folds=5, smoothing=10.0):
    centred, folds = target - np.average(target, weights=weights), np.arange(len(codes)) % n_folds
    means = []
    for code, fold in zip(codes, folds, strict=True):
        others = (codes == code) & (folds != fold)
        means.append(weights[others] @ centred[others] / (weights[others].sum() + smoothing))
    return np.array(means)


def _contrast(errors, weights, left, right):
    """The difference between two sets of rows' mean errors, and what it weighs."""
    sizes = weights[left].sum(), weights[right].sum()
    if not min(sizes):
        return 0.0, 0.0
    means = [np.average(errors[side], weights=weights[side]) for side in (left, right)]
    return means[0] - means[1], sizes[0] * sizes[1] / sum(sizes)


def _best_split(bins, errors, weights, rows, tried, least_leaf, discounts):
    best, merit = None, 1e-20
    for column in tried:
        for cut in np.unique(bins[column, rows]):
            left, right = rows & (bins[column] <= cut), rows & (bins[column] > cut)
            if min(weights[left].sum(), weights[right].sum()) >= least_leaf:
                difference, size = _contrast(errors, weights, left, right)
                gain = difference**2 * size * discounts[column]
                if gain > merit * (1 + 1e-9):
                    best, merit = (column, cut), gain
    return best


def boost(table, plan):
    """The gains, (2, columns): in the bags and out of them. And each row's steps, added up."""
    bins, targets, weights = table
    (n_outputs, n_rows), found = targets.shape, np.zeros((2, len(bins)))
    prior = np.average(targets, axis=1, weights=weights)
    raw = np.repeat((prior if n_outputs == 1 else np.log(prior))[:, None], n_rows, axis=1)
    first = raw.copy()
    for tree, start in enumerate(plan.starts):
        fitted = raw if n_outputs == 1 else special.softmax(raw, axis=0)
        errors = (targets - fitted)[tree % n_outputs]
        discounts = REUSE + (1 - REUSE) * np.sqrt(found[0] / max(found[0].max(), 1e-20))
        bag = (np.arange(n_rows) - start) % n_rows < plan.n_bag
        nodes = [np.ones(n_rows, bool)]
        for tried in plan.tried[tree]:
            parents, nodes = nodes, []
            for rows in parents:
                split = _best_split(
                    bins, errors, weights, rows & bag, tried, plan.least_leaf, discounts
                )
                if split is None:
                    nodes.append(rows)
                    continue
                left = rows & (bins[split[0]] <= split[1])
                right = rows & ~left
                inside, size = _contrast(errors, weights, left & bag, right & bag)
                outside, other_size = _contrast(errors, weights, left & ~bag, right & ~bag)
                found[:, split[0]] += inside**2 * size, inside * outside * other_size
                nodes += [left, right]
        for rows in nodes:
            own = weights * (rows & bag)
            if n_outputs == 1:
                step = (targets - fitted) @ own / (own.sum() + PENALTY)
            else:
                step = (targets - fitted) @ own / ((fitted * (1 - fitted)) @ own + PENALTY)
                step = np.clip(step * (1 - 1 / n_outputs), -10, 10)
            raw[:, rows] += RATE * step[:, None]
    return found, raw - first
