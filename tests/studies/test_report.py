"""`feature_report`: its figures against plain scikit-learn, and what it finds."""

import pickle
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, StratifiedKFold, TimeSeriesSplit, cross_val_score
from support import mixed_frame

from skfrank import (
    DataWarning,
    SelectByCurve,
    SelectFewest,
    f_test,
    feature_report,
    rank_features,
    with_encoder,
)
from skfrank._studies.report import judging
from skfrank._studies.report.result import summary_of
from skfrank.datasets import load_credit

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning")


def signal(n_rows=120, n_columns=8, n_classes=2, seed=0):
    X = pd.DataFrame(np.random.default_rng(seed).normal(size=(n_rows, n_columns))).add_prefix("c")
    y = np.arange(n_rows) % n_classes
    return X.assign(c0=X.c0 + 1.5 * y, c1=X.c1 - y), y


def quick(X, y, *model, **options):
    return feature_report(X, y, *model, **{"ranker": "f_test", "cv": 3} | options)


@pytest.fixture(scope="module")
def planted():
    X, y = load_credit()
    X = X.assign(
        customer=[f"id{row}" for row in range(len(X))],
        months=X["duration"] * 30.0 + 1,
        recovered=np.where(y == "bad", np.random.default_rng(0).random(len(X)), np.nan),
    )
    with pytest.warns(DataWarning) as caught:
        return quick(X, y), X, y, [str(each.message) for each in caught]


def test_it_names_what_was_planted(planted):
    report, _, _, said = planted
    notes = report.columns["note"]
    assert "identifier" in notes["customer"] and not report.columns.loc["customer", "kept"]
    assert "possible leak: its missing values" in notes["recovered"]
    assert {notes["months"], notes["duration"]} in (
        {"", "near copy of duration"},
        {"", "near copy of months"},
    )
    assert (notes != "").sum() == 3
    assert "recovered" in repr(report) and "customer" in repr(report)
    assert len(said) == 2 and "'customer'" in said[0] and "'recovered'" in said[1]


def test_its_model_predicts_from_the_raw_frame_also_after_pickling(planted):
    report, X, y, _ = planted
    again = pickle.loads(pickle.dumps(report))
    assert (report.model.predict(X) == y).mean() > 0.99
    assert_array_equal(again.model.predict(X), report.model.predict(X))
    assert repr(again) == repr(report)
    assert set(report.kept) == set(report.model[:-1].get_feature_names_out())


def test_its_code_rebuilds_the_model(planted):
    report, X, y, _ = planted
    names = {"X": X, "y": y}
    exec("\n".join(summary_of(report).code), names)
    assert_allclose(names["model"].predict_proba(X), report.model.predict_proba(X))
    assert set(names["columns"]) == set(report.kept)
    short = names["short_model"].predict_proba(X[names["columns"]])
    assert_allclose(short, report.model.predict_proba(X))


@pytest.mark.parametrize(("n_classes", "scoring"), [(2, "roc_auc"), (3, "roc_auc_ovr")])
def test_its_score_is_that_of_cross_validating_its_model(n_classes, scoring):
    X, y = signal(n_classes=n_classes)
    report = quick(X, y, ranker={"f": "f_test", "soap": "soap"}, random_state=3)
    folds = StratifiedKFold(3, shuffle=True, random_state=3)
    scores = cross_val_score(clone(report.model), X, y, cv=folds, scoring=scoring)
    assert report.score == pytest.approx(scores.mean())
    assert report.std_error == pytest.approx(scores.std(ddof=1) * np.sqrt(1 / 3 + 1 / 2))
    half = stats.t.ppf(0.975, 2) * report.std_error
    assert_allclose(report.interval, np.clip([report.score - half, report.score + half], 0, 1))
    whole = cross_val_score(clone(report.model[-1]), X, y, cv=folds, scoring=scoring)
    assert report.all_columns_score == pytest.approx(whole.mean())
    assert report.chance_score == pytest.approx(0.5)
    sizes = [
        clone(report.model[0]).fit(X.iloc[train], y[train]).n_features_
        for train, _ in folds.split(X, y)
    ]
    assert summary_of(report).fold_sizes == sizes


def test_its_list_and_its_shares_of_folds_are_those_of_select_fewest():
    X, y = signal()
    X = X.assign(row=range(120), twin=X.c1 + X.c5 / 90)
    report, selector = feature_report(X, y), SelectFewest().fit(X, y)
    assert report.kept == selector.get_ranking().top(selector.n_features_)
    assert_array_equal(report.columns["chosen"][X.columns], selector.chosen_)
    assert_array_equal(report.model[0].chosen_, selector.chosen_)
    assert ((selector.chosen_ > 0) & (selector.chosen_ < 1)).any()


