"""select: choose the features, and write them."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from skfrank._base import counted, listing, muted
from skfrank._base.types import ModelName
from skfrank._cli import console, outputs, results, settings
from skfrank._cli.inputs import Input, load
from skfrank._cli.rankers import SUBSET_SELECTORS, with_options
from skfrank._curves import AURCScorer
from skfrank._curves.metrics.default import roc_auc_ovr
from skfrank._display.plots import short
from skfrank._display.scales import Digits, Scale
from skfrank._engine.problem import identifiers_of
from skfrank._folds import N_FOLDS
from skfrank._io.write import check_can_write, write_table
from skfrank._models.names import default_model
from skfrank._ranking import Ranking
from skfrank._ranking.result import record_of
from skfrank._scores.request import WHOLE_RANKING
from skfrank._selection import (
    SelectAboveThreshold,
    SelectBestN,
    SelectByCurve,
    SelectByFDR,
    SelectFewest,
)
from skfrank._studies.report.figures import money
from skfrank._table import encode_table

# The ranking, how many of its features or groups to keep, the ranker's name, and the end of the
# sentence on them.
Kept = tuple[Ranking, int, str, str]


def select(arguments: Namespace) -> None:
    output = outputs.destination("--output", arguments.output, arguments)
    check_can_write(output)
    choose = _way_of_choosing(arguments)
    (data,) = load(arguments).values()
    count, n_features = arguments.n_features, len(data.features)
    if not isinstance(count, int) or count < n_features:  # otherwise every feature was asked for
        data = _without_identifiers(data)
    if data.sources and choose not in (_fewest, _by_count):
        raise ValueError("--column-groups is for --n-features fewest, the default, or a number.")
    ranking, count, ranker, how = choose(data, arguments)
    record = record_of(ranking)
    kept = list(record.columns[record.order[record.places < count]])
    _write(data, kept, output)
    console.tell(
        f"Wrote {arguments.output}: the {data.target_word} and {len(kept):,} of "
        f"{n_features:,} features{how}"
    )
    console.note(
        "These features were chosen with the target of all rows, so cross-validating on the new "
        "file gives optimistic scores. Test on other rows."
    )
    results.print_ranking(ranking, count, ranker, arguments.format)


def _write(data: Input, kept: list[str], output: Path) -> None:
    """Every row of the kept features, of the groups, weights and times, and then of the target."""
    wanted = {*kept, *data.roles.values(), *([] if data.time is None else [data.time.name])}
    columns = [column for column in data.columns if column.name in wanted]
    columns += [each for name in data.targets for each in data.columns if each.name == name]
    with muted():  # what reading them shows has been said
        values = {column.name: column.parse() for column in columns}
    cells = {column.name: column.cells() for column in columns if column.cells is not None}
    # Between commas, a number with a decimal comma could be read otherwise.
    numeric = [name for name in cells if values[name].kind() == "number"]
    is_local = data.reading.has_semicolons and any(
        plain and plain != cell
        for name in numeric
        for plain, cell in zip(values[name].texts(), cells[name], strict=True)
    )
    write_table(values, cells, output, data.target_type == "classes", ";" if is_local else ",")


def _way_of_choosing(arguments: Namespace) -> Callable[[Input, Namespace], Kept]:
    """It also fills in the default of --ranker, and of --n-features."""
    count, has_fdr = arguments.n_features, arguments.fdr is not None
    is_by_score = has_fdr or arguments.threshold is not None
    if count is None and not is_by_score and arguments.ranker not in SUBSET_SELECTORS:
        count = arguments.n_features = "fewest"
    if count != "fewest" and settings.given(arguments, "tolerance", "max_drop", "budget"):
        raise ValueError(
            "--budget, --tolerance and --max-drop are for --n-features fewest, the default."
        )
    if arguments.adjust_for and not has_fdr:
        raise ValueError("--adjust-for is for a test. Add --fdr 0.05, or use --keep.")
    if is_by_score and arguments.ranker == "auto":
        raise ValueError("--fdr and --threshold need one ranker. Name it with --ranker.")
    if arguments.threshold is not None:
        return _by_threshold
    default = "auto" if count == "fewest" else "f_test" if has_fdr else "forward"
    arguments.ranker = arguments.ranker or default
    if has_fdr:
        return _by_fdr
    if count is None:
        return _by_subset
    if count == "fewest":
        return _fewest
    return _by_curve if "auto" in (count, arguments.ranker) else _by_count


def _ranker(arguments: Namespace) -> dict[str, Any]:
    ranker, params = with_options(arguments.ranker, dict(arguments.ranker_option))
    return {"ranker": ranker, "ranker_params": params or None}


def _fitted(selector: Any, data: Input, arguments: Namespace, how: str) -> Kept:
    """For a selector that needs no model."""
    options = settings.about(data) | settings.running(arguments) | settings.grouped(data)
    selector.set_params(**{name: options[name] for name in options if hasattr(selector, name)})
    selector.fit(data.X, data.y, groups=data.groups, sample_weight=data.weights)
    count = len(set(selector.ranking_[selector.get_support()]))  # a group has one rank
    return selector.get_ranking(), count, arguments.ranker, how


def _without_identifiers(data: Input) -> Input:
    table = encode_table(data.X, warn_of_names=False)
    request = WHOLE_RANKING.adding(table.names, [*data.always_keep, *data.covariates])
    return replace(data, X=data.X.drop(columns=table.names[identifiers_of(table, request)]))


def _by_count(data: Input, arguments: Namespace) -> Kept:
    return _fitted(
        SelectBestN(n_features=arguments.n_features, **_ranker(arguments)), data, arguments, ""
    )


def _by_fdr(data: Input, arguments: Namespace) -> Kept:
    selector = SelectByFDR(
        alpha=arguments.fdr,
        adjust_for=data.covariates or None,
        time=settings.time(arguments, data),
        **_ranker(arguments),
    )
    how = f", at a false discovery rate of {arguments.fdr:g}"
    if data.covariates:
        how += f", adjusted for {listing(data.covariates)}"
    return _fitted(selector, data, arguments, f"{how}. Their p- and q-values are upper bounds.")


def _by_threshold(data: Input, arguments: Namespace) -> Kept:
    is_named, arguments.ranker = arguments.ranker is not None, arguments.ranker or "relieff"
    ranker = _ranker(arguments)
    if not is_named:  # the selector knows where its default does not serve
        ranker["ranker"] = None
    if arguments.ranker == "fcbf":
        selector = ranker["ranker"].set_params(threshold=arguments.threshold)
    else:
        selector = SelectAboveThreshold(threshold=arguments.threshold, **ranker)
    return _fitted(selector, data, arguments, f", by a threshold of {arguments.threshold:g}")


def _by_subset(data: Input, arguments: Namespace) -> Kept:
    return _fitted(
        _ranker(arguments)["ranker"], data, arguments, f", the set of {arguments.ranker}"
    )


def _by_curve(data: Input, arguments: Namespace) -> Kept:
    """A model's curves choose the number, the ranker or both."""
    model = arguments.model or default_model(data.target_type, data.weights is not None)
    is_fixed = arguments.n_features != "auto"
    selector = SelectByCurve(
        model,
        **_ranker(arguments),
        max_features=arguments.n_features if is_fixed else arguments.max_features,
        cv=None if arguments.cv == "loo" else arguments.cv or N_FOLDS,
        time=settings.time(arguments, data),
        **settings.given(arguments, "scoring", "prefixes"),
        **settings.about(data) | settings.running(arguments),
    ).fit(data.with_time(), data.y, groups=data.groups, sample_weight=data.weights)
    count = int(selector.curve_.k[-1]) if is_fixed else selector.n_features_
    metric = Scale.of(selector.curve_.scoring)
    if arguments.ranker == "auto":
        areas = (
            f"{name} {short(metric.sign * each.aurc())}" for name, each in selector.curves_.items()
        )
        console.tell(f"Chose the ranker {selector.ranker_}, by AURC: {', '.join(areas)}")
    _tell_score(selector, count, data, selector.cv)
    how = f", the fewest within a standard error of {model}'s best {metric.name}"
    return selector.get_ranking(), count, selector.ranker_, "" if is_fixed else how


