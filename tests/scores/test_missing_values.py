"""`gaps="value"`, under which the contingency scores count a gap as one more value."""

import numpy as np
import pandas as pd
import pytest
from draws import mostly_zero, with_weights
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from reference import slow
from scipy import sparse
from support import awkward_tables

import skfrank
from skfrank import gain_ratio, info_gain, rank_features
from skfrank._scores.contingency.measures import MEASURES

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning")
BINS = st.sampled_from(["mdl", 2, 5])


@given(with_weights(awkward_tables(max_rows=50, gaps=(0.15, 0.6, 0.9))), BINS, st.booleans())
def test_scores_match_the_slow_ones(table, bins, weighted):
    X, y, weights = table
    weights = weights if weighted else None
    expected = pd.DataFrame([slow.contingency(X[name], y, bins, weights, "value") for name in X])
    for measure in MEASURES:
        found = getattr(skfrank, measure)(X, y, bins=bins, sample_weight=weights, gaps="value")
        scale = weights.mean() if weighted and measure == "chi_squared" else 1
        assert_allclose(found, expected[measure], atol=1e-11 * scale)


@given(with_weights(awkward_tables(max_rows=80)), BINS, st.booleans(), st.booleans())
def test_sparse_and_dense_scores_are_equal(table, bins, categorical, weighted):
    X, y, weights = table
    dense = mostly_zero(X)
    options = {"bins": bins, "gaps": "value", "categorical_features": [0] * categorical}
    options["sample_weight"] = weights if weighted else None
    expected = info_gain(dense, y, **options)
    assert_allclose(info_gain(sparse.csr_array(dense), y, **options), expected, atol=1e-13)


@pytest.mark.parametrize("measure", MEASURES)
def test_a_column_filled_in_for_one_class_moves_from_last_to_first(measure):
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    X = np.column_stack([2 * y + rng.normal(size=200), np.where(y, rng.normal(size=200), np.nan)])
    assert rank_features(X, y, measure).order.tolist() == [0, 1]
    assert rank_features(X, y, measure, gaps="value").order.tolist() == [1, 0]


def test_an_empty_column_scores_exactly_0_beside_other_gaps():
    rng, y = np.random.default_rng(0), np.arange(1000) % 2
    X = np.column_stack([np.where(y, 1, np.nan), np.full((1000, 2), np.nan)])
    found = gain_ratio(X, y, gaps="value", sample_weight=rng.random(1000))
    assert found[0] == pytest.approx(1) and found[1:].tolist() == [0, 0]


def test_a_bad_rule_is_named():
    with pytest.raises(ValueError, match=r"gaps must be one of 'spread', 'value'.*mean 'value'"):
        info_gain([[0], [1]], [0, 1], gaps="values")
