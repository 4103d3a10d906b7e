"""`SelectByCurve` chooses the ranker too."""

import pickle
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import MultinomialNB
from support import mixed_frame

from skfrank import (
    AURCScorer,
    FilteredLearner,
    SelectBestN,
    SelectByCurve,
    SelectFewest,
    rank_features,
    relieff,
)
from skfrank._table import table as tables
from skfrank.datasets import load_glass2

X, Y = load_glass2()
AUTO = ["forward", "f_test", "tree_gain"]


def test_it_takes_the_ranker_with_the_highest_area_on_the_same_folds():
    selector = SelectByCurve("nn", "auto", cv=3).fit(X, Y)
    assert list(selector.curves_) == AUTO
    for name in AUTO[:2]:
        expected = AURCScorer("nn", cv=3, rerank=True).curve(name, X, Y)
        assert_array_equal(selector.curves_[name].scores, expected.scores)
    assert selector.ranker_ == max(AUTO, key=lambda name: selector.curves_[name].aurc())
    assert selector.curve_ is selector.curves_[selector.ranker_]
    assert selector.n_features_ == selector.curve_.best_k("one_se")
    assert repr(selector.get_ranking()).startswith(f"Ranking of 9 features by {selector.ranker_}")


def test_it_finds_an_interaction_that_straight_lines_miss():
    table = np.random.default_rng(0).normal(size=(400, 12))
    selector = SelectByCurve("nn", "auto", cv=3).fit(table, (table[:, 4] > 0) ^ (table[:, 9] > 0))
    assert selector.get_support(indices=True).tolist() == [4, 9]
    assert selector.ranker_ not in ("f_test", "forward")


def test_a_raw_table_with_a_numeric_target_weights_and_a_column_that_must_stay():
    table, _ = mixed_frame(80)
    y, weights = table.float32.fillna(2.5) * 2, np.arange(80) % 3
    selector = SelectByCurve("ridge", "auto", cv=2, always_keep=["flag"]).fit(
        table, y, sample_weight=weights
    )
    assert selector.get_ranking().top(2) == ["flag", "float32"] and len(selector.curves_) == 3
    loaded = pickle.loads(stored := pickle.dumps(selector))
    assert b"skfrank._" not in stored and loaded.transform(table).equals(selector.transform(table))


def test_the_users_own_candidates():
    given = {"bad": ["Fe", "Ba", "Na"], "near": partial(relieff, n_neighbors=3), "soap": "soap"}
    selector = SelectByCurve("nn", given).fit(X, Y)
    assert list(selector.curves_) == list(given) and selector.ranker_ != "bad"
    assert selector.get_ranking().names == rank_features(X, Y, given[selector.ranker_]).names
    assert SelectByCurve("nn", {"b": "soap", "a": "soap"}).fit(X, Y).ranker_ == "b"
    with pytest.raises(ValueError, match="made from these rows"):
        SelectByCurve("nn", {"soap": "soap", "leak": rank_features(X, Y)}).fit(X, Y)


def test_always_keep_may_hold_more_than_max_features():
    assert SelectByCurve("nb", max_features=1, always_keep=[0, 1]).fit(X, Y).n_features_ == 2


def test_one_ranker_is_named_too():
    selector = SelectByCurve("nb", "soap").fit(X, Y)
    assert (selector.ranker_, selector.curves_) == ("soap", {"soap": selector.curve_})


def test_max_features():
    wide, y = np.random.default_rng(0).normal(size=(30, 130)), np.arange(30) % 2

    def ks(model, ranker, **options):
        return SelectByCurve(model, ranker, cv=2, **options).fit(wide, y).curve_.k.tolist()

    assert ks("nb", "soap") == list(range(1, 131))
    assert ks("nb", "soap", max_features=7) == ks("nb", "auto", max_features=7) == list(range(1, 8))
    assert ks("ridge", "auto") == list(range(1, 101))
    assert ks("nb", "auto", prefixes=[2, 120]) == [2, 120]
    assert ks("nb", "soap", prefixes=[2, 120], max_features=9) == [2, 9]
    spread = ks("logistic", {"f": "f_test"})
    assert (len(spread), spread[-1]) == (30, 100)
    whole = SelectByCurve("nb", "soap", cv=2, max_features=3).fit(wide, y).curve_.all_columns_score
    assert whole == pytest.approx(AURCScorer("nb", cv=2).curve(range(130), wide, y).scores[-1])


def test_a_ranker_that_cannot_take_the_table_is_passed_over(monkeypatch):
    with pytest.warns(UserWarning, match="Passed over: 'soap'"):
        given = {"soap": "soap", "gain": "info_gain"}
        assert list(SelectByCurve("nb", given).fit(X, Y, sample_weight=X.RI).curves_) == ["gain"]
    monkeypatch.setattr(tables, "DENSE_LIMIT", 100)
    assert list(SelectByCurve(MultinomialNB(), "auto").fit(sparse.csr_array(X), Y).curves_) == [
        "f_test"
    ]


def test_auto_means_the_same_in_both_selectors():
    folds = StratifiedKFold(3)
    by_curve = SelectByCurve("ridge", "auto", cv=folds, scoring="roc_auc").fit(X, Y)
    for ranker in (None, "auto"):
        fewest = SelectFewest("ridge", ranker, cv=folds).fit(X, Y)
        assert list(fewest.curves_) == AUTO
        for name in AUTO:
            assert_array_equal(fewest.curves_[name].scores, by_curve.curves_[name].scores)


def test_it_is_a_selector_like_any_other():
    model = FilteredLearner("nb", SelectByCurve("nb", "auto", cv=2))
    assert GridSearchCV(model, {"selector__max_features": [2, 4]}, cv=2).fit(X, Y).best_score_ > 0.5
    assert AURCScorer(cv=2, rerank=True).curve(model, X, Y).reranked
    assert AURCScorer(cv=2, rerank=False).curve(model.fit(X, Y), X, Y).optimistic


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        (SelectBestN("auto"), "only SelectFewest and SelectByCurve"),
        (SelectByCurve("nb", {}), "empty dict"),
        (SelectByCurve("nb", "auto", ranker_params={"bins": 3}), "ranker_params"),
        (SelectByCurve("nb", max_features=0), "max_features"),
    ],
)
def test_bad_settings(selector, message):
    with pytest.raises(ValueError, match=message):
        selector.fit(X, Y)
