"""CMIM's merits, brought up to date only where they could win (Fleuret 2004).

A merit is a minimum over the picks, so it can only fall. A column that is already behind the best
need not meet the later picks yet.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint32

from skfrank._base import NOISE
from skfrank._runtime.jit import helper, lean_kernel
from skfrank._scores.redundancy.entropies import BinnedColumns
from skfrank._scores.weights import times_log
from skfrank._table import ClassTarget

_FEW_CELLS = 4096  # in a table of column x pick x class; it may also have one for each row
_TURN_ROWS = 200_000_000  # that one call counts, so that Ctrl-C lands


class Standing(NamedTuple):
    """float64, (columns,). Entropies are in bits."""

    alone: np.ndarray  # each column's entropy
    relevance: np.ndarray
    merits: np.ndarray  # over the picks that it has met
    is_copy: np.ndarray  # 1 for a copy of one of those


class _Rows(NamedTuple):
    cells: np.ndarray  # as `BinnedColumns.codes`
    sizes: np.ndarray
    classes: np.ndarray  # uint32, (rows,)
    n_classes: int
    total: float
    class_entropy: float


def fits(binned: BinnedColumns, target: ClassTarget) -> bool:
    return int(binned.sizes.max()) ** 2 * target.n_classes <= max(len(target.codes), _FEW_CELLS)


class LazyMerits:
    def __init__(self, binned: BinnedColumns, target: ClassTarget, standing: Standing) -> None:
        self._binned, self._standing = binned, standing
        self._rows = _Rows(
            binned.codes,
            binned.sizes,
            target.codes.astype(uint32),
            target.n_classes,
            binned.total,
            float(binned.class_entropy),
        )
        self._n_met = np.zeros(len(binned.sizes), np.int64)
        n_cells = int(binned.sizes.max()) ** 2 * target.n_classes
        self._counts = np.zeros(n_cells, np.int32 if binned.weights is None else float)
        self._homes = np.empty(len(target.codes), uint32)

    def update(self, columns: np.ndarray, picks: list[int]) -> None:
        """Make the merit exact for those of `columns` that have the highest, or tie with it."""
        binned, met = self._binned, np.array(picks, np.int64)
        best_first = columns[np.argsort(-self._standing.merits[columns])]
        given = self._rows, binned.weights, binned.logs, self._standing, self._n_met, met
        while not _update(*given, best_first, self._counts, self._homes, _TURN_ROWS):
            pass


@lean_kernel
def _update(
    rows: _Rows,
    weights: np.ndarray | None,
    logs: np.ndarray | None,
    standing: Standing,
    n_met: np.ndarray,
    picks: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    homes: np.ndarray,
    allowed: int,
) -> bool:
    """Returns False if it counted the rows that it is `allowed` before it was done."""
    alone, relevance, merits, is_copy = standing
    bar = -np.inf
    for column in columns:
        while n_met[column] < len(picks) and merits[column] >= bar:
            if allowed < 0:
                return False
            allowed -= len(homes)
            pick = picks[n_met[column]]
            _find_homes(rows, column, pick, homes)
            for row in range(len(homes)):
                counts[homes[row]] += 1 if weights is None else weights[row]
            pair, triple = _entropies(rows, rows.sizes[column] * rows.sizes[pick], logs, counts)
            gain = pair + rows.class_entropy - triple - relevance[pick]
            merits[column] = min(merits[column], gain)
            if 2 * pair - alone[column] - alone[pick] < NOISE:
                is_copy[column] = 1
            n_met[column] += 1
        # Twice the reach of a tie, so that rounding here cannot matter.
        bar = max(bar, merits[column] - 2 * NOISE * max(1.0, abs(merits[column])))
    return True


@helper
def _find_homes(rows: _Rows, column: int, pick: int, homes: np.ndarray) -> None:
    """Each row's cell. Apart from the counting, this is vectorised."""
    own, other, classes = rows.cells[column], rows.cells[pick], rows.classes
    size, n_classes = rows.sizes[column], rows.n_classes
    for row in range(len(homes)):
        homes[row] = (other[row] * size + own[row]) * n_classes + classes[row]


@helper
def _entropies(
    rows: _Rows, n_pairs: int, logs: np.ndarray | None, counts: np.ndarray
) -> tuple[float, float]:
    """Of a column with a pick, and of both with the class. It zeroes `counts`."""
    pair = triple = 0.0
    for first in range(0, n_pairs * rows.n_classes, rows.n_classes):
        size = 0
        for cell in range(first, first + rows.n_classes):
            size += counts[cell]
            triple += times_log(counts[cell], logs)
            counts[cell] = 0
        pair += times_log(size, logs)
    most = np.log2(rows.total)
    return most - pair / rows.total, most - triple / rows.total
