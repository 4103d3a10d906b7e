"""The docs' code, the examples and the docstrings all run."""

import ast
import doctest
import re
import runpy

import pytest
from support import ROOT

import skfrank
from skfrank import datasets
from skfrank._cli import main

pyplot = pytest.importorskip("matplotlib.pyplot")

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
STATED = re.compile(r"# (?:(?P<number>\d+(?:\.\d+)?)|(?P<list>\[.*\]))")
PUBLIC = {
    name: getattr(module, name)
    for module in (skfrank, datasets)
    for name in module.__all__
    if not name.endswith("Warning")
}


def code_blocks(page):
    found = re.findall(r"(<!-- not run.*?\n)?```python\n(.*?)```", page.read_text("utf-8"), re.S)
    return [code for skipped, code in found if not skipped]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    pyplot.close("all")


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if code_blocks(p)], ids=lambda page: page.name)
def test_code_in_the_docs_runs(page):
    """A comment that starts with a number or a list states the value of its line."""
    names = {}
    for code in code_blocks(page):
        for statement in ast.parse(code).body:
            stated = STATED.search(code.splitlines()[statement.end_lineno - 1])
            source = ast.unparse(statement)
            if stated is None:
                exec(source, names)
                continue
            value = eval(source.removeprefix("print"), names)
            if stated["number"]:
                value = f"{value:.{len(stated['number'].partition('.')[2])}f}"
            assert str(value) == (stated["number"] or stated["list"]), source
    assert len(names) > 1


@pytest.mark.slow
def test_the_figures_of_the_selection_bias_page(capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["selection_bias"])
    runpy.run_path(ROOT / "examples" / "selection_bias.py", run_name="__main__")
    leaked, honest = re.findall(r"AURC (0\.\d+)", capsys.readouterr().out)
    page = " ".join((ROOT / "docs" / "selection-bias.md").read_text("utf-8").split())
    assert leaked.startswith("0.88")
    assert f"AURC is {leaked} with the leak, and {honest} without" in page


def test_no_message_points_to_a_file_that_the_wheel_lacks():
    pointer = re.compile(r"docs/|README|\.md\b")
    for path in (ROOT / "skfrank").rglob("*.py"):
        if pointer.search(source := path.read_text("utf-8")):
            calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
            assert not any(pointer.search(ast.unparse(call)) for call in calls), path


def test_the_guides_task_takes_at_most_ten_lines():
    code = code_blocks(ROOT / "docs" / "guide.md")[0]
    assert "joblib.dump" in code and len([line for line in code.splitlines() if line]) <= 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("example", "shows"),
    [
        ("glass2", "0.7891"),
        ("orngfss", "physician-fee-freeze"),
        ("batch_effect", "batch: 5 real markers, and 0 false"),
        ("credit_sources", "The list costs 5.5"),
        ("time_to_churn", "Related to how soon: price calls\n"),
    ],
)
def test_examples(example, shows, capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", [example, "picture.png"])
    runpy.run_path(ROOT / "examples" / f"{example}.py", run_name="__main__")
    assert shows in capsys.readouterr().out


@pytest.mark.parametrize("name", PUBLIC)
def test_docstring_examples(name):
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {}, name, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert outcome.attempted and not outcome.failed


def test_generated_pages_are_current():
    for path, text in runpy.run_path(ROOT / "docs" / "generate.py")["pages"]().items():
        assert path.read_text("utf-8") == text, "run: python docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .*pytest.*", (ROOT / "README.md").read_text("utf-8"), re.M)
    assert command in (ROOT / ".ci" / "run").read_text().splitlines()


def test_type_checkers_see_every_public_name():
    imports = (ROOT / "skfrank" / "__init__.py").read_text().partition("_EXPORTS")[0]
    assert set(skfrank.__all__) <= set(re.findall(r"\w+", imports))


def test_the_readme_shows_what_the_main_job_prints(capsys):
    assert main(["compare", "glass2"]) == 0
    printed = "\n".join(line.rstrip() for line in capsys.readouterr().out.splitlines())
    assert printed in (ROOT / "README.md").read_text("utf-8")
