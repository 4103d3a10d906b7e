"""CSV and its relatives: finding the dialect, and splitting lines into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from skfrank._base import option
from skfrank._io.columns import Column, Row
from skfrank._io.layout import read_rows
from skfrank._io.options import Reading
from skfrank._io.source import lines_of

# The comma comes last, because it also stands inside the numbers and texts of other dialects.
_DELIMITERS = "\t;|,"
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')


def read_delimited(text: str, reading: Reading, suffix: str) -> list[Column]:
    reading.note_unused("a text file", "sheet")
    if text[:100].lstrip().lower().startswith(("<!doctype", "<html", "<?xml", '{"', "[{", "{\n")):
        raise reading.error("this is a web page, XML or JSON. Export the table as CSV.")
    hint = _EXCEL_HINT.match(text)
    if hint:
        text = text[hint.end() :]
    # The limit is the csv module's, and global, so it is put back.
    before = csv.field_size_limit(min(reading.max_cell_length, 2**31 - 1))
    try:
        skip = reading.header - 1 if isinstance(reading.header, int) else 0
        sample = _sample(text, min(skip, len(text)))
        delimiter = reading.delimiter or (hint and hint[1]) or _find_delimiter(sample)
        if delimiter != " " and text.count(delimiter) > reading.max_cells:
            reading.check_cells(_QUOTED.sub("", text).count(delimiter))
        rows = _split(text, _dialect(sample, delimiter), reading)
        return read_rows(rows, reading, suffix, delimiter)
    finally:
        csv.field_size_limit(before)


def _sample(text: str, skip: int) -> list[str]:
    sample, size = [], 0
    for line in islice(filter(str.strip, islice(lines_of(text), skip, None)), 200):
        sample.append(line)
        size += len(line)
        if size > 1_000_000 and len(sample) >= 5:
            break
    if max(map(len, sample), default=0) > 20_000_000:  # too long to split four times over
        return [line[:1000] for line in sample]
    return sample


def _dialect(sample: list[str], delimiter: str) -> dict[str, Any]:
    dialect = {"delimiter": delimiter, "skipinitialspace": True}
    # Weka's CSV has single quotes, which must not be mistaken for apostrophes.
    text, edge = "".join(sample), re.escape(delimiter) + r"\r\n"
    opened = len(re.findall(rf"(?<![^{edge}])'", text))
    if opened and delimiter not in "'\\" and not re.search(rf'(?<![^{edge}])"', text):
        closed = re.findall(rf"(?<![^{edge}])'(?:[^'\\\r\n]|\\.)*'(?![^{edge}])", text)
        if len(closed) == opened:
            return dialect | {"quotechar": "'", "escapechar": "\\"}
    return dialect


def _find_delimiter(sample: list[str]) -> str:
    """The delimiter that gives the most rows one length.

    csv.Sniffer is misled by titles, by decimal commas and by a single ragged row.
    """

    def agreement(delimiter: str) -> float:
        widths: Counter[int] = Counter()
        lines = map(_tidy_spaces, sample) if delimiter == " " else sample
        with suppress(csv.Error):
            for cells in csv.reader(lines, **_dialect(sample, delimiter)):
                widths[len(cells)] += 1
        return max((n / widths.total() for width, n in widths.items() if width > 1), default=0)

    shares = {delimiter: agreement(delimiter) for delimiter in _DELIMITERS}
    best = max(shares, key=shares.__getitem__)
    if shares[best] < 0.5 and agreement(" ") > 0.8:
        return " "
    return best if shares[best] else ","


def _tidy_spaces(line: str) -> str:
    return line.replace("\t", " ").strip() + "\n"


def _split(text: str, dialect: dict[str, Any], reading: Reading) -> Iterator[Row]:
    """Each row with the number of the line on which it starts."""
    latest = ""

    def remembered() -> Iterator[str]:
        nonlocal latest
        for line in lines_of(text):
            latest = _tidy_spaces(line) if dialect["delimiter"] == " " else line
            yield latest

    reader = csv.reader(remembered(), strict=True, **dialect)
    start = 1
    while True:
        try:
            for cells in reader:
                yield start, cells
                start = reader.line_num + 1
            return
        except csv.Error as error:
            if "field limit" in str(error) and reader.line_num == start:
                reading.check_length(reading.max_cell_length + 1, start)
            if reader.line_num > start or "end of data" in str(error):
                raise reading.error(
                    "a quote opens here and is not closed where its cell ends, or within "
                    f"{option('max_cell_length')}. Close it, and double any quote inside.",
                    start,
                ) from None
        yield start, _split_loosely(latest, dialect)
        start += 1


def _split_loosely(line: str, dialect: dict[str, Any]) -> list[str]:
    """A line with something after a closing quote: padding, or quotes that are only text."""
    delimiter, quote = dialect["delimiter"], dialect.get("quotechar", '"')
    unpadded = re.sub(rf"{quote} +(?={re.escape(delimiter)}|\r|\n|\Z)", quote, line)
    try:
        return next(csv.reader([unpadded], strict=True, **dialect))
    except csv.Error:
        cells = [cell.strip() for cell in line.split(delimiter)]
        return [cell[1:-1] if _QUOTED.fullmatch(cell) else cell for cell in cells]
