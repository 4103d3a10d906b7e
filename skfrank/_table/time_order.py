"""Whether the target follows its own previous value, so that the rows are not independent."""

import numpy as np
from scipy import stats

from skfrank._base import listing, option
from skfrank._table.dataset import Dataset

LEAST_CORRELATION = 0.2
LEAST_DEVIATE = 4.0  # so that one in 30,000 tables of independent rows reaches it


def serial_correlation(data: Dataset, times: np.ndarray) -> tuple[float, float]:
    """Between each row's target and the one before it in time; and that in standard errors.

    It is a rank correlation for numbers, and Cohen's kappa for classes.
    """
    rows = np.flatnonzero(~np.isnan(times) & (True if data.weights is None else data.weights > 0))
    # Equal times are shuffled, since the file may be sorted by the target.
    rows = np.random.default_rng(0).permutation(rows)
    rows = rows[np.argsort(times[rows], kind="stable")]
    counts = np.ones(max(len(rows) - 1, 0), bool)
    if data.groups is not None:  # folds already keep a group's rows together
        counts = data.groups[rows[1:]] != data.groups[rows[:-1]]
    target = data.target.as_numbers[rows]
    if not counts.any() or (target == target[0]).all():
        return 0.0, 0.0
    if data.is_numeric:
        ranks = stats.zscore(stats.rankdata(target))
        terms = ranks[1:] * ranks[:-1]
    else:
        shares = np.bincount(target) / len(target)
        by_luck, own = shares @ shares, shares[target]
        terms = ((target[1:] == target[:-1]) - own[1:] - own[:-1] + by_luck) / (1 - by_luck)
    terms = terms[counts]
    # Two rare values side by side are one large term, which this error allows for.
    return float(terms.mean()), float(terms.sum() / max(np.sqrt(terms @ terms), 1e-300))


def ordering_date(data: Dataset) -> int | None:
    """The column of dates in whose order the target most clearly follows itself, if any does."""
    found = {}
    for column, kind in data.table.times.items():
        if kind == "dates":
            correlation, deviate = serial_correlation(data, data.table.values[column])
            if correlation > LEAST_CORRELATION and deviate > LEAST_DEVIATE:
                found[column] = correlation
    return max(found, key=found.__getitem__, default=None)


def time_order_text(name: str, measured: str = "") -> str:
    return (
        f"in the order of {listing([name])}, the target follows its own previous value, so "
        f"shuffled folds flatter the score.{measured} To predict later rows, pass "
        f"{option('time', name)}."
    )
