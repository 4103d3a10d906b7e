"""Ridge regression on every prefix of the columns, from one factorisation.

Let A be the inverse of XᵀX + alpha I for the centred columns so far, rows by rows. A block B of
further columns takes UᵀU from it, where U = L⁻¹BA and LLᵀ = I + BABᵀ. The first j rows of a
Cholesky factor depend only on the first j columns, so row j of U is what column j takes: every
prefix follows from running sums. Leaving row i out, its residual is (Ay)ᵢ / Aᵢᵢ.

Before the first block A is 1 / alpha, and this is the usual primal form, with no rows x rows
matrix. A table with more columns than rows goes on in the dual form, a block of about as many
columns as rows at a time, so its time is in step with the columns.

With weights, each row is centred by the weighted means and multiplied by the root of its weight.

All tables here are (columns, rows), and targets are (rows, outputs).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg

Array = np.ndarray

_NOISE = 8 * np.finfo(np.float64).eps  # of a result, for each unit of its condition number
_NARROWEST_BLOCK = 32


class Options(NamedTuple):
    alpha: float  # above 0
    fit_intercept: bool
    weights: Array | None = None  # of the training rows; above 0

    def means(self, columns: Array) -> Array:
        """(columns, 1)"""
        return np.average(columns, 1, self.weights, keepdims=True) * self.fit_intercept

    def scaled(self, columns: Array) -> Array:
        return columns if self.weights is None else columns * np.sqrt(self.weights)

    def shares(self, n_rows: int) -> Array:
        """Each row's share of the weight."""
        weights = np.ones(n_rows) if self.weights is None else self.weights
        return np.asarray(weights / weights.sum())


class Answer(NamedTuple):
    """One prefix's predictions."""

    predicted: Array  # (rows, outputs)
    noise: Array | float  # how far, relatively, rounding may move these or scikit-learn's


class _Block(NamedTuple):
    start: int
    means: Array  # (columns, 1)
    centred: Array  # B
    weighed: Array  # BA
    whitening: Array  # L⁻¹
    dual: Array  # Ay, before this block
    diagonal: Array  # of A, before this block
    noise: Array  # (columns,): of the prefix that ends at each


def predict_split(
    train: Array, y: Array, test: Array, widths: Array, options: Options
) -> Iterator[Answer]:
    """An answer for each of `widths`. They end early if the columns are too ill-conditioned."""
    level = options.means(y.T)[:, 0]
    y = options.scaled((y - level).T).T
    products = None  # of the training rows with the test rows, over earlier blocks
    done = 0  # the columns in those products
    for block in _blocks(train, y, widths, options):
        if block.start:
            means = options.means(train[done : block.start])
            centred = options.scaled(train[done : block.start] - means)
            products = centred.T @ (test[done : block.start] - means) + (products if done else 0.0)
        done, stop = block.start, block.start + len(block.centred)
        asked = test[block.start : stop] - block.means
        predicted, news = np.tile(level, (test.shape[1], 1)), asked
        if products is not None:
            predicted, news = predicted + products.T @ block.dual, asked - block.weighed @ products
        effects, amounts = block.whitening @ news, block.whitening @ (block.weighed @ y)
        for span in _spans(block, widths):
            predicted = predicted + effects[span].T @ amounts[span]
            yield Answer(predicted, block.noise[span.stop - 1])


def predict_held_out(
    table: Array, y: Array, rows: Array, widths: Array, options: Options
) -> Iterator[Answer]:
    """The same for each of `rows`, from all the others."""
    centred = options.scaled(y.T - options.means(y.T)).T
    roots = options.scaled(np.ones(len(y)))[rows]
    for block in _blocks(table, centred, widths, options):
        taken = block.whitening @ block.weighed[:, rows]
        amounts = block.whitening @ (block.weighed @ centred)
        dual, diagonal, own = block.dual[rows], block.diagonal[rows], y[rows]
        at_first, least = diagonal.copy(), _NOISE * diagonal
        for span in _spans(block, widths):
            dual -= taken[span].T @ amounts[span]
            diagonal -= np.einsum("ij,ij->j", taken[span], taken[span])
            # As a row's leverage nears 1, its diagonal is a difference of nearly equal numbers.
            safe = np.maximum(diagonal, least)
            noise = block.noise[span.stop - 1] * at_first / safe
            yield Answer(own - dual / (safe * roots)[:, None], noise[:, None])


