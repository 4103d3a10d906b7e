"""Tests that adjust for covariates or compare pairs, against least squares and SciPy."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from support import benchmark_script, linear_table, mixed_frame

from skfrank import AURCScorer, SelectByFDR, f_test, feature_report, rank_features
from skfrank._scores.anova.adjusted import ResidualTest
from skfrank._table import encode_dataset

X, S = linear_table(80)
X["site"] = np.random.default_rng(1).choice(list("uvw"), 80)
X["kind"] = np.random.default_rng(2).choice(list("pqrs"), 80)
X["gappy"] = (X.b + X.c).mask(np.arange(80) % 9 == 0)


def design(columns):
    parts = [np.ones((80, 1))]
    for name in columns:
        if name == "gappy":
            parts += [X[[name]].fillna(X[name].mean()), X[[name]].isna()]
        else:
            parts.append(pd.get_dummies(X[[name]], drop_first=True))
    return np.hstack(parts).astype(float)


def partial_f_test(y, name, covariates):
    known = X[covariates].notna().all(axis=1).to_numpy()
    small, large = design(covariates)[known], design([*covariates, name])[known]
    before, after = (
        np.sum((y[known] - each @ np.linalg.lstsq(each, y[known], rcond=None)[0]) ** 2)
        for each in (small, large)
    )
    added = large.shape[1] - small.shape[1]
    spare = known.sum() - np.linalg.matrix_rank(large)
    return stats.f.sf((before - after) / added / (after / spare), added, spare)


@pytest.mark.parametrize("covariates", [["a"], ["site", "a"], ["gappy"]], ids=str)
@pytest.mark.parametrize("y", [S, S > 0], ids=["numbers", "classes"])
def test_it_is_the_partial_f_test(y, covariates):
    others = [name for name in X if name not in covariates]
    found = rank_features(X, y, "f_test", adjust_for=covariates).pvalues
    expected = [partial_f_test(y.to_numpy(float), name, covariates) for name in others]
    assert_allclose(found[others], expected, rtol=1e-8)
    assert found[covariates].isna().all()


def test_without_covariates_it_is_the_plain_test():
    table, y = mixed_frame(90)
    for target in (y, np.arange(90) % 3, np.arange(90.0) ** 2 + 0.5):
        assert_allclose(f_test(table, target, adjust_for=[]), f_test(table, target), atol=1e-9)


def test_weights_are_repeated_rows_and_sparse_is_dense():
    weights, y = np.arange(80) % 3, pd.qcut(S, 3, labels=False)
    rows = np.repeat(np.arange(80), weights)
    weighted = f_test(X, y, sample_weight=weights, adjust_for=["site", "b"])
    assert_allclose(weighted, f_test(X.iloc[rows], y[rows], adjust_for=["site", "b"]), atol=1e-9)
    numbers = X[list("abcd")].to_numpy()
    assert_allclose(
        f_test(sparse.csr_array(numbers), y, adjust_for=[1]), f_test(numbers, y, adjust_for=[1])
    )


def test_a_copy_of_a_covariate_has_nothing_left():
    assert f_test(X.assign(twin=3 * X.a + 1e6), S, adjust_for=["a"])[-1] == 0


def test_in_a_curve_it_adjusts_in_every_fold():
    scorer = AURCScorer("ridge", rerank=True, prefixes=[1, 2])
    by_name = scorer.curve(partial(f_test, adjust_for=["a"]), X[:25], S[:25])
    assert_allclose(
        by_name.scores,
        scorer.curve(lambda X, y: f_test(X, y, adjust_for=["a"]), X[:25], S[:25]).scores,
    )


@pytest.mark.parametrize("y", [S, pd.qcut(S, 3, labels=False)], ids=["numbers", "classes"])
def test_permuting_is_freedman_and_lanes(y):
    def left(lines):
        return (
            lines
            - design(["a", "site"]) @ np.linalg.lstsq(design(["a", "site"]), lines, rcond=None)[0]
        )

    def trace(name, target):
        first, second = (np.linalg.qr(left(each))[0] for each in (design([name])[:, 1:], target))
        return ((first.T @ second) ** 2).sum()

    residuals = left(
        y.to_numpy()[:, None] if y is S else pd.get_dummies(y, drop_first=True).to_numpy(float)
    )
    rows = np.random.default_rng(0).permuted(np.tile(np.arange(80), (40, 1)), axis=1)
    names = ["c", "d", "kind", "gappy"]
    expected = [
        [trace(name, residuals[each]) >= trace(name, residuals) for name in names] for each in rows
    ]
    test = ResidualTest(encode_dataset(X, y), np.array([0, 4]), None)
    assert_array_equal(test.reach(np.array([2, 3, 5, 6]), rows), expected)


@pytest.fixture(scope="module")
def studies():
    with benchmark_script("studies.py") as names:
        yield names


def test_markers_that_follow_a_batch():
    random, y = np.random.default_rng(0), np.arange(100) % 2
    batch = np.where(random.random(100) < 0.8, y, 1 - y)
    table = pd.DataFrame(random.normal(size=(100, 30)) + 3 * batch[:, None]).add_prefix("m")
    table["batch"] = batch.astype(str)
    assert SelectByFDR(always_keep=["batch"]).fit(table, y).n_features_ == 31
    adjusted = SelectByFDR(adjust_for=["batch"]).fit(table, y)
    assert list(adjusted.get_feature_names_out()) == ["batch"] and np.isnan(adjusted.qvalues_[-1])
    report = feature_report(table, y, ranker="f_test", cv=2, always_keep=["batch"], max_features=2)
    assert report.columns["qvalue"].min() > 0.05 and "must stay score 0." in " ".join(
        repr(report).split()
    )


def test_pairs_are_ordered_as_by_the_paired_t_test(studies):
    table, y, about = studies["paired"]("normal", 0, 30)
    rows = np.random.default_rng(0).permutation(100)
    selector = SelectByFDR().fit(table.iloc[rows], y[rows], groups=about["groups"][rows])
    expected = stats.ttest_rel(table[y == 1], table[y == 0]).pvalue
    assert_allclose(selector.scores_, -np.log10(expected))
    assert selector.get_support()[:10].sum() >= 9


def test_any_score_is_permuted_within_the_pairs(studies):
    table, y, about = studies["paired"]("normal", 0, 12)
    selector = SelectByFDR("soap").fit(table.assign(m0=y + table.m0 / 100), y, **about)
    assert selector.get_support()[0] and not selector.get_support()[10:].any()


@pytest.mark.parametrize("kind", ["normal", "log-normal"])
@pytest.mark.parametrize(
    ("design", "adjust_for"), [("confounded", ["age", "batch"]), ("paired", None)]
)
def test_the_false_share_holds(studies, design, adjust_for, kind):
    false, real = studies["rates"](studies[design], kind, adjust_for, n_seeds=15, n_columns=80)
    assert false <= 0.14 and real >= 0.85


@pytest.mark.parametrize("how", ["weights", "groups"])
def test_an_adjusted_test_holds_with_weights_and_with_groups(how):
    pvalues = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        units = np.arange(100) // (5 if how == "groups" else 1)
        age, noise = random.normal(size=100)[units], random.normal(size=(100, 41))[units]
        y = age + np.exp(noise[:, 0])
        about = {"groups": units} if how == "groups" else {"sample_weight": 0.1 + y**2}
        table = np.column_stack([age, noise[:, 1:] + age[:, None]])
        pvalues += list(SelectByFDR(adjust_for=[0]).fit(table, y, **about).pvalues_[1:])
    assert 0.05 < np.mean(np.array(pvalues) <= 0.1) < 0.15


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"adjust_for": ["a"], "ranker": "info_gain"}, "adjust_for needs f_test"),
        ({"adjust_for": "a"}, r"write \['a'\]"),
        ({"adjust_for": ["sight"]}, "Did you mean 'site'"),
        ({"ranker_params": {"adjust_for": ["a"]}}, "to SelectByFDR itself"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        SelectByFDR(**options).fit(X, S)


def test_columns_are_adjusted_a_few_at_a_time_with_the_same_result(monkeypatch):
    def results(table):
        data, rows = encode_dataset(table, S), np.random.default_rng(0).permutation(80)[None]
        reached = ResidualTest(data, np.array([1]), None).reach(np.array([0, 2, 3]), rows)
        return f_test(table, S, adjust_for=[1])[1], reached

    expected = results(X)
    numbers = results(X[list("abcd")])
    monkeypatch.setattr("skfrank._scores.anova.adjusted._BATCH_CELLS", 160)
    monkeypatch.setattr("skfrank._table.table.DENSE_LIMIT", 160)
    for table, (pvalues, reached) in ((X, expected), (sparse.csr_array(X[list("abcd")]), numbers)):
        assert_allclose(results(table)[0], pvalues)
        assert_array_equal(results(table)[1], reached)
