"""Studies with only some values of k, or too few data sets for their tests."""

import warnings

import numpy as np
import pytest

from skfrank import Comparison, RankingCurve

pyplot = pytest.importorskip("matplotlib.pyplot")
K = [5, 10, 20, 30, 40, 50]


def study(n_datasets=7):
    noise = np.random.default_rng(0).normal(size=(n_datasets, 5, 6)) / 1000
    return Comparison(
        {
            (f"d{table}", "nb", f"r{place}"): RankingCurve(K, 0.9 - place / 20 + own, [0.01] * 6)
            for table in range(n_datasets)
            for place, own in enumerate(noise[table])
        }
    )


@pytest.fixture(autouse=True)
def closing():
    yield
    pyplot.close("all")


def test_only_the_k_that_were_run_are_named():
    assert list(study().wins()) == ["k=5", "AURC 25%", "AURC 50%", "AURC 100%"]
    assert "AURC{[}5..50]" in study().to_latex(max_k=50)
    panel = study().plot().flat[0]
    panel.figure.canvas.draw()
    ticks = [tick.get_text() for tick in panel.get_xticklabels(which="both")]
    assert {"5", "10", "20", "50"} <= set(ticks) and not any("times" in text for text in ticks)


def test_a_test_that_cannot_tell_any_pair_apart_says_so():
    with pytest.warns(
        UserWarning, match="no pair can reach.*at least 9 data sets.*control=, needs 8"
    ):
        study().plot_critical_difference()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        study(9).plot_critical_difference()
        ax = study(8).plot_critical_difference(control="r4")
    assert not [line for line in ax.lines if line.get_linewidth() == 4]  # all differ from it
    assert "from r4" in ax.get_xlabel()
