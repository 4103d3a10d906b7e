"""`Folds`: checked once, and kept without a list of training rows for each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import joblib
import numpy as np

from skfrank._table import Dataset

Pairs = list[tuple[np.ndarray, np.ndarray]]  # training rows and test rows

GROUP_REMEDY = "Leave cv alone, give a number of folds, or use a splitter such as GroupKFold."


class Fold(NamedTuple):
    test: np.ndarray
    listed_train: np.ndarray | None  # None: all the other rows, in order

    def train(self, n_rows: int) -> np.ndarray:
        if self.listed_train is None:
            return np.delete(np.arange(n_rows), self.test)
        return self.listed_train


@dataclass(frozen=True, eq=False)
class Folds:
    tests: Sequence[np.ndarray] | np.ndarray
    trains: Sequence[np.ndarray | None]
    n_first: int | None = None  # how many make the first repeat, if skfrank has repeated them
    description: str = ""  # which folds these are, and why

    @classmethod
    def of(cls, pairs: Iterable[Any], data: Dataset) -> Folds:
        """From (train, test) pairs. A fold without weight on both sides is dropped."""
        n_rows, groups = data.table.n_rows, data.group_codes
        tests, trains = [], []
        for number, pair in enumerate(pairs):
            train, test = (_as_rows(side, n_rows) for side in pair)
            held_out = np.zeros(n_rows, bool)
            held_out[test] = True
            if held_out[train].any():
                raise ValueError(
                    f"Fold {number} of cv tests rows that it trains on. Keep its sides apart."
                )
            if groups is not None and np.isin(groups[test], groups[train]).any():
                raise ValueError(
                    f"cv ignores groups: fold {number} has a group on both sides. {GROUP_REMEDY}"
                )
            if data.weights is None or (data.weights[test].any() and data.weights[train].any()):
                tests.append(test)
                trains.append(None if np.array_equal(train, np.flatnonzero(~held_out)) else train)
        if not tests and data.weights is not None:
            raise ValueError(
                "No fold of cv has weight on both sides. Shuffle the rows, or drop those of "
                "weight 0."
            )
        if not tests:
            raise ValueError("cv gave no folds. A generator is spent after one use: pass list(cv).")
        return cls(np.array(tests) if max(map(len, tests)) == 1 else tests, trains)

    @classmethod
    def leaving_out(cls, rows: np.ndarray) -> Folds:
        return cls(rows.astype(np.int64)[:, None], [None] * len(rows))

    def __len__(self) -> int:
        return len(self.tests)

    def __iter__(self) -> Iterator[Fold]:
        return map(Fold, self.tests, self.trains)

    def __getitem__(self, which: slice) -> Folds:
        return Folds(self.tests[which], self.trains[which], description=self.description)

    def pairs(self, n_rows: int) -> Pairs:
        return [(fold.train(n_rows), fold.test) for fold in self]

    @property
    def single_rows(self) -> np.ndarray | None:
        """The row that each fold tests, if each tests one."""
        return self.tests[:, 0] if isinstance(self.tests, np.ndarray) else None

    @cached_property
    def leave_one_out(self) -> bool:
        return self.single_rows is not None and all(train is None for train in self.trains)

    @cached_property
    def tested_rows(self) -> np.ndarray:
        """Fold after fold."""
        return np.concatenate(self.tests) if self.single_rows is None else self.single_rows

    @cached_property
    def repeats(self) -> float:
        """How often a tested row is tested, on average."""
        return len(self.tested_rows) / np.count_nonzero(np.bincount(self.tested_rows))

    def fewest_training_rows(self, n_rows: int) -> int:
        if self.leave_one_out:
            return n_rows - 1
        return min(n_rows - len(test) if train is None else len(train) for test, train in self)

    def runs_forward(self, n_rows: int) -> bool:
        """Whether there are several, and each trains only on rows before those that it tests."""
        return len(self) > 1 and all(fold.train(n_rows).max() < fold.test.min() for fold in self)

    def among(self, stays: np.ndarray) -> Folds:
        """The same folds of a table that has only the rows where `stays` is true."""
        places = np.cumsum(stays) - 1

        def renumbered(rows: np.ndarray) -> np.ndarray:
            return np.asarray(places[rows[stays[rows]]])

        trains = [None if train is None else renumbered(train) for train in self.trains]
        if isinstance(self.tests, np.ndarray):  # every tested row has weight
            return Folds(places[self.tests], trains)
        return Folds(list(map(renumbered, self.tests)), trains)

    def batches(self) -> list[list[Fold]]:
        """The folds as tasks for workers. Of very many, one each would be mostly overhead."""
        folds, size = list(self), min(1 + len(self) // 32, 16)
        return [folds[first : first + size] for first in range(0, len(folds), size)]

    @cached_property
    def digest(self) -> str:
        return str(joblib.hash([self.tests, self.trains]))


def _as_rows(rows: Any, n_rows: int) -> np.ndarray:
    rows = np.asarray(rows)
    if rows.dtype == bool and rows.shape == (n_rows,):
        rows = np.flatnonzero(rows)
    are_positions = rows.ndim == 1 and rows.dtype.kind in "iu" and len(rows) > 0
    if not are_positions or rows.min() < 0 or rows.max() >= n_rows:
        raise ValueError(
            f"Each side of a fold in cv must hold at least one row position from 0 to "
            f"{n_rows - 1}; got {rows!r:.60}."
        )
    return rows.astype(np.int64)
