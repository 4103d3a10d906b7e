"""`f_test` without each row.

With a column's block and the target's both centred and orthonormal, Pillai's trace is the sum of
their squared products. Taking a row out and centring again changes those products, and each
block's own, by terms of rank one. Where that would cost digits, or would change which values are
pooled or marked, the fold is left to be scored afresh.
"""

import math
from typing import NamedTuple

import numpy as np

from skfrank._runtime.threads import run_chunks
from skfrank._scores.anova.categories import find_groups
from skfrank._scores.anova.entries import Fit, read_response
from skfrank._scores.anova.lines import target_lines, unit_lines
from skfrank._scores.anova.scores import fewest_for_a_value, log_pvalues
from skfrank._scores.ordering import contenders
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset

MOST_CELLS = 20_000_000  # of the target's lines
BLOCK_CELLS = 60_000
_LEAST_LEFT = 1e-3  # of a sum of squares, after subtracting
_LEAST_TRACE = 1e-7  # as a share of the terms that it was summed from


class _Target(NamedTuple):
    lines: np.ndarray  # (q, rows)
    leverages: np.ndarray  # (rows,): each row's sum of squares over the lines
    # (rows,): without a row, a product counts this much more along that row's direction. NaN for
    # a row that holds nearly all of a line, as the only one of a class does.
    boosts: np.ndarray


def held_out_f_test(
    data: Dataset, request: RankRequest, *, n_jobs: int | None = None
) -> np.ndarray | None:
    table, response = data.table, read_response(data)
    n_rows, q = table.n_rows, response.width
    if q * n_rows > MOST_CELLS:
        return None
    lines = np.concatenate(target_lines(response, np.arange(n_rows)[None]))
    leverages = (lines**2).sum(axis=0)
    target = _Target(lines, leverages, _boosts(leverages))
    fewest = fewest_for_a_value(n_rows - 1)
    traces, widths = np.empty(table.values.shape), np.empty(table.n_columns)

    def work(start: int, stop: int) -> None:
        columns = np.arange(start, stop)
        numbers = columns[table.n_categories[columns] == 0]
        traces[numbers], widths[numbers] = _numbers(table.values[numbers], target, fewest)
        for column in columns[table.n_categories[columns] > 0]:
            found = _categories(table.values[column], table.n_categories[column], target, fewest)
            traces[column], widths[column] = found

    run_chunks(work, table.n_columns, BLOCK_CELLS / lines.size, n_jobs, label="Holding rows out")
    return _as_scores(traces, widths, q, request.depth or table.n_columns)


def _boosts(leverages: np.ndarray) -> np.ndarray:
    left = 1 - 1 / len(leverages) - leverages
    return np.asarray(1 / np.where(left > _LEAST_LEFT, left, np.nan))


def _numbers(values: np.ndarray, target: _Target, fewest: float) -> tuple[np.ndarray, np.ndarray]:
    """The traces (columns, rows), and the widths."""
    lines, is_known = unit_lines(values), ~np.isnan(values)
    n_known, widths = is_known.sum(axis=1, keepdims=True), lines.any(axis=1).astype(float)
    # Without a row, the known values move to their new mean, and the missing values stay at 0.
    shifts = lines / np.maximum(n_known - 1, 1)
    own = lines + shifts
    # einsum, unlike BLAS, gives equal columns equal bits.
    whole = np.einsum("cr,qr->cq", lines, target.lines)[:, :, None]
    of_known = np.einsum("cr,qr->cq", is_known, target.lines)[:, :, None]
    products = whole + shifts[:, None] * of_known - own[:, None] * target.lines
    along = np.einsum("cqr,qr->cr", products, target.lines)
    left = 1 - own * lines
    traces = np.einsum("cqr,cqr->cr", products, products) + target.boosts * along**2
    traces /= np.where(left > _LEAST_LEFT, left, np.nan)
    traces[(traces < _LEAST_TRACE / values.shape[1]) & (widths > 0)[:, None]] = np.nan

    n_missing = values.shape[1] - n_known[:, 0]
    for column in np.flatnonzero(n_missing >= max(fewest, 1)):
        marks, width = _categories(1.0 - is_known[column], 2, target, 0)
        if n_missing[column] - 1 < fewest:
            marks[~is_known[column]] = np.nan
        traces[column] += marks
        widths[column] += width
    return traces, widths


def _categories(
    values: np.ndarray, n_categories: int, target: _Target, fewest: float
) -> tuple[np.ndarray, int]:
    """One column's traces (rows,), and its width."""
    n_rows, lines = len(values), target.lines
    first_column, counts = np.zeros(n_rows, np.int64), np.array([n_categories])
    groups, _, sizes = find_groups(values, first_column, None, counts, fewest)
    sums = np.array([np.bincount(groups, line, len(sizes)) for line in lines])
    means = sums / np.maximum(sizes, 1)
    gram, fitted = means @ sums.T, means[:, groups]
    # With u and v for a row of the two blocks, the products M become M - a u vᵀ.
    a, u2, v2 = n_rows / (n_rows - 1), 1 / sizes[groups] - 1 / n_rows, target.leverages
    uMv = (fitted * lines).sum(axis=0)
    plain = gram.trace() - 2 * a * uMv + a * a * u2 * v2
    along_u = (fitted**2).sum(axis=0) - 2 * a * u2 * uMv + (a * u2) ** 2 * v2
    along_v = (gram @ lines * lines).sum(axis=0) - 2 * a * v2 * uMv + (a * v2) ** 2 * u2
    along_both, boosts = (uMv - a * u2 * v2) ** 2, _boosts(u2)
    traces = plain + boosts * along_u + target.boosts * (along_v + boosts * along_both)
    if (width := np.count_nonzero(sizes) - 1) > 0:
        traces[traces < _LEAST_LEFT * (gram.trace() + u2 * v2)] = np.nan
    traces[_changes_pooling(values, n_categories, fewest)] = np.nan
    return traces, int(width)


def _changes_pooling(values: np.ndarray, n_categories: int, fewest: float) -> np.ndarray:
    """bool, (rows,): whether other values may be pooled, or pooled elsewhere, without the row."""
    codes = np.fmin(values, n_categories).astype(np.int64)
    sizes = np.bincount(codes, minlength=2)
    is_rare = sizes < fewest
    changes, pool = ~is_rare & (sizes - 1 < fewest), sizes[is_rare].sum()
    if pool >= fewest > pool - 1:
        changes |= is_rare
    elif 0 < pool < fewest and sizes.max() - np.sort(sizes)[-2] <= 1:
        changes |= sizes == sizes.max()  # the pool joins the commonest value
    return np.asarray(changes[codes])


def _as_scores(traces: np.ndarray, widths: np.ndarray, q: int, depth: int) -> np.ndarray:
    scores, n_rows = np.zeros(traces.shape), traces.shape[1]
    for width in np.unique(widths).tolist():
        # The tail takes most of the time, and among columns of one width it follows the trace.
        columns = np.flatnonzero(widths == width)
        columns = columns[contenders(traces[columns], depth)]
        for some in np.array_split(columns, 1 + len(columns) * n_rows // BLOCK_CELLS):
            explained = traces[some].ravel()
            rest = min(width, q) - explained
            is_sure = (rest > _LEAST_LEFT / 10) if width else ~np.isnan(rest)
            fit = Fit(np.where(is_sure, width, 0), explained, rest)
            found = np.abs(log_pvalues(fit, n_rows - 1, q)) / math.log(10)
            scores[some] = np.where(is_sure, found, np.nan).reshape(len(some), n_rows)
    return scores
