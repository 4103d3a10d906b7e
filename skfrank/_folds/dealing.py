"""Dealing the rows into folds, for every curve, selector, study and report.

A splitter, or (train, test) pairs, that the user gives are checked and used as they are. Otherwise
the folds depend on what they are for:

curve
    Leave-one-out, or scikit-learn's folds in the rows' own order.
choice
    Shuffled and repeated, so that the columns chosen hardly depend on the seed.
report
    Shuffled, and such that a choice can split each fold's training rows again.

With a time they all go forward in it. Groups stay whole, and rows of weight 0 take no part.
"""

import copy
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from typing import Any, Literal

import numpy as np
from sklearn import model_selection
from sklearn.utils import check_random_state

from skfrank._base import check_count, counted, ignoring, listing, muted, option, warn
from skfrank._folds.folds import GROUP_REMEDY, Folds, Pairs
from skfrank._table import Dataset

Purpose = Literal["curve", "choice", "report"]

N_FOLDS = 5
# The folds of a choice, over all its repeats. On few rows, luck is greater and a fit is cheap.
REPEATED_FOLDS, ON_FEW_ROWS, FEW_ROWS = 15, 20, 500
ENOUGH_TESTS = 10_000  # rows tested over all repeats, past which another repeat changes little


def is_count(cv: Any) -> bool:
    """Whether `cv` leaves it to skfrank to deal the folds."""
    return cv is None or isinstance(cv, Integral)


def lasting(cv: Any) -> Any:
    """`cv` in a form that can be read again."""
    return list(cv) if isinstance(cv, Iterator) else cv


def deal_folds(data: Dataset, cv: Any, seed: Any, purpose: Purpose = "curve") -> Folds:
    """The folds that a user's `cv` stands for."""
    if not is_count(cv):
        if data.time is not None:
            raise ValueError(
                f"{option('time')} makes the folds, so {option('cv')} can only give their number. "
                "Leave one of the two out."
            )
        return _as_given(data, cv, seed)
    n_folds = N_FOLDS if cv is None else check_count("cv", cv, minimum=2)
    if data.time is not None:
        pairs = forward_folds(data, n_folds)
        return Folds.of(_that_split_again(data, pairs) if purpose == "report" else pairs, data)
    if purpose == "choice":
        return _repeated(data, n_folds, seed)
    if cv is None and data.groups is None:
        return _as_given(data, model_selection.LeaveOneOut(), seed)
    if cv is None:
        return _as_given(data, model_selection.LeaveOneGroupOut(), seed)
    if purpose == "report":
        return Folds.of(_outer(data, n_folds, seed), data)
    return Folds.of(_in_order(data, n_folds), data)


# The user's own folds


def _as_given(data: Dataset, cv: Any, seed: Any) -> Folds:
    if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise ValueError(
            "cv must be None for leave-one-out, a number of folds, a splitter, or (train, test) "
            f"pairs of row positions; got {cv!r}."
        )
    if not hasattr(cv, "split"):
        return Folds.of(cv, data)
    is_stock = type(cv).__module__.startswith("sklearn.") and not hasattr(cv, "test_fold")
    must_keep_groups = is_stock and data.groups is not None
    if must_keep_groups and not cv.get_metadata_routing().consumes("split", ["groups"]):
        raise ValueError(
            f"groups was given, but cv={type(cv).__name__} ignores groups. {GROUP_REMEDY}"
        )
    if type(cv) is model_selection.LeaveOneOut:  # its own lists of rows would be n² long
        return Folds.leaving_out(data.weighted_rows)
    # A seeded copy draws the same folds in every call, and so for every ranker.
    splitter = copy.deepcopy(cv)
    if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
        splitter.random_state = copy.deepcopy(seed)
    return Folds.of(_split(data, splitter), data)


def _split(data: Dataset, splitter: Any) -> Iterator[Any]:
    labels = data.target.with_plain_labels().labels
    try:
        yield from splitter.split(data.X, labels, data.group_codes)
    except ValueError as error:
        raise _cannot_split(data, f"cv={type(splitter).__name__}", f"({error})") from error


