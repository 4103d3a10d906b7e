"""TableEncoder, and the two functions behind it."""

import pickle
import pickletools
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import slow_models
from scipy import sparse
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import estimator_checks as checks
from support import awkward_table, awkward_tables, mixed_frame

from skfrank import DataWarning, TableEncoder
from skfrank._models.encoder import apply_encoding, learn_encoding
from skfrank._table import encode_table

SEEDS = st.integers(0, 2**31)
MOST = st.sampled_from([1, 2, 3, 50])
FILLED = TableEncoder("ordinal", keep_gaps=False)
ENCODERS = [TableEncoder(), TableEncoder("ordinal"), FILLED]
every_encoder = pytest.mark.parametrize("encoder", ENCODERS, ids=repr)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")


def column(*values):
    return pd.DataFrame({"a": list(values)})


def assert_same_bits(one, other):
    assert one.shape == other.shape and one.tobytes() == other.tobytes()


@pytest.mark.parametrize("kind", ["onehot", "ordinal"])
@given(awkward_tables(), MOST)
def test_the_output_is_the_slow_references(kind, table, most):
    X = table[0]
    train = X[: len(X) // 2]
    blocks = [np.array(getattr(slow_models, kind)(train[n], X[n], most), float) for n in X]
    encoder = TableEncoder(kind, max_categories=most).fit(train)
    assert_allclose(encoder.transform(X), np.hstack(blocks), rtol=1e-9, atol=1e-9)
    widths = [block.shape[1] for block in blocks]
    assert_array_equal(encoder.source_columns_, np.repeat(np.arange(len(blocks)), widths))
    assert len(set(encoder.get_feature_names_out())) == sum(widths)


def assert_columns_are_independent(encoder, X, train, chosen):
    """A fold of the whole table gives what its rows give for some columns, with none declared."""
    whole = encode_table(X)
    encoding = learn_encoding(whole.take_rows(train), encoder)
    outputs = np.concatenate([np.flatnonzero(encoding["sources"] == at) for at in chosen])
    part = X.iloc[:, chosen]
    fold = part.iloc[train].apply(
        lambda cells: cells.cat.remove_unused_categories() if cells.dtype == "category" else cells
    )
    found = clone(encoder).fit(fold).transform(part)
    assert_same_bits(apply_encoding(encoding, whole)[:, outputs], found)


@every_encoder
@given(awkward_tables(max_rows=200, max_columns=8), MOST, SEEDS)
def test_each_column_is_encoded_by_itself(encoder, table, most, seed):
    rng, X = np.random.default_rng(seed), table[0]
    for name in X.select_dtypes("number"):
        X[name] = X[name] * rng.choice([1, 1, 1e-12, 1e200]) + rng.choice([0, 0, 1.7e9])
    train = rng.permutation(len(X))[: rng.integers(1, len(X))]
    chosen = rng.permutation(X.shape[1])[: rng.integers(1, X.shape[1] + 1)]
    encoder = clone(encoder).set_params(max_categories=most)
    assert_columns_are_independent(encoder, X, train, chosen)


@every_encoder
def test_each_column_is_encoded_by_itself_across_blocks(encoder):
    X, _ = awkward_table(0, 20_000, 40, 3, 0.1)
    assert_columns_are_independent(encoder, X, np.arange(19_000), np.arange(39, 0, -3))


@given(awkward_tables(), MOST)
def test_filled_gaps_stand_apart_and_nothing_else_moves(table, most):
    X = table[0]
    kept, filled = (
        TableEncoder("ordinal", max_categories=most, keep_gaps=keep).fit(X)
        for keep in (True, False)
    )
    for before, after in zip(kept.transform(X).T, filled.transform(X).T, strict=True):
        gaps = np.isnan(before)
        assert_array_equal(after[~gaps], before[~gaps])
        assert np.isfinite(after).all() and not set(after[gaps]) & set(after[~gaps])


def test_gaps_that_fit_never_met_are_filled_with_a_typical_value():
    encoder = clone(FILLED).fit(pd.DataFrame({"a": list("uvv"), "b": [1, 5, 100]}))
    asked = pd.DataFrame({"a": [None, "new"], "b": [np.nan, 2]})
    assert encoder.transform(asked).tolist() == [[1, 5], [1, 2]]


def test_rare_and_unseen_categories_share_a_pool():
    encoder = TableEncoder(max_categories=3).fit(column(*"zzzyyab", None))
    assert encoder.get_feature_names_out().tolist() == ["a_y", "a_z", "a_other", "a_missing"]
    assert encoder.transform(column("z", "a", "new", None)).argmax(axis=1).tolist() == [1, 2, 2, 3]


@pytest.mark.parametrize("keep_gaps", [True, False])
def test_codes_stay_below_255(keep_gaps):
    X = column(*map(str, np.arange(10_000) // 2), None)
    codes = TableEncoder("ordinal", max_categories=9999, keep_gaps=keep_gaps).fit_transform(X)
    assert_array_equal(np.unique(codes[~np.isnan(codes)]), np.arange(255))


@every_encoder
@pytest.mark.parametrize("dtype", [float, object, "category", "datetime64[s]"])
def test_an_empty_column_gives_zeros(encoder, dtype):
    encoder = clone(encoder).fit(column(None, None).astype(dtype))
    assert encoder.transform(column(-3.0, np.nan)).tolist() == [[0], [0]]
    assert encoder.get_feature_names_out().tolist() == ["a"]


@pytest.mark.parametrize(("scale", "offset"), [(1, 1.7e9), (1e-300, 0), (1e306, 0), (5e-324, 0)])
def test_units_and_offsets_do_not_move_standardised_numbers(scale, offset):
    X = np.arange(-100.0, 101)[:, None]
    assert_allclose(TableEncoder().fit_transform(X * scale + offset), X / X.std(), atol=1e-9)


@pytest.mark.parametrize(
    "values",
    [
        pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(100), "ms"),
        np.append(0, 1.7e9 + np.arange(99)),
        np.append(np.arange(99), 1e300),
        np.arange(-50, 50) * 3e306,
        np.arange(100) * 1e-12,
    ],
    ids=["dates", "an offset", "an outlier", "huge", "tiny"],
)
def test_a_tree_can_tell_ordinal_numbers_apart(values):
    X, y = TableEncoder("ordinal").fit_transform(column(*values)), np.arange(100) % 2
    assert (np.diff(X[:, 0]) > 0).all()
    assert DecisionTreeClassifier().fit(X, y).score(X, y) == 1


@every_encoder
def test_new_values_far_out_stay_finite_in_float32(encoder):
    found = clone(encoder).fit(column(0, 1e-200, 2e-200)).transform(column(-1e308, 1e308))
    assert np.isfinite(found.astype(np.float32)).all() and found[0] < 0 < found[1]


def test_dates_are_their_seconds():
    dates = pd.to_datetime(["2020-01-01", "2021-06-01", None])
    found = TableEncoder("ordinal").fit_transform(column(*dates))
    assert_array_equal(found[:, 0], [dates[0].timestamp(), dates[1].timestamp(), np.nan])


def test_names_that_would_clash_are_told_apart():
    X = pd.DataFrame({"a": ["b", "missing", None, "b"], "a_b": [1, 2, 3, 4]})
    names = TableEncoder().fit(X).get_feature_names_out()
    assert names.tolist() == ["a_b.1", "a_missing", "a_missing.1", "a_b"]


@every_encoder
def test_every_container_gives_the_same(encoder, as_frame):
    X, _ = mixed_frame()
    expected = clone(encoder).fit_transform(X)
    assert expected.dtype == np.float64
    assert_array_equal(clone(encoder).fit_transform(as_frame(X)), expected)
    assert_array_equal(clone(encoder).fit_transform(X.to_numpy()), expected)
    assert_array_equal(clone(encoder).fit_transform(X.to_numpy().tolist()), expected)


@every_encoder
def test_sparse_input_is_its_dense_twin(encoder):
    X = np.array([[0, 7, 1], [2, 0, 0], [np.nan, 9, 0], [0, 7, 3]])
    encoder = clone(encoder).set_params(categorical_features=[1])
    assert_array_equal(encoder.fit_transform(sparse.csr_array(X)), encoder.fit_transform(X))


def test_ordinal_codes_are_categories_in_a_pandas_frame():
    X, _ = mixed_frame()
    frame = TableEncoder("ordinal").set_output(transform="pandas").fit_transform(X)
    assert list(frame.select_dtypes("category")) == ["text", "category", "flag"]
    assert frame.index.equals(X.index) and frame.columns.tolist() == X.columns.tolist()
    assert_array_equal(frame.astype(float), TableEncoder("ordinal").fit_transform(X))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("categories", "one-hot"),
        ("max_categories", 0),
        ("max_categories", 2.5),
        ("keep_gaps", "no"),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    encoder = TableEncoder(**{name: value})
    with pytest.raises(ValueError, match=f"^{name} must be"):
        encoder.fit(column(1, 2))
    assert not encoder.__sklearn_is_fitted__()


def test_an_identifier_is_pointed_out_once():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        TableEncoder().fit_transform(column(*"abcdef"))
    assert [each.category for each in caught] == [DataWarning]


@every_encoder
def test_a_pickle_names_nothing_private(encoder):
    X, _ = mixed_frame()
    encoder = clone(encoder).fit(X)
    stored = pickle.dumps(encoder)
    words = {word for _, word, _ in pickletools.genops(stored) if isinstance(word, str)}
    assert not [word for word in words if word.startswith(("skfrank.", "pandas", "sklearn"))]
    assert_array_equal(pickle.loads(stored).transform(X), encoder.transform(X))


@checks.parametrize_with_checks(ENCODERS[1:])
def test_scikit_learns_checks_on_ordinal_output(estimator, check):
    check(estimator)
