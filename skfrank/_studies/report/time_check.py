"""How a choice that was judged on shuffled rows does forward in time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from skfrank._base import muted
from skfrank._curves.setup import CurveSetup
from skfrank._runtime.progress import Progress
from skfrank._selection import SelectFewest
from skfrank._selection.fewest.folds import N_FOLDS
from skfrank._studies.report import judging
from skfrank._studies.report.folds import folds_in_time
from skfrank._studies.report.judging import Judged
from skfrank._table import Dataset


class TimeOrder(NamedTuple):
    """A column of dates in whose order the target follows itself, though the folds are shuffled."""

    name: str
    times: np.ndarray
    forward: Judged | None  # None if no fold can be made in that order


def check_time_order(
    selector: SelectFewest, setup: CurveSetup, whole: Dataset, date: int, progress: Progress
) -> TimeOrder:
    """Make the whole choice again as `time=` would, on the rows that have a date."""
    name, times = whole.table.names[date], whole.table.values[date]
    others = np.flatnonzero(setup.data.table.names != name)
    data = replace(setup.data, time=times).take_columns(others)
    data = data.take_rows(np.flatnonzero(~np.isnan(times)))
    try:
        with muted():
            forward = CurveSetup.of(
                data,
                setup.request.for_columns(others),
                cv=folds_in_time(data, N_FOLDS),
                scoring=selector.scoring,
                prefixes=None,
                n_jobs=setup.n_jobs,
                seed=setup.seed,
            )
        again = clone(selector).set_params(cv=None, always_keep=None)
        judged = judging.judge(again, forward, progress) if len(others) else None
        return TimeOrder(name, times, judged)
    except ValueError:
        return TimeOrder(name, times, None)
