"""ROC AUC and average precision, which depend only on how a model orders the rows.

The rows are sorted once for each prefix, and one sweep then serves every resample. Arguments
are as in `stock.Formula`.
"""

from itertools import permutations

import numpy as np

from skfrank._runtime.jit import as_kernel_array, lean_kernel

Array = np.ndarray
_TINY = 1e-300  # in place of no rows at all


def roc_auc(decisions: Array, truth: Array, counts: Array) -> Array:
    return _measure(decisions, truth == 1, counts)[0]


def average_precision(positive: int, decisions: Array, truth: Array, counts: Array) -> Array:
    return _measure(decisions, truth == positive, counts)[1]


def roc_auc_of_many(
    in_pairs: bool, weighted: bool, proba: Array, truth: Array, counts: Array
) -> Array:
    """The mean over each class against the rest, or `in_pairs` against each other class."""
    classes, total, weights = range(proba.shape[2]), 0.0, 0.0
    for own, other in permutations(classes, 2) if in_pairs else ((own, None) for own in classes):
        rows = slice(None) if other is None else (truth == own) | (truth == other)
        areas = _measure(proba[:, rows, own], truth[rows] == own, counts[rows])[0]
        weight = counts[truth == own if other is None else rows].sum(axis=0) if weighted else 1.0
        total, weights = total + weight * areas, weights + weight
    return np.asarray(total / weights)


def _measure(decisions: Array, is_positive: Array, counts: Array) -> Array:
    """(2, prefixes, draws): ROC AUC, and average precision."""
    decisions, counts = as_kernel_array(decisions, np.float64), as_kernel_array(counts, np.float64)
    order = as_kernel_array(np.argsort(-decisions, axis=1), np.int64)
    sums = np.zeros((2, len(decisions), counts.shape[1]))
    tallies = np.empty((4, counts.shape[1]))
    _sweep(decisions, order, as_kernel_array(is_positive, np.int64), counts, tallies, sums)
    positives = is_positive @ counts
    sums[0] /= positives * (counts.sum(axis=0) - positives)
    sums[1] /= positives
    return sums


@lean_kernel
def _sweep(
    decisions: Array, order: Array, is_positive: Array, counts: Array, tallies: Array, sums: Array
) -> None:
    """Add to `sums` the pairs in the right order (a tie is half), and the positives' precisions.

    `tallies` is scratch: the negatives and positives so far, and then both before the current tie.
    """
    n_rows, n_draws = counts.shape
    for prefix in range(len(decisions)):
        values = decisions[prefix]
        rows = order[prefix]
        pairs = sums[0, prefix]
        precisions = sums[1, prefix]
        for kind in range(4):
            for draw in range(n_draws):
                tallies[kind, draw] = 0.0
        negatives = tallies[0]
        positives = tallies[1]
        negatives_before = tallies[2]
        positives_before = tallies[3]
        for place in range(n_rows):
            row = rows[place]
            tally, drawn = tallies[is_positive[row]], counts[row]
            for draw in range(n_draws):
                tally[draw] += drawn[draw]
            if place + 1 < n_rows and values[rows[place + 1]] == values[row]:
                continue
            for draw in range(n_draws):
                negative, positive = negatives[draw], positives[draw]
                pairs[draw] += (
                    (negative - negatives_before[draw]) * (positive + positives_before[draw]) / 2
                )
                precisions[draw] += (
                    (positive - positives_before[draw]) * positive / max(positive + negative, _TINY)
                )
                negatives_before[draw], positives_before[draw] = negative, positive
