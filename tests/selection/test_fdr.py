"""`SelectByFDR`: its shortcuts against the definition, and its promise in a short simulation."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from draws import SEEDS, with_numbers, with_weights
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.feature_selection import f_classif
from support import awkward_tables

from skfrank import SelectByFDR, f_test, rank_features
from skfrank._scores.permuted import reach_by_name, reach_by_rescoring
from skfrank._scores.registry import RANKERS
from skfrank._scores.run import score_dataset
from skfrank._selection import permutation_test
from skfrank._selection.sampling import Units
from skfrank._table import encode_dataset

pytestmark = pytest.mark.filterwarnings("ignore:No features were selected")
SINGLE = [name for name, method in RANKERS.items() if method.single_column]
TABLES = awkward_tables(min_rows=6, max_rows=70)


def shifted(seed, n_rows=60, n_columns=60, n_true=6):
    X, y = np.random.default_rng(seed).normal(size=(n_rows, n_columns)), np.arange(n_rows) % 2
    X[:, :n_true] += 1.3 * y[:, None]
    return X, y


def assert_reaches_as_defined(name, data, seed):
    rows = Units(data).permutations(np.random.default_rng(seed), 6)
    expected = reach_by_rescoring(lambda part: score_dataset(name, part).values, data, rows)
    assert_array_equal(reach_by_name(name, {}, data, rows), expected)


@pytest.mark.parametrize("name", SINGLE)
@given(table=TABLES, seed=SEEDS)
def test_the_quick_way_equals_scoring_again(name, table, seed):
    assert_reaches_as_defined(name, encode_dataset(*table), seed)


@pytest.mark.parametrize("name", ["f_test", "info_gain"])
@given(table=with_numbers(TABLES), seed=SEEDS)
def test_the_quick_way_with_a_numeric_target(name, table, seed):
    assert_reaches_as_defined(name, encode_dataset(*table, target_type="numeric"), seed)


@pytest.mark.parametrize("name", ["f_test", "gini_gain"])
@given(table=with_weights(TABLES), seed=SEEDS)
def test_the_quick_way_with_weights(name, table, seed):
    X, y, weights = table
    assert_reaches_as_defined(name, encode_dataset(X, y, sample_weight=weights), seed)


@pytest.mark.parametrize("name", ["f_test", "soap"])
@given(table=TABLES, seed=SEEDS)
def test_the_quick_way_with_groups_of_unequal_size(name, table, seed):
    X, y = table
    groups = y.cat.codes * 10 + np.random.default_rng(seed).integers(0, 4, len(y))
    assert_reaches_as_defined(name, encode_dataset(X, y, groups=groups), seed)


@given(seed=SEEDS, alpha=st.sampled_from([0.05, 0.1, 0.3]))
def test_stopping_early_keeps_what_going_on_would(seed, alpha):
    random = np.random.default_rng(seed)
    chances = np.append(random.random(8), 10 ** random.uniform(-4, -1, 6))
    hits = random.random((40_000, len(chances))) < chances

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            permutation_test,
            "_run_round",
            lambda ranker, data, columns, numbers, *_: hits[numbers][:, columns],
        )
        selector = SelectByFDR(alpha=alpha).fit(*shifted(0, n_columns=len(chances)))

    # One permutation after another, until a column's own score has been reached 20 times.
    ends = [np.flatnonzero(column)[19:20] + 1 for column in hits.T]
    final = [
        20 / (end[0] if len(end) else len(hits) + 20 - column.sum())
        for end, column in zip(ends, hits.T, strict=True)
    ]
    kept = stats.false_discovery_control(final) <= alpha
    assert_array_equal(selector.get_support(), kept)
    assert_allclose(selector.pvalues_[~kept], np.array(final)[~kept])
    assert (selector.pvalues_[kept] >= np.array(final)[kept]).all()


@pytest.mark.parametrize("ranker", ["f_test", "info_gain"])
def test_the_share_of_false_picks(ranker):
    kept = np.array(
        [
            SelectByFDR(ranker, 0.1, random_state=seed).fit(*shifted(seed)).get_support()
            for seed in range(30)
        ]
    )
    assert (kept[:, 6:].sum(axis=1) / np.maximum(kept.sum(axis=1), 1)).mean() <= 0.11
    assert kept[:, :6].mean() >= 0.85


def test_a_rare_class_and_small_categories_do_not_fool_it():
    n_fooled = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        X = pd.DataFrame(
            {f"c{n}": random.integers(n, size=400).astype(str) for n in range(30, 70, 4)}
        )
        n_fooled += SelectByFDR(alpha=0.1).fit(X, random.permutation(400) < 8).n_features_ > 0
    assert n_fooled <= 6


def test_repeated_rows_fool_it_only_without_their_groups():
    X, y = shifted(0, n_rows=20, n_true=0)
    X, y, groups = X.repeat(8, axis=0), y.repeat(8), np.arange(20).repeat(8)
    assert SelectByFDR().fit(X, y).n_features_ == 0  # copies are found
    X = X + np.random.default_rng(0).normal(0, 0.01, X.shape)
    assert SelectByFDR(time=False).fit(X, y).n_features_ > 10
    assert SelectByFDR().fit(X, y, groups=groups).n_features_ == 0


def test_a_numeric_target():
    X, _ = shifted(0, n_rows=200, n_true=0)
    selector = SelectByFDR(alpha=0.01).fit(X, X[:, 3] - X[:, 7] + X[:, 9])
    assert selector.get_support(indices=True).tolist() == [3, 7, 9]


def test_every_form_of_one_test_keeps_the_same(as_frame):
    X, y = shifted(1, n_columns=12)
    expected = SelectByFDR().fit(X, y)
    for selector, table in [
        (SelectByFDR(), sparse.csr_array(X)),
        (SelectByFDR(), as_frame(pd.DataFrame(X).add_prefix("x"))),
        (SelectByFDR(f_test), X),
        (SelectByFDR(f_classif), X),
        (SelectByFDR(n_jobs=2), X),
    ]:
        assert_array_equal(selector.fit(table, y).pvalues_, expected.pvalues_)


def test_its_ranking_shows_the_tests_figures():
    selector = SelectByFDR(always_keep=[50]).fit(*shifted(2))
    ranking = selector.get_ranking()
    assert ranking.names[0] == "x50" and selector.get_support()[50]
    assert set(ranking.top(selector.n_features_)) == set(selector.get_feature_names_out())
    assert_allclose(selector.qvalues_, stats.false_discovery_control(selector.pvalues_))
    assert ranking.qvalues["x0"] == selector.qvalues_[0] <= 0.05


def test_keeping_nothing_is_an_answer():
    X, y = shifted(0, n_true=0)
    selector = SelectByFDR(alpha=0.01).fit(X, y)
    with pytest.warns(UserWarning, match="No features were selected"):
        assert selector.transform(X).shape == (60, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ranker": "relieff"}, "scores each column by itself, which relieff.*SelectAboveNoise"),
        ({"ranker": "forest"}, "scores each column by itself"),
        ({"ranker": lambda X, y: ["x1", "x0"]}, "scores each column by itself"),
        ({"alpha": 5}, "alpha"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        SelectByFDR(**options).fit(*shifted(0, n_columns=8))


def test_a_ranking_keeps_a_functions_p_values():
    X, y = shifted(3, n_columns=10)
    ranking, (_, pvalues) = rank_features(X, y, f_classif), f_classif(X, y)
    names = [f"x{position}" for position in range(10)]
    assert_allclose(ranking.pvalues[names], pvalues)
    assert_allclose(ranking.qvalues[names], stats.false_discovery_control(pvalues))
    assert {"pvalue", "qvalue"} <= set(ranking.to_frame())
    assert rank_features(X, y, "soap").pvalues is None


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_keeping_no_column_of_a_polars_frame_keeps_its_rows(output):
    X = np.random.default_rng(0).normal(size=(20, 3))
    selector = SelectByFDR(alpha=1e-6).set_output(transform=output).fit(X, np.arange(20) % 2)
    assert selector.transform(pl.from_numpy(X)).shape == (20, 0)
