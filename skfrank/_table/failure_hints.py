"""A table as other libraries' estimators see it, and why they fail on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np

from skfrank._base import listing
from skfrank._table import frames
from skfrank._table.dataset import Dataset
from skfrank._table.table import Table

_SIGNS = ("convert", "nan", "missing", "dtype", "float", "numeric", "str", "cast")


def _dtypes(X: Any) -> list[Any]:
    return frames.to_pandas(X).dtypes.tolist() if frames.is_frame(X) else [X.dtype]


def _words(table: Table) -> list[int]:
    return [
        position
        for position, categories in table.categories.items()
        if not all(isinstance(category, Real) for category in categories)
    ]


def rounding_unit(X: Any, table: Table) -> float | None:
    """The coarsest precision that scikit-learn may compute in; None unless X is plain numbers."""
    dtypes = {getattr(dtype, "numpy_dtype", dtype) for dtype in _dtypes(X)}
    if _words(table) or len(table.columns_with_gaps()) or np.abs(table.values).max() > 1e100:
        return None
    if any(dtype.kind not in "biuf" and dtype.name != "category" for dtype in dtypes):
        return None
    return max(float(np.finfo(dtype if dtype.kind == "f" else float).eps) for dtype in dtypes)


def as_plain_numbers(table: Table) -> np.ndarray:
    """The values (columns, rows), with categories as the numbers that they are, not as codes."""
    values = table.values.copy() if table.categories else table.values
    for position, categories in table.categories.items():
        values[position] = categories.astype(np.float64)[values[position].astype(np.int64)]
    return np.asarray(values)


def _obstacles(data: Dataset) -> str:
    table = data.table
    found = {
        "text": _words(table),
        "dates": [place for place, dtype in enumerate(_dtypes(data.X)) if dtype.kind in "mM"],
        "gaps": list(table.columns_with_gaps()),
    }
    return " and ".join(
        f"{what} in {listing(table.names[places], 3)}" for what, places in found.items() if places
    )


@contextmanager
def explaining_failure(who: str, data: Dataset) -> Iterator[None]:
    """Point to the remedy when an estimator that gets the user's columns chokes on them."""
    try:
        yield
    except (ValueError, TypeError) as error:
        cause = str(error).strip().partition("\n")[0]
        about_data = any(sign in cause.lower() for sign in _SIGNS) and "parameter of" not in cause
        if not about_data or not (obstacles := _obstacles(data)):
            error.add_note(f"Raised by {who}, on the columns {listing(data.table.names)}.")
            raise
        raise ValueError(
            f"{who} failed: {cause.rstrip('.')}. It is given the columns as they are, with "
            f"{obstacles}. Put it in a Pipeline after an encoder and an imputer (see 'Other "
            "classifiers on mixed tables' in docs/curves.md), or use one of skfrank's, which "
            "take such tables."
        ) from error
