"""What the command makes of the target column."""

import pandas as pd

from skfrank._base import option
from skfrank._base.types import TargetType
from skfrank._io.columns import Values
from skfrank._io.options import Reading, shown
from skfrank._table.per_row import doubt_about_classes, guess_target_type


def settle_target_type(
    values: Values, name: str, asked: TargetType, reading: Reading
) -> TargetType:
    """Classes or numeric. A column that is likely not meant as the target is refused."""
    n_rows, distinct, kind = len(values.array), pd.unique(values.array), values.kind()
    subject, advice = f"the target column, {shown(name)},", "Name another with --target"
    as_classes = option("target_type", "classes")
    if len(distinct) < 2:
        problem = f"has only one value, {shown(str(distinct[0]))}" if len(distinct) else "is empty"
        raise reading.error(f"{subject} {problem}. {advice}.")
    if asked != "auto":
        return asked
    if kind == "text" and len(distinct) == n_rows > 3:
        raise reading.error(
            f"{subject} differs in every row, like an identifier. {advice}, or pass {as_classes}."
        )
    if kind in ("date", "duration"):
        raise reading.error(
            f"{subject} holds times. {advice}, or pass {option('target_type', 'numeric')} to "
            f"predict them in seconds, or {as_classes}."
        )
    guess = guess_target_type(pd.Series(values.array))
    if guess == "doubtful":
        reading.note(
            f"{subject} has {len(distinct):,} different whole numbers in {n_rows:,} rows, so it is "
            f"taken as numeric. If they are classes, pass {as_classes}."
        )
    elif guess == "classes" and (doubt := doubt_about_classes(pd.Series(values.array))):
        reading.note(f"{subject} {doubt}")
    return "classes" if guess == "classes" else "numeric"


def describe_target(y: pd.Series, target_type: str) -> str:
    if target_type == "numeric":
        return f"numeric, {y.min():g} to {y.max():g}" if y.dtype.kind in "iuf" else "numeric"
    sizes = y.value_counts()
    sizes = sizes[sizes > 0]
    if len(sizes) >= 5:
        return f"{len(sizes):,} values"
    return ", ".join(f"{label!s:.30}: {size:,}" for label, size in sizes.items())
