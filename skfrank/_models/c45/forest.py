"""The Python side of the kernel: sorted columns in, memory that grows on demand, trees out."""

from __future__ import annotations

import math
from collections.abc import Generator
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple, TypeVar

import numpy as np

from skfrank._models.c45 import records
from skfrank._models.c45.tree import Tree, assemble
from skfrank._models.c45.walk import advance
from skfrank._runtime.jit import as_kernel_array
from skfrank._table import ClassTarget, Table

T = TypeVar("T")
# Work that pauses several times a second, so that Ctrl-C lands, and in the end returns a T.
Work = Generator[None, None, T]

BUDGET = 4_000_000  # rows visited between pauses
FIRST_SIZE = 256  # of the arrays that grow
_SORT_CELLS = 1_000_000
_GROWING = {
    records.FRAMES: ["frames"],
    records.MEMBERS: ["members"],
    records.PIECES: ["pieces", "searches"],
    records.CELLS: ["cells"],
    records.CONTENDERS: ["contenders"],
    records.NOTES: ["notes"],
}


class Options(NamedTuple):
    """The parameters of `C45Classifier` that shape a tree."""

    confidence: float
    min_samples_leaf: int
    prune: bool


def finish(work: Work[T]) -> T:
    """Run `work` to its end."""
    try:
        while True:
            next(work)
    except StopIteration as stop:
        return stop.value


