"""Growing boosted trees, level by level, for the sake of their gains.

A tree's *bag* is the rows that it grows on: a run of the shuffled rows, which wraps around the end.
The nodes of a level are numbered from 0, and node j has the children 2j and 2j + 1. A node that
cannot be split sends all its rows to the first, which may be split on the next level's columns.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from skfrank._runtime.jit import helper, lean_kernel
from skfrank._scores.trees.binning import N_BINS, BinnedTable

DEPTH = 4
N_LEAVES = 2**DEPTH
RATE = 0.15
PENALTY = 1.0  # on a leaf's value, as so much weight or curvature
# A split's gain counts in full for the column that has gained most so far, and by this share for
# one that has gained nothing. So of two near copies, one takes it all.
REUSE = 0.8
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
    gradients: np.ndarray  # float64, (rows,), weighted
    nodes: np.ndarray  # uint8, (rows,)
    histogram: np.ndarray  # float64, (N_LEAVES / 2 * N_BINS, 2): gradient and weight
    # By a node's place in the whole tree, where the root is 1 and place p has 2p and 2p + 1:
    splits: np.ndarray  # int64, (N_LEAVES, 2): the column, and the last bin that goes left
    merits: np.ndarray  # float64, (N_LEAVES,)
    sums: np.ndarray  # float64, (2 * N_LEAVES, 4): gradient and weight in the bag, and out of it


def new_state(table: BinnedTable) -> State:
    n_columns, n_rows = table.bins.shape
    prior = table.targets @ table.weights / table.weights.sum()
    return State(
        np.repeat(prior[:, None], n_rows, axis=1),
        np.zeros((2, n_columns)),
        np.empty(n_rows),
        np.empty(n_rows, np.uint8),
        np.zeros((N_LEAVES // 2 * N_BINS, 2)),
        np.empty((N_LEAVES, 2), np.int64),
        np.empty(N_LEAVES),
        np.empty((2 * N_LEAVES, 4)),
    )


@lean_kernel
def grow_trees(table: BinnedTable, plan: Plan, state: State, first: int, stop: int) -> None:
    """Add the trees from `first` to `stop`. Each splits on one output in turn, and updates all."""
    bins, targets, weights = table
    n_outputs, n_rows = targets.shape
    for tree in range(first, stop):
        target, fitted = targets[tree % n_outputs], state.fitted[tree % n_outputs]
        for row in range(n_rows):
            state.gradients[row] = weights[row] * (target[row] - fitted[row])
            state.nodes[row] = 0
        most = _LEAST_GAIN
        for gain in state.gains[0]:
            most = max(most, gain)
        start = plan.starts[tree]
        end = min(start + plan.n_bag, n_rows)
        bag = start, end, start + plan.n_bag - end  # the rows from start to end, and the first few
        for level in range(DEPTH):
            n_nodes = 1 << level
            for place in range(n_nodes, 2 * n_nodes):
                state.merits[place] = _LEAST_GAIN
                state.splits[place, 0], state.splits[place, 1] = 0, N_BINS
            for column in plan.tried[tree, level]:
                _count(bins[column], weights, state, start, end)
                _count(bins[column], weights, state, 0, bag[2])
                discount = REUSE + (1 - REUSE) * math.sqrt(state.gains[0, column] / most)
                _find_splits(column, discount, n_nodes, plan.least_leaf, state)
            _descend(bins, n_nodes, state)
        _add_gains(weights, bag, state)
        _update(targets, weights, bag, state)


@helper
def _count(bins: np.ndarray, weights: np.ndarray, state: State, start: int, stop: int) -> None:
    histogram, nodes, gradients = state.histogram, state.nodes, state.gradients
    # Unsigned indices spare the check for a negative one.
    for row in range(uint64(start), uint64(stop)):
        cell = uint64(nodes[row]) * uint64(N_BINS) + uint64(bins[row])
        histogram[cell, 0] += gradients[row]
        histogram[cell, 1] += weights[row]


@helper
def _find_splits(
    column: int, discount: float, n_nodes: int, least_leaf: float, state: State
) -> None:
    """Keep each node's best cut of one column, if it is the best so far. Clears the histogram."""
    histogram = state.histogram
    for node in range(n_nodes):
        first, place = uint64(node * N_BINS), n_nodes + node
        gradient = weight = 0.0
        for cell in range(first, first + uint64(N_BINS)):
            gradient += histogram[cell, 0]
            weight += histogram[cell, 1]
        if weight >= 2 * least_leaf:
            mean, needed = gradient / weight, state.merits[place] * _MARGIN / (discount * weight)
            left_gradient = left = 0.0
            for cell in range(first, first + uint64(N_BINS)):
                left_gradient += histogram[cell, 0]
                left += histogram[cell, 1]
                excess, right = left_gradient - mean * left, weight - left
                # The gain is weight * excess² / (left * right).
                if (excess * excess > needed * left * right) & (min(left, right) >= least_leaf):
                    needed = excess * excess / (left * right) * _MARGIN
                    state.merits[place] = needed / _MARGIN * discount * weight
                    state.splits[place, 0], state.splits[place, 1] = column, cell - first
        for cell in range(first, first + uint64(N_BINS)):
            histogram[cell, 0] = histogram[cell, 1] = 0.0


