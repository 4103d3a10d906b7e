"""Reading a survival target, its residuals, and concordance."""

import numpy as np
import pandas as pd
import pytest
from draws import SEEDS
from hypothesis import given
from hypothesis import strategies as st
from libraries import scikit_survival
from numpy.testing import assert_allclose, assert_array_equal
from reference import slow_survival
from support import survival_table

from skfrank import AURCScorer, FilteredLearner, SelectFewest, feature_report, rank_features
from skfrank._models.concordance import concordances
from skfrank._studies.report.survival_curves import kaplan_meier
from skfrank._table.survival import SurvivalTarget, read_outcomes

X, Y = survival_table()


def tied(seed, n_rows):
    """Risks, times and events, with many ties; and weights."""
    random = np.random.default_rng(seed)
    risks = random.integers(5, size=n_rows) + random.choice([0, 4e-9, 1e-3], n_rows)
    times, events = random.integers(6, size=n_rows), random.random(n_rows) < 0.6
    return risks, times, events, random.random(n_rows) + 0.1


@given(seed=SEEDS, n_rows=st.integers(1, 30))
def test_concordance_and_residuals_equal_their_definitions(seed, n_rows):
    risks, times, events, weights = tied(seed, n_rows)
    outcomes = read_outcomes(np.column_stack([times, events]))
    counts = np.column_stack([np.ones(n_rows), weights])
    expected = [
        [slow_survival.concordance(each, times, events, own) for own in counts.T]
        for each in (risks, -risks)
    ]
    assert_allclose(concordances(np.array([risks, -risks]), outcomes, counts), expected, atol=1e-12)
    found = SurvivalTarget(outcomes, weights)
    assert_allclose(found.values, slow_survival.residuals(times, events, weights), atol=1e-12)
    assert found.varies == np.isfinite(expected[0][0])


@pytest.mark.boosters
@pytest.mark.parametrize("seed", range(10))
def test_concordance_and_kaplan_meier_equal_scikit_survivals(seed):
    risks, times, events, _ = tied(seed, 300)
    outcomes = read_outcomes(np.column_stack([times, events]))
    expected = scikit_survival("metrics").concordance_index_censored(events, times, risks)[0]
    assert abs(concordances(risks[None], outcomes, np.ones((300, 1))).item() - expected) < 1e-12
    at, shares = scikit_survival("nonparametric").kaplan_meier_estimator(events, times)
    assert_allclose(kaplan_meier(SurvivalTarget(outcomes), at), shares, atol=1e-12)


def test_every_form_of_the_target_ranks_alike(as_frame):
    expected = rank_features(X, Y, "f_test", target_type="survival").scores
    assert list(expected.index[:2]) == ["a", "b"]
    for y in (
        as_frame(Y),
        Y.to_numpy(float),
        Y.to_numpy().tolist(),
        Y.assign(died=Y.died.map({True: "Yes", False: "no"}).astype("category")),
        Y.assign(days=pd.to_timedelta(Y.days, "D"), died=Y.died.astype("Int64")),
    ):
        assert_allclose(rank_features(X, y, "f_test", target_type="survival").scores, expected)
    for fields in (["died", "days"], ["days", "died"]):  # these need no word
        y = Y[fields].to_records(index=False)
        assert_allclose(rank_features(X, y, "f_test").scores, expected)


def test_a_weight_counts_as_rows():
    weights = np.arange(len(X)) % 3
    rows = np.repeat(np.arange(len(X)), weights)
    weighted = rank_features(X, Y, "f_test", target_type="survival", sample_weight=weights)
    repeated = rank_features(X.iloc[rows], Y.iloc[rows], "f_test", target_type="survival")
    assert_allclose(weighted.scores, repeated.scores)


def with_cell(column, value):
    return Y.astype({column: object}).assign(**{column: [*Y[column][:-1], value]})


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (with_cell("days", -1), "The time 'days' is negative in 1 row"),
        (with_cell("days", np.nan), "The time 'days' is missing in 1 row"),
        (with_cell("days", np.inf), "The time 'days' is infinite"),
        (with_cell("days", "long"), "The time 'days' must hold numbers or durations"),
        (Y.assign(days=pd.Timestamp("2020")), "The time 'days' must hold numbers or durations"),
        (with_cell("died", None), "The event 'died' is missing in 1 row"),
        (Y.assign(died=Y.died + 1), "The event 'died' must be yes or no"),
        (Y[["died", "days"]], "Give the time first"),
        (Y.assign(died=False), "The event 'died' never happens"),
        (Y.assign(days=1, died=True), "'days' does not vary"),
        (Y.days, "two columns, the time and the event, but y has 1 column"),
        (Y[:-1], "different lengths"),
        (Y[::-1], "same index in different orders"),
    ],
)
def test_a_bad_target_is_named(y, message):
    with pytest.raises(ValueError, match=message):
        rank_features(X, y, target_type="survival")


def test_too_few_events_for_the_folds():
    def with_events(count):
        return Y.assign(died=Y.days.rank() <= count)

    with pytest.raises(ValueError, match="The event 'died' is in only 1 row"):
        SelectFewest(target_type="survival").fit(X, with_events(1))
    with pytest.raises(ValueError, match="The event 'died' is in only 2 rows"):
        feature_report(X, with_events(2), target_type="survival")
    with pytest.raises(ValueError, match=r"'died' happens too seldom for 5 folds.*cv=3"):
        AURCScorer(cv=5, target_type="survival").curve("f_test", X, with_events(3))
    curve = AURCScorer(target_type="survival").curve("f_test", X, with_events(3))
    assert curve.folds == "3 shuffled folds"


@pytest.mark.parametrize("y", [Y, Y.to_numpy(float), Y.astype(float).to_records(index=False)])
def test_several_columns_that_are_not_declared(y):
    for call in (rank_features, feature_report, FilteredLearner("ridge").fit):
        with pytest.raises(ValueError, match='classes or numbers; or with target_type="survival"'):
            call(X, y)


def test_the_input_is_left_as_it_was():
    y = Y.to_records(index=False)
    SelectFewest("ridge", "f_test").fit(X, y)
    assert_array_equal(y, Y.to_records(index=False))
