"""The F formula's p-values, and cautious ones for a discrete column and a discrete target.

There, one row with two rare values moves the root of the statistic by a *jump*. The tail is then
that of a Poisson count, which is far thicker than the normal's. The jump is the product of the two
sides' skewness, over the root of the number of rows.
"""

import numpy as np

from skfrank._scores.anova.entries import Fit, read_response
from skfrank._scores.anova.scores import fewest_for_a_value, fit_columns, log_pvalues
from skfrank._table import Dataset, Table


def formula_pvalues(data: Dataset, n_jobs: int | None) -> tuple[np.ndarray, np.ndarray]:
    """By the F formula, and by the cautious one."""
    response, n_rows = read_response(data), data.table.n_rows
    fit = fit_columns(data.table, response, n_jobs)
    jumps = column_jumps(data.table) * target_jump(data) / np.sqrt(n_rows)
    # At worst, one cell of the column and the target holds all that exceeds the mean.
    excess = np.maximum(n_rows * fit.explained - (fit.width * response.width - 1), 0)
    steps = np.maximum(np.sqrt(excess) - jumps / 2, 0) * jumps
    with np.errstate(divide="ignore", invalid="ignore"):
        deviance = 2 * ((1 + steps) * np.log1p(steps) - steps) / jumps**2
    lost = np.where(jumps > 1e-6, excess - deviance, 0.0) / n_rows
    cautious = Fit(fit.width, fit.explained - lost, fit.unexplained + lost)
    plain, safe = (np.exp(log_pvalues(each, n_rows, response.width)) for each in (fit, cautious))
    return plain, safe


def _rare_value_jump(share: np.ndarray) -> np.ndarray:
    """The skewness of a 0/1 column with this share of ones, and at least 1."""
    share = np.clip(np.minimum(share, 1 - share), 1e-12, None)
    return np.asarray(np.maximum((1 - 2 * share) / np.sqrt(share * (1 - share)), 1.0))


def _number_jumps(table: Table) -> np.ndarray:
    """From the skewness and the kurtosis: near 0 for normal scores without ties."""
    if table.is_sparse:
        cells = table.values.copy()
        cells.data = np.nan_to_num(cells.data)
        cells = cells.multiply(
            1 / np.maximum(abs(cells).max(axis=1).toarray(), 1e-300).reshape(-1, 1)
        )
        raw = [np.ravel(cells.power(power).sum(axis=1)) / table.n_rows for power in (1, 2, 3, 4)]
    else:
        raw = list(np.hstack([_moments(block.values) for block in table.dense_blocks()]))
    mean, second, third, fourth = raw
    variance = np.maximum(second - mean**2, 1e-12)
    skewness = (third - 3 * mean * second + 2 * mean**3) / variance**1.5
    kurtosis = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / variance**2 - 3
    # A kurtosis far below the normal's means a few values, each of which is a step.
    return np.asarray(
        np.maximum(np.abs(skewness), np.sqrt(np.maximum(kurtosis, -1 - kurtosis).clip(0)))
    )


def _moments(values: np.ndarray) -> np.ndarray:
    """(4, columns): the mean of the first four powers. A missing value stands at the mean."""
    # Moved and scaled, so that no power overflows or loses its digits.
    largest = np.fmax.reduce(np.abs(values), axis=1, keepdims=True)
    values = np.ldexp(values, -np.frexp(np.nan_to_num(largest))[1])
    n_known = np.maximum(np.count_nonzero(~np.isnan(values), axis=1, keepdims=True), 1)
    values = np.nan_to_num(values - np.nansum(values, axis=1, keepdims=True) / n_known)
    values /= np.maximum(np.abs(values).max(axis=1, keepdims=True), 1e-300)
    squares = values * values
    return np.array([each.mean(axis=1) for each in (values, squares, squares * values, squares**2)])


def column_jumps(table: Table) -> np.ndarray:
    fewest, jumps = max(fewest_for_a_value(table.n_rows), 1), _number_jumps(table)
    missing = table.missing_shares()
    is_marked = (missing * table.n_rows >= fewest) & (missing < 1)
    jumps[is_marked] = np.maximum(jumps, _rare_value_jump(missing))[is_marked]
    for column in np.flatnonzero(table.n_categories).tolist():
        cells = table.take_columns(np.array([column])).dense("f_test").values[0]
        counts = np.unique(cells, return_counts=True)[1]
        # As in `f_test`, the rarest values are pooled.
        counts = np.append(counts[counts >= fewest], counts[counts < fewest].sum())
        jumps[column] = _rare_value_jump(counts[counts > 0].min() / table.n_rows)
    return jumps


def target_jump(data: Dataset) -> float:
    if data.is_numeric:
        return float(_number_jumps(Table(data.target.as_numbers[None], np.array(["y"]), {}))[0])
    counts = data.classes.counts
    return float(_rare_value_jump(counts[counts > 0].min() / data.table.n_rows))
