"""The shortcuts for ridge, the neighbours' mean and Pipelines, against the general engine."""

from functools import wraps

import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.datasets import load_wine, make_classification, make_regression
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import KFold, ShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from support import awkward_table, awkward_tables, mixed_frame

from skfrank import (
    AURCScorer,
    C45Classifier,
    NearestNeighborClassifier,
    NearestNeighborRegressor,
    TableEncoder,
    with_encoder,
)
from skfrank._curves import setup
from skfrank._curves.metrics import default, errors
from skfrank._table import encode_dataset
from skfrank.datasets import load_credit, load_glass2

SPLITTERS = st.sampled_from([None, KFold(3, shuffle=True), ShuffleSplit(2, test_size=0.3)])
costly = settings(max_examples=max(4, settings.default.max_examples // 3))  # each one refits a lot
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")


def forbid_fitting(patch, kind):
    @wraps(kind.fit)  # its signature says that it takes weights
    def fit(*given, **more):
        pytest.fail("the real estimator was fitted")

    patch.setattr(kind, "fit", fit)


def numeric(X):
    return X.apply(
        lambda column: column if column.dtype == float else column.cat.codes.replace(-1, np.nan)
    )


def amounts(y):
    return y.cat.codes + np.arange(len(y)) % 3 / 2


def assert_engines_agree(model, X, y, ranker="f_test", weights=None, **options):
    fast, general = (
        AURCScorer(model, engine=engine, **options).curve(ranker, X, y, sample_weight=weights)
        for engine in ("auto", "sklearn")
    )
    assert_allclose(fast.scores, general.scores, rtol=1e-9, atol=1e-12)
    assert_allclose(fast.std_errors, general.std_errors, rtol=1e-9, atol=1e-12)


@costly
@given(
    table=awkward_tables(6, 14, 16, [0.0]),
    cv=SPLITTERS,
    rerank=st.booleans(),
    alpha=st.sampled_from([1e-6, 0.1, 1, 100]),
    intercept=st.booleans(),
    form=st.sampled_from([(1, 0), (1e4, 0), (1, 1.7e9)]),
    is_classifier=st.booleans(),
    unit=st.sampled_from([None, 0.1, 1, 1500]),
)
def test_ridge(table, cv, rerank, alpha, intercept, form, is_classifier, unit):
    X, y = numeric(table[0]) * form[0] + form[1], table[1]
    weights = unit and unit * np.random.default_rng(0).lognormal(size=len(y))
    prefixes = range(X.shape[1], 0, -3)[::-1]
    options = {"cv": cv, "rerank": rerank, "weights": weights, "prefixes": prefixes}
    if is_classifier:
        assert_engines_agree(RidgeClassifier(alpha, fit_intercept=intercept), X, y, **options)
    else:
        assert_engines_agree(
            Ridge(alpha, fit_intercept=intercept),
            X,
            amounts(y),
            scoring="neg_mean_absolute_error",
            **options,
        )


# Four cases of three options, in which every two values meet.
@pytest.mark.parametrize(
    ("cv", "intercept", "is_weighted"),
    [(None, False, False), (None, True, True), (3, False, True), (3, True, False)],
)
def test_ridge_on_many_more_columns_than_rows_asks_nothing(cv, intercept, is_weighted, monkeypatch):
    weights = np.linspace(0.2, 3, 15) if is_weighted else None
    X, y = make_regression(15, 150, noise=5, bias=30, random_state=0)
    options = {"cv": cv, "prefixes": [1, 9, 10, 11, 13, 14, 15, 16, 46, 47, 100, 150]}
    for model, target in (
        (Ridge(fit_intercept=intercept), y),
        (RidgeClassifier(fit_intercept=intercept), np.arange(15) % 3),
    ):
        assert_engines_agree(
            model, X, target, weights=weights, scoring="neg_mean_squared_error", **options
        )
        with monkeypatch.context() as patch:
            forbid_fitting(patch, type(model))
            assert np.isfinite(
                AURCScorer(model, **options)("f_test", X, target, sample_weight=weights)
            )


class RoundedRidge(RidgeClassifier):
    """Without the last digits, by which scikit-learn can put one of two equal rows first."""

    def decision_function(self, X):
        return super().decision_function(X).round(9)


@pytest.mark.parametrize(
    ("scoring", "cv", "is_weighted"),
    [
        ("roc_auc", None, False),
        ("roc_auc", 4, True),
        ("average_precision", None, True),
        ("average_precision", 4, False),
    ],
)
def test_ridges_decision_function_ties_equal_rows(scoring, cv, is_weighted, monkeypatch):
    monkeypatch.setattr(errors, "N_RESAMPLES", 3)
    X, y = (part[: 60 if cv else 20] for part in load_credit())
    weights = 0.5 + np.arange(len(y)) % 2 if is_weighted else None
    for wrap, table in (
        (with_encoder, X),
        (lambda model: model, numeric(X.select_dtypes("category"))),
    ):
        options = {"scoring": scoring, "cv": cv, "prefixes": [1, 3, table.shape[1]]}
        general = AURCScorer(wrap(RoundedRidge()), engine="sklearn", **options)
        expected = general.curve("f_test", table, y, sample_weight=weights)
        with monkeypatch.context() as patch:
            forbid_fitting(patch, RidgeClassifier)
            fast = AURCScorer(wrap(RidgeClassifier()), **options)
            found = fast.curve("f_test", table, y, sample_weight=weights)
        assert_allclose(found.scores, expected.scores, rtol=1e-9, atol=1e-12)
        assert_allclose(found.std_errors, expected.std_errors, rtol=1e-9, atol=1e-12)


def test_ridges_decision_function_for_several_classes(monkeypatch):
    X, y = load_wine(return_X_y=True)
    options = {"scoring": default.choice_scoring(None, "ridge", encode_dataset(X, y)), "cv": 3}
    expected = AURCScorer(RoundedRidge(), engine="sklearn", **options).curve("f_test", X, y)
    forbid_fitting(monkeypatch, RidgeClassifier)
    found = AURCScorer(RidgeClassifier(), **options).curve("f_test", X, y)
    assert_allclose(found.scores, expected.scores, rtol=1e-9)


@costly
@given(table=awkward_tables(6, 14, 4), cv=SPLITTERS, rerank=st.booleans(), k=st.integers(1, 3))
def test_the_neighbours_mean(table, cv, rerank, k):
    assert_engines_agree(
        NearestNeighborRegressor(k),
        table[0],
        amounts(table[1]),
        cv=cv,
        rerank=rerank,
        scoring="neg_mean_squared_error",
    )


@pytest.mark.parametrize(
    "model",
    [
        "ridge",
        with_encoder(LogisticRegression()),
        with_encoder(KNeighborsClassifier(1)),
        with_encoder(DecisionTreeClassifier()),
        with_encoder(C45Classifier()),
        make_pipeline(TableEncoder(max_categories=2), MinMaxScaler(), NearestNeighborClassifier()),
    ],
    ids=["ridge", "logistic", "neighbours", "tree", "c45", "two steps"],
)
@settings(costly, max_examples=max(3, costly.max_examples // 2))
@given(table=awkward_tables(6, 12, 4), cv=SPLITTERS, rerank=st.booleans())
def test_behind_the_encoder(model, table, cv, rerank):
    assert_engines_agree(model, *table, cv=cv, rerank=rerank)


@costly
@given(table=awkward_tables(6, 12, 4), cv=SPLITTERS, rerank=st.booleans())
def test_ridge_by_name_on_numbers(table, cv, rerank):
    assert_engines_agree(
        "ridge", table[0], amounts(table[1]), cv=cv, rerank=rerank, scoring="neg_mean_squared_error"
    )


@settings(costly, max_examples=2 * costly.max_examples)
@given(
    table=awkward_tables(10, 40, 4, [0.0, 0.15]),
    imputer=st.sampled_from(
        [
            SimpleImputer(keep_empty_features=True),
            SimpleImputer(strategy="median", add_indicator=True),
        ]
    ),
    scaler=st.sampled_from([StandardScaler(), MinMaxScaler(), "passthrough"]),
    last=st.sampled_from(
        [
            KNeighborsClassifier(2),
            KNeighborsClassifier(1, p=1),
            GaussianNB(),
            RidgeClassifier(),
            NearestNeighborClassifier(),
            C45Classifier(),
        ]
    ),
    as_array=st.booleans(),
    rerank=st.booleans(),
)
def test_behind_scikit_learns_steps(table, imputer, scaler, last, as_array, rerank):
    X = numeric(table[0])
    X = np.ascontiguousarray(X, float) if as_array else X
    assert_engines_agree(
        make_pipeline(imputer, scaler, last), X, table[1], cv=KFold(3, shuffle=True), rerank=rerank
    )


def test_an_imputer_that_drops_a_column():
    X, y = load_glass2()
    X = X.assign(Al=X.Al.where(X.index == 0))  # empty in the first fold
    for last in (GaussianNB(), LogisticRegression()):
        assert_engines_agree(
            make_pipeline(SimpleImputer(), last), X, y, ["Mg", "Al", "Ca"], cv=KFold(3)
        )


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
def test_steps_that_give_frames(output):
    X, y = mixed_frame()
    boosting = with_encoder(HistGradientBoostingClassifier(max_iter=3, min_samples_leaf=2))
    # Only on arrays does ridge keep its shortcut, in which equal rows tie.
    ridge = with_encoder(RoundedRidge()) if output == "default" else "ridge"
    options = {"cv": 2, "scoring": "roc_auc", "prefixes": [1, 3, 6]}
    with sklearn.config_context(transform_output=output):
        assert_engines_agree(boosting, X, y, **options)
        fast = AURCScorer("ridge", **options).curve("f_test", X, y)
        general = AURCScorer(ridge, engine="sklearn", **options).curve("f_test", X, y)
    assert_allclose(fast.scores, general.scores, rtol=1e-9, atol=1e-12)
    assert_allclose(fast.std_errors, general.std_errors, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("step", [TableEncoder, StandardScaler, MinMaxScaler, SimpleImputer])
@pytest.mark.parametrize("last", [KNeighborsClassifier, RidgeClassifier, GaussianNB])
def test_steps_are_fitted_once_a_fold_and_the_last_keeps_its_shortcut(step, last, monkeypatch):
    fits, fit = [], step.fit
    monkeypatch.setattr(step, "fit", lambda *given, **more: fits.append(1) or fit(*given, **more))
    monkeypatch.setattr(last, "fit", None)
    assert (
        AURCScorer(make_pipeline(step(), last()), cv=4)(
            "f_test", *make_classification(random_state=0)
        )
        > 0.6
    )
    assert len(fits) <= 4


def test_any_other_last_step_is_refitted_alone(monkeypatch):
    monkeypatch.delattr(setup, "refit")
    monkeypatch.setattr(TableEncoder, "fit", None)
    assert AURCScorer("logistic", cv=2)("f_test", *mixed_frame()) > 0.7


class Scaler(StandardScaler):
    pass


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(Normalizer(), RidgeClassifier()),
        make_pipeline(Scaler(), RidgeClassifier()),
        RidgeClassifier(class_weight="balanced"),
        RidgeClassifier(solver="lsqr"),
        RidgeClassifier(0),
    ],
    ids=repr,
)
def test_other_steps_and_options_are_refitted(model, monkeypatch):
    monkeypatch.delattr(setup, "run_shortcut")
    assert AURCScorer(model, cv=2)("f_test", *load_glass2()) > 0.4


class Single(LogisticRegression):
    def predict_proba(self, X):
        return super().predict_proba(X).astype(np.float32)


def test_a_model_with_unusual_output_is_judged_by_its_scorer():
    assert_engines_agree(with_encoder(Single()), *mixed_frame(), cv=2, scoring="neg_log_loss")


def test_float32_is_left_to_scikit_learn():
    X, y = awkward_table(1, 30, 4, 2, 0.0)
    for model in (RidgeClassifier(), make_pipeline(StandardScaler(), KNeighborsClassifier())):
        assert_engines_agree(model, numeric(X).astype(np.float32), y, cv=3)


def test_a_pipeline_that_fails_points_to_the_remedy():
    X = pd.DataFrame({"a": [1, 2, np.nan, 4, 5, 6.0]})
    with pytest.raises(ValueError, match=r"missing values in 'a'.*with_encoder"):
        AURCScorer(make_pipeline(StandardScaler(), RidgeClassifier()), cv=2)([0], X, [0, 1] * 3)


@pytest.mark.parametrize("class_weight", [None, {"bad": 5}])
@pytest.mark.parametrize("scoring", ["balanced_accuracy", "neg_log_loss", "roc_auc"])
def test_logistic_on_classes_that_are_declared_out_of_order(class_weight, scoring):
    X, y = (part[:150] for part in load_credit())
    model = with_encoder(LogisticRegression(class_weight=class_weight))
    general, quick = (
        AURCScorer(model, cv=3, scoring=scoring, engine=engine).curve([0, 1, 2], X, y).scores
        for engine in ("sklearn", "auto")
    )
    assert quick == pytest.approx(general, abs=1e-12)
