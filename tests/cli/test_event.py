"""--event."""

import json
import re
from html import unescape
from pathlib import Path

import pandas as pd
import pytest
from support import survival_table

X, Y = survival_table()
FILE = "t.csv --target days --event died"


@pytest.fixture(autouse=True)
def _file(run):
    X.join(Y.assign(died=Y.died.map({True: "yes", False: "no"}))).to_csv("t.csv", index=False)


def test_rank_select_and_compare(run):
    ranked = run(f"rank {FILE} --format json")
    assert [row["feature"] for row in json.loads(ranked.out)][:2] == ["a", "b"]
    assert f"{Y.died.sum()} events" in ranked.err
    for rule in ("", "--fdr 0.05"):
        run(f"select {FILE} --output o.csv {rule}")
        assert list(pd.read_csv("o.csv")) == ["a", "b", "died", "days"]
    assert "concordance" in run(f"compare {FILE} --rankers f_test").out


def test_the_report_and_its_code(run):
    said = run(f"report {FILE} --output r.html --model ridge --ranker f_test --cv 3 --format json")
    assert json.loads(said.out)["scoring"] == "concordance"
    names = {}
    exec(
        unescape(re.findall("<code>(.*)</code>", Path("r.html").read_text("utf-8"), re.S)[0]), names
    )
    assert names["columns"] == ["a", "b"] and "died" not in names["X"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("rank t.csv --event died", "Name that column with --target"),
        ("rank t.csv --target a --event died", "The time 'a' is negative"),
        ("rank t.csv --target days --event a", "The event 'a' must be yes or no"),
        ("rank t.csv --target days --event dead", "no column 'dead' for --event"),
    ],
)
def test_bad_input_is_named(run, command, message):
    assert message in run(command, status=1).err
