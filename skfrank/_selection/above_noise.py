"""Keeping the columns that outrank shuffled copies (after Kursa and Rudnicki 2010)."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

from skfrank._base import check_count, check_probability, warn
from skfrank._base.types import RankerLike, Seed
from skfrank._curves.orders import can_stop_early
from skfrank._ranking import Ranker, RankingRecord, as_ranker
from skfrank._ranking.cache import Cache
from skfrank._ranking.provenance import origin_of
from skfrank._runtime.progress import run_tasks
from skfrank._runtime.threads import count_threads
from skfrank._scores.ordering import passes
from skfrank._scores.request import RankRequest
from skfrank._selection.base import Cut, documented_selector
from skfrank._selection.resampling import advice_for
from skfrank._selection.sampling import Units, draw_seeds
from skfrank._selection.shuffling import ShufflingSelector
from skfrank._table import Dataset
from skfrank._table.shuffled import after_copies

FIRST_PICKS = 16  # of a greedy ranker, which need only go as far as its first copy


@documented_selector
@dataclass(eq=False, repr=False)
class SelectAboveNoise(ShufflingSelector):
    """Keep every column that reliably outranks noise, as Boruta does, with any ranker.

    Each round adds a shuffled copy of every column, and ranks them all. A column that outranks
    every copy has a hit, and `scores_` is its share of hits. It is kept if a binomial test at
    `alpha` / n_features_in_ finds that share above a half. The rounds all see the same rows, so
    this promises no error rate. It may keep nothing.

    Parameters
    ----------
    ranker : default="tree_gain"
        Anything that `rank_features` takes.
    n_rounds : int, default=30
    alpha : float, default=0.05
    {ranker_params}
    {time_of_a_test}
    {random_state}
    {common}

    See Also
    --------
    SelectByFDR : Bounds the share of false picks, but judges each column by itself.

    Examples
    --------
    The class is the exclusive or of the first two columns:

    >>> import numpy as np
    >>> from skfrank import SelectAboveNoise
    >>> X = np.random.default_rng(0).normal(size=(300, 8))
    >>> SelectAboveNoise().fit(X, X[:, 0] * X[:, 1] > 0).get_support(indices=True).tolist()
    [0, 1]
    """

    ranker: RankerLike = "tree_gain"
    _: KW_ONLY
    n_rounds: int = 30
    alpha: float = 0.05
    ranker_params: dict[str, Any] | None = None
    random_state: Seed = 0

    def _ranker(self) -> Ranker:
        return super()._ranker().unfitted()

    def _cut(self, ranker: Ranker, data: Dataset, request: RankRequest) -> Cut:
        n_rounds = check_count("n_rounds", self.n_rounds)
        level = check_probability("alpha", self.alpha) / data.table.n_columns
        count_threads(self.n_jobs)
        if origin_of(ranker).is_fixed:
            raise ValueError(
                "A Ranking, a fixed order or a frozen estimator cannot rank the shuffled copies. "
                "Pass the ranker that made it."
            )
        if 0.5**n_rounds > level:
            needed = math.ceil(-math.log2(level))
            warn(
                f"With n_rounds={n_rounds}, not even a hit in every round passes the test. For "
                f"{data.table.n_columns:,} columns it takes at least {needed}."
            )
        data, seeds = data.without_weightless_rows(), draw_seeds(self.random_state, n_rounds)
        settings = ["above noise", ranker.identity(), seeds]
        rank = partial(self._run_rounds, ranker, data, request, seeds)
        ranking = Cache(self.memory).run(rank, data, request, *settings)
        hits = np.rint(ranking.scores * n_rounds)
        return Cut(ranking, np.flatnonzero(stats.binom.sf(hits - 1, n_rounds, 0.5) <= level))

    def _run_rounds(
        self, ranker: Ranker, data: Dataset, request: RankRequest, seeds: list[int]
    ) -> RankingRecord:
        rankers = [as_ranker(self.ranker, self.ranker_params, random_state=seed) for seed in seeds]
        tasks = [
            (each.unfitted(), data, request, seed)
            for each, seed in zip(rankers, seeds, strict=True)
        ]
        advice = advice_for(ranker, self.n_jobs, "n_rounds", "a smaller {}")
        rounds = run_tasks(_round, tasks, n_jobs=self.n_jobs, label="The rounds", advice=advice)
        shares, places = np.mean(rounds, axis=0)
        ranking = RankingRecord.of(shares, data, f"{ranker.label} above noise")
        # Many columns have every hit or none, and the ranker can still tell them apart.
        return replace(ranking, order=np.lexsort((places, -shares)))


def _round(
    ranker: Ranker, data: Dataset, request: RankRequest, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each column has a hit, and its place in the ranking."""
    n_columns = data.table.n_columns
    (rows,) = Units(data).permutations(np.random.default_rng(seed), 1)
    # The copies come first, so that a tie goes to them.
    sources = np.append(np.full(n_columns, -1), np.arange(n_columns))
    request = request.for_columns(sources)
    suspects: dict[str, Any] = {  # a copy of a column that misleads does so too
        name: np.append(getattr(request, name) - n_columns, getattr(request, name))
        for name in ("identifiers", "many_valued", "leave_out")
    }
    request = replace(request, **suspects)
    ranking, first_copy = _rank_to_first_copy(ranker, after_copies(data, rows), request)
    places = np.full(2 * n_columns, 2 * n_columns)
    places[ranking.order] = np.arange(len(ranking.order))
    hits = places[n_columns:] < first_copy
    if not ranking.order_only:  # those that must stay stand first whatever they score
        best = np.fmax.reduce(ranking.scores[:n_columns])
        required = ranking.order[: request.n_required]
        hits[required - n_columns] = passes(ranking.scores[required], best, False)
    return hits, places[n_columns:]


def _rank_to_first_copy(
    ranker: Ranker, doubled: Dataset, request: RankRequest
) -> tuple[RankingRecord, int]:
    depth = FIRST_PICKS if can_stop_early(ranker) else None
    while True:
        ranking = ranker.rank(doubled, request.with_rank_depth(depth))
        is_copy = np.append(ranking.order < doubled.table.n_columns // 2, True)
        first_copy = int(is_copy.argmax())
        if depth is None or first_copy < depth:
            return ranking, first_copy
        depth *= 4