def _spans(block: _Block, widths: Array) -> Iterator[slice]:
    """The block's columns up to each of `widths` that ends in it."""
    first, stop = 0, block.start + len(block.centred)
    for width in widths[(widths > block.start) & (widths <= stop)].tolist():
        yield slice(first, width - block.start)
        first = width - block.start


def _blocks(table: Array, y: Array, widths: Array, options: Options) -> Iterator[_Block]:
    """Those in which one of `widths` ends. The others only add to the kernel."""
    (n_columns, n_rows), alpha = table.shape, options.alpha
    start, kernel, offsets = 0, None, 0.0
    total = n_rows if options.weights is None else options.weights.sum()
    while start < n_columns:
        columns = table[
            start : start + (max(n_rows, _NARROWEST_BLOCK) if start else max(1, n_rows - 1))
        ]
        means = options.means(columns)
        centred = options.scaled(columns - means)
        squares = np.einsum("ij,ij->i", centred, centred)
        # scikit-learn predicts from columns that are not centred, so large means cost it digits.
        offset = offsets + np.cumsum(np.abs(means[:, 0]) * np.sqrt(total / (squares + alpha)))
        if not ((widths > start) & (widths <= start + len(columns))).any():
            start, offsets = start + len(columns), offset[-1]
            kernel = centred.T @ centred + (0.0 if kernel is None else kernel)
            continue
        if kernel is None:
            weighed = centred if alpha == 1 else centred / alpha  # a copy can be gigabytes
            dual, condition = y / alpha, np.zeros(len(columns))
            diagonal = (1 - options.fit_intercept * options.shares(n_rows)) / alpha
        else:
            inverse, smallest, largest = _inverse(kernel, options)
            weighed, dual, diagonal = centred @ inverse, inverse @ y, inverse.diagonal()
            condition = (largest + np.maximum.accumulate(squares)) / smallest
        gram = weighed @ centred.T + np.eye(len(columns))
        try:
            factor = linalg.cholesky(gram, lower=True)
        except (linalg.LinAlgError, ValueError):
            return
        whitening = linalg.solve_triangular(factor, np.eye(len(columns)), lower=True)
        # Cholesky's accuracy depends on the columns' correlations, not on their units.
        condition = condition + np.cumsum(whitening**2 @ gram.diagonal())
        noise = _NOISE * (condition + 8 * np.sqrt(n_rows) + np.sqrt(condition) * offset)
        yield _Block(start, means, centred, weighed, whitening, dual, diagonal, noise)
        start, offsets = start + len(columns), offset[-1]
        if start < n_columns:
            kernel = centred.T @ centred + (0.0 if kernel is None else kernel)


def _inverse(kernel: Array, options: Options) -> tuple[Array, float, float]:
    """A, afresh so that errors do not pile up; and its inverse's extreme eigenvalues."""
    n_rows = len(kernel)
    # Centred columns say nothing along the constant. A typical eigenvalue there does no harm.
    typical = np.trace(kernel) / n_rows * options.fit_intercept
    constant = np.sqrt(options.shares(n_rows))
    along_constant = np.outer(constant, constant)
    values, vectors = linalg.eigh(kernel + typical * along_constant, driver="evd")
    values = np.maximum(values, 0) + options.alpha
    inverse = (vectors / values) @ vectors.T
    if options.fit_intercept:
        inverse -= along_constant / (typical + options.alpha)
    return inverse, values[0], values[-1]
