"""Are the report's evidence, interval, verdict and q-values true? By simulation.

python benchmarks/report_truth.py [planted|noise|qvalues]... [--runs N] [--jobs N] [--only NAME]

Every run is `feature_report` with its defaults.
"""

import argparse
import warnings
from typing import Any

import numpy as np
import pandas as pd
from harness import print_header, print_row
from joblib import Parallel, delayed
from scipy import signal
from sklearn.base import clone
from sklearn.metrics import get_scorer
from threadpoolctl import threadpool_limits

from skfrank import feature_report
from skfrank._studies.report.qvalues import find_qvalues
from skfrank._studies.report.result import summary_of
from skfrank._table import encode_dataset

# Each design's rows and columns. The first four columns are real, but for "noise".
DESIGNS = {
    "noise": (640, 10),
    "linear": (640, 10),
    "curved": (640, 10),
    "rare class": (1000, 10),
    "skew": (640, 10),
    "groups": (640, 10),
    "weights": (640, 10),
    "time": (640, 10),
    "wide": (100, 200),
}
SLOPES = np.array([1, 0.7, 0.5, 0.35])
NULLS = ["normal", "log-normal", "mostly zero", "a skewed target", "a rare class", "weights"]
NULLS += ["20 groups", "time"]
NEW_ROWS = 10_000  # on which the final model's true score is measured
NEEDED = 0.1


def planted(design: str, n_rows: int, random: np.random.Generator) -> tuple[Any, Any, Any]:
    """X, y and options. Two of the noise columns are correlated with real ones."""
    values, options = random.normal(size=(n_rows, DESIGNS[design][1] + 1)), {}
    if design == "groups":
        options["groups"] = np.arange(n_rows) // 10
        values = (values + random.normal(size=values.shape)[options["groups"]]) / np.sqrt(2)
    if design == "time":  # every column follows its last value, and so does the error
        values = signal.lfilter([0.6], [1, -0.8], values, axis=0)
    if design == "weights":
        options["sample_weight"] = random.lognormal(size=n_rows)
    X, error = values[:, 1:], values[:, 0]
    X[:, 4:6] = 0.5 * X[:, :2] + np.sqrt(0.75) * X[:, 4:6]
    y = X[:, :4] @ SLOPES + error
    if design == "noise":
        y = error > 0
    elif design == "curved":
        y = X[:, 0] ** 2 - 1 + 1.5 * X[:, 1] * X[:, 2] + np.sign(X[:, 3] - 0.5) + error > -0.5
    elif design == "rare class":
        y = y > 2.8  # 5%
    elif design == "skew":
        X, y = np.exp(X), np.exp(y / 2)
    elif design in ("groups", "wide"):
        y = y > 0
    return X, y, options


def report_on(X: Any, y: Any, seed: int, **options: Any) -> Any:
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        return feature_report(X, y, random_state=seed, **options)


def on_planted(design: str, seed: int) -> dict[str, float]:
    random = np.random.default_rng([seed, list(DESIGNS).index(design)])
    X, y, options = planted(design, DESIGNS[design][0], random)
    X_new, y_new, _ = planted(design, NEW_ROWS, random)
    report = report_on(X, y, seed, **options)
    summary, kept = summary_of(report), report.model[0].get_support(indices=True)
    scorer = get_scorer(summary.scoring)
    truth = scorer(report.model, X_new, y_new)

    holds = []
    for column in kept[:4] if len(kept) > 1 else []:
        rest, model = np.setdiff1d(kept, column), clone(report.model[-1])
        model.fit(X[:, rest], y, sample_weight=options.get("sample_weight"))
        loss = truth - scorer(model, X_new[:, rest], y_new)
        holds.append(summary.least_losses[column] <= loss <= summary.most_losses[column])

    needed = np.flatnonzero(summary.needed <= NEEDED)
    n_true = 0 if design == "noise" else np.count_nonzero(needed < len(SLOPES))
    low, high = report.interval
    return {
        "false share": (len(needed) - n_true) / max(len(needed), 1),
        "power": np.nan if design == "noise" else n_true / len(SLOPES),
        "interval holds": low <= truth <= high,
        "losses' intervals hold": np.mean(holds) if holds else np.nan,
        "beats chance": summary.verdict == "beats chance",
        "verdict agrees": (summary.verdict == "beats chance") == (low > report.chance_score),
        "names a pair": summary.partners.any(),
    }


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


def on_null(null: str, seed: int) -> dict[str, float]:
    return {"beats chance": beats_chance(null, 6, seed)}


def on_null_qvalues(null: str, seed: int) -> dict[str, float]:
    return {f"some q ≤ 0.05 of {width}": finds_a_column(null, width, seed) for width in (10, 200)}


PARTS = {
    "planted": (on_planted, DESIGNS),
    "noise": (on_null, NULLS),
    "qvalues": (on_null_qvalues, NULLS),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", action="append")
    given = parser.parse_args()
    for run, names in map(PARTS.__getitem__, given.parts):
        for number, name in enumerate(given.only or names):
            runs = Parallel(given.jobs)(delayed(run)(name, seed) for seed in range(given.runs))
            means = pd.DataFrame(runs).astype(float).mean()
            if number == 0:
                print_header("design", *means.index)
            print_row(name, *("" if np.isnan(mean) else f"{mean:.1%}" for mean in means))


if __name__ == "__main__":
    # Under its own name, so that workers can import it.
    import report_truth

    report_truth.main()
