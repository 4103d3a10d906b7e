"""A linear model ranks a category by the spread of its contribution."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge, RidgeClassifier
from sklearn.svm import LinearSVC
from support import linear_table

from skfrank import rank_features, with_encoder
from skfrank.datasets import load_credit


def noisy_credit(seed):
    X, y = load_credit()
    return X.assign(noise=np.random.default_rng(seed).integers(0, 20, len(y)).astype(str)), y


@pytest.mark.parametrize(
    "ranker",
    [
        "ridge",
        "logistic",
        with_encoder(LinearSVC()),
        with_encoder(SelectFromModel(LogisticRegression(max_iter=1000))),
    ],
    ids=["ridge", "logistic", "svm", "selector"],
)
def test_random_categories_are_far_down(ranker):
    rankings = [rank_features(*noisy_credit(seed), ranker).names for seed in range(5)]
    places = [names.index("noise") for names in rankings]
    assert {names[0] for names in rankings} == {"checking_status"}
    assert min(places) >= 6 and np.mean(places) > 10


def test_a_fitted_model_scores_the_plain_spread_whatever_the_target():
    X, y = noisy_credit(0)
    model = with_encoder(RidgeClassifier()).fit(X, y)
    terms = model[0].transform(X) * np.ravel(model[1].coef_)
    expected = [terms[:, model[0].source_columns_ == at].sum(axis=1).std() for at in range(21)]
    for table, target in ((X, y), (X[X.columns[::-1]], y[::-1].to_numpy())):
        assert_allclose(rank_features(table, target, model).scores[X.columns], expected)


def test_numbers_score_their_absolute_coefficients():
    X, y = linear_table()
    X["kind"] = np.where(X.c > 0, "u", "v")
    expected = np.abs(with_encoder(Ridge()).fit(X, y)[1].coef_[:4])
    assert_allclose(rank_features(X, y, "ridge").scores[list("abcd")], expected)


@pytest.mark.parametrize("kind", ["numeric", "counts", "two classes", "four classes"])
def test_a_real_category_of_many_values_still_leads(kind):
    X, y = linear_table(600)
    codes = np.random.default_rng(1).integers(0, 30, (2, 600))
    X["real"], X["noise"] = codes.astype(str)
    y += 5 * np.random.default_rng(2).normal(size=30)[codes[0]]
    ranker, target = {
        "numeric": ("ridge", y),
        "counts": (with_encoder(PoissonRegressor(alpha=1e-3)), 100 * np.exp(y / 8)),
        "two classes": ("logistic", y > 0),
        "four classes": ("logistic", np.digitize(y, [-4, 0, 4])),
    }[kind]
    assert rank_features(X, target, ranker).top(3) == ["real", "a", "b"]
