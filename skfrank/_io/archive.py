"""What the XML inside an xlsx or ods file tells before its cells are loaded."""

import io
import re
import zipfile
from itertools import islice
from typing import Any

from skfrank._base import import_optional, option
from skfrank._io.options import Reading

_REPEATS = re.compile(rb'-repeated="(\d+)')
_NEVER_CALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_LONG_INTEGER = re.compile(rb"<v>-?(?:9\d{15}|\d{17,}+)</v>")  # from 2**53 or so
_STYLE_OF_NEGATIVE = re.compile(rb' s="([1-9]\d*)"[^<>]{0,99}>(?:<f[^<]*(?:</f>)?)?<v>-')
_STATED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^<>/]*><[fvi]')
_SMALL_AREA = 1_000_000  # cells; so many take no time to load
_LARGEST_AREA = 100_000_000  # calamine loads no more


def import_openpyxl(part: str = "") -> Any:
    return import_optional(f"openpyxl{part}", "files", "Reading a workbook")


def inspect_archive(data: bytes, reading: Reading) -> bool:
    """Apply the limits, and tell whether calamine can be trusted with this workbook.

    It rounds long whole numbers, drops the day from a date before the workbook's epoch (1900 or
    1904), and takes memory for every empty cell between a table and a stray one far away.
    """
    archive = zipfile.ZipFile(io.BytesIO(data))
    reading.check_bytes(sum(member.file_size for member in archive.infolist()))
    if "content.xml" in archive.namelist():
        _check_ods(archive.read("content.xml"), reading)
    is_safe, is_calculated = True, True
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            xml = archive.read(name)
            is_calculated = is_calculated and not _has_bare_formulas(xml)
            if _LONG_INTEGER.search(xml) or _has_early_dates(xml, archive) or _is_scattered(xml):
                is_safe = False
    if not is_calculated:
        reading.note(
            "it has formulas that were never calculated, which read as missing values. "
            "Open it in a spreadsheet and save it."
        )
    return is_safe


def _check_ods(xml: bytes, reading: Reading) -> None:
    """calamine spells out every cell of every sheet, filled or not, before it tells a size."""
    total = 0
    for sheet in xml.split(b"<table:table "):
        height, width = _ods_extent(sheet)
        total += height * width
        if total > max(reading.max_cells, _SMALL_AREA) or height * width > _LARGEST_AREA:
            raise reading.error(
                f"a sheet reaches row {height:,} and column {width:,}, which makes too many "
                f"cells. Delete any that stray far from the table. Or raise {option('max_cells')}, "
                f"though a sheet of an ods file can have at most {_LARGEST_AREA:,}."
            )


def _ods_extent(sheet: bytes) -> tuple[int, int]:
    """The last row and column with a value. Equal rows and cells are written once, with a count."""
    n_rows = height = width = 0
    for row in sheet.split(b"<table:table-row")[1:]:
        tag, _, cells = row.partition(b">")
        n_rows += 1 + _n_copies(tag)
        if (last_value := cells.rfind(b":value-type=")) >= 0:
            cells = cells[: cells.find(b">", last_value)]
            height = n_rows
            n_written = cells.count(b"<table:table-cell") + cells.count(b"<table:covered-")
            width = max(width, n_written + _n_copies(cells))
    return height, width


def _n_copies(xml: bytes) -> int:
    return sum(max(0, int(count) - 1) for count in _REPEATS.findall(xml))


def _has_bare_formulas(xml: bytes) -> bool:
    # A formula whose result is empty text is marked t="str".
    return any(
        b't="str"' not in xml[xml.rfind(b"<c ", 0, match.start()) : match.start()]
        for match in islice(_NEVER_CALCULATED.finditer(xml), 1000)
    )


def _has_early_dates(xml: bytes, archive: zipfile.ZipFile) -> bool:
    """Such a date is a negative number, in a style that shows it as a date."""
    used = set(map(int, set(_STYLE_OF_NEGATIVE.findall(xml))))
    if not used or "xl/styles.xml" not in archive.namelist():
        return False
    formats = import_openpyxl(".styles.numbers")
    root = import_openpyxl(".xml.functions").fromstring(archive.read("xl/styles.xml"))
    codes = {str(number): code for number, code in formats.BUILTIN_FORMATS.items()}
    codes |= {own.get("numFmtId"): own.get("formatCode") for own in root.findall("{*}numFmts/*")}
    return any(
        index in used and formats.is_date_format(codes.get(style.get("numFmtId")))
        for index, style in enumerate(root.findall("{*}cellXfs/*"))
    )


def _is_scattered(xml: bytes) -> bool:
    """Whether the rectangle around the filled cells has more cells than the XML has bytes."""
    most = max(len(xml), _SMALL_AREA)
    # The stated size is quick to get, but it also counts cells that have only a colour.
    stated = _area(_STATED_CORNER.findall(xml, 0, 2000))
    return stated > most and _area(_FILLED_CELL.findall(xml)) > most


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    """From A1 to the last row and column of these cells, each given as (b"AB", b"12")."""
    width = 0
    for letter in max((column.rjust(3) for column, _ in cells), default=b"").lstrip():
        width = 26 * width + letter - ord("A") + 1
    return width * max((int(row) for _, row in cells), default=0)
