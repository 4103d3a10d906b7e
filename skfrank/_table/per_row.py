"""What users give with one value for each row: y, groups and weights."""

from typing import Any, get_args

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.exceptions import DataConversionWarning

from skfrank._base import check_choice, counted, option, warn
from skfrank._base.types import TargetType
from skfrank._table import columns, frames
from skfrank._table.survival import several_columns
from skfrank._table.target_type import Hint, guess_target_type, has_fractions
from skfrank._table.targets import ClassTarget, NumericTarget, Target


def as_series(y: Any, name: str) -> pd.Series:
    """One value for each row, from a list, an array, a series or a one-column frame."""
    if isinstance(y, pd.Series):
        return y
    if isinstance(y, pd.Categorical | pd.Index):
        return pd.Series(y)
    if isinstance(other := nw.from_native(y, pass_through=True, allow_series=True), nw.Series):
        return frames.series_to_pandas(other)
    if isinstance(y, np.ma.MaskedArray):
        y = frames.unmasked(y)
    if not frames.is_frame(y):
        array = np.asarray(y)
        if array.dtype.names:
            raise ValueError(several_columns((len(array), len(array.dtype.names))))
        # As text, NumPy would spell a NaN among words "nan".
        y = np.array(y, dtype=object) if array.dtype.kind in "UST" and y is not array else array
        if y.ndim == 1:
            return pd.Series(y, dtype=object if y.dtype.kind in "OUST" else None)
    if len(y.shape) != 2 or y.shape[1] != 1:
        if name == "y":
            raise ValueError(several_columns(y.shape))
        raise ValueError(f"{name} should be a 1d array, one value a row; got shape {y.shape}.")
    warn(
        f"A column-vector {name} was passed when a 1d array was expected. Pass one column of it.",
        DataConversionWarning,
    )
    return frames.to_pandas(y).iloc[:, 0]


def read_y(y: Any, n_rows: int) -> pd.Series:
    """y as a series of the right length, without missing values."""
    if y is None:
        raise ValueError("Ranking or fitting requires y to be passed, but the target y is None.")
    series = as_series(y, "y")
    if len(series) != n_rows:
        raise ValueError(
            f"X and y have different lengths, {n_rows:,} rows and {len(series):,} labels "
            "(inconsistent numbers of samples). Give one label for each row."
        )
    if len(missing := np.flatnonzero(series.isna())):
        raise ValueError(
            f"y has {counted(len(missing), 'missing label')} (NaN, None or NA), the first at "
            f"position {missing[0]}. Drop those rows, or label them."
        )
    return series


def check_same_order(X: Any, **beside: Any) -> None:
    """Rows pair by position, which an index in another order says is not meant."""
    if not isinstance(X, pd.DataFrame):
        return
    for name, given in beside.items():
        if not isinstance(given, pd.Series | pd.DataFrame) or given.index.equals(X.index):
            continue
        if len(given) == len(X) and given.index.isin(X.index).all():
            raise ValueError(
                f"X and {name} have the same index in different orders. To pair their rows by it, "
                f"pass {name}.loc[X.index]; to pair them by position, {name}.to_numpy()."
            )


def encode_target(y: pd.Series, target_type: Any = "auto", hint: Hint = None) -> Target:
    """Encode what `read_y` gave, as the type that `target_type` says or that y suggests."""
    if check_choice("target_type", target_type, get_args(TargetType)) == "auto":
        target_type = guess_target_type(y, hint)
    return _encode_numbers(y) if target_type == "numeric" else _encode_labels(y)


def encode_classes(y: pd.Series) -> ClassTarget:
    """Encode what `read_y` gave for a classifier, which refuses a y that looks continuous."""
    target = _encode_labels(y)
    if target.classes.dtype.kind == "f" and has_fractions(y):
        fraction = target.classes[target.classes != np.round(target.classes)][0]
        raise ValueError(
            f"The target looks continuous: y has {target.n_classes:,} different values, such as "
            f"{fraction:g} (Unknown label type: continuous). Bin it into classes, with "
            "pandas.qcut, or make it text or a category if these are classes."
        )
    return target


def as_classes(y: Any) -> Any:
    """y in a form that a classifier takes for classes, even if it has fractions."""
    series = as_series(y, "y")
    return series.astype("category") if has_fractions(series) else y


def labels_like(labels: np.ndarray, y: Any) -> np.ndarray:
    """Labels of text in the kind of array that y was, so that they are predicted as they came."""
    return labels.astype(y.dtype) if isinstance(y, np.ndarray) and y.dtype.kind == "U" else labels


