"""Damaged files end in a table or in one clear line. SKFRANK_FUZZ sets how many are tried."""

import gzip
import io
import os
import random
import warnings
import zipfile
from datetime import date

import pandas as pd
import pytest
from saving import SAVERS, replaced, saved

from skfrank import DataWarning
from skfrank.datasets import read_table

ROUNDS = int(os.environ.get("SKFRANK_FUZZ", "300"))
ARFF = """% note
@relation r
@attribute a numeric
@attribute 'b c' {x,'y z','?'}
@attribute d date "yyyy-MM-dd HH:mm"
@attribute e string
@attribute class {no,yes}
@data
"""
SEEDS = {
    "commas.csv": 'Title\n\n,a,b c,d,class\n0,1.5,"x, y",2024-01-31,no\n1,?,007,2024-02-01,yes\n'
    '2,"1,234.5",None,,no\nTotal,1236,,,\n',
    "semicolons.csv": "a;b;c;d;class\nkg;%;;;\n1,5;12%;31/01/24 1:05 pm;true;no\n"
    "1.234;(5%);1/2/24;false;yes\n2;0;;;no\n\nSource: me\n",
    "bare.data": "1 09:30  a\n2 10:15:01 b\n3 'x y' a\n",
    "orange.tab": "a\tb\tc\td\tclass\nc\td\tt\ts\tno yes\n\tweight\t\tmeta\tclass\n"
    "1\tx\t2024-01-31\tp\tno\n?\ty\t\tq\tyes\n",
    "pairs.svm": "# note\n+1 1:0.5 2:1\n-1 qid:3 2:1e3 7:-4\n1\n",
    "dense.arff": ARFF + "1,x,'2024-01-31 10:00','it\\'s',no % c\n?,'y z',?,w,yes,{1}\n",
    "sparse.arff": ARFF + "{0 1.5, 1 'y z', 4 yes}\n{}\n{2 '2024-01-31 10:00', 3 w}, {1}\n",
}
PIECES = [
    *",;\t |\n\r\"'\\%{}?#.-+()=/:\0é²٣€\ufeff\u2028\x1a\x85İ",
    "", "\r\n", "@data", "@attribute ", "NA", "inf", "1e999", "9" * 30, "9" * 4400, "0", "sep=;\n",
    "\\ud800", "class", "date", "cD#", "Total", "```", "0001-01-01T00:00+23:59", "yyyy", "%%",
]  # fmt: skip
OPTIONS = [
    *[{}] * 12, {"header": None}, {"header": 2}, {"delimiter": " "}, {"delimiter": "'"},
    {"decimal": ","}, {"date_order": "ymd"}, {"missing": ["0"]}, {"max_cell_length": 8},
    {"transpose": True}, {"numeric": ["a"]},
]  # fmt: skip


def damage(text, rng):
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        start = rng.randrange(len(text) + 1)
        end = start + rng.choice([0, 0, 1, 1, 3, 20, 200])
        other = rng.randrange(len(text) + 1)
        piece = rng.choice(PIECES) if rng.random() < 0.8 else text[other : other + 25]
        text = text[:start] + piece + text[end:]
    return text.encode(rng.choice(["utf-8"] * 8 + ["utf-16", "cp1252"]), "replace")


def outcome(path, data, **options):
    path.write_bytes(data)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", DataWarning)
        try:
            X, y = read_table(path, **options)
        except Exception as error:
            # Only the reader's own messages begin with the file's name.
            if type(error) is ValueError and str(error).startswith(str(path)):
                assert "\n" not in str(error) and len(str(error)) < 800
                return "refused"
            raise AssertionError(f"{data!r} with {options}") from error
    assert len(X) == len(y) > 0
    assert X.shape[1] > 0 and X.columns.is_unique
    return "read"


@pytest.mark.parametrize("name", SEEDS)
def test_damaged_text(tmp_path, name):
    rng = random.Random(name)
    assert outcome(tmp_path / name, SEEDS[name].encode()) == "read"
    outcomes = {
        outcome(tmp_path / name, damage(SEEDS[name], rng), **rng.choice(OPTIONS))
        for _ in range(ROUNDS)
    }
    assert outcomes == {"read", "refused"}


def test_damaged_text_far_down_a_large_table(tmp_path):
    head, rows = "a,b,c,class\n", '1,2.5,"x, y",no\n?,0.25,z,yes\n'
    rng = random.Random(0)
    outcomes = set()
    for _ in range(ROUNDS // 6):
        damaged = damage(rows * 3, rng)
        outcomes.add(outcome(tmp_path / "t.csv", (head + rows * 510).encode() + damaged))
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize("kind", ["gz", "xlsx", "parquet", *SAVERS])
def test_damaged_bytes(tmp_path, kind):
    frame = pd.DataFrame({"a": [1.5, 2], "b": ["x", None], "class": pd.Categorical(["k", "l"])})
    frame.to_excel(book := io.BytesIO(), index=False)
    whole = {
        "gz": gzip.compress(frame.to_csv().encode(), mtime=0),
        "xlsx": book.getvalue(),
        "parquet": frame.to_parquet(),
    }.get(kind) or saved(frame.drop(columns="class").assign(y=["k", "l"]), kind)
    rng, outcomes = random.Random(kind), {outcome(tmp_path / f"t.{kind}", whole)}
    outcomes.add(outcome(tmp_path / f"t.{kind}", whole[:100]))  # random damage may hit only padding
    for _ in range(ROUNDS // 3):
        data = bytearray(whole)
        for _ in range(4 if kind in SAVERS else 1):  # those are mostly padding
            data[rng.randrange(len(data))] = rng.randrange(256)
        outcomes.add(outcome(tmp_path / f"t.{kind}", data))
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize(
    ("engine", "member", "year"),
    [
        ("openpyxl", "xl/worksheets/sheet1.xml", 2024),
        ("openpyxl", "xl/worksheets/sheet1.xml", 1850),  # which calamine would misread
        ("openpyxl", "xl/styles.xml", 1850),
        ("odf", "content.xml", 2024),
    ],
)
def test_damaged_xml_in_a_sound_archive(tmp_path, engine, member, year):
    frame = pd.DataFrame({"a": [-1.5, 2], "b": date(year, 1, 2), "class": ["k", "l"]})
    frame.to_excel(book := io.BytesIO(), index=False, engine=engine)
    xml, rng = zipfile.ZipFile(book).read(member), random.Random(f"{member}{year}")
    outcomes = {
        outcome(tmp_path / "t", replaced(book.getvalue(), xml, damage(xml.decode(), rng)))
        for _ in range(ROUNDS // 3)
    }
    assert outcomes == {"read", "refused"}
