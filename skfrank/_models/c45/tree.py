"""One fitted tree, as a dict of plain arrays, and predicting with it.

Pickles hold this form, so it must stay readable. Its keys are the fields of `Nodes`.
"""

from typing import NamedTuple

import numpy as np

from skfrank._models.c45.records import TOLERANCE
from skfrank._runtime.jit import as_kernel_array, lean_kernel

Array = np.ndarray
Tree = dict[str, np.ndarray]


class Nodes(NamedTuple):
    """A tree as the kernel reads it.

    Nodes are numbered depth first from the root, and a branch that no training row took has none.
    """

    column: Array  # (nodes,): the column tested; -1 in a leaf
    # A number takes branch 0 if value - threshold < slack, and otherwise branch 1. Both are NaN
    # where a category names the branch, and in a leaf.
    threshold: Array
    slack: Array
    branch: Array  # the branch of its parent that leads to a node
    weight: Array  # of the training rows
    # Node i's children, by rising branch, are children[child_start[i]:child_start[i + 1]].
    child_start: Array
    children: Array
    # In the same way, the classes that have weight in a node, by rising code.
    class_start: Array
    class_code: Array
    class_weight: Array


_DTYPES = {
    "column": np.int32,
    "threshold": np.float64,
    "slack": np.float64,
    "branch": np.int32,
    "weight": np.float64,
    "child_start": np.int64,
    "children": np.int32,
    "class_start": np.int64,
    "class_code": np.int32,
    "class_weight": np.float64,
}
_CELLS_AT_ONCE = 1_000_000
_ROWS_AT_ONCE = 4096


def assemble(notes: Array, columns: Array, values: Array) -> Tree:
    """Build a tree from the kernel's notes, its COLUMN records and the sorted columns."""
    order = np.lexsort((notes["label"], notes["node"]))
    class_start = np.append(0, np.bincount(notes["node"]).cumsum())
    column, last_left, parent, branch = (
        notes[name][class_start[:-1]] for name in ("column", "last_left", "parent", "branch")
    )
    branch[0] = 0
    threshold, slack = np.full((2, len(column)), np.nan)
    cut = (column >= 0) & ~columns["categorical"][column]
    threshold[cut] = values[column[cut], last_left[cut]]
    # The tolerance stops short of the next training value, which went right.
    with np.errstate(over="ignore"):
        space = values[column[cut], last_left[cut] + 1] - threshold[cut]
    slack[cut] = np.minimum(columns["tolerance"][column[cut]], space)
    tree = {
        "column": column,
        "threshold": threshold,
        "slack": slack,
        "branch": branch,
        "weight": np.bincount(notes["node"], notes["weight"]),
        "child_start": np.append(0, np.bincount(parent[1:], minlength=len(column)).cumsum()),
        "children": np.argsort(parent[1:], kind="stable") + 1,
        "class_start": class_start,
        "class_code": notes["label"][order],
        "class_weight": notes["weight"][order],
    }
    return _for_kernel(tree)


def _for_kernel(tree: Tree) -> Tree:
    return {name: as_kernel_array(tree[name], dtype) for name, dtype in _DTYPES.items()}


def predict(tree: Tree, values: Array, n_classes: int, codes: Array, proba: Array | None) -> None:
    """Fill `codes` (rows,) and `proba` (rows, classes) for `values` (columns, rows)."""
    arrays, values = Nodes(**_for_kernel(tree)), as_kernel_array(values, np.float64)
    nodes, shares = np.empty(len(tree["column"]), np.int64), np.empty(len(tree["column"]))
    step = max(1, min(_ROWS_AT_ONCE, _CELLS_AT_ONCE // n_classes))
    for start in range(0, len(codes), step):
        votes = np.zeros((min(step, len(codes) - start), n_classes))
        _descend(arrays, values, start, nodes, shares, votes)
        codes[start : start + step] = first_best(votes)
        if proba is not None:
            proba[start : start + step] = votes


def first_best(votes: Array) -> Array:
    """Each row's class: a later one wins only by more than the tolerance."""
    close = votes >= votes.max(axis=1, keepdims=True) - TOLERANCE
    codes = close.argmax(axis=1)
    # The first close class holds on, unless an earlier one was close to it in turn.
    chosen = np.take_along_axis(votes, codes[:, None], axis=1)
    for row in np.flatnonzero((votes >= chosen - TOLERANCE).argmax(axis=1) != codes):
        codes[row] = 0
        for code, share in enumerate(votes[row]):
            if share - votes[row, codes[row]] > TOLERANCE:
                codes[row] = code
    return codes


@lean_kernel
def _descend(
    tree: Nodes, values: Array, start: int, nodes: Array, shares: Array, votes: Array
) -> None:
    """Add to `votes`, float64 (rows, classes), the probabilities of the rows from `start` on.

    `values` is float64, (columns, all rows). `nodes` (int64) and `shares` (float64) are a stack
    with room for every node. A value at the threshold goes left.
    """
    column, threshold, slack, branch = tree.column, tree.threshold, tree.slack, tree.branch
    weight, child_start, children = tree.weight, tree.child_start, tree.children
    for row in range(len(votes)):
        nodes[0], shares[0] = 0, 1.0
        height = 1
        while height:
            height -= 1
            node, share = nodes[height], shares[height]
            if column[node] >= 0:
                value = values[column[node], start + row]
                low, stop = child_start[node], child_start[node + 1]
                if value != value:
                    for index in range(low, stop):
                        nodes[height] = children[index]
                        shares[height] = share * weight[children[index]] / weight[node]
                        height += 1
                    continue
                high = stop - 1
                if slack[node] > 0.0:
                    value = 0.0 if value - threshold[node] < slack[node] else 1.0
                    low = high = high if value else low
                while low < high:
                    middle = (low + high) >> 1
                    if branch[children[middle]] < value:
                        low = middle + 1
                    else:
                        high = middle
                child = children[low]
                if branch[child] == value and weight[child] >= TOLERANCE:
                    nodes[height] = child
                    height += 1
                    continue
            for index in range(tree.class_start[node], tree.class_start[node + 1]):
                label, in_class = tree.class_code[index], tree.class_weight[index]
                votes[row, label] += share * in_class / weight[node]
