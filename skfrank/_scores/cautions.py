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
MOST_INFLATION = 1.25  # of a test statistic by weights; at 1.25, 8% of noise has p < 0.05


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
        drop, keep = "Drop it", f"the {option('always_keep')} of a selector"
        if on_command_line():
            drop, keep = f"Leave it out with {option('ignore')}", option("always_keep")
        warn(
            f"{subject}: likely an identifier, with a different value in most rows. That can score "
            f"high and predict nothing. {drop}, or if it is meant, name it in {keep}.",
            DataWarning,
        )
    favouring = [method.name for method, _ in scores if method.favours_many_values]
    if favouring and (subject := named(np.setdiff1d(suspects.many_valued(table), identifiers))):
        warn(
            f"{subject}: {suspects.MANY_VALUES} or more categories with under {suspects.FEW_ROWS} "
            f"rows each, which {favouring[0]} favours whatever they say. Use f_test or forward, or "
            "merge the rare categories.",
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


def warn_of_weights(data: Dataset, method: Method) -> None:
    """Weights that are no counts of rows make a formula's p-values too small."""
    if data.weights is None or not method.has_pvalues or suspects.is_already_checked():
        return
    data = data.without_weightless_rows()
    weights = np.asarray(data.weights)
    relative = weights / weights.max()
    inflation = weights.max() * (relative @ relative) / relative.sum()
    if inflation > MOST_INFLATION and not _look_like_counts(weights, data):
        warn(
            f"{method.name} counts {option('sample_weight')} as rows: a weight of 2 is two rows. "
            "These weights do not look like counts, so its p-values are likely too small, and its "
            "scores too high. SelectByFDR tests the columns with any weights.",
            DataWarning,
        )


def _look_like_counts(weights: np.ndarray, data: Dataset) -> bool:
    """Whole numbers from 1, which do more than balance the classes."""
    if weights.min() != 1 or (weights != np.round(weights)).any():
        return False
    strata = data.target.strata
    of_stratum = np.zeros(strata.max() + 1)
    of_stratum[strata] = weights
    return bool((weights != of_stratum[strata]).any())
