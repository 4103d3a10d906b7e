"""Running a report: choose the columns, judge the choice, and look the columns over."""

import sys
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skfrank._base import DataWarning, listing, muted, option, suggestion, warn
from skfrank._curves.chance import Estimate, estimate
from skfrank._curves.setup import CurveSetup, in_time
from skfrank._models.adapted import AdaptedModel, seeded
from skfrank._models.coercion import name_of
from skfrank._models.metadata import fit_metadata, passing
from skfrank._ranking.protocol import selector_parts
from skfrank._runtime.progress import Progress, track_progress
from skfrank._runtime.threads import more_cores
from skfrank._scores.cautions import warn_of_oddities
from skfrank._scores.request import WHOLE_RANKING
from skfrank._selection import FilteredLearner, SelectFewest
from skfrank._selection.by_curve import rankers_to_judge
from skfrank._selection.fewest.folds import N_FOLDS, time_order_text
from skfrank._selection.learner import FilteredPipeline
from skfrank._studies.report import judging, wording
from skfrank._studies.report.effects import describe_effect, picture_of
from skfrank._studies.report.findings import look_over, missing_shares_of
from skfrank._studies.report.folds import folds_in_time
from skfrank._studies.report.judging import Judged
from skfrank._studies.report.profiles import Outcomes, profile_of
from skfrank._studies.report.qvalues import RELATED, find_qvalues
from skfrank._studies.report.recipe import describe_settings, rebuilding_code
from skfrank._studies.report.result import Report
from skfrank._studies.report.stand_ins import measure_losses, reasons_for_dropping
from skfrank._studies.report.summary import Summary
from skfrank._table import Dataset
from skfrank._table.odd_values import Oddity, odd_numbers, stray_labels
from skfrank._table.targets import are_plain
from skfrank._table.time_order import ordering_date

MOST_SUSPECTS = 10  # that are spelled out one by one
Fields = dict[str, Any]  # some of a `Summary`'s


class TimeOrder(NamedTuple):
    """A column of dates in whose order the target follows itself, though the folds are shuffled."""

    name: str
    times: np.ndarray
    forward: Judged | None  # None if no fold can be made in that order


def run_report(
    selector: SelectFewest,
    setup: CurveSetup,
    whole: Dataset,
    usable: np.ndarray,
    y: Any,
) -> Report:
    """`setup` holds the `usable` columns of `whole`."""
    data, target = setup.data, getattr(y, "name", None)
    oddities = [*odd_numbers(data), *stray_labels(data, N_FOLDS)]
    warn_of_oddities(data, oddities)
    date = None if setup.judged.time is not None else ordering_date(whole)
    n_steps = len(setup.folds) + 3 + (0 if date is None else N_FOLDS)
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    with track_progress(
        [1] * n_steps, "The report", _advice(selector, setup), on_terminal
    ) as progress:
        model, fit_arguments = _fit(selector, whole, whole.source.given, y)
        progress.step()
        judged = judging.judge(selector, setup, progress)
        order = None if date is None else _check_time_order(selector, setup, whole, date, progress)
        columns = _about_columns(model["selector"], judged, whole, usable, order, target)
        progress.step()
        booster = (
            None if name_of(selector.estimator) == "boosting" else judging.second_opinion(data)
        )
        scores = _about_scores(selector.estimator, booster, judged, order, columns["qvalues"])
        progress.step()
    fitted = model["selector"]
    summary = Summary(
        **columns,
        **scores,
        suspects=[],
        identifiers=list(map(str, selector.leave_out or [])),
        model_name=name_of(selector.estimator),
        ranker=fitted.ranker_,
        rule=_rule(fitted),
        curves={
            name: {"k": c.k, "scores": c.scores, "std_errors": c.std_errors, "aurc": c.aurc()}
            for name, c in fitted.curves_.items()
        },
        curve_all_columns=fitted.curve_.all_columns_score,
        settings=describe_settings(selector, setup, whole, target, booster),
        code=rebuilding_code(fitted, whole, fit_arguments),
    )
    _add_suspects(summary, data, oddities, order)
    return Report(model, summary)


