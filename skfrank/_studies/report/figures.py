"""How a report writes its figures: with one precision, so that what a reader subtracts is right."""

import math
from decimal import ROUND_CEILING, Context

from skfrank._display.scales import Digits, Scale
from skfrank._studies.report.summary import Score, Summary

SMALLEST_P = 0.0001  # that is written out
NO_FIGURE = "\N{EN DASH}"


def _digits(summary: Summary) -> Digits:
    digits = Digits.of(*summary.score, Scale.of(summary.scoring))
    low, chance = summary.interval[0], summary.chance
    while low > chance and round(low, -digits.place) == round(chance, -digits.place):
        digits = Digits(digits.place - 1)  # or the interval would seem to touch chance
    return digits


def figure(value: float, summary: Summary) -> str:
    """A score as people read it: a loss as a loss, and with the digits that its error allows."""
    return _digits(summary)(Scale.of(summary.scoring).sign * value)


def with_error(score: Score, summary: Summary) -> str:
    return _digits(summary).with_error(Scale.of(summary.scoring).sign * score[0], score[1])


def lead(first: float, second: float, summary: Summary) -> str:
    """Of one written score over another; "" if it has none."""
    digits = _digits(summary)
    size = round(first, -digits.place) - round(second, -digits.place)
    return digits(round(size, -digits.place)) if size > 0 else ""


def amount(value: float, summary: Summary) -> str:
    """A change of the score, which is known to one more digit; "" if that shows no gain."""
    digits = Digits(_digits(summary).place - 1)
    return digits(value) if value > 0 and round(value, -digits.place) else ""


def bound(value: float, summary: Summary) -> str:
    """The same for a change that is known to be above 0."""
    return amount(value, summary) or "just above 0"


def probability(value: float, is_bound: bool = False) -> str:
    """A p-value or a q-value. It is rounded up, so that a bound stays true."""
    if math.isnan(value):
        return NO_FIGURE
    if value < SMALLEST_P:
        return f"<{SMALLEST_P}"
    rounded = Context(2, ROUND_CEILING).create_decimal(f"{value:.12g}")
    return f"{'≤' if is_bound else ''}{rounded.normalize():f}"


def money(price: float) -> str:
    """With all its digits, and in no currency."""
    return f"{price:,.12g}"
