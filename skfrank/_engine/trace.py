"""`Trace`: one ranker's curve, which grows by more folds or more values of k as a choice needs."""

from dataclasses import replace
from typing import Any

import numpy as np

from skfrank._curves.judge import Estimate, Judge
from skfrank._curves.metrics.errors import Measured, over_folds
from skfrank._curves.result import RankingCurve, aurc
from skfrank._ranking import Ranker


class Trace:
    def __init__(self, judge: Judge, ranker: Ranker, memory: Any) -> None:
        """Rank inside each of the judge's folds. `add_points` then measures the curve."""
        self.judge = judge
        self.ranker = ranker
        self._memory = memory
        self.found = judge.setup.cached_orders(ranker, memory)
        self.k = np.zeros(0, np.int64)
        self.measured = Measured(np.zeros(0), np.zeros(0), np.zeros((0, len(judge.setup.folds))))

    @property
    def every_k(self) -> np.ndarray:
        """All that the curve could have."""
        return self.judge.setup.prefixes_of(self.found)

    def add_points(self, k: np.ndarray) -> None:
        new = np.setdiff1d(k, self.k)
        if not len(new):
            return
        before, more = self.measured, self.judge.curve(self.found.orders, new)
        self.k, order = np.unique(np.append(self.k, new), return_index=True)
        by_fold = None
        if before.by_fold is not None and more.by_fold is not None:
            by_fold = np.vstack([before.by_fold, more.by_fold])[order]
        scores = np.append(before.scores, more.scores)[order]
        self.measured = Measured(scores, np.append(before.errors, more.errors)[order], by_fold)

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
