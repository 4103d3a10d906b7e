"""How messages name options: as parameters in Python, and as flags on the command line."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_flags: ContextVar[Mapping[str, str] | None] = ContextVar("skfrank_flags", default=None)


@contextmanager
def spelled_as_flags(flags: Mapping[str, str]) -> Iterator[None]:
    """Inside, messages give each parameter's entry in `flags`, and suggest no other."""
    token = _flags.set(flags)
    try:
        yield
    finally:
        _flags.reset(token)


def on_command_line() -> bool:
    return _flags.get() is not None


def option(name: str, value: Any = ...) -> str:
    """An option, with a value if one is given, as this user would type it."""
    flags = _flags.get() or {}
    if value is False and f"{name}=False" in flags:  # it has a flag of its own
        return flags[f"{name}=False"]
    flag = flags.get(name)
    if flag is None:
        return name if value is ... else f"{name}={_as_python(value)}"
    if value is ... or value is True:
        return flag
    words = ["none"] if value is None else value if isinstance(value, list) else [str(value)]
    return " ".join([flag, *map(_as_shell_word, words)])


def suggestion(name: str, value: Any = ..., phrase: str = "{}") -> str:
    """`phrase` around an option; nothing if this user has no way to set it."""
    flags = _flags.get()
    return phrase.format(option(name, value)) if flags is None or name in flags else ""


def _as_python(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str | list) else repr(value)


def _as_shell_word(word: str) -> str:
    return word if word.replace("_", "").isalnum() or word == "-1" else repr(word)
