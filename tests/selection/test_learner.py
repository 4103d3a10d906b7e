"""`FilteredLearner` with a model by name: one type of target, any labels, and no columns."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from support import linear_table

from skfrank import (
    FilteredLearner,
    SelectBestN,
    SelectByCurve,
    SelectByFDR,
    SelectByStability,
    feature_report,
)

X, S = linear_table()
WHOLE = S.round().astype(int)
NUMERIC = SelectBestN("f_test", 2, target_type="numeric")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("selector", "later"),
    [
        (SelectByCurve(Ridge(), "f_test"), {}),
        (NUMERIC, {}),
        (SelectBestN("f_test", 2), {"selector__target_type": "numeric"}),
        (SelectBestN("f_test", 2), {"classifier__target_type": "numeric"}),
        (SelectBestN("f_test", 2), {"classifier": Ridge()}),
        (SelectBestN("f_test", 2, ranker_params={"target_type": "numeric"}), {}),
        (SelectByStability(NUMERIC, n_resamples=3), {}),
        (SelectByStability(SelectByCurve(Ridge(), "f_test"), n_resamples=3), {}),
    ],
)
def test_whole_numbers_are_numeric_for_every_step(selector, later):
    model = FilteredLearner("ridge", clone(selector)).set_params(**later)
    before = repr(model)
    assert is_regressor(model) and is_regressor(model.fit(X, WHOLE))
    assert repr(model) == before
    expected = Ridge().fit(X[["a", "b"]], WHOLE).predict(X[["a", "b"]])
    assert_allclose(model.predict(X), expected, atol=0.01)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_search_can_try_both_types():
    model = FilteredLearner("ridge", NUMERIC)
    grid = {"selector__target_type": ["classes", "numeric"]}
    as_classes, as_numbers = GridSearchCV(model, grid).fit(X, WHOLE).cv_results_["mean_test_score"]
    assert as_classes < 0.5 and as_numbers > 0.9
    assert is_classifier(
        model.fit(X, WHOLE).set_params(selector__target_type="classes").fit(X, WHOLE)
    )


def test_a_classifier_by_name_refuses_amounts():
    with pytest.raises(ValueError, match=r"'logistic' is a classifier.*target_type"):
        FilteredLearner("logistic", SelectBestN("f_test", 2)).fit(X, S)


ODD_LABELS = pytest.mark.parametrize(
    ("y", "target_type"),
    [
        (pd.qcut(S, 2), "auto"),
        (pd.Series(np.where(S > 0, 1.5, 0.5)), "classes"),
        (pd.Series(np.where(S > 0, 1.5, 0.5), dtype="category"), "auto"),
        (pd.Series(pd.to_datetime(np.where(S > 0, "2020", "2010"))), "auto"),
    ],
    ids=["intervals", "fractions", "categories", "dates"],
)


@ODD_LABELS
@pytest.mark.parametrize("name", ["ridge", "logistic", "nn", "nb", "c45"])
def test_it_predicts_the_users_labels(name, y, target_type):
    model = FilteredLearner(name, SelectBestN("f_test", 2, target_type=target_type)).fit(X, y)
    stored = pickle.dumps(model)
    assert b"skfrank._" not in stored
    assert (
        np.mean(pickle.loads(stored).predict(X) == np.asarray(y, object))
        == model.score(X, y)
        > 0.85
    )
    assert list(model.classes_) == sorted(set(y))


@ODD_LABELS
@pytest.mark.parametrize("estimator", ["ridge", LogisticRegression()], ids=["name", "estimator"])
def test_so_does_the_report(estimator, y, target_type):
    report = feature_report(X, y, estimator, ranker="f_test", cv=2, target_type=target_type)
    predicted = np.asarray(pd.Series(report.model.predict(X)), object)
    assert report.score > 0.95 and np.mean(predicted == np.asarray(y, object)) > 0.85


@pytest.mark.filterwarnings("ignore:No features were selected")
@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray, sparse.csr_array])
@pytest.mark.parametrize("name", ["ridge", "logistic", "forest", "boosting", "nn", "nb", "c45"])
def test_without_columns_it_predicts_the_prior(name, form):
    noise, y = form(X[["c", "d"]]), np.where(np.arange(300) % 4, "often", "seldom")
    model = FilteredLearner(name, SelectByFDR()).fit(noise, y)
    assert model["selector"].n_features_ == 0
    assert_array_equal(model.predict(noise), ["often"] * 300)
    if name != "ridge":
        assert_allclose(model.predict_proba(noise), [[0.75, 0.25]] * 300, atol=0.002)
    assert_array_equal(cross_val_score(model, noise, y, cv=2, scoring="roc_auc"), 0.5)


@pytest.mark.filterwarnings("ignore:No features were selected")
@pytest.mark.parametrize("name", ["ridge", "forest"])
def test_without_columns_it_predicts_the_mean(name, as_frame):
    noise, weights = as_frame(X[["c", "d"]]), np.arange(300) % 3
    model = FilteredLearner(name, SelectByFDR()).fit(noise, S, classifier__sample_weight=weights)
    assert_allclose(model.predict(noise), np.full(300, np.average(S, weights=weights)))
