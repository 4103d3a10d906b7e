"""Stata, SPSS and SAS store a time as a count. The column's display format says of what.

pyreadstat's own conversion knows too few formats, and wraps a duration around at 24 hours.
"""

import re

import numpy as np

DAY, MICROSECONDS = 86_400, 1_000_000
FURTHEST = 1e12  # seconds; a larger count is no time
# For each program: the formats without their width, the seconds in a count, and the epoch.
# A duration has no epoch.
_FORMATS: dict[str, list[tuple[str, float, str | None]]] = {
    "Stata": [("%-?t?d.*", DAY, "1960"), ("%-?t[cC].*", 0.001, "1960")],
    "SPSS": [("[AEJS]?DATE|(Q|MO|WK)YR|DATETIME|YMDHMS", 1, "1582-10-14"), ("[DM]?TIME", 1, None)],
    "SAS": [
        ("DATE|DAY|(DOW|MON)NAME|JUL(DAY|IAN)|MONTH|MONYY|QTRR?|YEAR|YYMON|NENGO", DAY, "1960"),
        ("(DDMMYY|MMDDYY|MMYY|YYMM|YYMMDD|YYQR?)[BCDNPS]?|(WEEK|WORD)DAT[EX]|MINGUO", DAY, "1960"),
        ("WEEK(DAY|[UVW])|NLDATE.*|(B|E|IS)8601DA|EURDF(DD|DE|DN|DWN|MN|MY|WDX|WKX)", DAY, "1960"),
        ("DATETIME|(DATE|MDY)AMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM.*|EURDFDT", 1, "1960"),
        ("(B|E|IS)8601(D[NTXZ]|LX)", 1, "1960"),
        ("TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|NLTIM(E|AP)|(B|E|IS)8601(T[MXZ]|LZ)", 1, None),
    ],
}
_STATA_MONTHS = {"%tm": 1, "%tq": 3, "%th": 6, "%ty": 12, "%tw": 12}  # in each kind of period


def as_times(counts: np.ndarray, shown_as: str, program: str) -> np.ndarray | None:
    """Dates or durations; None if the format is not one of time."""
    if (period := shown_as.replace("-", "")[:3]) in _STATA_MONTHS:
        return _period_starts(counts, period)
    for pattern, unit, epoch in _FORMATS[program]:
        if re.fullmatch(f"({pattern})[0-9.]*", shown_as, re.IGNORECASE):
            seconds = counts * unit + np.datetime64(epoch or "1970", "s").astype(np.int64)
            if not (np.abs(seconds) > FURTHEST).any():
                return np.round(seconds * MICROSECONDS).astype("M8[us]" if epoch else "m8[us]")
    return None


def _period_starts(counts: np.ndarray, period: str) -> np.ndarray:
    """Stata counts months, quarters, half years and weeks from 1960, with 52 weeks a year."""
    whole, weeks = np.divmod(np.nan_to_num(counts).astype(np.int64), 52 if period == "%tw" else 1)
    months = (whole - (1960 if period == "%ty" else 0)) * _STATA_MONTHS[period]
    starts = (np.datetime64("1960-01") + months).astype("datetime64[D]") + 7 * weeks
    return np.where(np.isnan(counts), np.datetime64("NaT"), starts).astype("datetime64[s]")
