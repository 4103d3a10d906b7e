"""The F-test of every column."""

import math
from typing import Any

import numpy as np

from skfrank._base import NOISE
from skfrank._runtime.threads import count_threads
from skfrank._scores.anova.adjusted import find_covariates, fit_adjusted, with_known_covariates
from skfrank._scores.anova.blocks import fewest_for_a_value
from skfrank._scores.anova.categories import fit_categories
from skfrank._scores.anova.entries import Entries, Fit, Response, for_blocks, read_response
from skfrank._scores.anova.numbers import fit_numbers
from skfrank._scores.anova.tail import Tail, log_tail, rough_log_tail
from skfrank._scores.ordering import best_first
from skfrank._scores.request import RankRequest
from skfrank._scores.result import Scores
from skfrank._table import Dataset, Table

_NIL = NOISE**2  # a share of a sum of squares that is only rounding


def score_f_test(
    data: Dataset, request: RankRequest, *, n_jobs: int | None = None, adjust_for: Any = None
) -> Scores:
    count_threads(n_jobs)
    if adjust_for is not None:
        covariates = find_covariates(data, adjust_for)
        return score_adjusted(with_known_covariates(data, covariates), covariates, None)
    response, logs = read_response(data), np.zeros(data.table.n_columns)
    if response.width:  # a fold's target can be constant
        fit = fit_columns(data.table, response, n_jobs)
        logs = log_pvalues(fit, response.weights.sum(), response.width)
    return Scores(np.abs(logs) / math.log(10), np.exp(logs))


def score_adjusted(data: Dataset, covariates: np.ndarray, groups: np.ndarray | None) -> Scores:
    """Without the covariates, and with `groups` also without each group's mean."""
    logs = log_pvalues(*fit_adjusted(data, covariates, groups))
    pvalues = np.exp(logs)
    pvalues[covariates] = np.nan  # they are not tested
    return Scores(np.abs(logs) / math.log(10), pvalues)


def rough_order(data: Dataset, n_jobs: int | None) -> np.ndarray:
    """Nearly `f_test`'s order, for screening. On a wide table, exact tails are slow."""
    response = read_response(data)
    if not response.width:
        return np.arange(data.table.n_columns)
    fit = fit_columns(data.table, response, n_jobs)
    return best_first(-log_pvalues(fit, response.weights.sum(), response.width, rough_log_tail))


def fit_columns(table: Table, response: Response, n_jobs: int | None) -> Fit:
    fewest = fewest_for_a_value(response.weights.sum())
    n_categories, fits = table.n_categories, np.zeros((len(Fit._fields), table.n_columns))

    def visit_numbers(entries: Entries, columns: np.ndarray) -> None:
        fits[:, columns] = fit_numbers(entries, response, fewest)

    def visit_categories(entries: Entries, columns: np.ndarray) -> None:
        fits[:, columns] = fit_categories(entries, n_categories[columns], response, fewest)

    for_blocks(table, np.flatnonzero(n_categories == 0), response, visit_numbers, n_jobs)
    for_blocks(table, np.flatnonzero(n_categories), response, visit_categories, n_jobs)
    return Fit(*fits)


def log_pvalues(fit: Fit, n_rows: float, q: int, tail: Tail = log_tail) -> np.ndarray:
    """Pillai's F approximation. A column that cannot be tested has a p-value of 1."""
    p, s = fit.width, np.minimum(fit.width, q)
    spare_rows = n_rows - 1 - p - q + s
    tested = (p > 0) & (spare_rows > NOISE * n_rows) & (fit.explained > _NIL)
    explained, unexplained = fit.explained[tested], fit.unexplained[tested]
    whole = explained + unexplained
    logs = np.zeros(len(p))
    # The floor keeps perfect columns finite, and makes them tie whatever rounding left of each.
    logs[tested] = tail(
        explained / whole,
        np.maximum(unexplained / whole, _NIL),
        p[tested] * q,
        (s * spare_rows)[tested],
    )
    return logs
