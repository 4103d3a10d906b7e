"""Ranking by a model: what it costs to shuffle a column, or a group, in rows that are new to it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from skfrank._folds.dealing import shuffled_folds
from skfrank._models.coercion import model_inputs
from skfrank._models.concordance import concordance
from skfrank._runtime.progress import track_progress
from skfrank._table import Dataset, frames
from skfrank._table.survival import is_structured

N_FOLDS = 3
N_SHUFFLES = 2  # of each column in each fold
_LABEL = "Permutation importance"


def permutation_scores(
    fit: Callable[[Dataset], Any], data: Dataset, groups: list[np.ndarray], seed: Any
) -> np.ndarray:
    """`rises_in_error`, where each row is held out once. `fit` gives a model.

    A wide group of noise sways the model far more than one column does, either way. So where there
    are wide groups, each score is less its standard error.
    """
    data, random = data.without_weightless_rows().with_plain_labels(), check_random_state(seed)
    # Groups of rows stay whole, unless there are too few of them to fill the folds.
    dealt = data if data.units.max() + 1 >= N_FOLDS else replace(data, groups=None)
    folds = shuffled_folds(dealt, N_FOLDS, np.random.default_rng(random.randint(2**31 - 1)))
    rises = []
    with track_progress([1] * len(folds), _LABEL, ["a ranker such as 'forest'"]) as progress:
        for train_rows, test_rows in folds:
            train, test = data.take_rows(train_rows), data.take_rows(test_rows)
            if train.target.varies and len(test_rows):
                model = fit(train)
                X, y = model_inputs(model, test)
                shuffles = [random.permutation(len(test_rows)) for _ in range(N_SHUFFLES)]
                rises.append(rises_in_error(model, X, y, test.weights, groups, shuffles))
            progress.step()
    if not rises:
        return np.zeros(len(groups))
    means, errors = np.mean(rises, axis=0)
    return means - errors / np.sqrt(len(rises)) if max(map(len, groups)) > 1 else means


def rises_in_error(
    model: Any,
    X: Any,
    y: Any,
    weights: np.ndarray | None,
    groups: list[np.ndarray],
    shuffles: list[np.ndarray],
) -> np.ndarray:
    """(2, groups): the mean rise in squared error when one is shuffled, and its standard error."""
    X, y = frames.to_pandas(X) if frames.is_frame(X) else X, np.asarray(y)
    shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    before, found = _errors(model, X, y, shares), np.zeros((2, len(groups)))
    with track_progress([1] * len(groups), _LABEL) as progress:
        for place, columns in enumerate(groups):
            if len(columns):
                after = [
                    _errors(model, _shuffled(X, columns, rows), y, shares) for rows in shuffles
                ]
                rises = np.mean(np.subtract(after, before, dtype=float), axis=0)
                found[:, place] = shares @ rises, np.linalg.norm(shares * (rises - shares @ rises))
            progress.step()
    return found


def _shuffled(X: Any, columns: np.ndarray, rows: np.ndarray) -> Any:
    if sparse.issparse(X):
        cells = X.tocoo(copy=True)
        is_moved = np.isin(cells.col, columns)
        cells.row[is_moved] = np.argsort(rows)[cells.row[is_moved]]
        return cells.tocsr()
    if isinstance(X, np.ndarray):
        X = X.copy()
        X[:, columns] = X[np.ix_(rows, columns)]
        return X
    X = X.copy(deep=False)
    for column in columns.tolist():
        X.isetitem(column, X.iloc[rows, column].set_axis(X.index))
    return X


def _errors(model: Any, X: Any, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row's, squared. Those of probabilities show far smaller effects than labels do."""
    if is_structured(y):  # a risk has no scale, so all rows share the pairs that it gets wrong
        return np.full(len(y), 1 - np.nan_to_num(concordance(model, X, y, weights)))
    if hasattr(model, "predict_proba"):
        return ((model.predict_proba(X) - (y[:, None] == model.classes_)) ** 2).sum(axis=1)
    if len(getattr(model, "classes_", ())):  # CatBoost's regressor has an empty list
        return model.predict(X) != y
    return (np.ravel(model.predict(X)) - y) ** 2
