"""A report's findings as sentences, which the page, the terminal and the notebook share."""

import math
from typing import NamedTuple

import numpy as np

from skfrank._base import counted, listing
from skfrank._display.scales import Digits, Scale
from skfrank._studies.report.qvalues import RELATED
from skfrank._studies.report.summary import Score, Summary

NEARLY_EVERY = 0.8  # of the folds


class Check(NamedTuple):
    title: str
    names: list[str]
    advice: str


def _digits(summary: Summary) -> Digits:
    return Digits.of(*summary.score, Scale.of(summary.scoring))


def figure(value: float, summary: Summary) -> str:
    """A score as people read it: a loss as a loss, and with the digits that its error allows."""
    return _digits(summary)(Scale.of(summary.scoring).sign * value)


def difference(value: float, summary: Summary) -> str:
    """Between two scores on the same folds, which is known to one more digit."""
    digits = _digits(summary)
    return digits._replace(place=digits.place - 1)(value)


def with_error(score: Score, summary: Summary) -> str:
    digits = _digits(summary)
    return digits.with_error(Scale.of(summary.scoring).sign * score[0], score[1])


def beats_chance(summary: Summary) -> bool | None:
    """None if that cannot be told."""
    return None if summary.verdict == "unknown" else summary.verdict == "beats chance"


def headline(summary: Summary) -> str:
    """The verdict."""
    kept = f"{int(summary.kept.sum()):,} of {counted(len(summary.names), 'column')}"
    if summary.verdict == "beats chance":
        return f"Keep {kept}: the score beats chance."
    if summary.verdict == "nothing found":
        return f"Nothing beats chance, so do not rely on the list of {kept}."
    if summary.verdict == "unknown":
        return f"Keep {kept}. These folds or this scorer allow no test against chance."
    n_related = int((summary.qvalues <= RELATED).sum())
    related = (
        "1 column is related to the target by itself"
        if n_related == 1
        else f"{n_related:,} columns are related to the target by themselves"
    )
    why = {
        "time": ": forward in time it is not clearly above chance",
        "model": f" with {summary.model_name} on {kept}, but there is something to find",
        "rows": ": there are too few rows, cases or groups to tell",
    }.get(summary.doubt, "")
    but = f"{'; still,' if why else ', but'} {related}" if n_related else ""
    return f"The score is not confirmed{why}{but}."


def first_check(summary: Summary) -> str:
    """What could overturn the whole answer."""
    if not summary.suspects and not summary.leaks:
        return ""
    title, names, _ = checks(summary)[0]
    return f"Check first: {title.lower()}{f' in {listing(names, 3)}' if names else ''}."


def figures(summary: Summary) -> str:
    def shown(value: float) -> str:
        return figure(value, summary)

    scale = Scale.of(summary.scoring)
    text = f"This way of choosing scores {shown(summary.score[0])} on held-out rows ({scale.label}"
    if not math.isnan(summary.interval[0]):
        low, high = summary.interval[:: scale.sign]
        text += f"; 95% interval {shown(low)} to {shown(high)}"
    text += ")."
    if not math.isnan(summary.all_columns[0]):
        text += f" All columns score {shown(summary.all_columns[0])}."
    if not math.isnan(summary.required_score):
        text += f" The columns that must stay score {shown(summary.required_score)} alone."
    if not math.isnan(summary.chance):
        text += f" Chance is {shown(summary.chance)}."
    if summary.forward is not None:
        score, chance = map(shown, summary.forward)
        text += f" Forward in time it scores {score}, where chance is {chance}."
    return text


def what_does_better(summary: Summary) -> list[str]:
    def against(score: Score, other: Score) -> str:
        lead = _digits(summary)(score[0] - other[0])
        return f"by {lead} ({figure(score[0], summary)} against {figure(other[0], summary)})"

    said, better_model = [], "boosting" if summary.model_name == "blend" else "the blend"
    if "boosting on all" in summary.better:
        said.append(
            "The choice has missed something, perhaps an interaction: boosting does clearly better "
            "on all columns than on the kept ones, "
            f"{against(summary.boosting_all, summary.boosting_kept)}. Try {better_model} as the "
            "model."
        )
    elif "boosting" in summary.better:
        best = max(summary.boosting_kept, summary.boosting_all)
        said.append(
            f"The model has missed something: boosting does clearly better, "
            f"{against(best, summary.score)}. Try {better_model} as the model."
        )
    if "all columns" in summary.better:
        said.append(
            f"All columns do clearly better than the kept ones, "
            f"{against(summary.all_columns, summary.score)}. Allow a longer list."
        )
    return said


def answer(summary: Summary) -> str:
    sentences = [headline(summary), first_check(summary), figures(summary)]
    return " ".join(filter(None, [*sentences, *what_does_better(summary)]))


def meaning(summary: Summary) -> str:
    """What the figures are, and how far to trust them."""
    fewest, most = min(summary.fold_sizes), max(summary.fold_sizes)
    sizes = counted(most, "column") if fewest == most else f"{fewest:,} to {most:,} columns"
    return (
        f"The model is {summary.model_name}. "
        "The score is that of the way of choosing, and not of this one list: each of "
        f"{counted(len(summary.fold_sizes), 'fold')} chose its own list without its held-out rows, "
        f"and kept {sizes}. The folds: {summary.settings['folds'].partition('; inside')[0]}."
    )


def steadiness(share: float) -> str:
    if share == 1:
        return "in every fold's list"
    if share >= NEARLY_EVERY - 1e-9:
        return f"in nearly every fold's list ({share:.0%})"
    if share == 0:
        return "could be swapped: in no fold's list"
    return f"could be swapped: in only {share:.0%} of the folds' lists"


def checks(summary: Summary) -> list[Check]:
    columns = [
        Check(
            "Possible leaks",
            summary.leaks,
            "Each alone nearly decides the target. If it is not known at the time of predicting, "
            "drop it and run the report again: the scores here rest on it.",
        ),
        Check(
            "Likely identifiers, left out",
            summary.identifiers,
            "They differ in most rows. That can score high and predict nothing.",
        ),
        Check(
            "Informative missing values",
            summary.telling_gaps,
            "Which rows are filled in says much about the target. Check that this will hold for "
            "new rows too.",
        ),
    ]
    return [*map(Check._make, summary.suspects), *(check for check in columns if check.names)]


def shorter_lists(summary: Summary) -> list[tuple[int, str, str]]:
    """Some numbers of columns up to the kept one: k, the curve's score, and what that costs."""
    curve, n_kept = summary.curves[summary.ranker], int(summary.kept.sum())
    places = np.flatnonzero(curve["k"] <= n_kept)
    if len(places) > 6:
        places = places[np.unique(np.geomspace(1, len(places), 6).round().astype(int)) - 1]
    scores = curve["scores"][places]
    return [
        (int(k), figure(score, summary), difference(scores[-1] - score, summary))
        for k, score in zip(curve["k"][places], scores, strict=True)
    ]
