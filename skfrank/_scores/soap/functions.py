"""The public functions `soap` and `label_changes`."""

from dataclasses import replace
from typing import Literal

import numpy as np

from skfrank._base import documented, public
from skfrank._base.types import CategoricalFeatures, ColumnLike, TableLike, TargetType
from skfrank._scores.registry import RANKERS
from skfrank._scores.run import prepare, score_table
from skfrank._scores.soap.scores import count_label_changes
from skfrank._table import encode_dataset

_PARAMETERS = """Parameters
    ----------
    {X}
        Categories are taken in their declared order, otherwise sorted, and the order matters.
    {y} Numbers are cut into at most 5 bins of equal frequency.
    {target_type}
    sample_weight : None
        Label changes have no weighted form, so anything else is an error.
    {categorical_features}
    {n_jobs}
    ties : {"commonest", "first"}, default="commonest"
        Which class stands for a group of equal values where classes tie: the one that is
        commoner in the whole table, or the first, as in Ruiz et al. (2005). Under "first",
        renaming the classes can change the result."""


@public
@documented(parameters=_PARAMETERS)
def label_changes(
    X: TableLike,
    y: ColumnLike,
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    ties: Literal["commonest", "first"] = "commonest",
) -> np.ndarray:
    """How often the class changes when the rows are sorted by each column.

    Equal values count their worst order. Lower is better, so rank with `soap` instead.

    {parameters}

    Returns
    -------
    ndarray of shape (n_features,)

    Examples
    --------
    >>> from skfrank import label_changes
    >>> label_changes([[1, 1], [2, 3], [3, 2], [4, 4]], [0, 0, 1, 1])
    array([1., 3.])
    """
    data = encode_dataset(
        X, y, categorical_features, target_type=target_type, sample_weight=sample_weight
    )
    data = prepare(replace(RANKERS["soap"], name="label_changes"), data)
    return count_label_changes(data.table, data.classes, n_jobs, ties)


@public
@documented(parameters=_PARAMETERS)
def soap(
    X: TableLike,
    y: ColumnLike,
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    ties: Literal["commonest", "first"] = "commonest",
) -> np.ndarray:
    """Selection of attributes by projection: the share of label changes that a column saves.

    {parameters}

    Returns
    -------
    ndarray of shape (n_features,)
        1 - `label_changes` / (those of a constant column). Higher is better, a constant column
        scores 0, and a useless one can fall below 0.

    Examples
    --------
    >>> from skfrank import soap
    >>> soap([[1, 1], [2, 3], [3, 2], [4, 4]], [0, 0, 1, 1]).round(2)
    array([0.67, 0.  ])
    """
    return score_table("soap", **locals())
