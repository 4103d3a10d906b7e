"""The five scores that read a column's table of value x class counts."""

import math
from functools import partial
from typing import Any

import numpy as np

from skfrank._base import check_choice, documented, public
from skfrank._runtime.jit import lean_kernel
from skfrank._scores.binning import check_bins, find_bins
from skfrank._scores.measures import MEASURES, NO_TERMS, add_bin, measures_of, size_and_entropy
from skfrank._scores.running import Scores, score_table
from skfrank._scores.sorting import SortedBlock, for_sorted_blocks
from skfrank._scores.weights import class_totals, count_logs, in_safe_range
from skfrank._table import Dataset

_PARAMETERS = """Parameters
    ----------
    {X}
    {y} Numbers are cut into at most 5 bins of equal frequency.
    {target_type}
    {sample_weight}
        A whole number counts as that many copies of the row.
    {categorical_features}
    {n_jobs}
    bins : "mdl" or int, default="mdl"
        How numeric columns are cut: by Fayyad and Irani's rule, under which a column without
        an accepted cut scores 0, or into at most this many bins of equal frequency.
    gaps : "spread" or "value", default="spread"
        "spread" shares the rows with a gap among the column's values in proportion, so gaps
        only lower a score. "value" counts a gap as one more value, which finds a column whose
        gaps tell the class.

    Returns
    -------
    ndarray of shape (n_features,)
        Higher is better."""


def score_contingency(
    measure: str,
    data: Dataset,
    *,
    n_jobs: int | None = None,
    bins: Any = "mdl",
    gaps: str = "spread",
) -> Scores:
    """One of `MEASURES` for every column of an encoded table."""
    table, target, weights = data.table, data.classes, in_safe_range(data.weights)
    n_bins, logs = check_bins(bins), count_logs(table.n_rows, weights)
    spreads_gaps = check_choice("gaps", gaps, ("spread", "value")) == "spread"
    totals = class_totals(target, weights)
    n_categories = table.n_categories
    measures = np.zeros((table.n_columns, len(MEASURES)))

    def visit(block: SortedBlock, columns: slice) -> None:
        opens = find_bins(block, n_categories[columns], len(totals), n_bins, logs)
        if not spreads_gaps:
            is_gap = np.isnan(block.values)
            opens[1:] |= is_gap[1:] & ~is_gap[:-1]  # a column's gaps are its last entries
        scratch = np.zeros((2, len(totals)), totals.dtype)
        _measure(block, opens, spreads_gaps, totals, scratch, measures[columns])

    for_sorted_blocks(table, target, weights, visit, n_jobs)
    scores = measures[:, MEASURES.index(measure)].copy()
    if measure == "chi_squared" and weights is not None and data.weights is not None:
        scores *= data.weights.max() / weights.max()  # it alone grows with the weights' scale
    return Scores(scores)


@lean_kernel
def _measure(
    block: SortedBlock,
    opens: np.ndarray,
    spreads_gaps: bool,
    totals: np.ndarray,
    scratch: np.ndarray,
    measures: np.ndarray,
) -> None:
    """Fill `measures` (float64, columns x 5) for a binned block.

    Each bin's row of the table is made, used and dropped, so memory does not grow with
    categories x classes. `totals` is `class_totals`; `scratch` is zeroed, twice that.
    """
    values, classes, weights, starts = block
    cells, gaps = scratch[0], scratch[1]
    n_rows, class_entropy = size_and_entropy(totals)
    for column in range(len(starts) - 1):
        start, stop, known = starts[column], starts[column + 1], n_rows
        for label in range(len(totals)):
            gaps[label] = 0
        while spreads_gaps and stop > start and math.isnan(values[stop - 1]):
            stop -= 1
            gaps[classes[stop]] += weights[stop]
        if stop < starts[column + 1]:  # subtracting heavy gaps could leave nothing
            known = 0.0
            for entry in range(start, stop):
                known += weights[np.uint64(entry)]
        size, terms = 0, NO_TERMS
        for entry in range(start, stop):
            at = np.uint64(entry)  # an unsigned index spares the check for a negative one
            cells[np.uint64(classes[at])] += weights[at]
            size += weights[at]
            if entry + 1 == stop or opens[np.uint64(entry + 1)]:
                terms, size = add_bin(terms, cells, size / known, gaps, totals), 0
        found = measures_of(terms, n_rows, class_entropy)
        for index in range(len(found)):
            measures[column, index] = found[index]


score_chi_squared = partial(score_contingency, "chi_squared")
score_info_gain = partial(score_contingency, "info_gain")
score_gain_ratio = partial(score_contingency, "gain_ratio")
score_symmetrical_uncertainty = partial(score_contingency, "symmetrical_uncertainty")
score_gini_gain = partial(score_contingency, "gini_gain")


