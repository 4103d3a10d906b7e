"""The warnings that skfrank raises."""

import inspect
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

_PLUMBING = {"skfrank", "sklearn", "joblib", "contextlib"}
_is_muted: ContextVar[bool] = ContextVar("skfrank_is_muted", default=False)


class DataWarning(UserWarning):
    """A column or a file can be used, but probably does not hold what was meant."""


class SelectionBiasWarning(UserWarning):
    """A score is too high, because the ranking has seen the rows that judge it."""


class SlowWarning(UserWarning):
    """The work that has just begun will take more than about a minute."""


@contextmanager
def muted(mute: bool = True) -> Iterator[None]:
    """For work that repeats earlier work: in this thread, skfrank warns of nothing but time."""
    token = _is_muted.set(mute or _is_muted.get())
    try:
        yield
    finally:
        _is_muted.reset(token)


@contextmanager
def ignoring(
    category: type[Warning] = Warning, message: str = "", module: str = ""
) -> Iterator[None]:
    """For one warning of a library that has no option to leave it out.

    `catch_warnings` swaps the whole list of filters, and so loses some when threads overlap. This
    adds one narrow entry, and takes out only that.
    """
    filters: Any = warnings.filters
    entry = "ignore", re.compile(message), category, re.compile(module), 0
    filters.insert(0, entry)
    try:
        yield
    finally:
        with suppress(ValueError):  # someone has reset the filters
            filters.remove(entry)


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn, pointing at the user's own line."""
    if _is_muted.get() and category is not SlowWarning:
        return
    level, frame = 1, inspect.currentframe()
    while (
        frame
        and frame.f_back
        and frame.f_globals.get("__name__", "").partition(".")[0] in _PLUMBING
    ):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)
