"""What the rows themselves say of how they may be split: `time=None`."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from skfrank._base import listing, option
from skfrank._folds.copies import find_copies
from skfrank._folds.dealing import N_FOLDS, forward_folds, is_count
from skfrank._folds.order import STRIDE, follows_in, has_drifting_column, in_order_of
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset, frames


def examine_rows(
    data: Dataset, request: RankRequest, time: Any = None, cv: Any = None
) -> tuple[Dataset, RankRequest]:
    """The data with its copies and its order marked, and the request without the column of times.

    The rows are examined once, so a selector inside a fold goes by what all rows have shown.
    """
    if data.follows and (time is not None or not is_count(cv)):
        data = replace(data, follows=False, spells=None, time=None, time_name=None)
    if time is not None and time is not False:
        data = data.with_time(_time_column(data, request, time))
    if not is_count(cv):  # the user's own folds are used as they are
        data = replace(data, copies=None)
    elif not data.is_examined:
        data = _with_copies(replace(data, is_examined=True), request)
        if time is None and data.time is None:
            data = _with_order(data, request)
        if data.follows or data.time is not None:
            data = _with_spells(data, request)
    # A column that must stay is still a feature, though the folds go forward in it.
    column = request.optional(np.flatnonzero(data.table.names == data.time_name))
    if len(column):
        request = request.adding(data.table.names, leave_out=column.tolist())
    return data, request


def check_can_shuffle(data: Dataset, who: str) -> None:
    """For a test against chance, on examined rows."""
    if data.follows and data.groups is None:
        order = "" if data.time_name is None else f" in the order of {listing([data.time_name])}"
        raise ValueError(
            f"Each row follows the one before{order}, so {who} cannot shuffle them: any two "
            f"trends would look related. Pass {option('groups')} that are independent of each "
            f"other, or {option('time', False)} if the rows are independent after all."
        )


def _time_column(data: Dataset, request: RankRequest, time: Any) -> int:
    if not isinstance(time, str | int | np.integer) or time is True:
        raise ValueError(
            "time must be the name or the position of one column of X, None to let the rows "
            f"decide, or False to shuffle them; got {time!r:.60}."
        )
    names = data.table.names
    column = int(frames.find_columns([time], names, option("time"))[0])
    if column in request.always_keep:
        raise ValueError(
            f"{listing(names[[column]])} is given as {option('time')}, so it is no feature. "
            f"Take it out of {option('always_keep')}, or add a copy under another name."
        )
    return column


def _features(data: Dataset, request: RankRequest) -> Dataset:
    """Without the columns that no model will see. An identifier would tell copies apart."""
    unused = [*request.leave_out, *request.optional(request.identifiers)]
    if not 0 < len(set(unused)) < data.table.n_columns:
        return data
    return data.take_columns(np.delete(np.arange(data.table.n_columns), unused))


def _with_copies(data: Dataset, request: RankRequest) -> Dataset:
    if data.groups is not None:  # the user has said which rows belong together
        return data
    found = find_copies(_features(data.without_weightless_rows(), request))
    if found is None:
        return data
    copies = np.full(data.table.n_rows, -1)
    copies[data.weighted_rows] = found
    return replace(data, copies=copies)


def _with_order(data: Dataset, request: RankRequest) -> Dataset:
    distinct = data.without_weightless_rows().without_copies()
    has_other_features = data.table.n_columns - len(request.leave_out) > 1
    for column, kind in data.table.times.items():
        if kind != "dates" or not has_other_features:
            continue
        rows = in_order_of(distinct, distinct.table.values[column])
        if follows_in(_features(distinct, request), rows, is_by_date=True):
            times, name = data.table.values[column], data.table.names[column]
            dated = replace(data, follows=True, time=times, time_name=name)
            with suppress(ValueError):  # there may be too few different dates
                forward_folds(dated, N_FOLDS)
                return dated
    if data.groups is not None:
        return data
    rows = np.arange(distinct.table.n_rows)
    return replace(data, follows=follows_in(_features(distinct, request), rows, is_by_date=False))


def _with_spells(data: Dataset, request: RankRequest) -> Dataset:
    """A column that drifts is high or low for a whole run of one class, so a run is one witness."""
    if data.is_numeric or data.groups is not None:
        return data
    rows = np.arange(data.table.n_rows) if data.time is None else in_order_of(data, data.time)
    if len(rows) <= STRIDE or not has_drifting_column(_features(data, request), rows):
        return data
    spells, classes = np.zeros(data.table.n_rows, np.int64), data.target.strata[rows]
    spells[rows[1:]] = np.cumsum(classes[1:] != classes[:-1])
    return replace(data, spells=spells)
