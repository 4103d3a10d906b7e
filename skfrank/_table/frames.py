"""The containers that users bring: reading them, and slicing them without changing their kind."""

from collections import Counter
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse

from skfrank._base import listing, suggest
from skfrank._table.columns import is_category


def is_frame(X: Any) -> bool:
    return isinstance(X, pd.DataFrame) or (
        not isinstance(X, np.ndarray)
        and isinstance(nw.from_native(X, pass_through=True), nw.DataFrame)
    )


def as_container(X: Any) -> Any:
    """X as a two-dimensional frame, array or sparse matrix that has rows and columns."""
    if sparse.issparse(X):
        if X.ndim == 2 and X.format not in ("csr", "csc"):
            X = X.tocsr()
    elif not is_frame(X):
        X = _as_array(X)
    if len(X.shape) != 2:
        raise ValueError(
            f"X must be a 2D table of rows and columns; got shape {X.shape}. Reshape your data "
            "with X.reshape(-1, 1) or X.to_frame() for one column, or X.reshape(1, -1) for one row."
        )
    if X.shape[0] == 0:
        raise ValueError(f"X has no rows: 0 samples (shape={X.shape}). Pass at least one row.")
    if X.shape[1] == 0:
        raise ValueError(
            f"X has no columns: 0 feature(s) (shape={X.shape}) while a minimum of 1 is required."
        )
    return X


def has_no_columns(X: Any) -> bool:
    """As when a selector has kept nothing."""
    return getattr(X, "shape", ())[1:] == (0,)


def _as_array(X: Any) -> np.ndarray:
    if isinstance(nw.from_native(X, pass_through=True), nw.LazyFrame):
        raise TypeError("X is a lazy frame. Collect it first, with X.collect().")
    if isinstance(X, Mapping) or getattr(getattr(X, "dtype", None), "names", None):
        kind = "a dict" if isinstance(X, Mapping) else "a record array"
        raise ValueError(f"X is {kind}. Pass it as a DataFrame: pandas.DataFrame(X).")
    if isinstance(X, np.ma.MaskedArray):
        return unmasked(X)
    if not isinstance(X, list | tuple):
        return np.asarray(X)
    if not X:
        return np.empty((0, 0))
    try:
        array = np.asarray(X)
    except ValueError as error:
        raise ValueError(
            "The rows of X differ in length. Give every row every column, with None if missing."
        ) from error
    # NumPy would turn the numbers that stand beside text into text, and bools into numbers.
    has_bools = array.ndim == 2 and any(isinstance(cell, bool | np.bool_) for cell in X[0])
    return np.array(X, dtype=object) if array.dtype.kind in "US" or has_bools else array


def unmasked(array: np.ma.MaskedArray) -> np.ndarray:
    """The cells as objects, with None for the masked ones."""
    cells = np.array(array.data, dtype=object)
    cells[np.ma.getmaskarray(array)] = None
    return cells


def dtype_names(X: Any) -> list[str]:
    if isinstance(X, pd.DataFrame):
        return [dtype.name for dtype in X.dtypes]
    if is_frame(X):
        return [str(dtype) for dtype in nw.from_native(X).schema.values()]
    return [X.dtype.name]


def has_names(X: Any) -> bool:
    """Whether X names its columns. pandas' default labels 0, 1, ... are only positions."""
    if isinstance(X, pd.DataFrame):
        return not X.columns.equals(pd.RangeIndex(X.shape[1]))
    return is_frame(X)


def default_names(n_columns: int) -> np.ndarray:
    return np.array([f"x{position}" for position in range(n_columns)], dtype=object)


def column_names(X: Any) -> np.ndarray:
    if not has_names(X):
        return default_names(X.shape[1])
    labels = X.columns.tolist() if isinstance(X, pd.DataFrame) else nw.from_native(X).columns
    names = [str(label) for label in labels]
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise ValueError(
            f"X has repeated column names: {listing(repeated)}. Rename or drop the duplicates."
        )
    return np.array(names, dtype=object)


