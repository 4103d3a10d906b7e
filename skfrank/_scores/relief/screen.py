"""The first step of ReliefF: rule out, on the grid, nearly every point as a neighbour."""

from typing import NamedTuple

import numpy as np

from skfrank._runtime.jit import lean_kernel
from skfrank._runtime.simd import (
    LANES,
    aligned,
    bits_at_most,
    if_equal,
    load,
    maximum,
    minimum,
    minimum_of_halves,
    next_lane,
    repeat,
    store,
    sum_of_halves,
)
from skfrank._scores.relief.grid import FAR, HALVES, NUMBERS, Grid
from skfrank._scores.relief.points import Layout

STRIPE = 1024  # points whose distances are held at once
ROOM = 1000  # for a reference's candidates, at first
CHAIN = 16  # the longest sorted list that is worth inserting into


class Candidates(NamedTuple):
    """The points that may be neighbours, class by class: int32, with a lane for each reference."""

    references: np.ndarray  # int64, (at most LANES,)
    entries: np.ndarray  # (LANES, room, 2): a point, and its distance on the grid
    starts: np.ndarray  # (classes + 1, LANES): where each class's candidates begin
    limits: np.ndarray  # (classes, LANES): those beyond it only passed an earlier, wider limit
    margin: int  # the grid's


class Screen:
    """A grid, and the working space that one thread needs to search it."""

    def __init__(self, layout: Layout, grid: Grid, n_neighbors: int) -> None:
        self.grid, self._class_starts = grid, layout.class_starts
        n_blocks, n_points, width = grid.words.shape
        n_classes = len(layout.class_sizes)
        self._found = Candidates(
            references=np.zeros(0, np.int64),
            entries=np.empty(
                (LANES, min(n_points, ROOM + 4 * n_classes * n_neighbors), 2), np.int32
            ),
            starts=np.zeros((n_classes + 1, LANES), np.int32),
            limits=np.empty((n_classes, LANES), np.int32),
            margin=grid.margin,
        )
        self._panel = aligned((n_blocks, width, LANES), np.int32)
        self._distances = aligned((min(STRIPE, n_points), LANES), np.int32)
        # One place more, since a reference finds itself.
        self._nearest = aligned((min(n_neighbors + 1, n_points), LANES), np.int32)

    def find(self, references: np.ndarray) -> Candidates:
        """Candidates for up to LANES references. The next call overwrites them."""
        self._panel[:, :, : len(references)] = self.grid.words.take(references, 1).swapaxes(1, 2)
        # Spare lanes repeat the first reference.
        self._panel[:, :, len(references) :] = self._panel[:, :, :1]
        space = self._panel, self._distances, self._nearest
        while True:
            _screen(self.grid, self._class_starts, *space, self._found)
            needed = int(self._found.starts[-1].max())
            if needed <= self._found.entries.shape[1]:
                return self._found._replace(references=references)
            entries = np.empty((LANES, needed + needed // 2, 2), np.int32)
            self._found = self._found._replace(entries=entries)


@lean_kernel
def _screen(
    grid: Grid,
    class_starts: np.ndarray,
    panel: np.ndarray,
    distances: np.ndarray,
    nearest: np.ndarray,
    found: Candidates,
) -> None:
    """Fill `found` for the references whose words are in `panel` (int32, (blocks, width, LANES)).

    `distances` (STRIPE, LANES) and `nearest` (places, LANES) are int32 working space. `nearest`
    holds distances to that many different points of a class, in sorted chains, so the largest of
    them, plus the margin, is a limit that no neighbour and no tie can pass.
    Candidates for which there is no room are only counted.
    """
    words, contents, bases, levels, margin = grid
    _, entries, starts, limits, _ = found
    width = words.shape[2]
    for code in range(len(class_starts) - 1):
        start, stop = class_starts[code], class_starts[code + 1]
        places = min(len(nearest), stop - start)
        chains = (places + CHAIN - 1) // CHAIN
        # Inserting only the nearest of each group is much quicker, and hardly widens the limit.
        group = max(1, min(stop - start, STRIPE) // (4 * places))
        entering = limit = repeat(FAR)
        waiting, chain = group, 0
        for place in range(places):
            store(nearest, place, limit)
        store(starts, code + 1, load(starts, code))

        for first in range(start, stop, STRIPE):
            count = min(STRIPE, stop - first)
            # A block at a time, so that its part of the panel stays in the fastest cache.
            for block in range(len(contents)):
                content, lead = contents[block], block * width
                for offset in range(count):
                    point = np.uint64(first + offset)
                    overlap = repeat(0)
                    if content == HALVES:
                        for word in range(width):
                            other = repeat(words[block, point, word])
                            overlap += minimum_of_halves(load(panel, lead + word), other)
                        overlap = sum_of_halves(overlap)
                    elif content == NUMBERS:
                        for word in range(width):
                            other = repeat(words[block, point, word])
                            overlap += minimum(load(panel, lead + word), other)
                    else:
                        for word in range(width):
                            cell = words[block, point, word]
                            reward = repeat(cell if cell < 0 else levels // 2)
                            overlap += if_equal(load(panel, lead + word), repeat(cell), reward)
                    before = load(distances, offset) if block else repeat(bases[point])
                    store(distances, offset, before - overlap - overlap)

            for offset in range(count):
                entering = minimum(entering, load(distances, offset))
                waiting -= 1
                if waiting == 0:
                    place = chain
                    while place < places:
                        held = load(nearest, place)
                        store(nearest, place, minimum(held, entering))
                        entering, place = maximum(held, entering), place + chains
                    entering, waiting, chain = repeat(FAR), group, (chain + 1) % chains
            limit = repeat(-FAR)
            for place in range(places):
                limit = maximum(limit, load(nearest, place))
            limit += repeat(margin)

            for offset in range(count):
                bits = bits_at_most(load(distances, offset), limit)
                while bits:
                    lane = next_lane(bits)
                    end = starts[code + 1, lane]
                    if end < entries.shape[1]:
                        entries[lane, end, 0] = first + offset
                        entries[lane, end, 1] = distances[offset, lane]
                    starts[code + 1, lane] = end + 1
                    bits &= bits - 1
        store(limits, code, limit)
