"""All that a report knows. Pickles hold these fields, so a new one needs a migration."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Score = tuple[float, float]  # a mean and its standard error, with a loss negative; NaN if unknown
Verdict = Literal["beats chance", "not confirmed", "nothing found", "unknown"]


@dataclass(frozen=True, eq=False)
class Summary:
    # For each column, in the table's order.
    names: np.ndarray
    kept: np.ndarray  # bool
    ranks: np.ndarray  # from 1; those that were left out come last
    chosen: np.ndarray  # `Choice.chosen`
    qvalues: np.ndarray
    q_is_bound: np.ndarray  # bool
    gaps: np.ndarray  # share of missing values
    notes: np.ndarray
    reasons: np.ndarray  # why it is out; "" if it is kept
    effects: np.ndarray  # this and the next two are for the kept ones only
    losses: np.ndarray
    stand_ins: np.ndarray
    pictures: dict[str, dict[str, Any]]  # by name, from `picture_of`

    # What to check first.
    suspects: list[tuple[str, list[str], str]]  # a title, the columns, and what to do
    leaks: list[str]
    identifiers: list[str]
    telling_gaps: list[str]

    # On the outer folds.
    scoring: str
    score: Score
    interval: tuple[float, float]
    verdict: Verdict
    doubt: str  # why the score is not confirmed: "rows", "time", "model", or "" for related columns
    all_columns: Score
    required_score: float  # of the columns that must stay, alone; NaN without any
    chance: float
    boosting_kept: Score
    boosting_all: Score
    better: list[str]  # of "all columns", "boosting" and "boosting on all", those that clearly are
    forward: tuple[float, float] | None  # in a stored report: the score and chance forward in time
    fold_sizes: list[int]  # how many columns each kept

    # On all rows.
    model_name: str
    ranker: str
    rule: str  # a sentence on how the number of columns was chosen
    curves: dict[str, dict[str, Any]]  # by ranker: k, scores, std_errors and aurc
    curve_all_columns: float | None

    test: str  # how the q-values came about
    settings: dict[str, str]
    code: list[str]
