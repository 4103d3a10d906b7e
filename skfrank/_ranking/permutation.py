"""Ranking by a model that has no importances: what shuffling a column costs on held-out rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from skfrank._folds.dealing import shuffled_folds
from skfrank._models.coercion import model_inputs
from skfrank._runtime.progress import track_progress
from skfrank._table import Dataset

N_FOLDS = 3
N_SHUFFLES = 2  # of each column in each fold


def permutation_scores(fit: Callable[[Dataset], Any], data: Dataset, seed: Any) -> np.ndarray:
    """The mean rise in squared error, where each row is held out once. `fit` gives a model."""
    from sklearn.inspection import permutation_importance

    data, random = data.without_weightless_rows().with_plain_labels(), check_random_state(seed)
    # Groups stay whole, unless there are too few of them to fill the folds.
    dealt = data if data.units.max() + 1 >= N_FOLDS else replace(data, groups=None)
    folds = shuffled_folds(dealt, N_FOLDS, np.random.default_rng(random.randint(2**31 - 1)))
    n_steps = len(folds) * (1 + N_SHUFFLES * data.table.n_columns)
    rises = []
    with track_progress(
        [1] * n_steps, "Permutation importance", ["a ranker such as 'forest'"]
    ) as progress:

        def score(model: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
            progress.step()
            return -float(
                np.average(_squared_errors(model, X, np.asarray(y)), weights=sample_weight)
            )

        for train_rows, test_rows in folds:
            train, test = data.take_rows(train_rows), data.take_rows(test_rows)
            if not (train.target.varies and len(test_rows)):
                continue
            model = fit(train)
            X, y = model_inputs(model, test)
            if test.table.is_sparse and not hasattr(X, "columns"):
                X = test.table.dense("Permutation importance").values.T
            found = permutation_importance(
                model,
                X,
                y,
                scoring=score,
                n_repeats=N_SHUFFLES,
                random_state=random,
                sample_weight=test.weights,
            )
            rises.append(found.importances_mean)
    return np.mean(rises, axis=0) if rises else np.zeros(data.table.n_columns)


def _squared_errors(model: Any, X: Any, y: np.ndarray) -> np.ndarray:
    """Of numbers or of probabilities, which show far smaller effects than labels do."""
    if hasattr(model, "predict_proba"):
        return ((model.predict_proba(X) - (y[:, None] == model.classes_)) ** 2).sum(axis=1)
    if len(getattr(model, "classes_", ())):  # CatBoost's regressor has an empty list
        return model.predict(X) != y
    return (np.ravel(model.predict(X)) - y) ** 2
