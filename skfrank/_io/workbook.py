"""Workbooks: xlsx through openpyxl, and xls, ods and strict xlsx through python-calamine."""

import datetime
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from skfrank._base import ignoring, import_optional, listing, option, suggest
from skfrank._io.archive import check_archive
from skfrank._io.columns import Column
from skfrank._io.grid import Row
from skfrank._io.layout import read_rows
from skfrank._io.numbers import written
from skfrank._io.options import OF_CELLS, Reading

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how xlsx and ods begin, and xls
MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384  # of a sheet
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005F)_")  # of a control character, or of "_"


class Book(NamedTuple):
    is_visible: dict[str, bool]  # for each sheet of cells, by its title
    values: Callable[[str], Iterator[list[Any]]]  # a sheet's rows from A1; "" is an empty cell


def read_workbook(data: bytes, reading: Reading) -> list[Column]:
    reading.note_unused("a workbook", but=[*OF_CELLS, "sheet"])
    reading.line = "row"
    if data.startswith(ZIP):
        problem = "this is not a workbook that can be read"
        advice = "If it is an archive, unpack it; if not, copy its table to a new workbook."
    else:
        problem = "this old or encrypted workbook cannot be read"
        advice = "Save it as plain xlsx or CSV."
    rows, width = [], 0
    # openpyxl warns of styles that it drops.
    with reading.opening(problem, advice), ignoring(module="openpyxl"):
        book = _open(data, reading)
        for row in _rows(book.values(_choose_sheet(book, reading))):
            rows.append(row)
            width = max(width, len(row[1]))
            reading.check_cells(len(rows) * width)
    return read_rows(_padded(rows), reading, ".xlsx", "")


def _open(data: bytes, reading: Reading) -> Book:
    if data.startswith(ZIP):
        check_archive(archive := zipfile.ZipFile(io.BytesIO(data)), reading)
        # openpyxl finds no sheet in strict xlsx, and cannot open ods or xlsb.
        is_calamines = {"content.xml", "xl/workbook.bin"}.intersection(archive.namelist())
        if not is_calamines and (book := _open_xlsx(data, reading)).is_visible:
            return book
    calamine = import_optional("python_calamine", "files", "Reading a workbook")
    workbook = calamine.load_workbook(io.BytesIO(data))

    def values(title: str) -> Iterator[list[Any]]:
        # Only the cells are read. Merged ranges would cost time, and ods does not offer them.
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
        if sheet.start is not None:
            margin = [""] * sheet.start[1]  # the empty columns on the left
            yield from (margin + values for values in sheet.iter_rows())

    sheets = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    return Book(
        {each.name: each.visible == calamine.SheetVisibleEnum.Visible for each in sheets}, values
    )


def _open_xlsx(data: bytes, reading: Reading) -> Book:
    openpyxl = import_optional("openpyxl", "files", "Reading a workbook")
    load = partial(openpyxl.load_workbook, read_only=True, keep_links=False)
    book = load(io.BytesIO(data), data_only=True)

    def values(title: str) -> Iterator[list[Any]]:
        blanks: set[str] = set()  # cells that are stored, but with no value
        for row in _cells_of(book[title]):
            blanks.update(cell.coordinate for cell in row if _is_blank(cell))
            yield list(map(_plain, row))
        # Only a second reading shows formulas.
        rows = _cells_of(load(io.BytesIO(data))[title]) if blanks else ()
        if any(cell.data_type == "f" and cell.coordinate in blanks for row in rows for cell in row):
            reading.note(
                "it has formulas that were never calculated, which read as missing values. "
                "Open it in a spreadsheet and save it."
            )

    return Book({sheet.title: sheet.sheet_state == "visible" for sheet in book.worksheets}, values)


def _cells_of(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs state a wrong size
    return islice(sheet.iter_rows(), MOST_ROWS)


def _is_blank(cell: Any) -> bool:
    return cell.value is None and cell.data_type == "n" and hasattr(cell, "coordinate")


def _plain(cell: Any) -> Any:
    """As calamine gives it: an error is empty, and a number is a float unless that loses digits."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if type(value) is str and "_x" in value:
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
    return float(value) if type(value) is int and abs(value) < 2**53 else value


def _choose_sheet(book: Book, reading: Reading) -> str:
    titles = list(book.is_visible)
    if reading.sheet is not None:
        if reading.sheet not in titles:
            advice = suggest(reading.sheet, titles) or f" It has {listing(titles)}."
            raise reading.error(f"there is no sheet {reading.sheet!r}.{advice}")
        return reading.sheet
    visible = [title for title in titles if book.is_visible[title]] or titles
    if not visible:
        raise reading.error("it has no sheet of cells. Export the table again.")
    if len(visible) == 1:
        return visible[0]
    # Notes and cover sheets are small beside a table.
    sizes = {}
    for title in visible:
        rows = islice(_rows(book.values(title)), 50)
        sizes[title] = sum(len(cells) for _, cells in rows if len(cells) > 1)
    title = next(title for title, size in sizes.items() if 2 * size >= max(sizes.values()))
    if others := [other for other, size in sizes.items() if size and other != title]:
        advice = f"To read another, pass {option('sheet', others[0])}."
        reading.note(f"the sheet {title!r} is read, and not {listing(others)}. {advice}")
    return title


def _padded(rows: list[Row]) -> Iterator[Row]:
    """All to one width. The empty columns on the way to a far stray cell are left out."""
    lengths = sorted(len(cells) for _, cells in rows)
    usual = lengths[len(lengths) // 2] if rows else 0
    far = sorted(
        {usual + at for _, cells in rows for at, cell in enumerate(cells[usual:]) if cell != ""}
    )
    for number, cells in rows:
        near = cells[:usual] + [""] * (usual - len(cells))
        yield number, near + [cells[at] if at < len(cells) else "" for at in far]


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
