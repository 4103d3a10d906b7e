import itertools
import re
import warnings
from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB

from skfrank import AURCScorer, SlowWarning, relieff
from skfrank._curves.shortcuts import near_ties
from skfrank._runtime import progress as _progress
from skfrank._runtime import threads
from skfrank._runtime.progress import track_progress
from skfrank.datasets import load_glass2


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(_progress, "_clock", lambda: now[0])
    return now


def loop(clock, n_steps, inside=lambda: None, seconds=1):
    with track_progress([1] * n_steps, f"A loop of {n_steps}", ["less"]) as progress:
        for _ in range(n_steps):
            clock[0] += seconds
            inside()
            progress.step()


def times_warned(clock, run):
    said = []
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        warnings.showwarning = lambda message, *_: said.append((clock[0], str(message)))
        run()
    return said


def test_long_work_says_so_once_near_its_start(clock):
    assert times_warned(clock, lambda: loop(clock, 600)) == [
        (3, "A loop of 600 will take about 10 minutes. To shorten it: less.")
    ]


def test_short_work_is_silent(clock):
    assert not times_warned(clock, lambda: loop(clock, 50))


def test_an_outer_loop_need_not_wait_for_its_first_step(clock):
    said = times_warned(clock, lambda: loop(clock, 10, lambda: loop(clock, 30), seconds=0))
    assert said == [(3, "A loop of 10 will take about 5 minutes. To shorten it: less.")]


def test_starting_workers_is_not_taken_for_the_pace(clock):
    def run():
        with track_progress([1] * 200, "A loop", ["less"]) as progress:
            progress.warms_up, clock[0] = True, 8
            for _ in range(200):
                clock[0] += 0.1
                progress.step()

    assert not times_warned(clock, run)


def advice(monkeypatch, ranker, X, y, **options):
    monkeypatch.setattr(_progress, "_clock", itertools.count(step=20).__next__)
    monkeypatch.setattr(threads, "_cores", lambda: 2)
    with pytest.warns(SlowWarning) as caught:
        AURCScorer(rerank=True, **options).curve(ranker, X, y)
    return " ".join(str(each.message) for each in caught)


def test_a_slow_curve_names_the_options(monkeypatch):
    X, _ = load_glass2()
    # With a numeric target, ReliefF runs afresh in every fold.
    said = advice(monkeypatch, "relieff", np.tile(X, 4)[::8], X["Al"][::8])
    assert re.search(r'cv=10, prefixes="log", n_jobs.*n_samples', said)


def test_a_slow_curve_suggests_nothing_that_is_set(monkeypatch):
    X, y = load_glass2()
    said = advice(
        monkeypatch,
        partial(relieff, n_samples=9),
        np.tile(X, 4),
        y,
        cv=10,
        prefixes="log",
        n_jobs=2,
    )
    assert "will take about" in said and "To shorten it" not in said


def test_float32_is_told_to_be_cast(monkeypatch):
    X, y = (part[:20] for part in load_glass2())
    monkeypatch.setattr(near_ties, "MANY_QUESTIONS", 5)
    with pytest.warns(SlowWarning, match="GaussianNB.*cast to float64"):
        AURCScorer(GaussianNB()).curve(["RI"], (X + 1e4).astype(np.float32), y)
    assert "cast to float64" in advice(
        monkeypatch, "soap", X.astype(np.float32), y, estimator=RidgeClassifier(), cv=2
    )
    assert "cast to float64" not in advice(
        monkeypatch, "soap", X, y, estimator=RidgeClassifier(), cv=2
    )
