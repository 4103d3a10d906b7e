"""Headers, rows, options and limits of text files."""

import csv
import gzip

import numpy as np
import pytest

from skfrank.datasets import read_table

ROWS = "1,2,a\n3,4,b\n5,6,a\n7,8,b\n"
TABLE = "p,q,class\n" + ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE + "\n9,a\n", "line 7: this row has 2 cells, but line 1 names 3 columns"),
        (TABLE + "9,1,5,a\n" + ROWS, "line 6: this row has 4 cells"),
        ("p,q,class\n1,2\n" + ROWS, "line 2: this row has 2 cells"),
        ("p,q,class\n1,2,3,a\n" + ROWS, "line 2: this row has 4 cells"),
        ("p,q,class\n1,5,2,a\n2,5,2,b\n", "line 2: this row has 4 cells"),
        (TABLE + '1,2,"two\nlines"\nstray\n' + ROWS, "line 8: this row has 1 cell,"),
        (TABLE + '1,2,"open\n' + ROWS, "line 6: a quote opens here"),
        (TABLE + '1,2,"open\n3,4,"b"\n', "line 6: a quote opens here"),
        ("p,q,class\n", "no rows of data"),
        (" \n,,\n", "there is nothing in it"),
        ("class\na\nb\n", "no column to rank.*delimiter"),
        ("<!DOCTYPE html>\n<p>a,b</p>", "web page"),
        (bytes(range(1, 256)) * 4, "not a table that skfrank reads"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old or encrypted workbook"),
        (gzip.compress(TABLE.encode(), mtime=0)[:-9], "gzip data is damaged"),
        (TABLE.encode() + b"1,2,\x81\x8d\n", "line 6: this is neither UTF-8.*encoding="),
    ],
)
def test_refusals(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_paths(tmp_path):
    (tmp_path / "sales.csv").write_text(TABLE)
    with pytest.raises(FileNotFoundError, match=r"Did you mean 'sales\.csv'"):
        read_table(tmp_path / "sale.csv")
    with pytest.raises(IsADirectoryError, match="is a folder"):
        read_table(tmp_path)


def test_target(read):
    X, y = read(TABLE, target="p")
    assert (list(X), y.name, y.tolist()) == (["q", "class"], "p", [1, 3, 5, 7])
    with pytest.raises(ValueError, match=r"no column 'Clas' for target\. Did you mean 'class'"):
        read(TABLE, target="Clas")


def test_repeated_names_are_numbered(read):
    X, y = read("a,b,a,y\n5,2,3,k\n", notes=["line 1: column names are repeated"])
    assert (X.to_dict("list"), y.name) == ({"a": [5], "b": [2], "a.1": [3]}, "y")
    X, y = read("a,a,a.1,a\n5,2,3,k\n", notes=["the later ones are 'a.2', 'a.3'"])
    assert (list(X), y.name) == (["a", "a.2", "a.1"], "a.3")


def test_rows_without_a_label_are_kept(read):
    assert read(TABLE + "9,9,\n")[1].isna().tolist() == [False] * 4 + [True]


@pytest.mark.parametrize(
    ("first", "names", "note"),
    [
        ("2019,2020,class", ["2019", "2020"], "taken for column names"),
        ("0,1,2", ["0", "1"], "taken for column names"),
        ("age,2020,class", ["age", "2020"], None),
        ("# p,q,class", ["p", "q"], None),
        ("p,,class", ["p", "x1"], None),
        ("1,2,b", ["x0", "x1"], "pass header=1"),
        ("2.5,1.5,rare", ["x0", "x1"], "pass header=1"),
        ("?,?,a", ["x0", "x1"], "pass header=1"),
    ],
)
def test_first_line(read, first, names, note):
    X, _ = read(f"{first}\n{ROWS}", notes=[note] if note else [])
    assert (list(X), len(X)) == (names, 4 + (names[0] == "x0"))


def test_words_that_recur_among_numbers_are_not_names(read):
    rows = "5more,low,a\n2,low,b\n5more,high,b\n3,high,a\n4,low,a\n2,high,b\n"
    assert len(read(rows, notes=["named x0, x1", "'5more' among its numbers"])[0]) == 6


def test_files_of_words_put_end_to_end(read):
    part = "p,q,class\n" + "u,v,a\nv,w,b\nw,u,c\n" * 3
    X, _ = read(part * 2, notes=["line 11: the column names stand here again"])
    assert (list(X), len(X)) == (["p", "q"], 18)


def test_header_option(read):
    assert list(read("a,b,c\n\n9,8,b\n" + ROWS, header=3)[0]) == ["9", "8"]
    assert read("0,1,2\n3,4,5\n", header=None)[1].tolist() == [2, 5]
    with pytest.raises(ValueError, match="line 2: there are no column names here"):
        read("title\n\n" + TABLE, header=2)


def test_details_above_a_narrow_table(read):
    X, y = read("Site,Oslo\nRows,4\n\np,class\n1,a\n2,b\n3,a\n4,b\n", notes=["line 4"])
    assert (X["p"].tolist(), y.name) == ([1, 2, 3, 4], "class")


def test_data_is_not_mistaken_for_units_or_a_total(read):
    X, _ = read("p,q,class\nlow,low,a\n" + ROWS, notes=["among its numbers"] * 2)
    assert len(X) == 5
    X, _ = read("firm,staff,class\nBP,5,1\nShell,7,0\nTotal,9,1\n")
    assert X["firm"].tolist() == ["BP", "Shell", "Total"]


def test_a_note_beside_the_table_is_not_the_class(read):
    text = "p,q,class,\n1,2,a,check this\n3,4,b,\n5,6,a,\n"
    X, y = read(text, notes=["line 2: column 4 has no name"])
    assert (list(X), y.name) == (["p", "q"], "class")


def test_quotes_that_are_only_text(read):
    X, _ = read('p\tclass\n"Big" shoes\ta\n5" nail\tb\n\'tis\ta\n')
    assert X["p"].tolist() == ['"Big" shoes', '5" nail', "'tis"]


def test_delimiter_and_encoding_options(read):
    X, _ = read("p:class\nЖди:a\n".encode("cp1251"), delimiter=":", encoding="cp1251")
    assert X["p"].tolist() == ["Жди"]


@pytest.mark.parametrize(
    "option",
    [
        {"header": 0},
        {"header": True},
        {"decimal": ";"},
        {"delimiter": ", "},
        {"date_order": "day"},
        {"encoding": "zip"},
        {"max_cells": 0},
    ],
)
def test_bad_options_are_named(read, option):
    with pytest.raises(ValueError, match=f"^{next(iter(option))} "):
        read(TABLE, **option)


def test_an_option_that_does_not_apply_is_pointed_out(read):
    read(TABLE, sheet="Data", notes=["sheet does not apply"])


@pytest.mark.parametrize(
    ("limit", "needed"), [("max_bytes", len(TABLE)), ("max_cells", 12), ("max_cell_length", 5)]
)
def test_limits_are_exact_and_adjustable(read, limit, needed):
    before = csv.field_size_limit()
    assert read(TABLE, **{limit: needed})[0].shape == (4, 2)
    with pytest.raises(ValueError, match=f"raise {limit}"):
        read(TABLE, **{limit: needed - 1})
    assert csv.field_size_limit() == before


def test_the_limit_on_bytes_counts_them_unpacked(read):
    with pytest.raises(ValueError, match="more than 100,000 bytes"):
        read(gzip.compress((TABLE + ROWS * 10_000).encode(), mtime=0), max_bytes=100_000)


def test_long_cells_and_many_rows(read):
    long = "word, " * 50_000 + "end"
    X, y = read(TABLE.replace("1,2,a", f'1,2,"{long}"') + ROWS * 20_000)
    assert y[0] == long
    assert X["q"].tolist() == [2, 4, 6, 8] * 20_001


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("word", ["€5 off", "±½", "ÉÈ", "ÉÈÊ"])
def test_text_that_is_not_like_prose_keeps_its_encoding(read, encoding, word):
    notes = ["line 2: this is not UTF-8"] if encoding == "cp1252" else []
    X, _ = read(f"p,class\n{word},a\n".encode(encoding), header=1, notes=notes)
    assert X["p"].tolist() == [word]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "cp1252"])
