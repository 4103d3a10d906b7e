"""The quirks of LightGBM, XGBoost and CatBoost: one small adapter each.

None of them is imported. A model is known by the package of one of its classes.
"""

import copy
import sys
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.utils import compute_class_weight

from skfrank._models import column_settings
from skfrank._models.estimators import parameters_of

Params = dict[str, Any]


class Library:
    """Parameters are those of `get_params`, less any that are None. Classes come as 0, 1, ..."""

    seed_names: tuple[str, ...] = ("random_state", "seed")
    thread_names: tuple[str, ...]  # the first is set, and its aliases are dropped
    stopping_names: tuple[str, ...]
    settings: dict[str, column_settings.Setting]
    quiet_arguments: ClassVar[Params] = {}  # of `fit`
    reads_order = False  # whether an ordered category is a number to it

    def stops_early(self, params: Params) -> bool:
        return any(params.get(name, 0) > 0 for name in self.stopping_names)

    def columns_in(self, form: str, params: Params) -> list[int]:
        """Those that the settings of one form speak of, once `as_positions` has made them lists."""
        found: list[int] = []
        for name in params.keys() & self.settings.keys():
            if self.settings[name].form == form and params[name] is not None:
                found += np.flatnonzero(params[name]).tolist() if form == "order" else params[name]
        if form == "categories":  # XGBoost's way to declare them
            found += [at for at, kind in enumerate(params.get("feature_types", ())) if kind == "c"]
        return found

    def category_column(self, codes: np.ndarray, labels: np.ndarray) -> Any:
        """`codes` are places in `labels`, and -1 for a missing or unknown value."""
        return pd.Categorical.from_codes(codes, np.arange(max(len(labels), 1)))

    def for_fit(self, params: Params, categories: list[int], classes: Any) -> Params:
        """The parameters that make it silent, and tell it of the table."""
        raise NotImplementedError

    def validating_on(self, model: Any, X: Any, y: Any, weights: Any) -> Params:
        """The arguments of `fit` that have early stopping judged on these rows."""
        raise NotImplementedError

    def importances(self, model: Any) -> np.ndarray:
        raise NotImplementedError

    def fitted_names(self, model: Any, known: np.ndarray) -> np.ndarray | None:
        """The names of the columns that a user fitted it on. `known` are those of their table."""
        return getattr(model, "feature_names_in_", None)


def _without(params: Params, *names: str) -> Params:
    return {name: value for name, value in params.items() if name not in names}


class LightGBM(Library):
    seed_names = "random_state", "seed", "random_seed"
    thread_names = "n_jobs", "num_threads", "num_thread", "nthread", "nthreads"
    stopping_names = (
        "early_stopping_round", "early_stopping_rounds", "early_stopping", "n_iter_no_change",
    )  # fmt: skip
    settings, reads_order = column_settings.LIGHTGBM, True

    def for_fit(self, params: Params, categories: list[int], classes: Any) -> Params:
        if isinstance(weights := params.get("class_weight"), dict):
            weights = compute_class_weight(weights, classes=classes, y=classes)
            params["class_weight"] = dict(enumerate(weights))
        if params.keys() & {"num_class", "num_classes"} and len(classes):
            is_binary = len(classes) == 2 and params.get("objective") in (None, "binary")
            params = _without(params, "num_classes")  # a fold may lack a class
            params["num_class"] = 1 if is_binary else len(classes)
        declaring = [name for name, each in self.settings.items() if each.form == "categories"]
        return _without(params, "verbosity", *declaring) | {"verbose": -1}

    def validating_on(self, model: Any, X: Any, y: Any, weights: Any) -> Params:
        arguments = {} if weights is None else {"eval_sample_weight": [weights]}
        if "eval_X" in parameters_of(model.fit):  # from 4.7, which warns of `eval_set`
            return arguments | {"eval_X": X, "eval_y": y}
        return arguments | {"eval_set": [(X, y)]}

    def importances(self, model: Any) -> np.ndarray:
        """Its default counts splits, which favours noise with many values."""
        return np.asarray(model.booster_.feature_importance("gain"), np.float64)

    def fitted_names(self, model: Any, known: np.ndarray) -> np.ndarray | None:
        return lightgbm_names(model.booster_, known)


def lightgbm_names(booster: Any, known: np.ndarray) -> np.ndarray | None:
    """It makes up names for an array, and writes a space as an underscore."""
    names = booster.feature_name()
    if names == [f"Column_{place}" for place in range(len(names))]:
        return None
    spelled = {name.replace(" ", "_"): name for name in known} | {name: name for name in known}
    return np.array([spelled.get(name, name) for name in names], object)


