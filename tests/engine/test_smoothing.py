"""Reading the number of columns from a curve."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from skfrank._engine import Allowance
from skfrank._engine.smoothing import fewest_k, smooth


def test_from_the_steepest_on_the_smooth_curves_steps_are_the_nearest_falling_ones():
    given = np.append([0.1, 0.3, 3], np.random.default_rng(0).normal(size=8))
    scores = np.append(0, given.cumsum())
    falling = {"type": "ineq", "fun": lambda steps: -np.diff(steps)}
    steps = optimize.minimize(
        lambda steps: ((steps - given[2:]) ** 2).sum(), np.zeros(9), constraints=falling
    ).x
    found = smooth(np.arange(1, 13), scores)
    assert_allclose(np.diff(found[2:]), steps, atol=1e-5)
    assert_allclose(found[:2], scores[:2])
    assert found.mean() == pytest.approx(scores.mean())


@pytest.mark.parametrize(
    ("tolerance", "max_drop", "expected"),
    [(0.03, None, 3), (0, None, 5), (0.3, None, 2), (0, 0.2, 1)],
)
def test_the_fewest_k(tolerance, max_drop, expected):
    k, scores = np.arange(1, 7), np.array([0.7, 0.85, 0.89, 0.898, 0.9, 0.9])
    floor = 0.9 - Allowance(tolerance, max_drop).drop(0.9, chance=0.5)
    assert fewest_k(k, scores, np.zeros(6), k, floor) == expected


def test_smoothing_does_not_spread_a_late_jump():
    k = np.arange(1, 61)
    scores = np.where(k < 50, 0.5, 0.9)
    assert fewest_k(k, scores, np.full(60, 0.01), k, 0.888) == 50
    scores[0] = 0  # so that the jump is not the steepest step
    assert fewest_k(k, scores, np.full(60, 0.01), k, smooth(k, scores).max() - 0.012) >= 50
