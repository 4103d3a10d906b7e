"""The two neighbour searches, and the regressor."""

import pickle
import pickletools
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import slow
from reference.slow_models import neighbor_mean
from sklearn.neighbors import KNeighborsRegressor
from support import awkward_table, awkward_tables, mixed_frame

from skfrank import NearestNeighborClassifier, NearestNeighborRegressor
from skfrank._models.neighbors import few, many, prefixes, search
from skfrank._models.neighbors.space import raw_space
from skfrank._table import NumericTarget, encode_dataset, encode_table

SEEDS = st.integers(0, 2**31)
NEIGHBORS = st.sampled_from([1, 2, 5, 12, 100])
both_searches = pytest.mark.parametrize("kind", [few, many], ids=["few", "many"])


def searching_with(kind):
    return patch.object(search, "_quicker_search", lambda *_: kind)


def amounts(seed, n_rows):
    return np.random.default_rng(seed).normal(size=n_rows)


@both_searches
@given(awkward_tables(), NEIGHBORS, SEEDS)
def test_votes_and_means_are_the_slow_ones(kind, table, k, seed):
    X, y = table
    numbers = amounts(seed, len(y) - 3)
    with searching_with(kind):
        classifier = NearestNeighborClassifier(k).fit(X[3:], y[3:])
        proba = classifier.predict_proba(X[:3])
        means = NearestNeighborRegressor(k).fit(X[3:], numbers).predict(X[:3])
    for row in range(3):
        shares = slow.neighbor_votes(X[3:], y[3:], X.iloc[[row]], k)
        assert_allclose(proba[row], shares.reindex(classifier.classes_, fill_value=0))
        assert means[row] == pytest.approx(neighbor_mean(X[3:], numbers, X.iloc[[row]], k))


@both_searches
@given(awkward_tables(max_rows=12, max_columns=3), NEIGHBORS, SEEDS)
def test_held_out_means_are_refits(kind, table, k, seed):
    X, _ = table
    y, rows = amounts(seed, len(X)), np.random.default_rng(seed).permutation(len(X))[:4]
    widths = np.arange(X.shape[1]) + 1
    with searching_with(kind):
        found = prefixes.predict_held_out_means(
            encode_table(X), NumericTarget(y), rows, widths, 2, n_neighbors=k
        )
    for width in widths:
        for row, mean in zip(rows, found[width - 1], strict=True):
            model = NearestNeighborRegressor(k).fit(X.iloc[:, :width].drop(row), np.delete(y, row))
            assert model.predict(X.iloc[[row], :width])[0] == mean


@both_searches
@given(awkward_tables(min_rows=8), NEIGHBORS, SEEDS)
def test_a_splits_means_are_refits(kind, table, k, seed):
    X, _ = table
    y, whole, widths = amounts(seed, 6), encode_table(X), np.arange(X.shape[1]) + 1
    with searching_with(kind):
        found = prefixes.predict_split_means(
            whole.take_rows(np.arange(6)), NumericTarget(y), whole, widths, None, n_neighbors=k
        )
    for width in widths:
        model = NearestNeighborRegressor(k).fit(X.iloc[:6, :width], y)
        assert_array_equal(found[width - 1], model.predict(X.iloc[:, :width]))


@pytest.mark.parametrize(("seed", "k"), [(0, 1), (1, 7), (2, 200), (3, 800)])
def test_the_searches_agree_across_tiles(seed, k, monkeypatch):
    monkeypatch.setattr(few, "_RUN_ROWS", 256)  # so that the tiles come out of order
    data = encode_dataset(*awkward_table(seed, 800, 30, 3, 0.05))
    numbers, rows = NumericTarget(amounts(seed, 800)), np.arange(0, 800, 11)
    widths, found = np.array([1, 2, 3, 24, 25, 30]), []
    for kind in (few, many):
        with searching_with(kind):
            votes = prefixes.predict_held_out(
                data.table, data.target, rows, widths, True, 2, n_neighbors=k
            )
            means = prefixes.predict_held_out_means(
                data.table, numbers, rows, widths, 2, n_neighbors=k
            )
        found.append([*votes, means])
    for one, other in zip(*found, strict=True):
        assert_array_equal(one, other)


