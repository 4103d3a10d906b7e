"""A report's answer as sentences, which the page, the terminal and the notebook share.

They read nothing but the `Summary`, so they cannot disagree with it or with each other.
"""

import math
from typing import NamedTuple

import numpy as np

from skfrank._base import counted, listing
from skfrank._display.scales import Scale
from skfrank._studies.report.evidence import NEEDED
from skfrank._studies.report.figures import amount, figure, lead
from skfrank._studies.report.group_wording import saving, what_is_kept
from skfrank._studies.report.qvalues import RELATED
from skfrank._studies.report.summary import Score, Summary

_MEANINGS = {
    "roc_auc": "Given one row of each class, how often the model can tell which is which (ROC "
    "AUC). 1 is perfect.",
    "roc_auc_ovr": "Given one row of a class and one of the rest, how often the model can tell "
    "which is which (ROC AUC). 1 is perfect.",
    "r2": "The share of the target's ups and downs that the model predicts (R²). 1 is perfect, "
    "and below 0 is worse than the tested rows' average.",
    "concordance": "Given two rows, how often the model can tell which has the event sooner "
    "(concordance). 1 is perfect.",
    "accuracy": "The share of the rows that the model gets right (accuracy).",
    "balanced_accuracy": "The share of a class's rows that the model gets right, averaged over "
    "the classes (balanced accuracy).",
}


class Check(NamedTuple):
    title: str
    names: list[str]
    advice: str


def beats_chance(summary: Summary) -> bool | None:
    """None if that cannot be told."""
    return None if summary.verdict == "unknown" else summary.verdict == "beats chance"


def headline(summary: Summary) -> str:
    """The verdict."""
    kept = what_is_kept(summary)
    if len(summary.flat) == np.count_nonzero(summary.reasons != "left out"):
        return "Nothing can be predicted: every column is empty or constant."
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
        "rows": ": it varies too much to tell from these rows",
    }.get(summary.doubt, "")
    but = f"{'; still,' if why else ', but'} {related}" if n_related else ""
    return f"The score is not confirmed{why}{but}."


def points(summary: Summary) -> dict[str, str]:
    """What a reader asks after the verdict, with the answers."""
    points = {
        "The price": saving(summary),
        "What it costs": " ".join(filter(None, [_cost(summary), _second_opinion(summary)])),
        "How sure": " ".join(filter(None, [_range(summary), _how_many_needed(summary)])),
        "Check first": _first_check(summary),
        "The score": _meaning(summary),
        "The test": _test(summary),
    }
    if points["The price"]:  # "costs" would now be taken for money
        return {key.replace("What it costs", "What it loses"): points[key] for key in points}
    return {question: text for question, text in points.items() if text}


def answer(summary: Summary) -> str:
    return " ".join(
        [headline(summary), *(f"{key}: {text}" for key, text in points(summary).items())]
    )


def _cost(summary: Summary) -> str:
    score, whole = summary.score[0], summary.all_columns[0]
    text = f"On rows that had no part in the choice, the list scores {figure(score, summary)}."
    if not math.isnan(whole):
        cost = lead(whole, score, summary)
        text += f" All columns score {figure(whole, summary)}, so choosing "
        text += "loses " if saving(summary) else "costs "
        text += cost or ("next to nothing" if whole > score else "nothing")
        text += ", and that is more than luck." if "all columns" in summary.better else "."
    if not math.isnan(summary.required_score):
        text += (
            f" The columns that must stay score {figure(summary.required_score, summary)} alone."
        )
    return text


def _second_opinion(summary: Summary) -> str:
    def against(score: Score, other: Score) -> str:
        first, second = figure(score[0], summary), figure(other[0], summary)
        return f"by {lead(score[0], other[0], summary) or 'a little'} ({first} against {second})"

    second = summary.second_model
    advice = f"Try {second if summary.model_name == 'blend' else 'the blend'} as the model."
    if "second on all" in summary.better:
        return (
            f"The choice has missed something, perhaps columns that act together: {second} does "
            "clearly better on all columns than on the kept ones, "
            f"{against(summary.second_all, summary.second_kept)}. {advice}"
        )
    if "second" in summary.better:
        best = max(summary.second_kept, summary.second_all)
        return (
            f"The model has missed something: {second} does clearly better, "
            f"{against(best, summary.score)}. {advice}"
        )
    return ""


