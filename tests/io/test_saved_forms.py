"""One table, saved in many ways, reads and ranks the same."""

import gzip
import io
import re

import numpy as np
import pandas as pd
import pytest

import skfrank


def make_table():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 40)
    table = pd.DataFrame(
        {
            "größe": (rng.normal(size=40) + 2 * y).round(2),
            "income": (rng.uniform(500, 3000, 40) * (1 + 900 * y)).round(1),
            "count": rng.integers(0, 3000, 40),
            "code": rng.choice(["007", "7", "012"], 40).tolist(),
            "cover": np.where(rng.random(40) < 0.2 + 0.6 * y, "None", "café €").tolist(),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(y * 99 + np.arange(40), unit="D"),
            "class": np.where(y, "yes", "no").tolist(),
        }
    )
    table["day"] = table["day"].astype("datetime64[us]")
    table.loc[[3, 17], "größe"] = np.nan
    table.loc[[5], "cover"] = np.nan
    return table


TABLE = make_table()


def csv(table=TABLE, **options):
    return table.to_csv(**{"index": False, "lineterminator": "\n", **options})


def grouped(thousands, decimal, sep):
    marks = str.maketrans({",": thousands, ".": decimal})
    spelled = {
        name: TABLE[name].map(lambda value: f"{value:,}".translate(marks), na_action="ignore")
        for name in ("größe", "income", "count")
    }
    return csv(TABLE.assign(**spelled), sep=sep)


