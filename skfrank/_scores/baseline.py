"""The ranker "random", which any other should beat."""

from typing import Any

from sklearn.utils import check_random_state

from skfrank._scores.request import RankRequest
from skfrank._scores.result import Scores
from skfrank._table import Dataset


def score_random(
    data: Dataset, request: RankRequest, *, n_jobs: int | None = None, random_state: Any = 0
) -> Scores:
    return Scores(check_random_state(random_state).random_sample(data.table.n_columns))
