"""The choice of columns, from top to bottom.

1. Deal the folds, on which a judge will score sets of columns.
2. Trace each candidate ranker's curve, ranking inside each fold, and pick one ranker.
3. Read the number of columns from its curve (`count.py`).
4. Rank once more, on all rows, and keep that many.
5. Prune those that the others make needless (`pruning.py`). With groups of columns or prices,
   search for the cheapest set instead (`by_price.py`).

`SelectByCurve` takes the highest curve and its peak, and does not prune. `SelectFewest` must give
the same list under another seed, so it wants a clear lead, and reads a smoothed curve.
"""

from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from skfrank._base import NOISE, check_count
from skfrank._curves.blend_judge import make_judge
from skfrank._curves.judge import Judge
from skfrank._curves.metrics.default import choice_scoring
from skfrank._curves.result import RankingCurve
from skfrank._curves.setup import CurveSetup
from skfrank._engine import cautions
from skfrank._engine.by_price import buy, check_budget
from skfrank._engine.choice import Allowance, Choice, Method
from skfrank._engine.count import SURE, Count, could_be_luck, count_by_allowance, count_by_peak
from skfrank._engine.problem import Problem
from skfrank._engine.pruning import prune
from skfrank._engine.trace import Trace, set_back
from skfrank._ranking import Ranker, RankingRecord
from skfrank._ranking.candidates import Candidates
from skfrank._ranking.provenance import has_seen, origin_of
from skfrank._runtime.progress import track_progress
from skfrank._scores.ordering import best_first

MOST_COMPARED = 100  # columns, where `SelectByCurve` compares rankers and is given no other limit

INCUMBENT = "forward"  # or else the first candidate
# The lead in AURC over the incumbent, in corrected standard errors, that a challenger needs:
TO_GO_ON = 0.5  # after the first repeat of the folds
TO_WIN = 1.5  # at the end
FEWEST_WITNESSES = 5  # folds, for a lead that none opposes to count without that

CONTESTED = 30  # the first so many columns decide between the rankers
N_CONTESTED = 3  # values of k among those, for a model that must be fitted for every k


def choose(problem: Problem, method: Method) -> Choice:
    grouping = problem.request.grouping
    if grouping and grouping.are_all_alone and grouping.prices is None:  # only the names are new
        problem = Problem(problem.data, problem.request.in_groups(None))
    rankers = _rankers_to_judge(problem, method.ranker)
    judge = _make_judge(problem.narrowed(), method)
    data, request = judge.setup.data, judge.setup.request
    least = max(method.min_features, request.count(request.always_keep))
    check_budget(request, least)

    traces = {}
    with track_progress([1] * len(rankers), "Choosing the columns", judge.setup.advice()) as steps:
        for name, ranker in rankers.items():
            traces[name] = _start_trace(judge, ranker, method)
            steps.step()

    if isinstance(method.rule, Allowance):
        winner = _clear_winner(traces, judge, method.rule)
        count = count_by_allowance(traces[winner], method.rule, least)
    else:
        winner = _highest(traces)
        count = count_by_peak(traces[winner], method.rule)
    trace = traces[winner]

    if judge.setup.last_k is not None:
        request = request.with_rank_depth(max(judge.setup.last_k, request.depth or 0))
    ranking = rankers[winner].rank(data, request.with_n_kept(count.k), method.memory)

    if request.grouping is None:
        kept = _prune(ranking, trace, count, least)
    else:
        kept = _buy(ranking, trace, count, least)
    ranking = kept.ranking

    # So far, columns were positions among those in use.
    used = problem.columns_in_use
    if len(used) < problem.data.table.n_columns:
        ranking = ranking.moved_to(problem.data, used[ranking.order])
    columns = used[kept.columns]
    names = problem.data.table.names[columns]
    if grouping is not None:
        names = grouping.names[grouping.groups_of(columns)]
        if problem.request.grouping is not None:
            ranking = replace(ranking, groups=grouping.names[grouping.codes])
    return Choice(
        columns=tuple(columns.tolist()),
        groups=tuple(names),
        price=grouping.price_of(grouping.groups_of(columns)) if grouping else 0.0,
        tried=kept.tried,
        ranking=ranking,
        ranker=winner,
        curves=MappingProxyType(_as_curves(traces, winner, kept.on_curve, judge, method)),
        fold_sets=tuple(tuple(used[each].tolist()) for each in kept.fold_sets),
        caution=count.caution or kept.caution,
        cost_of_limit=count.cost_of_limit,
        beats_chance=count.beats_chance,
        time=None if judge.setup.judged.time is None else data.time_name or True,
    )


