"""Running a report: choose the columns, judge the choice, and look the columns over."""

import sys
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skfrank._base import DataWarning, muted, option, suggestion, warn
from skfrank._curves.setup import CurveSetup
from skfrank._models.adapted import AdaptedModel, seeded
from skfrank._models.coercion import name_of
from skfrank._models.metadata import fit_metadata, passing
from skfrank._ranking.protocol import selector_parts
from skfrank._runtime.progress import track_progress
from skfrank._runtime.threads import more_cores
from skfrank._scores.cautions import warn_of_oddities
from skfrank._scores.request import WHOLE_RANKING
from skfrank._selection import FilteredLearner, SelectFewest
from skfrank._selection.by_curve import rankers_to_judge
from skfrank._selection.fewest.folds import N_FOLDS, time_order_text
from skfrank._selection.learner import FilteredPipeline
from skfrank._studies.report import judging, wording
from skfrank._studies.report.about_columns import about_columns
from skfrank._studies.report.about_scores import about_scores
from skfrank._studies.report.recipe import describe_settings, rebuilding_code
from skfrank._studies.report.result import Report
from skfrank._studies.report.summary import Summary
from skfrank._studies.report.time_check import TimeOrder, check_time_order
from skfrank._table import Dataset
from skfrank._table.odd_values import Oddity, odd_numbers, stray_labels
from skfrank._table.targets import are_plain
from skfrank._table.time_order import ordering_date

MOST_SUSPECTS = 10  # that are spelled out one by one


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
        order = None if date is None else check_time_order(selector, setup, whole, date, progress)
        columns = about_columns(model["selector"], judged, whole, usable, order, target)
        progress.step()
        is_boosting = name_of(selector.estimator) == "boosting"
        booster = None if is_boosting else judging.second_opinion(data)
        scores = about_scores(selector.estimator, booster, judged, order, columns["qvalues"])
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
