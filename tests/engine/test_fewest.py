"""`SelectFewest`."""

import warnings
from itertools import combinations
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, LeaveOneOut
from sklearn.tree import DecisionTreeClassifier
from support import linear_table, mixed_frame

from skfrank import AURCScorer, DataWarning, SelectByCurve, SelectFewest, f_test, rank_features
from skfrank._engine import pruning
from skfrank._engine.smoothing import smooth
from skfrank._folds import dealing
from skfrank._ranking import candidates
from skfrank.datasets import load_credit

X, S = linear_table()


def kept(selector):
    return list(selector.get_feature_names_out())


def fading(n_columns=12):
    """Each column matters less than the one before."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(400, n_columns))).add_prefix("x")
    return table, table @ 0.7 ** np.arange(n_columns) + np.random.default_rng(1).normal(
        size=400
    ) / 4


def test_without_options_it_keeps_the_real_columns_and_says_nothing():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        selector = SelectFewest().fit(X, S)
    assert not isinstance(selector, SelectByCurve)
    assert (kept(selector), selector.ranker_) == (["a", "b"], "forward")
    assert_array_equal(selector.chosen_, [1, 1, 0, 0])
    assert list(selector.curves_) == ["forward", "f_test", "tree_gain"]
    assert (selector.curve_.scoring, selector.curve_.kept_k) == ("r2", 2)


@pytest.mark.parametrize(("n_classes", "scoring"), [(2, "roc_auc"), (3, "roc_auc_ovr")])
def test_the_default_metric(n_classes, scoring):
    y = pd.qcut(S, n_classes, labels=False)
    assert SelectFewest(ranker="f_test").fit(X, y).curve_.scoring == scoring


@pytest.mark.slow
def test_on_credit_the_seeds_agree():
    lists = [set(kept(SelectFewest(random_state=seed).fit(*load_credit()))) for seed in range(5)]
    assert np.mean([len(a & b) / len(a | b) for a, b in combinations(lists, 2)]) >= 0.85


@pytest.mark.parametrize(
    "allowance", [{"tolerance": 0.0}, {}, {"tolerance": 0.2}, {"max_drop": 0.01}], ids=str
)
def test_a_splitter_is_used_as_given_and_the_rule_is_that_of_the_docs(allowance, monkeypatch):
    (table, y), cv = fading(), KFold(4)
    pruned = SelectFewest("ridge", "f_test", cv=cv, **allowance).fit(table, y)
    monkeypatch.setattr(pruning, "PRUNINGS", 0)
    monkeypatch.setattr(pruning, "CHEAP_PRUNINGS", 0)
    selector = SelectFewest("ridge", "f_test", cv=cv, **allowance).fit(table, y)
    curve = AURCScorer("ridge", cv=cv, rerank=True).curve("f_test", table, y)
    assert_allclose(selector.curve_.scores, curve.scores)
    heights = smooth(curve.k, curve.scores)
    chance = np.mean(
        [1 - ((y[b] - y[a].mean()) ** 2).mean() / y[b].var(ddof=0) for a, b in cv.split(table)]
    )
    drop = allowance.get("max_drop", allowance.get("tolerance", 0.02) * (heights.max() - chance))
    first = np.argmax(heights >= heights.max() - drop)
    before, at, after = np.append(curve.scores, -np.inf)[first - 1 : first + 2]
    is_tied = min(heights.max() - at, after - at) > drop / 2 and after - at > 0.7 * (at - before)
    assert selector.n_features_ == curve.k[first] + is_tied
    assert set(kept(selector)) == set(rank_features(table, y, "f_test").top(selector.n_features_))
    assert set(kept(pruned)) <= set(kept(selector))
    firsts = [
        rank_features(table.iloc[train], y[train], "f_test").order[: selector.n_features_]
        for train, _ in cv.split(table)
    ]
    assert_allclose(selector.chosen_, np.bincount(np.concatenate(firsts), minlength=12) / 4)


def spy_on(seen, score=f_test):
    def spy(X, y):
        seen.append(X.index)
        return score(X, y)

    return spy


def test_only_a_candidate_that_is_ahead_goes_on():
    behind, ahead = [], []
    rankers = {
        "forward": lambda X, y: np.array([1.0, 0.5, 3, 2.5]),
        "worse": spy_on(behind, lambda X, y: -f_test(X, y)),
        "better": spy_on(ahead),
    }
    assert SelectFewest(ranker=rankers).fit(X, S).ranker_ == "better"
    assert (len(behind), len(ahead)) == (5, 21)


def test_a_near_tie_stays_with_the_first():
    table, y = fading()
    names = list(table)
    rankers = {"first": [*names[:8], *names[:7:-1]], "true": names}
    assert SelectFewest(ranker=rankers).fit(table, y).ranker_ == "first"
    selector = SelectFewest("ridge", rankers).fit(table, y)
    assert selector.ranker_ == "first"
    assert selector.curves_["true"].scores[8] > selector.curves_["first"].scores[8] - 0.01


def test_for_a_tree_it_finds_an_interaction():
    table = pd.DataFrame(np.random.default_rng(0).integers(2, size=(400, 12))).add_prefix("x")
    selector = SelectFewest(DecisionTreeClassifier(), max_features=6)
    assert kept(selector.fit(table, table.x3 ^ table.x8)) == ["x3", "x8"]
    assert selector.ranker_ == "tree_gain"


class Counting(LinearRegression):
    widths: ClassVar[list] = []

    def fit(self, X, y):
        self.widths.append(X.shape[1])
        return super().fit(X, y)


@pytest.mark.parametrize(
    ("n_columns", "most"), [(5, 30), (12, 30), (60, 30), (60, None), (300, None)]
)
def test_a_model_without_a_shortcut_is_fitted_at_most_300_times(n_columns, most):
    Counting.widths.clear()
    selector = SelectFewest(Counting(), max_features=most).fit(*fading(n_columns))
    assert 0 < len(Counting.widths) <= 300 and selector.n_features_ in Counting.widths
    assert abs(selector.n_features_ - SelectFewest().fit(*fading(n_columns)).n_features_) <= 1


def test_a_long_list_with_much_to_prune_stays_within_those_fits():
    random = np.random.default_rng(0)
    table = random.normal(size=(1000, 60))
    y = table.sum(axis=1) + random.normal(size=1000)
    table = np.hstack([table, table + random.normal(size=table.shape) / 10])
    Counting.widths.clear()
    selector = SelectFewest(Counting(), "f_test").fit(table, y)
    assert 150 < len(Counting.widths) <= 300 and 60 <= selector.n_features_ < 120


def test_many_rows_get_fewer_repeats_and_a_sample(monkeypatch):
    monkeypatch.setattr(dealing, "ENOUGH_TESTS", 600)
    seen = []
    SelectFewest(ranker=spy_on(seen)).fit(X, S)
    assert len(seen) == 11
    monkeypatch.setattr(candidates, "FOLD_SAMPLE", 100)
    monkeypatch.setattr(candidates, "FINAL_SAMPLE", 150)
    assert kept(SelectFewest().fit(X, S)) == ["a", "b"]
    assert kept(SelectFewest().fit(X, np.sort(S)[-9] < S))[0] == "a"


def test_a_very_wide_table_is_screened_inside_each_fold():
    table = np.random.default_rng(0).normal(size=(60, 900))
    selector = SelectFewest(max_features=5, always_keep=[7]).fit(table, table[:, 800] - table[:, 5])
    assert kept(selector) == ["x5", "x7", "x800"] and selector.ranking_[7] == 1
    assert sorted(selector.ranking_) == list(range(1, 901))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("y", [np.arange(100) % 2, S[:100]], ids=["classes", "numbers"])
def test_on_noise_it_warns(y, seed):
    noise = np.random.default_rng(100 + seed).normal(size=(100, 10))
    with pytest.warns(UserWarning, match="Nothing beats chance"):
        SelectFewest().fit(noise, y)


def test_identifiers_are_left_out_with_one_warning():
    table = X.assign(row=np.argsort(np.argsort(S)))
    with pytest.warns(DataWarning, match="Left out, as likely identifiers: 'row'") as said:
        selector = SelectFewest(leave_out=["c"]).fit(table, S)
    assert len(said) == 1 and kept(selector) == ["a", "b"]
    assert_array_equal(selector.chosen_, [1, 1, 0, 0, 0])
    assert "row" in kept(SelectFewest(always_keep=["row"]).fit(table, S))


def test_always_keep_may_hold_more_than_max_features():
    assert kept(SelectFewest(max_features=1, always_keep=["c", "d"]).fit(X, S)) == ["c", "d"]


def test_in_time_no_fold_sees_a_later_row():
    days, seen = np.random.default_rng(0).integers(60, size=300), []
    table = X.assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"))
    selector = SelectFewest(ranker=spy_on(seen), time="day").fit(table, S)
    assert kept(selector) == ["a", "b"] and len(seen) == 6
    for rows in seen[:-1]:
        assert days[rows].max() < np.delete(days, rows).min()


def test_rows_that_follow_each_other_in_time_are_judged_forward_in_it():
    table, y = X.assign(day=pd.date_range("2024", periods=300)), S.cumsum() + 2 * S
    found, named = (
        SelectFewest(ranker="f_test", time=time).fit(table, y) for time in (None, "day")
    )
    assert found.curve_.scores.tolist() == named.curve_.scores.tolist()
    assert "forward in time by 'day', because" in found.curve_.folds
    assert SelectFewest(ranker="f_test", time=False).fit(table, y).get_support()[-1]


def test_rows_of_weight_0_are_as_if_absent():
    weights = np.arange(300) % 3
    weighted = SelectFewest().fit(
        X.mask(X.index.to_series() % 3 == 0, -9999, axis=0), S, sample_weight=weights
    )
    dropped = SelectFewest().fit(X[weights > 0], S[weights > 0], sample_weight=weights[weights > 0])
    assert_allclose(weighted.curve_.scores, dropped.curve_.scores)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_kind_of_table_and_cv(as_frame):
    table, y = mixed_frame(60)
    assert SelectFewest(cv=10).fit(as_frame(table), y.to_numpy()).curve_.scores.max() > 0.9
    assert kept(SelectFewest(cv=LeaveOneOut()).fit(X[:30], S[:30]))[:2] == ["a", "b"]
    assert kept(SelectFewest().fit(sparse.csr_array(X), S)) == ["x0", "x1"]


@pytest.mark.slow
def test_n_jobs_changes_nothing():
    alone, shared = (SelectFewest(n_jobs=jobs).fit(*fading()) for jobs in (None, 2))
    assert kept(alone) == kept(shared)
    for name, curve in alone.curves_.items():
        assert_allclose(shared.curves_[name].scores, curve.scores, rtol=1e-12)


def test_memory_spares_the_ranking(tmp_path, monkeypatch):
    first = SelectFewest(memory=tmp_path).fit(X, S)
    monkeypatch.setattr(candidates.QuickRanker, "_rank", None)
    assert kept(SelectFewest(memory=tmp_path).fit(X, S)) == kept(first)


def test_the_plot_rings_the_kept_k():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    selector = SelectFewest(ranker="f_test", tolerance=0.2).fit(*fading())
    ax = selector.curve_.plot()
    assert [text.get_text() for text in ax.texts] == [f"k = {selector.n_features_}"]
    assert selector.n_features_ < selector.curve_.best_k()
    pyplot.close(ax.figure)


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({"tolerance": 3}, S, "tolerance is a share.*max_drop"),
        ({"max_drop": -1}, S, "max_drop"),
        ({"max_features": 0}, S, "max_features"),
        ({"cv": 1}, S, "cv"),
        ({"time": "when"}, S, "time.*'when'"),
        ({"time": ["a"]}, S, "one column"),
        ({"time": "a", "cv": KFold()}, S, "time makes the folds"),
        ({"time": "a", "always_keep": ["a"]}, S, "so it is no feature"),
        ({"ranker_params": {"n_ranked": 2}}, S, "ranker_params"),
        ({}, np.arange(300) == 0, "only 1 row.*at least 2 rows of each class"),
    ],
)
def test_refusals(options, y, message):
    with pytest.raises(ValueError, match=message):
        SelectFewest(**options).fit(X, y)
