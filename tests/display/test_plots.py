import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from skfrank import (
    AURCScorer,
    Comparison,
    RankingCurve,
    SelectBestN,
    compare_rankings,
    rank_features,
    selection_stability,
)

pyplot = pytest.importorskip("matplotlib.pyplot")

NAMES = ["=1+1", "$x_1$", "<b>", "größe", r"$\nonsense$", "_hidden"]
Y = np.arange(40) % 2
X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 6)) + Y[:, None], columns=NAMES)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def study():
    data = {name: (X.iloc[shift:], Y[shift:]) for shift, name in enumerate(NAMES)}
    return compare_rankings(
        data, dict.fromkeys(NAMES, "soap"), ["nb", "nn"], cv=2, baselines=2, rerank=False
    )


def shown(ax):
    """Every text as it is drawn; mathematics would be marked."""
    ax.figure.canvas.draw()
    texts = ax.findobj(pyplot.Text)
    drawn = [text._preprocess_math(text.get_text()) for text in texts]
    assert not any(is_math for _, is_math in drawn)
    return "\n".join(text for text, _ in drawn)


def test_names_are_drawn_as_typed(study):
    for ax in (
        rank_features(X, Y).plot(),
        selection_stability(SelectBestN("relieff", 5), X, Y).plot(),
        study.plot(dataset=NAMES[4], estimator="nb"),
        study.plot_performance(estimator="nb"),
        study.plot_critical_difference(estimator="nb"),
    ):
        drawn = shown(ax)
        assert all(name in drawn for name in NAMES)


def test_names_are_escaped_in_notebooks(study):
    for result in (
        rank_features(X, Y),
        AURCScorer(rerank=False).curve("soap", X, Y),
        selection_stability(SelectBestN("relieff", 5), X, Y),
        study,
        study.table(),
        study.friedman()["nb"],
    ):
        html = result._repr_html_()
        assert (
            "<b>" not in html
            and "&lt;b&gt;" in html
            and "größe" in html
            and "mathjax_ignore" in html
        )
        assert "$x_1$" in repr(result)


def test_a_curve_draws_its_scores_band_baselines_and_chosen_k():
    curve, ax = AURCScorer(baselines=3).curve("soap", X, Y), pyplot.subplots()[1]
    assert curve.plot(ax) is ax
    scores, random, whole = (line.get_ydata() for line in ax.lines)
    assert_allclose([scores, random], [curve.scores, curve.random_scores.mean(axis=0)])
    assert whole[0] == curve.all_columns_score
    band, ring = ax.collections[:2]
    assert band.get_paths()[0].vertices[:, 1].max() == (curve.scores + curve.std_errors).max()
    assert ring.get_offsets().tolist() == [[curve.scores.argmax() + 1, curve.scores.max()]]


def test_axes_that_hold_an_optimistic_curve_say_so():
    honest = AURCScorer(rerank=True).curve("soap", X, Y)
    assert "optimistic" not in shown(honest.plot())
    assert "optimistic" in shown(honest.plot(AURCScorer(rerank=False).curve("soap", X, Y).plot()))


def test_panels(study):
    assert study.plot(dataset="<b>").shape == study.plot_critical_difference().shape == (2,)
    ax = pyplot.subplots()[1]
    assert study.plot_performance(ax) is ax and len(ax.lines) == 12
    assert ax.lines[0].get_ydata()[-1] == pytest.approx(study.table().iloc[:, 0].mean())
    with pytest.raises(ValueError, match="12 panels"):
        study.plot(pyplot.subplots(2)[1])


def test_a_curve_over_hundreds_of_columns_has_a_log_axis_and_its_k_is_labelled():
    short, long = (
        RankingCurve(np.arange(1, n), -abs(np.arange(1, n) - 7), np.ones(n - 1)).plot()
        for n in (50, 400)
    )
    assert (short.get_xscale(), long.get_xscale()) == ("linear", "log")
    assert [text.get_text() for text in long.texts] == ["k = 7"]


def test_the_number_of_bars():
    for result in (rank_features(X, Y), selection_stability(SelectBestN("relieff", 5), X, Y)):
        assert len(result.plot(n_features=2).patches) == 2


@pytest.mark.parametrize("shape", [(4, 1), (16, 3), pytest.param((40, 2), marks=pytest.mark.slow)])
def test_a_study_of_many_data_sets_fits_a_page(study, shape):
    curves = {
        (f"set {row}", f"model {column}", name): study.curves["<b>", "nb", name]
        for row, column in np.ndindex(shape)
        for name in NAMES
    }
    panels = Comparison(curves).plot()
    figure = panels.flat[0].figure
    assert panels.shape == tuple(size for size in shape if size > 1)
    assert (figure.get_size_inches() <= [11.7, 16.5]).all() and len(figure.axes) == panels.size
    assert panels.flat[-1].get_title() == f"set {shape[0] - 1}: model {shape[1] - 1}"
    if shape[0] == 4:
        drawn = shown(figure)
        assert all(text in drawn for text in [*NAMES, "optimistic"])
