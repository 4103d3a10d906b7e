"""The thread pool that runs kernels, a chunk at a time."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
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
    spans = [(start, min(start + step, total)) for start in range(0, total, step)]
    threads = min(count_threads(n_jobs), len(spans))
    sizes = [stop - start for start, stop in spans]
    with track_progress(sizes, label, [*advice, more_cores(n_jobs)]) as progress:

        def finish(result: T) -> None:
            collect(result)
            progress.step()

        if threads <= 1:
            for span in spans:
                finish(work(*span))
        else:
            _run_on_threads(work, spans, threads, finish)


def _run_on_threads(
    work: Callable[[int, int], T],
    spans: Iterable[tuple[int, int]],
    threads: int,
    finish: Callable[[T], None],
) -> None:
    # A pool lives for one call: a lasting one would have no threads in a forked child.
    pool = ThreadPoolExecutor(threads, thread_name_prefix="skfrank")
    pending: deque[Future[T]] = deque()
    try:
        for span in spans:
            pending.append(pool.submit(work, *span))
            if len(pending) >= 4 * threads:
                finish(pending.popleft().result())
        while pending:
            finish(pending.popleft().result())
    finally:
        pool.shutdown(cancel_futures=True)
