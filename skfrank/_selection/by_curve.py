"""Choosing the number of features by an honest curve."""

from typing import Any, ClassVar, Self

from skfrank._base import check_choice, documented
from skfrank._curves import setup
from skfrank._curves.folds import draw_folds
from skfrank._curves.metrics import Metric
from skfrank._curves.result import RULES
from skfrank._ranking import Ranking
from skfrank._ranking.cache import as_memory, cache_key, cached
from skfrank._selection.base import COMMON_DOC, RANKER_DOC, RANKER_PARAMS_DOC, RankingSelector
from skfrank._table import Dataset
from skfrank._table.fingerprint import digest


@documented(ranker=RANKER_DOC, ranker_params=RANKER_PARAMS_DOC, common=COMMON_DOC)
class SelectByCurve(RankingSelector):
    """Keep as many columns as a classifier needs, judged without a leak.

    It ranks inside each training fold, scores the classifier on every prefix, picks k, and then
    ranks on all rows. The score at the chosen k is still the best of many: for an estimate of
    the whole procedure, put the selector in a Pipeline inside `cross_val_score`.

    Parameters
    ----------
    estimator : classifier
    {ranker}
    cv : None, int, splitter or (train, test) pairs, default=5
        As in `AURCScorer`.
    scoring : str or callable, default="accuracy"
    rule : {"one_se", "best"}, default="one_se"
        The smallest k within one standard error of the best score, or with the best score.
    prefixes : None, list of int or "log", default=None
        The values of k to try.
    {ranker_params}
    {common}
    curve_ : RankingCurve
        The curve that chose `n_features_`.

    Examples
    --------
    >>> from skfrank import NaiveBayesClassifier, SelectByCurve
    >>> from skfrank.datasets import load_voting
    >>> selector = SelectByCurve(NaiveBayesClassifier(), "info_gain").fit(*load_voting())
    >>> list(selector.get_feature_names_out())
    ['physician-fee-freeze']
    """

    __metadata_request__fit: ClassVar[dict[str, Any]] = {"groups": True}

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
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.memory = memory

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose the number of columns, and rank them on all rows.

        Parameters
        ----------
        X : table of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        groups : array-like of shape (n_samples,), optional
            Rows of one group never stand on both sides of a fold. With metadata routing on,
            the selector asks for them by default.

        Returns
        -------
        self
        """
        return self._fit(X, y, groups)

    def _declarations(self) -> list[Any]:
        return [*super()._declarations(), setup.declared_by(self.estimator)]

    def _select(self, data: Dataset, groups: Any) -> tuple[Ranking, int]:
        check_choice("rule", self.rule, RULES)
        setup.check_classifier(self.estimator)
        ranker = self._ranker().unfitted()
        if not ranker.can_rerank and ranker.has_seen(data):
            raise ValueError(
                "ranker is a ranking that was made from these rows, so it would flatter every k. "
                "Pass the ranker that made it, which is then run inside each fold."
            )
        folds = draw_folds(self.cv, data, groups, self.random_state)
        prefixes = setup.check_prefixes(self.prefixes, data.table.n_columns)
        metric = Metric(self.scoring, data.classes)
        bench = setup.CurveSetup(
            data, folds, metric, prefixes, n_jobs=self.n_jobs, seed=self.random_state
        )
        bench.warn_of_metric()

        def find() -> dict[str, Any]:
            return setup.find_orders(ranker, data, folds, ranker.can_rerank, self.n_jobs).state()

        memory = as_memory(self.memory)
        key = memory and cache_key(
            digest(data.table, data.classes), folds.digest(), ranker.identity()
        )
        found = setup.Orders.from_state(cached(memory, key, find))
        self.curve_ = bench.trace(self.estimator, found)
        self.curve_._rule = self.rule
        ranking = ranker.with_fingerprint(self._rank(ranker, data, folds.groups), data)
        return ranking, self.curve_.best_k(self.rule)
