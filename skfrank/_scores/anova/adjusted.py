"""The F-test of what is left of each column and the target, without covariates or group means."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from skfrank._base import NOISE, listing, option
from skfrank._scores.anova.blocks import Blocks, column_blocks, target_block
from skfrank._scores.anova.entries import Fit, read_response
from skfrank._scores.request import find_listed
from skfrank._table import Dataset, frames

_NOTHING_LEFT = 1e-7  # of a line's length
_BATCH_CELLS = 1_000_000


def find_covariates(data: Dataset, adjust_for: Any) -> np.ndarray:
    """Where they stand in `data`. The user's positions count in their whole table."""
    if adjust_for is None:
        return np.zeros(0, np.int64)
    whole = frames.column_names(data.source.given)
    names = whole[find_listed(adjust_for, whole, "adjust_for")]
    if absent := [name for name in names if name not in data.table.names]:
        raise ValueError(
            f"{option('adjust_for')} names {listing(absent)}, which has been dropped. Name it in "
            f"{option('always_keep')} too."
        )
    return frames.find_columns(names, data.table.names, "adjust_for")


def with_known_covariates(data: Dataset, covariates: np.ndarray) -> Dataset:
    """Without the rows that lack one. There, whatever follows it would stand in for it."""
    if not len(covariates):
        return data
    table = data.table.take_columns(covariates).dense(option("adjust_for"))
    is_missing = np.isnan(table.values)
    if not is_missing.any():
        return data
    known = data.take_rows(np.flatnonzero(~is_missing.any(axis=0)))
    if not known.without_weightless_rows().target.varies:
        raise ValueError(
            f"Too few rows have a value in {listing(table.names[is_missing.any(axis=1)])} to "
            f"adjust for that. Fill them in, or take it out of {option('adjust_for')}."
        )
    return known


class Remover:
    """Takes out of lines what the covariates and the groups' means explain.

    Lines come out multiplied by the roots of the weights, so that plain products are weighted.
    """

    def __init__(
        self, covariates: np.ndarray, groups: np.ndarray | None, weights: np.ndarray
    ) -> None:
        self._roots, n_rows = np.sqrt(weights), len(weights)
        groups = np.zeros(n_rows, np.int64) if groups is None else groups
        scaled = self._roots / np.sqrt(np.bincount(groups, weights))[groups]
        self._means = sparse.csr_array((scaled, (groups, np.arange(n_rows))))  # orthonormal
        self._basis = np.empty((0, n_rows))
        self._basis = orthonormal(self(covariates))
        self.n_removed = len(np.unique(groups)) + len(self._basis)  # degrees of freedom

    def __call__(self, lines: np.ndarray) -> np.ndarray:
        """What is left of each line, which is first given a length of 1."""
        lines = lines * self._roots
        lines /= np.maximum(np.linalg.norm(lines, axis=1, keepdims=True), 1e-300)
        lines -= (self._means.T @ (self._means @ lines.T)).T
        return np.asarray(lines - lines @ self._basis.T @ self._basis)


def orthonormal(lines: np.ndarray) -> np.ndarray:
    """A basis for lines of at most unit length, without what is only rounding."""
    if not len(lines):
        return lines
    _, sizes, basis = np.linalg.svd(lines, full_matrices=False)
    return np.asarray(basis[sizes > _NOTHING_LEFT])


def _orthonormal_blocks(left: np.ndarray, owners: np.ndarray) -> Blocks:
    is_alone = np.bincount(owners)[owners] == 1
    lengths = np.linalg.norm(left, axis=1)
    stays = is_alone & (lengths > _NOTHING_LEFT)
    lines, columns = [left[stays] / lengths[stays, None]], [owners[stays]]
    for column in np.unique(owners[~is_alone]).tolist():
        lines.append(orthonormal(left[owners == column]))
        columns.append(np.full(len(lines[-1]), column))
    return Blocks(np.concatenate(lines), np.concatenate(columns))


def _remover(
    data: Dataset, covariates: np.ndarray, groups: np.ndarray | None, weights: np.ndarray
) -> Remover:
    table = data.table.take_columns(covariates).dense(option("adjust_for"))
    lines, _ = column_blocks(table, weights, np.arange(len(covariates)), groups)
    return Remover(lines, groups, weights)


