import html
import io
import json
import re
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import linear_table

pytest.importorskip("jinja2")
QUICK = "--ranker f_test --cv 3 --output page.html"


def test_it_writes_the_page_and_prints_the_answer(run, patients):
    result = run(f"report patients.csv {QUICK}")
    assert result.out.startswith("Keep 1 of 7 columns: the score beats chance.")
    assert "Wrote page.html" in result.err and "'id'" in result.err
    assert "Feature report: patients.csv" in Path("page.html").read_text("utf-8")
    assert sorted(path.name for path in Path().iterdir()) == ["page.html", "patients.csv"]


def test_json_and_csv(run, patients):
    found = json.loads(run(f"report patients.csv {QUICK} --format json").out)
    assert (found["kept"], found["score"], found["beats_chance"]) == (["dose"], 1, True)
    assert found["columns"][-1]["feature"] == "id" and found["columns"][-1]["qvalue"] is None
    rows = pd.read_csv(io.StringIO(run(f"report patients.csv {QUICK} --format csv").out))
    assert list(rows["feature"]) == [column["feature"] for column in found["columns"]]


@pytest.mark.parametrize(
    "arguments",
    [
        "patients.csv --groups site --keep age --ignore seen --categorical ward",
        "patients.csv --target dose --weights site",
        "patients.csv --time seen --max-drop 0.1",
        "glass2 --target Mg --tolerance 0.2",
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_pages_code_rebuilds_the_model(run, patients, arguments):
    kept = json.loads(run(f"report {arguments} {QUICK} --format json").out)["kept"]
    (code,) = re.findall("<code>(.*)</code>", Path("page.html").read_text("utf-8"), re.S)
    names = {}
    exec(html.unescape(code), names)
    assert set(names["model"][0].get_feature_names_out()) == set(kept) == set(names["columns"])


def test_the_pages_code_keeps_categories_apart_that_are_equal_as_numbers(run):
    rows = [f"{['1.1', '1.10'][row % 2]},{row % 7},{row % 2}\n" for row in range(40)]
    Path("k.csv").write_text("".join(["k,x,y\n", *rows]))
    run(f"report k.csv --categorical k {QUICK}")
    (code,) = re.findall("<code>(.*)</code>", Path("page.html").read_text("utf-8"), re.S)
    names = {}
    exec(html.unescape(code), names)
    assert names["model"].score(names["X"], names["y"]) == 1


def test_a_code_for_missing_names_the_flag(run):
    X, s = linear_table(100)
    X.assign(a=X.a.mask(X.index % 5 == 0, -999), s=s).to_csv("x.csv", index=False)
    assert "--missing '-999'" in run("rank x.csv --ranker f_test").err
    assert "code for missing" not in run("rank x.csv --ranker f_test --missing -999").err


def test_refusals_come_before_the_file_is_read(run, monkeypatch):
    assert ".html" in run("report absent.csv --output page.pdf", status=1).err
    monkeypatch.setitem(sys.modules, "jinja2", None)
    assert "plot" in run(f"report absent.csv {QUICK}", status=1).err


def test_a_failure_leaves_the_old_page(run, patients):
    Path("page.html").write_text("old")
    run(f"report patients.csv {QUICK} --keep absent", status=1)
    assert Path("page.html").read_text() == "old"


def test_progress_shows_on_a_terminal(run, patients, monkeypatch):
    assert "The report" not in run(f"report patients.csv {QUICK}").err
    monkeypatch.setattr(type(sys.stderr), "isatty", lambda _: True)
    assert "The report" in run(f"report patients.csv {QUICK}").err