def check_labels(X: Any, fitted: np.ndarray) -> None:
    """scikit-learn checks the names of columns only if they are text. These may be numbers."""
    if not isinstance(X, pd.DataFrame) or X.shape[1] != len(fitted):
        return
    if any(isinstance(label, str) for label in X.columns):
        return
    labels = [str(label) for label in X.columns]
    before = [name.removeprefix("x") for name in fitted]  # without names, they were x0, x1, ...
    if labels != before and set(labels) == set(before):
        raise ValueError(
            f"X has the columns that it had in fit in another order: {listing(labels)}, and not "
            f"{listing(before)}. Put them in that order."
        )


def find_columns(wanted: Iterable[Any], names: np.ndarray, parameter: str) -> np.ndarray:
    """The positions of columns that are given by name or by position."""
    by_name = {name: position for position, name in enumerate(names)}
    positions = []
    for column in wanted:
        if isinstance(column, str):
            if column not in by_name:
                raise ValueError(
                    f"{parameter} names {str(column)!r}, which is not a column of X."
                    + (suggest(column, names) or f" The columns are {listing(names)}.")
                )
            positions.append(by_name[column])
        elif isinstance(column, int | Integral) and not isinstance(column, bool):
            if not 0 <= int(column) < len(names):
                raise ValueError(
                    f"{parameter} holds the position {column}, but X has {len(names)} columns. "
                    f"Use positions from 0 to {len(names) - 1}, or names."
                )
            positions.append(int(column))
        else:
            raise ValueError(f"{parameter} must hold column names or positions; got {column!r}.")
    return np.array(positions, dtype=np.int64)


def named_categorical(categorical_features: Any, names: np.ndarray) -> list[int]:
    """The positions that `categorical_features` adds to what the dtypes say."""
    if categorical_features is None or (
        isinstance(categorical_features, str) and categorical_features == "from_dtype"
    ):
        return []
    if isinstance(categorical_features, str) or not isinstance(categorical_features, Iterable):
        raise ValueError(
            'categorical_features must be "from_dtype", or a list of names, positions or bools; '
            f"got {categorical_features!r}. For one column, write [{categorical_features!r}]."
        )
    wanted = list(categorical_features)
    if wanted and all(isinstance(item, bool | np.bool_) for item in wanted):
        if len(wanted) != len(names):
            raise ValueError(
                f"categorical_features is a mask of {len(wanted)} entries, but X has "
                f"{len(names)} columns. Give one bool for each column."
            )
        return np.flatnonzero(wanted).tolist()
    return np.unique(find_columns(wanted, names, "categorical_features")).tolist()


def _is_text(cells: list[Any]) -> bool:
    return all(isinstance(cell, str | None) for cell in cells)


def series_to_pandas(series: Any) -> pd.Series:
    """A narwhals series as a pandas one, without needing pyarrow."""
    dtype = series.dtype
    if dtype == nw.Enum:
        return pd.Series(pd.Categorical(series.to_list(), categories=list(dtype.categories)))
    if dtype == nw.Categorical and not _is_text(cells := series.to_list()):
        return pd.Series(pd.Categorical(cells))  # Arrow's dictionary of numbers
    if dtype == nw.Decimal:
        series = series.cast(nw.Float64)
    elif dtype.is_integer() and series.null_count():
        return pd.Series(series.to_list(), dtype=object)
    elif not (dtype.is_numeric() or dtype in (nw.Datetime, nw.Date, nw.Duration)):
        return pd.Series(series.to_list(), dtype="boolean" if dtype == nw.Boolean else object)
    return pd.Series(series.to_numpy())


def to_pandas(X: Any) -> pd.DataFrame:
    """A frame of any library, or a dense array, as a pandas frame."""
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, np.ndarray):
        if X.dtype.kind in "OUST":
            return pd.DataFrame(X.astype(object), dtype=object)
        return pd.DataFrame(X)
    frame = nw.from_native(X, eager_only=True)
    if not frame.columns:
        return pd.DataFrame(index=range(len(frame)))
    if all(dtype.is_float() for dtype in frame.schema.values()):
        return pd.DataFrame(frame.to_numpy(), columns=frame.columns)
    return pd.DataFrame({column.name: series_to_pandas(column) for column in frame.iter_columns()})


def to_array(X: Any) -> np.ndarray:
    """A frame's cells, as objects unless its columns share a NumPy dtype."""
    return np.asarray(to_pandas(X).to_numpy())


