"""Choosing the number of features by an honest curve."""

from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from skfrank._base import NOISE, check_choice, check_count, documented, option, warn
from skfrank._base.types import (
    CV,
    CategoricalFeatures,
    ColumnLike,
    Columns,
    MemoryLike,
    ModelLike,
    Prefixes,
    RankerChoice,
    Rule,
    Scoring,
    Seed,
    TableLike,
    TargetType,
)
from skfrank._curves.result import RULES, RankingCurve
from skfrank._curves.setup import CurveSetup
from skfrank._models.coercion import check_model
from skfrank._ranking import Ranker
from skfrank._ranking.candidates import Candidates, is_choice
from skfrank._ranking.provenance import has_seen, origin_of
from skfrank._runtime.progress import track_progress
from skfrank._scores.ordering import best_first
from skfrank._scores.request import RankRequest
from skfrank._selection.base import Cut, RankingSelector, documented_selector
from skfrank._table import Dataset

MOST_FEATURES = 100  # where it chooses the ranker too, unless `max_features` says otherwise
IMBALANCED = 0.75  # the commonest class's share, from which accuracy is a poor guide


@documented_selector
class SelectByCurve(RankingSelector):
    """Keep as many columns as a model needs, judged without a leak.

    It ranks inside each training fold, scores the model on every prefix, picks k, and then
    ranks on all rows. The score at the chosen k is still the best of many: for an estimate of
    the whole procedure, put the selector in a Pipeline inside `cross_val_score`.

    Parameters
    ----------
    estimator : classifier, regressor or name
    ranker : default="relieff"
        Anything that `rank_features` takes. Or "auto", or a dict of rankers by name: each one's
        curve is traced on the same folds, and the one with the highest AURC is used. "auto" tries
        `f_test`, `forward`, `jmi`, `relieff` and "forest".
    cv : None, int, splitter or (train, test) pairs, default=5
        As in `AURCScorer`.
    scoring : str or callable, default="accuracy"
        Left alone, it is "r2" for a numeric target.
    rule : {"one_se", "best"}, default="one_se"
        The smallest k within one standard error of the best score, or with the best score.
    prefixes : None, list of int or "log", default=None
        The values of k to try. With several rankers, None is "log" for a model without a shortcut.
    max_features : int, optional
        The largest k to try. By default all columns, or 100 with several rankers.
    leave_out : list of names or positions, optional
        Columns that are neither ranked nor kept, such as identifiers.
    {ranker_params}
    {random_state}
    {common}
    curve_ : RankingCurve
        The curve that chose `n_features_`.
    ranker_ : str
        The name of the ranker that was used.
    curves_ : dict
        Each ranker's `RankingCurve`, by name.

    See Also
    --------
    SelectFewest : A steadier choice, with no option to set.
    AURCScorer : The curve alone.
    SelectBestN : Keeps a number of columns that you give.

    Examples
    --------
    >>> from skfrank import NaiveBayesClassifier, SelectByCurve
    >>> from skfrank.datasets import load_voting
    >>> selector = SelectByCurve(NaiveBayesClassifier(), "info_gain").fit(*load_voting())
    >>> list(selector.get_feature_names_out())
    ['physician-fee-freeze']
    """

    def __init__(
        self,
        estimator: ModelLike,
        ranker: RankerChoice = "relieff",
        *,
        cv: CV = 5,
        scoring: Scoring = "accuracy",
        rule: Rule = "one_se",
        prefixes: Prefixes = None,
        max_features: int | None = None,
        leave_out: Columns | None = None,
        ranker_params: dict[str, Any] | None = None,
        random_state: Seed = 0,
        always_keep: Columns | None = None,
        target_type: TargetType = "auto",
        categorical_features: CategoricalFeatures = "from_dtype",
        n_jobs: int | None = None,
        memory: MemoryLike = None,
    ) -> None:
        self.estimator = estimator
        self.ranker = ranker
        self.cv = cv
        self.scoring = scoring
        self.rule = rule
        self.prefixes = prefixes
        self.max_features = max_features
        self.leave_out = leave_out
        self.ranker_params = ranker_params
        self.random_state = random_state
        self.always_keep = always_keep
        self.target_type = target_type
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.memory = memory

    @documented()
    def fit(
        self,
        X: TableLike,
        y: ColumnLike,
        groups: ColumnLike | None = None,
        *,
        sample_weight: ColumnLike | None = None,
    ) -> Self:
        """Choose the number of columns, and rank them on all rows.

        Parameters
        ----------
        {X}
        {y}
        {groups}
        sample_weight : array-like of shape (n_samples,), optional
            How much each row counts, for the ranker, the model and the metric.

        Returns
        -------
        self
        """
        return super().fit(X, y, groups=groups, sample_weight=sample_weight)

    def _ranker(self) -> Ranker:
        if is_choice(self.ranker):
            return Candidates(self.ranker, self.ranker_params, self.n_jobs, self.random_state)
        return super()._ranker().unfitted()

    def _models(self) -> list[Any]:
        check_model(self.estimator)
        return [self.estimator]

    def _left_out(self) -> Any:
        return self.leave_out

    def _cut(self, ranker: Ranker, data: Dataset, request: RankRequest) -> Cut:
        check_choice("rule", self.rule, RULES)
        rankers = rankers_to_judge(ranker, data)
        setup = self._set_up(data, request, is_choice=isinstance(ranker, Candidates))
        curves = {}
        with track_progress([1] * len(rankers), "Choosing the columns", setup.advice()) as progress:
            for name, each in rankers.items():
                curves[name] = self._trace(setup, each, name)
                progress.step()
        # Curves may differ in length, so they are compared as far as all of them go.
        shared = min(curve.k[-1] for curve in curves.values())
        areas = np.array([curve.aurc(max_k=shared) for curve in curves.values()])
        chosen = list(curves)[best_first(areas)[0]]
        count = curves[chosen].best_k(self.rule)
        if setup.last_k is not None:
            request = request.with_rank_depth(max(setup.last_k, request.depth or 0))
        ranking = self._rank(rankers[chosen], data, request.with_n_kept(count))
        return Cut(
            ranking, ranking.order[:count], partial(self._store_curves, setup, curves, chosen)
        )

    def _store_curves(
        self, setup: CurveSetup, curves: dict[str, RankingCurve], chosen: str
    ) -> None:
        if setup.last_k is not None:
            whole = setup.all_columns_score(self.estimator)
            for curve in curves.values():
                curve.all_columns_score = whole
        self.ranker_, self.curves_, self.curve_ = chosen, curves, curves[chosen]
        best, majority = self.curve_.scores.max(), setup.majority_accuracy()
        if majority is not None and majority >= IMBALANCED and best <= majority + NOISE:
            warn(
                "No number of columns beats always guessing the commonest class: the accuracy is "
                f"{best:.3f} against {majority:.3f}. So the choice of columns means little. For "
                f"rare classes, pass {option('scoring', 'balanced_accuracy')}, or for two "
                f"{option('scoring', 'roc_auc')}."
            )

    def _set_up(self, data: Dataset, request: RankRequest, is_choice: bool) -> CurveSetup:
        n_columns, n_kept, most = data.table.n_columns, request.n_required, None
        if self.max_features is not None:
            most = check_count("max_features", self.max_features, minimum=max(1, n_kept))
        elif is_choice and (self.prefixes is None or isinstance(self.prefixes, str)):
            most = max(MOST_FEATURES, n_kept)
        setup = CurveSetup.of(
            data,
            request,
            cv=self.cv,
            scoring=self.scoring,
            prefixes=self.prefixes,
            n_jobs=self.n_jobs,
            seed=self.random_state,
        )
        if is_choice and most is None:
            most = setup.prefixes[-1]
        setup = replace(setup, last_k=most if most is not None and most < n_columns else None)
        setup.check_model(self.estimator)
        if is_choice and self.prefixes is None and not setup.has_one_pass(self.estimator):
            return replace(setup, prefixes="log")
        return setup

    def _trace(self, setup: CurveSetup, ranker: Ranker, name: str) -> RankingCurve:
        found = setup.cached_orders(ranker, self.memory)
        curve = setup.trace(self.estimator, found)
        curve.ranking, curve.rule, curve.ranker = setup.ranking(ranker, found), self.rule, name
        return curve

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        if version == 1 and "curve_" in state:
            name = state["_ranking"]["ranker"]
            state |= {"ranker_": name, "curves_": {name: state["curve_"]}}
        return state


def rankers_to_judge(ranker: Ranker, data: Dataset) -> dict[str, Ranker]:
    """By name: the candidates that can take this table, or the one ranker."""
    rankers = (
        ranker.able_to_take(data) if isinstance(ranker, Candidates) else {ranker.label: ranker}
    )
    if any(origin_of(each).is_fixed and has_seen(each, data) for each in rankers.values()):
        raise ValueError(
            "ranker is a ranking that was made from these rows, so it would flatter every k. "
            "Pass the ranker that made it, which is then run inside each fold."
        )
    return rankers
