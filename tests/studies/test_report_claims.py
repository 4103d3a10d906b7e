"""Every claim on the page, against the report's facts and against refits, on public tables.

To keep it short, a table is thinned to about 1,000 rows and 200 columns, unless the environment
variable SKFRANK_WHOLE_TABLES is set.
"""

import html
import os
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat
from support import SHARED, required

from skfrank import AURCScorer, feature_report
from skfrank._curves.metrics.default import roc_auc_ovr
from skfrank._studies.report.result import summary_of
from skfrank.datasets import read_table

pytest.importorskip("jinja2")
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]

IS_WHOLE = bool(os.environ.get("SKFRANK_WHOLE_TABLES"))
N_FOLDS = 5 if IS_WHOLE else 3
TABLES = {
    "classes": "Prostate-GE TOX-171 arrhythmia colon cylinder-bands madelon spambase splice "
    "waveform5000",
    "numeric": "ailerons auto93 autoprice bank32nh bodyfat cholesterol cpu-act elevators pbc pol "
    "puma32H triazines",
}
NUMBER = r"(-?\d[\d,]*(?:\.\d+)?)"


def load(kind, name):
    (path,) = required(SHARED / "suite" / kind).glob(f"{name}.*")
    if path.suffix == ".mat":
        stored = loadmat(path)
        X, y = pd.DataFrame(stored["X"]).add_prefix("x"), pd.Series(stored["Y"].ravel())
    else:
        X, y = read_table(path)
    rows = np.flatnonzero(y.notna())
    if not IS_WHOLE:
        rows = rows[:: max(1, round(len(rows) / 1000))]
        X = X.iloc[:, :: max(1, round(X.shape[1] / 200))]
    return X.iloc[rows], y.iloc[rows]


def plain(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def shows(written, value):
    """Whether a figure is this value, rounded."""
    half_unit = 0.5001 * 10.0 ** -len(written.partition(".")[2])
    return abs(float(written.replace(",", "")) - value) <= half_unit


def check_answer(text, report):
    assert not re.search(r"longer list|\bnan\b|unknown", text)
    score, whole = re.search(f"list scores {NUMBER}. All columns score {NUMBER}", text).groups()
    assert shows(score, report.score) and shows(whole, report.all_columns_score)
    cost = re.search(f"choosing costs {NUMBER}", text)
    assert (float(cost[1]) if cost else 0) == pytest.approx(max(float(whole) - float(score), 0))

    low, high, chance = re.search(f"from {NUMBER} to {NUMBER} .*?scores {NUMBER}", text).groups()
    assert all(map(shows, (low, high, chance), (*report.interval, report.chance_score)))
    is_confirmed = f"Keep {len(report.kept)} of {len(report.columns):,} columns: the score" in text
    assert is_confirmed == (float(low) > float(chance))
    assert is_confirmed == (report.interval[0] > report.chance_score)

    n_needed = (report.columns["needed"] <= 0.1).sum()
    assert is_confirmed or not n_needed
    if 0 < n_needed < len(report.kept):
        assert f"{n_needed} of the {len(report.kept)} kept columns" in text
    assert ("kept column is shown to be needed" in text) == (n_needed == len(report.kept))


def check_kept(text, facts):
    assert not re.search(r"unrelated|useless|add nothing|no fold|is -|is 0\.0+ worse", text)
    assert facts["effect"] and facts["effect"].lower() in text.lower()
    assert ("Needed." in text) == (facts["needed"] <= 0.1) == (facts["loss_low"] > 0)
    assert facts["loss_low"] <= facts["loss_without"] <= facts["loss_high"]
    if loss := re.search(f"Without it the score is {NUMBER} worse", text):
        assert shows(loss[1], facts["loss_without"])
        assert ("could be luck" in text) == (facts["needed"] > 0.1)
    else:
        assert facts["loss_without"] < 0.001 or "stand in for each other" in text
    assert facts["qvalue"] > 0.05 or "The q-value" not in text


def check_dropped(reason, facts, report, score):
    name, kept = facts.name, frozenset(report.kept)
    if reason.startswith("unrelated"):
        assert facts["qvalue"] > 0.05 and facts["chosen"] < 0.25
        assert name not in set(report.columns["stand_in"])
    elif reason.startswith("covered by"):
        covers = summary_of(report).covers[name]
        assert set(covers) <= kept and all(repr(each) in reason for each in covers)
        rest = kept - set(covers)
        uncovered, gain = (score(base | {name}) - score(base) for base in (rest, kept))
        assert uncovered > max(gain, 0), (name, reason)
    else:
        assert re.match("would add|never varies|ranks too low|likely an identifier", reason)


@pytest.mark.parametrize(
    ("kind", "name"), [(kind, name) for kind, names in TABLES.items() for name in names.split()]
)
def test_the_page_is_true(kind, name, tmp_path):
    X, y = load(kind, name)
    report = feature_report(X, y, cv=N_FOLDS, target_type=kind)
    report.to_html(tmp_path / "page.html")
    page, columns = (tmp_path / "page.html").read_text("utf-8"), report.columns
    scoring = summary_of(report).scoring

    @cache
    def score(names):
        """By the model itself, through `cross_val_score`."""
        if not names:
            return report.chance_score
        scorer = AURCScorer(
            "blend",
            cv=N_FOLDS,
            scoring=roc_auc_ovr if scoring == "roc_auc_ovr" else scoring,
            prefixes=[len(names)],
            target_type=kind,
        )
        used = [column for column in X if column in names]
        return scorer.curve(used, X if X.shape[1] < 100 else X[used], y).scores[0]

    check_answer(plain(page.partition("<body>")[2].partition("<h2>")[0]), report)
    cards = re.findall('<div class="card">(.*?)<table', page, re.S)
    for card, column in zip(cards, report.kept, strict=True):
        check_kept(plain(card), columns.loc[column])
    reasons = re.findall('<td class="reason">(.*?)</td>', page, re.S)
    for reason, column in zip(reasons, columns.index[len(cards) :], strict=True):
        check_dropped(plain(reason), columns.loc[column], report, score)


def test_no_table_of_the_suite_is_passed_over():
    for kind, names in TABLES.items():
        paths = required(SHARED / "suite" / kind).iterdir()
        assert {path.name.partition(".")[0] for path in paths} == set(names.split())
