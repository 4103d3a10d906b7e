"""Each failure is one line, and the command behaves as a process should."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

FILES = {
    "ragged.csv": "a,b,class\n1,2,x\n3,y\n5,6,x\n",
    "days.csv": "a,day\n" + "".join(f"{i % 3},2024-01-{i + 1:02}\n" for i in range(30)),
    "far.csv": "a,price\n1,0.5\n2,inf\n",
    "names.csv": "a,name\n" + "".join(f"{i % 3},n{i}\n" for i in range(30)),
    "inf.csv": "a,class\n1,\n2,x\n-inf,y\n",
    "one.csv": "a,class\n1,x\n2,x\n",
    "none.csv": "a,b,class\n1,2,\n2,3,\n",
}


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("rank nowhere/t.csv", 1, "There is no file 'nowhere/t.csv'"),
        ("rank raged.csv", 1, "Did you mean 'ragged.csv'"),
        ("rank glass", 1, "Did you mean 'glass2'"),
        ("rank .", 1, "is a folder"),
        ("rank glass2 --target type", 1, "no column 'type' for --target. Did you mean 'Type'"),
        ("rank voting --ignore crme", 1, "no column 'crme' for --ignore. Did you mean 'crime'"),
        ("rank credit --categorical agee", 1, "for --categorical. Did you mean 'age'"),
        ("compare credit --groups jobs", 1, "for --groups. Did you mean 'job'"),
        ("compare voting --groups crime", 1, "'crime' has 17 missing values"),
        ("rank glass2 --target Type --ignore Type", 1, "'Type' is the class"),
        ("rank ragged.csv", 1, "ragged.csv, line 3: this row has 2 cells"),
        ("rank days.csv", 1, "last column, 'day', holds times.*--target outcome"),
        ("rank days.csv --target day", 1, "'day', holds times.*--target.*--target-type numeric"),
        ("rank far.csv", 1, "column 'price' holds infinity"),
        ("rank glass2 --keep Mgg", 1, "no column 'Mgg' for --keep. Did you mean 'Mg'"),
        ("rank glass2 --keep Type", 1, "'Type' is the target or is left out"),
        ("rank glass2 --weights Fee", 1, "no column 'Fee' for --weights"),
        ("rank names.csv", 1, "last column, 'name', looks like an identifier"),
        ("rank names.csv --target name", 1, "'name', differs in every row"),
        ("rank inf.csv", 1, "column 'a' holds infinity, first in row 3 of the data"),
        ("rank one.csv", 1, "has only one value, 'x'"),
        ("rank none.csv", 1, "'class', is empty"),
        ("rank glass2 --max-cells 100", 1, "raise --max-cells"),
        ("rank one.csv --encoding klingon", 1, "--encoding must name"),
        ("select glass2 --output kept.doc", 1, "End its name with one of .csv"),
        ("select glass2 --output nowhere/kept.csv", 1, "its folder does not exist"),
        ("compare glass2 --plot curves", 1, "with one of .png"),
        ("compare glass2 --output study.csv", 1, "--format csv"),
        ("rank glass2 --ranker relief", 2, "Did you mean 'relieff'"),
        ("compare glass2 --classifiers nb,forrest", 2, "Did you mean 'forest'"),
        ("compare glass2 --cv 1", 2, "--cv: give loo or a number of folds"),
        ("select glass2 --output o.csv --n-features 0", 2, "--n-features: give auto or"),
        ("rank glass2 --jobs 0", 2, "--jobs: give"),
        ("select glass2", 2, "required: --output"),
        ("", 2, "skfrank --help"),
    ],
)
def test_one_clear_line(run, command, status, message):
    for name, text in FILES.items():
        Path(name).write_text(text)
    result = run(command, status=status)
    (line,) = result.lines
    assert re.match(f"error: .*{message}", line)
    assert not result.out
    assert sorted(path.name for path in Path().iterdir()) == sorted(FILES)


def test_an_error_from_the_library_names_the_flag(run):
    line = run("compare glass2 --scoring acuracy", status=1).lines[-1]
    assert line.startswith("error: ") and "Did you mean 'accuracy'" in line
    line = run("compare glass2 --cv 500", status=1).lines[-1]
    assert line.startswith("error: --cv cannot split") and "n_splits" not in line


def test_numbers_can_be_declared_classes(run):
    Path("t.csv").write_text("a,grade\n1,1.5\n2,2.5\n3,1.5\n")
    assert "(1.5: 2, 2.5: 1)" in run("rank t.csv --categorical grade").err


@pytest.mark.parametrize(
    ("module", "command", "extra"),
    [
        ("matplotlib", "compare glass2 --plot curves.png", "plot"),
        ("openpyxl", "select glass2 --output kept.xlsx", "files"),
        ("pyarrow", "select glass2 --output kept.parquet", "files"),
    ],
)
def test_a_missing_extra_is_named_before_any_work(run, monkeypatch, module, command, extra):
    monkeypatch.setitem(sys.modules, module, None)
    (line,) = run(command, status=1).lines
    assert f"needs {module}" in line and f"skfrank[{extra}]" in line


def python(*arguments, **settings):
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | settings
    return subprocess.run([sys.executable, *arguments], encoding="utf-8", check=False, **settings)


@pytest.mark.slow
@pytest.mark.parametrize("command", [[], ["compare"]])
def test_help_imports_nothing_heavy(command):
    done = python("-X", "importtime", "-m", "skfrank", *command, "--help")
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert (done.returncode, done.stdout[:14]) == (0, "usage: skfrank")
    assert "argparse" in imported
    assert not imported & {"numba", "sklearn", "numpy", "pandas", "scipy"}


@pytest.mark.slow
def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = python("-m", "skfrank", "rank", "glass2", "--ranker", "random", stdout=writer)
    os.close(writer)
    assert done.returncode == 141
    assert [line[:7] for line in done.stderr.splitlines()] == ["glass2:"]


@pytest.mark.slow
def test_csv_is_utf8_in_any_locale(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("größe,class\n1,a\n2,b\n", "utf-8")
    command = ["-m", "skfrank", "rank", path, "--ranker", "random", "--format", "csv"]
    done = python(*command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stdout.splitlines()[1][:8]) == (0, "1,größe,")


def imported_by(module):
    done = python("-c", f"import sys, {module}; print(*sys.modules)", cwd=ROOT)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_ranking_imports_no_curve_and_no_selector():
    assert not {"skfrank._curves", "skfrank._selection"} & imported_by("skfrank._cli.rank")


def test_parsing_the_arguments_imports_nothing_heavy():
    assert not {"numpy", "numba", "sklearn", "pandas"} & imported_by("skfrank._cli.arguments")
