"""A table as other libraries' estimators see it: numbers as they are, and the rest as obstacles."""

from numbers import Real
from typing import Any

import numpy as np

from skfrank._table import frames
from skfrank._table.dataset import Dataset
from skfrank._table.table import Table


def dtypes_of(data: Dataset) -> list[Any]:
    """Each column's dtype in the user's X, as pandas or NumPy has it."""
    X = data.source.X
    if not frames.is_frame(X):
        return [X.dtype] * data.table.n_columns
    dtypes = frames.to_pandas(X).dtypes.tolist()
    return dtypes if data.columns is None else [dtypes[place] for place in data.columns]


def text_columns(table: Table) -> list[int]:
    return [
        position
        for position, categories in table.categories.items()
        if not all(isinstance(category, Real) for category in categories)
    ]


def rounding_unit(data: Dataset, allow_missing: bool = False) -> float | None:
    """The coarsest precision that scikit-learn may compute in; None unless X is plain numbers."""
    table = data.table
    if table.is_sparse or text_columns(table):
        return None
    if not allow_missing and len(table.columns_with_missing()):
        return None
    dtypes = {getattr(dtype, "numpy_dtype", dtype) for dtype in set(dtypes_of(data))}
    if any(dtype.kind not in "biuf" and dtype.name != "category" for dtype in dtypes):
        return None
    if np.fmax.reduce(table.values, None) > 1e100 or np.fmin.reduce(table.values, None) < -1e100:
        return None
    return max(float(np.finfo(dtype if dtype.kind == "f" else float).eps) for dtype in dtypes)


def is_float64(data: Dataset, allow_missing: bool = False) -> bool:
    """Whether X is plain numbers that scikit-learn computes with in float64."""
    return rounding_unit(data, allow_missing) == np.finfo(np.float64).eps


def has_coarse_floats(data: Dataset) -> bool:
    return any(dtype.kind == "f" and dtype.itemsize < 8 for dtype in set(dtypes_of(data)))


def as_plain_numbers(table: Table) -> np.ndarray:
    """The values (columns, rows), with categories as the numbers that they are, not as codes."""
    values = table.values.copy() if table.categories else table.values
    for position, categories in table.categories.items():
        codes = np.nan_to_num(values[position], nan=-1).astype(np.int64)
        values[position] = np.append(categories.astype(np.float64), np.nan)[codes]
    return np.asarray(values)
