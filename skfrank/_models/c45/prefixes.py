"""Predictions for every prefix of the columns, on a test set or leaving one row out."""

import math
from collections.abc import Iterator
from itertools import islice
from time import perf_counter

import numpy as np

from skfrank._models.base import Predictions
from skfrank._models.c45.forest import Forest, Options, SortedTable, Work, finish, whole_forest
from skfrank._models.c45.records import NOTHING
from skfrank._models.c45.tree import first_best, predict
from skfrank._runtime.progress import track_progress
from skfrank._runtime.threads import count_threads, run_chunks
from skfrank._table import ClassTarget, Table

# Rows that are held out together share more work, and take more memory.
BLOCK_ROWS = 4096
_FIXED_ROWS = 256
_BLOCK_PIECES = 100_000
_BLOCK_VOTES = 10_000_000
_BLOCK_PAIRS = 100_000_000  # held-out rows x rows; at worst, one step that cannot be paused
_USUAL_PIECES = 100  # trees that one row sees, however many prefixes there are
_PILOT_CELLS = 500_000
_TURN_SECONDS = 0.3
_LABEL = "C4.5 under leave-one-out"


def settled(found: Predictions) -> Predictions:
    """Drop the last bits: they can follow the order of sums, and would move a ROC AUC."""
    shares = found.proba
    shares += 1024.0  # leaves multiples of 2^-42
    shares -= 1024.0
    return found


def predict_split(
    train: Table,
    target: ClassTarget,
    test: Table,
    prefixes: np.ndarray,
    proba: bool,
    n_jobs: int | None,
    *,
    options: Options,
) -> Predictions:
    """Predict `test` once for each different tree that the prefixes give."""
    found = Predictions.empty(len(prefixes), test.n_rows, target.n_classes, proba)
    forest = whole_forest(train, target, options, prefixes)
    _, lengths, trees = finish(forest.grow(np.array([NOTHING])))
    for stop, length, tree in zip(lengths.cumsum(), lengths, trees, strict=True):
        first = stop - length
        shares = found.proba[first] if proba else None
        described = finish(forest.describe(tree))
        predict(described, test.values, target.n_classes, found.codes[first], shares)
        found.codes[first + 1 : stop] = found.codes[first]
        if proba:
            found.proba[first + 1 : stop] = shares
    return settled(found)


def predict_held_out(
    table: Table,
    target: ClassTarget,
    rows: np.ndarray,
    prefixes: np.ndarray,
    proba: bool,
    n_jobs: int | None,
    *,
    options: Options,
) -> Predictions:
    """Predict each of `rows` from all the others, a block of rows at a time."""
    found = Predictions.empty(len(prefixes), len(rows), target.n_classes, proba)
    threads = count_threads(n_jobs)
    if not len(rows):
        return found
    ordered = SortedTable.of(table, target)
    usual_scales = ordered.scales(False, False)
    alone = _rescaling_rows(ordered, usual_scales)[rows]

    def hold_out(places: np.ndarray) -> Work[None]:
        held, scales = rows[places], usual_scales
        if alone[places[0]]:
            at = ordered.positions[:, held[0]]
            scales = ordered.scales(at == 0, at == ordered.n_known - 1)
        forest = Forest(ordered, options, prefixes, scales, table.n_rows - 1)
        slots, lengths, trees = yield from forest.grow(held)
        votes = yield from forest.predict(held[slots], trees)
        which = np.repeat(np.arange(len(votes), dtype=np.int32), lengths).reshape(len(held), -1).T
        found.codes[:, places] = first_best(votes).astype(np.int32)[which]
        if proba:
            for prefix, chosen in enumerate(which):
                found.proba[prefix, places] = votes[chosen]

    # Rows of one class tend to change the tree in the same ways.
    together = np.flatnonzero(~alone)
    together = together[np.argsort(target.codes[rows[together]], kind="stable")]
    pieces = min(len(prefixes), _USUAL_PIECES)
    size = min(BLOCK_ROWS, _BLOCK_PIECES // pieces, _BLOCK_VOTES // (pieces * target.n_classes))
    size = min(size, _BLOCK_PAIRS // table.n_rows)
    multiple = threads
    if proba and (ordered.n_known < table.n_rows).any():
        # The last bit of a sum of fractions can depend on the block, so n_jobs must not shape it.
        size, multiple = min(size, _FIXED_ROWS), 1
    n_blocks = multiple * math.ceil(len(together) / (multiple * max(1, size)))
    blocks = [block for block in np.array_split(together, max(1, n_blocks)) if len(block)]
    if table.values.size >= _PILOT_CELLS and blocks and (pilot := len(blocks[0]) // 32):
        blocks[:1] = blocks[0][:pilot], blocks[0][pilot:]  # so that a time estimate comes early
    blocks += list(np.flatnonzero(alone)[:, None])
    # With sharing, a block's time grows about as the root of its rows.
    _run_in_turns(map(hold_out, blocks), [len(block) ** 0.55 for block in blocks], threads)
    return settled(found)


def _rescaling_rows(table: SortedTable, scales: np.ndarray) -> np.ndarray:
    """bool, (rows,): the rows without which a column in tiny units has other tolerances.

    They change the rules for every node, so they can share no work with other rows.
    """
    rescales = np.zeros(table.values.shape[1], bool)
    for lowest, end in ((True, np.zeros_like(table.n_known)), (False, table.n_known - 1)):
        without = table.scales(lowest, not lowest)
        for column in np.flatnonzero((without != scales) & (without > 0)):
            rescales |= table.positions[column] == end[column]
    return rescales


def _run_in_turns(works: Iterator[Work[None]], weights: list[float], threads: int) -> None:
    """Run `threads` works at a time, in turns short enough for Ctrl-C to land between them."""
    running: list[Work[None]] = []
    ended: list[Work[None]] = []

    def take_turn(index: int, _: int) -> None:
        deadline = perf_counter() + _TURN_SECONDS
        if not any(perf_counter() > deadline for _ in running[index]):
            ended.append(running[index])

    with track_progress(weights, _LABEL) as progress:
        while running := [*running, *islice(works, threads - len(running))]:
            run_chunks(take_turn, len(running), 1, threads, label=_LABEL)
            while ended:
                running.remove(ended.pop())
                progress.step()
