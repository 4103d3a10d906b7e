"""Input that could give a wrong answer without a word."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression

import skfrank
from skfrank import (
    AURCScorer,
    C45Classifier,
    DataWarning,
    FilteredLearner,
    NaiveBayesClassifier,
    NearestNeighborClassifier,
    SelectBestN,
    SelectByCurve,
    TableEncoder,
    info_gain,
    rank_features,
    selection_stability,
)
from skfrank._scores.registry import RANKERS
from skfrank._table import encode_table
from skfrank.datasets import load_glass2

CODES = np.arange(120) % 12
Y = CODES % 2
MODELS = [NaiveBayesClassifier, NearestNeighborClassifier, C45Classifier]
SCORES = [getattr(skfrank, name) for name in RANKERS if name in skfrank.__all__]


def test_arrows_dictionary_of_integers_is_a_category():
    pa = pytest.importorskip("pyarrow")
    table = pa.table({"code": pa.array(CODES).dictionary_encode()})
    for X in (table, table.to_pandas(types_mapper=pd.ArrowDtype)):
        assert NaiveBayesClassifier().fit(X, Y).score(X, Y) == 1
        assert FilteredLearner("nb", SelectBestN("soap", 1)).fit(X, Y).score(X, Y) == 1


@pytest.mark.parametrize("declared", [False, True])
def test_integer_categories_survive_polars_output(declared):
    pytest.importorskip("polars")
    X = pd.DataFrame({"code": CODES if declared else pd.Categorical(CODES)})
    selector = SelectBestN("soap", 1, categorical_features=["code"] if declared else "from_dtype")
    assert FilteredLearner("nb", selector.set_output(transform="polars")).fit(X, Y).score(X, Y) == 1


@pytest.mark.parametrize("kind", [*MODELS, TableEncoder])
def test_a_column_of_which_no_value_was_seen_is_named(kind):
    model = kind().fit(pd.DataFrame({"code": CODES.astype(str)}), Y)
    use = model.transform if kind is TableEncoder else model.predict
    with pytest.warns(DataWarning, match="None of the values in column 'code'"):
        use(pd.DataFrame({"code": ["x", "y", "z"]}))
    for new in (CODES, CODES[:1], CODES.astype(float), [CODES[0], "1"]):
        with pytest.raises(ValueError, match="'code' held '0' in fit, but now holds 0"):
            use(pd.DataFrame({"code": new}))


@pytest.mark.filterwarnings("error")
def test_a_new_value_or_two_are_no_news():
    model = NaiveBayesClassifier().fit(pd.DataFrame({"code": CODES.astype(str)}), Y)
    for new in (["x"], ["x", "y", "z", "1"], [None]):
        assert len(model.predict(pd.DataFrame({"code": new}))) == len(new)


def test_numbers_in_an_array_of_strings():
    X = np.array([[1.5, "a"], [2.5, "b"], [np.nan, "a"], [0.5, "b"]])
    with pytest.warns(DataWarning, match="'x0' has 'nan' among its numbers, read as missing"):
        np.testing.assert_array_equal(encode_table(X).values[0], [1.5, 2.5, np.nan, 0.5])


@pytest.mark.parametrize("fit", [*SCORES, *(kind().fit for kind in MODELS)])
def test_integers_that_float64_would_merge_are_refused(fit):
    X, y = pd.DataFrame({"stamp": 2**60 + np.arange(100)}), np.arange(100) // 50
    with pytest.raises(ValueError, match=r"'stamp'.*Subtract its smallest value"):
        fit(X, y)
    fit(X.assign(stamp=2**60 + 10**6 * np.arange(100)), y)


@pytest.mark.parametrize("score", SCORES)
def test_a_range_past_float64_scores_as_the_scaled_column(score):
    X, y = np.linspace(-1, 1, 100)[:, None], np.arange(100) // 50
    assert_allclose(score(X * 1.7e308, y), score(X, y), rtol=1e-6)


@pytest.mark.parametrize("engine", ["auto", "sklearn"])
def test_a_range_past_float64_is_judged_right_or_refused(engine):
    X, y = pd.DataFrame({"huge": np.linspace(-1, 1, 100) * 1.7e308}), np.arange(100) % 50 // 25
    for model in ("c45", "ridge"):
        scorer = AURCScorer(model, cv=2, engine=engine)
        assert scorer("soap", X, y) == scorer("soap", X / 1.7e308, y)
    for model in ("nb", "nn"):
        with pytest.raises(ValueError, match="'huge' spans more than float64"):
            AURCScorer(model, cv=4, engine=engine)("soap", X, y)


def odd_targets():
    bins = pd.qcut(load_glass2()[0].RI, 3)
    days = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(bins.cat.codes, "D"))
    return {
        "intervals": bins,
        "times": days,
        "dates": days.dt.date,
        "fractions": (bins.cat.codes + 0.5).astype("category"),
    }


@pytest.mark.parametrize("kind", odd_targets())
@pytest.mark.parametrize(
    "options",
    [
        {"cv": 5},
        {"scoring": "f1_macro"},
        {"cv": 3, "engine": "sklearn"},
        {"cv": 3, "estimator": "logistic"},
    ],
    ids=str,
)
def test_classes_that_scikit_learn_does_not_take(kind, options):
    X, targets = load_glass2()[0][["Al", "Ca"]], odd_targets()
    found, expected = (
        AURCScorer(**options).curve("soap", X, y)
        for y in (targets[kind], targets["intervals"].cat.codes)
    )
    assert_array_equal(found.scores, expected.scores)


@pytest.mark.parametrize("kind", odd_targets())
def test_such_classes_in_selectors_and_other_libraries_rankers(kind):
    X, y = load_glass2()[0][["Al", "Ca"]], odd_targets()[kind]
    assert rank_features(X, y, LogisticRegression()).top(1) == ["Ca"]
    assert SelectByCurve("nb", "soap").fit(X, y).get_support()[1]
    assert selection_stability(SelectBestN("soap", 1), X, y, cv=3).counts["Ca"] == 3


@pytest.mark.parametrize("fit", [info_gain, NaiveBayesClassifier().fit])
def test_masked_labels_are_missing(fit):
    with pytest.raises(ValueError, match=r"1 missing label.*position 2"):
        fit([[1], [2], [3]], np.ma.array([0, 1, 1], mask=[0, 0, 1]))
    fit([[1], [2], [3]], np.ma.array([0, 1, 1]))


@pytest.mark.parametrize("fit", [info_gain, SelectBestN().fit, NaiveBayesClassifier().fit])
def test_a_dict_or_a_record_array_is_sent_to_pandas(fit):
    columns = {"a": [1, 2], "b": [3, 4]}
    for X in (columns, pd.DataFrame(columns).to_records()):
        with pytest.raises(ValueError, match="DataFrame"):
            fit(X, [0, 1])


def test_integer_labels_are_named_as_text():
    X = pd.DataFrame({10: CODES // 6, 20: Y})
    ranking = rank_features(X, Y, "info_gain")
    assert ranking.names == ["20", "10"]
    assert list(ranking.select(X, n_features=1)) == [20]
