"""The model "blend": its parts against slow references, and what it predicts."""

import pickle

import numpy as np
import pandas as pd
import pytest
from draws import SEEDS
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import slow_blend
from scipy import sparse
from sklearn import linear_model
from sklearn.metrics import log_loss, r2_score
from sklearn.model_selection import KFold, LeaveOneOut, TimeSeriesSplit
from sklearn.utils import estimator_checks
from support import awkward_tables, linear_table, mixed_frame

from skfrank import AURCScorer, FilteredLearner, SelectBestN
from skfrank._curves import blend_judge
from skfrank._curves.judge import Judge
from skfrank._curves.metrics.default import roc_auc_ovr
from skfrank._curves.setup import CurveSetup
from skfrank._models.blend import encoding, estimator, linear
from skfrank._models.blend.estimator import BlendClassifier, BlendRegressor
from skfrank._scores.request import WHOLE_RANKING
from skfrank._table import encode_dataset, encode_table
from skfrank._table.bulk import find_bulk

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning", "error::RuntimeWarning")
X, S = linear_table(600)
KINDS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "heavy": lambda rng, n: rng.standard_cauchy(n),
    "few": lambda rng, n: rng.integers(0, 5, n).astype(float),
    "mostly zero": lambda rng, n: rng.lognormal(0, 3, n) * (rng.random(n) < 0.2),
    "constant": lambda rng, n: np.ones(n),
}


def wild_column(kind, n_rows, coded, missing, seed):
    rng = np.random.default_rng(seed)
    values = KINDS[kind](rng, n_rows)
    codes = rng.choice(rng.choice([-999, -998, 999, 1e5], rng.integers(1, 4)), n_rows)
    values = np.where(rng.random(n_rows) < coded, codes, values)
    return np.where(rng.random(n_rows) < missing, np.nan, values)


COLUMNS = st.builds(
    wild_column,
    st.sampled_from(list(KINDS)),
    st.integers(4, 300),
    st.sampled_from([0, 0.02, 0.2, 0.7]),
    st.sampled_from([0, 0, 0.2, 1]),
    SEEDS,
)


@given(COLUMNS)
def test_the_bulk_matches_the_reference(values):
    assert_allclose(find_bulk(np.sort(values)[None])[:, 0], slow_blend.bulk(values))


@given(COLUMNS)
def test_a_numbers_bins_and_inputs_match_the_reference(values):
    train, n_rows = values[::2], len(values[::2])
    table = encode_table(train[:, None])
    learnt, own = encoding.learn_encoding(table, np.arange(n_rows)[None] * 1.0, np.ones(n_rows))
    new = learnt.encode(encode_table(values[:, None]))
    assert_array_equal(new.bins[0], slow_blend.bins(train, values))
    inputs = new.inputs * learnt.scales[:, None] + learnt.centres[:, None]
    assert_allclose(inputs, np.reshape(slow_blend.inputs(train, values), inputs.shape), atol=1e-9)
    assert_array_equal(own.bins, new.bins[:, ::2])
    assert_allclose(own.inputs, new.inputs[:, ::2], atol=1e-9)


@pytest.mark.parametrize("shape", [(60, 5), (20, 50), (20, 700)], ids=str)
@pytest.mark.parametrize("n_classes", [0, 2, 4])
def test_the_linear_part_on_a_subset_of_its_inputs(shape, n_classes):
    rng = np.random.default_rng(0)
    inputs, weights = rng.normal(size=shape), rng.uniform(0.5, 1.5, shape[0])
    inputs -= np.average(inputs, 0, weights)
    y = inputs[:, 0] + rng.normal(size=shape[0])
    classes = y.argsort().argsort() * n_classes // shape[0]
    targets = np.eye(n_classes)[:, classes] if n_classes else y[None]
    ridge = linear.Ridge(inputs.T.copy(), targets, weights)
    for which in (np.arange(3), np.arange(shape[1] - 1)):
        slopes, intercepts = ridge.fit(which)
        new = rng.normal(size=(9, len(which)))
        found = new @ slopes.T + intercepts
        if n_classes:
            expected = slow_blend.probabilities(
                inputs[:, which], classes, weights, new, linear.PENALTY
            )
            found = np.exp(found - np.logaddexp.reduce(found, axis=1, keepdims=True))
        else:
            peer = linear_model.Ridge(linear.PENALTY).fit(inputs[:, which], y, weights)
            expected = peer.predict(new)[:, None]
        assert_allclose(found, expected, atol=1e-7)


def judges(table, y, scoring, cv, **about):
    data = encode_dataset(table, y, keep_rows=True, **about)
    setup = CurveSetup.of(data, WHOLE_RANKING, cv=cv, scoring=scoring, seed=0)
    return blend_judge.make_judge("blend", setup), Judge("blend", setup)


