"""Answers that are known beforehand: published, worked by hand, or planted."""

import doctest

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import SHARED, WEKA_DATA, reference, required, shared_table

from skfrank import DataWarning, multisurf, relieff
from skfrank._scores.relief.scores import score_multisurf, score_relieff
from skfrank._scores.request import WHOLE_RANKING
from skfrank._table import encode_dataset
from skfrank.datasets import read_table

both = pytest.mark.parametrize("score", [relieff, multisurf])


def noisy(n_rows=120, n_columns=4):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, n_rows)
    return rng.normal(size=(n_rows, n_columns)) + np.outer(y, np.linspace(0, 1, n_columns)), y


@pytest.mark.parametrize("name", WEKA_DATA)
def test_relieff_matches_the_reference_scores(name):
    expected = reference("weka")[name]["relieff_shared_ties"]
    np.testing.assert_allclose(relieff(*shared_table(name)), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    "name", ["bodyfat", "pbc", "cholesterol", "auto93", "autoprice", "triazines"]
)
def test_rrelieff_matches_the_reference_scores(name):
    X, y = read_table(required(SHARED / "suite" / "numeric" / f"{name}.arff.gz"))
    found = relieff(X, y, target_type="numeric")
    np.testing.assert_allclose(found, reference("numeric")[name]["relieff"], rtol=0, atol=1e-9)


def test_rrelieff_by_hand():
    # The three nearest pairs have diffs 1/4, 1/4 and 3/4, and dy 1/2, 1/2 and 1/2; then 0, 0, 1.
    X = [[0], [1], [4]]
    assert relieff(X, [0, 0.5, 1], n_neighbors=1).tolist() == [0]
    assert relieff(X, [0, 0, 0.5], n_neighbors=1) == pytest.approx([3 / 4 - 1 / 4])


def test_rrelieff_without_misses_or_without_hits():
    X = [[0], [1], [9], [10]]
    assert relieff(X, [0.3, 0.3, 0.7, 0.7], n_neighbors=1) == pytest.approx([-0.1])
    assert relieff(X, [0.3, 0.7, 0.3, 0.7], n_neighbors=1) == pytest.approx([0.1])


@pytest.mark.parametrize(
    ("factor", "offset"), [(1, 1.7e9), (-3, 0), (2.0**1017, 0), (2.0**-1070, 0)]
)
def test_the_units_of_a_numeric_target_do_not_matter(factor, offset):
    X, _ = noisy()
    y = np.rint(X[:, 1] * 40).clip(-100, 100)
    found = relieff(X, y * factor + offset, target_type="numeric")
    np.testing.assert_allclose(found, relieff(X, y, target_type="numeric"), rtol=0, atol=1e-12)


def test_rrelieff_finds_a_product_among_noise():
    X = np.random.default_rng(1).uniform(-1, 1, (600, 12))
    assert set(np.argsort(-relieff(X, X[:, 3] * X[:, 8]))[:2]) == {3, 8}


def test_relieff_gives_the_top_three_of_the_orange_page():
    page, (X, y) = reference("orngfss"), shared_table("vote")
    scores = relieff(X, y, n_neighbors=20, rows=page["reference_rows"])
    top = pd.Series(scores, X.columns).nlargest(3)
    assert top.index.tolist() == list(page["printed_scores"])
    assert top.tolist() == pytest.approx(list(page["printed_scores"].values()), abs=0.01)


def test_misses_are_weighted_by_class_size():
    X = [[0, 0]] * 2 + [[1, 0]] * 4 + [[0, 1]] * 2
    assert relieff(X, list("AABBBBCC"), n_neighbors=1) == pytest.approx([5 / 6, 7 / 12])


@pytest.mark.parametrize("misses", [[[1, 0], [0, 1]], [[0, 1], [1, 0]]])
def test_tied_neighbours_share_a_place(misses):
    assert relieff([[0, 0], [0, 0], *misses], list("AABB"), n_neighbors=1).tolist() == [0, 0]


def test_multisurf_by_hand():
    # The radii are 2.74, 2.22, 2.92 and 8.04. So row 0 has a near hit at 1; row 1 a hit at 1 and
    # a miss at 2; row 2 a miss at 2; and row 3 a hit at 7.
    expected = (-1 + (2 - 1) + 2 - 7) / 10 / 4
    assert multisurf([[0], [1], [3], [10]], list("AABB")) == pytest.approx([expected])


def test_multisurf_pools_the_misses_of_all_classes():
    # The same neighbours, but all are misses, and row 1's two are of different classes.
    expected = (1 + (1 + 2) / 2 + 2 + 7) / 10 / 4
    assert multisurf([[0], [1], [3], [10]], list("ABCD")) == pytest.approx([expected])


def test_a_row_on_the_multisurf_radius_is_not_near():
    # All distances are equal, so every radius is that distance.
    assert multisurf(np.eye(7) * 0.1, list("AAABBBB")).tolist() == [0] * 7


@pytest.mark.parametrize(
    ("seed", "n_rows", "share", "expected"),
    [  # skrebate 0.8.4's MultiSURF
        (0, 60, 0.5, [-0.045992051989, -0.057782007032, 0.060510990498, 0.008334388641,
                      0.100207574278]),
        (1, 150, 0.15, [-0.05167337122, -0.033999784297, -0.003472797593, 0.049823568454]),
        (2, 25, 0.5, [-0.036538141497, -0.041121490638, 0.025970219778, -0.042518319707,
                      0.020409204696, 0.111449248731]),
    ],
)  # fmt: skip
def test_multisurf_matches_skrebate(seed, n_rows, share, expected):
    rng = np.random.RandomState(seed)  # whose stream never changes
    y = (rng.rand(n_rows) < share).astype(int)
    X = rng.randn(n_rows, len(expected)) + np.outer(y, np.linspace(0, 2, len(expected)))
    np.testing.assert_allclose(multisurf(X, y), expected, rtol=0, atol=1e-11)


