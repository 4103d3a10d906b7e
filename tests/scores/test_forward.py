from unittest import mock

import numpy as np
import pandas as pd
import pytest
from draws import with_numbers, with_weights
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import slow_forward
from support import awkward_tables

from skfrank import f_test, forward
from skfrank._scores.forward import blocks
from skfrank._scores.forward.trial import Pick, Trial, try_blocks
from skfrank._scores.request import RankRequest
from skfrank._scores.run import score_dataset
from skfrank._table import encode_dataset

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning", "error::RuntimeWarning")


def either_target(**sizes):
    return awkward_tables(**sizes) | with_numbers(awkward_tables(**sizes))


def run(X, y, weights=None, first=None, depth=None, **options):
    """The order, and the gains in the table's order."""
    kind = "numeric" if y.dtype == float else "classes"
    data = encode_dataset(X, y, target_type=kind, sample_weight=weights)
    request = RankRequest(depth=depth).adding(data.table.names, first)
    scores = score_dataset("forward", data, request, **options)
    assert sorted(scores.values) == list(range(X.shape[1]))
    return np.argsort(-scores.values).tolist(), scores.gains


def check(X, y, weights=None, first=(), n_ranked=None):
    expected = slow_forward.picks(X, y, weights, first, n_ranked, blocks.MOST_VALUES)
    order, gains = run(X, y, weights, first, n_ranked=n_ranked)
    assert order[: len(expected)] == list(expected)
    every = [expected.get(place, np.nan) for place in range(X.shape[1])]
    assert_allclose(gains, every, rtol=0, atol=1e-9)
    return expected


def planted(n_rows=200, n_columns=30):
    """Column 1 copies column 0, column 2 is weaker but new, and the rest are noise."""
    X = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    X[:, 1] = X[:, 0]
    return pd.DataFrame(X).add_prefix("x"), pd.Series(2 * X[:, 0] + X[:, 2] > 0, dtype="category")


# Against refitting


@given(either_target(max_rows=60, max_columns=6))
def test_picks_and_gains_match_refitting(table):
    check(*table)


@given(with_weights(either_target()))
def test_with_weights(table):
    check(*table)


@given(either_target(max_columns=7), st.permutations(range(7)), st.none() | st.integers(1, 7))
def test_from_the_columns_that_must_stay(table, shuffled, n_ranked):
    first = [place for place in shuffled[:3] if place < table[0].shape[1]]
    check(*table, first=first, n_ranked=n_ranked)


@settings(max_examples=20)
@given(either_target(max_rows=9, max_columns=20), st.sampled_from([None, 20]))
def test_with_more_columns_than_rows(table, n_ranked):
    check(*table, n_ranked=n_ranked)


@given(either_target(max_columns=3))
def test_with_a_copy_of_every_column(table):
    X, y = table
    picks = check(pd.concat([X, X.add_suffix(" again")], axis=1), y)
    assert all(place < X.shape[1] for place in picks)


@given(either_target(min_rows=20))
def test_with_small_batches_few_values_and_little_memory(table):
    with (
        mock.patch.multiple(blocks, MOST_VALUES=2, BATCH_CELLS=1, BATCH_INPUTS=5),
        mock.patch("skfrank._scores.forward.scores.REMEMBERED_CELLS", 100),
        mock.patch("skfrank._scores.forward.trial._TILE_ROWS", 7),
    ):
        check(*table)


@given(awkward_tables(min_rows=12))
def test_with_many_classes_some_of_one_row(table):
    X, y = table
    codes = np.where(np.arange(len(y)) < 6, 10 + np.arange(len(y)), y.cat.codes)
    check(X, pd.Series(codes, dtype="category"))


def test_with_more_than_fifty_common_values():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 56, 450)
    X = pd.DataFrame({"noise": rng.normal(size=450), "code": pd.Categorical(codes)})
    assert next(iter(check(X, pd.Series(codes % 3 + rng.normal(size=450))))) == 1


def test_of_columns_that_tie_without_being_copies_the_first_wins():
    X = pd.DataFrame([(a, b) for a in range(4) for b in range(4)], columns=["a", "b"], dtype=float)
    for table in (X, X[["b", "a"]]):
        assert list(check(table, X.a + X.b)) == [0, 1]


# Where picks stop


def test_picks_stop_once_five_in_a_row_gain_no_more_than_luck_and_the_rest_follow_by_f_test():
    X, y = planted()
    order, gains = run(X, y)
    n_picks = np.isfinite(gains).sum()
    made = gains[order[:n_picks]]
    shares, luck = made / (1 - made.cumsum() + made), np.log(X.shape[1]) / len(y)
    assert n_picks < 25 and (shares[-5:] <= luck).all() and shares[-6] > luck
    assert order[n_picks:] == [p for p in np.argsort(-f_test(X, y)) if np.isnan(gains[p])]


@pytest.mark.parametrize("n_ranked", [1, 2, 27])
def test_n_ranked_is_the_number_of_picks(n_ranked):
    assert np.isfinite(run(*planted(), n_ranked=n_ranked)[1]).sum() == n_ranked


