"""CFS and FCBF, which choose a set of columns and its size without a model."""

from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass, replace
from typing import ClassVar

import numpy as np

from skfrank._base import check_number
from skfrank._ranking import Ranker, RankingRecord
from skfrank._ranking.adapters import NamedRanker
from skfrank._ranking.cache import Cache
from skfrank._ranking.misleading import columns_to_set_back
from skfrank._scores.redundancy import subsets
from skfrank._scores.registry import RANKERS
from skfrank._scores.request import RankRequest
from skfrank._scores.run import prepare
from skfrank._selection.base import Cut, RankingSelector, documented_selector
from skfrank._table import Dataset

_MEASURE = "symmetrical_uncertainty"


class _SubsetSelector(RankingSelector):
    """It ranks the kept columns first, and orders each part by symmetrical uncertainty."""

    _label: ClassVar[str]

    @abstractmethod
    def _choose(self, found: subsets.Uncertainties, required: list[int]) -> list[int]: ...

    def _ranker(self) -> Ranker:
        ranker = NamedRanker(_MEASURE, {}, self.n_jobs, None)
        ranker.label = self._label
        return ranker

    def _cut(self, ranker: Ranker, data: Dataset, request: RankRequest) -> Cut:
        def search() -> tuple[np.ndarray, np.ndarray]:
            last = columns_to_set_back(data, request, favours_many_values=True)
            used = np.delete(np.arange(data.table.n_columns), last)
            part = prepare(RANKERS[_MEASURE], data.take_columns(used) if len(last) else data)
            found = subsets.Uncertainties(part, self._label, self.n_jobs)
            chosen = self._choose(found, request.for_columns(used).always_keep.tolist())
            scores = np.full(data.table.n_columns, np.nan)
            scores[used] = found.with_class
            return scores, used[chosen]

        cache = Cache(self.memory)
        own = [getattr(self, name, None) for name in ("locally_predictive", "threshold")]
        scores, chosen = cache.cached(cache.key(data, request, self._label, own), search)
        ranking = RankingRecord.of(scores, data, self._label)
        order = ranking.order[np.argsort(~np.isin(ranking.order, chosen), kind="stable")]
        return Cut(replace(ranking, order=order), order[: len(chosen)])


@documented_selector
@dataclass(eq=False, repr=False)
class CFSSelector(_SubsetSelector):
    """Correlation-based feature selection (Hall 1999), as in Weka's default.

    It searches, forward and best first, for a set of columns that say much of the class and little
    of each other. Numbers are cut by the MDL rule, and a numeric target into five bins. `scores_`
    is each column's symmetrical uncertainty with the class, and the kept ones rank first. It may
    keep nothing.

    Parameters
    ----------
    locally_predictive : bool, default=True
        Afterwards, add each column that says more of the class than it shares with any kept one.
    {common}

    See Also
    --------
    FCBFSelector : A quicker filter by the same measure.

    Examples
    --------
    >>> from skfrank import CFSSelector
    >>> from skfrank.datasets import load_credit
    >>> list(CFSSelector().fit(*load_credit()).get_feature_names_out())
    ['checking_status', 'duration', 'credit_history']
    """

    _label = "cfs"

    _: KW_ONLY
    locally_predictive: bool = True

    def _choose(self, found: subsets.Uncertainties, required: list[int]) -> list[int]:
        if not isinstance(self.locally_predictive, bool | np.bool_):
            raise ValueError(
                f"locally_predictive must be True or False; got {self.locally_predictive!r}."
            )
        chosen = subsets.search_cfs(found, required)
        return subsets.with_locally_predictive(found, chosen) if self.locally_predictive else chosen


@documented_selector
@dataclass(eq=False, repr=False)
class FCBFSelector(_SubsetSelector):
    """The fast correlation-based filter (Yu and Liu 2003).

    It goes through the columns by falling symmetrical uncertainty with the class, and drops each
    that shares at least as much with an earlier kept one. Columns and the target are cut as for
    `CFSSelector`. It may keep nothing.

    Parameters
    ----------
    threshold : float, default=0.0
        A column's symmetrical uncertainty with the class must be above it.
    {common}

    See Also
    --------
    CFSSelector : A search by the same measure.

    Examples
    --------
    >>> from skfrank import FCBFSelector
    >>> from skfrank.datasets import load_credit
    >>> list(FCBFSelector(0.03).fit(*load_credit()).get_feature_names_out())
    ['checking_status', 'duration', 'credit_history']
    """

    _label = "fcbf"

    threshold: float = 0.0

    def _choose(self, found: subsets.Uncertainties, required: list[int]) -> list[int]:
        return subsets.filter_fcbf(found, check_number("threshold", self.threshold), required)
