"""The two sides of a column's picture: its bins or categories, and the outcomes shown for each."""

import datetime
from typing import NamedTuple

import numpy as np

from skfrank._scores.binning.ranks import rank_values
from skfrank._table import Dataset, Table

MOST_BARS = 8  # for a column's values, besides "missing"
MOST_BINS, ROWS_PER_BIN = 6, 15
MOST_CLASSES = 10  # with a colour of their own
MISSING = "missing"


class Outcomes(NamedTuple):
    """The classes that are shown; none for a numeric target."""

    names: list[str]  # the last may stand for all the rarer ones
    n_own: int  # so many are a class of their own

    @classmethod
    def of(cls, data: Dataset) -> "Outcomes":
        """Of two classes only the rarer, which is mostly the one of interest."""
        if data.is_numeric:
            return cls([], 0)
        target = data.classes
        shown = np.argsort(-target.counts, kind="stable")[: np.count_nonzero(target.counts)]
        others = ["other classes"] if len(shown) > MOST_CLASSES else []
        if len(shown) == 2:
            shown = shown[1:]
        elif others:
            shown = shown[: MOST_CLASSES - 1]
        return cls([*map(str, target.classes[np.sort(shown)]), *others], len(shown))

    def shares(self, probabilities: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """(outcomes, rows), from a model's probabilities of these labels."""
        is_own = np.array([[name == str(label) for label in labels] for name in self.names])
        is_own[self.n_own :] = ~is_own[: self.n_own].any(axis=0)
        return np.asarray(is_own @ np.transpose(probabilities))


class Bins(NamedTuple):
    of_row: np.ndarray  # each row's bin
    labels: list[str]
    n_ordered: int  # the first so many rise with a number; 0 for categories


def cut_column(table: Table, most_values: int = MOST_BARS, most_ranges: int = MOST_BINS) -> Bins:
    """`table` is dense, and has one column. Missing values are the last bin."""
    values = table.values[0]
    is_known, of_row = ~np.isnan(values), np.zeros(len(values), np.int64)
    if table.categories:
        of_row[is_known], labels = _categories(
            values[is_known].astype(int), table.categories[0], most_values
        )
    else:
        of_row[is_known], labels = _ranges(
            values[is_known], table.times.get(0), most_values, most_ranges
        )
    n_ordered = 0 if table.categories else len(labels)
    of_row[~is_known] = len(labels)
    return Bins(of_row, labels if is_known.all() else [*labels, MISSING], n_ordered)


def _categories(
    codes: np.ndarray, categories: np.ndarray, most: int
) -> tuple[np.ndarray, list[str]]:
    counts = np.bincount(codes)
    shown = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    n_others = len(shown) - most if len(shown) > most + 2 else 0
    shown = np.sort(shown[: len(shown) - n_others])
    places = np.full(len(counts), len(shown))
    places[shown] = np.arange(len(shown))
    labels = list(map(str, categories[shown]))
    return places[codes], [*labels, f"{n_others:,} others"] if n_others else labels


def _ranges(
    values: np.ndarray, kind: str | None, most_values: int, most_ranges: int
) -> tuple[np.ndarray, list[str]]:
    if not len(values):
        return values, []
    (ranks,), (codes,) = rank_values(values[None])
    if codes.max() >= most_values:
        n_bins = min(max(len(values) // ROWS_PER_BIN, 3), most_ranges)
        codes = np.unique(np.floor(ranks * n_bins / len(values)), return_inverse=True)[1]
    members = [values[codes == code] for code in np.unique(codes)]
    ends = np.array([(each.min(), each.max()) for each in members])
    texts = spell(ends.ravel(), kind, np.append(ends[:, 0], ends[-1, 1]))
    pairs = zip(texts[::2], texts[1::2], strict=True)
    return codes, [low if low == high else f"{low} to {high}" for low, high in pairs]


def spell(values: np.ndarray, kind: str | None, apart: np.ndarray) -> list[str]:
    """With the fewest digits that keep some values `apart`. `kind` is as in `Table.times`."""
    if kind == "dates":
        unit = "D" if np.ptp(values) > 30 * 86400 or not (values % 86400).any() else "m"
        moments = values.astype(np.int64).astype("datetime64[s]").astype(f"datetime64[{unit}]")
        return [str(moment).replace("T", " ") for moment in moments]
    if kind is not None:
        return [str(datetime.timedelta(seconds=round(value))) for value in values]
    if (values == np.floor(values)).all() and np.abs(values).max() < 1e15:
        comma = "," if np.abs(values).max() >= 1e4 else ""  # but not in years
        return [f"{value:z{comma}.0f}" for value in values]
    for digits in range(3, 18):
        if len({f"{value:.{digits}g}" for value in apart}) == len(set(apart.tolist())):
            break
    return [f"{float(f'{value:.{digits}g}'):z,.15g}" for value in values]


class Profile(NamedTuple):
    """A model's mean predictions."""

    bins: Bins
    counts: np.ndarray  # the table's rows, (bins,)
    means: np.ndarray  # (outcomes, bins)
    overall: np.ndarray  # (outcomes,), for the rows as they are
    spreads: np.ndarray  # (outcomes,): the standard deviation of those rows' predictions
