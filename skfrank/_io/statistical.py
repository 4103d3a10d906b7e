"""The files of Stata, SPSS and SAS. pyreadstat reads all but SAS's own, which pandas reads."""

import io
import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from skfrank._base import counted, ignoring, option
from skfrank._io.columns import Column, Values, as_text, values_of
from skfrank._io.numbers import PLAIN
from skfrank._io.options import Reading, shown
from skfrank._io.source import encoding_of

_SIGNATURES = {
    "Stata": re.compile(rb"<stata_dta>|[\x66-\x73][\x00-\x02]\x01"),
    "SAS": re.compile(rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB"),
    "SPSS": re.compile(rb"\$FL[23]@"),
}
_STATA_MONTHS = {"%tm": 1, "%tq": 3, "%th": 6, "%ty": 12, "%tw": 12}  # in each kind of period
_NUMBERS = "integer", "integer-na", "mixed-integer-float", "floating", "empty"

Labels = dict[Any, str]  # a column's, by code


def program_of(data: bytes) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if signature.match(data)), None)


def read_statistical(data: bytes, program: str, reading: Reading) -> list[Column]:
    reading.note_unused(program, "header", "delimiter", "decimal", "date_order")
    reading.note_unused(program, "sheet", "transpose")
    read = {"Stata": _read_stata, "SAS": _read_sas, "SPSS": _read_spss}[program]
    with reading.opening(f"this {program} file cannot be read", "Export it as CSV."):
        # They warn of encodings and of chunks.
        with ignoring(module=r"skfrank\._io\.statistical|pandas|pyreadstat"):
            frame, labels = read(data, reading)
        if frame.empty:
            raise reading.error("there are no rows of data.")
        reading.check_columns(frame.shape[1])
        reading.check_cells(frame.size)
        return [
            _column(str(name), cells, labels.get(name, {}), reading)
            for name, cells in frame.items()
        ]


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
    most = reading.max_cells // about.number_columns + 1  # the count may be missing
    frame, _ = read(io.BytesIO(data), row_limit=min(most, 2**31 - 1), dates_as_pandas_datetime=True)
    return frame, about


def _read_stata(data: bytes, reading: Reading) -> tuple[pd.DataFrame, dict[str, Labels]]:
    frame, about = _read("dta", data, reading.encoding, reading)
    for name, shown_as in about.original_variable_types.items():
        if (period := shown_as.replace("-", "")[:3]) in _STATA_MONTHS:
            frame[name] = _period_starts(pd.to_numeric(frame[name]).to_numpy(float), period)
    return frame, about.variable_value_labels


def _period_starts(counts: np.ndarray, period: str) -> np.ndarray:
    """Stata counts months, quarters, half years and weeks from 1960, with 52 weeks a year."""
    whole, weeks = np.divmod(np.nan_to_num(counts).astype(np.int64), 52 if period == "%tw" else 1)
    months = (whole - (1960 if period == "%ty" else 0)) * _STATA_MONTHS[period]
    starts = (np.datetime64("1960-01") + months).astype("datetime64[D]") + 7 * weeks
    return np.where(np.isnan(counts), np.datetime64("NaT"), starts).astype("datetime64[s]")


def _read_spss(data: bytes, reading: Reading) -> tuple[pd.DataFrame, dict[str, Labels]]:
    frame, about = _read("sav", data, reading.encoding, reading)

    def is_missing(name: str, code: Any) -> bool:
        return any(span["lo"] <= code <= span["hi"] for span in about.missing_ranges.get(name, ()))

    return frame, {
        name: {code: label for code, label in labels.items() if not is_missing(name, code)}
        for name, labels in about.variable_value_labels.items()
    }


def _read_sas(data: bytes, reading: Reading) -> tuple[pd.DataFrame, dict[str, Labels]]:
    if data.startswith(b"HEADER"):
        return _read_transport(data, reading), {}
    encoding = reading.encoding or "infer"
    with pd.read_sas(io.BytesIO(data), format="sas7bdat", encoding=encoding, iterator=True) as file:
        reading.check_cells(file.row_count * len(file.columns))
        return (file.read() if file.row_count else pd.DataFrame()), {}


def _read_transport(data: bytes, reading: Reading) -> pd.DataFrame:
    """It states no encoding. Latin-1 hands over the bytes of its text as they are."""
    frame, about = _read("xport", data, "ISO-8859-1", reading)
    names = [name for name, kind in about.readstat_variable_types.items() if kind == "string"]
    texts = "\n".join({text for name in names for text in frame[name].dropna()} | set(frame))
    encoding = reading.encoding or encoding_of(texts.encode("latin-1"))

    def decoded(text: str) -> str:
        return text.encode("latin-1").decode(encoding)

    for name in names:
        frame[name] = frame[name].map(decoded, na_action="ignore")
    return frame.rename(columns=decoded)


def _column(name: str, cells: pd.Series, labels: Labels, reading: Reading) -> Column:
    if cells.dtype == object and pd.api.types.infer_dtype(cells) in _NUMBERS:
        cells = pd.to_numeric(cells)  # whole numbers with a missing value come as objects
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
    as_numbers = None if is_text else partial(_codes, name, cells, labels, reading)
    return Column(
        name, partial(_categories, name, cells, labels, reading), parse_numbers=as_numbers
    )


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


def _codes(name: str, cells: pd.Series, labels: Labels, reading: Reading) -> Values:
    """The ends of a scale are numbers. A labelled code far from the rest, as 99 is, is missing."""
    plain = np.setdiff1d(cells.dropna(), list(labels))
    if not len(plain):
        return values_of(cells)
    step, scale = max(2, np.diff(plain).max(initial=0)), list(plain[[0, -1]])
    for code in sorted(labels, key=lambda code: abs(code - plain.mean())):
        if min(scale) - step <= code <= max(scale) + step and not code < 0 < plain[0]:
            scale.append(code)
    if (is_far := (cells < min(scale)) | (cells > max(scale))).any():
        reading.note(
            f"column {shown(name)} has {counted(int(is_far.sum()), 'missing value')} in place of "
            f"what is no number, such as {shown(labels[cells[is_far].iloc[0]])}."
        )
    return values_of(cells.mask(is_far))
