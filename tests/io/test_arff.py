import numpy as np
import pandas as pd
import pytest

HEAD = """@relation t
@attribute a numeric
@attribute b {x,'y z',unused}
@attribute c {no,yes}
@data
"""


def test_dense(read):
    X, y = read(
        r"""% it's a comment
        @RELATION 'a name'
        @ATTRIBUTE 'a, b' INTEGER [0,9]
        @attribute "it's"{ z , '?', O'Brien,  % it's more
                           'x%y', '{,}' }
        @Attribute	text	STRING
        @attribute c {no yes}

        @DATA
        1, z, 'two\nlines, \'quoted\' \\ \u00e9\ud83d\ude00', yes % it's the end
        ?,'?',?,no
        '3' "x%y" '' ?
        4,O'Brien,NA,yes,
        5e0,'{,}',"say \"hi\"",no
        """
    )
    np.testing.assert_array_equal(X["a, b"], [1, np.nan, 3, 4, 5])
    assert X["it's"].tolist() == ["z", "?", "x%y", "O'Brien", "{,}"]
    assert list(X["it's"].cat.categories) == ["z", "?", "O'Brien", "x%y", "{,}"]
    texts = ["two\nlines, 'quoted' \\ é😀", "gap", "", "NA", 'say "hi"']
    assert X["text"].fillna("gap").tolist() == texts
    assert y.cat.codes.tolist() == [1, 0, -1, 1, 0]


def test_sparse_rows_leave_out_zeros_and_first_categories(read):
    sparse = read(HEAD + "{0 1.5, 1 'y z', 2 yes}\n{}\n7,x,yes\n{2 yes,0 ?}\n{ 1 ? }\n")
    dense = read(HEAD + "1.5,'y z',yes\n0,x,no\n7,x,yes\n?,x,yes\n0,?,no\n")
    pd.testing.assert_frame_equal(sparse[0], dense[0])
    pd.testing.assert_series_equal(sparse[1], dense[1])
    assert list(sparse[0]["b"].cat.categories) == ["x", "y z", "unused"]


def test_weights_are_refused_unless_all_are_1(read):
    assert read(HEAD + "1,x,no,{1}\n2,x,no, {1.0}\n{0 3}\n")[0]["a"].tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match=r"weights in braces.*sample_weight"):
        read(HEAD + "1,x,no,{1}\n2,x,no, {0.5}\n{0 3}, {2}\n")
    with pytest.raises(ValueError, match="line 6: the row's weight, 'x', is no number"):
        read(HEAD + "1,x,no,{x}\n")


@pytest.mark.parametrize(
    ("pattern", "cell", "expected"),
    [
        ("", "2001-04-03T12:12:12", "2001-04-03 12:12:12"),
        ('"yyyy-MM-dd HH:mm:ss"', '"2001-04-03 12:12:12"', "2001-04-03 12:12:12"),
        ("dd/MM/yy", "03/04/01", "2001-04-03"),
        ("'d MMM yyyy h:mm a'", "'3 Apr 2001 1:05 PM'", "2001-04-03 13:05"),
        ("\"yyyyMMdd'T'HHmmss.SSSZ\"", "20010403T121212.250+0200", "2001-04-03 10:12:12.25Z"),
    ],
)
def test_dates(read, pattern, cell, expected):
    X, _ = read(f"@attribute t date {pattern}\n@attribute c {{k}}\n@data\n{cell},k\n?,k\n")
    assert X["t"].tolist() == [pd.Timestamp(expected), pd.NaT]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEAD + "1,x,no\n% c\n1,x\n", "line 8: this row has 2 values, but 3 attributes"),
        (HEAD + "1,x,no,no\n", "line 6: this row has 4 values"),
        (HEAD + "{}\n1,x,yess\n", "line 7: attribute 'c' holds 'yess'.*Did you mean 'yes'"),
        (HEAD + "1,x,no\n{0 1_0}\n", "line 7: attribute 'a' holds '1_0', which is not a number"),
        (HEAD + "1,'x,no\n", "line 6: a quote is not closed"),
        (HEAD + "{3 1}\n", "line 6: '3 1' should be an attribute's position, from 0 to 2"),
        (HEAD + "{0 1,0 2}\n", "line 6: position 0 is given twice"),
        (HEAD + "{0 1\n", "line 6: this sparse row is not closed"),
        (HEAD, "no rows below @data"),
        (HEAD.replace("@data\n", ""), "no @data line"),
        (HEAD.replace("unused}", ""), "line 3: the list of values is not closed"),
        (HEAD.replace("numeric", "relational"), "line 2: attribute 'a' has the type 'relational'"),
        (HEAD.replace("@attribute b", "@attribute a"), "names are repeated: 'a'"),
        (HEAD.replace("numeric", "date") + "soon,x,no\n", "line 6: .*'soon', which is not a date"),
        ("a,b\n1,2\n", "line 1: expected @attribute"),
    ],
)
def test_refusals(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content, "table.arff")


@pytest.mark.parametrize("row", ["1,x,no\n", "{}\n"])
def test_the_limit_on_cells_counts_those_left_out(read, row):
    assert read(HEAD + row * 10, max_cells=30)[0].shape == (10, 2)
    with pytest.raises(ValueError, match="raise max_cells"):
        read(HEAD + row * 11, max_cells=30)


@pytest.mark.parametrize("row", ["1.23456,x,no\n", "{0 1.23456}\n"])
def test_the_limit_on_a_cells_length(read, row):
    with pytest.raises(ValueError, match="line 6: a cell is longer than 6 characters"):
        read(HEAD + row, max_cell_length=6)


def test_a_two_digit_year_in_the_future_is_pointed_out(read):
    text = "@attribute t date MM/dd/yy\n@attribute c {k}\n@data\n04/17/99,k\n04/17/66,k\n"
    X, _ = read(text, notes=["line 5: attribute 't' holds '04/17/66', which is read as 2066"])
    assert X["t"].dt.year.tolist() == [1999, 2066]


def test_numeric_overrides_the_declaration(read):
    X, _ = read("@attribute d {01,02}\n@attribute c {k}\n@data\n02,k\n01,k\n", numeric=["d"])
    assert X["d"].tolist() == [2, 1]
