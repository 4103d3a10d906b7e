"""A fitted tree as text, laid out as Weka's J48 prints it."""

from collections.abc import Mapping

import numpy as np

from skfrank._models.c45.records import NOTHING, TOLERANCE
from skfrank._models.c45.tree import Tree, first_best


def tree_text(
    tree: Tree, names: np.ndarray, categories: Mapping[int, np.ndarray], labels: np.ndarray
) -> str:
    """One line for each branch, then the counts of leaves and nodes."""
    lines = []
    n_leaves = n_nodes = 0
    # Each item: the test that leads to a node, the node (NOTHING if empty), its parent, its depth.
    stack = [("", 0, 0, -1)]
    while stack:
        test, node, parent, depth = stack.pop()
        n_nodes += 1
        line = "|   " * depth + test
        if node == NOTHING:
            line += f": {labels[_majority(tree, parent)[0]]} (0.0)"
        elif tree["column"][node] < 0:
            code, weight = _majority(tree, node)
            total = float(tree["weight"][node])
            errors = f"/{_rounded(total - weight)}" if total - weight > TOLERANCE else ""
            line += f": {labels[code]} ({_rounded(total)}{errors})"
        else:
            branches = _branches(tree, node, names, categories)
            stack += [(text, child, node, depth + 1) for text, child in reversed(branches)]
            n_leaves -= 1
        n_leaves += 1
        if line:
            lines.append(line)
    return "\n".join([*lines, "", f"Number of leaves: {n_leaves}", f"Size of the tree: {n_nodes}"])


def _rounded(weight: float) -> float:
    """To two decimals, halves up."""
    return int(weight * 100 + 0.5) / 100


def _branches(
    tree: Tree, node: int, names: np.ndarray, categories: Mapping[int, np.ndarray]
) -> list[tuple[str, int]]:
    column = int(tree["column"][node])
    if column in categories:
        tests = [f"= {category}" for category in categories[column]]
    else:
        threshold = repr(float(tree["threshold"][node]) + 0.0).removesuffix(".0")  # never -0
        tests = [f"<= {threshold}", f"> {threshold}"]
    children = tree["children"][tree["child_start"][node] : tree["child_start"][node + 1]]
    taken = dict(zip(tree["branch"][children].tolist(), children.tolist(), strict=True))
    return [(f"{names[column]} {test}", taken.get(at, NOTHING)) for at, test in enumerate(tests)]


def _majority(tree: Tree, node: int) -> tuple[int, float]:
    """The class that a node predicts, and its weight there."""
    span = slice(tree["class_start"][node], tree["class_start"][node + 1])
    weights = tree["class_weight"][span]
    best = first_best(weights[None] / tree["weight"][node])[0]
    return int(tree["class_code"][span][best]), float(weights[best])
