"""--ranker auto, identifiers, --shuffle, --max-k, module:function and rank --plot."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import SHARED, required

from skfrank import AURCScorer, SelectByCurve, compare_rankings, rank_features
from skfrank.datasets import load_glass2, read_table


@pytest.fixture
def by_class(tmp_path):
    y = np.arange(200) // 100
    table = pd.DataFrame({"row": np.arange(200), "name": [f"p{max(row, 2)}" for row in range(200)]})
    table[["noise", "signal"]] = np.random.default_rng(0).normal(size=(200, 2)) + np.outer(
        y, [0, 2]
    )
    table.assign(y=y).to_csv(tmp_path / "t.csv", index=False)


@pytest.mark.parametrize("flags", ["", "--n-features 1", "--ranker auto --cv 2"])
def test_select_leaves_identifiers_out(run, by_class, flags):
    assert (
        "Left out, as likely identifiers: 'row', 'name'. --keep"
        in run(f"select t.csv --output o.csv {flags}").err
    )
    assert "signal" in (kept := set(pd.read_csv("o.csv"))) and not kept & {"row", "name"}


def test_keep_brings_one_back(run, by_class):
    result = run("select t.csv --output o.csv --keep row --n-features 2")
    assert "identifiers: 'name'." in result.err and "'row'" not in result.err
    assert list(pd.read_csv("o.csv")) == ["row", "signal", "y"]
    assert (
        "Every feature is likely an identifier"
        in run("select t.csv --output o.csv --ignore noise signal", status=1).err
    )


def test_select_chooses_the_ranker_and_prints_the_score_beside_that_of_all(run):
    selector = SelectByCurve("nb", "auto", cv=2, max_features=6).fit(*load_glass2())
    result = run(
        "select glass2 --output o.csv --n-features auto --ranker auto --model nb --cv 2 "
        "--max-features 6"
    )
    assert list(read_table("o.csv")[0]) == list(selector.get_feature_names_out())
    curve, k = selector.curve_, selector.n_features_
    assert f"Chose the ranker {selector.ranker_}," in result.err
    own = AURCScorer("nb", cv=2).curve(selector.get_ranking().top(k), *load_glass2()).scores[-1]
    kept, whole = min(own, curve.scores[k - 1]), curve.all_columns_score
    line = f"nb scores {kept:.2f} ± 0.0\\d with {k} features?, and {whole:.2f} with all"
    assert re.search(line, result.err)
    run("select glass2 --output o.csv --ranker auto --cv 2 --n-features 7")
    assert read_table("o.csv")[0].shape[1] == 7


def test_the_folds_of_a_file_that_is_sorted_by_class_are_shuffled(run):
    path = str(required(SHARED / "data" / "sonar.arff"))
    for flags in ("", " --shuffle"):
        out = run("compare --classifiers nn --rankers relieff --cv 10" + flags, path).out
        assert "Folds: 10 shuffled folds." in out
        assert float(re.search(r"^nn +(0\.\d+)", out, re.M)[1]) == pytest.approx(0.83, abs=0.03)


@pytest.mark.parametrize("flags", ["", "--prefixes log"])
def test_max_k(run, flags):
    expected = compare_rankings(load_glass2(), "soap", "nn").table(max_k=3).iloc[0, 0]
    command = f"compare glass2 --rankers soap --models nn --max-k 3 {flags}"
    assert json.loads(run(command + " --format json").out)[0]["aurc"] == expected
    assert f"{expected:.4f}" in (out := run(command).out) and "k up to 3" in out


def test_a_ranker_of_ones_own(run, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("My_rankers.py").write_text("def Spread(X, y):\n    return X.std()\n")
    X, _ = load_glass2()
    assert (
        json.loads(run("rank glass2 --ranker My_rankers:Spread --format json").out)[0]["feature"]
        == X.std().idxmax()
    )
    rankers = "soap,My_rankers:Spread sklearn.feature_selection:f_classif"
    out = run(f"compare glass2 --models nb --rankers {rankers}").out
    assert "My_rankers:Spread" in out and "f_classif" in out
    assert (
        "has no function or estimator 'other'"
        in run("rank glass2 --ranker My_rankers:other", status=1).lines[-1]
    )
    assert (
        "cannot be imported"
        in run("select glass2 --output o.csv --ranker nowhere:f", status=1).lines[-1]
    )


def test_rank_draws_and_prints_gains(run):
    gains = rank_features(*load_glass2(), "forward").gains
    lines = run("rank glass2 --ranker forward --plot bars.png").out.splitlines()
    assert Path("bars.png").read_bytes().startswith(b"\x89PNG")
    assert lines[0].endswith("forward gain") and float(lines[1].split()[-1]) == pytest.approx(
        gains.iloc[0], abs=1e-4
    )
