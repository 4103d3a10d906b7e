"""Row weights in C4.5 and naive Bayes."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference.slow_models import weighted_naive_bayes
from sklearn.pipeline import make_pipeline
from support import awkward_tables, mixed_frame

from skfrank import C45Classifier, NaiveBayesClassifier, NearestNeighborClassifier
from skfrank.datasets import load_credit

SEEDS = st.integers(0, 2**31)
weighted = pytest.mark.parametrize("kind", [C45Classifier, NaiveBayesClassifier])


def assert_weights_repeat_rows(kind, X, y, counts):
    rows = np.repeat(np.arange(len(y)), counts)
    model, repeated = kind().fit(X, y, sample_weight=counts), kind().fit(X.iloc[rows], y.iloc[rows])
    assert_array_equal(model.classes_, repeated.classes_)
    assert_array_equal(model.predict(X), repeated.predict(X))
    assert_allclose(model.predict_proba(X), repeated.predict_proba(X), rtol=0, atol=1e-10)


@weighted
@given(awkward_tables(max_rows=60), SEEDS, st.sampled_from([2, 4, 40]), st.booleans())
@pytest.mark.filterwarnings("ignore::skfrank.DataWarning")
def test_whole_weights_are_repeated_rows(kind, table, seed, most, declared):
    X, y = table
    if not declared:  # then a row of weight 0 can take a category or a class with it
        X, y = X.astype(dict.fromkeys(X.select_dtypes("category"), object)), y.astype(object)
    counts = np.random.default_rng(seed).integers(0, most, len(y))
    counts[0] += 1
    assert_weights_repeat_rows(kind, X, y, counts)


@weighted
def test_whole_weights_are_repeated_rows_in_a_large_table(kind):
    rng, (X, y) = np.random.default_rng(0), load_credit()
    assert_weights_repeat_rows(kind, X.mask(rng.random(X.shape) < 0.1), y, rng.integers(0, 5, 1000))


def test_weight_counts_toward_many_categories():
    # Four categories are many for eight rows, but not for sixteen.
    X = pd.DataFrame({"code": list("aabbccdd"), "flat": 0.0})
    assert C45Classifier().fit(X, X["code"]).score(X, X["code"]) == 0.25
    assert C45Classifier().fit(X, X["code"], sample_weight=[2] * 8).score(X, X["code"]) == 1


def test_min_samples_leaf_may_exceed_the_rows_but_not_their_weight():
    X, y, weights = [[0], [1]], ["a", "b"], [100, 100]
    assert C45Classifier(min_samples_leaf=100).fit(X, y, sample_weight=weights).score(X, y) == 1
    assert C45Classifier(min_samples_leaf=101).fit(X, y, sample_weight=weights).score(X, y) == 0.5


@given(awkward_tables(min_rows=6), SEEDS, st.sampled_from([1, 0.3, 1e9]))
@pytest.mark.filterwarnings("ignore:sample_weight adds up")
def test_weighted_naive_bayes_matches_the_slow_one(table, seed, scale):
    X, y = table
    weights = scale * np.random.default_rng(seed).uniform(0.01, 2, len(y) - 3)
    model = NaiveBayesClassifier().fit(X[3:], y[3:], sample_weight=weights)
    weights = weights / weights.mean() if weights.sum() < 1.001 else weights
    for row in range(3):
        shares = weighted_naive_bayes(X[3:], y[3:], weights, X.iloc[[row]])
        assert_allclose(model.predict_proba(X.iloc[[row]])[0], shares[model.classes_], atol=1e-9)


@weighted
@given(awkward_tables(max_rows=60), SEEDS)
@pytest.mark.filterwarnings("ignore:sample_weight adds up")
def test_weights_of_any_size_give_probabilities(kind, table, seed):
    rng, (X, y) = np.random.default_rng(seed), table
    sizes = rng.choice([5e-324, 1e-300, 1e-9, 1, 1e9, 1e19, 1e150], rng.integers(1, 4))
    model = kind().fit(X, y, sample_weight=rng.choice(sizes, len(y)) * rng.uniform(1, 2, len(y)))
    proba = model.predict_proba(X)
    assert (proba >= 0).all()
    assert_allclose(proba.sum(axis=1), 1, atol=1e-4)


@weighted
def test_huge_weights_take_no_more_memory(kind):
    X, y = mixed_frame()
    kind().fit(X, y)  # compiles
    tracemalloc.start()
    try:
        model = kind().fit(X, y, sample_weight=np.full(len(y), 1e9))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1e6 and model.score(X, y) > 0.85


@weighted
def test_tiny_weights_are_shares(kind):
    X, y = pd.DataFrame({"a": list("uuuvvv")}), list("AAABBB")
    model = kind().fit(X, y, sample_weight=np.full(6, 1e-12))
    assert_allclose(model.predict_proba(X), kind().fit(X, y).predict_proba(X))


@weighted
@pytest.mark.parametrize(
    ("weights", "problem"),
    [
        ([1, -1], "negative"),
        ([1, np.nan], "missing"),
        ([0, 0], "zero"),
        ([1], "lengths differ"),
        ([1e300, 1e300], "too much"),
    ],
)
def test_bad_weights_are_named(kind, weights, problem):
    with pytest.raises(ValueError, match=f"sample_weight.*{problem}"):
        kind().fit([[0], [1]], [0, 1], sample_weight=weights)


@weighted
def test_routed_weights_arrive_unasked(kind):
    X, y, weights = np.zeros((3, 1)), ["a", "a", "b"], [1, 1, 5]
    with sklearn.config_context(enable_metadata_routing=True):
        assert make_pipeline(kind()).fit(X, y, sample_weight=weights).predict([[0]]) == ["b"]
        assert make_pipeline(kind()).fit(X, y).predict([[0]]) == ["a"]


def test_the_neighbors_refuse_weights_by_name():
    with pytest.raises(TypeError, match=r"NearestNeighborClassifier.*sample_weight"):
        NearestNeighborClassifier().fit([[0], [1]], [0, 1], sample_weight=[1, 1])
