"""`Trace`: one ranker's curve, which grows by more folds or more values of k as a choice needs."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from skfrank._curves.judge import Estimate, Judge
from skfrank._curves.metrics.errors import Measured, over_folds
from skfrank._curves.result import RankingCurve, aurc
from skfrank._ranking import Ranker

RUNG_RATIO = 30 ** (1 / 7)


class Trace:
    def __init__(self, judge: Judge, ranker: Ranker, memory: Any) -> None:
        """Rank inside each of the judge's folds. `add_points` then measures the curve."""
        self.judge = judge
        self.ranker = ranker
        self._memory = memory
        self.found = judge.setup.cached_orders(ranker, memory)
        self.k = np.zeros(0, np.int64)
        self.measured = Measured(np.zeros(0), np.zeros(0), np.zeros((0, len(judge.setup.folds))))

    def judged_by(self, judge: Judge) -> "Trace":
        """The same orders and points, before another judge on the same folds."""
        other = copy(self)
        other.judge = judge
        other.measured = judge.curve(self.found.orders, self.k)
        return other

    @property
    def every_k(self) -> np.ndarray:
        """All that the curve could have."""
        return self.judge.setup.prefixes_of(self.found)

    @property
    def rungs(self) -> np.ndarray:
        """A few of the k, closer together where a curve is steep: 1, 2, 3, 4, 7, 11, 18, 30, ..."""
        every_k = self.every_k
        places = (RUNG_RATIO ** np.arange(40)).round().astype(np.int64)
        places = np.append(places[places < 0.85 * len(every_k)], len(every_k))
        return np.asarray(every_k[np.unique(places) - 1])

    def points_up_to(self, last: int) -> np.ndarray:
        """The k that are worth their price: all of them if that is one pass."""
        points = self.every_k if self.judge.is_quick else self.rungs
        return np.append(points[points < last], last)

    def add_points(self, k: np.ndarray) -> None:
        new = np.setdiff1d(k, self.k)
        if not len(new):
            return
        both = Measured.joined([self.measured, self.judge.curve(self.found.orders, new)])
        self.k, order = np.unique(np.append(self.k, new), return_index=True)
        self.measured = both.take(order)

    def add_folds(self, whole: Judge) -> None:
        """`whole` has the folds so far, and then more."""
        added = whole.on_folds(slice(len(self.judge.setup.folds), None))
        found = added.setup.cached_orders(self.ranker, self._memory)
        more = added.curve(found.orders, self.k).by_fold
        assert more is not None and self.measured.by_fold is not None
        by_fold = np.hstack([self.measured.by_fold, more])
        self.judge = whole
        self.measured = over_folds(whole.setup.judged_folds, by_fold)
        if found.ranking is None:  # each fold has its own order
            self.found = replace(found, orders=self.found.orders + found.orders)

    def set_back(self, columns: np.ndarray, count: int) -> None:
        """In every order. The points before `count` no longer hold, and are dropped."""
        orders = [set_back(order, columns, count) for order in self.found.orders]
        self.found = replace(self.found, orders=orders)
        if self.found.ranking is not None:
            order = set_back(self.found.ranking.order, columns, count)
            self.found = replace(self.found, ranking=self.found.ranking.reordered(order))
        self.measured = self.measured.take(self.k >= count)
        self.k = self.k[self.k >= count]

    def area(self, last: int) -> Estimate:
        """The AURC up to `last`."""
        scores, errors, by_fold = self.measured
        if by_fold is not None:
            by_fold = np.array([aurc(each, self.k, max_k=last) for each in by_fold.T])
        return Estimate(aurc(scores, self.k, max_k=last), float(errors.mean()), by_fold)

    def at(self, k: int) -> Estimate:
        return Estimate.at(self.measured, int(self.k.searchsorted(k)))

    def as_curve(self, name: str) -> RankingCurve:
        setup = self.judge.setup
        curve = setup.curve(self.judge.model, self.found, self.k, self.measured)
        curve.ranking = setup.ranking(self.ranker, self.found)
        curve.ranker = name
        return curve


def set_back(order: np.ndarray, columns: np.ndarray, count: int) -> np.ndarray:
    """The same order, in whose first `count` places these columns come last."""
    leading = order[:count]
    is_back = np.isin(leading, columns)
    return np.concatenate([leading[~is_back], leading[is_back], order[count:]])
