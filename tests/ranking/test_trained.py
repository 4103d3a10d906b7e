"""A model that is already trained, judged on new rows."""

import numpy as np
import pandas as pd
import pytest
from libraries import Library
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score
from support import linear_table

from skfrank import (
    AURCScorer,
    FilteredLearner,
    SelectBestN,
    SelectFewest,
    feature_report,
    rank_features,
    with_encoder,
)
from skfrank._ranking.permutation import rises_in_error

X = linear_table(600)[0].rename(columns={"a": "my a"})
OLD, NEW = X[:300], X[300:]
OLD_Y = 3 * OLD["my a"] + OLD.b + OLD.c / 2
NEW_Y = NEW.b + NEW.c / 2 + 3 * NEW.d  # since then, the model's best column has lost its worth


class Once(LinearRegression):
    def fit(self, X, y):
        assert not hasattr(self, "coef_") and len(X) == 300
        return super().fit(X, y)


MODEL = Once().fit(OLD, OLD_Y)


def test_it_scores_by_what_shuffling_costs_on_the_rows_given():
    ranking = rank_features(NEW, NEW_Y, FrozenEstimator(MODEL))
    assert ranking.names[0] == "b" and ranking.scores["d"] == pytest.approx(0, abs=1e-9)
    assert rank_features(OLD, OLD_Y, FrozenEstimator(MODEL)).scores["b"] == pytest.approx(
        2, abs=0.4
    )


def test_columns_are_found_by_name():
    expected = rank_features(NEW, NEW_Y, FrozenEstimator(MODEL)).scores
    table = NEW[NEW.columns[::-1]].assign(more=NEW_Y)
    found = rank_features(table, NEW_Y, FrozenEstimator(MODEL)).scores
    assert_allclose(found[expected.index], expected, atol=1e-9)
    assert found["more"] == 0
    with pytest.raises(ValueError, match="names 'b', which is not a column"):
        rank_features(NEW.drop(columns="b"), NEW_Y, FrozenEstimator(MODEL))


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.csr_array])
def test_the_rise_equals_a_shuffle_by_hand(form):
    table, random = NEW.to_numpy(), np.random.default_rng(0)
    model, rows, weights = Once().fit(table, OLD_Y), random.permutation(300), random.random(300)
    shuffled = np.column_stack([table[rows, 0], table[:, 1], table[rows, 2], table[:, 3]])
    before, after = (
        np.average((model.predict(each) - NEW_Y) ** 2, weights=weights)
        for each in (table, shuffled)
    )
    found, _ = rises_in_error(model, form(table), NEW_Y, weights, [np.array([0, 2])], [rows])
    assert_allclose(found, after - before)


def test_groups_and_a_pipeline_on_a_raw_table():
    table = X.assign(word=np.where(X.d > 0, "u", None))
    y = np.where(table.b + table.c + 3 * table.word.isna() > 1.5, "yes", "no")
    frozen = FrozenEstimator(with_encoder(LogisticRegression()).fit(table[:300], y[:300]))
    ranking = rank_features(table[300:], y[300:], frozen, column_groups={"pair": ["b", "c"]})
    assert set(ranking.top(2)) == {"word", "pair"}
    with pytest.raises(ValueError, match="predicts 'no', 'yes', but y holds"):
        rank_features(table, y == "yes", frozen)


def test_it_is_never_fitted_again():
    frozen = FrozenEstimator(MODEL)
    learner = FilteredLearner("ridge", SelectBestN(frozen, 1))
    assert cross_val_score(learner, NEW, NEW.b + NEW.c / 9, cv=2).min() > 0.9
    assert AURCScorer("ridge", cv=2).curve(frozen, OLD, OLD_Y).scores[2] > 0.99
    selector = SelectFewest("ridge", frozen, leave_out=["c"], cv=2).fit(OLD, OLD_Y)
    assert selector.kept_groups_ == ["my a", "b"]
    assert feature_report(OLD, OLD_Y, "ridge", ranker=frozen, cv=2).kept[0] == "my a"


@pytest.mark.parametrize(
    "call",
    [
        lambda: clone(SelectBestN(MODEL)),
        lambda: cross_val_score(FilteredLearner("ridge", SelectBestN(MODEL, 1)), NEW, NEW_Y),
        lambda: SelectFewest(ranker=MODEL).fit(NEW, NEW_Y),
        lambda: SelectFewest(ranker={"mine": MODEL}).fit(NEW, NEW_Y),
        lambda: feature_report(NEW, NEW_Y, ranker=MODEL),
        lambda: rank_features(NEW, NEW_Y, MODEL, positive=True),
    ],
)
def test_a_fitted_model_that_would_be_fitted_again_is_refused(call):
    with pytest.raises(ValueError, match=r"Once is fitted.*FrozenEstimator"):
        call()


def test_a_frozen_model_cannot_judge_fewer_columns():
    with pytest.raises(ValueError, match="frozen, so it cannot be fitted on fewer columns"):
        SelectFewest(FrozenEstimator(MODEL)).fit(NEW, NEW_Y)


def booster_of(name, job, table, y):
    model = Library(name).by_hand(job, n_estimators=30).fit(table, y)
    return model, model.booster_ if name == "lightgbm" else model.get_booster()


@pytest.mark.boosters
@pytest.mark.parametrize("name", ["lightgbm", "xgboost"])
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_a_booster_scores_as_its_frozen_estimator(name, n_classes):
    table = X.assign(kind=pd.Categorical(np.where(X.d > 0, "u", "v")))
    y = 2 * X["my a"] + X.b + (table.kind == "u")
    y = pd.qcut(y, n_classes, labels=False) if n_classes else y
    model, booster = booster_of(
        name, "Classifier" if n_classes else "Regressor", table[:300], y[:300]
    )
    new = table[300:][table.columns[::-1]]
    found, expected = (
        rank_features(new, y[300:], each) for each in (booster, FrozenEstimator(model))
    )
    assert found.names[0] == "my a"
    assert_allclose(found.scores, expected.scores[found.names], atol=1e-5)
    assert clone(SelectBestN(booster, 1)).fit(new, y[300:]).get_feature_names_out() == ["my a"]


@pytest.mark.boosters
@pytest.mark.parametrize("name", ["lightgbm", "xgboost"])
def test_a_boosters_classes_are_the_sorted_labels_or_an_error(name):
    _, booster = booster_of(name, "Classifier", OLD.to_numpy(), OLD.b > 0)
    assert rank_features(NEW, np.where(NEW.b > 0, "yes", "no"), booster).names[0] == "b"
    with pytest.raises(ValueError, match="Give y as the codes it was trained on"):
        rank_features(NEW, np.where(NEW.b > 0, "bad", "good"), booster)


@pytest.mark.boosters
@pytest.mark.parametrize("name", ["lightgbm", "xgboost"])
def test_a_booster_without_names_needs_all_its_columns(name):
    _, booster = booster_of(name, "Regressor", OLD.to_numpy(), OLD_Y)
    with pytest.raises(Exception, match=r"Booster has 4 columns|number of features in data \(3\)"):
        rank_features(NEW.iloc[:, :3], NEW_Y, booster)
