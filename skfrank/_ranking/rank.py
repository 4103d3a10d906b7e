"""`rank_features`: any ranker in, a `Ranking` out."""

from typing import Any

from skfrank._base import documented, public
from skfrank._base.types import (
    CategoricalFeatures,
    ColumnGroups,
    ColumnLike,
    Columns,
    RankerLike,
    Seed,
    TableLike,
    TargetType,
)
from skfrank._ranking.coercion import as_ranker
from skfrank._ranking.inputs import encode_for
from skfrank._ranking.provenance import for_users
from skfrank._ranking.result import Ranking
from skfrank._scores.grouping import GroupOptions


@public
@documented()
def rank_features(
    X: TableLike,
    y: ColumnLike,
    ranker: RankerLike = "forward",
    *,
    target_type: TargetType = "auto",
    sample_weight: ColumnLike | None = None,
    always_keep: Columns | None = None,
    column_groups: ColumnGroups | None = None,
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    random_state: Seed = 0,
    **ranker_params: Any,
) -> Ranking:
    """Rank the columns of a table by what they say about the target.

    Parameters
    ----------
    {X}
    {y}
    ranker : default="forward"
        The name of a score function, "random", "ridge", "logistic", "forest" or "boosting"; any
        `f(X, y)` that returns scores, (scores, p-values), (name, score) pairs or names in order;
        an estimator; a `FilteredLearner`; a `Ranking`; or a fixed order of columns. A
        `FrozenEstimator` or a `Booster` scores by what shuffling a column costs it on these rows,
        which should be new to it. Any other fitted estimator gives its old importances.
    {target_type}
    {sample_weight}
    {always_keep}
    {column_groups}
    {categorical_features}
    {n_jobs}
    {random_state}
    **ranker_params
        The ranker's own options.

    Returns
    -------
    Ranking

    See Also
    --------
    SelectBestN : The same as a step of a Pipeline, which ranks inside each fold.
    AURCScorer : Judges a ranking.

    Examples
    --------
    >>> from skfrank import rank_features
    >>> from skfrank.datasets import load_glass2
    >>> rank_features(*load_glass2(), "soap").top(3)
    ['RI', 'Ca', 'Al']
    """
    method = as_ranker(ranker, ranker_params, n_jobs=n_jobs, random_state=random_state)
    data, request = encode_for(
        [method],
        [],
        X,
        y,
        categorical_features=categorical_features,
        target_type=target_type,
        groups=None,
        sample_weight=sample_weight,
        for_folds=False,
        always_keep=always_keep,
        grouped=GroupOptions(column_groups),
    )
    return Ranking(for_users(method.rank(data, request), method, data))
