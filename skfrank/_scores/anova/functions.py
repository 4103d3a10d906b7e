"""The public function `f_test`."""

import numpy as np

from skfrank._base import documented, public
from skfrank._base.types import CategoricalFeatures, ColumnLike, Columns, TableLike, TargetType
from skfrank._scores.run import score_table


@public
@documented()
def f_test(
    X: TableLike,
    y: ColumnLike,
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    adjust_for: Columns | None = None,
) -> np.ndarray:
    """How surely each column is related to the target, by one F-test for every kind of both.

    Numbers and categories get scores that compare, and many categories earn nothing by their
    number alone. The test sees differences of means and straight lines, not interactions. Time
    grows with the cells, or for a sparse matrix with the stored ones.

    Parameters
    ----------
    {X}
    {y}
    {target_type}
    {sample_weight}
        A whole number counts as that many copies of the row.
    {categorical_features}
    {n_jobs}
    adjust_for : list of names or positions, optional
        Covariates, such as age or batch. They are taken out of the target and of every other
        column, and score 0 themselves. For a number, it is then the partial F-test of least
        squares. Rows in which a covariate is missing are left out.

    Returns
    -------
    ndarray of shape (n_features,)
        -log10 of the p-value, so 2 is p = 0.01. It is finite even for a perfect column, and 0
        for one that cannot be tested, such as a constant or an identifier.

    Notes
    -----
    A number is its value, with the mean for a missing value; 5 missing values or more also count as
    a second, 0/1 column. A category is one-hot, with a missing value as one more value. Values with
    under 5 rows are pooled, and join the commonest if the pool is that small too. Under 50 rows,
    nothing is pooled and any missing value is marked. F comes from Pillai's trace between these
    columns and the target's.

    Without missing values or pooling, the p-values are those of `f_classif`, `f_regression` and a
    one-way analysis of variance. To test columns, read the `pvalues` of a `Ranking`, which also
    hold for skewed data, rare classes and weights.

    Examples
    --------
    >>> from skfrank import f_test
    >>> X = [[1, "a"], [2, "b"], [3, "a"], [4, "b"], [5, "a"], [6, "b"]]
    >>> f_test(X, [1.1, 1.9, 3.2, 3.8, 5.1, 6.0]).round(2)
    array([4.84, 0.18])
    """
    return score_table("f_test", **locals())
