"""Columns as the blend's two parts read them. Each is encoded by itself, from the training rows.

| column | the trees' bins | ridge's inputs |
|---|---|---|
| a number | of about equal size | its bulk; what lies below and above; a mark if missing |
| a category | by its mean target | one-hot; or with many values, its mean targets |

What lies outside the bulk has inputs of its own. So wild cells and codes do not bend the slope, and
a heavy tail that does carry the target is not lost.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from skfrank._runtime.jit import as_kernel_array, lean_kernel
from skfrank._scores.trees.binning import FEW_VALUES, N_BINS, category_means, leading_output
from skfrank._table import Table
from skfrank._table.bulk import find_bulk

MOST_ONE_HOT = 40  # values of a category
MOST_MEANS = 10  # inputs, for a category with more values than that
N_PIECES = 4  # of a number: the bulk, below it, above it, and the mark of a missing value


class Encoded(NamedTuple):
    bins: np.ndarray  # uint8, (columns, rows)
    inputs: np.ndarray  # float64, (inputs, rows)


class Encoding(NamedTuple):
    """All that was learnt, as plain arrays. A category's code is one higher here: 0 is unseen."""

    cuts: np.ndarray  # (columns, N_BINS): the bin of a missing value, and then the upper edges
    ranges: np.ndarray  # (columns, 5): the least value, the bulk's ends, the greatest, the median
    pieces: np.ndarray  # (inputs of numbers, 2): each one's column, and which piece of it
    tables: dict[int, np.ndarray]  # by category: (1 + inputs, codes); the first line is binned
    sources: np.ndarray  # (inputs,): each one's column
    centres: np.ndarray  # (inputs,)
    scales: np.ndarray  # (inputs,)

    def encode(self, table: Table) -> Encoded:
        lines = {
            column: looked_up[:, _codes(table, column, looked_up.shape[1] - 2)]
            for column, looked_up in self.tables.items()
        }
        bins, inputs = _apply(self, table, lines)
        return Encoded(bins, _standardise(inputs, self.centres, self.scales))


def learn_encoding(
    table: Table, targets: np.ndarray, weights: np.ndarray
) -> tuple[Encoding, Encoded]:
    """Also the rows' own encoding, in which no row's target has shaped its category's mean."""
    tables, lines = {}, {}
    for column, categories in table.categories.items():
        codes = _codes(table, column, len(categories))
        tables[column], lines[column] = _category(codes, len(categories) + 2, targets, weights)
    ordered = _as_numbers(table, lines).copy()
    ordered.sort(axis=1)
    cuts, ranges = np.full((table.n_columns, N_BINS), np.inf), np.zeros((table.n_columns, 5))
    _summarise(ordered, find_bulk(ordered), cuts, ranges)

    least, low, high, greatest, _ = ranges.T
    has_missing = np.isnan(ordered[:, -1]) & ~np.isnan(ordered[:, 0])
    has_piece = np.column_stack([low < high, least < low, high < greatest, has_missing])
    has_piece[list(tables)] = False
    pieces = as_kernel_array(np.argwhere(has_piece), np.int64)
    of_categories = np.repeat(list(tables), [len(each) - 1 for each in tables.values()])
    sources = np.concatenate([pieces[:, 0], of_categories]).astype(np.int64)
    encoding = Encoding(cuts, ranges, pieces, tables, sources, np.empty(0), np.empty(0))

    bins, inputs = _apply(encoding, table, lines)
    shares = weights / weights.sum()
    centres = inputs @ shares
    inputs -= centres[:, None]
    spreads = np.sqrt(np.einsum("ir,ir,r->i", inputs, inputs, shares))
    # Marks stay 0 and 1, so that the penalty holds back a value that few rows have.
    is_mark = np.append(pieces[:, 1] == N_PIECES - 1, np.ones(len(of_categories), bool))
    scales = np.where(is_mark | (spreads == 0), 1.0, spreads)
    inputs /= scales[:, None]
    return encoding._replace(centres=centres, scales=scales), Encoded(bins, inputs)


def _codes(table: Table, column: int, n_categories: int) -> np.ndarray:
    """0 for a category that `fit` never met, then the categories, and last a missing value."""
    return np.asarray(np.fmin(table.values[column], n_categories).astype(np.int64) + 1)


