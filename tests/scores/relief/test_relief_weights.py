"""Weights reach the reference rows and the class priors, but not the neighbours."""

import numpy as np
import pytest
from draws import with_weights
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from reference.slow_relief import slow_multisurf, slow_relieff
from support import awkward_tables

from skfrank import multisurf, relieff
from skfrank._scores.run import score_dataset
from skfrank._table import encode_dataset

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning")


@given(with_weights(awkward_tables()), st.integers(1, 12))
def test_relieff_follows_its_definition(table, n_neighbors):
    X, y, weights = table
    found = relieff(X, y, n_neighbors=n_neighbors, sample_weight=weights)
    assert_allclose(found, slow_relieff(X, y, n_neighbors, weights=weights), rtol=0, atol=1e-12)


@given(with_weights(awkward_tables()))
def test_multisurf_follows_its_definition(table):
    X, y, weights = table
    found = multisurf(X, y, sample_weight=weights)
    assert_allclose(found, slow_multisurf(X, y, weights=weights), rtol=0, atol=1e-12)


@pytest.mark.parametrize(("score", "slow"), [(relieff, slow_relieff), (multisurf, slow_multisurf)])
def test_merged_rows_keep_their_own_weights_and_a_light_class_counts(score, slow):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 3, (300, 3)), rng.integers(0, 3, 300)
    weights = rng.random(300) * np.where(y == 1, 1e9, 1e-9)
    assert_allclose(score(X, y, sample_weight=weights), slow(X, y, weights=weights), atol=1e-12)


def test_rows_are_positions_in_the_table_as_given():
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(30, 3)), np.arange(30) % 3, rng.random(30) + 1
    weights[:4] = 0
    expected = slow_relieff(X[4:], y[4:], rows=[1, 1, 25], weights=weights[4:])
    rows = [5, 2, 5, 29]
    assert_allclose(relieff(X, y, rows=rows, sample_weight=weights), expected)
    fold = encode_dataset(X, y, sample_weight=weights, keep_rows=True)
    assert_allclose(score_dataset("relieff", fold, rows=rows).values, expected)
    with pytest.raises(ValueError, match="Every position in rows has a sample_weight of 0"):
        relieff(X, y, rows=[0, 3], sample_weight=weights)
    with pytest.raises(ValueError, match="position 30, but X has 30 rows"):
        relieff(X, y, rows=[30], sample_weight=weights)