@pytest.mark.parametrize(
    ("n_classes", "scoring", "cv", "is_weighted"),
    [
        (0, "r2", KFold(3), True),
        (0, "neg_median_absolute_error", TimeSeriesSplit(3), False),
        (0, "r2", LeaveOneOut(), False),
        (2, "roc_auc", 3, False),
        (2, "accuracy", 3, True),
        (3, roc_auc_ovr, 3, True),
        (3, "neg_log_loss", 3, False),
    ],
)
def test_its_judge_equals_refitting(n_classes, scoring, cv, is_weighted, monkeypatch):
    """But for the trees' share, which the two choose on other folds."""
    for module in (blend_judge, estimator):
        monkeypatch.setattr(module, "best_share", lambda *_: 0.75)
    monkeypatch.setattr(estimator, "ENOUGH_TESTS", 1)
    monkeypatch.setattr(blend_judge, "MOST_KEPT", 8)
    n_rows = 24 if isinstance(cv, LeaveOneOut) else 90
    table = mixed_frame(n_rows)[0].assign(many=[f"v{row * 7 % 60}" for row in range(n_rows)])
    y = table.float32.fillna(2) + S[:n_rows].to_numpy()
    y = pd.qcut(y, n_classes, labels=list("cab")[:n_classes]) if n_classes else y
    weights = np.arange(n_rows) % 4 / 2 if is_weighted else None
    quick, slow = judges(table, y, scoring, cv, sample_weight=weights)
    assert isinstance(quick, blend_judge.BlendJudge)
    orders, k = [np.arange(7)], np.array([1, 2, 4, 7])
    assert_allclose(quick.curve(orders, k).scores, slow.curve(orders, k).scores, rtol=1e-7)


def test_a_sample_of_many_rows_keeps_the_odds_of_a_rare_class(monkeypatch):
    table, s = linear_table(6000)
    whole = judges(table, s > 4.5, "neg_brier_score", 3)[0].all_columns.score
    monkeypatch.setattr(blend_judge, "MOST_TRAINED", 1000)
    sampled = judges(table, s > 4.5, "neg_brier_score", 3)[0].all_columns.score
    assert sampled != whole and sampled == pytest.approx(whole, rel=0.2)


def test_the_share_goes_to_the_part_that_suits_the_target():
    line, product = (BlendRegressor(random_state=0).fit(X, y) for y in (S, X.a * X.b))
    assert (line.tree_share_, product.tree_share_) == (0, 1)
    new, s = linear_table(600, seed=1)
    assert line.score(new, s) > 0.94 and product.score(new, new.a * new.b) > 0.7


@pytest.mark.parametrize("edges", [[0], [4], [-2, -0.5, 0.5, 2]], ids=["even", "rare", "ordered"])
def test_its_probabilities_are_nearly_as_good_as_the_right_models(edges):
    new, s = linear_table(3000, seed=1)
    y, y_new = (np.digitize(each + table.c, edges) for each, table in ((S, X), (s, new)))
    seen, asked = X[["a", "b", "d"]], new[["a", "b", "d"]]
    ours, peer = (
        log_loss(y_new, model.fit(seen, y).predict_proba(asked))
        for model in (BlendClassifier(random_state=0), linear_model.LogisticRegression())
    )
    assert ours < 1.15 * peer


def test_a_wild_cell_spoils_no_other_rows_prediction():
    table = X.assign(a=X.a.mask(X.index == 5, 99999))
    new, s = linear_table(600, seed=1)
    model = BlendRegressor(random_state=0).fit(table, S)
    assert model.score(new, s) > 0.93
    assert np.abs(model.predict(new.assign(a=1e9, b=-1e9))).max() < 3 * S.abs().max()


def test_a_heavy_tail_that_carries_the_target_is_not_clipped_away():
    table = X.assign(a=np.exp(2 * X.a))
    y = table.a + X.b
    assert r2_score(y, BlendRegressor(random_state=0).fit(table, y).predict(table)) > 0.99


def test_weights_decide_whatever_their_unit():
    y, weights = np.where(X.index < 300, X.a, X.b), np.repeat([1e-3, 1], 300)
    small, large = (
        BlendRegressor(random_state=0).fit(X, y, sample_weight=weights * unit).predict(X)
        for unit in (1, 2.0**30)
    )
    assert r2_score(X.b, small) > 0.98
    assert_allclose(small, large)


@given(awkward_tables(4, 40))
def test_awkward_tables_get_probabilities(table):
    model = BlendClassifier(random_state=0).fit(*table)
    shares = model.predict_proba(table[0])
    assert shares.min() >= 0 and shares.shape[1] == len(model.classes_)
    assert_allclose(shares.sum(axis=1), 1)


def test_by_name_on_a_raw_table_and_after_pickling(as_frame):
    table, y = mixed_frame(120)
    model = FilteredLearner("blend", SelectBestN("f_test", 4)).fit(as_frame(table), y.to_numpy())
    stored = pickle.dumps(model)
    assert b"skfrank._" not in stored and model.score(as_frame(table), y.to_numpy()) > 0.9
    assert_array_equal(pickle.loads(stored).predict_proba(table), model.predict_proba(table))
    assert set(model.predict(table.assign(text="never seen", float32=np.nan))) <= {"no", "yes"}


def test_as_the_model_of_a_curve_and_on_a_sparse_table():
    scorer = AURCScorer("blend", cv=2, prefixes=[2])
    assert scorer([0, 1], sparse.csr_array(X), S) == scorer([0, 1], X, S) > 0.9


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_units_do_not_matter(unit):
    plain, scaled = (BlendRegressor(random_state=0).fit(X * u, S * u) for u in (1, unit))
    assert_allclose(scaled.predict(X * unit) / unit, plain.predict(X), atol=1e-8)


@pytest.mark.slow
@pytest.mark.filterwarnings("default::RuntimeWarning")
@estimator_checks.parametrize_with_checks(
    [BlendClassifier(), BlendRegressor()],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": "a tree's rows are drawn whole"
        for kind in ("dense", "sparse")
    },
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)
