"""The zeros that a sparse table does not store, summed up in a few entries for each column."""

from typing import Any

import numpy as np

_RELIABLE = 1e-3  # the least share of a total that is still accurate when found by subtracting


class ZerosByClass:
    """Finds a column's zeros by taking its stored cells from the classes' totals."""

    def __init__(self, codes: np.ndarray, n_classes: int, weights: np.ndarray | None) -> None:
        self._codes, self._weights = codes, weights
        self._counts = np.bincount(codes, minlength=n_classes)
        if weights is not None:
            self._totals, self._lightest = np.bincount(codes, weights, n_classes), weights.min()

    def find(self, block: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For some rows of a table's values: the column, class and weight of each set of zeros.

        Without weights, that is their number.
        """
        n_columns, n_classes = block.shape[0], len(self._counts)
        firsts = np.repeat(np.arange(n_columns) * n_classes, np.diff(block.indptr))
        cells = firsts + self._codes[block.indices]

        def stored(weights: np.ndarray | None) -> np.ndarray:
            return np.bincount(cells, weights, n_columns * n_classes).reshape(-1, n_classes)

        rest = self._counts - stored(None)
        columns, classes = np.nonzero(rest)
        if self._weights is not None:
            # Beside heavy rows, rounding can leave nothing of light ones.
            rest = np.maximum(self._totals - stored(self._weights[block.indices]), self._lightest)
        return columns, classes, rest[columns, classes]


class ZerosByMoments:
    """The same for a numeric target, which must be centred.

    Two entries, at the mean of the zeros' targets plus and minus their deviation, have the same
    weight, sum and sum of squares as all of them.
    """

    def __init__(self, y: np.ndarray, weights: np.ndarray) -> None:
        self._y, self._weights = y, weights
        self._powers = np.array([weights, weights * y, weights * y * y])
        self._totals = self._powers.sum(axis=1)

    def find(self, block: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For some rows of a table's values: the column, target and weight of each entry."""
        lengths = np.diff(block.indptr)
        owners = np.repeat(np.arange(len(lengths)), lengths)
        columns = np.flatnonzero(lengths < len(self._y))
        sizes, sums, squares = (
            total - np.bincount(owners, power[block.indices], len(lengths))[columns]
            for total, power in zip(self._totals, self._powers, strict=True)
        )
        least_size, _, least_squares = _RELIABLE * self._totals
        means = sums / np.maximum(sizes, least_size)
        squares -= means * sums
        for place in np.flatnonzero((sizes < least_size) | (squares < least_squares)):
            stored = block.indices[block.indptr[columns[place]] : block.indptr[columns[place] + 1]]
            sizes[place], means[place], squares[place] = self._measure_without(stored)
        deviations = np.sqrt(squares / sizes)
        targets = np.column_stack([means - deviations, means + deviations]).ravel()
        return np.repeat(columns, 2), targets, np.repeat(sizes / 2, 2)

    def _measure_without(self, rows: np.ndarray) -> tuple[float, float, float]:
        y, weights = np.delete(self._y, rows), np.delete(self._weights, rows)
        mean = np.average(y, weights=weights)
        return weights.sum(), mean, (weights * (y - mean) ** 2).sum()
