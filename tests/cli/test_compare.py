import io
import json
from pathlib import Path

import pandas as pd
import pytest

from skfrank import Comparison, compare_rankings
from skfrank._models.names import make_model
from skfrank.datasets import load_glass2, load_voting, read_table


def areas(study):
    return {key: curve.aurc() for key, curve in study.curves.items()}


def printed(result):
    records = json.loads(result.out)
    return {(r["dataset"], r["classifier"], r["ranker"]): r["aurc"] for r in records}


def test_the_main_job(run):
    expected = compare_rankings({"glass2": load_glass2()}, rerank=False)
    result = run("compare glass2 --paper --plot curves.png --output study.json")
    for (_, _, ranker), curve in expected.curves.items():
        assert f"{ranker:<11}  {', '.join(curve.ranking.names)}\n" in result.out
        assert f"{curve.aurc():.4f}" in result.out
    assert "optimistic" in result.out
    assert "optimistic" in result.lines[1] and "--paper" in result.lines[1]
    assert Path("curves.png").read_bytes().startswith(b"\x89PNG")
    assert areas(Comparison.from_json("study.json")) == areas(expected)
    assert sorted(path.name for path in Path().iterdir()) == ["curves.png", "study.json"]


def test_options_reach_the_study(run):
    data = {"glass2": load_glass2(), "voting": load_voting()}
    options = {"cv": 3, "scoring": "balanced_accuracy", "rerank": True, "random_state": 5}
    expected = compare_rankings(data, ["soap", "random"], ["nb"], **options)
    command = (
        "compare glass2 voting --rankers soap,random --classifiers nb --cv 3 --rerank --seed 5 "
        "--scoring balanced_accuracy"
    )
    result = run(command + " --format json")
    assert printed(result) == areas(expected)
    table = run(command)
    assert "Folds: 3 shuffled folds." in table.out and "physician-fee-freeze" in table.out
    assert "optimistic" not in table.out + table.err


@pytest.mark.parametrize("form", ["csv", "json"])
def test_every_format_says_when_it_is_optimistic(run, form):
    result = run(
        f"compare glass2 --rankers soap --classifiers nn --paper --baselines --format {form}"
    )
    (row,) = getattr(pd, f"read_{form}")(io.StringIO(result.out)).to_dict("records")
    study = compare_rankings(load_glass2(), ["soap"], ["nn"], rerank=False, baselines=True)
    assert row["aurc"] == pytest.approx(0.7891, abs=5e-5)
    assert row["random"] == pytest.approx(study.baselines().iloc[0]["nn", "random"])
    assert row["optimistic"] and "optimistic" in result.err


def test_baselines_in_the_table(run):
    study = compare_rankings(load_glass2(), ["soap"], ["nn"], baselines=True)
    last = run("compare glass2 --rankers soap --classifiers nn --baselines").out.splitlines()[-1]
    assert last.split() == ["glass2", "nn", *(f"{x:.4f}" for x in study.baselines().iloc[0])]


def test_groups_are_not_features(run, patients):
    X, y = read_table(patients)
    data = {"patients": (X.drop(columns=["id", "site"]), y)}
    expected = compare_rankings(data, ["soap"], ["nn"], groups=X["site"])
    flags = "--rankers soap --classifiers nn --ignore id --groups site --format json"
    assert printed(run(f"compare patients.csv {flags}")) == areas(expected)


def test_files_of_one_name_and_columns_of_one_file(run, patients):
    Path("old").mkdir()
    Path("old/patients.csv").write_text(patients.read_text())
    flags = "--rankers soap --classifiers nb --ignore id Fe --prefixes log --format json"
    result = run(f"compare patients.csv old/patients.csv glass2 {flags}")
    sizes = {record["dataset"]: len(record["features"]) for record in json.loads(result.out)}
    assert sizes == {"patients.csv": 6, "old/patients.csv": 6, "glass2": 8}


def test_scikit_learns_classifiers_take_a_mixed_table(run, patients):
    flags = "--rankers info_gain --classifiers logistic forest --cv 2 --ignore id site age"
    result = run(f"compare patients.csv {flags} --format json")
    assert [record["scores"][0] for record in json.loads(result.out)] == [1.0, 1.0]


@pytest.mark.parametrize("column", ["age", "ward", "seen", "smokes"])
def test_the_encoder_takes_any_column_alone_and_a_row_of_gaps(patients, column):
    X, y = read_table(patients)
    model = make_model("logistic", "classes").fit(X[[column]], y)
    assert model.predict_proba(X[[column]].shift().head(1)).sum() == pytest.approx(1)


def test_advice_names_flags(run, patients):
    result = run("compare patients.csv --rankers soap --classifiers nb --scoring roc_auc --paper")
    assert "such as --cv 10." in result.err
