"""How far long work has come: progress bars, and an early word when it will be slow."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from time import perf_counter
from typing import Any

from joblib import effective_n_jobs
from sklearn.utils.parallel import Parallel, delayed
from tqdm.auto import tqdm

from skfrank._base import SlowWarning, counted, warn

# Ways to shorten some work, each from `suggestion`. One that does not apply is "".
Advice = Sequence[str]

SLOW_SECONDS = 60.0
SETTLING_SECONDS = 3.0
WARM_UP_SECONDS = 15.0  # the most that a first step can owe to starting workers

_current: ContextVar[Progress | None] = ContextVar("skfrank_progress", default=None)
_compiling_seconds = 0.0


def discount(seconds: float) -> None:
    """Leave time spent compiling, which happens once, out of every estimate."""
    global _compiling_seconds
    _compiling_seconds += seconds


def _clock() -> float:
    return perf_counter() - _compiling_seconds


def _spell(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return counted(max(1, int(round(seconds, -1 if seconds > 20 else 0))), "second")


def warn_of_time(label: str, seconds: float, advice: Advice) -> None:
    """Say how long some work will take. The loops around it have then had their one warning."""
    outermost = _current.get()
    while outermost is not None and outermost.outer is not None:
        outermost = outermost.outer
    if outermost is not None:
        if outermost.has_warned:
            return
        outermost.has_warned = True
    message = f"{label} will take about {_spell(seconds)}."
    if remedies := ", ".join(filter(None, advice)):
        message += f" To shorten it: {remedies}."
    warn(message, SlowWarning)


class Progress:
    """A loop of weighted steps. A loop inside a step reports its share to the outer one."""

    def __init__(self, weights: Sequence[float], label: str, advice: Advice, bar: Any) -> None:
        self._weights, self._total = weights, float(sum(weights))
        self._label, self._advice = label, advice
        self.outer = _current.get()
        self._steps, self._done = 0, 0.0
        self._started = _clock()
        self.has_warned = False
        self.warms_up = False  # whether the first step also waits for workers to start
        self._bar = bar

    def step(self) -> None:
        """Count one more step as finished."""
        self._done += self._running()
        self._steps += 1
        if self._steps == 1 and self.warms_up and _clock() - self._started < WARM_UP_SECONDS:
            self._started = _clock()
        if self._bar is not None:
            self._bar.update()
        self.report(0.0, 0.0)

    def _running(self) -> float:
        """The current step's weight; a loop may run past the steps that it foresaw."""
        return self._weights[self._steps] if self._steps < len(self._weights) else 0.0

    def report(self, part: float, inner_estimate: float) -> None:
        """`part` of the current step is done, and all of it should take `inner_estimate`."""
        share = (self._done + part * self._running()) / self._total
        elapsed = _clock() - self._started
        estimate = max(elapsed / share, inner_estimate)
        if self.outer is not None:
            # A young loop's pace says little, and a step may hold several short loops.
            if elapsed > SETTLING_SECONDS / 3:
                self.outer.report(share, estimate)
        elif elapsed >= SETTLING_SECONDS and estimate > SLOW_SECONDS and share < 0.5:
            warn_of_time(self._label, estimate, self._advice)


@contextmanager
def track_progress(
    weights: Sequence[float], label: str, advice: Advice = (), show: bool = False
) -> Iterator[Progress]:
    """Watch a loop whose steps cost about `weights` (positive) each."""
    # Even a disabled tqdm starts a thread and makes a lock, so none is made unless it is shown.
    with tqdm(total=len(weights), desc=label, unit="step") if show else nullcontext() as bar:
        progress = Progress(weights, label, advice, bar)
        token = _current.set(progress)
        try:
            yield progress
        finally:
            _current.reset(token)


def run_tasks(
    function: Callable[..., Any],
    tasks: Sequence[tuple[Any, ...]],
    *,
    n_jobs: int | None,
    label: str,
    advice: Advice = (),
    weights: Sequence[float] | None = None,
    show: bool = False,
    keep: Callable[[int, Any], Any] = lambda index, result: result,
) -> list[Any]:
    """`function(*task)` for every task, in order, on whichever joblib backend is active.

    `keep(index, result)` is called in this process as results arrive, and its value is kept.
    """
    if not tasks:
        return []
    results: list[Any] = []
    with (
        track_progress(weights or [1.0] * len(tasks), label, advice, show) as progress,
        _started(function, tasks, n_jobs) as arriving,
    ):
        progress.warms_up = effective_n_jobs(n_jobs) > 1
        for result in arriving:
            results.append(keep(len(results), result))
            progress.step()
    return results


@contextmanager
def _started(
    function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]], n_jobs: int | None
) -> Iterator[Iterable[Any]]:
    if effective_n_jobs(n_jobs) == 1:
        yield (function(*task) for task in tasks)
        return
    try:
        parallel = Parallel(n_jobs=n_jobs, return_as="generator")
    except ValueError:  # a backend that hands over all results at the end
        parallel = Parallel(n_jobs=n_jobs)
    # scikit-learn swaps the warning filters in every task. On threads that leaves the wrong ones
    # behind, so put the user's back at the end.
    with warnings.catch_warnings():
        yield parallel(delayed(function)(*task) for task in tasks)
