"""Tables that have a feature in each row, as those of genes do."""

import re

from skfrank._io.grid import Grid
from skfrank._io.inference import NO_NUMBER
from skfrank._io.numbers import is_number
from skfrank._io.options import Reading
from skfrank._io.orange import Declared


def transposed(
    grid: Grid, header: list[Declared], line: int | None, reading: Reading
) -> tuple[Grid, list[Declared], list[int]]:
    """The grid turned over, with its columns and the line on which each stands."""
    columns = (
        [header[position].name, *cells.of_rows()]
        for position in range(grid.width)
        if any((cells := grid.cells(position)).labels)
    )
    corner, *names = next(columns)
    turned, samples = Grid(1 + len(names), reading, grid.delimiter), []
    for row in columns:
        turned.add(0, row)
        samples.append(row[0])
    if not samples:
        raise reading.error("there are names of features, but no data beside them.")
    # The header is no feature, but it may hold the labels.
    role = "meta" if len(set(samples)) == len(samples) else "class"
    return turned, [Declared(corner, role=role), *map(Declared, names)], [line or 0, *grid.lines]


def looks_transposed(names: list[str], rows: list[list[str]]) -> bool:
    """Whether the first rows have names of their own, and their last three cells are alike."""
    keys = {cells[0] for cells in rows} - {""}
    if len(names) < 4 or len(keys) < len(rows) or any(map(is_number, keys)):
        return False
    ends = [cells[len(names) - 3 : len(names)] for cells in rows]
    others = [cells for cells in ends if not any(map(is_number, cells))]
    has_labels = any(NO_NUMBER.isdisjoint(cells) for cells in others if cells)
    are_numbered = len({re.sub(r"\d+", "", name) for name in names[-3:]}) == 1
    n_numeric = sum(all(map(is_number, cells)) for cells in ends)
    return 2 * n_numeric > len(rows) and (has_labels or are_numbered)
