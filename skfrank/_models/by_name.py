"""A model's name as a step of a Pipeline, where the type of the target is known only in `fit`."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from skfrank._base import VersionedPickle, check_choice
from skfrank._models.estimators import seeded
from skfrank._models.metadata import fit_metadata, without_routing
from skfrank._models.names import MODELS, make_model
from skfrank._table import per_row


def step_for(name: str, target_type: str) -> Any:
    """The estimator that stands for a name in a `FilteredLearner`."""
    entry = MODELS[check_choice("estimator", name, MODELS)]
    if entry.numeric is None and entry.is_ours:
        return make_model(name, "classes")
    return ModelByName(name, target_type="classes" if entry.numeric is None else target_type)


def _model_has(method: str) -> Any:
    def check(self: "ModelByName") -> bool:
        return hasattr(
            getattr(self, "model_", None) or make_model(self.name, self.settled_type()), method
        )

    return available_if(check)


class ModelByName(VersionedPickle, BaseEstimator):
    """Fits the classifier or the regressor of that name, as `model_`.

    Until then it counts as a classifier, unless `target_type` says otherwise. So cross-validation
    stratifies its folds exactly where y is classes.
    """

    __metadata_request__fit: ClassVar[dict[str, Any]] = {"sample_weight": True}
    __metadata_request__score: ClassVar[dict[str, Any]] = {"sample_weight": True}

    def __init__(self, name: str, *, target_type: str = "auto", random_state: Any = 0) -> None:
        self.name = name
        self.target_type = target_type
        self.random_state = random_state

    def settled_type(self) -> str:
        return (
            "numeric" if getattr(self, "target_type_", self.target_type) == "numeric" else "classes"
        )

    def fit(self, X: Any, y: Any, *, sample_weight: Any = None) -> Self:
        series = per_row.as_series(y, "y")
        target = per_row.encode_target(per_row.read_y(series, len(series)), self.target_type)
        model = seeded(make_model(self.name, target.type), self.random_state)
        metadata = fit_metadata(model, None, sample_weight)
        with without_routing(metadata):
            self.model_ = model.fit(X, y, **metadata)
        self.target_type_ = target.type
        return self

    @property
    def classes_(self) -> np.ndarray:
        if self.settled_type() == "numeric":
            raise AttributeError(
                f"{self.name!r} was fitted on a numeric target, so it has no classes_. If it was "
                'taken for a classifier, give the selector target_type="numeric".'
            )
        return self.model_.classes_

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict(X)

    @_model_has("predict_proba")
    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    @_model_has("decision_function")
    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.decision_function(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy for classes, and R² for numbers."""
        mixin = RegressorMixin if self.settled_type() == "numeric" else ClassifierMixin
        return float(mixin.score(self, X, y, sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.string = True
        if self.settled_type() == "numeric":
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        else:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags
