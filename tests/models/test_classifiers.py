import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import slow
from sklearn.model_selection import cross_val_score
from support import (
    WEKA_DATA,
    awkward_table,
    awkward_tables,
    mixed_frame,
    predict_held_out,
    reference,
    shared_table,
)

from skfrank import C45Classifier, NaiveBayesClassifier, NearestNeighborClassifier
from skfrank._table import encode_dataset

CLASSIFIERS = {"nb": NaiveBayesClassifier, "nn": NearestNeighborClassifier}
every_classifier = pytest.mark.parametrize("kind", [C45Classifier, *CLASSIFIERS.values()])


@pytest.mark.parametrize("name", WEKA_DATA)
def test_held_out_predictions_are_wekas(name):
    X, y = shared_table(name)
    data = encode_dataset(X, y)
    entries = [e for e in reference("weka")[name]["held_out"] if e["classifier"] in CLASSIFIERS]
    assert len(entries) >= 5
    for entry in entries:
        model, columns = CLASSIFIERS[entry["classifier"]](), np.array(entry["columns"])
        rows, expected = np.arange(0, len(y), entry["stride"]), y.cat.categories[entry["predicted"]]
        found = predict_held_out(
            model,
            data.table.take_columns(columns),
            data.target,
            rows,
            np.array([len(columns)]),
            False,
            None,
        )
        assert_array_equal(data.target.classes[found.codes[0]], expected)
        part = X.iloc[:, columns]
        for row, label in list(zip(rows, expected, strict=True))[:: len(rows) // 4]:
            assert model.fit(part.drop(row), y.drop(row)).predict(part.loc[[row]])[0] == label


def assert_agrees(model, X, y, slow_shares, n_queries=3):
    train, labels = X[n_queries:], y[n_queries:]
    model.fit(train, labels)
    for row in range(n_queries):
        query = X.iloc[[row]]
        shares = slow_shares(train, labels, query)
        assert_allclose(
            model.predict_proba(query)[0], shares.reindex(model.classes_, fill_value=0), atol=1e-9
        )
        declared = shares.reindex(y.cat.categories)
        assert model.predict(query)[0] == (declared > declared.max() - 1e-10).idxmax()


@given(awkward_tables())
def test_naive_bayes_matches_the_slow_one(table):
    assert_agrees(NaiveBayesClassifier(), *table, slow.naive_bayes)


@given(awkward_tables(max_columns=8))
def test_naive_bayes_gives_the_same_bits_in_any_column_order(table):
    X, y = table
    forward, backward = (
        NaiveBayesClassifier().fit(t, y).predict_proba(t) for t in (X, X.iloc[:, ::-1])
    )
    assert_array_equal(forward, backward)


def test_naive_bayes_reads_its_stored_arrays_by_name():
    X, y = mixed_frame()
    model = NaiveBayesClassifier().fit(X, y)
    expected = model.predict_proba(X)
    model._model = dict(reversed(model._model.items()))
    assert_array_equal(model.predict_proba(X), expected)


@given(awkward_tables(), st.sampled_from([1, 2, 5]))
def test_neighbors_match_the_slow_ones(table, k):
    assert_agrees(
        NearestNeighborClassifier(k), *table, lambda *sides: slow.neighbor_votes(*sides, k)
    )


@pytest.mark.parametrize(("seed", "k"), [(0, 1), (1, 1), (2, 4), (3, 40)])
def test_neighbors_across_tiles(seed, k):
    X, y = awkward_table(seed, 280, 3 + 9 * seed, 3, 0.05)
    model = NearestNeighborClassifier(k, n_jobs=2)
    assert_agrees(model, X, y, lambda *sides: slow.neighbor_votes(*sides, k), n_queries=2)


@every_classifier
def test_a_huge_offset_costs_no_accuracy(kind):
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 2)) + np.outer(y, [3, 0])
    plain, shifted = (cross_val_score(kind(), X + [offset, 0], y).mean() for offset in (0, 1.7e9))  # noqa: RUF005
    assert shifted == pytest.approx(plain, abs=0.01) and plain > 0.85


@every_classifier
def test_mixed_frames(kind, as_frame):
    X, y = mixed_frame()
    model = kind().fit(as_frame(X), y)
    assert model.score(as_frame(X), y) > 0.85
    assert_array_equal(model.predict_proba(as_frame(X)), kind().fit(X, y).predict_proba(X))


@every_classifier
def test_categories_are_matched_by_value(kind):
    X, y = pd.DataFrame({"a": pd.Categorical(list("uuuvvvv"), ["u", "v"])}), list("AAABBBB")
    asked = pd.DataFrame({"a": pd.Categorical(["u", "v", "new", None], ["new", "v", "u"])})
    model = kind().fit(X, y)
    assert model.predict(asked).tolist() == list("ABBB")
    assert model.predict(asked.astype(object)).tolist() == list("ABBB")


@every_classifier
def test_other_columns_at_predict_are_refused(kind):
    X, y = mixed_frame()
    model = kind().fit(X, y)
    for wrong in (X.iloc[:, ::-1], X.iloc[:, 1:]):
        with pytest.raises(ValueError, match="feature names should match"):
            model.predict(wrong)
    with pytest.raises(ValueError, match="'float32' held numbers"):
        model.predict(X.assign(float32="many"))


@every_classifier
def test_a_tie_goes_to_the_first_declared_class(kind):
    y = pd.Categorical(["a", "z"] * 2, ["unused", "z", "a"])
    model = kind().fit(np.zeros((4, 1)), y)
    assert model.classes_.tolist() == ["a", "z"]
    assert model.predict([[0]]).tolist() == ["z"]


@every_classifier
def test_a_class_without_rows_is_never_predicted(kind):
    y = pd.Categorical(list("aabb"), ["unused", "a", "b"])
    assert kind().fit([[5], [6], [8], [9]], y).predict([[0]])[0] in ("a", "b")


def test_a_fitted_model_does_not_share_the_users_array():
    X = np.asfortranarray([[0.0], [1.0]])
    model = NearestNeighborClassifier().fit(X, [0, 1])
    X[:] = X[::-1]
    assert model.predict([[0.0]]).tolist() == [0]


@pytest.mark.parametrize("kind", CLASSIFIERS.values())
def test_a_fit_that_fails_late_changes_nothing(kind):
    model, too_wide = kind(), pd.DataFrame({"a": [-1.7e308, 1.7e308]})
    with pytest.raises(ValueError, match="spans more"):
        model.fit(too_wide, [0, 1])
    assert vars(model) == vars(kind())
    X, y = mixed_frame()
    expected = model.fit(X, y).predict_proba(X)
    with pytest.raises(ValueError, match="spans more"):
        model.fit(too_wide, [0, 1])
    assert_array_equal(model.predict_proba(X), expected)


@every_classifier
def test_a_fit_that_fails_on_column_names_leaves_it_unfitted(kind):
    model = kind()
    with pytest.raises(TypeError, match="string names"):
        model.fit(pd.DataFrame({"a": [0, 1], 1: [0, 1]}), [0, 1])
    assert not model.__sklearn_is_fitted__()
    assert model.fit([[0], [1]], [0, 1]).__sklearn_is_fitted__()
