"""Curves, learners and other libraries' models, for a time to an event."""

import pickle

import numpy as np
import pytest
from libraries import Library, scikit_survival
from numpy.testing import assert_allclose
from reference import slow_survival
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    LeaveOneOut,
    StratifiedKFold,
    cross_val_score,
)
from support import mixed_frame, survival_table

from skfrank import (
    AURCScorer,
    FilteredLearner,
    SelectBestN,
    SelectFewest,
    compare_rankings,
    rank_features,
    with_encoder,
)
from skfrank._curves.chance import guesser_spread
from skfrank._curves.setup import CurveSetup
from skfrank._models.concordance import concordances
from skfrank._scores.registry import RANKERS
from skfrank._scores.request import WHOLE_RANKING
from skfrank._table import encode_dataset

X, TABLE = survival_table()
Y = TABLE[["died", "days"]].to_records(index=False)
TIMES, EVENTS = TABLE.days.to_numpy(), TABLE.died.to_numpy()


def by_hand(model, columns, folds, weights):
    scores = []
    for train, test in folds:
        y = slow_survival.residuals(TIMES[train], EVENTS[train], weights[train])
        model.fit(X[columns].iloc[train], y, sample_weight=weights[train])
        risks = model.predict(X[columns].iloc[test])
        scores.append(slow_survival.concordance(risks, TIMES[test], EVENTS[test], weights[test]))
    return np.mean(scores)


@pytest.mark.parametrize("engine", ["auto", "sklearn"])
@pytest.mark.parametrize("weights", [None, 1.0 + np.arange(300) % 4], ids=["plain", "weighted"])
@pytest.mark.parametrize("model", [Ridge(), LinearRegression()], ids=str)
def test_a_point_equals_a_fit_on_the_training_rows_own_residuals(engine, weights, model):
    folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(X, EVENTS))
    curve = AURCScorer(model, cv=3, engine=engine).curve(list("abc"), X, Y, sample_weight=weights)
    weights = np.ones(300) if weights is None else weights
    expected = [by_hand(model, list("abc")[:k], folds, weights) for k in (1, 2, 3)]
    assert_allclose(curve.scores, expected, atol=1e-12)
    assert curve.scoring == "concordance" and curve.scores[1] > 0.7


@pytest.mark.filterwarnings("ignore:Pooled")
@pytest.mark.parametrize("model", ["ridge", "nn"])
@pytest.mark.parametrize("cv", [3, LeaveOneOut()], ids=str)
def test_the_shortcuts_equal_refitting(model, cv):
    quick, slow = (
        AURCScorer(model, cv=cv, prefixes=[2], engine=engine).curve("f_test", X[:40], Y[:40])
        for engine in ("auto", "sklearn")
    )
    assert_allclose([*quick.scores, *quick.std_errors], [*slow.scores, *slow.std_errors])


def test_a_ranker_gets_the_residuals_of_its_fold():
    def ranker(table, y):
        rows = table.index.to_numpy()
        assert len(rows) == 200
        assert_allclose(y, slow_survival.residuals(TIMES[rows], EVENTS[rows], np.ones(200)))
        return ["a"]

    assert AURCScorer(cv=3).curve(ranker, X, Y).scores[0] > 0.6


@pytest.mark.parametrize(
    "ranker", sorted({*RANKERS, "ridge", "forest"} - {"random", "soap", "relieff"})
)
def test_rankers_find_the_strongest_column(ranker):
    names = rank_features(X, Y, ranker).names
    assert names[0] == "a" and names.index("b") < names.index("d")


def test_the_event_alone_would_mislead():
    """Column d decides who leaves early, and so who is seen to have the event."""
    assert "d" in rank_features(X, EVENTS, "f_test").top(2)
    assert SelectFewest().fit(X, Y).kept_groups_ == ["a", "b"]


def test_missing_values_in_every_kind_of_column(as_frame):
    table, _ = mixed_frame(300)
    selector = SelectFewest(cv=2).fit(as_frame(table.assign(a=X.a.to_numpy())), Y)
    assert selector.kept_groups_[0] == "a"


