"""The thread pool that runs kernels, a chunk at a time."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from numbers import Integral
from typing import Any, TypeVar

from joblib import cpu_count

from skfrank._base import suggestion
from skfrank._runtime.progress import Advice, track_progress

T = TypeVar("T")


def count_threads(n_jobs: int | None) -> int:
    """The number of threads that `n_jobs` asks for: None is one, and -1 is one a core."""
    if n_jobs is None:
        return 1
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(
            f"n_jobs must be None, a positive whole number, or -1 for all cores; got {n_jobs!r}."
        )
    return int(n_jobs) if n_jobs > 0 else max(1, _cores() + 1 + int(n_jobs))


def more_cores(n_jobs: int | None) -> str:
    """The advice to use every core, unless that is done."""
    return suggestion("n_jobs", -1) if count_threads(n_jobs) < _cores() else ""


@cache
def _cores() -> int:
    return int(cpu_count())  # reads several files


def run_chunks(
    work: Callable[[int, int], T],
    total: int,
    size: float,
    n_jobs: int | None,
    *,
    label: str,
    advice: Advice = (),
    collect: Callable[[T], Any] = lambda result: None,
) -> None:
    """Call `work(start, stop)` over `range(total)`, `size` items at a time, on threads.

    Ctrl-C lands between chunks, so one should last well under a second. `collect` is given
    the results in order, which keeps a sum the same for any number of threads.
    """
    step = max(1, int(size))
    starts = range(0, total, step)
    stops = [min(start + step, total) for start in starts]
    sizes = [stop - start for start, stop in zip(starts, stops, strict=True)]
    threads = min(count_threads(n_jobs), len(starts))
    with (
        track_progress(sizes, label, [*advice, more_cores(n_jobs)]) as progress,
        _mapping_on(threads) as apply,
    ):
        for result in apply(work, starts, stops):
            collect(result)
            progress.step()


@contextmanager
def _mapping_on(threads: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` on threads. joblib's polls for results, which adds 10 ms or more to every call."""
    if threads <= 1:
        yield map
        return
    # A pool lives for one call: a lasting one would have no threads in a forked child.
    pool = ThreadPoolExecutor(threads, thread_name_prefix="skfrank")
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
