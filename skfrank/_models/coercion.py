"""Making sense of whatever the user gave as a model: an estimator, or a name."""

from typing import Any

from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from skfrank._base import check_choice, listing, option
from skfrank._models.adapted import AdaptedModel, adapted, seeded, takes_outcomes
from skfrank._models.base import TableModel
from skfrank._models.by_name import ModelByName
from skfrank._models.column_params import NoColumnsError, column_params, narrowed
from skfrank._models.encoder import TableEncoder
from skfrank._models.estimators import TREES, active_steps, has_method, is_a, tell_target_type
from skfrank._models.names import MODELS, make_model, not_classes
from skfrank._table import Dataset, frames
from skfrank._table.target_type import Hint


def check_model(model: Any, parameter: str = "estimator") -> None:
    if isinstance(model, str):
        check_choice(parameter, model, MODELS)
    elif isinstance(model, FrozenEstimator):
        raise ValueError(
            f"{parameter} is frozen, so it cannot be fitted on fewer columns. Pass it as the "
            "ranker, or pass an unfitted model."
        )
    elif isinstance(model, type) or not (hasattr(model, "fit") and has_method(model, "predict")):
        raise ValueError(
            f"{parameter} must be a classifier, a regressor or a name, such as "
            f"NaiveBayesClassifier() or 'ridge'; got {model!r}."
        )


def predicts_numbers(model: Any) -> bool:
    model = adapted(model)
    return isinstance(model, BaseEstimator) and is_regressor(model)


def hint_of(model: Any) -> Hint:
    """The one type of target that it can predict. Most names stand for a model of each."""
    if isinstance(model, Pipeline):
        return hint_of(model[-1])
    model = model.name if isinstance(model, ModelByName) else adapted(model)
    if isinstance(model, str):
        return "classes" if model in MODELS and MODELS[model].numeric is None else None
    if not isinstance(model, BaseEstimator):
        return None
    return "numeric" if is_regressor(model) else "classes" if is_classifier(model) else None


def takes_sparse(model: Any) -> bool:
    return not isinstance(model, BaseEstimator) or bool(get_tags(model).input_tags.sparse)


def name_of(model: Any) -> str:
    last = model[-1] if isinstance(model, Pipeline) else model
    if isinstance(last, AdaptedModel):
        return name_of(last.estimator)
    last = last.name if isinstance(last, ModelByName) else last
    return last if isinstance(last, str) else type(last).__name__


def table_reader(model: Any) -> Any:
    """The model or its first step, if that is one of ours that reads raw tables."""
    if isinstance(model, Pipeline) and (steps := active_steps(model)):
        return table_reader(steps[0][1])
    return model if isinstance(model, TableModel | TableEncoder) else None


def model_inputs(model: Any, data: Dataset) -> tuple[Any, Any]:
    """X and y. Ours are told of every category and class, so that any fold knows them all."""
    if is_a(model, *TREES) and (
        dates := [at for at, kind in data.table.times.items() if kind == "dates"]
    ):
        raise ValueError(
            f"{name_of(model)} works in float32, which would merge the dates in "
            f"{listing(data.table.names[dates])}. Wrap it in skfrank.with_encoder."
        )
    X, y = (data.X, data.y) if table_reader(model) is None else data.declared(name_of(model))
    return X, data.survival.outcomes if data.is_survival and takes_outcomes(model) else y


def model_for(model: Any, data: Dataset, seed: Any) -> Any:
    """A fresh, seeded estimator for any of `data`'s columns."""
    if isinstance(model, ModelByName):
        model = model.new_model(data.target.type, data.target.has_tiny_class)
    elif isinstance(model, str):
        model = make_model(model, data.target.type, data.target.has_tiny_class)
    model = seeded(model, seed)
    tell_target_type(model, "numeric" if data.is_numeric else "classes")
    if data.is_numeric and isinstance(model, BaseEstimator) and is_classifier(model):
        who = f"The estimator {name_of(model)}"
        raise not_classes(who, data.target.type, "a regressor such as 'ridge'")
    if takes_outcomes(model) and not data.is_survival:
        raise ValueError(
            f"The estimator {name_of(model)} predicts survival, so y must be a time and an event. "
            f"Pass both columns, and {option('target_type', 'survival')}."
        )
    if not data.is_numeric and predicts_numbers(model):
        raise ValueError(
            f"The estimator {name_of(model)} is a regressor, but the target is classes. Use a "
            f"classifier, or pass {option('target_type', 'numeric')}."
        )
    if reader := table_reader(model):  # by now the table knows these columns' kind
        reader.categorical_features = "from_dtype"
    return model


def for_columns_of(model: Any, data: Dataset) -> Any:
    """A model that was set up for the user's whole table, for the columns that `data` has."""
    if data.columns is None or not column_params(model):
        return model
    try:
        return narrowed(model, data.columns, frames.column_names(data.source.given))
    except NoColumnsError:
        return data.target.guesser()
