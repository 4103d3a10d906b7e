"""The public function `forward`."""

import numpy as np

from skfrank._base import documented, public
from skfrank._base.types import CategoricalFeatures, ColumnLike, TableLike, TargetType
from skfrank._scores.run import score_table


@public
@documented()
def forward(
    X: TableLike,
    y: ColumnLike,
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    n_ranked: int | None = None,
) -> np.ndarray:
    """Forward selection for a ridge model, by its exact leave-one-out error.

    Each pick is the column that lowers the squared error most, given the earlier picks
    (Pahikkala, Airola and Salakoski 2010). Classes are one 0/1 output each. It sees slopes, bends,
    categories and missing values, and passes over what is redundant. It misses pure interactions.

    Parameters
    ----------
    {X}
        A sparse matrix is made dense, unless that is too large.
    {y}
    {target_type}
    {sample_weight}
        It weighs the row's squared error. A row is left out whole, whatever its weight.
    {categorical_features}
    {n_jobs}
    n_ranked : int, optional
        Pick this many columns. By default, picks stop once five in a row gain no more than luck
        would. The rest follow by `f_test`.

    Returns
    -------
    ndarray of shape (n_features,)
        Only an order: n_features - 1 for the first pick, down to 0. Constant columns go last.

    Notes
    -----
    A number enters the model as its rank and the square of that, with a mark for its missing
    values; for a numeric target, also as its value. A category is one-hot, with a missing value as
    one more value. Its rare values, and all past the 50 commonest, are pooled. Constants,
    identifiers and copies of a pick are never picked.

    Examples
    --------
    The second column copies the first, so the third overtakes it.

    >>> from skfrank import forward
    >>> X = [[a, a, b] for a in range(5) for b in range(5)]
    >>> forward(X, [1.5 * a + b for a, _, b in X])
    array([2., 0., 1.])
    """
    return score_table("forward", **locals())
