"""Parsing the values of flags, with errors that say what to give."""

import argparse
from ast import literal_eval
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from skfrank._base import suggest
from skfrank._models.names import SHAP_ADVICE


def one_of(names: Collection[str], or_function: bool = False) -> Callable[[str], str]:
    """One of `names`, or if `or_function` anything of the form module:function."""

    def parse(text: str) -> str:
        if or_function and ":" in text:
            return text
        if or_function and text.lower() == "shap":
            raise argparse.ArgumentTypeError(SHAP_ADVICE)
        if (name := text.lower().replace("-", "_")) not in names:
            raise argparse.ArgumentTypeError(
                f"{text!r} is not one of {', '.join(names)}.{suggest(text, names)}"
            )
        return name

    return parse


def several_of(parse: Callable[[str], str]) -> type[argparse.Action]:
    class Several(argparse.Action):
        """Names after spaces or commas, in one use of the flag or in several."""

        def __call__(self, parser: Any, namespace: Any, values: Any, flag: Any = None) -> None:
            words = [word for value in values for word in value.replace(",", " ").split()]
            try:
                given = list(map(parse, words or [""]))
            except argparse.ArgumentTypeError as error:
                raise argparse.ArgumentError(self, str(error)) from None
            earlier = getattr(namespace, self.dest) or []
            setattr(namespace, self.dest, list(dict.fromkeys(earlier + given)))

    return Several


def whole_number(
    wanted: str, fits: Callable[[int], bool], words: dict[str, Any] | None = None
) -> Callable[[str], Any]:
    """A whole number that `fits`, or one of `words`."""

    def parse(text: str) -> Any:
        if words and text.lower() in words:
            return words[text.lower()]
        if text.removeprefix("-").isdecimal() and len(text) < 30 and fits(int(text)):
            return int(text)
        raise argparse.ArgumentTypeError(f"give {wanted}, not {text!r}")

    return parse


def number_where(wanted: str, fits: Callable[[float], bool]) -> Callable[[str], float]:
    def parse(text: str) -> float:
        with suppress(ValueError):
            if fits(float(text)):
                return float(text)
        raise argparse.ArgumentTypeError(f"give {wanted}, not {text!r}")

    return parse


def name_and_value(text: str) -> tuple[str, Any]:
    """The value is read as Python reads it, or else stays text."""
    name, equals, value = text.partition("=")
    if not equals or not (name := name.strip().replace("-", "_")).isidentifier():
        raise argparse.ArgumentTypeError(f"give NAME=VALUE, such as n_neighbors=20, not {text!r}")
    is_keyword = value.lower() in ("true", "false", "none")
    try:
        return name, literal_eval(value.title() if is_keyword else value)
    except (ValueError, SyntaxError):
        return name, value
