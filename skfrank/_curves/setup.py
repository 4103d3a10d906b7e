"""From a ranker, a classifier and folds to a curve, for scorers, selectors and studies alike."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils import check_random_state

from skfrank._base import SelectionBiasWarning, check_choice, check_count, warn
from skfrank._curves.folds import Fold, Folds
from skfrank._curves.metrics import Metric
from skfrank._curves.refit import run_general
from skfrank._curves.result import RankingCurve
from skfrank._curves.shortcuts import find_shortcut, run_shortcut
from skfrank._curves.task import ADVICE, CurveTask
from skfrank._models.base import TableClassifier
from skfrank._ranking import Ranker, Ranking, seeded
from skfrank._ranking.rankers import NamedRanker
from skfrank._runtime.progress import run_tasks, track_progress
from skfrank._table import Dataset

N_RANDOM = 10  # random rankings under baselines=True
_LOG_POINTS = 30
_RERANKING = "Ranking in each fold"


def check_classifier(estimator: Any, name: str = "estimator") -> None:
    if (
        isinstance(estimator, type)
        or not (hasattr(estimator, "fit") and hasattr(estimator, "predict"))
        or (isinstance(estimator, BaseEstimator) and is_regressor(estimator))
    ):
        raise ValueError(
            f"{name} must be a classifier, such as NaiveBayesClassifier(); got {estimator!r}."
        )


def name_of(estimator: Any) -> str:
    last = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    return last if isinstance(last, str) else type(last).__name__


def declared_by(estimator: Any) -> Any:
    """A classifier's own `categorical_features`, which in a curve speaks of the whole table."""
    return estimator.categorical_features if isinstance(estimator, TableClassifier) else None


def count_baselines(baselines: Any) -> int:
    if isinstance(baselines, bool | np.bool_):
        return N_RANDOM if baselines else 0
    return check_count("baselines", baselines, minimum=0)


def check_prefixes(prefixes: Any, n_columns: int | None) -> Any:
    """`prefixes` as None, "log" or a sorted list."""
    if prefixes is None or (isinstance(prefixes, str) and prefixes == "log"):
        return prefixes
    listed = (
        [] if isinstance(prefixes, str) or not isinstance(prefixes, Iterable) else list(prefixes)
    )
    if not listed:
        raise ValueError(f'prefixes must be None, "log" or a list of k; got {prefixes!r}.')
    listed = sorted({check_count("Each k in prefixes", k) for k in listed})
    if n_columns is not None and listed[-1] > n_columns:
        raise ValueError(
            f"prefixes asks for {listed[-1]} columns, but X has {n_columns}. "
            f"Keep each k from 1 to {n_columns}."
        )
    return listed


def _list_prefixes(prefixes: Any, length: int) -> np.ndarray:
    if isinstance(prefixes, list):
        return np.unique(np.minimum(prefixes, length)).astype(np.int64)
    if prefixes is None or length <= _LOG_POINTS:
        return np.arange(1, length + 1, dtype=np.int64)
    points = _LOG_POINTS  # rounding merges the first few, so ask for more until enough are left
    while len(spread := np.unique(np.geomspace(1, length, points).round())) < _LOG_POINTS:
        points += 1
    return spread.astype(np.int64)


