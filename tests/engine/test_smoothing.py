"""Reading the number of columns from a curve."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from skfrank._engine import Allowance
from skfrank._engine.smoothing import fewest_k, smooth


def test_the_smooth_curves_steps_are_the_nearest_falling_ones():
    scores = np.random.default_rng(0).normal(size=9).cumsum()
    falling = {"type": "ineq", "fun": lambda steps: -np.diff(steps)}
    steps = optimize.minimize(
        lambda steps: ((steps - np.diff(scores)) ** 2).sum(), np.zeros(8), constraints=falling
    ).x
    found = smooth(np.arange(1, 10), scores)
    assert_allclose(np.diff(found), steps, atol=1e-5)
    assert found.mean() == pytest.approx(scores.mean())


@pytest.mark.parametrize(
    ("tolerance", "max_drop", "expected"),
    [(0.03, None, 3), (0, None, 5), (0.3, None, 2), (0, 0.2, 1)],
)
def test_the_fewest_k(tolerance, max_drop, expected):
    k, scores = np.arange(1, 7), np.array([0.7, 0.85, 0.89, 0.898, 0.9, 0.9])
    assert fewest_k(k, scores, np.zeros(6), k, 0.5, Allowance(tolerance, max_drop)) == expected


def test_smoothing_does_not_spread_a_late_jump():
    k = np.arange(1, 61)
    scores = np.where(k < 50, 0.5, 0.9)
    assert fewest_k(k, scores, np.full(60, 0.01), k, 0.5, Allowance(0.03, None)) == 50
