"""The one registry of shortcuts. It goes by exact type, since a subclass may do anything."""

from collections.abc import Callable
from typing import Any

from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

from skfrank._curves.shortcuts import gaussian, guess, knn, own, pipeline, ridge
from skfrank._curves.shortcuts.protocol import Shortcut, ShortcutQuery
from skfrank._models.bayes.estimator import NaiveBayesClassifier
from skfrank._models.c45 import C45Classifier
from skfrank._models.neighbors.estimator import NearestNeighborClassifier, NearestNeighborRegressor

# Each gives the shortcut, or None if the model's options or the data rule it out.
SHORTCUTS: dict[type, Callable[[Any, ShortcutQuery], Shortcut | None]] = {
    C45Classifier: own.c45,
    NaiveBayesClassifier: own.naive_bayes,
    NearestNeighborClassifier: own.nearest_class,
    NearestNeighborRegressor: own.nearest_mean,
    GaussianNB: gaussian.gaussian_nb,
    KNeighborsClassifier: knn.k_neighbors,
    DummyClassifier: guess.guesser,
    DummyRegressor: guess.guesser,
    Ridge: ridge.ridge_model,
    RidgeClassifier: ridge.ridge_model,
    Pipeline: lambda model, query: pipeline.pipeline(shortcut_for, model, query),
}
# The shortcuts that take weights.
_WEIGHTED = Ridge, RidgeClassifier, DummyClassifier, DummyRegressor, Pipeline


def shortcut_for(model: Any, query: ShortcutQuery) -> Shortcut | None:
    if query.data.weights is not None and type(model) not in _WEIGHTED:
        return None
    build = SHORTCUTS.get(type(model))
    return None if build is None else build(model, query)
