"""For people who compare rankers: `max_k`, a control, and tables to take away."""

import numpy as np
import pytest
from scipy import stats

from skfrank import AURCScorer, Comparison, RankingCurve, aurc, compare_rankings
from skfrank.datasets import load_glass2

X, Y = load_glass2()


def made_up(areas, names="abcd", **options):
    return Comparison(
        {
            (f"d{row}", "nb", names[column]): RankingCurve([1, 2], [area] * 2, [0, 0], **options)
            for (row, column), area in np.ndenumerate(areas)
        }
    )


def test_max_k_ends_the_area():
    scores = [0.5, 1.0, 1.0, 0.0]
    assert [aurc(scores, max_k=k) for k in (1, 2, 3, 99)] == [0.5, 0.75, 0.875, aurc(scores)]
    assert aurc(scores, max_k=3, delta=0.5) == 0.75
    assert aurc([0.0, 1.0], [1, 5], max_k=3) == 0.25
    with pytest.raises(ValueError, match="max_k"):
        aurc(scores, max_k=0)


@pytest.mark.parametrize("prefixes", [None, [1, 3, 9]])
def test_max_k_stands_beside_every_delta(prefixes):
    curve = AURCScorer("nb", prefixes=prefixes).curve("soap", X, Y)
    expected = aurc(curve.scores, curve.k, max_k=4)
    scorer = AURCScorer("nb", prefixes=prefixes, max_k=4)
    assert (
        scorer("soap", X, Y)
        == scorer.curve("soap", X, Y).aurc()
        == curve.aurc(max_k=4)
        == expected
        != curve.aurc()
    )
    assert f"AURC[1..4] {expected:.4f}" in repr(scorer.curve("soap", X, Y))
    study = compare_rankings((X, Y), "soap", "nb", prefixes=prefixes, baselines=1)
    assert study.table(max_k=4).iloc[0, 0] == expected and f"{expected:.4f}" in study.to_latex(
        max_k=4
    )
    random = study.curves["data", "nb", "soap"].random_scores[0]
    assert study.baselines(max_k=4).iloc[0, 0] == aurc(random, curve.k, max_k=4)


def test_max_k_can_reverse_the_winner():
    early, late = (
        RankingCurve([1, 5, 100], scores, [0] * 3) for scores in ([0.8, 0.8, 0.6], [0.5, 0.7, 0.9])
    )
    study = Comparison(
        {
            (f"d{n}", "nb", name): curve
            for n in range(6)
            for name, curve in (("early", early), ("late", late))
        }
    )
    assert [study.friedman(max_k=k)["nb"].mean_ranks.idxmin() for k in (None, 5)] == [
        "late",
        "early",
    ]


def test_a_control_is_corrected_for_its_own_pairs_only():
    areas = np.random.default_rng(0).random((9, 4)) + np.array([0, 0.2, 1, 0.5])
    result = made_up(areas).friedman(control="c")["nb"]
    raw = sorted(
        (stats.wilcoxon(areas[:, 2], areas[:, other]).pvalue, "abcd"[other]) for other in (0, 1, 3)
    )
    adjusted = np.minimum(
        np.maximum.accumulate([factor * p for factor, (p, _) in zip((3, 2, 1), raw, strict=True)]),
        1,
    )
    assert result.pairwise.loc["c", [name for _, name in raw]].tolist() == pytest.approx(adjusted)
    assert np.isnan(result.pairwise.loc["a", "b"]) and "NaN" not in repr(result)
    assert result.p_value == made_up(areas).friedman()["nb"].p_value
    with pytest.raises(ValueError, match="control must be one of"):
        made_up(areas).friedman(control="z")


def test_to_frame_is_long():
    study = compare_rankings((X, Y), ["soap", "f_test"], ["nb", "nn"], cv=2)
    frame = study.to_frame()
    assert (
        list(frame) == ["dataset", "estimator", "ranker", "k", "score", "std_error"]
        and len(frame) == 36
    )
    for name, part in frame.groupby(["dataset", "estimator", "ranker"]):
        assert part.score.tolist() == study.curves[
            name
        ].scores.tolist() and part.k.tolist() == list(range(1, 10))


def test_to_latex_has_the_marks_and_the_average_and_keeps_text_as_text():
    lines = (
        made_up([[0.5, 0.7], [0.9, 0.9]], ["a_1 & 5%", r"\b{$^}"], optimistic=True)
        .to_latex()
        .splitlines()
    )
    assert (lines[0], lines[-1]) == (r"\begin{tabular}{lll}", r"\end{tabular}")
    assert r" & a\_1 \& 5\% & \textbackslash{}b\{\$\textasciicircum{}\} \\" in lines
    assert r"d0 & 0.5000 & \textbf{0.7000}* \\" in lines
    assert r"average & 0.7000 & \textbf{0.8000}* \\" in lines
    assert any("Optimistic" in line for line in lines)
    assert (
        r"d0 & \textbf{2.0000}* & 3.0000 \\"
        in made_up([[-2, -3]], scoring="neg_log_loss").to_latex()
    )
