"""Workbooks and Parquet."""

import datetime
import io
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

ROWS = [["p", "q", "class"], [1, 2.5, "a"], [3, 4.5, "b"], [5, 6.5, "a"]]
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_cells_of_a_sheet(read):
    rows = [
        ["Report"],
        [],
        ["mixed", "code", "ok", "at", "day", 2024, "class"],
        [1.234, "007", True, datetime.time(9, 30), datetime.date(2024, 1, 2), "#N/A", " a "],
        ["12,5", 7, False, datetime.timedelta(hours=30), "31.01.2024", 1, "b"],
    ]
    X, y = read(workbook(Data=rows), notes=["row 3: the table is taken to start here"])
    assert X["mixed"].tolist() == [1.234, 12.5]
    assert X["code"].tolist() == ["007", "7"]
    assert X["ok"].tolist() == [True, False]
    assert X["at"].dt.total_seconds().tolist() == [9.5 * 3600, 30 * 3600]
    assert X["day"].dt.day.tolist() == [2, 31]
    np.testing.assert_array_equal(X["2024"], [np.nan, 1])
    assert y.tolist() == ["a", "b"]


def test_stored_numbers_ignore_the_decimal_mark(read):
    assert read(workbook(Data=[["p", "c"], [1.234, "a"]]), decimal=",")[0]["p"][0] == 1.234


def test_sheets(read):
    data = workbook(Notes=[["Read me"], ["first"]], Train=ROWS, Test=ROWS[:3])
    assert len(read(data, notes=["'Train' is read, and not 'Test'"])[0]) == 3
    assert len(read(data, sheet="Test")[0]) == 2
    with pytest.raises(ValueError, match=r"no sheet 'test'\. Did you mean 'Test'"):
        read(data, sheet="test")


def test_formulas_without_results_are_pointed_out(read):
    X, _ = read(workbook(Data=[*ROWS, ["=1+1", 1, "b"]]), notes=["never calculated"])
    assert X["p"].isna().tolist() == [False, False, False, True]


def test_an_archive_is_not_a_workbook(read):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", "a,b\n1,2\n")
    with pytest.raises(ValueError, match="unpack it"):
        read(buffer.getvalue())


def test_parquet_keeps_its_types(read):
    frame = pd.DataFrame(
        {
            "grade": pd.Categorical(["low", None], ["low", "high", "unused"]),
            "level": pd.Categorical([2, 1]),
            "long": pd.array([2**53 + 1, None], dtype="Int64"),
            "flag": pd.array([True, None], dtype="boolean"),
            "text": ["NA", "1,5"],
            "at": pd.to_datetime(["2024-01-31", "2024-02-01"]).tz_localize("Europe/Oslo"),
        }
    )
    saved = frame.assign(c=["a", "b"], tags=[[1], [2]], id=["r", "s"]).set_index("id")
    X, y = read(saved.to_parquet(), notes=["'tags' holds lists", "'id' is the saved index"])
    pd.testing.assert_frame_equal(X, frame)
    assert y.name == "c"


def test_damaged_parquet(read):
    with pytest.raises(ValueError, match="Parquet data is damaged"):
        read(FRAME.to_parquet()[:-20], "t.parquet")


@pytest.mark.parametrize("kind", ["xlsx", "parquet"])
@pytest.mark.parametrize(
    ("limit", "value"), [("max_bytes", 100_000), ("max_cells", 200), ("max_cell_length", 999)]
)
def test_limits(read, kind, limit, value):
    rows = [[row, 0, f"{row:<1000}."] for row in range(150)]
    frame = pd.DataFrame(rows, columns=ROWS[0])
    data = workbook(Data=[ROWS[0], *rows]) if kind == "xlsx" else frame.to_parquet()
    assert len(data) < 100_000
    with pytest.raises(ValueError, match=f"raise {limit}"):
        read(data, **{limit: value})


@pytest.mark.parametrize("module", ["python_calamine", "pyarrow"])
def test_a_missing_extra_is_named(read, monkeypatch, module):
    data = FRAME.to_parquet() if module == "pyarrow" else workbook(Data=ROWS)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf"needs {module}.*skfrank\[files\]"):
        read(data)
