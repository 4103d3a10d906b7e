"""What every reader hands back, and where cells wait until their column is known in full."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skfrank._base import listing
from skfrank._io.options import Reading

Row = tuple[int, list[str]]  # the number of a line, and its cells
_BATCH = 20_000  # cells
_KINDS = dict.fromkeys("iuf", "number") | {"M": "date", "m": "duration", "b": "category"}


class Values(NamedTuple):
    """A column's values, in a NumPy or pandas array.

    `spelled` is for numbers and times that were read from text: the same values in plain
    notation, with every digit that the file had, and "" for a gap.
    """

    array: Any
    spelled: Any = None

    def take(self, rows: np.ndarray) -> "Values":
        spelled = None if self.spelled is None else np.asarray(self.spelled, dtype=object)[rows]
        return Values(self.array[rows], spelled)

    def kind(self) -> str:
        """One of number, date, duration, category and text."""
        dtype = self.array.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            return "category"
        if dtype == np.dtype(object):
            contents = pd.api.types.infer_dtype(self.array)
            return {"decimal": "number", "date": "date", "time": "duration"}.get(contents, "text")
        return _KINDS.get(dtype.kind, "text")

    def texts(self) -> list[str | None]:
        """Each value as text, and None for a gap."""
        if self.spelled is not None:
            return [text or None for text in self.spelled]
        gaps = pd.isna(self.array)
        return [None if gap else str(value) for value, gap in zip(self.array, gaps, strict=True)]


@dataclass
class Column:
    """A column that is parsed on demand, so that one which is left out cannot get in the way."""

    name: str
    parse: Callable[[], Values]
    role: str = "feature"  # or "class", or "meta": in the file, but not to be ranked
    parse_labels: Callable[[], Values] | None = None  # where cells need not parse to be labels

    def labels(self) -> Values:
        """The values as categories."""
        return self.parse_labels() if self.parse_labels else as_labels(self.parse())


def as_labels(values: Values) -> Values:
    if isinstance(values.array, pd.Categorical):
        return values
    texts = values.texts()
    return Values(pd.Categorical(texts, categories=in_order(set(texts) - {None})))


def in_order(labels: Iterable[Any]) -> list[str]:
    """Labels sorted as numbers if they are that, and otherwise as text."""
    ordered = sorted(labels)
    try:
        return sorted(ordered, key=float)
    except ValueError:
        return ordered


def as_text(cells: Sequence[str | None]) -> Any:
    """An array of this pandas version's default dtype for text, with NaN for None."""
    texts = np.array([np.nan if cell is None else str(cell) for cell in cells], dtype=object)
    dtype = pd.api.types.pandas_dtype("str")
    return pd.array(texts, dtype=dtype) if isinstance(dtype, pd.StringDtype) else texts


def distinct(cells: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The different cells in order of appearance, and each cell's position among them."""
    positions = {cell: position for position, cell in enumerate(dict.fromkeys(cells))}
    return list(positions), np.fromiter(map(positions.__getitem__, cells), np.intp, len(cells))


def check_names(names: Sequence[str], reading: Reading, line: int | None, advice: str = "") -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise reading.error(
            f"column names are repeated: {listing(repeated)}. Give each column its own.{advice}",
            line,
        )


class Grid:
    """Rows of one length in, columns out.

    A string for each cell would take ten times the file's size, so each column's cells are joined
    in batches, unless `joined` is false. No cell holds a NUL.
    """

    def __init__(self, width: int, reading: Reading, joined: bool = True) -> None:
        reading.check_columns(width)
        self.width = width
        self.lines = array("q")
        self._reading, self._joined = reading, joined
        self._batches: list[list[Any]] = []
        self._waiting: list[list[str]] = []
        self._batch_rows = max(16, _BATCH // width)

    def add(self, line: int, cells: list[str]) -> None:
        if len(self._waiting) >= self._batch_rows:
            self.pack()
        self.lines.append(line)
        self._waiting.append(cells)

    def last(self) -> Row:
        """The row that was added last, until `pack` is called."""
        return self.lines[-1], self._waiting[-1]

    def drop_last(self) -> None:
        self.lines.pop()
        self._waiting.pop()

    def pack(self) -> None:
        self._reading.check_cells(len(self.lines) * self.width)
        if not self._waiting:
            return
        columns = list(zip(*self._waiting, strict=True))
        joined = ["\0".join(cells) for cells in columns]
        for cells, text in zip(columns, joined, strict=True):
            if len(text) > self._reading.max_cell_length:
                longest = max(cells, key=len)
                line = self.lines[cells.index(longest) - len(cells)]
                self._reading.check_length(len(longest), line)
        self._batches.append(joined if self._joined else columns)
        self._waiting = []

    def column(self, position: int) -> list[str]:
        pieces = [batch[position] for batch in self._batches]
        if self._joined and pieces:
            cells = "\0".join(pieces).split("\0")
        else:
            cells = list(chain.from_iterable(pieces))
        return cells + [row[position] for row in self._waiting]
