import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import model_selection as ms
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import load_wine
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score, make_scorer, roc_auc_score
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from support import mixed_frame, shuffled, table_1

from skfrank import (
    AURCScorer,
    C45Classifier,
    FilteredLearner,
    NaiveBayesClassifier,
    NearestNeighborClassifier,
    SelectAboveThreshold,
    SelectBestN,
    SOAPSelector,
    aurc,
    rank_features,
)
from skfrank.datasets import load_credit, load_glass2

X, Y = load_glass2()
NB = NaiveBayesClassifier()
GROUPS = np.arange(len(Y)) % 7
both_engines = pytest.mark.parametrize("engine", ["auto", "sklearn"])


@pytest.mark.parametrize("ranker", ["chi_squared", "info_gain", "relieff", "soap"])
def test_table_1(ranker):
    printed = table_1()[ranker]
    for name, estimator in {"nb": NB, "nn": NearestNeighborClassifier()}.items():
        curve = AURCScorer(estimator).curve(printed["order"], X, Y)
        assert_allclose(100 * curve.scores, printed[name], atol=0.11)


def test_a_curve_is_cross_val_score_on_each_prefix():
    curve = AURCScorer(LogisticRegression(), cv=4, scoring="neg_log_loss").curve(["Mg", "Al"], X, Y)
    folds = ms.cross_val_score(
        LogisticRegression(), X[["Mg", "Al"]], Y, cv=shuffled(4), scoring="neg_log_loss"
    )
    assert curve.k.tolist() == [1, 2]
    assert (curve.scores[1], curve.std_errors[1]) == pytest.approx(
        (folds.mean(), folds.std(ddof=1) / 2)
    )


@pytest.mark.parametrize("ranker", ["relieff", "soap"])
def test_row_order_and_threads_change_nothing(ranker):
    rows = np.random.default_rng(0).permutation(len(Y))
    for estimator in (NB, NearestNeighborClassifier(), C45Classifier()):
        moved = AURCScorer(estimator, n_jobs=2, rerank=False).curve(
            ranker, X.iloc[rows], Y.iloc[rows]
        )
        plain = AURCScorer(estimator, rerank=False).curve(ranker, X, Y)
        assert_array_equal(moved.scores, plain.scores)


@both_engines
def test_leave_one_out_f1_is_pooled(engine):
    table, scorer = [[1], [2], [3], [11], [12], [13]], AURCScorer(scoring="f1", engine=engine)
    assert scorer("soap", table, [0, 0, 0, 1, 1, 1]) == 1
    with pytest.warns(UserWarning, match="'yes'.*positive class"):
        assert scorer("soap", table, ["no"] * 3 + ["yes"] * 3) == 1


def test_pooled_roc_auc_uses_decision_functions_and_warns():
    table, y = X[:40], Y[:40]
    with pytest.warns(UserWarning, match="biased low.*stratified"):
        curve = AURCScorer(LinearSVC(), cv=ms.LeaveOneOut(), scoring="roc_auc").curve(
            ["Al"], table, y
        )
    said = ms.cross_val_predict(
        LinearSVC(), table[["Al"]], y, cv=ms.LeaveOneOut(), method="decision_function"
    )
    assert curve.scores[0] == pytest.approx(roc_auc_score(y, said))
    assert 0.03 < curve.std_errors[0] < 0.2


def test_callable_scorers():
    def macro(model, X, y):
        return f1_score(y, model.predict(X), average="macro")

    for cv in (None, 3):
        found, expected = (
            AURCScorer(NB, cv=cv, scoring=s)([3], X[:30], Y[:30]) for s in (macro, "f1_macro")
        )
        assert found == pytest.approx(expected)
    width = AURCScorer(NB, scoring=lambda model, X, y: model.n_features_in_)
    assert width.curve([3, 1], X[:9], Y[:9]).scores.tolist() == [1, 2]


def test_the_same_folds_for_every_ranker():
    twins = pd.concat({"a": X.Al, "b": X.Al}, axis=1)
    for cv in (ms.KFold(4, shuffle=True).split(X), ms.KFold(4, shuffle=True), ms.ShuffleSplit(3)):
        scorer = AURCScorer(cv=cv)
        scores = [*scorer.curve(["a", "b"], twins, Y).scores, *scorer.curve(["b"], twins, Y).scores]
        assert len(set(scores)) == 1


def test_prefixes():
    whole, curve = (AURCScorer(prefixes=p).curve("soap", X, Y) for p in (None, [7, 1, 4]))
    assert curve.k.tolist() == [1, 4, 7]
    assert_array_equal(curve.scores, whole.scores[[0, 3, 6]])
    assert curve.aurc() == pytest.approx(curve.scores @ [0.25, 0.5, 0.25])
    wide = AURCScorer(prefixes="log").curve(range(450), np.tile(X, 50), Y).k
    assert (wide[0], wide[-1], len(wide)) == (1, 450, 30)
    single = AURCScorer().curve("soap", X[["RI"]], Y)
    assert single.aurc() == single.scores[0]