def _rankers_to_judge(problem: Problem, ranker: Ranker) -> dict[str, Ranker]:
    rankers = ranker.able_to_take(problem.data)
    fixed = [each for each in rankers.values() if origin_of(each).is_fixed]
    if fixed and len(problem.request.leave_out):
        raise ValueError(
            "leave_out cannot serve a ranking that was made earlier. Give a list of the other "
            "columns as the ranker."
        )
    if any(has_seen(each, problem.data) for each in fixed):
        raise ValueError(
            "ranker is a ranking that was made from these rows, so it would flatter every k. "
            "Pass the ranker that made it, which is then run inside each fold."
        )
    return rankers


# 1. The folds and the judge


def _make_judge(problem: Problem, method: Method) -> Judge:
    data, request = problem
    is_fewest, scoring = isinstance(method.rule, Allowance), method.scoring
    if is_fewest or data.target.is_lopsided:  # there, no column would move the accuracy
        scoring = choice_scoring(scoring, method.estimator, data)
    if is_fewest and scoring == "r2":  # or a few wild rows would decide every fold's score
        data = data.with_tamed_target()
    setup = CurveSetup.of(
        data,
        request,
        cv=method.cv,
        purpose="choice" if is_fewest else "curve",
        scoring=scoring,
        prefixes=method.prefixes,
        n_jobs=method.n_jobs,
        seed=method.random_state,
    )
    setup.check_model(method.estimator)
    is_quick = setup.has_one_pass(method.estimator)
    last_k = setup.n_ranked
    if isinstance(method.ranker, Candidates) and not is_fewest:
        last_k = setup.prefixes[-1] if isinstance(setup.prefixes, list) else MOST_COMPARED
        if setup.prefixes is None and not is_quick:
            setup = replace(setup, prefixes="log")
    if method.max_features is not None:
        last_k = check_count("max_features", method.max_features)
    last_k = max(last_k, request.count(request.always_keep))
    if last_k < setup.n_ranked:
        setup = replace(setup, last_k=last_k)
    judge = make_judge(method.estimator, setup)
    return judge if judge.is_cheap else _first_repeat(judge)


def _first_repeat(judge: Judge) -> Judge:
    return judge.on_folds(slice(judge.setup.folds.n_first))


# 2. The ranker


def _start_trace(judge: Judge, ranker: Ranker, method: Method) -> Trace:
    trace = Trace(_first_repeat(judge), ranker, method.memory)
    k = trace.every_k
    if isinstance(method.rule, Allowance):
        k = trace.points_up_to(k[:CONTESTED][-1])
        if not judge.is_quick and len(k) > N_CONTESTED:  # not the last, where rankers hardly differ
            k = k[np.linspace(len(k) / 4, len(k) - 2, N_CONTESTED).astype(np.int64)]
    trace.add_points(k)
    return trace


def _shared_end(traces: dict[str, Trace]) -> int:
    """Curves may differ in length, so they are compared as far as all of them go."""
    return min(int(trace.k[-1]) for trace in traces.values())


def _highest(traces: dict[str, Trace]) -> str:
    last = _shared_end(traces)
    areas = np.array([trace.area(last).score for trace in traces.values()])
    return list(traces)[best_first(areas)[0]]


