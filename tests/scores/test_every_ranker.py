"""What holds for each ranker in the registry."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from draws import SEEDS, repeats, with_numbers
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal
from reference import slow
from scipy import sparse
from sklearn.datasets import load_diabetes
from sklearn.feature_selection import SelectKBest
from support import awkward_tables, mixed_frame

import skfrank
from skfrank import DataWarning, SelectBestN, rank_features
from skfrank._scores.registry import RANKERS
from skfrank._scores.run import score_dataset
from skfrank._table import encode_dataset
from skfrank.datasets import load_glass2

SCORED = [name for name in RANKERS if name in skfrank.__all__]
BINNING = [name for name in SCORED if RANKERS[name].numeric_target == "binned"]
WEIGHTED = [name for name in SCORED if RANKERS[name].weights]
quiet = pytest.mark.filterwarnings("ignore::skfrank.DataWarning", "error::RuntimeWarning")


def weighing(rule):
    return [name for name, method in RANKERS.items() if method.weights == rule]


def function_of(name):
    """The lasso and the elastic net are only names."""
    if name in SCORED:
        return getattr(skfrank, name)

    def score(X, y, **about):
        ranking = rank_features(X, y, name, **about)
        return np.asarray(ranking.scores)[np.argsort(ranking.order)]

    return score


def type_of(y):
    return "numeric" if y.dtype == float else "classes"


def either_target(**sizes):
    return awkward_tables(**sizes) | with_numbers(awkward_tables(**sizes))


@pytest.fixture(params=SCORED)
def name(request):
    return request.param


@pytest.fixture
def score(name):
    return getattr(skfrank, name)


def useful_and_noise(n_rows=60):
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % 2
    return pd.DataFrame(
        {"useful": 4 * y + rng.normal(size=n_rows), "noise": rng.normal(size=n_rows)}
    ), y


def test_one_float_for_each_column_and_the_same_from_polars(score):
    polars = pytest.importorskip("polars")
    X, y = mixed_frame()
    before = X.copy(deep=True)
    scores = score(X, y)
    assert (
        scores.dtype == np.float64 and scores.shape == (X.shape[1],) and np.isfinite(scores).all()
    )
    assert_array_equal(score(polars.from_pandas(X), polars.from_pandas(y)), scores)
    pd.testing.assert_frame_equal(X, before)


def test_works_in_select_k_best(score):
    X, y = useful_and_noise()
    assert SelectKBest(score, k=1).fit(X, y).get_feature_names_out().tolist() == ["useful"]


def test_an_offset_changes_nothing(score):
    X, y = np.array([[-4, -3, -2, -1, 1, 2, 3, 4]]).T, list("AAAABBBB")
    assert_allclose(score(X + 100, y), score(X, y))


def test_a_huge_offset_keeps_the_ranking(name):
    X, y = useful_and_noise()
    shifted = X.assign(useful=X.useful + 1.7e9)
    assert rank_features(shifted, y, name).names == rank_features(X, y, name).names == list(X)


def test_integers_and_floats_are_alike(score):
    X, y = useful_and_noise()
    assert_array_equal(score(X.round().astype(int), y), score(X.round(), y))


def test_nineteen_classes(name):
    y = np.repeat(np.arange(19), 12)
    X = np.column_stack([np.random.default_rng(0).normal(size=len(y)), y])
    assert rank_features(X, y, name, target_type="classes").order.tolist() == [1, 0]


def test_renaming_unequal_classes_changes_nothing(score):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 12, (60, 6)), np.repeat([0, 1, 2], [10, 20, 30])
    assert_allclose(score(X, 2 - y), score(X, y), atol=1e-12)


def test_of_equal_columns_the_first_are_kept(name):
    X, y = useful_and_noise()
    selector = SelectBestN(name, 3).fit(np.tile(X[["useful"]], 40), y)
    assert selector.get_support(indices=True).tolist() == [0, 1, 2]


@pytest.mark.parametrize("ranker", SCORED)
@settings(max_examples=15)
@given(table=awkward_tables())
def test_row_order_and_threads_change_nothing(ranker, table):
    X, y = table
    rows = np.random.default_rng(0).permutation(len(y))
    shuffled = rank_features(X.iloc[rows], y.iloc[rows], ranker, n_jobs=2)
    assert_array_equal(shuffled.order, rank_features(X, y, ranker).order)


def test_rows_pair_by_position_unless_the_index_says_otherwise(score):
    X, y = useful_and_noise()
    assert_array_equal(score(X.set_axis(X.index + 7), pd.Series(y)), score(X.to_numpy(), y))
    with pytest.raises(ValueError, match=r"same index in different orders.*y\.loc\[X\.index\]"):
        score(X.set_axis(X.index[::-1]), pd.Series(y))


@pytest.mark.parametrize("gap", [np.nan, None])
def test_an_empty_column_scores_0_and_is_named(score, gap):
    X, y = useful_and_noise()
    with pytest.warns(DataWarning, match="'empty'"):
        assert score(X.assign(empty=gap), y)[2] == 0


def test_a_constant_column_scores_exactly_0(score):
    X = np.column_stack([np.arange(1000), np.full(1000, 0.1)])
    assert score(X, np.arange(1000) < 5)[1] == 0


def test_odd_columns_are_named(score):
    X, y = useful_and_noise()
    with pytest.warns(DataWarning, match="'who'.*identifier"):
        score(X.assign(who=[f"p{row}" for row in range(60)]), y)
    mixed = score(X.assign(size=[1, 2, "big"] * 20), y)
    assert_array_equal(mixed, score(X.assign(size=["1", "2", "big"] * 20), y))


@pytest.mark.parametrize("ranker", RANKERS)
def test_small_sparse_input_ranks_as_dense(ranker):
    X, y = load_glass2()
    found = rank_features(sparse.csr_matrix(X.to_numpy()), y, ranker)
    assert_array_equal(found.order, rank_features(X, y, ranker).order)


@pytest.mark.parametrize("ranker", RANKERS)
def test_large_sparse_input_is_never_made_dense(ranker):
    X, y = sparse.eye_array(30_000, format="csr"), np.arange(30_000) % 2
    if RANKERS[ranker].takes_sparse:
        assert sparse.issparse(SelectBestN(ranker, 3).fit_transform(X, y))
    else:
        with pytest.raises(ValueError, match=r"needs dense data.*7\.2 GB"):
            rank_features(X, y, ranker)


def test_the_registry_declares_only_known_rules():
    assert {method.numeric_target for method in RANKERS.values()} == {"direct", "binned"}
    assert {method.weights for method in RANKERS.values()} == {
        "rows",
        "references",
        "errors",
        "ignored",
        None,
    }


def beside_signals(extra, share, seed):
    """X and y: a strong signal, a modest one, noise, and last the column `extra(rng, y)`."""
    rng, y = np.random.default_rng(seed), np.arange(600) < 600 * share
    X = pd.DataFrame(rng.normal(size=(600, 8)) + np.outer(y, [1.5, 0.4, 0, 0, 0, 0, 0, 0]))
    return X.add_prefix("x").assign(extra=extra(rng, y)), y


@quiet
def test_the_registry_knows_who_favours_many_values(name, score):
    def noise_wins(share, seed):
        found = score(
            *beside_signals(lambda rng, _: pd.Categorical(rng.permutation(600) // 2), share, seed)
        )
        return found[-1] > found[1]

    wins = (noise_wins(share, seed) for share in (0.5, 0.2) for seed in range(5))
    assert any(wins) == RANKERS[name].favours_many_values


@pytest.mark.parametrize("seed", range(2))
def test_the_registry_knows_who_hides_gaps(name, score, seed):
    X, y = beside_signals(lambda rng, y: np.where(y, rng.normal(size=600), np.nan), 0.2, seed)
    assert (score(X, y).argmax() != X.shape[1] - 1) == RANKERS[name].hides_missing_values


# Numeric targets


def test_many_whole_numbers_are_amounts(score):
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    assert_array_equal(score(X, y), score(X, y + 0.5))
    assert_array_equal(score(X, y, target_type="numeric"), score(X, y + 0.5))


@pytest.mark.parametrize("ranker", ["info_gain", "f_test", "relieff", "mrmr", "forward"])
def test_bmi_and_s5_lead_on_the_diabetes_data(ranker):
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    scores = pd.Series(getattr(skfrank, ranker)(X, y, target_type="numeric"), X.columns)
    assert set(scores.nlargest(2).index) == {"bmi", "s5"}


@pytest.mark.parametrize("seed", range(3))
def test_a_target_that_is_mostly_zero(score, seed):
    X = np.random.default_rng(seed).normal(size=(300, 5))
    assert score(X, np.maximum(0, X[:, 3] - np.quantile(X[:, 3], 0.9))).argmax() == 3


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([0.5] * 60, {}, "y is constant"),
        ([0.5, np.inf] * 30, {}, "y holds infinity"),
        (["a", "b"] * 30, {"target_type": "numeric"}, "needs numbers"),
        ([0, 1] * 30, {"target_type": "number"}, "target_type must be.*'numeric'"),
    ],
)
def test_bad_targets_are_named(score, y, options, message):
    with pytest.raises(ValueError, match=message):
        score(useful_and_noise()[0], y, **options)


@quiet
@pytest.mark.parametrize("ranker", BINNING)
@settings(max_examples=10)
@given(table=with_numbers(awkward_tables()))
def test_a_binned_target_scores_as_its_bins_do(ranker, table):
    (X, y), score = table, getattr(skfrank, ranker)
    assert_array_equal(score(X, y, target_type="numeric"), score(X, slow.binned_target(y)))


@quiet
@pytest.mark.parametrize("ranker", SCORED)
@settings(max_examples=10)
@given(table=with_numbers(awkward_tables(max_rows=70)))
def test_row_order_and_threads_change_nothing_for_numbers(ranker, table):
    (X, y), score = table, getattr(skfrank, ranker)
    rows = np.random.default_rng(0).permutation(len(y))
    shuffled = score(X.iloc[rows], y.iloc[rows], target_type="numeric", n_jobs=2)
    assert_allclose(shuffled, score(X, y, target_type="numeric"), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("ranker", [name for name in SCORED if RANKERS[name].takes_sparse])
def test_large_sparse_input_stays_sparse_with_numbers_and_weights(ranker):
    X, y = sparse.eye_array(100_000, format="csr"), np.arange(100_000) / 7
    weights = np.arange(100_000) % 3 + 0.5 if ranker in WEIGHTED else None
    scores = getattr(skfrank, ranker)(X, y, sample_weight=weights)
    assert scores.shape == (100_000,) and np.isfinite(scores).all()


# Weights


@quiet
@pytest.mark.parametrize("ranker", weighing("rows"))
@settings(max_examples=25)
@given(table=either_target(max_rows=60), seed=SEEDS)
def test_whole_weights_equal_repeated_rows(ranker, table, seed):
    (X, y), score = table, function_of(ranker)
    weights = repeats(seed, y)
    rows = np.repeat(np.arange(len(y)), weights)
    assert_allclose(
        score(X, y, target_type=type_of(y), sample_weight=weights),
        score(X.iloc[rows], y.iloc[rows], target_type=type_of(y)),
        rtol=1e-9,
        atol=1e-12,
    )


@quiet
@pytest.mark.parametrize("ranker", WEIGHTED)
@settings(max_examples=10)
@given(table=either_target(), seed=SEEDS)
def test_a_weight_of_0_is_no_row_and_of_1_no_weight(ranker, table, seed):
    (X, y), score = table, getattr(skfrank, ranker)
    stays, kind = repeats(seed, y) > 0, type_of(y)
    expected = score(X[stays], y[stays], target_type=kind)
    found = score(X, y, target_type=kind, sample_weight=stays)
    assert_allclose(found, expected, rtol=1e-9, atol=1e-12)
    fold = encode_dataset(X, y, target_type=kind, sample_weight=stays, keep_rows=True)
    assert_allclose(score_dataset(ranker, fold).values, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    ("ranker", "light"),
    [*product(WEIGHTED, [0]), *product(weighing("rows") + weighing("errors"), [0.01])],
)
def test_the_heavy_rows_decide(ranker, light):
    y, noise = np.arange(200) % 2, np.random.default_rng(0).integers(0, 2, 200)
    is_heavy = np.arange(200) < 60
    X = np.column_stack([np.where(is_heavy, y, noise), np.where(is_heavy, noise, y)])
    X = X + np.random.default_rng(1).normal(0, 0.3, X.shape)
    score = function_of(ranker)
    assert score(X, y).argmax() == 1
    assert score(X, y, sample_weight=np.where(is_heavy, 1, light)).argmax() == 0


@pytest.mark.parametrize("ranker", weighing("references"))
def test_only_the_shares_of_reference_weights_matter(ranker):
    (X, y), score = useful_and_noise(), getattr(skfrank, ranker)
    weights = np.random.default_rng(0).random(len(y)) + 0.5
    found = score(X, y, sample_weight=weights)
    assert_allclose(score(X, y, sample_weight=1e9 * weights), found)
    assert np.abs(found - score(X, y)).min() > 1e-6


@quiet
@pytest.mark.parametrize("ranker", WEIGHTED)
@pytest.mark.parametrize(
    "extremes", [(1e9, 1e9), (1e-9, 1e-9), (1e9, 1e-9), (1, 5e-324), (1e300, 1), (1e-300, 1e-320)]
)
def test_extreme_weights_give_finite_scores(ranker, extremes):
    X, labels = mixed_frame(80)
    numbers = np.random.default_rng(0).normal(size=80)
    matrix = sparse.csr_array(X.select_dtypes("number").to_numpy(float, na_value=np.nan).round())
    for table, y, is_heavy in product(
        (X, matrix), (labels, numbers), (numbers > 0, labels == "no")
    ):
        weights = np.where(is_heavy, *extremes)
        assert np.isfinite(getattr(skfrank, ranker)(table, y, sample_weight=weights)).all()


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, -1] * 30, "sample_weight is negative"),
        ([1, np.nan] * 30, "sample_weight is missing"),
        ([0] * 60, "Every weight in sample_weight is zero"),
        ([1] * 59, "sample_weight has 59 entries"),
    ],
)
def test_bad_weights_are_named(score, weights, message):
    with pytest.raises(ValueError, match=message):
        score(*useful_and_noise(), sample_weight=weights)


@pytest.mark.parametrize("ranker", WEIGHTED)
def test_a_fold_without_any_weight_is_named(ranker):
    data = encode_dataset(*useful_and_noise(), sample_weight=np.arange(60) > 9, keep_rows=True)
    with pytest.raises(ValueError, match=f"sample_weight is zero in all 10 rows that {ranker}"):
        score_dataset(ranker, data.take_rows(np.arange(10)))


@pytest.mark.parametrize("ranker", weighing(None))
def test_a_score_that_cannot_use_weights_says_so(ranker):
    with pytest.raises(ValueError, match=f"{ranker} cannot use sample_weight.*such as info_gain"):
        getattr(skfrank, ranker)(*useful_and_noise(), sample_weight=np.ones(60))


@pytest.mark.parametrize("ranker", weighing("ignored"))
def test_a_ranker_that_ignores_weights_takes_any_data(ranker):
    X, y = useful_and_noise()
    data = encode_dataset(X, y + 0.5, sample_weight=np.arange(60) % 3, keep_rows=True)
    expected = score_dataset(ranker, encode_dataset(X, y)).values
    assert_array_equal(score_dataset(ranker, data).values, expected)
