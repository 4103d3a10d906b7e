"""Growing boosted trees, level by level, for the sake of their gains or their predictions.

A tree's *bag* is the rows that it grows on: a run of the shuffled rows, which wraps around the end.
The nodes of a level are numbered from 0, and node j has the children 2j and 2j + 1. A node that
cannot be split sends all its rows to the first, which may be split on the next level's columns.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import uint8, uint64

from skfrank._runtime.jit import helper, lean_kernel
from skfrank._runtime.simd import load_pair, store
from skfrank._scores.trees.binning import N_BINS, BinnedTable

DEPTH = 4
N_LEAVES = 2**DEPTH
RATE = 0.15
PENALTY = 1.0  # on a leaf's value, as so much weight or curvature
# A split's gain counts in full for the column that has gained most so far, and by this share for
# one that has gained nothing. So of two near copies, one takes it all.
REUSE = 0.8
AT_ONCE = 4  # columns whose histograms are filled in one pass over the rows
_MARGIN = 1 + 1e-9  # by which a later split must win, so that rounding cannot decide
_LEAST_GAIN = 1e-20


class Plan(NamedTuple):
    """All that is drawn at random for one fit."""

    tried: np.ndarray  # int64, (trees, DEPTH, some): the columns that each level may split on
    starts: np.ndarray  # int64, (trees,): each bag's first row
    n_bag: int
    least_leaf: float  # weight


class State(NamedTuple):
    """What a fit has found so far, and its working space."""

    fitted: np.ndarray  # float64, (outputs, rows): the number, or each class's probability
    gains: np.ndarray  # float64, (2, columns): in the bag, and out of it
    # A node's place in its tree counts from the root, which is 1. Place p has 2p and 2p + 1.
    splits: np.ndarray  # int64, (trees, N_LEAVES, 2): the column, and the last bin that goes left
    steps: np.ndarray  # float64, (trees, outputs, N_LEAVES): of the number, or of the log odds

    n_bins: np.ndarray  # int64, (columns,): up to the highest that has a row
    gradients: np.ndarray  # float64, (rows, 2): the weighted gradient, and the weight
    nodes: np.ndarray  # uint8, (rows,)
    totals: np.ndarray  # float64, (rows,): of the classes' odds
    histograms: np.ndarray  # float64, (AT_ONCE, N_LEAVES / 2 * N_BINS, 2): sums of `gradients`
    merits: np.ndarray  # float64, (N_LEAVES,)
    sums: np.ndarray  # float64, (2, 2 * N_LEAVES, 2): the same by place, in the bag and out of it


def new_state(table: BinnedTable, n_trees: int) -> State:
    n_columns, n_rows = table.bins.shape
    prior = table.targets @ table.weights / table.weights.sum()
    return State(
        fitted=np.repeat(prior[:, None], n_rows, axis=1),
        gains=np.zeros((2, n_columns)),
        splits=np.zeros((n_trees, N_LEAVES, 2), np.int64),
        steps=np.empty((n_trees, len(prior), N_LEAVES)),
        n_bins=table.bins.max(axis=1).astype(np.int64) + 1,
        gradients=np.column_stack([np.zeros(n_rows), table.weights]),
        nodes=np.empty(n_rows, np.uint8),
        totals=np.empty(n_rows),
        histograms=np.zeros((AT_ONCE, N_LEAVES // 2 * N_BINS, 2)),
        merits=np.empty(N_LEAVES),
        sums=np.empty((2, 2 * N_LEAVES, 2)),
    )


@lean_kernel
def grow_trees(table: BinnedTable, plan: Plan, state: State, first: int, stop: int) -> None:
    """Add the trees from `first` to `stop`. Each splits on one output in turn, and updates all."""
    bins, targets, weights = table
    n_outputs, n_rows = targets.shape
    for tree in range(first, stop):
        target, fitted = targets[tree % n_outputs], state.fitted[tree % n_outputs]
        for row in range(n_rows):
            state.gradients[row, 0] = weights[row] * (target[row] - fitted[row])
        for row in range(n_rows):
            state.nodes[row] = 0
        most = _LEAST_GAIN
        for gain in state.gains[0]:
            most = max(most, gain)
        start, splits = plan.starts[tree], state.splits[tree]
        end = min(start + plan.n_bag, n_rows)
        bag = start, end, start + plan.n_bag - end  # the rows from start to end, and the first few
        for level in range(DEPTH):
            n_nodes, tried = 1 << level, plan.tried[tree, level]
            for place in range(n_nodes, 2 * n_nodes):
                state.merits[place] = _LEAST_GAIN
                splits[place, 0], splits[place, 1] = 0, N_BINS
            for at in range(len(tried)):
                if at % AT_ONCE == 0:
                    _count(bins, tried[at : at + AT_ONCE], state, start, end)
                    _count(bins, tried[at : at + AT_ONCE], state, 0, bag[2])
                column, histogram = tried[at], state.histograms[at % AT_ONCE]
                discount = REUSE + (1 - REUSE) * math.sqrt(state.gains[0, column] / most)
                _find_splits(column, histogram, discount, n_nodes, plan.least_leaf, splits, state)
            _descend(bins, n_nodes, splits, state.nodes)
        _add_gains(bag, splits, state)
        if n_outputs == 1:
            _update_number(state.steps[tree, 0], state)
        else:
            _update_classes(targets, weights, bag, state.steps[tree], state)


@lean_kernel
def add_up_trees(
    bins: np.ndarray, splits: np.ndarray, steps: np.ndarray, nodes: np.ndarray, sums: np.ndarray
) -> None:
    """Add to `sums`, (outputs, rows), the steps of the leaves that the rows reach."""
    for tree in range(len(splits)):
        for row in range(len(nodes)):
            nodes[row] = 0
        for level in range(DEPTH):
            _descend(bins, 1 << level, splits[tree], nodes)
        for output in range(len(sums)):
            own, step = sums[output], steps[tree, output]
            for row in range(len(nodes)):
                own[row] += step[uint64(nodes[row])]


@helper
def _add(pairs: np.ndarray, index: np.integer, pair: Any) -> None:
    store(pairs, index, load_pair(pairs, index) + pair)


@helper
def _count(bins: np.ndarray, columns: np.ndarray, state: State, start: int, stop: int) -> None:
    """Add some rows to the histograms of up to four columns.

    In one column, each sum often waits for the one before it. Several columns fill that time.
    """
    last = len(columns) - 1
    a, b = bins[columns[0]], bins[columns[min(1, last)]]
    c, d = bins[columns[min(2, last)]], bins[columns[last]]
    histograms, nodes, gradients = state.histograms, state.nodes, state.gradients
    # Unsigned indices spare the check for a negative one.
    for row in range(uint64(start), uint64(stop)):
        first, pair = uint64(nodes[row]) * uint64(N_BINS), load_pair(gradients, row)
        _add(histograms[0], first + uint64(a[row]), pair)
        if last > 0:
            _add(histograms[1], first + uint64(b[row]), pair)
        if last > 1:
            _add(histograms[2], first + uint64(c[row]), pair)
        if last > 2:
            _add(histograms[3], first + uint64(d[row]), pair)


@helper
def _find_splits(
    column: int,
    histogram: np.ndarray,
    discount: float,
    n_nodes: int,
    least_leaf: float,
    splits: np.ndarray,
    state: State,
) -> None:
    """Keep each node's best cut of one column, if it is the best so far. Clears the histogram."""
    n_bins = uint64(state.n_bins[column])
    for node in range(n_nodes):
        first, place = uint64(node * N_BINS), n_nodes + node
        gradient = weight = 0.0
        for cell in range(first, first + n_bins):
            gradient += histogram[cell, 0]
            weight += histogram[cell, 1]
        if weight >= 2 * least_leaf:
            mean, needed = gradient / weight, state.merits[place] * _MARGIN / (discount * weight)
            left_gradient = left = 0.0
            for cell in range(first, first + n_bins):
                left_gradient += histogram[cell, 0]
                left += histogram[cell, 1]
                excess, right = left_gradient - mean * left, weight - left
                # The gain is weight * excess² / (left * right).
                if (excess * excess > needed * left * right) & (min(left, right) >= least_leaf):
                    needed = excess * excess / (left * right) * _MARGIN
                    state.merits[place] = needed / _MARGIN * discount * weight
                    splits[place, 0], splits[place, 1] = column, cell - first
        for cell in range(first, first + n_bins):
            histogram[cell, 0] = histogram[cell, 1] = 0.0


