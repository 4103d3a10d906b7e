"""The kernel against the slow reference, and the shortcuts against refitting."""

import _thread
import doctest
import threading
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference.slow_c45 import SlowC45, first_best
from support import awkward_table, awkward_tables, encode_target, predict_held_out, predict_split

from skfrank import C45Classifier
from skfrank._models.c45 import forest, prefixes
from skfrank._table import UNSEEN, encode_table
from skfrank.datasets import load_credit, load_voting

OPTIONS = st.fixed_dictionaries(
    {
        "confidence": st.sampled_from([0.25, 0.01, 0.5]),
        "min_samples_leaf": st.sampled_from([2, 1, 4]),
        "prune": st.sampled_from([True, True, False]),
    }
)
SEEDS = st.integers(0, 2**31)


def encode(X, y):
    table = encode_table(X)
    return table, encode_target(y, table.n_rows)


def near_the_tolerances(table, rng):
    """Give some numeric columns values on which the tolerances decide."""
    values = table.values.copy()
    for column in np.flatnonzero(table.n_categories == 0):
        plain, jitter = values[column], rng.integers(0, 20, table.n_rows)
        values[column] = rng.choice(
            [
                *[plain] * 3,
                plain * 1e-9,
                plain * 1e-3,
                plain + 1.7e9,
                plain + jitter * 4e-7,
                plain + jitter * 6e-6,
                np.append(1.0, plain[1:] * 1e-5),  # tiny without its first row
            ]
        )
    return replace(table, values=values)


def refit(train, target, test, lengths, options):
    codes, proba = [], []
    for length in lengths:
        model, columns = C45Classifier(**options), np.arange(length)
        model._fit_table(train.take_columns(columns), target)
        found = model._predict_table(test.take_columns(columns), True)
        codes.append(found.codes[0])
        proba.append(found.proba[0])
    return np.array(codes), np.array(proba)


def assert_same(found, codes, proba):
    np.testing.assert_array_equal(found.codes, codes)
    np.testing.assert_allclose(found.proba, proba, rtol=0, atol=1e-10)


def hold_out(table, target, rows=None, lengths=None, n_jobs=None, **options):
    rows = np.arange(table.n_rows) if rows is None else rows
    lengths = np.arange(1, table.n_columns + 1) if lengths is None else lengths
    model = C45Classifier(**options)
    return predict_held_out(model, table, target, rows, lengths, True, n_jobs)


def assert_holding_out_is_refitting(table, target, rows, lengths, options):
    expected = []
    for row in rows:
        rest = np.delete(np.arange(table.n_rows), row)
        train, test = table.take_rows(rest), table.take_rows(np.array([row]))
        expected.append(refit(train, target.take_rows(rest), test, lengths, options))
    codes, proba = (np.concatenate(parts, axis=1) for parts in zip(*expected, strict=True))
    assert_same(hold_out(table, target, rows, lengths, **options), codes, proba)


def some_prefixes(table, rng):
    return np.flatnonzero(np.append(rng.random(table.n_columns - 1) < 0.7, True)) + 1


def assert_like_the_reference(table, target, n_training, options, weights=None):
    rows = np.arange(n_training)
    train, classes = table.take_rows(rows), target.take_rows(rows)
    model, slow = C45Classifier(**options), SlowC45(train, classes, **options, weights=weights)
    model._fit_table(train, classes, weights)
    splits = zip(model._tree["column"], model._tree["threshold"], strict=True)
    assert [(at, None if np.isnan(x) else x) for at, x in splits if at >= 0] == slow.splits()
    values = table.values.copy()
    values[table.n_categories > 0, -1] = UNSEEN
    proba = [slow.proba(row) for row in values.T.tolist()]
    found = model._predict_table(replace(table, values=values), True)
    assert_same(found, [list(map(first_best, proba))], [proba])


