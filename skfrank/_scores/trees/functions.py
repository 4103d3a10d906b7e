"""The public function `tree_gain`."""

import numpy as np

from skfrank._base import documented, public
from skfrank._base.types import CategoricalFeatures, ColumnLike, Seed, TableLike, TargetType
from skfrank._scores.run import score_table


@public
@documented()
def tree_gain(
    X: TableLike,
    y: ColumnLike,
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    n_ranked: int | None = None,
    random_state: Seed = 0,
) -> np.ndarray:
    """Recursive elimination by the split gains of boosted trees.

    It fits small boosted trees, drops the columns whose splits gain least, and fits again. Each
    split is also judged on rows that its tree did not see, so many values earn nothing by their
    number. It sees interactions, and passes over copies.

    Parameters
    ----------
    {X}
        A sparse matrix is made dense, unless that is too large.
    {y}
    {target_type}
    {sample_weight}
        It weighs the row's loss.
    {categorical_features}
    {n_jobs}
    n_ranked : int, optional
        The last 12 columns leave one at a time, and the others in batches. A larger number orders
        that many one at a time, which takes longer.
    random_state : int, RandomState or None, default=0
        Draws each tree's rows and columns.

    Returns
    -------
    ndarray of shape (n_features,)
        Only an order: n_features - 1 for the best, down to 0. Copies of an earlier column, likely
        identifiers and constants go last.

    Examples
    --------
    The class is the exclusive or of the last two columns.

    >>> import numpy as np
    >>> from skfrank import tree_gain
    >>> X = np.random.default_rng(0).normal(size=(300, 8))
    >>> np.flatnonzero(tree_gain(X, X[:, 6] * X[:, 7] > 0) >= 6).tolist()
    [6, 7]
    """
    return score_table("tree_gain", **locals())