def _encode_labels(y: pd.Series) -> ClassTarget:
    """The classes in their declared order if y is categorical, otherwise sorted."""
    if isinstance(y.dtype, pd.CategoricalDtype):
        codes, declared = y.array.codes, _as_labels(y.dtype.categories)
    else:
        codes, found = pd.factorize(y)
        labels = _as_labels(found)
        if labels.dtype.kind == "f" and np.isinf(labels).any():
            raise ValueError("y holds infinity (inf), which is not a class. Drop those rows.")
        order = np.argsort(labels)
        codes, declared = np.argsort(order)[codes], labels[order]
    occurs = np.bincount(codes, minlength=len(declared)) > 0
    return ClassTarget((np.cumsum(occurs) - 1)[codes], declared[occurs], declared)


def _as_labels(found: pd.Index) -> np.ndarray:
    """Labels in the plainest array that holds them, which is what scikit-learn's metrics take."""
    if isinstance(found.dtype, np.dtype) and found.dtype.kind in "biuf":
        return np.array(found)
    labels = found.tolist()
    if types.infer_dtype(labels) in ("integer", "floating", "mixed-integer-float", "boolean"):
        return np.array(labels)
    try:
        sorted(labels)
    except TypeError:
        raise ValueError(
            f"Unknown label type: y mixes kinds of label, such as {labels[:5]}. "
            "Make them all text, with y.astype(str), or all numbers."
        ) from None
    return columns.as_objects(labels)


def _as_floats(series: pd.Series, name: str) -> np.ndarray | None:
    """Numbers, times or bools as float64, also from a `category`; None for anything else."""
    if columns.is_category(series.dtype):
        series = series.astype(object)
    if types.infer_dtype(series) == "boolean":
        series = series.astype("Float64")
    return columns.as_numbers(series, name)


def _encode_numbers(y: pd.Series) -> NumericTarget:
    values = _as_floats(y, "y")
    if values is None:
        raise ValueError(
            f"A numeric target needs numbers, but y holds values such as {y.iloc[0]!r:.40}. "
            f"Convert it, or if they are classes, use a classifier as the estimator and "
            f"{option('target_type', 'classes')}."
        )
    if np.isinf(values).any():
        raise ValueError(
            f"y holds infinity (inf), first at position {np.isinf(values).argmax()}. Drop those "
            "rows, or give them a finite number."
        )
    return NumericTarget(values)


def _read_one_each(given: Any, name: str, n_rows: int) -> pd.Series:
    series = as_series(given, name)
    if len(series) != n_rows:
        raise ValueError(
            f"{name} has {len(series):,} entries, but X has {n_rows:,} rows: the lengths "
            "differ. Give one for each row."
        )
    return series


def read_groups(groups: Any, n_rows: int) -> np.ndarray | None:
    """The groups under the user's own labels."""
    if groups is None:
        return None
    series = _read_one_each(groups, "groups", n_rows)
    if len(missing := np.flatnonzero(series.isna())):
        raise ValueError(
            f"groups has {len(missing):,} missing, the first at position {missing[0]}. "
            "Give every row a group."
        )
    return np.array(series)


def read_weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    """The weights as numbers of rows: finite, none below 0, and not all 0."""
    if sample_weight is None:
        return None
    name = option("sample_weight")
    weights = _as_floats(_read_one_each(sample_weight, name, n_rows), name)
    if weights is None:
        raise ValueError(f"{name} must hold numbers. Give each row a weight of 0 or more.")
    remedy = "Give each row a finite weight of 0 or more."
    columns.check_amounts(weights, name, remedy, missing="missing (NaN)")
    if not weights.any():
        raise ValueError(f"Every weight in {name} is zero. Give some rows a weight above zero.")
    # Bins, trees and penalties count a weight of 1 as a row, and would see next to no data.
    are_shares = weights.max() < 1 and weights.sum() < max(1.001, np.count_nonzero(weights) / 20)
    return with_mean_of_one(weights) if are_shares else np.array(weights)


def with_mean_of_one(weights: np.ndarray) -> np.ndarray:
    relative = weights / weights.max()
    return np.asarray(relative / relative[weights > 0].mean())


def are_survey_weights(weights: np.ndarray) -> bool:
    """Whether they are far too large for single rows, and yet no counts of rows."""
    return bool(np.median(weights[weights > 0]) > 10 and (weights != np.round(weights)).any())


def drop_weightless_rows(
    X: Any, y: pd.Series, weights: np.ndarray | None
) -> tuple[Any, pd.Series, np.ndarray | None]:
    """Done before encoding, so that such a row brings no category and no class either."""
    if weights is None or weights.all():
        return X, y, weights
    rows = np.flatnonzero(weights)
    return frames.take_rows(X, rows), y.iloc[rows], weights[rows]
