"""All that a report knows. Pickles hold these fields, so a new one needs a default."""

from dataclasses import dataclass
from typing import Any

import numpy as np

Score = tuple[float, float]  # a mean and its standard error, with a loss negative; NaN if unknown


@dataclass(frozen=True, eq=False)
class Summary:
    # For each column, in the table's order.
    names: np.ndarray
    kept: np.ndarray  # bool
    ranks: np.ndarray  # from 1; those that were left out come last
    chosen: np.ndarray  # share of the outer folds
    qvalues: np.ndarray
    gaps: np.ndarray  # share of the rows
    notes: np.ndarray

    # Names.
    leaks: list[str]
    identifiers: list[str]
    telling_gaps: list[str]

    # On the outer folds.
    scoring: str
    score: Score
    all_columns: Score
    chance: float
    chance_error: float
    boosting_kept: Score
    boosting_all: Score
    fold_sizes: list[int]  # how many columns each kept
    n_distinct_folds: float  # without repeats

    # On all rows.
    model_name: str
    ranker: str
    curves: dict[str, dict[str, Any]]  # by ranker: k, scores, std_errors and aurc
    curve_all_columns: float | None

    test: str  # how the q-values came about
    bounded_to: float  # q-values up to it are only upper bounds
    settings: dict[str, str]
    code: list[str]
