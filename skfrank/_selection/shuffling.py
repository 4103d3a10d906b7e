"""What the selectors share that test against chance, by shuffling or halving the rows."""

from dataclasses import dataclass
from typing import Literal

from skfrank._engine import Problem
from skfrank._folds import examine_rows
from skfrank._folds.examining import check_can_shuffle
from skfrank._scores.request import RankRequest
from skfrank._selection.base import RankingSelector
from skfrank._table import Dataset


@dataclass(eq=False, repr=False, kw_only=True)
class ShufflingSelector(RankingSelector):
    time: Literal[False] | None = None

    def _mixes_rows(self) -> bool:
        return True

    def _prepare(self, data: Dataset, request: RankRequest) -> Problem:
        name = type(self).__name__
        if self.time is not None and self.time is not False:
            raise ValueError(
                f"{name} shuffles the rows, so time must be None or False; got {self.time!r}. "
                "SelectFewest chooses columns forward in time."
            )
        data, request = super()._prepare(data, request)
        data, _ = examine_rows(data, request, self.time)
        check_can_shuffle(data, name)
        return Problem(data, request)
