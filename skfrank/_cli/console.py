"""Standard error: notes and errors, one line each."""

import io
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from skfrank._base import DataWarning

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text that cannot move the cursor, recolour the terminal or break a line."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(message: str) -> str:
    return re.sub(r"\s*\n\s*", " ", message).strip()


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return one_line(str(error))


def tell(line: str) -> None:
    if "tqdm" in sys.modules:  # a progress bar may be on the line
        sys.modules["tqdm"].tqdm.write(printable(line), file=sys.stderr)
    else:
        print(printable(line), file=sys.stderr)


def note(message: str) -> None:
    tell(f"note: {message}")


def error(message: str) -> None:
    tell(f"error: {message}")


def prepare_output(form: str) -> None:
    """CSV and JSON are UTF-8 anywhere; a table makes do with what the terminal can show."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if form == "table" else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """Show each different warning once, without its source line."""
    seen = set()

    def show(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        text = str(message) if category is DataWarning else one_line(str(message))
        if text not in seen:
            seen.add(text)
            note(text)

    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = show
        yield
