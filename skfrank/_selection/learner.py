"""A selector and a model as one estimator."""

import copy
from contextlib import ExitStack, suppress
from typing import Any, Self

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags

from skfrank._base import public
from skfrank._base.types import (
    Estimator,
    ModelLike,
)
from skfrank._models.base import TableModel, allowing_no_columns
from skfrank._models.by_name import ModelByName, step_for, with_target_type
from skfrank._models.coercion import predicts_numbers
from skfrank._models.estimators import tell_target_type
from skfrank._models.names import MODELS
from skfrank._ranking.protocol import declared_target_type
from skfrank._ranking.third_party import thawed
from skfrank._selection.thresholds import SelectAboveThreshold
from skfrank._table import per_row


class FilteredPipeline(Pipeline):
    """The Pipeline of a model by name. Its steps agree on the type of the target in `fit`.

    They cannot agree sooner, since `set_params` may yet change either of them.
    """

    __module__ = "skfrank"  # pickles name only public paths

    def _target_type(self) -> str:
        """What the model declares, or else a selector."""
        model = self.steps[-1][1]
        said = [declared_target_type(thawed(step)) for _, step in self.steps[:-1]]
        if isinstance(model, ModelByName):
            said.insert(0, model.target_type)
        elif predicts_numbers(model):
            return "numeric"
        return next((each for each in said if each != "auto"), "auto")

    def _can_predict_numbers(self) -> bool:
        model = self.steps[-1][1]
        return isinstance(model, ModelByName) and (
            model.name in [name for name, entry in MODELS.items() if entry.numeric]
        )

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Fit the steps, as any Pipeline does."""
        target_type, (*before, model) = self._target_type(), [step for _, step in self.steps]
        guessing = [step for step in before if not isinstance(step, FrozenEstimator)]
        if target_type != "numeric" or self._can_predict_numbers():
            guessing.append(model)
        with ExitStack() as undoing:
            for step in guessing:
                for part in tell_target_type(step, target_type):
                    undoing.callback(setattr, part, "target_type", "auto")
            if isinstance(model, TableModel):
                undoing.enter_context(allowing_no_columns(model))
                y = per_row.as_classes(y) if target_type == "classes" else y
            super().fit(X, y, **params)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        with suppress(ValueError, TypeError, IndexError):  # `fit` will name a bad parameter
            if self._can_predict_numbers() and not hasattr(self.steps[-1][1], "model_"):
                return with_target_type(tags, self._target_type())
        return tags


@public
def FilteredLearner(estimator: ModelLike, selector: Estimator | None = None) -> Pipeline:
    """A Pipeline that selects columns and then predicts, so that cross-validation is honest.

    Parameters
    ----------
    estimator : classifier, regressor or name
        The step "classifier", whatever it predicts. A name takes the selector's type of target and
        any labels, and predicts the prior or the mean if no column is kept.
    selector : selector, optional
        The step "selector"; by default `SelectAboveThreshold()`. Before a regressor, a copy of it
        stands there, which has been told that the target is numeric.

    Returns
    -------
    sklearn.pipeline.Pipeline

    Examples
    --------
    >>> from skfrank import FilteredLearner, InfoGainSelector, NaiveBayesClassifier
    >>> from skfrank.datasets import load_voting
    >>> model = FilteredLearner(NaiveBayesClassifier(), InfoGainSelector(1)).fit(*load_voting())
    >>> list(model["selector"].get_feature_names_out())
    ['physician-fee-freeze']
    """
    selector = SelectAboveThreshold() if selector is None else selector
    if not hasattr(selector, "transform"):
        raise ValueError(
            f"selector must be a selector, such as SelectBestN('soap', 5); got {selector!r}. "
            "The model comes first: FilteredLearner(model, selector)."
        )
    if isinstance(estimator, str):
        return FilteredPipeline([("selector", selector), ("classifier", step_for(estimator))])
    if predicts_numbers(estimator) and not isinstance(selector, FrozenEstimator):
        selector = copy.deepcopy(selector)
        tell_target_type(selector, "numeric")
    return Pipeline([("selector", selector), ("classifier", estimator)])
