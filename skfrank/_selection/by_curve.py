"""Choosing the number of features by an honest curve."""

from typing import Any, Self

import numpy as np

from skfrank._base import check_choice, documented
from skfrank._curves.orders import Orders
from skfrank._curves.result import RULES
from skfrank._curves.setup import CurveSetup
from skfrank._models.given import check_model
from skfrank._ranking import Ranker, RankingRecord
from skfrank._ranking.cache import Cache
from skfrank._ranking.provenance import has_seen, origin_of
from skfrank._selection.base import RankingSelector, documented_selector
from skfrank._table import Dataset


@documented_selector
class SelectByCurve(RankingSelector):
    """Keep as many columns as a model needs, judged without a leak.

    It ranks inside each training fold, scores the model on every prefix, picks k, and then
    ranks on all rows. The score at the chosen k is still the best of many: for an estimate of
    the whole procedure, put the selector in a Pipeline inside `cross_val_score`.

    Parameters
    ----------
    estimator : classifier, regressor or name
    {ranker}
    cv : None, int, splitter or (train, test) pairs, default=5
        As in `AURCScorer`.
    scoring : str or callable, default="accuracy"
        Left alone, it is "r2" for a numeric target.
    rule : {"one_se", "best"}, default="one_se"
        The smallest k within one standard error of the best score, or with the best score.
    prefixes : None, list of int or "log", default=None
        The values of k to try.
    {ranker_params}
    {random_state}
    {common}
    curve_ : RankingCurve
        The curve that chose `n_features_`.

    See Also
    --------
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
        estimator: Any,
        ranker: Any = "relieff",
        *,
        cv: Any = 5,
        scoring: Any = "accuracy",
        rule: str = "one_se",
        prefixes: Any = None,
        ranker_params: dict[str, Any] | None = None,
        random_state: Any = 0,
        always_keep: Any = None,
        target_type: str = "auto",
        categorical_features: Any = "from_dtype",
        n_jobs: int | None = None,
        memory: Any = None,
    ) -> None:
        self.estimator = estimator
        self.ranker = ranker
        self.cv = cv
        self.scoring = scoring
        self.rule = rule
        self.prefixes = prefixes
        self.ranker_params = ranker_params
        self.random_state = random_state
        self.always_keep = always_keep
        self.target_type = target_type
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.memory = memory

    @documented()
    def fit(self, X: Any, y: Any, groups: Any = None, *, sample_weight: Any = None) -> Self:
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
        return super()._ranker().unfitted()

    def _models(self) -> list[Any]:
        check_model(self.estimator)
        return [self.estimator]

    def _cut(self, ranker: Ranker, data: Dataset) -> tuple[RankingRecord, np.ndarray]:
        check_choice("rule", self.rule, RULES)
        rerank = not origin_of(ranker).is_fixed
        if not rerank and has_seen(ranker, data):
            raise ValueError(
                "ranker is a ranking that was made from these rows, so it would flatter every k. "
                "Pass the ranker that made it, which is then run inside each fold."
            )
        setup = CurveSetup.of(
            data,
            cv=self.cv,
            scoring=self.scoring,
            prefixes=self.prefixes,
            n_jobs=self.n_jobs,
            seed=self.random_state,
        )
        (model,) = self._models()
        setup.check_model(model)
        cache = Cache(self.memory)
        key = cache.key(data, "orders", setup.folds.digest, setup.reach(ranker), ranker.identity())
        found = Orders.from_dict(cache.cached(key, lambda: setup.orders(ranker, rerank).as_dict()))
        curve = setup.trace(model, found)
        curve.ranking, curve.rule = setup.ranking(ranker, found), self.rule
        count = curve.best_k(self.rule)
        ranking = self._rank(ranker, data, n_kept=count)
        self.curve_ = curve
        return ranking, ranking.order[:count]
