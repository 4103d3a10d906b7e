"""A greedy ranker's word of warning, on a clock that only its picks move."""

import warnings

import numpy as np
import pytest

from skfrank import SlowWarning, cmim, jmi, mrmr
from skfrank._base import spelled_as_flags
from skfrank._runtime import progress
from skfrank._scores import greedy
from skfrank._scores.request import RankRequest
from skfrank._scores.run import score_dataset
from skfrank._table import encode_dataset


@pytest.fixture
def run(monkeypatch):
    """Runs a ranker's loop, and returns each warning with the number of picks made before it."""
    now = [0.0]
    monkeypatch.setattr(greedy, "perf_counter", lambda: now[0])
    monkeypatch.setattr(progress, "_clock", lambda: now[0])

    def run(n_columns, pace, n_ranked=None, delays=(), n_kept=None):
        costs = range(n_columns - 1, n_columns - (n_ranked or n_columns), -1)
        made, said = [], []

        def pick():
            now[0] += pace * costs[len(made)] + dict(delays).get(len(made), 0)
            made.append(now[0])

        with warnings.catch_warnings():
            warnings.simplefilter("always")
            warnings.showwarning = lambda message, *_: said.append((len(made), str(message)))
            greedy.run_picks(
                pick, costs, RankRequest(n_kept=n_kept), method="jmi", n_ranked=n_ranked, n_jobs=-1
            )
        assert len(made) == len(costs)
        return said

    return run


def test_a_long_ordering_says_so_once_after_two_picks(run):
    assert run(5000, 24e-6) == [
        (
            2,
            "Ranking by jmi, which orders all 5,000 columns, will take about 5 minutes. "
            "To shorten it: n_ranked=100 or as many columns as you will keep.",
        )
    ]


def test_one_slow_pick_is_enough(run):
    assert [made for made, _ in run(1000, 1e-3)] == [1]


def test_a_very_wide_table_is_named_even_under_a_minute(run):
    ((made, message),) = run(10_000, 4e-7)
    assert made == 2 and "about 20 seconds" in message and "n_ranked=100" in message
    assert not run(9_999, 4e-7)


def test_one_pick_that_was_held_up_is_not_taken_for_the_pace(run):
    assert not run(1000, 1e-7, delays={0: 0.3})


def test_work_that_turns_out_slow_is_still_named(run):
    ((_, message),) = run(1000, 1e-7, delays={2: 4})
    assert "n_ranked=99" in message


def test_n_ranked_is_not_suggested_once_it_is_set(run):
    assert not run(20_000, 1e-6, n_ranked=20)
    ((_, message),) = run(20_000, 1e-5, n_ranked=5000)
    assert "will take about" in message and "n_ranked" not in message


def test_the_advice_is_the_number_kept_where_that_is_known(run):
    ((_, message),) = run(5000, 1e-4, n_kept=20)
    assert "n_ranked=20, to pick only the columns that are kept." in message
    assert "n_ranked" not in run(5000, 1e-4, n_kept=5000)[0][1]
    with spelled_as_flags({}):
        assert "n_ranked" not in run(5000, 1e-4)[0][1]


@pytest.mark.filterwarnings("error::skfrank.SlowWarning")
@pytest.mark.parametrize("score", [mrmr, jmi, cmim])
def test_each_greedy_ranker_warns_on_twenty_thousand_columns(score):
    X, y = np.random.default_rng(0).normal(size=(30, 20_000)), np.arange(30) % 2
    with pytest.raises(SlowWarning, match=r"all 20,000 columns.*n_ranked=100"):
        score(X, y)
    assert score(X, y, n_ranked=3).max() == 19_999
    data, request = encode_dataset(X, y), RankRequest(depth=3)
    assert score_dataset(score.__name__, data, request).values.max() == 19_999
