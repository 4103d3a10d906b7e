"""The metric by which columns are chosen, unless the user names one. It sees rare classes."""

from typing import Any

import numpy as np

from skfrank._curves.metrics.ranks import roc_auc
from skfrank._models.coercion import model_for
from skfrank._models.estimators import has_method
from skfrank._table import Dataset

RANKING_METHODS = "predict_proba", "decision_function"


def choice_scoring(scoring: Any, model: Any, data: Dataset) -> Any:
    """The user's `scoring`, or else the target's own as far as the model allows."""
    if scoring is not None:
        return scoring
    default = data.target.balanced_scoring
    if not default.startswith("roc_auc"):
        return default
    model = model_for(model, data, 0)
    if not any(has_method(model, name) for name in RANKING_METHODS):
        return "balanced_accuracy"
    return roc_auc_ovr if default == "roc_auc_ovr" else default


def roc_auc_ovr(model: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
    """The mean ROC AUC of each class against the rest, as by scikit-learn's scorer of this name.

    That one fails where a fold lacks a rare class, and on a model without probabilities. This one
    passes over such a class, and reads a decision function too.
    """
    method = next(name for name in RANKING_METHODS if hasattr(model, name))
    outputs = np.asarray(getattr(model, method)(X))
    if outputs.ndim == 1:
        outputs = np.column_stack([-outputs, outputs])
    counts = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight)
    areas = []
    for label, leaning in zip(model.classes_, outputs.T, strict=True):
        is_own = np.asarray(y) == label
        if is_own.any() and not is_own.all():
            areas.append(roc_auc(leaning[None], is_own, counts[:, None]).item())
    return float(np.mean(areas)) if areas else 0.5
