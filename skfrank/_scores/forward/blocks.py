"""A column's *block*: the few inputs that stand for it in the ridge model.

A block is (inputs, rows). It depends on its column alone: not on the target's values, which would
leak into the held-out error, and not on the weights. A column that says nothing has no block.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from skfrank._scores.binning.ranks import rank_values
from skfrank._table import Table
from skfrank._table.bulk import without_far_values

SQUARE_SCALE = 0.5  # a smaller input is penalised more, so a bend needs more evidence than a slope
MOST_VALUES = 50  # of a category, with an input of their own
BATCH_CELLS = 2**16  # so that a batch stays in the processor's cache
BATCH_INPUTS = 32  # but with fewer than this, matrix products are slow


class NumberBatch(NamedTuple):
    """Numeric columns whose blocks are equally wide."""

    columns: np.ndarray
    inputs: np.ndarray  # (columns, width, rows)

    @property
    def width(self) -> int:
        return int(self.inputs.shape[1])

    def blocks(self, which: slice = slice(None)) -> np.ndarray:
        return self.inputs[which]


class CategoryBatch(NamedTuple):
    """The same for categories. They are kept as codes, since one-hot they could fill the memory."""

    columns: np.ndarray
    codes: np.ndarray  # uint8, (columns, rows)
    scales: np.ndarray  # (columns,)
    width: int

    def blocks(self, which: slice = slice(None)) -> np.ndarray:
        is_value = self.codes[which, None, :] == np.arange(self.width, dtype=np.uint8)[:, None]
        return is_value * self.scales[which, None, None]


Batch = NumberBatch | CategoryBatch


def make_batches(table: Table, with_values: bool) -> list[Batch]:
    """Every column of a dense table that has a block, in one batch or another."""
    return [*_number_batches(table, with_values), *_category_batches(table)]


def _in_batches(columns: np.ndarray, width: int, n_rows: int) -> Iterator[np.ndarray]:
    size = max(1, max(BATCH_INPUTS, BATCH_CELLS // n_rows) // width)
    for start in range(0, len(columns), size):
        yield columns[start : start + size]


def _number_batches(table: Table, with_values: bool) -> Iterator[NumberBatch]:
    # A wild cell or a code such as -999 would bend the line through the others.
    values, is_number = without_far_values(table.values), table.n_categories == 0
    n_missing = np.isnan(values).sum(axis=1)
    has_missing = (n_missing > 0) & (n_missing < table.n_rows)
    varies = np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1)
    for with_missing, chosen in ((False, varies & ~has_missing), (True, has_missing)):
        width = 2 + with_values + with_missing
        for columns in _in_batches(np.flatnonzero(is_number & chosen), width, table.n_rows):
            yield NumberBatch(columns, _number_blocks(values[columns], with_values, with_missing))


def _number_blocks(values: np.ndarray, with_values: bool, with_missing: bool) -> np.ndarray:
    """The rank, which no outlier sways; its square, for a bend; the value; and what is missing."""
    is_known = ~np.isnan(values)
    ranks = _standardised(rank_values(values)[0], is_known)
    inputs = [ranks, SQUARE_SCALE * _centred(ranks**2, is_known)]
    if with_values:
        inputs.append(_standardised(_near_zero(values), is_known))
    if with_missing:
        inputs.append(_standardised(1.0 - is_known, np.ones_like(is_known)))
    return np.stack(inputs, axis=1)


def _near_zero(values: np.ndarray) -> np.ndarray:
    """Shifted and scaled into 0 to 2, so that neither an offset nor a huge unit costs digits."""
    _, exponents = np.frexp(np.fmax.reduce(np.abs(values), axis=1, keepdims=True))
    scaled = np.ldexp(values, -exponents)
    return np.asarray(scaled - np.fmin.reduce(scaled, axis=1, keepdims=True))


def _centred(values: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """A missing value becomes the mean, which is 0."""
    if is_known.all():
        return np.asarray(values - values.mean(axis=1, keepdims=True))
    return np.where(is_known, values - values.mean(axis=1, keepdims=True, where=is_known), 0.0)


def _standardised(values: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    centred = _centred(values, is_known)
    spreads = np.sqrt(np.einsum("cr,cr->c", centred, centred) / is_known.sum(axis=1))[:, None]
    return np.asarray(centred / np.where(spreads > 0, spreads, 1.0))


def _category_batches(table: Table) -> Iterator[CategoryBatch]:
    columns = np.flatnonzero(table.n_categories)
    codes = np.empty((len(columns), table.n_rows), np.uint8)
    for place, column in enumerate(columns):
        codes[place] = _pooled_codes(table.values[column], table.n_categories[column])
    widths = codes.max(axis=1).astype(np.int64) + 1
    for width in np.unique(widths[widths > 1]).tolist():
        for places in _in_batches(np.flatnonzero(widths == width), width, table.n_rows):
            shares = np.array([np.bincount(codes[place]) for place in places]) / table.n_rows
            # The inputs' variances then add up to 1, like that of a rank.
            scales = 1 / np.sqrt(1 - (shares**2).sum(axis=1))
            yield CategoryBatch(columns[places], codes[places], scales, width)


def _pooled_codes(values: np.ndarray, n_categories: int) -> np.ndarray:
    """0, 1, ... for the common values, which may include "missing", and one code for all others.

    Every value of an identifier is rare, so it is left with a single code.
    """
    codes = np.fmin(values, n_categories).astype(np.int64)
    counts = np.bincount(codes)
    fewest_rows = min(max(len(codes) // 10, 2), 5)
    common = np.argsort(-counts, kind="stable")[:MOST_VALUES]
    common = common[counts[common] >= fewest_rows]
    pooled = np.full(len(counts), len(common))
    pooled[common] = np.arange(len(common))
    return np.asarray(pooled[codes])
