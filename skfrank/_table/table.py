"""`Table`: the columns as numbers, which is how every inner layer reads them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from skfrank._runtime.jit import as_kernel_array

UNSEEN = -1.0  # the code of a category that `fit` never met
DENSE_LIMIT = 50_000_000  # cells; 400 MB
BLOCK_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Table:
    """Columns as numbers.

    Attributes
    ----------
    values : float64, (columns, rows)
        Writable and C-contiguous, and never written to. A category is its position in
        `categories`, a missing value is NaN. From sparse input it is a CSR array of the raw values.
    names : object, (columns,)
    categories : dict
        Position of a categorical column -> its categories in order, as an object array.
    times : dict
        Position of a column that holds seconds -> "dates", "durations" or "times of day".
    """

    values: Any
    names: np.ndarray
    categories: dict[int, np.ndarray]
    times: dict[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.is_sparse:
            object.__setattr__(self, "values", as_kernel_array(self.values, np.float64))

    def __reduce__(self) -> Any:
        # joblib hands workers read-only maps, which would compile every kernel again.
        return Table, (self.values, self.names, self.categories, self.times)

    @property
    def n_rows(self) -> int:
        return int(self.values.shape[1])

    @property
    def n_columns(self) -> int:
        return int(self.values.shape[0])

    @property
    def is_sparse(self) -> bool:
        return bool(sparse.issparse(self.values))

    @property
    def fits_dense(self) -> bool:
        return not self.is_sparse or self.n_rows * self.n_columns <= DENSE_LIMIT

    @cached_property
    def n_categories(self) -> np.ndarray:
        """int64, (columns,): 0 for a numeric column, and at least 1 for a categorical one."""
        counts = np.zeros(self.n_columns, np.int64)
        for position, categories in self.categories.items():
            counts[position] = max(1, len(categories))
        return counts

    @cached_property
    def sum_of_squares(self) -> float:
        """Of all cells; NaN if one is missing. One quick pass rules out missing and huge values."""
        stored = self.values.data if self.is_sparse else self.values.ravel()
        with np.errstate(all="ignore"):
            return float(stored @ stored)

    def take_rows(self, rows: np.ndarray) -> Table:
        """These rows, with the whole table's categories."""
        values = self.values[:, rows] if self.is_sparse else self.values.take(rows, axis=1)
        return replace(self, values=values)

    def take_columns(self, columns: np.ndarray) -> Table:
        """These columns, in this order."""
        categories = {
            int(new): self.categories[int(columns[new])]
            for new in np.flatnonzero(self.n_categories[columns])
        }
        times = {
            int(new): self.times[int(columns[new])]
            for new in (np.flatnonzero(np.isin(columns, list(self.times))) if self.times else ())
        }
        return Table(self.values[columns], self.names[columns], categories, times)

    def dense(self, method: str) -> Table:
        """The same table with dense values, for a `method` that cannot do without."""
        if not self.is_sparse:
            return self
        if not self.fits_dense:
            cells = self.n_rows * self.n_columns
            raise ValueError(
                f"{method} needs dense data, and this sparse {self.n_rows:,} x "
                f"{self.n_columns:,} table would take {cells * 8 / 1e9:,.1f} GB. First keep fewer "
                "columns with a score that takes sparse data, such as info_gain, chi_squared or "
                "soap; or pass X.toarray() if there is memory for it."
            )
        values = self.values.toarray()
        for position, categories in self.categories.items():
            known = ~np.isnan(values[position])
            values[position, known] = categories.astype(float).searchsorted(values[position, known])
        return replace(self, values=values)

    def dense_blocks(self) -> Iterator[Table]:
        """All columns, a few at a time."""
        step = max(1, BLOCK_CELLS // self.n_rows)
        for first in range(0, self.n_columns, step):
            columns = np.arange(first, min(first + step, self.n_columns))
            yield self.take_columns(columns).dense("Reading the columns")

    def missing_shares(self) -> np.ndarray:
        if not self.is_sparse:
            return np.asarray(np.isnan(self.values).mean(axis=1))
        missing = sparse.csr_array(self.values, copy=True)
        missing.data = np.isnan(missing.data).astype(float)
        return np.asarray(missing.sum(axis=1) / self.n_rows)

    def check_ranges(self, method: str) -> None:
        """Refuse a dense column whose range is past float64, for a `method` that divides by it."""
        with np.errstate(over="ignore"):
            spans = np.fmax.reduce(self.values, axis=1) - np.fmin.reduce(self.values, axis=1)
        if np.isinf(spans).any():
            raise ValueError(
                f"Column {self.names[np.isinf(spans).argmax()]!r} spans more than float64 can "
                f"hold, so {method} cannot measure it. Divide it by a large number."
            )

    def columns_with_missing(self) -> np.ndarray:
        if not np.isnan(self.sum_of_squares):
            return np.zeros(0, np.int64)
        if not self.is_sparse:
            return np.flatnonzero(np.isnan(self.values).any(axis=1))
        missing = np.flatnonzero(np.isnan(self.values.data))
        return np.unique(self.values.indptr.searchsorted(missing, side="right") - 1)

    def flatness(self) -> np.ndarray:
        """Dense only: 0 for a column that varies, 1 for a constant, and 2 for one with no value."""
        flatness = (self.values.min(axis=1) == self.values.max(axis=1)).astype(np.int64)
        flatness[self.empty_columns()] = 2
        return np.asarray(flatness)

    def empty_columns(self) -> np.ndarray:
        """Positions of the columns that have no known value."""
        if self.is_sparse:
            full = np.flatnonzero(np.diff(self.values.indptr) == self.n_rows)
            return full[np.isnan(self.values[full].toarray()).all(axis=1)]
        suspects = np.flatnonzero(np.isnan(self.values[:, 0]))
        return suspects[np.isnan(self.values[suspects]).all(axis=1)]
