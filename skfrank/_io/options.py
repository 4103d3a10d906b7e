"""The options and limits for reading one file, and how messages about it are put."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from skfrank._base import DataWarning, check_choice, check_count, option, warn

MAX_BYTES = 1_000_000_000
MAX_CELLS = 100_000_000
MAX_CELL_LENGTH = 1_000_000
OF_CELLS = "header", "decimal", "date_order", "missing", "transpose"  # in text or a sheet
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def shown(value: str) -> str:
    """A cell as a message quotes it: short, and on one line."""
    return repr(str(value) if len(value) <= 40 else value[:37] + "...")


def as_list(given: Any) -> list[str]:
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    return [str(given)] if is_one else list(map(str, given))


@dataclass
class Reading:
    """One file's name and `read_table`'s options for it."""

    name: str
    header: int | str | None = "auto"
    delimiter: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    missing: Iterable[Any] | None = None
    encoding: str | None = None
    sheet: str | None = None
    numeric: Any = None  # made a list of names
    transpose: bool = False
    max_bytes: int = MAX_BYTES
    max_cells: int = MAX_CELLS
    max_cell_length: int = MAX_CELL_LENGTH
    line: str = "line"  # a workbook has rows instead
    # As found while reading.
    looks_transposed: bool = False
    has_semicolons: bool = False

    def __post_init__(self) -> None:
        for limit in ("max_bytes", "max_cells", "max_cell_length"):
            check_count(limit, getattr(self, limit))
        if self.header not in ("auto", None) and (type(self.header) is not int or self.header < 1):
            raise ValueError(
                f"{option('header')} is the number of the line that holds the names, counted "
                f"from 1; got {self.header!r}. For no names, pass {option('header', None)}."
            )
        if self.decimal is not None:
            check_choice("decimal", self.decimal, [".", ","])
        if self.date_order is not None:
            check_choice("date_order", self.date_order, ["dmy", "mdy", "ymd"])
        if self.delimiter is not None:
            self.delimiter = _DELIMITER_NAMES.get(self.delimiter, str(self.delimiter))
            if len(self.delimiter) != 1 or self.delimiter in '"\r\n\0':
                raise ValueError(
                    f"{option('delimiter')} must be one character other than a quote, or "
                    f"'tab' or 'space'; got {self.delimiter!r}."
                )
        if self.missing is not None:
            self.missing = [word.strip() for word in as_list(self.missing)]
        self.numeric = [] if self.numeric is None else as_list(self.numeric)
        if self.transpose not in (True, False):
            raise ValueError(f"transpose must be True or False; got {self.transpose!r}.")
        if self.encoding is not None:
            try:
                "a".encode(codecs.lookup(self.encoding).name)
            except (LookupError, TypeError, UnicodeError):
                raise ValueError(
                    f"{option('encoding')} must name a text encoding, such as 'utf-8' or "
                    f"'cp1250'; got {self.encoding!r}."
                ) from None

    def place(self, line: int | None) -> str:
        return f"{self.name}, {self.line} {line}" if line else self.name

    def error(self, message: str, line: int | None = None) -> ValueError:
        return ValueError(f"{self.place(line)}: {message}")

    def note(self, message: str, line: int | None = None) -> None:
        warn(f"{self.place(line)}: {message}", DataWarning)

    @contextmanager
    def opening(self, problem: str, advice: str) -> Iterator[None]:
        """Inside, whatever a library raises over a damaged file becomes one clear error."""
        try:
            yield
        except (KeyboardInterrupt, SystemExit, ImportError, MemoryError):
            raise
        except BaseException as error:  # a panic in a Rust library is not an Exception
            if str(error).startswith(self.name):  # one of ours
                raise
            reason = str(error).strip().partition("\n")[0][:100]
            raise self.error(f"{problem} ({reason}). {advice}") from None

    def note_unused(self, kind: str, but: list[str]) -> None:
        """Say so if the user set an option that means nothing for this kind of file."""
        for name in (*OF_CELLS, "delimiter", "encoding", "sheet"):
            if name not in but and getattr(self, name) != getattr(Reading, name):
                self.note(f"{option(name)} does not apply to {kind}, and is ignored.")

    def check_bytes(self, count: int) -> None:
        if count > self.max_bytes:
            raise self._too_large(f"it holds more than {self.max_bytes:,} bytes", "max_bytes")

    def check_cells(self, count: int) -> None:
        if count > self.max_cells:
            raise self._too_large(f"it has more than {self.max_cells:,} cells", "max_cells")

    def check_columns(self, count: int) -> None:
        """Even an empty column takes the memory of about a hundred cells."""
        if count > (most := max(self.max_cells, MAX_CELLS) // 100):
            raise self._too_large(f"it has more than {most:,} columns", "max_cells")

    def check_length(self, length: int, line: int | None = None) -> None:
        if length > self.max_cell_length:
            problem = f"a cell is longer than {self.max_cell_length:,} characters"
            raise self._too_large(problem, "max_cell_length", line)

    def _too_large(self, problem: str, limit: str, line: int | None = None) -> ValueError:
        return self.error(f"{problem}. If that is as it should be, raise {option(limit)}.", line)
