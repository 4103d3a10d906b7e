"""Folds, drawn once, and kept without a list of training rows for each."""

import copy
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import model_selection

from skfrank._base import check_count
from skfrank._table import Dataset
from skfrank._table.per_row import as_series

_GROUP_REMEDY = (
    "Leave cv alone, give a number of folds, or use a splitter such as StratifiedGroupKFold."
)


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
    groups: np.ndarray | None

    def __len__(self) -> int:
        return len(self.tests)

    def __iter__(self) -> Iterator[Fold]:
        return map(Fold, self.tests, self.trains)

    @property
    def single_rows(self) -> np.ndarray | None:
        """The row that each fold tests, if each tests one."""
        return self.tests[:, 0] if isinstance(self.tests, np.ndarray) else None

    @cached_property
    def leave_one_out(self) -> bool:
        return self.single_rows is not None and all(train is None for train in self.trains)

    def batches(self) -> list[list[Fold]]:
        """The folds as tasks for workers. Of very many, one each would be mostly overhead."""
        folds, size = list(self), min(1 + len(self) // 32, 16)
        return [folds[first : first + size] for first in range(0, len(folds), size)]

    def digest(self) -> str:
        state = hashlib.sha256()
        for rows in [self.groups, *self.tests, *self.trains]:
            state.update(b"|" if rows is None else b"%d:" % len(rows) + rows.tobytes())
        return state.hexdigest()


def encode_groups(groups: Any, n_rows: int) -> np.ndarray | None:
    """Codes that sort as the groups do, so that a splitter draws the same folds from them."""
    if groups is None:
        return None
    series = as_series(groups, "groups")
    if len(series) != n_rows:
        raise ValueError(
            f"groups has {len(series):,} entries, but X has {n_rows:,} rows. Give one for each row."
        )
    if len(gaps := np.flatnonzero(series.isna())):
        raise ValueError(
            f"groups has {len(gaps):,} missing, the first at position {gaps[0]}. "
            "Give every row a group."
        )
    return np.asarray(pd.factorize(series.astype(object), sort=True)[0], np.int64)


def lasting(cv: Any) -> Any:
    """`cv` in a form that can be read again."""
    return list(cv) if isinstance(cv, Iterator) else cv


def _as_splitter(cv: Any, grouped: bool, seed: Any) -> Any:
    if cv is None:
        return model_selection.LeaveOneGroupOut() if grouped else model_selection.LeaveOneOut()
    if isinstance(cv, Integral):
        kind = model_selection.StratifiedGroupKFold if grouped else model_selection.StratifiedKFold
        return kind(check_count("cv", cv, minimum=2))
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


def draw_folds(cv: Any, data: Dataset, groups: Any, seed: Any) -> Folds:
    n_rows = data.table.n_rows
    groups = encode_groups(groups, n_rows)
    splitter = _as_splitter(cv, groups is not None, seed)
    if type(splitter) is model_selection.LeaveOneOut:
        return Folds(np.arange(n_rows, dtype=np.int64)[:, None], [None] * n_rows, None)
    pairs = (
        splitter.split(data.X, data.target.labels, groups)
        if hasattr(splitter, "split")
        else splitter
    )
    tests, trains = [], []
    for number, pair in enumerate(_explained(pairs, splitter, n_rows)):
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
        tests.append(test)
        trains.append(None if np.array_equal(train, np.flatnonzero(~held_out)) else train)
    if not tests:
        raise ValueError("cv gave no folds. A generator is spent after one use: pass list(cv).")
    return Folds(np.array(tests) if max(map(len, tests)) == 1 else tests, trains, groups)


def _explained(pairs: Iterable[Any], splitter: Any, n_rows: int) -> Iterator[Any]:
    try:
        yield from pairs
    except ValueError as error:
        raise ValueError(
            f"cv={type(splitter).__name__} cannot split these {n_rows:,} rows; there may be too "
            f"few rows or groups for that many folds. {error}"
        ) from error
