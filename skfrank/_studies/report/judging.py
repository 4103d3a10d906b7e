"""The report's scores, all on the same outer folds: of the choice, of chance, and of boosting."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn import metrics, model_selection
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

from skfrank._base import muted
from skfrank._curves.folds import Fold, Folds
from skfrank._curves.setup import CurveSetup
from skfrank._models.encoder import with_encoder
from skfrank._runtime.progress import Progress, run_tasks
from skfrank._scores.request import RankRequest
from skfrank._selection import SelectByCurve
from skfrank._selection.resampling import select_on_rows
from skfrank._studies.report.summary import Score
from skfrank._table import Dataset

INNER_FOLDS = 5  # where the user's `cv` cannot split a part of the rows
WIDE, COLUMNS_PER_SPLIT = 1000, 200
N_GUESSERS = 10  # that guess classes at random
_CHANCE = {metrics.roc_auc_score: 0.5, metrics.r2_score: 0.0, metrics.explained_variance_score: 0.0}


def default_scoring(data: Dataset) -> str:
    if data.is_numeric:
        return "r2"
    return "roc_auc" if data.classes.n_classes == 2 else "balanced_accuracy"


def shuffled_folds(n_folds: int, data: Dataset, seed: int) -> Any:
    splitter = data.target.splitter(n_folds, grouped=data.groups is not None)
    splitter.shuffle, splitter.random_state = True, seed
    return splitter


def inner_splitter(cv: Any, data: Dataset, outer: Folds, seed: int) -> Any:
    """What splits each outer fold's training rows, and all rows for the final model."""
    fixed = model_selection.PredefinedSplit, model_selection.LeaveOneOut
    if hasattr(cv, "split") and not isinstance(cv, fixed):
        return cv
    n_folds = int(cv) if isinstance(cv, Integral) else INNER_FOLDS
    groups = data.group_codes
    for fold in outer:  # each inner fold needs a group, and of two classes both
        train = fold.train(data.table.n_rows)
        units = train if groups is None else groups[train]
        sides = [units]
        if not data.is_numeric and data.classes.n_classes == 2:
            sides = [units[data.classes.codes[train] == code] for code in (0, 1)]
        n_folds = min(n_folds, *(len(np.unique(side)) for side in sides))
    return shuffled_folds(max(2, n_folds), data, seed)


def choose_in_folds(
    selector: SelectByCurve, setup: CurveSetup, progress: Progress
) -> list[np.ndarray]:
    """The columns that `selector` keeps on each outer fold's training rows."""
    fresh = clone(selector).set_params(n_jobs=None, leave_out=None)

    def count(_: int, kept: np.ndarray) -> np.ndarray:
        progress.step()
        return kept

    tasks = [(fresh, setup.data, setup.request, fold, setup.seed) for fold in setup.folds]
    return run_tasks(_choose, tasks, n_jobs=setup.n_jobs, label="The folds", keep=count)


def _choose(
    selector: SelectByCurve, data: Dataset, request: RankRequest, fold: Fold, seed: int
) -> np.ndarray:
    # Quiet, since the fit on all rows has given its warnings.
    mask = select_on_rows(selector, data, request, fold.train(data.table.n_rows), seed, quiet=True)
    if mask is None:
        raise ValueError(
            "y is constant in the training rows of a fold, so no column can be chosen there. The "
            "report needs more rows of the rarer values, or other folds."
        )
    return np.flatnonzero(mask)


def score_of(model: Any, setup: CurveSetup, columns: list[np.ndarray]) -> Score:
    """`columns` are the same for every fold, or each fold's own."""
    if len(columns[0]) == setup.data.table.n_columns and not setup.can_afford_all_columns(model):
        return np.nan, np.nan
    with muted():
        scores, errors, _ = setup.evaluate(model, columns, np.array([max(map(len, columns))]))
    return float(scores[0]), float(errors[0])


def second_opinion(data: Dataset) -> Any:
    """Boosting. On a wide table, the named model would spend most of the report's time binning."""
    if data.table.n_columns <= WIDE:
        return "boosting"
    kind = GradientBoostingRegressor if data.is_numeric else GradientBoostingClassifier
    return with_encoder(kind(max_features=COLUMNS_PER_SPLIT))


def score_if_possible(model: Any, setup: CurveSetup, columns: list[np.ndarray]) -> Score:
    """For a model that is not the user's, which their scorer or sparse table need not suit."""
    try:
        return score_of(model, setup, columns)
    except (AttributeError, TypeError, ValueError):
        return np.nan, np.nan


def chance_score(setup: CurveSetup, model: Any) -> float:
    """The best that guessing reaches without any column; NaN if the scorer needs a real model."""
    data, metric = setup.data.with_plain_labels(), setup.metric
    if metric.function in _CHANCE:
        return _CHANCE[metric.function]

    def mean_score(*guessers: Any) -> float:
        return float(
            np.mean([score_if_possible(each, setup, [np.arange(1)])[0] for each in guessers])
        )

    if data.is_numeric:
        scores = [mean_score(DummyRegressor(strategy=each)) for each in ("mean", "median")]
        return float(np.fmax.reduce(scores))
    # Always the commonest class; and of two, always the other, which suits recall and F1.
    target = data.classes
    commonest = int(np.bincount(target.codes, data.weights).argmax())
    codes = [0, 1] if target.n_classes == 2 else [commonest]
    scores = [mean_score(DummyClassifier())]
    if setup.methods_read(model) == ["predict"]:
        scores += [
            mean_score(DummyClassifier(strategy="constant", constant=target.classes[[code]]))
            for code in codes
        ]
        if metric.function not in (metrics.accuracy_score, metrics.balanced_accuracy_score):
            at_random = (
                DummyClassifier(strategy="stratified", random_state=seed)
                for seed in range(N_GUESSERS)
            )
            scores.append(mean_score(*at_random))
    return float(np.fmax.reduce(scores))


def chance_error(setup: CurveSetup) -> float:
    """The standard deviation of a guesser's score on the tested rows; 0 where it is not known."""
    if setup.metric.function not in (metrics.roc_auc_score, metrics.balanced_accuracy_score):
        return 0.0
    counts = np.bincount(setup.data.classes.codes[np.unique(setup.folds.tested_rows)])
    counts = counts[counts > 0].astype(float)
    if setup.metric.function is metrics.balanced_accuracy_score:
        share = 1 / len(counts)
        return float(share * np.sqrt((share * (1 - share) / counts).sum()))
    return float(np.sqrt((counts.sum() + 1) / (12 * counts.prod()))) if len(counts) == 2 else 0.0
