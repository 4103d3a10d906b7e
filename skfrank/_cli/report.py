"""report: write the page, and print its answer."""

from argparse import Namespace
from pathlib import Path
from textwrap import fill

from skfrank._cli import console, outputs, results, settings
from skfrank._cli.inputs import Input, load, locate
from skfrank._cli.rankers import SUBSET_SELECTORS, find_ranker
from skfrank._cli.reading_flags import READER_OPTIONS
from skfrank._display import page
from skfrank._studies.report import Report, feature_report, wording
from skfrank._studies.report.result import lines_of, summary_of, write_page


def report(arguments: Namespace) -> None:
    output = outputs.destination("--output", arguments.output, arguments)
    if output.suffix.lower() not in (".html", ".htm"):
        raise ValueError(
            "--output is a page, so end its name with .html. For the figures, use --format json."
        )
    page.check_installed()
    (data,) = load(arguments).values()
    ranker = find_ranker(arguments.ranker, dict(arguments.ranker_option))
    found = feature_report(
        data.with_time(),
        data.y,
        arguments.model,
        ranker=ranker,
        scoring=arguments.scoring,
        cv=arguments.cv,
        max_features=arguments.max_features,
        time=settings.time(arguments, data),
        groups=data.groups,
        sample_weight=data.weights,
        **settings.given(arguments, "tolerance", "max_drop", "budget"),
        **settings.grouped(data, with_prices=True),
        **settings.about(data),
        **settings.running(arguments),
    )
    write_page(found, output, Path(arguments.files[0]).name, _reading_code(data, arguments))
    console.tell(f"Wrote {arguments.output}")
    _print(found, arguments.format)


def _print(found: Report, form: str) -> None:
    columns, summary = found.columns.reset_index().to_dict("records"), summary_of(found)
    if form == "table":
        for line in lines_of(found):
            print(fill(console.printable(line), 100, subsequent_indent="  "))
    elif form == "csv":
        results.print_records(columns, form)
    else:
        results.print_json(
            {
                "answer": wording.answer(summary),
                "kept": found.kept,
                "kept_groups": found.model["selector"].kept_groups_,
                "price": found.model["selector"].price_,
                "model": summary.model_name,
                "ranker": summary.ranker,
                "scoring": summary.scoring,
                "score": found.score,
                "std_error": found.std_error,
                "interval": list(found.interval),
                "all_columns_score": found.all_columns_score,
                "chance_score": found.chance_score,
                "beats_chance": wording.beats_chance(summary),
                "verdict": summary.verdict,
                "folds": summary.settings["folds"],
                "boosting_score": summary.second_kept[0],
                "boosting_all_columns_score": summary.second_all[0],
                "columns": columns,
            }
        )


def _reading_code(data: Input, arguments: Namespace) -> list[str]:
    """The lines of Python that give the same X and y."""
    (file,), given = arguments.files, vars(arguments)
    if locate(file) != Path(file).expanduser():  # a sample, whose own class may be a feature here
        lines = [f"from skfrank.datasets import load_{file}", "", f"X, y = load_{file}()"]
        if arguments.target is not None or data.ignored:
            lines += ["X = X.join(y)", f"y = X.pop({data.targets[-1]!r})"]
        if features := [name for name in data.categorical if name in data.features]:
            lines.append(f"X = X.astype(dict.fromkeys({features!r}, 'category'))")
    else:
        options = "".join(f", {name}={given[name]!r}" for name in READER_OPTIONS if name in given)
        grouping = [name for role, name in data.roles.items() if role == "groups"]
        if as_written := list(dict.fromkeys([*data.categorical, *grouping])):
            options += f", categorical={as_written!r}"
        call = f"read_table({file!r}, target={data.targets[-1]!r}{options})"
        lines = ["from skfrank.datasets import read_table", "", f"X, y = {call}"]
    if data.target_type == "survival":
        lines.append(f"y = y.to_frame().join(X.pop({data.targets[0]!r}))")
    if data.n_unlabelled:
        lines.append("X, y = X[y.notna()], y.dropna()")
    lines += [f"{role} = X[{name!r}]" for role, name in data.roles.items()]
    if dropped := list(dict.fromkeys([*data.ignored, *data.roles.values()])):
        lines.append(f"X = X.drop(columns={dropped!r}, errors='ignore')")
    if ":" in arguments.ranker:
        module, _, name = arguments.ranker.partition(":")
        lines.insert(1, f"from {module} import {name} as ranker")
    params = dict(arguments.ranker_option)
    if arguments.ranker in SUBSET_SELECTORS:
        kind = SUBSET_SELECTORS[arguments.ranker]
        lines += [f"from skfrank import {kind}", f"ranker = {kind}(**{params!r})"]
    elif params:
        inner = "ranker" if ":" in arguments.ranker else repr(arguments.ranker)
        lines += [
            "from skfrank import SelectBestN",
            f"ranker = SelectBestN({inner}, 1.0, ranker_params={params!r})",
        ]
    return [*lines, ""]
