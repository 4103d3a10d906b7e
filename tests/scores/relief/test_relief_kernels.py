"""The fast paths against the slow references, on tables that cross every block's edge."""

import doctest
import json
import os
import subprocess
import sys
import tracemalloc
from functools import cache

import numpy as np
import pandas as pd
import pytest
from draws import SEEDS, with_numbers, with_weights
from hypothesis import given
from hypothesis import strategies as st
from reference.slow_relief import row_diffs, slow_multisurf, slow_relieff, slow_rrelieff
from support import ROOT, awkward_table, awkward_tables

from skfrank import multisurf, relieff
from skfrank._scores.relief import grid, nearest, radius
from skfrank._scores.relief.points import arrange
from skfrank._scores.relief.screen import Screen
from skfrank._table import encode_dataset

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning")


def assert_same(actual, expected):
    # Relative to the largest score, so that a table squashed by outliers is no easier.
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-11 * abs(expected).max() + 1e-14)


def rrelieff(X, y, **options):
    return relieff(X, y, target_type="numeric", **options)


def categorical(codes):
    return pd.DataFrame(codes).astype("category")


def with_missing(rng, X, share=0.1):
    return pd.DataFrame(X).mask(rng.random(X.shape) < share)


def with_outlier(X, size):
    X[0] = size
    return X


TABLES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "sorted": lambda rng, shape: np.sort(rng.normal(size=shape), axis=0),
    "tenths": lambda rng, shape: rng.integers(0, 4, shape) / 10,
    "near ties": lambda rng, shape: rng.integers(0, 3, shape) + rng.normal(0, 1e-5, shape),
    "duplicates": lambda rng, shape: rng.normal(size=(40, shape[1]))[rng.integers(0, 40, shape[0])],
    "mostly zero": lambda rng, shape: rng.random(shape) < 0.3 / shape[1],
    "heavy tails": lambda rng, shape: rng.lognormal(0, 3, shape),
    "outlier": lambda rng, shape: with_outlier(rng.normal(size=shape), 1e5),
    "huge outlier": lambda rng, shape: with_outlier(rng.integers(0, 9, shape), -(10**12)),
    "gaps": lambda rng, shape: with_missing(rng, rng.normal(size=shape)),
    "categories": lambda rng, shape: categorical(rng.integers(0, 3, shape)),
    "identifiers": lambda rng, shape: categorical(rng.integers(0, 5 * shape[0], shape)),
    "category gaps": lambda rng, shape: with_missing(
        rng, categorical(rng.integers(0, 3, shape)), 0.3
    ),
    "mixed": lambda rng, shape: awkward_table(rng.integers(99), *shape, 2, 0.15)[0],
}


def make_table(kind, shape):
    """Two large classes, one with fewer rows than neighbours, and one with a single row."""
    rng = np.random.default_rng(shape)
    y = (rng.random(shape[0]) < 0.15).astype(int)
    y[1:5], y[5] = 2, 3
    return TABLES[kind](rng, shape), y


@given(awkward_tables(), st.integers(1, 12))
def test_relieff_follows_its_definition(table, n_neighbors):
    assert_same(relieff(*table, n_neighbors=n_neighbors), slow_relieff(*table, n_neighbors))


@given(with_weights(with_numbers(awkward_tables())), st.integers(1, 12), st.booleans())
def test_rrelieff_follows_its_definition(table, n_neighbors, weighted):
    X, y, weights = table
    weights = weights if weighted else None
    found = relieff(X, y, n_neighbors=n_neighbors, sample_weight=weights, target_type="numeric")
    assert_same(found, slow_rrelieff(X, y, n_neighbors, weights=weights))


@given(with_weights(with_numbers(awkward_tables(100, 200, 3))), st.integers(1, 40))
def test_rrelieff_on_equal_rows_with_different_targets(table, n_neighbors):
    X, y, weights = table
    X = X.iloc[np.arange(len(y)) % 70 % 6]
    found = relieff(X, y, n_neighbors=n_neighbors, sample_weight=weights, target_type="numeric")
    assert_same(found, slow_rrelieff(X, y, n_neighbors, weights=weights))


@given(awkward_tables())
def test_multisurf_follows_its_definition(table):
    assert_same(multisurf(*table), slow_multisurf(*table))


