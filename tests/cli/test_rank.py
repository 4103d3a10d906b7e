import json
from pathlib import Path

import pytest

from skfrank import rank_features
from skfrank._cli.reading_flags import READER_OPTIONS
from skfrank._scores.registry import RANKERS
from skfrank.datasets import load_glass2, read_table


def pairs(result):
    return [(row["feature"], row["score"]) for row in json.loads(result.out)]


def test_the_help_keeps_step_with_the_library(run):
    # Every command has --categorical among its flags for columns.
    assert {*READER_OPTIONS, "categorical"} == set(read_table.__kwdefaults__)
    page = (Path(__file__).parents[2] / "docs" / "files.md").read_text()
    usage = run("rank --help").out
    assert all(name in usage for name in RANKERS)
    for option in READER_OPTIONS:
        assert f"--{option.replace('_', '-')}" in usage
        assert f"`{option}`" in page


@pytest.mark.parametrize("ranker", RANKERS)
def test_the_ranking_is_the_librarys(run, ranker):
    expected = rank_features(*load_glass2(), ranker, random_state=3)
    assert pairs(run(f"rank glass2 --ranker {ranker} --seed 3 --format json")) == list(expected)


def test_formats_and_streams(run):
    expected = rank_features(*load_glass2(), "relieff")
    table = run("rank glass2 --ranker relieff")
    assert table.lines == [
        "glass2: 163 rows, 9 features (9 numeric), no missing values; "
        "class 'Type' (float: 87, non-float: 76)"
    ]
    assert [line.split()[1] for line in table.out.splitlines()] == ["feature", *expected.names]
    assert run("rank glass2 --ranker relieff --format csv").out.splitlines() == [
        "rank,feature,score",
        *(f"{rank},{name},{score!r}" for rank, (name, score) in enumerate(expected, 1)),
    ]


def test_unlabelled_rows_are_set_aside_and_counted(run, patients):
    clean = run("rank patients.csv --ignore id --format json")
    patients.write_text(patients.read_text() + "q,1,2,007,,,1,\nr,9,2,012,,,1,?\n")
    result = run("rank patients.csv --ignore id --format json")
    assert result.out == clean.out
    assert result.lines == [
        "patients.csv: 24 rows (2 more with no label set aside), 6 features (3 numeric, "
        "2 categorical, 1 time), 7 missing values; class 'outcome' (ill: 12, well: 12)"
    ]


def test_column_flags(run, patients):
    X, y = read_table(patients, "ward")
    X = X.drop(columns=["id", "seen"])
    expected = rank_features(X, y, "info_gain", categorical_features=["age", "site"])
    flags = "--target ward --ignore id,seen --categorical age --categorical site --ranker info_gain"
    assert dict(pairs(run(f"rank patients.csv --format json {flags}"))) == pytest.approx(
        dict(expected)
    )


def test_an_ignored_last_column_is_not_the_class(run, patients):
    assert "class 'site'" in run("rank patients.csv --ignore id outcome").err


def test_a_warning_is_one_line(run, patients):
    _, note = run("rank patients.csv").lines
    assert note.startswith("note: Column 'id'") and "identifier" in note


def test_flags_settle_what_is_ambiguous(run):
    Path("t.csv").write_text("n;day;class\n1.234;01/02/2024;a\n5;03/02/2024;b\n")
    assert "--decimal ','" in run("rank t.csv", status=1).err
    assert "--date-order dmy" in run("rank t.csv --decimal ,", status=1).err
    assert "1 numeric, 1 time" in run("rank t.csv --decimal , --date-order dmy").err
    assert "1 feature (1 categorical)" in run("rank t.csv --ignore day --categorical n").err


def test_a_file_goes_before_a_sample(run):
    Path("voting").write_text("a,class\n1,x\n2,y\n")
    assert "2 rows" in run("rank voting").err


def test_names_stay_text(run):
    names = ["=1+1", "<b>", "größe", "\x1b[31mred", "cv=10"]
    Path("t.csv").write_text(",".join(names) + ",class\n1,1,1,1,1,a\n2,2,2,2,2,b\n", "utf-8")
    assert [name for name, _ in pairs(run("rank t.csv --format json"))] == names
    table = run("rank t.csv --ranker relieff").out
    assert " =1+1 " in table and " \\x1b[31mred " in table and "\x1b" not in table
    guarded = run("rank t.csv --format csv")
    assert "1,'=1+1," in guarded.out and "leading apostrophe" in guarded.err
    assert "Did you mean 'cv=10'" in run("rank t.csv --target cv=1", status=1).err


@pytest.mark.parametrize("form", ["csv", "json"])
def test_a_name_cannot_steer_the_terminal(run, tmp_path, monkeypatch, form):
    rows = "".join(f"{row % 2},{row % 3},{'ab'[row % 2]}\n" for row in range(12))
    (tmp_path / "t.csv").write_text("red\x1b[31m,blink\x9b5m,y\n" + rows, "utf-8")
    assert "\x9b" in run(f"rank t.csv --format {form}").out  # a file gets the names as they are
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    shown = run(f"rank t.csv --format {form}").out
    assert "[31m" in shown and not {"\x1b", "\x9b"} & set(shown)


def test_a_files_own_weights_are_used(run, tmp_path):
    rows = [(row % 5, row % 3, "ab"[row % 2], 1 + row % 4) for row in range(40)]
    head = "@relation r\n@attribute p real\n@attribute q real\n@attribute y {a,b}\n@data\n"
    (tmp_path / "t.arff").write_text(
        head + "".join("{},{},{},{{{}}}\n".format(*row) for row in rows)
    )
    (tmp_path / "t.csv").write_text(
        "p,q,y,w\n" + "".join("{},{},{},{}\n".format(*row) for row in rows)
    )
    weighted = run("rank t.arff --ranker f_test")
    assert weighted.out == run("rank t.csv --ranker f_test --weights w --target y").out
    assert "--ignore weight" in weighted.err
    assert weighted.out != run("rank t.arff --ranker f_test --ignore weight").out
