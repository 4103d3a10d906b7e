import csv
import errno
import gzip
import json
import re
import subprocess
from datetime import date, time
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from support import required

from skfrank import NaiveBayesClassifier, SelectByCurve, rank_features
from skfrank._io import write
from skfrank.datasets import load_credit, load_voting, read_table

FORMATS = ["csv", "tsv", "arff", "tab", "xlsx", "parquet", "csv.gz"]
AWKWARD = """\
code,count,long,real,text,day,ok,class
007,1,9007199254740993,0.30000000000000004,None,2024-01-31,true,a b
012,,,-1.50,"it's 5"", {x} % \\ y",2024-02-01T10:30:00,false,größe
007,-3,12,1e-07,"two
lines",,true,a b
000,40,13,,None,1850-06-01,true,größe
"""


def select_all(run, source, output):
    return run(f"select {source} --ranker info_gain --n-features 99 --output {output}")


def test_the_best_columns_in_the_inputs_order(run):
    X, y = load_voting()
    best = rank_features(X, y, "chi_squared").top(3)
    result = run("select voting --ranker chi_squared --n-features 3 --output v.arff --format json")
    assert [row["feature"] for row in json.loads(result.out)] == best
    assert "3 of 16 features" in result.err and "optimistic" in result.err
    kept, classes = read_table("v.arff")
    pd.testing.assert_frame_equal(kept, X[[name for name in X if name in best]])
    pd.testing.assert_series_equal(classes, y)


def test_auto(run):
    selector = SelectByCurve(NaiveBayesClassifier(), "info_gain", cv=4).fit(*load_credit())
    run("select credit --n-features auto --ranker info_gain --classifier nb --cv 4 --output c.csv")
    assert list(read_table("c.csv")[0]) == list(selector.get_feature_names_out())


def test_the_class_comes_last_and_unlabelled_rows_stay(run):
    Path("t.csv").write_text("class,a\n1,5\n,6\n02,7\n")
    run("select t.csv --target class --n-features 1 --output o.csv")
    assert Path("o.csv").read_text() == "a,class\n5,1\n6,\n7,02\n"


def test_csv_cells_stay_as_they_were_written(run):
    Path("t.csv").write_text(AWKWARD, "utf-8")
    assert "--n-features 99 is more than" in select_all(run, "t.csv", "o.csv").err
    assert Path("o.csv").read_text("utf-8") == AWKWARD
    select_all(run, "t.csv", "o.csv.gz")
    assert gzip.decompress(Path("o.csv.gz").read_bytes()).decode() == AWKWARD


def test_local_spellings_stay_with_their_semicolons(run):
    text = "n;day;class\n1.234,50;31.01.2024;a\n7;1.2.2024;b\n"
    Path("t.csv").write_text(text)
    select_all(run, "t.csv", "o.csv")
    assert Path("o.csv").read_text() == text


@pytest.mark.parametrize("suffix", FORMATS)
def test_values_survive_every_format(run, suffix):
    Path("t.csv").write_text(AWKWARD, "utf-8")
    select_all(run, "t.csv", f"between.{suffix}")
    select_all(run, f"between.{suffix}", "back.csv")
    (X, y), (expected_X, expected_y) = read_table("back.csv"), read_table("t.csv")
    pd.testing.assert_frame_equal(X, expected_X, check_exact=True)
    pd.testing.assert_series_equal(y, expected_y)
    assert pd.read_csv("back.csv", dtype=str)["count"].dropna().tolist() == ["1", "-3", "40"]


@pytest.mark.parametrize("suffix", ["arff", "tab", "parquet"])
def test_declared_categories_survive(run, suffix):
    select_all(run, "credit", f"c.{suffix}")
    (X, y), (expected_X, expected_y) = read_table(f"c.{suffix}"), load_credit()
    pd.testing.assert_frame_equal(X.astype(expected_X.select_dtypes("number").dtypes), expected_X)
    pd.testing.assert_series_equal(y, expected_y)


