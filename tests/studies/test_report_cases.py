"""What a sceptical reader asks of the report: its verdict, its reasons and its odd cases."""

import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import datasets
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_score
from support import benchmark_script, linear_table

from skfrank import FilteredLearner, SelectBestN, f_test, feature_report
from skfrank._curves.judge import Estimate
from skfrank._display.scales import Digits, Scale
from skfrank._runtime import progress
from skfrank._studies.report import judging, wording
from skfrank._studies.report.qvalues import find_qvalues
from skfrank._studies.report.result import summary_of
from skfrank._table import encode_dataset
from skfrank.datasets import load_credit, load_glass2, load_voting

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning")
X, S = linear_table()


def quick(X, y, *model, **options):
    return feature_report(X, y, *model, **{"ranker": "f_test"} | options)


def verdict(report):
    return summary_of(report).verdict


def answer(report):
    return wording.answer(summary_of(report))


@pytest.fixture(scope="module")
def truth():
    with benchmark_script("report_truth.py") as names:
        yield names


@pytest.mark.slow
def test_on_credit_the_folds_bear_the_list_out_and_each_column_has_its_reason():
    report = feature_report(*load_credit())
    columns, found = report.columns, summary_of(report)
    assert min(found.fold_sizes) <= len(report.kept) <= max(found.fold_sizes)
    assert columns["chosen"][report.kept].mean() > 0.6
    assert columns.loc["duration", "effect"] == "higher values: more 'bad'"
    assert columns["loss_without"].idxmax() == "checking_status"
    assert found.reasons[found.names == "job"] == "unrelated"


# The verdict


def test_one_mistyped_label_does_not_hide_a_good_score():
    table, s = linear_table(1000)
    y = np.where(s > 0, "yes", "no").astype(object)
    y[0] = "Yes"
    report = quick(table, y)
    assert verdict(report) == "beats chance" and "'Yes' has only 1 row" in " ".join(
        repr(report).split()
    )


@pytest.mark.parametrize("unit", [1e-5, 1e8])
def test_the_unit_of_the_target_changes_nothing(unit):
    report = quick(X, S * unit, scoring="neg_mean_squared_error")
    assert (verdict(report), report.kept) == ("beats chance", ["a", "b"])


def test_related_columns_beside_an_unconfirmed_score():
    random = np.random.default_rng(7)
    table = random.normal(size=(100, 200))
    report = quick(table, 0.45 * table[:, :3].sum(axis=1) + random.normal(size=100), max_features=8)
    n_related = (report.columns["qvalue"] <= 0.05).sum()
    assert answer(report).startswith(
        f"The score is not confirmed, but {n_related} columns are related"
    )


def test_a_stray_cell_is_named_first():
    table = X.copy()
    table.loc[7, "a"] = -9999
    report = quick(table, S)
    assert "Check first: a stray cell in 'a'" in answer(report)
    assert sorted(report.kept) == ["a", "b"] and verdict(report) == "beats chance"
    report = quick(table, S, "ridge")  # which the cell misleads
    assert "has missed something" in answer(report) and verdict(report) == "not confirmed"


@pytest.mark.parametrize(("kept", "whole", "is_told"), [(0.85, 0.91, True), (0.990, 0.994, False)])
def test_only_a_lead_that_matters_is_part_of_the_answer(kept, whole, is_told, monkeypatch):
    scores = [Estimate(each, 0.001, each + np.arange(-2, 3) / 1000) for each in (kept, whole)]
    monkeypatch.setattr(judging, "score_booster", lambda *_: scores)
    report = quick(X.drop(columns="b"), 2 * X.c.to_numpy()[::-1] < S, "ridge")
    assert ("kept ones, by 0.06 (0.91 against 0.85)" in answer(report)) == is_told
    assert ("The choice has missed" in answer(report)) == is_told


def test_it_says_when_all_columns_do_better():
    report = quick(X, S, max_features=1)
    cost = round(report.all_columns_score, 2) - round(report.score, 2)
    assert f"choosing costs {cost:.2f}, and that is more than luck" in answer(report)
    assert "max_features=1 cuts the list short" in " ".join(repr(report).split())


# Time


@pytest.fixture(scope="module")
def walks():
    steps = np.random.default_rng(0).normal(size=(300, 9)).cumsum(axis=0)
    table = pd.DataFrame(steps[:, 1:]).add_prefix("w")
    return table.assign(day=pd.date_range("2020", periods=300)), steps[:, 0]


def test_dated_rows_that_follow_each_other_are_judged_forward_in_time(walks):
    forward, report = quick(*walks, time="day"), quick(*walks)
    assert (report.score, report.kept) == (forward.score, forward.kept)
    assert "forward in time by 'day', because each row follows" in " ".join(str(report).split())
    assert verdict(report) != "beats chance" and report.columns["qvalue"].isna().all()
    assert quick(*walks, time=False).score > 0.5