def _advice(selector: SelectFewest, setup: CurveSetup) -> list[str]:
    """Only what would shorten this run."""
    ranker, is_cheap = selector.ranker, setup.has_one_pass(selector.estimator)
    is_quick = isinstance(ranker, str) and ranker in ("forward", "f_test")
    return [
        "" if is_quick else suggestion("ranker", "forward" if ranker is None else "f_test"),
        "" if is_cheap else suggestion("estimator", "ridge"),
        suggestion("cv", N_FOLDS) if len(setup.folds) > N_FOLDS else "",
        more_cores(setup.n_jobs),
    ]


def _fit(selector: SelectFewest, data: Dataset, X: Any, y: Any) -> tuple[Pipeline, list[str]]:
    """The final model, and the names of the arguments that its `fit` took beside X and y."""
    estimator = selector.estimator
    if not isinstance(estimator, str):
        estimator = seeded(estimator, selector.random_state)
    model = FilteredLearner(estimator, clone(selector))
    has_odd_labels = not data.is_numeric and not are_plain(data.classes.classes)
    if has_odd_labels and not isinstance(model, FilteredPipeline):
        model = FilteredPipeline([model.steps[0], ("classifier", AdaptedModel(estimator))])
    metadata = fit_metadata(model, data.groups, data.weights)
    parts = selector_parts(model["selector"])
    assert parts is not None
    rankers_to_judge(parts.ranker, data)  # for its warnings
    with muted():  # the report has its own words for what the selector would warn of
        parts.fit(data, WHOLE_RANKING, store=True)
    # The last step takes raw rows later, so it learns from raw rows. Encoding has warned of them.
    rest = type(model)([("selector", FrozenEstimator(model["selector"])), model.steps[-1]])
    rest_metadata = fit_metadata(rest, data.groups, data.weights, data.time)
    with muted(), passing(rest_metadata):
        rest.fit(X, y, **rest_metadata)
    return model, list(metadata)


def _check_time_order(
    selector: SelectFewest, setup: CurveSetup, whole: Dataset, date: int, progress: Progress
) -> TimeOrder:
    """Make the whole choice again as `time=` would, on the rows that have a date."""
    name, times = whole.table.names[date], whole.table.values[date]
    others = np.flatnonzero(setup.data.table.names != name)
    data = replace(setup.data, time=times).take_columns(others)
    data = data.take_rows(np.flatnonzero(~np.isnan(times)))
    try:
        with muted():
            forward = CurveSetup.of(
                data,
                setup.request.for_columns(others),
                cv=folds_in_time(data, N_FOLDS),
                scoring=selector.scoring,
                prefixes=None,
                n_jobs=setup.n_jobs,
                seed=setup.seed,
            )
        again = clone(selector).set_params(cv=None, always_keep=None)
        return TimeOrder(
            name, times, judging.judge(again, forward, progress) if len(others) else None
        )
    except ValueError:
        return TimeOrder(name, times, None)


