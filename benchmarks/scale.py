"""Time and peak memory on large tables, each in a process of its own.

python benchmarks/scale.py [WORD]

WORD keeps the cases whose name holds it. Memory is the whole process's, the table included.
"""

import multiprocessing
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from harness import once, peak_megabytes, print_header, print_row
from scipy import sparse
from sklearn.linear_model import Ridge

import skfrank

Data = tuple[Any, np.ndarray]


def array(n_rows: int, n_columns: int, n_classes: int = 2) -> Data:
    X, y = np.random.default_rng(0).normal(size=(n_rows, n_columns)), np.arange(n_rows) % n_classes
    X[:, :5] += y[:, None]
    return X, y if n_classes == 2 else pd.Categorical(y)


def frame(n_rows: int, n_columns: int) -> Data:
    X, y = array(n_rows, n_columns)
    return pd.DataFrame(X).add_prefix("gene"), y


def sparse_matrix(n_rows: int, n_columns: int) -> Data:
    """One cell in a thousand is stored."""
    random, per_row = np.random.default_rng(0), max(1, n_columns // 1000)
    columns = random.integers(0, n_columns // per_row, (n_rows, per_row), np.int32)
    columns += np.arange(per_row, dtype=np.int32) * (n_columns // per_row)
    starts = np.arange(n_rows + 1, dtype=np.int32) * per_row
    X = sparse.csr_array(
        (random.random(columns.size), columns.ravel(), starts), (n_rows, n_columns)
    )
    return X, np.arange(n_rows) % 2


def many_kinds(n_rows: int, n_columns: int) -> Data:
    """200 classes, and a column with 50,000 categories."""
    X, y = array(n_rows, n_columns - 1, n_classes=200)
    codes = np.random.default_rng(0).permutation(n_rows) % 50_000
    return pd.DataFrame(X).add_prefix("x").assign(code=pd.Categorical(codes)), y


def amounts(n_rows: int, n_columns: int) -> Data:
    X, y = array(n_rows, n_columns)
    return X, y + np.random.default_rng(1).normal(size=n_rows)


def curve(estimator: Any, ranker: str = "info_gain", **options: Any) -> Callable[..., Any]:
    return partial(skfrank.AURCScorer(estimator, **{"rerank": False} | options).curve, ranker)


WORK = {
    "`info_gain`": skfrank.info_gain,
    "`soap`": skfrank.soap,
    "`mrmr`": skfrank.mrmr,
    "`relieff`": skfrank.relieff,
    "1-NN curve": curve(skfrank.NearestNeighborClassifier()),
    "naive Bayes curve": curve(skfrank.NaiveBayesClassifier()),
    "C4.5 curve": curve(skfrank.C45Classifier()),
    "`Ridge` curve": curve(Ridge(), "f_test"),
    "naive Bayes curve, log loss": curve("nb", "f_test", scoring="neg_log_loss"),
    "`mrmr` curve to k = 20": curve("nb", "mrmr", prefixes=range(1, 21), cv=5, rerank=True),
    "C4.5 fit": skfrank.C45Classifier().fit,
}
TABLES = {
    "array": array,
    "frame": frame,
    "sparse": sparse_matrix,
    "many kinds": many_kinds,
    "numeric target": amounts,
    "100 classes": partial(array, n_classes=100),
}
# Work, table, and the smaller and larger shape, which differ tenfold in rows or in columns.
CASES = [
    ("`relieff`", "array", (10_000, 20), (100_000, 20)),
    ("1-NN curve", "array", (10_000, 20), (100_000, 20)),
    ("naive Bayes curve", "array", (10_000, 20), (100_000, 20)),
    ("`info_gain`", "array", (100_000, 100), (1_000_000, 100)),
    ("`soap`", "array", (100_000, 100), (1_000_000, 100)),
    ("`info_gain`", "frame", (100, 10_000), (100, 100_000)),
    ("`info_gain`", "sparse", (10_000, 100_000), (100_000, 100_000)),
    ("`relieff`", "array", (200, 2_000), (200, 20_000)),
    *(
        (f"{name} curve", "array", (200, 2_000), (200, 20_000))
        for name in ("1-NN", "naive Bayes", "C4.5")
    ),
    ("`Ridge` curve", "numeric target", (200, 2_000), (200, 20_000)),
    ("`mrmr` curve to k = 20", "array", (200, 2_000), (200, 20_000)),
    ("naive Bayes curve, log loss", "100 classes", (1_000, 1_000), (10_000, 1_000)),
    *(
        (work, "many kinds", (6_000, 6), (60_000, 6))
        for work in (
            "`info_gain`",
            "`mrmr`",
            "`relieff`",
            "1-NN curve",
            "naive Bayes curve",
            "C4.5 fit",
        )
    ),
]


def measure(work: str, table: str, shapes: list[tuple[int, int]]) -> tuple[list[float], float]:
    warnings.simplefilter("ignore")
    WORK[work](*TABLES[table](400, 20))
    seconds = [once(partial(WORK[work], *TABLES[table](*shape)))[1] for shape in shapes]
    return seconds, peak_megabytes()


if __name__ == "__main__":
    print_header("work", "table", "seconds", "peak MB", "a tenth of it", "time grew")
    for work, table, small, large in CASES:
        if all(word in f"{work} {table}" for word in sys.argv[1:]):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                (before, after), peak = pool.submit(measure, work, table, [small, large]).result()
            big, tenth = (f"{rows:,} x {columns:,}" for rows, columns in (large, small))
            print_row(
                work,
                f"{big} {table}",
                f"{after:.2f}",
                f"{peak:,.0f}",
                tenth,
                f"{after / before:.0f} times",
            )
