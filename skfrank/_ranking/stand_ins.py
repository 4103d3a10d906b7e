"""One column for each group, so that any score can rank groups as it ranks columns.

A group's column is what the blend predicts from that group, for rows that it has not seen. So
columns that act together count together, and a hundred columns of noise are no better than one.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from skfrank._base import muted
from skfrank._folds.dealing import covering_folds
from skfrank._models.blend.parts import HeldOut, best_share, mixed
from skfrank._scores.grouping import Grouping
from skfrank._table import Dataset, frames

N_FOLDS = 3
MOST_TRAINED = 10_000  # rows of a fold

Folds = list[tuple[np.ndarray, np.ndarray]]


def one_column_each(data: Dataset, grouping: Grouping) -> Dataset:
    """The same rows, with a column for each group. A column that stands alone stays as it is."""
    folds, members = _deal(data.without_weightless_rows()), grouping.members()
    made, rows = {}, data.weighted_rows
    for group, columns in enumerate(members):
        if len(columns) > 1:
            made[group] = np.zeros(data.table.n_rows)
            made[group][rows] = _predict(data.take_columns(columns).take_rows(rows), folds)
    if not made:
        return data
    X = data.take_columns(grouping.first_columns).X
    if sparse.issparse(X):
        alone = np.delete(np.arange(len(members)), list(made))
        parts = [frames.take_columns(X, alone), np.column_stack(list(made.values()))]
        X = sparse.hstack(parts, format="csc")[:, np.argsort([*alone, *made])]
    else:
        X = frames.to_pandas(X).set_axis(data.table.names[grouping.first_columns], axis=1)
        has_many_classes = not data.is_numeric and data.classes.n_classes > 2
        for group, values in made.items():
            X.isetitem(group, pd.Categorical(values.astype(int)) if has_many_classes else values)
    with muted():  # the user's own columns have been warned of
        return data.with_X(X)


def _deal(data: Dataset) -> Folds:
    random = np.random.default_rng(0)
    folds = covering_folds(data, N_FOLDS, random)
    return [(random.permutation(train)[:MOST_TRAINED], test) for train, test in folds if len(train)]


def _predict(data: Dataset, folds: Folds) -> np.ndarray:
    """A number, the odds of the second class, or among more classes the one that it points to."""
    result, every = np.zeros(data.table.n_rows), np.arange(data.table.n_columns)
    if not folds or not data.target.varies:
        return result
    data = data.dense("Ranking a group").with_tamed_target()
    fits = [HeldOut(data, train, test, seed=0) for train, test in folds]
    by_ridge = np.hstack([fit.by_ridge(every) for fit in fits])
    by_trees = np.hstack([fit.by_trees(every) for fit in fits])
    rows = np.concatenate([test for _, test in folds])
    predicted = mixed(by_ridge, by_trees, best_share(data, rows, by_ridge, by_trees))

    # Predictions from noise tend to point the wrong way, which a score would take for a link.
    truth = data.target.as_numbers[rows][None]
    if not data.is_numeric:
        truth = truth == np.arange(len(predicted))[:, None]
    leanings = predicted - predicted.mean(axis=1, keepdims=True)
    if (leanings / (np.abs(truth).max() or 1) * truth).sum() > 0:
        result[rows] = leanings.argmax(axis=0) if len(predicted) > 2 else predicted[-1]
    return result
