"""The part of a `Summary` that says why each column is in or out."""

from typing import Any

import numpy as np

from skfrank._base import DataWarning, listing, warn
from skfrank._curves.blend_judge import make_judge
from skfrank._curves.setup import in_time
from skfrank._engine import Choice, Problem
from skfrank._studies.report import judging
from skfrank._studies.report.effects import describe_effect, picture_of
from skfrank._studies.report.findings import look_over
from skfrank._studies.report.judging import Judged
from skfrank._studies.report.profiles import Outcomes, profile_of
from skfrank._studies.report.qvalues import find_qvalues
from skfrank._studies.report.stand_ins import measure_losses, reasons_for_dropping


def about_columns(problem: Problem, choice: Choice, judged: Judged, target: Any) -> dict[str, Any]:
    """`target` is its name."""
    whole, usable = problem.data, problem.columns_in_use
    setup = judged.judge.setup
    data, names = setup.data, setup.data.table.names  # of the columns in use
    ranks = choice.ranking.ranks()
    ranked = np.argsort(ranks[usable])
    kept = ranked[: len(choice.columns)]
    qvalues = find_qvalues(in_time(data, setup.folds), setup.seed, setup.n_jobs, setup.request)
    findings = look_over(data, setup.request, ranked, len(kept))
    if findings.leaks.any():
        warn(
            f"Possible leak: {listing(names[findings.leaks], 10)} alone nearly decides the target. "
            "Drop any column that is not known at the time of predicting.",
            DataWarning,
        )
    quick = make_judge(judged.judge.model, judging.with_fewer_training_rows(setup))
    losses, stand_ins = measure_losses(quick, kept, findings.likeness, judged.judge.chance.score)
    weighted, word = data.without_weightless_rows(), "target" if target is None else str(target)
    outcomes, effects, pictures = Outcomes.of(weighted), [], {}
    for column in kept.tolist():
        profile = profile_of(weighted, column, outcomes)
        effects.append(
            describe_effect(profile, outcomes, word, data.table.times.get(column) == "dates")
        )
        pictures[names[column]] = picture_of(profile, outcomes, word)

    def spread(values: Any, filler: Any, places: np.ndarray = usable) -> np.ndarray:
        kind = object if isinstance(filler, str) else type(filler)
        result = np.full(whole.table.n_columns, filler, kind)
        result[places] = values
        return result

    notes = spread(["; ".join(each) for each in findings.notes], "likely an identifier: left out")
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
        "reasons": spread(
            reasons_for_dropping(names, kept, findings, stand_ins, qvalues.values), "left out"
        ),
        "effects": spread(effects, "", usable[kept]),
        "losses": spread(losses, np.nan, usable[kept]),
        "stand_ins": spread(np.where(stand_ins >= 0, names[stand_ins], ""), "", usable[kept]),
        "pictures": pictures,
        "leaks": names[findings.leaks].tolist(),
        "telling_gaps": names[findings.telling_gaps].tolist(),
    }
