"""xlsx workbooks."""

import datetime
import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900
from saving import replaced, workbook

ROWS = [["p", "q", "class"], [1, 2.5, "a"], [3, 4.5, "b"], [5, 6.5, "a"]]
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])


def edited(data, edit):
    edit(book := openpyxl.load_workbook(io.BytesIO(data)))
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


def test_errors_and_escapes(read):
    data = workbook(Data=[["a_x005F_x0020_b", "c"], ["#N/A", "a"], ["one_x000D_two", "b"]])
    X, _ = read(replaced(data, b"#N/A", b"#REF!"), missing=["?"])
    assert X["a_x0020_b"].fillna("gap").tolist() == ["gap", "one\rtwo"]


@pytest.mark.parametrize("style", ["yyyy-mm-dd hh:mm", "mm-dd-yy"])  # its own, and a built-in one
@pytest.mark.parametrize("formula", [b"", b"<f>A9-1</f>", b'<f t="shared" si="0"/>'])
@pytest.mark.parametrize(
    ("epoch", "early"),
    [(CALENDAR_WINDOWS_1900, "1850-03-04 10:30"), (CALENDAR_MAC_1904, "1902-03-04")],
)
def test_dates_before_the_epoch(read, epoch, early, formula, style):
    days = [datetime.datetime.fromisoformat(day) for day in (early, "1950-01-15")]

    def restyle(book):
        book.epoch = epoch
        book.active["A2"].number_format = style

    data = edited(workbook(Data=[["born", "c"], [days[0], "a"], [days[1], "b"]]), restyle)
    assert read(replaced(data, b"<v>-", formula + b"<v>-"))[0]["born"].tolist() == days


@pytest.mark.parametrize("number", [2**53 - 1, 2**53 + 1, -123456789012345678])
def test_long_whole_numbers_keep_their_digits(read, number):
    data = replaced(workbook(Data=ROWS), b"<v>3</v>", b"<v>%d</v>" % number)
    assert read(data)[0]["p"].tolist() == [1, number, 5]


@pytest.mark.parametrize("place", ["XFD1048576", "AHP200000"])
def test_a_stray_cell_far_away(read, place):
    data = edited(workbook(Data=ROWS), lambda book: book.active.__setitem__(place, " "))
    X, y = read(data)
    pd.testing.assert_frame_equal(X.join(y), FRAME)


def test_formats_and_far_styles_are_no_values(read):
    def dress(book):
        book.active["B2"].number_format = '0.00" days";[Red]-0.00'
        book.active["XFD90000"].font = Font(bold=True)

    rows = [["day", "gain", "c"], [datetime.date(2024, 1, 2), -1 / 3, "a"]]
    data = edited(workbook(Data=rows), dress)
    assert read(data)[0]["gain"].tolist() == [-1 / 3]


def test_a_far_value_is_a_remark_and_widens_nothing(read):
    rows = [ROWS[0], *ROWS[1:] * 1000]
    data = edited(workbook(Data=rows), lambda book: book.active.__setitem__("XFD9", "checked"))
    assert read(data, notes=["few values, such as 'checked'"])[0].shape == (3000, 2)


def test_tags_with_a_prefix(read):
    born = datetime.datetime(1850, 3, 4)
    data = workbook(Data=[["born", "n", "c"], [born, 11, "a"], [born, 12, "b"], [born, "=1", "b"]])
    for old, new in (
        (b"<v>11<", b"<v>1234567890123456789<"),
        (b"<v>12<", b"<v>1234567890123456788<"),
    ):
        data = replaced(data, old, new)
    source = zipfile.ZipFile(io.BytesIO(data))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            xml = source.read(name)
            if "worksheets/sheet" in name:
                xml = re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x=")
            copy.writestr(name, xml)
    X, _ = read(buffer.getvalue(), notes=["never calculated"])
    assert X["born"].tolist() == [born] * 3
    assert X["n"][:2].tolist() == [1234567890123456789, 1234567890123456788]


def strict(data):
    usual, own = b"http://schemas.openxmlformats.org/", b"http://purl.oclc.org/ooxml/"
    data = replaced(data, usual + b"spreadsheetml/2006/", own + b"spreadsheetml/")
    return replaced(data, usual + b"officeDocument/2006/", own + b"officeDocument/")


@pytest.mark.parametrize("saved_as", [bytes, strict])
def test_strict_xlsx_and_a_newer_error_value(read, saved_as):
    data = replaced(workbook(Data=[*ROWS, [7, "#N/A", "b"]]), b"#N/A", b"#FIELD!")
    X, y = read(saved_as(data))
    pd.testing.assert_frame_equal(X.join(y)[:3], FRAME)
    assert np.isnan(X.q[3])


def test_a_formula_without_a_result_far_down(read):
    data = workbook(Data=[ROWS[0], *ROWS[1:] * 100, ["=1+1", 1, "b"]])
    assert read(data, notes=["never calculated"])[0].p.isna().sum() == 1
