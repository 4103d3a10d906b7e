"""select: choose the features, and write them."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from skfrank._base import counted, listing
from skfrank._base.types import ModelName
from skfrank._cli import console, outputs, results, settings
from skfrank._cli.inputs import Input, load
from skfrank._cli.rankers import SUBSET_SELECTORS, with_options
from skfrank._display.plots import short
from skfrank._display.scales import Digits, Scale
from skfrank._engine.problem import identifiers_of
from skfrank._io.write import write_table, writer_for
from skfrank._models.names import default_model
from skfrank._ranking import Ranking
from skfrank._scores.request import WHOLE_RANKING
from skfrank._selection import (
    SelectAboveThreshold,
    SelectBestN,
    SelectByCurve,
    SelectByFDR,
    SelectFewest,
)
from skfrank._table import encode_table

# The ranking, how many to keep, the ranker's name, and the end of the sentence on them.
Kept = tuple[Ranking, int, str, str]


def select(arguments: Namespace) -> None:
    output = outputs.destination("--output", arguments.output, arguments)
    writer_for(output)
    is_plain = not settings.given(arguments, "ranker", "n_features", "fdr", "threshold")
    choose = _way_of_choosing(arguments)
    (data,) = load(arguments).values()
    count, n_features = arguments.n_features, len(data.features)
    if not isinstance(count, int) or count < n_features:  # otherwise every feature was asked for
        data = _without_identifiers(data)
    ranking, count, ranker, how = choose(data, arguments)
    best = set(ranking.names[:count])
    kept = {name: values for name, values in data.features.items() if name in best}
    write_table(kept | {data.y.name: data.target}, output, data.target_type == "classes")
    console.tell(
        f"Wrote {arguments.output}: the {data.target_word} and {len(kept):,} of "
        f"{n_features:,} features{how}"
    )
    console.note(
        "These features were chosen with the target of all rows, so cross-validating on the new "
        "file gives optimistic scores. Test on other rows."
    )
    if is_plain:
        console.note("--n-features fewest gives a steadier list, and usually a better one.")
    results.print_ranking(ranking, count, ranker, arguments.format)


def _way_of_choosing(arguments: Namespace) -> Callable[[Input, Namespace], Kept]:
    """It also fills in the default of --ranker, and of --n-features."""
    count, has_fdr = arguments.n_features, arguments.fdr is not None
    if count != "fewest" and settings.given(arguments, "tolerance", "max_drop"):
        raise ValueError("--tolerance and --max-drop are for --n-features fewest. Add that.")
    if arguments.adjust_for and not has_fdr:
        raise ValueError("--adjust-for is for a test. Add --fdr 0.05, or use --keep.")
    default = "auto" if count == "fewest" else "f_test" if has_fdr else "relieff"
    arguments.ranker = arguments.ranker or default
    if has_fdr or arguments.threshold is not None:
        if arguments.ranker == "auto":
            raise ValueError("--fdr and --threshold need one ranker. Name it with --ranker.")
        return _by_fdr if has_fdr else _by_threshold
    if count is None and arguments.ranker in SUBSET_SELECTORS:
        return _by_subset
    arguments.n_features = count or "auto"
    if count == "fewest":
        return _fewest
    return _by_curve if "auto" in (arguments.n_features, arguments.ranker) else _by_count


def _ranker(arguments: Namespace) -> dict[str, Any]:
    ranker, params = with_options(arguments.ranker, dict(arguments.ranker_option))
    return {"ranker": ranker, "ranker_params": params or None}


def _fitted(selector: Any, data: Input, arguments: Namespace, how: str) -> Kept:
    """For a selector that needs no model."""
    options = settings.about(data) | settings.running(arguments)
    selector.set_params(**{name: options[name] for name in options if hasattr(selector, name)})
    selector.fit(data.X, data.y, groups=data.groups, sample_weight=data.weights)
    return selector.get_ranking(), selector.n_features_, arguments.ranker, how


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
        alpha=arguments.fdr, adjust_for=data.covariates or None, **_ranker(arguments)
    )
    how = f", at a false discovery rate of {arguments.fdr:g}"
    if data.covariates:
        how += f", adjusted for {listing(data.covariates)}"
    return _fitted(selector, data, arguments, f"{how}. Their p- and q-values are upper bounds.")


def _by_threshold(data: Input, arguments: Namespace) -> Kept:
    ranker = _ranker(arguments)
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
        **settings.judging(arguments) | settings.about(data) | settings.running(arguments),
        cv=settings.folds(arguments, data),
    ).fit(data.X, data.y, groups=data.groups, sample_weight=data.weights)
    count = int(selector.curve_.k[-1]) if is_fixed else selector.n_features_
    metric = Scale.of(selector.curve_.scoring)
    if arguments.ranker == "auto":
        areas = (
            f"{name} {short(metric.sign * each.aurc())}" for name, each in selector.curves_.items()
        )
        console.tell(f"Chose the ranker {selector.ranker_}, by AURC: {', '.join(areas)}")
    _tell_score(selector, count, data, settings.describe_folds(arguments))
    how = f", the fewest within a standard error of {model}'s best {metric.name}"
    return selector.get_ranking(), count, selector.ranker_, "" if is_fixed else how


def _fewest(data: Input, arguments: Namespace) -> Kept:
    if settings.judging(arguments)["prefixes"] or arguments.cv is None:
        raise ValueError(
            "--n-features fewest chooses its own values of k, on shuffled folds. Leave out "
            "--prefixes and --cv loo."
        )
    X, time = data.with_time()
    model: ModelName = arguments.model or "blend"
    selector = SelectFewest(
        model,
        **_ranker(arguments),
        time=time,
        **settings.given(arguments, "tolerance", "max_drop", "max_features", "scoring", "cv"),
        **settings.about(data) | settings.running(arguments),
    )
    selector.fit(X, data.y, groups=data.groups, sample_weight=data.weights)
    arguments.shuffle = time is None
    _tell_score(selector, selector.n_features_, data, settings.describe_folds(arguments))
    how = f", chosen by {model}'s {Scale.of(selector.curve_.scoring).name}"
    return selector.get_ranking(), selector.n_features_, selector.ranker_, how


def _tell_score(selector: Any, count: int, data: Input, folds: list[str]) -> None:
    curve = selector.curve_
    metric, at = Scale.of(curve.scoring), curve.k.tolist().index(count)
    digits = Digits.of(curve.scores[at], curve.std_errors[at], metric)
    reached = digits.with_error(metric.sign * curve.scores[at], curve.std_errors[at])
    whole = ""
    if curve.all_columns_score is not None:
        whole = (
            f", and {digits(metric.sign * curve.all_columns_score)} with all {data.X.shape[1]:,}"
        )
    terms = ", ".join([metric.label, *folds, "the best of several tries"])
    console.tell(
        f"{selector.estimator} scores {reached} with {counted(count, 'feature')}{whole} ({terms})"
    )
