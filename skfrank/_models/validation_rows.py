"""Setting some training rows aside, on which early stopping is judged."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

HELD_SHARE = 0.2


def validation_rows(
    y: np.ndarray, are_classes: bool, groups: Any, times: Any, seed: Any, share: float = HELD_SHARE
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to train on, and about `share` of them to validate on.

    Those are the latest, or else whole groups, or else a share of each class. If none can be
    spared, all rows serve as both.
    """
    random, is_held = check_random_state(seed), np.zeros(len(y), bool)
    one_in = max(2, round(1 / share))
    codes = pd.factorize(y)[0] if are_classes else np.zeros(len(y), np.int64)
    if times is not None:
        start = np.sort(times)[len(y) - max(1, len(y) // one_in)]
        is_held = np.asarray(times) >= start if start > np.min(times) else np.asarray(times) > start
    elif groups is not None:
        units = pd.factorize(np.asarray(groups))[0]
        is_held = random.permutation(units.max() + 1)[units] % one_in == 1
    else:
        shuffled = random.permutation(len(y))
        is_held[shuffled[np.argsort(codes[shuffled], kind="stable")][one_in - 1 :: one_in]] = True
    is_held &= np.isin(codes, codes[~is_held])  # the model must learn of every class
    if not is_held.any():
        return np.arange(len(y)), np.arange(len(y))
    return np.flatnonzero(~is_held), np.flatnonzero(is_held)
