"""Selectors that keep the columns whose scores are high enough."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from skfrank._base import check_count, check_number, option, suggestion, warn
from skfrank._base.types import RankerLike, Seed
from skfrank._curves.orders import sampling_advice
from skfrank._engine import Problem
from skfrank._ranking import Ranker, RankingRecord, as_ranker
from skfrank._runtime.progress import track_progress
from skfrank._runtime.threads import more_cores
from skfrank._scores.ordering import passes
from skfrank._scores.request import RankRequest
from skfrank._selection.base import Cut, RankingSelector, documented_selector
from skfrank._table import Dataset


def _count_below(scores: np.ndarray, margin: float) -> int:
    return int(np.count_nonzero(~passes(scores, margin, inclusive=True)))


class _ByScores(RankingSelector):
    """orngFSS's filters, whose own score is ReliefF's."""

    def _ranker(self) -> Ranker:
        given = "relieff" if self.ranker is None else self.ranker
        return as_ranker(
            given, self.ranker_params, n_jobs=self.n_jobs, random_state=self.random_state
        )

    def _prepare(self, data: Dataset, request: RankRequest) -> Problem:
        if self.ranker is None and data.is_numeric:
            raise ValueError(
                f"For a numeric target, {type(self).__name__} needs a {option('ranker')}, as "
                f"ReliefF can give the best column 0 there. Name one, such as "
                f"{option('ranker', 'f_test')}, or use SelectFewest."
            )
        return super()._prepare(data, request)


@documented_selector
@dataclass(eq=False, repr=False)
class SelectAboveThreshold(_ByScores):
    """Keep the columns whose score reaches a threshold.

    Parameters
    ----------
    ranker : optional
        Anything that `rank_features` takes and that gives scores. By default "relieff", which
        serves only for classes.
    threshold : float, default=0.0
    inclusive : bool, default=True
        Whether a score equal to the threshold is enough.
    min_features : int, default=1
        If fewer columns pass, the best this many are kept, with a warning.
    {ranker_params}
    {random_state}
    {common}

    Examples
    --------
    >>> from skfrank import SelectAboveThreshold
    >>> from skfrank.datasets import load_glass2
    >>> list(SelectAboveThreshold("info_gain", 0.1).fit_transform(*load_glass2()).columns)
    ['RI', 'Al', 'Ca']
    """

    ranker: RankerLike | None = None
    threshold: float = 0.0
    _: KW_ONLY
    inclusive: bool = True
    min_features: int = 1
    ranker_params: dict[str, Any] | None = None
    random_state: Seed = 0

    def _cut(self, ranker: Ranker, data: Dataset, request: RankRequest) -> Cut:
        threshold = check_number("threshold", self.threshold)
        fewest = check_count("min_features", self.min_features)
        ranking = ranker.rank(data, request, self.memory)
        kept, fewest = ranking.passing(threshold, self.inclusive), min(fewest, len(ranking.order))
        if len(kept) >= fewest:
            return Cut(ranking, kept)
        passing = (
            f"{len(kept)} columns pass" if len(kept) > 1 else f"{len(kept) or 'No'} column passes"
        )
        best = np.fmax.reduce(ranking.scores[ranking.order])
        warn(
            f"{passing} threshold={self.threshold}; the best score is {best:.4g}. Keeping the best "
            f"{fewest} (min_features). Lower the threshold to keep more."
        )
        return Cut(ranking, ranking.order[:fewest])

    def _warn_of_choice(self, ranking: RankingRecord, support: np.ndarray) -> None:
        n_zeros = np.count_nonzero(ranking.scores == 0)
        if self.inclusive and self.threshold == 0 and n_zeros > len(support) / 2:
            warn(
                f"{n_zeros:,} of the {len(support):,} columns score exactly 0 under "
                f"{ranking.ranker}, and threshold=0 keeps them. Pass inclusive=False to drop them."
            )


@documented_selector
@dataclass(eq=False, repr=False)
class SelectByElimination(_ByScores):
    """Drop the worst column while it scores below a margin, scoring again after each drop.

    This is orngFSS's `filterRelieff`. It suits rankers such as ReliefF, whose scores depend on
    the other columns. A dropped column keeps its last score, and the later it went the better
    its rank.

    Parameters
    ----------
    ranker : optional
        Anything that `rank_features` takes and that gives scores. By default "relieff", which
        serves only for classes.
    margin : float, default=0.0
    step : int or float, default=1
        The most columns to drop at once. A float in (0, 1] is a share of those that are left.
    min_features : int, default=1
        Stop here, whatever the scores.
    {ranker_params}
    {random_state}
    {common}

    Examples
    --------
    >>> from skfrank import SelectByElimination
    >>> from skfrank.datasets import load_glass2
    >>> list(SelectByElimination(margin=0.02).fit_transform(*load_glass2()).columns)
    ['RI', 'Mg', 'K', 'Ca']
    """

    ranker: RankerLike | None = None
    margin: float = 0.0
    _: KW_ONLY
    step: int | float = 1
    min_features: int = 1
    ranker_params: dict[str, Any] | None = None
    random_state: Seed = 0

    def _most_to_drop(self, n_left: int) -> int:
        if isinstance(self.step, float | np.floating) and 0 < self.step <= 1:
            return max(1, int(self.step * n_left))
        return check_count("step, unless it is a share in (0, 1],", self.step)

    def _cut(self, ranker: Ranker, data: Dataset, request: RankRequest) -> Cut:
        margin = check_number("margin", self.margin)
        fewest = check_count("min_features", self.min_features)
        self._most_to_drop(1)
        first = ranker.rank(data, request, self.memory)
        first.check_has_scores()
        order, scores, count = first.order.copy(), first.scores.copy(), len(first.order)
        safe = first.n_always_kept
        request, fewest = request.adding(data.table.names, order[:safe]), max(fewest, safe)
        rounds = [count]  # if every round dropped all that it may
        while rounds[-1] > fewest:
            rounds.append(rounds[-1] - self._most_to_drop(rounds[-1]))
        below = _count_below(scores[order[safe:]], margin)
        likely = [size for size in rounds[1:] if size >= max(count - below, 1)] or [1]
        advice = [
            suggestion("step", phrase="a larger {}"),
            sampling_advice(ranker),
            more_cores(self.n_jobs),
        ]
        with track_progress(likely, "Elimination", advice) as progress:
            while below and count > fewest:
                count -= min(below, self._most_to_drop(count), count - fewest)
                if ranker.learns_from_data:
                    left = np.sort(order[:count])
                    again = ranker.rank(
                        data.take_columns(left), request.for_columns(left), self.memory
                    )
                    order[:count], scores[left] = left[again.order], again.scores
                below = _count_below(scores[order[safe:count]], margin)
                progress.step()
        return Cut(replace(first, scores=scores, order=order), order[:count])
