"""What can be typed."""

import argparse
import math
from collections.abc import Callable
from typing import Any, NoReturn, get_args

from skfrank._base import __version__
from skfrank._base.types import ScoreName
from skfrank._cli import console
from skfrank._cli.reading_flags import FORMATS, READER_OPTIONS, add_reading_flags
from skfrank._cli.values import name_and_value, number_where, one_of, several_of, whole_number
from skfrank._models.names import MODEL_RANKERS, MODELS

SUBSET_NAMES = ["cfs", "fcbf"]
RANKER_NAMES = [*get_args(ScoreName), *MODEL_RANKERS, *SUBSET_NAMES]
SAMPLES = ("glass2", "voting", "credit")
# The library's parameters whose flags have other names.
_PARAMETERS = {
    "jobs": "n_jobs",
    "seed": "random_state",
    "keep": "always_keep",
    "weights": "sample_weight",
    "categorical": "categorical_features",
    "model": "estimator",
    "fdr": "alpha",
}
_POSITIVE = whole_number("a number above 0", lambda n: n > 0)
_FILE = f"a {FORMATS} file, or a sample: {', '.join(SAMPLES)}"
_SELECTS_BY = "auto for fewest, f_test for --fdr, relieff for --threshold, otherwise forward"
_EXAMPLES = """examples:
  skfrank report credit --output report.html
  skfrank rank voting
  skfrank compare glass2 --plot curves.png
  skfrank select patients.csv --target outcome --output kept.csv

`skfrank COMMAND --help` lists a command's options."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)  # a later flag must not break a script

    def error(self, message: str) -> NoReturn:
        console.error(f"{message.removeprefix('argument ').rstrip('.')} (see `{self.prog} --help`)")
        self.exit(2)


def _add_common(parser: argparse.ArgumentParser, command: str) -> None:
    add = parser.add_argument_group("columns").add_argument
    columns: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "COLUMN"}
    add(
        "--target",
        metavar="COLUMN",
        help="what to predict (default: as declared, or the last column)",
    )
    add(
        "--target-type",
        choices=["auto", "classes", "numeric"],
        default="auto",
        help="needed where whole numbers could be either (default: auto)",
    )
    add("--event", metavar="COLUMN", help="1 where an event happened; the target is the time to it")
    add("--weights", metavar="COLUMN", help="how much each row counts")
    add("--keep", **columns, help="features that rank first, and are never dropped")
    add("--categorical", **columns, help="numbers or dates that are really categories")
    add("--ignore", **columns, help="columns to leave out, such as identifiers")
    if command != "compare":
        add(
            "--column-groups",
            metavar="FILE",
            help="a table of column, group and, if wanted, price; a group stays or goes whole",
        )

    add = parser.add_argument_group("running").add_argument
    formats = ["table", "csv", "json", *(["latex"] if command == "compare" else [])]
    add("--format", choices=formats, default="table", help="of standard output")
    add(
        "--ranker-option",
        type=name_and_value,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="such as n_neighbors=20; give the flag once for each",
    )
    jobs = whole_number("a number of cores, or -1 for all", bool)
    add("--jobs", type=jobs, metavar="N", help="cores to use; -1 for all (default: 1)")
    seed = whole_number("a whole number from 0 to 4294967295", lambda n: 0 <= n < 2**32)
    add("--seed", type=seed, default=0, metavar="N", help="for whatever is random (default: 0)")

    add_reading_flags(parser)


def _add_ranker(
    parser: argparse.ArgumentParser, names: list[str], default: str | None, about: str = ""
) -> None:
    parser.add_argument(
        "--ranker",
        type=one_of(names, or_function=True),
        default=default,
        metavar="NAME",
        help=f"{', '.join(names)}, or module:function (default: {default or about})",
    )


def _add_fold_columns(add: Callable[..., Any]) -> None:
    add("--groups", metavar="COLUMN", help="keep rows with the same value here in one fold")
    add("--time", metavar="COLUMN", help="train on earlier rows, and test on later ones")
    add("--shuffle", action="store_true", help="shuffle the rows, even if they follow each other")


def _add_allowance(add: Callable[..., Any]) -> None:
    add(
        "--tolerance",
        type=number_where("a share from 0 to under 1, such as 0.02", lambda share: 0 <= share < 1),
        metavar="SHARE",
        help="of the lead over chance, that a shorter list may give up (default: 0.02)",
    )
    add(
        "--max-drop",
        type=number_where("a number of 0 or more", lambda drop: 0 <= drop < math.inf),
        metavar="DROP",
        help="the same in the metric's own units",
    )
    add(
        "--budget",
        type=number_where("a number of 0 or more", lambda budget: 0 <= budget < math.inf),
        metavar="PRICE",
        help="the most to pay, by the prices in --column-groups",
    )


def _add_judging(add: Callable[..., Any], cv: str, scoring: str) -> None:
    add(
        "--cv",
        type=whole_number("loo or a number of folds, at least 2", lambda n: n > 1, {"loo": "loo"}),
        metavar="loo|N",
        help=f"leave-one-out, or N shuffled folds (default: {cv})",
    )
    add(
        "--scoring",
        metavar="NAME",
        help=f"one of scikit-learn's, such as roc_auc (default: {scoring})",
    )
    _add_fold_columns(add)
    add("--prefixes", choices=["log"], help="try about 30 numbers of features, and not every one")


def _add_compare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help=_FILE)
    add(
        "--rankers",
        nargs="+",
        action=several_of(one_of(RANKER_NAMES, or_function=True)),
        metavar="NAME",
        help=f"of {', '.join(RANKER_NAMES)}, or module:function "
        "(default: chi_squared info_gain relieff soap)",
    )
    add(
        "--models",
        "--classifiers",
        nargs="+",
        action=several_of(one_of(MODELS)),
        metavar="NAME",
        help=f"of {', '.join(MODELS)} (default: c45 nb nn, or ridge nn for numbers)",
    )
    add_protocol = parser.add_mutually_exclusive_group().add_argument
    add_protocol("--paper", action="store_true", help="rank once on all rows, which is optimistic")
    add_protocol("--rerank", action="store_true", help="rank for every row that is left out")
    _add_judging(
        add, cv="loo, or 10 where that would be slow", scoring="accuracy, or r2 for numbers"
    )
    add("--max-k", type=_POSITIVE, metavar="K", help="take the area over k = 1 to K only")
    add("--baselines", action="store_true", help="also score random rankings and all features")
    add("--plot", metavar="OUT.png", help="draw the curves; also .pdf or .svg")
    add("--output", metavar="OUT.json", help="save the curves, for Comparison.from_json")


def _add_select(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs=1, metavar="FILE", help=_FILE)
    add(
        "--output",
        required=True,
        metavar="OUT",
        help="ending in .csv, .tsv, .arff, .tab, .xlsx or .parquet",
    )
    _add_ranker(parser, ["auto", *RANKER_NAMES], None, _SELECTS_BY)
    rules = {"auto": "auto", "fewest": "fewest"}
    add_rule = parser.add_mutually_exclusive_group().add_argument
    add_rule(
        "--n-features",
        type=whole_number("auto or fewest, or a number above 0", lambda n: n > 0, rules),
        metavar="K|fewest|auto",
        help="fewest is a steady list that holds the score. auto is the fewest within a standard "
        "error of the best (default: fewest)",
    )
    add_rule(
        "--fdr",
        type=number_where("a rate above 0 and under 1, such as 0.05", lambda rate: 0 < rate < 1),
        metavar="ALPHA",
        help="keep every feature that beats chance, at this false discovery rate",
    )
    add_rule(
        "--threshold",
        type=number_where("a number", math.isfinite),
        metavar="SCORE",
        help="keep every feature that scores at least this",
    )
    add(
        "--adjust-for",
        nargs="+",
        action="extend",
        default=[],
        metavar="COLUMN",
        help="for --fdr: covariates such as age or batch, which are kept and not tested",
    )
    _add_allowance(parser.add_argument_group("for --n-features fewest").add_argument)
    add = parser.add_argument_group("wherever a model chooses: fewest or auto").add_argument
    add(
        "--model",
        "--classifier",
        type=one_of(MODELS),
        metavar="NAME",
        help=f"{', '.join(MODELS)} (default: blend; for auto, nn or ridge)",
    )
    add(
        "--max-features",
        type=_POSITIVE,
        metavar="K",
        help="the most to keep (default: all, or 100 with --ranker auto)",
    )
    _add_judging(add, cv="5", scoring="as in report; for auto, accuracy or r2")


def _add_report(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs=1, metavar="FILE", help=_FILE)
    add("--output", required=True, metavar="OUT.html", help="the page")
    _add_ranker(parser, ["auto", *RANKER_NAMES], default="auto")
    models = f"{', '.join(MODELS)} (default: blend)"
    add("--model", type=one_of(MODELS), default="blend", metavar="NAME", help=models)
    add(
        "--scoring",
        metavar="NAME",
        help="one of scikit-learn's (default: roc_auc, roc_auc_ovr or r2)",
    )
    add("--max-features", type=_POSITIVE, metavar="K", help="the most to keep (default: all)")
    folds = whole_number("a number of folds, at least 2", lambda n: n > 1)
    _add_allowance(add)
    add("--cv", type=folds, default=5, metavar="N", help="shuffled folds (default: 5)")
    _add_fold_columns(add)


def _add_rank(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs=1, metavar="FILE", help=_FILE)
    _add_ranker(parser, RANKER_NAMES, "forward")
    parser.add_argument("--plot", metavar="OUT.png", help="draw the best 30; also .pdf or .svg")


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="skfrank",
        description="Rank a table's features, compare rankings, and keep the best features.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"skfrank {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, title="commands")
    for name, usage, about, add_own in (
        ("report", "FILE --output OUT.html", "a page on what to keep, and why", _add_report),
        ("rank", "FILE", "list the features, best first", _add_rank),
        ("compare", "FILE...", "judge rankers by the area under their curves (AURC)", _add_compare),
        ("select", "FILE --output OUT", "write the best features and the target", _add_select),
    ):
        command = commands.add_parser(
            name,
            help=about,
            description=f"{about[0].upper()}{about[1:]}.",
            usage=f"skfrank {name} {usage} [options]",
        )
        add_own(command)
        _add_common(command, name)
    return parser


def flags_of(arguments: argparse.Namespace) -> dict[str, str]:
    """The flag for each of the library's parameters that this command can set."""
    names = [*vars(arguments), *READER_OPTIONS]
    flags = {_PARAMETERS.get(name, name): "--" + name.replace("_", "-") for name in names}
    return flags | {"time=False": "--shuffle", "rerank=False": "--paper"}
