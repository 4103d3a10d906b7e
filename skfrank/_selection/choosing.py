"""What the selectors share that choose by a model's curves: parameters in, a `Choice` out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from skfrank._base.types import Columns, Seed, Time
from skfrank._engine import Choice, Method, Problem, choose, prepare
from skfrank._folds import is_count
from skfrank._models.coercion import check_model
from skfrank._ranking import Ranker
from skfrank._ranking.candidates import as_candidates
from skfrank._ranking.provenance import origin_of
from skfrank._scores.request import RankRequest
from skfrank._selection.base import Cut, RankingSelector
from skfrank._table import Dataset, encode_table, frames


@dataclass(eq=False, repr=False, kw_only=True)
class ChoosingSelector(RankingSelector):
    leave_out: Columns | None = None
    time: Time = None
    ranker_params: dict[str, Any] | None = None
    random_state: Seed = 0

    def _ranker(self) -> Ranker:
        return as_candidates(self.ranker, self.ranker_params, self.n_jobs, self.random_state)

    def _models(self) -> list[Any]:
        check_model(self.estimator)
        return [self.estimator]

    def _mixes_rows(self) -> bool:
        return is_count(self.cv)

    def _prepare(self, data: Dataset, request: RankRequest) -> Problem:
        # An order of the user's own says which columns count.
        is_fixed = any(origin_of(each).is_fixed for each in self._ranker().members())
        return prepare(
            data,
            self._own_request(data, request),
            leave_out=self.leave_out,
            time=self.time,
            cv=self.cv,
            keeps_identifiers=is_fixed,
        )

    def _method(self, ranker: Ranker, **own: Any) -> Method:
        """The parameters, as the engine takes them. A subclass adds its `rule`."""
        shared = "estimator", "scoring", "cv", "max_features", "random_state", "n_jobs", "memory"
        return Method(ranker=ranker, **{name: getattr(self, name) for name in shared}, **own)

    def _cut(self, ranker: Ranker, data: Dataset, request: RankRequest) -> Cut:
        return self._as_cut(choose(Problem(data, request), self._method(ranker)))

    def _as_cut(self, choice: Choice) -> Cut:
        found: dict[str, Any] = {
            "ranker_": choice.ranker,
            "curve_": choice.curve,
            "curves_": dict(choice.curves),
        }
        found["_time"] = choice.time
        caution = choice.cost_of_limit or choice.caution
        return Cut(choice.ranking, np.array(choice.columns), found, caution)

    def __skfrank_times__(self, X: Any) -> np.ndarray | None:
        """For the rows that it was fitted on, the time in which its folds went forward, if any."""
        X = frames.as_container(X)
        if self._time is None:
            return None
        if self._time is True:
            return np.arange(X.shape[0])
        column = frames.find_columns([self._time], frames.column_names(X), "time")
        return np.asarray(encode_table(frames.take_columns(X, column)).dense("time").values[0])
