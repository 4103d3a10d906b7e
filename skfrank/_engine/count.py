"""Reading the number of columns from a ranker's curve, which gains points as they are needed."""

from typing import NamedTuple

import numpy as np

from skfrank._curves.chance import LUCK
from skfrank._curves.judge import Estimate, Judge
from skfrank._curves.result import choose_k
from skfrank._engine import cautions
from skfrank._engine.choice import Allowance
from skfrank._engine.pruning import Room, has_few_rows
from skfrank._engine.smoothing import fewest_k, smooth
from skfrank._engine.trace import Trace

SURE = 0.975  # that the kept columns beat chance. Their score is the best of several.
# The same, for more than `min_features` to be kept; and the lead, in a guesser's deviations.
LIKELY, LIKELY_LUCK = 0.9, 2.5
CLEARLY = 0.95  # that more columns score more, for the curve to grow
PROBABLY = 0.7  # that fewer columns predict more closely, for the others to count as noise
LINEAR_SLACK = 2.0  # times the allowed drop, for the blend's linear part by itself
ALIKE = 0.7  # the share of one step of the curve that makes the next its equal
SLIGHT = 0.25  # of the allowed drop: a gain or a loss that is no reason to keep a column
LONG = 30  # columns, from which the curve grows only for a clear gain
# The points that may be added near the answer, for the user's own model and for a cheap one:
REFINEMENTS, CHEAP_REFINEMENTS = 3, 8


class _Goal(NamedTuple):
    """What a list must score before one judge."""

    judge: Judge
    top: float  # of the curve, or with all columns
    drop: float  # allowed


class Count(NamedTuple):
    """How many of the ranking's columns to keep, before pruning."""

    k: int
    rooms: list[Room]  # without any, nothing is pruned
    caution: str = ""
    cost_of_limit: str = ""
    beats_chance: bool = True  # as far as that was tested


def count_by_peak(trace: Trace, rule: str) -> Count:
    return Count(choose_k(trace.as_curve(""), rule), [])


def count_by_allowance(trace: Trace, allowance: Allowance, least: int) -> Count:
    judge, least = trace.judge, min(least, trace.every_k[-1])
    goal = _grow(trace, allowance)
    count = _fewest(trace, goal, least)
    score = trace.at(count)
    if could_be_luck(judge, score, LIKELY, LIKELY_LUCK):
        trace.add_points(np.array([least]))
        caution = cautions.of_chance(judge, score.score, least)
        return Count(least, [], caution, _cost_of_limit(trace, count, goal), beats_chance=False)

    # Trees can do without a column that a linear model needs, so the list must serve that too.
    goals = [(trace, goal)]
    if judge.linear is not None:
        linear = trace.judged_by(judge.linear)
        linear_goal = _grow(linear, allowance, LINEAR_SLACK)
        best = linear.at(linear.k[linear.measured.scores.argmax()])
        if linear.judge.beats_chance(best, SURE):
            goals.append((linear, linear_goal))
            count = _fewest(linear, linear_goal, count)

    rooms = [_room_at(count, *each) for each in goals]
    score, caution = trace.at(count), ""
    if could_be_luck(judge, score, SURE):
        caution = cautions.of_chance(judge, score.score)
    return Count(count, rooms, caution, _cost_of_limit(trace, count, goal))


def _cost_of_limit(trace: Trace, count: int, goal: _Goal) -> str:
    judge, score = trace.judge, trace.at(count).score
    costs_more = trace.k[-1] == judge.setup.last_k and judge.all_columns.score - score > goal.drop
    if costs_more and not could_be_luck(judge, judge.all_columns, SURE):
        return cautions.of_limit(judge, score, goal.drop)
    return ""


def could_be_luck(judge: Judge, score: Estimate, level: float, luck: float = LUCK) -> bool:
    """False too where that cannot be tested."""
    can_tell = not np.isnan(judge.chance.score + score.error)
    return can_tell and not judge.beats_chance(score, level, luck)


def _room_at(count: int, trace: Trace, goal: _Goal) -> Room:
    trace.add_points(np.array([count]))
    return Room(goal.judge, goal.top - goal.drop, trace.at(count).score, SLIGHT * goal.drop)


def _grow(trace: Trace, allowance: Allowance, slack: float = 1.0) -> _Goal:
    """Lengthen the curve, until it has levelled off and all columns do not clearly score more."""
    judge, rungs = trace.judge, trace.rungs
    for place in np.flatnonzero(rungs >= trace.k[-1]).tolist():
        trace.add_points(trace.points_up_to(rungs[place]))
        heights = smooth(trace.k, trace.measured.scores)
        best = trace.at(trace.k[heights.argmax()])
        # A lead of all columns counts from one standard error, and in full from two.
        lead = judge.all_columns.score - heights.max()
        error = np.nan_to_num(judge.error_of_lead(judge.all_columns, best))
        top = heights.max() + np.fmax(min(lead, 2 * (lead - error)), 0)
        # If the scorer cannot judge a guess, the curve's lowest point stands in.
        chance = heights.min() if np.isnan(judge.chance.score) else judge.chance.score
        drop = slack * allowance.drop(top, chance)
        before = trace.at(rungs[max(place - 1, 0)])
        rises = best.score - before.score > SLIGHT * drop
        if rungs[place] >= LONG:  # on few rows, luck alone would keep it rising
            rises = rises and judge.leads(best, before, CLEARLY)
        if not rises and top - heights.max() <= SLIGHT * drop:
            break
    # Under `max_features` the curve may end further down than is allowed.
    return _Goal(judge, min(top, heights.max() + (1 - SLIGHT) * drop), drop)


def _fewest(trace: Trace, goal: _Goal, least: int) -> int:
    """The smallest k that meets the goal. The curve gains points until that has been measured."""

    def fewest_of(among: np.ndarray) -> int:
        scores, errors, _ = trace.measured
        among = among[among <= trace.k[-1]]
        return max(least, fewest_k(trace.k, scores, errors, among, goal.top - goal.drop))

    trace.add_points(np.array([least]))
    for _ in range(CHEAP_REFINEMENTS if trace.judge.is_cheap else REFINEMENTS):
        count = fewest_of(trace.every_k)
        below = trace.k[trace.k < count]
        if count == least or (count - 1 == below[-1] and count in trace.k):
            break
        # A straight line runs under the true curve, so the answer may well be lower.
        trace.add_points(np.array([(below[-1] + count + 1) // 2]))
    count = fewest_of(trace.k)

    shorter = _past_noise(trace, count, least)
    if shorter < count:
        return shorter

    # To cut between two columns that add much, and add alike, would leave the choice to the seed.
    score = trace.at(count).score
    if count - 1 in trace.k and count < trace.k[-1] and goal.top - score > goal.drop / 2:
        trace.add_points(np.array([count + 1]))
        last_step = score - trace.at(count - 1).score
        if trace.at(count + 1).score - score > max(goal.drop / 2, ALIKE * last_step):
            return count + 1
    return count


def _past_noise(trace: Trace, count: int, least: int) -> int:
    """A smaller k, if the columns after it worsen the predictions and only luck speaks for them.

    Where many rows are alike, ROC AUC is noisy enough to favour columns of noise.
    """
    judge, orders = trace.judge, trace.found.orders
    if not has_few_rows(judge):
        for k in trace.k[(trace.k >= least) & (trace.k < count)].tolist():
            if judge.leads(trace.at(count), trace.at(k), CLEARLY):
                continue
            if judge.leads(judge.closeness(orders, k), judge.closeness(orders, count), PROBABLY):
                return int(k)
    return count
