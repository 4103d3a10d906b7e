"""Dealing the rows into folds, for every curve, selector, study and report.

A splitter, or (train, test) pairs, that the user gives are checked and used as they are. Otherwise
the folds depend on what they are for:

curve
    Leave-one-out, or scikit-learn's shuffled folds.
choice
    Shuffled and repeated, so that the columns chosen hardly depend on the seed.
report
    Shuffled, and such that a choice can split each fold's training rows again.

With a time they all go forward in it, and rows that follow each other are cut into blocks (see
`examining.py`). Groups and copies stay whole, and rows of weight 0 take no part.
"""

import copy
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn import model_selection
from sklearn.utils import check_random_state

from skfrank._base import check_count, counted, ignoring, listing, muted, option
from skfrank._folds.folds import GROUP_REMEDY, Folds, Pairs
from skfrank._table import Dataset

Purpose = Literal["curve", "choice", "report"]

N_FOLDS = 5
N_PARTS = 10  # of the rows, where leave-one-out would be biased or too slow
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
        if data.time_name is not None:
            raise ValueError(
                f"{option('time')} makes the folds, so {option('cv')} can only give their number. "
                "Leave one of the two out."
            )
        folds = _as_given(data, cv, seed)
        return replace(folds, description=f"{counted(len(folds), 'fold')}, as given")
    n_folds = N_FOLDS if cv is None else check_count("cv", cv, minimum=2)
    if data.time is not None:
        pairs = forward_folds(data, n_folds)
        folds = Folds.of(_that_split_again(data, pairs) if purpose == "report" else pairs, data)
        kind = f"{counted(len(folds), 'fold')} forward in time"
    elif data.follows:
        folds = Folds.of(_in_blocks(data, n_folds, purpose), data)
        kind = f"{len(folds)} blocks of neighbouring rows"
    elif purpose == "choice":
        folds = _repeated(data, n_folds, seed)
        kind = f"{folds.n_first} shuffled folds" + (", repeated" * (folds.n_first != len(folds)))
    elif cv is None and not data.is_grouped:
        folds, kind = Folds.leaving_out(data.weighted_rows), "leave-one-out"
    elif cv is None:
        folds, kind = _as_given(data, model_selection.LeaveOneGroupOut(), seed), "leave-one-out"
    else:
        deal = _outer if purpose == "report" else _shuffled
        folds = Folds.of(deal(data, n_folds, seed), data)
        kind = f"{len(folds)} shuffled folds"
    return replace(folds, description=kind + _reasons(data))


def _reasons(data: Dataset) -> str:
    text = "" if data.time_name is None else f" by {listing([data.time_name])}"
    if data.follows:
        text += ", because each row follows the one before"
    if data.groups is not None:
        text += ", with each group kept whole"
    if data.copies is not None:
        text += ", with the copies of a row kept together"
    return text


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
    labels = data.survival.events if data.is_survival else data.target.with_plain_labels().labels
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


def _shuffled(data: Dataset, n_folds: int, seed: Any) -> Pairs:
    """scikit-learn's, so that `cross_val_score` can repeat the score."""
    if data.is_survival and (most := _most_folds(data)) < n_folds:
        raise ValueError(
            f"The event {data.survival.names[0]!r} happens too seldom for {n_folds} folds, each of "
            f"which must test one. Pass {option('cv', most)}, or more rows."
        )
    if data.copies is not None:  # its splitters of groups are slow for so many
        return shuffled_folds(data, min(n_folds, _most_folds(data)), _generator(seed))
    splitter = data.target.splitter(n_folds, data.is_grouped, shuffle=True, seed=seed)
    rows = data.weighted_rows
    try:
        pairs = _stock_folds(data.without_weightless_rows(), splitter)
    except ValueError as error:
        raise _cannot_split(data, option("cv"), f"into {n_folds} folds") from error
    return [(rows[train], rows[test]) for train, test in pairs]


def folds_with_every_class(data: Dataset) -> int:
    """How many to deal in place of leave-one-out, for a metric that ranks rows."""
    data = data.without_weightless_rows()
    units, strata = data.units, data.target.strata
    fewest = min(len(np.unique(units[strata == each])) for each in np.unique(strata))
    if data.is_survival:
        fewest = _most_folds(data)
    return int(np.clip(fewest, 2, N_PARTS))


