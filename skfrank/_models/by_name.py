"""A model's name as a step of a Pipeline, where the type of the target is known only in `fit`."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.dummy import DummyClassifier
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from skfrank._base import VersionedPickle, check_choice
from skfrank._models.adapted import seeded
from skfrank._models.base import accuracy_of, with_target_type
from skfrank._models.concordance import concordance
from skfrank._models.metadata import fit_metadata, passing
from skfrank._models.names import MODELS, make_model
from skfrank._table import ClassTarget, frames, per_row
from skfrank._table.survival import SurvivalTarget, read_outcomes
from skfrank._table.target_type import Hint
from skfrank._table.targets import are_plain


def step_for(name: str) -> Any:
    """The estimator that stands for a name in a `FilteredLearner`."""
    entry = MODELS[check_choice("estimator", name, MODELS)]
    is_our_classifier = entry.numeric is None and entry.is_ours
    return make_model(name, "classes") if is_our_classifier else ModelByName(name)


def _model_has(method: str) -> Any:
    def check(self: "ModelByName") -> bool:
        model = getattr(self, "model_", None)
        if model is None or isinstance(model, DummyClassifier):
            model = self.new_model(self.settled_type())
        return hasattr(model, method)

    return available_if(check)


@dataclass(eq=False, repr=False)
class ModelByName(VersionedPickle, BaseEstimator):
    """Fits the classifier or the regressor of that name, as `model_`.

    Until then it counts as a classifier, unless `target_type` says otherwise. So cross-validation
    stratifies its folds exactly where y is classes. It takes any labels, leaves out rows of weight
    0, and without columns predicts the prior or the mean.
    """

    __metadata_request__fit: ClassVar[dict[str, Any]] = {"sample_weight": True}
    __metadata_request__score: ClassVar[dict[str, Any]] = {"sample_weight": True}

    name: str
    _: KW_ONLY
    target_type: str = "auto"
    random_state: Any = 0

    def settled_type(self) -> str:
        settled = getattr(self, "target_type_", self.target_type)
        return "classes" if settled == "auto" else str(settled)

    def new_model(self, target_type: str, has_tiny_class: bool = False) -> Any:
        return seeded(make_model(self.name, target_type, has_tiny_class), self.random_state)

    def fit(self, X: Any, y: Any, *, sample_weight: Any = None) -> Self:
        outcomes = read_outcomes(y, self.target_type)
        if outcomes is not None:
            y = SurvivalTarget(outcomes, per_row.read_weights(sample_weight, len(outcomes))).values
        series = per_row.as_series(y, "y")
        series = per_row.read_y(series, len(series))
        weights = per_row.read_weights(sample_weight, len(series))
        per_row.check_same_order(X, y=y, sample_weight=sample_weight)
        is_empty = frames.has_no_columns(X)
        if weights is not None and not weights.all():  # an encoder would learn from such rows
            X = np.empty(X.shape) if is_empty else frames.as_container(X)
            X, series, weights = per_row.drop_weightless_rows(X, series, weights)
            y = series
        hint: Hint = "classes" if MODELS[self.name].numeric is None else None
        given_type = self.target_type if outcomes is None else "numeric"
        target = per_row.encode_target(series, given_type, hint)
        target_type = target.type if outcomes is None else "survival"
        model, labels = self.new_model(target_type, target.has_tiny_class), None
        if isinstance(target, ClassTarget) and not are_plain(target.classes):
            y, labels = target.as_numbers, np.sort(target.classes)
        if is_empty:
            model = target.guesser()
        metadata = fit_metadata(model, None, weights)
        with passing(metadata):
            self.model_ = model.fit(X, y, **metadata)
        self.target_type_, self._labels = target_type, labels
        return self

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        # Before format 3, the model always had the user's own labels.
        return {"_labels": None} | state if "model_" in state else state

    @property
    def classes_(self) -> np.ndarray:
        if self.settled_type() != "classes":
            raise AttributeError(
                f"{self.name!r} was fitted on a numeric target, so it has no classes_. If it was "
                'taken for a classifier, give the selector target_type="numeric".'
            )
        return self.model_.classes_ if self._labels is None else self._labels

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        predicted = self.model_.predict(X)
        return predicted if self._labels is None else self._labels[predicted]

    @_model_has("predict_proba")
    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    @_model_has("decision_function")
    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if not isinstance(self.model_, DummyClassifier):
            return self.model_.decision_function(X)
        prior = self.model_.predict_proba(X)
        return prior[:, 1] - prior[:, 0] if prior.shape[1] == 2 else prior

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy for classes, R² for numbers, and concordance for a survival time."""
        check_is_fitted(self)
        if self.settled_type() == "survival":
            return concordance(self, X, y, sample_weight)
        if self.settled_type() == "numeric":
            return float(RegressorMixin.score(self, X, y, sample_weight=sample_weight))
        return accuracy_of(self, X, y, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return with_target_type(tags, self.settled_type())
