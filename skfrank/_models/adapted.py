"""`AdaptedModel`: another library's model, fitted as its user meant on whatever columns come."""

import re
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from joblib.parallel import get_active_backend
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin, clone, is_regressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from skfrank._base import VersionedPickle, listing
from skfrank._models.base import accuracy_of, with_target_type
from skfrank._models.boosters import (
    Library,
    is_boosting_regressor,
    library_of,
    params_of,
    with_params,
)
from skfrank._models.column_params import NoColumnsError, as_positions, map_inner, parts_of
from skfrank._models.concordance import concordance, predicts_survival
from skfrank._models.estimators import is_a
from skfrank._models.metadata import fit_metadata, passing
from skfrank._models.names import not_classes
from skfrank._models.validation_rows import HELD_SHARE, validation_rows
from skfrank._table import Table, encode_like, encode_table, frames, per_row
from skfrank._table.survival import SurvivalTarget, read_outcomes
from skfrank._table.targets import are_plain

_NO_WORD = re.compile(r"\W")
FAR = 10_000  # times half its range, from which a column is counted from its least value


def adapted(model: Any) -> Any:
    """The same model, with each of the boosting libraries' in it behind an `AdaptedModel`."""
    if isinstance(model, AdaptedModel) and library_of(model.estimator):
        return model
    if is_a(model, "LGBMModel") and not library_of(model) and not model.__sklearn_is_fitted__():
        raise ValueError(f"Use LGBMClassifier or LGBMRegressor in place of {type(model).__name__}.")
    return AdaptedModel(model) if library_of(model) else map_inner(model, adapted)


def has_booster(model: Any) -> bool:
    return any(map(library_of, parts_of(model)))


def takes_outcomes(model: Any) -> bool:
    """Whether it learns from times and events themselves, and not from their residuals."""
    return any(predicts_survival(part) and hasattr(part, "predict") for part in parts_of(model))


def seeded(estimator: Any, seed: Any) -> Any:
    """An adapted clone in which every `random_state` left at None is `seed`."""
    estimator = clone(adapted(estimator), safe=False)
    unset = unset_seeds(estimator)
    return estimator.set_params(**dict.fromkeys(unset, seed)) if unset else estimator


def unset_seeds(estimator: Any) -> list[str]:
    params = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return [
        name
        for name, value in params.items()
        if value is None and name.rpartition("__")[2] == "random_state"
    ]


def _offers(method: str) -> Any:
    def check(self: "AdaptedModel") -> bool:
        if library_of(self.estimator):
            return method == "predict_proba" and not self._is_regressor()
        return hasattr(vars(self).get("estimator_", self.estimator), method)

    return available_if(check)


