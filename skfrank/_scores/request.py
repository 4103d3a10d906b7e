"""`RankRequest`: what is asked of a ranking, apart from the data that it is made from."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from skfrank._base import listing, option
from skfrank._scores.grouping import Grouping
from skfrank._table import Table, frames, suspects

_LISTS = "always_keep", "leave_out", "identifiers", "many_valued"


def _no_columns() -> np.ndarray:
    return np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class RankRequest:
    """Columns are positions in the table that the request travels with.

    Attributes
    ----------
    always_keep
        They rank first, in this order, and no selector drops them.
    leave_out
        A selector neither ranks nor keeps them.
    identifiers
        Likely ones, which rank last unless they must stay.
    many_valued
        Categories of many values, which rank last unless they clearly beat chance.
    depth
        How many leading columns the caller will read; None is all. A ranker may stop there, and
        put the rest in any order. A selector deepens it to the number that it keeps.
    n_kept
        How many columns a selector is about to keep, if it knows.
    grouping
        If columns come in groups. A ranking then has each group's columns side by side, and `depth`
        and `n_kept` count groups. A group stays whole if one of its columns must stay.
    """

    always_keep: np.ndarray = field(default_factory=_no_columns)
    leave_out: np.ndarray = field(default_factory=_no_columns)
    identifiers: np.ndarray = field(default_factory=_no_columns)
    many_valued: np.ndarray = field(default_factory=_no_columns)
    depth: int | None = None
    n_kept: int | None = None
    grouping: Grouping | None = None

    @property
    def n_required(self) -> int:
        """How many columns must stay."""
        return len(self.always_keep)

    @property
    def has_wide_groups(self) -> bool:
        """Whether any group has several columns."""
        return self.grouping is not None and not self.grouping.are_all_alone

    def count(self, columns: np.ndarray) -> int:
        """How many groups these are, which is what k counts. Without groups, how many columns."""
        return len(columns if self.grouping is None else self.grouping.groups_of(columns))

    def first(self, order: np.ndarray, k: int) -> np.ndarray:
        """The columns of an order's first k groups; without groups, its first k columns."""
        if self.grouping is None:
            return order[:k]
        return np.asarray(order[pd.factorize(self.grouping.codes[order])[0] < k])

    def in_groups(self, grouping: Grouping | None) -> RankRequest:
        return replace(self, grouping=grouping)

    def adding(
        self, names: np.ndarray, always_keep: Any = None, leave_out: Any = None
    ) -> RankRequest:
        """With further columns, given as users give them, of the table that has these `names`."""
        if always_keep is None and leave_out is None:
            return self
        if self.grouping is not None:
            always_keep = self.grouping.as_columns(always_keep, names)
            leave_out = self.grouping.as_columns(leave_out, names)
        kept = _joined(self.always_keep, always_keep, names, "always_keep")
        dropped = _joined(self.leave_out, leave_out, names, "leave_out")
        if len(both := np.intersect1d(kept, dropped)):
            raise ValueError(
                f"{listing(names[both])} is in both always_keep and leave_out. Take it out of one."
            )
        if len(dropped) == len(names):
            raise ValueError("leave_out names every column of X. Leave at least one in.")
        return replace(self, always_keep=kept, leave_out=dropped)

    def wary_of(self, table: Table) -> RankRequest:
        """With the columns that would mislead a ranker. If all look like identifiers, none is."""
        found = suspects.likely_identifiers(table)
        found = found if len(found) < table.n_columns else _no_columns()
        many_valued = np.setdiff1d(suspects.many_valued(table), found)
        return replace(self, identifiers=found, many_valued=many_valued)

    def unwary(self) -> RankRequest:
        return replace(self, identifiers=_no_columns(), many_valued=_no_columns())

    def with_rank_depth(self, depth: int | None) -> RankRequest:
        return replace(self, depth=depth)

    def with_n_kept(self, count: int) -> RankRequest:
        depth = None if self.depth is None else max(self.depth, count)
        return replace(self, depth=depth, n_kept=count)

    def reads_beyond(self, count: int) -> bool:
        """Whether the order after `count` columns matters. A selector shows all of its own."""
        return self.depth is None or self.depth > count or self.n_kept is not None

    def for_columns(self, columns: np.ndarray) -> RankRequest:
        """The same request of a table that has these columns. -1 stands for a new one."""

        def moved(positions: np.ndarray) -> np.ndarray:
            if not len(positions):
                return positions
            places = np.flatnonzero(np.isin(columns, positions))
            return np.asarray(places[pd.Index(positions).get_indexer(columns[places]).argsort()])

        lists: dict[str, Any] = {name: moved(getattr(self, name)) for name in _LISTS}
        return replace(self, **lists, grouping=self.grouping and self.grouping.for_columns(columns))

    def columns_in_use(self, n_columns: int) -> np.ndarray:
        return np.delete(np.arange(n_columns), self.leave_out)

    def optional(self, columns: np.ndarray) -> np.ndarray:
        """Those of `columns` that need not stay, in their order."""
        return np.asarray(columns[~np.isin(columns, self.always_keep)])

    def lead(self, order: np.ndarray) -> np.ndarray:
        """An order, or a row of them, with the columns that must stay at its start."""
        if not self.n_required:
            return order
        rest = order[~np.isin(order, self.always_keep)].reshape(*order.shape[:-1], -1)
        first = np.broadcast_to(self.always_keep, (*order.shape[:-1], self.n_required))
        return np.concatenate([first, rest], axis=-1)

    def identity(self) -> Any:
        """All that can change a ranking, for a cache's key."""
        groups = self.grouping and self.grouping.names[self.grouping.codes].tolist()
        return [getattr(self, name).tolist() for name in _LISTS], self.depth, groups


WHOLE_RANKING = RankRequest()


def _joined(earlier: np.ndarray, given: Any, names: np.ndarray, parameter: str) -> np.ndarray:
    if given is None:
        return earlier
    return np.asarray(pd.unique(np.concatenate([earlier, find_listed(given, names, parameter)])))


def find_listed(given: Any, names: np.ndarray, parameter: str) -> np.ndarray:
    """The positions of the columns that a parameter lists."""
    if isinstance(given, str) or not np.iterable(given):
        raise ValueError(
            f"{parameter} must be a list of names or positions; got {given!r}. For one "
            f"column, write [{given!r}]."
        )
    return frames.find_columns(given, names, option(parameter))
