"""Numeric targets, from rankings to studies."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import model_selection as ms
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_diabetes, load_iris
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import make_scorer, mean_absolute_error, r2_score
from sklearn.pipeline import make_pipeline
from support import SHARED, required, shuffled

from skfrank import (
    AURCScorer,
    CFSSelector,
    Comparison,
    FCBFSelector,
    FilteredLearner,
    InfoGainSelector,
    NaiveBayesClassifier,
    ReliefFSelector,
    SelectAboveThreshold,
    SelectBestN,
    SelectByCurve,
    SelectByElimination,
    SOAPSelector,
    compare_rankings,
    f_test,
    rank_features,
    relieff,
    selection_stability,
    with_encoder,
)
from skfrank._cli.arguments import RANKER_NAMES
from skfrank.datasets import read_table

X, WHOLE = load_diabetes(return_X_y=True, as_frame=True)
X, Y = X / X.std(), WHOLE + 0.5
strict = pytest.mark.filterwarnings("error::skfrank.DataWarning")


@strict
def test_many_whole_numbers_are_numbers():
    found = rank_features(X, WHOLE, "info_gain").scores
    assert found.equals(rank_features(X, WHOLE, "info_gain", target_type="numeric").scores)


@strict
def test_target_type_settles_it():
    assert set(rank_features(X, WHOLE, "info_gain", target_type="numeric").top(2)) == {"bmi", "s5"}
    assert not rank_features(X, Y, "info_gain", target_type="classes").scores.any()
    assert not rank_features(X, Y.astype("category"), "info_gain").scores.any()
    assert set(rank_features(X, WHOLE, RandomForestRegressor(20)).top(2)) == {"bmi", "s5"}
    with pytest.raises(ValueError, match="target_type must be one of"):
        rank_features(X, Y, target_type="regression")


@pytest.mark.parametrize(
    "ranker", [name for name in RANKER_NAMES if name not in ("random", "logistic")]
)
def test_a_target_that_is_mostly_zeros(ranker):
    table = np.random.default_rng(0).normal(size=(400, 5))
    y = np.maximum(0, table[:, 3] - np.quantile(table[:, 3], 0.9))
    ranker = {"cfs": CFSSelector(), "fcbf": FCBFSelector()}.get(ranker, ranker)
    assert rank_features(table, y, ranker).order[0] == 3


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (Y * 0 + 0.5, "constant"),
        (Y.replace(Y[3], np.inf), "infinity"),
        (Y.astype(str), "needs numbers"),
    ],
)
def test_bad_numeric_targets(y, message):
    for use in (
        lambda: rank_features(X, y, target_type="numeric"),
        lambda: AURCScorer(Ridge())("f_test", X, y),
    ):
        with pytest.raises(ValueError, match=message):
            use()


@pytest.mark.parametrize("model", [NaiveBayesClassifier(), "c45", "logistic"])
def test_a_classifier_is_refused_before_any_ranking(model):
    with pytest.raises(ValueError, match=r"classifier, but the target looks continuous.*'ridge'"):
        AURCScorer(model).curve(lambda X, y: 1 / 0, X, Y)


@strict
@pytest.mark.parametrize(
    "kind",
    [
        SelectBestN,
        ReliefFSelector,
        InfoGainSelector,
        SOAPSelector,
        SelectAboveThreshold,
        SelectByElimination,
    ],
)
def test_a_regressor_tells_its_selector(kind):
    selector = kind("relieff") if hasattr(kind, "ranker") else kind()
    expected = clone(selector).fit(X, Y).scores_
    assert_allclose(FilteredLearner(Ridge(), selector).fit(X, WHOLE)[0].scores_, expected)
    assert selector.target_type == "auto"
    curve = AURCScorer(Ridge(), cv=3, rerank=True).curve(selector, X, WHOLE)
    assert_allclose(
        curve.scores, AURCScorer(Ridge(), cv=3, rerank=True).curve(selector, X, Y).scores
    )


def test_the_type_is_settled_once_from_the_whole_table():
    y = pd.Series(np.where(np.arange(len(Y)) == 0, 0.5, WHOLE // 100))  # one fold sees no fraction
    scorer = AURCScorer(Ridge(), cv=2, rerank=True)
    assert scorer(make_pipeline(SelectBestN()), X, y) == scorer("forward", X, y)


@pytest.mark.parametrize(
    ("groups", "cv"),
    [(None, shuffled(4, ms.KFold)), (np.arange(len(Y)) % 9, shuffled(4, ms.GroupKFold))],
)
def test_the_defaults_are_ridge_r2_and_shuffled_folds(groups, cv):
    curve = AURCScorer(cv=4).curve(["bmi", "s5"], X, Y, groups=groups)
    folds = ms.cross_val_score(with_encoder(Ridge()), X[["bmi", "s5"]], Y, cv=cv, groups=groups)
    assert (curve.scoring, curve.estimator) == ("r2", "ridge")
    assert (curve.scores[1], curve.std_errors[1]) == pytest.approx((folds.mean(), stats.sem(folds)))


@pytest.mark.parametrize("engine", ["auto", "sklearn"])
@pytest.mark.parametrize("model", [Ridge(), LinearRegression()])
def test_leave_one_out_pools_r2_and_averages_an_error(model, engine):
    table, y = X[["bmi"]][:40], Y[:40]
    predicted = ms.cross_val_predict(model, table, y, cv=ms.LeaveOneOut())
    assert AURCScorer(model, engine=engine)([0], table, y) == pytest.approx(r2_score(y, predicted))
    curve = AURCScorer(model, scoring="neg_mean_absolute_error", engine=engine).curve([0], table, y)
    errors = np.abs(predicted - y)
    assert (curve.scores[0], curve.std_errors[0]) == pytest.approx(
        (-errors.mean(), stats.sem(errors))
    )


def test_a_metric_for_classes_is_refused():
    with pytest.raises(ValueError, match=r"cannot judge Ridge on a numeric target.*'r2'"):
        AURCScorer(Ridge(), scoring="f1_macro").curve("f_test", X, Y)


@pytest.mark.parametrize(
    "scoring",
    ["neg_mean_absolute_error", make_scorer(mean_absolute_error, greater_is_better=False)],
)
def test_a_loss_is_shown_as_a_loss(scoring):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    study = compare_rankings((X, Y), ["f_test"], ["ridge"], cv=3, scoring=scoring, baselines=2)
    (curve,) = study.curves.values()
    assert curve.scores.max() < 0
    for shown in (repr(curve), repr(study), curve._repr_html_(), study._repr_html_()):
        assert "mean_absolute_error, lower is better" in shown and "neg_" not in shown
        assert f"{-curve.aurc():.4f}" in shown and f"{curve.aurc():.4f}" not in shown
    for ax in (curve.plot(), study.plot(), study.plot_performance()):
        assert ax.get_ylim()[0] > 0 and "lower is better" in ax.get_ylabel()
    pyplot.close("all")


def test_p_values_are_on_the_ranking():
    ranking = rank_features(X, Y, f_test)
    expected = pd.Series(f_regression(X, Y)[1], X.columns)[ranking.names]
    assert_allclose(ranking.pvalues, expected, rtol=1e-9)
    assert_allclose(ranking.qvalues, stats.false_discovery_control(expected), rtol=1e-9)
    assert list(ranking.to_frame())[-2:] == ["pvalue", "qvalue"]
    assert SelectBestN("f_test").fit(X, Y).get_ranking().pvalues.equals(ranking.pvalues)
    assert rank_features(X.iloc[:, ::-1], Y, ranking).pvalues.equals(ranking.pvalues)
    assert rank_features(X, Y).pvalues is rank_features(X, Y).qvalues is None


def test_select_by_curve_and_stability():
    selector = SelectByCurve(Ridge(), "f_test").fit(X, WHOLE)
    assert {"bmi", "s5"} <= set(
        selector.get_feature_names_out()
    ) and selector.curve_.scoring == "r2"
    assert selection_stability(SelectBestN("f_test", 2), X, Y).counts[["bmi", "s5"]].tolist() == [
        10,
        10,
    ]
    assert SelectKBest(relieff, k=1).fit(X, Y).get_feature_names_out().tolist() == ["bmi"]


def test_a_study_of_numbers(tmp_path):
    study = compare_rankings((X, Y), ["f_test", "soap"], cv=3, rerank=False)
    assert study.estimators == ["ridge", "nn"] and "AURC (r2)" in repr(study)
    study.to_json(tmp_path / "study.json")
    for loaded in (
        Comparison.from_json(tmp_path / "study.json"),
        pickle.loads(pickle.dumps(study)),
    ):
        assert loaded.table().equals(study.table())
        assert_array_equal(
            loaded.curves["data", "nn", "f_test"].ranking.pvalues,
            rank_features(X, Y, "f_test").pvalues,
        )
    with pytest.raises(ValueError, match="numeric in 'diabetes', and classes in the other"):
        compare_rankings({"diabetes": (X, Y), "iris": load_iris(return_X_y=True)})


def test_a_search_over_n_features_on_bodyfat():
    table, y = read_table(required(SHARED / "suite" / "numeric" / "bodyfat.arff.gz"))
    search = ms.GridSearchCV(
        FilteredLearner(Ridge(), SelectBestN()), {"selector__n_features": range(1, 15)}
    )
    best = search.fit(table, y).best_estimator_
    assert best["selector"].get_ranking().top(1) == ["Density"]
    with_all = ms.cross_val_score(Ridge(), table, y).mean()
    assert search.cv_results_["mean_test_score"][-1] == pytest.approx(with_all)
    assert search.best_score_ >= with_all


@pytest.mark.parametrize("name", ["nn", "ridge", "forest", "boosting"])
def test_a_name_in_a_learner_serves_both_types(name):
    model = FilteredLearner(name, SelectBestN("f_test", 2))
    assert (
        is_classifier(model)
        and ms.cross_val_score(model, *load_iris(return_X_y=True), cv=2).mean() > 0.6
    )
    assert ms.cross_val_score(model, X, Y, cv=2, scoring="neg_mean_absolute_error").mean() > -70
    stored = pickle.dumps(model.fit(X, Y))
    assert b"skfrank._" not in stored and not hasattr(model, "predict_proba")
    assert_array_equal(pickle.loads(stored).predict(X), model.predict(X))
    assert AURCScorer(cv=2, prefixes=[2]).curve(model, X, Y).estimator == name
