"""`GaussianNB`'s predictions on every prefix, with a bound on what rounding can do to them."""

import math

import numpy as np

from skfrank._models.base import Predictions
from skfrank._models.neighbors.search import DOUBT
from skfrank._runtime.jit import helper, lean_kernel
from skfrank._runtime.threads import run_chunks

_CHUNK_TERMS = 1_000_000


def predict_gaussian(
    train: np.ndarray,
    classes: np.ndarray,
    n_classes: int,
    queries: np.ndarray,
    own_classes: np.ndarray,
    prefixes: np.ndarray,
    smoothing: float,
    unit: float,
    n_jobs: int | None,
) -> Predictions:
    """Predict `queries` (columns, rows), each taken out of its entry in `own_classes` if not -1."""
    n_columns, n_rows = train.shape
    # One more "class" holds all rows: its variance sets the smoothing.
    counts = np.append(np.bincount(classes, minlength=n_classes), n_rows).astype(np.float64)
    means, squares = np.zeros((2, n_columns, n_classes + 1))
    for label in np.flatnonzero(counts):
        members = train if label == n_classes else train[:, classes == label]
        means[:, label] = members.mean(axis=1)
        squares[:, label] = members.var(axis=1) * counts[label]
    drift = unit * (n_rows + n_columns + 8)  # the relative error of a plain sum, at worst
    shifts = drift * np.abs(train).max(axis=1)
    out = Predictions.empty(len(prefixes), queries.shape[1], n_classes, proba=False)

    def work(start: int, stop: int) -> None:
        _predict(
            counts, means, squares, shifts, drift, smoothing, queries, own_classes, prefixes,
            start, stop, np.empty((2, n_classes)), out.codes,
        )  # fmt: skip

    size = _CHUNK_TERMS / (n_columns * n_classes)
    run_chunks(work, queries.shape[1], size, n_jobs, label="GaussianNB")
    return out


@helper
def _moments(
    count: float,
    mean: float,
    squares: float,
    value: float,
    leaves: bool,
    shift: float,
    drift: float,
) -> tuple[float, float, float]:
    """The mean, the variance and a bound on its error, without `value` if that `leaves`."""
    error = drift * squares
    if leaves:
        away = value - mean
        count -= 1
        mean -= away / count
        squares = max(squares - away * away * (count + 1) / count, 0.0)
        error += 4 * abs(away) * shift
    return mean, squares / count, error / count + 4 * shift * shift


@lean_kernel
def _predict(
    counts: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    shifts: np.ndarray,
    drift: float,
    smoothing: float,
    queries: np.ndarray,
    own_classes: np.ndarray,
    prefixes: np.ndarray,
    start: int,
    stop: int,
    scratch: np.ndarray,
    codes: np.ndarray,
) -> None:
    """Fill `codes` (int32, prefixes x rows) from `start` to `stop`; a near tie is `DOUBT`.

    `means` and `squares` (about the mean) are float64, (columns, classes + 1), and `shifts`
    bounds the error of each column's means. Every variance is raised by a share of the largest
    in the prefix, so the sums start again at a column that brings a larger one.
    """
    totals, errors = scratch[0], scratch[1]
    n_classes = len(totals)
    for row in range(start, stop):
        own, summed, seen = own_classes[row], 0, 0
        widest, widest_error = -1.0, 0.0
        for prefix in range(len(prefixes)):
            for column in range(seen, prefixes[prefix]):
                _, variance, error = _moments(
                    counts[n_classes], means[column, n_classes], squares[column, n_classes],
                    queries[column, row], own >= 0, shifts[column], drift,
                )  # fmt: skip
                if variance > widest or error > 2 * widest_error:
                    widest, widest_error, summed = (
                        max(variance, widest),
                        max(error, widest_error),
                        0,
                    )
            seen = prefixes[prefix]
            winner = -1
            for label in range(n_classes):
                count = counts[label] - (label == own)
                if count == 0:
                    totals[label], errors[label] = -np.inf, 0.0
                    continue
                if summed == 0:
                    totals[label], errors[label] = math.log(count), 64 * drift
                for column in range(summed, seen):
                    value, shift = queries[column, row], shifts[column]
                    mean, variance, error = _moments(
                        counts[label], means[column, label], squares[column, label],
                        value, label == own, shift, drift,
                    )  # fmt: skip
                    variance += smoothing * widest
                    looseness = (error + 2 * smoothing * widest_error) / variance
                    away, width = abs(value - mean), math.log(2 * math.pi * variance)
                    totals[label] -= (width + away * away / variance) / 2
                    errors[label] += (looseness + drift) * (1 + away * away / variance)
                    errors[label] += drift * abs(width) + 4 * shift * (away + shift) / variance
                    if not looseness < 0.1:
                        errors[label] = np.inf
                if winner < 0 or totals[label] > totals[winner]:
                    winner = label
            summed = seen
            codes[prefix, row] = winner
            for label in range(n_classes):
                lead = totals[winner] - totals[label]
                if label != winner and not lead > 4 * (errors[winner] + errors[label]):
                    codes[prefix, row] = DOUBT