@given(awkward_tables(max_rows=150, max_columns=12), st.sampled_from([relieff, multisurf]))
def test_row_order_and_class_names_do_not_matter(table, score):
    X, y = table
    order = np.random.default_rng(0).permutation(len(y))
    assert_same(score(X.iloc[order], -y.cat.codes.to_numpy()[order]), score(X, y))


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("shape", [(2600, 1), (2600, 7), (1300, 35), (90, 141)], ids=str)
def test_relieff_across_blocks(kind, shape):
    X, y = make_table(kind, shape)
    rows = np.r_[:8, np.random.default_rng(0).integers(0, len(y), 130 if shape[1] < 50 else 20)]
    assert_same(relieff(X, y, rows=rows), slow_relieff(X, y, rows=rows))


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("shape", [(2600, 2), (1300, 35), (90, 141)], ids=str)
def test_rrelieff_across_blocks(kind, shape):
    X, classes = make_table(kind, shape)
    rng = np.random.default_rng(0)
    y, rows = classes + rng.normal(size=len(classes)), rng.integers(0, len(classes), 70)
    assert_same(relieff(X, y, rows=rows), slow_rrelieff(X, y, rows=rows))


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("shape", [(600, 3), (70, 35)], ids=str)
def test_multisurf_across_blocks(kind, shape):
    X, y = make_table(kind, shape)
    assert_same(multisurf(X, y), slow_multisurf(X, y))


@pytest.mark.parametrize("n_neighbors", [1, 15, 16, 70, 1200])
def test_any_number_of_neighbours(n_neighbors):
    X, y = make_table("normal", (2600, 5))
    rows = np.arange(70)
    expected = slow_relieff(X, y, n_neighbors, rows)
    assert_same(relieff(X, y, n_neighbors=n_neighbors, rows=rows), expected)


@pytest.mark.parametrize("n_classes", [19, 150])
def test_many_classes(n_classes):
    X, y = awkward_table(0, 400, 6, n_classes, 0.15)
    rows = np.arange(0, 400, 6)
    assert_same(relieff(X, y, rows=rows), slow_relieff(X, y, rows=rows))
    assert_same(multisurf(X, y), slow_multisurf(X, y))


def test_categories_beyond_sixteen_bits_stay_apart():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 5, 500) + 65_536 * rng.integers(0, 2, 500)
    codes[::11] = -1
    X = pd.DataFrame({"a": pd.Categorical.from_codes(codes, range(70_000)), "b": rng.random(500)})
    y = rng.integers(0, 2, 500)
    assert_same(relieff(X, y), slow_relieff(X, y))


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("fine", [False, True])
@pytest.mark.parametrize("n_columns", [1, 2, 32, 67])
def test_grid_distances_are_within_the_margin(kind, fine, n_columns):
    data = encode_dataset(*make_table(kind, (60, n_columns)))
    layout = arrange(data.table, data.target)
    rounded = grid.make_grid(layout, fine)
    # With a place for every row, every point is a candidate, in order.
    found = Screen(layout, rounded, 60).find(layout.point_of_row[:8])
    for row in range(8):
        exact = row_diffs(data.table, row).sum(axis=1) * rounded.levels
        errors = found.entries[row, layout.point_of_row, 1] - exact
        assert np.ptp(errors) < rounded.margin - 1


def test_the_worked_example_of_the_maintainers_note():
    note = ROOT / "skfrank" / "_scores" / "relief" / "README.md"
    failed, attempted = doctest.testfile(str(note), module_relative=False, encoding="utf-8")
    assert attempted and not failed


def test_the_fine_grid_and_the_zoomed_one_change_no_bit(monkeypatch):
    X, y = make_table("outlier", (1500, 10))
    made = []

    def make_grid(layout, fine, bulk):
        made.append((fine, bulk is not None))
        return grid.make_grid(layout, fine, bulk)

    monkeypatch.setattr(nearest, "make_grid", make_grid)
    rows = np.arange(1, 1500)  # a far reference is added last, which rounds otherwise
    zoomed = relieff(X, y, rows=rows)
    assert made == [(False, True)]
    monkeypatch.setattr(nearest, "find_bulk", lambda layout: None)
    scores = relieff(X, y).tolist()
    assert made[1:] == [(False, False), (True, False)]
    relieff(X[1:], y[1:])
    assert made[3:] == [(False, False)]
    assert relieff(X, y, rows=rows).tolist() == zoomed.tolist()
    monkeypatch.setattr(nearest, "make_grid", lambda layout, *_: grid.make_grid(layout, False))
    assert relieff(X, y).tolist() == scores


