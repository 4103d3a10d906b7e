"""`f_test`."""

import tracemalloc
from decimal import Decimal
from math import comb, log

import numpy as np
import pandas as pd
import pytest
from draws import mostly_zero, with_numbers, with_weights
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference.slow_anova import shares_and_pvalues
from scipy import sparse, stats
from sklearn.datasets import load_diabetes, load_wine
from sklearn.feature_selection import f_classif, f_regression
from support import awkward_table, awkward_tables

from skfrank import f_test
from skfrank._scores.anova import entries, tail
from skfrank._scores.ordering import best_first
from skfrank._scores.run import score_dataset
from skfrank._table import encode_dataset

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning", "error::RuntimeWarning")
CLASSES = awkward_tables(max_rows=90)
TABLES = with_weights(CLASSES | with_numbers(CLASSES))


def type_of(y):
    return "numeric" if np.asarray(y).dtype.kind == "f" else "classes"


def pvalues(X, y, weights=None):
    data = encode_dataset(X, y, target_type=type_of(y), sample_weight=weights)
    scores = score_dataset("f_test", data)
    assert_allclose(10**-scores.values, scores.pvalues, rtol=1e-11, atol=1e-300)
    return scores.pvalues


def assert_as_defined(X, y, weights=None):
    shares, expected = shares_and_pvalues(X, y, weights)
    found = pvalues(X, y, weights)
    # What a near-perfect column leaves, the reference knows only to rounding.
    is_clear = shares < 1 - 1e-8
    assert_allclose(found[is_clear], expected[is_clear], rtol=1e-6, atol=1e-290)
    assert (found[~is_clear] <= expected[~is_clear] ** 0.5).all()


@given(TABLES, st.booleans())
def test_pvalues_follow_the_definition(table, weighted):
    X, y, weights = table
    assert_as_defined(X, y, weights if weighted else None)


@pytest.mark.parametrize("n_rows", [49, 50, 300])
@pytest.mark.parametrize("n_classes", [0, 2, 9])
def test_rare_values_and_few_gaps(n_rows, n_classes):
    rng = np.random.default_rng(n_rows)
    y = pd.Series(rng.integers(0, n_classes, n_rows), dtype="category") if n_classes else None
    y = pd.Series(rng.normal(size=n_rows)) if y is None else y
    rows, X = np.arange(n_rows), pd.DataFrame()
    for count in (1, 4, 5, 6):
        X[f"gaps {count}"] = np.where(rows < count, np.nan, rng.normal(size=n_rows))
        X[f"only gaps {count}"] = np.where(rows < count, np.nan, 1)
        X[f"one rare {count}"] = pd.Categorical(np.where(rows < count, 9, rows % 2))
        X[f"singles {count}"] = pd.Categorical(np.where(rows < count, 9 + rows, rows % 3))
        X[f"rare gaps {count}"] = pd.Categorical(np.where(rows < count, np.nan, rows % 2))
    X["many"] = pd.Categorical(rng.zipf(1.3, n_rows))
    assert_as_defined(X, y)
    assert_as_defined(X, y, rng.integers(1, 20, n_rows) / 10)


def test_fifty_tenths_are_five_rows():
    X = pd.DataFrame({"a": pd.Categorical([0] * 5 + [1] * 45), "b": [np.nan] * 5 + [1.0] * 45})
    y, rows = np.arange(50.0), np.repeat(np.arange(50), 10)
    assert_allclose(pvalues(X.iloc[rows], y[rows], np.full(500, 0.1)), pvalues(X, y), rtol=1e-9)
    assert (pvalues(X, y) < 0.01).all()


def test_numbers_against_classes_are_f_classif():
    X, y = load_wine(return_X_y=True)
    assert_allclose(pvalues(X, y), f_classif(X, y)[1], rtol=1e-9)


def test_numbers_against_numbers_are_f_regression():
    X, y = load_diabetes(return_X_y=True)
    assert_allclose(pvalues(X, y), f_regression(X, y)[1], rtol=1e-9)


@pytest.mark.parametrize("effect", [0, 0.1, 2])
def test_categories_against_numbers_are_f_oneway(effect):
    groups = np.arange(200) % 7
    y = effect * groups + np.random.default_rng(0).normal(size=200)
    expected = stats.f_oneway(*(y[groups == group] for group in range(7))).pvalue
    assert_allclose(pvalues(pd.DataFrame({"a": pd.Categorical(groups)}), y), [expected], rtol=1e-9)


@given(TABLES, st.booleans(), st.booleans())
def test_sparse_and_dense_scores_are_equal(table, weighted, categorical):
    X, y, weights = table
    dense = mostly_zero(X)
    options = {
        "target_type": type_of(y),
        "sample_weight": weights if weighted else None,
        "categorical_features": [0] * categorical,
    }
    expected = f_test(dense, y, **options)
    assert_allclose(f_test(sparse.csr_array(dense), y, **options), expected, rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("numeric", [False, True])
def test_blocks_and_threads_change_no_bit(monkeypatch, numeric):
    X, y = awkward_table(0, 120, 30, 3, 0.15)
    y = y.cat.codes + X.index / 50 if numeric else y
    tables = X, sparse.csr_array(mostly_zero(X))
    expected = [f_test(table, y) for table in tables]
    monkeypatch.setattr(entries, "BLOCK_ENTRIES", 500)
    assert_array_equal([f_test(table, y, n_jobs=2) for table in tables], expected)


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_strong_columns_stay_finite_and_in_order(numeric, container):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 20_000) * (rng.random(20_000) if numeric else 1)
    noise = np.outer(rng.normal(size=len(y)) * (y > 0), [1, 0.1, 1e-2, 1e-4, 1e-7, 1e-9, 0, 0])
    X = (y[:, None] + noise) * [1, 1, 1, 1, 1, 1, 1, -0.3]
    scores = f_test(container(X), y)
    assert np.isfinite(scores).all() and scores[0] > 300
    assert best_first(scores).tolist() == [6, 7, 5, 4, 3, 2, 1, 0]
    assert scores[6] == scores[7]


