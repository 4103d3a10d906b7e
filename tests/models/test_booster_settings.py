"""The boosting libraries' settings that name a column, a class or a row."""

import inspect
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from libraries import PREFIXES, Library
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.model_selection import KFold, TimeSeriesSplit
from support import ROOT, linear_table

from skfrank import (
    AURCScorer,
    FilteredLearner,
    SelectFewest,
    feature_report,
    rank_features,
    with_encoder,
)
from skfrank._models import column_settings
from skfrank._models.adapted import adapted

pytestmark = [pytest.mark.boosters, pytest.mark.filterwarnings("ignore::skfrank.DataWarning")]
X, S = linear_table()
WORDS = np.where(S > 0, "good", "bad")
EVERY_LIBRARY = pytest.mark.parametrize("name", PREFIXES)
EITHER_WAY = pytest.mark.parametrize("wrap", [adapted, with_encoder], ids=["bare", "encoded"])

# A parameter whose name has one of these words is suspected of naming a column or a class.
SUSPECT = re.compile("feature|column|constraint|class|label|forced|fixed|border|weight|_pos|pos_")
# Those that the adapters hand over in terms of the user's own labels, or of sorted ones.
OF_CLASSES = {
    "lightgbm": "class_weight num_class scale_pos_weight pos_bagging_fraction auc_mu_weights",
    "xgboost": "num_class scale_pos_weight",
    "catboost": "class_names class_weights classes_count scale_pos_weight",
}
# Those that were looked up, and name neither.
HARMLESS = {
    "lightgbm": """feature_fraction feature_fraction_bynode feature_fraction_seed feature_pre_filter
        label_gain lambdarank_position_bias_regularization min_sum_hessian_in_leaf
        monotone_constraints_method saved_feature_importance_type""",
    "xgboost": "min_child_weight num_feature",
    "catboost": """allow_const_label auto_class_weights border_count ctr_target_border_count
        feature_border_type feature_calcers gpu_cat_features_storage
        sparse_features_conflict_fraction target_border""",
}


def spellings(library):
    """Each of the library's parameters, as the set of its names."""
    model = library()
    names = [{name} for name in inspect.signature(library.kind("Classifier")).parameters]
    if library.name == "lightgbm":
        aliases = library.module.basic._ConfigAliases._get_all_param_aliases()
        known = {alias for each in aliases.values() for alias in each}
        return [*map(set, aliases.values()), *(each for each in names if not each & known)]
    if library.name == "xgboost":
        config = model.fit(X, S > 0).get_booster().save_config()
        return [{name} for name in [*model.get_params(), *re.findall(r'"(\w+)":', config)]]
    return names


@EVERY_LIBRARY
def test_the_table_has_every_setting_that_the_library_lists(name):
    listed, table = spellings(Library(name)), set(getattr(column_settings, name.upper()))
    explained = {*OF_CLASSES[name].split(), *HARMLESS[name].split()}
    for names in listed:
        if names & table or (any(map(SUSPECT.search, names)) and not names & explained):
            assert names <= table
    assert table <= set().union(*listed)


@pytest.mark.parametrize("alias", ["feature_contri", "fc", "fp"])
def test_an_alias_follows_its_column(alias):
    model = Library("lightgbm")("Regressor", **{alias: [0, 1, 1, 1]})  # it never splits on a
    scores = AURCScorer(model, cv=2).curve(list("bac"), X, S).scores
    assert scores[1] == pytest.approx(scores[0]) and scores[0] > 0.05


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("lightgbm", {"forced_splits": "splits.json"}),
        ("lightgbm", {"ignore_column": [0]}),
        ("lightgbm", {"weight": 1}),
        ("catboost", {"per_feature_ctr": ["0:Borders"]}),
        ("catboost", {"text_features": ["a"]}),
        ("catboost", {"save_snapshot": True}),
    ],
)
def test_what_cannot_work_is_refused_by_name(name, setting):
    model = Library(name)("Regressor", **setting)
    for call in (SelectFewest(model).fit, with_encoder(model).fit):
        with pytest.raises(ValueError, match=f"parameter {min(setting)} of .*Leave it out"):
            call(X, S)


def graded():
    grades = ["low", "middling", "high", "top"]  # not in the order of the alphabet
    codes = np.arange(300) % 4
    return X.assign(grade=pd.Categorical.from_codes(codes, grades, ordered=True)), codes


