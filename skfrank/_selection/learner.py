"""A selector and a model as one estimator."""

from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags

from skfrank._base import public
from skfrank._base.types import Estimator, ModelLike
from skfrank._models.adapted import AdaptedModel, adapted, has_booster
from skfrank._models.base import TableModel, allowing_no_columns, with_target_type
from skfrank._models.by_name import ModelByName, step_for
from skfrank._models.coercion import predicts_numbers
from skfrank._models.column_params import column_params, narrowed, parts_of
from skfrank._models.estimators import tell_target_type
from skfrank._models.names import MODELS
from skfrank._ranking import as_ranker
from skfrank._ranking.hints import target_hint
from skfrank._ranking.protocol import declared_target_type, selector_parts
from skfrank._ranking.third_party import thawed
from skfrank._runtime.sklearn_internals import target_under_way
from skfrank._selection.choosing import ChoosingSelector
from skfrank._selection.thresholds import SelectAboveThreshold
from skfrank._table import frames, per_row
from skfrank._table.survival import is_structured, read_outcomes
from skfrank._table.target_type import Hint, guess_target_type


class FilteredPipeline(Pipeline):
    """A Pipeline whose steps agree in `fit` on the type of the target, and on the columns.

    They cannot agree sooner, since `set_params` may yet change either of them.
    """

    steps: list[tuple[str, Any]]
    __module__ = "skfrank"  # pickles name only public paths

    def _target_type(self) -> str:
        """What the model declares, or else a selector."""
        model = self.steps[-1][1]
        said = [declared_target_type(thawed(step)) for _, step in self.steps[:-1]]
        if "survival" in said:
            return "survival"
        if isinstance(model, ModelByName):
            said.insert(0, model.target_type)
        elif predicts_numbers(model):
            return "numeric"
        return next((each for each in said if each != "auto"), "auto")

    def _type_of(self, y: Any) -> str:
        """As declared, or by y. It is "auto" where each step would come to the same by itself."""
        target_type, (*before, model) = self._target_type(), [step for _, step in self.steps]
        if is_structured(y):
            return "survival"
        if target_type == "auto" and y is not None:
            ours = [as_ranker(step) for step in before if selector_parts(step)]
            if ours and (hint := target_hint(ours, [model], None)):
                return _guess(y, hint)
        return target_type

    def _can_predict_numbers(self) -> bool:
        model = self.steps[-1][1]
        return isinstance(model, ModelByName) and (
            model.name in [name for name, entry in MODELS.items() if entry.numeric]
        )

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Fit the steps, as any Pipeline does."""
        target_type, (name, model) = self._type_of(y), self.steps[-1]
        if (outcomes := read_outcomes(y, target_type)) is not None:
            per_row.check_same_order(X, y=y)
            y = outcomes
            if not isinstance(model, ModelByName | AdaptedModel):  # which give it its own form of y
                self.steps = [*self.steps[:-1], (name, AdaptedModel(model))]
        *before, model = (step for _, step in self.steps)
        guessing = [step for step in before if not isinstance(step, FrozenEstimator)]
        if target_type not in ("numeric", "survival") or self._can_predict_numbers():
            guessing.append(model)
        with ExitStack() as undoing:
            for step in guessing:
                for part in tell_target_type(step, target_type):
                    undoing.callback(setattr, part, "target_type", "auto")
            if isinstance(model, TableModel):
                undoing.enter_context(allowing_no_columns(model))
                y = per_row.as_classes(y) if target_type == "classes" else y
            if isinstance(model, AdaptedModel) and column_params(model):
                names = frames.column_names(frames.as_container(X))
                model.narrow = partial(self._for_kept_columns, names)
                undoing.callback(delattr, model, "narrow")
            for part in parts_of(model) if len(before) == 1 else ():
                if isinstance(part, AdaptedModel) and isinstance(before[0], ChoosingSelector):
                    part.find_times = lambda: self.steps[0][1].__skfrank_times__(X)
                    undoing.callback(delattr, part, "find_times")
            super().fit(X, y, **params)
        return self

    def _for_kept_columns(self, names: np.ndarray, model: Any) -> Any:
        selector = thawed(self.steps[-2][1])
        if len(self.steps) != 2 or not hasattr(selector, "get_support"):
            return model
        kept = selector.get_support(indices=True)
        if not column_params(selector) and not has_booster(model):
            # As in any Pipeline, scikit-learn's parameters may already speak of the kept columns.
            with suppress(ValueError):
                return narrowed(model, np.arange(len(kept)), names[kept])
        return narrowed(model, kept, names)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        with suppress(ValueError, TypeError, IndexError):  # `fit` will name a bad parameter
            if self._can_predict_numbers() and not hasattr(self.steps[-1][1], "model_"):
                # A search asks this to choose its folds, and would stratify by any whole numbers.
                target_type = self._type_of(y := target_under_way())
                if target_type == "auto" and y is not None:
                    target_type = _guess(y, None)
                return with_target_type(tags, target_type)
        return tags


def _guess(y: Any, hint: Hint) -> str:
    series = per_row.as_series(y, "y")
    return guess_target_type(per_row.read_y(series, len(series)), hint)


@public
def FilteredLearner(estimator: ModelLike, selector: Estimator | None = None) -> Pipeline:
    """A Pipeline that selects columns and then predicts, so that cross-validation is honest.

    Parameters
    ----------
    estimator : classifier, regressor or name
        The step "classifier", whatever it predicts. A name takes the selector's type of target and
        any labels, and predicts the prior or the mean if no column is kept. Parameters that name
        columns of the whole table, such as monotone constraints, follow them through the selection.
    selector : selector, optional
        The step "selector"; by default `SelectAboveThreshold()`. A classifier or a regressor tells
        it the type of the target.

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
    estimator = adapted(estimator)
    if column_params(estimator) and not isinstance(estimator, AdaptedModel):
        estimator = AdaptedModel(estimator)
    return FilteredPipeline([("selector", selector), ("classifier", estimator)])
