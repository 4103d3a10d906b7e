"""The folds that skfrank deals."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit
from support import linear_table

from skfrank._folds.dealing import forward_folds, shuffled_folds
from skfrank._table import encode_dataset

X, S = linear_table(120)


def dataset(y, **about):
    return encode_dataset(X, y, keep_rows=True, **about)


def test_every_fold_gets_its_share_of_each_class():
    y = np.repeat([0, 1, 2], [100, 15, 5])
    folds = shuffled_folds(dataset(y), 5, np.random.default_rng(0))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(120))
    assert [np.bincount(y[test]).tolist() for _, test in folds] == [[20, 3, 1]] * 5


@pytest.mark.parametrize("y", [S, S > 0], ids=["numbers", "classes"])
def test_groups_stay_whole_and_weightless_rows_take_no_part(y):
    groups, weights = np.arange(120) // 4, np.arange(120) % 7
    data, random = dataset(y, groups=groups, sample_weight=weights), np.random.default_rng(0)
    first, second = (shuffled_folds(data, 5, random) for _ in range(2))
    for train, test in first:
        assert not set(groups[train]) & set(groups[test])
        assert sorted([*train, *test]) == np.flatnonzero(weights).tolist()
    assert set(first[0][1]) != set(second[0][1])


def test_without_equal_times_they_are_those_of_time_series_split():
    data = encode_dataset(X.assign(t=np.arange(120.0)), S).with_time(4)
    for ours, theirs in zip(forward_folds(data, 5), TimeSeriesSplit(5).split(X), strict=True):
        assert [side.tolist() for side in ours] == [side.tolist() for side in theirs]


@pytest.mark.parametrize("n_times", [2, 3, 7, 40])
def test_equal_times_stay_together_in_any_order_of_rows(n_times):
    times = np.random.default_rng(0).integers(n_times, size=120)
    folds = forward_folds(encode_dataset(X.assign(t=times), S).with_time(4), 5)
    assert folds and all(times[train].max() < times[test].min() for train, test in folds)


def test_in_time_only_new_groups_are_tested():
    timed, rows = X.assign(t=np.arange(120.0)), np.arange(120)
    for train, test in forward_folds(encode_dataset(timed, S, groups=rows // 7).with_time(4), 5):
        assert train.max() // 7 < test.min() // 7
    with pytest.raises(ValueError, match="leave groups out"):
        forward_folds(encode_dataset(timed, S, groups=rows % 3).with_time(4), 5)


@pytest.mark.parametrize(
    ("times", "message"),
    [("soon", "'t' holds text.*to_datetime"), (pd.NaT, "'t' has 120 missing values")],
)
@pytest.mark.filterwarnings("ignore::skfrank.DataWarning")
def test_a_column_that_is_no_time(times, message):
    with pytest.raises(ValueError, match=message):
        encode_dataset(X.assign(t=times), S).with_time(4)
