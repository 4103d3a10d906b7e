"""The fewest columns that hold a curve's score, read from a smooth version of the curve."""

import numpy as np
from sklearn.isotonic import isotonic_regression

from skfrank._base import NOISE
from skfrank._engine.choice import Allowance


def smooth(k: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The curve with falling steps, as each further column should add less. Its mean stays."""
    if len(k) < 3:
        return scores
    widths = np.diff(k)
    slopes = isotonic_regression(np.diff(scores) / widths, sample_weight=widths, increasing=False)
    heights = np.append(0.0, np.cumsum(slopes * widths))
    return np.asarray(heights - heights.mean() + scores.mean())


def fewest_k(
    k: np.ndarray,
    scores: np.ndarray,
    errors: np.ndarray,
    among: np.ndarray,
    chance: float,
    allowance: Allowance,
) -> int:
    """The first of `among` that is within the allowed drop. Straight lines join the points."""
    heights = smooth(k, scores)
    # If the scorer cannot judge a guess, the curve's lowest point stands in.
    floor = heights.min() if np.isnan(chance) else chance
    drop = allowance.drop(heights.max(), floor) + NOISE * np.abs(scores).max()
    holds = np.interp(among, k, heights) >= heights.max() - drop
    # Smoothing spreads a late jump over the k before it, where the score is still far down.
    reach = np.interp(among, k, scores + np.nan_to_num(errors))
    holds &= reach >= min(heights.max(), scores.max()) - drop
    return int(among[holds.argmax()] if holds.any() else k[scores.argmax()])
