"""C4.5 against Weka's J48 and Table 1 of Ruiz et al. Table 3 is among the studies' tests."""

import numpy as np
import pytest
from support import WEKA_DATA, encode_target, predict_held_out, reference, shared_table, table_1

from skfrank import AURCScorer, C45Classifier
from skfrank._table import encode_table
from skfrank.datasets import load_glass2

RANKERS = ["chi_squared", "info_gain", "relieff", "soap"]
LARGE = {"anneal", "credit-g", "diabetes", "kr-vs-kp", "segment", "vehicle", "vowel"}

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning")


def marked(names):
    return [pytest.param(name, marks=[pytest.mark.slow] * (name in LARGE)) for name in names]


def weka_cases(name):
    """The table, the target, the held-out rows and Weka's labels for them."""
    X, y = shared_table(name)
    table, target = encode_table(X), encode_target(y, len(y))
    cases = [case for case in reference("weka")[name]["held_out"] if case["classifier"] == "c45"]
    assert len(cases) == 3
    for case in cases:
        rows, labels = np.arange(0, len(y), case["stride"]), target.declared[case["predicted"]]
        yield table.take_columns(np.array(case["columns"])), target, rows, labels.tolist()


@pytest.mark.parametrize("name", marked(WEKA_DATA))
def test_the_classifier_predicts_as_weka(name):
    for table, target, rows, labels in weka_cases(name):
        # Equal rows leave equal training sets, so one fit serves them all.
        keys = [(table.values[:, row].tobytes(), target.codes[row]) for row in rows]
        model, found = C45Classifier(), {}
        for key, row in dict(zip(keys, rows, strict=True)).items():
            rest = np.delete(np.arange(table.n_rows), row)
            model._fit_table(table.take_rows(rest), target.take_rows(rest))
            found[key] = model._predict_table(table.take_rows(np.array([row])), False).codes[0, 0]
        codes = [found[key] for key in keys]
        assert target.classes[codes].tolist() == labels


@pytest.mark.parametrize("name", WEKA_DATA)
def test_the_shortcut_predicts_as_weka(name):
    for table, target, rows, labels in weka_cases(name):
        prefixes = np.arange(1, table.n_columns + 1)
        found = predict_held_out(C45Classifier(), table, target, rows, prefixes, False, None)
        assert target.classes[found.codes[-1]].tolist() == labels


@pytest.mark.parametrize("ranker", RANKERS)
def test_table_1(ranker):
    printed = table_1()[ranker]
    expected = list(printed["c45"])
    if ranker == "relieff":
        expected[-1] = 76.1  # Weka 3.6.14's; the paper prints 75.5
    curve = AURCScorer(C45Classifier()).curve(printed["order"], *load_glass2())
    np.testing.assert_allclose(100 * curve.scores, expected, rtol=0, atol=0.11)
