"""Running a report: choose the columns, judge the choice, and look the columns over."""

import sys
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skfrank._base import muted, option, suggestion
from skfrank._curves.blend_judge import make_judge
from skfrank._curves.judge import Judge
from skfrank._curves.result import aurc
from skfrank._curves.setup import in_time
from skfrank._engine import Choice, Problem, choose
from skfrank._folds import N_FOLDS
from skfrank._models.adapted import AdaptedModel, seeded
from skfrank._models.coercion import name_of
from skfrank._models.metadata import fit_metadata, passing
from skfrank._runtime.progress import track_progress
from skfrank._runtime.threads import more_cores
from skfrank._scores.cautions import warn_of_oddities
from skfrank._selection import FilteredLearner, SelectFewest
from skfrank._studies.report import judging
from skfrank._studies.report.about_columns import about_columns, about_effects
from skfrank._studies.report.about_groups import about_groups
from skfrank._studies.report.about_scores import about_scores
from skfrank._studies.report.leaks import labels_mostly_differ
from skfrank._studies.report.qvalues import find_qvalues
from skfrank._studies.report.recipe import describe_settings, rebuilding_code
from skfrank._studies.report.refits import Refits
from skfrank._studies.report.result import Report
from skfrank._studies.report.summary import Summary
from skfrank._table import Dataset
from skfrank._table.odd_values import Oddity, odd_numbers, stray_labels

MOST_SUSPECTS = 10  # that are spelled out one by one


def run_report(selector: SelectFewest, problem: Problem, judge: Judge, y: Any) -> Report:
    """`judge` has the outer folds, and the problem's columns in use."""
    setup, target = judge.setup, None if problem.data.is_survival else getattr(y, "name", None)
    oddities = [*odd_numbers(setup.data), *stray_labels(setup.data, N_FOLDS)]
    warn_of_oddities(setup.data, oddities)
    n_steps = len(setup.folds) + 3
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    method = selector.__skfrank_method__()
    # The workers take a fold each, and so have no cores to spare.
    in_folds = clone(selector).set_params(n_jobs=None).__skfrank_method__()
    method.ranker.able_to_take(setup.data)  # for its warning
    advice = _advice(selector, judge)
    with track_progress([1] * n_steps, "The report", advice, on_terminal) as progress:
        with muted():  # the report has its own words for what the selector would warn of
            choice = choose(problem, method)
            model, fit_arguments = _fit(selector, problem, choice, y)
        progress.step()
        judged = judging.choose_in_folds(in_folds, judge, progress)
        qvalues = find_qvalues(
            in_time(setup.data, setup.folds), setup.seed, setup.n_jobs, setup.request
        )
        booster = judging.second_opinion(name_of(selector.estimator), setup.data)
        scores = about_scores(booster, judged, qvalues.values)
        progress.step()
        refits = Refits(make_judge(judge.model, judging.with_fewer_training_rows(setup)))
        columns = about_columns(problem, choice, judged, refits, qvalues, scores["verdict"])
        groups = about_groups(problem, choice, judged, refits, scores["verdict"])
        name = "target" if target is None else str(target)
        effects = about_effects(model, problem.data, choice, name, setup.seed)
        progress.step()
    summary = Summary(
        **scores,
        **columns,
        **effects,
        groups=groups,
        suspects=[],
        model_name=name_of(selector.estimator),
        ranker=choice.ranker,
        rule=_rule(selector, choice),
        curves=_curves(choice),
        curve_all_columns=choice.curve.all_columns_score,
        settings=describe_settings(selector, setup, problem.data, target, booster),
        code=rebuilding_code(model["selector"], problem.data, fit_arguments),
    )
    _add_suspects(summary, setup.data, oddities)
    # The selector's own cautions have figures from other folds, so the page does not repeat them.
    if choice.cost_of_limit and summary.all_columns[0] > summary.score[0]:
        limit = option("max_features", selector.max_features)
        text = f"{limit} cuts the list short, and causes the cost above."
        summary.suspects.append(("The limit on the columns", [], text))
    return Report(model, summary)


def _advice(selector: SelectFewest, judge: Judge) -> list[str]:
    """Only what would shorten this run."""
    ranker = selector.ranker
    is_quick = isinstance(ranker, str) and ranker in ("forward", "f_test")
    return [
        "" if is_quick else suggestion("ranker", "forward" if ranker is None else "f_test"),
        "" if make_judge(judge.model, judge.setup).is_cheap else suggestion("estimator", "blend"),
        suggestion("cv", N_FOLDS) if len(judge.setup.folds) > N_FOLDS else "",
        more_cores(judge.setup.n_jobs),
    ]


def _fit(
    selector: SelectFewest, problem: Problem, choice: Choice, y: Any
) -> tuple[Pipeline, list[str]]:
    """The final model, and the names of the arguments that its `fit` took beside X and y."""
    estimator, data = selector.estimator, problem.data
    if not isinstance(estimator, str):
        estimator = seeded(estimator, selector.random_state)
    model = FilteredLearner(estimator, clone(selector))
    has_odd_labels = data.target.with_plain_labels() is not data.target
    if (has_odd_labels or data.is_survival) and not isinstance(estimator, str | AdaptedModel):
        model.set_params(classifier=AdaptedModel(estimator))
    metadata = fit_metadata(model, data.groups, data.weights)
    model["selector"].__skfrank_keep__(problem, choice)
    # The last step takes raw rows later, so it learns from raw rows.
    rest = type(model)([("selector", FrozenEstimator(model["selector"])), model.steps[-1]])
    rest_metadata = fit_metadata(rest, data.groups, data.weights, data.time)
    with passing(rest_metadata):
        rest.fit(data.source.given, y, **rest_metadata)
    return model, list(metadata)


def _curves(choice: Choice) -> dict[str, dict[str, Any]]:
    """The winner's has more points, so the areas are taken at those of the barest curve."""
    shared = min((curve.k for curve in choice.curves.values()), key=len)
    return {
        name: {
            "k": curve.k,
            "scores": curve.scores,
            "std_errors": curve.std_errors,
            "aurc": aurc(np.interp(shared, curve.k, curve.scores), shared),
        }
        for name, curve in choice.curves.items()
    }


def _rule(selector: SelectFewest, choice: Choice) -> str:
    if not choice.beats_chance:
        return "The choice saw no clear gain from any list, so this one is as short as is allowed."
    allowance = f"{100 * selector.tolerance:g}% of the lead over chance"
    if selector.max_drop is not None:
        allowance = f"{selector.max_drop:g}"
    aim = "fewest" if selector.prices is None else "cheapest"
    text = f"The choice aims at the {aim} that give up at most {allowance}"
    if selector.budget is not None:
        text = "The choice aims at the best within the budget, but does not pay for a slight gain"
    if choice.curve.k[-1] == selector.max_features:
        text += f", among the {selector.max_features:,} that {option('max_features')} allows"
    return f"{text}."


def _add_suspects(summary: Summary, data: Dataset, oddities: list[Oddity]) -> None:
    names = data.table.names
    if labels_mostly_differ(data):
        text = (
            f"It has {data.classes.n_classes:,} in {data.table.n_rows:,} rows, too many to learn."
        )
        summary.suspects.append(("Labels that mostly differ in the target", [], text))
    for title, column, text in oddities[:MOST_SUSPECTS]:
        if column is None:
            summary.suspects.append((f"{title} in the target", [], text))
        else:
            summary.suspects.append((title, [names[column]], text))
    if more := [names[each.column] for each in oddities[MOST_SUSPECTS:] if each.column is not None]:
        summary.suspects.append(("More stray cells or codes", more, "Check them in the same way."))
