"""The stock metrics' formulas, against scikit-learn's scorers."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from support import awkward_table, awkward_tables

from skfrank import AURCScorer
from skfrank._curves.metrics import Metric, errors
from skfrank._curves.shortcuts import engine
from skfrank._table import encode_dataset
from skfrank.datasets import load_glass2

AVERAGED = [
    f"{name}_{average}"
    for name in ("f1", "precision", "recall", "jaccard")
    for average in ("macro", "micro", "weighted")
]
OF_LABELS = ["accuracy", "balanced_accuracy", "matthews_corrcoef", *AVERAGED]
OF_SHARES = [
    "neg_log_loss",
    "roc_auc_ovr",
    "roc_auc_ovo",
    "roc_auc_ovr_weighted",
    "roc_auc_ovo_weighted",
]
OF_TWO = ["f1", "precision", "recall", "jaccard", "roc_auc", "average_precision", "neg_brier_score"]
OF_NUMBERS = [
    "r2",
    "neg_mean_squared_error",
    "neg_root_mean_squared_error",
    "neg_mean_absolute_error",
    "neg_mean_absolute_percentage_error",
]
few = settings(max_examples=max(3, settings.default.max_examples // 8))
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")


def assert_formula_is_scorer(scoring, y, rng):
    """On predictions full of ties and certainties, and on resamples of them."""
    data = encode_dataset(np.zeros((len(y), 1)), y)
    metric, truth = Metric(scoring, data), data.target.as_numbers
    method = metric.formula.methods[0]
    if data.is_numeric:
        outputs = y + rng.integers(-2, 3, (3, len(y)))
    else:
        votes = rng.integers(0, 3, (3, len(y), len(metric.classes))) + 0.0
        votes[votes.sum(axis=2) == 0] = 1
        outputs = (
            votes.argmax(axis=2)
            if method == "predict"
            else votes / votes.sum(axis=2, keepdims=True)
        )
    draws = [np.append(np.arange(len(y)), rng.integers(0, len(y), extra)) for extra in (0, 9)]
    counts = np.column_stack([np.bincount(rows) for rows in draws]).astype(float)
    found = metric.sign * metric.formula.total(
        metric.formula.condense(outputs, truth), truth, counts
    )
    said = metric.classes[outputs] if method == "predict" and not data.is_numeric else outputs
    expected = [
        [metric.score({method: each[rows]}, metric.classes, data, rows) for rows in draws]
        for each in said
    ]
    assert_allclose(found, expected, rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize("scoring", OF_LABELS + OF_SHARES)
@few
@given(seed=st.integers(0, 2**31), n_classes=st.integers(2, 4))
def test_formulas_for_any_classes(scoring, seed, n_classes):
    rng = np.random.default_rng(seed)
    y = np.append(np.arange(n_classes), rng.integers(0, 2, 9))
    assert_formula_is_scorer(scoring, np.array(list("dbca"))[y], rng)


@pytest.mark.parametrize("scoring", OF_TWO)
@few
@given(
    seed=st.integers(0, 2**31),
    labels=st.sampled_from([(0, 1), (1, 2), (-1, 1), ("yes", "no"), (True, False)]),
)
def test_formulas_for_two_classes(scoring, seed, labels):
    rng = np.random.default_rng(seed)
    assert_formula_is_scorer(scoring, np.array(labels)[[0, 1, *rng.integers(0, 2, 9)]], rng)


@pytest.mark.parametrize("scoring", OF_NUMBERS)
@few
@given(seed=st.integers(0, 2**31), offset=st.sampled_from([0, 1.7e9]))
def test_formulas_for_numbers(scoring, seed, offset):
    rng = np.random.default_rng(seed)
    assert_formula_is_scorer(scoring, offset + np.append([0, 0.5], rng.integers(0, 5, 9)), rng)


def outcome(model, X, y, **options):
    try:
        curve = AURCScorer(model, **options).curve("f_test", X, y)
    except ValueError:  # as where a fold lacks a class that the metric needs
        return np.zeros(1)
    return np.array([curve.scores, curve.std_errors])


def assert_engines_agree(model, X, y, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(errors, "N_RESAMPLES", 3)  # the general engine calls the scorer for each
        fast, general = (
            outcome(model, X, y, engine=engine, **options) for engine in ("auto", "sklearn")
        )
    assert_allclose(fast, general, rtol=1e-9, atol=1e-12)
    assert fast.shape == general.shape


@settings(max_examples=2 * settings.default.max_examples)
@given(
    table=awkward_tables(8, 24, 3),
    scoring=st.sampled_from(OF_LABELS[:6] + OF_SHARES + OF_TWO),
    model=st.sampled_from(["nb", "nn", "ridge"]),
    cv=st.sampled_from([None, 2, KFold(3, shuffle=True)]),
    rerank=st.booleans(),
)
def test_curves_are_equal_with_rare_classes(table, scoring, model, cv, rerank):
    assert_engines_agree(
        model, *table, scoring=scoring, cv=cv, rerank=rerank, prefixes=[table[0].shape[1]]
    )


@pytest.mark.parametrize(
    "scoring",
    [*OF_NUMBERS, "neg_median_absolute_error", "explained_variance", "neg_mean_squared_log_error"],
)
@pytest.mark.parametrize("cv", [None, 3])
def test_numeric_curves_are_equal(scoring, cv):
    X, _ = load_glass2()
    assert_engines_agree(Ridge(), X.iloc[:18, 1:3], X.Ca[:18], scoring=scoring, cv=cv)


@pytest.mark.parametrize("scoring", ["f1_macro", "neg_log_loss", "roc_auc"])
def test_a_refitted_model_is_pooled_by_the_formula_too(scoring, monkeypatch):
    X, y = load_glass2()
    assert_engines_agree(LogisticRegression(), X[["Al"]][:20], y[:20], scoring=scoring)
    monkeypatch.delattr(Metric, "score")
    assert outcome(LogisticRegression(), X[["Al"]][:20], y[:20], scoring=scoring).shape == (2, 1)


@pytest.mark.parametrize("scoring", OF_LABELS[:4] + OF_SHARES[:2] + OF_TWO)
@pytest.mark.parametrize("cv", [None, 3])
def test_the_scorer_is_not_called_for_each_prefix(scoring, cv, monkeypatch):
    monkeypatch.delattr(Metric, "score")
    assert len(AURCScorer("nb", cv=cv, scoring=scoring).curve("soap", *load_glass2()).k) == 9


@pytest.mark.parametrize(
    "scoring",
    [
        metrics.make_scorer(metrics.f1_score, average="macro", labels=["float"], pos_label=None),
        metrics.make_scorer(metrics.balanced_accuracy_score, adjusted=True),
        metrics.make_scorer(metrics.accuracy_score, normalize=False),
        metrics.make_scorer(metrics.accuracy_score, greater_is_better=False),
        metrics.make_scorer(metrics.roc_auc_score, response_method="predict_proba", max_fpr=0.5),
        metrics.make_scorer(
            metrics.average_precision_score, response_method="predict_proba", pos_label="float"
        ),
    ],
    ids=repr,
)
@pytest.mark.parametrize("cv", [None, 3])
def test_a_stock_metric_with_other_options(scoring, cv):
    X, y = load_glass2()
    assert outcome("nb", X[["Al"]][:24], y[:24], scoring=scoring, cv=cv).shape == (2, 1)
    assert_engines_agree("nb", X[["Al"]][:24], y[:24], scoring=scoring, cv=cv)


@pytest.mark.parametrize("scoring", ["neg_log_loss", "roc_auc_ovr"])
def test_probabilities_a_few_rows_at_a_time(scoring, monkeypatch):
    X, y = awkward_table(3, 60, 4, 3, 0.1)
    expected = outcome("nb", X, y, scoring=scoring)
    monkeypatch.setattr(engine, "_PASS_CELLS", 100)
    monkeypatch.setattr(errors, "_CHUNK_CELLS", 100)
    assert_allclose(outcome("nb", X, y, scoring=scoring), expected.reshape(2, 4), rtol=1e-12)
