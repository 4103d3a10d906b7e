"""`AURCScorer`: judge a ranking by a model's curve."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar, Literal

from sklearn.base import BaseEstimator

from skfrank._base import VersionedPickle, check_count, check_share, documented
from skfrank._base.types import (
    CV,
    CategoricalFeatures,
    ColumnGroups,
    ColumnLike,
    ModelLike,
    Prefixes,
    RankerLike,
    Rerank,
    Scoring,
    Seed,
    TableLike,
    TargetType,
    Time,
)
from skfrank._curves.result import RankingCurve
from skfrank._curves.setup import CurveSetup, check_rerank, count_baselines
from skfrank._folds import lasting
from skfrank._folds.searches import check_groups_arrive
from skfrank._models.coercion import check_model
from skfrank._models.names import default_model, make_model
from skfrank._ranking import Ranker, as_ranker
from skfrank._ranking.adapters import EstimatorRanker
from skfrank._ranking.inputs import encode_for
from skfrank._scores.grouping import GroupOptions
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset
from skfrank._table.dataset import ConstantTargetError

_TOO_FEW = (
    "There are too few held-out rows to judge a fitted ranker: AURCScorer cross-validates on the "
    "rows that it is given, and {}. In a search, use fewer outer folds and stratify them, as with "
    "cv=StratifiedKFold(3)."
)


@documented()
@dataclass(eq=False, repr=False)
class AURCScorer(VersionedPickle, BaseEstimator):
    """Judge a ranking by the area under a model's curve over its first k columns.

    Call `curve` for the whole curve, or the scorer itself for the area. As the `scoring` of a
    search over rankers, it judges each training fold's ranking on the held-out rows. AURC is for
    choosing a ranker; accuracy or `SelectByCurve` picks the number of features more sharply.

    Parameters
    ----------
    estimator : classifier, regressor or name, optional
        The model, which is given the columns in rank order. By default that of a
        `FilteredLearner` that is being judged; otherwise "nn" for classes, and "ridge" for
        numbers or weighted rows.
    cv : None, int, splitter or (train, test) pairs, default=None
        None is leave-one-out, or for ROC AUC and its kin ten folds. A number is that many folds,
        shuffled and stratified. Groups and copies of a row stay on one side. The folds are the
        same for every k and ranker.
    {time}
    scoring : str or callable, optional
        Any scikit-learn scorer; by default "accuracy" or "r2". With one-row test folds, a metric
        that needs many rows is computed once on the pooled predictions.
    delta : float, default=1.0
        The share of the curve, from its start, that the area covers.
    max_k : int, optional
        The area ends at this k at the latest, and `delta` is a share of the way there.
    rerank : "auto" or bool, default="auto"
        "auto" ranks inside each training fold; under leave-one-out, without the row's whole tenth
        of the table. True ranks for every fold, however many. False is the paper's protocol, one
        ranking from all rows, which is optimistic.
    prefixes : None, list of int or "log", default=None
        The values of k: all, those listed, or about 30 from 1 to the number of columns.
    engine : {"auto", "sklearn"}, default="auto"
        "sklearn" refits for every k through `cross_val_score`. "auto" gives the same
        predictions, in one pass where the model has a shortcut.
    baselines : bool or int, default=False
        Also trace this many random rankings (10 for True), and all columns, for the plot.
    n_jobs : int, optional
        Threads for shortcuts and skfrank's rankers, joblib workers otherwise.
    progress : bool, default=False
        Show progress bars.
    {column_groups}
    {target_type}
    {categorical_features}
    random_state : int, RandomState or None, default=0
        Seeds whatever is random and has no seed of its own: ranker, splitter or model.

    See Also
    --------
    SelectByCurve : Chooses the number of features by a reranked curve.
    compare_rankings : Many rankers, models and data sets at once.

    Examples
    --------
    >>> from skfrank import AURCScorer, NearestNeighborClassifier
    >>> from skfrank.datasets import load_glass2
    >>> X, y = load_glass2()
    >>> round(AURCScorer(NearestNeighborClassifier())("soap", X, y), 2)
    0.78
    >>> round(AURCScorer(NearestNeighborClassifier(), rerank=False)("soap", X, y), 4)  # the paper's
    0.7891
    """

    __metadata_request__score: ClassVar[dict[str, Any]] = {"groups": True, "sample_weight": True}

    estimator: ModelLike | None = None
    _: KW_ONLY
    cv: CV = None
    time: Time = None
    scoring: Scoring = None
    delta: float = 1.0
    max_k: int | None = None
    rerank: Rerank = "auto"
    prefixes: Prefixes = None
    engine: Literal["auto", "sklearn"] = "auto"
    baselines: bool | int = False
    n_jobs: int | None = None
    progress: bool = False
    column_groups: ColumnGroups | None = None
    target_type: TargetType = "auto"
    categorical_features: CategoricalFeatures = "from_dtype"
    random_state: Seed = 0

    def __post_init__(self) -> None:
        self.cv = lasting(self.cv)
        self.prefixes = lasting(self.prefixes)

    @documented()
    def curve(
        self,
        ranker: RankerLike,
        X: TableLike,
        y: ColumnLike,
        *,
        groups: ColumnLike | None = None,
        sample_weight: ColumnLike | None = None,
    ) -> RankingCurve:
        """The model's cross-validated score on the first k columns, for each k.

        Parameters
        ----------
        ranker
            Anything that `rank_features` takes. A list of columns, or a ranking from other rows,
            is used as it stands. A `FilteredLearner` is judged on the columns that it keeps, and
            any other ranker on all that it ranks.
        {X}
        {y}
        {groups}
        sample_weight : array-like of shape (n_samples,), optional
            How much each row counts, for the ranker, the model and the metric.

        Returns
        -------
        RankingCurve
        """
        return self._trace(ranker, X, y, groups, sample_weight, area_only=False)

    def score(
        self,
        ranker: RankerLike,
        X: TableLike,
        y: ColumnLike,
        *,
        groups: ColumnLike | None = None,
        sample_weight: ColumnLike | None = None,
    ) -> float:
        """The AURC of `curve`. Calling the scorer does the same."""
        check_groups_arrive(None)
        return self._trace(ranker, X, y, groups, sample_weight, area_only=True).aurc()

    __call__ = score

    def _accept_sample_weight(self) -> bool:
        """A search without metadata routing asks this of its scorers."""
        return True

    def _trace(
        self, given: Any, X: Any, y: Any, groups: Any, weights: Any, area_only: bool
    ) -> RankingCurve:
        rerank = check_rerank(self.rerank)
        delta = check_share("delta", self.delta)
        max_k = None if self.max_k is None else check_count("max_k", self.max_k)
        n_random = 0 if area_only else count_baselines(self.baselines)
        ranker = as_ranker(given, n_jobs=self.n_jobs, random_state=self.random_state)
        model = ranker.model if self.estimator is None else self.estimator
        if model is not None:
            check_model(model)
        data, request = self._encode(ranker, model, X, y, groups, weights)
        if model is None:
            model = default_model(data.target.type, weighted=weights is not None)
            model = make_model(model, "classes") if model == "nn" else model  # named by its class
        setup = CurveSetup.of(
            data,
            request,
            cv=self.cv,
            time=self.time,
            rerank=rerank,
            scoring=self.scoring,
            prefixes=self.prefixes,
            n_jobs=self.n_jobs,
            seed=self.random_state,
            engine=self.engine,
            progress=self.progress,
        )
        setup.check_model(model)
        if area_only and self.prefixes is None:  # other prefixes may need a point past `max_k`
            setup = replace(setup, last_k=max_k)
        found = setup.orders(ranker, rerank)
        if found.optimistic:
            setup.warn_if_wide()
        curve = setup.trace(model, found, delta)
        curve.ranking, curve.max_k = setup.ranking(ranker, found), max_k
        if n_random:
            curve.random_scores, curve.all_columns_score = setup.baselines(model, curve.k, n_random)
        return curve

    def _encode(
        self, ranker: Ranker, model: Any, X: Any, y: Any, groups: Any, weights: Any
    ) -> tuple[Dataset, RankRequest]:
        is_fitted = isinstance(ranker, EstimatorRanker) and ranker.is_fixed
        try:
            data, request = encode_for(
                [ranker],
                [] if model is None else [model],
                X,
                y,
                categorical_features=self.categorical_features,
                target_type=self.target_type,
                groups=groups,
                sample_weight=weights,
                for_folds=True,
                grouped=GroupOptions.of(self),
                scoring=self.scoring,
                is_wary=bool(self.rerank),
            )
        except ConstantTargetError as error:
            if is_fitted:
                raise ValueError(
                    _TOO_FEW.format("these have only one class, or one value")
                ) from error
            raise
        if is_fitted and not data.is_numeric and data.classes.counts.max() < 2:
            raise ValueError(_TOO_FEW.format("no class has two of them"))
        return data, request
