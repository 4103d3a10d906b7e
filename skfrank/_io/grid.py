"""Where rows wait until their columns are wanted. pandas splits and parses a large table."""

import csv
import io
import re
import warnings
from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skfrank._io.options import Reading

Row = tuple[int, list[str]]  # the number of a line, and its cells
BATCH = 20_000  # cells; a table of no more than this is not worth a call to pandas
_PASSES = 20  # at most, to get the text of every column
_WIDE = 1000  # columns
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EVERY_DIGIT = {} if _IS_EXACT else {"float_precision": "round_trip"}


class Block(NamedTuple):
    """Lines of ordinary rows in UTF-8, which nobody need look at one by one."""

    lines: range
    data: bytes


class Cells(NamedTuple):
    """A column's different cells in order of appearance, and each row's position among them."""

    labels: list[str]
    codes: np.ndarray

    def of_rows(self, rows: Any = slice(None)) -> list[str]:
        return [self.labels[code] for code in self.codes[rows].tolist()]

    def first_row(self, index: int) -> int:
        return int(np.argmax(self.codes == index))


def distinct(cells: Sequence[str] | np.ndarray) -> Cells:
    codes, labels = pd.factorize(np.asarray(cells, dtype=object))
    return Cells(labels.tolist(), codes)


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
        self._packed = io.BytesIO()
        self._waiting: list[list[str]] = []
        self._texts: dict[int, Cells] = {}  # of the columns that were not parsed as numbers
        self._latest_texts: dict[int, Cells] = {}

    def add(self, line: int, cells: list[str]) -> None:
        if len(self._waiting) >= max(16, BATCH // self.width) and self.delimiter:
            self._pack()
        self._reading.check_length(max(map(len, cells)), line)
        self.lines.append(line)
        self._waiting.append(cells)

    def add_block(self, block: Block) -> None:
        self._pack()
        self.lines.extend(block.lines)
        self._packed.write(block.data)

    def last(self) -> Row:
        return self.lines[-1], self._waiting[-1]

    def drop_last(self) -> None:
        self.lines.pop()
        self._latest_texts = {}

    def _pack(self) -> None:
        self._reading.check_cells((len(self.lines) - 1) * self.width)  # the last may be a total
        self.sample = self.sample or self._waiting
        csv.writer(text := io.StringIO(), delimiter=self._separator).writerows(self._waiting)
        self._packed.seek(0, io.SEEK_END)
        self._packed.write(text.getvalue().encode(errors="replace"))
        self._waiting = []

    def cells(self, position: int) -> Cells:
        """One column's text, stripped."""
        if not self.sample:
            found = distinct([row[position] for row in self._waiting[: len(self.lines)]])
        elif position in self._texts:
            found = self._texts[position]
        else:
            if position not in self._latest_texts:
                batch = range(self.width)[position:][: self.width // _PASSES + 1]
                frame = self._read(usecols=batch, dtype=object, na_filter=False)
                self._latest_texts = {p: distinct(cells.to_numpy()) for p, cells in frame.items()}
            found = self._latest_texts[position]
        if not self.delimiter:  # a sheet's cells come stripped, and must keep their type
            return found
        return Cells(list(map(str.strip, found.labels)), found.codes)

    def has_leading_zeros(self) -> bool:
        """Whether a packed cell is like 007, which would be parsed as 7."""
        self._pack()
        edge = rf'\s"{self._separator}'
        return bool(re.search(rf"0(?<![^{edge}]0)\d+[{edge}]".encode(), self._packed.getvalue()))

    def parse_numbers(
        self, positions: set[int], mark: str, gaps: frozenset[str]
    ) -> dict[int, np.ndarray]:
        """Those of these columns that hold only plain numbers and gaps, if the rows are packed."""
        if not self.sample:
            return {}
        options = {"decimal": mark, "keep_default_na": False}
        texts = {position: object for position in range(self.width) if position not in positions}
        if self.width > _WIDE:
            # Gap words for each column, or arrays for each chunk of rows, would outweigh the data.
            frame = self._read(
                usecols=list(positions), na_values=set(gaps), low_memory=False, **options
            )
        else:
            frame = self._read(
                dtype=texts, na_values=dict.fromkeys(positions, tuple(gaps)), **options
            )
            self._texts = {position: distinct(frame[position].to_numpy()) for position in texts}
        return {p: cells.to_numpy() for p, cells in frame.items() if cells.dtype.kind in "if"}

    def _read(self, **options: Any) -> pd.DataFrame:
        self._pack()
        self._packed.seek(0)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # a word among numbers
            return pd.read_csv(
                self._packed,
                sep=self._separator,
                header=None,
                nrows=len(self.lines),
                skipinitialspace=True,
                skip_blank_lines=False,
                **_EVERY_DIGIT,
                **options,
            )
