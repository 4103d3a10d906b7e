"""The files of Stata, SPSS and SAS, through pyreadstat."""

import io
import re
from functools import partial
from typing import Any

import pandas as pd

from skfrank._base import ignoring, option
from skfrank._io.columns import Column, Values, as_text, values_of
from skfrank._io.numbers import PLAIN
from skfrank._io.options import Reading, shown
from skfrank._io.source import encoding_of
from skfrank._io.stored_times import as_times

_SIGNATURES = {
    "Stata": re.compile(rb"<stata_dta>|[\x66-\x73][\x00-\x02]\x01"),
    "SAS": re.compile(rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB"),
    "SPSS": re.compile(rb"\$FL[23]@"),
}
_DATA_SET = re.compile(rb"HEADER RECORD\*{7}MEMB(?:ER|V8)  HEADER RECORD!{7}")

Labels = dict[Any, str]  # a column's, by code


def program_of(data: bytes) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if signature.match(data)), None)


def read_statistical(data: bytes, program: str, reading: Reading) -> list[Column]:
    reading.note_unused(program, but=["missing", "encoding"])
    with reading.opening(f"this {program} file cannot be read", "Export it as CSV."):
        if data.startswith(b"HEADER"):
            frame, about = _read_transport(data, reading)
        else:
            kind = {"Stata": "dta", "SAS": "sas7bdat", "SPSS": "sav"}[program]
            frame, about = _read(kind, data, reading.encoding, reading)
        if frame.empty:
            raise reading.error("there are no rows of data.")
        reading.check_columns(frame.shape[1])
        reading.check_cells(frame.size)
        columns = []
        for name, cells in frame.items():
            if about.readstat_variable_types[name] != "string":
                cells = pd.to_numeric(cells)  # whole numbers with a missing value come as objects
                shown_as = about.original_variable_types[name] or ""
                if (times := as_times(cells.to_numpy(float), shown_as, program)) is not None:
                    cells = pd.Series(times)
            columns.append(_column(str(name), cells, _labels(about, name), reading))
        return columns


def _read(
    kind: str, data: bytes, encoding: str | None, reading: Reading
) -> tuple[pd.DataFrame, Any]:
    """The table, and what pyreadstat knows of it. User-defined missing values are NaN."""
    import pyreadstat

    read = partial(getattr(pyreadstat, f"read_{kind}"), encoding=encoding)
    options = {"user_missing": True} if kind == "sav" else {}
    _, about = read(io.BytesIO(data), metadataonly=True, **options)
    if not about.number_columns:
        raise ValueError("it names no column")
    n_rows = max(about.number_rows or 0, 0)
    reading.check_cells(n_rows * about.number_columns)
    if kind == "sav":  # it may be compressed
        reading.check_bytes(n_rows * sum(about.variable_storage_width.values()))
    most = min(reading.max_cells // about.number_columns + 1, 2**31 - 1)  # it may state no count
    with ignoring(module=r"skfrank\._io\.statistical|pandas|pyreadstat"):  # of encodings
        frame, _ = read(io.BytesIO(data), row_limit=most, disable_datetime_conversion=True)
    return frame, about


def _labels(about: Any, name: str) -> Labels:
    """Those of a column's codes that the file does not declare missing."""
    spans = about.missing_ranges.get(name, ())
    return {
        code: label
        for code, label in about.variable_value_labels.get(name, {}).items()
        if not any(span["lo"] <= code <= span["hi"] for span in spans)
    }


def _read_transport(data: bytes, reading: Reading) -> tuple[pd.DataFrame, Any]:
    """It states no encoding. Latin-1 hands over the bytes of its text as they are."""
    if later := [found.start() for found in _DATA_SET.finditer(data)][1:]:
        reading.note(f"it holds {len(later) + 1} data sets, and only the first is read.")
        data = data[: later[0]]  # pyreadstat would take the others for rows
    if not (encoding := reading.encoding):
        frame, _ = _read("xport", data, "ISO-8859-1", reading)
        texts = {*frame, *frame.select_dtypes(exclude="number").stack().dropna().astype(str)}
        encoding = encoding_of("\n".join(sorted(texts)).encode("latin-1"))
    return _read("xport", data, encoding, reading)


def _column(name: str, cells: pd.Series, labels: Labels, reading: Reading) -> Column:
    words = list(reading.missing or ())
    kind = values_of(cells).kind()
    is_text = kind == "text"
    if kind in ("text", "number"):
        numbers = [float(word) for word in words if PLAIN.fullmatch(word)]
        codes = ["", *words] if is_text else numbers  # missing text is ""
        cells = cells.mask(cells.isin(codes)) if codes else cells
        labels = {
            code: label
            for code, label in labels.items()
            if code not in codes and isinstance(code, str) == is_text
        }
    values = values_of(cells)
    if is_text:
        texts = values.texts()
        reading.check_length(max(map(len, filter(None, texts)), default=0))
        values = Values(as_text(texts))
    if not labels or values.kind() not in ("text", "number"):
        return Column(name, lambda: values)
    categories = partial(_categories, name, cells, labels, reading)
    return Column(name, categories, parse_numbers=None if is_text else lambda: values)


def _categories(name: str, cells: pd.Series, labels: Labels, reading: Reading) -> Values:
    """In the order of the codes. Codes that share a label are one category."""
    codes = sorted({*labels, *cells.dropna().unique().tolist()})
    names = {
        code: labels.get(code, code if isinstance(code, str) else f"{code:.15g}") for code in codes
    }
    if len(codes) > len(labels) and not isinstance(codes[0], str):
        reading.note(
            f"column {shown(name)} has labels for only some values, and is read as categories. If "
            f"it holds amounts or a scale, pass {option('numeric', [name])}."
        )
    return Values(pd.Categorical(cells.map(names), categories=list(dict.fromkeys(names.values()))))
