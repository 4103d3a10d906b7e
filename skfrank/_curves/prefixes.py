"""The values of k at which a curve is measured."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from skfrank._base import check_count

LOG_POINTS = 30


def check_prefixes(prefixes: Any, n_columns: int | None) -> Any:
    """`prefixes` as None, "log" or a sorted list."""
    if prefixes is None or (isinstance(prefixes, str) and prefixes == "log"):
        return prefixes
    listed = (
        [] if isinstance(prefixes, str) or not isinstance(prefixes, Iterable) else list(prefixes)
    )
    if not listed:
        raise ValueError(f'prefixes must be None, "log" or a list of k; got {prefixes!r}.')
    listed = sorted({check_count("Each k in prefixes", k) for k in listed})
    if n_columns is not None and listed[-1] > n_columns:
        raise ValueError(
            f"prefixes asks for {listed[-1]} columns, but X has {n_columns}. "
            f"Keep each k from 1 to {n_columns}."
        )
    return listed


def list_prefixes(prefixes: Any, first: int, last: int) -> np.ndarray:
    """What `check_prefixes` gave, as rising numbers from `first` to `last`."""
    if isinstance(prefixes, list):
        return np.unique(np.clip(prefixes, first, last)).astype(np.int64)
    if prefixes is None or last - first < LOG_POINTS:
        return np.arange(first, last + 1, dtype=np.int64)
    points = LOG_POINTS  # rounding merges the first few, so ask for more until enough are left
    while len(spread := np.unique(np.geomspace(first, last, points).round())) < LOG_POINTS:
        points += 1
    return spread.astype(np.int64)
