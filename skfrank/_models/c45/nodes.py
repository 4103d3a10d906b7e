"""Opening a node, and passing questions from it to a child."""

import math
from typing import Any

import numpy as np

from skfrank._models.c45.records import (
    CLOSE,
    GROUP,
    GROW,
    LEAF,
    NOTHING,
    OPEN,
    PREDICT,
    QUEUE,
    SCAN,
    TOLERANCE,
    Index,
)
from skfrank._runtime.jit import helper

Array = np.ndarray

_SAME_WEIGHT = 1e-9


@helper
def _estimate(state: Any, total: float, errors: float) -> float:
    """The errors expected of a leaf that has this weight and these training errors."""
    if total < TOLERANCE:
        return 0.0
    counted = errors if errors > 1.0 else 1.0
    bound = total if total > counted else counted
    if counted + 0.5 < total:
        rate, square = (counted + 0.5) / total, state.deviate * state.deviate / total
        spread = math.sqrt(square * (rate - rate * rate + square / 4))
        bound = total * (rate + square / 2 + spread) / (1 + square)
    if errors >= 1.0:
        return bound
    flawless = -total * math.expm1(state.log_confidence / total)
    return flawless + errors * (bound - flawless)


@helper
def open_node(
    state: Any,
    frame: Any,
    members: Array,
    tallies: Array,
    pieces: Array,
    cells: Array,
    searches: Array,
) -> None:
    """Answer every question with a leaf, and note the ones that may get more than that."""
    for index in range(state.n_present):
        tallies[tallies[index].present].total = 0.0
    n_present = 0
    for index in range(frame.start, frame.stop):
        member = members[index]
        tally = tallies[member.label]
        tallies[n_present].present = member.label
        n_present += tally.total == 0.0
        tally.total += member.weight
    state.n_present = n_present
    total = most = second = 0.0
    for index in range(n_present):
        weight = tallies[tallies[index].present].total
        total += weight
        if weight > second:
            most, second = (weight, most) if weight > most else (most, weight)

    frame.asked, frame.column, frame.prefix = frame.end, 0, 0
    state.n_searches = state.n_contenders = 0
    rest = errors = estimate = -1.0
    for index in range(frame.begin, frame.end, 2):
        piece = pieces[index]
        correct = most - piece.weight if tallies[piece.label].total == most else most
        piece.total = total - piece.weight
        piece.leaf_errors = piece.total - (correct if correct > second else second)
        if piece.total != rest or piece.leaf_errors != errors:
            rest, errors = piece.total, piece.leaf_errors
            estimate = _estimate(state, rest, errors)
        piece.errors, piece.estimate, piece.leaf_estimate = errors, estimate, estimate
        piece.column = piece.next = NOTHING
        if piece.tree != LEAF:
            cell = cells[piece.tree]
            if frame.superset and rest - cell.total < _SAME_WEIGHT:
                piece.estimate = cell.estimate  # no new row has come this far
            else:
                piece.column, piece.last_left = cell.column, cell.last_left
        elif frame.task == GROW and errors >= TOLERANCE and rest >= 2 * state.min_leaf - TOLERANCE:
            search = searches[state.n_searches]
            search.row, search.label, search.weight = piece.row, piece.label, piece.weight
            search.total, search.first, search.stop = rest, piece.first, piece.stop
            search.piece, search.contenders = index, NOTHING
            search.gain_sum, search.n_gains, search.changed = 0.0, 0, 0
            state.n_searches += 1
    frame.step = SCAN if state.n_searches else QUEUE


@helper
def describe_node(
    state: Any, frame: Any, parent: Any, piece: Any, tallies: Array, notes: Array
) -> None:
    """Write a note for each class in a node that has just been opened."""
    frame.node = state.n_nodes
    state.n_nodes += 1
    for index in range(state.n_present):
        note, label = notes[state.n_notes], tallies[index].present
        note.node, note.parent, note.branch = frame.node, parent.node, parent.branch
        note.column, note.last_left = piece.column, piece.last_left
        note.label, note.weight = label, tallies[label].total
        state.n_notes += 1


