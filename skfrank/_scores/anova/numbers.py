"""How much of the target numeric columns explain, by their values and by their missing values."""

import math

import numpy as np
from numpy import uint64

from skfrank._runtime.jit import helper, lean_kernel
from skfrank._scores.anova.categories import fit_categories
from skfrank._scores.anova.entries import Entries, Fit, Response

_ROUNDING = 1e-12  # what is left, relatively, of the difference between two equal sums


def fit_numbers(entries: Entries, response: Response, fewest: float) -> Fit:
    """Missing values take the mean, and an indicator too if they weigh `fewest` or more."""
    sums = np.zeros((len(entries.starts) - 1, 3))
    units, centred = _choose_units(entries), np.empty(np.diff(entries.starts).max())
    if response.n_classes:
        _against_classes(entries, units, centred, np.empty((2, response.n_classes)), sums)
    else:
        _against_numbers(entries, units, centred, sums)
    between, within, missing = sums.T
    varies = between + within > 0
    whole = np.where(varies, between + within, 1)
    fit = Fit(varies.astype(float), between / whole, within / whole)
    is_marked = (missing > 0) & (missing >= fewest)
    if not is_marked.any():
        return fit
    marks = np.isnan(entries.values) & is_marked[entries.columns()]
    indicators = entries._replace(values=marks.astype(float))
    return _joined(fit, fit_categories(indicators, np.full(len(sums), 2), response, 0), response)


def _joined(values: Fit, missing: Fit, response: Response) -> Fit:
    """With NaN at the mean, the values and the indicator are uncorrelated, so their traces add."""
    widths = values.width + missing.width
    unexplained = values.unexplained + missing.unexplained
    if response.width == 1:  # then s is 1, not 2: the weaker takes from what the stronger leaves
        weaker = np.minimum(values.explained, missing.explained)
        left = np.minimum(values.unexplained, missing.unexplained) - weaker
        unexplained = np.where(widths == 2, left * (left > _ROUNDING * weaker), unexplained)
    return Fit(widths, values.explained + missing.explained * missing.width, unexplained)


def _choose_units(entries: Entries) -> np.ndarray:
    """float64, (columns, 2): a factor for each column, and what to take off after it.

    The factor is a power of two that keeps squares in range. Taking off the point of the range
    nearest to 0 keeps every digit of a column near 1.7e9, and leaves a constant one at exactly 0.
    """
    lows = np.fmin.reduceat(entries.values, entries.starts[:-1])
    highs = np.fmax.reduceat(entries.values, entries.starts[:-1])
    exponents = np.frexp(np.fmax(np.maximum(-lows, highs), 0))[1]
    scales = np.ldexp(1.0, np.minimum(-exponents, 1000))
    return np.column_stack([scales, np.minimum(np.maximum(lows, 0), highs) * scales])


@helper
def _centre(
    values: np.ndarray, weights: np.ndarray, units: np.ndarray, centred: np.ndarray
) -> float:
    """Fill `centred` with one column less its mean, and 0 for NaN. Return the weight missing."""
    scale, origin = units[0], units[1]
    known = total = missing = 0.0
    for entry in range(len(values)):
        if math.isnan(values[entry]):
            missing += weights[entry]
        else:
            known += weights[entry]
            total += weights[entry] * (values[entry] * scale - origin)
    mean = total / known if known else 0.0
    for entry in range(len(values)):
        centred[entry] = 0.0 if math.isnan(values[entry]) else values[entry] * scale - origin - mean
    return missing


@lean_kernel
def _against_classes(
    entries: Entries, units: np.ndarray, centred: np.ndarray, scratch: np.ndarray, sums: np.ndarray
) -> None:
    """Fill `sums` (columns, 3): squares between classes, squares within, and the weight missing.

    `centred` (the longest column,) and `scratch` (2, classes) are float64 working space.
    """
    sizes, means = scratch[0], scratch[1]
    for column in range(len(sums)):
        own = slice(entries.starts[column], entries.starts[column + 1])
        classes, weights = entries.targets[own], entries.weights[own]
        missing = _centre(entries.values[own], weights, units[column], centred)
        for label in range(len(sizes)):
            sizes[label] = means[label] = 0.0
        squares = between = 0.0
        for entry in range(len(classes)):
            at = uint64(classes[entry])  # an unsigned index spares the check for a negative one
            weighted = weights[entry] * centred[entry]
            sizes[at] += weights[entry]
            means[at] += weighted
            squares += weighted * centred[entry]
        for label in range(len(sizes)):
            means[label] /= sizes[label]
            between += sizes[label] * means[label] * means[label]
        within = squares - between
        if within < between:  # the subtraction loses digits for a strong column
            within = 0.0
            for entry in range(len(classes)):
                residual = centred[entry] - means[uint64(classes[entry])]
                within += weights[entry] * residual * residual
        sums[column, 0], sums[column, 1], sums[column, 2] = between, within, missing


@lean_kernel
def _against_numbers(
    entries: Entries, units: np.ndarray, centred: np.ndarray, sums: np.ndarray
) -> None:
    """The same for a numeric target: its squares along the best line, and those about it."""
    for column in range(len(sums)):
        own = slice(entries.starts[column], entries.starts[column + 1])
        y, weights = entries.targets[own], entries.weights[own]
        sums[column, 2] = _centre(entries.values[own], weights, units[column], centred)
        squares = products = within = 0.0
        for entry in range(len(y)):
            squares += weights[entry] * centred[entry] * centred[entry]
            products += weights[entry] * centred[entry] * y[entry]
        if squares > 0:
            slope = products / squares
            for entry in range(len(y)):
                residual = y[entry] - slope * centred[entry]
                within += weights[entry] * residual * residual
            sums[column, 0], sums[column, 1] = slope * products, within