@public
@documented(parameters=_PARAMETERS)
def chi_squared(
    X: Any,
    y: Any,
    *,
    target_type: str = "auto",
    sample_weight: Any = None,
    categorical_features: Any = "from_dtype",
    n_jobs: int | None = None,
    bins: int | str = "mdl",
    gaps: str = "spread",
) -> np.ndarray:
    """Pearson's chi-squared statistic of each column against the class.

    {parameters}

    Examples
    --------
    >>> from skfrank import chi_squared
    >>> chi_squared([["a", "u"], ["a", "v"], ["b", "u"], ["b", "v"]], [0, 0, 1, 1])
    array([4., 0.])
    """
    return score_table(
        "chi_squared",
        X,
        y,
        target_type=target_type,
        sample_weight=sample_weight,
        categorical_features=categorical_features,
        n_jobs=n_jobs,
        bins=bins,
        gaps=gaps,
    )


@public
@documented(parameters=_PARAMETERS)
def info_gain(
    X: Any,
    y: Any,
    *,
    target_type: str = "auto",
    sample_weight: Any = None,
    categorical_features: Any = "from_dtype",
    n_jobs: int | None = None,
    bins: int | str = "mdl",
    gaps: str = "spread",
) -> np.ndarray:
    """The information that each column gives about the class, in bits.

    {parameters}

    Examples
    --------
    >>> from skfrank import info_gain
    >>> info_gain([["a", "u"], ["a", "v"], ["b", "u"], ["b", "v"]], [0, 0, 1, 1])
    array([1., 0.])
    """
    return score_table(
        "info_gain",
        X,
        y,
        target_type=target_type,
        sample_weight=sample_weight,
        categorical_features=categorical_features,
        n_jobs=n_jobs,
        bins=bins,
        gaps=gaps,
    )


@public
@documented(parameters=_PARAMETERS)
def gain_ratio(
    X: Any,
    y: Any,
    *,
    target_type: str = "auto",
    sample_weight: Any = None,
    categorical_features: Any = "from_dtype",
    n_jobs: int | None = None,
    bins: int | str = "mdl",
    gaps: str = "spread",
) -> np.ndarray:
    """Information gain over the column's own entropy, which curbs many-valued columns.

    {parameters}

    Examples
    --------
    >>> from skfrank import gain_ratio
    >>> gain_ratio([["a", "u"], ["a", "v"], ["b", "u"], ["b", "v"]], [0, 0, 1, 1])
    array([1., 0.])
    """
    return score_table(
        "gain_ratio",
        X,
        y,
        target_type=target_type,
        sample_weight=sample_weight,
        categorical_features=categorical_features,
        n_jobs=n_jobs,
        bins=bins,
        gaps=gaps,
    )


@public
@documented(parameters=_PARAMETERS)
def symmetrical_uncertainty(
    X: Any,
    y: Any,
    *,
    target_type: str = "auto",
    sample_weight: Any = None,
    categorical_features: Any = "from_dtype",
    n_jobs: int | None = None,
    bins: int | str = "mdl",
    gaps: str = "spread",
) -> np.ndarray:
    """Information gain over the mean of the column's and the class's entropy, from 0 to 1.

    {parameters}

    Examples
    --------
    >>> from skfrank import symmetrical_uncertainty
    >>> symmetrical_uncertainty([["a", "u"], ["a", "v"], ["b", "u"], ["b", "v"]], [0, 0, 1, 1])
    array([1., 0.])
    """
    return score_table(
        "symmetrical_uncertainty",
        X,
        y,
        target_type=target_type,
        sample_weight=sample_weight,
        categorical_features=categorical_features,
        n_jobs=n_jobs,
        bins=bins,
        gaps=gaps,
    )


@public
@documented(parameters=_PARAMETERS)
def gini_gain(
    X: Any,
    y: Any,
    *,
    target_type: str = "auto",
    sample_weight: Any = None,
    categorical_features: Any = "from_dtype",
    n_jobs: int | None = None,
    bins: int | str = "mdl",
    gaps: str = "spread",
) -> np.ndarray:
    """The drop in the Gini impurity of the class once a column is known.

    {parameters}

    Examples
    --------
    >>> from skfrank import gini_gain
    >>> gini_gain([["a", "u"], ["a", "v"], ["b", "u"], ["b", "v"]], [0, 0, 1, 1])
    array([0.5, 0. ])
    """
    return score_table(
        "gini_gain",
        X,
        y,
        target_type=target_type,
        sample_weight=sample_weight,
        categorical_features=categorical_features,
        n_jobs=n_jobs,
        bins=bins,
        gaps=gaps,
    )