def _category(
    codes: np.ndarray, n_codes: int, targets: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What the trees and then ridge read: for each code, and for each training row."""
    sizes = np.bincount(codes, weights, n_codes)
    present = np.flatnonzero(sizes)
    outputs = [leading_output(codes, targets, weights)]
    if len(present) > MOST_ONE_HOT:
        commonest = np.argsort(-targets @ weights, kind="stable")[:MOST_MEANS]
        own = targets[commonest[:1] if len(targets) == 2 else commonest]
        own = own - (own @ weights / weights.sum())[:, None]
        outputs += list(own / np.maximum(own.std(axis=1, keepdims=True), 1e-300))
    by_code, by_row = [], []
    for output in outputs:
        smoothing = _smoothing(codes, sizes, output, weights)
        by_code.append(np.bincount(codes, weights * output, n_codes) / (sizes + smoothing))
        if len(present) > FEW_VALUES:
            by_row.append(category_means(codes, output, weights, smoothing))
    if len(present) <= FEW_VALUES:  # by their order, so that equal means stay apart
        by_code[0] = np.argsort(np.argsort(by_code[0], kind="stable")).astype(float)
        by_row.append(by_code[0][codes])
    if len(present) > MOST_ONE_HOT:
        return np.array(by_code), np.array(by_row)
    one_hot = present[:, None] == np.arange(n_codes)
    return np.vstack([by_code, one_hot]), np.vstack([by_row, one_hot[:, codes]])


def _smoothing(
    codes: np.ndarray, sizes: np.ndarray, output: np.ndarray, weights: np.ndarray
) -> float:
    """The rows of the overall mean to add: the variance within values, over that between them."""
    n_values, total = np.count_nonzero(sizes), sizes.sum()
    sums = np.bincount(codes, weights * output, len(sizes))
    between = sums @ (sums / np.maximum(sizes, 1e-300))
    within = (weights @ output**2 - between) / max(total - n_values, 1)
    excess = (between - (n_values - 1) * within) / total
    if total - n_values < 1 or excess <= within / 1000:
        return 1000.0
    return float(max(within / excess, 0.01))


def _as_numbers(table: Table, lines: dict[int, np.ndarray]) -> np.ndarray:
    """The table's values, with each category as the line that the trees read."""
    values = table.values.copy() if lines else table.values
    for column, own in lines.items():
        values[column] = own[0]
    return np.asarray(values)


def _apply(encoding: Encoding, table: Table, lines: dict[int, np.ndarray]) -> Encoded:
    values = _as_numbers(table, lines)
    bins = np.empty(values.shape, np.uint8)
    inputs = np.empty((len(encoding.sources), table.n_rows))
    cuts, ranges = (as_kernel_array(each, np.float64) for each in (encoding.cuts, encoding.ranges))
    _fill(values, cuts, ranges, as_kernel_array(encoding.pieces, np.int64), bins, inputs)
    if lines:
        np.concatenate([own[1:] for own in lines.values()], out=inputs[len(encoding.pieces) :])
    return Encoded(bins, inputs)


def _standardise(inputs: np.ndarray, centres: np.ndarray, scales: np.ndarray) -> np.ndarray:
    inputs -= centres[:, None]
    inputs /= scales[:, None]
    return inputs


@lean_kernel
def _summarise(ordered: np.ndarray, bulk: np.ndarray, cuts: np.ndarray, ranges: np.ndarray) -> None:
    """Fill `cuts` and `ranges` from each column's sorted values."""
    for column in range(len(ordered)):
        values, n_known, n_different = ordered[column], 0, 0
        while n_known < len(values) and not np.isnan(values[n_known]):
            n_different += n_known == 0 or values[n_known] != values[n_known - 1]
            n_known += 1
        cuts[column, 0] = 0
        if n_known == 0:
            continue
        low = max(values[0], bulk[0, column], bulk[2, column])
        high = min(values[n_known - 1], bulk[1, column], bulk[3, column])
        median = values[n_known // 2]
        ranges[column, 0], ranges[column, 1], ranges[column, 2] = values[0], low, high
        ranges[column, 3], ranges[column, 4] = values[n_known - 1], min(max(median, low), high)
        n_cuts, start = 0, 0
        for place in range(1, n_known):
            before, after = values[place - 1], values[place]
            if before == after or n_cuts == N_BINS - 2:
                continue
            # The rows that are left share the bins that are left, and far values get their own.
            is_full = (place - start) * (N_BINS - 1 - n_cuts) >= n_known - start
            is_gap = after == bulk[0, column] or before == bulk[1, column]
            if n_different < N_BINS or is_full or is_gap:
                n_cuts, start = n_cuts + 1, place
                middle = before / 2 + after / 2
                cuts[column, n_cuts] = middle if middle < after else before
        if n_known == len(values):  # a missing value that training never had counts as the median
            cuts[column, 0] = 1
            for cut in range(1, n_cuts + 1):
                cuts[column, 0] += median > cuts[column, cut]


@lean_kernel
def _fill(
    values: np.ndarray,
    cuts: np.ndarray,
    ranges: np.ndarray,
    pieces: np.ndarray,
    bins: np.ndarray,
    inputs: np.ndarray,
) -> None:
    """Every column's bins, and the numbers' inputs, each from 0 to 1."""
    for column in range(len(values)):
        edges = cuts[column]
        for row in range(values.shape[1]):
            value, below = values[column, row], 0
            for step in (16, 8, 4, 2, 1):  # a binary search without branches
                below += step * (value > edges[below + step])
            bins[column, row] = edges[0] if np.isnan(value) else below + 1
    for place in range(len(pieces)):
        column, piece = pieces[place, 0], pieces[place, 1]
        cells, median = values[column], ranges[column, 4]
        if piece == N_PIECES - 1:
            for row in range(len(cells)):
                inputs[place, row] = np.isnan(cells[row])
            continue
        first = (1, 0, 2)[piece]
        low, high = ranges[column, first], ranges[column, first + 1]
        width = high / 2 - low / 2  # halved, since a range can overflow
        for row in range(len(cells)):
            value = median if np.isnan(cells[row]) else cells[row]
            inputs[place, row] = (min(max(value, low), high) / 2 - low / 2) / width