class XGBoost(Library):
    thread_names = "n_jobs", "nthread"
    stopping_names = ("early_stopping_rounds",)
    settings = column_settings.XGBOOST
    quiet_arguments: ClassVar = {"verbose": False}

    def stops_early(self, params: Params) -> bool:
        callbacks = [type(each).__name__ for each in params.get("callbacks", ())]
        return super().stops_early(params) or "EarlyStopping" in callbacks

    def for_fit(self, params: Params, categories: list[int], classes: Any) -> Params:
        params = _without(params, "feature_types") | {"verbosity": 0}
        if categories:
            params["enable_categorical"] = True
        if "monotone_constraints" in params:
            params["monotone_constraints"] = tuple(params["monotone_constraints"])
        if "interaction_constraints" in params:  # a list would be read as names
            params["interaction_constraints"] = str(params["interaction_constraints"])
        if len(classes) and str(params.get("objective")).startswith("multi:"):
            params |= {"num_class": len(classes), "objective": "multi:softprob"}
        return params

    def validating_on(self, model: Any, X: Any, y: Any, weights: Any) -> Params:
        arguments = {} if weights is None else {"sample_weight_eval_set": [weights]}
        return arguments | {"eval_set": [(X, y)]}

    def importances(self, model: Any) -> np.ndarray:
        """Its default is the mean gain of a split, so that one lucky split can lead."""
        if model.booster == "gblinear":  # its own have signs
            weights = model.get_booster().get_score(importance_type="weight").values()
            return np.array([np.abs(each).sum() for each in weights])
        if model.importance_type is None:
            model = copy.copy(model)
            model.importance_type = "total_gain"
        return np.asarray(model.feature_importances_, np.float64)


class CatBoost(Library):
    seed_names = "random_state", "random_seed"
    thread_names = ("thread_count",)
    stopping_names = "early_stopping_rounds", "od_wait", "od_pval", "eval_fraction"
    settings = column_settings.CATBOOST

    def stops_early(self, params: Params) -> bool:
        keeps_best = params.get("use_best_model") is True
        return super().stops_early(params) or "od_type" in params or keeps_best

    def category_column(self, codes: np.ndarray, labels: np.ndarray) -> Any:
        """It takes only text and whole numbers as categories, and no missing value."""
        return np.array([*map(str, labels), "nan"], object)[codes]

    def for_fit(self, params: Params, categories: list[int], classes: Any) -> Params:
        params = _without(params, "verbose", "silent", "metric_period", "cat_features")
        params = _without(params, "eval_fraction", "classes_count")
        labels, weights = list(classes), params.get("class_weights")
        if "class_names" in params or weights is not None:
            # The order of the names says which class is positive, and whose weight is whose.
            names = params.get("class_names", weights if isinstance(weights, dict) else labels)
            if weights is not None and len(weights) != len(names):
                raise ValueError("class_weights does not fit the classes. Give class_names too.")
            if unknown := [str(label) for label in labels if label not in names]:
                raise ValueError(f"class_names or class_weights lacks {unknown[0]!r}. Add it.")
            present = [name for name in names if name in labels]  # a fold may lack one
            params["class_names"] = list(map(labels.index, present))
        if weights is not None:
            if not isinstance(weights, dict):
                weights = dict(zip(names, weights, strict=True))
            params["class_weights"] = [weights[name] for name in present]
        if categories:
            params["cat_features"] = categories
        return params | {"logging_level": "Silent", "allow_writing_files": False}

    def validating_on(self, model: Any, X: Any, y: Any, weights: Any) -> Params:
        pool = sys.modules["catboost"].Pool  # the user's model has imported it
        categories = model.get_params().get("cat_features")
        return {"eval_set": pool(X, y, weight=weights, cat_features=categories)}

    def importances(self, model: Any) -> np.ndarray:
        return np.asarray(model.get_feature_importance(), np.float64)

    def fitted_names(self, model: Any, known: np.ndarray) -> np.ndarray | None:
        names = model.feature_names_
        return None if names == list(map(str, range(len(names)))) else np.array(names, object)


_LIBRARIES = {"lightgbm": LightGBM(), "xgboost": XGBoost(), "catboost": CatBoost()}


def _own_class(model: Any) -> type | None:
    """The library's classifier or regressor that a model is, or derives from."""
    for kind in type(model).__mro__:
        is_estimator = kind.__name__.endswith(("Classifier", "Regressor"))
        if is_estimator and kind.__module__.partition(".")[0] in _LIBRARIES:
            return kind
    return None


def library_of(model: Any) -> Library | None:
    kind = _own_class(model)
    return None if kind is None else _LIBRARIES[kind.__module__.partition(".")[0]]


def is_boosting_regressor(model: Any) -> bool:
    kind = _own_class(model)
    return kind is not None and kind.__name__.endswith("Regressor")


def is_linear_booster(model: Any) -> bool:
    return library_of(model) is not None and getattr(model, "booster", None) == "gblinear"


def params_of(model: Any) -> Params:
    """A copy of those that are set."""
    return {
        name: copy.deepcopy(value)
        for name, value in model.get_params(deep=False).items()
        if value is not None
    }


def with_params(model: Any, changes: Params) -> Any:
    """An unfitted copy, where None unsets a parameter. `clone` fails on CatBoost's lists."""
    params = params_of(model) | changes
    return type(model)(**{name: value for name, value in params.items() if value is not None})
