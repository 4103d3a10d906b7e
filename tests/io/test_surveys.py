"""Labels, missing values, dates and text in SPSS, Stata and SAS; and units in cells."""

from functools import partial

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from draws import SEEDS
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from saving import saved, workbook

WRITERS = {
    "sav": pyreadstat.write_sav,
    "zsav": partial(pyreadstat.write_sav, compress=True),
    "dta": pyreadstat.write_dta,
    "xpt 5": partial(pyreadstat.write_xport, file_format_version=5),
    "xpt 8": partial(pyreadstat.write_xport, file_format_version=8),
}
LABELLING = pytest.mark.parametrize("kind", ["sav", "dta"])


@pytest.fixture
def written(tmp_path):
    def write(kind, columns, **options):
        WRITERS[kind](pd.DataFrame(columns), str(tmp_path / "t"), **options)
        return (tmp_path / "t").read_bytes()

    return write


@pytest.mark.parametrize("kind", WRITERS)
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seed=SEEDS, n_rows=st.integers(2, 130), n_columns=st.integers(1, 4))
def test_what_is_written_is_read_back(read, written, kind, seed, n_rows, n_columns):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "amount": random.integers(-999, 999, n_rows) / 8,
            "text": random.choice(["é", "Grüße", "да", "x y", "007"], n_rows),
            "day": pd.Timestamp("1955")
            + pd.to_timedelta(random.integers(10**5, size=n_rows) * 7, "h"),
            "answer": random.choice([1.0, 2.0, 4.0], n_rows),
        }
    )
    table = table.mask((random.random(table.shape) < 0.2) & (np.arange(n_rows) > 0)[:, None])
    table = table.iloc[:, random.permutation(4)[:n_columns]].assign(y=np.arange(n_rows) / 2)
    labels = {1: "non", 2: "peut-être", 4: "да"}
    is_labelled = "answer" in table and not kind.startswith("xpt")
    options = {"variable_value_labels": {"answer": labels}} if is_labelled else {}
    X, y = read(written(kind, table, **options))
    if is_labelled:
        assert list(X["answer"].cat.categories) == list(labels.values())
        table["answer"] = table["answer"].map(labels)
    found = X.assign(y=y)
    assert list(found) == list(table) and len(found) == n_rows
    assert_array_equal(found.isna(), table.isna())
    assert all(found[name].dropna().tolist() == table[name].dropna().tolist() for name in table)


def test_spss_answers_that_are_missing(read, written):
    labels = {"q": {1: "no", 2: "yes"}}
    for answers, options in (
        ([1, 2, np.nan, 1], {"variable_value_labels": labels}),
        (
            [1, 2, 9, 1],
            {
                "variable_value_labels": {"q": labels["q"] | {9: "refused"}},
                "missing_ranges": {"q": [9]},
            },
        ),
    ):
        X, _ = read(written("sav", {"q": answers, "y": range(4)}, **options))
        assert (list(X.q.cat.categories), X.q.cat.codes.tolist()) == (["no", "yes"], [0, 1, -1, 0])


@LABELLING
def test_codes_that_share_a_label_are_one_category(read, written, kind):
    labels = {"q": {1: "no", 2: "yes", 3: "no"}}
    X, _ = read(written(kind, {"q": [1, 2, 3], "y": range(3)}, variable_value_labels=labels))
    assert (list(X.q.cat.categories), X.q.cat.codes.tolist()) == (["no", "yes"], [0, 1, 0])


@LABELLING
def test_a_scale_that_is_labelled_at_its_ends(read, written, kind):
    labels = {"q": {1: "never", 5: "always", 9: "refused"}}
    data = written(kind, {"q": [1, 2, 3, 4, 5], "y": range(5)}, variable_value_labels=labels)
    assert read(data, numeric=["q"])[0].q.tolist() == [1, 2, 3, 4, 5]
    assert_array_equal(read(data, numeric=["q"], missing=[5])[0].q, [1, 2, 3, 4, np.nan])


def test_statas_encoding_and_periods(read, tmp_path):
    months = pd.to_datetime(["1959-10-01", None, "2024-01-01"])
    text = "да".encode("cp1251").decode("latin-1")
    table = pd.DataFrame(
        {"word": text, **dict.fromkeys(["tm", "tq", "tw"], months), "y": [1, 2, 3]}
    )
    periods = {name: name for name in ("tm", "tq", "tw")}
    table.to_stata(tmp_path / "t", write_index=False, version=114, convert_dates=periods)
    X, _ = read((tmp_path / "t").read_bytes(), encoding="cp1251")
    assert X.word.tolist() == ["да"] * 3
    assert all(X[name].dropna().tolist() == months.dropna().tolist() for name in periods)


def test_a_transport_file_of_short_rows_loses_none(read):
    data = saved(pd.DataFrame({"word": ["cafe", "b"] * 50, "y": np.arange(100.0)}), "xpt")
    X, y = read(data.replace(b"cafe", "café".encode("cp1252")), target="y")
    assert X.word.tolist() == ["café", "b"] * 50 and y.tolist() == list(range(100))


