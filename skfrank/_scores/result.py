"""What a score function returns."""

from typing import NamedTuple

import numpy as np


class Scores(NamedTuple):
    """What a score says of each column, in the table's order."""

    values: np.ndarray  # higher is better
    pvalues: np.ndarray | None = None
    gains: np.ndarray | None = None  # a greedy pick's criterion when it was made; otherwise NaN
