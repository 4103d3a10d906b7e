"""A selector and a model as one estimator."""

import copy
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skfrank._base import public
from skfrank._models.by_name import step_for
from skfrank._models.coercion import predicts_numbers
from skfrank._models.estimators import tell_target_type
from skfrank._selection.thresholds import SelectAboveThreshold


@public
def FilteredLearner(estimator: Any, selector: Any = None) -> Pipeline:
    """A Pipeline that selects columns and then predicts, so that cross-validation is honest.

    Parameters
    ----------
    estimator : classifier, regressor or name
        The step "classifier", whatever it predicts.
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
        estimator = step_for(estimator, getattr(selector, "target_type", "auto"))
    if predicts_numbers(estimator) and not isinstance(selector, FrozenEstimator):
        selector = copy.deepcopy(selector)
        tell_target_type(selector, "numeric")
    return Pipeline([("selector", selector), ("classifier", estimator)])
