"""A buffer of rows, parsed one column at a time. pandas splits and parses a large table."""

import csv
import io
from array import array
from collections.abc import Iterator
from operator import length_hint
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skfrank._base import ignoring
from skfrank._io.numbers import written
from skfrank._io.options import Reading

# The number of a line, and its cells. They are text, but a sheet's numbers stay floats until
# someone needs them `written`.
Row = tuple[int, list[Any]]
_BATCH = 20_000  # cells; a table of no more than this is not worth a call to pandas
_PASSES = 20  # or so, to get the text of every column
_PIECE = 65_536  # characters
_WIDE = 1000  # columns
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EVERY_DIGIT = {} if _IS_EXACT else {"float_precision": "round_trip"}


class Block(NamedTuple):
    """Ordinary rows, which nobody need look at one by one: their lines, and a part of a text."""

    lines: np.ndarray  # of int64
    text: str
    span: slice


class _Stream(io.TextIOBase):
    """Pieces of text as one file, so that they need not be joined."""

    def __init__(self, pieces: Iterator[str]) -> None:
        # pandas slows down greatly on long pieces.
        self._pieces = (p[i : i + _PIECE] for p in pieces for i in range(0, len(p), _PIECE))

    def read(self, size: int | None = -1) -> str:
        return next(self._pieces, "")


class Cells(NamedTuple):
    """A column's different cells in order of appearance, and each row's position among them."""

    labels: list[str]
    codes: np.ndarray

    def of_rows(self, rows: Any = slice(None)) -> list[str]:
        return [self.labels[code] for code in self.codes[rows].tolist()]

    def first_row(self, index: int) -> int:
        return int(np.argmax(self.codes == index))


def distinct(cells: list[str] | pd.Series) -> Cells:
    codes, labels = pd.factorize(np.array(cells, object) if isinstance(cells, list) else cells)
    return Cells(labels.tolist(), codes.astype(np.min_scalar_type(len(labels))))


def _has_codes(piece: str, separator: str) -> bool:
    """Whether a word begins with 0 and a digit, other than as a time or a date does."""
    text = np.frombuffer(f"\n{piece}".encode(errors="replace"), np.uint8)
    before, first, second, after = text[:-3], text[1:-2], text[2:-1], text[3:]
    found = before <= ord('"')  # a quote, or white space
    found |= before == ord(separator)
    found &= first == ord("0")
    found &= second >= ord("0")
    found &= second <= ord("9")
    return not np.isin(after[found], list(b":/.-")).all()


class Grid:
    """Rows of one length in, columns out.

    A string for each cell would take ten times the file's size, so rows are packed into one
    well-formed CSV. A sheet's rows, which have no `delimiter`, stay as they are.
    """

    def __init__(self, width: int, reading: Reading, delimiter: str) -> None:
        reading.check_columns(width)
        self.width, self.delimiter = width, delimiter
        self.lines = array("q")
        self.sample: list[list[str]] = []  # the first rows, if any were packed
        self._reading = reading
        self._separator = delimiter if delimiter in ("\t", ";", "|") else ","
        self._packed: list[tuple[str, slice]] = []
        self._waiting: list[list[str]] = []
        self._texts: dict[int, Cells] = {}  # of the columns that were not parsed as numbers
        self._latest_texts: dict[int, Cells] = {}

    def add(self, line: int, cells: list[str]) -> None:
        if len(self._waiting) >= max(16, _BATCH // self.width) and self.delimiter:
            self._pack()
        self._reading.check_length(max(map(length_hint, cells)), line)  # 0 for a float
        self.lines.append(line)
        self._waiting.append(cells)

    def add_block(self, block: Block) -> None:
        self._pack()
        self.lines.frombytes(block.lines.tobytes())
        self._packed.append((block.text, block.span))

    def last(self) -> Row:
        return self.lines[-1], self._waiting[-1]

    def drop_last(self) -> None:
        self.lines.pop()
        self._latest_texts = {}

    def _pack(self) -> None:
        self._reading.check_cells((len(self.lines) - 1) * self.width)  # the last may be a total
        self.sample = self.sample or self._waiting
        csv.writer(text := io.StringIO(), delimiter=self._separator).writerows(self._waiting)
        self._packed.append((text.getvalue(), slice(None)))
        self._waiting = []

    def _pieces(self) -> Iterator[str]:
        self._pack()
        return (text[span] for text, span in self._packed)

    def has_leading_zeros(self) -> bool:
        """Whether a packed cell may be like 007, which pandas would parse as 7."""
        return any(_has_codes(piece, self._separator) for piece in self._pieces())

    def cells(self, position: int) -> Cells:
        """One column's text, stripped."""
        if not self.sample:
            found = distinct(list(map(written, self._unpacked(position))))
        elif position in self._texts:
            found = self._texts[position]
        else:
            if position not in self._latest_texts:
                batch = range(self.width)[position:][: max(1, self.width // _PASSES)]
                frame = self._read(usecols=batch, dtype=object, na_filter=False)
                self._latest_texts = {p: distinct(cells) for p, cells in frame.items()}
            found = self._latest_texts[position]
        if not self.delimiter:  # a sheet's cells come stripped, and must keep their type
            return found
        return Cells(list(map(str.strip, found.labels)), found.codes)

    def is_empty(self, position: int) -> bool:
        """The first rows usually tell, which saves a pass over a large table."""
        is_filled_early = any(cells[position].strip() for cells in self.sample)
        return not is_filled_early and not any(self.cells(position).labels)

    def _unpacked(self, position: int) -> list[Any]:
        return [row[position] for row in self._waiting[: len(self.lines)]]

    def stored_numbers(self, position: int, missing: frozenset[str]) -> np.ndarray | None:
        """A sheet's column, if it holds only missing values and numbers that are stored as such."""
        if self.delimiter:
            return None
        cells = self._unpacked(position)
        words = {cell for cell in cells if type(cell) is str}
        if not words <= missing:
            return None
        numbers = [np.nan if cell in words else cell for cell in cells] if words else cells
        return np.fromiter(map(float, numbers), np.float64, len(cells)) + 0  # so -0 is 0

    def parse_numbers(
        self, positions: set[int], mark: str, missing: frozenset[str]
    ) -> dict[int, np.ndarray]:
        """Those of these columns that hold only plain numbers and NaN, if the rows are packed."""
        if not self.sample:
            return {}
        self._latest_texts = {}
        missing |= {f" {word}" for word in missing}  # as after ", "
        options = {"decimal": mark, "keep_default_na": False}
        if self.width > _WIDE:
            # Lists of missing words for each column, or arrays for each chunk of rows, would
            # outweigh the data.
            frame = self._read(
                usecols=list(positions), na_values=set(missing), low_memory=False, **options
            )
        else:
            texts = {p: object for p in range(self.width) if p not in positions}
            frame = self._read(
                dtype=texts, na_values=dict.fromkeys(positions, tuple(missing)), **options
            )
            self._texts = {position: distinct(frame[position]) for position in texts}
        parsed = {p: cells.to_numpy() for p, cells in frame.items() if cells.dtype.kind in "if"}
        for numbers in parsed.values():
            numbers.flags.writeable = True  # pandas guards the frame, which ends here
        return parsed

    def _read(self, **options: Any) -> pd.DataFrame:
        with ignoring(pd.errors.DtypeWarning):  # a word among numbers
            return pd.read_csv(
                _Stream(self._pieces()),
                sep=self._separator,
                header=None,
                encoding_errors="replace",
                nrows=len(self.lines),
                skip_blank_lines=False,
                **_EVERY_DIGIT,
                **options,
            )
