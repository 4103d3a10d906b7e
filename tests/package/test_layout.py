"""The rules of docs/development.md that no linter knows."""

import ast
import inspect
import re
import typing
from dataclasses import fields

import pytest
from support import ROOT

import skfrank
from skfrank._base.types import ModelName, RankingModelName
from skfrank._models.names import MODEL_RANKERS, MODELS
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset

PACKAGE = ROOT / "skfrank"
SOURCES = {
    path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")
}


def files_with(pattern):
    return {name for name, text in SOURCES.items() if re.search(pattern, text)}


def test_a_dataset_holds_no_request():
    assert not {each.name for each in fields(Dataset)} & {each.name for each in fields(RankRequest)}


def test_one_file_for_each_library_reads_private_names():
    by_name = r"""(getattr\(\w+, |\.get\(|parts\[)"_[a-z]"""
    assert files_with(f"noqa: SLF001|{by_name}") == {
        "_runtime/kernel_cache.py",
        "_runtime/sklearn_internals.py",
    }


def test_only_the_command_line_spells_flags():
    for name, text in SOURCES.items():
        for node in [] if name.startswith("_cli/") else ast.walk(ast.parse(text)):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                assert not re.search(r"(?<!skfrank )--[a-z]", node.value), name


def test_only_the_command_line_sets_warning_filters():
    assert files_with("simplefilter|filterwarnings|resetwarnings") == {"_cli/console.py"}


def test_only_the_table_and_the_readers_tell_kinds_of_column_apart():
    found = files_with(r"\.dtypes\b|select_dtypes|CategoricalDtype|pandas\.api")
    # A study's table of areas is skfrank's own frame.
    assert {name.partition("/")[0] for name in found - {"_studies/tables.py"}} <= {"_table", "_io"}


def test_each_package_has_its_folder_of_tests():
    packages = {path.parent.name.lstrip("_") for path in PACKAGE.glob("*/__init__.py")}
    folders = {path.parent.name for path in (ROOT / "tests").glob("*/test_*.py")}
    assert folders == packages | {"package"}


def test_the_types_list_the_names():
    assert typing.get_args(ModelName) == tuple(MODELS)
    assert typing.get_args(RankingModelName) == tuple(MODEL_RANKERS)


@pytest.mark.parametrize("name", [name for name in skfrank.__all__ if "Warning" not in name])
def test_no_public_parameter_is_any(name):
    item = getattr(skfrank, name)
    hints = typing.get_type_hints(item.__init__ if inspect.isclass(item) else item)
    untyped = {parameter for parameter, hint in hints.items() if hint is typing.Any}
    assert untyped <= {"ranker_params"}  # whatever the ranker takes


def test_rows_are_dealt_into_folds_in_one_module():
    assert files_with(r"splitter\.split\(|TimeSeriesSplit\(|LeaveOne\w+\(|Folds\.of\(") == {
        "_folds/dealing.py"
    }