def _cannot_split(data: Dataset, name: str, how: str) -> ValueError:
    return ValueError(
        f"{name} cannot split these {data.table.n_rows:,} rows {how}. There may be too few rows, "
        "rows of a class, or groups: use fewer folds."
    )


# For a curve


def _in_order(data: Dataset, n_folds: int) -> Pairs:
    try:
        pairs = _stock_folds(data, data.target.splitter(n_folds, data.groups is not None))
    except ValueError as error:
        raise _cannot_split(data, option("cv"), f"into {n_folds} folds") from error
    fewest = int(np.unique(data.target.strata, return_counts=True)[1].min())
    if fewest < n_folds:
        warn(
            f"The least populated class has only {counted(fewest, 'row')}, so with "
            f"{option('cv', n_folds)} some folds test none of it."
        )
    return pairs


def _stock_folds(data: Dataset, splitter: Any) -> Pairs:
    strata = data.target.strata
    with ignoring(message="The least populated class"):
        return list(splitter.split(strata, strata, data.group_codes))


# For a choice


def _repeated(data: Dataset, n_folds: int, seed: Any) -> Folds:
    n_folds = min(n_folds, _most_folds(data))
    n_rows = len(data.weighted_rows)
    n_wanted = ON_FEW_ROWS if n_rows < FEW_ROWS else REPEATED_FOLDS
    n_repeats = math.ceil(min(n_wanted / n_folds, ENOUGH_TESTS / n_rows))
    random = np.random.default_rng(check_random_state(seed).randint(2**31 - 1))
    repeats = [shuffled_folds(data, n_folds, random) for _ in range(n_repeats)]
    folds = Folds.of([pair for pairs in repeats for pair in pairs], data)
    return replace(folds, n_first=len(repeats[0]))


