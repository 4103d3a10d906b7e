"""How a choice that was judged on shuffled rows does forward in time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from skfrank._base import muted
from skfrank._curves.judge import Judge
from skfrank._curves.setup import CurveSetup
from skfrank._engine import Method
from skfrank._runtime.progress import Progress
from skfrank._studies.report.judging import Judged, choose_in_folds
from skfrank._table import Dataset


class TimeOrder(NamedTuple):
    """A column of dates in whose order the target follows itself, though the folds are shuffled."""

    name: str
    times: np.ndarray
    forward: Judged | None  # None if no fold can be made in that order


def check_time_order(
    method: Method, judge: Judge, whole: Dataset, date: int, progress: Progress
) -> TimeOrder:
    """Make the whole choice again as `time=` would, on the rows that have a date."""
    setup, name, times = judge.setup, whole.table.names[date], whole.table.values[date]
    others = np.flatnonzero(setup.data.table.names != name)
    if not len(others):
        return TimeOrder(name, times, None)
    data = replace(setup.data, time=times).take_columns(others)
    data = data.take_rows(np.flatnonzero(~np.isnan(times)))
    try:
        with muted():
            forward = CurveSetup.of(
                data,
                setup.request.for_columns(others),
                cv=None,
                purpose="report",
                scoring=setup.metric.scoring,
                n_jobs=setup.n_jobs,
                seed=setup.seed,
            )
        judge = Judge(judge.model, forward)
        return TimeOrder(name, times, choose_in_folds(replace(method, cv=None), judge, progress))
    except ValueError:
        return TimeOrder(name, times, None)
