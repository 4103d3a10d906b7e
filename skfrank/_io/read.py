"""From a file of any format to X and y."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal
from unicodedata import normalize

import numpy as np
import pandas as pd

from skfrank._base import listing, muted, on_command_line, option, suggest
from skfrank._io.arff import is_arff, read_arff
from skfrank._io.columns import Column
from skfrank._io.delimited import read_delimited
from skfrank._io.inference import as_numeric
from skfrank._io.libsvm import is_libsvm, read_libsvm
from skfrank._io.options import MAX_BYTES, MAX_CELL_LENGTH, MAX_CELLS, Reading, as_list, shown
from skfrank._io.parquet import read_parquet
from skfrank._io.source import decode, read_bytes, suffix_of
from skfrank._io.statistical import program_of, read_statistical
from skfrank._io.workbook import COMPOUND_FILE, ZIP, read_workbook
from skfrank._table import encode_table
from skfrank._table.suspects import ENOUGH_ROWS, likely_identifiers

_ID = re.compile(r"(?i:(?<![a-z])id)$|[a-z]I[dD]$")  # id, patient_id, patientId


def read_table(
    path: str | os.PathLike[str],
    target: str | None = None,
    *,
    header: int | Literal["auto"] | None = "auto",
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    missing: Iterable[Any] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    numeric: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    transpose: bool = False,
    max_bytes: int = MAX_BYTES,
    max_cells: int = MAX_CELLS,
    max_cell_length: int = MAX_CELL_LENGTH,
) -> tuple[pd.DataFrame, pd.Series]:
    """Read features and classes from a file.

    It may be CSV, TSV, ARFF, Orange, libsvm, xlsx, xls, ods, Parquet, Stata, SAS or SPSS.
    The format, gzip, the dialect and the columns' kinds are found from the content. Whatever is
    skipped or assumed is told in a `DataWarning`. Where a file can be read in two ways, the error
    names the line, the value and the option that settles it.

    Parameters
    ----------
    path : str or path
        A local file. Workbooks and Parquet need the `files` extra.
    target : str, optional
        The class column. By default the one that the file declares, otherwise the last, unless
        that holds times or identifiers.
    header : "auto", int or None, default="auto"
        The line that holds the column names, counted from 1. With None the columns are named
        x0, x1 and so on.
    delimiter : str, optional
        The character between cells. A space stands for any run of spaces and tabs.
    decimal : {".", ","}, optional
        The decimal mark. The other one then separates thousands.
    date_order : {"dmy", "mdy", "ymd"}, optional
        How to read a date such as 01/02/03.
    missing : list of str, optional
        The words that stand for a missing value, in place of NA, N/A, NaN, NULL and the like. An
        empty cell and "?" always do.
    encoding : str, optional
        By default UTF-8, UTF-16 or UTF-32, and failing those Windows-1252.
    sheet : str, optional
        The name of a workbook's sheet. By default the first that holds a table.
    numeric : list of str, optional
        Columns to read as numbers, even with leading zeros. Any other cell in them is a missing
        value.
    categorical : list of str, optional
        Columns to read as categories, as they are written: 1.1 and 1.10 then stay apart.
    transpose : bool, default=False
        Whether each row of the file is a feature, with its name in the first cell.
    max_bytes : int, default=1_000_000_000
        The largest file to read, measured after unpacking.
    max_cells : int, default=100_000_000
        The most rows times columns.
    max_cell_length : int, default=1_000_000
        The most characters in one cell.

    Returns
    -------
    X : DataFrame
        The features. Those that the file declares as categories have the dtype `category`, in
        the declared order; other words, and codes such as 007, are text. Missing values are NaN.
    y : Series
        The classes, with NaN where a row has none.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from skfrank.datasets import read_table
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "plots.csv")
    ...     _ = path.write_text("plot;yield;soil\\n007;1.204,5;clay\\n012;?;sand\\n")
    ...     X, y = read_table(path)
    >>> X
      plot   yield
    0  007  1204.5
    1  012     NaN
    >>> y.tolist()
    ['clay', 'sand']
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be the name of a file; got a {type(path).__name__}.")
    reading = Reading(
        os.fspath(path),
        header=header,
        delimiter=delimiter,
        decimal=decimal,
        date_order=date_order,
        missing=missing,
        encoding=encoding,
        sheet=sheet,
        numeric=numeric,
        transpose=transpose,
        max_bytes=max_bytes,
        max_cells=max_cells,
        max_cell_length=max_cell_length,
    )
    columns = read_columns(Path(path), reading)
    for name in [] if categorical is None else as_list(categorical):
        column = find_column(columns, name, "categorical", reading)
        column.parse = replace(column).labels
    features, classes = split_target(columns, target, reading)
    arrays = {column.name: _writable(column.parse().array) for column in features}
    y = pd.Series(classes.parse().array, name=classes.name, copy=True)
    del columns, features, classes  # they hold the file's text, and the frame needs the room
    # Copying joins the columns into a few blocks, which pays only if there are many.
    return pd.DataFrame(arrays, copy=len(arrays) > 50), y


