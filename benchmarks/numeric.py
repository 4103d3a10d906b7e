"""RReliefF and `f_test` beside their peers, and RReliefF's memory on many rows.

python benchmarks/numeric.py

Needs a JDK and Weka. Times are the best of a few warm runs by the wall clock, on one thread.
Memory is that of a whole process of its own, the table included.
"""

import multiprocessing
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import weka_peer
from harness import (
    agreement,
    best,
    comparison,
    once,
    peak_megabytes,
    print_header,
    print_row,
    report,
)
from sklearn.datasets import make_regression
from sklearn.feature_selection import f_classif, f_regression

from skfrank import f_test, relieff

SHAPE, TALL = (5_000, 100), (100_000, 20)


def table(shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """X, a numeric target, and that target's halves as two classes."""
    X, y = make_regression(*shape, n_informative=10, noise=100, random_state=0)
    return X, y, (y > np.median(y)).astype(int)


def spelled(shape: tuple[int, int]) -> str:
    return f"{shape[0]:,} x {shape[1]:,}"


def rrelieff() -> Iterator[dict[str, Any]]:
    X, y, classes = table(SHAPE)
    work = f"RReliefF, {spelled(SHAPE)}"
    theirs, their_time = weka_peer.score("ReliefFAttributeEval", X, y)
    ours, our_time = best(partial(relieff, X, y))
    yield comparison(work, "Weka", their_time, our_time, agreement(ours, theirs))
    _, class_time = best(partial(relieff, X, classes))
    yield comparison(work, "our ReliefF, on two classes", class_time, our_time, "another target")


def f_tests() -> Iterator[dict[str, Any]]:
    X, y, classes = table(SHAPE)
    for peer, target in ((f_classif, classes), (f_regression, y)):
        (_, pvalues), their_time = best(partial(peer, X, target))
        ours, our_time = best(partial(f_test, X, target))
        is_shown = pvalues > 1e-300  # the peers' p-values underflow
        same = agreement(ours[is_shown], -np.log10(pvalues[is_shown]))
        work = f"`f_test`, {spelled(SHAPE)}"
        yield comparison(work, f"`{peer.__name__}`", their_time, our_time, same)


def measure_tall() -> tuple[float, float]:
    X, y, _ = table(TALL)
    relieff(X[:400], y[:400])
    return once(partial(relieff, X, y))[1], peak_megabytes()


if __name__ == "__main__":
    # First, because on Linux a new process starts with its parent's peak.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        seconds, peak = pool.submit(measure_tall).result()
    print_header("work", "table", "seconds", "peak MB")
    print_row("RReliefF", spelled(TALL), f"{seconds:.2f}", f"{peak:,.0f}")
    print()
    sys.exit(report([*rrelieff(), *f_tests()]))