@EVERY_LIBRARY
@EITHER_WAY
def test_a_constraint_on_ordered_categories_holds_for_their_codes(name, wrap):
    table, codes = graded()
    y = np.array([0, 2, 1, 3])[codes] + X.a / 10
    model = wrap(Library(name)("Regressor", monotone_constraints={"grade": 1}))
    by_grade = model.fit(table, y).predict(table[:4].assign(**X.iloc[0]))
    assert (np.diff(by_grade) >= 0).all() and by_grade[3] - by_grade[0] > 2
    assert 0.7 < AURCScorer(model, cv=2).curve(["grade"], table, y).scores[0] < 0.92


@EVERY_LIBRARY
def test_declared_categories_in_a_sparse_table_are_refused(name):
    declared = {
        "lightgbm": {"cat_feature": [0]},
        "xgboost": {"feature_types": list("cqqq")},
        "catboost": {"cat_features": [0]},
    }
    with pytest.raises(ValueError, match="'x0' as categories, which a sparse X cannot hold"):
        adapted(Library(name)("Regressor", **declared[name])).fit(sparse.csr_array(X > 0) * 1.0, S)


@EITHER_WAY
@pytest.mark.parametrize("n_classes", [0, 3])
def test_the_linear_booster_ranks_by_the_size_of_the_effect(wrap, n_classes):
    y = -3 * X.c + X.a
    model = Library("xgboost")("Classifier" if n_classes else "Regressor", booster="gblinear")
    y = pd.qcut(y, n_classes, labels=False) if n_classes else y
    assert rank_features(X.assign(c=X.c * 1000), y, wrap(model)).top(2) == ["c", "a"]


@EITHER_WAY
def test_what_catboost_ignores_is_left_out(wrap):
    model = wrap(Library("catboost")("Regressor", ignored_features=["a"]))
    assert SelectFewest(model, "f_test", cv=2).fit(X, S).get_feature_names_out()[0] == "b"
    assert AURCScorer(model, cv=2).curve("f_test", X, S).k.tolist() == [1, 2, 3]
    assert AURCScorer(model, cv=2).curve(["a", "b"], X, S).scores[0] <= 0  # it has to guess


def test_the_report_says_why_an_ignored_column_is_out():
    model = Library("catboost")("Regressor", ignored_features=[0], n_estimators=3)
    report = feature_report(X, S, model, ranker="f_test", cv=KFold(2))
    assert "ignored by the model" in report.columns.loc["a", "note"]
    assert "identifier" not in repr(report)


@pytest.mark.parametrize(
    "setting",
    [
        {"class_names": ["good", "bad"], "scale_pos_weight": 8},
        {"class_names": ["good", "bad"], "class_weights": [1, 8]},
        {"class_weights": {"good": 1, "bad": 8}},
        {"class_weights": [8, 1]},
        {"scale_pos_weight": 8},
    ],
    ids=str,
)
def test_catboosts_classes_are_as_the_user_meant(setting):
    library = Library("catboost")
    own = library.by_hand("Classifier", **setting).fit(X[["b"]], WORDS)
    model = adapted(library(random_state=0, **setting)).fit(X[["b"]], WORDS)
    assert model.classes_.tolist() == ["bad", "good"]
    expected = own.predict_proba(X[["b"]])[:, list(own.classes_).index("bad")]
    assert_allclose(model.predict_proba(X[["b"]])[:, 0], expected)


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("lightgbm", {"objective": "multiclass", "num_class": 3}),
        ("lightgbm", {"num_classes": 3}),
        ("xgboost", {"objective": "multi:softmax", "num_class": 3}),
        ("catboost", {"classes_count": 3, "loss_function": "MultiClass"}),
        ("catboost", {"class_names": [2, 0, 1], "class_weights": [1, 2, 1]}),
    ],
)
def test_the_number_of_classes_follows_a_fold_that_lacks_one(name, setting):
    y = np.where(X.index < 5, 0, 1 + (S > 0))
    assert AURCScorer(Library(name)(**setting), cv=KFold(2)).curve(["a", "b"], X, y).scores[1] > 0.8


@EVERY_LIBRARY
@EITHER_WAY
def test_timestamps_seconds_apart_stay_apart(name, wrap):
    seconds = np.arange(300) % 30
    table = pd.DataFrame({"at": pd.Timestamp("2026-03-01") + pd.to_timedelta(seconds, "s")})
    y = seconds // 5 % 2
    for times in (table, pd.DataFrame({"at": 1_772_000_000 + seconds})):
        assert wrap(Library(name)(n_estimators=30)).fit(times, y).score(times, y) == 1


@EVERY_LIBRARY
@EITHER_WAY
@pytest.mark.parametrize("how", [{"time": "day"}, {"cv": TimeSeriesSplit(2)}], ids=str)
def test_the_final_model_stops_early_on_the_latest_rows(name, wrap, how):
    fits, days = [], np.random.default_rng(0).permutation(300) if "time" in how else np.arange(300)
    table = X.assign(a=days + 0.5, day=days)
    selector = SelectFewest("ridge", "f_test", always_keep=["a"], **how)
    FilteredLearner(wrap(Library(name).spy(fits)), selector).fit(table, S)
    assert fits[-1][:2] == (set(range(240)), set(range(240, 300)))


