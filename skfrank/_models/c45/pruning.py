"""Collapsing and pruning a node whose children have been pruned."""

from typing import Any

import numpy as np

from skfrank._models.c45.nodes import ask, start_child
from skfrank._models.c45.records import (
    ADOPT,
    CLOSE,
    COLLAPSE_SLACK,
    DECIDE,
    ESTIMATE,
    GROW,
    LEAF,
    NOTHING,
    PREDICT,
    PRUNE_AGAIN,
    PRUNE_SLACK,
    TOLERANCE,
)
from skfrank._runtime.jit import helper

Array = np.ndarray


@helper
def weigh_subtrees(state: Any, frame: Any, child: Any, pieces: Array, cells: Array) -> None:
    """Collapse what saves no training error, and ask how the heaviest child would do here.

    Under PREDICT, ask instead for this node's own vote on the rows whose branch is empty.
    """
    start_child(frame, child)
    if frame.task != PREDICT:
        child.task, child.superset = ESTIMATE, True
    for index in range(frame.begin, frame.end, 2):
        piece = pieces[index]
        piece.link = NOTHING
        if piece.column < 0:
            continue
        if frame.task == GROW and piece.errors >= piece.leaf_errors - COLLAPSE_SLACK:
            piece.column, piece.estimate = NOTHING, piece.leaf_estimate
        elif piece.stranded if frame.task == PREDICT else state.prune and piece.heavy_tree != LEAF:
            ask(child, piece, np.int64(piece.heavy_tree), piece.weight, pieces, cells)
    frame.step = CLOSE if frame.task == PREDICT else DECIDE


@helper
def decide_pruning(state: Any, frame: Any, child: Any, pieces: Array, cells: Array) -> None:
    """Make each piece a leaf, keep its split, or have its heaviest child pruned in its place."""
    slack = PRUNE_SLACK + TOLERANCE
    for index in range(frame.begin, frame.end, 2):
        piece = pieces[index]
        if piece.column < 0:
            continue
        leaf = piece.leaf_estimate
        branch = pieces[piece.link].estimate if piece.link >= 0 else leaf
        if state.prune and leaf < piece.estimate + slack and leaf < branch + slack:
            piece.column, piece.tree, piece.estimate = NOTHING, LEAF, leaf
        elif not (state.prune and branch < piece.estimate + slack):
            cell = cells[state.n_cells]
            cell.column, cell.last_left, cell.next = piece.column, piece.last_left, piece.subtrees
            cell.total, cell.estimate = piece.total, piece.estimate
            piece.column, piece.tree = NOTHING, state.n_cells
            state.n_cells += 1
    # Only now, since new questions overwrite the answers read above.
    start_child(frame, child)
    child.task, child.superset = PRUNE_AGAIN, True
    for index in range(frame.begin, frame.end, 2):
        piece = pieces[index]
        if piece.column >= 0:
            ask(child, piece, np.int64(piece.heavy_tree), piece.weight, pieces, cells)
    frame.step = ADOPT


@helper
def adopt_subtrees(frame: Any, pieces: Array) -> None:
    """Put the raised subtrees in place, and join neighbouring pieces that came out alike."""
    for question in range(frame.begin, frame.asked, 2):
        index, last = question, NOTHING
        while index >= 0:
            piece = pieces[index]
            if piece.column >= 0:
                piece.tree, piece.estimate = pieces[piece.link].tree, pieces[piece.link].estimate
            if (
                last >= 0
                and pieces[last].tree == piece.tree
                and pieces[last].errors == piece.errors
            ):
                pieces[last].stop, pieces[last].next = piece.stop, piece.next
                piece.stop = piece.first
            else:
                last = index
            index = piece.next
    frame.step = CLOSE
