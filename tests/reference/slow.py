"""Slow, obvious versions of the column scores, naive Bayes and nearest neighbours."""

from collections import Counter
from fractions import Fraction
from itertools import groupby, pairwise
from math import erfc, log, log2, sqrt
from statistics import fmean, pstdev

import numpy as np
import pandas as pd


def cells(column):
    """A column's values (codes if categorical) with None for gaps, and its number of categories."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return [None if code < 0 else code for code in column.cat.codes], len(column.cat.categories)
    return [None if pd.isna(value) else value for value in column], 0


def exact_weights(weights, n_rows):
    """As fractions, so that no sum of them is rounded."""
    return [1] * n_rows if weights is None else [Fraction(float(weight)) for weight in weights]


def tally(items, weights=None):
    items, totals = list(items), Counter()
    for item, weight in zip(items, weights or [1] * len(items), strict=True):
        totals[item] += weight
    return totals


def entropy(items, weights=None):
    return entropy_of(tally(items, weights).values())


def entropy_of(counts):
    return -sum(count / sum(counts) * log2(count / sum(counts)) for count in counts if count)


def mdl_cuts(rows):
    """The lowest value of each bin but the first, from sorted (value, class, weight) rows."""
    places = [place for place in range(1, len(rows)) if rows[place - 1][0] < rows[place][0]]
    if not places:
        return []

    def size(part):
        return sum(weight for _, _, weight in part)

    def n_classes(part):
        return len({label for _, label, _ in part})

    def impurity(part):
        return entropy([label for _, label, _ in part], [weight for _, _, weight in part])

    mixed = [
        sum(size(part) * impurity(part) for part in (rows[:p], rows[p:])) / size(rows)
        for p in places
    ]
    place = next(p for p, value in zip(places, mixed, strict=True) if value < min(mixed) + 1e-10)
    whole, left, right = (
        n_classes(part) * impurity(part) for part in (rows, rows[:place], rows[place:])
    )
    cost = log2(len(places)) + log2(3 ** n_classes(rows) - 2) - (whole - left - right)
    if impurity(rows) - min(mixed) <= max(cost / size(rows), 1e-10):
        return []
    return [*mdl_cuts(rows[:place]), rows[place][0], *mdl_cuts(rows[place:])]


def binned(column, labels, bins, weights=None):
    values, n_categories = cells(column)
    every = zip(values, labels, exact_weights(weights, len(values)), strict=True)
    rows = sorted(row for row in every if row[0] is not None)
    sizes = tally([value for value, _, _ in rows], [weight for _, _, weight in rows])
    if n_categories or (bins != "mdl" and len(sizes) <= bins):
        return values
    if bins == "mdl":
        cuts = mdl_cuts(rows)
        return [None if v is None else sum(v >= cut for cut in cuts) for v in values]

    def home(value):
        below = sum(size for other, size in sizes.items() if other < value)
        middle = Fraction(2 * below + sizes[value], 2 * sum(sizes.values()))
        return min(int(middle * bins + Fraction(1e-10)), bins - 1)

    return [None if v is None else home(v) for v in values]


def binned_target(y, weights=None):
    """A numeric target as the classes that the counting scores see."""
    return pd.Series(binned(pd.Series(y), [0] * len(y), 5, weights), dtype="category")


def contingency(column, y, bins, weights=None, gaps="spread"):
    """All five measures of one column."""
    labels = list(y.cat.codes)
    values = pd.Series(binned(column, labels, bins, weights), dtype=float)
    if gaps == "value":
        values = values.fillna(np.inf)
    if values.nunique() < 2:
        return dict.fromkeys(
            ["chi_squared", "info_gain", "gain_ratio", "symmetrical_uncertainty", "gini_gain"], 0
        )
    sizes = np.ones(len(y)) if weights is None else np.asarray(weights, float)
    counts = pd.crosstab(values.fillna(-np.inf), pd.Series(labels), sizes, aggfunc="sum").fillna(0)
    table = counts.drop(index=-np.inf, errors="ignore").to_numpy()
    if -np.inf in counts.index:
        table = table + np.outer(table.sum(axis=1) / table.sum(), counts.loc[-np.inf])
    rows, classes, total = table.sum(axis=1), table.sum(axis=0), table.sum()
    expected = np.outer(rows, classes) / total
    gain = entropy_of(classes) - sum(row.sum() / total * entropy_of(row) for row in table)

    def gini(row):
        return 1 - ((row / row.sum()) ** 2).sum()

    return {
        "chi_squared": ((table - expected) ** 2 / expected).sum(),
        "info_gain": gain,
        "gain_ratio": gain / entropy_of(rows),
        "symmetrical_uncertainty": 2 * gain / (entropy_of(rows) + entropy_of(classes)),
        "gini_gain": gini(classes) - sum(row.sum() / total * gini(row) for row in table),
    }


def label_changes(column, y, ties):
    labels = list(y.cat.codes)
    pairs = list(zip(cells(column)[0], labels, strict=True))
    known = sorted(pair for pair in pairs if pair[0] is not None)
    groups = [[label for _, label in group] for _, group in groupby(known, lambda pair: pair[0])]
    gaps = [label for value, label in pairs if value is None]

    def commonest(group):
        return max(group, key=lambda c: (group.count(c), labels.count(c) * (ties != "first"), -c))

    def worst(group):
        most = group.count(commonest(group))
        return 2 * (len(group) - most) if most > len(group) / 2 else len(group) - 1

    between = sum(commonest(a) != commonest(b) for a, b in pairwise(groups))
    return between + sum(worst(group) for group in [*groups, gaps] if group)


def pick_order(X, y, method, bins=5, weights=None, first=()):
    return list(pick_gains(X, y, method, bins, weights, first))


def pick_gains(X, y, method, bins=5, weights=None, first=()):
    """{position: criterion} as picked: the columns `first`, then those that are not constant."""
    labels = list(y.cat.codes)
    columns = [binned(X[name], labels, bins, weights) for name in X]
    sizes = None if weights is None else list(weights)

    def information(one, other):
        both = zip(one, other, strict=True)
        return entropy(one, sizes) + entropy(other, sizes) - entropy(both, sizes)

    def together(one, other):
        return information(list(zip(columns[one], columns[other], strict=True)), labels)

    def merit(one, picks):
        relevance = information(columns[one], labels)
        if not picks:
            return relevance
        if method == "mrmr":
            return relevance - fmean(information(columns[one], columns[pick]) for pick in picks)
        if method == "jmi":
            return sum(together(one, pick) for pick in picks)
        return min(together(one, pick) - information(columns[pick], labels) for pick in picks)

    def novelty(one, picks):
        shared = [information(columns[one], columns[pick]) for pick in picks]
        if method == "mrmr":
            return -fmean(shared or [0])
        apart = [
            entropy(columns[one], sizes) + entropy(columns[p], sizes) - 2 * s
            for p, s in zip(picks, shared, strict=True)
        ]
        return min(apart, default=1) > 1e-10

    picks = list(first)
    left = [p for p, column in enumerate(columns) if len(set(column)) > 1 and p not in picks]
    while left:
        tied = left
        for rule in (merit, novelty):
            best = max(rule(one, picks) for one in tied)
            tied = [one for one in tied if rule(one, picks) > best - 1e-10]
        picks.append(tied[0])
        left.remove(tied[0])
    return {pick: merit(pick, picks[:place]) for place, pick in enumerate(picks)}


def naive_bayes(X, y, query):
    """The probability of each label that occurs, for a one-row frame."""
    logs = {label: log(count + 1) for label, count in Counter(y).items()}
    for name in X:
        (values, n_categories), (asked,) = cells(X[name]), cells(query[name])[0]
        distinct = sorted({value for value in values if value is not None})
        step = (distinct[-1] - distinct[0]) / (len(distinct) - 1) if len(distinct) > 1 else 0.01
        for label in logs if asked is not None else ():
            own = [v for v, c in zip(values, y, strict=True) if c == label and v is not None]
            if n_categories:
                logs[label] += log((own.count(asked) + 1) / (len(own) + n_categories))
                continue
            rounded = [round(value / step) * step for value in own] or [0.0]
            away = round(asked / step) * step - fmean(rounded)
            width = max(pstdev(rounded), step / 6) * sqrt(2)
            mass = (erfc(-(away + step / 2) / width) - erfc(-(away - step / 2) / width)) / 2
            logs[label] += log(max(mass, 1e-75))
    shares = np.exp(pd.Series(logs) - max(logs.values()))
    return shares / shares.sum()


def neighbor_votes(X, y, query, n_neighbors):
    distances = [0.0] * len(X)
    for name in X:
        (values, n_categories), (asked,) = cells(X[name]), cells(query[name])[0]
        known = [value for value in [*values, asked] if value is not None]
        for row, value in enumerate(values):
            pair = [item for item in (value, asked) if item is not None]
            if n_categories:
                term = float(len(pair) < 2 or value != asked)
            else:
                z = [(v - min(known)) / (max(known) - min(known) or 1.0) for v in pair]
                term = z[0] - z[1] if len(z) == 2 else max(z[0], 1 - z[0]) if z else 1.0
            distances[row] += term * term
    reach = sorted(distances)[:n_neighbors][-1]
    votes = pd.Series(Counter(label for label, d in zip(y, distances, strict=True) if d <= reach))
    return votes / votes.sum()
