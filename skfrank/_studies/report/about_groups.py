"""The part of a `Summary` that says what each group of columns costs, and what it is worth."""

from typing import Any

import numpy as np

from skfrank._engine import Choice, Problem
from skfrank._ranking.record import qvalues_of
from skfrank._studies.report.evidence import CLEAR, NEEDED, loss_without
from skfrank._studies.report.judging import Judged
from skfrank._studies.report.refits import Refits

MOST_ADDED = 20  # dropped groups that are tried beside the kept ones


def about_groups(
    problem: Problem, choice: Choice, judged: Judged, refits: Refits, verdict: str
) -> dict[str, Any] | None:
    """None unless the choice was among groups, or by price."""
    grouping, usable = judged.judge.setup.request.grouping, problem.columns_in_use
    if grouping is None or not choice.tried:
        return None
    members, kept = grouping.members(), usable.searchsorted(choice.columns)
    ranked = grouping.groups_of(np.argsort(choice.ranking.ranks()[usable]))
    n_kept = len(choice.groups)
    changes, pvalues = np.full(len(ranked), np.nan), np.ones(len(ranked))
    for place, group in enumerate(ranked[: n_kept + MOST_ADDED].tolist()):
        change: Any
        if place < n_kept:
            change = loss_without(refits, kept, judged.lists, members[group])
        else:
            change = refits.change([kept], [np.append(kept, members[group])])
        changes[place], pvalues[place] = change.size, change.pvalue

    # As for a column: every group was tried, so every one counts in the adjustment.
    is_kept = np.arange(len(ranked)) < n_kept
    needed = qvalues_of(np.where(is_kept, pvalues, 1.0))
    is_clear = np.where(is_kept, needed <= NEEDED, pvalues <= CLEAR)
    return {
        "names": list(grouping.names[ranked]),
        "columns": [usable[members[group]] for group in ranked],
        "prices": None if grouping.prices is None else grouping.prices[ranked],
        "n_kept": n_kept,
        "changes": changes,
        "is_clear": is_clear & (verdict in ("beats chance", "unknown")),
        "price": choice.price,
        "full_price": grouping.price_of(ranked),
        "budget": grouping.budget,
        "tried": np.array(choice.tried),
    }
