"""Warnings that the scores in use would be misled by this table."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from skfrank._base import DataWarning, listing, on_command_line, option, suggestion, warn
from skfrank._scores.method import Method
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset, suspects
from skfrank._table.odd_values import Oddity, odd_numbers, stray_labels

MOST_ODDITIES = 3  # that get a warning each


def warn_of_suspects(
    data: Dataset, request: RankRequest, scores: Sequence[tuple[Method, Mapping[str, Any]]]
) -> None:
    """`scores` are those in use, each with its options."""
    if suspects.is_already_checked():
        return
    table = data.table

    def named(columns: np.ndarray) -> str:
        # The user has vouched for the columns that must stay, and set the left-out ones aside.
        names = table.names[request.optional(np.setdiff1d(columns, request.leave_out))]
        if not len(names):
            return ""
        return f"{'Columns' if len(names) > 1 else 'Column'} {listing(names, 10)}"

    warn_of_oddities(data, [*odd_numbers(data), *stray_labels(data)], request.leave_out)
    identifiers = suspects.likely_identifiers(table)
    if subject := named(identifiers):
        keep = option("always_keep")
        outcome = f"It ranks last. If it is meant, name it in {keep}."
        if not len(request.identifiers):  # a bare score, or the paper's protocol
            drop = f"Leave it out with {option('ignore')}" if on_command_line() else "Drop it"
            outcome = f"That can score high and predict nothing. {drop}, unless it is meant."
        warn(
            f"{subject}: likely an identifier, with a different value in most rows. {outcome}",
            DataWarning,
        )
    hiding = [
        method.name
        for method, options in scores
        if method.hides_missing_values and options.get("gaps") != "value"
    ]
    if hiding and (subject := named(suspects.informative_missing(data))):
        remedy = suggestion("gaps", "value", ", or a contingency score with {}")
        warn(
            f"{subject}: which rows are filled in says much about the target, but {hiding[0]} "
            "does not count that. Check that it is no leak. To count it, use f_test or "
            f"forward{remedy}.",
            DataWarning,
        )


def warn_of_oddities(data: Dataset, found: list[Oddity], left_out: Collection[int] = ()) -> None:
    found = [each for each in found if each.column not in left_out]
    for each in found[:MOST_ODDITIES]:
        warn(each.message(data), DataWarning)
    if more := [each.column for each in found[MOST_ODDITIES:] if each.column is not None]:
        names = listing(data.table.names[more], 10)
        warn(f"There are stray cells or codes for missing in {names} too.", DataWarning)
