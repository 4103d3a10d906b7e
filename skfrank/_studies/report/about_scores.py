"""The part of a `Summary` that gives the scores and the verdict."""

from typing import Any

import numpy as np

from skfrank._curves.judge import Estimate
from skfrank._studies.report import judging
from skfrank._studies.report.judging import Judged
from skfrank._studies.report.qvalues import RELATED


def about_scores(booster: Any, judged: Judged, qvalues: np.ndarray) -> dict[str, Any]:
    judge, score = judged.judge, judged.score
    required = np.sort(judge.setup.request.always_keep)
    all_columns = judge.all_columns
    # Boosting's scores on the kept columns and on all. Without a booster, it is the model itself.
    kept, whole = score, all_columns
    if booster is not None:
        kept, whole = judging.score_booster(booster, judged)

    def is_better(other: Estimate, than: Estimate) -> bool:
        return judging.is_clearly_better(other, than, judged, judging.OTHER_MODEL_WORTH)

    better = {
        "all columns": judging.is_clearly_better(
            all_columns, score, judged, judging.MORE_COLUMNS_WORTH
        )
    }
    if booster is not None:
        # Where more columns alone explain boosting's lead, that has been said.
        adds = is_better(whole, all_columns) if better["all columns"] else whole.score > score.score
        better["boosting"] = is_better(kept, score) or (adds and is_better(whole, score))
        better["boosting on all"] = adds and is_better(whole, kept)
    others_beat_chance = any(
        judged.beats_chance(each, judging.SURER) for each in (all_columns, kept, whole)
    )
    # Without q-values, a lead that falls short is all that there is to go by.
    may_be_real = np.isnan(qvalues).all() and judged.beats_chance(level=judging.LIKELY)
    lacks_rows = may_be_real or judging.has_too_few_rows(judge)
    doubt = "model" if others_beat_chance else "rows" if lacks_rows else ""
    verdict = "not confirmed" if doubt or (qvalues <= RELATED).any() else "nothing found"
    if np.isnan(judge.chance.score + score.error):
        verdict = "unknown"
    elif judged.beats_chance():
        verdict = "beats chance"
    can_compare = verdict != "nothing found"  # on noise, one of these tries can win by luck
    return {
        "scoring": judge.setup.metric.name,
        "score": score[:2],
        "interval": judging.interval_of(judged),
        "verdict": verdict,
        "doubt": doubt,
        "all_columns": all_columns[:2],
        "required_score": judge.score([required]).score if len(required) else np.nan,
        "chance": judge.chance.score,
        "boosting_kept": kept[:2],
        "boosting_all": whole[:2],
        "better": [name for name in better if better[name] and can_compare],
        "forward": None,
        "fold_sizes": list(map(len, judged.lists)),
    }
