"""C4.5 written for the reader: recursive, in lists, with nothing shared or updated in place.

A case is (values, class, weight). A value is a number, a category's code, or NaN.
"""

from dataclasses import dataclass, field
from itertools import pairwise
from math import isnan, log2, sqrt
from statistics import NormalDist

TOLERANCE = 1e-6


@dataclass
class Node:
    cases: list
    column: int | None = None
    threshold: float | None = None
    children: list = field(default_factory=list)


def weight(cases):
    return sum(case[2] for case in cases)


def class_weights(cases):
    found = {}
    for _, label, share in cases:
        found[label] = found.get(label, 0.0) + share
    return found


def errors(cases):
    return weight(cases) - max(class_weights(cases).values(), default=0.0)


def information(weights):
    """Total weight x entropy."""
    return sum(part * log2(sum(weights) / part) for part in weights if part > 0)


def bits_saved(branches):
    whole = [case for branch in branches for case in branch]
    return information(class_weights(whole).values()) - sum(
        information(class_weights(branch).values()) for branch in branches
    )


def leaves(node):
    return [leaf for child in node.children for leaf in leaves(child)] or [node]


def first_best(shares):
    best = 0
    for code, share in enumerate(shares):
        if share > shares[best] + TOLERANCE:
            best = code
    return best


