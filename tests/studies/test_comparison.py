import json
import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from support import PAPER_DATA, reference, shared_table

from skfrank import (
    AURCScorer,
    Comparison,
    FilteredLearner,
    NaiveBayesClassifier,
    RankingCurve,
    SOAPSelector,
    compare_rankings,
    soap,
)
from skfrank._curves.setup import CurveSetup
from skfrank._ranking import record_of
from skfrank.datasets import load_glass2, load_voting

X, Y = load_glass2()
DATA = {"glass2": (X, Y), "voting": load_voting()}


def made_up(areas):
    """A study of one estimator whose flat curves have these heights (data sets, rankers)."""
    return Comparison(
        {
            (f"d{row}", "nb", "abcd"[column]): RankingCurve([1, 2], [area] * 2, [0, 0])
            for (row, column), area in np.ndenumerate(areas)
        }
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", PAPER_DATA)
def test_table_3(name):
    entries = {k: v for k, v in reference("paper")["table3"][name].items() if k != "label_changes"}
    orders = {ranker: entry["order"] for ranker, entry in entries.items()}
    table, y = shared_table(name)
    study = compare_rankings((table, y), orders, rerank=False)
    if name == "glass":
        # On Mg alone, the reference gives every row with Mg = 0 to a declared class that has no
        # row at all, as Weka does. skfrank never predicts such a class, and gets some right.
        said = cross_val_predict(NaiveBayesClassifier(), table[["Mg"]], y, cv=LeaveOneOut())
        study.curves["data", "nb", "relieff"].scores[0] -= np.mean((said == y) & (table.Mg == 0))
    row = 100 * study.table().iloc[0]
    assert study.estimators == ["c45", "nb", "nn"] and len(row) == 12
    assert_allclose(
        row, [entries[ranker]["reached"][kind] for kind, ranker in row.index], atol=0.02
    )


def test_every_cell_is_the_scorers_curve_on_the_same_folds():
    cv = KFold(4, shuffle=True)
    study = compare_rankings(DATA, ["soap", "info_gain"], ["nb"], cv=cv, rerank=True)
    assert study.table().index.tolist() == list(DATA)
    assert study.table().columns.tolist() == [("nb", "soap"), ("nb", "info_gain")]
    for (name, estimator, ranker), curve in study.curves.items():
        expected = AURCScorer(NaiveBayesClassifier(), cv=cv, rerank=True).curve(ranker, *DATA[name])
        assert_array_equal(curve.scores, expected.scores)
        assert study.table(0.5).loc[name, (estimator, ranker)] == expected.aurc(0.5)


def test_each_ranking_is_computed_once():
    calls = []
    study = compare_rankings(
        DATA, {"spy": lambda X, y: calls.append(1) or soap(X, y)}, cv=2, rerank=False
    )
    assert (len(calls), study.estimators) == (2, ["c45", "nb", "nn"])


def test_names_never_collide():
    study = compare_rankings((X, Y), ["soap", soap], [GaussianNB(), GaussianNB()], cv=2)
    assert (study.rankers, study.estimators) == (["soap", "soap-2"], ["GaussianNB", "GaussianNB-2"])


def test_groups_and_prefixes_for_each_data_set():
    groups = np.arange(len(Y)) % 5
    study = compare_rankings(DATA, "soap", "nn", groups={"glass2": groups}, prefixes=[1, 12])
    assert [curve.k.tolist() for curve in study.curves.values()] == [[1, 9], [1, 12]]
    assert study.table().iloc[0, 0] == AURCScorer(prefixes=[1, 9])("soap", X, Y, groups=groups)
    with pytest.raises(ValueError, match="Data set 'voting': groups has 163"):
        compare_rankings(DATA, groups=groups)


def test_baselines_fit_curves_of_any_length():
    rankers = {"short": FilteredLearner(GaussianNB(), SOAPSelector(2)), "long": "soap"}
    study = compare_rankings((X, Y), rankers, "nn", baselines=3)
    expected = AURCScorer(baselines=3).curve("soap", X, Y)
    assert_array_equal(
        study.curves["data", "nn", "short"].random_scores, expected.random_scores[:, :2]
    )
    assert study.baselines().loc["data", ("nn", "all_columns")] == expected.all_columns_score
    assert "Baselines" in repr(study)


def test_the_printed_table_has_an_average_row_and_marks():
    study = made_up([[0.5, 0.7], [0.9, 0.9]])
    for printed in (str(study), str(study.table())):
        rows = [line.split() for line in printed.splitlines()]
        assert ["d0", "0.5000", "0.7000*"] in rows
        assert ["d1", "0.9000*", "0.9000*"] in rows
        assert ["average", "0.7000", "0.8000*"] in rows
    assert (
        type(pickle.loads(pickle.dumps(study.table()))) is type(study.table() * 100) is pd.DataFrame
    )


def test_wins_are_shared():
    wins = made_up([[0.5, 0.7], [0.9, 0.9]]).wins().loc["nb"]
    assert wins.loc["b"].tolist() == [1.5] * 5
    assert list(wins) == ["k=1", "k=2", "AURC 25%", "AURC 50%", "AURC 100%"]  # the k that were run
    assert wins.loc["a", "k=1"] == 0.5


def test_friedman_is_scipys_with_holms_correction():
    areas = np.random.default_rng(0).random((9, 3)) + np.array([0, 0.3, 1])
    result = made_up(areas).friedman()["nb"]
    assert (result.statistic, result.p_value) == pytest.approx(
        tuple(stats.friedmanchisquare(*areas.T))
    )
    assert_allclose(result.mean_ranks, stats.rankdata(-areas, axis=1).mean(axis=0))
    pairs = [(0, 1), (0, 2), (1, 2)]
    raw = sorted((stats.wilcoxon(areas[:, a], areas[:, b]).pvalue, a, b) for a, b in pairs)
    adjusted = 0
    for factor, (p_value, a, b) in zip((3, 2, 1), raw, strict=True):
        adjusted = min(1, max(adjusted, factor * p_value))
        assert result.pairwise.iloc[a, b] == result.pairwise.iloc[b, a] == pytest.approx(adjusted)


def test_friedman_at_its_edges():
    assert made_up(np.ones((6, 3))).friedman()["nb"].p_value == 1
    assert made_up([[0.1, 0.2]] * 8).friedman()["nb"].statistic == 8
    with pytest.raises(ValueError, match="Too few data sets"):
        made_up(np.ones((4, 3))).friedman()
    with pytest.raises(ValueError, match="2 rankers"):
        made_up(np.ones((6, 1))).friedman()


def test_memory_recomputes_only_what_changed(tmp_path, monkeypatch):
    traced, trace = [], CurveSetup.trace
    monkeypatch.setattr(CurveSetup, "trace", lambda *inputs: traced.append(1) or trace(*inputs))

    def count(data=DATA, estimators="nb", **options):
        traced.clear()
        options = {"cv": 3} | options
        found = compare_rankings(data, "soap", estimators, memory=tmp_path, **options).table()
        computed = len(traced)
        assert found.equals(compare_rankings(data, "soap", estimators, **options).table())
        return computed

    assert [count(), count(), count(estimators=["nb", "nn"])] == [2, 0, 2]
    assert count(DATA | {"glass2": (X.assign(Fe=X.Fe[::-1].to_numpy()), Y)}) == 1
    for change in ({"cv": 4}, {"rerank": False}, {"scoring": "f1_macro"}, {"prefixes": [2]}):
        assert count(**change) == 2


@pytest.mark.parametrize(
    "options", [{"baselines": 2}, {"rerank": True}, {"cv": [(range(99), range(99, 163))]}]
)
def test_json_keeps_everything(tmp_path, options):
    rankers = {"größe": lambda X, y: [np.nan, np.inf, *range(7)], "=1+1": "soap"}
    study = compare_rankings((X, Y), rankers, "nb", **{"cv": 3} | options)
    study.to_json(tmp_path / "study.json")
    json.loads((tmp_path / "study.json").read_text(), parse_constant=pytest.fail)
    loaded = Comparison.from_json(tmp_path / "study.json")
    assert list(loaded.curves) == list(study.curves)
    for name, curve in study.curves.items():
        for each in (curve, loaded.curves[name]):
            each.ranking = each.ranking and record_of(each.ranking).as_dict()
        np.testing.assert_equal(vars(loaded.curves[name]), vars(curve))


def test_damaged_and_newer_files(tmp_path):
    path = tmp_path / "study.json"
    compare_rankings(DATA, ["soap", "info_gain"], "nb", cv=2, rerank=False).to_json(path)
    good = path.read_text()
    short = json.loads(good)
    short["curves"].pop()
    edits = [
        ('"k": [1, 2', '"k": [2'),
        ('"scores": [', '"scores": [null, '),
        ('"order": [', '"order": [99, '),
        ('"rankings"', '"x"'),
    ]
    for text in [
        "",
        "[]",
        "{}",
        "\0",
        good[:900],
        json.dumps(short),
        *(good.replace(*edit) for edit in edits),
    ]:
        path.write_text(text)
        with pytest.raises(ValueError, match=r"study\.json' is damaged"):
            Comparison.from_json(path)
    path.write_text(good.replace('"format_version": 5', '"format_version": 6'))
    with pytest.raises(ValueError, match=r"newer skfrank.*Upgrade"):
        Comparison.from_json(path)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "study.json"
    path.write_text("old")
    study = compare_rankings((X, Y), "soap", "nb", cv=2)
    monkeypatch.setattr("os.fsync", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        study.to_json(path)
    assert [item.read_text() for item in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("ties", "wins", "p_value"), [(10, 4, 0.125), (9, 5, 0.0625)])
def test_p_values_are_exact_with_many_ties(ties, wins, p_value):
    result = made_up([[0.5, 0.5]] * ties + [[0.6, 0.5]] * wins).friedman()["nb"]
    assert (result.p_value, result.pairwise.iloc[0, 1]) == pytest.approx((p_value, p_value))


@given(st.lists(st.integers(-3, 3), min_size=5, max_size=10))
def test_wilcoxon_counts_every_way_to_flip_the_signs(gaps):
    gaps = np.array(gaps)
    ranks = stats.rankdata(np.abs(gaps[gaps != 0]))
    seen = abs(ranks @ np.sign(gaps[gaps != 0]))
    expected = np.mean(
        [abs(ranks @ signs) >= seen for signs in product([-1, 1], repeat=len(ranks))]
    )
    result = made_up(np.column_stack([0.5 + gaps / 10, np.full(len(gaps), 0.5)])).friedman()["nb"]
    assert result.pairwise.iloc[0, 1] == pytest.approx(expected)


@pytest.mark.parametrize("rerank", [False, True])
@pytest.mark.parametrize("error", [RuntimeError("no luck"), KeyError("no luck")], ids=repr)
def test_a_rankers_error_says_where(error, rerank):
    def broken(X, y):
        raise type(error)(*error.args)

    with pytest.raises(type(error), match="Data set 'glass', ranker 'mine'") as caught:
        compare_rankings({"glass": load_glass2()}, {"mine": broken}, "nb", cv=2, rerank=rerank)
    assert "no luck" in str(caught.value)
    assert isinstance(error, KeyError) or "'mine'" in str(caught.value)
