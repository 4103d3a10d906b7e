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
from skfrank._scores.ordering import best_first

INCUMBENT = "forward"  # or else the first candidate
# The lead in AURC over the incumbent, in corrected standard errors, that a challenger needs:
TO_GO_ON, TO_WIN = 0.5, 1.5  # after the first repeat, and at the end
FEWEST_WITNESSES = 5  # folds, for a lead that none opposes to count without that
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
    least_lead: Callable[[float], float],
) -> tuple[str, dict[str, Trace]]:
    """The winner, and every candidate's curve.

    Only those that lead the incumbent on the first `n_first` folds go on to the others. A lead
    counts from `least_lead` of the challenger's AURC, however sure it is.
    """
    incumbent = INCUMBENT if INCUMBENT in names else names[0]
    is_cheap = setup.has_one_pass(model)
    first, rest = setup.on_folds(slice(n_first)), setup.on_folds(slice(n_first, None))
    n_steps, traces = len(names) + bool(len(rest.folds)), {}
    with track_progress([1] * n_steps, "Choosing the columns", setup.advice()) as progress:
        for name in names:
            found = find_orders(name, first)
            k = first.prefixes_of(found)
            traces[name] = Trace(model, first, found, k if is_cheap else _contested(k))
            progress.step()
        going_on = traces
        if len(rest.folds):
            ahead = [incumbent, *_ahead(traces, incumbent, TO_GO_ON, least_lead)]
            going_on = {name: traces[name] for name in ahead}
            for name, trace in going_on.items():
                trace.add_folds(setup, rest, find_orders(name, rest))
            progress.step()
    return next(iter(_ahead(going_on, incumbent, TO_WIN, least_lead)), incumbent), traces


def _ahead(
    traces: dict[str, Trace], incumbent: str, n_errors: float, least_lead: Callable[[float], float]
) -> list[str]:
    """Those that lead the incumbent by so many standard errors, with the highest AURC first."""
    last = min(trace.k[-1] for trace in traces.values())  # as far as all of the curves go
    own, setup, leads = traces[incumbent].areas(last), traces[incumbent].setup, {}
    for name, trace in traces.items():
        lead = trace.areas(last) - own
        error = trace.measured.errors.mean()
        if trace.measured.by_fold is not None:
            error = corrected_error(lead, setup.judged_folds, setup.judged.table.n_rows)
        needed = least_lead(float((own + lead).mean()))
        # A lead that comes and goes has a large error. It still counts if no fold opposes it.
        if len(lead) < FEWEST_WITNESSES or lead.min() < -needed:
            needed = max(needed, n_errors * np.nan_to_num(error))
        if lead.mean() > needed + NOISE * np.abs(own).max():
            leads[name] = lead.mean()
    return [list(leads)[place] for place in best_first(np.array(list(leads.values())))]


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
