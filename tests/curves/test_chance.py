"""Guessing, and how far luck carries it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from support import linear_table

from skfrank import AURCScorer
from skfrank._curves.chance import guesser_spread
from skfrank._curves.setup import CurveSetup
from skfrank._scores.request import WHOLE_RANKING
from skfrank._table import encode_dataset

X, S = linear_table(120)


def dataset(y, **about):
    return encode_dataset(X, y, keep_rows=True, **about)


@pytest.mark.parametrize("weights", [None, np.arange(120) % 4])
@pytest.mark.parametrize("cv", [5, None])
@pytest.mark.parametrize(
    ("model", "y", "scoring"),
    [
        (DummyRegressor(), S, "r2"),
        (DummyClassifier(strategy="stratified"), S > 0, "f1"),
        (DummyClassifier(), pd.qcut(S, 3, labels=list("cab")), "balanced_accuracy"),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_guessers_shortcut_equals_refitting(model, y, scoring, cv, weights):
    quick, slow = (
        AURCScorer(model, cv=cv, scoring=scoring, engine=engine, prefixes=[1]).curve(
            ["a"], X, y, sample_weight=weights
        )
        for engine in ("auto", "sklearn")
    )
    assert_allclose([quick.scores, quick.std_errors], [slow.scores, slow.std_errors], atol=1e-12)


def spread_of(y, scoring, **about):
    settings = {"cv": 4, "scoring": scoring, "prefixes": None, "n_jobs": None, "seed": 0}
    return guesser_spread(CurveSetup.of(dataset(y, **about), WHOLE_RANKING, **settings))


@pytest.mark.parametrize("size", [1, 5])
@pytest.mark.parametrize(
    ("n_classes", "metric"), [(2, roc_auc_score), (3, balanced_accuracy_score)]
)
def test_the_spread_of_chance_is_that_of_a_guess_for_each_group(n_classes, metric, size):
    groups, random = np.arange(120) // size, np.random.default_rng(0)
    y = (groups % 4).clip(max=n_classes - 1)
    guesses = random.random((400, 120)) if n_classes == 2 else random.integers(3, size=(400, 120))
    expected = np.std([metric(y, guess[groups]) for guess in guesses])
    found = spread_of(
        y, metric.__name__.removesuffix("_score"), groups=groups if size > 1 else None
    )
    assert found == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("counts", [(40, 40, 40), (80, 12, 12, 8, 8)])
def test_the_spread_of_chance_for_each_class_against_the_rest(counts):
    y, random = np.repeat(np.arange(len(counts)), counts), np.random.default_rng(0)
    guesses = random.dirichlet(np.ones(len(counts)), size=(200, len(y)))
    expected = np.std([roc_auc_score(y, guess, multi_class="ovr") for guess in guesses])
    assert 0.9 < spread_of(y, "roc_auc_ovr") / expected < 1.3  # too wide is the safe side


@pytest.mark.filterwarnings("ignore:The least populated")
def test_a_class_of_one_row_does_not_widen_it():
    y = np.arange(120) % 2
    stray = spread_of(np.append(y[:-1], 2), "balanced_accuracy")
    assert stray == pytest.approx(spread_of(y, "balanced_accuracy"), rel=0.02)
    assert_array_equal(spread_of(y, "accuracy"), 0)
