"""CFS and FCBF: sets of columns that say much of the class, and little of each other."""

import numpy as np
from scipy.special import xlogy

from skfrank._base import NOISE
from skfrank._scores.binning.bins import MDL
from skfrank._scores.ordering import best_first
from skfrank._scores.redundancy.entropies import BinnedColumns
from skfrank._scores.weights import in_safe_range
from skfrank._table import Dataset

N_OPEN, PATIENCE, LEAST_GAIN = 5, 5, 1e-5  # of CFS's search
_BLOCK_CELLS = 2_000_000


class Uncertainties:
    """Symmetrical uncertainty (SU) between columns that the MDL rule has cut.

    A column's pairs are measured when they are first asked for.
    """

    def __init__(self, data: Dataset, method: str, n_jobs: int | None) -> None:
        table, self._weights = data.table.dense(method), in_safe_range(data.weights)
        codes = BinnedColumns(table, data.classes, data.weights, MDL, n_jobs).codes
        self._codes = np.where(np.isnan(table.values), 0, codes + 1)  # 0 is a missing value
        self._sizes = self._codes.max(axis=1) + 1
        self._known: dict[int, np.ndarray] = {}
        self.with_class = self._against(data.classes.codes + 1, np.arange(table.n_columns))

    def with_column(self, column: int) -> np.ndarray:
        if column not in self._known:
            # A column with one value shares nothing, and on a wide table most have only one.
            others = np.flatnonzero((self._sizes > 2) & (np.arange(len(self._sizes)) != column))
            self._known[column] = self._against(self._codes[column], others)
        return self._known[column]

    def _against(self, partner: np.ndarray, columns: np.ndarray) -> np.ndarray:
        found, width = np.zeros(len(self._sizes)), int(partner.max()) + 1
        for size in np.unique(self._sizes[columns]).tolist():
            alike = columns[self._sizes[columns] == size]
            step = max(1, _BLOCK_CELLS // max(len(partner), size * width))
            for block in np.split(alike, range(step, len(alike), step)):
                cells = (
                    np.arange(len(block))[:, None] * size + self._codes[block]
                ) * width + partner
                weights = None if self._weights is None else np.tile(self._weights, len(block))
                counts = np.bincount(cells.ravel(), weights, len(block) * size * width)
                found[block] = _uncertainty(_spread(counts.reshape(len(block), size, width)))
        return found


def _spread(counts: np.ndarray) -> np.ndarray:
    """Spread the missing values, which are each table's first row and column, over the rest."""

    def shares(values: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
        return np.asarray(values / np.maximum(values.sum(axes, keepdims=True), 1e-300))

    known = counts[:, 1:, 1:]
    return np.asarray(
        known
        + shares(counts[:, 1:].sum(axis=2, keepdims=True), (1,)) * counts[:, :1, 1:]
        + shares(counts[:, :, 1:].sum(axis=1, keepdims=True), (2,)) * counts[:, 1:, :1]
        + shares(known, (1, 2)) * counts[:, :1, :1]
    )


def _uncertainty(tables: np.ndarray) -> np.ndarray:
    tables = tables / np.maximum(tables.sum(axis=(1, 2), keepdims=True), 1e-300)
    margins = tables.sum(axis=2), tables.sum(axis=1)
    apart = -sum(xlogy(margin, margin).sum(axis=1) for margin in margins)
    shared = apart + xlogy(tables, tables).sum(axis=(1, 2))
    return np.where(shared > 1e-12, 2 * shared / np.maximum(apart, 1e-300), 0.0)


def _overlaps(found: Uncertainties, column: int) -> np.ndarray:
    """CFS counts an SU of 0 between two columns as 1."""
    pairs = found.with_column(column)
    return np.where(pairs > 0, pairs, 1.0)


def search_cfs(found: Uncertainties, start: list[int]) -> list[int]:
    """Forward and best first, from the columns that must stay (Hall 1999)."""
    relevance = found.with_class

    def merits_beside(members: frozenset[int]) -> tuple[float, np.ndarray]:
        """A set's own merit, and that with each other column."""
        own = sorted(members)
        overlaps = sum((_overlaps(found, column) for column in own), np.zeros(len(relevance)))
        # Each member's overlap with itself is 1, so this is k + twice the pairs.
        top, bottom = relevance[own].sum(), overlaps[own].sum()
        merits = (top + relevance) / np.sqrt(bottom + 1 + 2 * overlaps)
        merits[own] = -np.inf
        return (top / np.sqrt(bottom) if own else 0.0), merits

    best = frozenset(start)
    best_merit, n_idle = merits_beside(best)[0], 0
    open_sets = [(best_merit, best)]
    while open_sets and n_idle < PATIENCE:
        _, parent = open_sets.pop(0)
        merits, n_idle = merits_beside(parent)[1], n_idle + 1
        for column in np.flatnonzero(merits > best_merit + LEAST_GAIN).tolist():
            if merits[column] > best_merit + LEAST_GAIN:
                best, best_merit, n_idle = parent | {column}, merits[column], 0
        leading = np.argsort(-merits, kind="stable")[:N_OPEN].tolist()
        open_sets += [(merits[each], parent | {each}) for each in leading if each not in parent]
        open_sets = sorted(open_sets, key=lambda each: -each[0])[:N_OPEN]
    return sorted(best)


def with_locally_predictive(found: Uncertainties, chosen: list[int]) -> list[int]:
    """Add each column that says more of the class than it shares with any chosen one."""
    chosen, most = list(chosen), np.zeros(len(found.with_class))
    for column in chosen:
        most = np.maximum(most, _overlaps(found, column))
    for column in best_first(found.with_class).tolist():
        own = found.with_class[column]
        if own > 0 and column not in chosen and most[column] <= own * (1 + NOISE):
            chosen.append(column)
            most = np.maximum(most, _overlaps(found, column))
    return sorted(chosen)


def filter_fcbf(found: Uncertainties, threshold: float, start: list[int]) -> list[int]:
    """Drop a column that shares as much with a kept one as with the class (Yu and Liu 2003)."""
    chosen, most = list(start), np.zeros(len(found.with_class))
    for column in chosen:
        most = np.maximum(most, found.with_column(column))
    for column in best_first(found.with_class).tolist():
        own = found.with_class[column]
        if own > max(threshold, 0) and column not in chosen and most[column] < own * (1 - NOISE):
            chosen.append(column)
            most = np.maximum(most, found.with_column(column))
    return sorted(chosen)
