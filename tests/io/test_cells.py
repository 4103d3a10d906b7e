"""What a column of written cells becomes."""

import numpy as np
import pandas as pd
import pytest

GAP = np.nan


@pytest.fixture
def column(read):
    def column(cells, sep=";", **options):
        rows = "".join(f'"{cell}"{sep}k\n' for cell in cells)
        return read(f"a{sep}class\n{rows}", **{"header": 1, **options})[0]["a"]

    return column


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "-2", "+3", "0"], [1, -2, 3, 0]),
        (["1e3", "2.5E-1", ".5", "5."], [1000.0, 0.25, 0.5, 5.0]),
        (["0.1234567890123456789", "1e400", "-inf"], [0.1234567890123456789, np.inf, -np.inf]),
        (["1", "", "?", "NA", "-", ".", "#DIV/0!"], [1.0, *[GAP] * 6]),
        (["1,5", "1.234,5", "2"], [1.5, 1234.5, 2.0]),
        (["1,234", "1,234,567", "12,34,567"], [1234, 1234567, 1234567]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["\u22121.5", "(2.5)", "3.5-", "\uff14.5"], [-1.5, -2.5, -3.5, 4.5]),
        (["12.5%", "0", "100 %"], [0.125, 0.0, 1.0]),
        (["$1,200.50", "-$3", "($4)", "$-5"], [1200.5, -3.0, -4.0, -5.0]),
        (["1 200,50 €", "3 €"], [1200.5, 3.0]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["true", "FALSE", "True"], [True, False, True]),
    ],
)
def test_numbers(column, cells, expected):
    np.testing.assert_array_equal(column(cells).to_numpy(), np.array(expected), strict=True)


def test_gaps_cost_neither_digits_nor_truth(column):
    assert column(["9007199254740993", ""]).tolist() == [9007199254740993, pd.NA]
    assert column(["true", "NA"]).tolist() == [True, pd.NA]


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "7", "12"],
        ["007", "012", "None"],
        ["None", "none of it", "-", "Na"],
        ["(1)", "(2)"],
        ["1-2", "3-4"],
        ["1.2.10", "1.3.11"],
        ["1_000", "2_000"],
        ["10²", "10³"],
        ["1:10", "1:20"],
        ["=1+1", "<b>", "two\nlines"],
    ],
)
def test_text_stays_as_written(column, cells):
    values = column(cells)
    assert values.tolist() == cells
    assert values.dtype == pd.Series(cells).dtype


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (["1.5", "2.5", "about 3"], "line 4: column 'a' has 'about 3' among its numbers"),
        (["None", "1", "2"], 'pass missing=["None"] if it stands for a missing value'),
        (["1.5", "2.5", "3,5"], "line 4: column 'a' has '3,5' among its numbers"),
        (["$1", "$2", "€3"], "'€3' among its numbers"),
        (["2024-01-31", "2024-02-30", "2024-03-01"], "'2024-02-30' among its dates"),
        (["31/01/2024", "01/31/2024"], "'01/31/2024' among its dates"),
        (["red", "blue", "Red"], "line 4: column 'a' has both 'red' and 'Red'"),
        (["1" * 25, "2" * 5000], "too long for 64 bits"),
    ],
)
def test_text_that_may_not_be_meant_is_pointed_out(column, cells, note):
    assert column(cells, notes=[note]).tolist() == cells


def test_words_for_gaps_can_be_replaced(column):
    assert column(["EU", "NA"], notes=['pass missing=["NA"]']).tolist() == ["EU", "NA"]
    assert column(["EU", "NA"], missing=["NA"]).isna().tolist() == [False, True]
    assert column(["NO", "NA"]).isna().tolist() == column(["yes", "NA"]).isna().tolist()
    assert column(["EU", "NA", "?"], missing=[]).isna().tolist() == [False, False, True]
    found = column(["1.5", "-999.0", "unknown", "NA"], missing=[-999, "unknown"])
    np.testing.assert_array_equal(found, [1.5, GAP, GAP, GAP])


@pytest.mark.parametrize(("cell", "sep"), [("1.234", ";"), ("1,234", ";"), ("1,234", "\t")])
def test_an_ambiguous_number_is_refused_until_settled(column, cell, sep):
    with pytest.raises(ValueError, match=rf"line 3: column 'a' holds '{cell}'.*decimal=\",\""):
        column(["5", cell], sep)
    other = {".": ",", ",": "."}[cell[1]]
    assert column(["5", cell], sep, decimal=cell[1]).tolist() == [5, 1.234]
    assert column(["5", cell], sep, decimal=other).tolist() == [5, 1234]


