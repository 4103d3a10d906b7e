"""The public functions `relieff` and `multisurf`."""

import numpy as np

from skfrank._base import documented, public
from skfrank._base.types import CategoricalFeatures, ColumnLike, Seed, TableLike, TargetType
from skfrank._scores.run import score_table

_COMMON = """{X}
        A sparse matrix is made dense, unless that is too large.
    {y}
    {target_type}
    {sample_weight}
        It weighs the row as a reference and in ReliefF's class sizes, but not as a neighbour.
    {categorical_features}
    {n_jobs}"""


@public
@documented(common=_COMMON)
def relieff(
    X: TableLike,
    y: ColumnLike,
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    n_neighbors: int = 10,
    n_samples: int | None = None,
    rows: ColumnLike | None = None,
    random_state: Seed = 0,
) -> np.ndarray:
    """Score columns by how well they tell each row from its nearest rows of other classes.

    ReliefF takes, for each reference row, its nearest rows in every class. A column loses its
    mean diff to those of the same class, and gains its mean diff to the others, weighted by their
    classes' sizes. Since nearness depends on all columns, it sees columns that only matter
    together. Rows tied with the last neighbour share the remaining places, so row order never
    matters. Time grows with references x rows x columns, and memory with the table.

    For a numeric target it is RReliefF. Each reference takes its nearest rows of all, and one
    whose target differs by a share dy of the range counts as dy of another class and 1 - dy of
    the same.

    Parameters
    ----------
    {common}
    n_neighbors : int, default=10
        Neighbours in each class, or for a numeric target in all. A smaller class gives all
        its rows.
    n_samples : int, optional
        Draw this many reference rows, without replacement. By default, or if there are no more
        rows than this, every row is a reference. Neighbours always come from all rows.
    rows : array-like of int, optional
        The positions of the reference rows, in place of `n_samples`. A repeat counts again.
    random_state : int, RandomState or None, default=0
        Seeds the draw of `n_samples`.

    Returns
    -------
    ndarray of shape (n_features,)
        Scores from -1 to 1; higher is better. An empty column scores 0, and so does a constant
        one without missing values.

    See Also
    --------
    multisurf : The same idea, with no number of neighbours to choose.

    Notes
    -----
    The diff of two numbers is their distance as a share of the column's range, and of two
    categories 1 if they differ. Beside a missing value it is ``1 - 1/V`` for one of V categories,
    and for a number its distance to the farther end of the range (1 if both are missing), as in
    Weka. The distance between two rows is the sum of their diffs.

    References
    ----------
    I. Kononenko, "Estimating attributes: analysis and extensions of RELIEF", ECML 1994.

    M. Robnik-Šikonja and I. Kononenko, "An adaptation of Relief for attribute estimation in
    regression", ICML 1997.

    Examples
    --------
    The class is the exclusive or of the first two columns:

    >>> from skfrank import relieff
    >>> X = [[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    >>> y = [a ^ b for a, b, c in X]
    >>> relieff(X, y, n_neighbors=1).tolist()
    [0.5, 0.5, -1.0]
    """
    return score_table("relieff", **locals())


@public
@documented(common=_COMMON)
def multisurf(
    X: TableLike,
    y: ColumnLike,
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
) -> np.ndarray:
    """Score columns as Relief does, with a neighbourhood that each row sets for itself.

    In MultiSURF, a row is near a reference if their distance is below the reference's mean
    distance to all other rows, less half the (population) standard deviation of those distances.
    A column loses its mean diff to the near rows of the same class, and gains its mean diff to
    the near rows of all other classes together; an empty set adds nothing. The score is the mean
    over all rows as references. Diffs and distances are those of `relieff`. Time grows with
    rows x rows x columns, and memory with the table. A numeric target is cut into at most 5 bins
    of equal frequency.

    Parameters
    ----------
    {common}

    Returns
    -------
    ndarray of shape (n_features,)
        Scores from -1 to 1; higher is better. An empty column scores 0, and so does a constant
        one without missing values.

    See Also
    --------
    relieff : A fixed number of neighbours in each class, and quicker.

    References
    ----------
    R. J. Urbanowicz, R. S. Olson, P. Schmitt, M. Meeker and J. H. Moore, "Benchmarking
    relief-based feature selection methods for bioinformatics data mining", Journal of Biomedical
    Informatics 85, 2018.

    Examples
    --------
    The class is the exclusive or of the first two columns:

    >>> from skfrank import multisurf
    >>> X = [[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    >>> y = [a ^ b for a, b, c in X]
    >>> multisurf(X, y).tolist()
    [0.5, 0.5, -1.0]
    """
    return score_table("multisurf", **locals())
