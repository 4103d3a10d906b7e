"""Files that earlier releases wrote still open whole. They are never rewritten."""

import inspect
import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from support import ROOT, mixed_frame, survival_table

from skfrank import AURCScorer, Comparison, SOAPSelector
from skfrank.datasets import load_glass2

STORED = ROOT / "tests" / "stored"


class Subclass(SOAPSelector):
    def __init__(self):
        super().__init__(2)


def test_a_comparison_of_format_1():
    path = STORED / "comparison-1.json"
    study, entries = Comparison.from_json(path), json.loads(path.read_text())["curves"]
    assert len(study.curves) == len(entries) == 4
    for entry, curve in zip(entries, study.curves.values(), strict=True):
        for field in ("k", "scores", "std_errors", "random_scores", "all_columns_score"):
            assert_allclose(getattr(curve, field), entry[field], rtol=0)
    assert study.table().loc["glass2", ("nn", "soap")] == pytest.approx(0.7891, abs=1e-4)
    ranking = study.curves["glass2", "nn", "soap"].ranking
    assert ranking.top(2) == ["RI", "Ca"]
    assert AURCScorer(cv=2, rerank=False).curve(ranking, *load_glass2()).optimistic


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_estimators_of_format_1():
    """Each entry is a fitted estimator, with what it said of `mixed_frame` when it was stored."""
    X, _ = mixed_frame()
    stored = pickle.loads((STORED / "estimators-1.pickle").read_bytes())
    assert (len(stored["classifiers"]), len(stored["selectors"])) == (3, 8)
    for classifier, proba in stored["classifiers"]:
        assert_allclose(classifier.predict_proba(X), proba, atol=1e-9)
    for selector, kept, ranked in stored["selectors"]:
        assert list(selector.transform(X)) == kept
        assert selector.get_ranking().names == ranked
    assert selector.curve_.best_k("one_se") == selector.n_features_


def test_a_comparison_of_format_2():
    path = STORED / "comparison-2.json"
    study, entries = Comparison.from_json(path), json.loads(path.read_text())["curves"]
    for entry, curve in zip(entries, study.curves.values(), strict=True):
        for field in ("k", "scores", "std_errors", "random_scores", "all_columns_score"):
            assert_allclose(getattr(curve, field), entry[field], rtol=0)
    tested, picked = (curve.ranking for curve in study.curves.values())
    assert tested.top(3) == picked.top(3) == ["age", "bmi", "s5"]
    assert tested.above(1e6) == ["age"]
    assert 0 < min(tested.pvalues) < 1e-40 and 0.25 < np.nanmax(picked.gains) < 0.35


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_estimators_of_format_2():
    X, _ = mixed_frame()
    stored = pickle.loads((STORED / "estimators-2.pickle").read_bytes())
    for classifier, proba in stored["classifiers"]:
        assert_allclose(classifier.predict_proba(X), proba, atol=1e-9)
    for regressor, predicted in stored["regressors"]:
        assert_allclose(regressor.predict(X), predicted, atol=1e-9)
    for encoder, encoded in stored["encoders"]:
        assert_allclose(encoder.transform(X), encoded, atol=1e-9)
    auto, *said, ranker, areas = stored["numeric_selector"]
    for selector, kept, ranked in [*stored["selectors"], (auto, *said)]:
        assert list(selector.transform(X)) == kept
        assert selector.get_ranking().names == ranked
    assert auto.ranker_ == ranker
    assert {name: curve.aurc() for name, curve in auto.curves_.items()} == pytest.approx(areas)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("path", sorted(STORED.glob("estimators-*.pickle")), ids=lambda p: p.name)
def test_stored_estimators_have_todays_parameters(path):
    stored = pickle.loads(path.read_bytes())
    for estimator, *_ in [*stored["classifiers"], *stored["selectors"]]:
        parameters = inspect.signature(type(estimator)).parameters
        assert estimator.get_params(deep=False).keys() == parameters.keys()
        assert repr(clone(estimator)) == repr(estimator)
    for selector, *_ in stored["selectors"]:
        assert repr(getattr(selector, "curve_", selector.get_ranking()))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_report_of_format_2(tmp_path):
    report, kept, score, decisions = pickle.loads((STORED / "report-2.pickle").read_bytes())
    assert (report.kept, report.score) == (kept, score)
    assert_allclose(report.model.decision_function(mixed_frame()[0]), decisions, atol=1e-9)
    assert report.interval[0] < score <= report.interval[1]
    assert report.model[0].curve_.kept_k is None and not report.columns["effect"].any()
    report.to_html(tmp_path / "page.html")
    assert repr(report)[:20] in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("number", [3, 4, 5])