@helper
def _descend(bins: np.ndarray, n_nodes: int, state: State) -> None:
    nodes, splits = state.nodes, state.splits
    for row in range(len(nodes)):
        place = uint64(n_nodes + nodes[row])
        nodes[row] = 2 * nodes[row] + (bins[uint64(splits[place, 0]), row] > splits[place, 1])


@helper
def _add_gains(weights: np.ndarray, bag: tuple[int, int, int], state: State) -> None:
    sums, (start, end, wrapped) = state.sums, bag
    for place in range(N_LEAVES, 2 * N_LEAVES):
        sums[place, 0] = sums[place, 1] = sums[place, 2] = sums[place, 3] = 0.0
    for row in range(len(weights)):
        leaf = uint64(N_LEAVES + state.nodes[row])
        side = uint64(0 if start <= row < end or row < wrapped else 2)
        sums[leaf, side] += state.gradients[row]
        sums[leaf, side + uint64(1)] += weights[row]
    for place in range(N_LEAVES - 1, 0, -1):
        left, right = sums[2 * place], sums[2 * place + 1]
        for kind in range(4):
            sums[place, kind] = left[kind] + right[kind]
        if state.splits[place, 1] < N_BINS:
            column, inside = state.splits[place, 0], left[0] / left[1] - right[0] / right[1]
            state.gains[0, column] += inside * inside * left[1] * right[1] / sums[place, 1]
            if left[3] > 0 and right[3] > 0:
                outside = left[2] / left[3] - right[2] / right[3]
                state.gains[1, column] += inside * outside * left[3] * right[3] / sums[place, 3]


@helper
def _update(
    targets: np.ndarray, weights: np.ndarray, bag: tuple[int, int, int], state: State
) -> None:
    """Move every output by a Newton step in each leaf, which the bag's rows decide."""
    sums, nodes, (start, end, wrapped) = state.sums, state.nodes, bag
    n_outputs, n_rows = targets.shape
    if n_outputs == 1:
        for leaf in range(N_LEAVES):
            sums[leaf, 0] = RATE * sums[N_LEAVES + leaf, 0] / (sums[N_LEAVES + leaf, 1] + PENALTY)
        for row in range(n_rows):
            state.fitted[0, row] += sums[uint64(nodes[row]), 0]
        return
    totals = state.gradients  # which are no longer needed
    for row in range(n_rows):
        totals[row] = 0.0
    for output in range(n_outputs):
        target, shares = targets[output], state.fitted[output]
        for leaf in range(N_LEAVES):
            sums[leaf, 0] = sums[leaf, 1] = 0.0
        for row in range(n_rows):
            if start <= row < end or row < wrapped:
                own, share = uint64(nodes[row]), shares[row]
                sums[own, 0] += weights[row] * (target[row] - share)
                sums[own, 1] += weights[row] * share * (1 - share)
        for leaf in range(N_LEAVES):
            step = sums[leaf, 0] / (sums[leaf, 1] + PENALTY) * (1 - 1 / n_outputs)
            sums[leaf, 0] = math.exp(RATE * min(max(step, -10.0), 10.0))
        for row in range(n_rows):
            shares[row] *= sums[uint64(nodes[row]), 0]
            totals[row] += shares[row]
    for output in range(n_outputs):
        shares = state.fitted[output]
        for row in range(n_rows):
            shares[row] /= totals[row]
