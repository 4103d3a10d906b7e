"""The report's outer folds, and what splits the rows again inside each of them."""

from collections.abc import Callable
from contextlib import suppress
from numbers import Integral
from typing import Any

import numpy as np
from sklearn import model_selection

from skfrank._base import check_count, counted, ignoring, muted, option
from skfrank._curves.dealing import Pairs, can_be_scored, forward_folds, most_folds, shuffled_folds
from skfrank._curves.folds import Folds, draw_folds
from skfrank._selection.fewest.folds import N_FOLDS, deal_folds
from skfrank._table import Dataset


def outer_folds(cv: Any, data: Dataset, seed: int) -> Any:
    """A number of folds becomes fewer, where the rows allow no more."""
    if not isinstance(cv, Integral):
        if data.time is not None:
            raise ValueError(
                f"{option('time')} makes the folds, so {option('cv')} can only give their number. "
                "Leave one of the two out."
            )
        return cv
    n_folds = check_count("cv", cv, minimum=2)
    if data.time is not None:
        return folds_in_time(data, n_folds)
    n_folds = min(n_folds, most_folds(data, spare=1))
    splitter = data.target.splitter(n_folds, grouped=data.groups is not None)
    splitter.shuffle, splitter.random_state = True, seed
    # scikit-learn's, so that `cross_val_score` can repeat the score; ours where they would not do.
    with suppress(ValueError), ignoring(message="The least populated class"):
        labels = data.target.as_numbers
        pairs = list(splitter.split(labels, labels, data.group_codes))
        if all(can_be_scored(data, *pair) and _can_choose(data, pair[0]) for pair in pairs):
            return pairs
    return shuffled_folds(data, n_folds, np.random.default_rng(seed))


def folds_in_time(data: Dataset, n_folds: int) -> Pairs:
    """Without the first folds, if their few training rows cannot be split again."""
    pairs = [pair for pair in forward_folds(data, n_folds) if _can_choose(data, pair[0])]
    if not pairs:
        raise ValueError(
            f"With {option('time')}, the report needs at least three periods, in each of which the "
            "target varies: to learn, to choose and to test. Add rows, or give finer times."
        )
    return pairs


def _can_choose(data: Dataset, train: np.ndarray) -> bool:
    return _works(lambda: deal_folds(None, _part(data, train), np.random.default_rng(0)))


def _part(data: Dataset, rows: np.ndarray) -> Dataset:
    return data.take_columns(np.arange(1)).take_rows(rows)  # dealing reads no column


def _works(attempt: Callable[[], Any]) -> bool:
    try:
        with muted():
            attempt()
    except ValueError:
        return False
    return True


def inner_cv(cv: Any, data: Dataset, outer: Folds, seed: int) -> Any:
    """The selector's `cv`: the user's own, unless that cannot split a fold's training rows."""
    if isinstance(cv, Integral):
        return None if cv == N_FOLDS else int(cv)
    n_rows = data.table.n_rows
    fixed = model_selection.PredefinedSplit, model_selection.LeaveOneOut
    options = [cv] if hasattr(cv, "split") and not isinstance(cv, fixed) else []
    if data.groups is None and outer.runs_forward(n_rows):
        options += [model_selection.TimeSeriesSplit(count) for count in range(N_FOLDS, 1, -1)]
    else:
        options.append(None)

    def splits(inner: Any, train: np.ndarray) -> bool:
        if inner is None:
            return _can_choose(data, train)
        return _works(lambda: _check_splitter(inner, data.take_rows(train), seed))

    for inner in options:
        if all(splits(inner, fold.train(n_rows)) for fold in outer):
            return inner
    raise ValueError(
        f"A fold of {option('cv')} trains on only "
        f"{counted(outer.fewest_training_rows(n_rows), 'row')}, and the columns are chosen by "
        "splitting those again. That needs at least 6 rows, with 2 rows or groups of each class, "
        "early and late. Use folds that train on more."
    )


def _check_splitter(splitter: Any, data: Dataset, seed: int) -> None:
    folds, n_rows = draw_folds(splitter, data, seed), data.table.n_rows
    if folds.single_rows is None and not all(
        can_be_scored(data, fold.train(n_rows), fold.test) for fold in folds
    ):
        raise ValueError("the target is constant on one side of a fold")