@given(awkward_tables(max_rows=120), OPTIONS, SEEDS)
def test_a_fit_is_the_slow_references(data, options, seed):
    table, target = encode(*data)
    table = near_the_tolerances(table, np.random.default_rng(seed))
    assert_like_the_reference(table, target, table.n_rows * 4 // 5, options)


@given(awkward_tables(max_rows=80), OPTIONS, SEEDS, st.sampled_from([1, 0.3, 40, 1e5]))
def test_a_weighted_fit_is_the_slow_references(data, options, seed, scale):
    rng = np.random.default_rng(seed)
    table, target = encode(*data)
    n_training = table.n_rows * 4 // 5
    weights = scale * rng.choice([1e-9, 0.5, 1, 3, *rng.random(4)], n_training)
    assert_like_the_reference(table, target, n_training, options, weights)


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_a_fit_that_raises_subtrees_is_the_slow_references(gaps):
    X, y = load_credit()
    X = X.mask(np.random.default_rng(0).random(X.shape) < gaps)
    assert_like_the_reference(*encode(X[:400], y[:400]), 300, {})


@given(awkward_tables(min_rows=2, max_rows=60), OPTIONS, SEEDS)
def test_holding_out_is_refitting(data, options, seed):
    rng = np.random.default_rng(seed)
    table, target = encode(*data)
    table = near_the_tolerances(table, rng)
    rows = rng.permutation(table.n_rows)[: rng.choice([1, 5, 60, 60])]
    assert_holding_out_is_refitting(table, target, rows, some_prefixes(table, rng), options)


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_holding_out_is_refitting_for_large_trees(gaps):
    X, y = load_credit()
    X = X.mask(np.random.default_rng(0).random(X.shape) < gaps)
    table, target = encode(X[:200], y[:200])
    assert_holding_out_is_refitting(table, target, np.arange(200), np.array([7, 20]), {})


def test_holding_out_is_refitting_on_a_wide_table():
    rng = np.random.default_rng(0)
    table, target = encode(rng.normal(size=(30, 150)), rng.integers(0, 2, 30))
    assert_holding_out_is_refitting(table, target, np.arange(4), np.arange(1, 151), {})


@given(awkward_tables(max_rows=120, max_columns=8), OPTIONS, SEEDS)
def test_a_split_is_refitting(data, options, seed):
    rng = np.random.default_rng(seed)
    table, target = encode(*data)
    table = near_the_tolerances(table, rng)
    rows, lengths = np.arange(table.n_rows * 2 // 3), some_prefixes(table, rng)
    arguments = table.take_rows(rows), target.take_rows(rows), table, lengths
    found = predict_split(C45Classifier(**options), *arguments, True, None)
    assert_same(found, *refit(*arguments, options))


def test_the_maintainers_example_prints_what_it_shows():
    note = Path(forest.__file__).with_name("README.md")
    outcome = doctest.testfile(str(note), module_relative=False)
    assert outcome.attempted and not outcome.failed


def test_a_held_out_row_does_not_set_the_threshold():
    table, target = encode(np.array([1, 2, 3, 4, 11, 12, 13])[:, None], list("aaaabbb"))
    assert hold_out(table, target).codes.tolist() == [[0, 0, 0, 1, 1, 1, 1]]


def test_a_held_out_row_does_not_set_the_tolerances():
    values = np.array([1, 2, 3, 4, 11, 12, 13, 14, 1e7])[:, None] * 1e-7
    table, target = encode(values, list("aaaabbbbb"))
    assert hold_out(table, target).proba[0, -2:].tolist() == [[0.5, 0.5], [0, 1]]


def test_a_held_out_row_does_not_count_toward_many_categories():
    # Three categories are many for ten rows, but not for eleven.
    X = pd.DataFrame({"code": list("aaaabbbbccc"), "flat": 0.0})
    table, target = encode(X, X["code"])
    found = hold_out(table, target)
    assert (found.codes == target.codes).sum(axis=1).tolist() == [11, 0]


@pytest.mark.parametrize("load", [load_credit, load_voting])
def test_threads_blocks_pauses_and_growing_arrays_change_nothing(load, monkeypatch):
    X, y = load()
    table, target = encode(X[:150], y[:150])
    expected = hold_out(table, target)
    monkeypatch.setattr(prefixes, "BLOCK_ROWS", 20)
    monkeypatch.setattr(forest, "FIRST_SIZE", 1)
    monkeypatch.setattr(forest, "BUDGET", 500)
    found = hold_out(table, target, n_jobs=2)
    np.testing.assert_array_equal(found.codes, expected.codes)
    np.testing.assert_array_equal(found.proba, expected.proba)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_interrupt_does_not_wait_for_a_block_to_end(n_jobs, monkeypatch):
    calls = []

    def never_done(*arguments):
        calls.append(None)
        time.sleep(0.001)
        if len(calls) == 100:
            _thread.interrupt_main()
        return forest.records.PAUSED

    monkeypatch.setattr(forest, "advance", never_done)
    with pytest.raises(KeyboardInterrupt):
        hold_out(*encode(*awkward_table(0, 20, 3, 2, 0.0)), n_jobs=n_jobs)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("skfrank")]
