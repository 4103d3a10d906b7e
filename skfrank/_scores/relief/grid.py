"""Points rounded to whole numbers, whose distances are quick to add up and nearly right.

With every range cut into `levels` steps, and leaving out what depends on the reference alone,
the distance from a reference to a point is `bases[point] - 2 * overlap`:

- For numbers, |a - b| = a + b - 2 min(a, b), so the overlap is the minimum.
- A missing number lies at the middle and adds half a range to the base, because
  max(z, 1 - z) = |z - 1/2| + 1/2.
- Equal categories overlap by half a range.
- A missing category is nearer to everything by 1/V, which comes off the base. Two of them would
  count that twice, so a missing value is coded as minus half of it, and overlaps its equal by that
  code.

A number's diff is then off by at most one step, and a category's by two if it has missing values.

On a grid that zooms in on a bulk, all far points tie at OUTSIDE. From a point of the bulk that is
the right order. From a far point the grid says nothing, so its margin is OUTSIDE too.
"""

from typing import NamedTuple

import numpy as np

from skfrank._scores.relief.bulk import Bulk
from skfrank._scores.relief.points import WITH_MISSING, Layout

WIDTH = 16  # words in a block, at most: a cache line
TILE = 32_768  # cells that NumPy can pass over several times without leaving the cache
HALVES, NUMBERS, CATEGORIES = range(3)  # what a block's words hold
FAR = 2**30  # beyond any distance on a grid
OUTSIDE = 3 * FAR // 4  # beyond any between two points of a bulk


class Grid(NamedTuple):
    """Distances here that differ by more than `margin` are in the right order, and do not tie."""

    words: np.ndarray  # int32, (blocks, points, width)
    contents: np.ndarray  # int64, (blocks,)
    bases: np.ndarray  # int32, (points,)
    levels: int
    margin: int


def make_grid(layout: Layout, fine: bool, bulk: Bulk | None = None) -> Grid:
    """Round to 32 bits if `fine`; otherwise to 16, two numbers a word, at twice the speed."""
    values, columns = layout.points.values, layout.columns
    n_numbers, n_columns = layout.n_numbers, len(layout.positions)
    numbers, categories = slice(n_numbers), slice(n_numbers, n_columns)
    number_words = n_numbers if fine else _parts(n_numbers, 2)
    most = max(number_words, n_columns - n_numbers)
    width = _parts(most, _parts(most, WIDTH))
    contents = [NUMBERS if fine else HALVES] * _parts(number_words, width)
    split = len(contents)
    contents += [CATEGORIES] * _parts(n_columns - n_numbers, width)
    levels = FAR // 2 // n_columns
    if not fine:  # a block's sum must fit in a uint16, and each term in an int16
        levels = min(levels, 0xFFFF // max(width, 2))
    levels -= levels % 2

    lows, zoom = (bulk.lows, bulk.zoom) if bulk else (columns.lows, 1.0)
    steps = levels * zoom * columns.scales[numbers]
    has_missing = columns.kinds == WITH_MISSING
    missing_codes = -np.maximum(1, np.rint((1 - columns.missing_diffs[categories]) * levels / 2))
    words = np.empty((len(contents), len(values), width), np.int32)
    bases = np.zeros(len(values), np.int32)
    n_rows = _parts(TILE, n_columns)
    for start in range(0, len(values), n_rows):
        rows = slice(start, start + n_rows)
        if n_numbers:
            cells = values[rows, numbers] - lows[numbers]
            if bulk:
                cells[bulk.is_far[rows]] = 0
            cells *= steps
            if has_missing[numbers].any():
                bases[rows] += _fill(cells, levels // 2)
            whole = _pack(cells, np.int32 if fine else np.int16, words[:split, rows])
            bases[rows] += np.einsum("ij->i", whole, dtype=np.int32)
        if n_numbers < n_columns:
            cells = values[rows, categories].copy()
            if has_missing[categories].any():
                bases[rows] += 2 * _fill(cells, missing_codes)
            _pack(cells, np.int32, words[split:, rows])
    if bulk:
        bases[bulk.is_far] = OUTSIDE
    # Either of two distances may be off; 2 more covers float64's own rounding and the tie rule.
    margin = 2 * (n_numbers + 2 * int(has_missing[categories].sum())) + 2
    return Grid(words, np.array(contents, np.int64), bases, levels, margin)


def _parts(count: int, size: int) -> int:
    return -(-count // size)


def _fill(cells: np.ndarray, fillers: np.ndarray | int) -> np.ndarray:
    """Fill the missing values in `cells`, and return the sum that each row took."""
    missing = np.isnan(cells)
    np.copyto(cells, fillers, where=missing)
    return (cells * missing).sum(axis=1).astype(np.int32)


def _pack(cells: np.ndarray, dtype: type, words: np.ndarray) -> np.ndarray:
    """Round `cells` down into `words` (blocks, rows, width), and return them rounded.

    The zeros that pad the last block shift all distances alike.
    """
    n_blocks, n_rows, width = words.shape
    padded = np.zeros((n_rows, n_blocks * width), np.int32)
    padded.view(dtype)[:, : cells.shape[1]] = cells
    # As one item each, a point's words in a block are copied many times faster.
    words.view(f"V{4 * width}")[:, :, 0] = padded.view(f"V{4 * width}").T
    return padded.view(dtype)
