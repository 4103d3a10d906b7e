"""FCBF, and the symmetrical uncertainty of two columns, the slow and obvious way."""

from itertools import product

import numpy as np
from scipy import stats


def uncertainty(first, second):
    """Of two lists of values, where None is missing and is spread over the others."""
    rows, columns = (sorted(set(each) - {None}) for each in (first, second))
    pairs, table = list(zip(first, second, strict=True)), np.zeros((len(rows), len(columns)))
    n_whole = sum(None not in pair for pair in pairs)
    for (i, a), (j, b) in product(enumerate(rows), enumerate(columns)):
        share_a = first.count(a) / (len(first) - first.count(None))
        share_b = second.count(b) / (len(second) - second.count(None))
        table[i, j] = (
            pairs.count((a, b)) * (1 + pairs.count((None, None)) / max(n_whole, 1))
            + share_a * pairs.count((None, b))
            + share_b * pairs.count((a, None))
        )
    if not table.sum():
        return 0.0
    apart = stats.entropy(table.sum(axis=0)) + stats.entropy(table.sum(axis=1))
    shared = apart - stats.entropy(table.ravel())
    return 2 * shared / apart if shared > 1e-12 else 0.0


def fcbf(columns, y, threshold):
    """The positions of the kept ones among `columns`, which are such lists."""
    merits, kept = [uncertainty(column, y) for column in columns], []
    for place in sorted(range(len(columns)), key=lambda place: -round(merits[place], 10)):
        if merits[place] > threshold and all(
            uncertainty(columns[place], columns[other]) < merits[place] - 1e-12 for other in kept
        ):
            kept.append(place)
    return sorted(kept)