def test_rankers_that_agree_show_one_area_though_the_winners_curve_is_longer():
    X, y = signal(n_rows=70)  # too few to prune
    report = quick(X, y, ranker={"a": "f_test", "b": f_test}, cv=StratifiedKFold(3))
    first, second = summary_of(report).curves.values()
    assert len(first["k"]) > len(second["k"]) and first["aurc"] == pytest.approx(second["aurc"])


def test_a_numeric_target():
    X, _ = signal()
    y = X.c2 - X.c3 + np.random.default_rng(1).normal(size=120) / 2
    report, folds = quick(X, y), KFold(3, shuffle=True, random_state=0)
    assert report.score == pytest.approx(
        cross_val_score(clone(report.model), X, y, cv=folds).mean()
    )
    guess = cross_val_score(DummyRegressor(), X, y, cv=folds).mean()
    assert report.chance_score == pytest.approx(guess)
    assert sorted(report.kept) == ["c2", "c3"]
    scores = stats.norm.ppf(X.assign(y=y).rank() / 121)
    expected = rank_features(scores[:, :-1], scores[:, -1], "f_test").qvalues
    assert_allclose(report.columns["qvalue"][X.columns], expected[[f"x{at}" for at in range(8)]])


@pytest.mark.parametrize(
    ("scoring", "chance"),
    [("accuracy", 0.75), ("recall", 1), ("f1", 0.4), ("average_precision", 0.25)],
)
def test_chance_is_the_best_guess(scoring, chance):
    X, y = signal(n_classes=4)
    assert quick(X, y == 3, scoring=scoring).chance_score == pytest.approx(chance)


def test_a_loss_is_shown_as_a_loss():
    X, _ = signal()
    report = quick(X, 100 * X.c2, scoring="neg_mean_absolute_error")
    assert report.chance_score < report.score < 0
    assert (
        not re.search(r"-\d", repr(report).partition("The score:")[0]) and report.interval[1] <= 0
    )


def test_nothing_that_chooses_sees_an_outer_folds_held_out_rows():
    (X, y), seen, fitted = signal(), [], []
    tests = [set(test) for _, test in StratifiedKFold(3, shuffle=True, random_state=0).split(X, y)]

    def spy(X, y):
        seen.append(set(X.index))
        return f_test(X, y)

    class Spy(LogisticRegression):
        def fit(self, X, y):
            fitted.append(set(X.index))
            return super().fit(X, y)

    quick(X, y, Spy(), ranker=spy)
    # The final model is first: three inner folds, and all rows. Then the same in each outer fold.
    assert len(seen) == 16 and len(seen[3]) == 120
    for number, test in enumerate(tests, start=1):
        assert not test & set.union(*seen[4 * number : 4 * number + 4])
        n_inner = sum(not test & rows and len(rows) < 80 for rows in fitted)
        # Three folds for each k up to 4, and for all columns. No set is scored twice.
        assert n_inner >= 3 * 5 and sum(rows == set(X.index) - test for rows in fitted) >= 2


def test_held_out_labels_cannot_sway_their_own_folds_choice(monkeypatch):
    X, y = signal()
    fold = [(np.arange(90), np.arange(90, 120))]
    spoilt = np.append(y[:90], X.c5[90:] > 0)
    choices, choose = [], judging.choose

    def spy(*given):
        choices.append(choose(*given))
        return choices[-1]

    monkeypatch.setattr(judging, "choose", spy)
    for each in (y, spoilt):
        quick(X, each, ranker="auto", cv=fold)
    first, second = choices
    assert (first.columns, first.fold_sets) == (second.columns, second.fold_sets)