@pytest.mark.parametrize(
    ("cv", "splitter"), [(None, ms.LeaveOneGroupOut()), (3, shuffled(3, ms.StratifiedGroupKFold))]
)
def test_groups_stay_on_one_side(cv, splitter):
    expected = ms.cross_val_score(NB, X[["Al"]], Y, cv=splitter, groups=GROUPS).mean()
    assert AURCScorer(NB, cv=cv)(["Al"], X, Y, groups=GROUPS) == pytest.approx(expected)


@pytest.mark.parametrize("cv", [ms.KFold(3), ms.LeaveOneOut(), list(ms.KFold(3).split(X))])
def test_a_splitter_that_ignores_groups_is_refused(cv):
    with pytest.raises(ValueError, match="ignores groups"):
        AURCScorer(cv=cv).curve("soap", X, Y, groups=GROUPS)


def test_a_search_routes_groups_to_the_scorer():
    train, test = next(ms.GroupKFold(2).split(X, Y, GROUPS))
    fitted = SOAPSelector().fit(X.iloc[train], Y.iloc[train])
    expected = AURCScorer()(fitted, X.iloc[test], Y.iloc[test], groups=GROUPS[test])
    with sklearn.config_context(enable_metadata_routing=True):
        search = ms.GridSearchCV(SOAPSelector(), {}, scoring=AURCScorer(), cv=ms.GroupKFold(2))
        assert search.fit(X, Y, groups=GROUPS).cv_results_["split0_test_score"] == [expected]


@both_engines
@pytest.mark.parametrize("rerank", [False, True])
@pytest.mark.parametrize(
    "estimator", [NB, NearestNeighborClassifier(), C45Classifier(), LogisticRegression()]
)
def test_a_class_of_one_row_counts_as_wrong(estimator, rerank, engine):
    table, y = [[1], [2], [3], [4], [50]], [0, 0, 0, 0, 1]
    assert AURCScorer(estimator, rerank=rerank, engine=engine)("relieff", table, y) == 0.8


def test_a_filtered_learner_is_judged_on_what_it_keeps():
    curve = AURCScorer().curve(FilteredLearner(NB, SOAPSelector(3)), X, Y)
    whole = AURCScorer(NB).curve(SOAPSelector(3), X, Y)
    assert (len(curve.k), len(whole.k)) == (3, 9)
    assert_array_equal(curve.scores, whole.scores[:3])
    assert len(AURCScorer().curve(FilteredLearner(NB, SelectKBest(k=2)), X, Y).k) == 2


def test_steps_before_the_selector_serve_the_ranker_and_the_classifier():
    model = make_pipeline(StandardScaler(), SelectBestN(LogisticRegression(), 3), LinearSVC())
    curve = AURCScorer(cv=3, rerank=True).curve(model, X, Y)
    assert curve.k.tolist() == [1, 2, 3]
    assert curve.scores[-1] == pytest.approx(ms.cross_val_score(model, X, Y, cv=shuffled(3)).mean())
    assert AURCScorer(rerank=False).curve(model.fit(X, Y), X, Y).ranking.top(1) == ["Mg"]


@both_engines
def test_a_selector_that_keeps_more_in_some_folds(engine):
    model = FilteredLearner(NB, SelectAboveThreshold("info_gain", 0.09))
    curve = AURCScorer(cv=5, rerank=True, engine=engine).curve(model, X, Y)
    assert curve.scores[-1] == pytest.approx(ms.cross_val_score(model, X, Y, cv=shuffled(5)).mean())


def test_a_search_over_n_features_by_aurc():
    model = FilteredLearner(NearestNeighborClassifier(), SOAPSelector())
    search = ms.GridSearchCV(model, {"selector__n_features": range(1, 8)}, scoring=AURCScorer())
    search.fit(*load_wine(return_X_y=True))
    assert len(set(search.cv_results_["mean_test_score"])) > 3
    assert search.best_params_["selector__n_features"] > 1
    assert pickle.loads(pickle.dumps(search)).best_params_ == search.best_params_


def test_a_search_over_rankers_by_aurc():
    grid = {"selector__ranker": ["random", "info_gain"]}
    search = ms.GridSearchCV(FilteredLearner(NB, SelectBestN()), grid, scoring=AURCScorer(), cv=3)
    assert search.fit(*load_credit()).best_params_ == {"selector__ranker": "info_gain"}


@pytest.mark.parametrize("rows", [[0], [0, 1], [0, 3]])
def test_too_few_held_out_rows(rows):
    with pytest.raises(ValueError, match="too few held-out rows"):
        AURCScorer()(SOAPSelector().fit(X, Y), X.iloc[rows], Y.iloc[rows])


