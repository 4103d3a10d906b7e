"""Scoring predictions that have already been made, with any scikit-learn scorer."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from sklearn import config_context, metrics
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if

from skfrank._base import suggest, warn
from skfrank._runtime.progress import track_progress
from skfrank._table import ClassTarget, Dataset, frames

METHODS = ("predict", "predict_proba", "predict_log_proba", "decision_function")
N_RESAMPLES = 100

Responses = Mapping[str, np.ndarray]  # method -> what it returned for some rows

_NEED_POSITIVE = {
    "f1": (metrics.f1_score, "predict"),
    "precision": (metrics.precision_score, "predict"),
    "recall": (metrics.recall_score, "predict"),
    "jaccard": (metrics.jaccard_score, "predict"),
    "average_precision": (metrics.average_precision_score, ("decision_function", "predict_proba")),
    "neg_brier_score": (metrics.brier_score_loss, "predict_proba"),
}


def _replayed(name: str) -> Any:
    def method(self: Any, X: Any) -> np.ndarray:
        if X is not self.X:
            raise LookupError("only the held-out rows have been predicted")
        self.asked.add(name)
        return np.asarray(self.responses[name])

    method.__name__ = name
    return available_if(lambda self: name in self.responses)(method)


class _Replay(ClassifierMixin, BaseEstimator):
    """Stands before a scorer in the place of a fitted classifier."""

    predict, predict_proba, predict_log_proba, decision_function = map(_replayed, METHODS)

    def __init__(self, responses: Responses, classes: np.ndarray, X: Any) -> None:
        self.responses, self.classes, self.X = responses, classes, X
        self.classes_ = classes
        self.asked: set[str] = set()


class Metric:
    """The user's `scoring`, for one table's classes."""

    def __init__(self, scoring: Any, target: ClassTarget) -> None:
        scoring = "accuracy" if scoring is None else scoring
        self.scoring = scoring
        self.scorer = _as_scorer(scoring, np.sort(target.classes))
        self.is_stock = isinstance(self.scorer, type(metrics.get_scorer("accuracy")))
        spelled = repr(self.scorer)
        self.is_accuracy = self.is_stock and spelled == repr(metrics.get_scorer("accuracy"))
        if self.is_stock:
            spelled = spelled.partition("(")[2].partition(",")[0].rstrip(")")
        self.name: str = (
            scoring if isinstance(scoring, str) else getattr(scoring, "__name__", spelled)
        )

    def warn_if_biased_when_pooled(self) -> None:
        if "roc_auc" in self.name or "average_precision" in self.name:
            warn(
                f"Pooled leave-one-out {self.name} (ROC AUC and its kin) is biased low, because "
                "taking a row out tilts the model against its class. Use stratified folds, "
                "such as cv=10."
            )

    def needs(self, estimator: Any, data: Dataset) -> list[str] | None:
        """The methods whose output the scorer reads; None if it needs the fitted estimator."""
        target = data.classes
        order = target.sorted_codes()
        rows = np.tile(np.unique(target.codes, return_index=True)[1][order], 2)
        shares = np.tile((np.eye(len(order)) + 1) / (len(order) + 1), (2, 1))
        samples = {
            "predict": target.labels[rows],
            "predict_proba": shares,
            "predict_log_proba": np.log(shares),
            "decision_function": shares[:, 1] if len(order) == 2 else shares,
        }
        responses = {name: samples[name] for name in METHODS if hasattr(estimator, name)}
        replay = _Replay(responses, target.classes[order], self._rows_of(data, rows))
        try:
            self.scorer(replay, replay.X, samples["predict"])
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            if self.is_stock:
                raise ValueError(
                    f"scoring={self.name!r} cannot judge {type(estimator).__name__} on these "
                    f"{len(order)} classes. Choose another, such as 'balanced_accuracy', "
                    f"'f1_macro' or 'roc_auc_ovr'. ({error})"
                ) from error
            return None
        return sorted(replay.asked) or None

    def _rows_of(self, data: Dataset, rows: np.ndarray) -> Any:
        return None if self.is_stock else frames.take_rows(data.X, rows)

    def score(
        self, responses: Responses, classes: np.ndarray, data: Dataset, rows: np.ndarray
    ) -> float:
        """The score of `responses` for `rows`, whose columns stand for the sorted `classes`."""
        if self.scoring == "roc_auc" and "predict_proba" in responses and len(classes) == 2:
            is_positive = data.classes.classes[data.classes.codes[rows]] == classes[1]
            if is_positive.any() and not is_positive.all():
                return _roc_auc(responses["predict_proba"][:, 1], is_positive)
        replay = _Replay(responses, classes, self._rows_of(data, rows))
        with config_context(skip_parameter_validation=True):
            return float(
                self.scorer(replay, replay.X, data.classes.classes[data.classes.codes[rows]])
            )

    def pooled(
        self,
        responses_at: Callable[[int], tuple[Responses, Dataset]],
        n_prefixes: int,
        target: ClassTarget,
        rows: np.ndarray,
        seed: Any,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each prefix's score over all `rows` at once, and its bootstrap standard error.

        Rows are resampled within their class, so that no class drops out of a resample.
        """
        classes, codes = np.sort(target.classes), target.codes[rows]
        by_class = np.argsort(codes, kind="stable")
        sizes = np.bincount(codes)
        firsts = (np.cumsum(sizes) - sizes)[codes[by_class]]
        draws = check_random_state(seed).random_sample((N_RESAMPLES, len(rows)))
        resamples = by_class[firsts + (draws * sizes[codes[by_class]]).astype(np.int64)]
        scores = np.empty((n_prefixes, 1 + N_RESAMPLES))
        advice = 'cv=10 or prefixes="log"'
        with track_progress([1] * n_prefixes, "Resampling for standard errors", advice) as progress:
            for prefix in range(n_prefixes):
                responses, data = responses_at(prefix)
                for index, picks in enumerate([np.arange(len(rows)), *resamples]):
                    drawn = {name: output[picks] for name, output in responses.items()}
                    scores[prefix, index] = self.score(drawn, classes, data, rows[picks])
                progress.step()
        return scores[:, 0], scores[:, 1:].std(axis=1, ddof=1)