def _range(summary: Summary) -> str:
    text = "One test cannot show how much the score varies."
    if not math.isnan(summary.interval[0]):
        ends = summary.interval[:: Scale.of(summary.scoring).sign]
        low, high = (figure(end, summary) for end in ends)
        text = f"On new rows, expect a score from {low} to {high} (95% sure)."
    if not math.isnan(summary.chance):
        text += f" Chance, a guess that reads no column, scores {figure(summary.chance, summary)}."
    if summary.forward is not None:
        score, chance = (figure(each, summary) for each in summary.forward)
        text += f" Forward in time it scores {score}, where chance is {chance}."
    return text


def _how_many_needed(summary: Summary) -> str:
    needed = summary.needed[summary.kept]
    n_needed, n_kept = int((needed <= NEEDED).sum()), len(needed)
    if np.isnan(needed).all() or not beats_chance(summary):
        return ""
    if n_needed == n_kept:
        return f"{'The' if n_kept == 1 else 'Each'} kept column is shown to be needed."
    if not n_needed:
        return "These rows cannot show that any one column is needed beside the others."
    verb = "is" if n_needed == 1 else "are each"
    text = f"{n_needed:,} of the {n_kept:,} kept columns {verb} shown to be needed. The other "
    if n_kept - n_needed == 1:
        return f"{text}one is less sure."
    text += f"{n_kept - n_needed:,} are less sure"
    together = amount(summary.unproven_loss, summary)
    return f"{text}, though together they add about {together}." if together else f"{text}."


def _first_check(summary: Summary) -> str:
    found = checks(summary)
    if not found:
        return "Nothing stands out in the columns or the target."
    said = [
        f"{title.lower()}{f' in {listing(names, 3)}' if names else ''}" for title, names, _ in found
    ]
    return "; ".join(said[:2]) + (f"; and {len(said) - 2} more." if len(said) > 2 else ".")


def _meaning(summary: Summary) -> str:
    scale = Scale.of(summary.scoring)
    plain = f"It is {scale.name}; {'lower' if scale.is_loss else 'higher'} is better."
    return (
        f"{_MEANINGS.get(summary.scoring, plain)} The model is {summary.model_name!r}, and the "
        f"target is {summary.settings['target']}."
    )


def _test(summary: Summary) -> str:
    fewest, most = min(summary.fold_sizes), max(summary.fold_sizes)
    sizes = counted(most, "column") if fewest == most else f"{fewest:,} to {most:,} columns"
    return (
        "Parts of the rows, called folds, were hidden in turn: "
        f"{summary.settings['folds'].partition('; inside')[0]}. Each time the columns were chosen "
        f"afresh, which kept {sizes}, and scored on the hidden rows."
    )


def checks(summary: Summary) -> list[Check]:
    """The gravest first."""
    leaks = Check(
        "Possible leaks",
        summary.leaks,
        "Each alone nearly decides the target. If it is not known at the time of predicting, "
        "drop it and run the report again: the scores here rest on it.",
    )
    others = [
        Check(
            "Nearly the whole score",
            summary.dominant,
            "This one column gives it. Is it known before the outcome? If not, drop it and run "
            "the report again.",
        ),
        Check(
            "Informative missing values",
            summary.telling_gaps,
            "Which rows are filled in says much about the target. Check that this will hold for "
            "new rows too.",
        ),
        Check(
            "Likely identifiers",
            summary.identifiers,
            "They differ in most rows. That can score high and predict nothing, so they were left "
            "out.",
        ),
        Check(
            "No values, or only one",
            summary.flat,
            "Such a column can say nothing. If that is a surprise, check how the table was read.",
        ),
    ]
    suspects = map(Check._make, summary.suspects)
    first = [leaks] if leaks.names else []
    return [*first, *suspects, *(check for check in others if check.names)]


def shorter_lists(summary: Summary) -> list[tuple[int, str]]:
    """Some numbers of columns below the kept one, with what each would cost."""
    curve, n_kept = summary.curves[summary.ranker], int(summary.kept.sum())
    places = np.flatnonzero(curve["k"] <= n_kept)
    if len(places) > 6:
        places = places[np.unique(np.geomspace(1, len(places), 6).round().astype(int)) - 1]
    scores = curve["scores"][places]
    return [
        (int(k), amount(scores[-1] - score, summary) or "too little to measure")
        for k, score in zip(curve["k"][places[:-1]], scores[:-1], strict=True)
    ]
