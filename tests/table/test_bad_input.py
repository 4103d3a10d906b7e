"""Every way in refuses a bad table, and names the cause."""

import numpy as np
import pandas as pd
import pytest

import skfrank
from skfrank._scores.registry import RANKERS

X = pd.DataFrame({"a": np.arange(20.0), "b": np.arange(20) % 3})
Y = [0, 1] * 10

RANKING = {
    **{name: getattr(skfrank, name) for name in RANKERS if name in skfrank.__all__},
    "selector": skfrank.SOAPSelector(1).fit,
    "curve": lambda X, y: skfrank.AURCScorer().curve("soap", X, y),
    "study": lambda X, y: skfrank.compare_rankings((X, y)),
    "stability": lambda X, y: skfrank.selection_stability(skfrank.SOAPSelector(1), X, y),
}
FITTING = {
    "c45": skfrank.C45Classifier().fit,
    "nb": skfrank.NaiveBayesClassifier().fit,
    "nn": skfrank.NearestNeighborClassifier().fit,
}
BAD = [
    (X, [0, 1, np.nan, np.nan] + [0] * 16, "2 missing labels.*position 2"),
    (X, ["a", "b", np.nan] + ["a"] * 17, "1 missing label.*position 2"),
    (X, ["a", None] + ["b"] * 18, "1 missing label.*position 1"),
    (X, pd.array([pd.NA, *Y[1:]], "Int64"), "1 missing label.*position 0"),
    (X, ["a", 1] * 10, "mixes kinds"),
    (X, Y[1:], "different lengths, 20 rows and 19"),
    (X, None, "y is None"),
    (X[:0], [], "no rows"),
    (X[[]], Y, "no columns"),
    (X.a, Y, "2D"),
    (X.assign(b=np.inf), Y, "'b' holds infinity"),
    (X.assign(b=1j), Y, "Complex.*'b'"),
    (X.set_axis(["a", "a"], axis=1), Y, "repeated column names: 'a'"),
    ([[1, 2], [3]], [0, 1], "differ in length"),
]


@pytest.mark.parametrize("entry", RANKING | FITTING)
def test_bad_tables(entry):
    for table, y, message in BAD:
        with pytest.raises(ValueError, match=message):
            (RANKING | FITTING)[entry](table, y)


@pytest.mark.parametrize("entry", RANKING)
def test_one_class_cannot_be_ranked(entry):
    with pytest.raises(ValueError, match="only one class, 'a'"):
        RANKING[entry](X, ["a"] * 20)


@pytest.mark.parametrize("entry", FITTING)
def test_a_classifier_refuses_fractions(entry):
    with pytest.raises(ValueError, match="looks continuous"):
        FITTING[entry](X, np.arange(20) + 0.5)


@pytest.mark.parametrize("entry", FITTING)
def test_one_class_is_predicted(entry):
    assert FITTING[entry](X, ["a"] * 20).predict(X[:2]).tolist() == ["a", "a"]
