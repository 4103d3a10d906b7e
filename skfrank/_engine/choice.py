"""What goes into a choice beside the problem, and what comes out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from skfrank._base import check_number, option
from skfrank._base.types import Rule
from skfrank._curves.result import RankingCurve
from skfrank._ranking import Ranker, RankingRecord


@dataclass(frozen=True)
class Allowance:
    """How much of the score may be given up for a shorter list."""

    tolerance: float  # a share of the lead over chance
    max_drop: float | None  # the same in the metric's units, which counts if it is given

    def __post_init__(self) -> None:
        if not 0 <= check_number("tolerance", self.tolerance) < 1:
            raise ValueError(
                f"{option('tolerance')} is a share of the lead over chance, from 0 to under 1; got "
                f"{self.tolerance!r}. For a drop in the metric's own units, use "
                f"{option('max_drop')}."
            )
        if self.max_drop is not None and not 0 <= check_number("max_drop", self.max_drop) < np.inf:
            raise ValueError(
                f"{option('max_drop')} is how much of the score may be given up, so 0 or more; got "
                f"{self.max_drop!r}."
            )

    def drop(self, top: float, chance: float) -> float:
        return self.tolerance * max(top - chance, 0.0) if self.max_drop is None else self.max_drop


@dataclass(frozen=True, eq=False)
class Method:
    """A way of choosing. The fields are the selectors' parameters of the same names."""

    estimator: Any
    ranker: Ranker  # one, or `Candidates`
    rule: Allowance | Rule  # `SelectFewest`'s, or `SelectByCurve`'s "one_se" or "best"
    scoring: Any
    cv: Any
    max_features: int | None
    random_state: Any
    n_jobs: int | None
    memory: Any
    prefixes: Any = None
    min_features: int = 1


@dataclass(frozen=True, eq=False)
class Choice:
    """A set of columns, with the evidence for it. Columns are positions in the problem's table."""

    columns: tuple[int, ...]  # best first
    groups: tuple[Any, ...]  # their names, or those of their groups
    price: float
    tried: tuple[tuple[float, float], ...]  # as in `Purchase`; none without groups
    ranking: RankingRecord  # from all rows; it starts with `columns`
    ranker: str  # the candidate that won
    curves: Mapping[str, RankingCurve]  # each candidate's
    fold_sets: tuple[tuple[int, ...], ...]  # what each fold kept, by its own ranking
    caution: str  # why not to rely on it, as a sentence for the user; or ""
    cost_of_limit: str  # the same, if `max_features` costs more than the allowed drop
    beats_chance: bool  # False if the list was cut short because nothing does
    time: str | bool | None  # the column in which the folds went forward; True for the rows' order

    @property
    def curve(self) -> RankingCurve:
        return self.curves[self.ranker]

    @property
    def chosen(self) -> np.ndarray:
        """For each column of the table, the share of the folds that kept it."""
        counts = np.bincount(np.concatenate(self.fold_sets), minlength=len(self.ranking.columns))
        return counts / len(self.fold_sets)