@pytest.mark.parametrize("name", ["p", "µg", "été"])
def test_the_encoding_is_found_whatever_comes_first(read, encoding, name):
    notes = ["this is not UTF-8"] if encoding == "cp1252" else []
    X, _ = read(f"{name},class\n€5,a\n€7,b\n".encode(encoding), notes=notes)
    assert X[name].tolist() == [5, 7]


@pytest.mark.parametrize("encoding", ["utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("word", ["ab", "да", "😀"])
@pytest.mark.parametrize("end", ["", "\n"])
def test_wide_encodings_with_their_mark(read, encoding, word, end):
    X, y = read(f"\ufeffn,y\n1,{word}\n2,b{end}".encode(encoding))
    assert (X.n.tolist(), y.tolist()) == ([1, 2], [word, "b"])


def test_a_nul_is_refused(read):
    with pytest.raises(ValueError, match="line 41: it holds a NUL"):
        read("n,y\n" + "1,a\n" * 39 + "1\x002,b\n")


def test_the_end_mark_of_dos(read):
    assert read("n,y\n1,a\n2,b\n\x1a")[1].tolist() == ["a", "b"]
    data = "n,y\n1,café\n2,b\n\x1a".encode("cp1252")
    assert read(data, notes=["Windows-1252"])[1].tolist() == ["café", "b"]


def test_aligned_numbers_then_a_tab_and_a_quoted_name(read):
    text = """18.0   8   307.0\t"chevy 'cuda' 340"\n15.0   8   ?    \t"buick, old"\n"""
    X, y = read(text, "auto-mpg.data", notes=["looks like data"])
    np.testing.assert_array_equal(X, [[18, 8, 307], [15, 8, np.nan]])
    assert y.tolist() == ["chevy 'cuda' 340", "buick, old"]