def test_catboosts_own_share_for_validation_is_set_aside_by_us():
    fits = []
    model = Library("catboost").spy(fits).set_params(eval_fraction=0.1)
    adapted(model).fit(X.assign(a=np.arange(300) + 0.5), S, row_times=np.arange(300))
    assert fits[0][1] == set(range(270, 300))


ABORTING = """
import json, sys, warnings
import numpy as np, pandas as pd
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from libraries import Library
from support import linear_table
from skfrank import AURCScorer, rank_features, with_encoder

warnings.simplefilter("ignore")
X, y = linear_table()
X["word"] = np.where(X.a > 0, "u", "v")
for setting in json.loads(sys.argv[2]):
    model = Library(sys.argv[1])("Regressor", **setting)
    for call in (
        lambda: rank_features(X, y, model),
        lambda: AURCScorer(with_encoder(model), cv=2).curve(["word", "a"], X, y),
        lambda: AURCScorer(make_pipeline(PCA(1), model), cv=2).curve(["b", "a"], X, y),
    ):
        try:
            call()
        except Exception as error:
            print(error)
"""
CONSTRAINTS = [[1, 0], [0, 0, 0, 0, 1], {"word": -1}, [5, 0, 0, 0, 0], 1, "(1,x)", [1] * 9]
HOSTILE = {
    "lightgbm": [
        *({alias: each} for each in CONSTRAINTS for alias in ("monotone_constraints", "mc")),
        {"mc": [1, 0, 0, 0, 0], "cat_feature": [0]},
        {"mc": [1, 0, 0, 0, 0], "objective": "quantile"},
        {"mc": [1, 0, 0, 0, 0], "mc_method": "advanced", "linear_tree": True},
        {"fc": [1]},
        {"max_bin_by_feature": [1, 1, 1, 1, 1]},
        {"cegb_penalty_feature_lazy": [1, 1]},
        {"interaction_constraints": [[0, 9]]},
        {"fs": "splits.json"},
    ],
    "xgboost": [
        *({"monotone_constraints": each} for each in CONSTRAINTS),
        {"feature_weights": [0, 0, 0, 0, 0], "colsample_bynode": 0.5},
        {"feature_types": ["c"]},
        {"interaction_constraints": [[0, 9]]},
        {"booster": "gblinear"},
    ],
    "catboost": [
        *({"monotone_constraints": each} for each in CONSTRAINTS),
        {"ignored_features": [0, 1, 2, 3, 4]},
        {"cat_features": [9]},
        {"feature_weights": [0, 0, 0, 0, 0]},
    ],
}


@pytest.mark.slow
@EVERY_LIBRARY
def test_no_setting_ends_the_interpreter(name):
    Library(name)
    command = [sys.executable, "-c", ABORTING, name, json.dumps(HOSTILE[name])]
    run = subprocess.run(command, cwd=ROOT / "tests", capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-1000:]
    assert "names 'word', whose categories have no order" in run.stdout


@pytest.mark.parametrize("labels", [("bad", "good"), (3, 10), (3.0, 10.0), (False, True)], ids=str)
@pytest.mark.parametrize(
    ("name", "key"), [("lightgbm", "class_weight"), ("catboost", "class_weights")]
)
def test_a_class_weight_goes_to_its_label(name, key, labels):
    model = adapted(Library(name)(**{key: {labels[1]: 1, labels[0]: 30}}))
    assert (model.fit(X[["d"]], np.where(S > 0, *labels)).predict(X[["d"]]) == labels[0]).all()


def test_lightgbms_base_class_is_refused():
    with pytest.raises(ValueError, match="Use LGBMClassifier or LGBMRegressor"):
        rank_features(X, S, Library("lightgbm").kind("Model")(objective="regression"))


@EVERY_LIBRARY
def test_a_model_from_before_format_7_reads_dates_as_it_did(name):
    """Those got the seconds since 1970, and stored neither an origin nor the type of the target."""
    days = pd.to_datetime(np.arange(300), unit="D")  # so that the origin is 0
    model = adapted(Library(name)("Regressor")).fit(X.assign(day=days), S)
    state = model.__getstate__() | {"_format": 6}
    del state["_origins"], state["_is_survival"]
    (old := adapted(Library(name)("Regressor"))).__setstate__(state)
    assert old.score(X.assign(day=days), S) == model.score(X.assign(day=days), S)
