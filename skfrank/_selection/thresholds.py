"""Selectors that keep the columns whose scores are high enough."""

from typing import Any

import numpy as np

from skfrank._base import check_count, check_number, documented, warn
from skfrank._ranking import Ranking
from skfrank._ranking.result import refuse_threshold
from skfrank._runtime.progress import track_progress
from skfrank._scores.ordering import passes
from skfrank._selection.base import COMMON_DOC, RANKER_DOC, RANKER_PARAMS_DOC, RankingSelector
from skfrank._table import Dataset

_documented = documented(ranker=RANKER_DOC, ranker_params=RANKER_PARAMS_DOC, common=COMMON_DOC)


def _count_below(scores: np.ndarray, margin: float) -> int:
    return int(np.count_nonzero(~passes(scores, margin, inclusive=True)))


@_documented
class SelectAboveThreshold(RankingSelector):
    """Keep the columns whose score reaches a threshold.

    Parameters
    ----------
    {ranker}
    threshold : float, default=0.0
    inclusive : bool, default=True
        Whether a score equal to the threshold is enough.
    min_features : int, default=1
        If fewer columns pass, the best this many are kept, with a warning.
    {ranker_params}
    {common}

    Examples
    --------
    >>> from skfrank import SelectAboveThreshold
    >>> from skfrank.datasets import load_glass2
    >>> list(SelectAboveThreshold("info_gain", 0.1).fit_transform(*load_glass2()).columns)
    ['RI', 'Al', 'Ca']
    """

    def __init__(
        self,
        ranker: Any = "relieff",
        threshold: float = 0.0,
        *,
        inclusive: bool = True,
        min_features: int = 1,
        ranker_params: dict[str, Any] | None = None,
        random_state: Any = 0,
        categorical_features: Any = "from_dtype",
        n_jobs: int | None = None,
        memory: Any = None,
    ) -> None:
        self.ranker = ranker
        self.threshold = threshold
        self.inclusive = inclusive
        self.min_features = min_features
        self.ranker_params = ranker_params
        self.random_state = random_state
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.memory = memory

    def _select(self, data: Dataset, groups: Any) -> tuple[Ranking, int]:
        threshold = check_number("threshold", self.threshold)
        fewest = check_count("min_features", self.min_features)
        ranker = self._ranker()
        ranking = ranker.with_fingerprint(self._rank(ranker, data), data)
        count, fewest = len(ranking._passing(threshold, self.inclusive)), min(fewest, len(ranking))
        if count < fewest:
            warn(
                f"{count or 'No'} column{'s pass' if count > 1 else ' passes'} threshold="
                f"{self.threshold}; the best score is {ranking[0][1]:.4g}. Keeping the best "
                f"{fewest} (min_features). Lower the threshold to keep more."
            )
        return ranking, max(count, fewest)


@_documented
class SelectByElimination(RankingSelector):
    """Drop the worst column while it scores below a margin, scoring again after each drop.

    This is orngFSS's `filterRelieff`. It suits rankers such as ReliefF, whose scores depend on
    the other columns. A dropped column keeps its last score, and the later it went the better
    its rank.

    Parameters
    ----------
    {ranker}
    margin : float, default=0.0
    step : int or float, default=1
        The most columns to drop at once. A float in (0, 1] is a share of those that are left.
    min_features : int, default=1
        Stop here, whatever the scores.
    {ranker_params}
    {common}

    Examples
    --------
    >>> from skfrank import SelectByElimination
    >>> from skfrank.datasets import load_glass2
    >>> list(SelectByElimination(margin=0.02).fit_transform(*load_glass2()).columns)
    ['RI', 'Mg', 'K', 'Ca']
    """

    def __init__(
        self,
        ranker: Any = "relieff",
        margin: float = 0.0,
        *,
        step: int | float = 1,
        min_features: int = 1,
        ranker_params: dict[str, Any] | None = None,
        random_state: Any = 0,
        categorical_features: Any = "from_dtype",
        n_jobs: int | None = None,
        memory: Any = None,
    ) -> None:
        self.ranker = ranker
        self.margin = margin
        self.step = step
        self.min_features = min_features
        self.ranker_params = ranker_params
        self.random_state = random_state
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.memory = memory

    def _most_to_drop(self, n_left: int) -> int:
        if isinstance(self.step, float | np.floating) and 0 < self.step <= 1:
            return max(1, int(self.step * n_left))
        return check_count("step, unless it is a share in (0, 1],", self.step)

    def _select(self, data: Dataset, groups: Any) -> tuple[Ranking, int]:
        margin = check_number("margin", self.margin)
        fewest = check_count("min_features", self.min_features)
        self._most_to_drop(1)
        ranker = self._ranker()
        first = self._rank(ranker, data)
        if first._order_only:
            raise refuse_threshold(first._ranker)
        order, scores, count = first.order.copy(), first._scores.copy(), len(first)
        rounds = [count]  # if every round dropped all that it may
        while rounds[-1] > fewest:
            rounds.append(rounds[-1] - self._most_to_drop(rounds[-1]))
        below = _count_below(scores[order], margin)
        likely = [size for size in rounds[1:] if size >= max(count - below, 1)] or [1]
        with track_progress(
            likely, "Elimination", "a larger step, n_samples or n_jobs=-1"
        ) as progress:
            while below and count > fewest:
                count -= min(below, self._most_to_drop(count), count - fewest)
                if ranker.learns_from_data:
                    left = np.sort(order[:count])
                    again = self._rank(ranker, data.take_columns(left))
                    order[:count], scores[left] = left[again.order], again._scores
                below = _count_below(scores[order[:count]], margin)
                progress.step()
        return ranker.with_fingerprint(first._replace(scores=scores, order=order), data), count