def _roc_auc(scores: np.ndarray, is_positive: np.ndarray) -> float:
    """The share of pairs in the right order. scikit-learn's checks take a hundred times as long."""
    negatives, positives = np.sort(scores[~is_positive]), scores[is_positive]
    below = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(below.mean() / (2 * len(negatives)))


def _as_scorer(scoring: Any, classes: np.ndarray) -> Any:
    if callable(scoring):
        if getattr(scoring, "__module__", "").startswith("sklearn.metrics") and hasattr(
            scoring, "__name__"
        ):
            raise ValueError(f"scoring is the metric {scoring.__name__}. Wrap it in make_scorer.")
        return scoring
    if not isinstance(scoring, str) or scoring not in metrics.get_scorer_names():
        raise ValueError(
            "scoring must be one scorer: a name such as 'accuracy', 'balanced_accuracy' or "
            f"'roc_auc', or a callable; got {scoring!r}."
            + suggest(scoring, metrics.get_scorer_names())
        )
    labels = classes.tolist()
    if scoring not in _NEED_POSITIVE or len(labels) != 2 or 1 in labels:
        return metrics.get_scorer(scoring)
    function, method = _NEED_POSITIVE[scoring]
    is_loss = scoring.startswith("neg_")
    if not is_loss:
        warn(
            f"scoring={scoring!r} takes {labels[1]!r}, the later label, as the positive class. To "
            f"choose, pass make_scorer({function.__name__}, pos_label=...)."
        )
    return metrics.make_scorer(
        function, response_method=method, greater_is_better=not is_loss, pos_label=labels[1]
    )


def mean_and_error(fold_scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Over the folds of (prefixes, folds). One fold gives no standard error, but NaN."""
    n_folds = fold_scores.shape[1]
    if n_folds == 1:
        return fold_scores.mean(axis=1), np.full(len(fold_scores), np.nan)
    return fold_scores.mean(axis=1), fold_scores.std(axis=1, ddof=1) / np.sqrt(n_folds)
