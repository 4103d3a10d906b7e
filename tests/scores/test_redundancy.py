from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from draws import with_weights
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from reference import slow
from support import awkward_tables, shared_table

import skfrank
from skfrank import SelectAboveThreshold, SelectByElimination, info_gain, rank_features
from skfrank._scores.redundancy import lazy_cmim
from skfrank._scores.request import RankRequest
from skfrank._scores.run import score_dataset
from skfrank._table import encode_dataset


@pytest.fixture(params=["mrmr", "jmi", "cmim"])
def method(request):
    return request.param


def planted():
    """Column 1 copies column 0, and column 2 is weaker but new."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 8))
    y = 2 * X[:, 0] + X[:, 2] > 0
    X[:, 1] = X[:, 0]
    return X, y


@pytest.mark.parametrize("method", ["mrmr", "jmi", "cmim"])
@given(table=awkward_tables(max_columns=7))
def test_picks_match_the_slow_ones(method, table):
    expected = slow.pick_order(*table, method)
    scores = getattr(skfrank, method)(*table)
    assert np.argsort(-scores)[: len(expected)].tolist() == expected
    assert sorted(scores) == list(range(len(scores)))


def test_columns_with_too_many_categories_for_a_table(method):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(0, [150, 90, 200, 3, 120], (400, 5))).astype("category")
    y = pd.Series(rng.integers(0, 3, 400), dtype="category")
    assert np.argsort(-getattr(skfrank, method)(X, y)).tolist() == slow.pick_order(X, y, method)


def test_the_second_pick_is_not_a_copy(method):
    assert rank_features(*planted(), method).order[:2].tolist() == [0, 2]


def test_not_even_when_the_first_says_everything(method):
    X, y = planted()
    X[:, 0] = X[:, 1] = y
    assert rank_features(X, y, method).order[1] != 1


def test_columns_past_n_ranked_follow_by_relevance(method):
    X, y = planted()
    rest = [place for place in np.argsort(-info_gain(X, y, bins=5)) if place not in (0, 2)]
    assert rank_features(X, y, method, n_ranked=2).order.tolist() == [0, 2, *rest]


def test_constant_columns_go_last(method):
    X, y = planted()
    X[:, 3] = 1
    assert rank_features(X, y, method).order[-1] == 3


def keeping(positions):
    return RankRequest(np.array(positions, np.int64))


def order_keeping(always_keep, X, y, method, **options):
    data = encode_dataset(X, y)
    request = RankRequest().adding(data.table.names, always_keep)
    return np.argsort(-score_dataset(method, data, request, **options).values).tolist()


@pytest.mark.parametrize("method", ["mrmr", "jmi", "cmim"])
@given(table=awkward_tables(max_columns=7), shuffled=st.permutations(range(7)))
def test_picks_start_from_the_columns_that_must_stay(method, table, shuffled):
    first = [place for place in shuffled[:3] if place < table[0].shape[1]]
    expected = slow.pick_order(*table, method, first=first)
    order = order_keeping(first, *table, method)
    assert order[: len(expected)] == expected
    assert sorted(order) == list(range(table[0].shape[1]))


@pytest.mark.parametrize("method", ["mrmr", "jmi", "cmim"])
@given(table=awkward_tables(max_columns=7), n_first=st.integers(0, 2), n_ranked=st.integers(2, 7))
def test_gains_are_the_criterion_at_each_pick(method, table, n_first, n_ranked):
    places = range(table[0].shape[1])
    first = list(places[::-1][:n_first])
    picks = dict(list(slow.pick_gains(*table, method, first=first).items())[:n_ranked])
    found = score_dataset(method, encode_dataset(*table), keeping(first), n_ranked=n_ranked).gains
    assert_allclose(found, [picks.get(place, np.nan) for place in places], rtol=0, atol=1e-11)


@pytest.mark.filterwarnings("ignore::skfrank.DataWarning")
@given(
    table=with_weights(awkward_tables(max_rows=80, max_columns=40)),
    is_weighted=st.booleans(),
    n_first=st.integers(0, 3),
    turn_rows=st.sampled_from([1, 10**8]),
)
def test_lazy_cmim_picks_as_if_every_column_met_every_pick(table, is_weighted, n_first, turn_rows):
    X, y, weights = table
    data = encode_dataset(X, y, sample_weight=weights if is_weighted else None)
    request, n_ranked = keeping(list(range(X.shape[1]))[:n_first]), max(1, X.shape[1] // 3)
    with patch.object(lazy_cmim, "fits", return_value=False):
        expected = score_dataset("cmim", data, request, n_ranked=n_ranked)
    with patch.object(lazy_cmim, "_TURN_ROWS", turn_rows):
        found = score_dataset("cmim", data, request, n_ranked=n_ranked)
    assert found.values.tolist() == expected.values.tolist()
    assert_allclose(found.gains, expected.gains, rtol=0, atol=1e-11)


def test_lazy_cmim_skips_most_meetings(monkeypatch):
    made, make = [], lazy_cmim.LazyMerits
    monkeypatch.setattr(
        lazy_cmim, "LazyMerits", lambda *given: made.append(make(*given)) or made[0]
    )
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 60)))
    y = pd.Series(X.iloc[:, :5].sum(axis=1) > 0, dtype="category")
    order = rank_features(X, y, "cmim", n_ranked=12).order
    assert made[0]._n_met.mean() < 11 / 2
    assert order[:12].tolist() == rank_features(X, y, "cmim").order[:12].tolist()


@pytest.mark.parametrize(("depth", "n_ranked", "n_picks"), [(0, None, 1), (3, None, 3), (3, 5, 5)])
def test_picks_stop_where_nobody_looks_unless_n_ranked_is_set(method, depth, n_ranked, n_picks):
    data = encode_dataset(*planted())
    found = score_dataset(method, data, RankRequest(depth=depth), n_ranked=n_ranked)
    assert np.isfinite(found.gains).sum() == n_picks
    assert found.values.tolist() == score_dataset(method, data, n_ranked=n_picks).values.tolist()


def test_a_copy_of_a_column_that_must_stay_is_not_next(method):
    assert order_keeping([1], *planted(), method)[:2] == [1, 2]


def test_columns_that_must_stay_count_toward_n_ranked(method):
    X, y = planted()
    X[:, 5] = 1
    assert order_keeping([1], X, y, method, n_ranked=2)[:3] == [1, 2, 0]
    assert order_keeping([5, 7, 1], X, y, method, n_ranked=1)[:5] == [5, 7, 1, 0, 2]


def test_thresholds_are_refused(method):
    X, y = planted()
    for attempt in (
        lambda: rank_features(X, y, method).above(),
        lambda: rank_features(X, y, method).select(X, threshold=1),
        lambda: SelectAboveThreshold(method).fit(X, y),
        lambda: SelectByElimination(method).fit(X, y),
    ):
        with pytest.raises(ValueError, match="only an order"):
            attempt()


@pytest.mark.parametrize(
    ("name", "order"),
    [
        ("vote", [3, 10, 2, 4, 11, 13, 8, 14, 0, 12, 7, 15, 9, 1, 6, 5]),
        ("zoo", [0, 9, 4, 2, 8, 10, 1, 3, 13, 12, 5, 6, 15, 11, 14, 7]),  # the second pick is a tie
    ],
)
def test_mrmr_picks_as_fast_select_0_3_does(name, order):
    X, y = shared_table(name)
    assert np.argsort(-skfrank.mrmr(X.select_dtypes("category"), y)).tolist() == order
