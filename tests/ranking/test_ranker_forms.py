"""A ranker means the same everywhere."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import (
    RFE,
    SelectFromModel,
    SelectKBest,
    f_classif,
    mutual_info_classif,
)
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from support import mixed_frame

from skfrank import (
    AURCScorer,
    FilteredLearner,
    SelectBestN,
    SelectByElimination,
    SOAPSelector,
    compare_rankings,
    label_changes,
    rank_features,
    relieff,
    soap,
    with_encoder,
)

Y = np.arange(120) % 3
X = pd.DataFrame(
    np.random.default_rng(0).normal(size=(120, 4)) + np.outer(Y, [0, 1.2, 0, 4]),
    columns=list("abcd"),
)
FORMS = {
    "name": "soap",
    "function": soap,
    "partial": partial(relieff, n_neighbors=3),
    "with p-values": f_classif,
    "seeded function": mutual_info_classif,
    "pairs": lambda X, y: [("d", 3.0), ("a", 0.0), ("b", 2.0), ("c", 1.0)],
    "series": lambda X, y: X.corrwith(pd.Series(y, X.index)).sort_values(),
    "scores_": SelectKBest(k=1),
    "ranking_": RFE(LogisticRegression(), n_features_to_select=1),
    "feature_importances_": RandomForestClassifier(10),
    "coef_": LogisticRegression(),
    "inner estimator": SelectFromModel(LogisticRegression()),
    "fitted": LogisticRegression().fit(X, Y),
    "reordering pipeline": make_pipeline(
        make_column_transformer((StandardScaler(), ["d", "a"]), remainder="passthrough"),
        DecisionTreeClassifier(),
    ),
    "ridge": "ridge",
    "logistic": "logistic",
    "forest": "forest",
    "with_encoder": with_encoder(LogisticRegression()),
    "permutation": GaussianNB(),
    "selector": SOAPSelector(2),
    "elimination": SelectByElimination(margin=0.05),
    "learner": FilteredLearner(GaussianNB(), SOAPSelector(2)),
    "ranking": rank_features(X.iloc[:, ::-1], Y),
    "names": ["d", "b"],
    "positions": np.array([3, 1, 0]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_everywhere(form):
    ranker = FORMS[form]
    ranking = rank_features(X, Y, ranker)
    assert ranking.top(2) == ["d", "b"]
    assert SelectBestN(ranker, 2).fit(X, Y).get_feature_names_out().tolist() == ["b", "d"]
    curve = AURCScorer(GaussianNB(), cv=3, rerank=False).curve(ranker, X, Y)
    assert_array_equal(curve.ranking.order, ranking.order)
    (cell,) = compare_rankings((X, Y), [ranker], [GaussianNB()], cv=3, rerank=False).curves.values()
    assert_array_equal(cell.scores, curve.scores)


def test_random_follows_the_seed():
    first, again, other = (rank_features(X, Y, "random", random_state=s).scores for s in (0, 0, 1))
    assert first.equals(again) and not first.equals(other)


def test_options_reach_the_ranker():
    selector = SelectBestN("relieff", 1, ranker_params={"n_neighbors": 2}).fit(X, Y)
    assert_array_equal(selector.scores_, relieff(X, Y, n_neighbors=2))
    weak = rank_features(X, Y, LogisticRegression(), C=1e-4).scores
    assert weak.max() < rank_features(X, Y, LogisticRegression()).scores.max() / 10


def test_nan_ranks_last_and_noise_is_a_tie():
    assert rank_features(X, Y, lambda X, y: [np.nan, 0.3, 0.1 + 0.2, np.inf]).names == list("dbca")


def test_a_fitted_ranker_is_used_as_it_stands_and_an_unfitted_one_is_not_touched():
    assert rank_features(X, Y, SOAPSelector(1).fit(X, X.a > 0)).top(1) == ["a"]
    assert not hasattr(FORMS["coef_"], "coef_")


@pytest.mark.parametrize(
    ("ranker", "message"),
    [
        ("relief", "Did you mean 'relieff'"),
        (label_changes, "lower is better"),
        ("label_changes", "lower is better"),
        (partial(soap, bins=3), "no option 'bins'"),
        (lambda X, y: [1, 2], "one score for each of the 4"),
        (GaussianNB().fit(X, Y), "none of 'scores_'"),
        (SOAPSelector, r"Pass SOAPSelector\(\)"),
        (make_pipeline(OneHotEncoder(), LogisticRegression()), "split or dropped"),
        (["a", "a"], "repeats 'a'"),
        (["e"], "'e', which is not a column"),
        ([], "empty"),
        (3, "ranker must be"),
    ],
)
def test_bad_rankers(ranker, message):
    with pytest.raises(ValueError, match=message):
        rank_features(X, Y, ranker)


def test_a_foreign_ranker_that_chokes_on_text_points_to_the_remedy():
    table, y = mixed_frame()
    with pytest.raises(ValueError, match=r"f_classif failed.*text in 'text'.*encoder"):
        rank_features(table[["text", "flag"]], y, f_classif)


def test_listing_is_strict_and_selecting_is_not(as_frame):
    ranking = rank_features(X, Y, lambda X, y: [0, 2, -1, 3])
    assert list(ranking) == [("d", 3), ("b", 2), ("a", 0), ("c", -1)]
    assert (ranking.above(), ranking.above(inclusive=True)) == (["d", "b"], ["d", "b", "a"])
    assert list(ranking.select(as_frame(X.iloc[:, ::-1]), threshold=0).columns) == ["d", "b", "a"]
    assert_array_equal(ranking.select(X.to_numpy(), n_features=2), X[["d", "b"]])
    assert ranking.to_frame().loc[1].tolist() == ["d", 3, 3]
    for options in ({}, {"n_features": 1, "threshold": 0}):
        with pytest.raises(ValueError, match="exactly one"):
            ranking.select(X, **options)
    with pytest.raises(ValueError, match="4 columns"):
        ranking.select(np.zeros((2, 3)), n_features=1)


def test_a_ranking_may_carry_a_users_note():
    ranking = rank_features(X, Y, "soap")
    ranking.note = "x"
    assert SelectBestN(ranking, 1).fit(X, Y).get_feature_names_out().tolist() == ["d"]
    assert pickle.loads(pickle.dumps(ranking)).note == "x"
