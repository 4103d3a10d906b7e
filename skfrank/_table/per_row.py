"""What users give with one value for each row: y, groups and weights."""

from typing import Any, get_args

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.exceptions import DataConversionWarning

from skfrank._base import DataWarning, check_choice, counted, option, warn
from skfrank._base.types import TargetType
from skfrank._table import columns, frames
from skfrank._table.targets import ClassTarget, NumericTarget, Target

MANY_CLASSES, FEW_ROWS = 20, 10  # whole numbers past the one, with under the other each
ENOUGH_ROWS = 20  # in fewer, small classes are no sign of anything
MANY_COUNTS, TINY_CLASS = 6, 2  # classes that may be counts, and rows in a class at their end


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
        # As text, NumPy would spell a NaN among words "nan".
        y = np.array(y, dtype=object) if array.dtype.kind in "UST" and y is not array else array
        if y.ndim == 1:
            return pd.Series(y, dtype=object if y.dtype.kind in "OUST" else None)
    if len(y.shape) != 2 or y.shape[1] != 1:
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


def guess_target_type(y: pd.Series, regressor: bool = False) -> str:
    """The rule behind `target_type="auto"`: "numeric", "classes" or "doubtful".

    "doubtful" is many whole numbers with few rows each, which may be either.
    """
    if regressor:
        return "numeric"
    if columns.is_category(y.dtype):
        return "classes"
    values = _as_labels(pd.factorize(y)[1])
    if types.infer_dtype(values) == "decimal":
        values = values.astype(np.float64)
    if values.dtype.kind not in "iuf":
        return "classes"
    if (values != np.round(values)).any():
        return "numeric"
    return "doubtful" if len(values) > max(MANY_CLASSES, len(y) / FEW_ROWS) else "classes"


def encode_target(y: pd.Series, target_type: Any = "auto", regressor: bool = False) -> Target:
    """Encode what `read_y` gave, as the type that `target_type` says or that y suggests."""
    is_guessed = check_choice("target_type", target_type, get_args(TargetType)) == "auto"
    if (guess_target_type(y, regressor) if is_guessed else target_type) == "numeric":
        return _encode_numbers(y)
    if is_guessed and (doubt := doubt_about_classes(y)):
        warn(f"y {doubt}", DataWarning)
    return _encode_labels(y)


def doubt_about_classes(y: pd.Series) -> str:
    """Why y may not be meant as classes, as a sentence without its subject; or nothing."""
    codes, found = pd.factorize(y)
    sizes, n_rows = np.bincount(codes), len(y)
    n_tiny = np.count_nonzero(sizes <= TINY_CLASS)
    silencer = f"if they are classes, {option('target_type', 'classes')} ends this warning."
    if not columns.is_category(y.dtype) and _as_labels(found).dtype.kind in "iuf":
        has_thin_end = n_rows >= ENOUGH_ROWS and len(sizes) >= MANY_COUNTS and n_tiny > 1
        if has_thin_end or guess_target_type(y) == "doubtful":
            tiny = f", {n_tiny:,} of them with one or two rows" if has_thin_end else ""
            return (
                f"has {len(sizes):,} different whole numbers in {n_rows:,} rows, and each is taken "
                f"as a class{tiny}. If they are amounts, pass {option('target_type', 'numeric')}; "
                + silencer
            )
    elif n_rows >= ENOUGH_ROWS and len(sizes) > n_rows / 2:
        share = "all" if len(sizes) == n_rows else "mostly"
        return (
            f"has {len(sizes):,} different labels in {n_rows:,} rows. The labels {share} differ, "
            "like identifiers, so the scores mean little. Choose another target, merge the labels, "
            f"or convert them if they are amounts; {silencer}"
        )
    return ""


def encode_classes(y: pd.Series) -> ClassTarget:
    """Encode what `read_y` gave for a classifier, which refuses a y that looks continuous."""
    target = _encode_labels(y)
    if target.classes.dtype.kind == "f" and guess_target_type(y) == "numeric":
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
    return series.astype("category") if guess_target_type(series) == "numeric" else y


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
    """The weights as float64: finite, none below 0, and not all 0."""
    if sample_weight is None:
        return None
    name = option("sample_weight")
    weights = _as_floats(_read_one_each(sample_weight, name, n_rows), name)
    if weights is None:
        raise ValueError(f"{name} must hold numbers. Give each row a weight of 0 or more.")
    for problem, is_bad in (
        ("missing (NaN)", np.isnan(weights)),
        ("infinite", np.isinf(weights)),
        ("negative", weights < 0),
    ):
        if is_bad.any():
            raise ValueError(
                f"{name} is {problem} in {counted(is_bad.sum(), 'row')}, the first at position "
                f"{is_bad.argmax()}. Give each row a finite weight of 0 or more."
            )
    if not weights.any():
        raise ValueError(f"Every weight in {name} is zero. Give some rows a weight above zero.")
    if weights.sum() < max(1.001, np.count_nonzero(weights) / 20) and weights.max() < 1:
        warn(
            f"{name} adds up to only {weights.sum():.3g}. A weight of 1 counts as one row, so "
            "bins, tests, trees and penalties will see next to no data. Scale the weights to a "
            "mean of 1.",
            DataWarning,
        )
    return np.array(weights)


def drop_weightless_rows(
    X: Any, y: pd.Series, weights: np.ndarray | None
) -> tuple[Any, pd.Series, np.ndarray | None]:
    """Done before encoding, so that such a row brings no category and no class either."""
    if weights is None or weights.all():
        return X, y, weights
    rows = np.flatnonzero(weights)
    return frames.take_rows(X, rows), y.iloc[rows], weights[rows]
