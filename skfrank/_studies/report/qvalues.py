"""q-values that hold their level on skewed, mostly-zero and rare data too.

Numbers are replaced by their normal scores. The F formula is then right wherever one side, the
column or the target, is continuous. Where both are discrete, its tail can be too thin, which
`cautious_tail` allows for. Where the two disagree, and with groups or weights, the target is
permuted.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from skfrank._base import listing
from skfrank._curves.setup import MOST_DENSE_CELLS
from skfrank._folds.order import in_order_of, serial_correlation, target_lines
from skfrank._ranking import as_ranker
from skfrank._ranking.record import qvalues_of
from skfrank._scores.anova.adjusted import with_known_covariates
from skfrank._scores.anova.cautious_tail import formula_pvalues
from skfrank._scores.anova.log_rank import log_rank_pvalues
from skfrank._scores.anova.safe_pvalues import UNREMARKABLE, as_normal_scores
from skfrank._scores.anova.scores import score_f_test
from skfrank._scores.request import WHOLE_RANKING, RankRequest
from skfrank._selection.permutation_test import FIRST_ROUND, Tally, groups_to_remove
from skfrank._table import Dataset

RELATED = 0.05  # the q-value up to which a column counts as related
SMALLEST = 1e-4  # q-value that is worth more permutations
FORMULA_ROWS = 50  # with fewer, no formula's tail is trusted
PERMUTED_ROWS = 20_000_000  # rows x permutations, which take about a second
CHECKED_ROWS = 4_000_000  # the same, where they only sharpen the cautious formula
FEWEST_PERMUTATIONS = 500
WEIGHTED_COST = 20  # of a permutation with weights, against one without
DEPENDENT = 3.0  # standard errors of serial correlation, from which rows are not independent


class QValues(NamedTuple):
    values: np.ndarray
    is_bound: np.ndarray  # bool: whether the true one may be smaller
    test: str  # a sentence on how they came about


def find_qvalues(
    data: Dataset, seed: int, n_jobs: int | None, request: RankRequest = WHOLE_RANKING
) -> QValues:
    """They adjust for the columns that must stay. `data.time` is the rows' order, if any."""
    data, n_columns = data.without_weightless_rows(), data.table.n_columns
    is_within, covariates = groups_to_remove(data) is not None, request.always_keep
    is_adjusted = is_within or len(covariates) > 0
    if why := _why_untestable(data, covariates):
        nothing = np.full(n_columns, np.nan)
        return QValues(nothing, np.zeros(n_columns, bool), f"There are no q-values, because {why}.")
    data = with_known_covariates(data, covariates)
    floors, also = np.zeros(n_columns), ""
    if data.is_survival:  # with the columns as the other test reads them
        table = data.table if is_adjusted else _as_normal_scores(data).table
        floors = log_rank_pvalues(replace(data, table=table), covariates, groups_to_remove(data))
        also = " Each must also pass a log-rank test, which allows for unequal censoring."
    if not is_adjusted:  # ranks would bend the straight lines by which covariates are taken out
        data = _as_normal_scores(data)
    tally = Tally(as_ranker("f_test"), data, covariates, seed, n_jobs)
    pvalues = np.full(n_columns, np.nan)
    pvalues[tally.going] = 1.0
    test = "They come from permuting the target, for an F-test of each column"
    test += " within each group" if is_within else "" if is_adjusted else "'s ranks by itself"
    test += f", adjusted for {listing(data.table.names[covariates])}." if len(covariates) else "."
    is_plain = not data.is_grouped and data.weights is None and not is_adjusted
    if has_formula := is_plain and data.table.n_rows >= FORMULA_ROWS:
        plain, pvalues = formula_pvalues(data, n_jobs)
        matters = (plain < UNREMARKABLE) & (pvalues * n_columns > SMALLEST)
        tally.going = np.flatnonzero(matters & (pvalues > 1.5 * plain))
        test = "They come from an F-test of each column's ranks by itself"
        test += ", by permutation where a value is rare." if len(tally.going) else "."
    is_bound = _permute(data, pvalues, tally, has_formula)
    is_bound &= pvalues > floors
    qvalues = qvalues_of(np.maximum(pvalues, floors))
    # The correction can hand one column's bound on to another.
    return QValues(qvalues, np.isin(qvalues, qvalues[is_bound]), test + also)


def may_be_curved(data: Dataset) -> np.ndarray:
    """bool: whether the target seems to differ between a column's ends and its middle.

    The q-values are blind to that. This is no finding: it only keeps a column from being called
    unrelated.
    """
    data = _as_normal_scores(data.without_weightless_rows())
    folded = replace(data.table, values=abs(data.table.values))
    pvalues = score_f_test(replace(data, table=folded, weights=None), WHOLE_RANKING).pvalues
    return np.asarray(qvalues_of(np.asarray(pvalues)) <= RELATED)


def _why_untestable(data: Dataset, covariates: np.ndarray) -> str:
    follows = data.follows
    if data.time is not None and not follows:
        lines = target_lines(data, in_order_of(data, data.time))
        follows = serial_correlation(lines)[1] > DEPENDENT
    if follows:
        return "the target follows its own previous value, so any two trends would look related"
    try:
        with_known_covariates(data, covariates)
    except ValueError:
        return "too few rows have a value in every column that must stay"
    return ""


def _as_normal_scores(data: Dataset) -> Dataset:
    """A large sparse table keeps its values, and so its zeros. It is then permuted more."""
    table = data.table
    is_small = not table.is_sparse or table.n_rows * table.n_columns <= MOST_DENSE_CELLS
    return as_normal_scores(data, with_columns=is_small)


def _permute(data: Dataset, pvalues: np.ndarray, tally: Tally, has_formula: bool) -> np.ndarray:
    """Replace the `pvalues` of the columns that are going. Returns which are only upper bounds."""
    n_rows, n_columns = data.table.n_rows, data.table.n_columns
    cost = n_rows * (1 if data.weights is None else WEIGHTED_COST)
    # Without a formula to go further, one column alone must be able to reach a q-value of 0.02.
    most = max(PERMUTED_ROWS // cost, 50 * n_columns)
    if has_formula:
        most = max(CHECKED_ROWS // cost, FEWEST_PERMUTATIONS)
    formula = pvalues.copy()
    is_bound = np.zeros(n_columns, bool)
    is_bound[tally.going] = True
    while len(tally.going) and tally.made < most:
        going = tally.going
        pvalues[going] = tally.run_round(min(max(FIRST_ROUND, tally.made // 2), most - tally.made))
        is_bound[np.setdiff1d(going, tally.going)] = False
        # Many columns that pass share the correction, so they need far fewer permutations.
        work = tally.made * cost * max(1, len(tally.going) / 20)
        enough = SMALLEST if work < PERMUTED_ROWS else RELATED / 5
        tally.going = tally.going[qvalues_of(pvalues)[tally.going] > enough]
    if tally.made == most:  # the number was fixed beforehand, so the plain share is valid
        pvalues[tally.going] = (tally.reached[tally.going] + 1) / (most + 1)
        is_bound[tally.going] = tally.reached[tally.going] == 0
    unreached = is_bound & (tally.reached == 0)
    pvalues[unreached] = np.minimum(pvalues, formula)[unreached]
    return is_bound