@both
@pytest.mark.parametrize("kind", ["numbers", "categories", "gaps"])
def test_an_xor_pair_is_found_among_noise(score, kind):
    rng = np.random.default_rng(1)
    X = rng.uniform(-1, 1, (600, 22))
    y = (X[:, 6] > 0) ^ (X[:, 17] > 0)
    if kind == "gaps":
        X[rng.random(X.shape) < 0.05] = np.nan
    scores = score(np.where(X > 0, "up", "down") if kind == "categories" else X, y)
    assert set(np.argsort(-scores)[:2]) == {6, 17}


@both
def test_constant_and_empty_columns_score_exactly_zero(score):
    X, _ = noisy(1000, 2)
    frame = pd.DataFrame(X).assign(number=0.1, word="a", empty=np.nan)
    frame["unused"] = pd.Categorical([None] * 1000, ["a", "b", "c"])
    y = [2] + [1] * 5 + [0] * 994
    with pytest.warns(DataWarning, match="empty"):
        scores = score(frame, y)
    assert scores[2:].tolist() == [0] * 4
    assert scores[:2].tolist() == score(X, y).tolist()
    assert score(frame[["number", "word"]], y).tolist() == [0, 0]


@both
def test_rounding_noise_is_snapped_to_zero(score):
    X, y = noisy(200)
    frame = pd.DataFrame(X * [1, 0, 0, 0]).assign(name=pd.Categorical(range(200)))
    # Every diff in the last column is 1, and every row has both hits and misses.
    assert score(frame, np.arange(200) % 2 if score is multisurf else y)[-1] == 0


@both
@pytest.mark.parametrize(
    ("factor", "offset"), [(1, 1.7e9), (-3, 0), (2.0**1017, 0), (2.0**-1070, 0), (0.1, 0.7)]
)
def test_units_do_not_matter(score, factor, offset):
    X, y = noisy()
    X = np.rint(X * 25).clip(-100, 100)
    X[::9, 1] = np.nan
    np.testing.assert_allclose(score(X * factor + offset, y), score(X, y), rtol=0, atol=1e-12)


@both
def test_sparse_input_gives_the_dense_scores(score):
    X, y = noisy()
    X[X < 0.5] = 0
    assert score(sparse.csr_array(X), y).tolist() == score(X, y).tolist()


@pytest.mark.parametrize(
    ("score", "inner"), [(relieff, score_relieff), (multisurf, score_multisurf)]
)
@pytest.mark.parametrize("absent", [0, 1, 2])
def test_a_class_without_rows_changes_nothing(score, inner, absent):
    X, y = noisy()
    fold = encode_dataset(X, y).take_rows(np.flatnonzero(y != absent))
    before = fold.table.values.copy()
    assert (
        inner(fold, WHOLE_RANKING).values.tolist() == score(X[y != absent], y[y != absent]).tolist()
    )
    assert (fold.table.values == before).all()


def test_a_repeated_reference_row_counts_again():
    X, y = noisy()
    expected = (2 * relieff(X, y, rows=[3]) + relieff(X, y, rows=np.uint8([50]))) / 3
    assert relieff(X, y, rows=[3, 50, 3]) == pytest.approx(expected)


def test_samples_are_seeded_and_drawn_without_replacement():
    X, y = noisy(12)
    all_but_one = [relieff(X, y, rows=np.delete(np.arange(12), row)).tolist() for row in range(12)]
    drawn = [relieff(X, y, n_samples=11, random_state=seed).tolist() for seed in range(6)]
    assert all(scores in all_but_one for scores in drawn)
    assert len(set(map(tuple, drawn))) > 1
    assert relieff(X, y, n_samples=11).tolist() == drawn[0]
    assert relieff(X, y, n_samples=11, random_state=np.random.RandomState(4)).tolist() == drawn[4]


def test_more_samples_or_neighbours_than_rows_means_all():
    X, y = noisy(30)
    assert relieff(X, y, n_samples=10**30).tolist() == relieff(X, y).tolist()
    assert relieff(X, y, n_neighbors=10**30).tolist() == relieff(X, y, n_neighbors=29).tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_neighbors": 0}, "n_neighbors must be a whole number of at least 1"),
        ({"n_neighbors": 2.5}, "n_neighbors must be"),
        ({"n_samples": 0}, "n_samples must be"),
        ({"n_samples": 0.5}, "n_samples must be"),
        ({"n_samples": 5, "rows": [1]}, "only one"),
        ({"rows": []}, "one or more row positions"),
        ({"rows": 3}, "list of"),
        ({"rows": [0.5]}, "whole numbers"),
        ({"rows": [True] * 120}, "flatnonzero"),
        ({"rows": [0, 120]}, "position 120, but X has 120 rows"),
        ({"rows": [-1]}, "position -1"),
        ({"random_state": "seed"}, "seed"),
        ({"n_jobs": 0}, "n_jobs must be"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        relieff(*noisy(), **options)


@both
def test_the_docstring_example_runs(score):
    example = doctest.DocTestParser().get_doctest(score.__doc__, {}, score.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
