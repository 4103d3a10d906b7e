"""Columns that are kept or dropped together, and what they cost.

This is the one home of `column_groups`, `prices` and `budget`. A `RankRequest` carries the result.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skfrank._base import listing, option, suggest
from skfrank._table import Dataset, frames
from skfrank._table.columns import as_objects


@dataclass(frozen=True, eq=False)
class Grouping:
    """Every column is in one group. One that stands alone is a group under its own name."""

    codes: np.ndarray  # (columns,): each one's group, counted in the order of their first columns
    names: np.ndarray  # (groups,)
    prices: np.ndarray | None = None  # (groups,)
    budget: float | None = None

    @property
    def are_all_alone(self) -> bool:
        return len(self.names) == len(self.codes)

    @property
    def first_columns(self) -> np.ndarray:
        """Each group's first."""
        return np.unique(self.codes, return_index=True)[1]

    def groups_of(self, columns: np.ndarray) -> np.ndarray:
        """In the order in which they first appear."""
        return np.asarray(pd.unique(self.codes[columns]))

    def columns_of(self, groups: Iterable[int]) -> np.ndarray:
        """Group by group."""
        places = pd.Index(list(groups)).get_indexer(self.codes)
        return np.argsort(places, kind="stable")[np.count_nonzero(places < 0) :]

    def members(self) -> list[np.ndarray]:
        """Each group's columns."""
        ends = np.cumsum(np.bincount(self.codes))
        return np.split(np.argsort(self.codes, kind="stable"), ends[:-1])

    def price_of(self, groups: Iterable[int]) -> float:
        """Added up as decimals, so that 0.1 and 0.2 fit a budget of 0.3."""
        if self.prices is None:
            return 0.0
        return float(sum(Decimal(repr(price)) for price in self.prices[list(groups)].tolist()))

    def for_columns(self, columns: np.ndarray) -> Grouping:
        codes, present = pd.factorize(self.codes[columns])
        prices = None if self.prices is None else self.prices[present]
        return replace(self, codes=codes, names=self.names[present], prices=prices)

    def as_columns(self, listed: Any, column_names: np.ndarray) -> Any:
        """A user's list of columns, in which a group's name may stand for all of its own."""
        if isinstance(listed, str) or not np.iterable(listed):
            return listed
        groups = dict(zip(self.names, self.members(), strict=True))
        found: list[Any] = []
        for item in listed:
            is_group = isinstance(item, str) and item in groups and item not in column_names
            found += groups[item].tolist() if is_group else [item]
        return found

    def as_parameters(self, column_names: np.ndarray) -> dict[str, Any]:
        """Plain values that give the same again, though a function made the groups."""
        members = zip(self.names, self.members(), strict=True)
        groups = {name: column_names[columns].tolist() for name, columns in members}
        prices = None
        if self.prices is not None:
            prices = dict(zip(self.names, self.prices.tolist(), strict=True))
        return GroupOptions(
            {name: columns for name, columns in groups.items() if columns != [name]} or None,
            prices and {name: price for name, price in prices.items() if price},
            self.budget,
        )._asdict()


class GroupOptions(NamedTuple):
    """As the user gave them."""

    column_groups: Any = None
    prices: Any = None
    budget: Any = None

    @classmethod
    def of(cls, estimator: Any) -> GroupOptions:
        """Those of them that are among an estimator's parameters."""
        return cls(*(getattr(estimator, name, None) for name in cls._fields))

    def read(self, data: Dataset) -> Grouping | None:
        """They speak of the user's whole table, of which `data` may have only some columns."""
        if all(each is None for each in self):
            return None
        column_names = frames.column_names(data.source.given)
        codes, names = pd.factorize(_labels(self.column_groups, column_names))
        grouping = Grouping(codes, names)
        if self.prices is not None:
            grouping = replace(grouping, prices=_prices(self.prices, grouping, column_names))
        if self.budget is not None:
            if self.prices is None:
                raise ValueError(f"{option('budget')} needs prices. Say what each group costs.")
            grouping = replace(grouping, budget=_amount(self.budget, option("budget")))
        return grouping if data.columns is None else grouping.for_columns(data.columns)


def _labels(given: Any, column_names: np.ndarray) -> np.ndarray:
    """The name of each column's group."""
    parameter, group_of = option("column_groups"), {}
    if callable(given):
        group_of = dict(enumerate(map(given, column_names)))
        group_of = {column: name for column, name in group_of.items() if not pd.isna(name)}
    elif isinstance(given, Mapping):
        for name, listed in given.items():
            listed = [listed] if isinstance(listed, str) or not np.iterable(listed) else listed
            columns = frames.find_columns(listed, column_names, f"In {parameter}, {name!r}")
            if not len(columns):
                raise ValueError(f"In {parameter}, {name!r} has no column. Give it one.")
            for column in columns.tolist():
                if group_of.setdefault(column, name) != name:
                    raise ValueError(
                        f"In {parameter}, {column_names[column]!r} is in both "
                        f"{group_of[column]!r} and {name!r}. Put it in one group."
                    )
    elif given is not None:
        raise ValueError(
            f'{parameter} must be a dict such as {{"bank": ["balance", "inflow"]}}, or a function '
            f"from a column's name to its group's; got {given!r:.60}."
        )
    alone = np.delete(column_names, list(group_of))
    if taken := set(alone) & set(group_of.values()):
        raise ValueError(
            f"In {parameter}, {listing(sorted(taken))} names a group, and also a column that is in "
            "none. Put the column in the group, or give the group another name."
        )
    return as_objects([group_of.get(at, name) for at, name in enumerate(column_names)])


def _prices(given: Any, grouping: Grouping, column_names: np.ndarray) -> np.ndarray:
    if not isinstance(given, Mapping | pd.Series):
        raise ValueError(f'prices must be a dict such as {{"bank": 0.4}}; got {given!r:.60}.')
    group_of = {name: group for group, name in enumerate(grouping.names)}
    prices, sizes = np.zeros(len(group_of)), np.bincount(grouping.codes)
    for name, price in given.items():
        group = group_of.get(name)
        if group is None and isinstance(name, str) and name not in column_names:
            advice = suggest(name, map(str, group_of)) or f" The groups are {listing(group_of)}."
            raise ValueError(f"prices names {name!r}, which is no group or column.{advice}")
        if group is None:
            group = grouping.codes[frames.find_columns([name], column_names, "prices")[0]]
            if sizes[group] > 1:
                raise ValueError(
                    f"prices names the column {name!r}, which is bought with its group. Give the "
                    f"price of {grouping.names[group]!r}."
                )
        prices[group] = _amount(price, f"The price of {name!r}")
    return prices


def _amount(value: Any, subject: str) -> float:
    is_number = isinstance(value, Real | Decimal) and not isinstance(value, bool)
    if not is_number or not 0 <= float(value) < np.inf:
        raise ValueError(f"{subject} must be a finite number, 0 or more; got {value!r:.40}.")
    return float(value)
