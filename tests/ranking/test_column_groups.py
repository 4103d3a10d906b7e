"""Rankings, curves and `SelectBestN`, in which a group of columns counts as one."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from support import mixed_frame

from skfrank import (
    AURCScorer,
    FilteredLearner,
    SelectBestN,
    SelectByFDR,
    rank_features,
    with_encoder,
)


def survey(seed=0, n_rows=500):
    """An answer's one-hot family says most, though none of its columns says as much as the age."""
    random = np.random.default_rng(seed)
    answer, age = random.integers(12, size=n_rows), random.normal(size=n_rows)
    noise = pd.DataFrame(random.normal(size=(n_rows, 20))).add_prefix("noise_")
    table = noise.join(pd.get_dummies(answer, prefix="answer", dtype=float)).assign(age=age)
    return table, 2 * (answer % 2) + 0.6 * age + random.normal(size=n_rows) / 2


def family(name):
    return name.partition("_")[0] if "_" in name else None


X, Y = survey()
IS_HIGH = np.median(Y) < Y
ORDER = ["answer", "age", "noise"]


@pytest.mark.parametrize(
    "ranker",
    [
        "forward",
        "f_test",
        "info_gain",
        "tree_gain",
        "ridge",
        f_regression,
        pytest.param(SelectKBest(f_regression, k=1), id="SelectKBest"),
    ],
    ids=lambda each: str(getattr(each, "__name__", each)),
)
def test_a_group_is_ranked_as_a_whole(ranker):
    assert rank_features(X, Y, ranker, column_groups=family).names == ORDER


def test_columns_that_act_together_count_together():
    y, groups = (X.noise_0 > 0) ^ (X.noise_1 > 0), {"pair": ["noise_0", "noise_1"]}
    for ranker in ("f_test", "relieff"):
        assert rank_features(X, y, ranker, column_groups=groups).names[0] == "pair"


def test_for_numbers_many_classes_and_a_sparse_table():
    assert rank_features(X, Y, "f_test").names[0] == "age"
    for target in (Y, pd.qcut(Y, 4, labels=False)):
        assert rank_features(X, target, column_groups=family).names == ORDER
    groups = {"noise": range(20), "answer": range(20, 32)}
    ranking = rank_features(sparse.csr_array(X), Y, "f_test", column_groups=groups)
    assert ranking.names == ["answer", "x32", "noise"] and ranking.pvalues is None


@pytest.mark.parametrize("ranker", ["forward", "f_test", "ridge"])
def test_a_group_earns_nothing_for_its_size(ranker):
    """Thirty columns of noise against one. The best of the thirty would win 30 times in 31."""
    random, wins = np.random.default_rng(0), 0
    for _ in range(30):
        table, y = random.normal(size=(120, 31)), random.normal(size=120)
        ranking = rank_features(table, y, ranker, column_groups={"many": range(30)})
        wins += ranking.names[0] == "many"
    assert wins <= 19


def test_the_ranking_lists_groups_and_selects_their_columns():
    ranking = rank_features(X, Y, "f_test", column_groups=family, always_keep=["noise_3"])
    assert ranking.names == list(ranking.to_frame().feature) == ["noise", "answer", "age"]
    assert len(ranking) == len(ranking.scores) == 3 and len(ranking.order) == 33
    assert ranking.select(X, n_features=2).shape[1] == 32
    assert ranking.above(ranking.scores["age"]) == ["noise", "answer"]
    assert "3 groups by f_test; the first is always kept" in repr(ranking)
    assert [label.get_text() for label in ranking.plot().get_yticklabels()] == ranking.names


@pytest.mark.filterwarnings("ignore::skfrank.DataWarning")
def test_missing_values_in_every_kind_of_column(as_frame):
    table, y = mixed_frame(200)
    groups = {"first": list(table)[:3], "second": list(table)[3:-1]}
    selector = SelectBestN(n_features=1, column_groups=groups).fit(as_frame(table), y.to_numpy())
    assert list(selector.get_feature_names_out()) in [*groups.values(), list(table)[-1:]]


def test_an_identifier_adds_nothing_to_its_group():
    table = X.assign(noise_id=[f"row {row}" for row in np.argsort(np.argsort(Y))])
    with pytest.warns(UserWarning, match="identifier"):
        assert rank_features(table, Y, "info_gain", column_groups=family).names == ORDER


def test_a_grid_counts_groups(tmp_path):
    learner = FilteredLearner(Ridge(), SelectBestN("f_test", column_groups=family, memory=tmp_path))
    search = GridSearchCV(learner, {"selector__n_features": [1, 2, 3]}, cv=3).fit(X, Y)
    selector = search.best_estimator_["selector"]
    assert (selector.n_features, selector.n_features_) == (2, 13)
    assert selector.ranking_.tolist() == [3] * 20 + [1] * 12 + [2]
    assert SelectBestN("f_test", 2, memory=tmp_path).fit(X, Y).n_features_ == 2


@pytest.mark.parametrize("ranker", [ORDER, "f_test"], ids=["a fixed order", "ranked in each fold"])
@pytest.mark.parametrize("engine", ["auto", "sklearn"])
def test_a_curves_k_counts_groups(ranker, engine):
    scorer = AURCScorer(Ridge(), cv=KFold(3), column_groups=family, engine=engine, baselines=2)
    curve, expected = scorer.curve(ranker, X, Y), []
    for k in (1, 2, 3):
        columns = [name for name in X if (family(name) or name) in ORDER[:k]]
        expected.append(cross_val_score(Ridge(), X[columns], Y, cv=KFold(3)).mean())
    assert curve.k.tolist() == [1, 2, 3] and curve.random_scores.shape == (2, 3)
    assert_allclose([*curve.scores, curve.all_columns_score], [*expected, expected[-1]])


def test_a_curve_of_a_ranking_and_of_a_selector():
    scorer = AURCScorer("ridge", cv=3, column_groups=family)
    ranking = rank_features(X, Y, "f_test", column_groups=family)
    assert_allclose(scorer.curve(ranking, X, Y).scores, scorer.curve("f_test", X, Y).scores)
    assert scorer.curve(FilteredLearner("ridge", SelectBestN("f_test", 2)), X, Y).k.tolist() == [
        1,
        2,
    ]
    once = scorer.set_params(rerank=False).curve("forward", X, Y)
    assert once.to_frame().feature.tolist() == ORDER
    by_column = AURCScorer("ridge", cv=3, rerank=False, prefixes=[1, 13])
    frame = by_column.curve(SelectBestN("f_test", 2, column_groups=family), X, Y).to_frame()
    assert frame.feature.tolist() == ["answer_0", "age"]


def test_the_curve_is_honest_on_wide_noise():
    table, y = np.random.default_rng(0).normal(size=(60, 300)), np.arange(60) % 2
    scorer = AURCScorer("ridge", cv=4, prefixes=[5], column_groups=lambda name: int(name[1:]) // 5)
    assert scorer("f_test", table, y) < 0.65


@pytest.mark.parametrize("selector", [SelectByFDR(), SelectKBest(k=2)], ids=str)
def test_a_selector_of_single_columns_is_refused(selector):
    learner = FilteredLearner(with_encoder(LogisticRegression()), selector)
    with pytest.raises(ValueError, match="cannot keep groups whole"):
        AURCScorer(cv=2, column_groups=family).curve(learner, X, IS_HIGH)
