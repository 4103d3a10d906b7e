"""The columns that rank last whatever a ranker makes of them."""

from dataclasses import replace

import numpy as np

from skfrank._scores.anova.log_rank import log_rank_pvalues
from skfrank._scores.anova.safe_pvalues import safe_pvalues
from skfrank._scores.request import RankRequest
from skfrank._scores.run import score_dataset
from skfrank._table import Dataset
from skfrank._table.survival import SurvivalTarget

# A category that falls short of this p-value costs a model more to learn than it gives.
CLEARLY_RELATED = 0.001
UNRELATED = 0.05


def columns_to_set_back(
    data: Dataset, request: RankRequest, favours_many_values: bool
) -> np.ndarray:
    """The column of times and likely identifiers; and those that only seem to say something."""
    found = np.union1d(request.leave_out, request.identifiers)
    if favours_many_values and len(request.many_valued):
        part = replace(data.without_weightless_rows(), weights=None)
        part = part.take_columns(request.many_valued)
        formula = np.asarray(score_dataset("f_test", part).pvalues)
        pvalues = safe_pvalues(part, formula, np.zeros(0, np.int64))
        found = np.union1d(found, request.many_valued[pvalues > CLEARLY_RELATED])
    if favours_many_values and data.is_survival:
        found = np.union1d(found, _of_censoring_alone(data.without_weightless_rows()))
    found = request.optional(found)
    return found if len(found) < data.table.n_columns else request.leave_out


def _of_censoring_alone(data: Dataset) -> np.ndarray:
    """Such a column changes how the residuals spread, which most scores take for a link."""
    outcomes, none = data.survival.outcomes.copy(), np.zeros(0, np.int64)
    outcomes[data.survival.names[0]] = ~data.survival.events
    censoring = replace(data, target=SurvivalTarget(outcomes, data.weights))
    suspects = np.flatnonzero(log_rank_pvalues(censoring, none, None) < CLEARLY_RELATED)
    if not len(suspects):
        return suspects
    return suspects[log_rank_pvalues(data.take_columns(suspects), none, None) > UNRELATED]
