"""The one kernel that grows, prunes and reads trees: a walk over an explicit stack of nodes."""

import numpy as np

from skfrank._models.c45.branches import group_pieces, merge_branch, send_branch
from skfrank._models.c45.choice import choose_splits, enter_column
from skfrank._models.c45.gains import list_cuts, pick_cuts, scan_categories, tally_known, weigh_cuts
from skfrank._models.c45.nodes import describe_node, open_node, queue_splits
from skfrank._models.c45.pruning import adopt_subtrees, decide_pruning, weigh_subtrees
from skfrank._models.c45.records import (
    ADOPT,
    CELLS,
    CLOSE,
    CONTENDERS,
    DECIDE,
    DESCRIBE,
    DONE,
    FRAMES,
    GROUP,
    MEMBERS,
    MERGE,
    NOTES,
    OPEN,
    PAUSED,
    PIECES,
    QUEUE,
    SCAN,
    SEND,
    WEIGH,
    Index,
    Memory,
    Problem,
)
from skfrank._models.c45.sorting import locate_rows, sort_members
from skfrank._runtime.jit import lean_kernel


@lean_kernel
def advance(problem: Problem, memory: Memory, budget: int) -> int:
    """Work on the stack of frames until it is empty, or about `budget` rows have been visited.

    Returns DONE, PAUSED, or the code of an array that must grow before the next call.
    Within the tolerance the first cut and the first column win, and the last heaviest child.
    """
    columns, positions, values, whole_bits, prefixes = problem
    words, entries, cuts, tallies = memory.words, memory.entries, memory.cuts, memory.tallies
    frames, members, pieces, cells = memory.frames, memory.members, memory.pieces, memory.cells
    searches, contenders, notes = memory.searches, memory.contenders, memory.notes
    state = memory.states[0]
    while state.depth >= 0:
        if budget < 0:
            return PAUSED
        frame = frames[state.depth]
        size, room = frame.stop - frame.start, frame.end - frame.begin + 2
        if state.depth + 1 >= len(frames):
            return FRAMES
        if frame.free + size > len(members):
            return MEMBERS
        if frame.end + room > len(pieces) or frame.other + room > len(pieces):
            return PIECES
        if state.n_cells + room > len(cells):
            return CELLS
        if state.n_contenders + room > len(contenders):
            return CONTENDERS
        if frame.task == DESCRIBE and state.n_notes + size > len(notes):
            return NOTES
        budget -= size + room + 8
        child, step = frames[state.depth + 1], frame.step
        child.begin = child.end = 0

        if step == GROUP:
            frame.column = pieces[frame.waiting].column
        about = columns[frame.column]
        if step == SCAN or step == GROUP:  # noqa: SIM109 (a tuple compiles slowly)
            sort_members(frame, members, positions, values, entries, words)

        if step == OPEN:
            open_node(state, frame, members, tallies, pieces, cells, searches)
            if frame.task == DESCRIBE:
                parent = frames[state.depth - (state.depth > 0)]
                describe_node(state, frame, parent, pieces[frame.begin], tallies, notes)
        elif step == SCAN:
            tally_known(state, size, about, entries, tallies, whole_bits)
            locate_rows(state, frame.column, positions, words, searches)
            if state.n_known > 1 and entries[0].value < entries[state.n_known - 1].value:
                if about.categorical:
                    scan_categories(state, entries, tallies, searches, whole_bits)
                else:
                    list_cuts(state, about.gap, entries, tallies, cuts, whole_bits)
                    start: Index = np.int64(0)  # a plain 0 would compile the callees twice
                    while start < state.n_searches:
                        stop = weigh_cuts(
                            state, start, entries, tallies, cuts, searches, whole_bits
                        )
                        budget -= pick_cuts(
                            state, start, stop, about.gap, entries, cuts, searches, whole_bits
                        )
                        start, budget = stop, budget - size
            enter_column(state, frame.column, about, values, searches, contenders, whole_bits)
            frame.column += 1
            if frame.column == prefixes[frame.prefix]:
                choose_splits(state, frame, searches, contenders, pieces)
                if state.n_searches == 0:
                    frame.step, frame.column = QUEUE, 0
        elif step == QUEUE:
            queue_splits(state, frame, columns, positions, values, tallies, pieces, memory.votes)
        elif step == GROUP:
            group_pieces(frame, about, positions, values, members, entries, pieces)
        elif step == SEND:
            send_branch(frame, child, about, values, members, pieces, cells)
        elif step == MERGE:
            merge_branch(state, frame, pieces, cells)
        elif step == WEIGH:
            weigh_subtrees(state, frame, child, pieces, cells)
        elif step == DECIDE:
            decide_pruning(state, frame, child, pieces, cells)
        elif step == ADOPT:
            adopt_subtrees(frame, pieces)

        if child.end > child.begin:
            state.depth += 1
        elif frame.step == CLOSE:
            state.depth -= 1
    return DONE
