"""Several rankers, of which a selector will choose one; and those that "auto" stands for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from skfrank._base import listing, option, warn
from skfrank._ranking.adapters import NamedRanker
from skfrank._ranking.coercion import as_ranker
from skfrank._ranking.protocol import Ranker
from skfrank._ranking.record import RankingRecord
from skfrank._ranking.trained import check_not_fitted
from skfrank._scores.anova.scores import rough_order
from skfrank._scores.ordering import order_scores
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset

FOLD_SAMPLE = 20_000  # rows that rank the columns inside a fold
FINAL_SAMPLE = 100_000  # and at the end
# A table with more columns than this for each row can show no effect that needs a search of all.
SCREENED_PER_ROW = 2
FEWEST_SCREENED = 300


def as_candidates(given: Any, params: Any, n_jobs: int | None, seed: Any) -> Ranker:
    """What a selector that judges rankers was given: "auto", a dict of rankers, or one ranker."""
    check_not_fitted(given)
    if isinstance(given, Mapping) or (isinstance(given, str) and given == "auto"):
        return Candidates(given, params, n_jobs, seed)
    return as_ranker(given, params, n_jobs=n_jobs, random_state=seed).unfitted()


class Candidates(Ranker):
    """It ranks nothing itself, but stands for its rankers until one is chosen."""

    def __init__(self, given: Any, params: Any, n_jobs: int | None, seed: Any) -> None:
        if params:
            raise ValueError(
                "ranker_params cannot serve several rankers. Give each its own options, as in "
                '{"relieff": partial(relieff, n_neighbors=5)}.'
            )
        if not given:
            raise ValueError('ranker is an empty dict. Give at least one ranker, or "auto".')
        self.is_auto = isinstance(given, str)
        self.label = "auto" if self.is_auto else "the best candidate"
        if self.is_auto:
            self.rankers = _auto(n_jobs, int(check_random_state(seed).randint(2**31 - 1)))
        else:
            self.rankers = {
                str(name): as_ranker(item, n_jobs=n_jobs, random_state=seed).unfitted()
                for name, item in given.items()
            }

    def members(self) -> list[Ranker]:
        return list(self.rankers.values())

    def able_to_take(self, data: Dataset) -> dict[str, Ranker]:
        able = {name: ranker for name, ranker in self.rankers.items() if ranker.can_take(data)}
        others = [name for name in self.rankers if name not in able]
        if able and others and not self.is_auto:
            warn(
                f"Passed over: {listing(others)}, which cannot take this sparse table, its target "
                f"or {option('sample_weight')}."
            )
        return able or self.rankers  # if none can, the first will say why


def _auto(n_jobs: int | None, seed: int) -> dict[str, Ranker]:
    """What "auto" means: sets of columns for a line, each column by itself, and trees."""
    return {
        "forward": QuickRanker("forward", n_jobs, seed),
        "f_test": as_ranker("f_test", n_jobs=n_jobs),
        "tree_gain": QuickRanker("tree_gain", n_jobs, seed),
    }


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


def sample_rows(data: Dataset, most: int, seed: int) -> np.ndarray:
    chances = sampling_chances(data.target.strata, most)
    return np.flatnonzero(np.random.default_rng(seed).random(len(chances)) < chances)


def sampling_chances(strata: np.ndarray, most: int) -> np.ndarray:
    """Each row's, for a sample of about `most` rows. Rare classes keep more than their share."""
    counts = np.bincount(strata)
    fewest = most / (4 * np.count_nonzero(counts))
    return np.asarray(np.clip(fewest / counts[strata], most / len(strata), 1))