@dataclass(frozen=True)
class SortedTable:
    """Training rows with every column sorted once. Threads share it and never write to it."""

    values: np.ndarray  # float64, (columns, rows): rising, missing values last
    positions: np.ndarray  # uint32, (columns, rows): each row's place in `values`
    n_known: np.ndarray  # int64, (columns,)
    n_categories: np.ndarray
    whole_bits: np.ndarray  # float64, (rows + 2,): i x log2(i)
    target: ClassTarget

    @classmethod
    def of(cls, table: Table, target: ClassTarget) -> SortedTable:
        values = np.empty((table.n_columns, table.n_rows))
        positions = np.empty(values.shape, np.uint32)
        places = np.arange(table.n_rows, dtype=np.uint32)
        step = max(1, _SORT_CELLS // table.n_rows)
        for start in range(0, table.n_columns, step):
            span = slice(start, start + step)
            order = np.argsort(table.values[span], axis=1)
            values[span] = np.take_along_axis(table.values[span], order, axis=1)
            np.put_along_axis(positions[span], order, places, axis=1)
        n_known = table.n_rows - np.isnan(values).sum(axis=1)
        whole = np.arange(table.n_rows + 2.0)
        whole_bits = whole * np.log2(np.maximum(whole, 1.0))
        return cls(values, positions, n_known, table.n_categories, whole_bits, target)

    def scales(
        self, without_lowest: np.ndarray | bool, without_highest: np.ndarray | bool
    ) -> np.ndarray:
        """What each column's tolerances are multiplied by; 0 if it is constant or empty."""
        last = self.values.shape[1] - 1
        every = np.arange(len(self.values))
        lowest = self.values[every, np.minimum(np.asarray(without_lowest, int), last)]
        highest = self.values[every, np.maximum(self.n_known - 1 - without_highest, 0)]
        with np.errstate(over="ignore"):
            scales = (highest - lowest) / records.SMALL_RANGE
        return np.where(scales > 0, np.minimum(scales, 1.0), 0.0)


class Forest:
    """The trees of one table, for some prefixes and some held-out rows.

    Parameters
    ----------
    scales : float64, (columns,)
        From `SortedTable.scales`, for the rows that are trained on.
    n_training : float
        How many those are, or what they weigh.
    weights : float64, (rows,), optional
        Above 0. No row may be held out of a weighted table.
    """

    def __init__(
        self,
        table: SortedTable,
        options: Options,
        prefixes: np.ndarray,
        scales: np.ndarray,
        n_training: float,
        weights: np.ndarray | None = None,
    ) -> None:
        self.table, self.prefixes = table, as_kernel_array(prefixes, np.int64)
        self.weights = 1.0 if weights is None else weights
        n_columns, n_rows = table.values.shape
        categorical = table.n_categories > 0
        many = records.MANY_CATEGORIES * n_training - records.TOLERANCE
        ordinary = ~categorical | (table.n_categories < many)
        first_ordinary = ordinary.argmax() if ordinary.any() else n_columns

        self.columns = np.zeros(n_columns, records.COLUMN)
        self.columns["gap"] = records.VALUE_GAP * scales
        self.columns["tolerance"] = np.maximum(records.TOLERANCE * scales, np.finfo(float).tiny)
        self.columns["n_known"] = table.n_known
        self.columns["categorical"] = categorical
        self.columns["averaged"] = ordinary | (np.arange(n_columns) < first_ordinary)

        self.states = np.zeros(1, records.STATE)
        self.states["min_leaf"] = min(options.min_samples_leaf, math.ceil(n_training) + 1)
        self.states["log_confidence"] = math.log(options.confidence)
        self.states["deviate"] = -NormalDist().inv_cdf(options.confidence)
        self.states["prune"] = options.prune
        self.states["n_declared"] = len(table.target.declared)
        self.states["first_ordinary"] = first_ordinary
        self.states["n_cells"] = 1

        self.words = np.zeros(n_rows // 32 + 1, records.WORD)
        self.entries = np.zeros(n_rows + 1, records.ENTRY)
        self.cuts = np.zeros(n_rows + 1, records.CUT)
        self.tallies = np.zeros(table.target.n_classes + 1, records.TALLY)
        self.frames = np.zeros(FIRST_SIZE, records.FRAME)
        self.members = np.zeros(2 * n_rows, records.MEMBER)
        self.pieces = np.zeros(FIRST_SIZE, records.PIECE)
        self.searches = np.zeros(FIRST_SIZE, records.SEARCH)
        self.cells = np.zeros(FIRST_SIZE, records.CELL)
        self.contenders = np.zeros(FIRST_SIZE, records.CONTENDER)
        self.notes = np.zeros(FIRST_SIZE, records.NOTE)
        self.votes = np.zeros((0, 0))
        self.cells["branch"][records.LEAF] = records.NOTHING  # ends the search of any list

    def grow(self, rows: np.ndarray) -> Work[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Grow and prune a tree without each of `rows` (NOTHING: with all) for each prefix.

        Returns three int arrays with an item for each stretch of prefixes that gives a row the
        same tree: the row's place in `rows`, the length of the stretch, and the tree. They are
        ordered by that place, then by prefix.
        """
        yield from self._run(records.GROW, rows, np.full(len(rows), records.LEAF))
        pieces = self.pieces[: self.frames["end"][0] : 2]
        slot, first, stop, tree = (pieces[name] for name in ("slot", "first", "stop", "tree"))
        order = np.lexsort((first, slot))
        order = order[stop[order] > first[order]]
        slot, first, tree = slot[order], first[order], tree[order]
        new = np.append(True, (slot[1:] != slot[:-1]) | (tree[1:] != tree[:-1]))
        starts = slot[new].astype(np.int64) * len(self.prefixes) + first[new]
        return slot[new], np.diff(starts, append=len(rows) * len(self.prefixes)), tree[new]

    def predict(self, rows: np.ndarray, trees: np.ndarray) -> Work[np.ndarray]:
        """float64, (rows, classes): each row's probabilities from a tree grown without it."""
        self.votes = np.zeros((len(rows), self.table.target.n_classes))
        yield from self._run(records.PREDICT, rows, trees)
        return self.votes

    def describe(self, tree: int) -> Work[Tree]:
        """A tree that was grown on all rows, with its thresholds and class weights."""
        self.states["n_notes"] = self.states["n_nodes"] = 0
        yield from self._run(records.DESCRIBE, np.array([records.NOTHING]), np.array([tree]))
        return assemble(self.notes[: self.states["n_notes"][0]], self.columns, self.table.values)

    def _run(self, task: int, rows: np.ndarray, trees: np.ndarray) -> Work[None]:
        """Put one question for each of `rows` to the root, and see them all answered."""
        table, codes = self.table, self.table.target.codes
        while len(self.pieces) < 2 * len(rows):
            self._enlarge(records.PIECES)
        questions = self.pieces[: 2 * len(rows) : 2]
        questions["row"], questions["label"], questions["weight"] = rows, codes[rows], rows >= 0
        questions["first"], questions["stop"] = 0, len(self.prefixes)
        questions["tree"], questions["slot"] = trees, np.arange(len(rows))
        members = self.members[: len(codes)]
        members["row"], members["label"] = np.arange(len(codes)), codes
        members["weight"] = self.weights
        root = self.frames[:1]
        root["task"] = task
        root["step"] = records.OPEN
        root["stop"] = len(codes)
        root["free"] = len(codes)
        root["end"], root["other"] = 2 * len(rows), 1
        self.states["depth"] = 0
        problem = records.Problem(
            self.columns, table.positions, table.values, table.whole_bits, self.prefixes
        )
        while outcome := advance(problem, self._memory(), BUDGET):
            if outcome == records.PAUSED:
                yield
            else:
                self._enlarge(outcome)

    def _memory(self) -> records.Memory:
        """The arrays as they are now: enlarging one replaces it."""
        return records.Memory(*(getattr(self, name) for name in records.Memory._fields))

    def _enlarge(self, which: int) -> None:
        for name in _GROWING[which]:
            old = getattr(self, name)
            new = np.zeros(4 * len(old), old.dtype)  # pages cost nothing until they are used
            new.view(np.uint8)[: old.nbytes] = old.view(np.uint8)  # far faster than by field
            setattr(self, name, new)


def whole_forest(
    table: Table,
    target: ClassTarget,
    options: Options,
    prefixes: np.ndarray,
    weights: np.ndarray | None = None,
) -> Forest:
    """A forest that trains on every row of `table`."""
    ordered = SortedTable.of(table, target)
    total = table.n_rows if weights is None else float(weights.sum())
    return Forest(ordered, options, prefixes, ordered.scales(False, False), total, weights)
