"""A table as Relief reads it: a row at a time, class by class, with its duplicates merged."""

from typing import NamedTuple

import numpy as np

from skfrank._runtime.jit import as_kernel_array
from skfrank._runtime.simd import OCTET, aligned
from skfrank._table import ClassTarget, Table, Target

# The kinds of column. Each one's diff also serves those before it.
PLAIN, CATEGORY, WITH_MISSING = range(3)
FEW_COPIES = 16
_GOLDEN = (5**0.5 - 1) / 2


class Columns(NamedTuple):
    """What a diff needs to know of each column. Arrays are padded to whole octets."""

    kinds: np.ndarray  # int64; WITH_MISSING is any column with a missing value
    octet_kinds: np.ndarray  # int64, (octets,): the simplest kind that serves all eight
    lows: np.ndarray  # float64: the lowest value; NaN for a category
    spans: np.ndarray  # float64: the range; 1 for a category or a constant
    scales: np.ndarray  # float64: 1 / span
    missing_diffs: np.ndarray  # float64: the span, or for a category 1 - 1/V


class Points(NamedTuple):
    """The rows of a table. A point stands for one row, or for several equal rows of one class."""

    values: np.ndarray  # float64, (points, columns padded with zeros); NaN for a missing value
    copies: np.ndarray  # int64, (points,): the rows that each stands for
    classes: np.ndarray  # int64, (points,): ascending, and numbering only classes with rows


class Layout(NamedTuple):
    """Points and columns, and where they came from. Numbers come before categories."""

    points: Points
    columns: Columns
    n_numbers: int
    positions: np.ndarray  # (columns,): in the table, less those that cannot tell rows apart
    point_of_row: np.ndarray  # (rows,)
    class_starts: np.ndarray  # int64, (classes + 1,): each class's first point
    class_sizes: np.ndarray  # int64, (classes,): in rows


def arrange(table: Table, target: Target) -> Layout:
    """Lay out a dense table. With a numeric target, all rows are of one class."""
    values, lows, spans, has_missing = measure_columns(table.values)
    # Two categories without missing values differ as two numbers do, and numbers are quicker.
    is_category = table.n_categories > np.where(has_missing, 0, 2)
    kinds = np.where(has_missing, WITH_MISSING, np.where(is_category, CATEGORY, PLAIN))
    useful = np.flatnonzero((spans > 0) | (has_missing & (spans == 0)))
    positions = useful[np.lexsort((kinds[useful], is_category[useful]))]
    spans = np.where(is_category | (spans == 0), 1.0, spans)
    missing_diffs = np.where(is_category, 1 - 1 / np.maximum(table.n_categories, 1), spans)

    def padded(array: np.ndarray, filler: float, dtype: type = np.float64) -> np.ndarray:
        result: np.ndarray = np.full(len(positions) + -len(positions) % OCTET, filler, dtype)
        result[: len(positions)] = array[positions]
        return result

    kinds = padded(kinds, PLAIN, np.int64)
    columns = Columns(
        kinds=kinds,
        octet_kinds=kinds.reshape(-1, OCTET).max(axis=1),
        lows=padded(np.where(is_category, np.nan, lows), 0),
        spans=padded(spans, 1),
        scales=1 / padded(spans, 1),
        missing_diffs=padded(missing_diffs, 1),
    )
    if isinstance(target, ClassTarget):
        codes = (np.cumsum(target.counts > 0) - 1)[target.codes]
    else:
        codes = np.zeros(table.n_rows, np.int64)
    rows, point_of_row = _choose_rows(values, codes)
    points = Points(
        values=_transposed(values, point_of_row, positions),
        copies=as_kernel_array(np.bincount(point_of_row), np.int64),
        classes=as_kernel_array(codes[rows], np.int64),
    )
    return Layout(
        points,
        columns,
        n_numbers=int(np.count_nonzero(~is_category[positions])),
        positions=positions,
        point_of_row=point_of_row,
        class_starts=as_kernel_array(
            np.append(0, np.cumsum(np.bincount(points.classes))), np.int64
        ),
        class_sizes=as_kernel_array(np.bincount(codes), np.int64),
    )


def measure_columns(values: np.ndarray) -> tuple[np.ndarray, ...]:
    """The values, and each column's lowest, range (NaN if it is empty) and whether it has NaN."""
    lows, highs = values.min(axis=1), np.fmax.reduce(values, axis=1)
    has_missing = np.isnan(lows)
    if has_missing.any():
        lows = np.fmin.reduce(values, axis=1)
    # Near float64's limits a range or its inverse overflows. A power of two changes no diff.
    exponents = np.frexp(np.fmax(np.maximum(-lows, highs), 0))[1]
    shifts = np.where(np.abs(exponents) > 500, -exponents, 0)
    if shifts.any():
        values = np.ldexp(values, shifts[:, None])
        lows, highs = np.ldexp(lows, shifts), np.ldexp(highs, shifts)
    return values, lows, highs - lows, has_missing


def _choose_rows(values: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row for each point, and the point of each row."""
    rows = groups = np.arange(len(codes))
    # Equal rows all tie as neighbours, so each would cost a visit from all the others. Merging
    # them takes a sort, which a wide table or a varied first column shows to be of little use.
    first = np.sort(values[0].view(np.int64))
    if len(codes) > len(values) and (first[FEW_COPIES:] == first[:-FEW_COPIES]).any():
        whole = np.empty((len(codes), len(values) + 1))
        whole[:, :-1], whole[:, -1] = values.T, codes
        keys = whole.view(f"V{whole[0].nbytes}").ravel()
        _, rows, groups = np.unique(keys, return_index=True, return_inverse=True)
    # Scattered within its class, a sorted table cannot keep offering ever nearer neighbours.
    order = np.argsort(2 * codes[rows] + np.modf(np.arange(len(rows)) * _GOLDEN)[0])
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order))
    return rows[order], places[groups]


def _transposed(values: np.ndarray, point_of_row: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The points' values, copied in tiles that fit the cache."""
    n_columns = len(positions)
    result = aligned((int(point_of_row.max()) + 1, n_columns + -n_columns % OCTET), np.float64)
    for first in range(0, len(point_of_row), 512):
        rows = slice(first, first + 512)
        for start in range(0, n_columns, 128):
            some = slice(start, min(start + 128, n_columns))
            result[point_of_row[rows], some] = values[positions[some], rows].T
    result[:, n_columns:] = 0
    return result
