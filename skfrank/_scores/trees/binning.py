"""A table as the trees read it: every column in a few ordered bins, and the rows shuffled."""

from typing import NamedTuple

import numpy as np

from skfrank._runtime.threads import run_chunks
from skfrank._scores.binning.ranks import rank_values
from skfrank._scores.weights import in_safe_range
from skfrank._table import Dataset, Table

N_BINS = 32  # of a column; the lowest is for missing values
MOST_CLASSES = 40  # one for each tree; the rarest are pooled
FEW_VALUES = 8  # of a category, whose mean targets may come from all rows
N_FOLDS = 5  # for the mean targets of any other category
SMOOTHING = 10.0  # rows of the overall mean, added to each value's own
_BLOCK_CELLS = 200_000


class BinnedTable(NamedTuple):
    bins: np.ndarray  # uint8, (columns, rows)
    targets: np.ndarray  # float64, (outputs, rows): the number, or 0 and 1 for each class
    weights: np.ndarray  # float64, (rows,), with a mean of 1


def bin_table(
    table: Table, data: Dataset, random: np.random.Generator, n_jobs: int | None
) -> tuple[BinnedTable, np.ndarray]:
    """Also returns a key for each column, which two columns share if they split the rows alike."""
    bins, categorical = np.zeros(table.values.shape, np.uint8), np.flatnonzero(table.n_categories)
    numeric = np.flatnonzero(table.n_categories == 0)

    def bin_numbers(start: int, stop: int) -> None:
        bins[numeric[start:stop]] = quantile_bins(table.values[numeric[start:stop]])

    run_chunks(bin_numbers, len(numeric), _BLOCK_CELLS / table.n_rows, n_jobs, label="Binning")
    # A missing value is one more value.
    codes = np.fmin(table.values[categorical], table.n_categories[categorical, None])
    codes = codes.astype(np.int64)
    weights = in_safe_range(data.weights)
    weights = np.ones(table.n_rows) if weights is None else weights

    # Sorted by their content first, so that the order in which rows came changes nothing.
    row_keys = _hashes(bins.T) + _hashes(codes.T, seed=1)
    target = data.target.outputs()[0] if data.is_numeric else _by_size(data, row_keys)
    rows = np.lexsort((weights, target, row_keys))[random.permutation(table.n_rows)]
    bins, codes, target = bins.take(rows, axis=1), codes.take(rows, axis=1), target[rows]
    weights = weights[rows] / weights[rows].mean()
    targets = target[None] if data.is_numeric else np.eye(target.max() + 1)[:, target]

    for column, own in zip(categorical, codes, strict=True):
        bins[column] = quantile_bins(mean_targets(own, targets, weights)[None])[0]
    return BinnedTable(bins, np.ascontiguousarray(targets), weights), _hashes(bins)


def quantile_bins(values: np.ndarray) -> np.ndarray:
    """Bins of about equal size, or one for each value if there are enough."""
    mean_ranks, dense_ranks = rank_values(values)
    n_known = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True)
    has_few = np.fmax.reduce(dense_ranks, axis=1, keepdims=True) < N_BINS - 1
    places = np.where(has_few, dense_ranks, mean_ranks * (N_BINS - 1) / np.maximum(n_known, 1))
    return np.fmax(places + 1, 0).astype(np.uint8)


def mean_targets(codes: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, the smoothed mean target of its category.

    With many categories, it comes from the other folds' rows, so that an identifier earns nothing.
    """
    target, sizes = leading_output(codes, targets, weights), np.bincount(codes, weights)
    if np.count_nonzero(sizes) > FEW_VALUES:
        return category_means(codes, target, weights, SMOOTHING)
    means = np.bincount(codes, weights * target) / (sizes + SMOOTHING)
    # By their order, so that categories with equal means stay apart.
    return np.asarray(np.argsort(np.argsort(means, kind="stable"))[codes], np.float64)


def leading_output(codes: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The centred target. Of many classes, the direction in which the categories differ most."""
    centred = targets - (targets @ weights / weights.sum())[:, None]
    if len(targets) <= 2:
        return np.asarray(centred[0])
    sums = np.array([np.bincount(codes, weights * each) for each in centred])
    direction = np.linalg.eigh(sums / (np.bincount(codes, weights) + SMOOTHING) @ sums.T)[1][:, -1]
    return np.asarray(direction @ centred * np.sign(direction[np.abs(direction).argmax()]))


def category_means(
    codes: np.ndarray, target: np.ndarray, weights: np.ndarray, smoothing: float
) -> np.ndarray:
    """For each row, its category's mean among the other folds' rows."""
    cells = codes * N_FOLDS + np.arange(len(codes)) % N_FOLDS
    in_others = 1 - np.eye(N_FOLDS)
    other_sums, other_sizes = (
        np.bincount(cells, each, (codes.max() + 1) * N_FOLDS).reshape(-1, N_FOLDS) @ in_others
        for each in (weights * target, weights)
    )
    return np.asarray((other_sums / (other_sizes + smoothing)).ravel()[cells])


def _by_size(data: Dataset, row_keys: np.ndarray) -> np.ndarray:
    """Each row's class, numbered from the commonest, whatever the classes are called."""
    target = data.classes
    keys = np.zeros(target.n_classes, np.uint64)
    np.add.at(keys, target.codes, row_keys * row_keys)
    numbers = np.argsort(np.lexsort((keys, -target.counts)))
    return np.asarray(np.minimum(numbers, MOST_CLASSES - 1)[target.codes])


def _hashes(lines: np.ndarray, seed: int = 0) -> np.ndarray:
    """uint64, one for each line of whole numbers."""
    factors = np.random.default_rng(seed).integers(2**64, size=lines.shape[1], dtype=np.uint64)
    return np.asarray(np.einsum("lc,c->l", lines, factors, dtype=np.uint64, casting="unsafe"))