class SlowC45:
    def __init__(
        self, table, target, confidence=0.25, min_samples_leaf=2, prune=True, weights=None
    ):
        weights = [1.0] * table.n_rows if weights is None else weights.tolist()
        self.confidence, self.min_leaf = confidence, min_samples_leaf
        self.n_classes, self.n_declared = target.n_classes, len(target.declared)
        self.n_categories = table.n_categories.tolist()
        self.seen = [
            sorted({x for x in column if not isnan(x)}) for column in table.values.tolist()
        ]
        self.scales = [min(1.0, (seen[-1] - seen[0]) / 0.01) if seen else 1.0 for seen in self.seen]
        many = [count >= 0.3 * sum(weights) - TOLERANCE for count in self.n_categories]
        self.averaged = [all(many) or not flag for flag in many]
        rows = zip(table.values.T.tolist(), target.codes.tolist(), weights, strict=True)
        self.root = self.collapse(self.grow(list(rows)))
        if prune:
            self.root = self.prune(self.root)

    def grow(self, cases):
        total = weight(cases)
        if total < 2 * self.min_leaf - TOLERANCE or errors(cases) < TOLERANCE:
            return Node(cases)
        splits = {}
        for column, count in enumerate(self.n_categories):
            known = [case for case in cases if not isnan(case[0][column])]
            split = (self.by_category if count else self.by_number)(column, known, total)
            if split:
                splits[column] = split
        gains = [split[0] for column, split in splits.items() if self.averaged[column]]
        node, best = Node(cases), 0.0
        for column, (gain, branches, threshold) in splits.items():
            parts = [weight(branch) for branch in branches]
            ratio = gain * total / information([*parts, total - sum(parts)])
            if gains and gain >= sum(gains) / len(gains) - 0.001 and ratio > best + TOLERANCE:
                node, best = Node(cases, column, threshold), ratio
        if node.column is not None:
            node.children = [self.grow(branch) for branch in self.divide(node, cases)]
        return node

    def by_category(self, column, known, total):
        branches = self.divide(Node(known, column), known)
        if sum(weight(branch) > self.min_leaf - TOLERANCE for branch in branches) < 2:
            return None
        return bits_saved(branches) / total, branches, None

    def by_number(self, column, known, total):
        scale = self.scales[column]
        least = max(self.min_leaf, min(25, 0.1 * weight(known) / self.n_declared))
        best, n_cuts = (0.0, None, None, None), 0
        for low, high in pairwise(sorted(case[0][column] for case in known)):
            if not low + 1e-5 * scale < high:
                continue
            left = [case for case in known if case[0][column] <= low]
            right = [case for case in known if case[0][column] > low]
            if min(weight(left), weight(right)) > least - TOLERANCE:
                n_cuts += 1
                gain = bits_saved([left, right]) / total
                if gain > best[0] + TOLERANCE:
                    best = gain, [left, right], low, high
        gain, branches, low, high = best
        if branches is None or gain - log2(n_cuts) / total < TOLERANCE:
            return None
        middle = (low + high) / 2
        threshold = max(x for x in self.seen[column] if x - middle < TOLERANCE * scale and x < high)
        return gain - log2(n_cuts) / total, branches, threshold

    def branch_of(self, node, value):
        if node.threshold is None:
            return int(value)
        following = min(x for x in self.seen[node.column] if x > node.threshold)
        close = value - node.threshold < TOLERANCE * self.scales[node.column]
        return 0 if close and value < following else 1

    def divide(self, node, cases):
        branches = [[] for _ in range(self.n_categories[node.column] or 2)]
        unknown = []
        for case in cases:
            value = case[0][node.column]
            (unknown if isnan(value) else branches[self.branch_of(node, value)]).append(case)
        known = sum(map(weight, branches))
        for branch in branches:
            if branch and (share := weight(branch) / known) > TOLERANCE:
                branch += [(values, label, part * share) for values, label, part in unknown]
        return branches

    def collapse(self, node):
        if sum(errors(leaf.cases) for leaf in leaves(node)) >= errors(node.cases) - 0.001:
            return Node(node.cases)
        node.children = [self.collapse(child) for child in node.children]
        return node

    def expected_errors(self, total, wrong):
        if total < TOLERANCE:
            return 0.0
        if wrong < 1:
            flawless = total * (1 - self.confidence ** (1 / total))
            return flawless + wrong * (self.expected_errors(total, 1) - flawless)
        if wrong + 0.5 >= total:
            return max(total, wrong)
        rate, deviate = (wrong + 0.5) / total, NormalDist().inv_cdf(1 - self.confidence)
        spread = deviate * sqrt(rate * (1 - rate) / total + deviate**2 / (4 * total**2))
        return total * (rate + deviate**2 / (2 * total) + spread) / (1 + deviate**2 / total)

    def estimate(self, node):
        return sum(self.expected_errors(weight(x.cases), errors(x.cases)) for x in leaves(node))

    def refill(self, node, cases):
        """A copy of the subtree with `cases` sent through it."""
        if not node.children:
            return Node(cases)
        children = map(self.refill, node.children, self.divide(node, cases))
        return Node(cases, node.column, node.threshold, list(children))

    def prune(self, node):
        if not node.children:
            return node
        node.children = [self.prune(child) for child in node.children]
        heaviest = node.children[0]
        for child in node.children:
            if weight(child.cases) >= weight(heaviest.cases) - TOLERANCE:
                heaviest = child
        raised = self.refill(heaviest, node.cases)
        leaf, tree, branch = map(self.estimate, (Node(node.cases), node, raised))
        if leaf < min(tree, branch) + 0.1 + TOLERANCE:
            return Node(node.cases)
        return self.prune(raised) if branch < tree + 0.1 + TOLERANCE else node

    def proba(self, values, node=None):
        node = node or self.root
        total = weight(node.cases)
        if node.children:
            value = values[node.column]
            if isnan(value):
                mixed = [0.0] * self.n_classes
                for child in node.children:
                    for code, share in enumerate(self.proba(values, child) if child.cases else []):
                        mixed[code] += share * weight(child.cases) / total
                return mixed
            branch = self.branch_of(node, value)
            if branch >= 0 and weight(node.children[branch].cases) >= TOLERANCE:
                return self.proba(values, node.children[branch])
        found = class_weights(node.cases)
        return [found.get(code, 0.0) / total for code in range(self.n_classes)]

    def splits(self, node=None):
        """(column, threshold) of every split, depth first."""
        node = node or self.root
        own = [(node.column, node.threshold)] if node.children else []
        return own + [split for child in node.children for split in self.splits(child)]
