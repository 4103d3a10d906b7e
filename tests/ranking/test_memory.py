"""`memory=` gives new scores after any change to the user's own code or data."""

import os
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest
import sklearn
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from support import ROOT

from skfrank import SelectBestN, SelectByCurve, compare_rankings
from skfrank._ranking.description import CodeHasher
from skfrank.datasets import load_glass2

X, Y = load_glass2()
SCRIPT = """
import functools
from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator

BEST, SETTINGS = 1, {"shift": 0}

def favour(column):
    return np.arange(9) == column + SETTINGS["shift"]

def function(X, y):
    return favour(BEST)

class Base(BaseEstimator):
    def fit(self, X, y):
        self.scores_ = favour(self.best)
        return self

class Ranker(Base):
    best = 1

@functools.wraps(function)
def wrapper(X, y):
    return function(X, y)

def recursive(X, y, depth=2):
    return recursive(X, y, depth - 1) if depth in {1, 2, "a", "b"} else favour(recursive.best)
recursive.best = 1

@functools.cache
def remembered():
    return 1

@dataclass
class Favour:
    best: int = 1

    @functools.cached_property
    def unused(self):
        return 0

    def __getstate__(self):
        return {}

    def __call__(self, X, y):
        return favour(self.best)

favourite = Favour()

class Helpers:
    @staticmethod
    def best():
        return BEST

class Table(dict):
    pass

TABLE = Table(best=1)
"""


def by_selector(ranker, memory):
    return SelectBestN(ranker, 1, memory=memory).fit(X, Y).ranking_.argmin()


def by_curve(ranker, memory):
    return SelectByCurve("nb", ranker, cv=2, memory=memory).fit(X, Y).ranking_.argmin()


def by_study(ranker, memory):
    study = compare_rankings((X, Y), [ranker], "nb", cv=2, rerank=False, memory=memory)
    (curve,) = study.curves.values()
    return curve.ranking.order[0]


@pytest.fixture
def script():
    names = {"__name__": "__main__"}
    exec(SCRIPT, names)
    return names


@pytest.mark.parametrize("best", [by_selector, by_curve, by_study])
@pytest.mark.parametrize(
    ("ranker", "change"),
    [
        ("Ranker()", "Ranker.best = 4"),
        ("Ranker()", "Base.fit = lambda self, X, y: setattr(self, 'scores_', favour(4))"),
        ("Ranker()", "SETTINGS['shift'] = 3"),
        ("function", "BEST = 4"),
        ("wrapper", "BEST = 4"),
        ("functools.partial(function)", "BEST = 4"),
        ("recursive", "recursive.best = 4"),
        ("lambda X, y: favour(remembered())", "remembered = functools.cache(lambda: 4)"),
        ("lambda X, y: favour(TABLE['best'])", "TABLE['best'] = 4"),
        ("lambda X, y: favour(Helpers.best())", "BEST = 4"),
        ("favourite", "favourite.best = 4"),
        ("favourite.__call__", "favourite.best = 4"),
        ("function", "SETTINGS['shift'] = 3"),
        ("function", "favour = lambda column: np.arange(9) == 4"),
    ],
)
def test_an_edit_gives_new_scores(script, tmp_path, best, ranker, change):
    assert best(eval(ranker, script), tmp_path) == 1
    entries = set(tmp_path.rglob("output.pkl"))
    assert best(eval(ranker, script), tmp_path) == 1
    assert entries and set(tmp_path.rglob("output.pkl")) == entries
    exec(change, script)
    assert best(eval(ranker, script), tmp_path) == 4


@pytest.mark.parametrize("best", [by_selector, by_curve, by_study])
def test_a_rankers_own_bookkeeping_is_no_change(tmp_path, best):
    calls = []

    def counting(X, y):
        calls.append(len(y))
        return np.arange(9.0)

    best(counting, tmp_path)
    before = len(calls)
    best(counting, tmp_path)
    assert len(calls) == before > 0


@pytest.mark.parametrize("best", [by_selector, by_curve, by_study])
def test_what_cannot_be_hashed_is_not_cached(tmp_path, best):
    lock, favourite = threading.Lock(), [2]

    def ranker(X, y):
        with lock:
            return np.arange(9) == favourite[0]

    assert best(ranker, tmp_path) == 2
    favourite[0] = 5
    assert best(ranker, tmp_path) == 5


def test_a_request_for_weights_is_in_the_key_but_n_jobs_is_not():
    with sklearn.config_context(enable_metadata_routing=True):
        declining = LogisticRegression().set_fit_request(sample_weight=False)
    keys = [CodeHasher().hash(each) for each in (LogisticRegression(), declining)]
    assert CodeHasher().hash(LogisticRegression(n_jobs=2)) == keys[0] != keys[1]


@pytest.mark.slow
def test_the_users_code_has_one_hash_in_every_process():
    code = SCRIPT + (
        "from skfrank._ranking.description import CodeHasher; "
        "print(CodeHasher().hash([Ranker(), wrapper, recursive, remembered, favourite, TABLE]))"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | seed)
        for seed in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"})
    )
    assert first == second


def test_a_list_in_a_closure_counts_as_it_is_now(tmp_path):
    favourite = [2]

    def ranker(X, y):
        return np.arange(9) == favourite[0]

    assert by_selector(ranker, tmp_path) == 2
    favourite[0] = 5
    assert by_selector(ranker, tmp_path) == 5


class Echo(BaseEstimator):
    """Ranks first the column that the first row's group or weight points to."""

    def fit(self, X, y, groups=(0,), sample_weight=(0,)):
        self.scores_ = np.arange(9) == groups[0] + sample_weight[0]
        return self


def test_groups_weights_and_kept_columns_are_in_the_key(tmp_path):
    def best(always_keep=None, **metadata):
        selector = SelectBestN(Echo(), 1, memory=tmp_path, always_keep=always_keep)
        return selector.fit(
            X, Y, **{name: np.full(len(Y), n) for name, n in metadata.items()}
        ).ranking_.argmin()

    found = [
        best(),
        best(groups=2),
        best(groups=3),
        best(sample_weight=4),
        best(sample_weight=5),
        best([6]),
    ]
    assert found == [0, 2, 3, 4, 5, 6]


def test_a_folder_with_packages_in_its_name_is_the_users(tmp_path):
    path = tmp_path / "my-packages" / "ranker.py"
    path.parent.mkdir()
    path.write_text("SCORES = [1, 2]\ndef score(X, y):\n    return SCORES\n")
    scope = {"__name__": "ranker"}
    exec(compile(path.read_text(), str(path), "exec"), scope)
    selector = SelectBestN(scope["score"], 1, memory=tmp_path / "cache")
    for scope["SCORES"] in ([1, 2], [5, 3]):
        assert selector.fit([[0, 1], [1, 0]], [0, 1]).scores_.tolist() == scope["SCORES"]


@pytest.mark.slow
def test_an_upgrade_that_corrects_a_score(tmp_path):
    shutil.copytree(ROOT / "skfrank", tmp_path / "skfrank")
    code = (
        "from skfrank import SelectBestN; "
        "print(SelectBestN('lasso', 1, memory='cache').fit([[0.0], [1]], [0, 1]).scores_)"
    )
    said = [subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)]
    with (tmp_path / "skfrank" / "_scores" / "lasso" / "scores.py").open("a") as file:
        file.write("\norder_scores = lambda *given: np.full(1, 8.0)\n")
    said.append(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True))
    assert said == ["[0.]\n", "[7.]\n"]