def _most_folds(data: Dataset, spare: int = 0) -> int:
    """How many folds can each test a target that varies.

    It is an error unless there could be two, with `spare` groups or rows of a class to spare.
    """
    data = data.without_weightless_rows()
    units, needed = data.units, 2 + spare
    word = "row" if data.groups is None else "group"
    remedy = "Add some, or keep a given number of columns with SelectBestN."
    n_units = len(np.unique(units))
    most = min(n_units, data.table.n_rows // 2)
    for label, rows in data.target.needed_in_every_test().items():
        count = len(np.unique(units[rows]))
        if count < needed:
            raise ValueError(
                f"The class {listing([label])} is in only {counted(count, word)}. Choosing columns "
                f"by cross-validation needs at least {needed} {word}s of each class. {remedy}"
            )
        most = min(most, count)
    if most < needed:
        in_groups = "" if data.groups is None else f" in {needed} groups"
        raise ValueError(
            f"Choosing columns by cross-validation needs at least {2 * needed} rows{in_groups}; "
            f"got {counted(n_units, word)}. {remedy}"
        )
    return most


def shuffled_folds(data: Dataset, n_folds: int, random: np.random.Generator) -> Pairs:
    """Every fold gets its share of each class, or of each range of a numeric target."""
    rows = data.weighted_rows
    units = np.unique(data.units[rows], return_inverse=True)[1]
    shuffled = random.permutation(units.max() + 1)
    levels = data.target.take_rows(rows).levels_of(units)
    in_order = shuffled[np.argsort(levels[shuffled], kind="stable")]
    rounds = np.tile(np.arange(n_folds), (math.ceil(len(in_order) / n_folds), 1))
    if levels.dtype.kind == "f":  # numbers sort alike in every repeat, so shuffle each round
        rounds = random.permuted(rounds, axis=1)
    fold_of_unit = np.empty(len(in_order), np.int64)
    fold_of_unit[in_order] = rounds.ravel()[: len(in_order)]
    fold_of_row = fold_of_unit[units]
    pairs = [(rows[fold_of_row != fold], rows[fold_of_row == fold]) for fold in range(n_folds)]
    return [pair for pair in pairs if _can_be_scored(data, *pair)] or pairs


# In time


def forward_folds(data: Dataset, n_folds: int) -> Pairs:
    """As `TimeSeriesSplit`, but equal times stay together. Only new groups are tested."""
    assert data.time is not None
    rows, groups = data.weighted_rows, data.group_codes
    times = data.time[rows]
    n_folds = max(1, min(n_folds, len(rows) // 2 - 1))
    size = len(rows) // (n_folds + 1)
    starts = np.unique(np.sort(times)[len(rows) - size * np.arange(1, n_folds + 1)])
    if starts[0] == times.min():  # so many rows share the first time that none come before it
        starts = np.unique(np.append(starts[1:], np.unique(times)[1:2]))
    pairs = []
    for start, end in zip(starts, np.append(starts, np.inf)[1:], strict=True):
        train = rows[times < start]
        test = rows[(times >= start) & (times < end)]
        if groups is not None:
            test = test[~np.isin(groups[test], groups[train])]
        if _can_be_scored(data, train, test):
            pairs.append((train, test))
    if pairs:
        return pairs
    need = "a fold needs earlier rows and later rows in which the target varies"
    found = f"These {len(rows):,} rows have {counted(len(np.unique(times)), 'different time')}."
    if groups is not None:
        need += ", and the later ones must be of new groups"
        found += f" If the same groups go on, leave {option('groups')} out."
    raise ValueError(f"With {option('time')}, no fold can be made: {need}. {found}")


# For a report, which makes a choice inside each fold


def _outer(data: Dataset, n_folds: int, seed: int) -> Pairs:
    """scikit-learn's, so that `cross_val_score` can repeat the score; ours if they would not do."""
    n_folds = min(n_folds, _most_folds(data, spare=1))
    splitter = data.target.splitter(n_folds, data.groups is not None, shuffle=True, seed=seed)
    with suppress(ValueError):
        pairs = _stock_folds(data, splitter)
        if all(_can_be_scored(data, *pair) and _can_split(data, pair[0]) for pair in pairs):
            return pairs
    return shuffled_folds(data, n_folds, np.random.default_rng(seed))


def _that_split_again(data: Dataset, in_time: Pairs) -> Pairs:
    """The first folds in time may train on too few rows."""
    pairs = [pair for pair in in_time if _can_split(data, pair[0])]
    if not pairs:
        raise ValueError(
            f"With {option('time')}, the report needs at least three periods, in each of which the "
            "target varies: to learn, to choose and to test. Add rows, or give finer times."
        )
    return pairs


def inner_cv(data: Dataset, cv: Any, outer: Folds, seed: int) -> Any:
    """The `cv` of the choice: the report's own, unless that cannot split a fold's training rows."""
    if isinstance(cv, Integral):
        return None if cv == N_FOLDS else int(cv)
    n_rows = data.table.n_rows
    unsuited = model_selection.PredefinedSplit, model_selection.LeaveOneOut
    options = [cv] if hasattr(cv, "split") and not isinstance(cv, unsuited) else []
    if data.time is None and data.groups is None and outer.runs_forward(n_rows):
        options += [model_selection.TimeSeriesSplit(count) for count in range(N_FOLDS, 1, -1)]
    else:
        options.append(None)
    for inner in options:
        if all(_can_split(data, fold.train(n_rows), inner, seed) for fold in outer):
            return inner
    raise ValueError(
        f"A fold of {option('cv')} trains on only "
        f"{counted(outer.fewest_training_rows(n_rows), 'row')}, and the columns are chosen by "
        "splitting those again. That needs at least 6 rows, with 2 rows or groups of each class, "
        "early and late. Use folds that train on more."
    )


def _can_split(data: Dataset, rows: np.ndarray, cv: Any = None, seed: int = 0) -> bool:
    """Whether a choice could be made on these rows."""
    if cv is None:  # only a user's splitter reads the columns
        data = data.take_columns(np.arange(1))
    data = data.take_rows(rows)
    try:
        with muted():
            folds = deal_folds(data, cv, seed, "choice")
    except ValueError:
        return False
    if cv is None or folds.single_rows is not None:
        return True
    return all(_can_be_scored(data, *pair) for pair in folds.pairs(len(rows)))


def _can_be_scored(data: Dataset, train: np.ndarray, test: np.ndarray) -> bool:
    if data.weights is not None:
        train = train[data.weights[train] > 0]
        test = test[data.weights[test] > 0]
    return data.target.can_test_on(test) and data.target.take_rows(train).varies
