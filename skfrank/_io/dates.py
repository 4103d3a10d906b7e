"""Dates and times as people and spreadsheets write them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd

from skfrank._io.columns import Values
from skfrank._io.options import shown

ORDERS = ("dmy", "mdy", "ymd")
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, 9)
}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]* ?(?:Z|[+-][\d:]{2,5})?)?", re.ASCII)
_DATE = re.compile(
    r"(\d{1,4}|[a-z]{3,9})([-/. ]|\. )(\d{1,2}|[a-z]{3,9})(?:[-/. ]|[.,] )(\d{1,4})"
    r"(?:(?:,? |T)(\d{1,2}):(\d\d)(?::(\d\d)(\.\d{1,9})?)? ?([ap]m)?)?",
    re.ASCII | re.IGNORECASE,
)
CLOCK = re.compile(
    r"(?:(\d{1,5}) days? )?(\d\d|\d{1,4}(?=:\d\d:)):([0-5]\d)(?::([0-5]\d(?:\.\d{1,6})?))?",
    re.ASCII,
)
_EPOCH, _TICK = datetime(1970, 1, 1), timedelta(microseconds=1)
_NOT_A_TIME = np.iinfo(np.int64).min


def spell_date(cell: str, order: str) -> str | None:
    """The cell in ISO 8601, if it is a date. `order` counts only where the cell leaves it open."""
    try:
        if _ISO.fullmatch(cell):
            datetime.fromisoformat(cell)
            return cell
        match = _DATE.fullmatch(cell)
        return _assemble(match, order) if match else None
    except (ValueError, KeyError):
        return None


def _assemble(match: re.Match[str], order: str) -> str | None:
    first, separator, second, third, hour, minute, seconds, fraction, half = match.groups()
    if first.isalpha():
        order = "mdy"
    elif len(first) == 4:
        order = "ymd"
    elif second.isalpha():
        order = "dmy"
    parts = dict(zip(order, (first, second, third), strict=True))
    year, month, day = parts["y"], parts["m"], parts["d"]
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    if month.isdigit():
        is_short = len(year) == 2 and separator != "/" and len(month + day) < 4
        if is_short or separator == " ":
            return None  # more likely a version, 1.2.10, or a list
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000  # as POSIX has it
    number = int(month) if month.isdigit() else _MONTHS[month.lower()]
    date = datetime(century + int(year), number, int(day))
    if hour is None:
        return date.date().isoformat()
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    time = date.replace(hour=hours, minute=int(minute), second=int(seconds or 0))
    return time.isoformat() + (fraction or "")


def is_date(cell: str) -> bool:
    return any(spell_date(cell, order) for order in ORDERS)


def spell_dates(cells: Sequence[str], order: str) -> list[str] | None:
    """The cells in ISO 8601, if all but the empty ones are dates in this order."""
    spelled = []
    for cell in cells:
        if (date := cell and spell_date(cell, order)) is None:
            return None
        spelled.append(date)
    return spelled


def doubtful_century(cells: Sequence[str], spelled: Sequence[str]) -> tuple[str, int] | None:
    """A note and the position of the first date that a two-digit year puts in the future."""
    this_year = str(datetime.now().year)
    for position, (cell, date) in enumerate(zip(cells, spelled, strict=True)):
        if (year := date[:4]) > this_year and year not in cell:
            return (
                f"holds {shown(cell)}, which is read as {year}: the years 00 to 68 are 2000 to "
                "2068, and 69 to 99 are 1969 to 1999. If that is wrong, write all four digits."
            ), position
    return None


def as_dates(spelled: Sequence[str]) -> Values:
    """Times in microseconds. If any names its zone, all are in UTC."""
    ticks, zoned = np.full(len(spelled), _NOT_A_TIME), False
    for position, text in enumerate(spelled):
        if text:
            moment = datetime.fromisoformat(text)
            zoned = zoned or moment.tzinfo is not None
            epoch = _EPOCH if moment.tzinfo is None else _EPOCH.replace(tzinfo=UTC)
            ticks[position] = (moment - epoch) // _TICK
    times = ticks.view("datetime64[us]")
    array = pd.DatetimeIndex(times).tz_localize("UTC").array if zoned else times
    return Values(array, lambda: spelled)


def as_clock_times(cells: Sequence[str]) -> Values | None:
    """Durations, if all but the empty cells read like 09:30, 1:05:59 or 2 days 01:00:00."""
    ticks = np.full(len(cells), _NOT_A_TIME)
    for position, cell in enumerate(cells):
        if match := CLOCK.fullmatch(cell):
            days, hours, minutes, seconds = map(float, match.groups("0"))
            ticks[position] = timedelta(days, seconds, hours=hours, minutes=minutes) // _TICK
        elif cell:
            return None
    return Values(ticks.view("timedelta64[us]"), lambda: cells)
