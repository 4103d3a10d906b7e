"""Wrappers that take groups and weights only through scikit-learn's routing."""

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LassoCV, LogisticRegression, RidgeCV
from sklearn.metrics import get_scorer
from sklearn.model_selection import GroupKFold, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from skfrank import AURCScorer, rank_features, with_encoder

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 3))
S = X @ [2, 1, 0.5] + RNG.normal(size=120)
GROUPS, WEIGHTS = np.arange(120) // 10, np.where(S > 1, 4.0, 0.5)


def asking():
    return LogisticRegression().set_fit_request(sample_weight=True)


def searching(kind, **options):
    scoring = get_scorer("balanced_accuracy").set_score_request(sample_weight=True)
    return kind(asking(), scoring=scoring, **options)


def assert_as_in_scikit_learn(model, y, scoring, names, routing=True):
    """The curve gets groups and weights. `names` are those of them that the model's fit needs."""
    given, expected = {"groups": GROUPS, "sample_weight": WEIGHTS}, []
    for train, test in GroupKFold(2).split(X, y, GROUPS):
        with sklearn.config_context(enable_metadata_routing=routing):
            metadata = {name: given[name][train] for name in names}
            fitted = sklearn.clone(model).fit(X[train], y[train], **metadata)
        expected.append(get_scorer(scoring)(fitted, X[test], y[test], sample_weight=WEIGHTS[test]))
    for engine, is_on in (("auto", True), ("sklearn", True), ("auto", False)):
        scorer = AURCScorer(model, cv=GroupKFold(2), scoring=scoring, prefixes=[3], engine=engine)
        with sklearn.config_context(enable_metadata_routing=is_on):
            assert scorer([0, 1, 2], X, y, **given) == pytest.approx(np.mean(expected))


@pytest.mark.parametrize(
    ("make", "names"),
    [
        (lambda: OneVsRestClassifier(asking()), ["sample_weight"]),
        (lambda: make_pipeline(OneVsRestClassifier(asking())), ["sample_weight"]),
        (lambda: searching(RFECV, cv=2), ["sample_weight"]),
        (lambda: searching(RFECV, cv=GroupKFold(2)), ["sample_weight", "groups"]),
        (lambda: searching(TunedThresholdClassifierCV, cv=2, thresholds=5), ["sample_weight"]),
    ],
    ids=["one against the rest", "in a Pipeline", "RFECV", "RFECV by group", "a tuned threshold"],
)
def test_a_classifier_that_needs_routing(make, names):
    with sklearn.config_context(enable_metadata_routing=True):
        model = make()
    assert_as_in_scikit_learn(model, S > 0, "accuracy", names)


def test_a_model_with_a_group_splitter():
    with sklearn.config_context(enable_metadata_routing=True):
        model = LassoCV(cv=GroupKFold(2)).set_fit_request(sample_weight=True)
        expected = sklearn.clone(model).fit(X / np.std(X, axis=0), S, groups=GROUPS).coef_
    assert_as_in_scikit_learn(model, S, "r2", ["sample_weight", "groups"])
    curve = AURCScorer("ridge", cv=2, rerank=False).curve(
        LassoCV(cv=GroupKFold(2)), X, S, groups=GROUPS
    )
    assert_allclose(curve.ranking.scores, np.sort(expected)[::-1])


def test_ridge_cv_takes_weights_and_groups():
    assert_as_in_scikit_learn(RidgeCV(), S, "r2", ["sample_weight"], routing=False)
    assert rank_features(X, S, with_encoder(RidgeCV()), sample_weight=WEIGHTS).top(1) == ["x0"]


def test_routed_weights_are_never_dropped():
    def run(inner):
        scorer = AURCScorer(OneVsRestClassifier(inner), cv=2, prefixes=[3])
        return scorer([0, 1, 2], X, S > 0, sample_weight=WEIGHTS)

    with pytest.raises(UnsetMetadataPassedError, match="set_fit_request"):
        run(LogisticRegression())
    with pytest.raises(ValueError, match="KNeighborsClassifier cannot use weights"):
        run(KNeighborsClassifier())