def test_perfect_categories_and_gaps_tie_with_a_perfect_number():
    y = np.arange(300) % 3 == 0
    X = pd.DataFrame({"a": y * 0.1, "b": y, "c": np.where(y, np.nan, 7)})
    for target in (y, y * 0.7):
        scores = f_test(X, target, sample_weight=np.random.default_rng(0).random(300) + 0.5)
        assert scores[0] > 1000 and len(set(scores)) == 1


def test_values_and_gaps_can_be_perfect_together():
    y = np.random.default_rng(0).normal(size=200).clip(0)
    X = np.where(y > 0, y, np.nan)[:, None] * [1, 0.3, 7]
    scores = f_test(X, y)
    assert scores[0] > 1000 and len(set(scores)) == 1


@pytest.mark.parametrize(("a", "b"), [(3000, 1), (3000, 4), (500, 700), (40, 3), (2000, 1500)])
@pytest.mark.parametrize("rest", [1e-12, 0.001, 0.25, 0.625])
def test_the_tail_is_the_binomial_sum(a, b, rest):
    x, n = Decimal(rest), a + b - 1
    exact = sum(comb(n, j) * x**j * (1 - x) ** (n - j) for j in range(a, n + 1)).ln()
    found = tail.log_tail(*np.array([[1 - rest], [rest], [2 * b], [2 * a]], float))
    assert_allclose(found, [float(exact)], rtol=1e-11, atol=1e-20)


@pytest.mark.parametrize("d1", [1, 3, 199, 1e5])
@pytest.mark.parametrize("d2", [101, 1e4, 1e12, 1e30])
def test_the_far_tail_carries_on_where_scipy_stops(monkeypatch, d1, d2):
    odds = d1 / d2 * (1 + np.geomspace(1e-3, 1e9, 3000))
    arguments = odds / (1 + odds), 1 / (1 + odds), np.full(3000, d1), np.full(3000, d2)
    logs = tail.log_tail(*arguments)
    assert (np.diff(logs) < 0).all() and np.isfinite(logs).all() and logs[-1] < log(1e-300)
    monkeypatch.setattr(tail, "_SMALLEST", 1e-100)
    assert_allclose(tail.log_tail(*arguments), logs, rtol=1e-9)


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("factor", "offset"), [(1, 1.7e9), (2.0**1017, 0), (2.0**-1070, 0)])
def test_units_and_offsets_do_not_matter(numeric, container, factor, offset):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 200)
    X = np.rint(y[:, None] + 3 * rng.normal(size=(200, 3)))
    X[::9, 1] = np.nan
    options = {"target_type": "numeric" if numeric else "classes"}
    found = f_test(container(X * factor + offset), y * factor + offset if numeric else y, **options)
    assert_allclose(found, f_test(X, y, **options), rtol=1e-11)


@pytest.mark.parametrize("n_rows", [30, 200])
def test_an_identifier_gets_no_credit(n_rows):
    X = pd.DataFrame({"id": pd.Categorical(range(n_rows))})
    for y in (np.arange(n_rows) // (n_rows // 2), np.arange(n_rows) / 7):
        assert pvalues(X, y).tolist() == [1]


@pytest.mark.parametrize("y", [[0, 0, 0, 1], [0.5, 0.5, 0.5, 1]])
def test_a_fold_with_a_constant_target_scores_0(y):
    fold = encode_dataset([[1, "a"], [2, "b"], [3, "a"], [4, "b"]], y).take_rows(np.arange(3))
    values, pvalues, gains = score_dataset("f_test", fold)
    assert (values.tolist(), pvalues.tolist(), gains) == ([0, 0], [1, 1], None)


def test_a_class_without_rows_changes_nothing():
    X, y = load_wine(return_X_y=True)
    fold = encode_dataset(X, y).take_rows(np.flatnonzero(y != 1))
    assert_array_equal(score_dataset("f_test", fold).values, f_test(X[y != 1], y[y != 1]))


def test_many_categories_and_classes_need_no_table_of_both():
    rows = np.arange(250_000)
    codes = np.random.default_rng(0).permutation(rows) % 50_000
    X = pd.DataFrame({"noise": codes, "signal": np.where(rows % 3, rows % 50_000, codes)})
    data = encode_dataset(X.astype("category"), rows % 200, target_type="classes")
    tracemalloc.start()
    try:
        noise, signal = score_dataset("f_test", data).values
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert noise < 3 and 1000 < signal < np.inf
    assert peak < 50_000 * 200 * 8 / 2
