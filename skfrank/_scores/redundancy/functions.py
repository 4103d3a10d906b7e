"""The public functions `mrmr`, `jmi` and `cmim`."""

import numpy as np

from skfrank._base import documented, public
from skfrank._base.types import Bins, CategoricalFeatures, ColumnLike, TableLike, TargetType
from skfrank._scores.run import score_table

_SECTIONS = """Parameters
    ----------
    {X}
        A missing value is one more value. A sparse matrix is made dense, unless that is too large.
    {y} Numbers are cut into at most 5 bins of equal frequency.
    {target_type}
    {sample_weight}
        A whole number counts as that many copies of the row.
    {categorical_features}
    {n_jobs}
    bins : int or "mdl", default=5
        The most bins of equal frequency for a numeric column, or Fayyad and Irani's rule.
    n_ranked : int, optional
        Pick only this many columns greedily. The rest follow by their own information gain.
        Ordering all columns takes time in step with the square of their number.

    Returns
    -------
    ndarray of shape (n_features,)
        Only an order: n_features - 1 for the first pick, down to 0. Constant columns go last.

    Examples
    --------
    The second column copies the first, so the third overtakes it.

    >>> from skfrank import {name}
    >>> {name}([[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]], ["a", "b", "c", "d"])
    array([2., 0., 1.])"""


@public
@documented(sections=_SECTIONS, name="mrmr")
def mrmr(
    X: TableLike,
    y: ColumnLike,
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    bins: Bins = 5,
    n_ranked: int | None = None,
) -> np.ndarray:
    """Minimum redundancy, maximum relevance (Peng et al. 2005), in its difference form.

    Each pick has the most information about the class, less its mean information about the
    earlier picks.

    {sections}
    """
    return score_table("mrmr", **locals())


@public
@documented(sections=_SECTIONS, name="jmi")
def jmi(
    X: TableLike,
    y: ColumnLike,
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    bins: Bins = 5,
    n_ranked: int | None = None,
) -> np.ndarray:
    """Joint mutual information (Yang and Moody 1999).

    Each pick has the most information about the class when paired with an earlier pick,
    summed over those picks.

    {sections}
    """
    return score_table("jmi", **locals())


@public
@documented(sections=_SECTIONS, name="cmim")
def cmim(
    X: TableLike,
    y: ColumnLike,
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    bins: Bins = 5,
    n_ranked: int | None = None,
) -> np.ndarray:
    """Conditional mutual information maximisation (Fleuret 2004).

    Each pick adds the most information about the class to the earlier pick to which it adds
    least.

    {sections}
    """
    return score_table("cmim", **locals())
