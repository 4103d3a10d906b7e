"""A model that is already trained, as a ranker. It is asked, and never fitted."""

import json
import sys
from typing import Any

import numpy as np
from scipy import special
from sklearn.frozen import FrozenEstimator
from sklearn.utils import check_random_state

from skfrank._base import listing
from skfrank._models.boosters import library_of, lightgbm_names
from skfrank._models.coercion import hint_of, name_of
from skfrank._models.column_params import parts_of
from skfrank._models.estimators import is_selector
from skfrank._ranking.permutation import rises_in_error
from skfrank._ranking.protocol import Ranker, selector_parts
from skfrank._ranking.record import RankingRecord
from skfrank._ranking.third_party import is_fitted, last_step, thawed
from skfrank._scores.grouping import Grouping
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset, frames
from skfrank._table.failure_hints import explaining_failure

ENOUGH_ROWS = 10_000  # shuffled in all, for each column
FEWEST_SHUFFLES, MOST_SHUFFLES = 2, 10


def _is_booster(item: Any) -> bool:
    kind = type(item)
    return kind.__name__ == "Booster" and kind.__module__.startswith(("lightgbm", "xgboost"))


def _is_predictor(model: Any) -> bool:
    """False too where one of skfrank's selectors is inside, which has a ranking of its own."""
    inside = parts_of(getattr(model, "best_estimator_", model))
    return hasattr(model, "predict") and not (
        is_selector(model) or any(map(selector_parts, inside))
    )


def is_trained(ranker: Any) -> bool:
    """Whether it is a model that no clone can undo."""
    is_frozen = isinstance(ranker, FrozenEstimator)
    return _is_booster(ranker) or (is_frozen and _is_predictor(thawed(ranker)))


def check_not_fitted(ranker: Any) -> None:
    """For a ranker that is about to be cloned. A dict holds several."""
    for each in ranker.values() if isinstance(ranker, dict) else [ranker]:
        is_bare = hasattr(each, "fit") and not isinstance(each, FrozenEstimator | type)
        if is_bare and is_fitted(each) and _is_predictor(each):
            raise ValueError(
                f"The ranker {name_of(each)} is fitted, but here it would be cloned, and fitted "
                "again on other rows. To judge it as it stands, pass FrozenEstimator(model), from "
                "sklearn.frozen. To have it fitted again, pass clone(model)."
            )


