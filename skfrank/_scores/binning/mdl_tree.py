"""The MDL rule for a column from which it peels one short bin after another.

A row counter with the classes in runs is such a column. Reading the whole range for each cut would
take time in the square of the rows, so stretches that cannot hold a better cut are skipped whole.

The gain of a cut, times the rows, is at most chi-squared / ln 2 of its two sides. That grows with
how far the left side's classes stray from their shares of the range. Each node of a binary tree
over the entries knows how far they can stray inside it.
"""

import math
from typing import NamedTuple

import numpy as np

from skfrank._base import NOISE
from skfrank._runtime.jit import helper, lean_kernel
from skfrank._scores.binning.mdl import Scratch, is_accepted, scan
from skfrank._scores.binning.sorting import SortedBlock
from skfrank._scores.weights import times_log

LEAF_ENTRIES = 32
_TURN_ENTRIES = 20_000_000  # in the ranges that one call cuts, so that Ctrl-C lands


class _Tree(NamedTuple):
    """Node 1 is the root, and node i has the children 2i and 2i + 1. The leaves come last."""

    counts: np.ndarray  # (nodes, classes), like the entries' weights
    # float64, the same shape: from a node's start up to any of its entries, a class has its share
    # of the node's rows, give or take this many.
    slack: np.ndarray
    leaf_entries: int
    cuts_before: np.ndarray  # int64, (entries,): how many possible cuts lie up to each


def cut_long_column(
    block: SortedBlock,
    start: int,
    stop: int,
    n_classes: int,
    logs: np.ndarray | None,
    opens: np.ndarray,
) -> None:
    """Mark in `opens` every cut among one column's known values, from `start` to `stop`."""
    span = slice(start, stop)
    column = SortedBlock(block.values[span], block.classes[span], block.weights[span], block.starts)
    tree = _grow(column, n_classes)
    left, right = np.zeros((2, n_classes), column.weights.dtype)
    scratch = Scratch(left, right, np.full(stop - start + 2, stop - start, np.int64))
    first, depth = 0, 1
    while depth:
        first, depth = _cut(column, tree, logs, scratch, first, depth, opens[span])


def _grow(column: SortedBlock, n_classes: int) -> _Tree:
    size, leaf_entries = len(column.values), max(LEAF_ENTRIES, n_classes)
    n_leaves = 1 << ((size - 1) // leaf_entries).bit_length()
    cells = np.arange(size) // leaf_entries * n_classes + column.classes
    counts, slack = np.zeros((2, 2 * n_leaves, n_classes))
    counts[n_leaves:] = np.bincount(cells, column.weights, n_leaves * n_classes).reshape(
        n_leaves, -1
    )
    slack[n_leaves:] = counts[n_leaves:] * (1 - _shares(counts[n_leaves:]))
    while n_leaves := n_leaves // 2:
        parents = np.arange(n_leaves, 2 * n_leaves)
        lefts, rights = 2 * parents, 2 * parents + 1
        counts[parents] = counts[lefts] + counts[rights]
        fair = counts[lefts].sum(axis=1, keepdims=True) * _shares(counts[parents])
        slack[parents] = np.maximum(slack[lefts], slack[rights]) + np.abs(counts[lefts] - fair)
    cuts_before = np.append(0, np.cumsum(column.values[:-1] < column.values[1:], dtype=np.int64))
    return _Tree(counts.astype(column.weights.dtype), slack, leaf_entries, cuts_before)


def _shares(counts: np.ndarray) -> np.ndarray:
    sizes = counts.sum(axis=1, keepdims=True)
    return np.asarray(counts / np.where(sizes > 0, sizes, 1))


@lean_kernel
def _cut(
    column: SortedBlock,
    tree: _Tree,
    logs: np.ndarray | None,
    scratch: Scratch,
    start: int,
    depth: int,
    opens: np.ndarray,
) -> tuple[int, int]:
    """Go on with the ranges on the stack for a while. Returns `start` and `depth` as they are."""
    left, right, stack = scratch
    allowed = _TURN_ENTRIES
    while depth and allowed > 0:
        stop = stack[depth - 1]
        allowed -= stop - start
        _tally(column, tree, start, stop, right)
        cut = _best_cut(column, tree, start, stop, logs, left, right)
        _tally(column, tree, start, cut, left)
        _tally(column, tree, cut, stop, right)
        if is_accepted(left, right, tree.cuts_before[stop - 1] - tree.cuts_before[start], logs):
            opens[cut] = True
            stack[depth] = cut
            depth += 1
        else:
            depth -= 1
            start = stop
    return start, depth


@helper
def _largest_node(tree: _Tree, start: int, stop: int) -> tuple[int, int]:
    """The one that begins at `start` and ends by `stop`, and its entries; or 0 if there is none."""
    node, size = len(tree.counts) // 2 + start // tree.leaf_entries, tree.leaf_entries
    if start % size or start + size > stop:
        return 0, min(size - start % size, stop - start)
    while node % 2 == 0 and start + 2 * size <= stop:
        node, size = node // 2, 2 * size
    return node, size


@helper
def _tally(column: SortedBlock, tree: _Tree, start: int, stop: int, counts: np.ndarray) -> None:
    for label in range(len(counts)):
        counts[label] = 0
    while start < stop:
        node, size = _largest_node(tree, start, stop)
        if node:
            for label in range(len(counts)):
                counts[label] += tree.counts[node, label]
        else:
            for entry in range(start, start + size):
                counts[column.classes[entry]] += column.weights[entry]
        start += size


@helper
def _best_cut(
    column: SortedBlock,
    tree: _Tree,
    start: int,
    stop: int,
    logs: np.ndarray | None,
    left: np.ndarray,
    whole: np.ndarray,
) -> int:
    """What `scan` would find in the whole range."""
    total, entropy = 0, 0.0
    for label in range(len(left)):
        left[label] = 0
        total += whole[label]
        entropy -= times_log(whole[label], logs)
    entropy += times_log(total, logs)
    best, cut, place = np.inf, start, start
    while place < stop - 1 and entropy > 0:
        node, size = _largest_node(tree, place, stop - 1)
        while node and not _most_gain(tree, node, left, whole) < entropy - best + NOISE * total / 2:
            node, size = (2 * node, size // 2) if size > tree.leaf_entries else (0, size)
        if node:
            for label in range(len(left)):
                left[label] += tree.counts[node, label]
        else:
            best, cut, _ = scan(column, place, place + size, logs, left, whole, best, cut)
        place += size
    return cut


@helper
def _most_gain(tree: _Tree, node: int, left: np.ndarray, whole: np.ndarray) -> float:
    """No cut inside `node` gains more than this, where `left` is the tally before the node."""
    total = before = inside = squares = 0.0
    for label in range(len(left)):
        total += whole[label]
        before += left[label]
        inside += tree.counts[node, label]
    after = before + inside
    for label in range(len(left)):
        if whole[label] > 0:
            share = whole[label] / total
            at_start = left[label] - before * share
            at_end = left[label] + tree.counts[node, label] - after * share
            squares += (max(abs(at_start), abs(at_end)) + tree.slack[node, label]) ** 2 / share
    balance = min(before * (total - before), after * (total - after))
    return squares * total / balance / math.log(2) if balance > 0 else np.inf
