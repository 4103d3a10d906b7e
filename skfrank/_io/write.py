"""Writing columns to a file, with their values intact."""

import csv
import gzip
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pandas as pd
from pandas.api import types

from skfrank._base import DataWarning, atomic_write, counted, import_optional, listing, warn
from skfrank._io.columns import Values, as_labels
from skfrank._io.inference import MISSING_WORDS, ORANGE_MISSING
from skfrank._io.numbers import PLAIN, are_whole, as_integers, is_number
from skfrank._io.options import shown
from skfrank._io.source import suffix_of
from skfrank._io.workbook import MOST_COLUMNS, MOST_ROWS

Columns = Mapping[str, Values]  # the target comes last
Cells = Mapping[str, list[str]]  # of those columns that were read from text: as they stood there
_SUFFIXES = ".csv", ".tsv", ".arff", ".tab", ".xlsx", ".parquet"
# An operator, a call, a link, or the address of a cell.
_RUNS = re.compile(r"[-+*/^&=<>(|!\[{\"]|^\s*\$?[A-Za-z]{1,3}\$?\d+\s*(?::|$)")
_ARFF_BARE = re.compile(r"[^\s,{}%'\"\\?@\x00-\x1f]+")
_ARFF_ESCAPES = {code: f"\\{code:03o}" for code in range(32)} | str.maketrans(
    {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
)
_NOT_IN_A_WORKBOOK = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def check_can_write(path: Path) -> None:
    """Call it early, to fail before any work is done."""
    suffix = suffix_of(path)
    binary = suffix in (".xlsx", ".parquet")
    if suffix not in _SUFFIXES or (binary and path.suffix.lower() == ".gz"):
        raise ValueError(
            f"Cannot tell which format {str(path)!r} should have. End its name with one of "
            f"{', '.join(_SUFFIXES)}; to a text format, .gz may be added."
        )
    if binary:
        library = "openpyxl" if suffix == ".xlsx" else "pyarrow"
        import_optional(library, "files", f"Writing {suffix}")


def write_table(
    columns: Columns, cells: Cells, path: Path, has_classes: bool, delimiter: str = ","
) -> None:
    """Write the whole file or nothing. The last column holds classes, or a numeric target."""
    suffix = suffix_of(path)
    with atomic_write(path) as scratch:
        if suffix in (".csv", ".tsv"):
            _write_delimited(columns, cells, scratch, "\t" if suffix == ".tsv" else delimiter)
        elif suffix == ".xlsx":
            _write_xlsx(columns, cells, scratch)
        elif suffix == ".parquet":
            _write_parquet(columns, scratch)
        else:
            write = _write_arff if suffix == ".arff" else _write_tab
            write(_for_learners(columns, has_classes), scratch)


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run this text. A sign before a number or a word runs nothing."""
    start = text.lstrip()
    if start.startswith("=") or text.startswith(("\t", "\r")):
        return bool(start)
    if not start.startswith(("+", "-", "@")) or is_number(start):
        return False
    return bool(_RUNS.search(start.lstrip("+-@")))


def write_csv(rows: Iterable[Iterable[Any]], file: IO[str], delimiter: str = ",") -> None:
    """Write rows, with an apostrophe before each text that would otherwise be a formula."""
    guarded: list[str] = []

    def guard(cell: Any) -> Any:
        if isinstance(cell, str) and is_formula(cell):
            guarded.append(cell)
            return "'" + cell
        return cell

    _write_rows(([guard(cell) for cell in row] for row in rows), file, delimiter)
    if guarded:
        warn(
            f"A spreadsheet would run {counted(len(guarded), 'cell')}, such as "
            f"{shown(guarded[0])}, as a formula, so each has a leading apostrophe in the CSV.",
            DataWarning,
        )


def _write_rows(rows: Iterable[list[Any]], file: IO[str], delimiter: str) -> None:
    plain = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    quoting = csv.writer(file, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        # Left bare, a carriage return would end the row, and an apostrophe could pass for a quote.
        odd = any(isinstance(cell, str) and ("\r" in cell or cell[-1:] == "'") for cell in row)
        (quoting if odd else plain).writerow(row)


@contextmanager
def _text_file(path: Path) -> Iterator[IO[str]]:
    with path.open("wb") as raw:
        # Given no name, gzip would record that of the scratch file.
        stream = gzip.GzipFile("", "wb", 6, raw, mtime=0) if path.suffix.lower() == ".gz" else raw
        with io.TextIOWrapper(stream, encoding="utf-8", newline="") as file:
            yield file


def _for_learners(columns: Columns, has_classes: bool) -> dict[str, Values]:
    """Numbers, dates and categories, as the learners of Weka and Orange take nothing else."""
    converted = dict(columns)
    for position, (name, values) in enumerate(columns.items(), 1):
        if (has_classes and position == len(columns)) or values.kind() in ("text", "category"):
            converted[name] = as_labels(values)
        elif values.kind() == "duration":
            times = values.texts() if values.array.dtype == object else values.array
            seconds = pd.to_timedelta(times) / pd.Timedelta(seconds=1)
            converted[name] = Values(seconds.to_numpy())
    return converted


def _note_lost_words(columns: Columns, missing: frozenset[str] = MISSING_WORDS) -> None:
    """Without a header to declare them, categories such as "?" read back as missing."""
    lost = [
        name
        for name, values in columns.items()
        if values.kind() in ("text", "category") and not missing.isdisjoint(values.texts())
    ]
    if lost:
        warn(
            f"In {listing(lost)}, values such as '?' or 'NA' are not missing, but will be read "
            "back as missing values. To keep them apart, write .arff or .parquet.",
            DataWarning,
        )


def _rows(columns: Columns) -> Iterator[list[str | None]]:
    return map(list, zip(*(values.texts() for values in columns.values()), strict=True))


def _write_delimited(columns: Columns, cells: Cells, path: Path, delimiter: str) -> None:
    _note_lost_words({name: values for name, values in columns.items() if name not in cells})
    texts = [cells.get(name) or values.texts() for name, values in columns.items()]
    with _text_file(path) as file:
        write_csv(chain([list(columns)], zip(*texts, strict=True)), file, delimiter)


def _write_tab(columns: Columns, path: Path) -> None:
    kinds, undeclared = [], {}
    for name, values in columns.items():
        labels = list(map(str, getattr(values.array, "categories", [])))
        if len(labels) > 1 and all(label and label[-1] not in " \\" for label in labels):
            kinds.append(" ".join(label.replace(" ", "\\ ") for label in labels))
        else:
            names = {"number": "continuous", "date": "time", "category": "discrete"}
            kinds.append(names[values.kind()])
            undeclared[name] = values
    _note_lost_words(undeclared, MISSING_WORDS | ORANGE_MISSING)
    flags = [""] * (len(columns) - 1) + ["class"]
    with _text_file(path) as file:
        _write_rows(chain([list(columns), kinds, flags], _rows(columns)), file, "\t")


def _arff_quoted(text: str) -> str:
    return text if _ARFF_BARE.fullmatch(text) else f"'{text.translate(_ARFF_ESCAPES)}'"


def _arff_dates(texts: list[str | None]) -> tuple[str, list[str | None]]:
    """Dates in one Java pattern.

    Weka would read a time without a zone in the computer's own, so it gets -0000, which stands for
    none (RFC 5322). Java stops at milliseconds, and ignores the finer digits that follow the zone.
    """
    moments = [pd.Timestamp(text) if text else None for text in texts]
    has_fractions = any(m.microsecond or m.nanosecond for m in moments if m is not None)

    def spell(moment: pd.Timestamp) -> str:
        time, fraction = moment.tz_localize(None).isoformat(timespec="nanoseconds").split(".")
        zone = "-0000" if moment.tzinfo is None else moment.strftime("%z")
        if not has_fractions:
            return time + zone
        return f"{time}.{fraction[:3]}{zone} {fraction[3:].rstrip('0')}".rstrip()

    pattern = "yyyy-MM-dd'T'HH:mm:ss.SSSZ" if has_fractions else "yyyy-MM-dd'T'HH:mm:ssZ"
    return f'date "{pattern}"', [None if moment is None else spell(moment) for moment in moments]


def _write_arff(columns: Columns, path: Path) -> None:
    cells = []
    with _text_file(path) as file:
        file.write("@relation selected\n\n")
        for name, values in columns.items():
            declaration, texts = "numeric", values.texts()
            if values.kind() == "date":
                declaration, texts = _arff_dates(texts)
            elif values.kind() == "category":
                labels = map(str, values.array.categories)
                declaration = "{" + ",".join(map(_arff_quoted, labels)) + "}"
            file.write(f"@attribute {_arff_quoted(name)} {declaration}\n")
            cells.append(["?" if text is None else _arff_quoted(text) for text in texts])
        file.write("\n@data\n")
        file.writelines(",".join(row) + "\n" for row in zip(*cells, strict=True))


def _write_xlsx(columns: Columns, cells: Cells, path: Path) -> None:
    openpyxl = import_optional("openpyxl", "files", "Writing .xlsx")
    advice = "Write .csv or .parquet instead."
    if len(next(iter(columns.values())).array) >= MOST_ROWS or len(columns) > MOST_COLUMNS:
        raise ValueError(f"A sheet holds {MOST_ROWS:,} rows of {MOST_COLUMNS:,} cells. {advice}")
    for name, values in columns.items():
        for text in filter(None, [name, *values.texts(), *cells.get(name, ())]):
            if len(text) > 32_767 or _NOT_IN_A_WORKBOOK.search(text):
                raise ValueError(
                    f"Column {shown(name)} holds {shown(text)}, which a workbook cannot: it has "
                    f"a control character, or is longer than 32,767 characters. {advice}"
                )
    _note_lost_words({name: values for name, values in columns.items() if name not in cells})
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("selected")

    def cell(text: str | None, kind: str, as_it_stood: str = "") -> Any:
        if text is None:  # a word for a missing value stays
            return cell(as_it_stood, "text") if as_it_stood else None
        if kind == "truth":
            return text.lower() == "true"
        if kind == "date" and _is_sheet_date(text):
            moment = datetime.fromisoformat(text)
            return moment.date() if len(text) == len("2000-01-31") else moment
        # Typed by hand: openpyxl would make a formula of "=1+1", and round floats to 16 digits.
        typed = openpyxl.cell.WriteOnlyCell(sheet, text)
        typed.data_type = "n" if kind == "number" and _is_sheet_number(text) else "s"
        return typed

    kinds = ["truth" if types.is_bool_dtype(v.array.dtype) else v.kind() for v in columns.values()]
    sheet.append([cell(name, "text") for name in columns])
    for at, row in enumerate(_rows(columns)):
        stood = [cells[name][at] if name in cells else "" for name in columns]
        sheet.append(list(map(cell, row, kinds, stood)))
    book.save(path)


def _is_sheet_number(text: str) -> bool:
    """Spreadsheets keep 15 digits of a whole number, and have no infinity."""
    return bool(PLAIN.fullmatch(text)) and not (are_whole([text]) and len(text.lstrip("+-")) > 15)


def _is_sheet_date(text: str) -> bool:
    """Spreadsheets know no time zones, nothing below a millisecond, and nothing before 1900."""
    moment = pd.Timestamp(text)
    too_fine = moment.nanosecond or moment.microsecond % 1000
    return moment.tzinfo is None and moment.year > 1900 and not too_fine


def _write_parquet(columns: Columns, path: Path) -> None:
    arrays = {}
    for name, values in columns.items():
        arrays[name] = values.array
        if values.array.dtype.kind == "f" and values.spell is not None:
            spelled = list(values.spell())
            if any(spelled) and are_whole(spelled):
                integers = as_integers(spelled)
                arrays[name] = values.texts() if integers is None else integers
    pd.DataFrame(arrays).to_parquet(path, engine="pyarrow", index=False)