@both_searches
@given(SEEDS, st.sampled_from([1, 3, 12]), st.sampled_from([0.0, 1e-9, 0.3]))
def test_exactly_k_vote_unless_that_is_in_doubt(kind, seed, k, slack):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(3, 40)).round(rng.integers(0, 3))
    classes, rows = (values[0] > 0) + (rng.random(40) < 0.1).astype(np.int64), np.arange(40)
    with searching_with(kind):
        found = search.vote(
            raw_space(values, classes), values, rows, np.arange(1, 4), k, 3, True, None,
            np.full(3, slack),
        )  # fmt: skip
    for row in rows:
        others = np.delete(classes, row)
        every = np.delete((values - values[:, [row]]) ** 2, row, axis=1).cumsum(axis=0)
        for prefix, distances in enumerate(every):
            order = distances.argsort()
            last, following = distances[order[k - 1 : k + 1]]
            contested = (distances + slack >= following) & (distances <= last + slack)
            if following <= last + slack and len(set(others[contested])) > 1:
                assert found.codes[prefix, row] == search.DOUBT
            elif found.codes[prefix, row] != search.DOUBT:
                votes = np.bincount(others[order[:k]], minlength=3)
                assert found.codes[prefix, row] == votes.argmax()
                assert_allclose(found.proba[prefix, row], votes / k)
            else:  # `few` may still count a row that has since fallen just out of reach
                assert kind is few and slack and following <= last + slack


def test_many_neighbors_take_the_search_that_selects(monkeypatch):
    X = np.random.default_rng(0).normal(size=(500, 4))
    monkeypatch.delattr(few, "answer")
    assert NearestNeighborClassifier(200).fit(X, X[:, 0] > 0).score(X, X[:, 0] > 0) > 0.9


@pytest.mark.parametrize("k", [1, 5, 60])
def test_without_ties_the_regressor_is_scikit_learns(k):
    X, y = np.random.default_rng(0).random((200, 3)), amounts(1, 200)
    X[0], X[1] = 0, 1  # so scaling changes nothing
    ours, theirs = (
        kind(k).fit(X[:150], y[:150]).predict(X[150:])
        for kind in (NearestNeighborRegressor, KNeighborsRegressor)
    )
    assert_allclose(ours, theirs)


def test_the_regressor_takes_mixed_frames(as_frame):
    X, y = mixed_frame()
    y = 10 * (y == "yes")
    assert NearestNeighborRegressor(3).fit(as_frame(X), y).score(as_frame(X), y) > 0.7


def test_the_regressors_pickle_names_nothing_private():
    X, _ = mixed_frame()
    model = NearestNeighborRegressor(3).fit(X, amounts(0, len(X)))
    stored = pickle.dumps(model)
    words = {word for _, word, _ in pickletools.genops(stored) if isinstance(word, str)}
    assert not [word for word in words if word.startswith(("skfrank.", "pandas", "numba"))]
    assert_array_equal(pickle.loads(stored).predict(X), model.predict(X))


def test_the_order_of_the_rows_does_not_move_a_mean():
    X, y = np.zeros((200, 1)), 1.7e9 + amounts(0, 200)
    forward, backward = (NearestNeighborRegressor().fit(X, v).predict([[0]]) for v in (y, y[::-1]))
    assert forward == backward


def test_huge_targets_do_not_overflow():
    model = NearestNeighborRegressor(2).fit([[0], [1]], [1.6e308, 1.7e308])
    assert model.predict([[0]])[0] == pytest.approx(1.65e308)


@pytest.mark.parametrize("kind", [NearestNeighborClassifier, NearestNeighborRegressor])
def test_a_query_too_far_away_to_measure_is_refused(kind):
    model = kind().fit(pd.DataFrame({"a": [-1.7e308, 0]}), [0, 1])
    with pytest.raises(ValueError, match="'a' spans more"):
        model.predict(pd.DataFrame({"a": [1.7e308]}))


def test_the_regressor_does_not_share_the_users_target():
    y = np.array([1.0, 2.0])
    model = NearestNeighborRegressor().fit([[0], [1]], y)
    y[:] = 0
    assert model.predict([[0]]).tolist() == [1]


@pytest.mark.parametrize(
    ("y", "message"), [(["a", "b"], "needs numbers"), ([1, np.inf], "infinity")]
)
def test_a_bad_target_leaves_the_regressor_unfitted(y, message):
    model = NearestNeighborRegressor()
    with pytest.raises(ValueError, match=message):
        model.fit([[0], [1]], y)
    assert vars(model) == vars(NearestNeighborRegressor())
