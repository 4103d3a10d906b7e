"""skfrank's scores beside their peers', in one run, with a check that the answers agree.

python benchmarks/peers.py

Needs fast-select, skrebate, a JDK and Weka. Times are the best of a few warm runs by the wall
clock, on one thread, on `make_classification` data with two classes.
"""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import fast_select
import numba
import numpy as np
import relief_peers
import weka_peer
from harness import agreement, best, comparison, report
from sklearn.datasets import make_classification
from sklearn.feature_selection import mutual_info_classif
from sklearn.preprocessing import KBinsDiscretizer

from skfrank import AURCScorer, info_gain, mrmr


def binned(shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    X, y = make_classification(*shape, n_informative=10, random_state=0)
    return KBinsDiscretizer(5, encode="ordinal", strategy="uniform").fit_transform(X).astype(int), y


def information_gain() -> Iterator[dict[str, Any]]:
    for shape in [(5_000, 100), (500, 10_000)]:
        X, y = make_classification(*shape, random_state=0)
        (theirs, their_time), (ours, our_time) = (
            weka_peer.score("InfoGainAttributeEval", X, y),
            best(partial(info_gain, X, y)),
        )
        work = f"`info_gain`, {shape[0]:,} x {shape[1]:,}"
        yield comparison(work, "Weka", their_time, our_time, agreement(ours, theirs))
    X, y = binned((5_000, 100))
    nats, their_time = best(partial(mutual_info_classif, X, y, discrete_features=True))
    ours, our_time = best(partial(info_gain, X, y, bins=5))
    work = "`info_gain`, 5,000 x 100 binned"
    yield comparison(work, "scikit-learn", their_time, our_time, agreement(ours, nats / np.log(2)))


def redundancy() -> Iterator[dict[str, Any]]:
    numba.set_num_threads(1)
    for shape, picks in [((5_000, 100), 10), ((5_000, 100), 100), ((1_000, 1_000), 50)]:
        X, y = binned(shape)
        peer, their_time = best(partial(fast_select.mRMR(picks, backend="cpu").fit, X, y))
        scores, our_time = best(partial(mrmr, X, y, n_ranked=picks))
        same = np.array_equal(np.argsort(-scores)[:picks], peer.top_features_)
        work = f"mRMR, {picks} of {shape[0]:,} x {shape[1]:,}"
        yield comparison(
            work, "fast-select", their_time, our_time, "same order" if same else "DIFFERS"
        )


def threads() -> dict[str, Any]:
    X, y = make_classification(20_000, 20, random_state=0)
    (one, their_time), (two, our_time) = (
        best(partial(AURCScorer(n_jobs=n_jobs, rerank=False).curve, "soap", X, y))
        for n_jobs in (1, 2)
    )
    work, same = "1-NN curve, n_jobs=2, 20,000 x 20", agreement(one.scores, two.scores)
    return comparison(work, "our one thread", their_time, our_time, same)


def measure() -> Iterator[dict[str, Any]]:
    yield from relief_peers.measure()
    yield threads()
    yield from information_gain()
    yield from redundancy()


if __name__ == "__main__":
    sys.exit(report(measure()))
