"""The public functions of the five contingency scores."""

from typing import Literal

import numpy as np

from skfrank._base import documented, public
from skfrank._base.types import Bins, CategoricalFeatures, ColumnLike, TableLike, TargetType
from skfrank._scores.run import score_table

_SECTIONS = """Parameters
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
        Higher is better.

    Examples
    --------
    >>> from skfrank import {name}
    >>> {name}([["a", "u"], ["a", "v"], ["b", "u"], ["b", "v"]], [0, 0, 1, 1])
    array({scores})"""


@public
@documented(sections=_SECTIONS, name="chi_squared", scores="[4., 0.]")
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

    {sections}
    """
    return score_table("chi_squared", **locals())


@public
@documented(sections=_SECTIONS, name="info_gain", scores="[1., 0.]")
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

    {sections}
    """
    return score_table("info_gain", **locals())


@public
@documented(sections=_SECTIONS, name="gain_ratio", scores="[1., 0.]")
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

    {sections}
    """
    return score_table("gain_ratio", **locals())


@public
@documented(sections=_SECTIONS, name="symmetrical_uncertainty", scores="[1., 0.]")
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

    {sections}
    """
    return score_table("symmetrical_uncertainty", **locals())


@public
@documented(sections=_SECTIONS, name="gini_gain", scores="[0.5, 0. ]")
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

    {sections}
    """
    return score_table("gini_gain", **locals())
