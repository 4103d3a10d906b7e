"""A table with a shuffled copy of every column."""

from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse

from skfrank._table import frames
from skfrank._table.dataset import Dataset, Source
from skfrank._table.table import Table


def after_copies(data: Dataset, rows: np.ndarray) -> Dataset:
    """Copies of the columns, holding the values of `rows`, and then the columns themselves."""
    table, n_columns = data.table, data.table.n_columns
    both = [table.take_rows(rows).values, table.values]
    names = _names(table.names) if data.named else frames.default_names(2 * n_columns)
    categories = table.categories | {n_columns + at: each for at, each in table.categories.items()}
    values = sparse.vstack(both, format="csr") if table.is_sparse else np.concatenate(both)
    X = data.X
    return replace(
        data,
        table=Table(values, names, categories),
        source=Source(_side_by_side(frames.take_rows(X, rows), X, names.tolist())),
        rows=None,
        columns=None,
    )


def _names(own: np.ndarray) -> np.ndarray:
    prefix = "shuffled_"
    while any(name.startswith(prefix) for name in own):
        prefix += "_"
    return np.concatenate([prefix + own, own])


def _side_by_side(copies: Any, X: Any, names: list[str]) -> Any:
    """In the user's own kind of container, for other libraries' rankers."""
    if isinstance(X, pd.DataFrame):
        return pd.concat([copies.set_axis(X.index), X], axis=1).set_axis(names, axis=1)
    if frames.is_frame(X):
        left, right = (nw.from_native(each, eager_only=True) for each in (copies, X))
        left = left.rename(dict(zip(left.columns, names[: X.shape[1]], strict=True)))
        return nw.concat([left, right], how="horizontal").to_native()
    return sparse.hstack([copies, X], X.format) if sparse.issparse(X) else np.hstack([copies, X])
