"""--column-groups and --budget."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

LIST = "column,group,price\na,lab,10\nb,lab,\nNA,kit,1\nd,kit,1\n007,,3\ny,bank,\n"


@pytest.fixture(autouse=True)
def _files(run):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(300, 6)), columns=["a", "b", "NA", "d", "007", "f"])
    table["NA"] = table.a + table["NA"] / 20
    table.assign(y=2 * table.a + table["007"] + random.normal(size=300) / 2).to_csv(
        "t.csv", index=False
    )
    Path("p.csv").write_text(LIST)


def written():
    return list(pd.read_csv("o.csv", keep_default_na=False))


SELECT = "select t.csv --header 1 --output o.csv --model ridge --column-groups p.csv"


def test_select(run):
    said = run(SELECT)
    assert written() == ["NA", "d", "007", "y"] and "3 of 6 features" in said.err
    assert "at a price of 4" in said.err and "kit" in said.out
    run(f"{SELECT} --budget 2")
    assert written() == ["NA", "d", "y"]
    run(f"{SELECT} --n-features 1 --ignore NA")
    assert written() == ["a", "b", "y"]


def test_rank(run):
    found = json.loads(run("rank t.csv --header 1 --column-groups p.csv --format json").out)
    assert {row["feature"] for row in found} == {"lab", "kit", "007", "f"}


def test_report(run):
    command = "report t.csv --header 1 --output r.html --model ridge --cv 3 --ranker f_test"
    found = json.loads(run(f"{command} --column-groups p.csv --budget 5 --format json").out)
    assert (found["kept_groups"], found["price"]) == (["kit", "007"], 4)
    assert "What to pay for" in Path("r.html").read_text("utf-8")


def test_a_list_as_a_spreadsheet_saves_it(run):
    text = "\ufeffColumn;Group;Price\r\na;lab;10,50 €\r\nb;lab;\r\nNA;kit;1,25 €\r\n"
    Path("p.csv").write_text(text, "utf-8", newline="")
    assert "at a price of 1.25" in run(SELECT).err


@pytest.mark.parametrize(
    ("listed", "flags", "message"),
    [
        ("name,source\na,lab\n", "", "its header must name 'column', 'group'"),
        ("column,group\naa,lab\n", "", "'aa' is not a column of the table"),
        ("column,group\na,lab\na,kit\n", "", "'a' is in both 'lab' and 'kit'"),
        ("column,group,price\na,lab,1\nb,lab,2\n", "", "'lab' has the prices 1 and 2"),
        ("column,group,price\na,lab,1\nb,Lab,\n", "", "both 'lab' and 'Lab' as groups"),
        ("column,group,price\na,lab,-1\n", "", "The price of 'lab'"),
        ("column,group,price\na,lab,ask\n", "", "not all numbers"),
        ("column,group,price\na,lab,1\nd,kit,?\n", "", "'?' is no price"),
        ("column,group\na,lab\n", "--budget 1", "--budget needs prices"),
        (LIST, "--keep a --budget 1", "what --keep names: 'lab'"),
        (LIST, "--fdr 0.1", "--column-groups is for"),
    ],
)
def test_bad_input_is_named(run, listed, flags, message):
    Path("p.csv").write_text(listed)
    assert message in run(f"{SELECT} {flags}", status=1).err and not Path("o.csv").exists()
