"""Warning of the suspect columns that some scores would be misled by."""

from collections.abc import Mapping, Sequence
from typing import Any

from skfrank._scores.registry import Method
from skfrank._table import Dataset
from skfrank._table.suspects import warn_of_suspects


def warn_of_weaknesses(data: Dataset, scores: Sequence[tuple[Method, Mapping[str, Any]]]) -> None:
    """`scores` are those in use, each with its options."""
    warn_of_suspects(
        data,
        favouring_many=[method.name for method, _ in scores if method.favours_many_values],
        hiding_missing=[
            method.name
            for method, options in scores
            if method.hides_missing_values and options.get("gaps") != "value"
        ],
    )
