"""Weights reach the ranker, the model and the metric, or else something says that they cannot."""

import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection as ms
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, get_scorer, make_scorer
from sklearn.neighbors import KNeighborsClassifier
from support import awkward_tables

from skfrank import (
    AURCScorer,
    C45Classifier,
    FilteredLearner,
    InfoGainSelector,
    NaiveBayesClassifier,
    SelectBestN,
    SelectByCurve,
    SelectByFDR,
    SOAPSelector,
    compare_rankings,
    f_test,
    rank_features,
    relieff,
    selection_stability,
    with_encoder,
)
from skfrank.datasets import load_glass2

NB = NaiveBayesClassifier()
X, Y = load_glass2()
W = np.random.default_rng(0).integers(0, 4, len(Y)) * 0.75
# Column a is the class on the rows that count, and b on the many that do not.
RANDOM = np.random.default_rng(1).integers(0, 2, (3, 200))
COUNTS = np.arange(200) % 10 < 3
AB, CLASS = (
    pd.DataFrame({"a": np.where(COUNTS, *RANDOM[:2]), "b": np.where(COUNTS, RANDOM[2], RANDOM[0])}),
    RANDOM[0],
)


def plain_loop(model, ranker, X, y, weights, cv, scoring, rerank):
    scores = []
    for train, test in cv.split(X, y):
        train = train[weights[train] > 0]  # or the encoder would learn from them
        rows = train if rerank else np.arange(len(y))
        names = rank_features(X.iloc[rows], y.iloc[rows], ranker, sample_weight=weights[rows]).names
        key = "model__sample_weight" if hasattr(model, "steps") else "sample_weight"
        scores.append([])
        for k in range(1, len(names) + 1):
            fitted = clone(model).fit(
                X[names[:k]].iloc[train], y.iloc[train], **{key: weights[train]}
            )
            scores[-1].append(
                get_scorer(scoring)(
                    fitted, X[names[:k]].iloc[test], y.iloc[test], sample_weight=weights[test]
                )
            )
    return np.mean(scores, axis=0)


@pytest.mark.parametrize("rerank", [False, True])
@pytest.mark.parametrize(
    ("model", "ranker", "scoring", "y"),
    [
        (NB, "info_gain", "accuracy", Y),
        (C45Classifier(), "relieff", "roc_auc", Y),
        (with_encoder(LogisticRegression()), "mrmr", "neg_log_loss", Y),
        (Ridge(), "f_test", "r2", X.RI),
        (Ridge(), Ridge(), "neg_mean_absolute_error", X.RI),
    ],
)
def test_a_weighted_curve_is_the_plain_loop(model, ranker, scoring, y, rerank):
    table, cv = X.iloc[:, 1:5], ms.KFold(3, shuffle=True, random_state=0)
    expected = plain_loop(model, ranker, table, y, W, cv, scoring, rerank)
    for routing in (False, True):
        with sklearn.config_context(enable_metadata_routing=routing):
            curve = AURCScorer(model, cv=cv, scoring=scoring, rerank=rerank).curve(
                ranker, table, y, sample_weight=W
            )
        assert_allclose(curve.scores, expected, rtol=1e-9, err_msg=f"{routing=}")


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=10)
@given(
    table=awkward_tables(12, 24, 3), seed=st.integers(0, 99), model=st.sampled_from(["nb", "c45"])
)
def test_whole_weights_in_a_curve_are_repeated_rows(table, seed, model):
    X, y = table
    weights, folds = np.random.default_rng(seed).integers(1, 4, len(y)), np.arange(len(y)) % 3
    rows = np.repeat(np.arange(len(y)), weights)
    weighted = AURCScorer(model, cv=ms.PredefinedSplit(folds), rerank=True).curve(
        "info_gain", X, y, sample_weight=weights
    )
    repeated = AURCScorer(model, cv=ms.PredefinedSplit(folds[rows]), rerank=True).curve(
        "info_gain", X.iloc[rows], y.iloc[rows]
    )
    assert_allclose(weighted.scores, repeated.scores)


