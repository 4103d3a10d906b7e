"""Selectors that keep a given number of columns."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np

from skfrank._base import documented, listing, suggestion, warn
from skfrank._base.types import Bins, ColumnGroups, ColumnLike, RankerLike, Seed, TableLike
from skfrank._ranking import Ranker, RankingRecord, as_ranker
from skfrank._ranking.protocol import Order
from skfrank._ranking.record import count_features
from skfrank._scores.contingency.measures import MEASURES
from skfrank._scores.request import RankRequest
from skfrank._selection.base import Cut, RankingSelector, documented_selector
from skfrank._table import Dataset

_EXAMPLE = """Examples
    --------
    >>> from skfrank import {name}
    >>> from skfrank.datasets import load_glass2
    >>> list({name}(2).fit_transform(*load_glass2()).columns)
    {kept}"""


class _BestN(RankingSelector):
    n_features: int | float
    _takes_groups = True

    def _cut(self, ranker: Ranker, data: Dataset, request: RankRequest) -> Cut:
        # Counted first too, since a bad value should not wait for the ranking.
        n_ranked = request.count(np.arange(data.table.n_columns))
        count = count_features(self.n_features, n_ranked, request.count(request.always_keep))
        ranking = ranker.rank(data, request.with_n_kept(count), self.memory)
        return Cut(ranking, ranking.best(self.n_features))

    def _rank_held_out(self, data: Dataset, request: RankRequest) -> tuple[list[Order], int] | None:
        ranker, request = self._ranker(), self._own_request(data, request)
        if request.grouping is not None:
            return None
        count = count_features(self.n_features, data.table.n_columns, request.n_required)
        if ranker.model is not None or count > data.table.n_columns:
            return None
        orders = ranker.rank_held_out(data, request.with_n_kept(count))
        return None if orders is None else (orders, count)

    def _warn_of_choice(self, ranking: RankingRecord, support: np.ndarray) -> None:
        is_zero = ranking.scores == 0
        is_zero[ranking.order[: ranking.n_always_kept]] = False
        if not ranking.order_only and (is_zero & support).any() and (is_zero & ~support).any():
            remedy = suggestion("bins", 5, ", or {}") if ranking.ranker in MEASURES else ""
            warn(
                f"{is_zero.sum():,} columns score 0 under {ranking.ranker}, so only their position "
                f"decided to keep {listing(ranking.columns[is_zero & support])}. Keep fewer, or "
                f"tell them apart with another ranker such as f_test{remedy}."
            )


@dataclass(eq=False, repr=False)
class _BestNByCounts(_BestN):
    _measure: ClassVar[str]

    n_features: int | float = 5
    _: KW_ONLY
    bins: Bins = "mdl"

    def _ranker(self) -> Ranker:
        return as_ranker(self._measure, {"bins": self.bins}, n_jobs=self.n_jobs)


@documented_selector
@dataclass(eq=False, repr=False)
class SelectBestN(_BestN):
    """Keep the best columns of any ranking.

    Parameters
    ----------
    {ranker}
    {n_features}
    {column_groups}
    {ranker_params}
    {random_state}
    {common}

    See Also
    --------
    SelectByCurve : Chooses the number itself.
    SelectAboveThreshold : Keeps every column above a score.

    Examples
    --------
    >>> from skfrank import SelectBestN
    >>> from skfrank.datasets import load_glass2
    >>> list(SelectBestN("gain_ratio", 2).fit_transform(*load_glass2()).columns)
    ['Mg', 'Ca']
    """

    ranker: RankerLike = "forward"
    n_features: int | float = 5
    _: KW_ONLY
    column_groups: ColumnGroups | None = None
    ranker_params: dict[str, Any] | None = None
    random_state: Seed = 0


@documented_selector
@documented(example=_EXAMPLE, name="ChiSquaredSelector", kept="['RI', 'Ca']")
class ChiSquaredSelector(_BestNByCounts):
    """Keep the columns with the highest `chi_squared`.

    Parameters
    ----------
    {n_features}
    {bins}
    {common}

    {example}
    """

    _measure = "chi_squared"


@documented_selector
@documented(example=_EXAMPLE, name="InfoGainSelector", kept="['RI', 'Ca']")
class InfoGainSelector(_BestNByCounts):
    """Keep the columns with the highest `info_gain`.

    Parameters
    ----------
    {n_features}
    {bins}
    {common}

    {example}
    """

    _measure = "info_gain"


@documented_selector
@documented(example=_EXAMPLE, name="ReliefFSelector", kept="['Mg', 'K']")
@dataclass(eq=False, repr=False)
class ReliefFSelector(_BestN):
    """Keep the columns with the highest `relieff`.

    Parameters
    ----------
    {n_features}
    n_neighbors : int, default=10
        Neighbours from each class.
    n_samples : int, optional
        Score from this many random rows, not from all.
    random_state : int, RandomState or None, default=0
        Draws those rows.
    {common}

    {example}
    """

    n_features: int | float = 5
    _: KW_ONLY
    n_neighbors: int = 10
    n_samples: int | None = None
    random_state: Seed = 0

    def _ranker(self) -> Ranker:
        options = {"n_neighbors": self.n_neighbors, "n_samples": self.n_samples}
        return as_ranker("relieff", options, n_jobs=self.n_jobs, random_state=self.random_state)


@documented_selector
@documented(example=_EXAMPLE, name="SOAPSelector", kept="['RI', 'Ca']")
@dataclass(eq=False, repr=False)
class SOAPSelector(_BestN):
    """Keep the columns with the highest `soap`.

    Parameters
    ----------
    {n_features}
    ties : {"commonest", "first"}, default="commonest"
        Which class stands for a group of equal values where classes tie; see `soap`.
    {common}

    {example}
    """

    n_features: int | float = 5
    _: KW_ONLY
    ties: Literal["commonest", "first"] = "commonest"

    def fit(
        self, X: TableLike, y: ColumnLike, *, groups: ColumnLike | None = None, **params: Any
    ) -> Self:
        """Rank the columns of X, and decide which to keep. SOAP refuses weights."""
        # scikit-learn takes a parameter named sample_weight for a promise to use it.
        return super().fit(X, y, groups=groups, **params)

    def _ranker(self) -> Ranker:
        return as_ranker("soap", {"ties": self.ties}, n_jobs=self.n_jobs)
