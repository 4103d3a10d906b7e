"""The kernel that tries each candidate block in the model. `model` explains the letters."""

import math
from typing import NamedTuple

import numpy as np

from skfrank._runtime.jit import as_kernel_array, helper, lean_kernel, summing_helper

LEAST_DIAGONAL = 1e-12  # for a row with nearly all the weight, rounding can leave 0 or less
_TILE_ROWS = 512  # that are worked on at once, so that they stay in the processor's cache


class Trial(NamedTuple):
    """All that the model needs to know of some equally wide blocks."""

    unexplained: np.ndarray  # BA: (columns, width, rows)
    grams: np.ndarray  # penalty I + BABᵀ: (columns, width, width)
    crosses: np.ndarray  # BRᵀ: (columns, outputs, width)


class Pick(NamedTuple):
    """What a pick has changed."""

    lines: np.ndarray  # U: (lines, rows)
    effects: np.ndarray  # YUᵀ: (outputs, lines)
    whitened: np.ndarray  # L⁻¹B, so that another block's BA times its transpose is BUᵀ


def try_blocks(
    trial: Trial, pick: Pick, residuals: np.ndarray, diagonal: np.ndarray, is_open: np.ndarray
) -> np.ndarray:
    """Bring `trial` up to date with `pick`, and return the error with each open block."""
    n_columns, width, n_rows = trial.unexplained.shape
    errors, tile = np.full(n_columns, np.inf), min(n_rows, _TILE_ROWS)
    _try_blocks(
        trial,
        pick,
        np.empty((n_columns, width, len(pick.lines))),
        residuals,
        diagonal,
        as_kernel_array(is_open, np.bool_),
        np.empty((n_columns, width + len(residuals), width)),
        np.empty((width, tile)),
        np.empty((3, tile)),
        errors,
    )
    return errors


@lean_kernel
def _try_blocks(
    trial: Trial,
    pick: Pick,
    overlaps: np.ndarray,
    residuals: np.ndarray,
    diagonal: np.ndarray,
    is_open: np.ndarray,
    factors: np.ndarray,
    lines: np.ndarray,
    scratch: np.ndarray,
    errors: np.ndarray,
) -> None:
    (width, tile), n_rows = lines.shape, len(diagonal)
    for column in range(len(errors)):
        if not is_open[column]:
            continue
        overlap = overlaps[column]
        _multiply(trial.unexplained[column], pick.whitened, overlap)
        _take_off(trial.grams[column], overlap, overlap)
        _take_off(trial.crosses[column], pick.effects, overlap)
        _factorise(trial.grams[column], trial.crosses[column], factors[column])
        errors[column] = 0.0
    # Every column takes its turn on a tile, so the residuals of many classes are fetched once.
    for start in range(0, n_rows, tile):
        size = min(tile, n_rows - start)
        left, squares, changed = scratch[0, :size], scratch[1, :size], scratch[2, :size]
        for column in range(len(errors)):
            if not is_open[column]:
                continue
            factor, before = factors[column], diagonal[start : start + size]
            for row in range(size):
                left[row], squares[row] = before[row], 0.0
            for place in range(width):
                own = trial.unexplained[column, place, start : start + size]
                _subtract(own, overlaps[column, place], pick.lines, start)
                line, scale = lines[place, :size], 1 / factor[place, place]
                for row in range(size):
                    line[row] = own[row]
                _subtract(line, factor[place, :place], lines, 0)
                for row in range(size):
                    line[row] *= scale
                    left[row] -= line[row] * line[row]
            for output in range(len(residuals)):
                before = residuals[output, start : start + size]
                _add_squares(squares, before, factor[width + output], lines, changed)
            errors[column] += _held_out_error(squares, left)


@summing_helper
def _multiply(first: np.ndarray, second: np.ndarray, product: np.ndarray) -> None:
    """product = first @ second.T, for two of the second's lines in each pass."""
    for j in range(0, len(second), 2):
        other = min(j + 1, len(second) - 1)
        p, q = second[j], second[other]
        for i in range(len(first)):
            own, with_p, with_q = first[i], 0.0, 0.0
            for row in range(len(own)):
                with_p += own[row] * p[row]
                with_q += own[row] * q[row]
            product[i, j], product[i, other] = with_p, with_q


@helper
def _take_off(matrix: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    """matrix -= first @ second.T"""
    for i in range(len(first)):
        for j in range(len(second)):
            total = 0.0
            for line in range(first.shape[1]):
                total += first[i, line] * second[j, line]
            matrix[i, j] -= total


@helper
def _factorise(gram: np.ndarray, crosses: np.ndarray, factor: np.ndarray) -> None:
    """Fill `factor` with Cholesky's L, and below it with each output's YUᵀ."""
    width = len(gram)
    for i in range(len(factor)):
        for j in range(min(i + 1, width)):
            value = gram[i, j] if i < width else crosses[i - width, j]
            for earlier in range(j):
                value -= factor[i, earlier] * factor[j, earlier]
            factor[i, j] = math.sqrt(value) if i == j else value / factor[j, j]


@summing_helper
def _subtract(values: np.ndarray, amounts: np.ndarray, lines: np.ndarray, start: int) -> None:
    """values -= amounts @ lines, from row `start`. Several lines a pass spare loads and stores."""
    size, first = len(values), 0
    while first + 4 <= len(amounts):
        a, b, c, d = amounts[first], amounts[first + 1], amounts[first + 2], amounts[first + 3]
        p, q = lines[first, start:], lines[first + 1, start:]
        r, s = lines[first + 2, start:], lines[first + 3, start:]
        for row in range(size):
            values[row] -= (a * p[row] + b * q[row]) + (c * r[row] + d * s[row])
        first += 4
    if first + 2 <= len(amounts):
        a, b = amounts[first], amounts[first + 1]
        p, q = lines[first, start:], lines[first + 1, start:]
        for row in range(size):
            values[row] -= a * p[row] + b * q[row]
        first += 2
    if first < len(amounts):
        a, p = amounts[first], lines[first, start:]
        for row in range(size):
            values[row] -= a * p[row]


@summing_helper
def _add_squares(
    squares: np.ndarray,
    values: np.ndarray,
    amounts: np.ndarray,
    lines: np.ndarray,
    spare: np.ndarray,
) -> None:
    """squares += (values - amounts @ lines)². Every block has at least two lines."""
    if len(amounts) > 2:
        for row in range(len(values)):
            spare[row] = values[row]
        _subtract(spare, amounts[2:], lines[2:], 0)
        values = spare
    a, b, p, q = amounts[0], amounts[1], lines[0], lines[1]
    for row in range(len(values)):
        left = values[row] - (a * p[row] + b * q[row])
        squares[row] += left * left


@summing_helper
def _held_out_error(squares: np.ndarray, diagonal: np.ndarray) -> float:
    total = 0.0
    for row in range(len(squares)):
        left = max(diagonal[row], LEAST_DIAGONAL)
        total += squares[row] / (left * left)
    return total
