"""The report's scores, all on the same outer folds, and the verdict that they allow."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import special
from sklearn import ensemble, metrics
from threadpoolctl import threadpool_limits

from skfrank._base import muted
from skfrank._curves.chance import LUCK, guesser_spread
from skfrank._curves.judge import Estimate, Judge
from skfrank._curves.setup import CurveSetup
from skfrank._engine import Method, Problem, choose
from skfrank._folds import Fold, Folds
from skfrank._models.concordance import concordance
from skfrank._models.encoder import with_encoder
from skfrank._ranking.candidates import FOLD_SAMPLE, sample_rows
from skfrank._runtime.progress import Progress, run_tasks
from skfrank._table import Dataset

LIKELY, SURE = 0.8, 0.95
SURER = 0.99  # for the other scores on the page, each of which is one more try
# The share of its lead over chance by which a score must be better, to be worth a sentence:
MORE_COLUMNS_WORTH, OTHER_MODEL_WORTH = 0.05, 0.1
FEW_UNITS = 30  # rows or groups, under which finding nothing says little
N_TREES, RATE, N_LEAVES = 40, 0.25, 12  # of the second opinion
WIDE, COLUMNS_PER_SPLIT = 500, 200
_SHARES = {
    metrics.accuracy_score, metrics.average_precision_score, metrics.balanced_accuracy_score,
    metrics.f1_score, metrics.jaccard_score, metrics.precision_score, metrics.recall_score,
    metrics.roc_auc_score, concordance,
}  # fmt: skip
_UP_TO_ONE = {
    metrics.r2_score, metrics.explained_variance_score, metrics.d2_absolute_error_score,
    metrics.matthews_corrcoef,
}  # fmt: skip


class Judged(NamedTuple):
    """The way of choosing, on some folds."""

    judge: Judge
    lists: list[np.ndarray]  # the columns that each fold kept
    score: Estimate

    def beats_chance(self, other: Estimate | None = None, level: float = SURE) -> bool:
        return self.judge.beats_chance(other or self.score, level, _luck(self.judge))


def _luck(judge: Judge) -> float:
    """In a guesser's deviations. Of many columns, one may be so lucky that every fold picks it."""
    n_columns = judge.setup.data.table.n_columns
    return float(max(LUCK, -special.ndtri((1 - SURE) / (2 * n_columns))))


def choose_in_folds(method: Method, judge: Judge, progress: Progress) -> Judged:
    """Make the whole choice on each fold's training rows, and score it on the others."""

    def count(_: int, kept: np.ndarray) -> np.ndarray:
        progress.step()
        return kept

    setup = judge.setup
    problem = Problem(setup.data, setup.request.with_rank_depth(0))
    tasks = [(problem, method, fold) for fold in setup.folds]
    lists = run_tasks(_choose, tasks, n_jobs=setup.n_jobs, label="The folds", keep=count)
    return Judged(judge, lists, judge.score(lists))


def _choose(problem: Problem, method: Method, fold: Fold) -> np.ndarray:
    problem = problem.take_rows(fold.train(problem.data.table.n_rows))
    if not problem.data.without_weightless_rows().target.varies:
        raise ValueError(
            "y is constant in the training rows of a fold, so no column can be chosen there. The "
            "report needs more rows of the rarer values, or other folds."
        )
    with muted():  # the choice on all rows has given its warnings
        return np.sort(choose(problem, method).columns)


def error_of(estimate: Estimate, judge: Judge) -> float:
    """The standard error, widened because the folds share training rows."""
    if estimate.by_fold is None:
        return float(np.sqrt(2) * estimate.error)
    return judge.error_of(estimate.by_fold)