def take_columns(X: Any, columns: np.ndarray) -> Any:
    if isinstance(X, pd.DataFrame):
        return X.take(columns, axis=1)
    if not is_frame(X):
        return X[:, columns]
    frame = nw.from_native(X, eager_only=True)
    if len(columns):
        return frame[:, columns.tolist()].to_native()
    empty = frame.drop(frame.columns)
    # In older polars, a frame without columns has no rows.
    return empty.to_native() if len(empty) else pd.DataFrame(index=range(len(frame)))


def padded_with_zeros(X: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """An array with X's columns where `mask` is true, and zeros in the others."""
    whole = np.zeros((len(X), len(mask)), X.dtype)
    whole[:, mask] = X
    return whole


def take_rows(X: Any, rows: np.ndarray) -> Any:
    if isinstance(X, pd.DataFrame):
        return X.take(rows)
    if is_frame(X):
        return nw.from_native(X, eager_only=True)[rows.tolist(), :].to_native()
    return X[rows]


def take_cells(X: Any, rows: np.ndarray) -> Any:
    """Made-up rows, in which each column has the cells of its own line of `rows`."""
    if isinstance(X, np.ndarray):
        return np.take_along_axis(np.asarray(X), rows.T, axis=0)
    if isinstance(X, pd.DataFrame):
        columns = {
            at: X.iloc[:, at].take(own).reset_index(drop=True) for at, own in enumerate(rows)
        }
        return pd.DataFrame(columns).set_axis(X.columns, axis=1)
    if sparse.issparse(X):
        return sparse.hstack([X[own][:, [at]] for at, own in enumerate(rows)], format="csr")
    frame = nw.from_native(X, eager_only=True)
    return nw.concat(
        [frame[own.tolist(), [at]] for at, own in enumerate(rows)], how="horizontal"
    ).to_native()


def mark_categorical(X: Any, categories: Mapping[int, np.ndarray], names: np.ndarray) -> Any:
    """X with some columns as `category`, which is how their kind reaches the next estimator.

    That takes a pandas frame, unless X is another library's and the columns are text. Sparse
    input is left alone. A value outside `categories` is kept, as a further category.
    """
    if not categories or sparse.issparse(X):
        return X
    if is_frame(X) and not isinstance(X, pd.DataFrame):
        other = nw.from_native(X, eager_only=True)
        kinds = [other.schema[names[position]] for position in categories]
        if all(kind in (nw.String, nw.Categorical, nw.Enum) for kind in kinds):
            text = [
                names[p] for p, kind in zip(categories, kinds, strict=True) if kind == nw.String
            ]
            casts = [nw.col(name).cast(nw.Categorical) for name in text]
            return other.with_columns(*casts).to_native()
    frame = to_pandas(X).copy(deep=False)
    if isinstance(X, np.ndarray):
        frame = frame.infer_objects().set_axis(list(names), axis=1)
    for position, known in categories.items():
        column = frame.iloc[:, position]
        if not isinstance(column.dtype, pd.CategoricalDtype):
            every = list(dict.fromkeys([*known, *column.dropna().drop_duplicates().tolist()]))
            frame.isetitem(position, pd.Categorical(column.astype(object), categories=every))
    return frame


def spell_categories(X: Any) -> Any:
    """X with every `category` of a pandas frame as text, the only kind that polars keeps."""
    if not isinstance(X, pd.DataFrame):
        return X
    X = X.copy(deep=False)
    for position, dtype in enumerate(X.dtypes):
        if is_category(dtype):
            column = X.iloc[:, position]
            if not isinstance(dtype, pd.CategoricalDtype):
                column = column.astype(object).astype("category")
            X.isetitem(position, column.cat.rename_categories(str))
    return X


def ordered_columns(X: Any) -> list[int]:
    """The positions of the categories that declare an order: pandas' ordered ones, and enums."""
    if isinstance(X, pd.DataFrame):
        return [at for at, dtype in enumerate(X.dtypes) if getattr(dtype, "ordered", False)]
    dtypes = nw.from_native(X, eager_only=True).schema.values() if is_frame(X) else ()
    return [at for at, dtype in enumerate(dtypes) if dtype == nw.Enum]
