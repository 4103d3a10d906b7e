"""`tree_gain`: against its slow reference, and what it should and should not fall for."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest
from draws import with_numbers, with_weights
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal
from reference import slow_trees
from scipy import stats
from support import awkward_tables, linear_table

from skfrank import SelectBestN, rank_features, tree_gain
from skfrank._scores.binning.ranks import rank_values
from skfrank._scores.trees import binning, boosting, grower, pairs
from skfrank._scores.trees.scores import list_sizes
from skfrank._table import encode_dataset

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning", "error::RuntimeWarning")
TABLES = awkward_tables(8, 70, 4) | with_numbers(awkward_tables(8, 70, 4))


def order(X, y, **options):
    return rank_features(X, y, "tree_gain", **options).names


def check_gains(X, y, weights=None):
    kind = "numeric" if y.dtype == float else "classes"
    data = encode_dataset(X, y, target_type=kind, sample_weight=weights)
    random = np.random.default_rng(0)
    table, _ = binning.bin_table(data.table, data, random, None)
    with mock.patch.multiple(boosting, N_TREES=5, ALL_TRIED=2, _CHUNK_CELLS=1000):
        plan = boosting.draw_plan(data.table.n_rows, X.shape[1], X.shape[1] // 3, random)
        found = boosting.fit_trees(table, plan)
    gains, steps = slow_trees.boost(table, plan)
    assert_allclose(found.gains, gains, rtol=1e-7, atol=1e-12)
    sums = np.zeros(steps.shape)
    grower.add_up_trees(table.bins, found.splits, found.steps, found.nodes, sums)
    assert_allclose(sums, steps, rtol=1e-7, atol=1e-12)


@settings(max_examples=25)
@given(TABLES)
def test_gains_and_predictions_match_the_reference(table):
    check_gains(*table)


@settings(max_examples=25)
@given(with_weights(TABLES))
def test_with_weights(table):
    check_gains(*table)


@given(awkward_tables(4, 90))
def test_ranks_and_bins_match_the_reference(table):
    values = encode_dataset(*table).table.values
    for method, ranks in zip(("average", "dense"), rank_values(values), strict=True):
        assert_array_equal(ranks + 1, stats.rankdata(values, method, axis=1, nan_policy="omit"))
    assert_array_equal(binning.quantile_bins(values), list(map(slow_trees.bins_of, values)))


def test_the_means_of_many_categories_come_from_other_rows():
    random = np.random.default_rng(0)
    codes, y, weights = random.integers(20, size=90), random.normal(size=90), random.random(90)
    expected = slow_trees.out_of_fold_means(codes, y, weights)
    assert_allclose(binning.mean_targets(codes, y[None], weights), expected, atol=1e-14)


def test_the_steps_of_elimination():
    assert list_sizes(200, 12) == [200, 80, 32, 22, 15, *range(12, 1, -1)]
    assert list_sizes(1, 12) == []


@pytest.mark.parametrize("kind", ["numeric", "two classes", "five classes"])
def test_a_counter_and_many_random_categories_rank_below_any_signal(kind):
    random = np.random.default_rng(0)
    X, s = linear_table(3000)
    X["kind"] = random.choice(list("uvw"), 3000)
    s += 0.5 * X.c + 0.7 * (X.kind == "u")
    y = {"numeric": s, "two classes": s > 0, "five classes": pd.qcut(s, 5, labels=False)}[kind]
    X = X.assign(row=range(3000), code=random.integers(1000, size=3000).astype(str))
    assert set(order(X, y)[:4]) == {"a", "b", "c", "kind"}


def test_a_real_category_of_many_values_is_found():
    X, s = linear_table(2000)
    codes = np.random.default_rng(1).integers(100, size=2000)
    assert order(X.assign(code=codes.astype(str)), s + 6 * (codes % 2))[0] == "code"


def test_it_sees_an_interaction_and_missing_values():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 20))).add_prefix("x")
    assert set(order(X, X.x7 * X.x12 > 0)[:2]) == {"x7", "x12"}
    y = X.pop("x0") > 0
    assert order(X.assign(x9=X.x9.mask(y)), y)[0] == "x9"


def test_copies_give_way_to_a_weaker_but_new_column():
    X, s = linear_table(600)
    X = X.assign(same=X.a, near=X.a + np.random.default_rng(1).normal(size=600) / 100)
    names = order(X, s)
    assert "b" in names[:2] and names[-1] == "same"


def test_the_others_are_judged_beside_a_column_that_must_stay():
    X, s = linear_table(600)
    X["near"] = X.a + np.random.default_rng(1).normal(size=600) / 10
    selector = SelectBestN("tree_gain", 2, always_keep=["near"]).fit(X, s)
    assert selector.get_ranking().top(2) == ["near", "b"]


def test_weights_decide_and_their_unit_does_not():
    X, _ = linear_table(600)
    y, weights = np.where(X.index < 300, X.a, X.d), np.repeat([0.01, 1], 300)
    assert order(X, y, sample_weight=weights)[0] == "d"
    assert order(X, y, sample_weight=weights[::-1])[0] == "a"
    assert order(X, y, sample_weight=weights * 1024) == order(X, y, sample_weight=weights)


def test_a_second_call_gives_the_same_order():
    X = np.random.default_rng(0).normal(size=(60, 30))
    assert_array_equal(tree_gain(X, X[:, 0] > 0), tree_gain(X, X[:, 0] > 0, n_jobs=2))


def screened(X, y):
    """The pairs that the screen finds, before any tree has been fitted."""
    data = encode_dataset(X, y)
    table, _ = binning.bin_table(data.table, data, np.random.default_rng(0), None)
    means = np.broadcast_to(table.targets.mean(axis=1, keepdims=True), table.targets.shape)
    return pairs.missed_pairs(table, means).tolist()


def test_the_screen_finds_a_weak_pair_and_tree_gain_puts_it_first():
    random = np.random.default_rng(0)
    X = random.normal(size=(1500, 80))
    y = (X[:, 7] * X[:, 60] > 0) ^ (random.random(1500) < 0.3)
    assert screened(X, y) == [[7, 60]]
    with mock.patch.object(pairs, "_CHUNK_ROWS", 7):
        assert screened(X, y) == [[7, 60]]
    assert sorted(np.argsort(-tree_gain(X, y))[:2]) == [7, 60]


@pytest.mark.parametrize("target", [np.sign, np.exp, lambda noise: noise > 1.7])
def test_the_screen_rarely_finds_a_pair_in_noise(target):
    tables = np.random.default_rng(0).normal(size=(60, 200, 21))
    assert sum(bool(screened(np.exp(each[:, 1:]), target(each[:, 0]))) for each in tables) <= 2