def _what_is_left(
    data: Dataset,
    covariates: np.ndarray,
    groups: np.ndarray | None,
    weights: np.ndarray,
    remover: Remover,
    columns: np.ndarray,
) -> Iterator[Blocks]:
    """Of these columns, a few at a time, so that a sparse table is never dense as a whole."""
    step = max(1, _BATCH_CELLS // len(weights))
    for first in range(0, len(columns), step):
        some = columns[first : first + step]
        table = data.table.take_columns(some).dense(option("adjust_for"))
        own = np.flatnonzero(np.isin(some, covariates))
        lines, owners = column_blocks(table, weights, own, groups)
        yield _orthonormal_blocks(remover(lines), some[owners])


def fit_adjusted(
    data: Dataset, covariates: np.ndarray, groups: np.ndarray | None
) -> tuple[Fit, float, int]:
    """Also the rows and the target's width that an F-test without covariates would have."""
    response, n_columns = read_response(data), data.table.n_columns
    given = covariates, groups, response.weights
    remover = _remover(data, *given)
    target = orthonormal(remover(target_block(response)))
    widths, explained = np.zeros((2, n_columns))
    for lines, owners in _what_is_left(data, *given, remover, np.arange(n_columns)):
        widths += np.bincount(owners, minlength=n_columns)
        explained += np.bincount(owners, ((lines @ target.T) ** 2).sum(axis=1), n_columns)
    fit = Fit(widths, explained, np.maximum(np.minimum(widths, len(target)) - explained, 0))
    return fit, response.weights.sum() - remover.n_removed + 1, len(target)


class ResidualTest:
    """Permutes the target's residuals, and takes the covariates out again (Freedman and Lane 1983).

    With weights, each residual moves multiplied by its weight, and the rest is unweighted.
    """

    def __init__(self, data: Dataset, covariates: np.ndarray, groups: np.ndarray | None) -> None:
        response, ones = read_response(data), np.ones(data.table.n_rows)
        self._remover = _remover(data, covariates, groups, ones)
        self._left = partial(_what_is_left, data, covariates, groups, ones, self._remover)
        weighted = _remover(data, covariates, groups, response.weights)
        self._residuals = orthonormal(weighted(target_block(response))) * np.sqrt(response.weights)
        every = np.arange(data.table.n_columns)
        # `reach` is asked many times, so the lines are kept, unless they would outweigh the table.
        self._blocks = None if data.table.is_sparse else list(self._left(every))
        owners = np.concatenate([each.owners for each in self._blocks or self._left(every)])
        self.can_test = np.isin(every, owners) & (len(self._residuals) > 0)

    def reach(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """bool, (permutations, columns): as in `_scores.permuted`. The columns rise."""
        reached = np.ones((len(rows), len(columns)), bool)
        for lines, owners in self._blocks or self._left(columns):
            is_used = np.isin(owners, columns)
            if is_used.any():
                some = np.unique(owners[is_used])
                found = self._reach(Blocks(lines[is_used], owners[is_used]), some, rows)
                reached[:, columns.searchsorted(some)] = found
        return reached

    def _reach(self, blocks: Blocks, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        lines = blocks.lines
        places = columns.searchsorted(blocks.owners)
        summing = sparse.csr_array(
            (np.ones(len(lines)), (places, np.arange(len(lines)))), (len(columns), len(lines))
        )
        width, n_rows = self._residuals.shape

        def traces(some: np.ndarray) -> np.ndarray:
            moved = self._residuals[:, some].transpose(1, 0, 2).reshape(-1, n_rows)
            left = self._remover(moved).reshape(len(some), width, n_rows)
            # Orthonormal again, for Pillai's trace.
            sizes, turns = np.linalg.eigh(left @ left.transpose(0, 2, 1))
            scales = np.where(sizes > _NOTHING_LEFT**2, sizes, np.inf) ** -0.5
            targets = (turns * scales[:, None]).transpose(0, 2, 1) @ left
            squares = (lines @ targets.reshape(-1, n_rows).T) ** 2
            return np.asarray(summing @ squares.reshape(len(lines), len(some), width).sum(axis=2)).T

        least = traces(np.arange(n_rows)[None]) * (1 - NOISE) - 1e-13
        step = max(1, _BATCH_CELLS // (width * max(len(lines), n_rows)))
        return np.concatenate(
            [traces(rows[at : at + step]) >= least for at in range(0, len(rows), step)]
        )
