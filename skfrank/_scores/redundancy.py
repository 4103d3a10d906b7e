"""Greedy rankers that pass over a column when those already picked say the same."""

from functools import partial
from typing import Any

import numpy as np

from skfrank._base import NOISE, check_count, documented, public, suggestion
from skfrank._runtime.progress import track_progress
from skfrank._runtime.threads import more_cores
from skfrank._scores.binning import check_bins
from skfrank._scores.entropies import BinnedColumns
from skfrank._scores.ordering import best_first, order_scores
from skfrank._scores.running import Scores, score_table
from skfrank._table import Dataset

_ZERO = 1e-13  # what rounding leaves of a sum of entropies that is 0

_PARAMETERS = """Parameters
    ----------
    {X}
        A gap is one more value. A sparse matrix is made dense, unless that is too large.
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

    Returns
    -------
    ndarray of shape (n_features,)
        Only an order: n_features - 1 for the first pick, down to 0. Constant columns go last."""


def _highest(merit: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The columns that tie for the highest merit, in their order."""
    best = merit[among].max()
    return among[merit[among] >= best - NOISE * max(1.0, abs(best))]


def score_redundancy(
    method: str,
    data: Dataset,
    *,
    n_jobs: int | None = None,
    bins: Any = 5,
    n_ranked: int | None = None,
) -> Scores:
    """The pick order of "mrmr", "jmi" or "cmim"."""
    table, target = data.table, data.classes
    limit = table.n_columns if n_ranked is None else check_count("n_ranked", n_ranked)
    binned = BinnedColumns(table.dense(method), target, data.weights, check_bins(bins), n_jobs)
    every = np.arange(table.n_columns, dtype=np.int64)
    class_entropy = binned.class_entropy
    alone = binned.entropies(every, np.zeros(table.n_rows, np.int64))
    relevance = alone + class_entropy - binned.entropies(every, target.codes)
    relevance[relevance < _ZERO] = 0.0

    left = every[binned.sizes > 1]
    picks: list[int] = []
    merit = relevance.copy()
    running = np.full(table.n_columns, np.inf if method == "cmim" else 0.0)
    overlap = np.zeros(table.n_columns)  # with the picks; of tied columns the least goes first
    work_left = range(len(left), max(len(left) - limit, 0), -1)
    advice = [
        suggestion("n_ranked", phrase="a small {}, to pick only the first few columns"),
        more_cores(n_jobs),
    ]
    with track_progress(work_left, f"Ranking by {method}", advice) as progress:
        for remaining in work_left:
            pick = int(_highest(-overlap, among=_highest(merit, among=left))[0])
            picks.append(pick)
            left = left[left != pick]
            if remaining == work_left[-1]:
                break
            pair = binned.entropies(left, binned.codes[pick])
            if method == "mrmr":
                running[left] += alone[left] + alone[pick] - pair
                overlap = running / len(picks)
                merit = relevance - overlap
            else:
                overlap[left[2 * pair - alone[left] - alone[pick] < NOISE]] = 1  # a copy
                with_class = binned.codes[pick].astype(np.int64) * target.n_classes + target.codes
                together = pair + class_entropy - binned.entropies(left, with_class)
                if method == "jmi":
                    running[left] += together
                else:
                    running[left] = np.minimum(running[left], together - relevance[pick])
                merit = running
            progress.step()
    flat = every[binned.sizes == 1]
    empty_last = flat[np.argsort(np.isin(flat, table.empty_columns()), kind="stable")]
    order = np.array([*picks, *left[best_first(relevance[left])], *empty_last])
    return Scores(order_scores(order, table.n_columns) - 1)


score_mrmr = partial(score_redundancy, "mrmr")
score_jmi = partial(score_redundancy, "jmi")
score_cmim = partial(score_redundancy, "cmim")


@public
@documented(parameters=_PARAMETERS)
def mrmr(
    X: Any,
    y: Any,
    *,
    target_type: str = "auto",
    sample_weight: Any = None,
    categorical_features: Any = "from_dtype",
    n_jobs: int | None = None,
    bins: int | str = 5,
    n_ranked: int | None = None,
) -> np.ndarray:
    """Minimum redundancy, maximum relevance (Peng et al. 2005), in its difference form.

    Each pick has the most information about the class, less its mean information about the
    earlier picks.

    {parameters}

    Examples
    --------
    The second column copies the first, so the third overtakes it.

    >>> from skfrank import mrmr
    >>> mrmr([[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]], ["a", "b", "c", "d"])
    array([2., 0., 1.])
    """
    return score_table(
        "mrmr",
        X,
        y,
        target_type=target_type,
        sample_weight=sample_weight,
        categorical_features=categorical_features,
        n_jobs=n_jobs,
        bins=bins,
        n_ranked=n_ranked,
    )


@public
@documented(parameters=_PARAMETERS)
def jmi(
    X: Any,
    y: Any,
    *,
    target_type: str = "auto",
    sample_weight: Any = None,
    categorical_features: Any = "from_dtype",
    n_jobs: int | None = None,
    bins: int | str = 5,
    n_ranked: int | None = None,
) -> np.ndarray:
    """Joint mutual information (Yang and Moody 1999).

    Each pick has the most information about the class when paired with an earlier pick,
    summed over those picks.

    {parameters}

    Examples
    --------
    The second column copies the first, so the third overtakes it.

    >>> from skfrank import jmi
    >>> jmi([[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]], ["a", "b", "c", "d"])
    array([2., 0., 1.])
    """
    return score_table(
        "jmi",
        X,
        y,
        target_type=target_type,
        sample_weight=sample_weight,
        categorical_features=categorical_features,
        n_jobs=n_jobs,
        bins=bins,
        n_ranked=n_ranked,
    )


@public
@documented(parameters=_PARAMETERS)
def cmim(
    X: Any,
    y: Any,
    *,
    target_type: str = "auto",
    sample_weight: Any = None,
    categorical_features: Any = "from_dtype",
    n_jobs: int | None = None,
    bins: int | str = 5,
    n_ranked: int | None = None,
) -> np.ndarray:
    """Conditional mutual information maximisation (Fleuret 2004).

    Each pick adds the most information about the class to the earlier pick to which it adds
    least.

    {parameters}

    Examples
    --------
    The second column copies the first, so the third overtakes it.

    >>> from skfrank import cmim
    >>> cmim([[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]], ["a", "b", "c", "d"])
    array([2., 0., 1.])
    """
    return score_table(
        "cmim",
        X,
        y,
        target_type=target_type,
        sample_weight=sample_weight,
        categorical_features=categorical_features,
        n_jobs=n_jobs,
        bins=bins,
        n_ranked=n_ranked,
    )
