"""`CFSSelector` against Weka's sets, and `FCBFSelector` against its slow reference."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from reference import slow_subsets
from support import WEKA_DATA, awkward_tables, linear_table, reference, shared_table

from skfrank import CFSSelector, FCBFSelector, compare_rankings, symmetrical_uncertainty
from skfrank._scores.redundancy import subsets
from skfrank.datasets import load_glass2

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning", "error::RuntimeWarning")
BOTH = pytest.mark.parametrize("kind", [CFSSelector, FCBFSelector])


@pytest.mark.parametrize("name", WEKA_DATA)
def test_cfs_keeps_wekas_sets(name):
    for key, expected in reference("cfs")[name].items():
        kept = ["animal"] if name == "zoo" else None  # an identifier, which Weka keeps
        selector = CFSSelector(locally_predictive=key == "with_local", always_keep=kept)
        selector.fit(*shared_table(name))
        assert selector.get_support(indices=True).tolist() == expected


@given(awkward_tables(8, 40, 6), st.sampled_from([0.0, 0.1]))
def test_fcbf_matches_its_reference(table, threshold):
    X, y = table
    X = X.apply(lambda column: pd.Categorical(pd.factorize(column)[0] % 5).set_categories(range(4)))
    columns = [[None if pd.isna(cell) else cell for cell in X[name]] for name in X]
    expected = slow_subsets.fcbf(columns, y.tolist(), threshold)
    assert FCBFSelector(threshold).fit(X, y).get_support(indices=True).tolist() == expected


@BOTH
@given(table=awkward_tables(8, 60))
def test_the_kept_ones_rank_first_and_each_part_by_uncertainty(kind, table):
    selector = kind().fit(*table)
    assert_allclose(selector.scores_, symmetrical_uncertainty(*table), atol=1e-9)
    order, count = np.argsort(selector.ranking_), selector.n_features_
    assert selector.get_support()[order[:count]].all()
    for part in (order[:count], order[count:]):
        assert (np.diff(selector.scores_[part]) < 1e-9).all()


@BOTH
def test_a_copy_of_a_column_that_must_stay_is_dropped(kind, tmp_path):
    X, s = linear_table()
    selector = kind(always_keep=["twin"], memory=tmp_path)
    for _ in range(2):
        assert "a" not in selector.fit(X.assign(twin=X.a), s).get_feature_names_out()
    assert "a" in kind().fit(X.assign(twin=X.a), s).get_feature_names_out()


def test_cfs_measures_only_the_pairs_that_it_needs(monkeypatch):
    asked, measure = set(), subsets.Uncertainties.with_column
    monkeypatch.setattr(
        subsets.Uncertainties,
        "with_column",
        lambda self, column: asked.add(column) or measure(self, column),
    )
    X = np.random.default_rng(0).normal(size=(200, 1000))
    assert CFSSelector().fit(X, X[:, :3].sum(axis=1) > 0).get_support()[:3].all()
    assert len(asked) < 50


def test_they_are_rankers_in_a_study():
    study = compare_rankings(
        load_glass2(), [CFSSelector(), FCBFSelector()], "nb", cv=3, rerank=True
    )
    assert study.rankers == ["cfs", "fcbf"] and study.table().min().min() > 0.5
