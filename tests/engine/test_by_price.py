"""`SelectFewest` with groups of columns, prices and a budget."""

import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from draws import SEEDS
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeRegressor
from support import mixed_frame

from skfrank import SelectFewest

pytestmark = pytest.mark.filterwarnings("ignore:Nothing beats chance")


def sources(n_rows=600, seed=0):
    """The lab says what the kit says, but no better. Only the bank adds to that."""
    random = np.random.default_rng(seed)
    first, second = random.normal(size=(2, n_rows))
    names = [f"{group}_{part}" for group in ("lab", "kit", "bank", "junk") for part in "abc"]
    X = pd.DataFrame(random.normal(size=(n_rows, 12)), columns=names)
    X = X.assign(lab_a=first, kit_b=first + X.kit_b / 20, bank_c=second)
    return X, 2 * first + second + random.normal(size=n_rows) / 2


def family(name):
    return name.partition("_")[0]


X, Y = sources()
PRICES = {"lab": 10, "kit": 1, "bank": 3, "junk": 0.5}


def fit(model="ridge", table=X, target=Y, rows=None, **options):
    options = {"column_groups": family, "prices": PRICES} | options
    return SelectFewest(model, **options).fit(table, target, **rows or {})


@pytest.mark.parametrize("model", ["blend", "ridge", DecisionTreeRegressor(max_depth=4)], ids=str)
def test_the_cheap_substitute_is_bought(model):
    selector = fit(model, tolerance=0.05)
    assert (set(selector.kept_groups_), selector.price_) == ({"kit", "bank"}, 4)
    assert list(selector.transform(X)) == [name for name in X if family(name) in ("kit", "bank")]
    assert selector.get_ranking().top(2) == selector.kept_groups_ and selector.n_features_ == 6
    assert selector.chosen_[selector.get_support()].min() > 0.7


def test_without_prices_it_keeps_the_fewest_groups():
    selector = fit(prices=None)
    assert (len(selector.kept_groups_), selector.price_, selector.curve_.kept_k) == (2, 0, 2)
    assert "bank" in selector.kept_groups_


@pytest.mark.parametrize(
    ("budget", "kept"), [(1, {"kit"}), (3.9, {"kit"}), (4, {"kit", "bank"}), (99, {"kit", "bank"})]
)
def test_the_best_within_a_budget(budget, kept):
    assert set(fit(budget=budget).kept_groups_) == kept


def test_prices_add_up_as_decimals():
    assert fit(prices={"lab": 9, "kit": 0.1, "bank": 0.2}, budget=0.3).price_ == 0.3


def test_a_budget_that_buys_only_noise_says_so():
    with pytest.warns(UserWarning, match="Nothing beats chance"):
        assert fit(budget=0.5).kept_groups_ == ["junk"]


def test_lone_columns_have_prices_too():
    selector = fit(column_groups=None, prices={"lab_a": 5, "bank_c": 1})
    assert (selector.kept_groups_, selector.price_) == (["kit_b", "bank_c"], 1)


@pytest.mark.parametrize("named", ["junk_b", "junk"])
def test_what_must_stay_stays_whole_and_is_paid_for(named):
    selector = fit(always_keep=[named])
    assert (selector.kept_groups_[0], selector.price_, selector.n_features_) == ("junk", 4.5, 9)


def test_what_is_left_out_leaves_its_group():
    selector = fit(leave_out=["kit", "bank_a"])
    assert set(selector.kept_groups_) == {"lab", "bank"} and selector.n_features_ == 5
    assert selector.get_ranking().top(2) == selector.kept_groups_


def test_limits_count_groups():
    assert len(fit(min_features=3).kept_groups_) == 3
    with pytest.warns(UserWarning, match="max_features=1 costs"):
        assert fit(max_features=1).kept_groups_ == ["kit"]


