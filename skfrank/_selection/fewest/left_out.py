"""The columns that `SelectFewest` and the report leave out: the time, and identifiers."""

from typing import Any

import numpy as np

from skfrank._base import DataWarning, listing, option, warn
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset, frames
from skfrank._table.suspects import likely_identifiers


def time_column(data: Dataset, time: Any) -> int:
    if not isinstance(time, str | int | np.integer):
        raise ValueError(
            f"time must be the name or the position of one column of X; got {time!r:.60}."
        )
    return int(frames.find_columns([time], data.table.names, option("time"))[0])


def without_time(data: Dataset, request: RankRequest, time: Any) -> RankRequest:
    if time is None:
        return request
    column = time_column(data, time)
    if column in request.always_keep:
        raise ValueError(
            f"{listing(data.table.names[[column]])} is given as {option('time')}, so it is no "
            f"feature. Take it out of {option('always_keep')}, or add a copy under another name."
        )
    return request.adding(data.table.names, leave_out=[column])


def without_identifiers(data: Dataset, request: RankRequest) -> RankRequest:
    found = request.optional(np.setdiff1d(likely_identifiers(data.table), request.leave_out))
    if not len(found):
        return request
    names, keep = data.table.names, option("always_keep")
    if len(found) + len(request.leave_out) == len(names):
        raise ValueError(
            f"Every column is likely an identifier ({listing(names[found])}), so there is nothing "
            f"to choose. If one is meant, name it in {keep}."
        )
    warn(
        f"Left out, as likely identifiers: {listing(names[found], 10)}. {keep} brings one back.",
        DataWarning,
    )
    return request.adding(names, leave_out=found.tolist())