def test_between_commas_the_point_is_the_decimal_mark(column):
    assert column(["5", "1.234"], ",").tolist() == [5, 1.234]
    assert column(["5", "1,234"], ",", notes=["The first is assumed"]).tolist() == [5, 1234]


def test_other_columns_settle_a_doubt(read):
    X, _ = read("a;b;c;d;y\n1.234;0,5;01/02/2024;01/31/2024;k\n")
    assert X.iloc[0].tolist()[:3] == [1234, 0.5, pd.Timestamp("2024-01-02")]


def test_a_decimal_comma_between_commas_settles_a_doubt_only_with_a_note(read):
    X, _ = read('a,b,y\n1.234,"1,2",k\n', notes=["The second is assumed"])
    assert X.iloc[0].tolist() == [1234, 1.2]


def test_lists_among_decimal_points_are_pointed_out(read):
    read('a,b,y\n"1,2",0.5,k\n3,1.5,k\n', notes=["decimal comma, though other columns"])


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-02-01T10:30:15.25", "2024-02-01 10:30:15.25"),
        ("2024-02-01 10:30+02:00", "2024-02-01 08:30Z"),
        ("2024/2/1", "2024-02-01"),
        ("01.02.2024", "2024-02-01"),
        ("1-Feb-24", "2024-02-01"),
        ("February 1, 2024", "2024-02-01"),
        ("1/31/99 12:05 AM", "1999-01-31 00:05"),
        ("31/1/2024 1:05:06 pm", "2024-01-31 13:05:06"),
        ("1492-10-12", "1492-10-12"),
    ],
)
def test_dates(column, cell, expected):
    assert column([cell, "?"]).tolist() == [pd.Timestamp(expected), pd.NaT]


def test_times_of_day(column):
    found = column(["09:30", "1:00:01.5", "2 days 00:00:01"])
    assert found.dt.total_seconds().tolist() == [34200, 3601.5, 172801]


def test_an_ambiguous_date_is_refused_until_settled(column):
    cells = ["01/01/03", "01/02/03"]
    with pytest.raises(ValueError, match=r"line 3: .*'01/02/03'.*date_order=\"dmy\""):
        column(cells)
    for order, expected in {"dmy": "2003-02-01", "mdy": "2003-01-02", "ymd": "2001-02-03"}.items():
        assert column(cells, date_order=order)[1] == pd.Timestamp(expected)


def test_a_two_digit_year_in_the_future_is_pointed_out(column):
    note = "line 3: column 'a' holds '04/17/66', which is read as 2066: the years 00 to 68"
    assert column(["04/17/99", "04/17/66"], notes=[note]).dt.year.tolist() == [1999, 2066]
    assert column(["04/17/2066"]).dt.year.tolist() == [2066]


@pytest.mark.parametrize(("last", "width"), [(12, 2), (365, 3)])
def test_padded_numbers(column, last, width):
    days = [f"{day:0{width}}" for day in range(1, last + 1)]
    assert column(days, notes=['pass numeric=["a"]']).tolist() == days
    assert column(days, numeric=["a"]).tolist() == list(range(1, last + 1))


@pytest.mark.parametrize("stray", ["1.99.", "########"])
def test_a_stray_cell_among_numbers(column, stray):
    cells = ["1,5", stray, "2"]
    assert (
        column(cells, notes=['With numeric=["a"], all such cells are missing values']).tolist()
        == cells
    )
    found = column(cells, numeric="a", notes=["line 3: column 'a' has 1 missing value in place of"])
    np.testing.assert_array_equal(found, [1.5, GAP, 2])


def test_numeric_refuses_what_cannot_be_meant(column):
    with pytest.raises(ValueError, match=r"no column 'A' for numeric\. Did you mean 'a'"):
        column(["1"], numeric=["A"])
    with pytest.raises(ValueError, match="line 2: column 'a' holds no numbers, but 'red'"):
        column(["red", "blue"], numeric=["a"])
    with pytest.raises(ValueError, match="line 4: column 'a' holds '3,5', which is not a number"):
        column(["1.5", "2.5", "3,5"], numeric=["a"])
