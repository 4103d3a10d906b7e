"""Workbooks (xlsx, xls and ods), through python-calamine, or openpyxl where that would misread."""

import datetime
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from skfrank._base import ignoring, import_optional, listing, option, suggest
from skfrank._io.archive import import_openpyxl, inspect_archive
from skfrank._io.columns import Column
from skfrank._io.grid import Row
from skfrank._io.layout import read_rows
from skfrank._io.numbers import written
from skfrank._io.options import Reading

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how xlsx and ods begin, and xls
MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384  # of a sheet
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005F)_")  # of a control character, or of "_"
SheetValues = Callable[[str], Iterator[list[Any]]]  # from a sheet's title to its rows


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
    # openpyxl warns of styles that it drops.
    with reading.opening(problem, advice), ignoring(module="openpyxl"):
        is_safe = not data.startswith(ZIP) or inspect_archive(data, reading)
        with calamine.load_workbook(io.BytesIO(data)) as book:
            values = partial(_quick_values, book) if is_safe else _exact_values(data)
            for row in _rows(values(_choose_sheet(book, values, calamine, reading))):
                rows.append(row)
                width = max(width, len(row[1]))
                reading.check_cells(len(rows) * width)
    padded = ((number, cells + [""] * (width - len(cells))) for number, cells in rows)
    return read_rows(padded, reading, ".xlsx", "")


def _choose_sheet(book: Any, values: SheetValues, calamine: Any, reading: Reading) -> str:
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
        rows = islice(_rows(values(title)), 50)
        sizes[title] = sum(len(cells) for _, cells in rows if len(cells) > 1)
    title = next(title for title, size in sizes.items() if 2 * size >= max(sizes.values()))
    if others := [other for other, size in sizes.items() if size and other != title]:
        advice = f"To read another, pass {option('sheet', others[0])}."
        reading.note(f"the sheet {title!r} is read, and not {listing(others)}. {advice}")
    return title


def _quick_values(book: Any, title: str) -> Iterator[list[Any]]:
    """Each row of a sheet, from cell A1 on. An empty cell and an error are ""."""
    sheet = book.get_sheet_by_name(title)
    if sheet.start is not None:
        margin = [""] * sheet.start[1]  # the empty columns on the left
        yield from (margin + values for values in sheet.iter_rows())


def _exact_values(data: bytes) -> SheetValues:
    """The same through openpyxl, which takes several times as long."""
    book = import_openpyxl().load_workbook(io.BytesIO(data), read_only=True, data_only=True)

    def value_of(cell: Any) -> Any:
        if cell.value is None or cell.data_type == "e":
            return ""
        if isinstance(cell.value, str):  # openpyxl leaves escapes as they are
            return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), cell.value)
        return cell.value

    def values(title: str) -> Iterator[list[Any]]:
        book[title].reset_dimensions()  # some programs state a wrong size
        return (list(map(value_of, row)) for row in islice(book[title].iter_rows(), MOST_ROWS))

    return values


def _rows(sheet: Iterator[list[Any]]) -> Iterator[Row]:
    """The rows that have something in them, each up to its last such cell."""
    for number, values in enumerate(sheet, 1):
        if values.count("") < len(values):
            cells = [value if type(value) is float else _text(value) for value in values]
            while cells and cells[-1] == "":
                cells.pop()
            if cells:
                yield number, cells


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return written(value)
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return str(value)
