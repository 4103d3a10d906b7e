"""What the rows themselves say of the folds: copies, and rows that follow each other."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import WEKA_DATA, linear_table, shared_table

from skfrank._folds import deal_folds, examine_rows
from skfrank._folds.dealing import ranking_folds
from skfrank._scores.request import WHOLE_RANKING
from skfrank._table import encode_dataset

X, S = linear_table()
DAYS = pd.Series(pd.date_range("2024", periods=300))
RNG = np.random.default_rng(0)
WALKS = RNG.normal(size=(300, 301)).cumsum(axis=0)
THRICE = RNG.permutation(np.tile(np.arange(100), 3))


def examined(table, y, time=None, **about):
    data = encode_dataset(table, np.asarray(y), keep_rows=True, **about)
    return examine_rows(data, WHOLE_RANKING.wary_of(data.table), time)[0]


@pytest.mark.parametrize(
    "table",
    [
        X.iloc[THRICE],
        X.mask(X > 1).iloc[THRICE],
        X.iloc[THRICE].assign(identifier=np.arange(300)),
        sparse.csr_array(X.to_numpy()[THRICE] * (X.to_numpy()[THRICE] > -1)),
        RNG.integers(0, 2, (100, 30))[THRICE],
    ],
    ids=["numbers", "missing values", "identifier", "sparse", "yes or no"],
)
def test_copies_are_the_rows_that_are_equal(table):
    copies = examined(table, S[THRICE] > 0).copies
    assert (np.equal.outer(copies, copies) == np.equal.outer(THRICE, THRICE)).all()


@pytest.mark.parametrize("purpose", ["curve", "choice", "report"])
@pytest.mark.parametrize("cv", [None, 4])
def test_no_fold_parts_copies(purpose, cv):
    folds = deal_folds(examined(X.iloc[THRICE], S[THRICE]), cv, 0, purpose)
    assert "copies" in folds.description
    assert not any(np.isin(THRICE[test], THRICE[train]).any() for train, test in folds.pairs(300))


@pytest.mark.parametrize("n_columns", [2, 6, 10, 16])
def test_few_categories_repeat_rows_by_chance(n_columns):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        party = rng.random((500, 1)) < 0.5
        votes = party ^ (rng.random((500, n_columns)) < rng.uniform(0.05, 0.5, n_columns))
        assert examined(votes, party[:, 0]).copies is None


def test_of_the_papers_tables_only_two_have_copies_and_none_has_an_order():
    found = {name: examined(*shared_table(name)) for name in WEKA_DATA}
    assert [name for name in found if found[name].copies is not None] == ["segment", "colic"]
    assert not any(data.follows for data in found.values())


@pytest.mark.parametrize("n_columns", [1, 5, 50, 300])
@pytest.mark.parametrize("kind", ["numbers", "classes", "noisy", "rising"])
def test_random_walks_follow_each_other(n_columns, kind):
    walk = WALKS[:, 0]
    y = {
        "numbers": walk,
        "classes": walk > np.median(walk),
        "noisy": walk + walk.std() * S / S.std(),
        "rising": np.abs(S).cumsum(),
    }[kind]
    assert examined(WALKS[:, 1 : n_columns + 1], y).follows
    assert not examined(WALKS[:, 1 : n_columns + 1], y, time=False).follows


def test_repeated_measures_and_one_walk_among_noise_do_too():
    groups = np.arange(300) // 5
    assert examined(X.iloc[groups] + 0.3 * X.to_numpy()[::-1], S[groups + 100]).follows
    assert not examined(X.iloc[groups], S[groups + 100], groups=groups).follows
    assert examined(X.assign(walk=WALKS[:, 1]), WALKS[:, 0]).follows


@pytest.mark.parametrize(
    ("by", "y"),
    [(S, S), (-S, S), (S > 0, S > 0), (X.a, S), (X.a, np.sin(3 * X.a) + X.b / 9), (X.a, X.a > 1)],
    ids=["rising", "falling", "by class", "by a column", "by a curved one", "by a threshold"],
)
def test_a_file_that_is_only_sorted_is_shuffled(by, y):
    rows = np.argsort(np.asarray(by), kind="stable")
    assert not examined(X.iloc[rows], y[rows]).follows


def test_a_target_with_a_memory_is_harmless_beside_columns_without():
    assert not examined(X, WALKS[:, 0]).follows


def test_blocks_hold_neighbours_and_some_of_each_class():
    y = np.sin(np.arange(300) / 20) > 0
    folds = deal_folds(examined(WALKS[:, :5], y), None, 0)
    assert folds.description.startswith("5 blocks of neighbouring rows, because")
    for label in (False, True):
        parts = [fold.test[y[fold.test] == label] for fold in folds]
        assert all(map(len, parts)) and (np.diff(np.concatenate(parts)) > 0).all()


def date_found(y, days=DAYS, **about):
    return examined(X.assign(day=days), y, **about).time_name == "day"


def test_time_order_is_found_in_any_order_of_rows():
    walk, rows = S.cumsum().to_numpy(), np.random.default_rng(0).permutation(300)
    assert date_found(walk[rows], DAYS[rows].to_numpy()) and date_found(walk > np.median(walk))
    data = examined(X.assign(day=DAYS.mask(X.a > 1)), walk)
    for train, test in deal_folds(data, None, 0).pairs(300):
        assert data.time[train].max() < data.time[test].min()


def test_a_date_of_birth_stays_a_feature():
    age = np.linspace(-2, 2, 300)
    assert not any(date_found(effect + X.b / 2) for effect in (3 * age, age**2, np.exp(age)))


def test_what_is_no_time_order():
    in_turn = DAYS[np.arange(300) % 3].to_numpy()
    assert not date_found(np.arange(300) // 100, in_turn)  # the file is sorted by class
    assert not date_found(np.arange(300) // 149 == 2)  # two rare cases side by side
    groups = np.arange(300) // 5
    assert date_found(S[groups]) and not date_found(S[groups], groups=groups)
    random = np.random.default_rng(0)
    assert not any(date_found(random.lognormal(size=300)) for _ in range(50))


@pytest.mark.parametrize("groups", [None, np.arange(300) // 5])
def test_a_rows_ranking_is_made_without_its_whole_tenth(groups):
    data = examined(X, S > 0, groups=groups)
    folds = deal_folds(data, None, 0)
    tenths, holders = ranking_folds(data, folds, 0)
    assert [len(fold.test) for fold in tenths] == [30] * 10
    assert all(
        np.isin(fold.test, tenths.tests[at]).all() for fold, at in zip(folds, holders, strict=True)
    )
