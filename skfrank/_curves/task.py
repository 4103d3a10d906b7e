"""What an engine is asked to do."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from skfrank._curves.metrics.metric import Metric
from skfrank._curves.metrics.stock import Formula
from skfrank._folds import Folds
from skfrank._runtime.progress import Advice
from skfrank._table import Dataset


@dataclass(frozen=True, eq=False)
class CurveTask:
    """Score `model` on the first k columns of each fold's order, for every k in `prefixes`.

    An order can be shorter than k, where a selector kept fewer columns in that fold.
    """

    model: Any
    data: Dataset  # with plain labels, and no row of weight 0
    folds: Folds
    orders: list[np.ndarray]  # one for all folds, or one for each
    prefixes: np.ndarray
    metric: Metric
    methods: list[str] | None  # of the model, that the scorer reads; None if it needs the model
    formula: Formula | None  # stands in for the scorer, where it can and the engine allows
    n_jobs: int | None
    progress: bool
    seed: Any
    advice: Advice

    def order(self, fold: int) -> np.ndarray:
        return self.orders[fold if len(self.orders) > 1 else 0][: self.prefixes[-1]]

    @property
    def is_pooled(self) -> bool:
        """Whether the folds' predictions are scored together, as one row alone cannot be."""
        has_single_rows = self.folds.single_rows is not None
        return has_single_rows and self.methods is not None and not self.metric.is_mean_over_rows
