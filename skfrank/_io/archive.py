"""The size limits of a zipped workbook, which apply before its cells are loaded."""

import re
import zipfile

from skfrank._base import option
from skfrank._io.options import Reading

_REPEATS = re.compile(rb'-repeated="(\d+)')
_SMALL_AREA = 1_000_000  # cells; so many take no time to load
_LARGEST_AREA = 100_000_000  # calamine loads no more


def check_archive(archive: zipfile.ZipFile, reading: Reading) -> None:
    reading.check_bytes(sum(member.file_size for member in archive.infolist()))
    if "content.xml" in archive.namelist():
        _check_ods(archive.read("content.xml"), reading)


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
