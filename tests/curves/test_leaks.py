"""A ranking is known to have seen its rows, however it is wrapped and however they come back."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_selection import SelectFromModel
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skfrank import (
    AURCScorer,
    FilteredLearner,
    InfoGainSelector,
    NaiveBayesClassifier,
    SelectBestN,
    SelectByCurve,
    compare_rankings,
    rank_features,
    selection_stability,
)
from skfrank.datasets import load_voting

NB = NaiveBayesClassifier()
X, NEW = np.random.default_rng(0).normal(size=(2, 60, 1000))
Y = np.arange(60) % 2
pytestmark = pytest.mark.filterwarnings("ignore::skfrank.SelectionBiasWarning")


def is_optimistic(ranker, X, y):
    return AURCScorer(prefixes=[1], cv=2, rerank=False).curve(ranker, X, y).optimistic


def selector():
    return InfoGainSelector(10).fit(X, Y)


def ranking():
    return rank_features(X, Y, "info_gain")


def learner():
    return make_pipeline(StandardScaler(), InfoGainSelector(10), clone(NB)).fit(X, Y)


FITTED = {
    "ranking": ranking,
    "selector": selector,
    "learner": learner,
    "selector alone in a pipeline": lambda: make_pipeline(InfoGainSelector(10)).fit(X, Y),
    "nested pipelines": lambda: make_pipeline(
        StandardScaler(), make_pipeline(StandardScaler(), InfoGainSelector())
    ).fit(X, Y),
    "ranking of a learner": lambda: rank_features(X, Y, learner()),
    "search": lambda: GridSearchCV(
        InfoGainSelector(), {}, scoring=AURCScorer(cv=2, prefixes=[1]), cv=2
    ).fit(X, Y),
}
FIXED = {
    "selector of a ranking": lambda: SelectBestN(ranking(), 10),
    "in a pipeline": lambda: make_pipeline(StandardScaler(), SelectBestN(ranking(), 10)),
    "in a learner": lambda: make_pipeline(StandardScaler(), SelectBestN(ranking(), 10), NB),
    "frozen": lambda: FrozenEstimator(selector()),
    "selector of a frozen one": lambda: SelectBestN(FrozenEstimator(selector()), 10),
    "frozen in a learner": lambda: make_pipeline(FrozenEstimator(selector()), NB),
    "frozen learner": lambda: FrozenEstimator(learner()),
    "twice wrapped": lambda: FilteredLearner(NB, SelectBestN(SelectBestN(ranking(), 20), 10)),
}


@pytest.mark.parametrize("form", FITTED | FIXED)
def test_its_own_rows_are_known_and_new_ones_are_not(form):
    ranker = (FITTED | FIXED)[form]()
    assert is_optimistic(ranker, X, Y)
    assert is_optimistic(ranker, X, np.where(Y, "a", "b"))
    assert is_optimistic(ranker, X.astype(np.float32), Y)
    assert is_optimistic(ranker, X[40:].astype(np.float32), 1 - Y[40:])
    assert not is_optimistic(ranker, NEW, Y)


@pytest.mark.parametrize("form", FIXED)
def test_a_fixed_ranking_is_never_called_reranked(form):
    ranker = FIXED[form]()
    with pytest.raises(ValueError, match="cannot be ranked again"):
        AURCScorer(NB, rerank=True).curve(ranker, X, Y)
    with pytest.raises(ValueError, match="cannot be ranked again"):
        compare_rankings((X, Y), [ranker], "nb", rerank=True)
    with pytest.raises(ValueError, match="cannot be ranked again"):
        selection_stability(ranker, X, Y)
    with pytest.raises(ValueError, match="made from these rows"):
        SelectByCurve(NB, ranker).fit(X, Y)
    assert not SelectByCurve(NB, ranker, prefixes=[1, 5]).fit(NEW, Y).curve_.reranked


def test_a_frozen_model_in_another_librarys_selector_is_not_reranked():
    frozen = SelectFromModel(FrozenEstimator(LogisticRegression().fit(X, Y)))
    with pytest.raises(ValueError, match="cannot be ranked again"):
        AURCScorer(NB, rerank=True).curve(frozen, X, Y)


def test_a_fitted_ranker_inside_a_selector_is_fitted_again():
    assert is_optimistic(SelectBestN(selector(), 5), NEW, Y)
    scorer = AURCScorer(NB, cv=3, rerank=True, prefixes=[1, 5])
    assert scorer(SelectBestN(selector(), 5), X, Y) == scorer("info_gain", X, Y)


def test_the_same_rows_with_unrelated_classes_are_no_leak():
    assert not is_optimistic(ranking(), X, np.arange(60) // 30)
    assert is_optimistic(rank_features(X, np.arange(60) % 4, "info_gain"), X, Y)


def test_repeated_rows_are_known_under_new_labels():
    table, y = load_voting()
    found = rank_features(table.iloc[:, :2], y)
    assert is_optimistic(found, table.iloc[:, :2], y == "democrat")


def test_a_numeric_target_is_known_too():
    found = rank_features(X, X[:, 0], "f_test")
    assert is_optimistic(found, X[:30], np.exp(X[:30, 0]))
    assert not is_optimistic(found, NEW, X[:, 0])


@pytest.mark.parametrize(
    "column", [1.7e9 + X[:, 0], np.full(60, 1.7e18), X[:, 0] * 1e-300, X[:, 0] * 5e307]
)
def test_an_extreme_column_hides_no_row(column):
    old, new = (np.column_stack([column, table[:, :3]]) for table in (X, NEW))
    found = rank_features(old, Y, "soap")
    assert AURCScorer("c45", cv=2, rerank=False).curve(found, old[:30], Y[:30]).optimistic
    assert not AURCScorer("c45", cv=2, rerank=False).curve(found, new, Y).optimistic


def test_a_selector_of_a_ranking_knows_its_rows_in_another_order_of_columns():
    table = pd.DataFrame(X[:, :5], columns=list("abcde"))
    backwards = table.iloc[:, ::-1]
    fitted = SelectBestN(rank_features(table, Y), 2).fit(backwards, Y)
    assert is_optimistic(fitted, backwards, Y) and is_optimistic(fitted, table, Y)