def test_on_noise_it_says_so():
    X = np.random.default_rng(0).normal(size=(100, 300))
    report = quick(X, np.arange(100) % 2, cv=5, min_features=5)
    assert report.score - 0.5 > 2 * report.std_error  # its five folds agree by luck
    assert summary_of(report).verdict == "not confirmed"  # and one q-value is 0.05 by luck
    assert repr(quick(X[:, :10], np.arange(100) // 50)).startswith("Nothing beats chance")


def test_boosting_shows_what_a_linear_model_missed():
    X, _ = signal(n_rows=600)
    report = quick(X, X.c2 * X.c3 > 0, "ridge", max_features=1)
    text = " ".join(repr(report).split())
    assert text.startswith("The score is not confirmed")
    assert "The choice has missed something" in text


def test_on_a_wide_table_boosting_still_sees_every_column():
    X, _ = signal(n_rows=240, n_columns=1100)
    report = quick(X, X.c1099.abs() > 0.7, max_features=2, cv=2)
    found = summary_of(report)
    assert found.second_all[0] > 0.9 > report.all_columns_score
    assert found.settings["boosting"].startswith("GradientBoostingClassifier")


@pytest.mark.parametrize("n_columns", [400, 1100])
def test_a_column_that_the_ranker_misses_is_not_nothing(n_columns):
    X, _ = signal(n_rows=240, n_columns=n_columns)
    report = quick(X, X.iloc[:, -1].abs() > 0.7, max_features=2)
    assert "there is something to find" in " ".join(repr(report).split())


def test_groups_stay_whole():
    X, y = signal(n_rows=24, n_columns=30)
    X, y = X.iloc[:, 2:].loc[X.index.repeat(6)], y.repeat(6)
    assert quick(X, y, "nn").score < 0.75  # copies are found
    X = X + np.random.default_rng(0).normal(0, 0.01, X.shape)
    assert quick(X, y, "nn", time=False).score > 0.9
    report = quick(X, y, "nn", groups=X.index)
    assert report.score < 0.75 and report.columns["qvalue"].min() > 0.05


def test_groups_with_mixed_targets_are_tested_within():
    X, y = signal()
    qvalues = quick(X.assign(age=X.index // 4 % 7), y, groups=X.index // 4).columns["qvalue"]
    assert qvalues[["c0", "c1"]].max() < 0.01 and np.isnan(qvalues["age"])


def test_weights_decide():
    X, y = signal(n_rows=240)
    X.loc[120:, ["c0", "c1", "c6", "c7"]] = X.loc[120:, ["c6", "c7", "c0", "c1"]].to_numpy()
    assert quick(X, y, sample_weight=np.repeat([0.01, 1], 120)).kept[0] == "c6"


def test_rows_in_order_of_time_are_not_shuffled_inside_either():
    report = quick(*signal(), cv=TimeSeriesSplit(3))
    assert isinstance(report.model[0].cv, TimeSeriesSplit)
    assert "# cv is what you passed: TimeSeriesSplit" in "\n".join(summary_of(report).code)


def test_always_keep_brings_an_identifier_back():
    X, y = signal()
    report = quick(X.assign(row=range(120)), y, always_keep=["row"])
    assert report.kept[0] == "row" and report.columns.loc["row", "note"] == "always kept"


def test_every_kind_of_table(as_frame):
    X, y = mixed_frame(90)
    report = quick(as_frame(X), y.to_numpy(), with_encoder(LogisticRegression()))
    assert report.score > 0.9
    assert_allclose(report.columns["gaps"][X.columns], X.isna().mean())


def test_sparse_input_equals_dense():
    X, y = signal()
    X = X.where(X > 0, 0).to_numpy()
    dense, stored = (quick(table, y, "nb") for table in (X, sparse.csr_array(X)))
    pd.testing.assert_frame_equal(stored.columns, dense.columns)
    assert stored.score == pytest.approx(dense.score)


def test_notes():
    X, y = signal(n_rows=200)
    ward = np.random.default_rng(0).integers(5, size=200)
    X = X.assign(
        flat=1.0,
        blank=np.nan,
        after=y + X.c2 / 100,
        ward=np.array(list("abcde"))[ward],
        code=(ward * 3) % 5,
        bed=[f"{each}{row % 2 ^ row // 2 % 2}" for row, each in enumerate(ward)],  # says more
        asked=X.c3.where((y == 1) | (X.c4 > 0)),
    )
    notes = quick(X, y, always_keep=["ward"]).columns["note"]
    assert notes[notes != ""].str.partition(":")[0].to_dict() == {
        "flat": "constant",
        "blank": "empty",
        "after": "possible leak",
        "ward": "always kept",
        "code": "near copy of ward",
        "asked": "informative missing values",
    }


def test_a_clean_table_gets_no_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert not quick(*signal()).columns["note"].any()


def test_refusals():
    X, y = signal()
    for table, options, message in [
        (X, {"ranker": rank_features(X, y, "soap")}, "Pass the ranker that made it"),
        (X, {"cv": 1}, "cv"),
        (X, {"max_features": 0}, "max_features"),
        (pd.DataFrame({"id": range(120)}), {}, "Every column is likely an identifier"),
    ]:
        with pytest.raises(ValueError, match=message):
            quick(table, y, **options)


def test_leave_out_equals_dropping():
    X, y = signal()
    selector = SelectByCurve("ridge", "auto", leave_out=["c0", 4]).fit(X, y)
    dropped = SelectByCurve("ridge", "auto").fit(X.drop(columns=["c0", "c4"]), y)
    assert selector.get_ranking().names[:6] == dropped.get_ranking().names
    assert list(selector.transform(X)) == list(dropped.get_feature_names_out())
    assert sorted(selector.ranking_[[0, 4]]) == [7, 8]
    with pytest.raises(ValueError, match="'c0' is in both always_keep and leave_out"):
        selector.set_params(always_keep=["c0"]).fit(X, y)
