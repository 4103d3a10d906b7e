"""The part of a `Summary` that gives the scores and the verdict."""

from typing import Any

import numpy as np

from skfrank._curves.judge import Estimate
from skfrank._studies.report import judging
from skfrank._studies.report.judging import Judged
from skfrank._studies.report.qvalues import RELATED


def about_scores(booster: Any, judged: Judged, qvalues: np.ndarray) -> dict[str, Any]:
    judge, score = judged.judge, judged.score
    required, grouping = judge.setup.request.always_keep, judge.setup.request.grouping
    required = np.sort(grouping.columns_of(grouping.groups_of(required)) if grouping else required)
    all_columns = judge.all_columns
    kept, whole = Estimate(), Estimate()  # the booster's, on the kept columns and on all
    if booster is not None:
        kept, whole = judging.score_booster(booster, judged)

    def is_better(other: Estimate, than: Estimate) -> bool:
        return judging.is_clearly_better(other, than, judged, judging.OTHER_MODEL_WORTH)

    are_more_better = judging.is_clearly_better(
        all_columns, score, judged, judging.MORE_COLUMNS_WORTH
    )
    # Where more columns alone explain the booster's lead, that has been said.
    adds = is_better(whole, all_columns) if are_more_better else whole.score > score.score
    better = {
        "all columns": are_more_better,
        "second": is_better(kept, score) or (adds and is_better(whole, score)),
        "second on all": adds and is_better(whole, kept),
    }

    interval = judging.interval_of(judged)
    others_beat_chance = any(
        judged.beats_chance(each, judging.SURER) for each in (all_columns, kept, whole)
    )
    # Without q-values, a lead that falls short is all that there is to go by.
    is_likely = judged.beats_chance(
        level=judging.LIKELY if np.isnan(qvalues).all() else judging.SURE
    )
    lacks_rows = is_likely or judging.has_too_few_rows(judge)
    doubt = "rows" if lacks_rows else ""
    if others_beat_chance and (any(better.values()) or not is_likely):
        doubt = "model"
    verdict = "not confirmed" if doubt or (qvalues <= RELATED).any() else "nothing found"
    if np.isnan(judge.chance.score + interval[0]):
        verdict = "unknown"
    elif interval[0] > judge.chance.score:
        verdict = "beats chance"
    can_compare = verdict != "nothing found"  # on noise, one of these tries can win by luck

    def with_error(estimate: Estimate) -> tuple[float, float]:
        return estimate.score, judging.error_of(estimate, judge)

    return {
        "scoring": judge.setup.metric.name,
        "score": with_error(score),
        "interval": interval,
        "verdict": verdict,
        "doubt": doubt,
        "all_columns": with_error(all_columns),
        "required_score": judge.score([required]).score if len(required) else np.nan,
        "chance": judge.chance.score,
        "second_model": "" if booster is None else "boosting",
        "second_kept": with_error(kept),
        "second_all": with_error(whole),
        "better": [name for name in better if better[name] and can_compare],
        "forward": None,
        "fold_sizes": list(map(len, judged.lists)),
    }
