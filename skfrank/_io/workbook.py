"""Excel's xlsx, through openpyxl."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from skfrank._base import import_optional, listing, option, suggest
from skfrank._io.columns import Column, Row
from skfrank._io.layout import read_rows
from skfrank._io.numbers import Stored
from skfrank._io.options import Reading

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384  # of a sheet
_NEVER_CALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


class _Damaged(Exception):
    """Whatever zipfile, openpyxl or the XML parser raised."""


@contextmanager
def _opening() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles that it drops
            yield
    except MemoryError:
        raise
    except Exception as error:
        raise _Damaged(str(error).partition("\n")[0][:100]) from error


def read_workbook(data: bytes, reading: Reading) -> list[Column]:
    reading.note_unused("a workbook", "delimiter", "encoding")
    reading.line = "row"
    try:
        rows = _read_sheet(data, reading)
    except _Damaged as error:
        raise reading.error(
            f"this is not an xlsx workbook that can be read ({error}). If it is an archive, "
            "unpack it; otherwise save it again as xlsx or CSV."
        ) from None
    width = max((len(cells) for _, cells in rows), default=0)
    reading.check_cells(len(rows) * width)
    padded = ((number, cells + [""] * (width - len(cells))) for number, cells in rows)
    return read_rows(padded, reading, ".xlsx", "")


def _read_sheet(data: bytes, reading: Reading) -> list[Row]:
    import_optional("defusedxml", "files", "Reading a workbook")  # openpyxl is safe only with it
    openpyxl = import_optional("openpyxl", "files", "Reading a workbook")
    with _opening():
        archive = zipfile.ZipFile(io.BytesIO(data))
    reading.check_bytes(sum(member.file_size for member in archive.infolist()))
    with _opening():
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        uncalculated = any(_has_bare_formulas(archive.read(name)) for name in sheets)
    try:
        rows, n_cells = [], 0
        for row in _rows(_choose_sheet(book.worksheets, reading)):
            rows.append(row)
            n_cells += len(row[1])
            reading.check_cells(n_cells)
    finally:
        book.close()
    if uncalculated:
        reading.note(
            "it has formulas that were never calculated, which read as gaps. "
            "Open it in a spreadsheet and save it."
        )
    return rows


def _has_bare_formulas(xml: bytes) -> bool:
    # A formula whose result is empty text is marked t="str".
    return any(
        b't="str"' not in xml[xml.rfind(b"<c ", 0, match.start()) : match.start()]
        for match in islice(_NEVER_CALCULATED.finditer(xml), 1000)
    )


def _choose_sheet(sheets: list[Any], reading: Reading) -> Any:
    by_title = {sheet.title: sheet for sheet in sheets}
    if reading.sheet is not None:
        if reading.sheet not in by_title:
            advice = suggest(reading.sheet, by_title) or f" It has {listing(by_title)}."
            raise reading.error(f"there is no sheet {reading.sheet!r}.{advice}")
        return by_title[reading.sheet]
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    if not visible:
        raise reading.error("it has no sheet of cells. Export the table again.")
    if len(visible) == 1:
        return visible[0]
    # Notes and cover sheets are small beside a table.
    sizes = {
        sheet.title: sum(len(cells) for _, cells in islice(_rows(sheet), 50) if len(cells) > 1)
        for sheet in visible
    }
    title = next(title for title, size in sizes.items() if 2 * size >= max(sizes.values()))
    if others := [other for other, size in sizes.items() if size and other != title]:
        advice = f"To read another, pass {option('sheet', others[0])}."
        reading.note(f"the sheet {title!r} is read, and not {listing(others)}. {advice}")
    return by_title[title]


def _rows(sheet: Any) -> Iterator[Row]:
    """The rows that have something in them, each up to its last such cell."""
    sheet.reset_dimensions()  # some programs record a wrong size
    numbered = enumerate(islice(sheet.iter_rows(values_only=True), MOST_ROWS), 1)
    while True:
        with _opening():
            batch = list(islice(numbered, 100))
        if not batch:
            return
        for number, values in batch:
            cells = ["" if value is None else _text(value) for value in values]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield number, cells


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return Stored(value)
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return str(value).strip()