@helper
def queue_splits(
    state: Any,
    frame: Any,
    columns: Array,
    positions: Array,
    values: Array,
    tallies: Array,
    pieces: Array,
    votes: Array,
) -> None:
    """List the pieces that split the node, in the order of their questions."""
    frame.waiting = last = NOTHING
    for question in range(frame.begin, frame.asked, 2):
        index = question
        while index >= 0:
            piece = pieces[index]
            column = piece.column
            if column >= 0:
                piece.errors = piece.estimate = piece.heavy_weight = 0.0
                piece.subtrees = piece.heavy_tree = LEAF
                piece.peer, piece.stranded = NOTHING, False
                if last < 0:
                    frame.waiting = index
                else:
                    pieces[last].peer = index
                last = index
            if frame.task == PREDICT:
                if column < 0:
                    for present in range(state.n_present if piece.total >= TOLERANCE else 0):
                        label = tallies[present].present
                        others = tallies[label].total - piece.weight * (label == piece.label)
                        votes[piece.slot, label] += piece.weight * others / piece.total
                elif not columns[column].categorical:
                    # A held-out row cannot lend its value to the threshold.
                    at = positions[column, piece.row]
                    if 0 <= at - piece.last_left <= 1:
                        excess = values[column, at] - values[column, at - 1]
                        space = values[column, at + 1] - values[column, at - 1]
                        left = excess < columns[column].tolerance and excess < space
                        piece.last_left = at if left else at - 1
            index = piece.next
    frame.step = GROUP if last >= 0 else CLOSE


@helper
def cut_piece(frame: Any, old: Any, prefix: Index, pieces: Array) -> None:
    """End a piece before `prefix`, and go on with a copy of it."""
    new = pieces[frame.end]  # numba would copy a whole record a byte at a time
    new.row, new.label, new.weight = old.row, old.label, old.weight
    new.first, new.stop, new.tree = prefix, old.stop, old.tree
    new.slot, new.next, new.peer = old.slot, old.next, old.peer
    new.link, new.column, new.last_left = old.link, old.column, old.last_left
    new.branch, new.subtrees, new.heavy_tree = old.branch, old.subtrees, old.heavy_tree
    new.heavy_weight, new.total, new.errors = old.heavy_weight, old.total, old.errors
    new.leaf_errors, new.leaf_estimate = old.leaf_errors, old.leaf_estimate
    new.estimate = old.estimate
    old.stop, old.next, old.peer = prefix, frame.end, frame.end
    frame.end += 2


@helper
def start_child(frame: Any, child: Any) -> None:
    """Make `child` a node with the same members as `frame`, and no question yet."""
    child.task, child.step, child.superset = frame.task, OPEN, frame.superset
    child.start, child.stop, child.free = frame.start, frame.stop, frame.free
    child.begin = child.end = frame.other
    child.other = frame.end


@helper
def ask(child: Any, piece: Any, tree: Index, weight: float, pieces: Array, cells: Array) -> None:
    """Put a piece's question to a child in which its held-out row has this `weight`."""
    if weight == 0.0:
        earlier = cells[tree].asked
        if child.begin <= earlier < child.end and not (earlier - child.begin) & 1:
            shared = pieces[earlier]
            if shared.row < 0 and shared.tree == tree:
                shared.first = piece.first if piece.first < shared.first else shared.first
                shared.stop = piece.stop if piece.stop > shared.stop else shared.stop
                piece.link = earlier
                return
        cells[tree].asked = child.end
    question = pieces[child.end]
    question.row = piece.row if weight > 0.0 else NOTHING
    question.label, question.weight, question.slot = piece.label, weight, piece.slot
    question.first, question.stop, question.tree = piece.first, piece.stop, tree
    piece.link = child.end
    child.end += 2
