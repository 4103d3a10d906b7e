"""p-values of `f_test` that hold their level where its formula does not.

The formula is right if the column or the target is about normal, and each row weighs 1. Otherwise
a second test has its say, and the larger p-value counts.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from skfrank._scores.anova.adjusted import with_known_covariates
from skfrank._scores.anova.cautious_tail import column_jumps, formula_pvalues, target_jump
from skfrank._scores.anova.log_rank import log_rank_pvalues
from skfrank._scores.anova.scores import score_adjusted, score_f_test
from skfrank._scores.binning.ranks import rank_values
from skfrank._scores.request import WHOLE_RANKING
from skfrank._table import Dataset, NumericTarget, Table
from skfrank._table.table import BLOCK_CELLS

UNREMARKABLE = 0.1  # a p-value above which any formula will do
SKEWED = 1.25  # as `column_jumps` measures it: 0 for a normal column, and 1 for a fair coin


def safe_pvalues(data: Dataset, formula: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """From the `formula`'s. A row, or a set of copies, is one witness whatever its weight."""
    n_rows = len(data.weighted_rows)
    data = with_known_covariates(data.without_weightless_rows().without_copies(), covariates)
    pvalues = np.maximum(formula, log_rank_pvalues(data, covariates, None))
    if data.weights is not None:
        # Kish's effective number of rows. It can be too high where a few rows are very heavy.
        shares = data.weights / data.weights.max()
        effective = replace(data, weights=shares * shares.sum() / (shares @ shares))
        pvalues = np.maximum(pvalues, _by_formula(effective, covariates))
    if data.weights is not None or data.table.n_rows < n_rows:
        data = replace(data, weights=None)
        pvalues = np.maximum(pvalues, _by_formula(data, covariates))
    if not data.target.varies or target_jump(data) <= SKEWED:
        return pvalues
    remarkable = np.flatnonzero(pvalues < UNREMARKABLE)
    step = max(1, BLOCK_CELLS // data.table.n_rows)
    for first in range(0, len(remarkable), step):
        columns = remarkable[first : first + step]
        columns = columns[column_jumps(data.table.take_columns(columns)) > SKEWED]
        if len(columns):
            pvalues[columns] = np.maximum(pvalues[columns], _by_ranks(data, columns, covariates))
    return pvalues


def _by_formula(data: Dataset, covariates: np.ndarray) -> np.ndarray:
    if len(covariates):
        return np.asarray(score_adjusted(data, covariates, None).pvalues)
    return np.asarray(score_f_test(data, WHOLE_RANKING).pvalues)


def _by_ranks(data: Dataset, columns: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    data = data.take_columns(np.append(columns, covariates))
    if not len(covariates):
        return formula_pvalues(as_normal_scores(data), None)[1]
    # Ranks of the target would bend the straight lines by which the covariates are taken out.
    places = np.arange(data.table.n_columns)
    table = _with_normal_scores(data.table, places[: len(columns)])
    return _by_formula(replace(data, table=table), places[len(columns) :])[: len(columns)]


def normal_scores(values: np.ndarray) -> np.ndarray:
    """Each line's ranks as quantiles of the normal distribution (van der Waerden 1952)."""
    n_known = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True)
    return np.asarray(special.ndtri((rank_values(values)[0] + 1) / (n_known + 1)))


def as_normal_scores(data: Dataset, with_columns: bool = True) -> Dataset:
    """A numeric target, and the numeric columns."""
    if with_columns:
        data = replace(data, table=_with_normal_scores(data.table, np.arange(data.table.n_columns)))
    if data.is_numeric:
        data = replace(data, target=NumericTarget(normal_scores(data.target.as_numbers[None])[0]))
    return data


def _with_normal_scores(table: Table, columns: np.ndarray) -> Table:
    table = table.dense("f_test")
    values, numeric = table.values.copy(), columns[table.n_categories[columns] == 0]
    step = max(1, BLOCK_CELLS // table.n_rows)
    for block in np.split(numeric, range(step, len(numeric), step)):
        values[block] = normal_scores(values[block])
    return replace(table, values=values)
