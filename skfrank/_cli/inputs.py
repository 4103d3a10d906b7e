"""From FILE and the column flags to X and y, with a line on what was read."""

from argparse import Namespace
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from skfrank._base import counted, listing, suggest
from skfrank._base.types import TargetType
from skfrank._cli import console
from skfrank._cli.arguments import SAMPLES
from skfrank._cli.prices import Groups, read_groups
from skfrank._cli.reading_flags import READER_OPTIONS
from skfrank._cli.target import describe_target, settle_target_type
from skfrank._io.columns import Column, Values
from skfrank._io.options import Reading, shown
from skfrank._io.read import find_column, read_columns, split_target
from skfrank.datasets._samples import sample_path

_KINDS = {"number": "numeric", "date": "time", "duration": "time"}


@dataclass
class Input:
    """The labelled rows of one file."""

    columns: list[Column]  # all of the file's, with every row
    features: dict[str, Values]
    reading: Reading
    target_type: TargetType
    X: pd.DataFrame
    y: Any  # a Series, or a frame of the time and the event
    targets: list[str]  # the names of its columns
    groups: np.ndarray | None
    weights: np.ndarray | None
    time: pd.Series | None
    always_keep: list[str]
    covariates: list[str]
    roles: dict[str, str]  # the columns that hold the groups and the weights, by parameter
    ignored: list[str]  # by a flag
    categorical: list[str]  # the columns that a flag made so
    n_unlabelled: int
    sources: Groups  # of columns
    prices: dict[str, float] | None

    def with_time(self) -> pd.DataFrame:
        """X with the column of times, if there is one."""
        return self.X if self.time is None else pd.concat([self.X, self.time], axis=1)

    @property
    def target_word(self) -> str:
        return "class" if self.target_type == "classes" else "target"


def locate(file: str) -> Path:
    """A file of the user's own goes before a sample of the same name."""
    path = Path(file).expanduser()
    if file in SAMPLES and not path.is_file():
        return sample_path(file)
    if not path.exists() and path.stem == file and (advice := suggest(file, SAMPLES)):
        raise FileNotFoundError(f"There is no file or sample {file!r}.{advice}")
    return path


def load(arguments: Namespace) -> dict[str, Input]:
    """Each file by a short name."""
    files = list(dict.fromkeys(arguments.files))
    options = {name: value for name, value in vars(arguments).items() if name in READER_OPTIONS}
    readings = [Reading(file, **options) for file in files]
    tables = [read_columns(locate(reading.name), reading) for reading in readings]
    # Among several files, a column to ignore need not be in every one.
    everywhere = [column for columns in tables for column in columns]
    ignored = set(_find(arguments.ignore, everywhere, "ignore", readings[0]))
    categorical = set(_find(arguments.categorical, everywhere, "categorical_features", readings[0]))
    names = [Path(file.removesuffix(".gz")).stem for file in files]
    inputs = {}
    for name, reading, columns in zip(names, readings, tables, strict=True):
        key = name if names.count(name) == 1 else reading.name
        inputs[key] = _prepare(columns, reading, arguments, ignored, categorical)
    return inputs


def _find(given: list[str], columns: list[Column], parameter: str, reading: Reading) -> list[str]:
    """The names that a flag lists, after spaces or, unless that is a name itself, commas."""
    known = {normalize("NFC", column.name) for column in columns}
    names = [
        name
        for text in given
        for name in ([text] if normalize("NFC", text) in known else map(str.strip, text.split(",")))
    ]
    return [find_column(columns, name, parameter, reading).name for name in names]


