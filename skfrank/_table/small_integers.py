"""Many columns of codes at once, without pandas' cost for each column."""

from functools import lru_cache

import numpy as np

_BITS = 32  # in a mask, which has one for each value that a column holds
_TILE = 32_768  # cells that stay in the cache


def recode_small_integers(values: np.ndarray, positions: list[int]) -> dict[int, np.ndarray]:
    """The categories of those of the columns that hold only 0 to 31. They become codes in place.

    The columns at `positions` hold whole numbers or gaps.
    """
    categories, step = {}, max(1, _TILE // values.shape[1])
    for first in range(0, len(positions), step):
        some = positions[first : first + step]
        cells = values[some]
        is_small = (cells.min(axis=1) >= 0) & (cells.max(axis=1) < _BITS)
        with np.errstate(invalid="ignore"):
            small = cells.astype(np.int32).view(np.uint32)
        masks = np.bitwise_or.reduce(np.uint32(1) << small, axis=1).tolist()
        for index in np.flatnonzero(is_small).tolist():
            found = categories[some[index]] = _members(masks[index]).copy()
            if found[-1] >= len(found):
                values[some[index]] = found.astype(int).searchsorted(range(_BITS))[small[index]]
    return categories


@lru_cache(1024)
def _members(mask: int) -> np.ndarray:
    return np.array([value for value in range(_BITS) if mask >> value & 1], dtype=object)
