"""Parameters that name columns follow them, in scikit-learn's own models."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from support import linear_table, shuffled

from skfrank import (
    AURCScorer,
    FilteredLearner,
    SelectBestN,
    SelectFewest,
    rank_features,
    with_encoder,
)
from skfrank._models.validation_rows import validation_rows

X = linear_table()[0][["a", "b", "c"]]
Y = 2 * X.a - X.c


def boosting(**options):
    return HistGradientBoostingRegressor(max_iter=15, learning_rate=0.3, **options)


def curve(model, order, table=X):
    return AURCScorer(model, cv=2).curve(order, table, Y).scores


def by_hand(model, columns, table=X):
    return cross_val_score(model, table[list(columns)], Y, cv=shuffled(2, KFold)).mean()


@pytest.mark.parametrize("given", [[0, 0, -1], np.array([0, 0, -1]), {"c": -1}], ids=str)
@pytest.mark.parametrize("wrap", [lambda model: model, with_encoder], ids=["bare", "encoded"])
def test_a_constraint_follows_its_column(given, wrap):
    expected = [by_hand(boosting(monotonic_cst=[-1, 0, 0][:k]), "cba"[:k]) for k in (1, 2, 3)]
    assert_allclose(curve(wrap(boosting(monotonic_cst=given)), list("cba")), expected)
    assert expected[-1] > 0.9


def test_in_a_tree_behind_a_scaler_and_in_groups_of_interactions():
    tree = make_pipeline(StandardScaler(), DecisionTreeRegressor(monotonic_cst=[1, 0, -1]))
    expected = clone(tree).set_params(decisiontreeregressor__monotonic_cst=[-1, 1])
    expected.set_params(decisiontreeregressor__random_state=0)
    assert curve(tree, ["c", "a"])[1] == pytest.approx(by_hand(expected, "ca"))
    found = curve(boosting(interaction_cst=[{0}, {1, 2}]), ["c", "a"])[1]
    assert found == pytest.approx(by_hand(boosting(interaction_cst=[[1], [0]]), "ca"))


def columnwise(numbers, words, **options):
    parts = [("numbers", StandardScaler(), numbers), ("words", OneHotEncoder(), words)]
    return make_pipeline(ColumnTransformer(parts, **options), Ridge())


@pytest.mark.parametrize(
    "columns",
    [
        (["a", "c"], ["kind"]),
        ([0, 2], [-1]),
        (slice(0, 3, 2), [False, False, False, True]),
    ],
    ids=["names", "positions", "a slice and a mask"],
)
def test_a_column_transformer_is_narrowed(columns):
    table = X.assign(kind=np.where(X.a > 0, "u", "v"))
    found = curve(columnwise(*columns), ["b", "kind", "c", "a"], table)
    assert found[0] < 0  # it passes nothing on, so it guesses
    assert found[1] == pytest.approx(by_hand(columnwise([], ["kind"]), ["kind"], table))
    assert found[3] == pytest.approx(by_hand(columnwise(["a", "c"], ["kind"]), table, table))


def test_what_cannot_follow_is_named_before_any_fit():
    def ranker(X, y):
        raise AssertionError

    model = make_pipeline(OneHotEncoder(), DecisionTreeRegressor(monotonic_cst=[0, 1]))
    with pytest.raises(ValueError, match=r"monotonic_cst.*OneHotEncoder.*cannot follow"):
        SelectFewest(model, ranker).fit(X, Y)
    with pytest.raises(ValueError, match="monotonic_cst has 2 values, but X has 3 columns"):
        SelectFewest(boosting(monotonic_cst=[0, 1]), ranker).fit(X, Y)


def test_parameters_that_speak_of_new_columns_are_left_alone():
    model = make_pipeline(PCA(1), boosting(monotonic_cst=[1]))
    assert curve(model, ["a", "c"])[1] == pytest.approx(by_hand(model, "ac"))


@pytest.mark.parametrize("table", [X, X.to_numpy()], ids=["frame", "array"])
def test_they_follow_through_a_filtered_learner(table):
    learner = FilteredLearner(boosting(monotonic_cst=[0, 0, -1]), SelectBestN("f_test", 2))
    for fitted in (learner.fit(table, Y), clone(learner).fit(table, Y)):
        assert fitted[-1].monotonic_cst == [0, -1] and fitted.score(table, Y) > 0.95
    assert learner.set_params(classifier__max_iter=3).fit(table, Y)[-1].n_iter_ == 3


def test_those_that_already_speak_of_the_kept_columns_still_do():
    learner = FilteredLearner(boosting(monotonic_cst=[1, -1]), SelectBestN("f_test", 2))
    assert learner.fit(X, Y).score(X, Y) > 0.95


def test_in_a_ranker_too():
    tree = DecisionTreeRegressor(monotonic_cst=[0, 0, -1])
    selector = SelectFewest(ranker=tree, leave_out=["b"], cv=2).fit(X, Y)
    assert selector.get_ranking().top(2) == ["a", "c"]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_boosting_on_many_rows_with_a_class_of_two():
    table = np.random.default_rng(0).normal(size=(13_000, 1))
    y = np.append([2, 2], table[2:, 0] > 0)
    assert AURCScorer("boosting", cv=5).curve([0], table, y).scores[0] > 0.95


def test_shap_is_no_name():
    with pytest.raises(ValueError, match="recipe"):
        rank_features(X, Y, "shap")


def test_the_rows_for_early_stopping():
    y, rows = np.repeat([0, 1, 2], [79, 20, 1]), np.random.default_rng(0).permutation(100)
    assert np.bincount(y[validation_rows(y, True, None, None, 0)[1]]).tolist() == [15, 4]
    train, held = validation_rows(y, False, rows // 10, None, 0)
    assert len(held) == 20 and not set(rows[train] // 10) & set(rows[held] // 10)
    train, held = validation_rows(y, False, None, rows // 3, 0)
    assert (rows[train] // 3).max() < (rows[held] // 3).min()


def test_a_tree_gets_no_dates_that_it_would_merge():
    seconds = np.arange(300) % 30
    table = pd.DataFrame({"at": pd.Timestamp("2026-03-01") + pd.to_timedelta(seconds, "s")})
    tree, y = DecisionTreeRegressor(), seconds // 5 % 2
    assert AURCScorer(with_encoder(tree), cv=3, time=False)(["at"], table, y) == 1
    with pytest.raises(ValueError, match=r"would merge the dates in 'at'.*with_encoder"):
        AURCScorer(tree, cv=3, time=False)(["at"], table, y)
