"""Other libraries' models on raw tables."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_array_equal
from sklearn import ensemble, tree
from sklearn.base import clone, is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

from skfrank import C45Classifier, with_encoder

BOOSTING = ensemble.HistGradientBoostingClassifier(max_iter=10, learning_rate=0.5)
ONEHOT = [
    LogisticRegression(),
    Ridge(),
    KNeighborsClassifier(),
    ensemble.BaggingClassifier(LogisticRegression(), 3, random_state=0),
]
ORDINAL = [
    BOOSTING,
    C45Classifier(),
    tree.DecisionTreeClassifier(random_state=0),
    tree.DecisionTreeRegressor(monotonic_cst=[0] * 6, random_state=0),
    tree.ExtraTreeRegressor(random_state=0),
    ensemble.HistGradientBoostingRegressor(max_iter=10, learning_rate=0.5, max_bins=8),
    ensemble.RandomForestClassifier(10, random_state=0),
    ensemble.RandomForestRegressor(5, criterion="absolute_error", random_state=0),
    ensemble.ExtraTreesRegressor(10, random_state=0),
    ensemble.GradientBoostingClassifier(n_estimators=10),
    ensemble.AdaBoostClassifier(n_estimators=10),
    ensemble.AdaBoostRegressor(n_estimators=5, random_state=0),
    ensemble.BaggingClassifier(n_estimators=5, random_state=0),
    GridSearchCV(BOOSTING, {"max_depth": [2]}, cv=2),
    TransformedTargetRegressor(ensemble.GradientBoostingRegressor(n_estimators=30)),
]


def raw_table(n_rows=600):
    """The class follows "sky". The last rows bring values and gaps that the others lack."""
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % 2
    X = pd.DataFrame(
        {
            "sky": np.array(["fog", "rain", "snow", "sun"])[y + 2 * rng.integers(0, 2, n_rows)],
            "shop": [f"s{code}" for code in rng.integers(0, 2000, n_rows)],
            "when": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 99, n_rows), "s"),
            "size": rng.normal(size=n_rows) * 1e60,
            "empty": np.nan,
            "full": rng.normal(size=n_rows),
        }
    )
    X.loc[::7, ["shop", "when", "size"]] = None
    X.loc[n_rows - 2 :, ["sky", "full"]] = [["hail", np.nan], [None, 1.0]]
    return X, y


@pytest.mark.parametrize("estimator", ONEHOT + ORDINAL, ids=lambda each: type(each).__name__)
def test_a_model_learns_from_a_raw_table(estimator):
    X, y = raw_table()
    before = pickle.dumps(estimator)
    model = with_encoder(estimator).fit(X[:500], y[:500])
    assert model.score(X[500:], y[500:]) > (0.85 if is_classifier(model) else 0.6)
    assert list(model.named_steps) == ["encoder", "model"]
    assert model["encoder"].categories == ("onehot" if estimator in ONEHOT else "ordinal")
    assert pickle.dumps(estimator) == before


def test_gaps_are_kept_only_for_trees_that_take_them():
    assert with_encoder(BOOSTING)["encoder"].keep_gaps
    assert with_encoder(ensemble.RandomForestRegressor())["encoder"].keep_gaps
    assert not with_encoder(ensemble.GradientBoostingRegressor())["encoder"].keep_gaps


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
@pytest.mark.parametrize("form", ["pandas", "polars", "array"])
def test_boosting_is_told_the_categories_of_any_subset(form, output):
    polars = pytest.importorskip("polars")
    X, y = raw_table()
    X["blank"] = pd.Categorical([None] * len(y), ["unused"])
    convert = {"pandas": pd.DataFrame, "polars": polars.from_pandas, "array": pd.DataFrame.to_numpy}
    model = pickle.loads(pickle.dumps(clone(with_encoder(BOOSTING))))
    for names in (["full", "sky"], ["shop", "empty", "sky", "when"], ["sky", "blank"]):
        part = convert[form](X[names])
        with sklearn.config_context(transform_output=output):
            model.fit(part[:500], y[:500])
            assert pickle.loads(pickle.dumps(model)).score(part[500:], y[500:]) > 0.95
        found = [
            name for name, flag in zip(names, model["model"].is_categorical_, strict=True) if flag
        ]
        assert set(found) - {"blank", "empty"} == {"sky", "shop"} & set(names)


def test_categories_that_boosting_was_given_go_to_the_encoder():
    X = pd.DataFrame({"code": np.arange(600) % 6 * 1000, "sky": ["sun", "fog", "fog"] * 200})
    estimator = clone(BOOSTING).set_params(categorical_features=["code"])
    model = with_encoder(estimator).fit(X, X["code"] % 2000 == 0)
    assert model["model"].is_categorical_.tolist() == [True, True]
    assert estimator.categorical_features == ["code"]


def test_a_forest_is_unchanged_on_plain_numbers():
    X = np.random.default_rng(0).normal(size=(100, 4))
    forest, y = ensemble.RandomForestRegressor(5, random_state=0), X[:, 0] * X[:, 1]
    assert_array_equal(with_encoder(forest).fit(X, y).predict(-X), forest.fit(X, y).predict(-X))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (Ridge, r"the class Ridge.*with_encoder\(Ridge\(\)\)"),
        (None, "got None"),
        (len, "got <built"),
    ],
)
def test_what_is_no_estimator_is_refused(given, message):
    with pytest.raises(TypeError, match=message):
        with_encoder(given)


@pytest.mark.slow
def test_a_linear_model_imports_no_ensemble():
    code = (
        "import sys, skfrank, sklearn.linear_model as linear; skfrank.with_encoder(linear.Ridge());"
        "sys.exit('sklearn.ensemble' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
