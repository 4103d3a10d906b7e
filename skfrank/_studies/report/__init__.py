"""The one-page report: which columns to keep, why, and what that costs in score.

`build` takes the arguments, and sets up the problem and its outer folds. `run` then has the engine
choose, and fills a `Summary`: the table of facts. `wording` and `column_wording` put those in
sentences, and `Report` shows them.

- `judging` measures the scores, and their interval.
- `qvalues`, `findings`, `leaks` and `copies` look at every column by itself.
- `evidence` tests the kept columns beside each other, and `reasons` the dropped ones, by `refits`.
- `responses` asks the fitted model what each kept column does, and `effects` describes that.
- `recipe` writes the settings and the code.
"""

from skfrank._studies.report.build import feature_report
from skfrank._studies.report.result import Report
