"""What the score loses without each kept column, what could stand in, and why the rest are out."""

from typing import NamedTuple

import numpy as np

from skfrank._base import NOISE
from skfrank._curves.judge import Judge
from skfrank._studies.report.copies import NEAR
from skfrank._studies.report.findings import Findings
from skfrank._studies.report.qvalues import RELATED

WINS_BACK = 0.5  # of the loss, to be a stand-in
# How alike a dropped column and a kept one must be, for the one:
TO_TRY, TO_COVER = 0.2, 0.5  # to be tried as a stand-in, and to count as covered
N_TRIED = 3  # stand-ins for each kept column; one for a model without a shortcut


class Losses(NamedTuple):
    """For each kept column."""

    losses: np.ndarray
    stand_ins: np.ndarray  # positions, or -1


def measure_losses(judge: Judge, kept: np.ndarray, likeness: np.ndarray, chance: float) -> Losses:
    """`likeness` is (kept, all columns)."""

    def score(columns: np.ndarray) -> float:
        return judge.score([np.sort(columns)]).score if len(columns) else chance

    likeness, whole = likeness.copy(), score(kept)
    likeness[:, kept] = 0
    least = max(TO_TRY, min(3 / np.sqrt(judge.setup.judged.table.n_rows), TO_COVER))  # beyond luck
    n_tried = N_TRIED if judge.is_cheap else 1
    losses, stand_ins = np.zeros(len(kept)), np.full(len(kept), -1)
    for place in range(len(kept)):
        others = np.delete(kept, place)
        losses[place] = whole - score(others)
        likeliest = np.argsort(-likeness[place], kind="stable")[:n_tried]
        tried = likeliest[likeness[place, likeliest] >= least]
        if losses[place] > NOISE * abs(whole) and len(tried):
            scores = np.array([score(np.append(others, column)) for column in tried])
            if whole - scores.max() <= (1 - WINS_BACK) * losses[place]:
                stand_ins[place] = tried[scores.argmax()]
    return Losses(losses, stand_ins)


def reasons_for_dropping(
    names: np.ndarray, kept: np.ndarray, found: Findings, stand_ins: np.ndarray, qvalues: np.ndarray
) -> np.ndarray:
    """For each column, why it is out; "" for a kept one."""
    closest, likeness = kept[found.likeness.argmax(axis=0)], found.likeness.max(axis=0)
    is_unrelated = qvalues > RELATED
    is_covered = likeness >= np.where(is_unrelated, NEAR, TO_COVER)
    for column, stand_in in zip(kept[::-1], stand_ins[::-1], strict=True):
        if stand_in >= 0 and not is_covered[stand_in]:
            closest[stand_in], is_covered[stand_in] = column, True
    reasons = np.where(is_unrelated, "unrelated", "adds too little").astype(object)
    reasons[is_covered] = [f"covered by {name}" for name in names[closest[is_covered]]]
    reasons[found.is_flat] = "unrelated"
    reasons[kept] = ""
    return reasons
