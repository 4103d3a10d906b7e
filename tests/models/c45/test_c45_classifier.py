"""C45Classifier as a user meets it."""

import pickle
import pickletools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from skfrank import C45Classifier
from skfrank._models.c45.tree import first_best
from skfrank.datasets import load_credit, load_glass2


def sky_table():
    sky = pd.Categorical(["sun"] * 6 + ["rain"] * 3, ["sun", "snow", "rain"])
    return pd.DataFrame({"sky": sky}), ["walk"] * 6 + ["read"] * 3


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("confidence", value) for value in (0, 0.6, -1, np.nan, "high", None, True)],
        *[("min_samples_leaf", value) for value in (0, 0.1, 2.0, None, True)],
        *[("prune", value) for value in ("no", None, 1)],
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        C45Classifier(**{name: value}).fit(*sky_table())


def test_text_lists_empty_branches_in_declared_order():
    assert C45Classifier().fit(*sky_table()).export_text().splitlines() == [
        "sky = sun: walk (6.0)",
        "sky = snow: walk (0.0)",
        "sky = rain: read (3.0)",
        "",
        "Number of leaves: 3",
        "Size of the tree: 4",
    ]


def test_text_needs_a_fit():
    with pytest.raises(NotFittedError):
        C45Classifier().export_text()


def test_empty_unseen_and_missing_categories_get_the_parents_shares():
    model = C45Classifier().fit(*sky_table())
    proba = model.predict_proba(pd.DataFrame({"sky": ["snow", "hail", None, "rain"]}))
    np.testing.assert_allclose(proba, [[1 / 3, 2 / 3]] * 3 + [[1, 0]])


def test_a_row_with_a_gap_goes_down_both_branches_in_fractions():
    X = np.array([1, 2, 3, 4, 5, 6, 11, 12, 13, np.nan])[:, None]
    text = C45Classifier().fit(X, list("aaaaaabbbb")).export_text()
    assert text.splitlines()[:2] == ["x0 <= 6: a (6.67/0.67)", "x0 > 6: b (3.33)"]


def test_the_threshold_is_a_training_value_from_any_branch():
    X = pd.DataFrame({"sky": ["sun"] * 6 + ["rain"] * 4, "wind": [1, 2, 3, 7, 8, 9, 1, 4, 7, 9]})
    model = C45Classifier().fit(X, ["walk"] * 3 + ["sail"] * 3 + ["read"] * 4)
    new = pd.DataFrame({"sky": "sun", "wind": [4, 4 + 1e-7, 4.1]})
    assert model.predict(new).tolist() == ["walk", "walk", "sail"]


@pytest.mark.parametrize("n_rows", [1, 5])
def test_one_class(n_rows):
    y = pd.Categorical(["b"] * n_rows, ["a", "b"])
    model = C45Classifier().fit(np.arange(n_rows)[:, None], y)
    assert model.predict([[9], [np.nan]]).tolist() == ["b", "b"]
    assert model.predict_proba([[9]]).tolist() == [[1.0]]
    assert model.export_text().splitlines()[0] == f": b ({n_rows}.0)"


@pytest.mark.parametrize("declared", [["z", "a", "b"], ["z", "b", "a"]])
def test_a_tie_goes_to_the_first_declared_class_that_has_rows(declared):
    model = C45Classifier().fit(np.zeros((4, 1)), pd.Categorical(list("abab"), declared))
    assert model.predict([[0]]).tolist() == [declared[1]]


def test_a_later_class_must_beat_the_leader_by_more_than_the_tolerance():
    votes = 0.3 + 1e-7 * np.array([[0, 9, 0], [0, 11, 0], [0, 8, 16], [0, 11, 16]])
    assert first_best(votes).tolist() == [0, 1, 2, 1]


def test_options_change_the_size_of_the_tree():
    def size(**options):
        return int(C45Classifier(**options).fit(*load_credit()).export_text().split()[-1])

    assert size(prune=False) > size() > size(confidence=0.1) > size(min_samples_leaf=10**30) == 1


def test_a_large_min_samples_leaf_holds_for_numbers_too():
    X = np.arange(1000.0)[:, None]
    text = C45Classifier(min_samples_leaf=40).fit(X, X[:, 0] < 30).export_text()
    assert text.splitlines()[0] == "x0 <= 39: True (40.0/10.0)"


@pytest.mark.parametrize(("scale", "offset"), [(1, 1.7e9), (1e-12, 0), (1e-200, 0), (1e305, 0)])
def test_units_and_offsets_do_not_matter(scale, offset):
    X, y = load_glass2()
    X = (X.rank(method="dense") - 50).to_numpy()
    moved = X * scale + offset
    expected = C45Classifier().fit(X, y).predict_proba(X)
    np.testing.assert_array_equal(C45Classifier().fit(moved, y).predict_proba(moved), expected)


def test_neighbouring_floats_are_told_apart():
    X = 2.0**60 + 256 * np.array([1, 1, 1, 2, 2, 2.0])[:, None]
    assert C45Classifier().fit(X, list("aaabbb")).predict(X).tolist() == list("aaabbb")


def test_a_pickle_names_nothing_private():
    X, y = load_credit()
    model = C45Classifier().fit(X, y)
    data = pickle.dumps(model)
    words = {argument for _, argument, _ in pickletools.genops(data) if isinstance(argument, str)}
    assert {word for word in words if "skfrank" in word} == {"skfrank"}
    np.testing.assert_array_equal(pickle.loads(data).predict_proba(X), model.predict_proba(X))


@pytest.mark.slow
def test_a_tree_deeper_than_pythons_stack():
    depth = 1100
    X = np.arange(25.0 * (depth + 2))[:, None]
    y = X[:, 0] // 25 % 2
    model = pickle.loads(pickle.dumps(C45Classifier().fit(X, y)))
    assert model.score(X[::5], y[::5]) == 1
    assert max(line.count("|") for line in model.export_text().splitlines()) >= depth
    np.testing.assert_allclose(model.predict_proba([[np.nan]]), [[0.5, 0.5]])


@pytest.mark.slow
def test_memory_does_not_grow_with_categories_times_classes():
    C45Classifier().fit(*sky_table()).predict(sky_table()[0])  # compiles
    codes = np.arange(100_000) // 2
    X, y = pd.DataFrame({"code": pd.Categorical(codes)}), codes % 2000
    tracemalloc.start()
    try:
        predicted = C45Classifier().fit(X, y).predict(X[::50])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    np.testing.assert_array_equal(predicted, y[::50])
    assert peak < 100e6  # a full table of counts would take 800 MB
