"""What the page says of groups of columns and their prices. All of it comes from the `Summary`."""

import math
from decimal import Decimal
from typing import Any

import numpy as np

from skfrank._base import counted, listing
from skfrank._studies.report.evidence import NEEDED
from skfrank._studies.report.figures import amount, money
from skfrank._studies.report.summary import Summary


def what_is_kept(summary: Summary) -> str:
    """Such as "3 of 8 groups (12 of 40 columns)"."""
    columns = f"{int(summary.kept.sum()):,} of {counted(len(summary.names), 'column')}"
    groups = summary.groups
    if groups is None or max(map(len, groups["columns"])) == 1:
        return columns
    return f"{groups['n_kept']:,} of {counted(len(groups['names']), 'group')} ({columns})"


def saving(summary: Summary) -> str:
    """Nothing if there are no prices."""
    groups = summary.groups
    if groups is None or groups["prices"] is None:
        return ""
    price, full = groups["price"], groups["full_price"]
    within = "" if groups["budget"] is None else f", within the budget of {money(groups['budget'])}"
    text = f"The list costs {money(price)}{within}. Everything costs {money(full)}, so that saves "
    if price == full:
        return f"{text}nothing."
    saved = float(Decimal(repr(full)) - Decimal(repr(price)))
    return f"{text}{money(saved)} ({math.floor(100 * saved / full + 1e-9)}%)."


def describe_groups(summary: Summary) -> list[dict[str, Any]]:
    """A record for each, the kept ones first."""
    groups, records = summary.groups, []
    for place, name in enumerate(groups["names"] if groups else ()):
        assert groups is not None
        is_kept, columns = place < groups["n_kept"], groups["columns"][place]
        worth = _worth(groups["changes"][place], groups["is_clear"][place], is_kept, summary)
        records.append(
            {
                "name": name,
                "is_kept": is_kept,
                "n_columns": len(columns),
                "price": "" if groups["prices"] is None else money(groups["prices"][place]),
                "worth": worth,
                "workers": _workers(columns, summary) if is_kept and len(columns) > 1 else "",
            }
        )
    return records


def _worth(change: float, is_clear: bool, is_kept: bool, summary: Summary) -> str:
    size, luck = amount(change, summary), "" if is_clear else ", which could be luck"
    if is_kept and size:
        return f"Without it the score is {size} worse{luck}."
    if is_kept:
        return "What it adds is too small to measure."
    if math.isnan(change):
        return "It ranks too low to be tried."
    return f"It would add {size}{luck}." if size else "It would add nothing."


def _workers(columns: np.ndarray, summary: Summary) -> str:
    """Which of a kept group's columns do its work."""
    columns = columns[np.argsort(-summary.losses[columns], kind="stable")]
    needed = columns[summary.needed[columns] <= NEEDED]
    if not len(needed):
        first = listing(summary.names[columns[:1]])
        closest = f"; {first} comes closest" if amount(summary.losses[columns[0]], summary) else ""
        return f"None of its columns is shown to be needed beside the others{closest}."
    verb = "does" if len(needed) == 1 else "do"
    return f"Of its columns, {listing(summary.names[needed], 8)} {verb} the work."