@helper
def _descend(bins: np.ndarray, n_nodes: int, splits: np.ndarray, nodes: np.ndarray) -> None:
    """A pass over all rows for each node is quicker than one look-up a row, as it runs on vectors.

    From the last node back, so that no row's new number is taken for an old one.
    """
    for node in range(n_nodes - 1, -1, -1):
        column, cut = bins[splits[n_nodes + node, 0]], uint8(splits[n_nodes + node, 1])
        old, left, right = uint8(node), uint8(2 * node), uint8(2 * node + 1)
        for row in range(len(nodes)):
            child = right if column[row] > cut else left
            nodes[row] = child if nodes[row] == old else nodes[row]


@helper
def _add_up(sums: np.ndarray, state: State, start: int, stop: int) -> None:
    for row in range(uint64(start), uint64(stop)):
        _add(sums, uint64(N_LEAVES) + uint64(state.nodes[row]), load_pair(state.gradients, row))


@helper
def _add_gains(bag: tuple[int, int, int], splits: np.ndarray, state: State) -> None:
    start, end, wrapped = bag
    inside, outside = state.sums[0], state.sums[1]
    for place in range(N_LEAVES, 2 * N_LEAVES):
        inside[place, 0] = inside[place, 1] = outside[place, 0] = outside[place, 1] = 0.0
    _add_up(inside, state, 0, wrapped)
    _add_up(outside, state, wrapped, start)
    _add_up(inside, state, start, end)
    _add_up(outside, state, end, len(state.nodes))
    for place in range(N_LEAVES - 1, 0, -1):
        for sums in (inside, outside):
            store(sums, place, load_pair(sums, 2 * place) + load_pair(sums, 2 * place + 1))
        if splits[place, 1] == N_BINS:
            continue
        difference = 0.0  # between the two sides' mean gradients in the bag
        for side in range(2):
            left, right = state.sums[side, 2 * place], state.sums[side, 2 * place + 1]
            if left[1] > 0 and right[1] > 0:
                own = left[0] / left[1] - right[0] / right[1]
                difference = own if side == 0 else difference
                size = left[1] * right[1] / state.sums[side, place, 1]
                state.gains[side, splits[place, 0]] += difference * own * size


