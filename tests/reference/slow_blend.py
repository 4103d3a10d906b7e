"""The bulk of a column, and the blend's encoding and linear part, the slow and obvious way."""

from itertools import pairwise

import numpy as np
from scipy import special, stats


def _near(rising):
    """Without the far values at the high end."""
    for count in range(1, len(rising)):
        inside, beyond = rising[:count], rising[count:]
        most_codes = 3 if len(beyond) <= len(rising) / 2 else 1
        may_be_far = len(beyond) <= 0.05 * len(rising) or len(set(beyond)) <= most_codes
        width = inside[-1] - inside[count // 4]
        if may_be_far and width > 0 and beyond[0] - inside[-1] > 3 * width:
            return inside
    return rising


def bulk(values):
    """The lowest and the highest value that is not far, and the fences."""
    known = np.sort(values[~np.isnan(values)])
    if len(known) < 16:
        return [-np.inf, np.inf, -np.inf, np.inf]
    near = _near(-_near(-known[::-1])[::-1])
    n_tail = int(0.025 * len(near)) + 1
    inner = near[n_tail:-n_tail]
    if not len(inner) or not (width := inner[-1] - inner[0]):
        return [near[0], near[-1], -np.inf, np.inf]
    return [near[0], near[-1], inner[0] - width, inner[-1] + width]


def tamed(values):
    clipped = np.clip(values, *bulk(values)[2:])
    return clipped if np.mean(clipped != values) <= 0.05 else values


def bins(train, new):
    """0 for a missing value, or the median's bin if training had none."""
    known = np.sort(train[~np.isnan(train)])
    if not len(known):
        return np.where(np.isnan(new), 0, 1)
    different, (lowest, highest, _, _) = np.unique(known), bulk(train)
    cuts, n_binned = [], 0
    for before, after in pairwise(different):
        n_before = np.count_nonzero(known <= before)
        is_full = n_before - n_binned >= (len(known) - n_binned) / (31 - len(cuts))
        is_wanted = len(different) < 32 or is_full or after == lowest or before == highest
        if is_wanted and len(cuts) < 30:
            cuts.append(before / 2 + after / 2)
            n_binned = n_before
    found = 1 + np.searchsorted(cuts, np.nan_to_num(new, nan=known[len(known) // 2]))
    return np.where(np.isnan(new) & np.isnan(train).any(), 0, found)


def inputs(train, new):
    """A number's inputs, each from 0 to 1."""
    known = np.sort(train[~np.isnan(train)])
    if not len(known):
        return []
    lowest, highest, low_fence, high_fence = bulk(train)
    low, high = max(known[0], lowest, low_fence), min(known[-1], highest, high_fence)
    filled = np.nan_to_num(new, nan=np.clip(known[len(known) // 2], low, high))
    pieces = [(low, high), (known[0], low), (high, known[-1])]
    found = [(np.clip(filled, a, b) - a) / (b - a) for a, b in pieces if a < b]
    return [*found, np.isnan(new)] if len(known) < len(train) else found


def probabilities(X, y, weights, new, penalty):
    """Bayes's rule, with normal errors about ridge's outputs. X and `new` are centred."""
    members = np.eye(y.max() + 1)[y]
    priors = weights @ members / weights.sum()
    # Any codes would do that have variances of 1 and no link.
    kept = members[:, 1:] - priors[1:]
    whitening = np.linalg.inv(np.linalg.cholesky(kept.T * weights @ kept / weights.sum())).T
    codes = (np.eye(len(priors))[:, 1:] - priors[1:]) @ whitening
    solver = np.linalg.solve(X.T * weights @ X + penalty * np.eye(X.shape[1]), X.T * weights)
    residuals = codes[y] - X @ solver @ codes[y]
    errors = residuals.T * weights @ residuals / weights.sum()
    errors /= (1 - (np.trace(X @ solver) + 1) / len(y)) ** 2
    sizes, directions = np.linalg.eigh(errors)
    errors = directions * np.clip(sizes, 1e-3, 1) @ directions.T
    unrelated = stats.multivariate_normal(np.zeros(len(errors))).logpdf(codes)
    log_odds = [
        np.log(priors) + stats.multivariate_normal(outputs, errors).logpdf(codes) - unrelated
        for outputs in new @ solver @ codes[y]
    ]
    return special.softmax(log_odds, axis=1)
