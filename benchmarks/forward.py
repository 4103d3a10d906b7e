"""`forward`'s time beside a forest's, and its memory, each case in a process of its own.

python benchmarks/forward.py [WORD]

WORD keeps the cases whose name holds it. Times are CPU seconds on one thread, for 20 picks and
for 100 trees. Memory is the whole process's, the table included. "Longest wait" is the most that
a signal, such as Ctrl-C, had to wait. The exit status is 1 if a case misses a limit.
"""

import multiprocessing
import signal
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from time import process_time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from harness import cpu_seconds, peak_megabytes, print_header, print_row
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import skfrank

MOST_MEGABYTES = 1500
LONGEST_WAIT = 1.0  # seconds

Data = tuple[Any, np.ndarray]


def classes(n_rows: int, n_columns: int, n_classes: int = 2) -> Data:
    X, y = amounts(n_rows, n_columns)
    codes = y.argsort().argsort() * n_classes // n_rows
    return X, codes if n_classes == 2 else codes.astype(str)


def amounts(n_rows: int, n_columns: int) -> Data:
    random = np.random.default_rng(0)
    X = random.normal(size=(n_rows, n_columns))
    return X, X[:, :10].sum(axis=1) + random.normal(size=n_rows)


def many_categories(n_rows: int, n_columns: int) -> Data:
    """One column has 5,000 categories, which tell the class."""
    X, y = classes(n_rows, n_columns - 1)
    codes = 2 * np.random.default_rng(1).integers(0, 2500, n_rows) + y
    return pd.DataFrame(X).add_prefix("x").assign(code=pd.Categorical(codes)), y


def all_categories(n_rows: int, n_columns: int, n_values: int) -> Data:
    X, y = classes(n_rows, n_columns)
    codes = X.argsort(axis=0).argsort(axis=0) * n_values // n_rows
    return pd.DataFrame(codes).astype("category"), y


class Case(NamedTuple):
    make: Callable[[], Data]
    most_forests: float | None = None  # the limit on its time; None runs no forest


CASES = {
    "5,000 x 100": Case(partial(classes, 5000, 100), 1),
    "5,000 x 100, numeric target": Case(partial(amounts, 5000, 100), 1),
    "5,000 x 100, each of 10 categories": Case(partial(all_categories, 5000, 100, 10)),
    "5,000 x 100, each of 50 categories": Case(partial(all_categories, 5000, 100, 50)),
    "5,000 x 100, 200 classes": Case(partial(classes, 5000, 100, 200)),
    "100 x 6,000": Case(partial(classes, 100, 6000), 2),
    "100 x 6,000, numeric target": Case(partial(amounts, 100, 6000), 2),
    "100,000 x 100": Case(partial(classes, 100_000, 100)),
    "100,000 x 100, numeric target": Case(partial(amounts, 100_000, 100)),
    "100,000 x 20, one of 5,000 categories": Case(partial(many_categories, 100_000, 20)),
    "100,000 x 20, 200 classes": Case(partial(classes, 100_000, 20, 200)),
}


def with_longest_wait(work: Callable[[], float]) -> tuple[float, float]:
    """The result, and the longest time between the answers to a signal sent every 20 ms."""
    answered = [process_time()]
    signal.signal(signal.SIGALRM, lambda *_: answered.append(process_time()))
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    result = work()
    signal.setitimer(signal.ITIMER_REAL, 0)
    return result, float(np.diff([*answered, process_time()]).max())


def measure(name: str) -> tuple[float, float | None, float, float]:
    warnings.simplefilter("ignore", skfrank.DataWarning)
    X, y = CASES[name].make()
    skfrank.forward(*classes(50, 10))  # loads the modules
    ours, wait = with_longest_wait(lambda: cpu_seconds(lambda: skfrank.forward(X, y, n_ranked=20)))
    megabytes, theirs = peak_megabytes(), None
    if CASES[name].most_forests:
        forest = RandomForestRegressor if y.dtype == float else RandomForestClassifier
        theirs = cpu_seconds(lambda: forest(100, random_state=0).fit(X, y))
    return ours, theirs, megabytes, wait


def main(word: str = "") -> int:
    print_header("table", "forward, s", "forest, s", "peak MB", "longest wait, s", "limits")
    all_met = True
    for name in (name for name in CASES if word in name):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            ours, theirs, megabytes, wait = pool.submit(measure, name).result()
        is_met = megabytes < MOST_MEGABYTES and wait < LONGEST_WAIT
        if theirs and (most_forests := CASES[name].most_forests):
            is_met &= ours < most_forests * theirs
        times = f"{ours:.2f}", f"{theirs:.2f}" if theirs else ""
        print_row(name, *times, f"{megabytes:,.0f}", f"{wait:.2f}", "met" if is_met else "MISSED")
        all_met &= is_met
    return int(not all_met)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]))
