"""A curve's scores with their standard errors: over the folds, or over resamples of the rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from skfrank._curves.metrics.metric import Responses
from skfrank._curves.metrics.stock import Formula
from skfrank._curves.task import CurveTask
from skfrank._folds import Folds
from skfrank._runtime.progress import track_progress
from skfrank._table import Dataset

N_RESAMPLES = 100
_CHUNK_CELLS = 500_000  # prefixes x rows that a formula takes at once
_LABEL = "Resampling for standard errors"


class Measured(NamedTuple):
    scores: np.ndarray  # (prefixes,)
    errors: np.ndarray  # standard errors, (prefixes,)
    by_fold: np.ndarray | None = None  # (prefixes, folds); None if the folds were scored together

    @classmethod
    def joined(cls, parts: list["Measured"]) -> "Measured":
        """The prefixes of several, one after another."""
        scores, errors, by_fold = zip(*parts, strict=True)
        together = None if any(each is None for each in by_fold) else np.vstack(by_fold)
        return cls(np.concatenate(scores), np.concatenate(errors), together)

    def take(self, prefixes: np.ndarray) -> "Measured":
        by_fold = None if self.by_fold is None else self.by_fold[prefixes]
        return Measured(self.scores[prefixes], self.errors[prefixes], by_fold)


def over_folds(folds: Folds, by_fold: np.ndarray) -> Measured:
    """Testing the same rows again is no new evidence, so repeats do not shrink the errors."""
    errors = np.full(len(by_fold), np.nan)
    if len(folds) > 1:
        errors = by_fold.std(axis=1, ddof=1) / np.sqrt(len(folds) / folds.repeats)
    return Measured(by_fold.mean(axis=1), errors, by_fold)


def pooled_by_scorer(
    task: CurveTask, responses_at: Callable[[int], tuple[Responses, Dataset]]
) -> Measured:
    """Each prefix's score over all the one-row folds at once. It calls the scorer."""
    rows, metric = task.folds.tested_rows, task.metric
    resamples = _resamples(task, rows)
    scores = np.empty((len(task.prefixes), len(resamples)))
    with track_progress([1] * len(scores), _LABEL, task.advice) as progress:
        for prefix in range(len(scores)):
            responses, data = responses_at(prefix)
            for index, picks in enumerate(resamples):
                drawn = {name: output[picks] for name, output in responses.items()}
                scores[prefix, index] = metric.score(drawn, metric.classes, data, rows[picks])
            progress.step()
    return _over_resamples(task, scores)


def pooled_by_formula(task: CurveTask, formula: Formula, condensed: np.ndarray) -> Measured:
    """The same from a formula's condensed outputs."""
    rows = task.folds.tested_rows
    truth = task.data.target.truth[rows]
    by_resample = [np.bincount(picks, minlength=len(rows)) for picks in _resamples(task, rows)]
    counts = np.array(by_resample, np.int32).T.astype(np.float64, order="C")
    if (weights := task.metric.weights_of(task.data, rows)) is not None:
        counts *= (weights / weights.max())[:, None]
    step = max(1, _CHUNK_CELLS // len(rows))
    starts, parts = range(0, len(condensed), step), []
    with track_progress([1] * len(starts), _LABEL, task.advice) as progress:
        for start in starts:
            parts.append(formula.total(condensed[start : start + step], truth, counts))
            progress.step()
    return _over_resamples(task, task.metric.sign * np.concatenate(parts))


def _resamples(task: CurveTask, rows: np.ndarray) -> list[np.ndarray]:
    """Places in `rows`: first all of them, then each resample.

    Rows are resampled within their class, so that no class drops out of a resample.
    """
    strata = (task.data.target.strata if task.data.is_numeric else task.data.classes.codes)[rows]
    by_class, sizes = np.argsort(strata, kind="stable"), np.bincount(strata)
    firsts = (np.cumsum(sizes) - sizes)[strata[by_class]]
    draws = check_random_state(task.seed).random_sample((N_RESAMPLES, len(rows)))
    lengths = sizes[strata[by_class]]
    picks = (by_class[firsts + (draw * lengths).astype(np.int64)] for draw in draws)
    return [np.arange(len(rows)), *picks]


def _over_resamples(task: CurveTask, scores: np.ndarray) -> Measured:
    return Measured(scores[:, 0], scores[:, 1:].std(axis=1, ddof=1) * np.sqrt(task.folds.repeats))
