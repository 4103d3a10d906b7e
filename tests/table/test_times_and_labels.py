"""Times that come back as something else, and targets that are doubtful as classes."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import linear_table

from skfrank import (
    FilteredLearner,
    NaiveBayesClassifier,
    NearestNeighborRegressor,
    SelectBestN,
    TableEncoder,
    info_gain,
    rank_features,
)

X, S = linear_table(60)
DATES = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta((S * 30).round(), "D"))


def answering(table):
    """Each kind of estimator that reads columns, fitted, as a function of new rows."""
    return [
        TableEncoder().fit(table).transform,
        NaiveBayesClassifier().fit(table, S > 0).predict_proba,
        NearestNeighborRegressor().fit(table, S).predict,
        FilteredLearner("ridge", SelectBestN("f_test", 1)).fit(table, S).predict,
    ]


@pytest.mark.parametrize(
    ("then", "now", "message"),
    [
        (DATES, DATES.astype("int64"), "held dates in fit, but now holds numbers.*to_datetime"),
        (DATES, DATES.astype(str), "held dates in fit.*'20.*to_datetime"),
        (DATES.dt.date, DATES.astype("int64"), "held dates in fit"),
        (DATES - DATES[0], DATES, "held durations in fit, but now holds dates.*to_timedelta"),
        (DATES.astype("int64"), DATES, "held numbers in fit, but now holds dates"),
    ],
)
def test_times_must_come_back_as_times(then, now, message, as_frame):
    for answer in answering(as_frame(pd.DataFrame({"when": then}))):
        with pytest.raises(ValueError, match=f"'when' {message}"):
            answer(as_frame(pd.DataFrame({"when": now})))


def test_any_form_of_dates_will_do():
    table = pd.DataFrame({"when": DATES})
    for answer in answering(table):
        for form in (DATES.dt.date, DATES.dt.as_unit("s"), DATES.dt.tz_localize("UTC")):
            assert_allclose(answer(table.assign(when=form)), answer(table))
        assert_allclose(answer(table.assign(when=np.nan)), answer(table.assign(when=pd.NaT)))


def test_labels_that_all_differ():
    table, words = linear_table(600)[0], [f"word {number}" for number in range(600)]
    for y in (words, pd.Categorical(words)):
        with pytest.raises(ValueError, match=r'600 different labels.*target_type="classes"'):
            info_gain(table, y)
    with pytest.raises(ValueError, match="400 different labels in 600 rows"):
        rank_features(table, words[:400] + words[:200], "f_test")


COUNTS = np.repeat(np.arange(13), [40, 60, 70, 50, 30, 20, 12, 8, 4, 2, 2, 1, 1])


@pytest.mark.filterwarnings("error")
def test_no_doubt_where_the_user_has_said_or_classes_are_plain():
    table = linear_table()[0]
    for y, target_type in (
        (COUNTS, "classes"),
        (COUNTS, "numeric"),
        (pd.Categorical(COUNTS), "auto"),
        (np.arange(300) % 10, "auto"),
    ):
        assert len(rank_features(table, y, "f_test", target_type=target_type)) == 4
