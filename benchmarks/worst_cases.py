"""Tables that invite a slow path: a row counter for the MDL rule, and an outlier for ReliefF.

python benchmarks/worst_cases.py
"""

import warnings
from functools import partial

import numpy as np
from harness import best, print_header, print_row
from sklearn.datasets import make_classification

from skfrank import DataWarning, info_gain, relieff


def row_counter(n_rows: int) -> float:
    """The seconds for one rising column, whose two classes come in runs of 30."""
    rows = np.arange(n_rows)
    return best(partial(info_gain, rows[:, None], rows // 30 % 2))[1]


def outlier(n_rows: int, n_columns: int) -> tuple[float, float]:
    """The seconds without, and with, one row of 1e9."""
    X, y = make_classification(n_rows, n_columns, n_informative=5, random_state=0)
    plain = best(partial(relieff, X, y))[1]
    X[n_rows // 2] = 1e9
    return plain, best(partial(relieff, X, y))[1]


def show(work: str, before: float, after: float) -> None:
    print_row(work, f"{before:.3g}", f"{after:.3g}", f"{after / before:.1f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", DataWarning)
    print_header("work", "before, s", "after, s", "times as long")
    for rows in (20_000, 200_000):
        work = f"`info_gain` on a row counter, from {rows:,} rows to ten times that"
        show(work, row_counter(rows), row_counter(10 * rows))
    for shape in ((5000, 100), (20_000, 20), (500, 10_000)):
        show("`relieff` on {:,} x {:,}, once a row is 1e9".format(*shape), *outlier(*shape))
