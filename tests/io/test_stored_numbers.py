"""A sheet's floats skip the detour through text, and must read as if they had taken it."""

import warnings
from unittest import mock

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from skfrank._io.grid import Grid
from skfrank._io.layout import read_rows
from skfrank._io.numbers import written
from skfrank._io.options import Reading

EDGES = [0.0, -0.0, 7.0, -999.0, 1.234, 1e-7, 2.0**53 - 1, 2.0**53, 1e15, 1e16, 1e300]
CELLS = st.one_of(
    st.sampled_from(EDGES),
    st.floats(),
    st.sampled_from(["", "NA", "-", "?", "007", "1,234", "1,5", "word", "TRUE", "Total"]),
)
OPTIONS = [{}, {}, {"decimal": ","}, {"missing": [-999]}, {"missing": ["word"]}, {"header": None}]


def outcome(rows, options):
    """Each column's name, values and spelling, or the error; and the notes."""
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always")
        try:
            columns = read_rows(enumerate(rows, 1), Reading("t", **options), ".xlsx", "")
            parsed = [(column.name, column.parse()) for column in columns]
            found = [
                (name, str(values.array.dtype), repr(list(values.array)), values.texts())
                for name, values in parsed
            ]
        except ValueError as error:
            found = str(error)
    return found, [str(note.message) for note in notes]


@given(
    usual=st.lists(CELLS, min_size=3, max_size=3),
    late=st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=3),
    n_rows=st.sampled_from([2, 1001]),  # the first thousand are always made text
    options=st.sampled_from(OPTIONS),
)
def test_the_shortcut_equals_the_general_path(usual, late, n_rows, options):
    rows = [["a", "b", "c", "d"], *([*cells, 1.0] for cells in [usual] * n_rows + late)]
    with mock.patch.object(Grid, "stored_numbers", return_value=None):
        general = outcome([list(map(written, cells)) for cells in rows], options)
    assert outcome(rows, options) == general


def test_names_that_are_numbers_are_known_again_far_down():
    names, body = [2024.0, "ward", "class"], [[1.5, "east", "a"], [2.5, "west", "b"]] * 600
    found, notes = outcome([names, *body, names, *body], {"header": 1})
    assert found[0][:2] == ("2024", "float64")
    assert found[0][3] == ["1.5", "2.5"] * 1200
    assert notes == ["t, line 1202: the column names stand here again. Each such row is skipped."]


def test_a_large_sheet(read, tmp_path):
    frame = pd.DataFrame({"n": np.arange(1500), "x": np.arange(1500) / 8, "class": "k"})
    frame.loc[1400, "x"] = np.nan
    frame.to_excel(tmp_path / "t.xlsx", index=False, na_rep="NA")
    X, y = read((tmp_path / "t.xlsx").read_bytes())
    pd.testing.assert_frame_equal(X.join(y), frame, check_exact=True)
