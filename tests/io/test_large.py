"""pandas splits and parses a large table, which must read just as a small one does."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest

from skfrank._io import delimited

N_ROWS, LATE = 3000, 2500  # the late row is far beyond those that are looked at closely


def lines(sep=","):
    rows = [[i % 50, i / 8, ["red", "blue"][i % 2], "ab"[i % 2]] for i in range(N_ROWS)]
    return [sep.join(map(str, row)) for row in [["n", "x", "word", "class"], *rows]]


def with_row(row, sep=",", end="\n"):
    """The table with another row at position LATE, which is on line LATE + 2."""
    table = lines(sep)
    table.insert(LATE + 1, row)
    return end.join(table) + end


@pytest.fixture(autouse=True, params=[500, 250_000])
def block_size(request, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", request.param)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("sep", [",", ";", "\t", " ", ", "])
def test_plain_columns(read, sep, end):
    X, y = read(end.join(lines(sep)))
    np.testing.assert_array_equal(X["n"], np.arange(N_ROWS, dtype=np.int64) % 50, strict=True)
    np.testing.assert_array_equal(X["x"], np.arange(N_ROWS) / 8, strict=True)
    assert (X["word"].tolist(), y.tolist()) == (["red", "blue"] * 1500, ["a", "b"] * 1500)
    X.loc[0, ["n", "x", "word"]] = [7, 0.5, "green"]  # the frame is the user's to change
    assert X.iloc[0].tolist() == [7, 0.5, "green"]


@pytest.mark.parametrize("width", [4, 1200])
@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (";", ",")])
def test_every_digit_and_gap_is_kept(read, width, sep, decimal):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40_000 // width, width)) * 1e-3
    values[rng.random(values.shape) < 0.01] = np.nan
    table = pd.DataFrame(values).add_prefix("v").assign(sign="-", label="k")
    X, _ = read(table.to_csv(index=False, sep=sep, decimal=decimal, na_rep="NA"))
    pd.testing.assert_frame_equal(X, table.iloc[:, :-1], check_exact=True)


@pytest.mark.parametrize(
    ("row", "column", "expected", "note"),
    [
        ("007,1,red,a", "n", "007", "column 'n' has leading zeros, as in '007'"),
        ("2.5,1,red,a", "n", 2.5, None),
        ('"1,234.5",1,red,a', "n", 1234.5, None),
        ("9007199254740993,1,red,a", "n", 9007199254740993, None),
        ("1,(2.5),red,a", "x", -2.5, None),
        ("1,True,red,a", "x", np.nan, "line 2502: column 'x' has 1 missing value in place"),
        ("1,1,Red,a", "word", "Red", "line 2502: column 'word' has both"),
        ('1,1,"a, ""b""",a', "word", 'a, "b"', None),
        ('1,1,"two\r\nlines",a', "word", "two\r\nlines", None),
        ('1,1,5" nail,a', "word", '5" nail', None),
        ("1,1,-,a", "word", "-", None),
    ],
)
def test_a_late_cell_counts(read, row, column, expected, note):
    X, _ = read(with_row(row), notes=[note] if note else [])
    np.testing.assert_equal((len(X), X[column].tolist()[LATE]), (N_ROWS + 1, expected))


def test_gaps_cost_no_digits(read):
    X, _ = read(with_row("9007199254740993,1,red,a\n?,-999.0,red,a"), missing=[-999])
    assert X["n"].tolist()[LATE : LATE + 2] == [9007199254740993, pd.NA]
    assert np.flatnonzero(X["x"].isna()).tolist() == [LATE + 1]


@pytest.mark.parametrize(
    ("row", "note"),
    [("", None), (" , ,,", None), ("# remark", None), ("n,x,word,class", "line 2502: the column")],
)
def test_a_late_row_is_skipped(read, row, note):
    X, _ = read(with_row(row), notes=[note] if note else [])
    pd.testing.assert_frame_equal(X, read("\n".join(lines()))[0])


@pytest.mark.parametrize(
    ("tail", "note"),
    [
        ("Total,1.5,,\n,,,\n", "line 3002: this row, 'Total', sums up"),
        ("\nSource: me,,,\nand you,,,\n", "line 3003: the table is taken to end"),
    ],
)
def test_what_stands_below_is_skipped(read, tail, note):
    X, _ = read("\n".join([*lines(), tail]), notes=[note])
    pd.testing.assert_frame_equal(X, read("\n".join(lines()))[0])


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ("1,2,a", {}, "line 2502: this row has 3 cells"),
        ("1,2,red,a,b\n1,2,a", {}, "line 2502: this row has 5 cells"),
        ('1,2,"red,a', {}, "line 2502: a quote opens here"),
        (f"1,2,{'r' * 101},a", {"max_cell_length": 100}, "line 2502: a cell is longer"),
        ("1,2,red,a", {"max_cells": 4 * N_ROWS}, "raise max_cells"),
    ],
)
def test_errors_keep_their_line(read, row, options, message, end):
    with pytest.raises(ValueError, match=message):
        read(with_row(row, end=end), **options)


def test_a_late_doubt_about_the_decimal_mark_is_refused(read):
    with pytest.raises(ValueError, match=r"line 3002: column 'n' holds '1\.000'"):
        read("n;class\n" + "5;a\n" * N_ROWS + "1.000;b\n?;a\n")


@pytest.mark.parametrize(
    ("options", "note"), [({"index": False, "header": False}, "named x0"), ({}, "saved index")]
)
def test_columns_without_a_name_cost_no_further_pass(read, options, note):
    table = read("\n".join(lines()))[0].assign(label="k")
    with mock.patch("pandas.read_csv", wraps=pd.read_csv) as read_csv:
        X, _ = read(table.to_csv(**options), notes=[note])
    assert read_csv.call_count == 1
    assert X.to_numpy().tolist() == table.iloc[:, :-1].to_numpy().tolist()


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (range(N_ROWS, 0, -1), "saved index"),
        ([*range(LATE), *range(N_ROWS - LATE)], "saved index"),
        ([""] * LATE + ["see me"] + [""] * (N_ROWS - LATE - 1), "line 2502: column 1 has no name"),
        ([row // 3 for row in range(N_ROWS)], None),
    ],
)
def test_a_column_without_a_name_is_judged_by_all_its_rows(read, cells, note):
    rows = (f"{cell},{line}" for cell, line in zip(["", *cells], lines(), strict=True))
    X, _ = read("\n".join(rows), notes=[note] if note else [])
    assert list(X) == ["x0"] * (not note) + ["n", "x", "word"]


def test_arff(read):
    head = "@attribute n real\n@attribute x real\n@attribute w string\n@attribute c {a,b}\n@data\n"
    rows = "\n".join(lines()[1:] * 2)
    X, y = read(f"{head}{rows}\n?,'1.5','?',b")
    np.testing.assert_array_equal(X["n"], [*np.arange(2 * N_ROWS) % 50, np.nan])
    assert (X["x"].iloc[-1], X["w"].iloc[-1], y.iloc[-1]) == (1.5, "?", "b")
    with pytest.raises(ValueError, match="line 6006: attribute 'x' holds 'NA'"):
        read(f"{head}{rows}\n1,NA,red,b")
