"""The one-page report: which columns to keep, why, and what that costs in score.

`build` takes the arguments, and sets up the problem and its outer folds. `run` then has the engine
choose, and fills a `Summary` of plain data, which `wording` puts in sentences and `Report` shows.

- `judging` measures the scores, and gives the verdict.
- `qvalues`, `findings`, `leaks` and `copies` look at every column.
- `effects` and `stand_ins` explain the kept ones.
- `recipe` writes the settings and the code.
"""

from skfrank._studies.report.build import feature_report
from skfrank._studies.report.result import Report
