"""Many columns of codes at once, without pandas' cost for each column."""

from functools import lru_cache

import numpy as np

from skfrank._runtime.jit import lean_kernel

_BITS = 32  # in a mask, which has one for each value that a column holds


def recode_small_integers(values: np.ndarray, positions: list[int]) -> dict[int, np.ndarray]:
    """The categories of those of the columns that hold only 0 to 31. They become codes in place.

    The columns at `positions` hold whole numbers or missing values.
    """
    if not positions:
        return {}
    categories, masks = {}, np.empty(len(positions), np.int64)
    _find_masks(values, np.array(positions, np.int64), masks)
    for position, mask in zip(positions, masks.tolist(), strict=True):
        if mask:
            found = categories[position] = _members(mask).copy()
            if found[-1] >= len(found):
                code_of = found.astype(int).searchsorted(range(_BITS))
                values[position] = code_of[values[position].astype(np.intp)]
    return categories


@lean_kernel
def _find_masks(values: np.ndarray, positions: np.ndarray, masks: np.ndarray) -> None:
    """A column with a missing value or any other value gets 0. The inner loop is vectorised."""
    for index in range(len(positions)):
        cells, mask = values[positions[index]], 0
        for row in range(len(cells)):
            is_small = (cells[row] >= 0) & (cells[row] < _BITS)
            mask |= 1 << int(np.int32(cells[row] if is_small else float(_BITS)))
        masks[index] = 0 if mask >> _BITS else mask


@lru_cache(1024)
def _members(mask: int) -> np.ndarray:
    return np.array([value for value in range(_BITS) if mask >> value & 1], dtype=object)