def ranking_folds(data: Dataset, folds: Folds, seed: Any) -> tuple[Folds, np.ndarray]:
    """For folds that leave out one row or group each: ten larger ones, and which holds each.

    A ranking without just one row would cost too much, and that row would break its ties.
    """
    rows = data.weighted_rows
    part_of_row = np.zeros(data.table.n_rows, np.int64)
    part_of_row[rows] = _deal(data, N_PARTS, _generator(seed))
    parts, holders = np.unique([part_of_row[fold.test[0]] for fold in folds], return_inverse=True)
    tests = [rows[part_of_row[rows] == part] for part in parts]
    return Folds(tests, [None] * len(tests)), holders


def _generator(seed: Any) -> np.random.Generator:
    return np.random.default_rng(check_random_state(seed).randint(2**31 - 1))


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
    random = _generator(seed)
    repeats = [shuffled_folds(data, n_folds, random) for _ in range(n_repeats)]
    folds = Folds.of([pair for pairs in repeats for pair in pairs], data)
    return replace(folds, n_first=len(repeats[0]))


def _most_folds(data: Dataset, spare: int = 0) -> int:
    """How many folds can each test a target that varies.

    It is an error unless there could be two, with `spare` groups or rows of a class to spare.
    """
    data = data.without_weightless_rows()
    units, needed = data.units, 2 + spare
    word = "group" if data.groups is not None else "different row" if data.is_grouped else "row"
    remedy = "Add some, or keep a given number of columns with SelectBestN."
    n_units = len(np.unique(units))
    most = min(n_units, data.table.n_rows // 2)
    for (subject, which), rows in data.target.needed_in_every_test().items():
        count = len(np.unique(units[rows]))
        if count < needed:
            raise ValueError(
                f"{subject} is in only {counted(count, word)}. Choosing columns "
                f"by cross-validation needs at least {needed} {word}s {which}. {remedy}"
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
    return _as_pairs(data, _deal(data, n_folds, random))


def covering_folds(data: Dataset, n_folds: int, random: np.random.Generator) -> Pairs:
    """Folds that test every row: shuffled, or if the rows have an order, spans of it."""
    if data.time is None and not data.follows:
        return shuffled_folds(data, n_folds, random)
    rows = data.weighted_rows
    places = np.arange(len(rows)) if data.time is None else data.time[rows].argsort().argsort()
    return _as_pairs(data, places * n_folds // len(rows))


def _deal(data: Dataset, n_folds: int, random: np.random.Generator) -> np.ndarray:
    """The fold of each row with weight. Each gets its share of a class, or of a range of y."""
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
    return np.asarray(fold_of_unit[units])


def _as_pairs(data: Dataset, fold_of_row: np.ndarray) -> Pairs:
    rows = data.weighted_rows
    pairs = [(rows[fold_of_row != at], rows[fold_of_row == at]) for at in np.unique(fold_of_row)]
    return [pair for pair in pairs if _can_be_scored(data, *pair)] or pairs


# In order


def _in_blocks(data: Dataset, n_folds: int, purpose: Purpose) -> Pairs:
    """Each class is cut by itself, so that every block has some. Copies go with their first."""
    n_folds = min(n_folds, _most_folds(data, spare=int(purpose == "report")))
    rows = data.weighted_rows
    units = pd.factorize(data.units[rows])[0]  # numbered in the order of the rows
    strata = data.target.strata[rows][np.unique(units, return_index=True)[1]]
    fold_of_unit = np.empty(len(strata), np.int64)
    for stratum in np.unique(strata):
        own = np.flatnonzero(strata == stratum)
        fold_of_unit[own] = np.arange(len(own)) * n_folds // len(own)
    return _as_pairs(data, fold_of_unit[units])


def forward_folds(data: Dataset, n_folds: int) -> Pairs:
    """As `TimeSeriesSplit`, but equal times stay together. Only new groups are tested."""
    assert data.time is not None
    rows, groups = data.weighted_rows, data.group_codes
    rows = rows[~np.isnan(data.time[rows])]  # only a date that skfrank found has missing values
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
    if data.groups is not None:
        need += ", and the later ones must be of new groups"
        found += f" If the same groups go on, leave {option('groups')} out."
    raise ValueError(f"With {option('time')}, no fold can be made: {need}. {found}")


# For a report, which makes a choice inside each fold


def _outer(data: Dataset, n_folds: int, seed: int) -> Pairs:
    """As for a curve, unless a fold's training rows could not be split again."""
    n_folds = min(n_folds, _most_folds(data, spare=1))
    with suppress(ValueError):
        pairs = _shuffled(data, n_folds, seed)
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
    if data.groups is None and not is_count(cv) and outer.runs_forward(n_rows):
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
