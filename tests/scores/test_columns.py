from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import slow
from scipy import sparse
from support import PAPER_DATA, WEKA_DATA, awkward_tables, reference, shared_table, table_1

import skfrank
from skfrank import chi_squared, gain_ratio, info_gain, label_changes, rank_features, soap
from skfrank._ranking import record_of
from skfrank._scores.binning import sorting
from skfrank._scores.contingency.measures import MEASURES
from skfrank.datasets import load_glass2

AB = list("AAAABBBB")


def column(values):
    return np.array(values).reshape(-1, 1)


@pytest.mark.parametrize("name", WEKA_DATA)
def test_scores_are_wekas(name):
    X, y = shared_table(name)
    for measure in MEASURES[:4]:
        expected = reference("weka")[name]["scores"][measure]
        assert_allclose(getattr(skfrank, measure)(X, y), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", PAPER_DATA)
def test_label_changes_are_the_papers(name):
    for ties, expected in reference("paper")["table3"][name]["label_changes"].items():
        assert label_changes(*shared_table(name), ties=ties).tolist() == expected


@pytest.mark.parametrize("ranker", ["chi_squared", "info_gain", "relieff", "soap"])
def test_glass2_rankings_are_the_papers_but_for_equal_scores(ranker):
    ranking = rank_features(*load_glass2(), ranker)
    in_papers_order = record_of(ranking).scores[table_1()[ranker]["order"]]
    assert_array_equal(in_papers_order, ranking.scores)


@given(awkward_tables(max_rows=60), st.sampled_from(["mdl", 2, 5]))
def test_contingency_scores_match_the_slow_ones(table, bins):
    X, y = table
    expected = pd.DataFrame([slow.contingency(X[name], y, bins) for name in X])
    for measure in MEASURES if y.nunique() > 1 else ():
        assert_allclose(getattr(skfrank, measure)(X, y, bins=bins), expected[measure], atol=1e-11)


@given(awkward_tables(), st.sampled_from(["first", "commonest"]))
def test_soap_matches_the_slow_one(table, ties):
    X, y = table
    expected = np.array([slow.label_changes(X[name], y, ties) for name in X])
    constant = slow.label_changes(pd.Series(np.ones(len(y))), y, ties)
    assert_array_equal(label_changes(X, y, ties=ties), expected)
    assert_allclose(soap(X, y, ties=ties), 1 - expected / constant)


@given(awkward_tables(max_rows=80), st.sampled_from(["csr", "csc", "coo"]), st.booleans())
def test_sparse_and_dense_scores_are_equal(table, layout, categorical):
    X, y = table
    dense = X.apply(lambda c: c if c.dtype == float else c.cat.codes).to_numpy(float) - 1
    dense[np.abs(dense) < 0.7] = 0
    matrix, kinds = sparse.coo_array(dense).asformat(layout), [0] * categorical
    for name, options in [*((m, {}) for m in MEASURES), ("info_gain", {"bins": 3}), ("soap", {})]:
        score = getattr(skfrank, name)
        expected = score(dense, y, categorical_features=kinds, **options)
        assert_allclose(
            score(matrix, y, categorical_features=kinds, **options), expected, rtol=1e-12
        )


def test_blocks_and_threads_change_nothing(monkeypatch):
    X, y = load_glass2()
    expected = info_gain(X, y), soap(X, y)
    monkeypatch.setattr(sorting, "BLOCK_ENTRIES", 400)
    for table in (X, sparse.csr_array(X.to_numpy())):
        assert_allclose((info_gain(table, y, n_jobs=2), soap(table, y, n_jobs=2)), expected)


@given(awkward_tables(max_rows=80))
def test_merging_classes_scores_as_sorting_rows(table):
    merged = chi_squared(*table), soap(*table)
    with mock.patch.object(sorting, "MOST_MERGED_CLASSES", 0):
        assert_array_equal((chi_squared(*table), soap(*table)), merged)


@pytest.mark.parametrize("names", ["abc", "cab", "bca"])
def test_categories_have_no_order_for_chi_squared(names):
    X = column([names[code] for code in (0, 0, 2, 2, 1, 1)])
    assert chi_squared(X, list("AAAABB")) == pytest.approx([6])


def test_a_bool_and_its_complement():
    flag = np.arange(8) < 3
    assert chi_squared(np.column_stack([flag, ~flag]), AB) == pytest.approx([4.8, 4.8])


def test_kind_decides_the_gain():
    X, y = column(range(1, 13)), [0, 1] * 6
    assert info_gain(X, y, categorical_features=[0]) == pytest.approx([1])
    assert info_gain(X, y) == [0]


def test_formulas():
    X = column(list("aabbccdd"))
    found = [score(X, AB)[0] for score in (info_gain, gain_ratio, chi_squared)]
    assert found == pytest.approx([1, 0.5, 8])


def test_a_rare_value_keeps_a_bin_of_its_own():
    X = column([0] + [1] * 19)
    assert info_gain(X, X.ravel(), bins=2)[0] > 0


def test_very_many_classes_do_not_overflow_the_mdl_rule():
    y = np.repeat(np.arange(1100), 4)
    assert info_gain(column(y), y)[0] > 1


@pytest.mark.parametrize(
    ("score", "option", "value"),
    [
        (info_gain, "bins", 1),
        (info_gain, "bins", "auto"),
        (soap, "ties", "last"),
        (soap, "n_jobs", 0),
    ],
)
def test_bad_options_are_named(score, option, value):
    with pytest.raises(ValueError, match=option):
        score(column(range(8)), AB, **{option: value})
