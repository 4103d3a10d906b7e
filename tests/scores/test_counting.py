"""Counting categories and small whole numbers, against sorting them."""

from collections import Counter
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from draws import SEEDS
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import slow
from support import awkward_tables

import skfrank
from skfrank._scores.binning import sorting
from skfrank._scores.binning.counting import count_columns
from skfrank._scores.run import score_dataset
from skfrank._table import encode_dataset

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning")
COUNTABLE = {
    "codes": lambda rng, n: rng.integers(0, 10, n),
    "negative": lambda rng, n: rng.integers(-20, 5, n),
    "years": lambda rng, n: rng.integers(1990, 2020, n),
    "large": lambda rng, n: 2**50 + rng.integers(0, 9, n),
    "constant": lambda rng, n: np.full(n, 3),
    "gaps": lambda rng, n: np.where(rng.random(n) < 0.5, np.nan, rng.integers(0, 4, n)),
    "only gaps": lambda rng, n: np.full(n, np.nan),
}
OTHERS = {
    "spread": lambda rng, n: rng.integers(-(10**6), 10**6, n),
    "edge of the room": lambda rng, n: np.r_[0, rng.choice([-32, -31, 31, 32], n - 1)],
    "a late fraction": lambda rng, n: np.r_[rng.integers(0, 5, n - 1), 2.5],
    "a tiny fraction": lambda rng, n: np.r_[rng.integers(0, 2, n - 1), 1e-20],
    "halves": lambda rng, n: rng.integers(0, 5, n) + 0.5,
    "beyond float64's steps": lambda rng, n: 1e17 + 16 * rng.integers(0, 3, n),
    "real": lambda rng, n: rng.normal(size=n),
}
KINDS = COUNTABLE | OTHERS


def make_table(kinds, seed, n_rows, n_classes):
    rng = np.random.default_rng(seed)
    X = np.column_stack([KINDS[kind](rng, n_rows) for kind in kinds]).astype(float)
    return X, rng.permutation(np.arange(n_rows) % n_classes)


def tables(kinds):
    some = st.lists(st.sampled_from(list(kinds)), min_size=1, max_size=6)
    return st.builds(make_table, some, SEEDS, st.integers(24, 300), st.sampled_from([2, 3, 12]))


def assert_counts(block, X, y):
    """Each column's entries rise, with gaps last, and stand for exactly its rows."""
    values, classes, sizes, starts = block
    for column, entries in enumerate(map(slice, starts[:-1], starts[1:])):
        assert_array_equal(values[entries], np.sort(values[entries]))
        cells = zip(np.nan_to_num(values[entries], nan=np.inf), classes[entries], strict=True)
        rows = zip(np.nan_to_num(X[:, column], nan=np.inf), y, strict=True)
        assert dict(zip(cells, sizes[entries], strict=True)) == Counter(rows)


@given(tables(COUNTABLE))
def test_small_whole_numbers_are_counted(table):
    data = encode_dataset(*table, target_type="classes")
    block = count_columns(data.table.values, data.target)
    assert len(block[-1]) == data.table.n_columns + 1
    assert_counts(block, *table)


@given(tables(KINDS))
def test_counting_stops_before_a_column_that_it_would_get_wrong(table):
    data = encode_dataset(*table, target_type="classes")
    for first in range(data.table.n_columns):
        if block := count_columns(data.table.values[first:], data.target):
            assert_counts(block, table[0][:, first:], table[1])


@pytest.mark.parametrize("name", ["info_gain", "chi_squared", "soap", "cmim"])
@given(table=tables(KINDS) | awkward_tables())
def test_scores_are_those_of_sorting(name, table):
    score = getattr(skfrank, name)
    expected = score(*table)
    with patch.object(sorting, "FEWEST_COUNTED", 0):
        assert_allclose(score(*table), expected, rtol=1e-12, atol=1e-14)


def test_columns_with_more_entries_than_there_is_room_for(monkeypatch):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 9000)
    X = rng.integers(0, 1000, (9000, 40)) + 200 * y[:, None]
    counted = skfrank.info_gain(X, y, n_jobs=2)
    monkeypatch.setattr(sorting, "FEWEST_COUNTED", np.inf)
    assert_allclose(counted, skfrank.info_gain(X, y), rtol=1e-12)


@pytest.mark.parametrize("n_categories", [99, 100, 101, 257])
def test_rows_find_their_bin_among_many(n_categories):
    rng = np.random.default_rng(0)
    codes = rng.integers(-1, n_categories, (2100, 3))  # past a tile of rows, and with gaps
    X = pd.DataFrame({c: pd.Categorical.from_codes(codes[:, c], range(257)) for c in range(3)})
    y = pd.Series(codes[:, 1] % 3, dtype="category")
    expected = slow.pick_gains(X, y, "mrmr")
    gains = score_dataset("mrmr", encode_dataset(X, y)).gains
    found = gains[np.argsort(-skfrank.mrmr(X, y))]
    assert_allclose(found, list(expected.values()), rtol=0, atol=1e-11)


@pytest.mark.parametrize("kind", KINDS)
def test_a_column_that_is_counted_in_several_tiles(kind):
    X, y = make_table(["codes", kind], seed=0, n_rows=4500, n_classes=3)
    X[-1, 0] = 40  # beyond every value of the earlier tiles
    data = encode_dataset(X, y)
    block = count_columns(data.table.values, data.target)
    assert len(block[-1]) - 1 >= (2 if kind in COUNTABLE else 1)
    assert_counts(block, X, y)


@pytest.mark.parametrize("order", ["C", "F"])
def test_an_array_that_is_copied_in_several_tiles(order):
    X = np.asarray(np.random.default_rng(0).integers(0, 10, (1100, 150)), order=order)
    assert_array_equal(encode_dataset(X, np.arange(1100) % 2).table.values, X.T)
