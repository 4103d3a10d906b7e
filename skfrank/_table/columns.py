"""What kind one column is, and its values as numbers or codes."""

import datetime
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from skfrank._base import DataWarning, counted, option, warn
from skfrank._table.table import UNSEEN

NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal"}
_MOMENTS = {"datetime", "datetime64", "date"}
_SPANS = {"timedelta", "timedelta64"}


def is_plain_number(dtype: Any) -> bool:
    """Whether a dtype alone shows that its columns are numbers."""
    return bool(types.is_integer_dtype(dtype) or types.is_float_dtype(dtype))


def is_category(dtype: Any) -> bool:
    """Whether a dtype declares its values to be categories: pandas' own, or Arrow's dictionary."""
    if isinstance(dtype, pd.ArrowDtype):
        return hasattr(dtype.pyarrow_dtype, "index_type")
    return isinstance(dtype, pd.CategoricalDtype)


def as_objects(items: Any) -> np.ndarray:
    """A one-dimensional object array, even of tuples."""
    return np.fromiter(items, dtype=object, count=len(items))


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def _seconds(times: pd.Series) -> np.ndarray:
    """Seconds, so that a column reads the same at any resolution."""
    if isinstance(times.dtype, pd.DatetimeTZDtype):
        times = times.dt.tz_convert(None)
    stamps = times.to_numpy()
    per_second = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}[np.datetime_data(stamps.dtype)[0]]
    whole, rest = np.divmod(stamps.view(np.int64), per_second)
    return np.where(np.isnat(stamps), np.nan, whole + rest / per_second)


def as_numbers(column: pd.Series, name: str) -> np.ndarray | None:
    """The column as float64 with NaN for missing values; None if it is not numbers or times."""
    dtype = column.dtype
    if is_category(dtype) or isinstance(dtype, pd.StringDtype) or types.is_bool_dtype(dtype):
        return None
    if is_plain_number(dtype):
        return np.asarray(column.to_numpy(dtype=np.float64, na_value=np.nan))
    if isinstance(dtype, pd.PeriodDtype):
        return _seconds(column.dt.to_timestamp())
    if dtype.kind in "mM" and not isinstance(dtype, pd.ArrowDtype):
        return _seconds(column)
    known = column.notna().to_numpy()
    cells = column[known].astype(object)
    contents = types.infer_dtype(cells)
    if contents == "complex":
        raise ValueError(
            f"Complex data not supported: column {name!r}. Split it into real and imaginary parts."
        )
    numbers = np.full(len(column), np.nan)
    if contents in _MOMENTS:
        numbers[known] = _seconds(pd.to_datetime(cells, utc=True))
    elif contents in _SPANS:
        numbers[known] = _seconds(pd.to_timedelta(cells))
    elif contents == "time":
        numbers[known] = [_time_of_day(cell) for cell in cells]
    elif contents in NUMBERS or (contents.startswith("mixed") and all(map(_is_number, cells))):
        numbers[known] = cells.to_numpy(dtype=np.float64)
    else:
        return None
    return numbers


def kind_of_time(column: pd.Series) -> str | None:
    """For a column that `as_numbers` reads: as in `Table.times`, or None for plain numbers."""
    contents = types.infer_dtype(column.dropna().head(1).astype(object))
    if contents in _MOMENTS or contents == "period":
        return "dates"
    return "durations" if contents in _SPANS else "times of day" if contents == "time" else None


def _time_of_day(time: datetime.time) -> float:
    return time.hour * 3600 + time.minute * 60 + time.second + time.microsecond / 1e6


def _distinct(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Each row's position among the distinct values (-1 for a missing value), and those values."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes, column.dtype.categories.tolist()
    if is_category(column.dtype):
        column = column.astype(object)
    try:
        codes, values = pd.factorize(column)
    except TypeError:  # lists and dicts cannot be hashed, but their text can
        codes, values = pd.factorize(column.map(_hashable))
    return codes, values.tolist()


def _hashable(cell: Any) -> Any:
    return cell if types.is_hashable(cell) else str(cell)


def _sorted(values: list[Any]) -> list[Any]:
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=lambda v: (0, v, "") if _is_number(v) else (1, 0, str(v)))


