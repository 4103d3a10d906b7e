"""Choosing a ranker and a number of columns, with as little work as will tell."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from skfrank._base import NOISE
from skfrank._curves.chance import Estimate
from skfrank._curves.metrics.errors import Measured, corrected_error, over_folds
from skfrank._curves.orders import Orders
from skfrank._curves.result import RankingCurve, aurc
from skfrank._curves.setup import CurveSetup
from skfrank._runtime.progress import track_progress

INCUMBENT = "forward"  # or else the first candidate
# For a model that must be fitted for every k:
N_POINTS = 8  # of the curve
N_CONTESTED = 3  # of those, at which the candidates are compared
N_REFINEMENTS = 3  # further points, near the k that will be kept

FindOrders = Callable[[str, CurveSetup], Orders]  # a candidate's, on some folds
# The number of columns, from a curve's k, scores and errors, and the k to choose among.
ChooseK = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], int]


class Trace:
    """One candidate's curve, which can grow by more folds or more values of k."""

    def __init__(self, model: Any, setup: CurveSetup, found: Orders, k: np.ndarray) -> None:
        self.model, self.setup, self.found, self.k = model, setup, found, k
        self.measured = setup.evaluate(model, found.orders, k)

    def add_folds(self, whole: CurveSetup, added: CurveSetup, found: Orders) -> None:
        """`whole` has the folds so far, and then those of `added`."""
        more = added.evaluate(self.model, found.orders, self.k).by_fold
        assert more is not None and self.measured.by_fold is not None
        self.measured = over_folds(whole.judged_folds, np.hstack([self.measured.by_fold, more]))
        self.setup = whole
        if found.ranking is None:  # each fold has its own order
            self.found = replace(found, orders=self.found.orders + found.orders)

    def add_points(self, k: np.ndarray) -> None:
        if not len(new := np.setdiff1d(k, self.k)):
            return
        more = self.setup.evaluate(self.model, self.found.orders, new)
        self.k, order = np.unique(np.append(self.k, new), return_index=True)
        scores, errors, by_fold = self.measured
        if by_fold is not None and more.by_fold is not None:
            by_fold = np.vstack([by_fold, more.by_fold])[order]
        self.measured = Measured(
            np.append(scores, more.scores)[order], np.append(errors, more.errors)[order], by_fold
        )

    def areas(self, last: int) -> np.ndarray:
        """Each fold's AURC up to `last`; a single one if the folds were scored together."""
        scores, _, by_fold = self.measured
        curves = [scores] if by_fold is None else by_fold.T
        return np.array([aurc(each, self.k, max_k=last) for each in curves])

    def estimate(self, k: int) -> Estimate:
        return Estimate.at(self.measured, int(self.k.searchsorted(k)))

    def shares(self, k: int) -> np.ndarray:
        """For each column, the share of the folds in whose first k it stands."""
        firsts = np.concatenate([order[:k] for order in self.found.orders])
        counts = np.bincount(firsts, minlength=self.setup.data.table.n_columns)
        return counts / len(self.found.orders)

    def curve(self) -> RankingCurve:
        return self.setup.curve(self.model, self.found, self.k, self.measured)


def hold_contest(
    model: Any,
    setup: CurveSetup,
    n_first: int,
    names: list[str],
    find_orders: FindOrders,
    is_cheap: bool,
) -> tuple[str, dict[str, Trace]]:
    """The winner, and every candidate's curve.

    Only those that lead the incumbent on the first `n_first` folds go on to the others.
    """
    incumbent = INCUMBENT if INCUMBENT in names else names[0]
    first, rest = setup.on_folds(slice(n_first)), setup.on_folds(slice(n_first, None))
    n_steps, traces = len(names) + bool(len(rest.folds)), {}
    with track_progress([1] * n_steps, "Choosing the columns", setup.advice()) as progress:
        for name in names:
            found = find_orders(name, first)
            k = first.prefixes_of(found)
            traces[name] = Trace(model, first, found, k if is_cheap else _contested(k))
            progress.step()
        leads = _leads(traces, incumbent)
        if len(rest.folds):
            going_on = {name: traces[name] for name in names if name == incumbent or name in leads}
            for name, trace in going_on.items():
                trace.add_folds(setup, rest, find_orders(name, rest))
            leads = _leads(going_on, incumbent)
            progress.step()
    best = max(leads, key=lambda name: leads[name].mean(), default=incumbent)
    is_clear = best != incumbent and leads[best].mean() > _error(leads[best], traces[best])
    return (best if is_clear else incumbent), traces


def _leads(traces: dict[str, Trace], incumbent: str) -> dict[str, np.ndarray]:
    """For those that are ahead of the incumbent, their lead in AURC in each fold."""
    last = min(trace.k[-1] for trace in traces.values())  # as far as all of the curves go
    own = traces[incumbent].areas(last)
    leads = {name: trace.areas(last) - own for name, trace in traces.items()}
    return {name: lead for name, lead in leads.items() if lead.mean() > NOISE * np.abs(own).max()}


def _error(lead: np.ndarray, trace: Trace) -> float:
    if trace.measured.by_fold is None:
        return float(trace.measured.errors.mean())
    setup = trace.setup
    return float(
        np.nan_to_num(corrected_error(lead, setup.judged_folds, setup.judged.table.n_rows))
    )


def _spread_out(every: np.ndarray) -> np.ndarray:
    """A few of the k, closer together where a curve is steep."""
    if len(every) <= N_POINTS:
        return every
    return every[np.unique(np.geomspace(1, len(every), N_POINTS).round().astype(np.int64)) - 1]


def _contested(every: np.ndarray) -> np.ndarray:
    points = _spread_out(every)
    if len(points) <= N_CONTESTED:
        return points
    # Not the last, where rankers hardly differ.
    places = np.linspace(len(points) / 4, len(points) - 2, N_CONTESTED).astype(np.int64)
    return points[np.unique(places)]


def find_count(trace: Trace, choose_k: ChooseK) -> int:
    """The number of columns to keep. The curve gains points until that k has been measured."""
    every = trace.setup.prefixes_of(trace.found)
    trace.add_points(_spread_out(every))
    for _ in range(N_REFINEMENTS):
        scores, errors, _ = trace.measured
        count = choose_k(trace.k, scores, errors, every)
        below = trace.k[trace.k < count]
        if not len(below) or (count - 1 == below[-1] and count in trace.k):
            break
        # A straight line runs under the true curve, so the answer may well be lower.
        trace.add_points(np.array([(below[-1] + count + 1) // 2]))
    return choose_k(trace.k, trace.measured.scores, trace.measured.errors, trace.k)
