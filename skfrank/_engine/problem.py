"""`Problem`: the data, with the columns that must stay and those that must go."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from skfrank._base import DataWarning, listing, on_command_line, option, warn
from skfrank._folds import examine_rows
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset, Table
from skfrank._table.suspects import likely_identifiers


class Problem(NamedTuple):
    data: Dataset  # the table, its target and weights, and which rows belong together
    request: RankRequest

    @property
    def columns_in_use(self) -> np.ndarray:
        return self.request.columns_in_use(self.data.table.n_columns)

    def narrowed(self) -> Problem:
        """Without the columns that are left out."""
        if not len(self.request.leave_out):
            return self
        used = self.columns_in_use
        return Problem(self.data.take_columns(used), self.request.for_columns(used))

    def take_rows(self, rows: np.ndarray) -> Problem:
        return Problem(self.data.take_rows(rows), self.request)


def prepare(
    data: Dataset,
    request: RankRequest,
    *,
    leave_out: Any = None,
    time: Any = None,
    cv: Any = None,
    keeps_identifiers: bool = False,
) -> Problem:
    """Leave out the columns that the user lists, the column of times, and likely identifiers."""
    names = data.table.names
    request = request.adding(names, leave_out=leave_out)
    data, request = examine_rows(data, request, time, cv)
    if not keeps_identifiers:
        request = request.adding(names, leave_out=identifiers_of(data.table, request))
    return Problem(data, request)


def identifiers_of(table: Table, request: RankRequest) -> list[int]:
    """The likely identifiers that the user has not spoken of, with a warning that they go."""
    found = request.optional(np.setdiff1d(likely_identifiers(table), request.leave_out))
    names, keep = table.names, option("always_keep")
    if len(found) + len(request.leave_out) == len(names):
        word = "feature" if on_command_line() else "column"
        raise ValueError(
            f"Every {word} is likely an identifier ({listing(names[found])}), so there is nothing "
            f"to choose. If one is meant, name it in {keep}."
        )
    if len(found):
        listed = listing(names[found], 10)
        warn(f"Left out, as likely identifiers: {listed}. {keep} brings one back.", DataWarning)
    return list(found.tolist())
