"""From a user's X to a `Table`."""

from collections.abc import Iterable, Mapping
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from skfrank._base import listing
from skfrank._table import columns, frames, spelled_numbers
from skfrank._table.small_integers import recode_small_integers
from skfrank._table.table import Table

_EXACT_BELOW = 2.0**53
_TILE = 32_768  # cells that stay in the cache
_CONVERSIONS = {
    "numbers": "Convert it to numbers, with NaN for missing values",
    "dates": "Convert it with pandas.to_datetime",
    "durations": "Convert it with pandas.to_timedelta",
    "times of day": "Convert it with pandas.to_datetime(...).dt.time",
}
# Positions and columns, made one by one: thousands at once would wake the garbage collector.
_Columns = Iterable[tuple[int, pd.Series]]


def encode_table(
    X: Any, categorical_features: Any = "from_dtype", warn_of_names: bool = True
) -> Table:
    """Encode X, finding each column's kind and categories.

    Rankings do without `warn_of_names`, since `suspects` looks for identifiers more widely.
    """
    X = frames.as_container(X)
    names = frames.column_names(X)
    named = set(frames.named_categorical(categorical_features, names))
    if sparse.issparse(X):
        return _encode_sparse(X, names, named)
    integers = _integer_columns(X, named)
    values, others = _read_plain_numbers(X, skip=named - set(integers))
    categories, times = recode_small_integers(values, integers), {}
    larger = _series(X, [position for position in integers if position not in categories])
    for position, column in chain(others, larger):
        name, cells = names[position], column.array
        if isinstance(cells, pd.Categorical):
            categories[position] = columns.copy_codes(cells, values[position])
            continue
        numbers = None if position in named else columns.as_numbers(column, name)
        if numbers is None:
            numbers, labels = columns.find_categories(column)
            is_guessed = position not in named and not columns.is_category(column.dtype)
            if is_guessed and spelled_numbers.are_numbers(labels, frames.is_frame(X)):
                values[position] = spelled_numbers.read_numbers(numbers, labels, name)
                continue
            categories[position] = labels
            if is_guessed and warn_of_names:
                columns.warn_if_names(column, labels, name)
        elif kind := columns.kind_of_time(column):
            times[position] = kind
        values[position] = numbers
    table = Table(values, names, dict(sorted(categories.items())), times)
    for position in _huge_columns(table):
        _check_finite(table, position)
        given = frames.to_pandas(frames.take_columns(X, np.array([position]))).iloc[:, 0]
        columns.check_digits_kept(given, values[position], names[position])
    return table


def encode_like(
    X: Any, categories: Mapping[int, np.ndarray], times: Mapping[int, str] | None, method: str
) -> Table:
    """Encode new rows, densely, with the kinds and categories that `fit` found.

    `times` is None for a model that was stored without them.
    """
    X = frames.as_container(X)
    names = frames.column_names(X)
    if sparse.issparse(X):
        X = _encode_sparse(X, names, set()).dense(method).values.T
    values, others = _read_plain_numbers(X, skip={*categories, *(times or ())})
    for position, column in others:
        name = names[position]
        if position in categories:
            values[position] = columns.match_categories(column, categories[position])
            columns.check_unseen(column, values[position], categories[position], name)
            continue
        if columns.is_category(column.dtype):
            column = column.astype(object)
        numbers = columns.as_numbers(column, name)
        now = None if numbers is None else columns.kind_of_time(column) or "numbers"
        then = (now or "numbers") if times is None else times.get(position, "numbers")
        if now is None and then == "numbers":
            codes, labels = columns.find_categories(column)
            if spelled_numbers.could_be_numbers(labels, len(column)):
                numbers, now = spelled_numbers.read_numbers(codes, labels, name), then
        if now != then and column.count():
            examples = listing(column.dropna().astype(str).unique(), 3)
            raise ValueError(
                f"Column {name!r} held {then} in fit, but now holds "
                f"{f'{now}, such as ' if now else ''}{examples}. {_CONVERSIONS[then]}."
            )
        values[position] = np.nan if numbers is None else numbers
    return _checked(Table(values, names, dict(categories)))


