"""The report's page."""

import re
import sys
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from skfrank import feature_report

pytest.importorskip("jinja2")
AWKWARD = [
    "<script>alert(1)</script>",
    "$x_1$",
    "größe",
    '"><img src=x>',
    "{{ 7 * 7 }}",
    "$\\bad{$",
]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)


def table(n_columns):
    X, y = np.random.default_rng(0).normal(size=(60, n_columns)), np.arange(60) % 2
    X[:, :3] += 1.5 * y[:, None]
    return pd.DataFrame(X).add_prefix("c"), y


@pytest.fixture(scope="module")
def report():
    X, y = table(len(AWKWARD))
    y = pd.Series(np.array(AWKWARD)[y], name=AWKWARD[3])
    rankers = {AWKWARD[0]: "f_test", AWKWARD[5]: "soap"}
    X = X.assign(c0=np.resize(AWKWARD, 60)).set_axis(AWKWARD, axis=1)
    return feature_report(X, y, ranker=rankers, cv=3, always_keep=AWKWARD[:1])


def written(report, tmp_path):
    report.to_html(tmp_path / "page.html")
    return (tmp_path / "page.html").read_text("utf-8")


def test_users_text_stays_text(report, tmp_path):
    page = Page(written(report, tmp_path))
    assert set(AWKWARD) <= set(page.texts)
    tags = [tag for tag, _ in page.tags]
    assert "script" not in tags and tags.count("img") == 2


def test_it_refers_to_no_other_file(report, tmp_path):
    html = written(report, tmp_path)
    links = [
        value
        for _, attributes in Page(html).tags
        for name, value in attributes.items()
        if name in ("src", "srcset", "href")
    ]
    assert len(links) == 5 and all(link.startswith("data:") for link in links)
    assert not re.search(r"url\(|@import", html)


def test_the_answer_comes_first_and_the_file_is_always_the_same(report, tmp_path):
    html = written(report, tmp_path)
    answer = f"had no part in the choice, the list scores {report.score:.2f}."
    assert re.findall("<h2>(.*)</h2>", html) == [
        "What to check first",
        "The kept columns",
        "What a shorter list would cost",
        "Every other column",
        "The small print",
        "How it was found",
    ]
    first_screen = html.partition("<body>")[2].partition("<h2>")[0]
    assert answer in first_screen and not re.search("[pq]-value|standard error|AURC", first_screen)
    assert written(report, tmp_path) == html


def test_a_wide_table_is_whole_but_folded(tmp_path):
    X, y = table(700)
    html = written(feature_report(X, y, ranker="f_test", cv=2), tmp_path)
    assert set(X.columns) <= set(Page(html).texts)
    assert (
        html.partition("<details>")[0].partition("Every other")[2].count("<tr") == 51
        and html.count("<details>") == 2
    )


def test_a_notebook_gets_the_page_in_a_frame(report, tmp_path):
    ((tag, attributes),) = Page(report._repr_html_()).tags
    assert tag == "iframe" and attributes["srcdoc"] == written(report, tmp_path)


def test_without_the_extra_the_old_page_stays(report, tmp_path, monkeypatch):
    html = written(report, tmp_path)
    monkeypatch.setitem(sys.modules, "jinja2", None)
    with pytest.raises(ImportError, match=r"plot"):
        report.to_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text("utf-8") == html
    assert report._repr_html_() is None
    with pytest.warns(UserWarning, match="plot"):
        feature_report(*table(3), ranker="f_test", cv=2)
