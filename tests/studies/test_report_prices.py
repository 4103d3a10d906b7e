"""The report on groups of columns and their prices."""

from html import unescape

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from skfrank import feature_report
from skfrank._studies.report.result import summary_of

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(400, 7)), columns=list("abcdefg"))
X["c"] = X.a + X.c / 20
Y = 2 * X.a + X.e + RANDOM.normal(size=400) / 2
GROUPS = {"lab": ["a", "b"], "<kit>": ["c", "d"], "bank": ["e", "f"]}
PRICES = {"lab": 10, "<kit>": 0.1, "bank": 0.2, "g": 2}


def report_of(y=Y, **options):
    options = {"column_groups": GROUPS, "prices": PRICES, "ranker": "f_test", "cv": 3} | options
    return feature_report(X, y, "ridge", **options)


def page_of(report, tmp_path):
    report.to_html(tmp_path / "page.html")
    return (tmp_path / "page.html").read_text("utf-8")


def test_it_gives_the_prices_the_losses_and_the_saving(tmp_path):
    report = report_of()
    html, columns = page_of(report, tmp_path), report.columns
    assert set(report.kept) == set("cdef") and report.model[0].price_ == 0.3
    assert "Keep 2 of 4 groups (4 of 7 columns)" in repr(report) and "<kit>" not in html
    for text in (
        "The list costs 0.3. Everything costs 12.3, so that saves 12 (97%).",
        "Of its columns, 'c' does the work.",
        "Of its columns, 'e' does the work.",
        "against its price",
    ):
        assert text in unescape(html)
    assert columns.group_price[["a", "d", "g"]].tolist() == [10, 0.1, 2]
    assert_allclose(columns.loss_without_group[["d", "f", "a"]], [0.76, 0.19, np.nan], atol=0.06)
    assert summary_of(report).groups["tried"][0, 0] == 0.3


def test_the_pages_code_gives_the_same_model():
    report = report_of(
        column_groups=lambda name: "first" if name < "c" else None, prices={"first": 3}
    )
    names = {"X": X, "y": Y}
    exec("\n".join(summary_of(report).code), names)
    assert_allclose(names["model"].predict(X), report.model.predict(X))


def test_the_score_is_that_of_lists_within_the_budget(tmp_path):
    report = report_of(budget=0.1)
    assert report.kept == ["c", "d"] and report.score < report.all_columns_score - 0.1
    assert "within the budget of 0.1" in page_of(report, tmp_path)


def test_without_prices_it_speaks_of_none(tmp_path):
    html = page_of(report_of(prices=None), tmp_path)
    assert "The groups" in html and "price" not in html.partition("<h3>Code")[0].lower()


@pytest.mark.parametrize("budget", [None, 3])
def test_the_score_stays_nested_on_noise(budget):
    random = np.random.default_rng(1)
    table, prices = random.normal(size=(80, 120)), dict(enumerate(random.integers(1, 4, 40)))
    report = feature_report(
        table, np.arange(80) % 2, "ridge", ranker="f_test", cv=3, prices=prices, budget=budget,
        column_groups=lambda name: int(name[1:]) // 3,
    )  # fmt: skip
    assert summary_of(report).verdict != "beats chance"
    assert not summary_of(report).groups["is_clear"].any()
