"""`CurveSetup`: the one way from a Dataset to curves, for scorers, selectors and studies alike."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from skfrank._base import SelectionBiasWarning, check_choice, check_count, option, suggestion, warn
from skfrank._base.types import Rerank
from skfrank._curves.metrics import Metric
from skfrank._curves.metrics.errors import Measured
from skfrank._curves.metrics.metric import ranks_rows
from skfrank._curves.orders import Orders, can_stop_early, rank_in_folds, rank_once
from skfrank._curves.prefixes import LOG_POINTS, check_prefixes, list_prefixes
from skfrank._curves.refit import refit
from skfrank._curves.result import DeferredRanking, RankingCurve
from skfrank._curves.shortcuts.engine import find_shortcut, float32_advice, run_shortcut
from skfrank._curves.shortcuts.near_ties import UnusualResponseError
from skfrank._curves.task import CurveTask
from skfrank._folds import Folds, deal_folds, examine_rows
from skfrank._folds.dealing import N_PARTS, Purpose, folds_with_every_class, ranking_folds
from skfrank._models.coercion import for_columns_of, model_for, name_of, table_reader, takes_sparse
from skfrank._models.metadata import fit_metadata
from skfrank._ranking import Ranker, Ranking
from skfrank._ranking.cache import Cache
from skfrank._ranking.provenance import has_seen, made_again, origin_of
from skfrank._runtime.progress import track_progress
from skfrank._runtime.threads import count_threads, more_cores
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset

N_RANDOM = 10  # random rankings under baselines=True
MOST_DENSE_CELLS = 2_000_000  # that a sparse table is made into, only for a line to compare with

Measure = Callable[[list[np.ndarray], np.ndarray], Measured]  # from orders and values of k


def check_rerank(rerank: Any) -> Rerank:
    if isinstance(rerank, bool | np.bool_):
        return bool(rerank)
    if rerank != "auto":
        raise ValueError(f'rerank must be "auto", True or False; got {rerank!r}.')
    return "auto"


def count_baselines(baselines: Any) -> int:
    if isinstance(baselines, bool | np.bool_):
        return N_RANDOM if baselines else 0
    return check_count("baselines", baselines, minimum=0)


@dataclass(frozen=True, eq=False)
class CurveSetup:
    """One table, its folds and its metric: all that stays the same from curve to curve."""

    data: Dataset
    request: RankRequest
    folds: Folds
    judged: Dataset  # as models and metrics see it: with plain labels, and no row of weight 0
    judged_folds: Folds
    metric: Metric
    prefixes: Any  # from `check_prefixes`
    seed: Any
    n_jobs: int | None = None
    engine: str = "auto"
    progress: bool = False
    last_k: int | None = None  # where curves end, if before the last column
    leaves_one_out: bool = False  # one row or one group, and so many times
    with_copies: Dataset | None = None  # the rows as they were given, if `data` has fewer

    @classmethod
    def of(
        cls,
        data: Dataset,
        request: RankRequest,
        *,
        cv: Any,
        scoring: Any,
        seed: Any,
        purpose: Purpose = "curve",
        prefixes: Any = None,
        time: Any = None,
        rerank: Rerank = "auto",
        **running: Any,
    ) -> CurveSetup:
        """Check the user's settings, and deal the folds. `running` are the fields with defaults."""
        check_choice("engine", running.get("engine", "auto"), ["auto", "sklearn"])
        count_threads(running.get("n_jobs"))
        prefixes = check_prefixes(prefixes, request.count(np.arange(data.table.n_columns)))
        is_the_papers = rerank is False and cv is None and time is None
        if not is_the_papers:
            data, request = examine_rows(data, request, time, cv)
        is_left_to_us = cv is None and purpose == "curve" and not is_the_papers
        is_unordered = data.time is None and not data.follows
        if is_left_to_us and is_unordered and (ranks_rows(scoring) or data.is_survival):
            cv = folds_with_every_class(data)
        copies_note = ""
        if cv is None and purpose != "choice" and is_unordered and data.copies is not None:
            # To leave a row's copies out with it would take a refit for each set of them.
            running["with_copies"] = data
            data, copies_note = data.without_copies(), ", with the copies of a row as one"
        folds = deal_folds(data, cv, seed, purpose)
        folds = replace(folds, description=folds.description + copies_note)
        judged, judged_folds = _as_judged(in_time(data, folds), folds)
        metric = Metric(scoring, judged)
        if folds.single_rows is not None:
            metric.warn_if_biased_when_pooled()
        running["leaves_one_out"] = folds.leave_one_out or (is_left_to_us and len(folds) > N_PARTS)
        return cls(data, request, folds, judged, judged_folds, metric, prefixes, seed, **running)

    def on_folds(self, which: slice) -> CurveSetup:
        return replace(self, folds=self.folds[which], judged_folds=self.judged_folds[which])

    @property
    def n_ranked(self) -> int:
        """The table's columns, or its groups of them."""
        return self.request.count(np.arange(self.data.table.n_columns))

    def _end(self) -> int:
        """The largest k of any curve."""
        listed = self.prefixes[-1] if isinstance(self.prefixes, list) else self.n_ranked
        return int(min(listed, self.last_k or listed))

    def advice(self) -> list[str]:
        """The settings that would shorten the work, and are not in use."""
        has_many_k = self.prefixes is None and self._end() > LOG_POINTS
        return [
            suggestion("cv", 10) if len(self.folds) > 10 else "",
            suggestion("prefixes", "log") if has_many_k else "",
            more_cores(self.n_jobs),
            suggestion("engine", "auto") if self.engine != "auto" else "",
        ]

    def check_model(self, model: Any) -> None:
        """Refuse a model that does not suit the target or the weights, before any work is done."""
        data = self.judged
        model = model_for(model, data, self.seed)
        fit_metadata(model, data.groups, data.weights)
        for_columns_of(model, data.take_columns(np.arange(1)))  # its parameters must follow them

    def rank_depth(self, ranker: Ranker, rerank: Rerank = False) -> int | None:
        """How far down a ranking a curve can see, where that spares work; otherwise None."""
        if not can_stop_early(ranker):
            is_cut_short = self._end() < self.n_ranked
            return self._end() if is_cut_short and rerank and self.folds.leave_one_out else None
        if ranker.model is not None:
            return 0  # only those that its selector keeps, which the selector knows
        return self._end() if self._end() < self.n_ranked else None

    def orders(self, ranker: Ranker, rerank: Rerank) -> Orders:
        given = self.with_copies or self.data
        is_from_these_rows = has_seen(ranker, given)
        if rerank == "auto" and not is_from_these_rows:
            rerank = False
        elif rerank == "auto":
            ranker = made_again(ranker, given, self.request, self.seed)
        request = self.request.with_rank_depth(self.rank_depth(ranker, rerank))
        if not rerank:
            found = replace(rank_once(ranker, self.data, request), optimistic=is_from_these_rows)
            # An order of the user's own says which columns count.
            return found if origin_of(ranker).is_fixed else found.without(request.leave_out)
        data = in_time(self.data, self.folds) if ranker.validates else self.data
        folds, holders = self.folds, np.arange(len(self.folds))
        if rerank == "auto" and self.leaves_one_out:
            folds, holders = ranking_folds(data, folds, self.seed)
        running = self.n_jobs, self.progress, self.advice()
        found = rank_in_folds(ranker, data, request, folds, *running).without(request.leave_out)
        return replace(found, orders=[found.orders[at] for at in holders.tolist()])

    def cached_orders(self, ranker: Ranker, memory: Any) -> Orders:
        """Ranked inside each fold, unless the ranking was made earlier."""
        rerank: Rerank = False
        if not origin_of(ranker).is_fixed:
            rerank = "auto" if ranker.learns_from_data else True
        request = self.request.with_rank_depth(self.rank_depth(ranker, rerank))
        find = partial(self.orders, ranker, rerank)
        settings = "orders", self.folds.digest, self.ranking_seed(), ranker.identity()
        return Cache(memory).run(find, self.data, request, *settings)

    def ranking_seed(self) -> Any:
        """For a cache's key: the seed, where it deals the folds that rank."""
        return self.seed if self.leaves_one_out else None

    def ranking(self, ranker: Ranker, found: Orders) -> Ranking | DeferredRanking | None:
        """What a curve shows as its ranking."""
        if found.ranking is None:
            return None
        if self.rank_depth(ranker) is None:
            return Ranking(found.ranking)
        return DeferredRanking(
            Ranking(found.ranking),
            partial(_whole_ranking, ranker, self.data, self.request.with_rank_depth(None)),
        )

    def warn_if_wide(self, where: str = "") -> None:
        """For an optimistic curve, where the bias is large."""
        table = self.data.table
        if table.n_columns >= table.n_rows / 2:
            warn(
                f"The ranking{where} has seen all {table.n_rows:,} rows that judge it. With "
                f"{table.n_columns:,} columns that makes the scores far too optimistic: pure noise "
                f"can read 0.9. For honest ones, leave out {option('rerank', False)}.",
                SelectionBiasWarning,
            )

    def task(self, model: Any, orders: list[np.ndarray], prefixes: np.ndarray) -> CurveTask:
        data, metric = self.judged, self.metric
        model = model_for(model, data, self.seed)
        methods, formula = metric.methods_read(model, data), None
        if self.engine == "auto" and metric.formula and methods:
            formula = metric.formula if methods[0] in metric.formula.methods else None
        return CurveTask(
            model=model,
            data=data,
            folds=self.judged_folds,
            orders=orders,
            prefixes=prefixes,
            metric=metric,
            methods=methods,
            formula=formula,
            n_jobs=self.n_jobs,
            progress=self.progress,
            seed=self.seed,
            advice=[*self.advice(), float32_advice(model, data)],
        )

    def methods_read(self, model: Any) -> list[str] | None:
        """Those of the model's methods that the scorer calls; None if it needs the model itself."""
        return self.metric.methods_read(model_for(model, self.judged, self.seed), self.judged)

    def has_one_pass(self, model: Any) -> bool:
        """Whether a shortcut gives every k for about the price of the last."""
        every = np.arange(self.data.table.n_columns)
        shortcut = find_shortcut(self.task(model, [every], np.array([len(every)], np.int64)))
        return shortcut is not None and shortcut.is_one_pass

    def evaluate(self, model: Any, orders: list[np.ndarray], prefixes: np.ndarray) -> Measured:
        """Scores and standard errors at `prefixes`."""
        task, data, metric = self.task(model, orders, prefixes), self.data, self.metric
        measured = _run(task) if self.engine == "auto" else refit(task)
        scores = measured.scores
        if not np.isfinite(scores).all():
            cause = "be too small for it" if data.is_numeric else "lack a class that it needs"
            cause = f"lack the event {data.survival.names[0]!r}" if data.is_survival else cause
            raise ValueError(
                f"{option('scoring', metric.name)} is not a finite number at k = "
                f"{prefixes[~np.isfinite(scores)][0]}. A test fold may {cause}: use fewer folds, "
                "or another scoring."
            )
        return measured

    def trace(self, model: Any, found: Orders, delta: float = 1.0) -> RankingCurve:
        """The curve, as yet without its `ranking`."""
        prefixes = self.prefixes_of(found)
        measured = self.along(partial(self.evaluate, model), found.orders, prefixes)
        return self.curve(model, found, prefixes, measured, delta)

    def along(self, measure: Measure, orders: list[np.ndarray], k: np.ndarray) -> Measured:
        """A curve in which k counts groups. To `measure`, it counts columns."""
        if not self.request.has_wide_groups:
            return measure(orders, k)
        sets = [[self.request.first(order, count) for order in orders] for count in k.tolist()]
        widths = np.array([max(map(len, each)) for each in sets])
        if len(orders) == 1:
            return measure(orders, widths)
        return Measured.joined([measure(each, widths[[at]]) for at, each in enumerate(sets)])

    def prefixes_of(self, found: Orders) -> np.ndarray:
        longest = max(map(self.request.count, found.orders))
        first = max(1, self.request.count(found.orders[0][: found.n_always_kept]))
        return list_prefixes(self.prefixes, first, max(first, min(longest, self._end())))

    def curve(
        self,
        model: Any,
        found: Orders,
        prefixes: np.ndarray,
        measured: Measured,
        delta: float = 1.0,
    ) -> RankingCurve:
        scores, errors, _ = measured
        n_in_use = self.request.count(self.request.columns_in_use(self.data.table.n_columns))
        is_whole = prefixes[-1] == min(map(self.request.count, found.orders)) == n_in_use
        return RankingCurve(
            prefixes,
            scores,
            errors,
            reranked=found.ranking is None,
            optimistic=found.optimistic,
            all_columns_score=float(scores[-1]) if is_whole else None,
            delta=delta,
            scoring=self.metric.name,
            ranker=found.label,
            estimator=name_of(model),
            folds=self.folds.description,
        )

    def baselines(
        self, model: Any, prefixes: np.ndarray, count: int
    ) -> tuple[np.ndarray, float | None]:
        """The curves (count, prefixes) of random rankings, and the score with all columns."""
        every = self.request.columns_in_use(self.data.table.n_columns)
        random, quiet, curves = check_random_state(self.seed), replace(self, progress=False), []
        advice = [suggestion("baselines", phrase="doing without {}"), *self.advice()]
        with track_progress([1] * count, "The baselines", advice, self.progress) as progress:
            for _ in range(count):
                order = self.request.lead(random.permutation(self.request.optional(every)))
                if grouping := self.request.grouping:  # or a large group would tend to come first
                    groups = random.permutation(len(grouping.names))
                    groups = grouping.groups_of(self.request.lead(grouping.columns_of(groups)))
                    order = grouping.columns_of(groups)
                    order = order[np.isin(order, every)]
                curves.append(quiet.along(partial(quiet.evaluate, model), [order], prefixes)[0])
                progress.step()
        if not self.can_afford_all_columns(model):
            return np.array(curves), None
        whole = quiet.evaluate(model, [every], np.array([len(every)]))
        return np.array(curves), float(whole.scores[0])

    def can_afford_all_columns(self, model: Any) -> bool:
        """False for a large sparse table, if the model would make it dense."""
        table = self.data.table
        if not table.is_sparse or table.n_rows * table.n_columns <= MOST_DENSE_CELLS:
            return True
        model = model_for(model, self.judged, self.seed)
        return table_reader(model) is None and takes_sparse(model)


def in_time(data: Dataset, folds: Folds) -> Dataset:
    """Folds that run forward say that the rows stand in order of time."""
    if data.time is None and folds.runs_forward(data.table.n_rows):
        return replace(data, time=np.arange(float(data.table.n_rows)))
    return data


def _as_judged(data: Dataset, folds: Folds) -> tuple[Dataset, Folds]:
    """Rows of weight 0 go, or an encoder or a scaler would learn from them."""
    data = data.with_plain_labels()
    if data.weights is None or data.weights.all():
        return data, folds
    weighted = data.without_weightless_rows()
    target = weighted.target.without_empty_classes()
    return replace(weighted, target=target), folds.among(data.weights > 0)


def _run(task: CurveTask) -> Measured:
    if (shortcut := find_shortcut(task)) is not None:
        with suppress(UnusualResponseError):
            return run_shortcut(task, shortcut)
    return refit(task)


def _whole_ranking(ranker: Ranker, data: Dataset, request: RankRequest) -> Ranking:
    ranking = rank_once(ranker, data, request).ranking
    assert ranking is not None
    return Ranking(ranking)
