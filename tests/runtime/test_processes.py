"""Threads, workers, forks, clusters, signals and awkward installs."""

import contextlib
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest
from sklearn.linear_model import LogisticRegression
from support import ROOT

import skfrank
from skfrank import AURCScorer, C45Classifier, Comparison, NaiveBayesClassifier, compare_rankings
from skfrank.datasets import load_glass2, load_voting

pytestmark = pytest.mark.slow
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def start(code, *arguments, **options):
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def areas():
    X, y = load_glass2()
    return [
        AURCScorer(estimator, n_jobs=2)(ranker, X, y)
        for estimator, ranker in [
            (None, "relieff"),
            (NaiveBayesClassifier(), "mrmr"),
            (C45Classifier(), "soap"),
        ]
    ]


def test_several_threads():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: areas(), range(8))) == [areas()] * 8


@pytest.mark.parametrize(
    "backend", ["loky", "threading", pytest.param("multiprocessing", marks=on_posix)]
)
def test_joblib_backends(backend):
    data = load_glass2()

    def run(n_jobs):
        study = compare_rankings(data, cv=3, n_jobs=n_jobs).table().to_numpy().tolist()
        return study, AURCScorer(LogisticRegression(), cv=3, n_jobs=n_jobs)("soap", *data)

    with joblib.parallel_config(backend):
        found = run(2)
    assert found == run(None)


@on_posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_after_a_fork():
    expected, context = areas(), multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put(areas()), daemon=True)
    child.start()
    assert answers.get(timeout=120) == expected


@pytest.fixture(scope="module")
def cluster():
    """One for all tests, since starting its workers takes most of their time."""
    with pytest.importorskip("distributed").LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        yield cluster


@contextlib.contextmanager
def on_dask(cluster):
    with cluster.get_client() as client, joblib.parallel_config(backend="dask"):
        client.wait_for_workers(2)  # an earlier test may have taken one down
        yield


def test_workers_and_dask_give_the_same_draws(cluster, tmp_path):
    (X, y), home = load_glass2(), os.getpid()

    def witness(name):
        def score(X, y):
            if os.getpid() != home:
                (tmp_path / name).touch()
            return skfrank.f_test(X, y)

        return score

    def run(n_jobs):
        report = skfrank.feature_report(X, y, ranker=witness("report"), cv=2, n_jobs=n_jobs)
        selectors = [
            skfrank.SelectByFDR(witness("fdr"), 0.2),
            skfrank.SelectAboveNoise(witness("noise"), n_rounds=10),
            skfrank.SelectByStability(skfrank.SelectBestN(witness("halves"), 3), n_resamples=10),
        ]
        rankings = [each.set_params(n_jobs=n_jobs).fit(X, y).get_ranking() for each in selectors]
        return (
            report.score,
            report.columns.to_csv(),
            [each.to_frame().to_csv() for each in rankings],
        )

    expected = run(None)
    with on_dask(cluster):
        assert run(None) == expected
    assert sorted(os.listdir(tmp_path)) == ["fdr", "halves", "noise", "report"]
    assert run(2) == expected


@pytest.mark.parametrize("lose_a_worker", [False, True])
def test_dask(cluster, tmp_path, lose_a_worker):
    home = os.getpid()

    class Witness(LogisticRegression):
        """Leaves a mark for each fit on a worker, and may take its worker down, once."""

        def fit(self, X, y):
            if os.getpid() != home:
                (tmp_path / f"{os.getpid()}-{time.monotonic_ns()}").touch()
                time.sleep(0.05)
                if lose_a_worker and len(os.listdir(tmp_path)) > 25:
                    with contextlib.suppress(FileExistsError):
                        (tmp_path / "lost").touch(exist_ok=False)
                        os._exit(1)
            return super().fit(X, y)

    def run():
        data = load_glass2()
        study = compare_rankings(data, estimators=[Witness(), "nb"], cv=2, prefixes=[1, 3, 9])
        curve = AURCScorer(Witness(), cv=3, rerank=True).curve("soap", *data)
        return study.table().to_numpy().tolist(), curve.scores.tolist()

    with on_dask(cluster):
        found = run()
    assert found == run()
    workers = {name.partition("-")[0] for name in os.listdir(tmp_path)}
    assert len(workers - {"lost"}) >= 2 and ("lost" in workers) == lose_a_worker


@on_posix
def test_a_killed_study_resumes(tmp_path):
    code = """
        import os, signal, sys
        from skfrank import compare_rankings
        from skfrank._curves.setup import CurveSetup
        from skfrank.datasets import load_glass2, load_voting

        trace, traced = CurveSetup.trace, []

        def counting(*inputs):
            if len(traced) == int(sys.argv[2]):
                os.kill(os.getpid(), signal.SIGKILL)
            traced.append(1)
            return trace(*inputs)

        CurveSetup.trace = counting
        data = {"glass2": load_glass2(), "voting": load_voting()}
        study = compare_rankings(data, ["soap", "relieff"], ["nb", "nn"], memory=sys.argv[1])
        study.to_json(sys.argv[1] + "/study.json")
        print(len(traced))
    """
    killed = start(code, tmp_path, 5)
    killed.communicate()
    assert killed.returncode == -signal.SIGKILL
    assert start(code, tmp_path, -1).communicate()[0] == "3\n"
    data = {"glass2": load_glass2(), "voting": load_voting()}
    expected = compare_rankings(data, ["soap", "relieff"], ["nb", "nn"]).table()
    assert Comparison.from_json(tmp_path / "study.json").table().equals(expected)


@on_posix
def test_ctrl_c_ends_work_that_would_take_hours():
    child = start("""
        import os, signal, threading
        import numpy as np
        from skfrank import AURCScorer, C45Classifier, relieff

        signal.signal(signal.SIGINT, signal.default_int_handler)
        X = np.random.default_rng(0).random((400_000, 8))
        y = np.arange(len(X)) % 2
        for work in (
            lambda X, y: relieff(X, y, n_jobs=2),
            lambda X, y: AURCScorer(n_jobs=2).curve(range(8), X, y),
            lambda X, y: AURCScorer(C45Classifier(), rerank=True).curve("soap", X, y),
        ):
            work(X[:30], y[:30])
            timer = threading.Timer(1.5, os.kill, [os.getpid(), signal.SIGINT])
            timer.start()
            try:
                work(X, y)
            except KeyboardInterrupt:
                timer.join()
                print("stopped with", threading.active_count(), "thread")
    """)
    try:
        assert child.communicate(timeout=300)[0] == "stopped with 1 thread\n" * 3
    finally:
        child.kill()


SOAP = "import skfrank; print(skfrank.soap([[1], [2], [3], [4]], [0, 0, 1, 1]).round(2))"


def test_an_install_where_nothing_is_writable(tmp_path):
    shutil.copytree(
        ROOT / "skfrank", tmp_path / "skfrank", ignore=shutil.ignore_patterns("__pycache__")
    )
    # A file in each cache folder's place stops even root, which permissions would not.
    for module in tmp_path.rglob("__init__.py"):
        (module.parent / "__pycache__").touch()
    nowhere = str(tmp_path / "skfrank" / "__pycache__")
    env = os.environ | dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], nowhere)
    output, errors = start(SOAP + "; print(skfrank.__file__)", env=env, cwd=tmp_path).communicate()
    assert output.split() == ["[0.67]", str(tmp_path / "skfrank" / "__init__.py")], errors