@helper
def _update_number(steps: np.ndarray, state: State) -> None:
    """Move each leaf's rows towards the mean of those in the bag."""
    sums, fitted = state.sums[0, N_LEAVES:], state.fitted[0]
    for leaf in range(N_LEAVES):
        steps[leaf] = RATE * sums[leaf, 0] / (sums[leaf, 1] + PENALTY)
    for row in range(len(fitted)):
        fitted[row] += steps[uint64(state.nodes[row])]


@helper
def _update_classes(
    targets: np.ndarray,
    weights: np.ndarray,
    bag: tuple[int, int, int],
    steps: np.ndarray,
    state: State,
) -> None:
    """Move every class's log odds by a Newton step in each leaf, which the bag's rows decide."""
    start, end, wrapped = bag
    nodes, sums, factors = state.nodes, state.sums[0], state.merits
    n_outputs, n_rows = targets.shape
    # Of two classes, the second takes the opposite step.
    for output in range(1 if n_outputs == 2 else n_outputs):
        target, shares = targets[output], state.fitted[output]
        for leaf in range(N_LEAVES):
            sums[leaf, 0] = sums[leaf, 1] = 0.0
        for first, stop in ((0, wrapped), (start, end)):
            for row in range(uint64(first), uint64(stop)):
                own, share = uint64(nodes[row]), shares[row]
                sums[own, 0] += weights[row] * (target[row] - share)
                sums[own, 1] += weights[row] * share * (1 - share)
        for leaf in range(N_LEAVES):
            step = sums[leaf, 0] / (sums[leaf, 1] + PENALTY) * (1 - 1 / n_outputs)
            steps[output, leaf] = RATE * min(max(step, -10.0), 10.0)
            if n_outputs == 2:
                steps[1, leaf] = -steps[0, leaf]
    for output in range(n_outputs):
        shares = state.fitted[output]
        for leaf in range(N_LEAVES):
            factors[leaf] = math.exp(steps[output, leaf])
        for row in range(n_rows):
            shares[row] *= factors[uint64(nodes[row])]
            state.totals[row] = shares[row] + (state.totals[row] if output else 0.0)
    for output in range(n_outputs):
        shares = state.fitted[output]
        for row in range(n_rows):
            shares[row] /= state.totals[row]
