"""A time to an event, which some rows have not had yet: they are *censored*.

Rankers and models read it as a numeric target: each row's martingale residual, which is its event
(0 or 1) less the cumulative hazard at its time. The residuals are made afresh from whatever rows
a target holds, so those of a training fold know nothing of its test rows.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from skfrank._base import counted, listing, on_command_line, option
from skfrank._table import columns, frames
from skfrank._table.targets import ClassTarget, NumericTarget

DAY = 86_400  # seconds
FEW_CENSORED = 10  # rows, which need not be spread over the folds
_ANSWERS = {"1": True, "yes": True, "true": True, "0": False, "no": False, "false": False}


@dataclass(frozen=True, eq=False)
class SurvivalTarget(NumericTarget):
    """`outcomes` is scikit-survival's structured array: the event as a bool, and then the time."""

    values: np.ndarray = field(init=False)
    outcomes: np.ndarray
    weights: np.ndarray | None = None

    type: ClassVar[str] = "survival"
    default_scoring: ClassVar[str] = "concordance"
    balanced_scoring: ClassVar[str] = "concordance"

    def __post_init__(self) -> None:
        weights = np.ones(len(self.outcomes)) if self.weights is None else self.weights
        places, at_risk, ending = risk_table(self.times, self.events, weights)
        hazards = np.cumsum(ending / np.where(at_risk > 0, at_risk, 1))  # Nelson and Aalen's
        object.__setattr__(self, "values", self.events - hazards[places])

    def __reduce__(self) -> Any:
        return SurvivalTarget, (self.outcomes, self.weights)

    @property
    def names(self) -> tuple[str, ...]:
        """Of the event and the time."""
        return tuple(self.outcomes.dtype.names or ())

    @property
    def events(self) -> np.ndarray:
        return np.asarray(self.outcomes[self.names[0]])

    @property
    def times(self) -> np.ndarray:
        return np.asarray(self.outcomes[self.names[1]])

    @property
    def truth(self) -> np.ndarray:
        return self.outcomes

    @property
    def varies(self) -> bool:
        """Whether any row has outlasted another's event."""
        if not self.events.any():
            return False
        first = self.times[self.events].min()
        return bool((self.times > first).any() or (self.times[~self.events] == first).any())

    @property
    def strata(self) -> np.ndarray:
        return self.events * np.int64(np.count_nonzero(~self.events) >= FEW_CENSORED)

    def levels_of(self, units: np.ndarray) -> np.ndarray:
        """By the event, and then by the time."""
        sizes, times = np.bincount(units), self.times / (self.times.max() or 1)
        return np.asarray(
            2 * (np.bincount(units, self.events) > 0) + np.bincount(units, times) / sizes
        )

    def needed_in_every_test(self) -> dict[tuple[str, str], np.ndarray]:
        return {(f"The event {self.names[0]!r}", "with it"): self.events}

    def tamed(self) -> SurvivalTarget:
        return self

    def describe(self) -> str:
        event, time = self.names
        n_events, n_censored = int(self.events.sum()), int((~self.events).sum())
        return f"{time!r} until {event!r}: {counted(n_events, 'event')}, {n_censored:,} censored"

    def take_rows(self, rows: np.ndarray) -> SurvivalTarget:
        return SurvivalTarget(
            self.outcomes[rows], None if self.weights is None else self.weights[rows]
        )

    @staticmethod
    def splitter(n_folds: int, grouped: bool, shuffle: bool = False, seed: Any = None) -> Any:
        return ClassTarget.splitter(n_folds, grouped, shuffle, seed)


def risk_table(
    times: np.ndarray, events: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's place among the different times; and at each, the weight at risk and of events."""
    places = np.unique(times, return_inverse=True)[1]
    at_risk = np.cumsum(np.bincount(places, weights)[::-1])[::-1]
    return places, at_risk, np.bincount(places, weights * events)


def is_structured(y: Any) -> bool:
    """Whether y is a survival target by its form: an array of a bool and one other field."""
    names = y.dtype.names if isinstance(y, np.ndarray) else None
    return names is not None and len(names) == 2 and bool in (y.dtype[0], y.dtype[1])


def read_outcomes(y: Any, target_type: Any = "survival") -> np.ndarray | None:
    """As `SurvivalTarget.outcomes`. None unless y's form or `target_type` says that it is one."""
    if target_type != "survival" and not is_structured(y):
        return None
    if is_structured(y) or (isinstance(y, np.ndarray) and y.dtype.names):
        table = pd.DataFrame(y)
        table = table.iloc[:, ::-1] if y.dtype[0] == np.dtype(bool) else table
    elif frames.is_frame(y):
        table = frames.to_pandas(y)
    else:
        table = pd.DataFrame(np.array(y, object, ndmin=1)).infer_objects()
    if table.shape[1] != 2:
        raise ValueError(
            f"A survival target is two columns, the time and the event, but y has "
            f'{counted(table.shape[1], "column")}. Pass them as in table[["days", "died"]].'
        )
    names = list(table.columns)
    if not all(isinstance(name, str) and name for name in names) or names[0] == names[1]:
        names = ["time", "event"]
    outcomes = np.empty(len(table), [(names[1], bool), (names[0], np.float64)])
    outcomes[names[0]] = _read_times(table.iloc[:, 0], names[0])
    outcomes[names[1]] = _read_events(table.iloc[:, 1], names[1])
    return outcomes


def _read_times(column: pd.Series, name: str) -> np.ndarray:
    """A duration is counted in days."""
    times, subject = columns.as_numbers(column, name), f"The time {name!r}"
    kind = None if times is None else columns.kind_of_time(column)
    if times is None or kind == "dates":
        raise ValueError(
            f"{subject} must hold numbers or durations: how long each row was followed. It holds "
            f"{listing(column.dropna().head(2).astype(str))}. Give the time first, then the event."
        )
    columns.check_amounts(times, subject, "Give how long each was followed, or drop those rows.")
    return times / DAY if kind else times


def _read_events(column: pd.Series, name: str) -> np.ndarray:
    codes, labels = pd.factorize(column)
    subject = f"The event {name!r}"
    if (codes < 0).any():
        raise ValueError(
            f"{subject} is missing in {counted((codes < 0).sum(), 'row')}, the first at position "
            f"{(codes < 0).argmax()}. Say whether each had it, or drop those rows."
        )
    words = [str(label).strip().lower().removesuffix(".0") for label in labels.tolist()]
    if not set(words) <= _ANSWERS.keys():
        raise ValueError(
            f"{subject} must be yes or no, true or false, or 1 or 0, but it holds "
            f"{listing(labels.tolist())}. Make it 1 where the event happened, and 0 where the row "
            "is censored." + ("" if on_command_line() else " The time comes first, then the event.")
        )
    return np.array([_ANSWERS[word] for word in words], bool)[codes]


def why_constant(target: SurvivalTarget) -> str:
    event, time = target.names
    if target.events.any():
        return f"No row outlasts another's event, since {time!r} does not vary. Pass more rows."
    return (
        f"The event {event!r} never happens, so there is nothing to predict. Pass rows that had "
        "it, or check that 1 stands for the event."
    )


def several_columns(shape: tuple[int, ...]) -> str:
    """What to tell a user whose y has this shape."""
    return (
        f"y should be a 1d array, one value a row; got shape {shape}. skfrank takes one column of "
        f"classes or numbers; or with {option('target_type', 'survival')} two, a time and an "
        "event. For several targets, take one at a time."
    )
