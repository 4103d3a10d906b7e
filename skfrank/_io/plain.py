"""Which columns of a large table pandas may parse, because it reads them as we would."""

from typing import NamedTuple

import numpy as np

from skfrank._io.grid import Grid
from skfrank._io.numbers import are_plain, are_whole, spell_numbers


class PlainColumns(NamedTuple):
    numbers: dict[int, np.ndarray]  # by position
    mark: str
    doubtful: set[int]  # those whose first cells, like 1.234, leave the decimal mark open


def parse_plain_columns(grid: Grid, decimal: str | None, missing: frozenset[str]) -> PlainColumns:
    samples = [
        [cell for cell in map(str.strip, column) if cell not in missing]
        for column in zip(*grid.sample, strict=True)
    ]
    has_commas = any("," in "".join(cells) and are_plain(cells, ",") for cells in samples)
    mark = decimal or ("," if has_commas and grid.delimiter != "," else ".")
    plain = {position for position, cells in enumerate(samples) if are_plain(cells, mark)}
    whole = {p for p in plain if mark not in "".join(samples[p]) and are_whole(samples[p])}
    if whole and grid.has_leading_zeros():
        plain -= whole
    numbers = grid.parse_numbers(plain, mark, missing)
    for position in whole.intersection(numbers):
        sizes = np.abs(numbers[position].astype(float))
        # Nothing but missing values may be text such as "-", and a float would have lost digits.
        if np.isnan(sizes).all() or (sizes >= 2**53).any():
            del numbers[position]
    other = "," if mark == "." else "."
    doubtful = {
        position
        for position, values in numbers.items()
        if values.dtype == float
        and not decimal
        and spell_numbers(samples[position], other) is not None
    }
    return PlainColumns(numbers, mark, doubtful)
