"""The entropies of pairs of binned columns, from which the redundancy rankers work."""

import math
from typing import Any

import numpy as np
from scipy.special import xlogy

from skfrank._runtime.jit import as_kernel_array, lean_kernel
from skfrank._runtime.threads import run_chunks
from skfrank._scores.binning.bins import find_bins
from skfrank._scores.binning.sorting import SortedBlock, for_sorted_blocks
from skfrank._scores.weights import class_totals, count_logs, in_safe_range, times_log
from skfrank._table import ClassTarget, Table

_CHUNK_CELLS = 4_000_000
_FEW_BINS = 100  # for which trying every edge, on many rows at once, beats a bisection
_TILE = 2048  # rows that stay in the fastest cache


class BinnedColumns:
    """A dense table's columns as bin codes, and the entropies of pairs, in bits."""

    def __init__(
        self,
        table: Table,
        target: ClassTarget,
        weights: np.ndarray | None,
        bins: int,
        n_jobs: int | None,
    ) -> None:
        weights = in_safe_range(weights)
        self.codes = np.empty(table.values.shape, np.int32)
        self.logs, self.n_jobs = count_logs(table.n_rows, weights), n_jobs
        n_categories = table.n_categories

        def visit(block: SortedBlock, columns: slice) -> None:
            opens = find_bins(block, n_categories[columns], target.n_classes, bins, self.logs)
            firsts = np.flatnonzero(opens)
            bounds = as_kernel_array(firsts.searchsorted(block.starts), np.int64)
            _assign_bins(table.values[columns], block.values[firsts], bounds, self.codes[columns])

        for_sorted_blocks(table, target, weights, visit, n_jobs)
        self.sizes = as_kernel_array(self.codes.max(axis=1) + 1, np.int64)
        if weights is not None:
            # Entropies round least where the weights add up to about 1. A power of two is exact.
            weights = np.ldexp(weights, -math.frexp(weights.sum())[1])
        totals = class_totals(target, weights)
        self.weights, self.total = weights, float(totals.sum())
        self.class_entropy = self._entropy((xlogy(totals, totals) / math.log(2)).sum())

    def _entropy(self, log_sums: Any) -> Any:
        """From the sum, over a table's cells, of count * log2(count)."""
        return math.log2(self.total) - log_sums / self.total

    def entropies(self, columns: np.ndarray, partner: np.ndarray) -> np.ndarray:
        """The joint entropy of `partner`, any codes, with each of `columns`."""
        order = as_kernel_array(partner.argsort(), np.int64)
        rising, compact = partner[order], np.zeros(len(order), np.int32)
        compact[order[1:]] = (rising[1:] != rising[:-1]).cumsum()
        given = self.codes, self.sizes, compact, order, self.weights, self.logs
        sums = np.empty(len(columns))

        def work(start: int, stop: int) -> None:
            counts = np.zeros(max(len(order), 4096), np.int32 if self.weights is None else float)
            _sum_logs(*given, columns[start:stop], counts, sums[start:stop])

        run_chunks(work, len(columns), _CHUNK_CELLS / len(order), self.n_jobs, label="Counting")
        return self._entropy(sums)


@lean_kernel
def _assign_bins(
    values: np.ndarray, edges: np.ndarray, bounds: np.ndarray, codes: np.ndarray
) -> None:
    """Fill `codes` (int32, columns x rows) with each cell's bin; missing values come last.

    `edges[bounds[column]:bounds[column + 1]]` are the lowest values of a column's bins.
    """
    for column in range(len(values)):
        lowest = edges[bounds[column] : bounds[column + 1]]
        for first in range(0, values.shape[1], _TILE):
            cells, homes = values[column, first : first + _TILE], codes[column, first:]
            for row in range(len(cells)):
                homes[row] = len(lowest) if math.isnan(cells[row]) else 0
            if len(lowest) <= _FEW_BINS:
                for edge in lowest[1:]:
                    for row in range(len(cells)):
                        homes[row] += cells[row] >= edge
                continue
            for row in range(len(cells)):
                left = len(lowest)
                while left > 1:
                    half = left >> 1
                    if homes[row] < len(lowest) and lowest[homes[row] + half] <= cells[row]:
                        homes[row] += half
                    left -= half


@lean_kernel
def _sum_logs(
    codes: np.ndarray,
    sizes: np.ndarray,
    partner: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray | None,
    logs: np.ndarray | None,
    columns: np.ndarray,
    counts: np.ndarray,
    sums: np.ndarray,
) -> None:
    """For each of `columns`, sum count * log2(count) over its table with `partner`, into `sums`.

    `codes` (int32, columns x rows) are the cells' bins, and each column's stay below its `sizes`.
    `partner` (int32, rows) leaves no code unused, and `order` (int64) sorts it.
    `counts` is zeroed scratch of at least `rows`: int32, or with `weights` float64.
    """
    n_rows = len(partner)
    partner_size = partner[order[n_rows - 1]] + 1
    for index in range(len(columns)):
        column, size, mixed = codes[columns[index]], sizes[columns[index]], 0.0
        if size * partner_size <= len(counts):
            for row in range(n_rows):
                # An unsigned index spares the check for a negative one.
                counts[np.uint64(partner[row] * size + column[row])] += (
                    1 if weights is None else weights[row]
                )
            for cell in range(size * partner_size):
                mixed += times_log(counts[cell], logs)
                counts[cell] = 0
        else:  # too many cells for a table: count within one value of the partner at a time
            first = 0
            for place in range(n_rows):
                counts[column[order[place]]] += 1 if weights is None else weights[order[place]]
                if place + 1 == n_rows or partner[order[place + 1]] != partner[order[place]]:
                    for member in range(first, place + 1):
                        mixed += times_log(counts[column[order[member]]], logs)
                        counts[column[order[member]]] = 0
                    first = place + 1
        sums[index] = mixed
