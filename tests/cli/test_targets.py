"""Numeric targets, --weights and --keep."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import SHARED, required

from skfrank import compare_rankings, rank_features
from skfrank.datasets import read_table


@pytest.fixture
def houses(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "age": rng.integers(1, 90, 60),
            "area": rng.integers(40, 200, 60),
            "town": list("abc") * 20,
            "w": rng.integers(0, 3, 60),
        }
    )
    table["price"] = 1000 * table.area + rng.integers(0, 9000, 60)
    table.to_csv(tmp_path / "houses.csv", index=False)
    return table


def pairs(result):
    return [(row["feature"], row["score"]) for row in json.loads(result.out)]


def test_many_whole_numbers_are_numeric(run, houses):
    result = run("rank houses.csv --format json")
    assert pairs(result) == list(
        rank_features(houses.iloc[:, :-1], houses.price, target_type="numeric")
    )
    (summary,) = result.lines
    assert f"target 'price' (numeric, {houses.price.min()} to" in summary
    assert len(run("rank houses.csv --target-type numeric").lines) == 1
    assert "class 'price' (60 values)" in run("rank houses.csv --target-type classes").err


def test_weights_and_keep_reach_every_command(run, houses):
    X, y = houses[["age", "area", "town"]], houses.price
    about = {"target_type": "numeric", "sample_weight": houses.w, "always_keep": ["town"]}
    flags = "houses.csv --weights w --keep town --format json"
    assert pairs(run(f"rank {flags} --ranker f_test")) == list(
        rank_features(X, y, "f_test", **about)
    )
    study = compare_rankings((X, y), cv=3, **about)
    assert [
        row["aurc"] for row in json.loads(run(f"compare {flags} --cv 3").out)
    ] == study.table().iloc[0].tolist()
    assert "ridge's best r2" in run(f"select {flags} --n-features auto --output kept.csv").err
    assert pd.read_csv("kept.csv").equals(houses.drop(columns="age"))


def test_p_values_are_printed(run, houses):
    lines = run("rank houses.csv --ranker f_test").out.splitlines()
    assert lines[0].split() == ["rank", "feature", "f_test", "pvalue", "qvalue"]


def test_a_loss_is_printed_as_a_loss(run, houses):
    out = run(
        "compare houses.csv --models ridge --cv 3 --scoring neg_mean_absolute_error --baselines"
    ).out
    assert "mean_absolute_error, lower is better" in out and " -" not in out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("rank houses.csv --weights town", "--weights must hold numbers"),
        ("rank houses.csv --weights w --ranker soap", "soap cannot use --weights"),
        ("compare houses.csv --models nb", "--target-type classes"),
        (
            "select houses.csv --output o.csv --n-features 1 --keep age town",
            "--keep holds 2 columns, but --n-features",
        ),
    ],
)
def test_errors_name_flags(run, houses, flags, message):
    assert message in run(flags, status=1).lines[-1]


@pytest.mark.parametrize("suffix", ["csv", "arff", "tab"])
def test_a_table_with_text_and_gaps_needs_no_option(run, suffix):
    path = str(required(SHARED / "suite" / "numeric" / "auto93.arff.gz"))
    assert "(numeric, 7.4 to 61.9)" in run("rank", path).err
    assert "AURC (r2, reranked" in run("compare", path).out
    run(f"select --output kept.{suffix}", path)
    assert read_table(Path(f"kept.{suffix}"))[1].equals(read_table(path)[1])


def test_whole_numbers_that_could_be_either_are_refused(run):
    Path("visits.csv").write_text("x,visits\n" + "".join(f"{i % 7},{i % 20}\n" for i in range(90)))
    assert "--target-type numeric or --target-type classes" in run("rank visits.csv", status=1).err
    assert "class 'visits'" in run("rank visits.csv --ranker info_gain").err
    assert "target 'visits'" in run("compare visits.csv --scoring r2 --cv 2").err
