"""How much a selection changes from fold to fold."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from skfrank._base import VersionedPickle, check_count, documented, public, warn
from skfrank._base.types import (
    CV,
    CategoricalFeatures,
    ColumnLike,
    Estimator,
    Seed,
    TableLike,
    TargetType,
    Time,
)
from skfrank._display import plots
from skfrank._display.html import notebook_table
from skfrank._folds import Fold, deal_folds, examine_rows
from skfrank._ranking.adapters import EstimatorRanker
from skfrank._ranking.inputs import encode_for
from skfrank._ranking.provenance import for_reranking
from skfrank._runtime.progress import run_tasks
from skfrank._scores.request import RankRequest
from skfrank._selection.resampling import advice_for, check_selector, select_on_rows
from skfrank._table import Dataset

N_SHUFFLES = 3


def nogueira(chosen: np.ndarray) -> float:
    """The stability index of Nogueira et al. (2018), from bools (folds, columns)."""
    share = chosen.mean()
    if share in (0, 1):
        return np.nan
    return float(1 - chosen.var(axis=0, ddof=1).mean() / (share * (1 - share)))


@dataclass(eq=False, repr=False)
class Stability(VersionedPickle):
    """What `selection_stability` found.

    Attributes
    ----------
    counts : pandas.Series
        In how many folds each column was chosen, by name, in the table's order.
    index : float
        Nogueira's index: 1 if every fold chose the same, about 0 for choices at random.
    shuffled_index : float
        Its mean over three shuffles of the target. Folds share most of their rows, so even
        noise is chosen steadily: only the part of `index` above this speaks of the target.
    n_folds : int

    Examples
    --------
    >>> from skfrank import InfoGainSelector, selection_stability
    >>> from skfrank.datasets import load_voting
    >>> found = selection_stability(InfoGainSelector(3), *load_voting())
    >>> found.index > found.shuffled_index
    True
    """

    _names: np.ndarray
    _counts: np.ndarray
    index: float
    shuffled_index: float
    n_folds: int

    @property
    def counts(self) -> pd.Series:
        return pd.Series(self._counts, pd.Index(self._names, name="feature"), name="folds")

    def _chosen(self) -> pd.Series:
        return self.counts[self._counts > 0].sort_values(ascending=False, kind="stable")

    def _heading(self) -> str:
        return f"Stability {self.index:.2f} ({self.shuffled_index:.2f} with the target shuffled)"

    def plot(self, ax: Any = None, *, n_features: int = 30) -> Any:
        """Draw how often the `n_features` steadiest columns were chosen, and return the axes."""
        chosen, label = self._chosen(), f"folds that chose it, of {self.n_folds}"
        ax = plots.bars(
            ax,
            list(chosen.index),
            chosen.to_numpy(),
            label,
            self._heading(),
            check_count("n_features", n_features),
        )
        ax.set_xlim(0, self.n_folds)
        ax.xaxis.get_major_locator().set_params(integer=True)
        return ax

    def __repr__(self) -> str:
        table = self._chosen().rename_axis(None).to_string(max_rows=40)
        return f"{self._heading()}; times chosen in {self.n_folds} folds:\n{table}"

    def _repr_html_(self) -> str:
        return notebook_table(f"{self._heading()}, {self.n_folds} folds", self._chosen().to_frame())


def _choose(
    selector: Any, data: Dataset, request: RankRequest, fold: Fold, seed: Any, quiet: bool
) -> np.ndarray | None:
    return select_on_rows(selector, data, request, fold.train(data.table.n_rows), seed, quiet)


@public
@documented()
def selection_stability(
    selector: Estimator,
    X: TableLike,
    y: ColumnLike,
    *,
    cv: CV = 10,
    time: Time = None,
    groups: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    target_type: TargetType = "auto",
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> Stability:
    """Fit a selector on each training fold, and see how much its choices agree.

    Parameters
    ----------
    selector : selector or FilteredLearner
        Any estimator with `get_support`. It is cloned for each fold.
    {X}
    {y}
    cv : None, int, splitter or (train, test) pairs, default=10
        As in `AURCScorer`. A fold whose target is constant is left out.
    {time}
    {groups}
    {sample_weight}
    {target_type}
    {categorical_features}
    n_jobs : int, optional
        joblib workers, which take a fold each.
    random_state : int, RandomState or None, default=0
        Shuffles the target, and seeds whatever has no seed of its own.

    Returns
    -------
    Stability

    Examples
    --------
    >>> from skfrank import ReliefFSelector, selection_stability
    >>> from skfrank.datasets import load_voting
    >>> int(selection_stability(ReliefFSelector(3), *load_voting()).counts["physician-fee-freeze"])
    10
    """
    method = for_reranking(check_selector(selector, random_state))
    assert isinstance(method, EstimatorRanker)
    data, request = encode_for(
        [method],
        [] if method.model is None else [method.model],
        X,
        y,
        categorical_features=categorical_features,
        target_type=target_type,
        groups=groups,
        sample_weight=sample_weight,
        for_folds=True,
    )
    data, request = examine_rows(data, request, time, cv)
    folds, random = deal_folds(data, cv, random_state), check_random_state(random_state)
    shuffles = [random.permutation(data.table.n_rows) for _ in range(N_SHUFFLES)]
    versions = [data, *(replace(data, target=data.target.take_rows(rows)) for rows in shuffles)]
    masks = run_tasks(
        _choose,
        # Nothing passes a threshold on a shuffled target, and that is no news.
        [
            (method.estimator, each, request, fold, random_state, each is not data)
            for each in versions
            for fold in folds
        ],
        n_jobs=n_jobs,
        label="The stability",
        advice=advice_for(method, n_jobs, "cv", "fewer folds in {}"),
    )
    real, *shuffled = (
        np.array([mask for mask in masks[first : first + len(folds)] if mask is not None])
        for first in range(0, len(masks), len(folds))
    )
    if len(real) < 2:
        raise ValueError("Stability needs at least 2 folds in which the target varies. Raise cv.")
    if np.isnan(index := nogueira(real)):
        warn("Every fold keeps all columns, or none, so the stability index is undefined (NaN).")
    chance = pd.Series(
        [nogueira(masks) for masks in shuffled if len(masks) > 1], dtype=float
    ).mean()
    return Stability(data.table.names, real.sum(axis=0), index, float(chance), len(real))
