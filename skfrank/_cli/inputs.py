"""From FILE and the column flags to X and y, with a line on what was read."""

from argparse import Namespace
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd

from skfrank._base import option, suggest
from skfrank._cli import console
from skfrank._cli.arguments import SAMPLES
from skfrank._cli.reading_flags import READER_OPTIONS
from skfrank._io.columns import Column, Values
from skfrank._io.options import Reading, shown
from skfrank._io.read import find_column, read_columns, split_target
from skfrank.datasets._samples import sample_path

_KINDS = {"number": "numeric", "date": "time", "duration": "time"}


@dataclass
class Input:
    """The labelled rows of one file."""

    features: dict[str, Values]
    classes: Values
    X: pd.DataFrame
    y: pd.Series
    groups: np.ndarray | None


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
    ignored = _find(arguments.ignore, everywhere, "ignore", readings[0])
    categorical = _find(arguments.categorical, everywhere, "categorical", readings[0])
    names = [Path(file.removesuffix(".gz")).stem for file in files]
    return {
        name if names.count(name) == 1 else reading.name: _prepare(
            columns, reading, arguments, ignored, categorical
        )
        for name, reading, columns in zip(names, readings, tables, strict=True)
    }


def _find(given: list[str], columns: list[Column], parameter: str, reading: Reading) -> set[str]:
    """The names that a flag lists, after spaces or, unless that is a name itself, commas."""
    known = {normalize("NFC", column.name) for column in columns}
    names = [
        name
        for text in given
        for name in ([text] if normalize("NFC", text) in known else map(str.strip, text.split(",")))
    ]
    return {find_column(columns, name, parameter, reading).name for name in names}


def _prepare(
    columns: list[Column],
    reading: Reading,
    arguments: Namespace,
    ignored: set[str],
    categorical: set[str],
) -> Input:
    grouping = getattr(arguments, "groups", None)
    groups = None if grouping is None else find_column(columns, grouping, "groups", reading)
    for column in columns:
        if column.name in ignored or column is groups:
            column.role = "meta"
    features, target = split_target(columns, arguments.target, reading)
    if target.name in ignored or target is groups:
        raise reading.error(f"{shown(target.name)} is the class, so it cannot also be left out.")

    def parse(column: Column) -> Values:
        return column.labels() if column.name in categorical else column.parse()

    classes = parse(target)
    n_rows = len(classes.array)
    labelled = np.flatnonzero(~pd.isna(classes.array))
    classes = classes.take(labelled)
    _check_classes(classes, target.name, reading, target.name in categorical)
    values = {}
    for column in features:
        cells = parse(column).take(labelled)
        _check_finite(cells, labelled, column.name, reading)
        # Only writing needs the cells as they were spelled, which take far more memory.
        values[column.name] = cells if arguments.command == "select" else Values(cells.array)
    X = pd.DataFrame({name: column.array for name, column in values.items()})
    y = pd.Series(classes.array, name=target.name)
    codes = None if groups is None else _group_codes(groups, labelled, reading)
    found = Input(values, classes, X, y, codes)
    console.tell(f"{reading.name}: {_summary(found, n_rows - len(labelled))}")
    return found


def _check_finite(values: Values, rows: np.ndarray, name: str, reading: Reading) -> None:
    if values.array.dtype.kind == "f" and (infinite := np.isinf(values.array)).any():
        raise reading.error(
            f"column {shown(name)} holds infinity, first in row {rows[infinite.argmax()] + 1:,} of "
            "the data. Make it a number or a gap, or leave the column out with --ignore."
        )


def _group_codes(column: Column, rows: np.ndarray, reading: Reading) -> np.ndarray:
    codes = np.asarray(column.labels().array.codes)[rows]
    if gaps := int((codes < 0).sum()):
        problem = f"column {shown(column.name)} has {_count(gaps, 'gap')}"
        raise reading.error(f"{problem}. For --groups, give every row a group.")
    return codes


def _check_classes(classes: Values, name: str, reading: Reading, is_declared: bool) -> None:
    n_rows, labels = len(classes.array), pd.unique(classes.array)
    subject, advice = f"the class column, {shown(name)},", "Name another with --target"
    if len(labels) < 2:
        problem = f"has only one value, {shown(str(labels[0]))}" if len(labels) else "is empty"
        raise reading.error(f"{subject} {problem}. {advice}.")
    kind = classes.kind()
    if is_declared or kind == "category":
        return
    # Whole numbers may be classes, but not when there are many and each has few rows.
    is_many = len(labels) > max(20, n_rows / 10)
    if kind == "text":
        problem = "differs in every row, like an identifier" * (len(labels) == n_rows > 3)
    else:
        is_whole = kind == "number" and all(float(label).is_integer() for label in labels)
        problem = (
            f"looks continuous: it has {len(labels):,} different values in {n_rows:,} rows"
        ) * (is_many or not is_whole)
    if problem:
        as_classes = option("categorical", name)
        raise reading.error(f"{subject} {problem}. {advice}, or pass {as_classes} for classes.")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}" if number else f"no {noun}s"


def _summary(found: Input, unlabelled: int) -> str:
    kinds = Counter(_KINDS.get(values.kind(), "categorical") for values in found.features.values())
    by_kind = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
    gaps = sum(int(pd.isna(values.array).sum()) for values in found.features.values())
    sizes = found.y.value_counts()
    sizes = sizes[sizes > 0]
    classes = ", ".join(f"{label!s:.30}: {size:,}" for label, size in sizes.items())
    return (
        f"{_count(len(found.y), 'row')}"
        + f" ({unlabelled:,} more with no label dropped)" * bool(unlabelled)
        + f", {_count(len(found.features), 'feature')} ({by_kind}), {_count(gaps, 'gap')}; "
        + f"class {shown(found.y.name)} ({classes if len(sizes) < 5 else f'{len(sizes):,} values'})"
    )
