"""Workbooks (xlsx, xls and ods), through python-calamine."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from skfrank._base import import_optional, listing, option, suggest
from skfrank._io.columns import Column
from skfrank._io.grid import Row
from skfrank._io.layout import read_rows
from skfrank._io.numbers import Stored
from skfrank._io.options import Reading

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how xlsx and ods begin, and xls
_REPEATS = re.compile(rb'-repeated="(\d+)')
_NEVER_CALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def read_workbook(data: bytes, reading: Reading) -> list[Column]:
    reading.note_unused("a workbook", "delimiter", "encoding")
    reading.line = "row"
    calamine = import_optional("python_calamine", "files", "Reading a workbook")
    if data.startswith(ZIP):
        problem = "this is not a workbook that can be read"
        advice = "If it is an archive, unpack it; if not, copy its table to a new workbook."
    else:
        problem = "this old or encrypted workbook cannot be read"
        advice = "Save it as plain xlsx or CSV."
    rows, width = [], 0
    with reading.opening(problem, advice):
        if data.startswith(ZIP):
            _check_archive(zipfile.ZipFile(io.BytesIO(data)), reading)
        with calamine.load_workbook(io.BytesIO(data)) as book:
            for row in _rows(book.get_sheet_by_name(_choose_sheet(book, calamine, reading))):
                rows.append(row)
                width = max(width, len(row[1]))
                reading.check_cells(len(rows) * width)
    padded = ((number, cells + [""] * (width - len(cells))) for number, cells in rows)
    return read_rows(padded, reading, ".xlsx", "")


def _check_archive(archive: zipfile.ZipFile, reading: Reading) -> None:
    reading.check_bytes(sum(member.file_size for member in archive.infolist()))
    if "content.xml" in archive.namelist():
        reading.check_cells(_n_repeated_cells(archive.read("content.xml")))
    sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
    if any(_has_bare_formulas(archive.read(name)) for name in sheets):
        reading.note(
            "it has formulas that were never calculated, which read as gaps. "
            "Open it in a spreadsheet and save it."
        )


def _n_repeated_cells(xml: bytes) -> int:
    """An ods file writes equal cells once, and calamine spells them out before it tells a size."""
    total = 0
    for row in xml.split(b"<table:table-row"):
        if b"-repeated=" in row:
            width = sum(_repeats(cell) for cell in row.split(b"<")[1:] if b":value-type=" in cell)
            total += width * _repeats(row.partition(b">")[0])
    return total


def _repeats(tag: bytes) -> int:
    return int(match[1]) if (match := _REPEATS.search(tag)) else 1


def _has_bare_formulas(xml: bytes) -> bool:
    # A formula whose result is empty text is marked t="str".
    return any(
        b't="str"' not in xml[xml.rfind(b"<c ", 0, match.start()) : match.start()]
        for match in islice(_NEVER_CALCULATED.finditer(xml), 1000)
    )


def _choose_sheet(book: Any, calamine: Any, reading: Reading) -> str:
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    titles = [sheet.name for sheet in sheets]
    if reading.sheet is not None:
        if reading.sheet not in titles:
            advice = suggest(reading.sheet, titles) or f" It has {listing(titles)}."
            raise reading.error(f"there is no sheet {reading.sheet!r}.{advice}")
        return reading.sheet
    visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible] or titles
    if not visible:
        raise reading.error("it has no sheet of cells. Export the table again.")
    if len(visible) == 1:
        return visible[0]
    # Notes and cover sheets are small beside a table.
    sizes = {}
    for title in visible:
        rows = islice(_rows(book.get_sheet_by_name(title)), 50)
        sizes[title] = sum(len(cells) for _, cells in rows if len(cells) > 1)
    title = next(title for title, size in sizes.items() if 2 * size >= max(sizes.values()))
    if others := [other for other, size in sizes.items() if size and other != title]:
        advice = f"To read another, pass {option('sheet', others[0])}."
        reading.note(f"the sheet {title!r} is read, and not {listing(others)}. {advice}")
    return title


def _rows(sheet: Any) -> Iterator[Row]:
    """The rows that have something in them, each up to its last such cell."""
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]  # the empty columns on the left
    for number, values in enumerate(sheet.iter_rows(), 1):
        if values.count("") < len(values):
            cells = margin + list(map(_text, values))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield number, cells


def _text(value: Any) -> str:
    if type(value) in (float, int):
        return Stored(repr(value + 0).removesuffix(".0"))  # adding 0 makes 0 of -0
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return str(value)