def binary(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def each_line(change, text=None):
    return "".join(change(line) + "\n" for line in (text or csv()).splitlines())


def with_line(number, line):
    lines = csv().splitlines()
    return "\n".join([*lines[: number - 1], line, *lines[number - 1 :]])


def arff():
    head = "@relation t\n@attribute größe real\n@attribute income real\n@attribute count integer\n"
    head += "@attribute code string\n@attribute cover string\n@attribute day date yyyy-MM-dd\n"
    return head + "@attribute class string\n@data\n" + csv(header=False, na_rep="?")


def orange(sep):
    names, rows = csv(sep=sep).split("\n", 1)
    types = sep.join(["continuous", "c", "c", "", "", "time", "string"])
    return "\n".join([names, types, sep * 6 + "class", rows])


START, INDEX = "taken to start here", "saved index"
FORMS = {
    "plain": (csv,),
    "tabs": (lambda: csv(sep="\t"),),
    "pipes": (lambda: csv(sep="|"),),
    "semicolons": (lambda: csv(sep=";"),),
    "spaces": (lambda: csv(sep=" ", na_rep="NA"),),
    "decimal commas": (lambda: csv(sep=";", decimal=","),),
    "quoted decimal commas": (lambda: csv(decimal=","),),
    "thousands commas": (lambda: grouped(",", ".", ","),),
    "thousands points": (lambda: grouped(".", ",", ";"),),
    "thousands spaces": (lambda: grouped("\xa0", ",", ";"),),
    "thousands apostrophes": (lambda: grouped("'", ".", ";"),),
    "all quoted": (lambda: csv(quoting=1),),
    "quoted and padded": (lambda: csv(quoting=1).replace('","', '" , "'),),
    "single quotes": (lambda: csv(quotechar="'", quoting=2),),
    "padded": (lambda: each_line(lambda line: "  " + line.replace(",", " ,  ") + " "),),
    "bom": (lambda: csv().encode("utf-8-sig"),),
    "utf-16": (lambda: csv(sep="\t").encode("utf-16"),),
    "utf-16 without bom": (lambda: csv().encode("utf-16-be"),),
    "windows-1252": (lambda: csv().encode("cp1252"), "read as Windows-1252"),
    "decomposed accents": (lambda: csv().replace("é", "e\u0301", 3).replace("ö", "o\u0308"),),
    "crlf": (lambda: csv(lineterminator="\r\n"),),
    "cr": (lambda: csv(lineterminator="\r"),),
    "doubled line ends": (lambda: csv(lineterminator="\r\r\n"),),
    "mixed line ends": (lambda: csv().replace("\n", "\r\n", 9).rstrip(),),
    "sep line": (lambda: "sep=;\r\n" + csv(sep=";"),),
    "code fence": (lambda: f"```csv\n{csv()}```\n",),
    "title": (lambda: "Survey, wave 2\n\n" + csv(), START),
    "padded title": (lambda: "Survey;;;;;;\nRows:;40;;;;;\n;;;;;;\n" + csv(sep=";"), START),
    "comments": (lambda: "# a, b, c, d, e, f, g, h, i\n# by me\n" + csv(), START),
    "group names": (lambda: "Body,Money,Money,Kind,Kind,Time,Result\n" + csv(), START),
    "units": (lambda: with_line(2, "cm,EUR,,,,,"), "line 2: this looks like a row of units"),
    "total": (lambda: csv() + "Total,1,2,,,,\n", "line 42: this row, 'Total', sums up"),
    "footnote": (lambda: csv() + "\nSource: a survey\n", "end above 'Source: a survey'"),
    "names again": (lambda: with_line(20, ",".join(TABLE)), "line 20: the column names stand"),
    "empty rows": (lambda: "\n,,\n" + with_line(9, ",,,,,,\n  \n") + "\n,,,,,,\n\n",),
    "empty columns": (lambda: each_line(lambda line: "," + line.replace(",", ",,", 1) + ",,"),),
    "question marks": (lambda: csv(na_rep="?"),),
    "NA": (lambda: csv(na_rep="NA"),),
    "spreadsheet errors": (lambda: csv(na_rep="#N/A"),),
    "day first": (lambda: csv(date_format="%d/%m/%Y"),),
    "month first": (lambda: csv(date_format="%m/%d/%y"),),
    "dotted dates": (lambda: csv(date_format="%d.%m.%Y %H:%M"),),
    "month names": (lambda: csv(date_format="%b %d, %Y"),),
    "index": (lambda: csv(index=True), INDEX),
    "shuffled index": (lambda: csv(TABLE.set_axis(range(80, 0, -2)), index=True), INDEX),
    "index twice": (lambda: csv(TABLE.reset_index(names="Unnamed: 0"), index=True), INDEX, INDEX),
    "row names of R": (lambda: csv(index=True, index_label=False, sep="\t"), INDEX),
    "gzip": (lambda: gzip.compress(csv().encode(), mtime=0),),
    "arff": (arff,),
    "gzipped arff": (lambda: gzip.compress(arff().encode("utf-8-sig"), mtime=0),),
    "orange": (lambda: orange("\t"),),
    "orange csv": (lambda: orange(","),),
    "xlsx": (lambda: binary(lambda file: TABLE.to_excel(file, index=False)),),
    "xlsx offset": (lambda: binary(lambda f: TABLE.to_excel(f, startrow=2, startcol=1)), INDEX),
    "parquet": (lambda: binary(TABLE.to_parquet),),
    "parquet index": (lambda: binary(TABLE.set_axis([f"r{i}" for i in range(40)]).to_parquet),),
}


def assert_is_the_table(X, y, table=TABLE):
    expected_X, expected_y = table.iloc[:, :-1], table.iloc[:, -1]
    assert [dtype.kind for dtype in X.dtypes] in (list("ffiOOM"), list("fffOOM"))
    pd.testing.assert_frame_equal(X.fillna(np.nan), expected_X, check_dtype=False, check_exact=True)
    pd.testing.assert_series_equal(y, expected_y)
    ranking = skfrank.rank_features(X, y, "info_gain")
    assert list(ranking) == list(skfrank.rank_features(expected_X, expected_y, "info_gain"))


@pytest.mark.parametrize("form", FORMS)
def test_same_table_and_ranking(read, form):
    save, *notes = FORMS[form]
    assert_is_the_table(*read(save(), "no-suffix", notes=notes))


@pytest.mark.parametrize("name", ["uci.data", "uci.csv"])
def test_without_a_header(read, name):
    X, y = read(csv(header=False, na_rep="?"), name, notes=["named x0, x1"])
    assert_is_the_table(X, y, TABLE.set_axis([f"x{i}" for i in range(7)], axis=1))


@pytest.mark.parametrize("sample", ["glass2", "voting", "credit"])
@pytest.mark.parametrize("header", [True, False])
def test_the_header_is_recognised_wherever_the_data_begins(read, sample, header):
    X, y = getattr(skfrank.datasets, f"load_{sample}")()
    table = X.assign(label=y)
    for start in range(0, 100, 7):
        part = table.iloc[start : start + 60]
        found, _ = read(csv(part, header=header, na_rep="?"), notes=["x0, x1"] * (not header))
        assert found.shape == (60, X.shape[1])
        assert all(re.fullmatch(r"x\d+", name) for name in found) != header
