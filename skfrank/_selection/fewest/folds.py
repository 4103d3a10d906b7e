"""The folds of `SelectFewest`."""

from numbers import Integral
from typing import Any

import numpy as np

from skfrank._base import check_count, listing, option
from skfrank._curves.dealing import forward_folds, most_folds, shuffled_folds
from skfrank._table import Dataset

N_FOLDS = 5
ALL_FOLDS = 20  # with the repeats
ENOUGH_TESTS = 20_000  # rows tested over all repeats, past which another repeat changes little


def is_count(cv: Any) -> bool:
    """Whether `cv` leaves it to skfrank to deal the folds."""
    return cv is None or isinstance(cv, Integral)


def time_order_text(name: str, measured: str = "") -> str:
    return (
        f"in the order of {listing([name])}, the target follows its own previous value, so "
        f"shuffled folds flatter the score.{measured} To predict later rows, pass "
        f"{option('time', name)}."
    )


def deal_folds(cv: Any, data: Dataset, random: np.random.Generator) -> list[Any]:
    """The repeats, each as a value of `cv`. A splitter is used as it is given."""
    if not is_count(cv):
        if data.time is not None:
            raise ValueError(
                f"{option('time')} makes the folds, so {option('cv')} can only give their number. "
                "Leave one of the two out."
            )
        return [cv]
    n_folds = N_FOLDS if cv is None else check_count("cv", cv, minimum=2)
    if data.time is not None:
        return [forward_folds(data, n_folds)]
    n_folds = min(n_folds, most_folds(data))
    n_rows = data.table.n_rows if data.weights is None else np.count_nonzero(data.weights)
    n_repeats = min(-(-ALL_FOLDS // n_folds), -(-ENOUGH_TESTS // n_rows))
    return [shuffled_folds(data, n_folds, random) for _ in range(n_repeats)]
