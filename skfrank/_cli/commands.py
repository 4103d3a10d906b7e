"""rank, compare and select."""

import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

from skfrank._base import atomic_write, import_optional
from skfrank._cli import console, results
from skfrank._cli.inputs import Input, load, locate
from skfrank._display.scales import Scale
from skfrank._io.write import write_table, writer_for
from skfrank._models.names import default_model
from skfrank._ranking import Ranking, rank_features
from skfrank._selection import SelectBestN, SelectByCurve
from skfrank._studies import Comparison, compare_rankings
from skfrank._studies.compare import PAPER_RANKERS

_PICTURES = (".png", ".pdf", ".svg", ".jpg", ".jpeg", ".eps", ".tif", ".tiff", ".webp")


def _running(arguments: Namespace) -> dict[str, Any]:
    return {"n_jobs": arguments.jobs, "random_state": arguments.seed}


def _judging(arguments: Namespace) -> dict[str, Any]:
    return {"cv": arguments.cv, "scoring": arguments.scoring, "prefixes": arguments.prefixes}


def _about(data: Input) -> dict[str, Any]:
    return {"target_type": data.target_type, "always_keep": data.always_keep}


def _rank(data: Input, ranker: str, arguments: Namespace) -> Ranking:
    return rank_features(
        data.X, data.y, ranker, sample_weight=data.weights, **_about(data), **_running(arguments)
    )


def _destination(flag: str, given: str, arguments: Namespace) -> Path:
    """Where to write. What would fail at the end fails now, before any work is done."""
    path = Path(given).expanduser()
    for source in map(locate, arguments.files):
        if path.exists() and source.exists() and path.samefile(source):
            raise ValueError(f"{flag} {given} would overwrite the input. Give another name.")
    folder = path.resolve().parent
    if not folder.is_dir():
        raise ValueError(f"{flag} {given}: its folder does not exist. Create it first.")
    if path.exists() and not path.is_file():
        raise ValueError(f"{flag} {given} is not a file. Give a file name.")
    if not os.access(folder, os.W_OK):
        raise ValueError(f"{flag} {given}: its folder cannot be written to. Choose another.")
    return path


def rank(arguments: Namespace) -> None:
    (data,) = load(arguments).values()
    ranking = _rank(data, arguments.ranker, arguments)
    results.print_ranking(ranking, len(ranking), arguments.ranker, arguments.format)


def compare(arguments: Namespace) -> None:
    plot, output = (
        None if given is None else _destination(flag, given, arguments)
        for flag, given in (("--plot", arguments.plot), ("--output", arguments.output))
    )
    if output and output.suffix.lower() != ".json":
        raise ValueError("--output is JSON, so end its name with .json. For CSV, use --format csv.")
    if plot:
        if plot.suffix.lower() not in _PICTURES:
            raise ValueError(f"End the name for --plot with one of {', '.join(_PICTURES)}.")
        import_optional("matplotlib", "plot", "--plot").use("agg")
    inputs = load(arguments)
    study = compare_rankings(
        {name: (data.X, data.y) for name, data in inputs.items()},
        arguments.rankers or PAPER_RANKERS,
        arguments.models,
        rerank=arguments.rerank,
        groups={name: data.groups for name, data in inputs.items()},
        sample_weight={name: data.weights for name, data in inputs.items()},
        always_keep={name: data.always_keep for name, data in inputs.items()},
        target_type={name: data.target_type for name, data in inputs.items()},
        baselines=arguments.baselines,
        progress=sys.stderr.isatty(),
        **_judging(arguments),
        **_running(arguments),
    )
    try:
        _show(study, inputs, arguments)
    finally:  # the files are wanted even if nobody reads the table to its end
        if output:
            study.to_json(output)
            console.tell(f"Wrote {arguments.output}")
        if plot:
            _save_plot(study, plot)
            console.tell(f"Wrote {arguments.plot}")


def _show(study: Comparison, inputs: dict[str, Input], arguments: Namespace) -> None:
    orders: dict[str, dict[str, list[str]]] = {name: {} for name in inputs}
    for name, data in inputs.items():
        for ranker in [] if arguments.format == "csv" else study.rankers:
            ranking = study.curves[name, study.estimators[0], ranker].ranking
            orders[name][ranker] = (ranking or _rank(data, ranker, arguments)).names
    folds = "leave-one-out" if arguments.cv is None else f"{arguments.cv} folds"
    if arguments.groups is not None:
        folds += " by group"
    if arguments.weights is not None:
        folds += ", weighted"
    try:
        results.print_comparison(study, orders, folds, arguments.baselines, arguments.format)
        sys.stdout.flush()
    finally:
        if any(curve.optimistic for curve in study.curves.values()):
            console.note(
                "These scores are optimistic: each ranking has seen the rows that judge it. "
                "--rerank gives honest ones."
            )


def _save_plot(study: Comparison, path: Path) -> None:
    from matplotlib import pyplot

    figure = np.ravel(study.plot())[0].figure
    try:
        with atomic_write(path) as scratch:
            figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=120)
    finally:
        pyplot.close(figure)


def select(arguments: Namespace) -> None:
    output = _destination("--output", arguments.output, arguments)
    writer_for(output)
    (data,) = load(arguments).values()
    settings = _about(data) | _running(arguments)
    selector: Any
    if arguments.n_features == "auto":
        model = arguments.model or default_model(data.target_type, data.weights is not None)
        selector = SelectByCurve(model, arguments.ranker, **_judging(arguments), **settings)
        selector.fit(data.X, data.y, groups=data.groups, sample_weight=data.weights)
        metric = Scale.of(selector.curve_.scoring).name
        why = f", the fewest within a standard error of {model}'s best {metric}"
    else:
        selector = SelectBestN(arguments.ranker, arguments.n_features, **settings)
        selector.fit(data.X, data.y, sample_weight=data.weights)
        why = ""
    kept = {name: data.features[name] for name in selector.get_feature_names_out()}
    write_table(kept | {data.y.name: data.target}, output)
    console.tell(
        f"Wrote {arguments.output}: the {data.target_word} and {len(kept):,} of "
        f"{len(data.features):,} features{why}"
    )
    console.note(
        "These features were chosen with the target of all rows, so cross-validating on the new "
        "file gives optimistic scores. Test on other rows."
    )
    results.print_ranking(selector.get_ranking(), len(kept), arguments.ranker, arguments.format)
