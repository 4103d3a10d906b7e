"""The report for a time to an event."""

from html import unescape

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from support import benchmark_script, survival_table

from skfrank import feature_report
from skfrank._studies.report.result import summary_of

X, Y = survival_table()


def report_of(table=X, model="ridge", y=Y, **options):
    options = {"ranker": "f_test", "cv": 3, "target_type": "survival"} | options
    return feature_report(table, y, model, **options)


def test_it_counts_the_events_and_says_sooner_or_later(tmp_path):
    report = report_of(X.assign(b=np.where(X.b > 0, "<slow>", "quick")), "blend", cv=5)
    effects = report.columns.effect
    assert (effects["a"], effects["b"]) == (
        "higher values: sooner",
        "soonest at 'quick'; latest at '<slow>'",
    )
    assert report.chance_score == 0.5 < report.interval[0] and report.columns.qvalue["d"] > 0.05
    report.to_html(tmp_path / "page.html")
    html = (tmp_path / "page.html").read_text("utf-8")
    assert f"'days' until 'died': {Y.died.sum()} events" in unescape(html) and "<slow>" not in html
    assert html.count('aria-label="Kaplan-Meier curves"') == len(report.kept)

    slow, quick = summary_of(report).pictures["b"]["curves"]
    assert slow[:3] == ["<slow>", (X.b > 0).sum(), Y.died[X.b > 0].sum()]
    at = np.median(Y.days) / Y.days.max()
    assert np.interp(at, *np.transpose(quick[3])) < np.interp(at, *np.transpose(slow[3])) - 0.1


@pytest.mark.parametrize("model", ["ridge", Ridge()], ids=str)
def test_the_pages_code_gives_the_same_model(model):
    weights = np.arange(300) % 3
    report = report_of(model=model, sample_weight=weights)
    assert report.columns.effect["b"] == "higher values: later"
    names = {"X": X, "y": Y, "estimator": model, "sample_weight": weights}
    exec("\n".join(summary_of(report).code), names)
    assert_allclose(names["model"].predict(X), report.model.predict(X))
    assert report.model.score(X, Y) > 0.7


def test_the_time_or_the_event_among_the_columns_is_a_leak():
    with pytest.warns(UserWarning, match="Possible leak"):
        report = report_of(X.assign(months=Y.days / 30, cause=np.where(Y.died, "heart", "none")))
    assert set(summary_of(report).leaks) == {"months", "cause"}


def test_with_prices_and_forward_in_time():
    table = X.assign(entered=np.arange(300))
    report = report_of(table, column_groups={"lab": ["a", "c"]}, prices={"lab": 2}, time="entered")
    assert report.model[0].kept_groups_ == ["lab", "b"] and "forward in time" in repr(report)


@pytest.mark.slow
@pytest.mark.parametrize("case", ["heavy", "dependent"])
def test_noise_does_not_beat_chance(case):
    with benchmark_script("survival.py") as script:
        tables = [script["simulate"](case, seed) for seed in range(20)]
    verdicts = [summary_of(report_of(table, y=y)).verdict for table, y, _ in tables]
    assert verdicts.count("beats chance") <= 1