@given(SEEDS, st.integers(1, 8), st.sampled_from([1e3, 1e9]), st.integers(1, 12), st.booleans())
def test_far_rows_have_and_are_neighbours(seed, n_far, size, n_neighbors, is_a_class):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(100, 4)).round(1), rng.integers(0, 3, 100)
    far = rng.choice(100, n_far, replace=False)
    # With a round size, some distances differ by exactly NOISE, and rounding says if they tie.
    X[far] += np.pi * size * rng.choice([-2, -1, 1, 3], (n_far, 4))
    y[far] = 3 if is_a_class else y[far]
    assert_same(relieff(X, y, n_neighbors=n_neighbors), slow_relieff(X, y, n_neighbors))
    y = y + rng.normal(size=100)
    assert_same(relieff(X, y, n_neighbors=n_neighbors), slow_rrelieff(X, y, n_neighbors))


def test_the_bulk_is_all_but_the_far_rows():
    X, y = make_table("normal", (300, 5))
    X[[7, 90, 201]] = np.array([[1e9], [-1e6], [1e4]])
    data = encode_dataset(X, y)
    layout = arrange(data.table, data.target)
    is_far = nearest.find_bulk(layout).is_far[layout.point_of_row]
    assert np.flatnonzero(is_far).tolist() == [7, 90, 201]


@pytest.mark.parametrize("kind", ["normal", "outlier", "mixed"])
@pytest.mark.parametrize(
    ("score", "module"), [(relieff, nearest), (rrelieff, nearest), (multisurf, radius)]
)
def test_threads_change_no_bit(monkeypatch, kind, score, module):
    X, y = make_table(kind, (1500, 10))
    whole = score(X, y)
    monkeypatch.setattr(module, "CHUNK", 1)
    chunked = score(X, y)
    assert_same(chunked, whole)
    assert score(X, y, n_jobs=3).tolist() == chunked.tolist()


def test_equal_rows_are_merged():
    data = encode_dataset(*make_table("categories", (5000, 2)))
    points = arrange(data.table, data.target).points
    assert len(points.values) <= 9 * 2 + 5
    assert points.copies.sum() == 5000


def test_equal_rows_are_merged_whatever_their_numeric_targets():
    data = encode_dataset(make_table("categories", (5000, 2))[0], np.arange(5000) / 7)
    assert len(arrange(data.table, data.target).points.values) == 9


@pytest.mark.parametrize("score", [relieff, rrelieff, multisurf])
def test_no_matrix_of_all_distances_is_made(score):
    X, y = make_table("normal", (6000, 3))
    score(X[:50], y[:50])
    tracemalloc.start()
    try:
        score(X, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 6000**2 / 2


SCRIPT = """
import gc, json
gc.disable()  # compiling is quicker without it
from support import awkward_table
from skfrank import multisurf, relieff
X, y = awkward_table(3, 130, 20, 2, 0.15)
scores = [relieff(X, y, n_neighbors=3), relieff(X, y, n_neighbors=50), multisurf(X, y)]
scores.append(relieff(X, y.cat.codes + X.index / 200))
print(json.dumps([row.tolist() for row in scores]))
"""


@cache
def slow_scores_of_the_script():
    X, y = awkward_table(3, 130, 20, 2, 0.15)
    expected = [slow_relieff(X, y, 3), slow_relieff(X, y, 50), slow_multisurf(X, y)]
    return np.array([*expected, slow_rrelieff(X, y.cat.codes + X.index / 200)])


def run_elsewhere(**settings):
    """Check the script's scores in a new process, and return whether it compiled."""
    paths = os.pathsep.join([str(ROOT), str(ROOT / "tests")])
    environment = {**os.environ, "PYTHONPATH": paths, **settings}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert_same(json.loads(done.stdout), slow_scores_of_the_script())
    return "compiling kernels" in done.stderr


@pytest.mark.slow
def test_the_numpy_form_of_the_lanes_gives_the_same_scores():
    assert not run_elsewhere(NUMBA_DISABLE_JIT="1")


@pytest.mark.slow
def test_kernels_suit_the_plainest_processor_and_load_from_the_cache(tmp_path):
    settings = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CACHE_DIR": str(tmp_path),
        "NUMBA_DISABLE_JIT": "0",
        "NUMBA_BOUNDSCHECK": "1",
    }
    assert run_elsewhere(**settings)
    assert not run_elsewhere(**settings)
