"""Greedy rankers stop at the last pick that anyone can see."""

import pickle
import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from skfrank import (
    AURCScorer,
    FilteredLearner,
    SelectBestN,
    SelectByCurve,
    SlowWarning,
    compare_rankings,
    rank_features,
    selection_stability,
)
from skfrank._ranking import adapters
from skfrank._scores import greedy

X, Y = np.random.default_rng(0).normal(size=(80, 25)), np.arange(80) % 2
SHORT = {"cv": 2, "prefixes": [1, 4]}


@pytest.fixture
def picks(monkeypatch):
    """How many picks each run of a score made; None for all."""
    found, score = [], adapters.score_dataset

    def spy(name, data, request, **options):
        scores = score(name, data, request, **options)
        n_picks = np.count_nonzero(~np.isnan(scores.gains))
        found.append(None if n_picks == X.shape[1] else n_picks)
        return scores

    monkeypatch.setattr(adapters, "score_dataset", spy)
    return found


pytestmark = pytest.mark.filterwarnings("ignore::skfrank.SelectionBiasWarning")


@pytest.mark.parametrize("ranker", ["mrmr", "jmi", "cmim", SelectBestN("mrmr", 2)], ids=str)
@pytest.mark.parametrize("rerank", [False, True])
def test_a_short_curve_is_the_start_of_the_whole(picks, ranker, rerank):
    short = AURCScorer("nb", rerank=rerank, **SHORT).curve(ranker, X, Y)
    assert repr(short) and set(picks) == {4}
    assert_array_equal(
        short.scores, AURCScorer("nb", cv=2, rerank=rerank).curve(ranker, X, Y).scores[[0, 3]]
    )


def test_whoever_reads_a_curves_ranking_gets_all_of_it(picks):
    curve = AURCScorer("nb", rerank=False, **SHORT).curve("mrmr", X, Y)
    study = compare_rankings((X, Y), "mrmr", ["nb", "nn"], rerank=False, **SHORT)
    assert picks == [4, 4]
    rankings = [
        each.ranking for each in (pickle.loads(pickle.dumps(curve)), curve, *study.curves.values())
    ]
    assert picks == [4, 4, None, None]
    assert {tuple(ranking) for ranking in rankings} == {tuple(rank_features(X, Y, "mrmr"))}


def test_a_selector_shows_its_whole_order_but_its_folds_do_not(picks):
    SelectByCurve("nb", "mrmr", **SHORT).fit(X, Y)
    SelectBestN("mrmr", 3).fit(X, Y)
    assert picks == [4, 4, None, None]
    picks.clear()
    AURCScorer(cv=2, rerank=True).curve(FilteredLearner("nb", SelectBestN("mrmr", 3)), X, Y)
    selection_stability(SelectBestN("mrmr", 3), X, Y, cv=2)
    assert set(picks) == {3}


def test_a_short_order_is_not_taken_from_the_cache_for_a_longer_curve(tmp_path):
    compare_rankings((X, Y), "mrmr", "nb", rerank=True, memory=tmp_path, **SHORT)
    cached, fresh = (
        compare_rankings((X, Y), "mrmr", "nb", rerank=True, cv=2, memory=memory)
        for memory in (tmp_path, None)
    )
    assert cached.table().equals(fresh.table())


def test_a_selector_on_a_wide_table_names_the_n_ranked_to_pass(monkeypatch):
    monkeypatch.setattr(greedy, "WIDE", 20)
    with pytest.warns(SlowWarning, match="orders all 25 columns.*n_ranked=3"):
        SelectBestN("mrmr", 3).fit(X, Y)
    with warnings.catch_warnings(action="error", category=SlowWarning):
        SelectBestN("mrmr", 3, ranker_params={"n_ranked": 3}).fit(X, Y)
    with pytest.warns(SlowWarning) as caught:
        AURCScorer("nb", cv=5, rerank=True).curve("mrmr", X, Y)
    assert len(caught) == 1
