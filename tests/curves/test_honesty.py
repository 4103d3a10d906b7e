"""No score is flattered by a leak, or else it says so."""

import warnings

import numpy as np
import pytest
from scipy import sparse
from sklearn import model_selection as ms
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from support import shuffled

from skfrank import (
    AURCScorer,
    FilteredLearner,
    NaiveBayesClassifier,
    SelectBestN,
    SelectByCurve,
    SelectionBiasWarning,
    SOAPSelector,
    compare_rankings,
    rank_features,
    selection_stability,
)
from skfrank.datasets import load_credit, load_glass2, load_voting

NB = NaiveBayesClassifier()
X, Y = load_glass2()


def noise(seed, n_rows, n_columns):
    return np.random.default_rng(seed).normal(size=(n_rows, n_columns)), np.arange(n_rows) % 2


def test_reranking_is_near_chance_on_noise_and_the_papers_protocol_warns():
    table = noise(0, 60, 1000)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        scorer = AURCScorer(NB, rerank=True, prefixes="log")
        areas = [scorer("soap", *noise(seed, 60, 1000)) for seed in range(8)]
    # One table of 60 rows strays from chance by 0.07 or so.
    assert np.mean(areas) == pytest.approx(0.5, abs=0.05)
    with pytest.warns(SelectionBiasWarning, match="rerank=False"):
        assert AURCScorer(NB, rerank=False).curve("relieff", *table).scores.max() > 0.9
    with pytest.warns(SelectionBiasWarning):
        compare_rankings(table, ["soap"], ["nb"], prefixes=[1], rerank=False)


@pytest.mark.slow
def test_wide_noise_reads_as_chance():
    areas, nested = [], []
    for seed in range(10):
        table = noise(seed, 100, 5000)
        areas.append(AURCScorer(NB, cv=10, rerank=True, prefixes=range(1, 101))("soap", *table))
        model = FilteredLearner(NB, SelectByCurve(NB, "soap", prefixes=range(1, 101)))
        nested.append(ms.cross_val_score(model, *table).mean())
    assert (np.mean(areas), np.mean(nested)) == pytest.approx((0.5, 0.5), abs=0.05)


@pytest.mark.parametrize(
    ("cv", "groups", "scoring"),
    [(4, None, "accuracy"), (ms.GroupKFold(3), np.arange(1000) % 30, "roc_auc")],
)
def test_a_reranked_curve_is_the_filtered_learners_score(cv, groups, scoring):
    table, y = load_credit()
    curve = AURCScorer(NB, cv=cv, scoring=scoring, rerank=True).curve(
        "info_gain", table, y, groups=groups
    )
    assert len(curve.k) == 20 and curve.reranked and curve.ranking is None and not curve.optimistic
    for k in (1, 2, 7, 19, 20):
        model = FilteredLearner(NB, SelectBestN("info_gain", k))
        splitter = shuffled(cv) if groups is None else cv
        folds = ms.cross_val_score(model, table, y, cv=splitter, groups=groups, scoring=scoring)
        assert curve.scores[k - 1] == pytest.approx(folds.mean(), abs=1e-12)


@pytest.mark.parametrize("cv", [ms.KFold(3), ms.LeaveOneOut()], ids=repr)
def test_no_ranker_is_shown_a_held_out_row(cv):
    table, y = np.column_stack([np.arange(12), np.arange(12) % 3]), np.arange(12) % 2
    trains, shown = [train.tolist() for train, _ in cv.split(table)], []

    def spy(X, y):
        shown.append(X[:, 0].tolist())
        return [0.0, 1.0]

    fitted = FilteredLearner(NB, SelectBestN(spy, 2)).fit(table, y)
    for run, expected in [
        (lambda: AURCScorer(cv=cv, rerank=True).curve(spy, table, y), trains),
        (lambda: AURCScorer(cv=cv, rerank=True, engine="sklearn").curve(fitted, table, y), trains),
        (lambda: compare_rankings((table, y), [spy], cv=cv, rerank=True), trains),
        (lambda: selection_stability(SelectBestN(spy, 1), table, y, cv=cv), trains * 4),
    ]:
        shown.clear()
        run()
        assert shown == expected
    shown.clear()
    SelectByCurve(NB, spy, cv=cv).fit(table, y)
    *in_folds, whole = shown  # under leave-one-out, each ranking lacks a tenth of the rows
    assert whole == list(range(12)) and all(len(rows) < 12 for rows in in_folds)
    assert all(any(set(rows) <= set(train) for rows in in_folds) for train in trains)


@pytest.mark.parametrize(
    "ranker",
    [
        rank_features(X, Y),
        [0, 1],
        SelectBestN([0, 1], 1),
        FrozenEstimator(SelectKBest(k=2).fit(X, Y)),
    ],
    ids=["ranking", "order", "selector", "frozen"],
)
def test_a_fixed_ranking_cannot_be_reranked(ranker):
    with pytest.raises(ValueError, match="rerank=False"):
        AURCScorer(rerank=True).curve(ranker, X, Y)


def is_optimistic(ranker, table, y):
    return AURCScorer(prefixes=[1], cv=2, rerank=False).curve(ranker, table, y).optimistic


def test_a_ranking_knows_its_rows():
    ranking = rank_features(X, Y, "soap")
    assert is_optimistic(ranking, X, Y)
    assert is_optimistic(ranking, X[::-1], Y[::-1])
    assert is_optimistic(ranking, X.iloc[:, ::-1], Y)
    assert is_optimistic(ranking, X[100:], Y[100:])
    assert is_optimistic(ranking, sparse.csr_array(X.to_numpy()), Y.tolist())
    assert not is_optimistic(rank_features(X[:100], Y[:100]), X[100:], Y[100:])


def test_a_large_ranking_knows_a_part_of_its_rows():
    table, y = noise(0, 5000, 2)
    ranking = rank_features(table[:4000], y[:4000], "soap")
    assert is_optimistic(ranking, table[:500], y[:500])
    assert not is_optimistic(ranking, table[4000:], y[4000:])


def test_equal_rows_are_not_mistaken_for_the_same_rows():
    table, y = load_voting()
    table = table.iloc[:, :2]
    assert is_optimistic(rank_features(table, y), table, y)
    assert not is_optimistic(rank_features(table[:300], y[:300]), table[300:], y[300:])


def test_which_rankers_are_optimistic():
    for ranker in ("soap", SOAPSelector(), SOAPSelector().fit(X, Y), SelectKBest(k=2)):
        assert is_optimistic(ranker, X, Y)
    for ranker in ("random", [0], SelectBestN("random"), SOAPSelector().fit(X[:80], Y[:80])):
        assert not is_optimistic(ranker, X[80:], Y[80:])


def test_select_by_curve_refuses_a_ranking_of_its_own_rows():
    with pytest.raises(ValueError, match="made from these rows"):
        SelectByCurve(NB, rank_features(X, Y)).fit(X, Y)
    assert SelectByCurve(NB, ["Mg", "Al"]).fit(X, Y).curve_.k.tolist() == [1, 2]
