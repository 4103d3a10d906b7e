"""The rankers that `SelectFewest` chooses among, made quick for long and for wide tables."""

from typing import Any

import numpy as np

from skfrank._ranking import RankingRecord, as_ranker
from skfrank._ranking.adapters import NamedRanker
from skfrank._ranking.candidates import Candidates
from skfrank._scores.anova.scores import rough_order
from skfrank._scores.ordering import order_scores
from skfrank._scores.request import RankRequest
from skfrank._selection.sampling import draw_seeds
from skfrank._table import Dataset

FOLD_SAMPLE, FINAL_SAMPLE = 20_000, 100_000  # rows, inside a fold and for the final ranking
# A table with more columns than this for each row can show no effect that needs a search of all.
SCREENED_PER_ROW, FEWEST_SCREENED = 2, 300


class QuickRanker(NamedRanker):
    """A score, run on a sample of many rows, and on the likeliest of very many columns."""

    def __init__(self, name: str, n_jobs: int | None, seed: int) -> None:
        super().__init__(name, {}, n_jobs, seed)
        self.seed = seed

    def _rank(self, data: Dataset, request: RankRequest) -> RankingRecord:
        data = data.without_weightless_rows()
        most = FOLD_SAMPLE if request.n_kept is None else FINAL_SAMPLE
        if data.table.n_rows > most:
            data = data.take_rows(sample_rows(data, most, self.seed))
        table = data.table
        most = max(FEWEST_SCREENED, SCREENED_PER_ROW * table.n_rows) + request.n_required
        if table.n_columns <= most:
            return super()._rank(data, request)
        order = request.lead(rough_order(data, self.n_jobs))
        screened = np.sort(order[:most])
        ranking = super()._rank(data.take_columns(screened), request.for_columns(screened))
        order[:most] = screened[ranking.order]
        gains = ranking.moved_to(data, order[:most]).gains
        scores = order_scores(order, table.n_columns) - 1
        return RankingRecord.of(scores, data, self.label, order_only=True, gains=gains)

    def identity(self) -> Any:
        return "quick", self.label, self.seed


def own_candidates(params: Any, n_jobs: int | None, random_state: Any) -> Candidates:
    (seed,) = draw_seeds(random_state, 1)
    rankers = {
        "forward": QuickRanker("forward", n_jobs, seed),
        "f_test": as_ranker("f_test", n_jobs=n_jobs),
        "tree_gain": QuickRanker("tree_gain", n_jobs, seed),
    }
    return Candidates(rankers, params, n_jobs, random_state, is_auto=True)


def sample_rows(data: Dataset, most: int, seed: int) -> np.ndarray:
    """About `most` rows. Rare classes keep more than their share."""
    chances = np.array([most / data.table.n_rows])
    if not data.is_numeric:
        counts = data.classes.counts
        fewest = most / (4 * np.count_nonzero(counts))
        chances = np.maximum(chances, fewest / counts[data.classes.codes])
    return np.flatnonzero(np.random.default_rng(seed).random(data.table.n_rows) < chances)
