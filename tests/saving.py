"""Saving a frame as other programs do."""

import io
import zipfile
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def replaced(data, old, new):
    """The workbook with other XML, such as the libraries here do not write."""
    source = zipfile.ZipFile(io.BytesIO(data))
    assert any(old in source.read(name) for name in source.namelist())
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new))
    return buffer.getvalue()


def to_xls(frame, path):
    sheet = (book := xlwt.Workbook()).add_sheet("Data")
    for row, cells in enumerate([list(frame), *frame.to_numpy(object).tolist()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, None if pd.isna(cell) else cell)
    book.save(path)


def to_sas7bdat(frame, path):
    if not hasattr(pyreadstat, "write_sas7bdat"):
        pytest.skip("this release of pyreadstat cannot write sas7bdat")
    pyreadstat.write_sas7bdat(frame, path)


SAVERS = {
    "xls": to_xls,
    "ods": partial(pd.DataFrame.to_excel, index=False, engine="odf"),
    "dta": partial(pd.DataFrame.to_stata, write_index=False, version=118),
    "old.dta": partial(pd.DataFrame.to_stata, write_index=False, version=114),
    "sas7bdat": to_sas7bdat,
    "xpt": partial(pyreadstat.write_xport, file_format_version=5),
    "sav": pyreadstat.write_sav,
    "zsav": partial(pyreadstat.write_sav, compress=True),
}


def saved(frame, kind):
    with TemporaryDirectory() as folder:
        SAVERS[kind](frame, path := f"{folder}/table.{kind}")
        return Path(path).read_bytes()
