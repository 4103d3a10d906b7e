"""Values that are probably mistakes: stray cells, codes for "missing", and stray labels."""

from typing import NamedTuple

import numpy as np

from skfrank._base import counted, listing, on_command_line, option
from skfrank._table.dataset import Dataset

MANY_VALUES = 15  # different ones, without which no value stands out from the rest
MOST_STRAYS = 5
STRAY_DISTANCE = 20  # from the other values, in units of their whole range
STRAY_SHARE = 0.95  # of the variance
FEWEST_CODES = 3  # cells, from which an extreme value counts as recurring
_GLANCE = 32  # rows that rule out most columns


class Oddity(NamedTuple):
    title: str
    column: int | None  # None is the target
    text: str  # what was found, and what to do

    def message(self, data: Dataset) -> str:
        names = data.table.names
        place = "the target" if self.column is None else f"column {listing([names[self.column]])}"
        return f"{self.title} in {place}: {self.text[0].lower()}{self.text[1:]}"


def odd_numbers(data: Dataset) -> list[Oddity]:
    """In the numeric columns of a dense table, and in a numeric target."""
    data = data.without_weightless_rows()
    table = data.table
    lines: list[tuple[int | None, np.ndarray]] = []
    if table.n_rows <= MANY_VALUES:
        return []
    if data.target.type == "numeric":
        lines.append((None, data.target.as_numbers))
    if not table.is_sparse:
        suspected = np.flatnonzero(_may_be_odd(table.values) & (table.n_categories == 0)).tolist()
        lines += [
            (column, table.values[column]) for column in suspected if column not in table.times
        ]
    found = []
    for column, cells in lines:
        values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
        if len(values) > MANY_VALUES:
            with np.errstate(over="ignore", invalid="ignore"):
                found.append(_code(column, values, counts) or _strays(column, values, counts))
    return [each for each in found if each is not None]


def _may_be_odd(values: np.ndarray) -> np.ndarray:
    """bool, (columns,): whether an extreme lies far outside the bulk of a few rows."""
    lows, highs = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    seen = values[:, :: max(1, values.shape[1] // _GLANCE)]
    inner = np.sort(np.where((seen > lows[:, None]) & (seen < highs[:, None]), seen, np.nan))
    n_inner, every = np.count_nonzero(~np.isnan(inner), axis=1), np.arange(len(values))
    low, high = (inner[every, place] for place in (n_inner // 10, n_inner - 1 - n_inner // 10))
    with np.errstate(over="ignore", invalid="ignore"):
        beyond, width = np.maximum(low - lows, highs - high), high - low
        has_far_value = beyond > STRAY_DISTANCE * width
    has_whole_end = (lows == np.floor(lows)) | (highs == np.floor(highs))
    may_have_code = has_whole_end & ((beyond > width) | ((lows < 0) & (inner[:, 0] >= 0)))
    # Those rows may show too little, as where most values are missing.
    is_unseen = (n_inner < 3) & (values.shape[1] >= 2 * _GLANCE) & (highs > lows + 1)
    return np.asarray(has_far_value | may_have_code | is_unseen)


def _code(column: int | None, values: np.ndarray, counts: np.ndarray) -> Oddity | None:
    """`values` are the different ones, rising."""
    for end, rest in ((0, values[1:]), (-1, values[:-1])):
        value, count = values[end], int(counts[end])
        if count < FEWEST_CODES or value != np.floor(value):
            continue
        if value == 0 and count > counts.sum() / 2:  # a column of amounts that is mostly zero
            continue
        if abs(value - rest[end]) > rest[-1] - rest[0] or value < 0 <= rest[0]:
            code = f"{value:.15g}"
            remedy = f"make it NaN, or read the file with {option('missing', [code])}"
            return Oddity(
                "A code for missing",
                column,
                f"The value {code} stands in {counted(count, 'row')}, while the others run from "
                f"{rest[0]:.4g} to {rest[-1]:.4g}. It counts as a number. If it means missing, "
                f"{'pass ' + option('missing', [code]) if on_command_line() else remedy}.",
            )
    return None


def _strays(column: int | None, values: np.ndarray, counts: np.ndarray) -> Oddity | None:
    median = values[np.cumsum(counts).searchsorted(counts.sum() / 2)]
    distances = np.abs(values - median)
    farthest = np.argsort(-distances)[:MOST_STRAYS]
    squares = counts * (distances / distances.max()) ** 2
    for number in range(len(farthest), 0, -1):
        strays, rest = farthest[:number], np.delete(values, farthest[:number])
        n_cells = int(counts[strays].sum())
        if (
            n_cells <= min(MOST_STRAYS, max(1, counts.sum() // 20))
            and distances[strays].min() > STRAY_DISTANCE * (rest[-1] - rest[0])
            and squares[strays].sum() > STRAY_SHARE * squares.sum()
        ):
            shown = ", ".join(f"{value:.10g}" for value in values[strays])
            return Oddity(
                "A stray cell" if n_cells == 1 else "Stray cells",
                column,
                f"The other values run from {rest[0]:.4g} to {rest[-1]:.4g}, but "
                f"{counted(n_cells, 'row')} {'holds' if n_cells == 1 else 'hold'} {shown}. That "
                "carries nearly all of the variance, which misleads a linear model and f_test. "
                "Correct it, or make it a missing value.",
            )
    return None


def stray_labels(data: Dataset, n_folds: int | None = None) -> list[Oddity]:
    """Classes that differ from a larger one only in case or spaces, or are too small for folds."""
    if data.is_numeric:
        return []
    target = data.without_weightless_rows().classes
    spellings: dict[str, str] = {}
    found, small = [], []
    for code in np.argsort(-target.counts, kind="stable").tolist():
        label, count = target.classes[code], int(target.counts[code])
        plain = "".join(str(label).split()).casefold()
        usual = spellings.setdefault(plain, str(label))
        if usual != str(label) and 0 < count < max(n_folds or 0, MOST_STRAYS):
            text = (
                f"The class {listing([label])} has only {counted(count, 'row')}, and differs from "
                f"{listing([usual])} only in case or spaces. If it is the same class, correct it."
            )
            found.append(Oddity("A stray label", None, text))
        elif 0 < count < (n_folds or 0) and np.count_nonzero(target.counts) > 2:
            small.append(label)
    if small and target.counts.max() >= 2 * (n_folds or 0):
        subject = (
            f"class {listing(small)} has" if len(small) == 1 else f"classes {listing(small)} have"
        )
        text = (
            f"The {subject} fewer rows than there are folds ({n_folds}). Such a class can hardly "
            "be learnt, and lowers a balanced score. Correct it, merge it with another, or drop "
            "its rows."
        )
        found.append(Oddity("A stray label", None, text))
    return found
