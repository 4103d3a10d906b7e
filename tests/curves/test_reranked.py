"""Reranked leave-one-out, with an order for each held-out row, against a plain loop of fits."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics import accuracy_score, log_loss, mean_squared_error
from sklearn.model_selection import LeaveOneOut, cross_val_score
from support import awkward_tables

from skfrank import (
    AURCScorer,
    C45Classifier,
    FilteredLearner,
    NaiveBayesClassifier,
    NearestNeighborClassifier,
    NearestNeighborRegressor,
    ReliefFSelector,
    SelectBestN,
    SOAPSelector,
    rank_features,
)
from skfrank._curves import orders
from skfrank._ranking import adapters
from skfrank.datasets import load_glass2

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
costly = settings(max_examples=max(4, settings.default.max_examples // 5))  # each one refits a lot
RANKERS = st.sampled_from(["info_gain", "soap", "f_test", "relieff"])
TABLES = awkward_tables(8, 18, 4).filter(lambda table: table[1].value_counts().iloc[1] > 1)


def refit(model, ranker, X, y, ks, ask):
    """(ks, rows, ...): each row's answers from a ranker and models that never saw it."""
    answers = []
    for row in range(len(y)):
        others = np.arange(len(y)) != row
        order = rank_features(X[others], y[others], ranker).order
        fits = [clone(model).fit(X.iloc[others, order[:k]], y[others]) for k in ks]
        answers.append(
            [ask(fit, X.iloc[[row], order[:k]]) for k, fit in zip(ks, fits, strict=True)]
        )
    return np.array(answers).swapaxes(0, 1)


def predict(model, row):
    return model.predict(row)[0]


@pytest.mark.parametrize(
    "model",
    [
        NaiveBayesClassifier(),
        NearestNeighborClassifier(),
        NearestNeighborClassifier(3),
        C45Classifier(),
    ],
    ids=repr,
)
@costly
@given(table=TABLES, ranker=RANKERS, max_k=st.sampled_from([None, 1, 2]))
def test_accuracy(model, table, ranker, max_k):
    X, y = table
    curve = AURCScorer(model, rerank=True, max_k=max_k).curve(ranker, X, y)
    answers = refit(model, ranker, X, y, curve.k, predict)
    assert_allclose(curve.scores, [accuracy_score(y, each) for each in answers])


@pytest.mark.parametrize("model", [NaiveBayesClassifier(), NearestNeighborClassifier(5)], ids=repr)
def test_probabilities(model):
    X, y = (part[::4] for part in load_glass2())
    scorer = AURCScorer(model, rerank=True, scoring="neg_log_loss", prefixes=[1, 2, 6])
    answers = refit(model, "soap", X, y, [1, 2, 6], lambda fit, row: fit.predict_proba(row)[0])
    assert_allclose(scorer.curve("soap", X, y).scores, [-log_loss(y, each) for each in answers])


@costly
@given(table=TABLES, n_neighbors=st.integers(1, 3))
def test_the_neighbours_mean(table, n_neighbors):
    X, model = table[0], NearestNeighborRegressor(n_neighbors)
    y = table[1].cat.codes + np.arange(len(X)) % 3 / 2 + 0.25
    curve = AURCScorer(model, rerank=True, scoring="neg_mean_squared_error").curve("f_test", X, y)
    answers = refit(model, "f_test", X, y, curve.k, predict)
    assert_allclose(curve.scores, [-mean_squared_error(y, each) for each in answers], atol=1e-12)


@pytest.mark.parametrize("model", ["nb", "nn"])
@pytest.mark.parametrize("ranker", ["chi_squared", "soap", "relieff"])
def test_common_and_rare_orders_together(monkeypatch, model, ranker):
    scorer = AURCScorer(model, rerank=True)
    found = scorer.curve(ranker, *load_glass2())
    monkeypatch.setattr(orders, "_downdate", lambda *given: None)
    assert_array_equal(found.scores, scorer.curve(ranker, *load_glass2()).scores)


@pytest.mark.parametrize(
    "selector",
    [
        SOAPSelector(3),
        ReliefFSelector(4, n_neighbors=3),
        SelectBestN("gain_ratio", 3, always_keep=["Fe"]),
    ],
    ids=repr,
)
def test_a_filtered_learner_is_never_ranked_fold_by_fold(monkeypatch, selector):
    X, y = (part[::3] for part in load_glass2())
    learner = FilteredLearner("nb", selector)
    expected = cross_val_score(learner, X, y, cv=LeaveOneOut()).mean()
    monkeypatch.setattr(adapters.EstimatorRanker, "rank_folds", None)
    curve = AURCScorer(rerank=True).curve(learner, X, y)
    assert curve.scores[-1] == pytest.approx(expected)