def copy_codes(cells: pd.Categorical, out: np.ndarray) -> np.ndarray:
    """Fill `out` with the codes, or NaN if missing. Returns the categories, as declared."""
    out[:] = codes = cells.codes
    if codes[codes.argmin()] < 0:
        out[codes < 0] = np.nan
    return as_objects(cells.categories.tolist())


def find_categories(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The codes (float64, NaN if missing) and sorted categories of a column that declares none."""
    positions, values = _distinct(column)
    is_bool = bool(values) and all(isinstance(value, bool | np.bool_) for value in values)
    categories = as_objects([False, True] if is_bool else _sorted(values))
    return _recode(positions, values, categories), categories


def match_categories(column: pd.Series, categories: np.ndarray) -> np.ndarray:
    """The codes of a column among known categories, matched by value."""
    return _recode(*_distinct(column), categories)


def _recode(positions: np.ndarray, values: list[Any], categories: np.ndarray) -> np.ndarray:
    code_of = {category: code for code, category in enumerate(categories)}
    return np.array([*(code_of.get(value, UNSEEN) for value in values), np.nan])[positions]


def warn_if_names(column: pd.Series, categories: np.ndarray, name: str) -> None:
    """Point out text that only names its rows."""
    if not len(categories) == column.count() >= 4:
        return
    if all(isinstance(category, str) for category in categories):
        warn(
            f"Column {name!r} is text that differs in every row, so it is likely an identifier, "
            "and predicts nothing. Drop it, or convert it if it holds numbers.",
            DataWarning,
        )


def check_unseen(column: pd.Series, codes: np.ndarray, categories: np.ndarray, name: str) -> None:
    """A new category is no error, unless it is an old one in another type."""
    if not (codes == UNSEEN).any():
        return
    values = _distinct(column[codes == UNSEEN].astype(object))[1]
    old = {_spelling(category): category for category in categories}
    for value in values:
        match = old.get(_spelling(value), value)
        if isinstance(match, str) != isinstance(value, str):
            then, now = (repr(each) if isinstance(each, str) else each for each in (match, value))
            raise ValueError(
                f"Column {name!r} held {then} in fit, but now holds {now}. Give the column the "
                "type that it had, as text or not."
            )
    if len(values) > 2 and not (codes >= 0).any():
        warn(
            f"None of the values in column {name!r} was seen in fit, so it says nothing: it holds "
            f"{values[:3]!r:.80}, and held {categories[:3].tolist()!r:.80}.",
            DataWarning,
        )


def _spelling(value: Any) -> str:
    """The same for 2, 2.0, "2" and "02", and for True and "true"."""
    text = str(value).lower()
    try:
        return repr(float(text))
    except ValueError:
        return text


def check_digits_kept(column: pd.Series, numbers: np.ndarray, name: str) -> None:
    """Refuse huge numbers that lie so close together that float64 has merged them."""
    known = numbers[~np.isnan(numbers)]
    if len(np.unique(known)) < 0.9 * column.nunique():
        raise ValueError(
            f"Column {name!r} holds numbers near {np.abs(known).max():.1e} that differ only in "
            "digits that float64 cannot keep. Subtract its smallest value, or if they are codes, "
            f"name it in {option('categorical_features')}."
        )


def check_amounts(amounts: np.ndarray, subject: str, remedy: str, missing: str = "missing") -> None:
    """Refuse what cannot be a weight or a length of time. `missing` is the word for a NaN."""
    for problem, is_bad in (
        (missing, np.isnan(amounts)),
        ("infinite", np.isinf(amounts)),
        ("negative", amounts < 0),
    ):
        if is_bad.any():
            raise ValueError(
                f"{subject} is {problem} in {counted(is_bad.sum(), 'row')}, the first at position "
                f"{is_bad.argmax()}. {remedy}"
            )
