"""Weighted scores against the slow references. The common rules are in test_every_ranker.py."""

import numpy as np
import pandas as pd
import pytest
from draws import mostly_zero, with_numbers, with_weights
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import slow
from scipy import sparse
from support import awkward_tables

import skfrank
from skfrank import chi_squared, gain_ratio, info_gain, label_changes
from skfrank._scores.binning.bins import bin_target
from skfrank._scores.contingency.measures import MEASURES
from skfrank._table import NumericTarget

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning")
BINS = st.sampled_from(["mdl", 2, 5])


@given(with_weights(awkward_tables(max_rows=40)), BINS)
def test_contingency_scores_match_the_slow_ones(table, bins):
    X, y, weights = table
    expected = pd.DataFrame([slow.contingency(X[name], y, bins, weights) for name in X])
    for measure in MEASURES:
        found = getattr(skfrank, measure)(X, y, bins=bins, sample_weight=weights)
        scale = weights.mean() if measure == "chi_squared" else 1
        assert_allclose(found, expected[measure], atol=1e-11 * scale)


@given(with_weights(awkward_tables(max_rows=80)), BINS, st.booleans())
def test_sparse_and_dense_scores_are_equal(table, bins, categorical):
    X, y, weights = table
    dense = mostly_zero(X)
    options = {"sample_weight": weights, "bins": bins, "categorical_features": [0] * categorical}
    expected = info_gain(dense, y, **options)
    assert_allclose(info_gain(sparse.csr_array(dense), y, **options), expected, atol=1e-13)


@pytest.mark.parametrize("method", ["mrmr", "jmi", "cmim"])
@given(table=with_weights(awkward_tables(max_columns=6)), bins=BINS)
def test_picks_match_the_slow_ones(method, table, bins):
    X, y, weights = table
    expected = slow.pick_order(X, y, method, bins, weights)
    scores = getattr(skfrank, method)(X, y, bins=bins, sample_weight=weights)
    assert np.argsort(-scores)[: len(expected)].tolist() == expected


@pytest.mark.parametrize("method", ["mrmr", "jmi", "cmim"])
def test_columns_with_too_many_categories_for_a_table(method):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(0, [150, 90, 200, 3, 120], (400, 5))).astype("category")
    y, weights = pd.Series(rng.integers(0, 3, 400), dtype="category"), rng.lognormal(size=400)
    scores = getattr(skfrank, method)(X, y, sample_weight=weights)
    assert np.argsort(-scores).tolist() == slow.pick_order(X, y, method, weights=weights)


@given(with_weights(with_numbers(awkward_tables(max_rows=60))), st.booleans())
def test_a_target_is_binned_as_a_column_is(table, weighted):
    _, y, weights = table
    weights = weights if weighted else None
    expected = slow.binned_target(y, weights).cat.codes
    assert_array_equal(bin_target(NumericTarget(y), weights).codes, expected)


def test_a_middle_row_on_the_edge_of_a_bin_is_not_moved_by_rounding():
    X, y = np.arange(15.0)[:, None], np.arange(15) // 4
    for weight in (0.1, 0.3, 0.7, 1 / 3):
        found = info_gain(X, y, bins=6, sample_weight=np.full(15, weight))
        assert found == pytest.approx(info_gain(X, y, bins=6), abs=1e-13)


def test_a_useless_column_scores_exactly_0_however_the_weights_round():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 100_000)
    X = np.column_stack([rng.normal(size=len(y)), np.where(y + rng.random(len(y)) < 1, np.nan, 1)])
    for weights in (np.full(len(y), 0.1), rng.random(len(y))):
        assert gain_ratio(X, y, sample_weight=weights).tolist() == [0, 0]


@pytest.mark.parametrize("scale", [1e-300, 1e-9, 1e9, 1e300])
def test_only_chi_squared_grows_with_the_weights(scale):
    X, y, weights = [["a"], ["a"], ["b"], ["b"]], [0, 1, 1, 1], np.array([1, 2, 3, 4.0])
    for score, factor in (
        (chi_squared, scale if scale > 1 else 1 / weights.mean()),
        (info_gain, 1),
    ):
        expected = factor * score(X, y, sample_weight=weights)
        assert_allclose(score(X, y, sample_weight=scale * weights), expected, rtol=1e-12)


def test_heavy_gaps_do_not_swamp_light_rows():
    X, y = [[np.nan], [np.nan], [1.0], [2.0]], [0, 1, 0, 1]
    weights = [1e9, 1e9, 1e-9, 1e-9]
    assert info_gain(X, y, sample_weight=weights, bins=2).tolist() == [0]


def test_label_changes_refuses_weights_and_bins_numbers():
    X, y = np.arange(20.0)[:, None], np.arange(20) / 3
    assert label_changes(X, y).tolist() == [4]
    assert label_changes(X, y, target_type="classes").tolist() == [19]
    with pytest.raises(ValueError, match=r"label_changes cannot use sample_weight.*info_gain"):
        label_changes(X, y, sample_weight=np.ones(20))
