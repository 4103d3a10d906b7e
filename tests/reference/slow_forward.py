"""Slow, obvious forward selection: a new ridge fit for every candidate and every held-out row."""

from collections import Counter
from fractions import Fraction
from math import sqrt
from statistics import fmean, pstdev

import numpy as np
import pandas as pd

from reference import slow_blend
from reference.slow import cells

PENALTY = 30.0


def centred(values):
    """Exactly, with 0 for a gap."""
    known = [Fraction(value) for value in values if value is not None]
    mean = sum(known) / len(known)
    return [0.0 if value is None else float(Fraction(value) - mean) for value in values]


def standardised(values):
    spread = pstdev([value for value in values if value is not None]) or 1.0
    return [value / spread for value in centred(values)]


def number_inputs(values, with_values):
    lowest, highest, _, _ = slow_blend.bulk(np.array(values, float))
    values = [
        value if value is not None and lowest <= value <= highest else None for value in values
    ]
    known = [value for value in values if value is not None]

    def rank(value):
        return fmean(place for place, other in enumerate(sorted(known)) if other == value)

    ranks = standardised([None if value is None else rank(value) for value in values])
    squares = [None if value is None else z * z / 2 for value, z in zip(values, ranks, strict=True)]
    inputs = [ranks, centred(squares)]
    if with_values:
        inputs.append(standardised(values))
    if None in values:
        inputs.append(standardised([float(value is None) for value in values]))
    return inputs


def category_inputs(values, most_values):
    counts = Counter(values)
    fewest = 2 if len(values) < 30 else 3 if len(values) < 40 else 4 if len(values) < 50 else 5
    by_count = sorted(counts, key=lambda value: (-counts[value], value is None, value))
    common = [value for value in by_count[:most_values] if counts[value] >= fewest]
    pooled = [value if value in common else "rare" for value in values]
    inputs = [[float(value == level) for value in pooled] for level in dict.fromkeys(pooled)]
    if len(inputs) == 1:
        return None
    return np.array(inputs) / sqrt(sum(np.var(marks) for marks in inputs))


def block(column, with_values, most_values=50):
    """(rows, inputs), or None for a column that says nothing."""
    values, n_categories = cells(column)
    if len(set(values)) == 1:
        return None
    if n_categories:
        inputs = category_inputs(values, most_values)
    else:
        inputs = number_inputs(values, with_values)
    return None if inputs is None else np.transpose(inputs)


def held_out_error(blocks, outputs, weights):
    design = np.column_stack([np.ones(len(outputs)), *blocks])
    penalties = np.diag([0.0] + [PENALTY] * (design.shape[1] - 1))
    error = 0.0
    for row in range(len(outputs)):
        others = np.arange(len(outputs)) != row
        weighed = design[others].T * weights[others]
        fit = np.linalg.solve(weighed @ design[others] + penalties, weighed @ outputs[others])
        error += weights[row] * ((outputs[row] - design[row] @ fit) ** 2).sum()
    return error


def is_copy(candidate, pick):
    design = np.column_stack([np.ones(len(pick)), pick])
    left = candidate - design @ np.linalg.lstsq(design, candidate, rcond=1e-10)[0]
    return (left**2).sum() <= 1e-10 * len(pick) * candidate.var(axis=0).sum()


def picks(X, y, weights=None, first=(), n_ranked=None, most_values=50):
    """{position: gain}, in the order of picking. A `category` y is classes."""
    is_numeric = not isinstance(y.dtype, pd.CategoricalDtype)
    outputs = (
        np.array(centred(list(slow_blend.tamed(y.to_numpy()))))[:, None]
        if is_numeric
        else pd.get_dummies(y).to_numpy(float)
    )
    weights = np.ones(len(y)) if weights is None else weights / np.mean(weights)
    blocks = {place: block(X[name], is_numeric, most_values) for place, name in enumerate(X)}
    blocks = {place: inputs for place, inputs in blocks.items() if inputs is not None}
    at_first, gains = held_out_error([], outputs, weights), {}

    def error(places):
        chosen = [blocks[place] for place in places if place in blocks]
        return held_out_error(chosen, outputs, weights) / at_first

    def is_new(place):
        return not any(is_copy(blocks[place], blocks[pick]) for pick in gains if pick in blocks)

    for place in first:
        gains[place] = error(gains) - error([*gains, place])
    luck, is_idle = np.log(max(len(blocks), 1)) / len(y), []
    while len(gains) < (n_ranked or X.shape[1]):
        errors = {place: error([*gains, place]) for place in blocks if is_new(place)}
        if not errors or (n_ranked is None and sum(is_idle[-5:]) == 5):
            break
        least = min(errors.values())
        best = next(place for place in errors if errors[place] <= least + 1e-10 * max(1, least))
        before = error(gains)
        gains[best] = before - errors[best]
        is_idle.append(gains[best] <= luck * before + 1e-10)
    return gains
