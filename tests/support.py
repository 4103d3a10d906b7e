"""Reference data, and the awkward tables that property tests draw."""

import json
import os
import runpy
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedKFold

from skfrank import C45Classifier, NaiveBayesClassifier
from skfrank._models.bayes import prefixes as bayes_prefixes
from skfrank._models.c45 import prefixes as c45_prefixes
from skfrank._models.c45.estimator import options_of
from skfrank._models.neighbors import prefixes as neighbor_prefixes
from skfrank._table import per_row
from skfrank.datasets import read_table

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
PAPER_DATA = [
    "anneal", "balance-scale", "credit-g", "diabetes", "glass", "glass2", "heart-statlog",
    "ionosphere", "iris", "kr-vs-kp", "lymph", "segment", "sonar", "vehicle", "vowel", "zoo",
]  # fmt: skip
WEKA_DATA = [*PAPER_DATA, "vote", "hepatitis", "colic", "autos"]


@contextmanager
def benchmark_script(name):
    """Its names. Meanwhile it can import the other scripts beside it."""
    sys.path.insert(0, str(ROOT / "benchmarks"))
    yield runpy.run_path(ROOT / "benchmarks" / name)
    sys.path.pop(0)


def required(path):
    """`path`, which lies outside the repository. Without it a test skips, except in CI."""
    if not Path(path).exists():
        reason = f"needs {os.path.relpath(path, ROOT)}, which is not part of the repository"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return Path(path)


@cache
def reference(name):
    return json.loads(required(SHARED / "reference" / f"{name}.json").read_text())


@cache
def table_1():
    """The paper's Glass2 orders and accuracies, by ranker."""
    return runpy.run_path(ROOT / "benchmarks" / "paper_figures.py")["TABLE_1"]


@cache
def shared_table(name):
    return read_table(required(SHARED / "data" / f"{name}.arff"))


def awkward_table(seed, n_rows, n_columns, n_classes, gaps):
    """A frame full of ties, duplicates and rare classes, with a share `gaps` of gaps."""
    rng = np.random.default_rng(seed)
    y = rng.choice(n_classes, n_rows, p=rng.dirichlet(np.full(n_classes, 2.0)))
    y[:2] = 0, 1
    columns = {}
    for position in range(n_columns):
        signal = y * rng.integers(0, 3)
        few = (signal + rng.integers(0, 3, n_rows)) % 4
        kind = rng.choice(["few", "tenths", "real", "category", "constant", "copy"])
        if kind == "category":
            column = pd.Series(pd.Categorical.from_codes(few, rng.permutation(list("abcde"))))
        elif kind == "copy" and columns:
            column = columns[f"c{position - 1}"]
        elif kind == "constant":
            column = pd.Series(np.where(rng.random(n_rows) < 0.05, 7.0, 3.0))
        elif kind == "few":
            column = pd.Series(few.astype(float))
        else:
            column = pd.Series(signal + rng.normal(size=n_rows)).round(1 if kind == "tenths" else 9)
        columns[f"c{position}"] = column.mask(rng.random(n_rows) < gaps * rng.integers(0, 2))
    rows = np.where(rng.random(n_rows) < 0.2, rng.integers(0, n_rows, n_rows), np.arange(n_rows))
    X = pd.DataFrame(columns).iloc[rows].reset_index(drop=True)
    labels = rng.permutation([f"k{code}" for code in range(n_classes + 1)])
    return X, pd.Series(pd.Categorical.from_codes(y, labels))


def awkward_tables(min_rows=4, max_rows=30, max_columns=5, gaps=(0.0, 0.15, 0.6)):
    """A Hypothesis strategy for (X, y)."""
    return st.builds(
        awkward_table,
        st.integers(0, 2**31),
        st.integers(min_rows, max_rows),
        st.integers(1, max_columns),
        st.integers(2, 4),
        st.sampled_from(gaps),
    )


def mixed_frame(n_rows=40):
    """Every kind of column, with gaps where its dtype allows them; and text labels."""
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % 2

    def noisy():
        return 2 * y + rng.integers(0, 3, n_rows)

    X = pd.DataFrame(
        {
            "text": np.array(list("vwxyz"))[noisy()],
            "category": pd.Categorical.from_codes(noisy(), list("abcde")),
            "nullable": pd.array(noisy(), "Int64"),
            "float32": (noisy() + rng.random(n_rows)).astype(np.float32),
            "when": pd.Timestamp("2024-01-01") + pd.to_timedelta(noisy(), "D"),
        }
    )
    X = X.mask(rng.random(X.shape) < 0.1).assign(flag=noisy() > 2)
    return X.set_axis(np.arange(n_rows) + 100), pd.Series(np.array(["no", "yes"])[y])


def linear_table(n_rows=300, seed=0):
    """Four normal columns a to d, and s = 2a + b + noise of 0.5."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 4)), columns=list("abcd"))
    return X, (2 * X.a + X.b + 0.5 * rng.normal(size=n_rows)).rename("s")


def _prefix_functions(model):
    """The module with a classifier's all-prefix functions, and the options that they take."""
    if isinstance(model, C45Classifier):
        return c45_prefixes, {"options": options_of(model)}
    if isinstance(model, NaiveBayesClassifier):
        return bayes_prefixes, {}
    return neighbor_prefixes, {"n_neighbors": model.n_neighbors}


def predict_held_out(model, *arguments):
    module, options = _prefix_functions(model)
    return module.predict_held_out(*arguments, **options)


def predict_split(model, *arguments):
    module, options = _prefix_functions(model)
    return module.predict_split(*arguments, **options)


def encode_target(y, n_rows):
    return per_row.encode_classes(per_row.read_y(y, n_rows))


def shuffled(n_folds, kind=StratifiedKFold):
    """The folds that a number stands for, under the default seed."""
    return kind(n_folds, shuffle=True, random_state=0)


def survival_table(n_rows=300):
    """The event comes sooner with a and later with b. Column d only hastens the censoring."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(n_rows, 4)), columns=list("abcd"))
    ends = random.exponential(100 * np.exp(0.7 * X.b - X.a))
    leaves = random.exponential(150 * np.exp(-1.5 * X.d))
    return X, pd.DataFrame({"days": np.minimum(ends, leaves), "died": ends <= leaves})
