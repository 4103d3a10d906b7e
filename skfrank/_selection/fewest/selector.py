"""The estimator `SelectFewest`."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from skfrank._base import DataWarning, check_count, check_number, option, warn
from skfrank._base.types import (
    CV,
    CategoricalFeatures,
    Columns,
    MemoryLike,
    ModelLike,
    RankerChoice,
    Scoring,
    Seed,
    TargetType,
)
from skfrank._curves.chance import Estimate, beats_chance, measure_chance
from skfrank._curves.metrics.metric import balanced_scoring
from skfrank._curves.orders import Orders
from skfrank._curves.setup import CurveSetup
from skfrank._curves.smoothing import allowed_drop, fewest_k
from skfrank._display.scales import Scale
from skfrank._ranking import Ranker
from skfrank._ranking.provenance import origin_of
from skfrank._scores.cautions import warn_of_oddities
from skfrank._scores.request import RankRequest
from skfrank._selection.base import Cut, documented_selector
from skfrank._selection.by_curve import SelectByCurve, rankers_to_judge
from skfrank._selection.fewest.candidates import own_candidates
from skfrank._selection.fewest.folds import N_FOLDS, deal_folds, is_count, time_order_text
from skfrank._selection.fewest.left_out import time_column, without_identifiers, without_time
from skfrank._selection.fewest.search import Trace, find_count, hold_contest
from skfrank._selection.sampling import draw_seeds
from skfrank._table import Dataset
from skfrank._table.odd_values import stray_labels
from skfrank._table.time_order import ordering_date

SURE = 0.975  # that the kept columns beat chance. Their score is the best of several.


@documented_selector
class SelectFewest(SelectByCurve):
    """Keep the fewest columns that hold a model's score. The list hardly depends on the seed.

    It traces each candidate ranker's curve on repeated folds, ranking inside each one. It stays
    with `forward` unless another is clearly better, smooths the curve, and keeps the smallest k
    near its top. Likely identifiers are left out with a warning, unless they are in `always_keep`.

    Parameters
    ----------
    estimator : classifier, regressor or name, default="ridge"
        The model that the columns are for. One without a shortcut is tried on one repeat of the
        folds, at about ten values of k.
    ranker : optional
        By default it chooses among `forward`, `f_test` and `tree_gain`. Otherwise as in
        `SelectByCurve`. Of several, it stays with "forward", or without that name with the first.
    tolerance : float, default=0.03
        The share of the lead over chance that may be given up for a shorter list.
    max_drop : float, optional
        The same in the metric's own units, in place of `tolerance`.
    max_features : int or None, default=30
        The most columns to keep, unless `always_keep` holds more.
    scoring : str or callable, optional
        By default ROC AUC for two classes, balanced accuracy for more, and R² for numbers.
    cv : int, splitter or (train, test) pairs, optional
        A number of folds, by default 5. They are shuffled, and repeated to make 20, or less often
        on many rows. A splitter is used as it is given.
    leave_out : list of names or positions, optional
        Columns that are neither ranked nor kept.
    time : name or position, optional
        A column of dates or numbers. Every fold then trains on earlier rows and tests on later
        ones. The column itself is never kept.
    {ranker_params}
    {random_state}
    {common}
    chosen_ : ndarray of shape (n_features_in_,)
        Each column's share of the folds in whose first `n_features_` it stood.
    curve_ : RankingCurve
        The curve that chose `n_features_`, before smoothing.
    ranker_ : str
        The name of the ranker that was used.
    curves_ : dict
        Each ranker's `RankingCurve`, by name. One that fell behind early has fewer folds or points.

    See Also
    --------
    feature_report : The same choice, with an honest score and a reason for each column.
    SelectByCurve : One ranker or five, and the one-standard-error rule.

    Examples
    --------
    >>> from skfrank import SelectFewest
    >>> from skfrank.datasets import load_voting
    >>> list(SelectFewest().fit(*load_voting()).get_feature_names_out())
    ['physician-fee-freeze', 'synfuels-corporation-cutback']
    """

    chosen_: np.ndarray

    def __init__(
        self,
        estimator: ModelLike = "ridge",
        ranker: RankerChoice | None = None,
        *,
        tolerance: float = 0.03,
        max_drop: float | None = None,
        max_features: int | None = 30,
        scoring: Scoring = None,
        cv: CV = None,
        leave_out: Columns | None = None,
        time: str | int | None = None,
        ranker_params: dict[str, Any] | None = None,
        random_state: Seed = 0,
        always_keep: Columns | None = None,
        target_type: TargetType = "auto",
        categorical_features: CategoricalFeatures = "from_dtype",
        n_jobs: int | None = None,
        memory: MemoryLike = None,
    ) -> None:
        self.estimator = estimator
        self.ranker = ranker  # type: ignore[assignment]
        self.tolerance = tolerance
        self.max_drop = max_drop
        self.max_features = max_features
        self.scoring = scoring
        self.cv = cv
        self.leave_out = leave_out
        self.time = time
        self.ranker_params = ranker_params
        self.random_state = random_state
        self.always_keep = always_keep
        self.target_type = target_type
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.memory = memory

    def _ranker(self) -> Ranker:
        if self.ranker is None:
            return own_candidates(self.ranker_params, self.n_jobs, self.random_state)
        return super()._ranker()

    def _own_request(self, data: Dataset, request: RankRequest) -> RankRequest:
        request = without_time(data, super()._own_request(data, request), self.time)
        if any(origin_of(each).is_fixed for each in self._ranker().members()):
            return request  # the user's own order says which columns count
        return without_identifiers(data, request)

    def _cut_columns_in_use(self, ranker: Ranker, data: Dataset, request: RankRequest) -> Cut:
        if self.time is not None:
            data = data.with_time(time_column(data, self.time))
        cut = super()._cut_columns_in_use(ranker, data, request)

        def store() -> None:
            self._warn_of_folds(data)
            cut.store()
            shares, self.chosen_ = self.chosen_, np.zeros(data.table.n_columns)
            self.chosen_[request.columns_in_use(data.table.n_columns)] = shares

        return cut._replace(store=store)

    def _warn_of_folds(self, data: Dataset) -> None:
        """Where the folds that it deals itself would mislead."""
        if not is_count(self.cv):
            return
        misspelt = stray_labels(data)  # any fit has warned of those
        small = stray_labels(data, self.cv or N_FOLDS)  # type: ignore[arg-type]
        warn_of_oddities(data, [each for each in small if each not in misspelt])
        if self.time is None and (column := ordering_date(data)) is not None:
            warn(f"Time order: {time_order_text(data.table.names[column])}", DataWarning)

    def _cut(self, ranker: Ranker, data: Dataset, request: RankRequest) -> Cut:
        check_allowance(self.tolerance, self.max_drop)
        rankers, (seed,) = rankers_to_judge(ranker, data), draw_seeds(self.random_state, 1)
        setup, n_first = self._draw_folds(data, request, seed)
        if not setup.has_one_pass(self.estimator):
            setup = setup.on_folds(slice(n_first))
        chance = measure_chance(setup, self.estimator)

        def find_orders(name: str, part: CurveSetup) -> Orders:
            return part.cached_orders(rankers[name], self.memory)

        def least_lead(area: float) -> float:
            """A third of what may be given up anyway is no reason to swap the whole list."""
            return (
                np.nan_to_num(allowed_drop(area, chance.score, self.tolerance, self.max_drop)) / 3
            )

        winner, traces = hold_contest(
            self.estimator, setup, n_first, list(rankers), find_orders, least_lead
        )
        count = find_count(
            traces[winner],
            partial(
                fewest_k, chance=chance.score, tolerance=self.tolerance, max_drop=self.max_drop
            ),
        )
        if setup.last_k is not None:
            request = request.with_rank_depth(max(setup.last_k, request.depth or 0))
        ranking = self._rank(rankers[winner], data, request.with_n_kept(count))
        store = partial(self._store_choice, rankers, traces, winner, count, chance)
        return Cut(ranking, ranking.order[:count], store)

    def _draw_folds(self, data: Dataset, request: RankRequest, seed: int) -> tuple[CurveSetup, int]:
        """The setup with every repeat of the folds, and the number of folds in the first."""
        most = data.table.n_columns
        if self.max_features is not None:
            most = max(check_count("max_features", self.max_features), request.n_required)
        first, *others = deal_folds(self.cv, data, np.random.default_rng(seed))
        setup = CurveSetup.of(
            data,
            request,
            cv=[pair for pairs in (first, *others) for pair in pairs] if others else first,
            scoring=balanced_scoring(data) if self.scoring is None else self.scoring,
            prefixes=None,
            n_jobs=self.n_jobs,
            seed=self.random_state,
        )
        setup.check_model(self.estimator)
        setup = replace(setup, last_k=most if most < data.table.n_columns else None)
        return setup, len(first if others else setup.folds)

    def _store_choice(
        self,
        rankers: dict[str, Ranker],
        traces: dict[str, Trace],
        winner: str,
        count: int,
        chance: Estimate,
    ) -> None:
        trace = traces[winner]
        self.ranker_, self.chosen_, self.curves_ = winner, trace.shares(count), {}
        for name, each in traces.items():
            curve = self.curves_[name] = each.curve()
            curve.ranking, curve.ranker = each.setup.ranking(rankers[name], each.found), name
        self.curve_ = self.curves_[winner]
        self.curve_.kept_k = count
        if self.curve_.all_columns_score is None:
            self.curve_.all_columns_score = trace.setup.all_columns_score(self.estimator)
        score = trace.estimate(count)
        can_tell = not np.isnan(chance.score + score.error)
        if can_tell and not beats_chance(score, chance, trace.setup, SURE):
            scale = Scale.of(self.curve_.scoring)
            warn(
                f"Nothing beats chance clearly: the kept columns score "
                f"{scale.sign * score.score:.3g} ({scale.label}), and a guess "
                f"{scale.sign * chance.score:.3g}. With these rows that could be luck, so do not "
                "rely on this list."
            )


def check_allowance(tolerance: Any, max_drop: Any) -> None:
    if not 0 <= check_number("tolerance", tolerance) < 1:
        raise ValueError(
            f"{option('tolerance')} is a share of the lead over chance, from 0 to under 1; got "
            f"{tolerance!r}. For a drop in the metric's own units, use {option('max_drop')}."
        )
    if max_drop is not None and not 0 <= check_number("max_drop", max_drop) < np.inf:
        raise ValueError(
            f"{option('max_drop')} is how much of the score may be given up, so 0 or more; got "
            f"{max_drop!r}."
        )
