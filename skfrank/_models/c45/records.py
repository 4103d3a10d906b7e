"""The constants and record types that the kernels share.

The README beside this file explains the terms: node, question, piece, search and cell.
Few arrays of records compile much sooner than many arrays of numbers.
"""

from typing import Any, NamedTuple

import numpy as np

Index = int | np.int64

TOLERANCE = 1e-6  # weights, gains and estimates this close are equal
VALUE_GAP = 1e-5  # a cut needs values further apart than this
SMALL_RANGE = 0.01  # in a column of smaller range, the tolerances on values shrink
GAIN_SLACK = 1e-3  # how far below the average a gain may lie
COLLAPSE_SLACK = 1e-3  # training errors that a subtree must save
PRUNE_SLACK = 0.1  # estimated errors that a larger tree must save
MANY_CATEGORIES = 0.3  # share of the rows from which a column is left out of the average gain
SIDE_SHARE = 0.1  # of a class's mean weight, what each side of a cut must hold ...
SIDE_LIMIT = 25.0  # ... up to this

NOTHING = -1  # no row, no column, or the end of a list
LEAF = 0  # the cell that stands for every leaf, and for an empty list of subtrees
UNKNOWN, ABSENT = (
    -1,
    -2,
)  # in place of a held-out row's branch: its value is missing; it is not here

# What a node is asked to do. All but the first follow the splits of a given tree; the first two
# prune, and the last two have nothing left to do once their children have answered.
GROW, PRUNE_AGAIN, PREDICT, ESTIMATE, DESCRIBE = range(5)
# A node's next step.
OPEN, SCAN, QUEUE, GROUP, SEND, MERGE, WEIGH, DECIDE, ADOPT, CLOSE = range(10)
# Why the kernel returned: it is done, it has worked long enough, or an array is nearly full.
DONE, PAUSED, FRAMES, MEMBERS, PIECES, CELLS, CONTENDERS, NOTES = range(8)


def _record(**fields: str) -> Any:
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


STATE = _record(
    min_leaf="f8",
    log_confidence="f8",
    deviate="f8",  # the normal deviate of the confidence
    prune="i8",
    n_declared="f8",  # classes
    first_ordinary="i8",  # the first column that does not have many categories
    depth="i8",
    n_cells="i8",
    n_searches="i8",
    n_contenders="i8",
    n_notes="i8",
    n_present="i8",  # classes in the node opened last
    n_known="i8",  # these four are of the column being scanned
    n_cuts="i8",
    known="f8",
    class_bits="f8",
    n_nodes="i8",
)

COLUMN = _record(
    gap="f8",  # VALUE_GAP and TOLERANCE in this column's units
    tolerance="f8",
    n_known="i4",
    categorical="?",
    averaged="?",
)

# A training row in a node.
MEMBER = _record(weight="f8", row="u4", label="u4", position="u4")

# For sorting: a bit for each of 32 positions in a column, and one for each of 32 words.
WORD = _record(
    marks="u4",  # being set
    bits="i8",  # complete
    before="i4",  # bits set in earlier words
    used="u4",
)

# A node on the stack.
FRAME = _record(
    task="i8",
    step="i8",
    start="i8",  # its members; those from `free` on are unused
    stop="i8",
    free="i8",
    begin="i8",  # its pieces: every second one, so that parent and child can both add more
    end="i8",
    asked="i8",  # the end of the questions, which are the first pieces of their answers
    other="i8",  # where a child's pieces begin
    superset="i8",  # whether every row weighs at least what it did when the tree was pruned
    node="i8",  # its number, under DESCRIBE
    column="i8",  # being scanned, or split
    prefix="i8",  # the next prefix that the scan will complete
    last_left="i8",
    waiting="i8",  # list of the pieces whose split is still to be made
    active="i8",  # list of the pieces that share the current split
    merging="i8",
    cursor="i8",  # the first member of the next branch
    known_stop="i8",
    known_weight="f8",
    branch="i8",
    lost_branch="i8",  # where the held-out row's weight is taken from, if there are missing values
    lost_weight="f8",
)

