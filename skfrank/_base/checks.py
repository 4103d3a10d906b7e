"""Checks of parameters, and the phrases that error messages share."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from numbers import Integral, Real
from typing import Any

from skfrank._base.options import option


def check_count(name: str, value: Any, minimum: int = 1) -> int:
    """Return `value` as an int, if it is a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(
            f"{option(name)} must be a whole number of at least {minimum}; got {value!r}."
        )
    return int(value)


def check_number(name: str, value: Any) -> float:
    """Return `value` as a float, if it is a number other than NaN."""
    if isinstance(value, bool) or not isinstance(value, Real) or value != value:
        raise ValueError(f"{option(name)} must be a number; got {value!r}.")
    return float(value)


def check_choice(name: str, value: Any, choices: Iterable[str]) -> str:
    """Return `value`, if it is one of `choices`."""
    choices = list(choices)
    if not isinstance(value, str) or value not in choices:
        raise ValueError(
            f"{option(name)} must be one of {listing(choices, most=20)}; got {value!r}."
            + suggest(value, choices)
        )
    return str(value)


def suggest(name: Any, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing."""
    folded = {str(item).casefold(): str(item) for item in known}
    nearest = get_close_matches(str(name).casefold(), folded, n=1)
    return f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""


def listing(names: Iterable[Any], most: int = 5) -> str:
    """Quote the first few names, and count the rest."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(number: int, noun: str) -> str:
    """Such as "1 row" or "2,000 rows"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def import_optional(module: str, extra: str, purpose: str) -> Any:
    """Import an optional dependency, or say how to get it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{purpose} needs {module.partition('.')[0]}. "
            f'Install it with: pip install "skfrank[{extra}]"'
        ) from error


def check_probability(name: str, value: Any) -> float:
    """Return `value` as a float, if it lies strictly between 0 and 1."""
    if not 0 < check_number(name, value) < 1:
        raise ValueError(
            f"{option(name)} must be above 0 and below 1, such as 0.05; got {value!r}."
        )
    return float(value)


def check_share(name: str, value: Any) -> float:
    if not 0 < check_number(name, value) <= 1:
        raise ValueError(f"{name} is a share, above 0 and at most 1; got {value!r}.")
    return float(value)
