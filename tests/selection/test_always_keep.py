import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.feature_selection import f_classif
from sklearn.model_selection import cross_val_score
from support import shuffled

from skfrank import (
    AURCScorer,
    ChiSquaredSelector,
    Comparison,
    FilteredLearner,
    InfoGainSelector,
    ReliefFSelector,
    SelectAboveThreshold,
    SelectBestN,
    SelectByCurve,
    SelectByElimination,
    SOAPSelector,
    compare_rankings,
    rank_features,
    relieff,
)
from skfrank.datasets import load_glass2

X, Y = load_glass2()
KEEP = ["Fe", 7]  # the two that say least


@pytest.mark.parametrize(
    "ranker",
    ["relieff", "f_test", "random", f_classif, "logistic", SOAPSelector(), ["Mg", "Ba"]],
)
def test_they_rank_first_and_keep_their_scores(ranker):
    plain, ranking = rank_features(X, Y, ranker), rank_features(X, Y, ranker, always_keep=KEEP)
    assert ranking.names == [
        "Fe",
        "Ba",
        *(name for name in plain.names if name not in ("Fe", "Ba")),
    ]
    assert_array_equal(ranking.scores[plain.names], plain.scores)
    assert "the first 2 are always kept" in repr(ranking)


def test_a_ranking_never_drops_them():
    ranking = rank_features(X, Y, "info_gain", always_keep=KEEP)
    assert ranking.above(0.25) == list(ranking.select(X, threshold=0.25)) == ["Fe", "Ba", "Ca"]
    with pytest.raises(ValueError, match="always_keep holds 2"):
        ranking.select(X, n_features=1)


@pytest.mark.parametrize(
    ("selector", "count"),
    [
        *(
            (kind(n_features=3), 3)
            for kind in (
                SelectBestN,
                ChiSquaredSelector,
                InfoGainSelector,
                ReliefFSelector,
                SOAPSelector,
            )
        ),
        (SelectAboveThreshold("info_gain", 0.25), 3),
        (SelectAboveThreshold("info_gain", 9), 2),
        (SelectByElimination(margin=9), 2),
        (SelectByCurve("nn", prefixes=[1]), 2),
    ],
    ids=repr,
)
def test_every_selector_counts_them_and_keeps_them(selector, count):
    selector.set_params(always_keep=KEEP).fit(X, Y)
    assert selector.n_features_ == count
    assert selector.ranking_[[8, 7]].tolist() == [1, 2] and selector.get_support()[7:].all()


def test_elimination_scores_the_others_in_their_company():
    left = list(X)
    while (scores := relieff(X[left], Y)[:-2]).min() < 0.03:
        left.pop(scores.argmin())
    assert (
        SelectByElimination(margin=0.03, always_keep=KEEP)
        .fit(X, Y)
        .get_feature_names_out()
        .tolist()
        == left
    )


@pytest.mark.parametrize("ranker", ["mrmr", "jmi", "cmim", "forward"])
def test_greedy_rankers_start_from_them(ranker):
    best = rank_features(X, Y, ranker).names[0]
    table = X.assign(copy=X[best])
    assert rank_features(table, Y, ranker, always_keep=["copy"]).names[1] != best
    assert (
        best
        not in SelectBestN(SelectBestN(ranker), 2, always_keep=["copy"])
        .fit(table, Y)
        .get_feature_names_out()
    )


@pytest.mark.parametrize("rerank", [False, True])
def test_a_curve_starts_at_their_number(rerank, tmp_path):
    curve = AURCScorer("nb", cv=3, rerank=rerank).curve(SOAPSelector(always_keep=KEEP), X, Y)
    assert curve.k.tolist() == list(range(2, 10))
    assert curve.scores[0] == AURCScorer("nb", cv=3).curve(KEEP, X, Y).scores[1]
    study = compare_rankings(
        (X, Y), "soap", "nb", cv=3, rerank=rerank, always_keep=KEEP, baselines=2
    )
    study.to_json(tmp_path / "study.json")
    (stored,) = Comparison.from_json(tmp_path / "study.json").curves.values()
    assert_array_equal(stored.scores, curve.scores)
    assert (stored.random_scores[:, 0] == curve.scores[0]).all()
    assert rerank or stored.ranking.above(9) == ["Fe", "Ba"]


def test_select_by_curve_judges_them_in_every_fold():
    curve = SelectByCurve("nb", "soap", always_keep=KEEP).fit(X, Y).curve_
    expected = cross_val_score(
        FilteredLearner("nb", SOAPSelector(4, always_keep=KEEP)), X, Y, cv=shuffled(5)
    ).mean()
    assert (curve.k[0], curve.scores[2]) == (2, pytest.approx(expected))
    wide = (
        SelectByCurve("nb", "soap", always_keep=range(3), prefixes="log")
        .fit(np.tile(X, 9), Y)
        .curve_.k
    )
    assert (wide[0], wide[-1], len(wide)) == (3, 81, 30)


@pytest.mark.parametrize(
    ("always_keep", "message"),
    [
        (["Mgg"], "Did you mean 'Mg'"),
        ([9], "position 9"),
        ("Mg", r"write \['Mg'\]"),
        (range(6), "holds 6 columns.*only 5"),
    ],
)
def test_bad_always_keep(always_keep, message):
    with pytest.raises(ValueError, match=f"always_keep.*{message}"):
        SelectBestN(always_keep=always_keep).fit(X, Y)
