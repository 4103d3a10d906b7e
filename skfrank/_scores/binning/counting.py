"""Categories and small whole numbers in rising order, by counting them instead of sorting."""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint32

from skfrank._runtime.jit import helper, lean_kernel
from skfrank._table import ClassTarget

_ROOM = 256  # entries for each column, beside those of one column whose rows all differ
_TILE = 2048  # rows that stay in the fastest cache


class _Scratch(NamedTuple):
    # int64, (places * classes,), zeroed. The last place is for missing values, and the others are
    # for the whole steps down and up from a column's first value.
    counts: np.ndarray
    homes: np.ndarray  # uint32, (_TILE,): each row's cell in `counts`


def count_columns(columns: np.ndarray, target: ClassTarget) -> tuple[np.ndarray, ...] | None:
    """A `SortedBlock`'s arrays, for as many leading columns as can be counted; None for none."""
    (n_columns, n_rows), head = columns.shape, columns[0, :8]
    if (np.floor(head) < head).any():
        return None
    n_places = max(64, n_rows // target.n_classes)
    scratch = _Scratch(np.zeros(n_places * target.n_classes, np.int64), np.empty(_TILE, uint32))
    room = n_columns * _ROOM + n_rows
    values, (classes, weights) = np.empty(room), np.empty((2, room), np.int64)
    starts = np.zeros(n_columns + 1, np.int64)
    done = _count(
        columns, target.codes, target.n_classes, scratch, values, classes, weights, starts
    )
    size = starts[done]
    return (values[:size], classes[:size], weights[:size], starts[: done + 1]) if done else None


@lean_kernel
def _count(
    columns: np.ndarray,
    codes: np.ndarray,
    n_classes: int,
    scratch: _Scratch,
    values: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
) -> int:
    """Fill the last four until a column cannot be counted, and return how many could."""
    counts, homes = scratch
    missing, size = len(counts) // n_classes - 1, 0
    for column in range(len(columns)):
        cells, first = columns[column], 0
        while first + 1 < len(cells) and math.isnan(cells[first]):
            first += 1
        origin = cells[first] - missing // 2
        if size + len(cells) > len(values):
            return column
        lowest, highest = missing, -1
        for top in range(0, len(cells), _TILE):
            tile = cells[top : top + _TILE]
            low, high, fits = _find_homes(tile, codes[top:], n_classes, origin, missing, homes)
            if not fits:
                return column
            lowest, highest = min(lowest, low), max(highest, high)
            for row in range(len(tile)):
                counts[homes[row]] += 1
        for step in range(max(0, highest + 1 - lowest) + 1):
            place = lowest + step if lowest + step <= highest else missing
            for label in range(n_classes):
                cell = place * n_classes + label
                if counts[cell]:
                    values[size] = origin + place if place < missing else np.nan
                    classes[size], weights[size], counts[cell] = label, counts[cell], 0
                    size += 1
        starts[column + 1] = size
    return len(columns)


@helper
def _find_homes(
    cells: np.ndarray,
    codes: np.ndarray,
    n_classes: int,
    origin: float,
    missing: int,
    homes: np.ndarray,
) -> tuple[int, int, bool]:
    """Returns the lowest and highest place of a value, and whether every value has one.

    The loop has no branch, so that it is vectorised.
    """
    lowest, highest, n_strays = missing, -1, 0
    for row in range(len(cells)):
        value = cells[row]
        steps = np.floor(value - origin)
        has_place = (steps >= 0) & (steps < missing) & (origin + steps == value)
        place = int(np.int32(steps if has_place else float(missing)))
        n_strays += (value == value) != has_place
        lowest, highest = min(lowest, place), max(highest, place if has_place else -1)
        homes[row] = place * n_classes + codes[row]
    return lowest, highest, n_strays == 0