def test_estimators_from_format_3_on(number):
    X, _ = mixed_frame()
    stored = pickle.loads((STORED / f"estimators-{number}.pickle").read_bytes())
    for classifier, proba in stored["classifiers"]:
        assert_allclose(classifier.predict_proba(X), proba, atol=1e-9)
    for regressor, predicted in stored["regressors"]:
        assert_allclose(regressor.predict(X), predicted, atol=1e-9)
    for encoder, encoded in stored["encoders"]:
        assert_allclose(encoder.transform(X), encoded, atol=1e-9)
    for selector, kept, ranked in stored["selectors"]:
        assert (list(selector.transform(X)), selector.get_ranking().names) == (kept, ranked)
    fewest, (chosen, kept_k) = stored["selectors"][0][0], stored["fewest"]
    assert (fewest.chosen_.tolist(), fewest.curve_.kept_k) == (chosen.tolist(), kept_k)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize(
    ("number", "method"), [(3, "decision_function"), *((n, "predict_proba") for n in (4, 5, 6))]
)
def test_a_report_from_format_3_on(number, method, tmp_path):
    stored = pickle.loads((STORED / f"report-{number}.pickle").read_bytes())
    report, kept, score, outputs, interval, effects = stored
    assert (report.kept, report.score, report.interval) == (kept, score, interval)
    assert report.columns["effect"].tolist() == effects
    assert report.columns["needed"].notna().any() == (number >= 6)
    assert_allclose(getattr(report.model, method)(mixed_frame()[0]), outputs, atol=1e-9)
    report.to_html(tmp_path / "page.html")
    assert repr(report)[:20] in (tmp_path / "page.html").read_text("utf-8")


def test_the_folds_are_stored_from_format_5_on():
    for number, folds in ((2, ""), (5, "3 shuffled folds")):
        study = Comparison.from_json(STORED / f"comparison-{number}.json")
        assert {curve.folds for curve in study.curves.values()} == {folds}
        assert ("Folds:" in repr(study)) == bool(folds)
    assert study.table().loc["glass2", ("nn", "soap")] == pytest.approx(0.7536, abs=1e-4)


def test_a_stored_selector_knows_its_rows():
    selector = pickle.loads((STORED / "estimators-1.pickle").read_bytes())["selectors"][0][0]
    X, y = mixed_frame()
    assert AURCScorer(cv=2, rerank=False).curve(selector, X, y).optimistic
    assert (
        not AURCScorer(cv=2, rerank=False)
        .curve(selector, X.assign(float32=X.float32 + 1, flag=~X.flag), y)
        .optimistic
    )


def test_a_stored_subclass_gains_its_parents_new_parameters():
    selector = Subclass().fit(*mixed_frame())
    del selector.always_keep, selector.target_type
    assert pickle.loads(pickle.dumps(selector)).fit(*mixed_frame()).n_features_ == 2


def test_a_pickle_from_a_newer_release_says_so():
    with pytest.raises(ValueError, match=r"newer skfrank.*Upgrade"):
        SOAPSelector().__setstate__({"_format": 99})


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_groups_prices_and_survival_of_format_7(tmp_path):
    stored = pickle.loads((STORED / "survival-and-prices-7.pickle").read_bytes())
    X, y = survival_table()
    for learner, risks, score, ranked in stored["learners"]:
        assert_allclose(learner.predict(X), risks, atol=1e-9)
        assert learner.score(X, y) == pytest.approx(score)
        assert learner[0].get_ranking().names == ranked
    report, text, groups = stored["report"]
    assert (report.model[0].kept_groups_, report.model[0].price_) == (["lab", "b"], 2.5)
    assert report.columns.group.tolist() == groups and repr(report)[:20] == text[:20]
    report.to_html(tmp_path / "page.html")
    assert "Kaplan-Meier" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_selector_from_before_format_7_has_its_columns_as_groups():
    fewest = pickle.loads((STORED / "estimators-5.pickle").read_bytes())["selectors"][0][0]
    assert (fewest.kept_groups_, fewest.price_) == (fewest.get_ranking().top(fewest.n_features_), 0)