def interval_of(judged: Judged) -> tuple[float, float]:
    """For the score of the final model on new rows, at 95%. The verdict is read from it."""
    judge, (score, _, by_fold) = judged.judge, judged.score
    folds, metric = judge.setup.judged_folds, judge.setup.metric
    quantile = special.ndtri(0.975) if by_fold is None else special.stdtrit(len(folds) - 1, 0.975)
    half = quantile * error_of(judged.score, judge)
    low, high = -np.inf, 0.0 if metric.name.startswith("neg_") else np.inf
    if metric.sign > 0 and metric.function in _SHARES:
        low, high = 0.0, 1.0
        if half < 1e-9:  # folds that agree exactly still tested only so many rows: the rule of 3
            half = 3 * folds.repeats / len(folds.tested_rows)
    elif metric.sign > 0 and metric.function in _UP_TO_ONE:
        low, high = -1.0 if metric.function is metrics.matthews_corrcoef else low, 1.0
    low, high = np.maximum(score - half, low), np.minimum(score + half, high)
    # Folds can agree by luck. A lead that a guesser could have had does not rule chance out.
    if low > judge.chance.score and not judged.beats_chance():
        low = judge.chance.score
    return float(low), float(high)


def has_too_few_rows(judge: Judge) -> bool:
    """Whether even a good score could not have been told from luck."""
    if spread := guesser_spread(judge.setup):
        return bool(_luck(judge) * spread > 0.6 * (1 - judge.chance.score))
    return bool(judge.setup.judged.units.max() + 1 < FEW_UNITS)


def is_clearly_better(other: Estimate, than: Estimate, judged: Judged, worth: float) -> bool:
    """By a lead that is both sure and large enough to matter."""
    least = worth * (other.score - judged.judge.chance.score)
    if not (judged.beats_chance(other) and other.score - than.score > least):
        return False
    if judged.judge.leads(other, than, SURE):
        return True
    # One wild fold can hide a lead from the t-test, though every fold shows it.
    if other.by_fold is None or than.by_fold is None or len(than.by_fold) < 5:
        return False
    return bool((other.by_fold - than.by_fold > least).all())


def with_fewer_training_rows(setup: CurveSetup) -> CurveSetup:
    """For the page's side remarks, which need not learn from every row of a long table."""
    data, folds = setup.judged, setup.judged_folds
    if folds.fewest_training_rows(data.table.n_rows) <= FOLD_SAMPLE:
        return setup
    narrow, trains = data.take_columns(np.arange(1)), []
    for fold in folds:
        train = fold.train(data.table.n_rows)
        trains.append(train[sample_rows(narrow.take_rows(train), FOLD_SAMPLE, setup.seed)])
    return replace(setup, judged_folds=Folds(folds.tests, trains))


def second_opinion(model_name: str, data: Dataset) -> Any:
    """A small booster, or None if the model's own trees would find as much.

    On a wide table the blend's trees see too few of the columns, and the booster with histograms
    would spend its time binning.
    """
    if model_name == "boosting" or (model_name == "blend" and data.table.n_columns <= WIDE):
        return None
    job = "Regressor" if data.is_numeric else "Classifier"
    common = {"learning_rate": RATE, "min_samples_leaf": min(max(data.table.n_rows // 30, 2), 20)}
    if data.table.n_columns > WIDE:
        kind = getattr(ensemble, f"GradientBoosting{job}")
        return with_encoder(kind(n_estimators=N_TREES, max_features=COLUMNS_PER_SPLIT, **common))
    kind = getattr(ensemble, f"HistGradientBoosting{job}")
    return with_encoder(
        kind(max_iter=N_TREES, max_leaf_nodes=N_LEAVES, max_bins=63, early_stopping=False, **common)
    )


def score_booster(booster: Any, judged: Judged) -> tuple[Estimate, Estimate]:
    """On each fold's kept columns, and on all."""
    judge = Judge(booster, with_fewer_training_rows(judged.judge.setup))
    every = [np.arange(judge.setup.data.table.n_columns)]
    with threadpool_limits(1, "openmp"):  # on tables of this size, threads cost more than they save
        return judge.score_if_possible(judged.lists), judge.score_if_possible(every)
