"""The part of a `Summary` that says why each column is in or out."""

from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from skfrank._base import DataWarning, listing, muted, warn
from skfrank._engine import Choice, Problem
from skfrank._studies.report.effects import describe_effect, picture_of
from skfrank._studies.report.evidence import weigh_evidence
from skfrank._studies.report.findings import look_over
from skfrank._studies.report.judging import Judged
from skfrank._studies.report.qvalues import RELATED, QValues, may_be_curved
from skfrank._studies.report.reasons import find_reasons
from skfrank._studies.report.refits import Refits
from skfrank._studies.report.responses import Responses
from skfrank._studies.report.survival_curves import survival_picture
from skfrank._table import Dataset

OFTEN = 0.25  # of the folds; a column that so many chose is never called unrelated
NEARLY_ALL = 0.9  # of the lead over chance, for one column to give nearly the whole score


def about_columns(
    problem: Problem, choice: Choice, judged: Judged, refits: Refits, qvalues: QValues, verdict: str
) -> dict[str, Any]:
    whole, usable = problem.data, problem.columns_in_use
    setup = judged.judge.setup
    data, names = setup.data, setup.data.table.names  # of the columns in use
    ranks = choice.ranking.ranks()
    ranked = np.argsort(ranks[usable])
    kept, dropped = np.split(ranked, [len(choice.columns)])
    findings = look_over(data, setup.request, ranked, len(kept))
    if findings.leaks.any():
        warn(
            f"Possible leak: {listing(names[findings.leaks], 10)} alone nearly decides the target. "
            "Drop any column that is not known at the time of predicting.",
            DataWarning,
        )

    is_confirmed = verdict in ("beats chance", "unknown")
    evidence = weigh_evidence(refits, kept, judged.lists, findings.likeness, is_confirmed)

    in_lists = np.bincount(np.concatenate(judged.lists), minlength=len(names)) / len(judged.lists)
    shows_link = ~(qvalues.values > RELATED) | may_be_curved(data)
    shows_link |= np.maximum(choice.chosen[usable], in_lists) >= OFTEN
    shows_link[evidence.stand_ins[evidence.stand_ins >= 0]] = True
    dropped = dropped[~findings.is_flat[dropped]]
    found = find_reasons(refits, kept, dropped, shows_link, findings.likeness)
    is_covered = np.array([len(each) > 0 for each in found.covers])
    is_untried = np.isnan(found.gains)
    reasons = np.select(
        [findings.is_flat, is_covered, found.is_unrelated, found.gains_clearly, is_untried],
        ["never varies", "covered", "unrelated", "adds", "not tried"],
        "tried",
    )
    reasons[kept] = ""

    dominant = kept[np.argmax(evidence.losses)]
    is_dominant = verdict == "beats chance" and _gives_whole_score(refits, judged, dominant)

    def spread(values: Any, filler: Any, places: np.ndarray = usable) -> np.ndarray:
        kind = object if isinstance(filler, str) else type(filler)
        result = np.full(whole.table.n_columns, filler, kind)
        result[places] = values
        return result

    def named(columns: np.ndarray) -> np.ndarray:
        return spread(np.where(columns >= 0, names[columns], ""), "", usable[kept])

    notes = spread(["; ".join(each) for each in findings.notes], "ignored by the model: left out")
    identifiers = np.setdiff1d(problem.request.identifiers, usable)
    identifiers = identifiers[whole.table.names[identifiers] != whole.time_name]
    notes[identifiers] = "likely an identifier: left out"
    is_time = whole.table.names == whole.time_name
    is_time[usable] = False  # it may have to stay
    notes[is_time] = "the time: no feature"
    return {
        "names": whole.table.names,
        "kept": choice.ranking.mask(usable[kept]),
        "ranks": ranks,
        "chosen": choice.chosen,
        "qvalues": spread(qvalues.values, np.nan),
        "q_is_bound": spread(qvalues.is_bound, False),
        "test": qvalues.test,
        "gaps": whole.table.missing_shares(),
        "notes": notes,
        "losses": spread(evidence.losses, np.nan, usable[kept]),
        "least_losses": spread(evidence.intervals[:, 0], np.nan, usable[kept]),
        "most_losses": spread(evidence.intervals[:, 1], np.nan, usable[kept]),
        "needed": spread(evidence.needed, np.nan, usable[kept]),
        "stand_ins": named(evidence.stand_ins),
        "twins": named(evidence.twins),
        "pair_losses": spread(evidence.pair_losses, np.nan, usable[kept]),
        "unproven_loss": evidence.unproven_loss,
        "reasons": spread(reasons.tolist(), "left out"),
        "gains": spread(found.gains, np.nan),
        "covers": {
            names[at]: names[found.covers[at]].tolist() for at in np.flatnonzero(is_covered)
        },
        "uncovered_gains": spread(found.uncovered_gains, np.nan),
        "identifiers": whole.table.names[identifiers].tolist(),
        "leaks": names[findings.leaks].tolist(),
        "dominant": [names[dominant]] if is_dominant and not findings.leaks[dominant] else [],
        "telling_gaps": names[findings.telling_gaps].tolist(),
        "flat": names[findings.is_flat].tolist(),
    }


def _gives_whole_score(refits: Refits, judged: Judged, column: int) -> bool:
    judge = judged.judge
    best, chance = np.fmax(judged.score.score, judge.all_columns.score), judge.chance.score
    alone = refits.score([np.array([column])])
    return judge.setup.data.table.n_columns > 1 and alone - chance >= NEARLY_ALL * (best - chance)


def about_effects(
    model: Pipeline, data: Dataset, choice: Choice, target: str, seed: int
) -> dict[str, Any]:
    """`data` is the whole table, and `target` its name."""
    kept, names = np.array(choice.columns), data.table.names
    effects, partner_names = np.full((2, len(names)), "", object)
    pictures = {}
    with muted():  # the rows are made up, so a warning about them would only puzzle
        responses = Responses(model, data, kept, seed)
        partners, outcomes = responses.partners(), responses.outcomes
        for place, column in enumerate(kept.tolist()):
            profile, is_paired = responses.profile(place), partners[place] >= 0
            is_date = data.table.times.get(column) == "dates"
            if data.is_survival:
                effects[column] = describe_effect(profile, outcomes, None, is_date, is_paired)
                pictures[names[column]] = survival_picture(data, column)
            else:
                effects[column] = describe_effect(profile, outcomes, target, is_date, is_paired)
                pictures[names[column]] = picture_of(profile, outcomes, target)
            partner_names[column] = names[kept[partners[place]]] if is_paired else ""
    return {"effects": effects, "pictures": pictures, "partners": partner_names}
