"""What the benchmarks share: clocks, memory and tables."""

import resource
import sys
from collections.abc import Callable, Iterable
from time import perf_counter, process_time
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits


def once(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result and the seconds by the wall clock, with BLAS and OpenMP on one thread."""
    with threadpool_limits(1):
        started = perf_counter()
        result = work()
        return result, perf_counter() - started


def best(work: Callable[[], Any], warm_up: Callable[[], Any] | None = None) -> tuple[Any, float]:
    """The result, and the best time of up to seven warm runs, or of those begun in five seconds."""
    (warm_up or work)()
    times: list[float] = []
    while len(times) < 7 and sum(times) < 5:
        result, seconds = once(work)
        times.append(seconds)
    return result, min(times)


def cpu_seconds(work: Callable[[], Any], most_runs: int = 5) -> float:
    """The least of some runs, or of those begun in three seconds."""
    times: list[float] = []
    while len(times) < most_runs and sum(times) < 3:
        started = process_time()
        once(work)
        times.append(process_time() - started)
    return min(times)


def agreement(ours: np.ndarray, theirs: np.ndarray, tolerance: float = 1e-9) -> str:
    gap = np.abs(ours - theirs).max()
    return (
        "identical" if gap == 0 else f"{'within' if gap <= tolerance else 'DIFFERS by'} {gap:.0e}"
    )


def peak_megabytes() -> float:
    """The most memory that this whole process has held."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def print_row(*cells: Any) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names: str) -> None:
    print_row(*names)
    print("|" + "---|" * len(names))


def report(rows: Iterable[dict[str, Any]]) -> int:
    """Print comparisons with peers; the exit status is 1 if any answer differs."""
    print_header("work", "peer", "peer, s", "skfrank, s", "times faster", "answers")
    differs = False
    for row in rows:
        theirs, ours = row["peer_seconds"], row["our_seconds"]
        decimals = 2 if theirs < ours else 1 if theirs < 100 * ours else 0
        times = f"{theirs:.3g}", f"{ours:.3g}", f"{theirs / ours:,.{decimals}f}"
        print_row(row["work"], row["peer"], *times, row["agreement"])
        differs |= row["agreement"].startswith("DIFFERS")
    return int(differs)


def comparison(work: str, peer: str, theirs: float, ours: float, agreement: str) -> dict[str, Any]:
    keys = "work", "peer", "peer_seconds", "our_seconds", "agreement"
    return dict(zip(keys, (work, peer, theirs, ours, agreement), strict=True))
