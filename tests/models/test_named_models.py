"""Models by name, as judges and as rankers, on a raw table."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVC
from support import mixed_frame

from skfrank import (
    AURCScorer,
    FilteredLearner,
    SelectBestN,
    SelectByCurve,
    compare_rankings,
    rank_features,
    with_encoder,
)
from skfrank._models.names import MODEL_RANKERS, MODELS

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning")


def raw_table(n_rows, n_categories):
    """`plan` and `joined` decide the amount."""
    rng = np.random.default_rng(0)
    plan, days = rng.integers(0, 3, n_rows), rng.integers(0, 1000, n_rows)
    X = pd.DataFrame(
        {
            "town": [f"t{code}" for code in rng.permutation(n_rows) % n_categories],
            "noise": np.where(rng.random(n_rows) < 0.1, np.nan, rng.normal(size=n_rows)),
            "plan": pd.Series(np.array(["b", "a", "c"])[plan]).mask(rng.random(n_rows) < 0.02),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
        }
    )
    return X, plan + days / 400 + rng.normal(size=n_rows) / 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("selector", "is_numeric"),
    [
        (
            SelectByCurve(
                "boosting", "forest", prefixes="log", cv=2, ranker_params={"n_estimators": 10}
            ),
            False,
        ),
        (SelectByCurve(with_encoder(LogisticRegression()), cv=2), False),
        (SelectByCurve("boosting", cv=2), True),
    ],
    ids=["boosting", "logistic", "numeric"],
)
def test_text_dates_gaps_and_thousands_of_categories(selector, is_numeric):
    X, amount = raw_table(6000, 5000)
    kept = selector.fit(X, amount if is_numeric else amount > 2.2).get_feature_names_out()
    assert {"plan", "joined"} <= set(kept) and selector.curve_.scores.max() > 0.9


@pytest.mark.parametrize("name", MODELS)
def test_every_name_wherever_a_model_is_taken(name):
    X, y = mixed_frame(60)
    options = {"cv": 2, "prefixes": [3]}
    area = AURCScorer(name, rerank=True, **options)("f_test", X, y)
    assert SelectByCurve(name, "f_test", **options).fit(X, y).curve_.aurc() == area
    assert (
        compare_rankings((X, y), "f_test", name, rerank=True, **options).table().iloc[0, 0] == area
    )
    assert FilteredLearner(name, SelectBestN("f_test", 3)).fit(X, y).score(X, y) > 0.8


@pytest.mark.parametrize("name", MODEL_RANKERS)
def test_named_models_rank_the_users_columns(name):
    X, amount = raw_table(300, 2)
    for y in [amount > 2.2, amount][: 2 if MODELS[name].numeric else 1]:
        ranking = rank_features(X, y, name)
        assert set(ranking.top(2)) == {"plan", "joined"} and name in repr(ranking)


def test_a_model_behind_the_encoder_scores_each_column_as_a_whole():
    X, y = mixed_frame()
    model = with_encoder(LogisticRegression()).fit(X, y)
    terms, sources = model[0].transform(X) * model[1].coef_[0], model[0].source_columns_
    spreads = [terms[:, sources == column].sum(axis=1).std() for column in range(X.shape[1])]
    assert_allclose(rank_features(X, y, model).scores[list(X)], spreads, atol=1e-3)
    by_name = rank_features(X, y, "logistic").scores[list(X)]
    assert_allclose(rank_features(X, y, clone(model)).scores[list(X)], by_name, atol=1e-3)
    assert (by_name <= np.add(spreads, 1e-3)).all()  # less what noise would earn
    X = X[["text", "category", "nullable", "when"]]  # which can be cut about equally often
    forest = with_encoder(RandomForestClassifier(7, random_state=0)).fit(X, y)
    assert_allclose(
        rank_features(X, y, "forest", n_estimators=7).scores[list(X)],
        forest["model"].feature_importances_,
    )


def test_permutation_importance_is_measured_on_held_out_rows():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 3)), rng.normal(size=300)
    # On its own rows, one neighbour is perfect, and every column would cost a whole variance.
    assert rank_features(X, y, KNeighborsRegressor(1)).scores.abs().max() < 0.4
    assert rank_features(X, (X[:, 0] > 0) ^ (X[:, 2] > 0), SVC()).names[-1] == "x1"


def test_permutation_importance_keeps_groups_apart():
    groups = np.arange(120) // 6
    X, y = (
        np.column_stack([groups, np.zeros(120)]),
        np.random.default_rng(0).normal(size=20)[groups],
    )
    leaky, honest = (
        SelectBestN(KNeighborsRegressor(1), 1).fit(X, y, groups=given).scores_[0]
        for given in (None, groups)
    )
    assert leaky > y.var() > honest


def test_another_librarys_model_on_a_raw_table_points_to_with_encoder():
    with pytest.raises(ValueError, match=r"HistGradientBoostingClassifier failed.*with_encoder"):
        AURCScorer(HistGradientBoostingClassifier(), cv=2).curve("soap", *mixed_frame())
