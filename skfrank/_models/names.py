"""The models that have names, in Python and on the command line.

It imports nothing heavy, so that `skfrank --help` can.
"""

from importlib import import_module
from typing import Any, NamedTuple

from skfrank._base import check_choice, listing, option
from skfrank._base.types import ModelName


class NamedModel(NamedTuple):
    """A class for each type of target, as "module:name"."""

    classes: str
    numeric: str | None = None
    takes_weights: bool = True
    options: tuple[tuple[str, Any], ...] = ()

    @property
    def is_ours(self) -> bool:
        return self.classes.startswith("skfrank")


MODELS = {
    "c45": NamedModel("skfrank:C45Classifier"),
    "nb": NamedModel("skfrank:NaiveBayesClassifier"),
    "nn": NamedModel(
        "skfrank:NearestNeighborClassifier", "skfrank:NearestNeighborRegressor", takes_weights=False
    ),
    "blend": NamedModel("skfrank:BlendClassifier", "skfrank:BlendRegressor"),
    "ridge": NamedModel("sklearn.linear_model:RidgeClassifier", "sklearn.linear_model:Ridge"),
    "logistic": NamedModel(
        "sklearn.linear_model:LogisticRegression", options=(("max_iter", 1000),)
    ),
    "forest": NamedModel(
        "sklearn.ensemble:RandomForestClassifier", "sklearn.ensemble:RandomForestRegressor"
    ),
    "boosting": NamedModel(
        "sklearn.ensemble:HistGradientBoostingClassifier",
        "sklearn.ensemble:HistGradientBoostingRegressor",
    ),
}
# These also rank, by their coefficients or importances.
MODEL_RANKERS = [name for name, model in MODELS.items() if not model.is_ours]
SHAP_ADVICE = (
    "SHAP values have no name as a ranker, since skfrank does not depend on shap. Pass a function "
    'of five lines: the recipe is in the docs, under "Boosting libraries".'
)


def default_model(target_type: str, weighted: bool) -> ModelName:
    """For one curve. The nearest neighbour takes no weights."""
    return "nn" if target_type == "classes" and not weighted else "ridge"


def default_models(target_type: str, weighted: bool) -> list[str]:
    """A study's."""
    names = ["c45", "nb", "nn"] if target_type == "classes" else ["ridge", "nn"]
    return [name for name in names if MODELS[name].takes_weights or not weighted]


def not_classes(who: str, target_type: str, instead: str) -> ValueError:
    """For a classifier that was given another kind of target."""
    if target_type == "survival":
        return ValueError(
            f"{who} is a classifier, but the target is a survival time. Use {instead}."
        )
    return ValueError(
        f"{who} is a classifier, but the target looks continuous. Use {instead}, or if these are "
        f"classes, pass {option('target_type', 'classes')}."
    )


def make_model(name: str, target_type: str, has_tiny_class: bool = False, **options: Any) -> Any:
    """A new estimator that takes raw tables. `options` are the model's own parameters."""
    entry = MODELS[check_choice("estimator", name, MODELS)]
    path = entry.classes if target_type == "classes" else entry.numeric
    if path is None:
        others = listing(other for other, model in MODELS.items() if model.numeric)
        raise not_classes(repr(name), target_type, f"one of {others}")
    if name == "boosting" and has_tiny_class:
        # Early stopping would have to split that class. Without it, the penalty keeps the fit sane.
        options = {"early_stopping": False, "l2_regularization": 1.0} | options
    module, _, kind = path.partition(":")
    model = getattr(import_module(module), kind)().set_params(**dict(entry.options) | options)
    return model if entry.is_ours else import_module("skfrank").with_encoder(model)
