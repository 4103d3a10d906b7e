"""Where a ranking or a selection would mislead, something says so. Elsewhere nothing does."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.metrics import mutual_info_score
from sklearn.pipeline import make_pipeline
from support import awkward_tables

import skfrank
from skfrank import (
    AURCScorer,
    ChiSquaredSelector,
    DataWarning,
    InfoGainSelector,
    SelectAboveThreshold,
    SelectBestN,
    SelectByCurve,
    compare_rankings,
    info_gain,
    rank_features,
    selection_stability,
)
from skfrank._scores.registry import RANKERS
from skfrank._table import encode_dataset, suspects
from skfrank.datasets import load_credit, load_glass2

RANDOM = np.random.default_rng(0)
Y = np.arange(200) // 100
X = pd.DataFrame({"noise": RANDOM.normal(size=200), "signal": Y + RANDOM.normal(size=200)})
IDENTIFIED = X.assign(
    counter=np.arange(200),
    code=pd.Categorical(RANDOM.permutation(200)),
    name=[f"p{max(row, 2)}" for row in range(200)],
)
LEAKY = X.assign(treated=np.where(Y == 1, RANDOM.normal(size=200), np.nan))
SCORES = [name for name in RANKERS if name in skfrank.__all__]


def said(work):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        work()
    return [str(each.message) for each in caught]


@pytest.mark.parametrize("ranker", SCORES)
def test_identifiers_are_named(ranker):
    for use in (
        lambda: rank_features(IDENTIFIED, Y, ranker),
        lambda: getattr(skfrank, ranker)(IDENTIFIED, Y),
    ):
        with pytest.warns(DataWarning, match="'counter', 'code', 'name': likely an identifier"):
            use()


@pytest.mark.filterwarnings("ignore::skfrank.DataWarning")
@pytest.mark.parametrize("ranker", ["f_test", "forward"])
def test_f_test_and_forward_give_names_no_credit(ranker):
    assert rank_features(IDENTIFIED.drop(columns="counter"), Y, ranker).top(1) == ["signal"]
    names = rank_features(IDENTIFIED, Y, ranker).names
    assert names.index("signal") < min(names.index("code"), names.index("name"))


def test_it_is_said_once_for_a_call_and_not_once_a_fold():
    table, nested = (
        IDENTIFIED[["signal", "name"]].assign(name=list(map(str, range(200)))),
        make_pipeline(SelectBestN("soap", 1)),
    )
    for work in (
        lambda: AURCScorer("nb", cv=3, rerank=True).curve("soap", table, Y),
        lambda: AURCScorer("ridge", cv=3, rerank=True, engine="sklearn").curve(nested, table, Y),
        lambda: AURCScorer("nb", cv=3, rerank=True).curve(lambda X, y: info_gain(X, y), table, Y),
        lambda: SelectByCurve("nb", {"a": "soap", "b": "ridge"}, cv=3).fit(table, Y),
        lambda: compare_rankings((table, Y), cv=3, rerank=True),
        lambda: selection_stability(SelectBestN("soap", 1), table, Y, cv=3),
    ):
        assert sum("identifier" in message for message in said(work)) == 1


def test_a_column_that_must_stay_is_vouched_for():
    (message,) = said(lambda: rank_features(IDENTIFIED, Y, always_keep=["counter", "name"]))
    assert message.startswith("Column 'code':")


@pytest.mark.parametrize(
    ("column", "is_identifier"),
    [
        (np.arange(20) + 5000, True),
        (2 * np.arange(20), True),
        (3 * np.arange(20), False),
        (np.arange(19), False),
        (np.arange(20) + 0.5, False),
        (np.minimum(np.arange(40), 38), False),
        ([np.nan, *range(30)], True),
        (list("abcd"), True),
        (list("abc"), False),
        (list("abcdefghijk") + ["a"] * 9, True),
        (list("abcdefghij") * 2, False),
        (list("abcdefghijk") + ["a"] * 8, False),
        (list("abcde") + [None] * 95, True),
        (pd.Categorical(list("ab") * 10, list("abcdefghijklmnopqrstuvwxyz")), False),
    ],
)
def test_what_counts_as_an_identifier(column, is_identifier):
    data = encode_dataset(pd.DataFrame({"a": column}), np.arange(len(column)) % 2)
    assert len(suspects.likely_identifiers(data.table)) == is_identifier


def beside_a_weak_column(kind, n_rows=1000):
    rng = np.random.default_rng(0)
    y = np.sort(rng.integers(0, 2, n_rows))
    misleading = {
        "names": [f"p{row}" for row in range(n_rows)],
        "counter": np.arange(n_rows),
        "many categories": pd.Categorical(rng.integers(0, 200, n_rows)),
    }
    return pd.DataFrame({"bad": misleading[kind], "real": 0.6 * y + rng.normal(size=n_rows)}), y


@pytest.mark.filterwarnings("ignore::skfrank.DataWarning")
@pytest.mark.parametrize("kind", ["names", "counter", "many categories"])
class TestWhatWouldMislead:
    @pytest.mark.parametrize(
        "ranker", [*(name for name in SCORES if name != "random"), "forest", "ridge"]
    )
    def test_it_leads_no_ranking(self, kind, ranker):
        assert rank_features(*beside_a_weak_column(kind), ranker).names == ["real", "bad"]

    @pytest.mark.parametrize(
        "selector",
        [
            skfrank.SelectBestN("info_gain", 1),
            skfrank.SelectByCurve("nb", "info_gain"),
            skfrank.SelectAboveThreshold("info_gain"),
            skfrank.SelectByElimination("info_gain"),
            skfrank.SelectByFDR("info_gain"),
            skfrank.SelectAboveNoise("info_gain"),
            skfrank.SelectByStability(skfrank.InfoGainSelector(1), n_resamples=5),
            skfrank.CFSSelector(),
            skfrank.FCBFSelector(),
        ],
        ids=lambda each: type(each).__name__,
    )
    def test_no_selector_keeps_it(self, kind, selector):
        assert list(clone(selector).fit_transform(*beside_a_weak_column(kind))) == ["real"]

    @pytest.mark.parametrize("rerank", ["auto", True])
    def test_it_starts_no_curve(self, kind, rerank):
        table, y = beside_a_weak_column(kind, 400)
        curve = AURCScorer("nb", rerank=rerank).curve("info_gain", table, y)
        assert curve.scores[0] == AURCScorer("nb")(["real"], table, y)

    def test_the_bare_score_and_the_papers_protocol_stay_wekas(self, kind):
        table, y = beside_a_weak_column(kind)
        assert info_gain(table, y).argmax() == 0
        assert AURCScorer("nb", rerank=False).curve("info_gain", table, y).ranking.top(1) == ["bad"]


def test_many_categories_that_matter_keep_their_place():
    table, y = beside_a_weak_column("many categories")
    y = table.bad.cat.codes % 2
    assert rank_features(table, y, "info_gain").names == ["bad", "real"]


@pytest.mark.parametrize("y", [Y, Y + RANDOM.normal(size=200) / 9], ids=["classes", "numeric"])
def test_a_column_that_is_filled_in_for_one_class(y):
    for ranker in ("relieff", "info_gain"):
        with pytest.warns(DataWarning, match=f"'treated': which rows are filled in.*{ranker}"):
            rank_features(LEAKY, y, ranker)
    with pytest.warns(DataWarning, match="'x2': which rows"):
        info_gain(sparse.csr_array(LEAKY), y)
    with warnings.catch_warnings(action="error"):
        for ranker, options in (("info_gain", {"gaps": "value"}), ("f_test", {}), ("forward", {})):
            assert rank_features(LEAKY, y, ranker, **options).top(1) == ["treated"]


@pytest.mark.filterwarnings("ignore::skfrank.DataWarning")
@given(awkward_tables(20, 60))
def test_telling_gaps_are_those_of_the_definition(table):
    X, y = table
    X = X.mask((y == y[0]).to_numpy()[:, None] & (np.random.default_rng(0).random(X.shape) < 0.7))
    expected = []
    for name in X:
        gain = mutual_info_score(X[name].isna(), y)
        is_sure = stats.chi2.sf(2 * len(y) * gain, y.nunique() - 1) < 0.001
        expected.append(is_sure and gain >= 0.1 * stats.entropy(y.value_counts()))
    assert (
        suspects.informative_missing(encode_dataset(X, y)).tolist()
        == np.flatnonzero(expected).tolist()
    )


def test_position_deciding_among_zeros():
    table, y = np.column_stack([np.ones(8), [1, 2, 3, 6, 4, 5, 7, 8]]), list("aaaabbbb")
    with pytest.warns(
        UserWarning, match=r"2 columns score 0.*position decided to keep 'x0'.*bins=5"
    ):
        InfoGainSelector(1).fit(table, y)
    assert not said(lambda: InfoGainSelector(1, bins=5).fit(table, y))


def test_a_threshold_of_zero_that_keeps_the_zeros():
    table = np.column_stack([X, RANDOM.normal(size=(200, 6))])
    with pytest.warns(UserWarning, match="inclusive=False"):
        SelectAboveThreshold("info_gain").fit(table, Y)
    assert not said(lambda: SelectAboveThreshold("info_gain", inclusive=False).fit(table, Y))


@pytest.mark.parametrize("model", ["nb", "logistic", "c45"])
def test_a_rare_class_is_not_judged_by_accuracy(model):
    y = np.arange(1000) % 50 == 0
    table = np.random.default_rng(0).normal(size=(1000, 4)) + 0.6 * y[:, None]
    selector = SelectByCurve(model, "f_test").fit(table, y)
    assert selector.curve_.scoring == "roc_auc"
    assert not said(lambda: SelectByCurve(model, "f_test", scoring="roc_auc").fit(table, y))


def test_a_function_that_returns_an_order():
    table, y = load_glass2()

    def positions(X, y):
        return np.argsort(-info_gain(X, y))

    for container in (list, tuple, np.array, pd.Series):
        with pytest.raises(ValueError, match=r"as argsort does.*as floats"):
            rank_features(table, y, lambda X, y, container=container: container(positions(X, y)))
    assert rank_features(table, y, lambda X, y: np.arange(9.0)).names[0] == "Fe"
    for container in (list, np.array, pd.Index, pd.Series):
        ranking = rank_features(
            table, y, lambda X, y, container=container: container(list(X.columns[positions(X, y)]))
        )
        assert ranking.names == rank_features(table, y, "info_gain").names
    with pytest.raises(ValueError, match="Did you mean 'Mg'"):
        rank_features(table, y, lambda X, y: ["Mgg"])


@pytest.mark.parametrize("ranker", ["forward", "mrmr", "jmi", "cmim"])
def test_greedy_rankers_show_gains_and_no_staircase(ranker):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    table, y = load_glass2()
    ranking = rank_features(table, y, ranker, n_ranked=4)
    assert ranking.gains.notna().tolist() == [True] * 4 + [False] * 5
    assert ranking.to_frame()["gain"].equals(ranking.gains.set_axis(range(1, 10)))
    assert "gain" in repr(ranking) and "score" not in repr(ranking)
    assert [bar.get_width() for bar in ranking.plot(n_features=3).patches] == ranking.gains[
        :3
    ].tolist()
    assert rank_features(table.iloc[:, ::-1], y, ranking).gains.equals(ranking.gains)
    assert rank_features(table, y, "soap").gains is None
    pyplot.close("all")


@pytest.mark.parametrize(
    "load",
    [
        load_glass2,
        load_credit,
        lambda: load_wine(return_X_y=True),
        lambda: load_breast_cancer(return_X_y=True),
    ],
    ids=["glass2", "credit", "wine", "cancer"],
)
def test_clean_data_raises_no_warning(load):
    table, y = load()
    with warnings.catch_warnings(action="error"):
        for ranker in RANKERS:
            assert len(rank_features(table, y, ranker)) == table.shape[1]
            SelectByCurve("nn", ranker).fit(table, y)
        for selector in (
            InfoGainSelector(),
            ChiSquaredSelector(),
            SelectAboveThreshold("info_gain"),
            SelectByCurve("nb", "auto", cv=2),
        ):
            selector.fit(table, y)
