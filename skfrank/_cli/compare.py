"""`skfrank compare`: the curves of several rankers, models and tables."""

import sys
from argparse import Namespace
from typing import Any

from skfrank._base import muted
from skfrank._cli import console, outputs, settings
from skfrank._cli.compared import print_comparison
from skfrank._cli.inputs import Input, load
from skfrank._cli.rank import rank_input
from skfrank._cli.rankers import find_ranker, options_by_ranker
from skfrank._folds.dealing import N_PARTS
from skfrank._models.names import default_models
from skfrank._studies import Comparison, compare_rankings
from skfrank._studies.compare import PAPER_RANKERS

FEW_ROWS = 300


def compare(arguments: Namespace) -> None:
    plot, output = outputs.plot_destination(arguments), None
    if arguments.output is not None:
        output = outputs.destination("--output", arguments.output, arguments)
        if output.suffix.lower() != ".json":
            raise ValueError(
                "--output is JSON, so end its name with .json. For CSV, use --format csv."
            )
    names = arguments.rankers or [
        name for name in PAPER_RANKERS if name != "soap" or arguments.weights is None
    ]
    rankers = {
        name: find_ranker(name, options)
        for name, options in options_by_ranker(names, arguments).items()
    }
    inputs, prefixes = load(arguments), arguments.prefixes
    widest = max(len(data.features) for data in inputs.values())
    if arguments.max_k and not prefixes:
        prefixes = range(1, min(arguments.max_k, widest) + 1)
    elif not arguments.paper:  # which is every k, up to 30 columns
        prefixes = "log"
    study = compare_rankings(
        {name: (data.with_time(), data.y) for name, data in inputs.items()},
        rankers,
        arguments.models,
        rerank=False if arguments.paper else arguments.rerank or "auto",
        cv={name: _folds(data, arguments) for name, data in inputs.items()},
        time={name: settings.time(arguments, data) for name, data in inputs.items()},
        scoring=arguments.scoring,
        prefixes=prefixes,
        groups={name: data.groups for name, data in inputs.items()},
        sample_weight={name: data.weights for name, data in inputs.items()},
        always_keep={name: data.always_keep for name, data in inputs.items()},
        target_type={name: data.target_type for name, data in inputs.items()},
        baselines=arguments.baselines,
        progress=sys.stderr.isatty(),
        **settings.running(arguments),
    )
    for curve in study.curves.values():
        curve.max_k = arguments.max_k
    try:
        _show(study, inputs, rankers, arguments)
    finally:  # the files are wanted even if nobody reads the table to its end
        if output:
            study.to_json(output)
            console.tell(f"Wrote {arguments.output}")
        if plot:
            outputs.save_plot(study.plot(), plot, arguments)


def _folds(data: Input, arguments: Namespace) -> int | None:
    """Leave-one-out is None. Only the paper's models do that without a fit for every row."""
    if arguments.cv is not None:
        return None if arguments.cv == "loo" else int(arguments.cv)
    if data.target_type == "survival":  # the library then deals folds that each have an event
        return None
    is_weighted = data.weights is not None
    models = arguments.models or default_models(data.target_type, is_weighted)
    is_quick = len(data.y) <= FEW_ROWS or (set(models) <= {"c45", "nb", "nn"} and not is_weighted)
    return None if is_quick or arguments.paper or data.time is not None else N_PARTS


def _show(
    study: Comparison, inputs: dict[str, Input], rankers: dict[str, Any], arguments: Namespace
) -> None:
    orders: dict[str, dict[str, list[str]]] = {name: {} for name in inputs}
    for name, data in inputs.items():
        for ranker in [] if arguments.format in ("csv", "latex") else study.rankers:
            ranking = study.curves[name, study.estimators[0], ranker].ranking
            with muted():  # the study has given its warnings
                ranking = ranking or rank_input(data, rankers[ranker], arguments)
            orders[name][ranker] = ranking.names
    try:
        print_comparison(study, orders, arguments)
        sys.stdout.flush()
    finally:
        if any(curve.optimistic for curve in study.curves.values()):
            console.note(
                "These scores are optimistic: each ranking has seen the rows that judge it. "
                "Without --paper, they are honest."
            )
