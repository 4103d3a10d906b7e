"""Whether a target is classes or numbers, where the user has not said."""

from typing import Literal

import numpy as np
import pandas as pd
from pandas.api import types

from skfrank._base import option
from skfrank._table import columns

# What the call says beside y. "numeric" and "classes" come from a model or a metric of one kind.
# "scores classes" is weaker: the rankers have no use for numbers, and would only bin them.
Hint = Literal["numeric", "classes", "scores classes"] | None

MOST_CLASSES, MOST_IN_DOUBT = 10, 50  # different whole numbers
SEVERAL = 3  # rows for each value, on average, where a run of whole numbers may be class codes
ENOUGH_ROWS = 20  # to tell labels that name the rows from small classes


def guess_target_type(y: pd.Series, hint: Hint = None, name: str = "y") -> str:
    """The rule behind `target_type="auto"`: "numeric" or "classes", or an error if in doubt."""
    if hint == "numeric" or has_fractions(y):
        return "numeric"
    values = _different_numbers(y)
    if values is None or hint == "classes":
        _check_labels_recur(y, name)
        return "classes"
    if len(values) <= MOST_CLASSES:
        return "classes"
    is_full_run = values.min() in (0, 1) and values.max() - values.min() + 1 == len(values)
    may_be_codes = is_full_run and len(y) >= SEVERAL * len(values)
    if len(values) > MOST_IN_DOUBT and not may_be_codes:
        return "numeric"
    if hint == "scores classes":
        return "classes"
    raise ValueError(
        f"{name} has {len(values):,} different whole numbers, from {values.min():.0f} to "
        f"{values.max():.0f}, which may be amounts or classes. Pass "
        f"{option('target_type', 'numeric')} or {option('target_type', 'classes')}."
    )


def has_fractions(y: pd.Series) -> bool:
    values = _different_numbers(y)
    return values is not None and bool((values != np.round(values)).any())


def _different_numbers(y: pd.Series) -> np.ndarray | None:
    """None unless y holds numbers that are not declared as categories."""
    if columns.is_category(y.dtype):
        return None
    values = pd.unique(y)
    if types.infer_dtype(values) not in columns.NUMBERS:
        return None
    return np.asarray(values, np.float64)


def _check_labels_recur(y: pd.Series, name: str) -> None:
    n_labels = y.nunique()
    if len(y) >= ENOUGH_ROWS and n_labels > len(y) / 2:
        raise ValueError(
            f"{name} has {n_labels:,} different labels in {len(y):,} rows, too many to learn as "
            "classes. If they are amounts, give them as numbers, and use a regressor. If they are "
            f"classes all the same, pass {option('target_type', 'classes')}."
        )
