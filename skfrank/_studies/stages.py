"""The stages of a study, each spread over workers and each resumable."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from skfrank._base.types import Rerank
from skfrank._curves.orders import Orders, sampling_advice
from skfrank._curves.setup import CurveSetup
from skfrank._ranking import Ranker
from skfrank._ranking.cache import Cache
from skfrank._runtime.progress import run_tasks
from skfrank._studies.storage import Curves

Name = tuple[str, ...]  # the first entry is a data set's


class _Job(NamedTuple):
    run: Callable[[], Any]
    settings: Any  # all that decides the result, beside the data and its folds
    where: str  # for an error


def _call(run: Callable[[], Any], where: str) -> Any:
    try:
        return run()
    except Exception as error:
        # The error keeps its type, which callers may catch.
        if error.args == (str(error),):
            error.args = (f"{where}: {error}",)
        if where not in str(error):
            error.add_note(f"{where}.")
        raise


@dataclass(frozen=True)
class Study:
    setups: dict[str, CurveSetup]
    rankers: dict[str, Ranker]
    models: dict[str, Any]
    rerank: Rerank
    cache: Cache
    n_jobs: int | None
    progress: bool

    def _advice(self) -> list[str]:
        setups = [replace(setup, n_jobs=self.n_jobs) for setup in self.setups.values()]
        advice = [each for setup in setups for each in setup.advice()]
        return list(dict.fromkeys([*advice, *map(sampling_advice, self.rankers.values())]))

    def _run(self, label: str, jobs: Mapping[Name, _Job]) -> dict[Name, Any]:
        """This process alone reads and writes the cache, so workers need not share its disk."""
        cache, keys = self.cache, {}
        for name, job in jobs.items():
            setup = self.setups[name[0]]
            settings = label, setup.folds.digest, setup.folds.description, *job.settings
            keys[name] = cache.key(setup.data, setup.request, *settings)
        waiting = [name for name in jobs if not cache.holds(keys[name])]
        tables = [self.setups[name[0]].data.table for name in waiting]
        results = run_tasks(
            _call,
            [(jobs[name].run, jobs[name].where) for name in waiting],
            n_jobs=self.n_jobs,
            label=f"The study's {label}",
            advice=self._advice(),
            weights=[table.n_rows**1.5 * table.n_columns for table in tables],
            show=self.progress,
            keep=lambda index, result: cache.cached(keys[waiting[index]], lambda: result),
        )
        fresh = dict(zip(waiting, results, strict=True))
        return {
            name: fresh[name] if name in fresh else cache.cached(keys[name], job.run)
            for name, job in jobs.items()
        }

    def rank(self) -> dict[Name, Orders]:
        """The orders of each (data set, ranker)."""
        jobs: dict[Name, _Job] = {}
        for (table, setup), (name, ranker) in product(self.setups.items(), self.rankers.items()):
            depth = setup.rank_depth(ranker, self.rerank)
            settings: Any = ranker.identity(), self.rerank, depth, setup.ranking_seed()
            where = f"Data set {table!r}, ranker {name!r}"
            jobs[table, name] = _Job(partial(setup.orders, ranker, self.rerank), settings, where)
        return self._run("rankings", jobs)

    def trace(self, found: Mapping[Name, Orders]) -> Curves:
        jobs: dict[Name, _Job] = {}
        rankings = {}
        for table, ranker in product(self.setups, self.rankers):
            setup, orders = self.setups[table], found[table, ranker]
            rankings[table, ranker] = setup.ranking(self.rankers[ranker], orders)
            judged = (
                np.concatenate(orders.orders),
                list(map(len, orders.orders)),
                orders.n_always_kept,
                orders.optimistic,
            )
            for name, model in self.models.items():
                judge = model, setup.metric.scoring, setup.prefixes, setup.seed
                settings = judge, judged, orders.ranking is None
                where = f"Data set {table!r}, ranker {ranker!r}, model {name!r}"
                run = partial(setup.trace, model, orders)
                jobs[table, name, ranker] = _Job(run, settings, where)
        traced, curves = self._run("curves", jobs), {}
        for table, name, ranker in product(self.setups, self.models, self.rankers):
            curve = curves[table, name, ranker] = traced[table, name, ranker]
            curve.ranking, curve.ranker, curve.estimator = rankings[table, ranker], ranker, name
        return curves

    def add_baselines(self, curves: Curves, count: int) -> None:
        jobs: dict[Name, _Job] = {}
        prefixes = {}
        for (table, setup), (name, model) in product(self.setups.items(), self.models.items()):
            every_k = [curves[table, name, ranker].k for ranker in self.rankers]
            k = prefixes[table] = np.unique(np.concatenate(every_k))
            settings = model, k, count, setup.metric.scoring, setup.seed
            where = f"Data set {table!r}, baselines of the model {name!r}"
            jobs[table, name] = _Job(partial(setup.baselines, model, k, count), settings, where)
        found = self._run("baselines", jobs)
        for (table, name, _), curve in curves.items():
            scores, curve.all_columns_score = found[table, name]
            curve.random_scores = scores[:, prefixes[table].searchsorted(curve.k)]
