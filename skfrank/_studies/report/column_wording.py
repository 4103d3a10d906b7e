"""What the page says of each column. As in `wording`, all of it comes from the `Summary`."""

import math
from typing import Any

import numpy as np

from skfrank._base import listing
from skfrank._studies.report.evidence import NEEDED
from skfrank._studies.report.figures import NO_FIGURE, amount, bound, probability
from skfrank._studies.report.qvalues import RELATED
from skfrank._studies.report.summary import Summary


def describe_columns(summary: Summary) -> list[dict[str, Any]]:
    """A record for each column, best first."""
    records = []
    for at in np.argsort(summary.ranks).tolist():
        record = {
            "name": summary.names[at],
            "rank": NO_FIGURE if summary.reasons[at] == "left out" else f"{summary.ranks[at]:,}",
            "chosen": summary.chosen[at],
            "qvalue": probability(summary.qvalues[at], summary.q_is_bound[at]),
            "gaps": summary.gaps[at],
            "note": summary.notes[at],
        }
        records.append(record | (_kept if summary.kept[at] else _dropped)(summary, at))
    return records


def _kept(summary: Summary, at: int) -> dict[str, Any]:
    picture = summary.pictures.get(summary.names[at], {})
    partner = summary.partners[at]
    return {
        "picture": picture,
        "effect": summary.effects[at],
        "size": _size(*picture["size"]) if "size" in picture else "",
        "partner": partner and f"It acts together with {listing([partner])}.",
        "is_needed": summary.needed[at] <= NEEDED,
        "standing": _standing(summary, at),
        "loss": _as_a_pair(summary, at) or f"{_loss(summary, at)} {_stand_in(summary, at)}".strip(),
        "needed": probability(summary.needed[at]),
        "by_itself": _by_itself(summary, at),
    }


def _size(what: str, least: str, most: str) -> str:
    return "" if least == most else f"On average it moves the {what} between {least} and {most}."


def _standing(summary: Summary, at: int) -> str:
    if math.isnan(summary.needed[at]):
        return ""
    if summary.needed[at] <= NEEDED:
        return "Needed."
    return "Needed as a pair." if summary.twins[at] else "Not shown to be needed."


def _loss(summary: Summary, at: int) -> str:
    loss, least, most = summary.losses[at], summary.least_losses[at], summary.most_losses[at]
    size = amount(loss, summary)
    if summary.names[at] in summary.flat:
        return ""
    if math.isnan(least):
        return size and f"Without it the score is {size} worse."
    if least > 0:
        ends = f"{bound(least, summary)} and {bound(most, summary)}"
        return f"Without it the score is {size or 'a little'} worse (likely between {ends})."
    limit = amount(most, summary)
    at_most = f" (likely at most {limit})" if limit else ""
    if size:
        return f"Without it the score is {size} worse{at_most}, which could be luck."
    return f"What it adds is too small to measure here{at_most}."


def _stand_in(summary: Summary, at: int) -> str:
    stand_in = summary.stand_ins[at]
    return stand_in and f"In its place, {listing([stand_in])} would win back at least half of that."


def _as_a_pair(summary: Summary, at: int) -> str:
    twin, size = summary.twins[at], amount(summary.pair_losses[at], summary) or "a little"
    return twin and (
        f"It and {listing([twin])} stand in for each other: neither is shown to be needed alone, "
        f"but without both the score is {size} worse."
    )


def _by_itself(summary: Summary, at: int) -> str:
    """Why a kept column may have a high q-value."""
    if not summary.qvalues[at] > RELATED:
        return ""
    if summary.needed[at] <= NEEDED:
        return "The q-value misses it: it counts through a curve, or beside other columns."
    if "always kept" in summary.notes[at]:
        return ""
    return "The q-value played no part in the choice, which looks at the columns together."


def _dropped(summary: Summary, at: int) -> dict[str, Any]:
    reason, gain = summary.reasons[at], amount(summary.gains[at], summary)
    if reason == "left out":
        reason = ""  # its note says why
    elif reason == "covered":
        covers = summary.covers[summary.names[at]]
        them, uncovered = "that" if len(covers) == 1 else "those", summary.uncovered_gains[at]
        reason = (
            f"covered by {listing(covers)}: it would add {bound(uncovered, summary)} without "
            f"{them}, but adds {gain or 'nothing'} now"
        )
    elif reason == "adds":
        reason = f"would add {gain or 'a little'}"
    elif reason == "tried":
        reason = f"would add {gain}, which could be luck" if gain else "would add nothing"
    elif reason == "not tried":
        reason = "ranks too low to be tried; the cost at the top includes it"
    elif reason == "unrelated" and not math.isnan(summary.required_score):
        reason = "unrelated, apart from the columns that must stay"
    return {"reason": reason}