class TrainedRanker(Ranker):
    def __init__(self, given: Any, seed: Any) -> None:
        self.given, self.seed = thawed(given), seed
        if _is_booster(self.given):
            self.label = "Booster"
            self.hint = "classes" if _predicts_classes(self.given) else "numeric"
        elif not is_fitted(self.given):
            raise ValueError(f"The frozen {name_of(self.given)} is not fitted. Fit it first.")
        else:
            self.label, self.hint = name_of(self.given), hint_of(self.given)

    def identity(self) -> Any:
        return self.given, self.seed

    def _rank(self, data: Dataset, request: RankRequest) -> RankingRecord:
        """It cannot do without a column, and so ranks groups here too."""
        weighted = data.without_weightless_rows()
        own, is_named = self._columns_in(data)
        X = frames.take_columns(data.source.X, own)
        X = X if weighted.rows is None else frames.take_rows(X, weighted.rows)
        # scikit-learn warns of names that it has not seen. A LightGBM Booster needs the dtypes.
        if frames.is_frame(X) and not is_named and not hasattr(self.given, "pandas_categorical"):
            X = frames.to_array(X)

        # Where each of the table's columns stands among the model's; -1 if it never reads it.
        places = np.full(data.source.given.shape[1], -1)
        places[own] = np.arange(len(own))
        places = places if data.columns is None else places[data.columns]
        grouping = request.grouping or Grouping(np.arange(len(places)), data.table.names)
        groups = [each[each >= 0] for each in map(places.take, grouping.members())]

        random, n_rows = check_random_state(self.seed), weighted.table.n_rows
        n_shuffles = np.clip(ENOUGH_ROWS // n_rows, FEWEST_SHUFFLES, MOST_SHUFFLES)
        shuffles = [random.permutation(n_rows) for _ in range(n_shuffles)]
        model = self._model_for(weighted, X)
        y = weighted.target.truth if data.is_numeric else weighted.target.labels
        with explaining_failure(f"The ranker {self.label}", data):
            rises, _ = rises_in_error(model, X, y, weighted.weights, groups, shuffles)
        return RankingRecord.of(rises[grouping.codes], data, self.label)

    def _rank_fairly(self, data: Dataset, request: RankRequest) -> RankingRecord:
        return self._rank(data, request)  # on new rows, an identifier earns nothing

    _rank_groups = _rank_fairly

    def _columns_in(self, data: Dataset) -> tuple[np.ndarray, bool]:
        """The model's columns in the user's whole table, and whether it knows them by name."""
        known, model = frames.column_names(data.source.given), self.given
        if library := library_of(model):
            names = library.fitted_names(model, known)
        elif hasattr(model, "feature_name"):
            names = lightgbm_names(model, known)
        else:
            names = getattr(model, "feature_names_in_", getattr(model, "feature_names", None))
        if names is not None and data.named:
            return frames.find_columns(names, known, f"The ranker {self.label}"), True
        return np.arange(len(known)), False

    def _model_for(self, data: Dataset, X: Any) -> Any:
        model = self.given
        if self.hint is not None and (self.hint == "numeric") != data.is_numeric:
            predicted = "numbers" if self.hint == "numeric" else "classes"
            raise ValueError(
                f"The ranker {self.label} predicts {predicted}, but the target is taken for the "
                "other kind. Pass the target that it was trained on, or set target_type."
            )
        if _is_booster(model):
            return (
                _BoosterRegressor(model) if data.is_numeric else _BoosterClassifier(model, data, X)
            )
        classes = list(getattr(last_step(model), "classes_", ()))
        if classes and not set(classes) & set(data.classes.classes):
            raise ValueError(
                f"The ranker {self.label} predicts {listing(classes)}, but y holds "
                f"{listing(data.classes.classes)}. Give y the labels that it was trained on."
            )
        return model


def _objective(booster: Any) -> str:
    if hasattr(booster, "save_config"):
        return str(json.loads(booster.save_config())["learner"]["objective"]["name"])
    return str(booster.dump_model(num_iteration=1).get("objective", ""))


def _predicts_classes(booster: Any) -> bool:
    return _objective(booster).startswith(("binary", "multi"))


def _ask(booster: Any, X: Any, as_log_odds: bool = False) -> np.ndarray:
    if not hasattr(booster, "save_config"):
        return np.asarray(booster.predict(X))
    matrix = sys.modules["xgboost"].DMatrix(X, enable_categorical=True)  # its Booster imported it
    if matrix.num_col() != booster.num_features():  # it would take the rest for missing values
        raise ValueError(
            f"The Booster has {booster.num_features()} columns, but X has {matrix.num_col()}. "
            "Pass the columns that it was trained on."
        )
    return np.asarray(booster.predict(matrix, output_margin=as_log_odds, validate_features=False))


class _BoosterRegressor:
    def __init__(self, booster: Any) -> None:
        self._booster = booster
        self._sign = -1 if _objective(booster) == "survival:aft" else 1  # a time, and no risk

    def predict(self, X: Any) -> np.ndarray:
        return self._sign * _ask(self._booster, X)


class _BoosterClassifier:
    """A Booster knows its classes only as 0, 1, ... Other labels are taken in sorted order."""

    def __init__(self, booster: Any, data: Dataset, X: Any) -> None:
        self._booster, labels = booster, np.sort(data.classes.classes)
        shares = self.predict_proba(X)
        self.classes_ = np.arange(shares.shape[1])
        if set(labels) <= set(self.classes_):
            return
        self.classes_, is_own = labels, data.target.labels[:, None] == labels
        if len(labels) != shares.shape[1] or (shares - shares.mean(axis=0))[is_own].sum() < 0:
            raise ValueError(
                f"The Booster predicts the classes 0 to {shares.shape[1] - 1}, which do not seem "
                f"to be {listing(labels)} in that order. Give y as the codes it was trained on."
            )

    def predict_proba(self, X: Any) -> np.ndarray:
        # Some of XGBoost's objectives predict labels, but all have log odds.
        found = _ask(self._booster, X, as_log_odds=True)
        if hasattr(self._booster, "save_config"):
            found = special.expit(found) if found.ndim == 1 else special.softmax(found, axis=1)
        return np.column_stack([1 - found, found]) if found.ndim == 1 else found
