"""What every reader hands back: named columns of values."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skfrank._base import listing
from skfrank._io.options import Reading

_KINDS = dict.fromkeys("iuf", "number") | {"M": "date", "m": "duration", "b": "category"}


class Values(NamedTuple):
    """A column's values, in a NumPy or pandas array.

    `spell` is for numbers and times that were read from text. It gives the same values in plain
    notation, with every digit that the file had, and "" for a missing value. Only writing needs
    that.
    """

    array: Any
    spell: Callable[[], Any] | None = None

    def take(self, rows: np.ndarray) -> "Values":
        if (spell := self.spell) is None:
            return Values(self.array[rows])
        return Values(self.array[rows], cache(lambda: np.asarray(spell(), dtype=object)[rows]))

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
        """Each value as text, and None for a missing value."""
        if self.spell is not None:
            return [text or None for text in self.spell()]
        missing = pd.isna(self.array)
        return [
            None if is_missing else str(value)
            for value, is_missing in zip(self.array, missing, strict=True)
        ]


@dataclass
class Column:
    """A column that is parsed on demand, so that one which is left out cannot get in the way."""

    name: str
    parse: Callable[[], Values]
    role: str = "feature"  # or "class", "weight", or "meta": in the file, but not to be ranked
    parse_labels: Callable[[], Values] | None = None  # where cells need not parse to be labels
    parse_numbers: Callable[[], Values] | None = None  # where the file's way of writing counts
    cells: Callable[[], list[str]] | None = None  # as they stand, in a file of text or a sheet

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


def values_of(series: pd.Series) -> Values:
    is_numpy = not pd.api.types.is_extension_array_dtype(series) and series.dtype.kind not in "mM"
    return Values(series.to_numpy() if is_numpy else series.array)


def rename_repeats(columns: Sequence[Column], reading: Reading, line: int | None = None) -> None:
    """Give each column a name of its own, as pandas does: a, a.1, a.2."""
    taken = {column.name for column in columns}
    copies: dict[str, int] = {}
    renamed = []
    for column in columns:
        name = column.name
        if name in copies:
            while column.name in taken:
                copies[name] += 1
                column.name = f"{name}.{copies[name]}"
            renamed.append(column.name[:40])
        copies.setdefault(name, 0)
    if renamed:
        reading.note(f"column names are repeated, so the later ones are {listing(renamed)}.", line)