def test_with_time_every_fold_goes_forward():
    seen, rows = [], np.random.default_rng(0).permutation(300)
    table = X.assign(day=pd.date_range("2020", periods=300))

    def spy(X, y):
        seen.append(sorted(X.index))
        assert "day" not in X
        return f_test(X, y)

    report = quick(table.iloc[rows], S[rows], time="day", ranker=spy)
    assert len(seen) == 36 and all(each == list(range(len(each))) for each in seen)
    folds = [
        [np.flatnonzero(np.isin(rows, side)) for side in f] for f in TimeSeriesSplit().split(X)
    ]
    scores = cross_val_score(clone(report.model), table.iloc[rows], S[rows], cv=folds)
    assert report.score == pytest.approx(scores.mean())
    assert report.kept == ["a", "b"] and report.columns["qvalue"]["a"] < 1e-4


def test_chance_is_a_guess_from_the_training_rows():
    y, cv = S + np.arange(300) / 30, TimeSeriesSplit(5)
    report = quick(X, y, cv=cv)
    assert report.chance_score == pytest.approx(
        cross_val_score(DummyRegressor(), X, y, cv=cv).mean()
    )
    assert report.chance_score < -1 and verdict(report) != "nothing found"


# Few rows


@pytest.mark.parametrize(
    ("n_rows", "y", "options"),
    [
        (300, S, {"cv": GroupKFold(4), "groups": np.arange(300) % 4}),
        (300, S > 0, {"groups": np.arange(300) % 3}),
        (120, S, {"cv": TimeSeriesSplit(3, test_size=25)}),
        (12, S, {}),
        (12, S[:12].median() < S, {}),
        (300, np.sort(S)[-4] < S, {}),
    ],
    ids=["four groups", "three groups", "short times", "12 rows", "12 of classes", "3 positives"],
)
def test_few_rows_or_groups_are_enough(n_rows, y, options):
    assert quick(X[:n_rows], y[:n_rows], **options).kept[0] == "a"


@pytest.mark.parametrize(
    ("n_rows", "y", "options", "message"),
    [
        (300, np.sort(S)[-3] < S, {}, "at least 3 rows of each class"),
        (5, S, {}, "at least 6 rows"),
        (6, S, {"cv": KFold(2)}, "trains on only 3 rows"),
        (300, S, {"time": "a", "cv": KFold(2)}, "time makes the folds"),
        (300, S, {"tolerance": 1}, "tolerance"),
    ],
)
def test_or_it_says_what_it_needs(n_rows, y, options, message):
    with pytest.raises(ValueError, match=message):
        quick(X[:n_rows], y[:n_rows], **options)


# Each column


def test_losses_stand_ins_and_reasons():
    random = np.random.default_rng(1)
    table = X.assign(twin=X.a + random.normal(size=300) / 5)
    y = S + 0.35 * X.c
    report = quick(table, y, "ridge", ranker="forward", tolerance=0.06)
    folds = KFold(5, shuffle=True, random_state=0)

    def score(*columns):
        model = FilteredLearner("ridge", SelectBestN(list(columns), 1.0))
        return cross_val_score(model, table, y, cv=folds).mean()

    columns, found = report.columns, summary_of(report)
    assert report.kept == ["a", "b"]
    assert columns["loss_without"]["a"] == pytest.approx(score("a", "b") - score("b"))
    assert columns["stand_in"][["a", "b", "c"]].tolist() == ["twin", "", ""]
    assert np.isnan(columns["loss_without"]["c"])
    assert found.reasons.tolist() == ["", "", "adds", "unrelated", "covered"]
    assert found.gains[2] == pytest.approx(score("a", "b", "c") - score("a", "b"))
    assert found.covers == {"twin": ["a"]}
    assert found.uncovered_gains[4] == pytest.approx(score("b", "twin") - score("b"))
    by_blend = quick(table, y, ranker="forward", tolerance=0.06).columns
    assert by_blend["loss_without"]["a"] == pytest.approx(columns["loss_without"]["a"], abs=0.02)
    assert by_blend["stand_in"].equals(columns["stand_in"])


