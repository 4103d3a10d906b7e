"""Columns as weighted entries, in which a sparse column's zeros take next to no room."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from skfrank._runtime.jit import as_kernel_array
from skfrank._runtime.threads import run_chunks
from skfrank._scores.sparse_zeros import ZerosByClass, ZerosByMoments
from skfrank._scores.weights import in_safe_range
from skfrank._table import ClassTarget, Dataset, Table

BLOCK_ENTRIES = 60_000  # a block stays in the cache


class Response(NamedTuple):
    """The target and the weights, as the test reads them."""

    values: np.ndarray  # (rows,): int64 classes, none unused; or float64 with a mean of 0
    weights: np.ndarray  # float64, (rows,)
    n_classes: int  # 0 for numbers
    width: int  # q, its independent centred columns: 0 if it is constant


class Entries(NamedTuple):
    """Some columns end to end. An entry stands for one row, or for some of a column's zeros."""

    values: np.ndarray  # float64, (entries,): NaN for a missing value, and a category as its code
    targets: np.ndarray  # (entries,): as in `Response`
    weights: np.ndarray  # float64, (entries,)
    starts: np.ndarray  # int64, (columns + 1,)

    def columns(self) -> np.ndarray:
        """(entries,): the column of each."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


class Fit(NamedTuple):
    """How well each of some columns explains the target, with p, q and s = min(p, q).

    Both parts are measured: where one is tiny, s less the other would be only rounding.
    """

    width: np.ndarray  # p, the column's independent centred columns
    explained: np.ndarray  # Pillai's trace V
    unexplained: np.ndarray  # s - V


def read_response(data: Dataset) -> Response:
    target, weights = data.target, in_safe_range(data.weights)
    if weights is None:
        weights = np.ones(data.table.n_rows)
    if isinstance(target, ClassTarget):
        codes = as_kernel_array((np.cumsum(target.counts > 0) - 1)[target.codes], np.int64)
        n_classes = int(np.count_nonzero(target.counts))
        return Response(codes, weights, n_classes, n_classes - 1)
    # A power of two keeps squares in range, and taking off one of the values loses no digit.
    values = np.ldexp(target.values, -math.frexp(np.abs(target.values).max())[1])
    values -= values[weights.argmax()]
    values -= np.average(values, weights=weights)
    return Response(values, weights, 0, int(target.varies))


def for_blocks(
    table: Table,
    columns: np.ndarray,
    response: Response,
    visit: Callable[[Entries, np.ndarray], None],
    n_jobs: int | None,
) -> None:
    """Call `visit(entries, their columns)` until each of `columns`, which rise, has been seen."""
    if not len(columns):
        return
    if table.is_sparse:
        length = np.diff(table.values.indptr)[columns].mean() + max(2, response.n_classes)
    else:
        length = table.n_rows
    size = max(1, min(int(BLOCK_ENTRIES / length), len(columns)))
    read = (
        _sparse_reader(table, response) if table.is_sparse else _dense_reader(table, response, size)
    )

    def work(start: int, stop: int) -> None:
        visit(read(columns[start:stop]), columns[start:stop])

    run_chunks(work, len(columns), size, n_jobs, label="Testing the columns")


def _dense_reader(table: Table, response: Response, most: int) -> Callable[[np.ndarray], Entries]:
    targets, weights = np.tile(response.values, most), np.tile(response.weights, most)

    def read(columns: np.ndarray) -> Entries:
        is_run = columns[-1] - columns[0] == len(columns) - 1  # and so needs no copy
        values = table.values[slice(columns[0], columns[-1] + 1) if is_run else columns].ravel()
        starts = np.arange(len(columns) + 1, dtype=np.int64) * table.n_rows
        return Entries(values, targets[: len(values)], weights[: len(values)], starts)

    return read


def _sparse_reader(table: Table, response: Response) -> Callable[[np.ndarray], Entries]:
    zeros: ZerosByClass | ZerosByMoments
    if response.n_classes:
        zeros = ZerosByClass(response.values, response.n_classes, response.weights)
    else:
        zeros = ZerosByMoments(response.values, response.weights)

    def read(columns: np.ndarray) -> Entries:
        block = table.values[columns]
        owners, zero_targets, zero_weights = zeros.find(block)
        ends = block.indptr[1:][owners]
        entries = Entries(
            np.insert(block.data, ends, 0.0),
            np.insert(response.values[block.indices], ends, zero_targets),
            np.insert(response.weights[block.indices], ends, zero_weights),
            as_kernel_array(block.indptr + owners.searchsorted(range(len(columns) + 1)), np.int64),
        )
        for place in np.flatnonzero(table.n_categories[columns]):
            cells = entries.values[entries.starts[place] : entries.starts[place + 1]]
            codes = table.categories[columns[place]].astype(float).searchsorted(cells)
            cells[:] = np.where(np.isnan(cells), np.nan, codes)
        return entries

    return read
