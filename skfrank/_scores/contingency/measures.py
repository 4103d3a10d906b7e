"""The five measures of a table of value x class counts, summed up one bin at a time."""

import math

import numpy as np

from skfrank._runtime.jit import helper

MEASURES = ("chi_squared", "info_gain", "gain_ratio", "symmetrical_uncertainty", "gini_gain")
# Summed over bins: chi-squared, the gain times the rows, the drop in Gini impurity times their
# square, and the values' entropy.
Terms = tuple[float, float, float, float]
NO_TERMS = (0.0, 0.0, 0.0, 0.0)
_ZERO = 1e-15  # what rounding leaves of a measure that is 0


@helper
def size_and_entropy(totals: np.ndarray) -> tuple[float, float]:
    """From the rows in each class."""
    n_rows, entropy = 0.0, 0.0
    for label in range(len(totals)):
        n_rows += totals[label]
    for label in range(len(totals)):
        if totals[label]:
            entropy -= totals[label] / n_rows * math.log2(totals[label] / n_rows)
    return n_rows, entropy


@helper
def add_bin(
    terms: Terms, cells: np.ndarray, share: float, missing: np.ndarray, totals: np.ndarray
) -> Terms:
    """Add a bin that has `share` of the known rows, and so of `missing`. It zeroes `cells`."""
    chi, gain, gini, value_entropy = terms
    for label in range(len(totals)):
        if totals[label]:
            seen, expected = cells[label] + missing[label] * share, totals[label] * share
            chi += (seen - expected) * (seen - expected) / expected
            gini += (seen - expected) * (seen - expected) / share
            if seen > 0:
                gain += seen * math.log2(seen / expected)
        cells[label] = 0
    return chi, gain, gini, value_entropy - share * math.log2(share)


@helper
def measures_of(
    terms: Terms, n_rows: float, class_entropy: float
) -> tuple[float, float, float, float, float]:
    """In the order of MEASURES."""
    chi, gain, gini, value_entropy = terms
    gain /= n_rows
    # Rounding in sums of weights shows in the gain, but only squared in chi, which is larger.
    if not (value_entropy > 0 and gain > _ZERO and 2 * chi / n_rows > _ZERO):
        return 0.0, 0.0, 0.0, 0.0, 0.0
    uncertainty = 2 * gain / (value_entropy + class_entropy)
    return chi, gain, gain / value_entropy, uncertainty, gini / (n_rows * n_rows)
