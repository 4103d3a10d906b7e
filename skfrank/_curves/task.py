"""What an engine is asked to do."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from skfrank._curves.folds import Folds
from skfrank._curves.metrics import Metric
from skfrank._table import Dataset

ADVICE = ['cv=10, prefixes="log", n_jobs=-1, or n_samples if the ranker is ReliefF']


@dataclass(frozen=True, eq=False)
class CurveTask:
    """Score `estimator` on the first k columns of each fold's order, for every k in `prefixes`.

    An order can be shorter than k, where a selector kept fewer columns in that fold.
    """

    estimator: Any
    data: Dataset
    folds: Folds
    orders: list[np.ndarray]  # one for all folds, or one for each
    prefixes: np.ndarray
    metric: Metric
    n_jobs: int | None
    progress: bool
    seed: Any

    def order(self, fold: int) -> np.ndarray:
        return self.orders[fold if len(self.orders) > 1 else 0][: self.prefixes[-1]]

    @property
    def pooled(self) -> bool:
        return self.folds.single_rows is not None and not self.metric.is_accuracy
