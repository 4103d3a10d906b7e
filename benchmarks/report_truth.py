"""Are the report's interval, verdict and q-values true? By simulation.

python benchmarks/report_truth.py [interval|noise|qvalues]... [--runs 200] [--jobs N] [--cache DIR]

Every run is `feature_report` with its defaults. The exit status is 1 if a rate misses its limit.
"""

import argparse
import sys
import warnings
from typing import Any
from unittest import mock

import numpy as np
from harness import print_header, print_row
from joblib import Memory, Parallel, delayed
from sklearn.metrics import get_scorer
from threadpoolctl import threadpool_limits

from skfrank import feature_report
from skfrank._curves.judge import Estimate
from skfrank._studies.report import judging
from skfrank._studies.report.qvalues import find_qvalues
from skfrank._studies.report.result import summary_of
from skfrank._table import encode_dataset

SHAPES = [(100, 200), (1000, 20)]
STRENGTHS = {"noise": 0.0, "a weak signal": 0.4, "a strong signal": 1.0, "a numeric target": 0.7}
NULLS = ["normal", "log-normal", "mostly zero", "a skewed target", "a rare class", "weights"]
NULLS += ["20 groups", "time"]
NEW_ROWS = 5000  # on which the final model's true score is measured
LEAST_COVERAGE, MOST_VERDICTS, MOST_FINDINGS = 0.88, 0.07, 0.09


def planted(setting: str, n_rows: int, n_columns: int, random: np.random.Generator) -> Any:
    """The target follows the sum of three columns."""
    X = random.normal(size=(n_rows, n_columns))
    y = STRENGTHS[setting] * X[:, :3].sum(axis=1) + random.normal(size=n_rows)
    return X, y if setting == "a numeric target" else y > 0


def null_table(null: str, n_columns: int, seed: int) -> tuple[Any, Any, dict[str, Any]]:
    """X, y and options, with 100 rows in which no column is related to y."""
    random = np.random.default_rng([seed, NULLS.index(null)])
    X, y = random.normal(size=(100, n_columns)), np.arange(100) % 2
    if null == "log-normal":
        return np.exp(X), np.exp(random.normal(size=100)), {}
    if null == "mostly zero":
        return (random.random(X.shape) < 0.03).astype(float), np.arange(100) < 10, {}
    if null == "a skewed target":
        return np.exp(X) * (X > 1), np.exp(2 * random.normal(size=100)) * y, {}
    if null == "a rare class":
        return np.exp(X), np.arange(100) < 6, {}
    if null == "weights":
        return X, y, {"sample_weight": np.exp(random.normal(size=100))}
    if null == "20 groups":
        groups = np.arange(100) // 5
        return X[groups] + 0.1 * random.normal(size=X.shape), groups % 2, {"groups": groups}
    if null == "time":  # random walks, and a last column that counts the days
        X = np.column_stack([X.cumsum(axis=0), np.arange(100)])
        return X, random.normal(size=100).cumsum(), {"time": n_columns}
    return X, y, {}


def report_on(X: Any, y: Any, seed: int, **options: Any) -> Any:
    """Without the second opinion, which has no part in these figures."""
    warnings.simplefilter("ignore")
    no_booster = mock.patch.object(judging, "score_booster", lambda *_: (Estimate(), Estimate()))
    with threadpool_limits(1), no_booster:
        return feature_report(X, y, random_state=seed, **options)


def interval_holds(setting: str, shape: tuple[int, int], seed: int) -> bool:
    random = np.random.default_rng([seed, *shape])
    report = report_on(*planted(setting, *shape, random), seed)
    scorer = get_scorer(summary_of(report).scoring)
    truth = scorer(report.model, *planted(setting, NEW_ROWS, shape[1], random))
    return report.interval[0] <= truth <= report.interval[1]


def beats_chance(null: str, n_columns: int, seed: int) -> bool:
    X, y, options = null_table(null, n_columns, seed)
    return summary_of(report_on(X, y, seed, **options)).verdict == "beats chance"


def finds_a_column(null: str, n_columns: int, seed: int) -> bool:
    """By the report's own routine for q-values, which needs no fold."""
    X, y, options = null_table(null, n_columns, seed)
    time = options.pop("time", None)
    data = encode_dataset(X, y, **options)
    if time is not None:
        data = data.with_time(time).take_columns(np.arange(time))
    with threadpool_limits(1):
        return bool((find_qvalues(data, seed, None).values <= 0.05).any())


# The test, its settings, what it counts, and the range in which the rate must lie.
PARTS = {
    "interval": (
        interval_holds,
        [(setting, shape) for shape in SHAPES for setting in STRENGTHS],
        "the interval holds the true score",
        (LEAST_COVERAGE, 1),
    ),
    "noise": (beats_chance, [(null, 6) for null in NULLS], "beats chance", (0, MOST_VERDICTS)),
    "qvalues": (
        finds_a_column,
        [(null, width) for null in NULLS for width in (10, 200)],
        "some q-value is at most 0.05",
        (0, MOST_FINDINGS),
    ),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--cache", help="a folder, from which a run resumes")
    given, has_missed = parser.parse_args(), False
    for test, settings, counted, (low, high) in map(PARTS.__getitem__, given.parts):
        print_header("setting", "size", counted)
        run = delayed(Memory(given.cache, verbose=0).cache(test))
        for setting, size in settings:
            rate = np.mean(Parallel(given.jobs)(run(setting, size, s) for s in range(given.runs)))
            has_missed |= not low <= rate <= high
            shape = size if isinstance(size, tuple) else (100, size)
            print_row(setting, "{:,} x {:,}".format(*shape), f"{rate:.1%}")
    return int(has_missed)


if __name__ == "__main__":
    # Under its own name, so that workers can import it and the cache is the same for all.
    import report_truth

    sys.exit(report_truth.main())
