"""The evidence for each column beside the others, and each one's effect in the model."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, RepeatedKFold, cross_val_predict
from sklearn.svm import LinearSVC
from support import linear_table

from skfrank import feature_report
from skfrank._curves.blend_judge import make_judge
from skfrank._curves.setup import CurveSetup
from skfrank._scores.request import WHOLE_RANKING
from skfrank._studies.report.column_wording import describe_columns
from skfrank._studies.report.figures import probability
from skfrank._studies.report.refits import Refits
from skfrank._studies.report.result import summary_of
from skfrank._table import encode_dataset, frames

pytestmark = pytest.mark.filterwarnings("ignore::skfrank.DataWarning")
X, S = linear_table()
NOISE = np.random.default_rng(5).normal(size=(3, 300))


def quick(X, y, *model, **options):
    return feature_report(X, y, *model, **{"ranker": "f_test"} | options)


def text_of(report):
    return " ".join(repr(report).split())


def said_of(report):
    return {record["name"]: record for record in describe_columns(summary_of(report))}


def refits_of(model, y, scoring, cv=None, **rows):
    cv = KFold(5) if cv is None else cv
    data = encode_dataset(X, y, **rows)
    setup = CurveSetup.of(data, WHOLE_RANKING, cv=cv, scoring=scoring, seed=0, time=False)
    return Refits(make_judge(model, setup))


def sets(*columns):
    return [np.array(each, np.int64) for each in columns]


# Refits, against the plain way


@pytest.mark.parametrize("size", [1, 5])
def test_a_change_is_the_mean_of_the_rows_differences_with_groups_as_units(size):
    groups = np.arange(300) // size
    y = X.a + 0.4 * X.b + NOISE[0][groups]
    folds = list(KFold(5).split(X))
    refits = refits_of(LinearRegression(), y, "neg_mean_squared_error", folds, groups=groups)
    change = refits.change(sets([0]), sets([0, 1]))
    errors = [
        (cross_val_predict(LinearRegression(), X[columns], y, cv=folds) - y) ** 2
        for columns in (["a"], ["a", "b"])
    ]
    by_group = (errors[0] - errors[1]).groupby(groups).mean()
    assert change.size == pytest.approx(by_group.mean())
    assert change.error == pytest.approx(stats.sem(by_group), rel=0.15)


@pytest.mark.parametrize(
    ("model", "y", "scoring"),
    [
        ("blend", S > 0, "roc_auc"),
        ("blend", S, "neg_median_absolute_error"),
        ("ridge", S, "r2"),
        ("ridge", S > 0, "roc_auc"),
        ("nb", pd.qcut(S, 3, labels=list("xyz")), "neg_log_loss"),
        (LinearSVC(), S > 0.5, "accuracy"),
    ],
)
def test_its_scores_are_the_judges_and_without_columns_a_guess(model, y, scoring):
    refits, own = refits_of(model, y, scoring), sets([0], [0, 1], [1], [0, 2], [0, 1])
    judge = refits.judge
    assert refits.score(own) == pytest.approx(judge.score(own).score)
    assert refits.score(sets([])) == pytest.approx(judge.chance.score, abs=0.02)
    # Only the first fold changes, so the others count as 0.
    change = refits.change([*sets([]), *own[1:]], own)
    first = judge.score(own).by_fold[0] - judge.chance.by_fold[0]
    assert change.size == pytest.approx(first / 5, abs=0.01)


def test_made_up_rows_in_every_kind_of_table(as_frame):
    rows, table = np.array([[0, 0, 2], [1, 2, 1]]), X[["a", "b"]]
    expected = np.column_stack([X.a[rows[0]], X.b[rows[1]]])
    assert_allclose(frames.to_array(frames.take_cells(as_frame(table), rows)), expected)
    assert_allclose(frames.take_cells(table.to_numpy(), rows), expected)
    assert_allclose(frames.take_cells(sparse.csc_array(table.to_numpy()), rows).toarray(), expected)


# The kept columns


def test_a_column_that_counts_only_beside_another():
    """As a price does beside the amount that is borrowed: it is unrelated by itself."""
    table = X.assign(amount=X.a + X.b, price=X.b)[["amount", "price", "c", "d"]]
    report = feature_report(table, (X.a + NOISE[0] / 2 > 0).map({True: "bad", False: "good"}))
    price, said = report.columns.loc["price"], said_of(report)["price"]
    assert price["qvalue"] > 0.05 and price["needed"] < 0.001 and said["standing"] == "Needed."
    assert 0 < price["loss_low"] < price["loss_without"] < price["loss_high"]
    assert price["effect"] in ("higher values: less 'bad'", "higher values: more 'good'")
    assert "beside other columns" in said["by_itself"]


def test_a_column_that_no_fold_chose_is_not_needed():
    def fickle(X, y):
        """It leads with 'b' on all rows alone."""
        return np.array([3.0, 2, 1, 0.5] if len(X) < 300 else [2.0, 3, 1, 0.5])

    report = quick(X, S, ranker=fickle, max_features=1)
    assert report.kept == ["b"] and report.columns.loc["b", "loss_without"] > 0.1
    assert report.columns.loc["b", "needed"] == 1 and report.columns.loc["b", "loss_low"] == 0


def test_two_columns_that_stand_in_for_each_other_are_needed_as_a_pair():
    report = quick(X.assign(twin=X.a + NOISE[0] / 100), S, "ridge", always_keep=["a", "twin"])
    assert (report.columns["needed"][["a", "twin"]] > 0.1).all()
    said = said_of(report)
    assert said["a"]["standing"] == said["twin"]["standing"] == "Needed as a pair."
    assert "It and 'twin' stand in for each other" in said["a"]["loss"]


def test_a_kept_column_of_no_measurable_use_is_given_no_loss_of_zero():
    said = said_of(quick(X, S, "ridge", always_keep=["d"]))["d"]
    assert said["standing"] == "Not shown to be needed." and "too small to measure" in said["loss"]


def test_no_column_is_needed_where_the_score_is_not_confirmed():
    report = quick(X, NOISE[0] + 0.15 * X.a, cv=3)
    assert "beats chance." not in text_of(report) and report.columns["needed"].min() == 1
    assert report.columns["loss_low"].max() <= 0


def test_a_u_shape_is_high_at_both_ends_and_never_unrelated():
    y = np.where(X.a**2 + X.b + NOISE[0] / 2 > 1.3, "bad", "good")
    assert feature_report(X, y, cv=3).columns.loc["a", "effect"] == "'bad' is high at both ends"
    assert said_of(quick(X, y, "ridge", max_features=1))["a"]["reason"].startswith("would add")


@pytest.mark.parametrize("is_numeric", [True, False])
def test_a_pair_that_acts_together_is_named_and_one_that_adds_up_is_not(is_numeric):
    y = X.a * X.b + X.c
    report = feature_report(X, y if is_numeric else y > 0, cv=3)
    assert summary_of(report).partners.tolist() == ["b", "a", "", ""]
    assert not summary_of(quick(X, S if is_numeric else S > 1, cv=3)).partners.any()


def test_ordered_classes_make_no_pair():
    y = pd.qcut(S, 3, labels=list("xyz"))
    assert not summary_of(quick(X, y, "logistic", cv=3)).partners.any()


def test_an_effects_size_is_in_the_targets_units():
    report = quick(X.assign(flag=X.c > 0), (100 * X.a + 70 * (X.c > 0)).rename("rent"), "ridge")
    low, high = re.findall(r"-?\d+", said_of(report)["flag"]["size"])
    assert int(high) - int(low) == pytest.approx(70, abs=2)


# The dropped ones


def test_a_column_is_covered_only_where_a_refit_shows_it():
    """'like' is much like 'a', but says nothing without it either."""
    table = X.assign(a=X.a + 3 * X.c, like=X.c + NOISE[0] / 2, sum=X.a + X.b)
    y = X.a + X.b + NOISE[1] / 2
    found = summary_of(quick(table.drop(columns="c"), y, "ridge", always_keep=["a", "sum"]))
    assert "like" not in found.covers and found.covers["b"] == ["sum"]


def test_two_kept_columns_can_cover_one():
    table = X.assign(mix=X.a + X.b + NOISE[0])
    said = said_of(quick(table, S, "ridge", always_keep=["a", "b"]))["mix"]["reason"]
    assert re.match(r"covered by '[ab]'.*: it would add 0\.\d+ without th", said)


def test_a_column_that_many_folds_chose_is_not_called_unrelated():
    report = quick(linear_table(300, 1)[0].join(X, rsuffix="2"), NOISE[0], min_features=3)
    often = report.columns.query("not kept and chosen >= 0.25 and qvalue > 0.05").index
    assert len(often) and all("would add" in said_of(report)[name]["reason"] for name in often)


# The answer


def test_a_rare_class_gets_probabilities():
    y = np.quantile(S, 0.95) < S
    shares = quick(X, y).model.predict_proba(X)[:, 1]
    assert shares[y].mean() > 0.4 and shares.mean() == pytest.approx(0.05, abs=0.02)


@pytest.mark.parametrize("model", ["ridge", ExtraTreesClassifier(5)])
def test_the_pages_code_builds_the_model_that_was_scored(model):
    report = quick(X, S > 0, model, cv=2, max_features=2, random_state=7)
    names = {"X": X, "y": S > 0, "estimator": clone(model, safe=False)}
    exec("\n".join(summary_of(report).code), names)
    new = X + NOISE[:1].T
    assert (names["model"].predict(new) == report.model.predict(new)).all()
    assert (names["short_model"].predict(new[names["columns"]]) == report.model.predict(new)).all()


def test_it_asks_about_a_column_that_gives_nearly_the_whole_score():
    text = text_of(quick(X, X.a + NOISE[0] / 2 > 0))
    assert "Check first: nearly the whole score in 'a'" in text
    assert "Is it known before the outcome?" in text and "outcome" not in text_of(quick(X, S))


def test_repeated_folds_have_one_error():
    report = quick(X, S, "ridge", cv=RepeatedKFold(n_splits=3, n_repeats=2, random_state=0))
    half = stats.t.ppf(0.975, 5) * report.std_error
    assert_allclose(report.interval, [report.score - half, report.score + half])


@pytest.mark.parametrize("strength", [0, 0.1, 0.15, 0.2, 0.3])
def test_the_verdict_is_read_from_the_interval(strength):
    table, s = linear_table(5000)
    noisy = strength * s + np.random.default_rng(1).normal(size=5000)
    y = np.digitize(noisy, np.quantile(noisy, [0.4, 0.8, 0.9, 0.96, 0.99, 0.997]))
    report = quick(table, y, "ridge", scoring="balanced_accuracy")
    assert ("score beats chance" in text_of(report)) == (report.interval[0] > report.chance_score)


def test_a_bound_is_marked_and_rounded_up():
    assert [probability(0.00121, True), probability(0.05), probability(0.0501)] == [
        "≤0.0013",
        "0.05",
        "0.051",
    ]


def test_it_names_the_cause_where_nothing_can_be_learnt():
    assert text_of(quick(X * np.nan, S, cv=2)).startswith("Nothing can be predicted: every column")
    with pytest.raises(ValueError, match="300 different labels in 300 rows"):
        quick(X, X.index.astype(str) + "th")
    text = text_of(quick(X[:60], np.arange(60), target_type="classes", cv=2))
    assert "Check first: labels that mostly differ in the target" in text


def test_errors_give_a_remedy_that_works():
    with pytest.raises(ValueError, match=r"needs probabilities.*'logistic'") as caught:
        quick(X, S > 0, "ridge", scoring="neg_log_loss")
    assert "Replay" not in str(caught.value)
    assert quick(X, S > 0, "logistic", scoring="neg_log_loss", cv=2).kept == ["a", "b"]
    assert quick(X, 1e20 + 1e18 * S, scoring="r2", cv=2).kept == ["a", "b"]
    with pytest.raises(ValueError, match="Divide it by a constant"):
        quick(X, 1e200 * S)
