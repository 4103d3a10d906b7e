"""The table of facts behind every sentence. Pickles hold it, so a new field needs a migration."""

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

    # For the kept ones; NaN or "" for the others. See `Evidence`.
    losses: np.ndarray
    least_losses: np.ndarray  # with the next, the interval
    most_losses: np.ndarray
    needed: np.ndarray
    stand_ins: np.ndarray
    twins: np.ndarray
    pair_losses: np.ndarray
    unproven_loss: float
    effects: np.ndarray
    partners: np.ndarray  # the column with which it acts together
    pictures: dict[str, dict[str, Any]]  # by name, from `picture_of`

    # For the dropped ones. See `Reasons`.
    # "left out", "never varies", "covered", "unrelated", "adds" (clearly), "tried" or "not tried";
    # "" if it is kept. A report from before format 6 has a phrase of its own.
    reasons: np.ndarray
    gains: np.ndarray
    covers: dict[str, list[str]]
    uncovered_gains: np.ndarray

    # None without groups or prices. Its `names`, `columns` and `prices` are best first, and so are
    # `changes`: the loss without each of the `n_kept`, and the gain with each other. `is_clear`
    # says which are more than luck. It also has `price`, `full_price`, `budget` and `Choice.tried`.
    groups: dict[str, Any] | None

    # What to check first.
    suspects: list[tuple[str, list[str], str]]  # a title, the columns, and what to do
    leaks: list[str]
    dominant: list[str]  # the column, if any, that gives nearly the whole score
    identifiers: list[str]
    telling_gaps: list[str]
    flat: list[str]  # empty or constant

    # On the outer folds.
    scoring: str
    score: Score
    interval: tuple[float, float]
    verdict: Verdict
    doubt: str  # why the score is not confirmed: "rows", "time", "model", or "" for related columns
    all_columns: Score
    required_score: float  # of the columns that must stay, alone; NaN without any
    chance: float
    second_model: str  # that gives a second opinion, or ""
    second_kept: Score
    second_all: Score
    better: list[str]  # of "all columns", "second" and "second on all", those that clearly are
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