def test_effects_in_words():
    table, _ = linear_table(600)
    table["kind"] = np.random.default_rng(1).choice(["u", "v", "w"], 600)
    table["blank"] = np.where(np.arange(600) % 3, np.random.default_rng(2).random(600), np.nan)
    table["day"] = pd.Timestamp("2024") + pd.to_timedelta(np.arange(600) * 7 % 50, "D")
    y = table.a - table.b + table.c**2 + table.kind.map({"u": 1, "v": 0, "w": -1})
    y += 2 * table.blank.isna() + table.day.dt.day_of_year / 25
    report = quick(table, y.rename("price"), always_keep=list(table), cv=2)
    assert report.columns["effect"].to_dict() == {
        "a": "higher values: higher price",
        "b": "higher values: lower price",
        "c": "price is high at both ends",
        "d": "a slight effect",
        "kind": "highest price at 'u'; lowest price at 'w'",
        "blank": "missing: higher price",
        "day": "later dates: higher price",
    }
    rows = summary_of(report).pictures["kind"]["rows"]
    by_kind = y.groupby(table.kind)
    assert [row[:2] for row in rows] == [list(each) for each in by_kind.size().items()]
    means = [report.model.predict(table.assign(kind=kind)).mean() for kind in "uvw"]
    assert [float(row[2]) for row in rows] == pytest.approx(means, abs=0.06)


@pytest.mark.parametrize(
    ("score", "error", "scoring", "expected"),
    [
        (26.32, 4.12, "neg_mean_absolute_error", "26 ± 4, 60"),
        (0.775, 0.005414, "accuracy", "0.78 ± 0.01, 60.40"),
        (0.9441, 0.002, "r2", "0.944 ± 0.002, 60.400"),
        (2.74e-11, 2e-12, "neg_mean_squared_error", "2.7e-11 ± 2e-12, 60.4"),
        (267_839, 267_000, "neg_mean_squared_error", "270,000 ± 270,000, 60"),
    ],
)
def test_one_precision_that_the_error_sets(score, error, scoring, expected):
    digits = Digits.of(score, error, Scale.of(scoring))
    assert f"{digits.with_error(score, error)}, {digits(60.4)}" == expected


@pytest.mark.parametrize("ranker", ["forward", "f_test", "auto"])
def test_a_slow_run_gets_only_advice_that_would_help(ranker, monkeypatch):
    monkeypatch.setattr(progress, "SLOW_SECONDS", 0)
    monkeypatch.setattr(progress, "SETTLING_SECONDS", 0)
    with pytest.warns(UserWarning, match="The report will take") as said:
        feature_report(X, S, ranker=ranker, cv=2)
    assert ("ranker=" in str(said[0].message)) == (ranker == "auto")


@pytest.mark.parametrize(
    "table",
    [load_glass2(), load_voting()]
    + [load(return_X_y=True) for load in (datasets.load_wine, datasets.load_breast_cancer)],
)
def test_a_clean_table_gets_no_warning(table):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert not summary_of(quick(*table, cv=2)).suspects


# Short runs of the simulations in benchmarks/report_truth.py


def test_the_interval_holds_the_true_score_and_no_noise_is_needed(truth):
    runs = pd.DataFrame([truth["on_planted"](design, 0) for design in truth["DESIGNS"]])
    assert runs["interval holds"].sum() >= len(runs) - 1 and runs["verdict agrees"].all()
    assert runs["false share"].max() == 0 and runs["power"].mean() > 0.6


@pytest.mark.slow
def test_noise_does_not_beat_chance(truth):
    assert sum(truth["beats_chance"](null, 3, 0) for null in truth["NULLS"]) <= 1


@pytest.mark.slow
def test_q_values_hold_their_level(truth):
    rates = [
        np.mean([truth["finds_a_column"](null, 40, seed) for seed in range(20)])
        for null in truth["NULLS"]
    ]
    assert max(rates) <= 0.2 and np.mean(rates) <= 0.07


def test_q_values_of_rare_marks():
    found = []
    for seed in range(10):
        marks = np.random.default_rng(seed).random((100, 2000)) < 0.03
        data = encode_dataset(marks.astype(float), np.arange(100) < 10)
        found.append(find_qvalues(data, 0, None).values.min() <= 0.05)
    assert sum(found) <= 1


@pytest.mark.parametrize(
    ("n_cases", "n_marks", "n_both"), [(10, 6, 3), (10, 8, 5), (50, 9, 9), (20, 20, 15)]
)
def test_a_mark_has_about_fishers_p_value(n_cases, n_marks, n_both):
    y, mark = np.arange(100) < n_cases, np.zeros(100)
    mark[n_cases - n_both : n_cases - n_both + n_marks] = 1
    exact = stats.fisher_exact(pd.crosstab(mark, y)).pvalue
    (found,) = find_qvalues(encode_dataset(mark[:, None], y), 0, None).values
    assert exact / 2 <= found <= max(2 * exact, 1e-4)


def test_with_groups_a_strong_column_is_told_from_a_marginal_one():
    groups = np.arange(300) // 5
    data = encode_dataset(X.assign(a=X.a + 3 * (groups % 2)), groups % 2, groups=groups)
    found = find_qvalues(data, 0, None)
    assert found.values[0] < 1e-3 and found.is_bound.tolist() == [True, False, False, False]
