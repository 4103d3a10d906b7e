"""What guessing scores on a curve's folds, and whether a model's score clearly beats it."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special
from sklearn import metrics
from sklearn.dummy import DummyClassifier, DummyRegressor

from skfrank._base import NOISE, muted
from skfrank._curves.metrics.errors import Measured, corrected_error
from skfrank._curves.setup import CurveSetup

N_GUESSERS = 10  # that guess classes at random
# The normal's top 1%, for twice a guesser's variance, which cross-validating on noise reaches.
LUCK = 2.33 * np.sqrt(2)
_SQUARED = metrics.r2_score, metrics.mean_squared_error, metrics.root_mean_squared_error


class Estimate(NamedTuple):
    """One cross-validated score. It is NaN where it cannot be measured."""

    score: float = np.nan
    error: float = np.nan  # its standard error
    by_fold: np.ndarray | None = None

    @classmethod
    def at(cls, measured: Measured, place: int) -> "Estimate":
        by_fold = None if measured.by_fold is None else measured.by_fold[place]
        return cls(float(measured.scores[place]), float(measured.errors[place]), by_fold)


def estimate(model: Any, setup: CurveSetup, columns: list[np.ndarray]) -> Estimate:
    """`columns` are the same for every fold, or each fold's own."""
    if len(columns[0]) == setup.data.table.n_columns and not setup.can_afford_all_columns(model):
        return Estimate()
    with muted():
        return Estimate.at(setup.evaluate(model, columns, np.array([max(map(len, columns))])), 0)


def estimate_if_possible(model: Any, setup: CurveSetup, columns: list[np.ndarray]) -> Estimate:
    """For a model that is not the user's, which their scorer or sparse table need not suit."""
    try:
        return estimate(model, setup, columns)
    except (AttributeError, TypeError, ValueError):
        return Estimate()


def margin(first: Estimate, second: Estimate, setup: CurveSetup, level: float) -> float:
    """The lead of `first` that luck would exceed in a share 1 - `level` of tables."""
    folds = setup.judged_folds
    if first.by_fold is None or second.by_fold is None:
        return float(special.ndtri(level) * np.sqrt(2) * max(first.error, second.error))
    error = corrected_error(first.by_fold - second.by_fold, folds, setup.judged.table.n_rows)
    return float(special.stdtrit(len(folds) - 1, level) * error)


def leads(first: Estimate, second: Estimate, setup: CurveSetup, level: float) -> bool:
    """By a one-sided t-test of the differences, fold by fold."""
    rounding = NOISE * max(abs(first.score), abs(second.score))
    return first.score - second.score > margin(first, second, setup, level) + rounding


def beats_chance(score: Estimate, chance: Estimate, setup: CurveSetup, level: float) -> bool:
    """A few folds can agree by luck, so the lead must also be rare for a random guesser."""
    is_rare = score.score - chance.score > LUCK * guesser_spread(setup)
    return is_rare and leads(score, chance, setup, level)


def measure_chance(setup: CurveSetup, model: Any) -> Estimate:
    """The best of some guesses that are fitted on the training rows, and read no column."""
    if setup.metric.function is metrics.roc_auc_score:
        return Estimate(0.5, 0.0, np.full(len(setup.folds), 0.5))
    found = []
    for guessers in _guessers(setup, model):
        tries = [estimate_if_possible(each, setup, [np.arange(1)]) for each in guessers]
        score, error = np.mean([(each.score, each.error) for each in tries], axis=0).tolist()
        by_fold = [each.by_fold for each in tries if each.by_fold is not None]
        found.append(Estimate(score, error, np.mean(by_fold, axis=0) if by_fold else None))
    return max(found, key=lambda each: np.nan_to_num(each.score, nan=-np.inf))


def _guessers(setup: CurveSetup, model: Any) -> list[list[Any]]:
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


def guesser_spread(setup: CurveSetup) -> float:
    """The standard deviation of a random guesser's score; 0 for a metric where it is not known.

    The guesser makes one guess for each group, unless one for each row would vary more.
    """
    function, data = setup.metric.function, setup.judged
    if function not in (metrics.roc_auc_score, metrics.balanced_accuracy_score):
        return 0.0
    worth, codes, variances = _worth_of_rows(setup), data.classes.codes, []
    for units in (np.arange(len(codes)), data.group_codes):
        if units is not None:
            # What each unit would add to the balanced accuracy, for each class that it may guess.
            gains = sparse.csr_array((worth, (units, codes)))
            n_classes = max(2, np.count_nonzero(gains.sum(axis=0)))
            means = gains.sum(axis=1) / n_classes
            variances.append(gains.power(2).sum() / n_classes - means @ means)
    # A rank is uniform, with a variance of 1/12. Half a right or wrong guess has one of 1/16.
    return float(np.sqrt(max(variances) * (4 / 3 if function is metrics.roc_auc_score else 1)))


def _worth_of_rows(setup: CurveSetup) -> np.ndarray:
    """What each row's right guess adds to the mean balanced accuracy over the folds."""
    data, folds = setup.judged, setup.judged_folds
    codes, counts = data.classes.codes, data.classes.counts
    weights = np.ones(len(codes)) if data.weights is None else data.weights / data.weights.max()
    tests = folds.tests if folds.single_rows is None else [folds.tested_rows]
    # A class too small to be in every fold, such as a mistyped label, must not decide the verdict.
    is_sizeable = counts >= min(len(tests) / folds.repeats, np.sort(counts)[-2])
    worth = np.zeros(len(codes))
    for test in tests:
        rows = test[is_sizeable[codes[test]]]
        totals = np.bincount(codes[rows], weights[rows])
        worth[rows] += weights[rows] / totals[codes[rows]] / np.count_nonzero(totals) / len(tests)
    return worth