def _writable(array: Any) -> Any:
    return np.require(array, requirements="W") if isinstance(array, np.ndarray) else array.copy()


def read_columns(path: Path, reading: Reading) -> list[Column]:
    """Every column of a file."""
    columns = _read_format(path, reading)
    names = reading.numeric
    if on_command_line():  # where commas separate names too
        known = {column.name for column in columns}
        names = [part for name in names for part in ([name] if name in known else name.split(","))]
    for name in dict.fromkeys(names):
        column = find_column(columns, name, "numeric", reading)
        column.parse = column.parse_numbers or partial(as_numeric, name, column.parse, reading)
    return columns


def _read_format(path: Path, reading: Reading) -> list[Column]:
    """The format is told by the content."""
    if "://" in reading.name:
        raise reading.error("only local files are read. Download it first.")
    data, suffix = read_bytes(path.expanduser(), reading), suffix_of(path)
    if data.startswith((ZIP, COMPOUND_FILE)):
        return read_workbook(data, reading)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or suffix == ".parquet"):
        return read_parquet(data, reading)
    if program := program_of(data):
        return read_statistical(data, program, reading)
    text = decode(data, reading)
    del data
    if is_arff(text) or (suffix == ".arff" and text.strip()):
        return read_arff(text, reading)
    if reading.delimiter is None and is_libsvm(text):
        return read_libsvm(text, reading)
    return read_delimited(text, reading, suffix)


def find_column(columns: Sequence[Column], name: Any, parameter: str, reading: Reading) -> Column:
    by_name = {normalize("NFC", column.name): column for column in columns}
    if (column := by_name.get(normalize("NFC", str(name)))) is None:
        advice = suggest(name, by_name) or f" The columns are {listing(by_name, 8)}."
        raise reading.error(f"there is no column {name!r} for {option(parameter)}.{advice}")
    return column


def split_target(
    columns: Sequence[Column], target: str | None, reading: Reading
) -> tuple[list[Column], Column]:
    """The features and the class. A declared class is never a feature."""
    features = [column for column in columns if column.role == "feature"]
    declared = [column for column in columns if column.role == "class"]
    if reading.looks_transposed and target not in [column.name for column in columns]:
        reading.note(
            "the first column differs in every row, and the last looks like its neighbours. "
            f"If each {reading.line} is a feature, pass {option('transpose', True)}."
        )
    if target is not None:
        classes = [find_column(columns, target, "target", reading)]
    else:
        classes = declared[:1] or features[-1:]
        if not declared and len(features) > 1:
            _check_could_be_meant(classes[0], reading)
    features = [column for column in features if column is not classes[0]]
    if not features:
        advice = f" If its cells were not split, pass {option('delimiter')}."
        raise reading.error(
            "there is no column to rank beside the class." + advice * (len(columns) == 1)
        )
    if others := [column.name for column in declared if column is not classes[0]]:
        reading.note(f"{listing(others)} is declared as a class too, so it is not a feature.")
    return features, classes[0]


def _check_could_be_meant(last: Column, reading: Reading) -> None:
    """For a column that is the target only because it stands last."""
    last.parse = cache(last.parse)
    values = last.parse()
    cells = pd.Series(values.array)
    if len(cells) < ENOUGH_ROWS:
        return
    if values.kind() in ("date", "duration"):
        problem = "holds times"
    elif _names_the_rows(last.name, cells):
        problem = "looks like an identifier"
    else:
        return
    raise reading.error(
        f"the last column, {shown(last.name)}, {problem}, so it is hardly what you want to "
        f"predict. Name the target, as in {option('target', 'outcome')}."
    )


def _names_the_rows(name: str, cells: pd.Series) -> bool:
    if _ID.search(name) and cells.nunique() > len(cells) / 2:
        return True
    with muted(), suppress(ValueError):  # such as infinity, which will be refused later
        return len(likely_identifiers(encode_table(cells.to_frame()))) > 0
    return False