def _about_scores(
    model: Any, booster: Any, judged: Judged, order: TimeOrder | None, qvalues: np.ndarray
) -> Fields:
    setup, score = judged.setup, judged.score
    required = np.sort(setup.request.always_keep)
    all_columns = estimate(model, setup, [np.arange(setup.data.table.n_columns)])
    kept, whole = (
        (score, all_columns) if booster is None else judging.score_booster(booster, judged)
    )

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
    lacks_rows = may_be_real or judging.has_too_few_rows(judged)
    doubt = "model" if others_beat_chance else "rows" if lacks_rows else ""
    verdict = judging.verdict_of(judged, bool(doubt or (qvalues <= RELATED).any()))
    forward = order and order.forward
    if forward and verdict != "nothing found" and not forward.beats_chance():
        verdict, doubt = "not confirmed", "time"
    # On noise one of these tries can win by luck, and on shuffled times the best memory wins.
    can_compare = verdict != "nothing found" and order is None
    return {
        "scoring": setup.metric.name,
        "score": score[:2],
        "interval": judging.interval_of(judged),
        "verdict": verdict,
        "doubt": doubt,
        "all_columns": all_columns[:2],
        "required_score": estimate(model, setup, [required]).score if len(required) else np.nan,
        "chance": judged.chance.score,
        "boosting_kept": kept[:2],
        "boosting_all": whole[:2],
        "better": [name for name in better if better[name] and can_compare],
        "forward": (forward.score.score, forward.chance.score) if forward else None,
        "fold_sizes": list(map(len, judged.lists)),
    }


def _about_columns(
    fitted: SelectFewest,
    judged: Judged,
    whole: Dataset,
    usable: np.ndarray,
    order: TimeOrder | None,
    target: Any,
) -> Fields:
    setup, data = judged.setup, judged.setup.data
    names, ranked = data.table.names, np.argsort(fitted.ranking_[usable])
    kept, times = (
        ranked[: fitted.n_features_],
        in_time(data, setup.folds).time if order is None else order.times,
    )
    qvalues = find_qvalues(replace(data, time=times), setup.seed, setup.n_jobs, setup.request)
    findings = look_over(data, setup.request, ranked, len(kept))
    if findings.leaks.any():
        warn(
            f"Possible leak: {listing(names[findings.leaks], 10)} alone nearly decides the target. "
            "Drop any column that is not known at the time of predicting.",
            DataWarning,
        )
    quick = judging.with_fewer_training_rows(setup)
    losses, stand_ins = measure_losses(
        fitted.estimator, quick, kept, findings.likeness, judged.chance.score
    )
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
    notes[whole.table.names == fitted.time] = "the time: no feature"
    counts = np.bincount(np.concatenate(judged.lists), minlength=len(usable))
    return {
        "names": whole.table.names,
        "kept": fitted.get_support(),
        "ranks": fitted.ranking_.copy(),
        "chosen": spread(counts / len(judged.lists), 0.0),
        "qvalues": spread(qvalues.values, np.nan),
        "q_is_bound": spread(qvalues.is_bound, False),
        "test": qvalues.test,
        "gaps": missing_shares_of(whole.table),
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


def _rule(fitted: SelectFewest) -> str:
    allowance = f"{100 * fitted.tolerance:g}% of the lead over chance"
    if fitted.max_drop is not None:
        allowance = f"{fitted.max_drop:g}"
    text = f"On the smoothed curve, that is the fewest that give up at most {allowance}."
    last = int(fitted.curve_.k[-1])
    if last == fitted.max_features and last < fitted.n_features_in_:
        text += f" No more than {last:,} were tried ({option('max_features')})."
    return text


def _add_suspects(
    summary: Summary, data: Dataset, oddities: list[Oddity], order: TimeOrder | None
) -> None:
    """Time order is also warned of here, as its text needs the score forward in time."""
    names = data.table.names
    for title, column, text in oddities[:MOST_SUSPECTS]:
        if column is None:
            summary.suspects.append((f"{title} in the target", [], text))
        else:
            summary.suspects.append((title, [names[column]], text))
    if more := [names[each.column] for each in oddities[MOST_SUSPECTS:] if each.column is not None]:
        summary.suspects.append(("More stray cells or codes", more, "Check them in the same way."))
    if order is not None:
        measured = " No fold could be made forward in time."
        if summary.forward is not None:
            measured = f" Forward in time it is {wording.figure(summary.forward[0], summary)}."
        text = time_order_text(order.name, measured)
        warn(f"Time order: {text}", DataWarning)
        summary.suspects.append(("Time order", [order.name], text[0].upper() + text[1:]))
