import html
import io
import json
import re
import sys
from pathlib import Path

import pandas as pd
import pytest

pytest.importorskip("jinja2")
QUICK = "--ranker f_test --cv 3 --output page.html"


def test_it_writes_the_page_and_prints_the_answer(run, patients):
    result = run(f"report patients.csv {QUICK}")
    assert result.out.startswith("1 of 7 columns scores 1.00")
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
        "glass2 --target Mg",
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_pages_code_rebuilds_the_model(run, patients, arguments):
    kept = json.loads(run(f"report {arguments} {QUICK} --format json").out)["kept"]
    (code,) = re.findall("<code>(.*)</code>", Path("page.html").read_text("utf-8"), re.S)
    names = {}
    exec(html.unescape(code), names)
    assert set(names["model"][0].get_feature_names_out()) == set(kept)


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