@pytest.mark.parametrize("suffix", FORMATS)
def test_time_zones_and_fractions_survive(run, suffix):
    Path("t.csv").write_text(
        "zoned,fine,class\n2024-01-31T10:00:00.250+02:00,2024-01-31T10:00:00.000001,a\n"
        "2024-06-30T10:00:00Z,2024-01-31T10:00:00,b\n"
    )
    select_all(run, "t.csv", f"between.{suffix}")
    select_all(run, f"between.{suffix}", "back.csv")
    pd.testing.assert_frame_equal(read_table("back.csv")[0], read_table("t.csv")[0])


FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "-5", "+", "plain"]


@pytest.fixture
def formulas(tmp_path):
    rows = [f"{text},-{number},{'ab'[number % 2]}\n" for number, text in enumerate(FORMULAS, 1)]
    (tmp_path / "f.csv").write_text("".join(["=name,n,class\n", *rows]))


@pytest.mark.parametrize(("suffix", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_formulas_get_an_apostrophe_in_csv(run, formulas, suffix, delimiter):
    result = select_all(run, "f.csv", f"o.{suffix}")
    assert "run 5 cells, such as '=name', as a formula" in result.err
    texts, numbers, _ = zip(
        *csv.reader(Path(f"o.{suffix}").read_text().splitlines(), delimiter=delimiter), strict=True
    )
    assert texts == ("'=name", "'=1+1", "'+A1", "'-2+3", "'@SUM(A1)", "-5", "+", "plain")
    assert numbers[1:3] == ("-1", "-2")


def test_formulas_are_text_in_a_workbook(run, formulas):
    assert "apostrophe" not in select_all(run, "f.csv", "o.xlsx").err
    sheet = openpyxl.load_workbook("o.xlsx").active
    assert [(c.value, c.data_type) for c in sheet["A"]] == [(t, "s") for t in ["=name", *FORMULAS]]
    assert [cell.value for cell in sheet["B"][1:3]] == [-1, -2]


def test_a_category_that_would_read_as_a_gap_is_pointed_out(run):
    Path("t.arff").write_text("@attribute a {'?',x}\n@attribute c {k,l}\n@data\n'?',k\nx,l\n?,l\n")
    assert "will be read back as missing values" in select_all(run, "t.arff", "o.csv").err
    assert "read back" not in select_all(run, "t.arff", "o.arff").err
    assert read_table("o.arff")[0]["a"].cat.codes.tolist() == [0, 1, -1]


@pytest.mark.parametrize("name", ["patients.csv", "./patients.csv", "link.csv", "hard.csv"])
def test_never_over_the_input(run, patients, name):
    before = patients.read_bytes()
    Path("link.csv").symlink_to(patients)
    Path("hard.csv").hardlink_to(patients)
    assert "overwrite the input" in run(f"select patients.csv --output {name}", status=1).err
    assert "overwrite the input" in run(f"compare glass2 patients.csv --plot {name}", status=1).err
    assert patients.read_bytes() == before


def test_an_interrupted_write_leaves_the_old_file(run, monkeypatch):
    def interrupted(rows, file, delimiter):
        file.write("half")
        raise KeyboardInterrupt

    Path("o.csv").write_text("old")
    monkeypatch.setattr(write, "write_csv", interrupted)
    assert len(run("select glass2 --n-features 2 --output o.csv", status=130).lines) == 1
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"o.csv": "old"}


def test_what_a_workbook_cannot_hold_is_refused(run):
    Path("t.csv").write_text("a,class\nbell\a,x\nword,y\n")
    result = run("select t.csv --n-features 1 --output o.xlsx", status=1)
    assert "Column 'a' holds 'bell\\x07'" in result.err
    assert [path.name for path in Path().iterdir()] == ["t.csv"]


def test_numeric_and_transpose_flags(run):
    Path("t.csv").write_text("gene,s1,s2,s3\nday,01,02,03\nMYC,1.5,####,2\nkind,a,b,a\n")
    select_all(run, "t.csv --transpose --numeric day,MYC", "o.csv")
    assert Path("o.csv").read_text() == "day,MYC,kind\n01,1.5,a\n02,####,b\n03,2,a\n"
    assert "2 features (2 numeric)" in run("rank o.csv --numeric day MYC").err


def test_the_cells_of_a_large_table_stay_as_they_were_written(run):
    rows = [f"{i / 4:.3f},{i % 7 or ''},{'ab'[i % 2]}\n" for i in range(3000)]
    Path("t.csv").write_text("".join(["x,n,class\n", "1,1,\n", *rows]))
    select_all(run, "t.csv", "o.csv")
    assert Path("o.csv").read_text() == Path("t.csv").read_text()


@pytest.mark.parametrize("suffix", ["arff", "tab"])
def test_learners_get_no_strings(run, suffix):
    Path("t.csv").write_text(
        "at,fine,moment,name,class\n08:00,08:00:00.000001,2024-01-31T10:00:00.123456,Ann,a\n"
        "08:07,,2024-03-31T02:30:00,Bo,b\n"
    )
    select_all(run, "t.csv", f"o.{suffix}")
    assert "string" not in Path(f"o.{suffix}").read_text()
    X, _ = read_table(f"o.{suffix}")
    assert (X["at"].tolist(), X["fine"][0]) == ([28800, 29220], 28800.000001)
    assert X["moment"].tolist() == read_table("t.csv")[0]["moment"].tolist()
    assert list(X["name"].cat.categories) == ["Ann", "Bo"]


def weka(*arguments):
    jar = required("/usr/share/java/weka.jar")
    java = ["java", "-Duser.timezone=Europe/Madrid", "-Dfile.encoding=UTF-8", "-cp", jar]
    done = subprocess.run([*java, *arguments], capture_output=True, encoding="utf-8", check=True)
    assert "Exception" not in done.stderr
    return done.stdout


@pytest.mark.slow
def test_weka_reads_the_same_values_and_learns(run):
    # Madrid's clocks skipped 02:30 on that day.
    times = pd.to_datetime(["2024-03-31 02:30:00.000000", "1850-06-01 00:00:00.123456"])
    table = pd.DataFrame(
        {
            "real": [-1.5, 1e-3],
            "whole": pd.array([7, None], dtype="Int64"),
            "money": [Decimal("1.50"), None],
            "truth": [True, False],
            "text": ["bell\a1 \x1b", "it's {x}, 5% \\ größe\n?"],
            "empty": [None, None],
            "naive": times,
            "zoned": pd.DatetimeIndex(["2024-03-31 02:30", None], tz="America/New_York"),
            "day": [date(2024, 1, 31), None],
            "clock": [time(8, 7, 0, 250), None],
            "length": pd.to_timedelta(["-1h", "2 days"]),
            "class": ["a b", "?"],
        }
    )
    table = pd.concat([table] * 4, ignore_index=True).assign(name=list("stuvwxyz"))
    table.to_parquet("t.parquet")
    select_all(run, "t.parquet --target class", "o.arff")
    tree = weka("weka.classifiers.trees.J48", "-t", "o.arff", "-no-cv")
    assert re.search(r"Correctly Classified Instances +8 ", tree)
    weka("weka.filters.AllFilter", "-i", "o.arff", "-o", "weka.arff")
    (X, y), (expected, classes) = read_table("weka.arff"), read_table("o.arff")
    assert X["text"].tolist() == table["text"].tolist()
    assert X["naive"][0] == pd.Timestamp("2024-03-31 02:30Z")
    assert X["zoned"][0] == table["zoned"][0]
    assert (X["clock"][0], X["length"][0]) == (29220.00025, -3600)
    others = ["real", "whole", "money", "truth", "empty", "name"]
    pd.testing.assert_frame_equal(X[others], expected[others], check_exact=True)
    pd.testing.assert_series_equal(y, classes)


def test_a_locked_output_is_called_by_its_own_name(run, monkeypatch):
    def locked(scratch, final):  # as on Windows, while a spreadsheet has the file open
        raise PermissionError(errno.EACCES, "Access is denied", str(scratch), None, str(final))

    Path("o.csv").write_text("old")
    monkeypatch.setattr(Path, "replace", locked)
    line = run("select glass2 --n-features 2 --output o.csv", status=1).lines[-1]
    assert line.startswith("error: o.csv: Permission denied. If another program has it open")
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"o.csv": "old"}
