"""`Metric`: any scikit-learn scorer, applied to predictions that have already been made."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context, metrics
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from skfrank._base import on_command_line, option, suggest, warn
from skfrank._curves.metrics.default import RANKING_METHODS, roc_auc_ovr
from skfrank._curves.metrics.ranks import roc_auc_of_many
from skfrank._curves.metrics.stock import Formula, find_formula
from skfrank._models.coercion import name_of
from skfrank._models.concordance import concordance, concordances
from skfrank._models.estimators import has_method, parameters_of
from skfrank._models.metadata import refuse_weights, request_of
from skfrank._runtime.sklearn_internals import ScorerParts, scorer_parts
from skfrank._table import ClassTarget, Dataset, frames

METHODS = ("predict", "predict_proba", "predict_log_proba", "decision_function")
LARGEST_TARGET = 1e150
_OF_RANKS = "roc_auc", "average_precision", "concordance"

Responses = Mapping[str, np.ndarray]  # method -> what it returned for some rows

# With one-row folds, the mean of these over the folds is their value on all rows.
_MEANS_OVER_ROWS = (
    metrics.accuracy_score,
    metrics.mean_absolute_error,
    metrics.mean_absolute_percentage_error,
    metrics.mean_squared_error,
    metrics.mean_squared_log_error,
    metrics.mean_pinball_loss,
    metrics.mean_poisson_deviance,
    metrics.mean_gamma_deviance,
    metrics.mean_tweedie_deviance,
)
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


class _Replay(BaseEstimator):
    """Stands before a scorer in the place of a fitted model."""

    predict, predict_proba, predict_log_proba, decision_function = map(_replayed, METHODS)

    def __init__(self, responses: Responses, classes: np.ndarray | None, X: Any) -> None:
        self.responses, self.classes, self.X = responses, classes, X
        if classes is not None:
            self.classes_ = classes
        self.asked: set[str] = set()


class _ClassifierReplay(ClassifierMixin, _Replay):
    pass


class _RegressorReplay(RegressorMixin, _Replay):
    pass


class Metric:
    """The user's `scoring`, for one table's target, whose labels are plain."""

    def __init__(self, scoring: Any, data: Dataset) -> None:
        # Stored estimators hold "accuracy" as their default, whatever their target.
        if scoring is None or (isinstance(scoring, str) and scoring == "accuracy"):
            scoring = data.target.default_scoring
        if data.is_survival:
            scoring = _for_survival(scoring)
        if data.is_numeric and (largest := np.abs(data.target.as_numbers).max()) > LARGEST_TARGET:
            raise ValueError(
                f"The target reaches {largest:.2g}, which is too large to be squared for a score "
                "or its error. Divide it by a constant, or take its logarithm."
            )
        self.scoring = scoring
        self._methods_read: dict[tuple[str, ...], list[str] | None] = {}  # by those on offer
        self.classes = data.target.sorted_classes
        self.scorer = _as_scorer(scoring, self.classes)
        parts = scorer_parts(self.scorer)
        self.is_made = parts is not None  # by make_scorer
        self.function, self.sign, options = parts or ScorerParts(None, 1, {})
        self.formula = find_formula(self.function, options, self.classes)
        self.name = scoring if isinstance(scoring, str) else self._spell(self.function or scoring)
        if scoring is roc_auc_ovr:  # it too reads only predictions
            self.is_made, self.function = True, metrics.roc_auc_score
            self.formula = Formula(RANKING_METHODS, partial(roc_auc_of_many, False, False))
        if scoring is concordance:
            self.is_made, self.function = True, concordance
            self.formula = Formula(("predict",), concordances)
        self.is_weighted = (
            data.weights is not None
            and request_of(self.scorer, "sample_weight", "score") is not False
        )
        is_plain_mean = self.function in _MEANS_OVER_ROWS and options.get("normalize", True)
        self.is_mean_over_rows = bool(is_plain_mean) and not self.is_weighted
        if self.is_weighted and not self._takes_weights():
            raise refuse_weights(f"The scoring {self.name}", "use one that takes sample_weight")

    def weights_of(self, data: Dataset, rows: np.ndarray) -> np.ndarray | None:
        """How much each of some tested rows counts; None if they count alike."""
        return data.weights[rows] if self.is_weighted and data.weights is not None else None

    def _spell(self, function: Any) -> str:
        name = getattr(function, "__name__", None) or repr(function)
        # The prefix is scikit-learn's mark of a loss, and tells plots to show it as one.
        return f"neg_{name}" if self.sign < 0 else name

    def _takes_weights(self) -> bool:
        parameters = parameters_of(self.function or self.scorer)
        passes_on = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        return "sample_weight" in parameters or passes_on

    def warn_if_biased_when_pooled(self) -> None:
        if ranks_rows(self.scoring):
            warn(
                f"Pooled leave-one-out {self.name} (ROC AUC and its kin) is biased low, because "
                "taking a row out tilts the model against its class. Use stratified folds, "
                f"such as {option('cv', 10)}."
            )

    def methods_read(self, model: Any, data: Dataset) -> list[str] | None:
        """The methods whose output the scorer reads; None if it needs the fitted model."""
        if data.is_survival:
            return ["predict"] if self.function is concordance else None
        usual = metrics.r2_score if data.is_numeric else metrics.accuracy_score
        if isinstance(self.scoring, str) and self.function is usual:
            return ["predict"]
        offered = tuple(name for name in METHODS if has_method(model, name))
        if offered not in self._methods_read:
            self._methods_read[offered] = self._try_scorer(offered, model, data)
        return self._methods_read[offered]

    def _try_scorer(self, offered: tuple[str, ...], model: Any, data: Dataset) -> list[str] | None:
        rows, samples = _samples(data)
        responses = {name: samples[name] for name in offered}
        replay = self._replay(responses, self.classes, data, rows)
        try:
            self._call(replay, samples["predict"], None)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            if not self.is_made:
                return None
            if isinstance(error, AttributeError) and self.classes is not None:
                raise ValueError(
                    f"{option('scoring', self.name)} needs probabilities, which {name_of(model)} "
                    "does not give. Use a model that does, such as 'blend' or 'logistic', or a "
                    "scoring such as 'balanced_accuracy'."
                ) from error
            if self.classes is None:
                target, others = "a numeric target", "'r2' or 'neg_mean_absolute_error'"
            else:
                target = f"these {len(self.classes)} classes"
                others = "'balanced_accuracy', 'f1_macro' or 'roc_auc_ovr'"
            raise ValueError(
                f"{option('scoring', self.name)} cannot judge {name_of(model)} on {target}. "
                f"Choose another, such as {others}. ({error})"
            ) from error
        return sorted(replay.asked) or None

    def score(
        self, responses: Responses, classes: np.ndarray | None, data: Dataset, rows: np.ndarray
    ) -> float:
        """The score of `responses` for `rows`, whose columns stand for the sorted `classes`."""
        weights = self.weights_of(data, rows)
        replay = self._replay(responses, classes, data, rows)
        target = data.target.take_rows(rows)
        return self._call(replay, target.truth if data.is_numeric else target.labels, weights)

    def _replay(
        self, responses: Responses, classes: np.ndarray | None, data: Dataset, rows: np.ndarray
    ) -> _Replay:
        kind = _RegressorReplay if classes is None else _ClassifierReplay
        return kind(responses, classes, None if self.is_made else frames.take_rows(data.X, rows))

    def _call(self, replay: _Replay, y: np.ndarray, weights: np.ndarray | None) -> float:
        metadata = {} if weights is None else {"sample_weight": weights}
        with config_context(skip_parameter_validation=True, enable_metadata_routing=False):
            return float(self.scorer(replay, replay.X, y, **metadata))


def ranks_rows(scoring: Any) -> bool:
    """Whether the metric sets rows against each other, as ROC AUC does."""
    parts = scorer_parts(scoring)
    name = getattr(parts.function if parts else scoring, "__name__", scoring)
    return isinstance(name, str) and any(part in name for part in _OF_RANKS)


def _for_survival(scoring: Any) -> Any:
    if isinstance(scoring, str) and scoring == "concordance":
        return concordance
    if not callable(scoring):
        raise ValueError(
            f"{option('scoring', scoring)} cannot judge a survival target. Leave it out for "
            "'concordance', or pass a function of the model, X and the events and times."
        )
    return scoring


def _samples(data: Dataset) -> tuple[np.ndarray, Responses]:
    """A few rows, with what a good model might say of them, to try a scorer on."""
    target = data.target
    if not isinstance(target, ClassTarget):
        rows = np.tile(np.argsort(target.values)[[0, len(target.values) // 2, -1]], 2)
        return rows, defaultdict(lambda: target.values[rows])
    order = np.argsort(target.classes, kind="stable")
    # In a fold that is ranked or judged by itself, a class may have no row.
    firsts = np.zeros(target.n_classes, np.int64)
    firsts[target.codes] = np.arange(len(target.codes))
    shares = np.tile((np.eye(len(order)) + 1) / (len(order) + 1), (2, 1))
    return np.tile(firsts[order], 2), {
        "predict": np.tile(target.classes[order], 2),
        "predict_proba": shares,
        "predict_log_proba": np.log(shares),
        "decision_function": shares[:, 1] if len(order) == 2 else shares,
    }


def _as_scorer(scoring: Any, classes: np.ndarray | None) -> Any:
    if callable(scoring):
        if getattr(scoring, "__module__", "").startswith("sklearn.metrics") and hasattr(
            scoring, "__name__"
        ):
            raise ValueError(f"scoring is the metric {scoring.__name__}. Wrap it in make_scorer.")
        return scoring
    if not isinstance(scoring, str) or scoring not in metrics.get_scorer_names():
        raise ValueError(
            f"{option('scoring')} must be one scorer: a name such as 'accuracy', 'roc_auc' or "
            f"'r2', or a callable; got {scoring!r}." + suggest(scoring, metrics.get_scorer_names())
        )
    labels = [] if classes is None else classes.tolist()
    if scoring not in _NEED_POSITIVE or len(labels) != 2 or 1 in labels:
        return metrics.get_scorer(scoring)
    function, method = _NEED_POSITIVE[scoring]
    is_loss = scoring.startswith("neg_")
    if not is_loss:
        given = option("scoring", scoring)
        message = f"{given} takes {labels[1]!r}, the later label, as the positive class."
        if not on_command_line():
            message += f" To choose, pass make_scorer({function.__name__}, pos_label=...)."
        warn(message)
    return metrics.make_scorer(
        function, response_method=method, greater_is_better=not is_loss, pos_label=labels[1]
    )
