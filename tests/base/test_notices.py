"""skfrank leaves the process's warning filters as they were, on threads too."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest
from support import linear_table

from skfrank import SelectBestN, SelectByStability, SlowWarning, selection_stability
from skfrank._base import ignoring, muted, warn

X, S = linear_table(60)


@pytest.mark.parametrize("ranker", ["f_test", "ridge"])
def test_halves_and_folds_on_threads(ranker):
    before = list(warnings.filters)
    with joblib.parallel_config("threading"):
        SelectByStability(SelectBestN(ranker, 2), n_resamples=40, n_jobs=2).fit(X, S)
        selection_stability(SelectBestN(ranker, 2), X, S, n_jobs=2)
    assert warnings.filters == before


def test_only_the_first_half_warns():
    with pytest.warns(UserWarning, match="more than the 4") as caught:
        SelectByStability(SelectBestN("f_test", 9), n_resamples=5).fit(X, S)
    assert len(caught) == 1


def test_muting_holds_in_one_thread_and_spares_the_time():
    with pytest.warns(UserWarning) as caught, muted(), ThreadPoolExecutor(1) as pool:
        warn("muted")
        warn("slow", SlowWarning)
        pool.submit(warn, "elsewhere").result()
    assert [str(each.message) for each in caught] == ["slow", "elsewhere"]


def test_ignoring_may_overlap():
    before, first, second = list(warnings.filters), ignoring(message="a"), ignoring(message="b")
    first.__enter__(), second.__enter__()
    first.__exit__(None, None, None), second.__exit__(None, None, None)
    assert warnings.filters == before