@pytest.mark.parametrize(
    ("cells", "unit", "numbers"),
    [
        (["50 bhp", "53 bhp", "", "61.5 bhp", "0"], "bhp", [50, 53, np.nan, 61.5, 0]),
        (["698.62K", "12.5K", "3K"], "K", [698.62, 12.5, 3]),
    ],
)
def test_a_shared_unit(read, cells, unit, numbers):
    text = "p,y\n" + "".join(f"{cell},a\n" for cell in cells)
    assert read(text, notes=[f"with the unit '{unit}'"])[0].p[0] == cells[0]
    assert_array_equal(read(text, numeric=["p"])[0].p, numbers)


@pytest.mark.parametrize("odd", ["1.2M", "950"])
def test_mixed_units_are_an_error(read, odd):
    with pytest.raises(ValueError, match=f"line 4: column 'p' mixes units.*'{odd}'"):
        read(f"p,y\n698.62K,a\n12.5K,b\n{odd},a\n", numeric=["p"])


def test_short_codes_have_no_unit(read):
    assert read("net,seat,place,y\n3G,1A,1st,a\n4G,2B,4th,b\n5G,12C,5th,a\n")[0].shape == (3, 3)


def test_numbers_of_which_a_few_are_padded(read):
    read("weight,y\n095,a\n110,b\n150,a\n", notes=['numeric=["weight"]'])


ROWS = [["age", "y"], *([20 + row, "ab"[row % 2]] for row in range(5))]
TEXT = "".join(f"{age},{y}\n" for age, y in ROWS)


@pytest.mark.parametrize(
    "content",
    [TEXT + "see notes\n", TEXT + "see notes,\n", workbook(Data=[*ROWS, ["see notes"]])],
    ids=["short", "padded", "xlsx"],
)
def test_a_footnote_in_the_very_next_row(read, content):
    assert read(content, notes=["end above 'see notes'"])[0].age.tolist() == [20, 21, 22, 23, 24]


DAY, MOMENT = pd.Timestamp("2014-10-04"), pd.Timestamp("2014-10-04 10:30:15")
SPSS_DAY, SAS_MOMENT = 13_631_760_000, 20_000 * 86_400 + 37_815
LONG = pd.Timedelta(hours=30)


@pytest.mark.parametrize(
    ("kind", "shown_as", "count", "expected"),
    [
        *(("sav", form, 108_000, LONG) for form in ("TIME8", "DTIME11", "MTIME8")),
        *(("sav", form, SPSS_DAY, DAY) for form in ("MOYR8", "QYR8", "WKYR10", "EDATE10")),
        ("sav", "WKDAY9", 3, 3),
        *(("xpt 8", form, 108_000, LONG) for form in ("TIME8.", "HHMM5.", "TIME11.2")),
        *(("xpt 8", form, 20_000, DAY) for form in ("MONYY7.", "YYQ6.", "DDMMYYS10.", "DATE9.")),
        *(("xpt 8", form, SAS_MOMENT, MOMENT) for form in ("DTDATE9.", "E8601DT19.")),
        ("xpt 8", "YEARFMT.", 2001, 2001),  # a user's own
        ("xpt 8", "DATE9.", 1e30, 1e30),
        *(("dta", form, 20_000, DAY) for form in ("%tdnn/dd/CCYY", "%-td", "%d")),
        *(("dta", form, SAS_MOMENT * 1000, MOMENT) for form in ("%tcHH:MM", "%tC")),
        ("dta", "%9.0g", 20_000, 20_000),
    ],
)
def test_the_format_says_what_is_a_time(read, written, kind, shown_as, count, expected):
    data = written(kind, {"at": [count, np.nan], "y": [1, 2]}, variable_format={"at": shown_as})
    found = read(data)[0]["at"]
    assert found[0] == pytest.approx(expected) if count == 1e30 else found[0] == expected
    assert found.isna().tolist() == [False, True]


@pytest.mark.parametrize("kind", ["xpt 5", "xpt 8"])
def test_only_the_first_data_set_of_a_transport_file_is_read(read, written, kind):
    first, second = (written(kind, {"a": [1.0, 2, n], "y": [4.0, 5, 6]}) for n in (3, 9))
    X, y = read(first + second[240:], notes=["2 data sets, and only the first is read"])
    assert (X.a.tolist(), y.tolist()) == ([1, 2, 3], [4, 5, 6])


def test_a_labelled_code_is_a_number_unless_it_is_declared_missing(read, written):
    columns = {"age": [30, 99, 41], "y": range(3)}
    labels = {"variable_value_labels": {"age": {99: "99 or older"}}}
    assert read(written("sav", columns, **labels), numeric=["age"])[0].age.tolist() == [30, 99, 41]
    X, _ = read(written("sav", columns, **labels, missing_ranges={"age": [99]}), numeric=["age"])
    assert_array_equal(X.age, [30, np.nan, 41])