def test_leave_one_out_weighs_the_held_out_rows():
    table, y, weights = X[["Al"]][:40], Y[:40], W[:40]
    predicted = ms.cross_val_predict(
        NB, table, y, cv=ms.LeaveOneOut(), params={"sample_weight": weights}
    )
    expected = accuracy_score(y, predicted, sample_weight=weights)
    assert AURCScorer(NB)([0], table, y, sample_weight=weights) == pytest.approx(expected)


@pytest.mark.parametrize(
    "selector",
    [InfoGainSelector(1), SelectBestN("relieff", 1), SelectByCurve(NB, "f_test")],
    ids=repr,
)
@pytest.mark.parametrize("model", ["nb", "logistic"])
def test_weights_reach_a_learners_selector(selector, model):
    def kept(learner):
        return learner["selector"].get_feature_names_out().tolist()

    learner = FilteredLearner(model, clone(selector))
    assert "b" in kept(learner.fit(AB, CLASS))
    assert kept(
        learner.fit(AB, CLASS, selector__sample_weight=COUNTS, classifier__sample_weight=COUNTS)
    ) == ["a"]
    expected = learner.predict_proba(AB)
    with sklearn.config_context(enable_metadata_routing=True):
        assert kept(learner.fit(AB, CLASS, sample_weight=COUNTS)) == ["a"]
        assert_allclose(learner.predict_proba(AB), expected)


def test_weights_reach_studies_and_stability():
    study = compare_rankings((AB, CLASS), cv=3, rerank=True, sample_weight=COUNTS)
    assert (study.rankers, study.estimators) == (
        ["chi_squared", "info_gain", "relieff"],
        ["c45", "nb"],
    )
    assert {curve.scores[0] for curve in study.curves.values()} == {1}
    assert (
        selection_stability(InfoGainSelector(1), AB, CLASS, sample_weight=COUNTS).counts["a"] == 10
    )
    for ranker in ("forest", "logistic", NB):
        assert rank_features(AB, CLASS, ranker, sample_weight=COUNTS).top(1) == ["a"]


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("several", [False, True])
def test_a_search_hands_its_weights_to_the_scorer(routing, several):
    scorer, cv = AURCScorer(NB, cv=2, prefixes=[1, 3]), ms.StratifiedKFold(2)
    train, test = next(cv.split(X, Y))
    fitted = InfoGainSelector().fit(X.iloc[train], Y.iloc[train], sample_weight=W[train])
    expected = scorer(fitted, X.iloc[test], Y.iloc[test], sample_weight=W[test])
    scoring = {"score": scorer, "other": AURCScorer(NB, cv=3, prefixes=[1])} if several else scorer
    with sklearn.config_context(enable_metadata_routing=routing):
        search = ms.GridSearchCV(
            InfoGainSelector(), {}, scoring=scoring, refit=False, cv=cv, error_score="raise"
        )
        found = search.fit(X, Y, sample_weight=W).cv_results_["split0_test_score"]
    hands_on = routing or hasattr(search, "_check_scorers_accept_sample_weight")  # from 1.7
    assert found == [expected if hands_on else scorer(fitted, X.iloc[test], Y.iloc[test])]


@pytest.mark.parametrize(
    ("use", "who"),
    [
        (lambda w: rank_features(X, Y, "soap", sample_weight=w), "soap"),
        (lambda w: SOAPSelector().fit(X, Y, sample_weight=w), "soap"),
        (lambda w: rank_features(X, Y, f_classif, sample_weight=w), "f_classif"),
        (lambda w: rank_features(X, Y, SelectKBest(k=2), sample_weight=w), "SelectKBest"),
        (lambda w: AURCScorer("nn")("f_test", X, Y, sample_weight=w), "NearestNeighborClassifier"),
        (
            lambda w: AURCScorer(with_encoder(KNeighborsClassifier()))(
                "f_test", X, Y, sample_weight=w
            ),
            "KNeighborsClassifier",
        ),
        (
            lambda w: AURCScorer(NB, scoring=make_scorer(lambda y, said: 1))(
                "f_test", X, Y, sample_weight=w
            ),
            "lambda",
        ),
        (
            lambda w: AURCScorer(NB, cv=2, rerank=True)(SOAPSelector(), X, Y, sample_weight=w),
            "soap",
        ),
    ],
)
def test_whatever_cannot_use_weights_is_named(use, who):
    with pytest.raises(ValueError, match=f"{who}.* cannot use"):
        use(W)


