"""The commands with no options, on files as people have them."""

import csv
import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import linear_table

from skfrank import AURCScorer
from skfrank._io.write import is_formula
from skfrank.datasets import read_table

X, S = linear_table(90)


def rows_of(path):
    return list(csv.reader(Path(path).read_text().splitlines()))


@pytest.mark.parametrize("labels", [("EU", "AS", "NA"), ("yes", "no", "NA")])
def test_select_writes_every_row_and_cell_as_it_was(run, labels):
    table = pd.DataFrame(
        {
            "test": ["+ve", "-ve"] * 45,
            "site": np.arange(90) // 3,
            "region": ["NA", "EMEA", "", "APAC", "EU"] * 18,
            "born": [f"{13 + row % 18}/01/55" for row in range(90)],
            "w": ["1.50", "2"] * 45,
            "price": [*(f"${row * 37 % 91},000.00" for row in range(1, 90)), "unknown"],
            "class": labels * 30,
        }
    )
    table.to_csv("t.csv", index=False)
    flags = "--groups site --weights w --n-features 4"
    run(f"select t.csv {flags} --output o.csv")
    assert rows_of("o.csv") == rows_of("t.csv")
    run(f"select t.csv {flags} --output o.xlsx")
    sheet = pd.read_excel("o.xlsx", keep_default_na=False)
    words = ["test", "region", "class"]
    assert sheet[words].values.tolist() == table[words].values.tolist()
    assert list(sheet) == list(table) and sheet.price.iloc[-1] == "unknown"


def test_only_what_would_run_is_made_text():
    running = [
        "=1+1",
        " =A1",
        "+1+1",
        "-A1",
        "@SUM(1)",
        "-2+3",
        "+cmd|' /c x'!A0",
        "\t1+1",
        "-a:b!c",
    ]
    assert all(map(is_formula, running))
    assert not any(
        map(is_formula, ["+ve", "-ve", "-", "-1e-5", "-1.234,5", "-12%", "@home", "a=b"])
    )


def test_select_keeps_the_column_that_matters_and_prints_that_lists_score(run):
    table = X.assign(flag=X.d > 0)
    table.assign(y=10 * table.flag + table.a).to_csv("t.csv", index=False)
    said = run("select t.csv --output o.csv").err
    kept, y = read_table("o.csv")
    assert "flag" in kept
    printed = float(re.search(r"scores (\S+) ±", said)[1])
    assert printed == pytest.approx(
        AURCScorer("blend", cv=5).curve(list(kept), kept, y).scores[-1], abs=0.02
    )


def test_a_word_among_numbers_is_a_missing_value(run):
    X.assign(a=X.a.astype(object).mask(X.index == 3, "unknown"), y=S).to_csv("t.csv", index=False)
    result = run("rank t.csv")
    assert result.out.splitlines()[1].split()[1] == "a" and "such as 'unknown'" in result.err


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("row", np.arange(90)),
        ("patient_id", np.arange(90) ** 3 + 5),
        ("name", [f"p{row % 60}" for row in range(90)]),
        ("day", pd.date_range("2024", periods=90)),
    ],
)
def test_a_last_column_that_cannot_be_meant(run, name, cells):
    X.assign(y=S, **{name: cells}).to_csv("t.csv", index=False)
    assert f"the last column, {name!r}," in run("rank t.csv", status=1).err
    with pytest.raises(ValueError, match='target="outcome"'):
        read_table("t.csv")
    run("rank t.csv --target y")


def test_compare_is_honest_on_noise_and_samples_k_on_a_wide_table(run):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(100, 400))).add_prefix("x").assign(y=["a", "b"] * 50)
    table.to_csv("t.csv", index=False)
    command = "compare t.csv --rankers soap --models nb --format json"
    (honest,), (papers,) = (
        pd.read_json(io.StringIO(run(command + flag).out)).to_dict("records")
        for flag in ("", " --paper")
    )
    assert (len(honest["k"]), honest["optimistic"]) == (30, False)
    assert honest["aurc"] == pytest.approx(0.5, abs=0.1)
    assert (len(papers["k"]), papers["optimistic"]) == (400, True)


def test_compare_takes_ten_folds_where_a_model_would_be_fitted_for_every_row(run):
    table, y = linear_table(400)
    table.assign(y=y).to_csv("t.csv", index=False)
    for flags, folds in (("", "10 shuffled folds"), ("--models nn", "leave-one-out")):
        assert f"Folds: {folds}." in run(f"compare t.csv --rankers soap {flags}").out


def test_rows_that_follow_each_other(run):
    X.assign(y=S[::-1].to_numpy()).cumsum().to_csv("t.csv", index=False)
    assert "blocks of neighbouring rows, because" in run("compare t.csv --rankers soap").out
    assert "leave-one-out" in run("compare t.csv --rankers soap --shuffle").out
    assert re.search(
        "--groups.*--shuffle", run("select t.csv --fdr 0.05 --output o.csv", status=1).err
    )
    run("select t.csv --fdr 0.05 --output o.csv --shuffle")
