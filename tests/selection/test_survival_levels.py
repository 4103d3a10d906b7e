"""Tests against chance for a survival target, where censoring may depend on a column."""

from types import SimpleNamespace

import numpy as np
import pytest
from draws import SEEDS
from hypothesis import given, settings
from numpy.testing import assert_allclose
from reference import slow_survival
from scipy import sparse, stats
from support import benchmark_script, survival_table

from skfrank import SelectByFDR, rank_features
from skfrank._scores.anova.log_rank import log_rank_pvalues
from skfrank._table import encode_dataset

X, Y = survival_table()
NONE = np.zeros(0, np.int64)


@pytest.fixture(scope="module")
def script():
    with benchmark_script("survival.py") as names:
        yield SimpleNamespace(**names)


@settings(max_examples=15)
@given(seed=SEEDS)
def test_the_log_rank_test_equals_its_definition(seed):
    random = np.random.default_rng(seed)
    x, times, events = random.lognormal(size=40), random.integers(8, size=40), np.arange(40) % 3 > 0
    data = encode_dataset(x[:, None], np.column_stack([times, events]), target_type="survival")
    for strata in (None, random.integers(3, size=40)):
        score, variance, parts = slow_survival.log_rank(
            x, times, events, np.zeros(40) if strata is None else strata
        )
        expected = stats.chi2.sf(score**2 / max(variance, parts @ parts), 1)
        assert_allclose(log_rank_pvalues(data, NONE, strata), expected)


def test_adjusting_takes_away_what_the_covariate_explains():
    table = X.assign(like_a=X.a + X.c / 2, kind=np.where(X.b > 0, "u", None))
    data = encode_dataset(table, Y, target_type="survival")
    plain, adjusted = (log_rank_pvalues(data, each, None) for each in (NONE, np.array([0])))
    assert plain[4] < 1e-8 and adjusted[4] > 0.05 and adjusted[[1, 5]].max() < 1e-3


@pytest.mark.parametrize("ranker", ["f_test", "info_gain"])
def test_it_finds_the_real_columns_and_not_the_one_behind_the_censoring(ranker):
    selector = SelectByFDR(ranker, target_type="survival")
    kept = set(selector.fit(X, Y).get_feature_names_out())
    assert "a" in kept and kept <= {"a", "b"}


def test_with_sites_and_a_sparse_table():
    selector = SelectByFDR(target_type="survival")
    assert selector.fit(X, Y, groups=np.arange(300) % 3).get_support().tolist() == [1, 1, 0, 0]
    assert selector.fit(sparse.csr_array(X), Y).get_support().tolist() == [1, 1, 0, 0]


@pytest.mark.slow
@pytest.mark.parametrize("case", ["heavy", "dependent", "weights", "families", "confounded"])
def test_the_level_holds(script, case):
    """Permutation alone finds something in 10 to 12% of the tables of three of these."""
    selector = SelectByFDR(alpha=0.05, adjust_for=["age"] if case == "confounded" else None)
    n_found = sum(script.finds_something(selector, case, seed) for seed in range(200))
    assert n_found <= stats.binom.ppf(0.95, 200, 0.05)


def test_a_rankings_pvalues_hold_too(script):
    n_found = 0
    for seed in range(100):
        table, y, _ = script.simulate("dependent", seed)
        n_found += rank_features(table, y, "f_test", target_type="survival").pvalues["rare"] < 0.05
    assert n_found <= stats.binom.ppf(0.95, 100, 0.05)
