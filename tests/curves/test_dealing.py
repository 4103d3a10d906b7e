"""The folds that skfrank deals, smoothing, and chance."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import TimeSeriesSplit
from support import linear_table

from skfrank import AURCScorer
from skfrank._curves.chance import guesser_spread
from skfrank._curves.dealing import forward_folds, shuffled_folds
from skfrank._curves.setup import CurveSetup
from skfrank._curves.smoothing import fewest_k, smooth
from skfrank._scores.request import WHOLE_RANKING
from skfrank._table import encode_dataset

X, S = linear_table(120)


def dataset(y, **about):
    return encode_dataset(X, y, keep_rows=True, **about)


def test_every_fold_gets_its_share_of_each_class():
    y = np.repeat([0, 1, 2], [100, 15, 5])
    folds = shuffled_folds(dataset(y), 5, np.random.default_rng(0))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(120))
    assert [np.bincount(y[test]).tolist() for _, test in folds] == [[20, 3, 1]] * 5


@pytest.mark.parametrize("y", [S, S > 0], ids=["numbers", "classes"])
def test_groups_stay_whole_and_weightless_rows_take_no_part(y):
    groups, weights = np.arange(120) // 4, np.arange(120) % 7
    data, random = dataset(y, groups=groups, sample_weight=weights), np.random.default_rng(0)
    first, second = (shuffled_folds(data, 5, random) for _ in range(2))
    for train, test in first:
        assert not set(groups[train]) & set(groups[test])
        assert sorted([*train, *test]) == np.flatnonzero(weights).tolist()
    assert set(first[0][1]) != set(second[0][1])


def test_without_equal_times_they_are_those_of_time_series_split():
    data = encode_dataset(X.assign(t=np.arange(120.0)), S).with_time(4)
    for ours, theirs in zip(forward_folds(data, 5), TimeSeriesSplit(5).split(X), strict=True):
        assert [side.tolist() for side in ours] == [side.tolist() for side in theirs]


@pytest.mark.parametrize("n_times", [2, 3, 7, 40])
def test_equal_times_stay_together_in_any_order_of_rows(n_times):
    times = np.random.default_rng(0).integers(n_times, size=120)
    folds = forward_folds(encode_dataset(X.assign(t=times), S).with_time(4), 5)
    assert folds and all(times[train].max() < times[test].min() for train, test in folds)


def test_in_time_only_new_groups_are_tested():
    timed, rows = X.assign(t=np.arange(120.0)), np.arange(120)
    for train, test in forward_folds(encode_dataset(timed, S, groups=rows // 7).with_time(4), 5):
        assert train.max() // 7 < test.min() // 7
    with pytest.raises(ValueError, match="leave groups out"):
        forward_folds(encode_dataset(timed, S, groups=rows % 3).with_time(4), 5)


@pytest.mark.parametrize(
    ("times", "message"),
    [("soon", "'t' holds text.*to_datetime"), (pd.NaT, "'t' has 120 missing values")],
)
@pytest.mark.filterwarnings("ignore::skfrank.DataWarning")
def test_a_column_that_is_no_time(times, message):
    with pytest.raises(ValueError, match=message):
        encode_dataset(X.assign(t=times), S).with_time(4)


def test_the_smooth_curves_steps_are_the_nearest_falling_ones():
    scores = np.random.default_rng(0).normal(size=9).cumsum()
    falling = {"type": "ineq", "fun": lambda steps: -np.diff(steps)}
    steps = optimize.minimize(
        lambda steps: ((steps - np.diff(scores)) ** 2).sum(), np.zeros(8), constraints=falling
    ).x
    found = smooth(np.arange(1, 10), scores)
    assert_allclose(np.diff(found), steps, atol=1e-5)
    assert found.mean() == pytest.approx(scores.mean())


@pytest.mark.parametrize(
    ("tolerance", "max_drop", "expected"),
    [(0.03, None, 3), (0, None, 5), (0.3, None, 2), (0, 0.2, 1)],
)
def test_the_fewest_k(tolerance, max_drop, expected):
    k, scores = np.arange(1, 7), np.array([0.7, 0.85, 0.89, 0.898, 0.9, 0.9])
    options = {"chance": 0.5, "tolerance": tolerance, "max_drop": max_drop}
    assert fewest_k(k, scores, np.zeros(6), k, **options) == expected


def test_smoothing_does_not_spread_a_late_jump():
    k = np.arange(1, 61)
    options = {"chance": 0.5, "tolerance": 0.03, "max_drop": None}
    assert fewest_k(k, np.where(k < 50, 0.5, 0.9), np.full(60, 0.01), k, **options) == 50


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


@pytest.mark.filterwarnings("ignore:The least populated")
def test_a_class_of_one_row_does_not_widen_it():
    y = np.arange(120) % 2
    stray = spread_of(np.append(y[:-1], 2), "balanced_accuracy")
    assert stray == pytest.approx(spread_of(y, "balanced_accuracy"), rel=0.02)
    assert_array_equal(spread_of(y, "accuracy"), 0)
