"""Folds that skfrank deals itself: shuffled and repeated, or forward in time.

Both kinds keep groups whole, leave out rows of weight 0, and have fewer folds than were asked for
where the rows allow no more.
"""

import numpy as np

from skfrank._base import counted, listing, option
from skfrank._table import Dataset

Pairs = list[tuple[np.ndarray, np.ndarray]]  # training rows and test rows


def most_folds(data: Dataset, spare: int = 0) -> int:
    """How many folds can each test a target that varies.

    It is an error unless there could be two, with `spare` groups or rows of a class to spare.
    """
    data = data.without_weightless_rows()
    n_rows, groups = data.table.n_rows, data.group_codes
    units, word = (np.arange(n_rows), "row") if groups is None else (groups, "group")
    most, needed = min(len(np.unique(units)), n_rows // 2), 2 + spare
    if not data.is_numeric and len(present := np.flatnonzero(data.classes.counts)) == 2:
        for code in present:
            count = len(np.unique(units[data.classes.codes == code]))
            if count < needed:
                raise ValueError(
                    f"The class {listing(data.classes.classes[[code]])} is in only "
                    f"{counted(count, word)}. Choosing columns by cross-validation needs at least "
                    f"{needed} {word}s of each class. Add some, or keep a given number of columns "
                    "with SelectBestN."
                )
            most = min(most, count)
    if most < needed:
        raise ValueError(
            f"Choosing columns by cross-validation needs at least {2 * needed} rows"
            + ("" if groups is None else f" in {needed} groups")
            + f"; got {counted(len(np.unique(units)), word)}. Add some, or keep a given number of "
            "columns with SelectBestN."
        )
    return most


def shuffled_folds(data: Dataset, n_folds: int, random: np.random.Generator) -> Pairs:
    """Every fold gets its share of each class, or of each range of a numeric target."""
    rows = _weighted_rows(data)
    units = np.arange(len(rows)) if data.groups is None else data.take_rows(rows).group_codes
    assert units is not None
    target, shuffled = data.target.as_numbers[rows], random.permutation(units.max() + 1)
    if data.is_numeric:
        strata = np.bincount(units, target / np.abs(target).max()) / np.bincount(units)
    else:  # a group counts with its rarest class
        rarity = np.argsort(np.argsort(np.bincount(target), kind="stable"))
        strata = np.full(len(shuffled), len(rarity))
        np.minimum.at(strata, units, rarity[target])
    in_order = shuffled[np.argsort(strata[shuffled], kind="stable")]
    rounds = np.tile(np.arange(n_folds), (-(-len(in_order) // n_folds), 1))
    if data.is_numeric:  # the order is the same in every repeat, so shuffle each round
        rounds = random.permuted(rounds, axis=1)
    fold_of_unit = np.empty(len(in_order), np.int64)
    fold_of_unit[in_order] = rounds.ravel()[: len(in_order)]
    folds = fold_of_unit[units]
    pairs = [(rows[folds != fold], rows[folds == fold]) for fold in range(n_folds)]
    return [pair for pair in pairs if can_be_scored(data, *pair)] or pairs


def forward_folds(data: Dataset, n_folds: int) -> Pairs:
    """As `TimeSeriesSplit`, but equal times stay together. Only new groups are tested."""
    assert data.time is not None
    rows, groups = _weighted_rows(data), data.group_codes
    times = data.time[rows]
    n_folds = max(1, min(n_folds, len(rows) // 2 - 1))
    size = len(rows) // (n_folds + 1)
    starts = np.unique(np.sort(times)[len(rows) - size * np.arange(1, n_folds + 1)])
    if starts[0] == times.min():  # so many rows share the first time that none come before it
        starts = np.unique(np.append(starts[1:], np.unique(times)[1:2]))
    pairs = []
    for start, end in zip(starts, np.append(starts, np.inf)[1:], strict=True):
        train, test = rows[times < start], rows[(times >= start) & (times < end)]
        if groups is not None:
            test = test[~np.isin(groups[test], groups[train])]
        if can_be_scored(data, train, test):
            pairs.append((train, test))
    if not pairs:
        raise ValueError(
            f"With {option('time')}, no fold can be made: a fold needs earlier rows and later rows "
            "in which the target varies"
            + ("" if groups is None else ", and the later ones must be of new groups")
            + f". These {len(rows):,} rows have {counted(len(np.unique(times)), 'different time')}."
            + (
                ""
                if groups is None
                else f" If the same groups go on, leave {option('groups')} out."
            )
        )
    return pairs


def _weighted_rows(data: Dataset) -> np.ndarray:
    return np.arange(data.table.n_rows) if data.weights is None else np.flatnonzero(data.weights)


def can_be_scored(data: Dataset, train: np.ndarray, test: np.ndarray) -> bool:
    """ROC AUC and R² need a test fold whose target varies. Metrics of many classes do not."""
    if data.weights is not None:
        train, test = train[data.weights[train] > 0], test[data.weights[test] > 0]
    has_many = not data.is_numeric and np.count_nonzero(data.classes.counts) > 2
    can_test = len(test) > 0 if has_many else data.target.take_rows(test).varies
    return can_test and data.target.take_rows(train).varies
