"""The public functions of the five contingency scores."""

from typing import Literal

import numpy as np

from skfrank._base import documented, public
from skfrank._base.types import Bins, CategoricalFeatures, ColumnLike, TableLike, TargetType
from skfrank._scores.run import score_table

_PARAMETERS = """Parameters
    ----------
    {X}
    {y} Numbers are cut into at most 5 bins of equal frequency.
    {target_type}
    {sample_weight}
        A whole number counts as that many copies of the row.
    {categorical_features}
    {n_jobs}
    bins : "mdl" or int, default="mdl"
        How numeric columns are cut: by Fayyad and Irani's rule, under which a column without
        an accepted cut scores 0, or into at most this many bins of equal frequency.
    gaps : "spread" or "value", default="spread"
        "spread" shares the rows with a missing value among the column's values in proportion, so
        missing values only lower a score. "value" counts a missing value as one more value, which
        finds a column whose missing values tell the class.

    Returns
    -------
    ndarray of shape (n_features,)
        Higher is better."""


@public
@documented(parameters=_PARAMETERS)
def chi_squared(
    X: TableLike,
    y: ColumnLike,
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    bins: Bins = "mdl",
    gaps: Literal["spread", "value"] = "spread",
) -> np.ndarray:
    """Pearson's chi-squared statistic of each column against the class.

    {parameters}

    Examples
    --------
    >>> from skfrank import chi_squared
    >>> chi_squared([["a", "u"], ["a", "v"], ["b", "u"], ["b", "v"]], [0, 0, 1, 1])
    array([4., 0.])
    """
    return score_table("chi_squared", **locals())


@public
@documented(parameters=_PARAMETERS)
def info_gain(
    X: TableLike,
    y: ColumnLike,
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    bins: Bins = "mdl",
    gaps: Literal["spread", "value"] = "spread",
) -> np.ndarray:
    """The information that each column gives about the class, in bits.

    {parameters}

    Examples
    --------
    >>> from skfrank import info_gain
    >>> info_gain([["a", "u"], ["a", "v"], ["b", "u"], ["b", "v"]], [0, 0, 1, 1])
    array([1., 0.])
    """
    return score_table("info_gain", **locals())


@public
@documented(parameters=_PARAMETERS)
def gain_ratio(
    X: TableLike,
    y: ColumnLike,
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    bins: Bins = "mdl",
    gaps: Literal["spread", "value"] = "spread",
) -> np.ndarray:
    """Information gain over the column's own entropy, which curbs many-valued columns.

    {parameters}

    Examples
    --------
    >>> from skfrank import gain_ratio
    >>> gain_ratio([["a", "u"], ["a", "v"], ["b", "u"], ["b", "v"]], [0, 0, 1, 1])
    array([1., 0.])
    """
    return score_table("gain_ratio", **locals())


@public
@documented(parameters=_PARAMETERS)
def symmetrical_uncertainty(
    X: TableLike,
    y: ColumnLike,
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    bins: Bins = "mdl",
    gaps: Literal["spread", "value"] = "spread",
) -> np.ndarray:
    """Information gain over the mean of the column's and the class's entropy, from 0 to 1.

    {parameters}

    Examples
    --------
    >>> from skfrank import symmetrical_uncertainty
    >>> symmetrical_uncertainty([["a", "u"], ["a", "v"], ["b", "u"], ["b", "v"]], [0, 0, 1, 1])
    array([1., 0.])
    """
    return score_table("symmetrical_uncertainty", **locals())


@public
@documented(parameters=_PARAMETERS)
def gini_gain(
    X: TableLike,
    y: ColumnLike,
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    bins: Bins = "mdl",
    gaps: Literal["spread", "value"] = "spread",
) -> np.ndarray:
    """The drop in the Gini impurity of the class once a column is known.

    {parameters}

    Examples
    --------
    >>> from skfrank import gini_gain
    >>> gini_gain([["a", "u"], ["a", "v"], ["b", "u"], ["b", "v"]], [0, 0, 1, 1])
    array([0.5, 0. ])
    """
    return score_table("gini_gain", **locals())