@dataclass(frozen=True, eq=False)
class Orders:
    """The columns to judge, best first: one order for all folds, or one for each."""

    orders: list[np.ndarray]
    label: str
    ranking: Ranking | None
    optimistic: bool

    def state(self) -> dict[str, Any]:
        """As plain data, for a cache."""
        return vars(self) | {"ranking": self.ranking and self.ranking._state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Orders":
        ranking = None if state["ranking"] is None else Ranking(**state["ranking"])
        return cls(state["orders"], state["label"], ranking, state["optimistic"])


def for_reranking(ranker: Ranker) -> Ranker:
    fresh = ranker.unfitted()
    if not fresh.can_rerank:
        raise ValueError(
            "A Ranking, a fixed order or a frozen estimator cannot be ranked again inside each "
            "fold. Pass the ranker that made it, or judge it with rerank=False."
        )
    return fresh


def _rank_folds(
    ranker: Ranker, data: Dataset, folds: list[Fold], groups: np.ndarray | None
) -> list[np.ndarray]:
    """Each fold's order; an empty one where it trains on one class, which any order predicts."""
    orders = [np.zeros(0, np.int64)] * len(folds)
    with track_progress([1] * len(folds), _RERANKING, ADVICE) as progress:
        for index, fold in enumerate(folds):
            train = fold.train(data.table.n_rows)
            seen = data.take_rows(train)
            if np.count_nonzero(seen.classes.counts) > 1:
                orders[index] = ranker.rank_and_keep(
                    seen, None if groups is None else groups[train]
                )[1]
            progress.step()
    return orders


def find_orders(
    ranker: Ranker,
    data: Dataset,
    folds: Folds,
    rerank: bool,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Orders:
    """Rank once on all rows, or once inside each training fold."""
    if rerank:
        ranker = for_reranking(ranker)
        batches = run_tasks(
            _rank_folds,
            [(ranker, data, batch, folds.groups) for batch in folds.batches()],
            n_jobs=None if isinstance(ranker, NamedRanker) else n_jobs,  # ours have threads
            label=_RERANKING,
            advice=ADVICE,
            show=progress,
        )
        orders = [order for batch in batches for order in batch]
        width = max(map(len, orders)) or data.table.n_columns
        orders = [order if len(order) else np.arange(width) for order in orders]
        return Orders(orders, ranker.label, None, False)
    ranking, order = ranker.rank_and_keep(data, folds.groups)
    if not len(order):
        raise ValueError(f"{ranker.label} keeps no column, so there is no curve. Let it keep one.")
    ranking = ranker.with_fingerprint(ranking, data)
    if not np.array_equal(order, ranking.order[: len(order)]):
        ranking = ranking._replace(order=order)
    return Orders([order], ranker.label, ranking, ranker.has_seen(data))


def warn_if_wide(data: Dataset, where: str = "") -> None:
    """For an optimistic curve, where the bias is large."""
    table = data.table
    if table.n_columns >= table.n_rows / 2:
        warn(
            f"The ranking{where} has seen all {table.n_rows:,} rows that judge it. With "
            f"{table.n_columns:,} columns that makes the scores far too optimistic: pure noise can "
            "read 0.9. Use rerank=True.",
            SelectionBiasWarning,
        )


@dataclass(frozen=True, eq=False)
class CurveSetup:
    """One table, its folds and its metric: all that stays the same from curve to curve."""

    data: Dataset
    folds: Folds
    metric: Metric
    prefixes: Any  # from `check_prefixes`
    engine: str = "auto"
    n_jobs: int | None = None
    progress: bool = False
    seed: Any = 0

    def warn_of_metric(self) -> None:
        if self.folds.single_rows is not None:
            self.metric.warn_if_biased_when_pooled()

    def measure(
        self, estimator: Any, orders: list[np.ndarray], prefixes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Scores and standard errors at `prefixes`."""
        estimator = seeded(estimator, self.seed)
        if isinstance(estimator, TableClassifier):  # by now the table knows these columns' kind
            estimator.categorical_features = "from_dtype"
        task = CurveTask(
            estimator, self.data, self.folds, orders, prefixes, self.metric,
            self.n_jobs, self.progress, self.seed,
        )  # fmt: skip
        methods = (
            ["predict"] if self.metric.is_accuracy else self.metric.needs(estimator, self.data)
        )
        use_shortcut = check_choice("engine", self.engine, ["auto", "sklearn"]) == "auto"
        if use_shortcut and (shortcut := find_shortcut(task, methods)):
            scores, errors = run_shortcut(task, shortcut, methods == ["predict_proba"])
        else:
            scores, errors = run_general(task, methods)
        if not np.isfinite(scores).all():
            raise ValueError(
                f"scoring={self.metric.name!r} is not a finite number at k = "
                f"{prefixes[~np.isfinite(scores)][0]}. A test fold may lack a class that it needs: "
                "use fewer, stratified folds, or another scoring."
            )
        return scores, errors

    def trace(self, estimator: Any, found: Orders, delta: float = 1.0) -> RankingCurve:
        prefixes = _list_prefixes(self.prefixes, max(map(len, found.orders)))
        scores, errors = self.measure(estimator, found.orders, prefixes)
        is_whole = prefixes[-1] == min(map(len, found.orders)) == self.data.table.n_columns
        return RankingCurve(
            prefixes,
            scores,
            errors,
            ranking=found.ranking,
            reranked=found.ranking is None,
            optimistic=found.optimistic,
            all_columns_score=float(scores[-1]) if is_whole else None,
            delta=delta,
            scoring=self.metric.name,
            ranker=found.label,
            estimator=name_of(estimator),
        )

    def baselines(
        self, estimator: Any, prefixes: np.ndarray, count: int
    ) -> tuple[np.ndarray, float]:
        """The curves (count, prefixes) of random rankings, and the score with all columns."""
        n_columns, random = self.data.table.n_columns, check_random_state(self.seed)
        quiet, curves = replace(self, progress=False), []
        with track_progress(
            [1] * count, "The baselines", f"fewer baselines, {ADVICE}", self.progress
        ) as progress:
            for _ in range(count):
                curves.append(
                    quiet.measure(estimator, [random.permutation(n_columns)], prefixes)[0]
                )
                progress.step()
        whole, _ = quiet.measure(estimator, [np.arange(n_columns)], np.array([n_columns], np.int64))
        return np.array(curves), float(whole[0])
