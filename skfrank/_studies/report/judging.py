"""The report's scores, all on the same outer folds, and the verdict that they allow."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import special
from sklearn import ensemble, metrics
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from skfrank._curves.chance import (
    LUCK,
    Estimate,
    beats_chance,
    estimate,
    estimate_if_possible,
    guesser_spread,
    leads,
    measure_chance,
)
from skfrank._curves.folds import Fold, Folds
from skfrank._curves.metrics.errors import corrected_error
from skfrank._curves.setup import CurveSetup
from skfrank._models.encoder import with_encoder
from skfrank._runtime.progress import Progress, run_tasks
from skfrank._scores.request import RankRequest
from skfrank._selection import SelectFewest
from skfrank._selection.fewest.candidates import FOLD_SAMPLE, sample_rows
from skfrank._selection.resampling import select_on_rows
from skfrank._studies.report.summary import Verdict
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
    metrics.roc_auc_score,
}  # fmt: skip
_UP_TO_ONE = {
    metrics.r2_score, metrics.explained_variance_score, metrics.d2_absolute_error_score,
    metrics.matthews_corrcoef,
}  # fmt: skip


class Judged(NamedTuple):
    """The way of choosing, on some folds."""

    setup: CurveSetup
    lists: list[np.ndarray]  # the columns that each fold kept
    score: Estimate
    chance: Estimate

    def beats_chance(self, other: Estimate | None = None, level: float = SURE) -> bool:
        return beats_chance(other or self.score, self.chance, self.setup, level)


def judge(selector: SelectFewest, setup: CurveSetup, progress: Progress) -> Judged:
    lists, model = _choose_in_folds(selector, setup, progress), selector.estimator
    return Judged(setup, lists, estimate(model, setup, lists), measure_chance(setup, model))


def _choose_in_folds(
    selector: SelectFewest, setup: CurveSetup, progress: Progress
) -> list[np.ndarray]:
    """The columns that `selector` keeps on each outer fold's training rows."""
    fresh = clone(selector).set_params(n_jobs=None, leave_out=None, time=None)

    def count(_: int, kept: np.ndarray) -> np.ndarray:
        progress.step()
        return kept

    tasks = [(fresh, setup.data, setup.request, fold, setup.seed) for fold in setup.folds]
    return run_tasks(_choose, tasks, n_jobs=setup.n_jobs, label="The folds", keep=count)


def _choose(
    selector: SelectFewest, data: Dataset, request: RankRequest, fold: Fold, seed: int
) -> np.ndarray:
    # Quiet, since the fit on all rows has given its warnings.
    mask = select_on_rows(selector, data, request, fold.train(data.table.n_rows), seed, quiet=True)
    if mask is None:
        raise ValueError(
            "y is constant in the training rows of a fold, so no column can be chosen there. The "
            "report needs more rows of the rarer values, or other folds."
        )
    return np.flatnonzero(mask)


def interval_of(judged: Judged) -> tuple[float, float]:
    """For the score of the final model on new rows, at 95%."""
    setup, (score, error, by_fold) = judged.setup, judged.score
    folds, metric = setup.judged_folds, setup.metric
    if by_fold is None:
        half = special.ndtri(0.975) * np.sqrt(2) * error
    else:
        error = corrected_error(by_fold, folds, setup.judged.table.n_rows)
        half = special.stdtrit(len(folds) - 1, 0.975) * error
    low, high = -np.inf, 0.0 if metric.name.startswith("neg_") else np.inf
    if metric.sign > 0 and metric.function in _SHARES:
        low, high = 0.0, 1.0
        if half < 1e-9:  # folds that agree exactly still tested only so many rows: the rule of 3
            half = 3 * folds.repeats / len(folds.tested_rows)
    elif metric.sign > 0 and metric.function in _UP_TO_ONE:
        low, high = -1.0 if metric.function is metrics.matthews_corrcoef else low, 1.0
    return float(np.maximum(score - half, low)), float(np.minimum(score + half, high))


def has_too_few_rows(judged: Judged) -> bool:
    """Whether even a good score could not have been told from luck."""
    data = judged.setup.judged
    n_units = data.table.n_rows if data.groups is None else len(set(data.groups.tolist()))
    if spread := guesser_spread(judged.setup):
        return bool(LUCK * spread > 0.6 * (1 - judged.chance.score))
    return n_units < FEW_UNITS


def verdict_of(judged: Judged, is_in_doubt: bool) -> Verdict:
    """`is_in_doubt` if a column is related, another score beats chance, or the rows are too few."""
    if np.isnan(judged.chance.score + judged.score.error):
        return "unknown"
    if judged.beats_chance():
        return "beats chance"
    return "not confirmed" if is_in_doubt else "nothing found"


def is_clearly_better(other: Estimate, than: Estimate, judged: Judged, worth: float) -> bool:
    """By a lead that is both sure and large enough to matter."""
    least = worth * (other.score - judged.chance.score)
    if not (judged.beats_chance(other) and other.score - than.score > least):
        return False
    if leads(other, than, judged.setup, SURE):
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


def second_opinion(data: Dataset) -> Any:
    """A small booster. On a wide table, the one with histograms would spend its time binning."""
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
    setup = with_fewer_training_rows(judged.setup)
    every = [np.arange(setup.data.table.n_columns)]
    with threadpool_limits(1, "openmp"):  # on tables of this size, threads cost more than they save
        kept, whole = (estimate_if_possible(booster, setup, each) for each in (judged.lists, every))
    return kept, whole