def test_a_kind_declared_anywhere_holds_for_the_whole_curve():
    table, y = np.column_stack([np.zeros(40), np.arange(40) % 8]), np.arange(40) % 2
    kinds = {"categorical_features": [1]}
    assert AURCScorer(NB)("soap", table, y) < 0.8
    assert AURCScorer(NB, **kinds)("soap", table, y) == 1
    assert AURCScorer(NB)(SOAPSelector(1, **kinds), table, y) == 1
    assert AURCScorer(NaiveBayesClassifier(**kinds), engine="sklearn")("soap", table, y) == 1


def test_an_encoder_pipeline_works_at_every_prefix(as_frame):
    table, y = mixed_frame()
    table = table.drop(columns="when")
    with pytest.raises(ValueError, match=r"GaussianNB failed.*'text'.*with_encoder"):
        AURCScorer(GaussianNB(), cv=3).curve(["text"], as_frame(table), y)
    with pytest.raises(ValueError, match="missing values in 'float32'"):
        AURCScorer(GaussianNB(), cv=3).curve(["float32"], as_frame(table), y)
    encoder = make_column_transformer(
        (SimpleImputer(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    curve = AURCScorer(make_pipeline(encoder, LogisticRegression()), cv=3).curve("soap", table, y)
    assert len(curve.k) == 5 and curve.scores.min() > 0.7


def test_other_classifiers_are_given_sparse_columns():
    class OnlySparse(MultinomialNB):
        def fit(self, X, y):
            assert sparse.issparse(X)
            return super().fit(X, y)

    found = AURCScorer(OnlySparse(), cv=3, rerank=True)("soap", sparse.csr_array(X.to_numpy()), Y)
    assert found == pytest.approx(AURCScorer(MultinomialNB(), cv=3, rerank=True)("soap", X, Y))


def test_a_failed_fit_or_score_is_an_error():
    with pytest.raises(ValueError, match="Negative values"):
        AURCScorer(MultinomialNB(), cv=3).curve("soap", -X, Y)
    with pytest.raises(ValueError, match="not a finite number at k = 1"):
        AURCScorer(cv=3, scoring=lambda model, X, y: np.nan).curve("soap", X, Y)


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("cv", 1), ("cv", "loo"), ("cv", 500), ("cv", [([0, 1], [1])]), ("cv", [([0], [999])]),
        ("scoring", "acuracy"), ("scoring", f1_score), ("delta", 0), ("delta", 50),
        ("prefixes", [0]), ("prefixes", [10]), ("prefixes", "all"), ("engine", "fast"),
        ("estimator", LinearRegression()), ("estimator", "bayes"), ("baselines", -1), ("n_jobs", 0),
    ],
)  # fmt: skip
def test_bad_options_are_named(option, value):
    with pytest.raises(ValueError, match=option):
        AURCScorer(**{option: value}).curve("soap", X, Y)


def test_a_binary_metric_is_refused_for_three_classes():
    with pytest.raises(ValueError, match="f1_macro"):
        AURCScorer(scoring="f1").curve("soap", *load_wine(return_X_y=True))


def test_baselines():
    curve = AURCScorer(baselines=4, prefixes=[1, 3]).curve(rank_features(X, Y), X, Y)
    assert curve.random_scores.shape == (4, 2)
    assert aurc(curve.random_scores.mean(axis=0), curve.k) < curve.aurc()
    assert curve.all_columns_score == AURCScorer().curve(range(9), X, Y).scores[-1]


def test_progress_bars(capsys):
    AURCScorer(cv=3, rerank=True, progress=True).curve("soap", X, Y)
    assert "3/3" in capsys.readouterr().err


@both_engines
@pytest.mark.parametrize("cv", [None, 3])
def test_a_users_metric_with_a_stock_name_is_called(engine, cv):
    def accuracy_score(y, predicted):
        return 0.25

    scoring = make_scorer(accuracy_score, response_method="predict")
    assert AURCScorer(NB, cv=cv, scoring=scoring, engine=engine)([0], X[:20], Y[:20]) == 0.25


@both_engines
def test_repeating_the_folds_does_not_narrow_the_band(engine):
    def band(n_repeats, seed):
        cv = ms.RepeatedStratifiedKFold(n_splits=5, n_repeats=n_repeats, random_state=seed)
        return AURCScorer(NB, cv=cv, engine=engine).curve(["Ca"], X, Y).std_errors[0]

    assert band(10, 0) == pytest.approx(np.mean([band(1, seed) for seed in range(10)]), rel=0.3)
    cv = ms.RepeatedStratifiedKFold(n_splits=5, n_repeats=10, random_state=0)
    folds = ms.cross_val_score(NB, X[["Al"]], Y, cv=cv)
    found = AURCScorer(NB, cv=cv, engine=engine).curve(["Al"], X, Y).std_errors
    assert found == pytest.approx([folds.std(ddof=1) / np.sqrt(5)])
