"""Folds, drawn once, and kept without a list of training rows for each."""

from __future__ import annotations

import copy
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn import model_selection

from skfrank._base import check_count, counted, ignoring, option, warn
from skfrank._table import Dataset

_GROUP_REMEDY = "Leave cv alone, give a number of folds, or use a splitter such as GroupKFold."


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

    def __len__(self) -> int:
        return len(self.tests)

    def __iter__(self) -> Iterator[Fold]:
        return map(Fold, self.tests, self.trains)

    def __getitem__(self, which: slice) -> Folds:
        return Folds(self.tests[which], self.trains[which])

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
        state = hashlib.sha256()
        for rows in [*self.tests, *self.trains]:
            state.update(b"|" if rows is None else b"%d:" % len(rows) + rows.tobytes())
        return state.hexdigest()


def lasting(cv: Any) -> Any:
    """`cv` in a form that can be read again."""
    return list(cv) if isinstance(cv, Iterator) else cv


def _as_splitter(cv: Any, data: Dataset, seed: Any) -> Any:
    grouped = data.groups is not None
    if cv is None:
        return model_selection.LeaveOneGroupOut() if grouped else model_selection.LeaveOneOut()
    if isinstance(cv, Integral):
        return data.target.splitter(check_count("cv", cv, minimum=2), grouped)
    if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise ValueError(
            "cv must be None for leave-one-out, a number of folds, a splitter, or (train, test) "
            f"pairs of row positions; got {cv!r}."
        )
    if not hasattr(cv, "split"):
        return cv
    is_stock = type(cv).__module__.startswith("sklearn.") and not hasattr(cv, "test_fold")
    if grouped and is_stock and not cv.get_metadata_routing().consumes("split", ["groups"]):
        raise ValueError(
            f"groups was given, but cv={type(cv).__name__} ignores groups. {_GROUP_REMEDY}"
        )
    # A seeded copy draws the same folds in every call, and so for every ranker.
    cv = copy.deepcopy(cv)
    if getattr(cv, "random_state", 0) is None and getattr(cv, "shuffle", True):
        cv.random_state = copy.deepcopy(seed)
    return cv


def _as_rows(rows: Any, n_rows: int) -> np.ndarray:
    rows = np.asarray(rows)
    if rows.dtype == bool and rows.shape == (n_rows,):
        rows = np.flatnonzero(rows)
    if (
        rows.ndim != 1
        or rows.dtype.kind not in "iu"
        or not len(rows)
        or not (rows.min() >= 0 and rows.max() < n_rows)
    ):
        raise ValueError(
            f"Each side of a fold in cv must hold at least one row position from 0 to "
            f"{n_rows - 1}; got {rows!r:.60}."
        )
    return rows.astype(np.int64)


def draw_folds(cv: Any, data: Dataset, seed: Any) -> Folds:
    n_rows, groups = data.table.n_rows, data.group_codes
    splitter = _as_splitter(cv, data, seed)
    if type(splitter) is model_selection.LeaveOneOut:
        rows = np.arange(n_rows) if data.weights is None else np.flatnonzero(data.weights)
        return Folds(rows.astype(np.int64)[:, None], [None] * len(rows))
    pairs = _split(splitter, cv, data) if hasattr(splitter, "split") else splitter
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
                f"cv ignores groups: fold {number} has a group on both sides. {_GROUP_REMEDY}"
            )
        if data.weights is None or (data.weights[test].any() and data.weights[train].any()):
            tests.append(test)
            trains.append(None if np.array_equal(train, np.flatnonzero(~held_out)) else train)
    if not tests and data.weights is not None:
        raise ValueError(
            "No fold of cv has weight on both sides. Shuffle the rows, or drop those of weight 0."
        )
    if not tests:
        raise ValueError("cv gave no folds. A generator is spent after one use: pass list(cv).")
    return Folds(np.array(tests) if max(map(len, tests)) == 1 else tests, trains)


def _split(splitter: Any, cv: Any, data: Dataset) -> Iterator[Any]:
    """A splitter's folds, with its complaints put in terms of `cv`."""
    is_count, labels = isinstance(cv, Integral), data.target.with_plain_labels().labels
    fewest = np.inf if data.is_numeric else data.classes.counts[data.classes.counts > 0].min()
    is_rare = is_count and fewest < cv
    try:
        if not is_count:
            yield from splitter.split(data.X, labels, data.group_codes)
            return
        with ignoring(message="The least populated class") if is_rare else nullcontext():
            pairs = list(splitter.split(labels, labels, data.group_codes))
    except ValueError as error:
        name = option("cv") if is_count else f"cv={type(splitter).__name__}"
        reason = f"into {cv} folds" if is_count else f"({error})"
        raise ValueError(
            f"{name} cannot split these {data.table.n_rows:,} rows {reason}. There may be too few "
            "rows, rows of a class, or groups: use fewer folds."
        ) from error
    if is_rare:
        warn(
            f"The least populated class has only {counted(int(fewest), 'row')}, so with "
            f"{option('cv', int(cv))} some folds test none of it."
        )
    yield from pairs
