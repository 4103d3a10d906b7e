"""A kept column's picture for a survival target: a Kaplan-Meier curve for each of its levels."""

from typing import Any

import numpy as np

from skfrank._studies.report.profiles import cut_column, spell
from skfrank._table import Dataset
from skfrank._table.survival import SurvivalTarget, risk_table

MOST_VALUES, MOST_RANGES = 4, 3  # more curves would be a tangle
N_STEPS = 200  # across the picture; finer ones cannot be seen


def kaplan_meier(target: SurvivalTarget, at: np.ndarray) -> np.ndarray:
    """The share of the rows that have not had the event by each of some times."""
    weights = np.ones(len(target.times)) if target.weights is None else target.weights
    _, at_risk, ending = risk_table(target.times, target.events, weights)
    shares = np.append(1.0, np.cumprod(1 - ending / at_risk))
    return np.asarray(shares[np.unique(target.times).searchsorted(at, "right")])


def survival_picture(data: Dataset, column: int) -> dict[str, Any]:
    """As plain data. A curve is its corners: (time, share without the event), each from 0 to 1."""
    data = data.take_columns(np.array([column])).without_weightless_rows().dense("The report")
    bins, (event, time) = cut_column(data.table, MOST_VALUES, MOST_RANGES), data.survival.names
    end, curves = data.survival.times.max() or 1.0, []
    for number, label in enumerate(bins.labels):
        own = data.survival.take_rows(np.flatnonzero(bins.of_row == number))
        # It ends with its last row, as nothing is known of later times.
        times = np.linspace(0, end, N_STEPS + 1)
        times = np.append(times[times < own.times.max()], own.times.max())
        shares = kaplan_meier(own, times)
        is_corner = np.diff(shares, prepend=1.0) != 0
        is_corner[-1] = True
        corners = np.column_stack([times / end, shares])[is_corner].tolist()
        curves.append([label, len(own.times), int(own.events.sum()), corners])
    ticks = np.array([0, end])
    return {
        "heading": f"share without {event!r} so far",
        "time": time,
        "ticks": spell(ticks, None, ticks),
        "curves": curves,
        "classes": [],
        "mark": None,
    }
