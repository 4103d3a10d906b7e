"""Which rows are ReliefF's references: the options `n_samples` and `rows`."""

import reprlib
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from skfrank._base import check_count, option


def choose_references(n_rows: int, n_samples: Any, rows: Any, random_state: Any) -> np.ndarray:
    """Positions of rows, which may repeat."""
    generator = check_random_state(random_state)
    if rows is not None:
        if n_samples is not None:
            raise ValueError("n_samples and rows both choose the reference rows. Pass only one.")
        return _checked_rows(rows, n_rows)
    if n_samples is None or check_count("n_samples", n_samples) >= n_rows:
        return np.arange(n_rows)
    return generator.choice(n_rows, n_samples, replace=False)


def rows_among_weighted(rows: Any, weights: np.ndarray) -> np.ndarray:
    """Where `rows` stand once the rows of weight 0 are gone, from the table and from `rows`."""
    positions, stays = _checked_rows(rows, len(weights)), weights > 0
    if not stays[positions].any():
        raise ValueError(
            f"Every position in {option('rows')} has a {option('sample_weight')} of 0, so no "
            "reference row is left. List some rows with a weight above zero."
        )
    return (np.cumsum(stays) - 1)[positions[stays[positions]]]


def _checked_rows(rows: Any, n_rows: int) -> np.ndarray:
    positions = np.asarray(rows)
    if positions.ndim != 1 or positions.size == 0 or positions.dtype.kind not in "iu":
        hint = " For a mask, pass numpy.flatnonzero(mask)." if positions.dtype == bool else ""
        raise ValueError(
            "rows must be a list of one or more row positions (whole numbers); "
            f"got {reprlib.repr(rows)}.{hint}"
        )
    outside = positions[(positions < 0) | (positions >= n_rows)]
    if outside.size:
        raise ValueError(
            f"rows holds the position {outside[0]}, but X has {n_rows:,} rows. "
            f"Use positions from 0 to {n_rows - 1}."
        )
    return positions.astype(np.int64)
