"""Every shortcut against the general engine."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import KFold, ShuffleSplit, TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from support import (
    awkward_table,
    awkward_tables,
    predict_held_out,
    shared_table,
)

from skfrank import AURCScorer, C45Classifier, NaiveBayesClassifier, NearestNeighborClassifier
from skfrank._curves import setup
from skfrank._curves.shortcuts.near_ties import settle_near_ties
from skfrank._curves.shortcuts.protocol import ShortcutQuery
from skfrank._curves.shortcuts.registry import shortcut_for
from skfrank._table import encode_dataset
from skfrank.datasets import load_glass2

OWN = [NaiveBayesClassifier(), NearestNeighborClassifier(), NearestNeighborClassifier(3)]
BORROWED = [GaussianNB(), KNeighborsClassifier(1), KNeighborsClassifier(2, algorithm="brute")]
SPLITTERS = [
    None,
    KFold(3, shuffle=True),
    ShuffleSplit(2, test_size=0.3),
    TimeSeriesSplit(2, test_size=1),
]
costly = settings(max_examples=max(4, settings.default.max_examples // 3))  # each one refits a lot
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")


def numeric(X):
    return X.apply(lambda column: column if column.dtype == float else column.cat.codes)


def assert_engines_agree(estimator, X, y, ranker="soap", **options):
    fast, general = (
        AURCScorer(estimator, engine=engine, **options).curve(ranker, X, y)
        for engine in ("auto", "sklearn")
    )
    assert_allclose(fast.scores, general.scores, rtol=1e-9)
    assert_allclose(fast.std_errors, general.std_errors, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("estimator", OWN, ids=repr)
@costly
@given(table=awkward_tables(max_rows=16, max_columns=4))
def test_every_held_out_prediction_is_a_refits(estimator, table):
    X, y = table
    data, rows, prefixes = encode_dataset(X, y), np.arange(len(y)), np.arange(X.shape[1]) + 1
    codes, proba = predict_held_out(estimator, data.table, data.target, rows, prefixes, True, 2)
    for k in prefixes:
        for row in rows:
            model = clone(estimator).fit(X.iloc[rows != row, :k], y[rows != row])
            asked = X.iloc[[row], :k]
            assert model.predict(asked)[0] == data.target.classes[codes[k - 1, row]]
            shares = pd.Series(proba[k - 1, row], data.target.classes)[model.classes_]
            assert_allclose(shares, model.predict_proba(asked)[0], atol=1e-9)


@pytest.mark.parametrize("estimator", BORROWED, ids=repr)
@costly
@given(
    table=awkward_tables(min_rows=8, max_rows=20, max_columns=3, gaps=[0.0]),
    form=st.sampled_from([(0, "float64"), (1.7e9, "float64"), (0, "float32"), (0, "int64")]),
)
def test_every_held_out_prediction_is_scikit_learns(estimator, table, form):
    X, y = (numeric(table[0]).to_numpy(float) + form[0]).astype(form[1]), table[1]
    data, rows, prefixes = encode_dataset(X, y), np.arange(len(y)), np.arange(X.shape[1]) + 1
    shortcut = shortcut_for(estimator, ShortcutQuery("predict", data, len(y) - 1, None))
    found = shortcut.leave_one_out(data, rows, prefixes)
    settle_near_ties(found, estimator, "predict", data, None, rows, prefixes, [])
    expected = [
        [
            clone(estimator).fit(X[rows != row, :k], y[rows != row]).predict(X[[row], :k])[0]
            for row in rows
        ]
        for k in prefixes
    ]
    assert_array_equal(np.sort(data.target.classes)[found], expected)


@pytest.mark.parametrize("estimator", [*OWN, C45Classifier()], ids=repr)
@costly
@given(table=awkward_tables(6, 14, 4), cv=st.sampled_from(SPLITTERS), rerank=st.booleans())
def test_own_curves_are_equal(estimator, table, cv, rerank):
    assert_engines_agree(estimator, *table, cv=cv, rerank=rerank)


@pytest.mark.parametrize("estimator", BORROWED, ids=repr)
@costly
@given(table=awkward_tables(8, 14, 4, [0.0]), cv=st.sampled_from(SPLITTERS), rerank=st.booleans())
def test_borrowed_curves_are_equal(estimator, table, cv, rerank):
    assert_engines_agree(estimator, numeric(table[0]), table[1], cv=cv, rerank=rerank)


@pytest.mark.parametrize("estimator", [*OWN[::2], C45Classifier(), *BORROWED[::2]], ids=repr)
@pytest.mark.parametrize(
    ("cv", "scoring"),
    [(3, "roc_auc"), (3, "f1_macro"), (None, "neg_log_loss"), (None, "balanced_accuracy")],
)
def test_other_scorers(estimator, cv, scoring):
    X, y = load_glass2()
    y = y.cat.reorder_categories(["non-float", "float"])
    assert_engines_agree(
        estimator, X[:24], y[:24], cv=cv, scoring=scoring, prefixes=[3], rerank=True
    )


def test_rounding_does_not_move_a_trees_roc_auc():
    X, y = shared_table("hepatitis")
    assert_engines_agree(C45Classifier(), X, y, scoring="roc_auc", prefixes=[2, 6])


def test_neighbor_curves_across_tiles():
    X, y = awkward_table(5, 500, 52, 3, 0.1)
    assert_engines_agree(NearestNeighborClassifier(2), X, y, cv=3, prefixes=[1, 23, 24, 25, 49, 52])


@pytest.mark.parametrize("estimator", BORROWED[:2], ids=repr)
def test_borrowed_curves_across_tiles(estimator):
    X, y = awkward_table(4, 1500, 6, 3, 0.0)
    assert_engines_agree(estimator, numeric(X), y, cv=3)


def test_categories_that_are_numbers_reach_scikit_learn_as_numbers():
    X = pd.DataFrame({"a": pd.Categorical([1, 2, 50, 60, 3, 70], [60, 1, 50, 2, 70, 3])})
    assert AURCScorer(GaussianNB())("soap", X, [0, 0, 1, 1, 0, 1]) == 1


@pytest.mark.parametrize("estimator", [*OWN, C45Classifier(), *BORROWED], ids=repr)
def test_shortcuts_are_taken(estimator, monkeypatch):
    monkeypatch.delattr(setup, "refit")
    assert AURCScorer(estimator, cv=3)("soap", *load_glass2()) > 0.5


@pytest.mark.parametrize("estimator", BORROWED[:2], ids=repr)
def test_scikit_learn_is_not_asked_without_a_tie(estimator, monkeypatch):
    X = np.random.default_rng(0).normal(size=(60, 4))
    monkeypatch.setattr(type(estimator), "fit", None)
    assert AURCScorer(estimator)("soap", X, X[:, 0] > 0) > 0.7


class Contrary(NaiveBayesClassifier):
    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmin(axis=1)]


@pytest.mark.parametrize(
    "estimator",
    [
        Contrary(),
        GaussianNB(priors=[0.9, 0.1]),
        KNeighborsClassifier(weights="distance"),
        KNeighborsClassifier(p=1),
    ],
    ids=repr,
)
def test_subclasses_and_other_options_are_refitted(estimator, monkeypatch):
    monkeypatch.delattr(setup, "run_shortcut")
    assert_engines_agree(estimator, *load_glass2(), cv=3)