@pytest.mark.parametrize("model", ["ridge", "blend", "forest", Ridge()], ids=str)
def test_a_learner_predicts_a_risk_and_scores_by_concordance(model):
    learner = FilteredLearner(model, SelectBestN("f_test", 2, target_type="survival"))
    learner = pickle.loads(pickle.dumps(learner.fit(X, TABLE)))
    risks = learner.predict(X)
    assert np.corrcoef(risks, X.a)[0, 1] > 0.5
    expected = slow_survival.concordance(risks, TIMES, EVENTS, np.ones(300))
    assert learner.score(X, TABLE) == learner.score(X, Y) == pytest.approx(expected)


def test_in_a_search():
    learner = FilteredLearner("ridge", SelectBestN("f_test"))
    search = GridSearchCV(learner, {"selector__n_features": [1, 2]}, cv=3).fit(X, Y)
    assert search.best_params_["selector__n_features"] == 2 and search.best_score_ > 0.7
    prices = (1000 * X.a).round()  # whole numbers are not stratified either
    assert cross_val_score(learner.set_params(selector__n_features=1), X, prices).min() > 0.99


def test_a_study_and_a_scorer_of_ones_own():
    study = compare_rankings({"trial": (X, Y)}, ["f_test", "forward"], prefixes=[2], cv=3)
    assert study.table().loc["trial", ("ridge", "f_test")] > 0.7
    with pytest.raises(ValueError, match="survival in 'trial', and numeric in the other"):
        compare_rankings({"trial": (X, Y), "other": (X, X.a)})
    own, usual = (
        AURCScorer(cv=StratifiedKFold(2), scoring=scoring).curve(["a"], X, Y).scores
        for scoring in (lambda model, X, y: model.score(X, y), "concordance")
    )
    assert_allclose(own, usual)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": "nb"}, "'nb' is a classifier, but the target is a survival time"),
        ({"estimator": LogisticRegression()}, "the target is a survival time"),
        ({"scoring": "r2"}, "cannot judge a survival target"),
    ],
)
def test_what_does_not_suit_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        SelectFewest(**options).fit(X, Y)


@pytest.mark.parametrize("by", [["days"], ["died", "days"], ["died"]], ids=str)
def test_a_sorted_file_is_still_shuffled(by):
    rows = TABLE.sort_values(by).index
    assert AURCScorer(cv=3).curve(["a"], X.loc[rows], Y[rows]).folds == "3 shuffled folds"


def test_the_spread_of_a_guess_is_that_of_random_risks():
    setup = CurveSetup.of(encode_dataset(X, Y), WHOLE_RANKING, cv=KFold(3), scoring=None, seed=0)
    risks = np.random.default_rng(0).random((2000, 300))
    scores = [concordances(risks[:, t], Y[t], np.ones((100, 1))) for t in setup.folds.tests]
    assert guesser_spread(setup) == pytest.approx(np.mean(scores, axis=0).std(), rel=0.06)


@pytest.mark.boosters
def test_scikit_survivals_models_get_the_target_in_their_own_form():
    linear, folds = scikit_survival("linear_model"), KFold(3)
    for model in (linear.CoxPHSurvivalAnalysis(), with_encoder(linear.IPCRidge())):  # of times
        expected = cross_val_score(model, X[["a", "b"]], Y, cv=folds).mean()
        for engine in ("auto", "sklearn"):
            scorer = AURCScorer(model, cv=folds, engine=engine, target_type="survival")
            assert scorer.curve(["a", "b"], X, TABLE).scores[1] == pytest.approx(expected)
        assert rank_features(X, Y, model).top(2) == ["a", "b"]
    cox = linear.CoxPHSurvivalAnalysis()
    learner = FilteredLearner(cox, SelectFewest(cox, "f_test", cv=2, target_type="survival"))
    assert_allclose(learner.fit(X, TABLE)[-1].coef_, cox.fit(X[["a", "b"]], Y).coef_)
    assert 0 < learner.predict_survival_function(X[:1])[0](np.median(TIMES)) < 1
    assert rank_features(X, Y, FrozenEstimator(cox)).top(2) == ["a", "b"]
    with pytest.raises(ValueError, match="predicts survival, so y must be a time and an event"):
        SelectFewest(linear.CoxPHSurvivalAnalysis()).fit(X, TIMES)


@pytest.mark.boosters
def test_a_boosting_regressor_learns_the_residuals():
    model = Library("lightgbm")("Regressor")
    assert AURCScorer(model, cv=3).curve(model, X, Y).scores[1] > 0.65
