"""`SelectFewest` on long and on wide tables: python benchmarks/fewest.py

Times are CPU seconds on one thread. Each table has a process of its own, whose peak memory
includes the table.
"""

import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from harness import cpu_seconds, peak_megabytes, print_header, print_row

from skfrank import SelectFewest, feature_report, tree_gain

WORK = {
    "`SelectFewest`": lambda X, y: SelectFewest().fit(X, y),
    "`tree_gain`": tree_gain,
    "`feature_report`": feature_report,
}
LONG = [
    ("`tree_gain`", 100_000, 100),
    ("`SelectFewest`", 1000, 50),
    ("`SelectFewest`", 1000, 500),
    ("`SelectFewest`", 1000, 5000),
    ("`SelectFewest`", 10_000, 50),
    ("`SelectFewest`", 100_000, 50),
    ("`SelectFewest`", 1_000_000, 50),
    ("`feature_report`", 200_000, 100),
]


def long_table(n_rows, n_columns):
    random = np.random.default_rng(0)
    X = random.normal(size=(n_rows, n_columns))
    return X, X[:, :10].sum(axis=1) + X[:, 10] * X[:, 11] + random.normal(size=n_rows) > 0


def measure_long(name, n_rows, n_columns):
    warnings.simplefilter("ignore", UserWarning)
    WORK[name](*long_table(100, 12))  # loads the kernels
    X, y = long_table(n_rows, n_columns)
    return cpu_seconds(lambda: WORK[name](X, y), most_runs=1), peak_megabytes()


def on_long_tables():
    print_header("work", "table", "seconds", "peak MB")
    for name, *shape in LONG:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            seconds, megabytes = process.submit(measure_long, name, *shape).result()
        print_row(name, "{:,} x {:,}".format(*shape), f"{seconds:.1f}", f"{megabytes:,.0f}")


if __name__ == "__main__":
    on_long_tables()
