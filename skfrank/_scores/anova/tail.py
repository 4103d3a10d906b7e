"""The logarithm of the F distribution's upper tail, where SciPy's own would underflow."""

from collections.abc import Callable

import numpy as np
from scipy import special

_SMALLEST = 1e-250  # below it, the incomplete beta function may have lost digits
_NEGLIGIBLE = 1e-17

Tail = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def log_tail(explained: np.ndarray, rest: np.ndarray, d1: np.ndarray, d2: np.ndarray) -> np.ndarray:
    """log P(F > (explained / d1) / (rest / d2)), where the two shares add up to 1 and rest > 0.

    The tail is the incomplete beta function I(rest; d2 / 2, d1 / 2). Each case below starts from
    whichever share, and whichever tail, is small enough to have kept its digits.
    """
    a, b = d2 / 2, d1 / 2
    lower = special.betainc(b, a, explained)
    upper = 1 - lower
    weak, strong = (lower > 0.9) & (explained < 0.5), explained >= 0.5
    upper[weak] = special.betaincc(b[weak], a[weak], explained[weak])
    upper[strong] = special.betainc(a[strong], b[strong], rest[strong])
    with np.errstate(divide="ignore"):
        logs = np.where(upper > 0.5, np.log1p(-lower), np.log(upper))
    far = upper < _SMALLEST
    logs[far] = _log_far_tail(rest[far], explained[far], a[far], b[far])
    return logs


def rough_log_tail(
    explained: np.ndarray, rest: np.ndarray, d1: np.ndarray, d2: np.ndarray
) -> np.ndarray:
    """The same by Paulson's normal approximation (1942)."""
    root, first, second = np.cbrt(explained / d1 / (rest / d2)), 2 / (9 * d1), 2 / (9 * d2)
    deviate = ((1 - second) * root - (1 - first)) / np.sqrt(second * root**2 + first)
    return np.asarray(special.log_ndtr(-deviate))


def _log_far_tail(x: np.ndarray, y: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """log I(x; a, b), where y = 1 - x, for x far below the mean.

    I = x^a y^(b - 1) / (a B(a, b)) times the hypergeometric series 2F1(1 - b, 1; a + 1; -x / y),
    each of whose first terms is about 1 / F of the one before.
    """
    term, series, step = np.ones(len(x)), np.ones(len(x)), 1
    while (going := np.abs(term) > _NEGLIGIBLE * series).any():
        term = np.where(going, term * (b - step) / (a + step) * (x / y), 0)
        series += term
        step += 1
    log_x = np.where(y < 0.5, np.log1p(-np.minimum(y, 0.5)), np.log(x))
    return a * log_x + (b - 1) * np.log(y) - np.log(a) - special.betaln(a, b) + np.log(series)
