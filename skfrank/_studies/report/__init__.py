"""The one-page report: which columns to keep, why, and what that costs in score.

`build` runs it. `judging` measures the scores; `findings`, `leaks` and `copies` look at the
columns. They fill a `Summary` of plain data, which `wording` puts in sentences and `Report` shows.
"""

from skfrank._studies.report.build import feature_report
from skfrank._studies.report.result import Report

__all__ = ["Report", "feature_report"]