def test_weights_row_groups_time_and_a_sparse_table():
    is_real = np.arange(600) % 3 > 0
    by_position = {name: range(3 * at, 3 * at + 3) for at, name in enumerate(PRICES)}
    for selector in (
        fit(target=np.where(is_real, Y, 9 * X.junk_a), rows={"sample_weight": is_real * 2.0}),
        fit(rows={"groups": np.arange(600) // 10}),
        fit(table=X.assign(bank_day=np.arange(600)), time="bank_day"),
        fit(Ridge(), sparse.csr_array(X), column_groups=by_position),
        fit("blend", target=pd.qcut(Y, 3, labels=list("uvw"))),
    ):
        assert (set(selector.kept_groups_), selector.n_features_) == ({"kit", "bank"}, 6)


def test_groups_that_only_matter_together_are_both_kept():
    y = (X.lab_b > 0) ^ (X.junk_a > 0)
    assert set(fit("blend", target=y).kept_groups_) == {"lab", "junk"}


def test_among_many_groups_a_cheap_substitute_is_shortlisted():
    noise = np.random.default_rng(1).normal(size=(600, 60))
    table = X.join(pd.DataFrame(noise, columns=[f"n{at // 2}_{at % 2}" for at in range(60)]))
    assert set(fit(table=table).kept_groups_) == {"kit", "bank"}


def test_on_wide_noise_it_buys_one_group_and_warns():
    random = np.random.default_rng(0)
    table, y = random.normal(size=(60, 200)), np.arange(60) % 2
    with pytest.warns(UserWarning, match="Nothing beats chance"):
        selector = fit(
            table=table, target=y, column_groups=lambda name: int(name[1:]) // 5, prices={0: 1}
        )
    assert len(selector.kept_groups_) == 1


@pytest.mark.parametrize("seed", range(3))
def test_it_pays_what_a_search_of_every_set_would(seed):
    random, folds = np.random.default_rng(seed), KFold(3, shuffle=True, random_state=0)
    common = random.normal(size=(300, 3))
    table = common @ random.normal(size=(3, 10)) + random.normal(size=(300, 10)) / 2
    y, prices = common.sum(axis=1), random.integers(1, 20, 5)
    groups = {at: [2 * at, 2 * at + 1] for at in range(5)}

    def score(some):
        columns = [column for at in some for column in groups[at]]
        return cross_val_score(Ridge(), table[:, columns], y, cv=folds).mean()

    sets = [each for size in range(1, 6) for each in combinations(range(5), size)]
    options = {"column_groups": groups, "prices": dict(enumerate(prices)), "cv": folds}
    affordable = [each for each in sets if prices[list(each)].sum() <= prices.sum() / 2]
    within = fit(Ridge(), table, y, **options, budget=prices.sum() / 2, max_drop=0)
    assert score(within.kept_groups_) == pytest.approx(max(map(score, affordable)))
    cheapest = fit(Ridge(), table, y, **options, max_drop=0.1)
    as_good = [each for each in sets if score(each) >= score(cheapest.kept_groups_) - 1e-9]
    assert cheapest.price_ == min(prices[list(each)].sum() for each in as_good)
    assert score(cheapest.kept_groups_) >= score(range(5)) - 0.11


@settings(max_examples=12)
@given(seed=SEEDS, share=st.floats(0, 1), least=st.integers(1, 2), is_noise=st.booleans())
def test_a_budget_is_never_exceeded(seed, share, least, is_noise):
    random = np.random.default_rng(seed)
    prices = dict(zip(PRICES, random.integers(0, 50, 4) / 10, strict=True))
    cheapest = round(sum(sorted(prices.values())[:least]), 1)
    budget = cheapest + share * (sum(prices.values()) - cheapest) * 0.99
    target = random.permutation(Y[:100]) if is_noise else Y[:100]
    selector = fit("ridge", X[:100], target, prices=prices, budget=budget, min_features=least, cv=2)
    assert selector.price_ == pytest.approx(sum(map(prices.get, selector.kept_groups_)))
    assert selector.price_ <= budget and len(selector.kept_groups_) >= least


@settings(max_examples=6)
@given(seed=SEEDS, model=st.sampled_from(["ridge", "blend"]))
def test_groups_of_one_column_change_nothing(seed, model):
    table, y = mixed_frame(60 + seed % 40)
    plain = SelectFewest(model, cv=2, random_state=seed % 1000).fit(table, y)
    grouped = clone(plain).set_params(column_groups=str.upper).fit(table, y)
    assert grouped.kept_groups_ == [name.upper() for name in plain.kept_groups_]
    for name in ("ranking_", "scores_", "chosen_", "ranker_", "price_"):
        assert_array_equal(getattr(grouped, name), getattr(plain, name))
    assert_array_equal(grouped.get_support(), plain.get_support())
    assert_array_equal(grouped.curve_.scores, plain.curve_.scores)


def test_it_is_stored():
    again = pickle.loads(pickle.dumps(selector := fit()))
    assert again.get_ranking().names == selector.get_ranking().names and again.price_ == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column_groups": {"lab": ["lab_z"]}}, "'lab' names 'lab_z', which is not a column"),
        ({"column_groups": {"p": ["lab_a"], "q": [0]}}, "'lab_a' is in both 'p' and 'q'"),
        ({"column_groups": {"p": []}}, "'p' has no column"),
        ({"column_groups": {"lab_a": ["lab_b"]}}, "'lab_a' names a group, and also a column"),
        ({"column_groups": [["lab_a"]]}, "column_groups must be a dict"),
        ({"prices": {"lab": -1}}, "The price of 'lab' must be a finite number, 0 or more"),
        ({"prices": {"lab": np.nan}}, "The price of 'lab'"),
        ({"prices": {"labb": 1}}, "'labb', which is no group or column. Did you mean 'lab'"),
        ({"prices": {"lab_a": 1}}, "'lab_a', which is bought with its group"),
        ({"prices": [1, 2]}, "prices must be a dict"),
        ({"prices": None, "budget": 3}, "budget needs prices"),
        ({"budget": -1}, "budget must be a finite number"),
        ({"budget": 0.4}, "budget is 0.4, but it takes 0.5 to buy the cheapest 1 group: 'junk'"),
        ({"budget": 9, "always_keep": ["lab_a"]}, "takes 10 to buy what always_keep names: 'lab'"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        fit(**options)
