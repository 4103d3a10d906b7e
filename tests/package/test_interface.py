"""A program written against a release keeps working: its calls and flags still mean the same."""

import json

import interface
import pytest
from support import ROOT

from skfrank._cli.arguments import make_parser

RELEASES = sorted((ROOT / "tests" / "stored").glob("interface-*.json"))
pytestmark = pytest.mark.parametrize("path", RELEASES, ids=lambda path: path.name)


def by_position(parameters):
    return [each for each in parameters if each[1] == "POSITIONAL_OR_KEYWORD"]


def test_released_calls_still_bind(path):
    today = interface.signatures()
    for name, released in json.loads(path.read_text())["signatures"].items():
        assert name in today, f"{name} is gone"
        assert by_position(today[name]) == by_position(released), name
        assert not [each for each in released if each not in today[name]], name
        for added, kind, default in (each for each in today[name] if each not in released):
            is_optional = kind == "VAR_KEYWORD" or (kind == "KEYWORD_ONLY" and default is not None)
            assert is_optional, f"{name}: {added}"


def test_released_flags_still_parse(path):
    today = interface.flags()
    for command, released in json.loads(path.read_text())["flags"].items():
        for flag, was in released.items():
            now = today[command][flag]
            assert now["nargs"] == was["nargs"], flag
            assert now["choices"] is None or set(was["choices"]) <= set(now["choices"]), flag
        required = {flag for flag, now in today[command].items() if now["required"]}
        assert required <= {flag for flag, was in released.items() if was["required"]}


def test_released_names_are_still_taken(path):
    names = json.loads(path.read_text())["names"]
    parse = make_parser().parse_args
    for ranker in names["rankers"]:
        assert parse(["rank", "file", "--ranker", ranker]).ranker == ranker
    for model in names["models"]:
        assert (
            model in vars(parse(["select", "file", "--output=o", "--classifier", model])).values()
        )