def _integer_columns(X: Any, among: set[int]) -> list[int]:
    if isinstance(X, np.ndarray):
        return sorted(among) if X.dtype.kind in "iu" else []
    dtypes = X.dtypes.tolist() if isinstance(X, pd.DataFrame) and among else None
    return [position for position in sorted(among) if dtypes and dtypes[position].kind in "iu"]


def _read_plain_numbers(X: Any, skip: set[int]) -> tuple[np.ndarray, _Columns]:
    """All integer and float columns in one step, and the columns that need a closer look."""
    if isinstance(X, np.ndarray) and X.dtype.kind in "iuf":
        return _transposed(X), _series(X, sorted(skip))
    frame = frames.to_pandas(X)
    # Comparing two `category` dtypes is slow, so they stay out of the set.
    dtypes = [None if isinstance(each, pd.CategoricalDtype) else each for each in frame.dtypes]
    is_plain = {
        dtype: dtype is not None and columns.is_plain_number(dtype) for dtype in set(dtypes)
    }
    easy = np.array([is_plain[dtype] for dtype in dtypes])
    easy[list(skip)] = False
    if easy.all():
        return _transposed(frame.to_numpy(dtype=np.float64, na_value=np.nan)), ()
    values = np.empty(frame.shape[::-1])
    if easy.any():
        values[easy] = frame.iloc[:, easy].to_numpy(dtype=np.float64, na_value=np.nan).T
    return values, _series(frame, np.flatnonzero(~easy).tolist())


def _series(X: Any, positions: list[int]) -> _Columns:
    """Some columns of an array or a pandas frame. `positions` rise."""
    if isinstance(X, np.ndarray) or not positions:
        return ((position, pd.Series(X[:, position])) for position in positions)
    some = X if len(positions) == X.shape[1] else X.iloc[:, positions]
    return zip(positions, (column for _, column in some.items()), strict=True)


def _transposed(array: np.ndarray) -> np.ndarray:
    """A float64 copy with a column in each row, made in tiles that fit the cache."""
    n_rows, n_columns = array.shape
    values = np.empty((n_columns, n_rows))
    if array.flags.f_contiguous:
        values[:] = array.T
        return values
    height = 512
    width = _TILE // max(1, min(height, n_rows))
    for top, left in product(range(0, n_rows, height), range(0, n_columns, width)):
        rows, some = slice(top, top + height), slice(left, left + width)
        values[some, rows] = array[rows, some].T
    return values


def _encode_sparse(X: Any, names: np.ndarray, named: set[int]) -> Table:
    if X.dtype.kind == "c":
        raise ValueError("Complex data not supported. Split X into real and imaginary parts.")
    values = sparse.csr_array(X.T, dtype=np.float64, copy=X.format == "csc")
    values.sum_duplicates()
    values.eliminate_zeros()
    categories = {}
    for position in sorted(named):
        stored = values.data[values.indptr[position] : values.indptr[position + 1]]
        found = np.unique(stored if len(stored) == X.shape[0] else np.append(stored, 0.0))
        categories[position] = found[~np.isnan(found)].astype(object)
    return _checked(Table(values, names, categories))


def _checked(table: Table) -> Table:
    for position in _huge_columns(table):
        _check_finite(table, position)
    return table


def _huge_columns(table: Table) -> list[int]:
    """The columns with a value so large that float64 skips whole numbers there, or infinite."""
    if table.sum_of_squares < _EXACT_BELOW**2:
        return []
    stored = table.values.data if table.is_sparse else table.values
    if table.is_sparse:
        entries = np.flatnonzero(np.abs(stored) >= _EXACT_BELOW)
        return np.unique(table.values.indptr.searchsorted(entries, side="right") - 1).tolist()
    is_huge = (stored >= _EXACT_BELOW) | (stored <= -_EXACT_BELOW)
    return np.flatnonzero(is_huge.any(axis=1)).tolist()


def _check_finite(table: Table, position: int) -> None:
    cells = table.values[[position]]
    infinite = np.isinf(cells.toarray() if table.is_sparse else cells)[0]
    if infinite.any():
        raise ValueError(
            f"Column {table.names[position]!r} holds infinity (inf), first in row "
            f"{infinite.argmax()}. Replace it with NaN if it is missing, or with a finite number."
        )
