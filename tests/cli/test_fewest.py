"""`--n-features fewest` and `--time`."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit
from support import linear_table

from skfrank import AURCScorer

X, S = linear_table()
SELECT = "select data.csv --output kept.csv"


@pytest.fixture(autouse=True)
def data(tmp_path):
    table = X.assign(day=pd.date_range("2024", periods=300), s=S)
    table.iloc[np.random.default_rng(0).permutation(300)].to_csv(tmp_path / "data.csv", index=False)


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        ("", "abs"),
        ("--tolerance 0.5", "as"),
        ("--max-drop 0.4 --ranker f_test --model nn", "as"),
        ("--max-features 1 --cv 3", "as"),
        ("--time day --keep d", ["a", "b", "d", "day", "s"]),
    ],
)
def test_fewest(run, flags, kept):
    result = run(f"{SELECT} --n-features fewest {flags}")
    assert list(pd.read_csv("kept.csv")) == list(kept)
    assert ("forward in time" in result.err) == ("--time" in flags)


def test_it_is_the_default(run):
    assert run(SELECT).err == run(f"{SELECT} --n-features fewest").err


def test_time_makes_the_folds_of_select_and_compare(run):
    expected = AURCScorer("ridge", cv=TimeSeriesSplit(5), rerank=True).curve("f_test", X, S)
    flags = "--time day --rankers f_test --models ridge --rerank --format json"
    (found,) = json.loads(run(f"compare data.csv {flags}").out)
    assert found["scores"] == pytest.approx(expected.scores)
    assert "forward in time" in run(f"{SELECT} --time day --ranker f_test").err


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--n-features 2 --tolerance 0.1", 1, "for --n-features fewest"),
        ("--n-features fewest --tolerance 3", 2, "from 0 to under 1"),
        ("--n-features fewest --max-drop much", 2, "0 or more"),
        ("--n-features fewest --cv loo", 1, "--cv loo"),
        ("--time dya", 1, "'dya' for --time"),
        ("--time day --shuffle", 1, "--shuffle"),
    ],
)
def test_refusals(run, flags, status, message):
    assert message in run(f"{SELECT} {flags}", status=status).lines[-1]
