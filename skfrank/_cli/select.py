"""select: choose the features, and write them."""

from argparse import Namespace
from dataclasses import replace

from skfrank._base import counted, listing
from skfrank._cli import console, outputs, results, settings
from skfrank._cli.inputs import Input, load
from skfrank._display.plots import short
from skfrank._display.scales import Scale
from skfrank._io.write import write_table, writer_for
from skfrank._models.names import default_model
from skfrank._ranking import Ranking
from skfrank._selection import SelectBestN, SelectByCurve
from skfrank._table import encode_table
from skfrank._table.suspects import likely_identifiers


def select(arguments: Namespace) -> None:
    output = outputs.destination("--output", arguments.output, arguments)
    writer_for(output)
    (data,) = load(arguments).values()
    count, n_features = arguments.n_features, len(data.features)
    if count == "auto" or count < n_features:  # otherwise every feature was asked for
        data = _without_identifiers(data)
    by_curve = "auto" in (count, arguments.ranker)
    ranking, count, ranker, how = (_by_curve if by_curve else _by_count)(data, arguments)
    best = set(ranking.top(count))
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
    results.print_ranking(ranking, count, ranker, arguments.format)


def _without_identifiers(data: Input) -> Input:
    table = encode_table(data.X, warn_of_names=False)
    names = [
        name for name in table.names[likely_identifiers(table)] if name not in data.always_keep
    ]
    if len(names) == table.n_columns:
        raise ValueError(
            f"Every feature is likely an identifier ({listing(names)}), so there is nothing to "
            "select. If one is meant, name it in --keep."
        )
    if names:
        console.note(
            f"Left out, as likely identifiers: {listing(names, 10)}. --keep brings one back."
        )
    return replace(data, X=data.X.drop(columns=names))


def _by_count(data: Input, arguments: Namespace) -> tuple[Ranking, int, str, str]:
    """The ranking, how many to keep, the ranker's name, and the end of the sentence on them."""
    options = settings.about(data) | settings.running(arguments)
    selector = SelectBestN(settings.find_ranker(arguments.ranker), arguments.n_features, **options)
    selector.fit(data.X, data.y, sample_weight=data.weights)
    return selector.get_ranking(), selector.n_features_, arguments.ranker, ""


def _by_curve(data: Input, arguments: Namespace) -> tuple[Ranking, int, str, str]:
    """The same, where a model's curves choose the number, the ranker or both."""
    model = arguments.model or default_model(data.target_type, data.weights is not None)
    is_fixed = arguments.n_features != "auto"
    options = (
        settings.about(data)
        | settings.running(arguments)
        | settings.judging(arguments, data.target_type)
    )
    options["max_features"] = arguments.n_features if is_fixed else arguments.max_features
    selector = SelectByCurve(model, settings.find_ranker(arguments.ranker), **options)
    selector.fit(data.X, data.y, groups=data.groups, sample_weight=data.weights)
    curve, scale = selector.curve_, Scale.of(selector.curve_.scoring)
    count = int(curve.k[-1]) if is_fixed else selector.n_features_
    at = curve.k.tolist().index(count)
    if arguments.ranker == "auto":
        areas = (
            f"{name} {short(scale.sign * each.aurc())}" for name, each in selector.curves_.items()
        )
        console.tell(f"Chose the ranker {selector.ranker_}, by AURC: {', '.join(areas)}")
    reached = f"{short(scale.sign * curve.scores[at])} ± {short(curve.std_errors[at])}"
    whole = (
        ""
        if curve.all_columns_score is None
        else f", and {short(scale.sign * curve.all_columns_score)} with all {data.X.shape[1]:,}"
    )
    terms = [scale.label, *settings.describe_folds(arguments), "the best of several tries"]
    console.tell(
        f"{model} scores {reached} with {counted(count, 'feature')}{whole} ({', '.join(terms)})"
    )
    how = "" if is_fixed else f", the fewest within a standard error of {model}'s best {scale.name}"
    return selector.get_ranking(), count, selector.ranker_, how