def _fewest(data: Input, arguments: Namespace) -> Kept:
    if arguments.prefixes or arguments.cv == "loo":
        raise ValueError(
            "--prefixes and --cv loo are for --n-features auto. By default, select chooses its own "
            "values of k, on repeated folds."
        )
    model: ModelName = arguments.model or "blend"
    selector = SelectFewest(
        model,
        **_ranker(arguments),
        time=settings.time(arguments, data),
        **settings.given(arguments, "tolerance", "max_drop", "max_features", "scoring", "cv"),
        **settings.given(arguments, "budget") | settings.grouped(data, with_prices=True),
        **settings.about(data) | settings.running(arguments),
    )
    selector.fit(data.with_time(), data.y, groups=data.groups, sample_weight=data.weights)
    _tell_score(selector, selector.n_features_, data, arguments.cv or N_FOLDS)
    how = f", chosen by {model}'s {Scale.of(selector.curve_.scoring).name}"
    if data.prices is not None:
        how += f", at a price of {money(selector.price_)}"
    return selector.get_ranking(), len(selector.kept_groups_), selector.ranker_, how


def _tell_score(selector: Any, count: int, data: Input, cv: Any) -> None:
    """The written list's own score, or if that is lower, the curve's.

    The curve is that of each fold's own list, which may be a better one. But the written list was
    chosen from all rows, so on few of them its own score is too high.
    """
    curve, X = selector.curve_, data.with_time()
    is_our_metric = selector.scoring is None and curve.scoring == "roc_auc_ovr"
    scorer = AURCScorer(
        selector.estimator,
        cv=cv,
        time=selector.time,
        scoring=roc_auc_ovr if is_our_metric else curve.scoring,
        prefixes=[count],
        target_type=data.target_type,
        n_jobs=selector.n_jobs,
        random_state=selector.random_state,
    )
    with muted():
        kept = selector.get_ranking().order[:count].tolist()
        own = scorer.curve(kept, X, data.y, groups=data.groups, sample_weight=data.weights)
    # A set that was chosen by price is no point of the curve, whose top then serves as the bound.
    k = curve.kept_k if data.sources else count
    at = curve.scores.argmax() if k is None else curve.k.tolist().index(k)
    score, error = min((own.scores[0], own.std_errors[0]), (curve.scores[at], curve.std_errors[at]))
    metric = Scale.of(curve.scoring)
    digits = Digits.of(score, error, metric)
    reached, whole = digits.with_error(metric.sign * score, error), ""
    if curve.all_columns_score is not None:
        whole = f", and {digits(metric.sign * curve.all_columns_score)} with all"
    console.tell(
        f"{selector.estimator} scores {reached} with {counted(count, 'feature')}{whole} "
        f"({metric.label}; {curve.folds}; the best of several tries)"
    )
