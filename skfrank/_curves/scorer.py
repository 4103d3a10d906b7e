"""`AURCScorer`: judge a ranking by a classifier's curve."""

from typing import Any, ClassVar

from sklearn.base import BaseEstimator

from skfrank._base import Stored
from skfrank._curves import setup
from skfrank._curves.folds import draw_folds, lasting
from skfrank._curves.metrics import Metric
from skfrank._curves.result import RankingCurve, check_share
from skfrank._models.neighbors.estimator import NearestNeighborClassifier
from skfrank._ranking import Ranker, as_ranker
from skfrank._ranking.rankers import EstimatorRanker
from skfrank._runtime.threads import count_threads
from skfrank._table import Dataset, encode_dataset
from skfrank._table.dataset import ConstantTargetError

_TOO_FEW = (
    "There are too few held-out rows to judge a fitted ranker: AURCScorer cross-validates on the "
    "rows that it is given, and {}. In a search, use fewer outer folds and stratify them, as with "
    "cv=StratifiedKFold(3)."
)


class AURCScorer(Stored, BaseEstimator):
    """Judge a ranking by the area under a classifier's curve over its first k columns.

    Call `curve` for the whole curve, or the scorer itself for the area. As the `scoring` of a
    search over rankers, it judges each training fold's ranking on the held-out rows. AURC is for
    choosing a ranker; accuracy or `SelectByCurve` picks the number of features more sharply.

    Parameters
    ----------
    estimator : classifier, optional
        By default the classifier of a `FilteredLearner` that is being judged, and otherwise
        `NearestNeighborClassifier()`. It is given the columns in rank order.
    cv : None, int, splitter or (train, test) pairs, default=None
        None is leave-one-out, and a number is that many stratified folds. With `groups` they
        keep each group on one side. The folds are the same for every k and every ranker.
    scoring : str or callable, default="accuracy"
        Any scikit-learn scorer. With one-row test folds, a metric other than accuracy is
        computed once on the pooled predictions.
    delta : float, default=1.0
        The share of the curve, from its start, that the area covers.
    rerank : bool, default=False
        False is the paper's protocol, one ranking from all rows, which is optimistic. True
        ranks inside each training fold.
    prefixes : None, list of int or "log", default=None
        The values of k: all, those listed, or about 30 from 1 to the number of columns.
    engine : {"auto", "sklearn"}, default="auto"
        "sklearn" refits for every k through `cross_val_score`. "auto" gives the same
        predictions, in one pass where the classifier has a shortcut.
    baselines : bool or int, default=False
        Also trace this many random rankings (10 for True), and all columns, for the plot.
    n_jobs : int, optional
        Threads for shortcuts and skfrank's rankers, joblib workers otherwise.
    progress : bool, default=False
        Show progress bars.
    categorical_features : "from_dtype", or names, positions or a mask
        Columns to treat as categorical beside text, category and bool ones.
    random_state : int, RandomState or None, default=0
        Seeds whatever is random and has no seed of its own: ranker, splitter or classifier.

    Examples
    --------
    >>> from skfrank import AURCScorer, NearestNeighborClassifier
    >>> from skfrank.datasets import load_glass2
    >>> X, y = load_glass2()
    >>> round(AURCScorer(NearestNeighborClassifier())("soap", X, y), 4)
    0.7891
    """

    __metadata_request__score: ClassVar[dict[str, Any]] = {"groups": True}

    def __init__(
        self,
        estimator: Any = None,
        *,
        cv: Any = None,
        scoring: Any = "accuracy",
        delta: float = 1.0,
        rerank: bool = False,
        prefixes: Any = None,
        engine: str = "auto",
        baselines: bool | int = False,
        n_jobs: int | None = None,
        progress: bool = False,
        categorical_features: Any = "from_dtype",
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.cv = lasting(cv)
        self.scoring = scoring
        self.delta = delta
        self.rerank = rerank
        self.prefixes = lasting(prefixes)
        self.engine = engine
        self.baselines = baselines
        self.n_jobs = n_jobs
        self.progress = progress
        self.categorical_features = categorical_features
        self.random_state = random_state

    def curve(self, ranker: Any, X: Any, y: Any, *, groups: Any = None) -> RankingCurve:
        """The classifier's cross-validated score on the first k columns, for each k.

        Parameters
        ----------
        ranker
            Anything that `rank_features` takes. A fitted one is used as it stands unless
            `rerank` is set. A `FilteredLearner` is judged on the columns that it keeps, and any
            other ranker on all that it ranks.
        X : table of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        groups : array-like of shape (n_samples,), optional
            Rows of one group never stand on both sides of a fold.

        Returns
        -------
        RankingCurve
        """
        return self._trace(ranker, X, y, groups, setup.count_baselines(self.baselines))

    def score(self, ranker: Any, X: Any, y: Any, *, groups: Any = None) -> float:
        """The AURC of `curve` at `delta`. Calling the scorer does the same."""
        return self._trace(ranker, X, y, groups, n_random=0).aurc()

    def __call__(self, ranker: Any, X: Any, y: Any, *, groups: Any = None) -> float:
        return self.score(ranker, X, y, groups=groups)

    def _trace(self, ranker: Any, X: Any, y: Any, groups: Any, n_random: int) -> RankingCurve:
        delta, seed = check_share("delta", self.delta), self.random_state
        count_threads(self.n_jobs)
        method = as_ranker(ranker, n_jobs=self.n_jobs, random_state=seed)
        estimator = method.classifier if self.estimator is None else self.estimator
        estimator = NearestNeighborClassifier() if estimator is None else estimator
        setup.check_classifier(estimator)
        data = self._encode(method, estimator, X, y)
        bench = setup.CurveSetup(
            data,
            draw_folds(self.cv, data, groups, seed),
            Metric(self.scoring, data.classes),
            setup.check_prefixes(self.prefixes, data.table.n_columns),
            self.engine,
            self.n_jobs,
            self.progress,
            seed,
        )
        bench.warn_of_metric()
        found = setup.find_orders(
            method, data, bench.folds, self.rerank, self.n_jobs, self.progress
        )
        if found.optimistic:
            setup.warn_if_wide(data)
        curve = bench.trace(estimator, found, delta)
        if n_random:
            curve.random_scores, curve.all_columns_score = bench.baselines(
                estimator, curve.k, n_random
            )
        return curve

    def _encode(self, ranker: Ranker, estimator: Any, X: Any, y: Any) -> Dataset:
        is_fitted = isinstance(ranker, EstimatorRanker) and not ranker.learns_from_data
        declared = (
            self.categorical_features,
            ranker.categorical_features,
            setup.declared_by(estimator),
        )
        try:
            data = encode_dataset(X, y, *declared)
        except ConstantTargetError as error:
            if is_fitted:
                raise ValueError(_TOO_FEW.format("these have only one class")) from error
            raise
        if is_fitted and data.classes.counts.max() < 2:
            raise ValueError(_TOO_FEW.format("no class has two of them"))
        return data