PIECE = _record(
    row="i4",  # held out, or NOTHING
    label="u4",
    weight="f8",  # of that row in this node
    first="i4",  # a range of positions in `prefixes`
    stop="i4",
    tree="i4",  # to follow; in the end, the answer
    slot="i4",  # the row of `votes`, under PREDICT
    next="i4",  # the piece for the following prefixes
    peer="i4",  # the next one waiting, or active
    link="i4",  # the question that was put to the child
    column="i4",  # the split, or NOTHING
    last_left="i4",  # the last position in the sorted column that goes left
    branch="i4",  # of the held-out row
    stranded="i4",  # whether no other row takes that branch
    subtrees="i4",
    heavy_tree="i4",
    heavy_weight="f8",
    total="f8",
    leaf_errors="f8",
    leaf_estimate="f8",
    errors="f8",  # on the training rows, before collapsing
    estimate="f8",  # after pruning
)

# A split with the list of its subtrees, or an entry in such a list: last branch first, and
# leaves left out.
CELL = _record(
    column="i4",
    last_left="i4",
    branch="i4",
    tree="i4",
    next="i4",
    asked="i4",  # the latest question about this tree that holds out no row
    total="f8",  # the weight and the estimate when the tree was pruned
    estimate="f8",
)

# One question's search for a split.
SEARCH = _record(
    row="i4",
    label="u4",
    weight="f8",
    total="f8",
    first="i4",
    stop="i4",
    piece="i4",  # the latest of its answer
    contenders="i4",
    n_gains="i4",
    changed="i4",
    gain_sum="f8",
    place="i4",  # from here on, of the column being scanned: the held-out row's entry
    n_cuts="i4",  # before that
    lost="f8",  # the row's weight, or 0 if it has a missing value
    gain="f8",  # negative if the column allows no split
    branch_bits="f8",
    below="i4",  # the positions on either side of its cut
    above="i4",
)

# A column that some prefix might choose.
CONTENDER = _record(gain="f8", ratio="f8", column="i4", last_left="i4", next="i4")

# A member, in the order of the column being scanned.
ENTRY = _record(
    value="f8",
    weight="f8",
    branch_weight="f8",  # of its category, and of its class within that
    class_weight="f8",
    row="i4",
    label="u4",
    position="i4",
    n_cuts="i4",  # before it
)

# A place where the value changes. Bits are weight x class entropy, summed over the two sides.
CUT = _record(
    left="f8",
    bits="f8",
    bits_if_left="f8",  # with the held-out row taken from that side; inf if not allowed
    bits_if_right="f8",
    best_bits="f8",  # the winner among the cuts before this one
    lowest_bits="f8",  # among this cut and those after it
    best="i4",
    jump="i4",  # where a search from here can go on without changing its outcome
    n_before="i4",  # allowed cuts
    n_after="i4",
    place="i4",  # entries on its left
    wide="i4",
)

# Scratch for one class.
TALLY = _record(
    total="f8",
    known="f8",
    left="f8",
    in_branch="f8",
    bits="f8",
    present="u4",  # a list of its own: the classes in the node
)

# One class in one node of a described tree.
NOTE = _record(
    weight="f8", node="i4", parent="i4", branch="i4", column="i4", last_left="i4", label="u4"
)


class Problem(NamedTuple):
    """What the kernel reads and never changes."""

    columns: np.ndarray  # COLUMN records
    positions: np.ndarray  # uint32, (columns, rows): each row's place in its sorted column
    values: np.ndarray  # float64, (columns, rows): each column sorted, missing values last
    whole_bits: np.ndarray  # float64, (rows + 2,): i x log2(i)
    prefixes: np.ndarray  # int64, rising


class Memory(NamedTuple):
    """All of the kernel's progress. Each but the last is an array of the records of its name."""

    states: np.ndarray  # only one
    words: np.ndarray
    entries: np.ndarray
    cuts: np.ndarray
    tallies: np.ndarray
    frames: np.ndarray  # these, up to the notes, grow on demand
    members: np.ndarray
    pieces: np.ndarray
    searches: np.ndarray
    cells: np.ndarray
    contenders: np.ndarray
    notes: np.ndarray
    votes: np.ndarray  # float64, (slots, classes): under PREDICT, the held-out rows' probabilities
