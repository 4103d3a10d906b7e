"""Rows of weight 0, ensembles, requests for metadata, and large sparse tables."""

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import get_scorer
from sklearn.model_selection import KFold, PredefinedSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import linear_table, shuffled

from skfrank import (
    AURCScorer,
    FilteredLearner,
    SelectBestN,
    SelectByCurve,
    SOAPSelector,
    feature_report,
    rank_features,
    with_encoder,
)

X, S = linear_table()
WEIGHTS = np.random.default_rng(0).lognormal(size=300)
COUNTS = np.arange(300) % 10 > 0
SPOILT = X.assign(a=X.a.where(COUNTS, -9999))
pytestmark = pytest.mark.filterwarnings("ignore:f_test counts")


@pytest.mark.parametrize("engine", ["auto", "sklearn"])
@pytest.mark.parametrize("model", ["ridge", make_pipeline(StandardScaler(), Ridge())], ids=str)
def test_a_curve_is_as_without_the_rows_of_weight_zero(model, engine):
    def curve(rows, weights):
        cv = PredefinedSplit(np.arange(300)[rows] % 3)
        scorer = AURCScorer(model, cv=cv, rerank=True, engine=engine)
        return scorer.curve("ridge", SPOILT[rows], S[rows], sample_weight=weights).scores

    assert_allclose(curve(slice(None), COUNTS), curve(COUNTS, None))
    assert curve(slice(None), COUNTS)[1] > 0.93


def test_so_is_a_named_model_and_a_report():
    model = FilteredLearner("ridge", SelectBestN("f_test", 2))
    model.fit(SPOILT, S, selector__sample_weight=COUNTS, classifier__sample_weight=COUNTS)
    assert model.score(X, S) > 0.93
    report = feature_report(SPOILT, S, ranker="f_test", cv=2, sample_weight=COUNTS)
    assert report.score > 0.93 and report.model.score(X, S) > 0.93


def test_a_class_without_weight_is_no_class():
    y = np.where(COUNTS, S > 0, 2)
    scorer = AURCScorer("ridge", cv=3, scoring="roc_auc", prefixes=[2])
    assert scorer("f_test", X, y, sample_weight=COUNTS) > 0.95


def members(**requests):
    both = {"logistic": LogisticRegression(), "bayes": GaussianNB()}
    for name, request in requests.items():
        both[name].set_fit_request(sample_weight=request)
    return list(both.items())


@pytest.mark.parametrize("scoring", ["accuracy", "roc_auc"])
def test_a_stack_is_a_model(scoring):
    model, y = StackingClassifier(members(), cv=2), S > 0
    expected = cross_val_score(model, X[["a"]], y, cv=shuffled(2), scoring=scoring).mean()
    for each in (model, with_encoder(model)):
        found = AURCScorer(each, cv=2, scoring=scoring, prefixes=[1])("f_test", X, y)
        assert found == pytest.approx(expected, abs=1e-12 if each is model else 0.01)


def assert_as_in_scikit_learn(model, y, scoring, fit_params, weighs_scores=True):
    expected = []
    for train, test in KFold(2).split(X):
        fitted = sklearn.clone(model).fit(
            X.iloc[train], y.iloc[train], **dict.fromkeys(fit_params, WEIGHTS[train])
        )
        with sklearn.config_context(enable_metadata_routing=False):
            weights = WEIGHTS[test] if weighs_scores else None
            expected.append(
                get_scorer(scoring)(fitted, X.iloc[test], y.iloc[test], sample_weight=weights)
            )
    for engine in ("auto", "sklearn"):
        scorer = AURCScorer(model, cv=KFold(2), scoring=scoring, prefixes=[4], engine=engine)
        assert scorer(list("abcd"), X, y, sample_weight=WEIGHTS) == pytest.approx(np.mean(expected))


@pytest.mark.parametrize(
    ("model", "y", "scoring"),
    [
        (VotingClassifier(members(), voting="soft"), S > 0, "neg_log_loss"),
        (StackingClassifier(members(), cv=2), S > 0, "neg_log_loss"),
        (TransformedTargetRegressor(Ridge(), transformer=StandardScaler()), S, "r2"),
        (TransformedTargetRegressor(transformer=StandardScaler()), S, "r2"),
    ],
    ids=["voting", "stacking", "transformed", "transformed by default"],
)
def test_ensembles_and_wrappers_take_weights(model, y, scoring):
    assert_as_in_scikit_learn(model, y, scoring, ["sample_weight"])


def test_a_member_that_cannot_take_weights_is_named():
    model = VotingClassifier([*members(), ("near", KNeighborsClassifier())])
    with pytest.raises(ValueError, match="KNeighborsClassifier cannot use weights"):
        AURCScorer(model, cv=2)("f_test", X, S > 0, sample_weight=WEIGHTS)


def test_requests_for_weights_are_followed():
    def ridge(request):
        return Ridge(100).set_fit_request(sample_weight=request)

    with sklearn.config_context(enable_metadata_routing=True):
        assert_as_in_scikit_learn(ridge(False), S, "r2", [])
        assert_as_in_scikit_learn(with_encoder(ridge(False)), S, "r2", [])
        scaled = make_pipeline(StandardScaler().set_fit_request(sample_weight=True), ridge(True))
        assert_as_in_scikit_learn(scaled, S, "r2", ["sample_weight"])
        voting = VotingClassifier(members(logistic=True, bayes=False), voting="soft")
        assert_as_in_scikit_learn(voting, S > 0, "neg_log_loss", ["sample_weight"])
        scorer = get_scorer("r2").set_score_request(sample_weight=False)
        assert_as_in_scikit_learn(ridge(True), S, scorer, ["sample_weight"], weighs_scores=False)
        for declining in (ridge(False), SOAPSelector(2).set_fit_request(sample_weight=False)):
            found = rank_features(X, S, declining, sample_weight=WEIGHTS).scores
            assert found.equals(rank_features(X, S, declining).scores)


def large_sparse_table():
    rng = np.random.default_rng(0)
    y = np.arange(3000) % 2
    noise = sparse.random(3000, 19_999, density=0.001, random_state=rng)
    return sparse.hstack([((rng.random(3000) < 0.2) ^ y)[:, None] * 1.0, noise], "csr"), y


@pytest.mark.parametrize("model", ["logistic", "ridge", RidgeClassifier()], ids=str)
def test_all_columns_of_a_large_sparse_table_stay_sparse_or_are_left_out(model):
    selector = SelectByCurve(model, "f_test", max_features=3, cv=2).fit(*large_sparse_table())
    assert selector.get_support()[0]
    assert (selector.curve_.all_columns_score is None) == isinstance(model, str)


@pytest.mark.slow
def test_a_report_on_a_large_sparse_table():
    report = feature_report(*large_sparse_table(), max_features=3, cv=2)
    assert report.kept[0] == "x0" and report.score > 0.75 and np.isnan(report.all_columns_score)
    assert "nan" not in repr(report)
