import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from skfrank import RankingCurve, SelectionBiasWarning, aurc
from skfrank._curves.metrics.ranks import roc_auc

SCORES = [0.5, 0.78, 0.8, 0.8, 0.6]


def curve(**options):
    return RankingCurve(range(1, 6), SCORES, [0.03] * 5, **options)


def test_definitions_5_and_6():
    for steps in range(1, 5):
        printed = sum(SCORES[i] + SCORES[i + 1] for i in range(steps)) / (2 * steps)
        assert aurc(SCORES, delta=steps / 4) == pytest.approx(printed)


def test_a_share_that_ends_between_points():
    assert aurc([0, 1], delta=0.5) == 0.25
    assert aurc([0, 1, 1], [1, 2, 10]) == pytest.approx(8.5 / 9)


@pytest.mark.parametrize(
    ("scores", "k", "message"),
    [
        ([], None, "scores"),
        ([np.nan], None, "scores"),
        ([1, 1], [2, 1], "k must"),
        ([1], [1, 2], "k must"),
    ],
)
def test_bad_points(scores, k, message):
    with pytest.raises(ValueError, match=message):
        aurc(scores, k)


def test_the_scorers_delta_is_the_default():
    assert curve(delta=0.5).aurc() == aurc(SCORES, delta=0.5) != curve(delta=0.5).aurc(1)


def test_performance_runs_from_the_step_to_1():
    assert curve().performance().index.tolist() == [step / 20 for step in range(1, 21)]
    assert curve().performance(0.4).to_dict() == {d: aurc(SCORES, delta=d) for d in (0.4, 0.8, 1)}


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans())))
def test_the_quick_roc_auc_is_scikit_learns(pairs):
    scores, is_positive = map(np.array, zip(*pairs, (2, True), (2, False), strict=True))
    assert roc_auc(scores[None], is_positive, np.ones((len(scores), 1)))[0, 0] == pytest.approx(
        roc_auc_score(is_positive, scores), abs=1e-14
    )


def test_best_k():
    assert (curve().best_k(), curve().best_k("one_se")) == (3, 2)
    assert RankingCurve([1, 2], [0.3, 0.1 + 0.2], [np.nan] * 2).best_k("one_se") == 1
    with pytest.raises(ValueError, match="rule"):
        curve().best_k("worst")
    with pytest.warns(SelectionBiasWarning):
        curve(optimistic=True).best_k()


def test_only_an_optimistic_curve_says_so():
    for show in (repr, RankingCurve._repr_html_):
        assert "optimistic" in show(curve(optimistic=True))
        assert "optimistic" not in show(curve())
