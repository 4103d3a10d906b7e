"""Why each dropped column is out: it is unrelated, kept columns cover it, or it adds so much."""

from typing import NamedTuple

import numpy as np

from skfrank._studies.report.copies import Likeness
from skfrank._studies.report.evidence import CLEAR
from skfrank._studies.report.refits import Refits

N_LEADING = 10  # dropped columns that are tried, though they look unrelated
# In all, for the user's own model and for a cheap one:
MOST_TRIED, MOST_TRIED_CHEAPLY = 20, 100
LONG_LIST = 30  # kept columns, from which no model is cheap
LEFT_OVER = 0.25  # of its gain, that a covered column may keep beside those that cover it


class Reasons(NamedTuple):
    """For each column."""

    is_unrelated: np.ndarray
    gains: np.ndarray  # of adding it to the kept ones; NaN if that was not tried
    gains_clearly: np.ndarray
    covers: list[np.ndarray]  # the kept columns that carry it, if any
    uncovered_gains: np.ndarray  # of adding it, once those are gone


def find_reasons(
    refits: Refits, kept: np.ndarray, dropped: np.ndarray, shows_link: np.ndarray, alike: Likeness
) -> Reasons:
    """`dropped` are best first. A column `shows_link` if anything so far speaks for it."""
    is_worth_trying = shows_link[dropped] | (np.arange(len(dropped)) < N_LEADING)
    is_cheap = refits.judge.is_cheap and len(kept) < LONG_LIST
    tried = dropped[is_worth_trying][: MOST_TRIED_CHEAPLY if is_cheap else MOST_TRIED]
    gains, uncovered_gains = np.full((2, len(shows_link)), np.nan)
    covers = [kept[:0]] * len(shows_link)
    is_unrelated, gains_clearly = ~shows_link, np.zeros(len(shows_link), bool)
    for column in tried:
        gain = refits.change([kept], [np.append(kept, column)])
        gains[column] = gain.size
        if gain.pvalue <= CLEAR:
            is_unrelated[column], gains_clearly[column] = False, True
        if is_unrelated[column] and not alike.is_near_a_kept(column):
            continue
        # Being alike only says where to look. A refit must show that they carry what it says.
        likeliest = kept[alike.kept_like(column)]
        for count in range(1, len(likeliest) + 1):
            rest = np.setdiff1d(kept, likeliest[:count])
            uncovered = refits.change([rest], [np.append(rest, column)])
            if uncovered.pvalue <= CLEAR and gain.size <= LEFT_OVER * uncovered.size:
                covers[column], uncovered_gains[column] = likeliest[:count], uncovered.size
                is_unrelated[column] = False
                break
    return Reasons(is_unrelated, gains, gains_clearly, covers, uncovered_gains)
