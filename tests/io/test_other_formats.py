"""xls, ods, Stata, SAS, SPSS and libsvm."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from saving import SAVERS, replaced, saved

TABLE = pd.DataFrame(
    {
        "dose": [1.5, np.nan, 0.0, -2.25],
        "ward": ["007", "café", np.nan, "007"],
        "outcome": ["ill", "well", "ill", "well"],
    }
)


@pytest.mark.parametrize("kind", SAVERS)
def test_the_format_is_told_by_the_content(read, kind):
    X, y = read(saved(TABLE, kind), "no-suffix")
    pd.testing.assert_frame_equal(X.assign(outcome=y), TABLE)


@pytest.mark.parametrize("kind", ["ods", "dta", "sav", "sas7bdat", "xpt"])
def test_dates(read, kind):
    days = pd.to_datetime(["2024-01-31 10:00", "1966-04-17 00:00"] * 2)
    assert read(saved(TABLE.assign(dose=days), kind))[0]["dose"].tolist() == days.tolist()


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
def test_value_labels(read, tmp_path, write):
    frame = pd.DataFrame({"age": [30, 99, 41], "grade": [2, 1, 2]})
    labels = {"age": {99: "refused"}, "grade": {1: "low", 2: "high"}}
    write(frame, str(tmp_path / "t"), variable_value_labels=labels)
    data = (tmp_path / "t").read_bytes()
    X, y = read(data, notes=['pass numeric=["age"]'])
    assert X["age"].tolist() == ["30", "refused", "41"]
    assert (list(y.cat.categories), y.cat.codes.tolist()) == (["low", "high"], [1, 0, 1])
    assert read(data, numeric=["age"])[0]["age"].tolist() == [30, 99, 41]
    np.testing.assert_array_equal(
        read(data, numeric=["age"], missing=[99])[0].age, [30, np.nan, 41]
    )


@pytest.mark.parametrize("kind", SAVERS)
def test_limits(read, kind):
    data = saved(pd.DataFrame({"a": np.arange(100.0), "b": "word " * 9 + "end"}), kind)
    assert len(read(data, max_cells=202, max_cell_length=48)[0]) == 100
    for limit, value in {"max_bytes": 1000, "max_cells": 199, "max_cell_length": 47}.items():
        with pytest.raises(ValueError, match=f"raise {limit}"):
            read(data, **{limit: value})


def test_the_repeated_rows_of_an_ods_file_count(read):
    repeated = b'<table:table-row table:number-rows-repeated="99999999"'
    with pytest.raises(ValueError, match="raise max_cells"):
        read(replaced(saved(TABLE, "ods"), b"<table:table-row", repeated))


def ods_with_far_cell(cell):
    """The cell stands in row 200,006 and column 900, as LibreOffice would write it."""
    empty = '<table:table-cell table:number-columns-repeated="899"/>'
    below = f'<table:table-row table:number-rows-repeated="200000">{empty}</table:table-row>'
    below += f"<table:table-row>{empty}{cell}{empty}</table:table-row></table:table>"
    return replaced(saved(TABLE, "ods"), b"</table:table>", below.encode())


def test_a_stray_cell_of_an_ods_file_is_named_before_it_takes_memory(read):
    data = ods_with_far_cell('<table:table-cell office:value-type="float" office:value="1"/>')
    for max_cells in (1000, 10**9):
        with pytest.raises(ValueError, match=r"row 200,006 and column 900.*raise max_cells"):
            read(data, max_cells=max_cells)
    X, y = read(ods_with_far_cell("<table:table-cell/>"), max_cells=15)
    pd.testing.assert_frame_equal(X.assign(outcome=y), TABLE)


@pytest.mark.parametrize(
    ("kind", "name"), [("dta", "Stata"), ("sas7bdat", "SAS"), ("xpt", "SAS"), ("sav", "SPSS")]
)
def test_a_damaged_file_is_refused_by_its_name(read, kind, name):
    with pytest.raises(ValueError, match=f"this {name} file cannot be read"):
        read(saved(TABLE, kind)[:150])


def test_libsvm(read):
    X, y = read("# made by hand\n+1 1:0.5 2:1\n-1 3:2e1  # a remark\n-1\n")
    assert X.to_dict("list") == {"x1": [0.5, 0, 0], "x2": [1, 0, 0], "x3": [0, 20, 0]}
    np.testing.assert_array_equal(y, np.array([1, -1, -1], dtype=np.int64), strict=True)
    X, y = read("0.5 qid:1 0:3 1:4\n", notes=["qid"])
    assert (X.to_dict("list"), y.tolist()) == ({"x0": [3], "x1": [4]}, [0.5])


def test_a_missing_value_in_libsvm(read):
    np.testing.assert_array_equal(read("1 1:nan 2:1\n0 1:2 2:NaN\n")[0], [[np.nan, 1], [2, np.nan]])


def test_times_are_not_libsvm(read):
    X, _ = read("1 09:30 10:15\n2 11:00 12:30\n", header=None)
    assert X["x1"].dt.total_seconds().tolist() == [34200, 39600]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("1 1:0.5\n" * 30 + "1 1:x\n", {}, "line 31: this libsvm file cannot be read"),
        ("1 1:1\n1,2 1:0.5\n", {}, "line 2: this libsvm file.*one label"),
        ("1 1:1\n1 2:1 1:0.5\n", {}, "line 2: this libsvm file.*rising order"),
        ("1 900000:1\n" * 200, {}, "raise max_cells"),
        ("1 2000000000:1\n", {}, "raise max_cells"),
        ("1 1:1 2:1\n" * 10, {"max_cells": 29}, "raise max_cells"),
        ("1 1:0.12345678\n", {"max_cell_length": 8}, "line 1: .*raise max_cell_length"),
    ],
)
def test_libsvm_refusals(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)
