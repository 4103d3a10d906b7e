"""The stages of a study, each spread over workers and each resumable."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from skfrank._base import listing
from skfrank._curves import RankingCurve
from skfrank._curves.setup import CurveSetup, Orders, find_orders
from skfrank._curves.task import ADVICE
from skfrank._ranking import Ranker
from skfrank._ranking.cache import cache_key, cached, is_stored
from skfrank._runtime.progress import run_tasks
from skfrank._studies.storage import Curves
from skfrank._table.fingerprint import digest

Name = tuple[str, ...]  # the first entry is a data set's


class _Job(NamedTuple):
    run: Callable[[], Any]  # returns plain data
    settings: Any  # all that decides the result, beside the table and its folds


def _rank(bench: CurveSetup, ranker: Ranker, rerank: bool) -> dict[str, Any]:
    return find_orders(ranker, bench.data, bench.folds, rerank, bench.n_jobs).state()


def _trace(bench: CurveSetup, estimator: Any, found: Orders) -> dict[str, Any]:
    return bench.trace(estimator, found)._state() | {"ranking": None}


def _call(run: Callable[[], Any], name: Name) -> Any:
    try:
        return run()
    except Exception as error:
        error.add_note(f"In the study's part {listing(name)}.")
        raise


@dataclass(frozen=True)
class Study:
    benches: dict[str, CurveSetup]
    rankers: dict[str, Ranker]
    classifiers: dict[str, Any]
    rerank: bool
    memory: Any
    n_jobs: int | None
    progress: bool

    @cached_property
    def _digests(self) -> dict[str, tuple[str, str, bool]]:
        return {
            name: (
                digest(bench.data.table, bench.data.classes),
                bench.folds.digest(),
                bench.data.named,
            )
            for name, bench in self.benches.items()
        }

    def _run(self, label: str, jobs: Mapping[Name, _Job]) -> dict[Name, Any]:
        """This process alone reads and writes the cache, so workers need not share its disk."""
        memory = self.memory
        keys = {
            name: memory and cache_key(label, self._digests[name[0]], job.settings)
            for name, job in jobs.items()
        }
        waiting = [name for name in jobs if not is_stored(memory, keys[name])]
        tables = [self.benches[name[0]].data.table for name in waiting]
        results = run_tasks(
            _call,
            [(jobs[name].run, name) for name in waiting],
            n_jobs=self.n_jobs,
            label=f"The study's {label}",
            advice=ADVICE,
            weights=[table.n_rows**1.5 * table.n_columns for table in tables],
            show=self.progress,
            keep=lambda index, result: cached(memory, keys[waiting[index]], lambda: result),
        )
        fresh = dict(zip(waiting, results, strict=True))
        return {
            name: fresh[name] if name in fresh else cached(memory, keys[name], job.run)
            for name, job in jobs.items()
        }

    def rank(self) -> dict[Name, Orders]:
        """The orders of each (data set, ranker)."""
        jobs: dict[Name, _Job] = {
            (table, name): _Job(
                partial(_rank, bench, ranker, self.rerank), (ranker.identity(), self.rerank)
            )
            for (table, bench), (name, ranker) in product(
                self.benches.items(), self.rankers.items()
            )
        }
        return {
            name: Orders.from_state(state) for name, state in self._run("rankings", jobs).items()
        }

    def trace(self, found: Mapping[Name, Orders]) -> Curves:
        jobs: dict[Name, _Job] = {}
        for table, ranker, classifier in product(self.benches, self.rankers, self.classifiers):
            bench, estimator, orders = (
                self.benches[table],
                self.classifiers[classifier],
                found[table, ranker],
            )
            settings = estimator, bench.metric.scoring, bench.prefixes, bench.seed
            judged = np.concatenate(orders.orders), list(map(len, orders.orders)), orders.optimistic
            jobs[table, classifier, ranker] = _Job(
                partial(_trace, bench, estimator, orders), (settings, judged, self.rerank)
            )
        states, curves = self._run("curves", jobs), {}
        for name in product(self.benches, self.classifiers, self.rankers):
            table, classifier, ranker = name
            state = states[name]
            state.update(ranking=found[table, ranker].ranking, ranker=ranker, estimator=classifier)
            curves[name] = RankingCurve(**state)
        return curves

    def add_baselines(self, curves: Curves, count: int) -> None:
        jobs: dict[Name, _Job] = {}
        prefixes = {}
        for table, classifier in product(self.benches, self.classifiers):
            bench, estimator = self.benches[table], self.classifiers[classifier]
            every_k = [curves[table, classifier, ranker].k for ranker in self.rankers]
            k = prefixes[table] = np.unique(np.concatenate(every_k))
            settings = estimator, k, count, bench.metric.scoring, bench.seed
            jobs[table, classifier] = _Job(partial(bench.baselines, estimator, k, count), settings)
        found = self._run("baselines", jobs)
        for (table, classifier, _), curve in curves.items():
            scores, curve.all_columns_score = found[table, classifier]
            curve.random_scores = scores[:, prefixes[table].searchsorted(curve.k)]