def _clear_winner(traces: dict[str, Trace], judge: Judge, allowance: Allowance) -> str:
    """The incumbent, unless another is clearly ahead. So a near tie cannot swap the whole list."""
    incumbent = INCUMBENT if INCUMBENT in traces else next(iter(traces))

    def ahead(running: dict[str, Trace], n_errors: float) -> dict[str, Trace]:
        last = _shared_end(running)
        own = running[incumbent].area(last)
        found = {}
        for name, trace in running.items():
            area = trace.area(last)
            # A third of what may be given up anyway is no reason for another list.
            least = np.nan_to_num(allowance.drop(area.score, judge.chance.score)) / 3
            error = area.error
            if area.by_fold is not None and own.by_fold is not None:
                leads = area.by_fold - own.by_fold
                # A lead that comes and goes has a large error. It counts if no fold opposes it.
                is_unopposed = len(leads) >= FEWEST_WITNESSES and leads.min() >= -least
                error = 0.0 if is_unopposed else trace.judge.error_of(leads)
            needed = max(least, n_errors * np.nan_to_num(error)) + NOISE * abs(own.score)
            if area.score - own.score > needed:
                found[name] = trace
        return found

    # Only those that lead on the first repeat are worth the others.
    if len(traces[incumbent].judge.setup.folds) < len(judge.setup.folds):
        traces = {incumbent: traces[incumbent]} | ahead(traces, TO_GO_ON)
        for trace in traces.values():
            trace.add_folds(judge)
    winners = ahead(traces, TO_WIN)
    return _highest(winners) if winners else incumbent


# 5. The columns that stay


class _Kept(NamedTuple):
    columns: np.ndarray
    ranking: RankingRecord  # which starts with them
    fold_sets: list[np.ndarray]
    on_curve: int | None  # their k, if they are a point of the curve
    tried: tuple[tuple[float, float], ...] = ()
    caution: str = ""


def _prune(ranking: RankingRecord, trace: Trace, count: Count, least: int) -> _Kept:
    leading = ranking.order[: count.k]
    kept = prune(leading, count.rooms, least) if count.rooms else leading
    if len(kept) < len(leading):
        # The pruned columns step back in every order, so that the curve is that of the kept list.
        pruned = np.setdiff1d(leading, kept)
        ranking = ranking.reordered(set_back(ranking.order, pruned, count.k))
        trace.set_back(pruned, count.k)
        trace.add_points(trace.points_up_to(len(kept)))
    return _Kept(kept, ranking, [order[: len(kept)] for order in trace.found.orders], len(kept))


def _buy(ranking: RankingRecord, trace: Trace, count: Count, least: int) -> _Kept:
    judge, request = trace.judge, trace.judge.setup.request
    assert request.grouping is not None
    bought = buy(judge, ranking.order, count.k, count.rooms, least)
    kept = request.grouping.columns_of(bought.groups)
    fold_sets = list(map(request.grouping.columns_of, bought.fold_sets))
    on_curve, caution = None, ""
    if np.array_equal(kept, request.first(ranking.order, count.k)):
        on_curve = count.k
        if request.grouping.prices is None or not count.rooms:
            fold_sets = [request.first(order, count.k) for order in trace.found.orders]
    elif could_be_luck(judge, score := judge.score([np.sort(kept)]), SURE):  # under a small budget
        caution = cautions.of_chance(judge, score.score)
    order = np.concatenate([kept, ranking.order[~np.isin(ranking.order, kept)]])
    ranking = replace(ranking, order=order).in_groups(request)
    return _Kept(kept, ranking, fold_sets, on_curve, tuple(bought.tried), caution)


# The evidence


def _as_curves(
    traces: dict[str, Trace], winner: str, count: int | None, judge: Judge, method: Method
) -> dict[str, RankingCurve]:
    curves = {name: trace.as_curve(name) for name, trace in traces.items()}
    if curves[winner].all_columns_score is None and not np.isnan(judge.all_columns.score):
        for curve in curves.values():
            curve.all_columns_score = judge.all_columns.score
    if isinstance(method.rule, Allowance):
        curves[winner].kept_k = count
    else:
        for curve in curves.values():
            curve.rule = method.rule
    return curves