def _prepare(
    columns: list[Column],
    reading: Reading,
    arguments: Namespace,
    ignored: set[str],
    categorical: set[str],
) -> Input:
    def named(parameter: str, name: str | None) -> Column | None:
        return None if name is None else find_column(columns, name, parameter, reading)

    groups = named("groups", getattr(arguments, "groups", None))
    weights = named("sample_weight", arguments.weights)
    declared = [each for each in columns if each.role == "weight" and each.name not in ignored]
    if weights is None and declared:
        weights = declared[0]
        reading.note(f"its rows' weights are used. To do without, pass --ignore {weights.name}.")
    time = named("time", getattr(arguments, "time", None))
    event = named("event", arguments.event)
    if event is not None and arguments.target is None:
        raise ValueError("--event needs the time to it. Name that column with --target.")
    special = [column for column in (groups, weights, time, event) if column is not None]
    left_out = ignored | {column.name for column in special}
    for column in columns:
        if column.name in left_out:
            column.role = "meta"
        if column.name in categorical:
            column.parse = replace(column).labels
    features, target = split_target(columns, arguments.target, reading)
    if target.name in left_out:
        raise reading.error(
            f"{shown(target.name)} is the class or target, so it cannot also be left out."
        )
    always_keep = _find(arguments.keep, columns, "always_keep", reading)
    covariates = _find(getattr(arguments, "adjust_for", []), columns, "adjust_for", reading)
    for flag, names in (("--keep", always_keep), ("--adjust-for", covariates)):
        if others := sorted(set(names) - {column.name for column in features}):
            raise reading.error(
                f"{listing(others)} is the target or is left out, so {flag} cannot name it."
            )

    labels = target.parse()
    n_rows = len(labels.array)
    labelled = np.flatnonzero(~pd.isna(labels.array)) if event is None else np.arange(n_rows)
    labels = labels.take(labelled)
    _check_finite(labels, labelled, target.name, reading)
    y = pd.Series(labels.array, name=target.name)
    target_type: TargetType = "survival"
    if event is None:
        target_type = settle_target_type(labels, target.name, arguments, reading)
    else:
        y = pd.DataFrame({target.name: y, event.name: event.parse().array})
    values = {}
    for column in features:
        cells = column.parse().take(labelled)
        _check_finite(cells, labelled, column.name, reading)
        values[column.name] = Values(cells.array)
    sources, listed_prices = read_groups(arguments, [column.name for column in columns])
    found = Input(
        columns=columns if arguments.command == "select" else [],  # they hold the file's text
        features=values,
        reading=reading,
        target_type=target_type,
        X=pd.DataFrame({name: column.array for name, column in values.items()}),
        y=y,
        targets=[column.name for column in (event, target) if column is not None],
        groups=None if groups is None else _group_codes(groups, labelled, reading),
        weights=None if weights is None else weights.parse().take(labelled).array,
        time=None if time is None else pd.Series(time.parse().take(labelled).array, name=time.name),
        always_keep=always_keep,
        covariates=covariates,
        roles={
            role: column.name
            for role, column in (("groups", groups), ("sample_weight", weights))
            if column is not None
        },
        ignored=[column.name for column in columns if column.name in ignored],
        categorical=[name for name in [*values, target.name] if name in categorical],
        n_unlabelled=n_rows - len(labelled),
        sources=sources,
        prices=listed_prices,
    )
    console.tell(f"{reading.name}: {_summary(found)}")
    return found


def _check_finite(values: Values, rows: np.ndarray, name: str, reading: Reading) -> None:
    if values.array.dtype.kind == "f" and (infinite := np.isinf(values.array)).any():
        raise reading.error(
            f"column {shown(name)} holds infinity, first in row {rows[infinite.argmax()] + 1:,} of "
            "the data. Make it a number or a missing value, or leave the column out with --ignore."
        )


def _group_codes(column: Column, rows: np.ndarray, reading: Reading) -> np.ndarray:
    codes = np.asarray(column.labels().array.codes)[rows]
    if missing := int((codes < 0).sum()):
        problem = f"column {shown(column.name)} has {_count(missing, 'missing value')}"
        raise reading.error(f"{problem}. For --groups, give every row a group.")
    return codes


def _count(number: int, noun: str) -> str:
    return counted(number, noun) if number else f"no {noun}s"


def _summary(found: Input) -> str:
    kinds = Counter(_KINDS.get(values.kind(), "categorical") for values in found.features.values())
    by_kind = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
    missing = sum(int(pd.isna(values.array).sum()) for values in found.features.values())
    rows = _count(len(found.y), "row")
    if found.n_unlabelled:
        rows += f" ({found.n_unlabelled:,} more with no label set aside)"
    return (
        f"{rows}, {_count(len(found.features), 'feature')} ({by_kind}), "
        f"{_count(missing, 'missing value')}; "
        f"{found.target_word} {shown(found.targets[-1])} "
        f"({describe_target(found.y, found.target_type)})"
    )
