"""Every leave-one-out fold's scores and order, by downdating, against ranking the fold afresh."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from draws import SEEDS, mostly_zero, with_numbers
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from support import awkward_table, awkward_tables

from skfrank._ranking import as_ranker
from skfrank._scores.contingency.measures import MEASURES
from skfrank._scores.leave_one_out import contingency, neighbor_lists
from skfrank._scores.leave_one_out.orders import held_out_orders
from skfrank._scores.registry import RANKERS
from skfrank._scores.request import WHOLE_RANKING, RankRequest
from skfrank._scores.run import score_dataset
from skfrank._table import encode_dataset
from skfrank._table.target_type import has_fractions
from skfrank.datasets import load_glass2, load_voting

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning", "error::RuntimeWarning")
NAMES = [name for name, method in RANKERS.items() if method.leave_one_out]


def hard_table(seed, n_rows, n_classes, gaps, twist):
    """An awkward table with many classes, and a twist that some row's absence undoes."""
    X, y = awkward_table(seed, n_rows, 5, n_classes, gaps)
    rng, codes = np.random.default_rng(seed), y.cat.codes.to_numpy().copy()
    X["steps"] = codes + rng.normal(size=n_rows) / 3
    X["rare"] = pd.Categorical(rng.geometric(0.3, n_rows))
    if twist == "one row":
        codes[2] = n_classes
    elif twist == "even classes":
        codes = rng.permutation(np.arange(n_rows) % n_classes)
    elif twist == "extremes":
        X.loc[:2, "steps"] = -40, 30, 10 ** rng.integers(1, 12)
        X["lonely"] = np.where(np.arange(n_rows) == 3, 1.0, rng.choice([0.0, np.nan]))
    return X, pd.Series(pd.Categorical.from_codes(codes, y.cat.categories))


TABLES = awkward_tables(min_rows=5) | st.builds(
    hard_table,
    SEEDS,
    st.integers(8, 70),
    st.sampled_from([2, 2, 3, 12]),
    st.sampled_from([0.0, 0.05, 0.4]),
    st.sampled_from(["one row", "even classes", "extremes", None]),
)


def encoded(X, y):
    """Most labels may differ, which "auto" refuses."""
    is_numeric = has_fractions(pd.Series(y))
    return encode_dataset(X, y, target_type="numeric" if is_numeric else "classes")


def assert_equals_afresh(name, data, request=WHOLE_RANKING, **options):
    """Returns the share of the scores that were left in doubt."""
    every = np.arange(data.table.n_rows)
    trains = [np.delete(every, row) for row in every]
    expected = list(as_ranker(name, options).rank_folds(data, request, trains))
    orders = held_out_orders(name, data, request, **options)
    if None in expected:
        assert orders is None
        return 1.0
    assert_array_equal(orders, [order.columns[: orders.shape[1]] for order in expected])
    assert orders.shape[1] >= min(request.depth or np.inf, data.table.n_columns)
    dense = replace(data, table=data.table.dense(name))
    found = RANKERS[name].leave_one_out(dense, WHOLE_RANKING, **options)
    fresh = np.array([score_dataset(name, data.take_rows(t), **options).values for t in trains]).T
    is_sure = ~np.isnan(found)
    assert_allclose(found[is_sure], fresh[is_sure], rtol=1e-9, atol=1e-12)
    return 1 - is_sure.mean()


@pytest.mark.parametrize("name", MEASURES)
@given(table=TABLES, gaps=st.sampled_from(["spread", "value"]))
def test_contingency_scores(name, table, gaps):
    assert assert_equals_afresh(name, encoded(*table), gaps=gaps) in (0, 1)


@given(table=TABLES, ties=st.sampled_from(["commonest", "first"]))
def test_soap(table, ties):
    assert assert_equals_afresh("soap", encoded(*table), ties=ties) in (0, 1)


@given(table=TABLES)
def test_f_test(table):
    assert_equals_afresh("f_test", encoded(*table))


@given(table=with_numbers(TABLES))
def test_f_test_against_numbers(table):
    assert_equals_afresh("f_test", encode_dataset(*table, target_type="numeric"))


@pytest.mark.parametrize("few_points", [0, 200], ids=["short lists", "whole classes"])
@given(table=TABLES, n_neighbors=st.sampled_from([1, 2, 3, 10]))
def test_relieff(few_points, table, n_neighbors):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbor_lists, "FEW_POINTS", few_points)
        assert_equals_afresh("relieff", encoded(*table), n_neighbors=n_neighbors)


@settings(max_examples=max(4, settings.default.max_examples // 3))  # each ranks 160 folds afresh
@given(seed=SEEDS, n_values=st.integers(2, 4))
def test_relieff_among_many_equal_rows(seed, n_values):
    rng = np.random.default_rng(seed)
    data = encode_dataset(rng.integers(n_values, size=(80, 2)) ** 2, rng.integers(2, size=80))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbor_lists, "FEW_POINTS", 0)
        assert assert_equals_afresh("relieff", data, n_neighbors=3) == 0


@pytest.mark.parametrize("name", ["info_gain", "soap", "f_test", "relieff"])
@given(table=TABLES, depth=st.integers(1, 3), n_kept=st.integers(0, 2))
def test_the_start_of_an_order_with_columns_that_must_stay(name, table, depth, n_kept):
    data = encoded(*table)
    kept = list(range(data.table.n_columns))[::-1][:n_kept]
    assert_equals_afresh(name, data, RankRequest(np.array(kept, np.int64), depth=depth))


@pytest.mark.parametrize("name", NAMES)
def test_real_tables_leave_little_in_doubt(name):
    for table in (load_glass2(), load_voting()):
        assert assert_equals_afresh(name, encoded(*table)) < 0.03


@pytest.mark.parametrize("name", NAMES)
def test_a_sparse_table(name):
    X, y = awkward_table(3, 40, 6, 3, 0.1)
    assert_equals_afresh(name, encode_dataset(sparse.csr_array(mostly_zero(X)), y))


@pytest.mark.parametrize("name", NAMES)
def test_threads_change_nothing(name):
    rng = np.random.default_rng(0)
    data = encode_dataset(rng.normal(size=(1500, 50)), rng.integers(3, size=1500))
    assert_array_equal(held_out_orders(name, data, n_jobs=2), held_out_orders(name, data))


def test_a_column_that_takes_too_long_is_scored_afresh(monkeypatch):
    rows = np.arange(240)
    data = encode_dataset(np.column_stack([rows, rows % 7]), rows // 30 % 2)
    assert assert_equals_afresh("info_gain", data) == 0
    monkeypatch.setattr(contingency, "MOST_PASSES", 3)
    assert assert_equals_afresh("info_gain", data) == 0.5


def test_what_is_not_covered_takes_the_loop(monkeypatch):
    X, y = load_glass2()
    data = encode_dataset(X, y)
    assert held_out_orders("info_gain", data, bins=4) is None
    assert held_out_orders("relieff", data, n_samples=50) is None
    assert held_out_orders("relieff", data, rows=[1, 2]) is None
    assert held_out_orders("mrmr", data) is None
    assert held_out_orders("f_test", encode_dataset(X, y, sample_weight=X.Na)) is None
    for name in ("soap", "relieff"):
        assert held_out_orders(name, encode_dataset(X, X.Na)) is None
    monkeypatch.setattr(neighbor_lists, "FEW_POINTS", 0)
    monkeypatch.setattr(neighbor_lists, "MOST_PAIRS", 1000)
    assert held_out_orders("relieff", data) is None
