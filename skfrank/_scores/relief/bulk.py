"""Finding the few points that lie so far out that they squash all others into a step of the grid.

A row of 1e9 in every column is one. The grid then zooms in on the others, the *bulk*.
"""

from typing import NamedTuple

import numpy as np

from skfrank._scores.relief.points import PLAIN, Layout

FAR_SHARE = 0.1  # of the points, at most
_SAMPLE = 15
_SQUASHED = 0.02  # the diff between usual points, below which it is worth a look
_JUMP = 4  # times as far from the centre. Then a far point is further than any two others are apart
_MOST_ZOOM = 1e100


class Bulk(NamedTuple):
    is_far: np.ndarray  # bool, (points,)
    lows: np.ndarray  # float64, (padded columns,): the bulk's lowest values
    zoom: float  # by which its largest diff can be multiplied, and stay within 1


def find_bulk(layout: Layout) -> Bulk | None:
    """None without far points, and for a table with categories or NaN, whose diffs reach 1."""
    values, scales = layout.points.values, layout.columns.scales
    if (layout.columns.kinds != PLAIN).any():
        return None
    sample = values[:: max(1, len(values) // _SAMPLE)]
    apart = np.sort((np.abs(np.diff(sample, axis=0)) * scales).max(axis=1))
    if not len(apart) or apart[len(apart) // 2] > _SQUASHED:
        return None
    offsets = values - np.median(sample, axis=0)
    radii = np.abs(offsets, out=offsets) @ scales
    outer = np.sort(radii)[-1 - int(FAR_SHARE * len(radii)) :]
    jumps = np.flatnonzero((outer[1:] > _JUMP * outer[:-1]) & (outer[:-1] > 0))
    if not len(jumps):
        return None
    is_far = radii > outer[jumps[0]]
    lows = values.min(axis=0, where=~is_far[:, None], initial=np.inf)
    highs = values.max(axis=0, where=~is_far[:, None], initial=-np.inf)
    widest = ((highs - lows) * scales).max()
    return Bulk(is_far, lows, 1 / widest) if widest > 1 / _MOST_ZOOM else None
