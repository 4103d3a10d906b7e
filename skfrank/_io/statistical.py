"""The files of Stata, SAS and SPSS, through pandas and pyreadstat."""

import io
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from skfrank._base import ignoring, import_optional, option
from skfrank._io.columns import Column, Values, as_text, values_of
from skfrank._io.options import Reading, shown

_SIGNATURES = {
    "Stata": re.compile(rb"<stata_dta>|[\x66-\x73][\x00-\x02]\x01"),
    "SAS": re.compile(rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB"),
    "SPSS": re.compile(rb"\$FL[23]@"),
}
_TRANSPORT_ZERO = 16.0**-65  # what pandas makes of 0 in a SAS transport file


def program_of(data: bytes) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if signature.match(data)), None)


def read_statistical(data: bytes, program: str, reading: Reading) -> list[Column]:
    reading.note_unused(program, "header", "delimiter", "decimal", "date_order", "missing")
    reading.note_unused(program, "sheet", "transpose")
    read = {"Stata": _read_stata, "SAS": _read_sas, "SPSS": _read_spss}[program]
    with reading.opening(f"this {program} file cannot be read", "Export it as CSV."):
        with ignoring(
            module=r"skfrank\._io\.statistical|pandas|pyreadstat"
        ):  # of encodings and of chunks
            frame = read(data, reading)
        if frame.empty:
            raise reading.error("there are no rows of data.")
        reading.check_columns(frame.shape[1])
        reading.check_cells(frame.size)
        return [_column(str(name), cells, reading) for name, cells in frame.items()]


def _read_stata(data: bytes, reading: Reading) -> pd.DataFrame:
    reading.note_unused("Stata", "encoding")
    with pd.read_stata(io.BytesIO(data), iterator=True, preserve_dtypes=False) as file:
        # pandas does not tell how many rows there are, so stop just past the limit.
        return file.read(reading.max_cells // len(file.variable_labels()) + 1)


def _read_sas(data: bytes, reading: Reading) -> pd.DataFrame:
    if data.startswith(b"HEADER"):
        form, encoding = "xport", reading.encoding or "latin-1"
    else:
        form, encoding = "sas7bdat", reading.encoding or "infer"
    with pd.read_sas(io.BytesIO(data), format=form, encoding=encoding, iterator=True) as file:
        n_rows = file.nobs if form == "xport" else file.row_count
        reading.check_cells(n_rows * len(file.columns))
        frame = file.read() if n_rows else pd.DataFrame()
    return frame.replace(_TRANSPORT_ZERO, 0.0) if form == "xport" else frame


def _read_spss(data: bytes, reading: Reading) -> pd.DataFrame:
    read_sav = import_optional("pyreadstat", "files", "Reading SPSS").read_sav
    with TemporaryDirectory() as folder:  # older releases read only from a path
        (path := Path(folder, "table.sav")).write_bytes(data)
        _, about = read_sav(str(path), metadataonly=True, encoding=reading.encoding)
        n_rows = about.number_rows or 0
        reading.check_cells(n_rows * about.number_columns)
        reading.check_bytes(n_rows * sum(about.variable_storage_width.values()))
        return read_sav(
            str(path),
            encoding=reading.encoding,
            row_limit=reading.max_cells // about.number_columns + 1,  # the count may be missing
            apply_value_formats=True,
            formats_as_ordered_category=True,
            dates_as_pandas_datetime=True,
        )[0]


def _column(name: str, cells: pd.Series, reading: Reading) -> Column:
    values = values_of(cells)
    if values.kind() == "text":
        texts = [text or None for text in values.texts()]  # here, missing text is ""
        reading.check_length(max(map(len, filter(None, texts)), default=0))
        values = Values(as_text(texts))
    elif values.kind() == "category":
        labels = values.array.categories
        if not all(isinstance(label, str) for label in labels) and name not in reading.numeric:
            reading.note(
                f"column {shown(name)} has labels for only some values, and is read as "
                f"categories. If those stand for missing values, pass {option('numeric', [name])}."
            )
        names = [label if isinstance(label, str) else f"{label:.15g}" for label in labels]
        values = Values(pd.Categorical.from_codes(values.array.codes, names))
    return Column(name, lambda: values)