@pytest.mark.parametrize("depth", [0, 1, 3, 12, 25, 40])
def test_what_is_visible_is_the_start_of_the_default_order(depth):
    whole, all_gains = run(*planted())
    order, gains = run(*planted(), depth=depth)
    assert order[:depth] == whole[:depth]
    assert np.isfinite(gains).sum() == min(max(1, depth), np.isfinite(all_gains).sum())


@pytest.mark.parametrize("n_ranked", [0, 2.5, "all"])
def test_a_bad_n_ranked_is_named(n_ranked):
    with pytest.raises(ValueError, match="n_ranked must be a whole number"):
        forward(*planted(), n_ranked=n_ranked)


@pytest.mark.parametrize("y", [[0] * 10 + [1] * 10, [0.1] * 10 + [0.7] * 10])
@pytest.mark.parametrize("n_rows", [1, 10])
def test_a_fold_with_a_constant_target_has_no_picks(y, n_rows):
    data = encode_dataset(planted(20, 4)[0], y).take_rows(np.arange(n_rows))
    scores = score_dataset("forward", data)
    assert scores.values.tolist() == [3, 2, 1, 0] and np.isnan(scores.gains).all()


# Columns that could mislead


@pytest.mark.parametrize("copy", [lambda x: x, lambda x: 32 - 1.8 * x], ids=["same", "other unit"])
@pytest.mark.parametrize("first", [None, [1]])
def test_a_copy_is_not_picked_even_where_nothing_else_gains(copy, first):
    X, _ = planted(n_columns=5)
    for y in (X.x0, X.x0 > 0):
        order, gains = run(X.assign(x1=copy(X.x0)), y, first=first)
        assert (order[0], order[-1]) == ((1, 0) if first else (0, 1))
        assert np.isnan(gains[order[-1]])


def test_a_category_under_other_names_is_a_copy():
    X, y = planted(n_columns=5)
    codes = pd.qcut(X.x0, 4, labels=False)
    order, gains = run(X.assign(x0=codes.astype(str), x1=np.array(list("dbac"))[codes]), y)
    assert order[:2] == [0, 2] and np.isnan(gains[1])


def test_identifiers_get_no_credit():
    rows = np.arange(200)
    X = pd.DataFrame(
        {
            "different": pd.Categorical(rows),
            "two repeats": [f"p{max(row, 2)}" for row in rows],
            "pairs": [f"p{row // 2}" for row in rows],
            "weak": rows // 100 + np.random.default_rng(0).normal(0, 2, 200),
        }
    )
    for y in (rows // 100, rows / 7):
        order, gains = run(X, y)
        assert order[0] == 3 and np.isnan(gains[:3]).all()


@pytest.mark.parametrize("share", [0.5, 0.03])
@pytest.mark.parametrize("filling", ["numbers", "one number", "words", "names"])
def test_a_column_filled_in_for_one_class_comes_first(share, filling):
    rng, rows = np.random.default_rng(0), np.arange(200)
    y = rows < 200 * share
    values = {
        "numbers": rng.normal(size=200),
        "one number": np.ones(200),
        "words": rng.choice(list("abc"), 200),
        "names": [f"p{row}" for row in rows],
    }
    X = pd.DataFrame({"strong": 4 * y + rng.normal(size=200), "leak": values[filling]})
    assert forward(X.assign(leak=X.leak.where(y)), y).tolist() == [0, 1]


def test_a_bend_is_seen():
    X, _ = planted()
    assert run(X, X.x7.abs() > 0.7)[0][0] == 7


def test_constant_and_then_empty_columns_go_last():
    X, y = planted(n_columns=5)
    X = X.assign(x1=np.nan, x3=1.0, x4=pd.Categorical(range(200)))
    assert run(X, y)[0] == [0, 2, 4, 3, 1]


# What must not matter


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_units_change_nothing(unit):
    X, _ = planted(n_columns=6)
    y, weights = X.x0 + X.x2**3 + X.x4 / 9, np.arange(200) % 3 + 1.0
    expected = run(X, y, weights)[1]
    assert_allclose(run(X * unit, y * unit, weights)[1], expected, atol=1e-12)
    assert_allclose(run(X, y, weights * unit)[1], expected, atol=1e-12)


def test_threads_change_no_gain(monkeypatch):
    monkeypatch.setattr(blocks, "BATCH_CELLS", 1)
    assert_array_equal(run(*planted(), n_jobs=2)[1], run(*planted())[1])


@pytest.mark.parametrize("width", [2, 3, 4, 7])
def test_small_factors_equal_lapacks(width):
    block, crosses = np.random.default_rng(width).normal(size=(2, width, 9))
    gram = block @ block.T + np.eye(width)
    (error,) = try_blocks(
        Trial(block[None].copy(), gram[None].copy(), crosses.T[None].copy()),
        Pick(np.empty((0, 9)), np.empty((9, 0)), np.empty((0, 9))),
        np.eye(9),
        np.full(9, 2.0),
        np.array([True]),
    )
    whitening = np.linalg.inv(np.linalg.cholesky(gram))
    lines = whitening @ block
    held_out = (np.eye(9) - (whitening @ crosses).T @ lines) / (2 - (lines**2).sum(axis=0))
    assert_allclose(error, (held_out**2).sum(), rtol=1e-13)
