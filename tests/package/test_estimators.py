"""scikit-learn's checks, on every estimator that the package exports."""

import inspect
import pickle
import pickletools
import re

import pytest
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import KFold
from sklearn.utils import estimator_checks as checks
from sklearn.utils.validation import check_is_fitted
from support import mixed_frame

import skfrank


def build(kind):
    if kind is skfrank.SelectByStability:
        return kind(skfrank.SelectBestN("f_test", 2), 0.3, n_resamples=4)
    if kind is skfrank.SelectFewest:
        return kind(cv=KFold(2, shuffle=True, random_state=0), scoring="accuracy", max_features=3)
    if kind is skfrank.SelectAboveNoise:
        return kind(n_rounds=12)
    return kind(skfrank.NaiveBayesClassifier(), cv=2) if kind is skfrank.SelectByCurve else kind()


ESTIMATORS = [
    build(kind)
    for kind in map(skfrank.__getattr__, skfrank.__all__)
    if isinstance(kind, type) and issubclass(kind, BaseEstimator) and hasattr(kind, "fit")
]
SELECTORS = [estimator for estimator in ESTIMATORS if isinstance(estimator, SelectorMixin)]
TRANSFORMERS = [estimator for estimator in ESTIMATORS if hasattr(estimator, "transform")]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_all_are_found():
    assert (len(ESTIMATORS), len(SELECTORS)) == (19, 14)


def weight_rules(estimator):
    """Where a weight is meant to differ from repeating a row."""
    drawing = skfrank.SelectByFDR, skfrank.SelectAboveNoise, skfrank.SelectByStability
    if isinstance(estimator, drawing):
        why = (
            "A random draw moves a row whole, but would part its copies and count each as evidence"
        )
    elif type(estimator) in (
        skfrank.ReliefFSelector,
        skfrank.SelectAboveThreshold,
        skfrank.SelectByElimination,
    ):
        why = "Relief weighs reference rows, but a repeated row would also be its own neighbour"
    elif getattr(estimator, "ranker", "") == "forward" or getattr(estimator, "cv", 0) is None:
        why = "forward and tree_gain leave a row out whole, but would part its copies"
    else:
        return {}
    return {f"check_sample_weight_equivalence_on_{kind}_data": why for kind in ("dense", "sparse")}


@checks.parametrize_with_checks(ESTIMATORS, expected_failed_checks=weight_rules)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.slow
@checks.parametrize_with_checks([skfrank.SelectFewest()], expected_failed_checks=weight_rules)
def test_scikit_learns_checks_of_select_fewests_defaults(estimator, check):
    check(estimator)


def by_info_gain(each):
    return clone(each).set_params(ranker="info_gain") if hasattr(each, "ranker") else each


@pytest.mark.parametrize(
    "selector", [by_info_gain(each) for each in SELECTORS if hasattr(each, "ranker")], ids=repr
)
def test_the_checks_that_depend_on_the_ranker(selector):
    """Unlike ReliefF, info_gain takes weights as repeated rows, and leaves sparse input sparse."""
    chosen = [
        check
        for _, check in checks.estimator_checks_generator(selector)
        if re.search("weight|sparse", check.func.__name__)
        and check.func.__name__ not in weight_rules(selector)
    ]
    assert len(chosen) >= 5
    for check in chosen:
        check(selector)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_column_names(estimator):
    checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


# These fit many times, and what comes out does not depend on the ranker. So take a quick one.
@pytest.mark.parametrize("selector", [by_info_gain(each) for each in TRANSFORMERS], ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_global_set_output_transform_polars",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_get_feature_names_out_error",
    ],
)
def test_output_and_feature_names(selector, check):
    getattr(checks, check)(type(selector).__name__, selector)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_pickles_name_only_public_paths(estimator):
    X, y = mixed_frame()
    model, method = build(type(estimator)), "predict_proba"
    if is_regressor(model):
        y, method = X.flag * 1.5, "predict"
    elif not is_classifier(model):
        model = skfrank.FilteredLearner(skfrank.C45Classifier(), model)
    stored = pickle.dumps(model.fit(X, y))
    words = {word for _, word, _ in pickletools.genops(stored) if isinstance(word, str)}
    assert not [word for word in words if word.startswith(("skfrank.", "pandas", "numba"))]
    assert_array_equal(getattr(pickle.loads(stored), method)(X), getattr(model, method)(X))


@pytest.mark.parametrize("name", skfrank.__all__)
def test_the_source_of_every_public_name_is_found(name):
    assert f" {name}(" in inspect.getsource(getattr(skfrank, name))


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_a_fit_that_fails_on_mixed_column_names_leaves_it_unfitted(estimator):
    X, y = mixed_frame()
    model = clone(estimator)
    with pytest.raises(TypeError, match="string names"):
        model.fit(X.set_axis(["a", 1, "b", 2, "c", 3], axis=1), y == "yes")
    with pytest.raises(NotFittedError):
        check_is_fitted(model)
    assert vars(model).keys() == vars(clone(estimator)).keys()
