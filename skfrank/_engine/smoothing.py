"""The fewest columns that hold a curve's score, read from a smooth version of the curve."""

import numpy as np
from sklearn.isotonic import isotonic_regression

from skfrank._base import NOISE


def smooth(k: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The curve with falling steps from its steepest on, as each further column should add less.

    The steps before that stay, since columns that matter only together make a later one larger.
    So does the mean height of the part that is smoothed.
    """
    widths = np.diff(k)
    slopes = np.diff(scores) / widths
    if len(k) < 3:
        return scores
    first = slopes.argmax()
    slopes = isotonic_regression(slopes[first:], sample_weight=widths[first:], increasing=False)
    heights = np.append(0.0, np.cumsum(slopes * widths[first:]))
    return np.append(scores[:first], heights - heights.mean() + scores[first:].mean())


def fewest_k(
    k: np.ndarray, scores: np.ndarray, errors: np.ndarray, among: np.ndarray, floor: float
) -> int:
    """The first of `among` at which the curve reaches `floor`. Straight lines join the points."""
    heights = smooth(k, scores)
    floor -= NOISE * np.abs(scores).max()
    holds = np.interp(among, k, heights) >= floor
    # Smoothing spreads a late jump over the k before it, where the score is still far down.
    reach = np.interp(among, k, scores + np.nan_to_num(errors))
    holds &= reach >= floor - max(heights.max() - scores.max(), 0)
    return int(among[holds.argmax()] if holds.any() else k[scores.argmax()])
