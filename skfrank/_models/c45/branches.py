"""Splitting a node, and gathering its children's answers.

Questions that split the node in the same way go down together. The branch that holds a
question's held-out row inherits the question. Every other branch is asked only about its rows
as they stand, and answers once for all.
"""

import math
from typing import Any

import numpy as np

from skfrank._models.c45.nodes import ask, cut_piece, start_child
from skfrank._models.c45.records import (
    ABSENT,
    CLOSE,
    ESTIMATE,
    GROUP,
    LEAF,
    MERGE,
    NOTHING,
    PREDICT,
    PRUNE_AGAIN,
    SEND,
    TOLERANCE,
    UNKNOWN,
    WEIGH,
)
from skfrank._runtime.jit import helper

Array = np.ndarray

_LEAST_WEIGHT = 1e-300  # a share must not round to 0: a node finds its classes by their weight


@helper
def group_pieces(
    frame: Any,
    about: Any,
    positions: Array,
    values: Array,
    members: Array,
    entries: Array,
    pieces: Array,
) -> None:
    """Take up the first waiting split, with every piece whose branches have the same rows.

    `entries` holds the members in the order of its column. Rows with a missing value are shared out
    by the branches' weights, so where there are any, pieces must also lose the same weight from the
    same branch.
    """
    frame.cursor = frame.known_stop = frame.start
    frame.known_weight = 0.0
    for index in range(frame.stop - frame.start):
        entry, member = entries[index], members[frame.start + index]
        member.row, member.label, member.weight = entry.row, entry.label, entry.weight
        member.position = entry.position
        if entry.position < about.n_known:
            frame.known_stop += 1
            frame.known_weight += entry.weight

    index = frame.active = frame.waiting
    frame.last_left = pieces[index].last_left
    frame.waiting = last_active = last_waiting = NOTHING
    while index >= 0:
        piece = pieces[index]
        joins = piece.column == frame.column and piece.last_left == frame.last_left
        if joins:
            piece.branch = ABSENT
            if piece.row >= 0:
                at = positions[frame.column, piece.row]
                if at >= about.n_known:
                    piece.branch = UNKNOWN
                elif about.categorical:
                    piece.branch = values[frame.column, at]
                else:
                    piece.branch = at > frame.last_left
            if frame.known_stop < frame.stop:
                branch = piece.branch if piece.branch >= 0 else ABSENT
                lost = piece.weight if piece.branch >= 0 else 0.0
                if last_active < 0:
                    frame.lost_branch, frame.lost_weight = branch, lost
                joins = branch == frame.lost_branch and lost == frame.lost_weight
        if joins:
            if last_active >= 0:
                pieces[last_active].peer = index
            last_active = index
        else:
            if last_waiting >= 0:
                pieces[last_waiting].peer = index
            else:
                frame.waiting = index
            last_waiting = index
        index = piece.peer
        piece.peer = NOTHING
    frame.step = SEND


@helper
def send_branch(
    frame: Any,
    child: Any,
    about: Any,
    values: Array,
    members: Array,
    pieces: Array,
    cells: Array,
) -> None:
    """Make `child` the next branch that has rows, and put the active pieces' questions to it."""
    column, start = frame.column, frame.cursor
    at = members[start].position
    value = values[column, at]
    frame.branch = np.int64(value) if about.categorical else np.int64(at > frame.last_left)
    if not about.categorical:
        value = math.inf if frame.branch else values[column, frame.last_left]
    stop, weight = start, 0.0  # the branch ends with the last member at or below `value`
    while stop < frame.known_stop and values[column, members[stop].position] <= value:
        weight += members[stop].weight
        stop += 1
    start_child(frame, child)
    frame.cursor, child.start, child.stop = stop, start, stop

    share = 0.0
    if frame.known_stop < frame.stop:
        lost = frame.lost_weight if frame.branch == frame.lost_branch else 0.0
        share = (weight - lost) / (frame.known_weight - frame.lost_weight)
        share = share if share > TOLERANCE else 0.0
        child.superset = False
        if share > 0.0:
            # The branch's own members, then a share of each one with a missing value.
            child.start = free = frame.free
            index = start
            while index < frame.stop:
                old, new = members[index], members[free]
                new.row, new.label = old.row, old.label
                new.weight = old.weight if index < stop else max(old.weight * share, _LEAST_WEIGHT)
                index = frame.known_stop if index + 1 == stop else index + 1
                free += 1
            child.stop = child.free = free

    index = frame.active
    while index >= 0:
        piece = pieces[index]
        index = piece.peer
        held = piece.weight if piece.branch == frame.branch else 0.0
        if frame.task == PREDICT and held > 0.0 and weight - held < TOLERANCE and share == 0.0:
            piece.stranded, held = True, 0.0
        if piece.branch == UNKNOWN:
            held = piece.weight * share
        if held > 0.0 or frame.task != PREDICT:
            entry = cells[piece.tree].next
            while cells[entry].branch > frame.branch:
                entry = cells[entry].next
            tree = cells[entry].tree if cells[entry].branch == frame.branch else LEAF
            ask(child, piece, tree, held, pieces, cells)
    frame.merging = frame.active if frame.task != PREDICT else NOTHING
    frame.step = MERGE


@helper
def merge_branch(state: Any, frame: Any, pieces: Array, cells: Array) -> None:
    """Add a child's answers to the active pieces, which are cut wherever an answer changes.

    It stops early when it has used the room that a step may count on.
    """
    index = frame.merging
    room = (frame.end - frame.begin) >> 1
    while index >= 0 and room > 0:
        room -= 1
        piece = pieces[index]
        while pieces[piece.link].stop <= piece.first:
            piece.link = pieces[piece.link].next
        answer = pieces[piece.link]
        if answer.stop < piece.stop:
            cut_piece(frame, piece, np.int64(answer.stop), pieces)
        piece.errors += answer.errors
        piece.estimate += answer.estimate
        if answer.total >= piece.heavy_weight - TOLERANCE:  # the last on a tie
            piece.heavy_weight, piece.heavy_tree = answer.total, answer.tree
        if answer.tree != LEAF and frame.task <= PRUNE_AGAIN:
            entry = cells[state.n_cells]
            entry.branch, entry.tree, entry.next = frame.branch, answer.tree, piece.subtrees
            piece.subtrees = state.n_cells
            state.n_cells += 1
        index = piece.peer
    frame.merging = index
    if index < 0:
        if frame.cursor < frame.known_stop:
            frame.step = SEND
        elif frame.waiting >= 0:
            frame.step = GROUP
        else:
            frame.step = CLOSE if frame.task >= ESTIMATE else WEIGH
