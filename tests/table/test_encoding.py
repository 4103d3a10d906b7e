import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from support import encode_target

from skfrank._table import encode_dataset, encode_table

NAN = np.nan
DAY = datetime.date(1970, 1, 2)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Series([1, None, 2.5], dtype=object), [1, NAN, 2.5]),
        (pd.Series([Decimal("1.5"), pd.NA, 2], dtype=object), [1.5, NAN, 2]),
        (pd.Series([1, None, 3], dtype="UInt8"), [1, NAN, 3]),
        (pd.Series([DAY, None, DAY]), [86400, NAN, 86400]),
        (pd.Series([DAY, None, DAY], dtype="datetime64[ms]"), [86400, NAN, 86400]),
        (pd.Series(pd.to_datetime(["1970-01-01 02:00+01:00", None])), [3600, NAN]),
        (pd.Series(pd.to_timedelta(["1.5s", None])), [1.5, NAN]),
        (pd.Series(pd.PeriodIndex(["1970-01-02", None], freq="D")), [86400, NAN]),
        (pd.Series([datetime.time(1, 0), None]), [3600, NAN]),
        (pd.Series([1.0, 0.0], dtype="Sparse[float]"), [1, 0]),
    ],
)
def test_numeric_columns(column, expected):
    table = encode_table(column.to_frame("a"))
    assert not table.categories
    assert_array_equal(table.values, [expected])


@pytest.mark.parametrize(
    ("column", "categories", "expected"),
    [
        (pd.Series(["b", None, "a"]), ["a", "b"], [1, NAN, 0]),
        (pd.Series(["10", pd.NA, "9"], dtype="string"), ["10", "9"], [0, NAN, 1]),
        (pd.Series([True, None, True], dtype=object), [False, True], [1, NAN, 1]),
        (pd.Series([True, None, False], dtype="boolean"), [False, True], [1, NAN, 0]),
        (pd.Series(pd.Categorical([1, None, 3], [3, 2, 1])), [3, 2, 1], [2, NAN, 0]),
        (pd.Series([[1], None, [1]]), ["[1]"], [0, NAN, 0]),
    ],
)
def test_categorical_columns(column, categories, expected):
    table = encode_table(column.to_frame("a"))
    assert table.categories[0].tolist() == categories
    assert_array_equal(table.values, [expected])


def test_arrow_columns_read_like_numpy_ones():
    pytest.importorskip("pyarrow")
    X = pd.DataFrame(
        {"n": [1, None], "t": ["a", None], "b": [True, False], "d": pd.to_datetime([DAY, None])}
    )
    assert_array_equal(
        encode_table(X.convert_dtypes(dtype_backend="pyarrow")).values, encode_table(X).values
    )


def test_polars_columns():
    pl = pytest.importorskip("polars")
    X = pl.DataFrame(
        {
            "enum": pl.Series(["lo", None, "hi"], dtype=pl.Enum(["lo", "mid", "hi"])),
            "date": [DAY, None, DAY],
            "bool": [True, None, False],
            "float": [NAN, None, 1.0],
            "decimal": [Decimal("1.5"), None, Decimal("2")],
        }
    )
    expected = [[0, NAN, 2], [86400, NAN, 86400], [1, NAN, 0], [NAN, NAN, 1], [1.5, NAN, 2]]
    assert_array_equal(encode_table(X).values, expected)
    with pytest.raises(TypeError, match="collect"):
        encode_table(X.lazy())


def test_a_list_of_rows_keeps_each_columns_kind():
    table = encode_table([[1.5, "a", True], [None, "b", False]])
    assert sorted(table.categories) == [1, 2]
    assert table.names.tolist() == ["x0", "x1", "x2"]


def test_masked_cells_are_gaps():
    assert_array_equal(encode_table(np.ma.array([[1], [2]], mask=[[0], [1]])).values, [[1, NAN]])


@pytest.mark.parametrize("given", [["b"], [1], [False, True], np.array([1]), pd.Index(["b"])])
def test_ways_to_name_a_categorical_column(given):
    assert list(encode_table(pd.DataFrame({"a": [1, 2], "b": [3, 4]}), given).categories) == [1]


@pytest.mark.parametrize(
    ("given", "message"),
    [(["sise"], "Did you mean 'size'"), ([2], "position 2"), ([True], "mask"), ("size", "list")],
)
def test_bad_categorical_features(given, message):
    with pytest.raises(ValueError, match=message):
        encode_table(pd.DataFrame({"a": [1, 2], "size": [3, 4]}), given)


@pytest.mark.parametrize("layout", [sparse.csr_array, sparse.csc_array])
def test_sparse_input_is_not_modified(layout):
    X = layout(([0.0, 1.0, 2.0], [0, 1, 1], [0, 3, 3]), shape=(2, 2))
    assert_array_equal(encode_table(X).values.toarray().T, X.copy().toarray())
    assert X.data.tolist() == [0, 1, 2]


def test_classes_are_as_declared_or_sorted():
    target = encode_target(pd.Categorical(["a", "z"], ["z", "unused", "a"]), 2)
    assert (target.classes.tolist(), target.codes.tolist()) == (["z", "a"], [1, 0])
    assert encode_target(["z", "a"], 2).classes.tolist() == ["a", "z"]


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int64", "uint64", "Int64"])
@pytest.mark.parametrize("values", [[0, 1, 2], [1, 5, 31], [7], [0, 32], [3, 100], [-1, 0, 4]])
def test_small_integers_become_the_categories_that_any_cells_would(dtype, values):
    cells = np.random.default_rng(0).choice(values, (50, 3)).astype(dtype.lower())
    frame, y = pd.DataFrame(cells).astype(dtype), np.arange(50) % 2
    if dtype == "Int64":
        frame.iloc[3, 1] = pd.NA
    for X in [frame] if dtype == "Int64" else [frame, cells]:
        found = encode_dataset(X, y, [1, 2]).table
        expected = encode_dataset(frame.astype(object), y, [1, 2]).table
        assert_array_equal(found.values, expected.values)
        assert list(found.categories) == [1, 2]
        for position, categories in expected.categories.items():
            assert found.categories[position].tolist() == categories.tolist()
