"""CSV and its relatives: finding the dialect, and splitting lines into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from skfrank._base import option
from skfrank._io.columns import Column
from skfrank._io.grid import Block, Row
from skfrank._io.layout import read_rows
from skfrank._io.options import OF_CELLS, Reading
from skfrank._io.source import lines_of

# The comma comes last, because it also stands inside the numbers and texts of other dialects.
_DELIMITERS = "\t;|,"
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_BLOCK = 250_000  # characters
_QUOTED = re.compile(r'"[^"]*"')
_ALIGNED = re.compile(r"(?<!\S)[-+\d.?]+ {2,}[-+\d.?]+(?!\S)")  # two numbers in a row


def read_delimited(text: str, reading: Reading, suffix: str) -> list[Column]:
    reading.note_unused("a text file", but=[*OF_CELLS, "delimiter", "encoding"])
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
        reading.has_semicolons = delimiter == ";"
        # A text that has room for too many filled cells is counted first, to refuse it at once.
        most = reading.max_cells
        if delimiter != " " and len(text) > 2 * most and text.count(delimiter) > most:
            reading.check_cells(_QUOTED.sub("", text).count(delimiter))
        splitter = _Splitter(text, _dialect(sample, delimiter), reading)
        return read_rows(splitter.rows(), reading, suffix, delimiter, splitter.block_after)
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
    text, edge = "".join(sample), r"\s" if delimiter == " " else re.escape(delimiter) + r"\r\n"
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
    # A tab may only set a name apart from numbers that spaces align, as in UCI's auto-mpg.
    are_aligned = (bool(_ALIGNED.search(_QUOTED.sub("", line))) for line in sample)
    is_padding = best == "\t" and 2 * sum(are_aligned) > len(sample)
    if (shares[best] < 0.5 or is_padding) and agreement(" ") > 0.8:
        return " "
    return best if shares[best] else ","


def _tidy_spaces(line: str) -> str:
    return line.replace("\t", " ").strip() + "\n"


class _Splitter:
    """Goes through a text row by row, or in blocks where its rows are ordinary."""

    def __init__(self, text: str, dialect: dict[str, Any], reading: Reading) -> None:
        self._text, self._dialect, self._reading = text, dialect, reading
        self._lines = lines_of(text)
        self._offset = self._n_lines = 0  # how much of the text has been taken
        self._latest_line, self._latest_row = "", 0
        allows_blocks = dialect["delimiter"] in _DELIMITERS and "quotechar" not in dialect
        self._next_block = 0 if allows_blocks else len(text)  # the offset at which to try again

    def _next_line(self) -> str:
        line = next(self._lines, "")
        self._offset += len(line)
        self._n_lines += bool(line)
        if line and self._dialect["delimiter"] == " ":
            line = _tidy_spaces(line)
        self._latest_line = line
        return line

    def rows(self) -> Iterator[Row]:
        """Each row with the number of the line on which it starts."""
        reader = csv.reader(iter(self._next_line, ""), strict=True, **self._dialect)
        while self._offset < len(self._text):
            self._latest_row = start = self._n_lines + 1
            try:
                cells = next(reader)
            except csv.Error as error:
                if "field limit" in str(error) and self._n_lines == start:
                    self._reading.check_length(self._reading.max_cell_length + 1, start)
                if self._n_lines > start or "end of data" in str(error):
                    raise self._reading.error(
                        "a quote opens here and is not closed where its cell ends, or within "
                        f"{option('max_cell_length')}. Close it, and double any quote inside.",
                        start,
                    ) from None
                cells = _split_loosely(self._latest_line, self._dialect)
            yield start, cells

    def block_after(self, line: int, width: int, names: list[str]) -> Block | None:
        """The next rows, if the one at `line` came last and they are all ordinary."""
        if line != self._latest_row or self._offset < self._next_block:
            return None
        text, start = self._text, self._offset
        size = min(_BLOCK, self._reading.max_cell_length)  # so that no cell in it is too long
        end = text.rfind("\n", start, start + size) + 1
        self._next_block = end or start + size
        lines = text[start:end]
        if "\r" in lines:
            lines = lines.replace("\r\n", "\n")
        if not (n_rows := _count_ordinary(lines, self._dialect["delimiter"], width, names)):
            return None
        # The last line is left, as it may be the table's last, and a total.
        first = self._n_lines + 1
        self._n_lines += n_rows - 1
        self._offset = max(start, text.rfind("\n", start, end - 1) + 1)
        self._lines = lines_of(text, self._offset)
        return Block(
            np.arange(first, self._n_lines + 1, dtype=np.int64), text, slice(start, self._offset)
        )


def _count_ordinary(lines: str, delimiter: str, width: int, names: list[str]) -> int:
    """How many rows these are; 0 if one is ragged, oddly quoted, empty, a remark or the names."""
    first_name = re.escape(next(filter(None, names), "").partition('"')[0])
    odd_start = rf'\n(?:[^\S\n]|["{delimiter}])*+(?:\n|#|```|{first_name}\s*["{delimiter}])'
    if re.search(odd_start, "\n" + lines):
        return 0
    quoted = rf'"(?<![^{delimiter}\n]")[^"\r\n]*+(?:""[^"\r\n]*+)*+"(?=[{delimiter}\n])'
    bare = re.sub(quoted, "", lines) if '"' in lines else lines
    content = bytes(set(range(256)) - set(f'{delimiter}"\r\n'.encode()))
    skeleton = bare.encode(errors="replace").translate(None, content)
    n_rows = len(skeleton) // width
    return n_rows if skeleton == f"{delimiter * (width - 1)}\n".encode() * n_rows else 0


def _split_loosely(line: str, dialect: dict[str, Any]) -> list[str]:
    """A line with something after a closing quote: padding, or quotes that are only text."""
    delimiter, quote = dialect["delimiter"], dialect.get("quotechar", '"')
    unpadded = re.sub(rf"{quote} +(?={re.escape(delimiter)}|\r|\n|\Z)", quote, line)
    try:
        return next(csv.reader([unpadded], strict=True, **dialect))
    except csv.Error:
        cells = [cell.strip() for cell in line.split(delimiter)]
        return [cell[1:-1] if _QUOTED.fullmatch(cell) else cell for cell in cells]
