"""LightGBM, XGBoost and CatBoost, as their users have set them up."""

import pickle
import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from libraries import PREFIXES, Library
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, TimeSeriesSplit
from support import ROOT, linear_table, mixed_frame

from skfrank import (
    AURCScorer,
    FilteredLearner,
    SelectBestN,
    SelectFewest,
    feature_report,
    rank_features,
    with_encoder,
)
from skfrank._studies.report.result import summary_of

pytestmark = [pytest.mark.boosters, pytest.mark.filterwarnings("ignore::skfrank.DataWarning")]
X, S = linear_table()
WORDS = np.where(S > 0, "good", "bad")


@pytest.fixture(params=PREFIXES)
def library(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Library(request.param)


@pytest.fixture(params=[lambda model: model, with_encoder], ids=["bare", "encoded"])
def wrap(request):
    return request.param


def one_real_column():
    random = np.random.default_rng(0)
    table, y = pd.DataFrame(random.normal(size=(1000, 10))).add_prefix("n"), np.arange(1000) % 2
    return table.assign(real=np.where(random.random(1000) < 0.85, y, 1 - y)), y


def test_they_rank_by_total_gain(library, wrap):
    table, y = one_real_column()
    model = library(n_estimators=50, learning_rate=0.1)
    assert rank_features(table, y, wrap(model)).names[0] == "real"
    table["code"] = np.random.default_rng(1).integers(40, size=1000).astype(str)
    assert rank_features(table, y, wrap(model)).names[0] == "real"


def test_an_importance_type_that_was_changed_is_respected():
    model = Library("xgboost")("Regressor", importance_type="weight", random_state=0)
    expected = clone(model).fit(X, S).feature_importances_
    assert_allclose(rank_features(X, S, model).scores[list(X)], expected)


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_any_names_and_categories(library, wrap, output):
    table = X.set_axis(["my a", "x[1]", "my_a", 'q:"{}"'], axis=1)
    table["who"] = np.where(X.d > 0, "<25", "Paris, FR")
    with config_context(transform_output=output):
        assert rank_features(table, WORDS, wrap(library())).top(2) == ["my a", "x[1]"]
        model = FilteredLearner(wrap(library()), SelectBestN("f_test", 5)).fit(table, WORDS)
        assert (model.predict(table) == WORDS).mean() > 0.85


@pytest.mark.parametrize(
    "y",
    [WORDS, S > 0, pd.qcut(S, 3, labels=[1, 2, 3]).to_numpy(int), pd.qcut(S, 2)],
    ids=["words", "bools", "from 1", "intervals"],
)
def test_any_labels(library, y):
    model = with_encoder(library()).fit(X, y)
    assert (model.predict(X) == np.asarray(y)).mean() > 0.85
    assert_array_equal(model.classes_, np.unique(np.asarray(y)))
    assert AURCScorer(library(), cv=2).curve(["a", "b"], X, y).scores[1] > 0.7


def test_a_fold_that_lacks_a_class(library):
    y = np.where(X.index < 5, "a first one", WORDS)
    assert AURCScorer(library(), cv=KFold(2)).curve(["a", "b"], X, y).scores[1] > 0.8


def test_missing_values_in_every_kind_of_column(library, wrap, as_frame):
    table, y = mixed_frame(200)
    curve = AURCScorer(wrap(library()), cv=2, prefixes=[1, 6], scoring="roc_auc")
    assert curve.curve(list(table), as_frame(table), y.to_numpy()).scores[-1] > 0.9


def test_arrays_and_sparse_matrices(library):
    for table in (X.to_numpy(), sparse.csr_array(X.where(X.abs() > 0.2, 0))):
        assert AURCScorer(library("Regressor"), cv=2).curve([0, 1], table, S).scores[1] > 0.6


@pytest.mark.parametrize("spelling", ["list", "names", "text"])
def test_a_point_equals_the_model_set_up_by_hand(library, wrap, spelling):
    table = X.assign(kind=pd.Categorical(np.random.default_rng(1).choice(list("uvw"), 300)))
    y, weights = 2 * X.a - X.c + (table.kind == "v"), np.random.default_rng(2).random(300) + 0.5
    given = {"list": [1, 0, -1, 0, 0], "names": {"a": 1, "c": -1}, "text": "(1,0,-1,0,0)"}[spelling]
    scorer = AURCScorer(wrap(library("Regressor", monotone_constraints=given)), cv=KFold(2))
    found = scorer.curve(["c", "kind", "a"], table, y, sample_weight=weights).scores[-1]

    own = {"cat_features": ["kind"]} if library.name == "catboost" else {}
    model = library.by_hand(
        monotone_constraints="(-1,0,1)" if library.name != "lightgbm" else [-1, 0, 1], **own
    )
    part, scores = table[["c", "kind", "a"]], []
    for train, test in KFold(2).split(part):
        model.fit(part.iloc[train], y[train], sample_weight=weights[train])
        scores.append(
            r2_score(y[test], model.predict(part.iloc[test]), sample_weight=weights[test])
        )
    assert found == pytest.approx(np.mean(scores), abs=1e-6) and found > 0.7


def test_constraints_of_the_wrong_length_are_an_error_and_no_crash(library):
    with pytest.raises(ValueError, match="monotone_constraints has 2 values, but X has 4"):
        rank_features(X, S, library("Regressor", monotone_constraints=(1, 0)))


@pytest.mark.parametrize("name", ["lightgbm", "xgboost"])
def test_interaction_constraints_follow(name):
    library = Library(name)
    given = [[0, 1], [2, 3]] if name == "lightgbm" else [["a", "b"], ["c", "d"]]
    scorer = AURCScorer(library("Regressor", interaction_constraints=given), cv=KFold(2))
    y = (X.a > 0) * (X.b > 0) + (X.a > 0) * (X.c > 0) + 0.5
    free = AURCScorer(library("Regressor"), cv=KFold(2)).curve(list("cba"), X, y).scores
    assert 0.5 < scorer.curve(list("cba"), X, y).scores[2] < free[2] - 0.05


@pytest.mark.parametrize("given", [["code"], ("code",), [4]], ids=str)
def test_catboosts_categories_follow(given, wrap):
    table = X.assign(code=np.arange(300) % 7)
    y = X.a + 3 * table.code.isin([1, 4, 6])
    model = wrap(Library("catboost")("Regressor", cat_features=given))
    selector = SelectBestN(model, 2)
    learner = clone(FilteredLearner(model, selector)).fit(table, y)
    assert set(learner[0].get_ranking().top(2)) == {"code", "a"} and learner.score(table, y) > 0.7
    assert AURCScorer(model, cv=2).curve(["a", "code"], table, y).scores[1] > 0.6


def test_what_cannot_follow_is_named():
    model = Library("lightgbm")("Regressor", forcedsplits_filename="splits.json")
    with pytest.raises(ValueError, match=r"forcedsplits_filename.*cannot follow"):
        SelectFewest(model).fit(X, S)


@pytest.mark.parametrize("cv", [KFold(3), GroupKFold(3), TimeSeriesSplit(3)], ids=str)
def test_early_stopping_sees_no_held_out_row(library, wrap, cv):
    fits, table = [], X.assign(a=np.arange(300) + 0.5)
    groups = np.arange(300) % 30 if isinstance(cv, GroupKFold) else None
    AURCScorer(wrap(library.spy(fits)), cv=cv, prefixes=[2]).curve(
        list("ab"), table, S, groups=groups
    )
    for (trained, held, _), (train, _) in zip(fits, cv.split(table, S, groups), strict=True):
        assert held and not trained & held and trained | held == set(train)
        if groups is not None:
            assert not set(groups[list(trained)]) & set(groups[list(held)])
        if isinstance(cv, TimeSeriesSplit):
            assert max(trained) < min(held)


def test_a_worker_takes_one_thread(library):
    fits, threads = [], "thread_count" if library.name == "catboost" else "n_jobs"
    model = library.spy(fits).set_params(**{threads: 2})
    with parallel_config("threading"):
        AURCScorer(model, cv=2, n_jobs=2).curve(list("ab"), X, S)
    assert {params[threads] for *_, params in fits} == {1}


def test_the_whole_way_prints_and_writes_nothing(library, capfd, tmp_path):
    model = with_encoder(library(early_stopping_rounds=2, n_estimators=8))
    weights = np.arange(300) % 3
    learner = FilteredLearner(model, SelectFewest(model, "f_test", cv=2, max_drop=0.02))
    learner.fit(X, WORDS, selector__sample_weight=weights, classifier__model__sample_weight=weights)
    again = pickle.loads(pickle.dumps(learner))
    assert_array_equal(again.predict_proba(X), learner.predict_proba(X))
    assert list(learner[0].get_feature_names_out()) == ["a", "b"]
    printed = [line for line in "".join(capfd.readouterr()).splitlines() if "compiling" not in line]
    assert not printed and not list(tmp_path.iterdir())


def test_in_the_report(library):
    model = library(monotone_constraints=[1, 1, 0, 0], early_stopping_rounds=2, n_estimators=5)
    report = feature_report(X, WORDS, model, ranker="f_test", cv=KFold(2), max_features=2)
    assert report.kept[0] == "a" and report.score > 0.9
    names = {"X": X, "y": WORDS, "estimator": model, "cv": KFold(2)}
    exec("\n".join(summary_of(report).code), names)
    assert_allclose(names["model"].predict_proba(X), report.model.predict_proba(X))
    assert set(report.model.predict(X)) == {"good", "bad"} and PREFIXES[library.name] in repr(
        report
    )


def test_its_parameters_are_searched_under_their_own_names(library):
    search = GridSearchCV(with_encoder(library()), {"model__max_depth": [1, 3]}, cv=2)
    assert search.fit(X, (X.a > 0.5) & (X.b > 0) | (X.a < -1)).best_params_["model__max_depth"] == 3
    assert type(search.best_estimator_["model"].estimator_) is library.kind("Classifier")


def test_a_regressor_on_whole_numbers(library):
    curve = AURCScorer(library("Regressor"), cv=2).curve("f_test", X, S.round().astype(int))
    assert curve.scoring == "r2"


@pytest.mark.parametrize(
    ("hold", "y"), [(lambda model: model, X.d), (FrozenEstimator, S)], ids=["fitted", "frozen"]
)
def test_a_fitted_one_is_used_as_it_stands(library, hold, y):
    """A frozen one is judged on y. Any other gives its importances, whatever y is."""
    table = X.rename(columns={"a": "my a"})
    fitted = library.by_hand().fit(table, S)
    ranking = rank_features(table[table.columns[::-1]], y, hold(fitted))
    assert ranking.top(2) == ["my a", "b"]
    on_array = library.by_hand().fit(X.to_numpy(), S)
    assert rank_features(X, y, hold(on_array)).top(2) == ["a", "b"]


def test_it_gets_the_seed_unless_it_has_one(library):
    def scores(seed, **options):
        model = library("Regressor", subsample=0.5, **options)
        if library.name == "lightgbm":
            model.set_params(subsample_freq=1)
        return rank_features(X, S, model, random_state=seed).scores.tolist()

    assert scores(1) == scores(1) != scores(2)
    assert scores(1, random_state=7) == scores(2, random_state=7)


def test_a_constant_first_column(library):
    curve = AURCScorer(library(), cv=2).curve(["c", "a"], X.assign(c=1.0), WORDS)
    assert curve.scores[0] < 0.6 < 0.75 < curve.scores[1]


@pytest.mark.slow
def test_skfrank_imports_none_of_them():
    code = (
        "import sys, skfrank; skfrank.with_encoder, skfrank.feature_report; "
        f"assert not sys.modules.keys() & { {*PREFIXES, 'sksurv'} }"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.slow
def test_the_example(capsys, tmp_path, monkeypatch):
    Library("lightgbm")
    monkeypatch.chdir(tmp_path)
    runpy.run_path(ROOT / "examples" / "lightgbm_model.py")
    assert "'checking_status'" in capsys.readouterr().out
