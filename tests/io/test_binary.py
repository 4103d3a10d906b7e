"""Parquet, and what it shares with workbooks: limits, and an optional library."""

import sys

import pandas as pd
import pytest
from saving import saved, workbook

ROWS = [["p", "q", "class"], [1, 2.5, "a"], [3, 4.5, "b"], [5, 6.5, "a"]]
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])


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


@pytest.mark.parametrize("module", ["openpyxl", "python_calamine", "pyarrow"])
def test_a_missing_extra_is_named(read, monkeypatch, module):
    data = FRAME.to_parquet() if module == "pyarrow" else workbook(Data=ROWS)
    data = saved(FRAME, "xls") if module == "python_calamine" else data
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf"needs {module}.*skfrank\[files\]"):
        read(data)
