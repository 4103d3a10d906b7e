"""Keeping the columns that most halves of the rows agree on (after Meinshausen and Bühlmann)."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np

from skfrank._base import check_count, check_share
from skfrank._base.types import Estimator, Seed
from skfrank._ranking import Ranker, RankingRecord
from skfrank._ranking.adapters import EstimatorRanker
from skfrank._ranking.cache import Cache
from skfrank._ranking.provenance import origin_of
from skfrank._runtime.progress import run_tasks
from skfrank._runtime.threads import count_threads
from skfrank._scores.request import RankRequest
from skfrank._selection.base import Cut, documented_selector
from skfrank._selection.resampling import advice_for, check_selector, select_on_rows
from skfrank._selection.sampling import Units, draw_seeds
from skfrank._selection.shuffling import ShufflingSelector
from skfrank._table import Dataset


@documented_selector
@dataclass(eq=False, repr=False)
class SelectByStability(ShufflingSelector):
    """Keep the columns that a selector chooses on most random halves of the rows.

    The halves are stratified by class. With `groups` in `fit`, they hold whole groups. `scores_`
    is the share of the halves that chose each column. It may keep nothing.

    Parameters
    ----------
    selector : selector
        Any estimator with `get_support`. It is cloned for each half.
    threshold : float, default=0.6
        The least share of the halves that must choose a column.
    n_resamples : int, default=100
        How many halves to draw. One whose target is constant is not counted.
    {time_of_a_test}
    {random_state}
    {common}

    See Also
    --------
    selection_stability : Measures how steady a selector is, and keeps nothing.

    Examples
    --------
    >>> from skfrank import SelectBestN, SelectByStability
    >>> from skfrank.datasets import load_voting
    >>> selector = SelectByStability(SelectBestN("f_test", 2)).fit(*load_voting())
    >>> selector.get_ranking().top(selector.n_features_)
    ['physician-fee-freeze', 'adoption-of-the-budget-resolution']
    """

    selector: Estimator
    threshold: float = 0.6
    _: KW_ONLY
    n_resamples: int = 100
    random_state: Seed = 0

    def _ranker(self) -> Ranker:
        return check_selector(self.selector, self.random_state).unfitted()

    def _cut(self, ranker: Ranker, data: Dataset, request: RankRequest) -> Cut:
        check_share("threshold", self.threshold)
        seeds = draw_seeds(self.random_state, check_count("n_resamples", self.n_resamples))
        count_threads(self.n_jobs)
        if origin_of(ranker).is_fixed:
            raise ValueError(
                "selector holds a Ranking, a fixed order or a frozen estimator, so every half "
                "would choose the same. Give it the ranker that made it."
            )
        data = data.without_weightless_rows()
        settings = ["stability", ranker.identity(), seeds]
        rank = partial(self._resample, ranker, data, request, seeds)
        ranking = Cache(self.memory).run(rank, data, request, *settings)
        return Cut(ranking, ranking.passing(self.threshold, inclusive=True))

    def _resample(
        self, ranker: Ranker, data: Dataset, request: RankRequest, seeds: list[int]
    ) -> RankingRecord:
        assert isinstance(ranker, EstimatorRanker)
        selector, units = ranker.estimator, Units(data)
        # The first half speaks for all, which would repeat its warnings.
        tasks = [(selector, data, request, units, seed, at > 0) for at, seed in enumerate(seeds)]
        advice = advice_for(ranker, self.n_jobs, "n_resamples", "a smaller {}")
        found = run_tasks(_on_half, tasks, n_jobs=self.n_jobs, label="The halves", advice=advice)
        if not (masks := [mask for mask in found if mask is not None]):
            raise ValueError(
                "y is constant in every half of the rows. SelectByStability needs more rows, or "
                "more groups."
            )
        return RankingRecord.of(np.mean(masks, axis=0), data, f"stability of {ranker.label}")


def _on_half(
    selector: Any, data: Dataset, request: RankRequest, units: Units, seed: int, quiet: bool
) -> np.ndarray | None:
    rows = units.half(np.random.default_rng(seed), data)
    return select_on_rows(selector, data, request, rows, seed, quiet)
