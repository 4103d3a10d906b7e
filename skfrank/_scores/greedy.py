"""The loop of a greedy ranker, which says at its start if ordering every column will take long."""

from collections.abc import Callable
from time import perf_counter

from skfrank._base import check_count, suggestion
from skfrank._runtime.progress import SLOW_SECONDS, track_progress, warn_of_time
from skfrank._runtime.threads import more_cores
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset

WIDE = 10_000  # columns, from which ordering all of them is worth a word however quick it is
TELLING_SECONDS = 0.5  # a pick that took this long needs no second one to confirm the pace
SOME_PICKS = 100  # suggested to a user whose needs are unknown


def most_picks(data: Dataset, request: RankRequest, n_ranked: int | None) -> int:
    """`n_ranked`, or else as many columns as the caller will read."""
    if n_ranked is not None:
        return check_count("n_ranked", n_ranked)
    return data.table.n_columns if request.depth is None else max(1, request.depth)


def run_picks(
    pick: Callable[[], None],
    costs: range,
    request: RankRequest,
    *,
    method: str,
    n_ranked: int | None,
    n_jobs: int | None,
) -> None:
    """Call `pick` once for each of `costs`, the number of columns that it will have to judge.

    Its kernels must be compiled by now, since the first calls are timed.
    """
    label, advice = f"Ranking by {method}", [more_cores(n_jobs)]
    with track_progress(costs, label, advice) as progress:
        n_timed = 0
        if n_ranked is None and request.depth is None and costs:
            advice.insert(0, _fewer_picks(len(costs), request.n_kept))
            n_timed, pace = _time_first_picks(pick, costs)
            seconds, n_columns = pace * sum(costs), len(costs) + 1
            if seconds > SLOW_SECONDS or n_columns >= WIDE:
                warn_of_time(f"{label}, which orders all {n_columns:,} columns,", seconds, advice)
        for number in range(len(costs)):
            if number >= n_timed:
                pick()
            progress.step()


def _fewer_picks(n_picks: int, n_kept: int | None) -> str:
    if n_kept is not None:
        phrase = "{}, to pick only the columns that are kept"
        return suggestion("n_ranked", n_kept, phrase) if n_kept <= n_picks else ""
    example = max(1, min(SOME_PICKS, n_picks // 10))
    return suggestion("n_ranked", example, "{} or as many columns as you will keep")


def _time_first_picks(pick: Callable[[], None], costs: range) -> tuple[int, float]:
    """How many were made, and the seconds for a column. Of two, one may have been held up."""
    paces = []
    for cost in costs[:2]:
        started = perf_counter()
        pick()
        seconds = perf_counter() - started
        paces.append(seconds / cost)
        if seconds > TELLING_SECONDS:
            break
    return len(paces), min(paces)
