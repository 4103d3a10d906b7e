"""Stored reports, in the fields of today's `Summary`. They keep their answer."""

import math
from typing import Any

import numpy as np
from scipy import stats

from skfrank._curves.chance import LUCK
from skfrank._studies.report.qvalues import RELATED
from skfrank._studies.report.summary import Score


def migrated(fields: dict[str, Any], version: int) -> dict[str, Any]:
    if version == 2:
        fields = _from_format_2(fields)
    return {"groups": None} | (_with_no_evidence(fields) if version < 6 else fields)


def _with_no_evidence(old: dict[str, Any]) -> dict[str, Any]:
    """Before format 6 no column was tested beside the others, and boosting always ran."""
    fields, n_columns = dict(old), len(old["names"])
    for name in [
        "least_losses",
        "most_losses",
        "needed",
        "pair_losses",
        "gains",
        "uncovered_gains",
    ]:
        fields[name] = np.full(n_columns, np.nan)
    for name in "twins", "partners":
        fields[name] = np.full(n_columns, "", object)
    fields["second_kept"] = fields.pop("boosting_kept")
    fields["second_all"] = fields.pop("boosting_all")
    return fields | {
        "second_model": "" if old["model_name"] == "boosting" else "boosting",
        "better": [name.replace("boosting", "second") for name in old["better"]],
        "unproven_loss": math.nan,
        "covers": {},
        "dominant": [],
        "flat": [],
    }


def _from_format_2(old: dict[str, Any]) -> dict[str, Any]:
    """That format had no interval, three verdicts or reasons."""
    fields, n_columns = dict(old), len(old["names"])
    spread, bounded_to = fields.pop("chance_error"), fields.pop("bounded_to")
    n_folds = max(2.0, fields.pop("n_distinct_folds"))

    def margin(score: Score, level: float) -> float:
        widened = score[1] * math.sqrt(1 + n_folds / (n_folds - 1))
        return float(stats.t.ppf(level, n_folds - 1) * widened)

    def beats_chance(score: Score, level: float = 0.95) -> bool:
        return score[0] - old["chance"] > max(margin(score, level), LUCK * spread) + 1e-9

    def leads(first: Score, second: Score) -> bool:
        error = math.hypot(first[1], second[1])
        return first[0] - second[0] > 1.5 * error + 1e-9 and beats_chance(first)

    score, kept, whole = old["score"], old["boosting_kept"], old["boosting_all"]
    has_better_model = any(beats_chance(each, 0.99) for each in (old["all_columns"], kept, whole))
    is_related = old["qvalues"] <= RELATED
    verdict = "not confirmed" if has_better_model or is_related.any() else "nothing found"
    if math.isnan(old["chance"] + score[1]):
        verdict = "unknown"
    elif beats_chance(score):
        verdict = "beats chance"
    better = ["boosting"] if leads(kept, score) else []
    if leads(whole, kept) and leads(whole, score):
        better.append("boosting on all")
    reasons = np.where(old["qvalues"] > RELATED, "unrelated", "adds too little").astype(object)
    reasons[np.isin(old["names"], old["identifiers"])] = "left out"
    reasons[old["kept"]] = ""
    half, low, high = margin(score, 0.975), *_range_of(old["scoring"])
    return fields | {
        "q_is_bound": old["qvalues"] <= bounded_to,
        "reasons": reasons,
        "effects": np.full(n_columns, "", object),
        "losses": np.full(n_columns, np.nan),
        "stand_ins": np.full(n_columns, "", object),
        "pictures": {},
        "suspects": [],
        "interval": (max(score[0] - half, low), min(score[0] + half, high)),
        "verdict": verdict,
        "doubt": "model" if has_better_model else "",
        "better": better,
        "forward": None,
        "required_score": math.nan,
        "rule": "It is the fewest that score within one standard error of the best.",
    }


def _range_of(scoring: str) -> tuple[float, float]:
    if scoring.startswith(("roc_auc", "f1", "precision", "recall")) or "accuracy" in scoring:
        return 0.0, 1.0
    return -math.inf, 0.0 if scoring.startswith("neg_") else 1.0 if scoring == "r2" else math.inf
