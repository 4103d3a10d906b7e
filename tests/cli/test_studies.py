"""The flags for studies: tests, thresholds, ranker options, CFS and LaTeX."""

import html
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skfrank import CFSSelector, FCBFSelector, rank_features
from skfrank.datasets import load_glass2

SELECT = "select study.csv --output kept.csv"


@pytest.fixture(autouse=True)
def study(tmp_path):
    random, ill = np.random.default_rng(1), np.arange(100) % 2
    batch, patient = np.where(random.random(100) < 0.8, ill, 1 - ill), np.arange(100) // 2
    real, false, subtle, noise = random.normal(size=(4, 100))
    columns = {"real": real + 2 * ill, "false": false + 3 * batch, "noise": noise}
    columns |= {"subtle": subtle + ill + 30 * random.normal(size=50)[patient]}
    columns |= {"batch": np.array(["a", "b"])[batch], "patient": patient, "ill": ill}
    pd.DataFrame(columns).to_csv(tmp_path / "study.csv", index=False)


def kept():
    return list(pd.read_csv("kept.csv"))[:-1]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--fdr 0.05", ["real", "false", "batch"]),
        ("--fdr 0.05 --adjust-for batch", ["real", "batch"]),
        ("--fdr 0.05 --adjust-for batch --groups patient", ["real", "subtle", "batch", "patient"]),
        ("--ranker f_test --threshold 12", ["real"]),
    ],
)
def test_tests_and_thresholds(run, flags, expected):
    run(f"{SELECT} {flags}")
    assert kept() == expected


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_a_test_may_keep_nothing(run, form):
    result = run(f"{SELECT} --fdr 0.05 --ignore real false batch --format {form}")
    assert kept() == [] and "0 of 3 features" in result.err and "noise" not in result.out


@pytest.mark.parametrize(
    ("flags", "selector"),
    [
        ("cfs", CFSSelector()),
        ("cfs --ranker-option locally_predictive=false", CFSSelector(locally_predictive=False)),
        ("fcbf --threshold 0.2", FCBFSelector(0.2)),
    ],
)
def test_cfs_and_fcbf_keep_their_own_set(run, flags, selector):
    run(f"select glass2 --output kept.csv --ranker {flags}")
    assert kept() == list(selector.fit(*load_glass2()).get_feature_names_out())


def test_they_and_the_lasso_are_rankers(run):
    found = json.loads(run("compare glass2 --rankers cfs fcbf lasso --models nb --format json").out)
    assert found[0]["features"] == rank_features(*load_glass2(), CFSSelector()).names
    run("select glass2 --output kept.csv --ranker cfs --n-features 7")
    assert len(kept()) == 7


def test_a_rankers_options(run):
    expected = rank_features(*load_glass2(), "relieff", n_neighbors=1).names
    assert expected != rank_features(*load_glass2(), "relieff").names
    option = "--ranker-option n_neighbors=1 --format json"
    ranked = json.loads(run(f"rank glass2 --ranker relieff {option}").out)
    assert [row["feature"] for row in ranked] == expected
    selected = json.loads(
        run(f"select glass2 --output kept.csv --n-features 8 --ranker relieff {option}").out
    )
    assert [row["feature"] for row in selected] == expected[:8]
    compared = json.loads(run(f"compare glass2 --models nb {option}").out)
    assert compared[2]["features"] == expected


@pytest.mark.parametrize("flags", ["cfs", "info_gain --ranker-option bins=3"])
def test_the_reports_code_has_the_ranker(run, flags):
    pytest.importorskip("jinja2")
    found = json.loads(
        run(f"report glass2 --output p.html --cv 2 --format json --ranker {flags}").out
    )
    (code,) = re.findall("<code>(.*)</code>", Path("p.html").read_text("utf-8"), re.S)
    names = {}
    exec(html.unescape(code), names)
    assert set(names["model"][0].get_feature_names_out()) == set(found["kept"])


def test_latex_and_friedmans_test(run):
    for number in range(6):
        pd.read_csv("study.csv").sample(60, random_state=number).to_csv(
            f"{number}.csv", index=False
        )
    command = "compare 0.csv 1.csv 2.csv 3.csv 4.csv 5.csv --rankers f_test random --models nb"
    assert "Friedman's test over 6 data sets: nb p = 0.03" in run(command).out
    printed = run(f"{command} --format latex").out
    assert printed.startswith("\\begin{tabular}") and printed.endswith("\\end{tabular}\n")


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        (f"{SELECT} --fdr 5", 2, "above 0 and under 1"),
        (f"{SELECT} --fdr 0.1 --n-features 2", 2, "not allowed with"),
        (f"{SELECT} --fdr 0.1 --ranker relieff", 1, "each column by itself"),
        (f"{SELECT} --fdr 0.1 --ranker auto", 1, "need one ranker"),
        (f"{SELECT} --adjust-for batch", 1, "Add --fdr"),
        (f"{SELECT} --fdr 0.1 --adjust-for bach", 1, "Did you mean 'batch'"),
        (f"{SELECT} --fdr 0.1 --adjust-for ill", 1, "--adjust-for cannot name it"),
        (f"{SELECT} --fdr 0.1 --adjust-for batch --ranker soap", 1, "--ranker f_test"),
        (f"{SELECT} --threshold high", 2, "give a number"),
        (f"{SELECT} --threshold 1 --ranker cfs --ranker-option x=1", 1, "'x'"),
        ("rank study.csv --ranker-option 5", 2, "NAME=VALUE"),
        ("rank study.csv --ranker-option neighbours=5", 1, "no option 'neighbours'"),
        ("rank study.csv --ranker-option n_neighbors=few", 1, "n_neighbors"),
        ("rank study.csv --ranker shap", 2, "recipe"),
        ("rank study.csv --format latex", 2, "invalid choice"),
        ("compare study.csv --ranker-option depth=2", 1, "'depth'"),
    ],
)
def test_a_bad_value_gets_one_line(run, command, status, message):
    lines = [
        line
        for line in run(command, status=status).lines
        if not line.startswith(("study.csv", "note"))
    ]
    assert len(lines) == 1 and message in lines[0]