class AdaptedModel(VersionedPickle, BaseEstimator):
    """Fits a copy of `estimator`, as `estimator_`, and passes for it.

    It has the same parameters and the copy's attributes, and takes any labels. For a survival
    target, a regressor gets the residuals. A boosting library's model gets its native categories,
    names that it accepts, and rows for early stopping; and it prints and writes nothing.
    """

    __metadata_request__fit: ClassVar[dict[str, Any]] = {"sample_weight": True, "groups": True}
    __metadata_request__score: ClassVar[dict[str, Any]] = {"sample_weight": True}

    # Set only while a `FilteredLearner` is fitted, and called once its selector has been.
    narrow: Callable[[Any], Any] | None = None  # gives the estimator for the kept columns
    find_times: Callable[[], np.ndarray | None] | None = None  # gives `row_times`

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def __sklearn_clone__(self) -> "AdaptedModel":
        inner = self.estimator
        return AdaptedModel(with_params(inner, {}) if library_of(inner) else clone(inner))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        if not deep:
            return {"estimator": self.estimator}
        params = dict(self.estimator.get_params())
        if library := library_of(self.estimator):  # under one name, so that a seed is never lost
            seeds = [params.get(name) for name in library.seed_names]
            params["random_state"] = next((seed for seed in seeds if seed is not None), None)
        return params

    def set_params(self, **params: Any) -> Self:
        self.estimator = params.pop("estimator", self.estimator)
        if params and (library := library_of(self.estimator)):
            if isinstance(seed := params.get("random_state"), np.random.RandomState):
                params["random_state"] = seed.randint(2**31 - 1)
            aliases = dict.fromkeys(library.seed_names if "random_state" in params else ())
            self.estimator = with_params(self.estimator, aliases | params)
        elif params:
            self.estimator.set_params(**params)
        return self

    def __getattr__(self, name: str) -> Any:
        inner = vars(self).get("estimator_", vars(self).get("estimator"))
        # The copy's own names for the columns may not be the user's.
        is_own = hasattr(type(self), name) or (name == "feature_names_in_" and library_of(inner))
        if name.startswith("_") or inner is None or is_own:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return getattr(inner, name)

    def __repr__(self, *_: Any, **__: Any) -> str:
        inner = self.estimator
        if isinstance(inner, BaseEstimator) and type(inner).__repr__ is BaseEstimator.__repr__:
            return repr(inner)
        settings = ", ".join(f"{name}={value!r}" for name, value in params_of(inner).items())
        return f"{type(inner).__name__}({settings})"

    def __sklearn_is_fitted__(self) -> bool:
        return "estimator_" in vars(self)

    def _is_regressor(self) -> bool:
        inner = self.estimator
        if library_of(inner):
            return is_boosting_regressor(inner)
        return bool(is_regressor(inner)) or takes_outcomes(inner)

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        return {"_origins": {}, "_is_survival": False} | state if "estimator_" in state else state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        row_times: Any = None,
        **params: Any,
    ) -> Self:
        """`groups` and `row_times` say how to set rows aside for early stopping."""
        outcomes, has_columns = read_outcomes(y, "auto"), not frames.has_no_columns(X)
        y = per_row.as_series(y, "y").to_numpy() if outcomes is None else outcomes
        weights, self._labels = per_row.read_weights(sample_weight, len(y)), None
        self._is_survival = outcomes is not None
        if outcomes is not None:
            if not self._is_regressor():
                raise not_classes(type(self.estimator).__name__, "survival", "a regressor")
            y = SurvivalTarget(outcomes, weights).values
        if row_times is None and self.find_times is not None:
            row_times = self.find_times()
        try:
            model = self.estimator if self.narrow is None else self.narrow(self.estimator)
        except NoColumnsError:
            model, has_columns = self.estimator, False
        library = library_of(model)
        if not self._is_regressor():
            self.classes_, codes = np.unique(y, return_inverse=True)
            if not are_plain(self.classes_) or library:
                y, self._labels = codes, self.classes_
            elif y.dtype == object:
                y = np.array(y.tolist())
        if library is None and has_columns:
            model = clone(adapted(model))
            metadata = fit_metadata(model, groups, weights, row_times)
            with passing(metadata):
                target = outcomes if self._is_survival and takes_outcomes(model) else y
                self.estimator_ = model.fit(X, target, **metadata | params)
        elif library and has_columns:
            self._fit_booster(library, model, X, y, weights, (groups, row_times), params)
        else:
            self._guess(y, weights)
        return self

    def _guess(self, y: np.ndarray, weights: np.ndarray | None) -> None:
        guesser = DummyRegressor() if self._is_regressor() else DummyClassifier()
        self.estimator_ = guesser.fit(np.zeros((len(y), 1)), y, sample_weight=weights)

    def _fit_booster(
        self,
        library: Library,
        model: Any,
        X: Any,
        y: np.ndarray,
        weights: np.ndarray | None,
        order: tuple[Any, Any],
        arguments: dict[str, Any],
    ) -> None:
        X = frames.as_container(X)
        validate_data(self, X, skip_check_array=True)
        names = frames.column_names(X)
        params = params_of(with_params(model, as_positions(model, np.arange(len(names)), names)))
        table = self._learn_table(X, library, params)
        # CatBoost refuses a table or a target in which nothing varies.
        is_flat = np.zeros(len(names)) if table.is_sparse else table.flatness()
        if (y == y[0]).all() or np.delete(is_flat, library.columns_in("ignored", params)).all():
            self._guess(y, weights)
            return
        stops_early, share = library.stops_early(params), params.get("eval_fraction", HELD_SHARE)
        params = library.for_fit(params, self._native, vars(self).get("classes_", ()))
        if get_active_backend()[0].nesting_level:  # one of several workers
            params = {name: params[name] for name in params if name not in library.thread_names}
            params[library.thread_names[0]] = 1
        model, X = type(model)(**params), self._native_table(table)
        if stops_early and not {"eval_set", "eval_X"} & arguments.keys():
            seed = next((params[name] for name in library.seed_names if name in params), 0)
            train, held = validation_rows(y, not self._is_regressor(), *order, seed, share)
            own = (None, None) if weights is None else (weights[train], weights[held])
            validation = library.validating_on(model, frames.take_rows(X, held), y[held], own[1])
            arguments = validation | arguments
            X, y, weights = frames.take_rows(X, train), y[train], own[0]
        arguments = library.quiet_arguments | arguments
        if weights is not None:
            arguments["sample_weight"] = weights
        model.fit(X, y, **arguments)
        self.estimator_ = model

    def _learn_table(self, X: Any, library: Library, params: dict[str, Any]) -> Table:
        """Encode X, and settle which of its columns the library gets as categories."""
        declared = library.columns_in("categories", params)
        table = encode_table(X, declared, warn_of_names=False)
        self._categories, self._times = table.categories, table.times
        # In float32, a whole minute of seconds since 1970 would be one value.
        self._origins = {}
        if not table.is_sparse:
            lows, highs = np.fmin.reduce(table.values, axis=1), np.fmax.reduce(table.values, axis=1)
            is_far = np.abs(lows) / FAR > highs / 2 - lows / 2
            is_far[[at for at, kind in table.times.items() if kind == "dates"]] = True
            is_far[list(table.categories)] = False
            self._origins = {int(at): float(lows[at]) for at in np.flatnonzero(is_far)}
        constrained = library.columns_in("order", params)
        ordered = [
            at for at in frames.ordered_columns(X) if library.reads_order or at in constrained
        ]
        self._native = []
        for column, labels in table.categories.items():
            is_bool = all(isinstance(each, bool | np.bool_) for each in labels)
            if column in declared or not (is_bool or column in ordered):
                self._native.append(column)
        # LightGBM would end the interpreter.
        if unordered := sorted(set(constrained) & set(self._native)):
            raise ValueError(
                f"monotone_constraints names {listing(table.names[unordered])}, whose categories "
                "have no order. Make it an ordered Categorical, or give it the constraint 0."
            )
        if table.is_sparse and declared:
            raise ValueError(
                f"The model declares {listing(table.names[declared])} as categories, which a "
                "sparse X cannot hold. Pass X.toarray(), or declare none."
            )
        return table

    def _native_table(self, table: Table) -> Any:
        if table.is_sparse:
            return sparse.csr_matrix(table.values.T)
        library, names = library_of(self.estimator), list(table.names)
        assert library is not None
        if any(map(_NO_WORD.search, names)):  # they refuse or rewrite others
            names = [f"x{place}_{_NO_WORD.sub('_', name)}" for place, name in enumerate(names)]
        frame = pd.DataFrame(table.values.T, columns=names)
        for column in self._categories:  # as a number, a category that is new is a missing value
            frame.isetitem(column, np.where(table.values[column] < 0, np.nan, table.values[column]))
        for column, origin in self._origins.items():
            frame.isetitem(column, table.values[column] - origin)
        for column in self._native:
            codes = np.nan_to_num(table.values[column], nan=-1).astype(np.int64)
            frame.isetitem(column, library.category_column(codes, self._categories[column]))
        return frame

    def _ask(self, method: str, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if isinstance(self.estimator_, DummyClassifier | DummyRegressor):
            X = np.zeros((X.shape[0] if hasattr(X, "shape") else len(X), 1))
        elif library_of(self.estimator_):
            X = frames.as_container(X)
            validate_data(self, X, reset=False, skip_check_array=True)
            name = type(self.estimator_).__name__
            if sparse.issparse(X):  # XGBoost reads its zeros as missing, as it did in `fit`
                X = sparse.csr_matrix(X, dtype=np.float64)
            else:
                X = self._native_table(encode_like(X, self._categories, self._times, name))
        answer = np.asarray(getattr(self.estimator_, method)(X))
        if library_of(self.estimator_) and method == "predict_proba":  # as CatBoost's class_names
            return answer[:, np.argsort(self.estimator_.classes_)]
        return answer

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if library_of(self.estimator) and not self._is_regressor():
            return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])
        predicted = self._ask("predict", X)
        if self._is_regressor():
            return predicted.astype(np.float64)
        return predicted if self._labels is None else self._labels[predicted]

    @_offers("predict_proba")
    def predict_proba(self, X: Any) -> np.ndarray:
        return self._ask("predict_proba", X)

    @_offers("decision_function")
    def decision_function(self, X: Any) -> np.ndarray:
        return self._ask("decision_function", X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy for classes, R² for numbers, and concordance for a survival time."""
        check_is_fitted(self)
        if self._is_survival:
            return concordance(self, X, y, sample_weight)
        if self._is_regressor():
            return float(RegressorMixin.score(self, X, y, sample_weight=sample_weight))
        return accuracy_of(self, X, y, sample_weight)

    @property
    def feature_importances_(self) -> np.ndarray:
        check_is_fitted(self)
        if library := library_of(self.estimator_):
            return library.importances(self.estimator_)
        if library_of(self.estimator):  # nothing varied
            return np.zeros(self.n_features_in_)
        return np.asarray(self.estimator_.feature_importances_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return with_target_type(tags, "numeric" if self._is_regressor() else "classes")
