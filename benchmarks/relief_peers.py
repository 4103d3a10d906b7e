"""The Relief rows of peers.py."""

from collections.abc import Callable
from functools import partial
from typing import Any

import fast_select
import numba
import numpy as np
import skrebate
import weka_peer
from harness import agreement, best, comparison
from scipy.spatial.distance import cdist
from sklearn.datasets import make_classification

from skfrank import multisurf, relieff

Score = Callable[[np.ndarray, np.ndarray], np.ndarray]

FLOAT32, FLOAT64 = 1e-5, 1e-9  # how far scores may differ; fast-select's are float32
SIZES = [(5_000, 100), (20_000, 20), (500, 10_000)]
MULTISURF_SIZES = [(5_000, 100), (8_000, 20), (500, 10_000)]


def table(shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    return make_classification(*shape, random_state=0)


def fitted(estimator: Any) -> Score:
    return lambda X, y: estimator.fit(X, y).feature_importances_


def timed(score: Score, shape: tuple[int, int]) -> tuple[np.ndarray, float]:
    X, y = table(shape)
    return best(partial(score, X, y), warm_up=partial(score, X[:50], y[:50]))


def compare(
    method: str,
    shape: tuple[int, int],
    score: Score,
    peer: str,
    theirs: tuple[np.ndarray, float],
    tolerance: float,
) -> dict[str, Any]:
    scores, seconds = timed(score, shape)
    work, answers = (
        f"{method}, {shape[0]:,} x {shape[1]:,}",
        agreement(scores, theirs[0], tolerance),
    )
    return comparison(work, peer, theirs[1], seconds, answers)


def plain_multisurf(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The published method, a row at a time, in float64."""
    scaled, scores = X / np.ptp(X, axis=0), np.zeros(X.shape[1])
    for row, values in enumerate(scaled):
        distances, others = cdist([values], scaled, "cityblock")[0], np.arange(len(y)) != row
        near = others & (distances < distances[others].mean() - distances[others].std() / 2)
        for sign, chosen in ((-1, near & (y == y[row])), (1, near & (y != y[row]))):
            if chosen.any():
                scores += sign * np.abs(scaled[chosen] - values).mean(axis=0)
    return scores / len(y)


def compare_multisurf(shape: tuple[int, int], theirs: tuple[np.ndarray, float]) -> dict[str, Any]:
    """fast-select's float32 scores drift as rows are added, so the definition decides."""
    row = compare("MultiSURF", shape, multisurf, "fast-select", theirs, FLOAT32)
    if row["agreement"].startswith("DIFFERS"):
        X, y = table(shape)
        exact = plain_multisurf(X, y)
        our_gap, their_gap = np.abs(multisurf(X, y) - exact).max(), np.abs(theirs[0] - exact).max()
        if our_gap <= FLOAT64:
            row["agreement"] = f"off the definition by {our_gap:.0e}, the peer by {their_gap:.0e}"
    return row


def measure() -> list[dict[str, Any]]:
    """A row a comparison.

    `agreement` gives the largest difference in any score, and starts with "DIFFERS" if that is
    more than rounding, unless the definition shows the peer to be the one that is off.
    """
    rows = []
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        peer = fitted(fast_select.ReliefF(n_neighbors=10, backend="cpu", n_jobs=1))
        for shape in SIZES:
            theirs = timed(peer, shape)
            rows.append(compare("ReliefF", shape, relieff, "fast-select", theirs, FLOAT32))
        peer = fitted(fast_select.MultiSURF(backend="cpu", n_jobs=1))
        for shape in MULTISURF_SIZES:
            rows.append(compare_multisurf(shape, timed(peer, shape)))
    finally:
        numba.set_num_threads(threads)

    shape = (5_000, 100)
    theirs = weka_peer.score("ReliefFAttributeEval", *table(shape))
    rows.append(compare("ReliefF", shape, relieff, "Weka", theirs, FLOAT64))

    shape = (500, 20)
    theirs = timed(fitted(skrebate.ReliefF(n_neighbors=10)), shape)
    rows.append(compare("ReliefF", shape, relieff, "skrebate", theirs, FLOAT64))
    theirs = timed(fitted(skrebate.MultiSURF()), shape)
    rows.append(compare("MultiSURF", shape, multisurf, "skrebate", theirs, FLOAT64))

    shape, on_two = (20_000, 20), partial(relieff, n_jobs=2)
    theirs = timed(relieff, shape)
    rows.append(compare("ReliefF, n_jobs=2", shape, on_two, "our one thread", theirs, 0))
    return rows
