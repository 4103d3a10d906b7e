"""The tree that cuts long columns, against the plain scan."""

from unittest import mock

import numpy as np
import pytest
from draws import SEEDS
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from skfrank._scores.binning import mdl_tree
from skfrank._scores.binning.bins import MDL, find_bins
from skfrank._scores.binning.sorting import sort_rows
from skfrank._scores.weights import count_logs


def column_of_runs(seed, n_rows, n_classes, run, noise, ties, is_weighted):
    rng = np.random.default_rng(seed)
    lengths = np.full(n_rows, run) if run else rng.integers(1, 200, n_rows)
    codes = np.repeat(np.arange(n_rows) % n_classes, lengths)[:n_rows]
    codes = np.where(rng.random(n_rows) < noise, rng.integers(n_classes, size=n_rows), codes)
    weights = rng.uniform(0.5, 3, n_rows) if is_weighted else None
    block = sort_rows(np.arange(n_rows)[None] // ties * 1.0, codes, weights)
    return block, count_logs(n_rows, weights)


def scanned(block, n_classes, logs):
    return find_bins(block, np.zeros(1, np.int64), n_classes, MDL, logs)


@given(
    seed=SEEDS,
    n_rows=st.integers(2, 3000),
    n_classes=st.sampled_from([2, 2, 3, 7, 40]),
    run=st.sampled_from([0, 30, 32, 100]),
    noise=st.sampled_from([0, 0.01, 0.2]),
    ties=st.sampled_from([1, 1, 7]),
    is_weighted=st.booleans(),
)
def test_it_finds_the_same_cuts(seed, n_rows, n_classes, run, noise, ties, is_weighted):
    block, logs = column_of_runs(seed, n_rows, n_classes, run, noise, ties, is_weighted)
    opens = np.arange(n_rows) == 0
    mdl_tree.cut_long_column(block, 0, n_rows, n_classes, logs, opens)
    assert_array_equal(opens, scanned(block, n_classes, logs))


@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_row_counter_goes_to_the_tree_and_gets_a_bin_for_each_run(monkeypatch, is_weighted):
    monkeypatch.setattr(mdl_tree, "_grow", spy := mock.Mock(wraps=mdl_tree._grow))
    block, logs = column_of_runs(0, 30_000, 2, 30, 0, 1, is_weighted)
    assert_array_equal(np.flatnonzero(scanned(block, 2, logs)), np.arange(0, 30_000, 30))
    spy.assert_called_once()