def test_routed_weights_are_not_skipped_by_soap():
    with sklearn.config_context(enable_metadata_routing=True):
        with pytest.raises(ValueError, match="soap cannot use"):
            FilteredLearner("nb", SOAPSelector()).fit(X, Y, sample_weight=W)
        declining = SOAPSelector().set_fit_request(sample_weight=False)
        assert FilteredLearner("nb", declining).fit(X, Y, sample_weight=W)[0].n_features_ == 5


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (W - 1, "negative"),
        (np.where(W > 2, np.nan, W), "NaN"),
        (W * 0, "zero"),
        (W[1:], "162 entries"),
        (np.where(W > 2, np.inf, W), "infinite"),
        (["a"] * len(W), "numbers"),
    ],
)
def test_bad_weights(weights, message):
    for use in (
        lambda: rank_features(X, Y, sample_weight=weights),
        lambda: InfoGainSelector().fit(X, Y, sample_weight=weights),
        lambda: AURCScorer(NB)("f_test", X, Y, sample_weight=weights),
    ):
        with pytest.raises(ValueError, match=f"sample_weight.*{message}"):
            use()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ranker", ["info_gain", "f_test", "forward", "ridge"])
@pytest.mark.parametrize("total", [1, 123_456.789])
def test_weights_that_are_shares_or_of_a_survey_count_with_a_mean_of_one(ranker, total):
    expected = rank_features(X, Y, ranker, sample_weight=W / W[W > 0].mean()).to_frame()
    found = rank_features(X, Y, ranker, sample_weight=total * W / W.sum()).to_frame()
    pd.testing.assert_frame_equal(found, expected)
    assert found["score"].iloc[0] > 0


def test_reference_rows_count_rows_of_weight_zero():
    rows = np.flatnonzero(W)[-5:]
    found = SelectBestN("relieff", ranker_params={"rows": rows}).fit(X, Y, sample_weight=W).scores_
    assert_array_equal(found, relieff(X, Y, rows=rows, sample_weight=W))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("cv", [None, 3])
@pytest.mark.parametrize(
    ("model", "scoring"),
    [
        *(("ridge", name) for name in ("accuracy", "balanced_accuracy", "f1", "matthews_corrcoef")),
        *(("nb", name) for name in ("roc_auc", "average_precision", "neg_log_loss")),
        *((Ridge(), name) for name in ("r2", "neg_root_mean_squared_error")),
    ],
)
def test_the_formulas_weigh_rows_as_the_scorers_do(model, scoring, cv, monkeypatch):
    monkeypatch.setattr("skfrank._curves.metrics.errors.N_RESAMPLES", 3)
    table, y = X.iloc[::7, 1:3], (Y if isinstance(model, str) else X.RI)[::7]
    fast, general = (
        AURCScorer(model, cv=cv, scoring=scoring, engine=engine, rerank=False).curve(
            [0, 1], table, y, sample_weight=W[::7] / 7
        )
        for engine in ("auto", "sklearn")
    )
    assert_allclose(fast.scores, general.scores, rtol=1e-9, atol=1e-12)
    assert_allclose(fast.std_errors, general.std_errors, rtol=1e-9, atol=1e-12)


RARE = np.arange(len(Y)) % 10 == 0


@pytest.mark.parametrize(
    "weights", [np.full(len(Y), 1500), np.where(RARE, 5, 5 / 9), np.where(RARE, 9, 1)]
)
def test_weights_are_no_evidence_in_a_test(weights):
    ranked = rank_features(X, RARE, "f_test", sample_weight=weights)
    selected = SelectBestN("f_test").fit(X, RARE, sample_weight=weights).get_ranking()
    assert min(ranked.qvalues) > 0.05 and ranked.qvalues.equals(selected.qvalues)
    with warnings.catch_warnings(action="error"):
        assert SelectByFDR().fit(X, RARE, sample_weight=weights).n_features_ == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("weights", [1 + np.arange(len(Y)) % 7, np.linspace(0.5, 1.5, len(Y))])
def test_counts_and_mild_weights_pass_without_a_word(weights):
    assert np.isfinite(f_test(X, Y, sample_weight=weights)).all()
