"""What the command makes of the target column."""

from argparse import Namespace
from typing import Any

import pandas as pd

from skfrank._base import option
from skfrank._base.types import TargetType
from skfrank._cli.rankers import find_ranker
from skfrank._io.columns import Values
from skfrank._io.options import Reading, shown
from skfrank._ranking import as_ranker
from skfrank._ranking.hints import target_hint
from skfrank._table.survival import SurvivalTarget, read_outcomes
from skfrank._table.target_type import Hint, guess_target_type


def settle_target_type(
    values: Values, name: str, arguments: Namespace, reading: Reading
) -> TargetType:
    """Classes or numeric. A column that is likely not meant as the target is refused."""
    n_rows, distinct, kind = len(values.array), pd.unique(values.array), values.kind()
    subject, advice = f"the target column, {shown(name)},", "Name another with --target"
    as_classes = option("target_type", "classes")
    if len(distinct) < 2:
        problem = f"has only one value, {shown(str(distinct[0]))}" if len(distinct) else "is empty"
        raise reading.error(f"{subject} {problem}. {advice}.")
    if arguments.target_type != "auto":
        return arguments.target_type
    if kind == "text" and len(distinct) == n_rows > 3:
        raise reading.error(
            f"{subject} differs in every row, like an identifier. {advice}, or pass {as_classes}."
        )
    if kind in ("date", "duration"):
        raise reading.error(
            f"{subject} holds times. {advice}, or pass {option('target_type', 'numeric')} to "
            f"predict them in seconds, or {as_classes}."
        )
    named = f"{reading.name}: {subject}"
    guess = guess_target_type(pd.Series(values.array), _hint(arguments), named)
    return "classes" if guess == "classes" else "numeric"


def _hint(arguments: Namespace) -> Hint:
    """From the models, the metric and the rankers that were typed."""
    given = vars(arguments)
    models = given.get("models") or [given.get("model") or "blend"]
    names = given.get("rankers") or [given.get("ranker") or "auto"]
    rankers = [] if "auto" in names else [as_ranker(find_ranker(name, {})) for name in names]
    return target_hint(rankers, models, given.get("scoring"), arguments.command == "rank")


def describe_target(y: Any, target_type: str) -> str:
    if (outcomes := read_outcomes(y, target_type)) is not None:
        return SurvivalTarget(outcomes).describe()
    if target_type == "numeric":
        return f"numeric, {y.min():g} to {y.max():g}" if y.dtype.kind in "iuf" else "numeric"
    sizes = y.value_counts()
    sizes = sizes[sizes > 0]
    if len(sizes) >= 5:
        return f"{len(sizes):,} values"
    return ", ".join(f"{label!s:.30}: {size:,}" for label, size in sizes.items())
