"""A report's findings as sentences, which the page, the terminal and the notebook share."""

import math
from typing import NamedTuple

from scipy import stats

from skfrank._base import counted
from skfrank._display.plots import short
from skfrank._display.scales import Scale
from skfrank._studies.report.summary import Score, Summary

SURE = 0.95
SURER = 0.99  # for the other scores on the page, each of which is one more try
# The normal's top 1%, for twice a guesser's variance, which cross-validating on noise reaches.
LUCK = 2.33 * math.sqrt(2)


class Check(NamedTuple):
    title: str
    names: list[str]
    advice: str


def is_above_chance(score: Score, summary: Summary, level: float) -> bool:
    """By a one-sided t-test. Folds share training rows, so Nadeau and Bengio widen the error.

    A few folds can agree by luck, so the lead must also be rare for a guesser on as many rows.
    """
    (mean, error), n_folds = score, max(2.0, summary.n_distinct_folds)
    widened = error * math.sqrt(1 + n_folds / (n_folds - 1))
    needed = stats.t.ppf(level, n_folds - 1) * widened
    return bool(mean - summary.chance > max(needed, LUCK * summary.chance_error) + 1e-9)


def beats_chance(summary: Summary) -> bool | None:
    """None if that cannot be told."""
    if math.isnan(summary.chance) or math.isnan(summary.score[1]):
        return None
    return is_above_chance(summary.score, summary, SURE)


def figure(value: float, summary: Summary) -> str:
    """A score as people read it: a loss as a loss, and with the digits that its error allows."""
    value = Scale.of(summary.scoring).sign * value + 0.0
    return "unknown" if math.isnan(value) else _digits(value, summary)


def _digits(value: float, summary: Summary) -> str:
    mean, error = summary.score
    if not 0.05 <= abs(mean) < 10 and Scale.of(summary.scoring).is_loss:
        return short(value)
    return f"{value:z,.{3 if 0 < error < 0.005 else 2}f}"


def with_error(score: Score, summary: Summary) -> str:
    error = "" if math.isnan(score[1]) else f" ± {_digits(score[1], summary)}"
    return figure(score[0], summary) + error


def answer(summary: Summary) -> str:
    n_kept = int(summary.kept.sum())
    figures = (
        f"{n_kept:,} of {counted(len(summary.names), 'column')} "
        f"{'scores' if n_kept == 1 else 'score'} {with_error(summary.score, summary)} on held-out "
        f"rows; all columns score {figure(summary.all_columns[0], summary)}"
    )
    if math.isnan(summary.chance):
        return f"{figures}."
    figures += f", and chance {figure(summary.chance, summary)}."
    if beats_chance(summary) is not False:
        return figures
    others = summary.all_columns, summary.boosting_all, summary.boosting_kept
    if any(is_above_chance(score, summary, SURER) for score in others):
        return f"The kept columns do not clearly beat chance with this model: {figures}"
    return f"Nothing beats chance: {figures}"


def meaning(summary: Summary) -> str:
    """What the figures are, and how far to trust them."""
    fewest, most = min(summary.fold_sizes), max(summary.fold_sizes)
    sizes = counted(most, "column") if fewest == most else f"{fewest:,} to {most:,} columns"
    text = (
        f"The model is {summary.model_name}, and the score is {Scale.of(summary.scoring).label}, "
        f"± one standard error. Each of {counted(len(summary.fold_sizes), 'fold')} chose its own "
        f"columns without its held-out rows, and kept {sizes}."
    )
    if beats_chance(summary) is False:
        text += " Any lead over chance is within the noise, so do not rely on this choice."
    return text


def checks(summary: Summary) -> list[Check]:
    every = [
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
    return [check for check in every if check.names]


def on_boosting(summary: Summary) -> str:
    kept, whole = summary.boosting_kept, summary.boosting_all
    if math.isnan(kept[0]) or math.isnan(whole[0]):
        return "Boosting cannot be judged on all of this table, or by this scorer."

    def leads(first: Score, second: Score) -> bool:
        error = math.hypot(first[1], second[1])
        return first[0] - second[0] > 1.5 * error + 1e-9 and is_above_chance(first, summary, SURE)

    if leads(whole, kept) and leads(whole, summary.score):
        return (
            "Boosting does better on all columns than on the kept ones, so the choice has missed "
            "something, perhaps an interaction. Run the report again with boosting as the model."
        )
    if leads(kept, summary.score):
        return f"Boosting gets more out of the same columns than {summary.model_name} does."
    return "Boosting finds nothing clear that the choice has missed."
