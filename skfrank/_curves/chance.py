"""Guessing without a column: the ways to do it, and how far luck can carry its score."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn import metrics
from sklearn.dummy import DummyClassifier, DummyRegressor

from skfrank._curves.setup import CurveSetup
from skfrank._models.concordance import concordance, in_order_of_leaving

N_GUESSERS = 10  # that guess classes at random
# The normal's top 1%, for twice a guesser's variance, which cross-validating on noise reaches.
LUCK = 2.33 * np.sqrt(2)
_SQUARED = metrics.r2_score, metrics.mean_squared_error, metrics.root_mean_squared_error


def ways_to_guess(setup: CurveSetup, model: Any) -> list[list[Any]]:
    """Each way of guessing, as the models whose scores are averaged."""
    data, function = setup.judged, setup.metric.function
    if data.is_numeric:
        strategies = ["mean"] if function in _SQUARED else ["mean", "median"]
        return [[DummyRegressor(strategy=each)] for each in strategies]
    found = [[DummyClassifier()]]
    if function is metrics.balanced_accuracy_score or setup.methods_read(model) != ["predict"]:
        return found
    # Always the commonest class; and of two, always the other, which suits recall and F1.
    target = data.classes
    commonest = int(np.bincount(target.codes, data.weights).argmax())
    codes = [0, 1] if target.n_classes == 2 else [commonest]
    found += [
        [DummyClassifier(strategy="constant", constant=target.classes[[code]])] for code in codes
    ]
    if function is not metrics.accuracy_score:
        seeds = range(N_GUESSERS)
        found.append([DummyClassifier(strategy="stratified", random_state=each) for each in seeds])
    return found


def _weights(setup: CurveSetup) -> np.ndarray:
    weights = setup.judged.weights
    return np.ones(setup.judged.table.n_rows) if weights is None else weights / weights.max()


def _tests(setup: CurveSetup) -> Any:
    """The sets of rows that are scored together."""
    folds = setup.judged_folds
    return folds.tests if folds.single_rows is None else [folds.tested_rows]


def guesser_spread(setup: CurveSetup) -> float:
    """The standard deviation of a random guesser's score; 0 for a metric where it is not known.

    The guesser makes one guess for each group or spell, unless one for each row would vary more.
    """
    function, data = setup.metric.function, setup.judged
    if function is concordance:
        return _spread_of_concordance(setup)
    if function not in (metrics.roc_auc_score, metrics.balanced_accuracy_score):
        return 0.0
    worth, codes, variances = _worth_of_rows(setup), data.classes.codes, []
    n_classes = max(2, int(np.count_nonzero(np.bincount(codes, worth))))
    for units in (np.arange(len(codes)), data.group_codes, data.spells):
        if units is not None:
            # What each unit would add to the balanced accuracy, for each class that it may guess.
            gains = sparse.csr_array((worth, (units, codes)))
            means = gains.sum(axis=1) / n_classes
            variances.append(gains.power(2).sum() / n_classes - means @ means)
    if function is metrics.balanced_accuracy_score:
        return float(np.sqrt(max(variances)))
    # A rank is uniform, with a variance of 1/12; a right or wrong guess of K classes has one of
    # (K - 1) / K². Each row also counts against the other classes, in the end by (K / (K - 1))².
    return float(np.sqrt(max(variances) * n_classes**4 / (12 * (n_classes - 1) ** 3)))


def _spread_of_concordance(setup: CurveSetup) -> float:
    """A high guess wins against the rows that outlast this one, and loses to those it outlasts."""
    data, weights, tests = setup.judged, _weights(setup), _tests(setup)
    worth = np.zeros(len(weights))
    for test in tests:
        events, places = in_order_of_leaving(data.survival.outcomes[test])
        own = weights[test]
        later = events * (own.sum() - np.cumsum(np.bincount(places, own))[places])
        earlier = np.cumsum(np.bincount(places, own * events))[places - 1] * (places > 0)
        worth[test] += own * (later - earlier) / max(own @ later, 1e-300) / len(tests)
    by_unit = np.bincount(data.units, worth)
    return float(np.sqrt(max(worth @ worth, by_unit @ by_unit) / 12))  # a rank is uniform


def _worth_of_rows(setup: CurveSetup) -> np.ndarray:
    """What each row's right guess adds to the mean balanced accuracy over the folds."""
    data, folds = setup.judged, setup.judged_folds
    codes, counts = data.classes.codes, data.classes.counts
    weights, tests = _weights(setup), _tests(setup)
    # A class too small to be in every fold, such as a mistyped label, must not decide the verdict.
    is_sizeable = counts >= min(len(tests) / folds.repeats, np.sort(counts)[-2])
    worth = np.zeros(len(codes))
    for test in tests:
        rows = test[is_sizeable[codes[test]]]
        totals = np.bincount(codes[rows], weights[rows])
        worth[rows] += weights[rows] / totals[codes[rows]] / np.count_nonzero(totals) / len(tests)
    return worth
