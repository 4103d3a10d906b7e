"""The *bulk* of a numeric column: the range that leaves out wild cells, codes and a heavy tail.

Values are *far* if a gap parts them from those nearer the middle, that gap is several times as wide
as those are, and they are few or take few values. Such are typing errors, a change of unit, and
codes such as -999. A heavy tail has no gap, so it is cut off by *fences*.
"""

import numpy as np

from skfrank._runtime.jit import as_kernel_array, helper, lean_kernel

FEWEST_KNOWN = 16  # values, without which none stands out from the rest
GAP = 3.0  # times the width of the values inside it
MOST_WILD = 0.05  # the share of the values that may be far, unless they are codes
MOST_CODES = 3
TAIL = 0.025  # the share at each end that is left out of the width between the fences


def find_bulk(ordered: np.ndarray) -> np.ndarray:
    """(4, columns): the lowest and the highest value that is not far, and the two fences.

    `ordered` is (columns, rows), with each column sorted. Where there is no limit, it is infinite.
    """
    limits = np.tile([[-np.inf], [np.inf]], (2, len(ordered)))
    _find_bulk(as_kernel_array(ordered, np.float64), limits)
    return limits


def without_far_values(values: np.ndarray) -> np.ndarray:
    """(columns, rows), with missing values in their place."""
    low, high, _, _ = find_bulk(np.sort(values, axis=1))[:, :, None]
    return np.where((values < low) | (values > high), np.nan, values)


@lean_kernel
def _find_bulk(ordered: np.ndarray, limits: np.ndarray) -> None:
    for column in range(len(ordered)):
        values, last = ordered[column], ordered.shape[1] - 1
        while last >= 0 and np.isnan(values[last]):
            last -= 1
        if last + 1 < FEWEST_KNOWN:
            continue
        first = _last_near(values, last, 0, -1)
        last = _last_near(values, first, last, 1)
        limits[0, column] = values[first]
        limits[1, column] = values[last]
        n_tail = int(TAIL * (last - first + 1)) + 1
        if last - first > 2 * n_tail and values[last - n_tail] > values[first + n_tail]:
            low, high = values[first + n_tail], values[last - n_tail]
            limits[2, column] = low - (high - low)
            limits[3, column] = high + (high - low)


@helper
def _last_near(values: np.ndarray, start: int, end: int, step: int) -> int:
    """Walk from `end` back to the middle, and return the place before the innermost wide gap."""
    size = (end - start) * step + 1
    found, n_different = end, 0
    for n_beyond in range(1, size):
        place = end - step * n_beyond
        gap = (values[place + step] - values[place]) * step
        n_different += gap > 0
        # One code may fill most of a column, so the walk can pass the middle for its sake.
        are_codes = n_different <= (MOST_CODES if 2 * n_beyond <= size else 1)
        if not are_codes and n_beyond > MOST_WILD * size:
            break
        # From a quarter of the way up those inside, as their other end may hold far values too.
        width = (values[place] - values[start + step * ((size - n_beyond) // 4)]) * step
        if width > 0 and gap > GAP * width:
            found = place
    return found
