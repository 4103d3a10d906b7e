"""`GaussianNB`'s predictions on every prefix, with a bound on what rounding can do to them.

scikit-learn takes each class's mean and variance from NumPy, in the input's own type, and newer
releases keep that type throughout. The bound assumes no more: any step may round to the
coarsest type, and a sum may be taken in any order.
"""

import math
from typing import NamedTuple

import numpy as np

from skfrank._models.base import Predictions
from skfrank._models.neighbors.ballot import DOUBT
from skfrank._runtime.jit import helper, lean_kernel
from skfrank._runtime.threads import run_chunks

_CHUNK_TERMS = 1_000_000
_OWN_ROUNDING = 16 * float(np.finfo(np.float64).eps)  # far more than a step here can add
_LOOSEST = 0.1  # the relative error of a variance past which nothing is sure
_HALF = 0.6  # the density's 1/2, over 1 - _LOOSEST, and rounded up


class Moments(NamedTuple):
    """Of each class, and last of all rows together, whose variance sets the smoothing."""

    counts: np.ndarray  # float64, (classes + 1,)
    drifts: np.ndarray  # the same shape: the relative error of a sum over the class, at worst
    means: np.ndarray  # float64, (columns, classes + 1)
    squares: np.ndarray  # the same shape: summed about the mean
    shifts: np.ndarray  # the same shape: the error of the mean, at worst


class Arithmetic(NamedTuple):
    """How scikit-learn gets from moments to a log-posterior."""

    smoothing: float
    rounding: float  # the relative error of a term and of the sum of terms, at worst
    tiny: float  # what an underflow can lose
    huge: float  # below this nothing overflows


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
    """Predict `queries` (columns, rows), each taken out of its entry in `own_classes` if not -1.

    `unit` is the `eps` of the coarsest type in the user's table.
    """
    limits = np.finfo(np.float16 if unit > 1e-5 else np.float32 if unit > 1e-10 else np.float64)
    step = unit / 2 + _OWN_ROUNDING  # the relative error of one operation
    # 16 steps cover a term's own operations, of which a logarithm can take 8.
    rounding = float(_compounded(len(train) + n_classes + 16, step))
    arithmetic = Arithmetic(smoothing, rounding, float(limits.tiny), float(limits.max) / 64)
    moments = _measure(train, classes, n_classes, step, arithmetic)
    out = Predictions.empty(len(prefixes), queries.shape[1], n_classes, proba=False)

    def work(start: int, stop: int) -> None:
        _predict(
            moments, arithmetic, queries, own_classes, prefixes, start, stop,
            np.empty((2, n_classes)), out.codes,
        )  # fmt: skip

    size = _CHUNK_TERMS / (len(train) * n_classes)
    run_chunks(work, queries.shape[1], size, n_jobs, label="GaussianNB")
    return out


def _compounded(n_steps: np.ndarray | int, step: float) -> np.ndarray:
    """At least (1 + step)^n - 1, unless both are too large to be of any use."""
    return np.asarray(np.expm1(np.minimum(n_steps * step, 10.0)))


def _measure(
    train: np.ndarray, classes: np.ndarray, n_classes: int, step: float, arithmetic: Arithmetic
) -> Moments:
    counts = np.append(np.bincount(classes, minlength=n_classes), len(classes)).astype(np.float64)
    drifts = _compounded(counts + 8, step)
    means, squares, sizes = np.zeros((3, len(train), n_classes + 1))
    for label in np.flatnonzero(counts):
        members = train if label == n_classes else train[:, classes == label]
        means[:, label] = members.mean(axis=1)
        squares[:, label] = members.var(axis=1) * counts[label]
        sizes[:, label] = np.abs(members).sum(axis=1)
    # Small whole numbers add up exactly, and then only the division rounds.
    is_exact = (train == np.rint(train)).all(axis=1)[:, None] & (sizes * step < 1)
    shifts = np.where(is_exact, 2 * step, drifts) * sizes / np.maximum(counts - 1, 1)
    shifts += arithmetic.tiny
    overflows = np.maximum(sizes, squares + counts * shifts**2)[:, -1] > arithmetic.huge
    shifts[overflows] = np.inf
    return Moments(counts, drifts, means, squares, shifts)


@helper
def _normal(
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
        error += 4 * (abs(away) + shift) * shift
    # Squares about a mean that is off by `shift` are too large by its square.
    return mean, squares / count, error / count + (2 + drift) * shift * shift


@lean_kernel
def _predict(
    moments: Moments,
    arithmetic: Arithmetic,
    queries: np.ndarray,
    own_classes: np.ndarray,
    prefixes: np.ndarray,
    start: int,
    stop: int,
    scratch: np.ndarray,
    codes: np.ndarray,
) -> None:
    """Fill `codes` (int32, prefixes x rows) from `start` to `stop`; a near tie is `DOUBT`.

    Every variance is raised by a share of the largest in the prefix, so the sums start again at
    a column that brings a larger one.
    """
    counts, drifts, means, squares, shifts = moments
    smoothing, rounding, tiny, huge = arithmetic
    totals, errors = scratch[0], scratch[1]
    n_classes = len(totals)
    prior_error = rounding * (1 + math.log(counts[n_classes]))
    for row in range(start, stop):
        own, summed, seen = own_classes[row], 0, 0
        widest, widest_error = -1.0, 0.0
        for prefix in range(len(prefixes)):
            for column in range(seen, prefixes[prefix]):
                _, variance, error = _normal(
                    counts[n_classes], means[column, n_classes], squares[column, n_classes],
                    queries[column, row], own >= 0, shifts[column, n_classes], drifts[n_classes],
                )  # fmt: skip
                if variance > widest or error > 2 * widest_error:
                    widest, widest_error = max(variance, widest), max(error, widest_error)
                    summed = 0
            seen = prefixes[prefix]
            boost, boost_error = smoothing * widest, smoothing * (2 * widest_error + tiny) + tiny
            winner = -1
            for label in range(n_classes):
                count = counts[label] - (label == own)
                if count == 0:
                    totals[label], errors[label] = -np.inf, 0.0
                    continue
                if summed == 0:
                    totals[label], errors[label] = math.log(count), prior_error
                for column in range(summed, seen):
                    value, shift = queries[column, row], shifts[column, label]
                    mean, variance, error = _normal(
                        counts[label], means[column, label], squares[column, label],
                        value, label == own, shift, drifts[label],
                    )  # fmt: skip
                    variance += boost
                    looseness = (error + boost_error) / variance + rounding
                    away, width = abs(value - mean), math.log(2 * math.pi * variance)
                    distance, moved = away * away / variance, shift * (2 * away + shift) / variance
                    totals[label] -= (width + distance) / 2
                    errors[label] += _HALF * (looseness * (1 + distance) + moved)
                    errors[label] += rounding * (1 + abs(width) + distance + moved)
                    if not (looseness < _LOOSEST and variance + away * away - totals[label] < huge):
                        errors[label] = np.inf
                if winner < 0 or totals[label] > totals[winner]:
                    winner = label
            summed = seen
            codes[prefix, row] = winner
            for label in range(n_classes):
                lead = totals[winner] - totals[label]
                if label != winner and not lead > errors[winner] + errors[label]:
                    codes[prefix, row] = DOUBT
