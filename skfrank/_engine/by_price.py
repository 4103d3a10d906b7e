"""The cheapest groups that hold the score, or the best within a budget.

1. Shortlist the groups: the ranking's first, and those that promise much for their price.
2. From all of them, drop the one that loses least for its price, again and again.
3. From none, add the one that gains most for its price, again and again.
4. Take the best set that was met on the way, and try to drop, add or swap one group.

Without prices, each group costs the same.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from skfrank._base import NOISE, counted, listing, option
from skfrank._curves.judge import Estimate, Judge
from skfrank._engine.count import SLIGHT
from skfrank._engine.pruning import Room, has_few_rows
from skfrank._ranking import as_ranker
from skfrank._scores.grouping import Grouping
from skfrank._scores.request import RankRequest

ALL_SEARCHED = 12  # groups; of more, a shortlist is searched
N_SHORTLISTED = 4  # by each of its three criteria
MOST_FREE = 20  # groups that join it, if they are
RELATED = 2.0  # by themselves: -log10 of a p-value
ALL_TRIED, N_LIKELIEST = 8, 2  # groups at one step. Of more, the likeliest are tried again.
# The sets that step 4 may try, for the user's own model and for a cheap one:
SWAPS, CHEAP_SWAPS = 30, 80

Groups = frozenset[int]


class Purchase(NamedTuple):
    groups: list[int]  # best first
    fold_sets: list[list[int]]  # what would be kept without each fold's rows
    # Of the kept set, and then of every one that was tried: its price or size, and its score.
    tried: list[tuple[float, float]]


def check_budget(request: RankRequest, least: int) -> None:
    grouping = request.grouping
    if grouping is None or grouping.budget is None:
        return
    cheapest = _cheapest_start(grouping, request, least)
    if (price := grouping.price_of(cheapest)) > grouping.budget:
        what = f"the cheapest {counted(least, 'group')}"
        if request.count(request.always_keep) == len(cheapest):
            what = f"what {option('always_keep')} names"
        raise ValueError(
            f"{option('budget')} is {grouping.budget:,.15g}, but it takes {price:,.15g} to buy "
            f"{what}: {listing(grouping.names[sorted(cheapest)])}. Raise the budget."
        )


def _cheapest_start(grouping: Grouping, request: RankRequest, least: int) -> Groups:
    assert grouping.prices is not None
    by_price = grouping.columns_of(np.argsort(grouping.prices, kind="stable"))
    return frozenset(grouping.groups_of(request.lead(by_price))[:least].tolist())


def buy(judge: Judge, order: np.ndarray, count: int, rooms: list[Room], least: int) -> Purchase:
    """`order` is the ranking, whose first `count` groups hold the score at any price."""
    search = _Search(judge, order, least)
    grouping, leading = search.grouping, frozenset(search.ranked[:count])
    search.score(leading)
    search.score(search.first_affordable())
    # If nothing beats chance, or the rows are few, a search would only fit the noise.
    if not rooms or (grouping.prices is None and has_few_rows(judge)):
        kept = leading if search.is_allowed(leading) else search.first_affordable()
        return search.as_purchase(kept, lambda scores: kept)

    # A list that was ranked on all rows scores too well on them; see `pruning`.
    floors = []
    for room in rooms:
        score = search.score(leading, room.judge).score
        floors.append(min(score, room.floor + max(score - room.on_curve, 0) / 2))
    goals = list(zip([room.judge for room in rooms], floors, strict=True))

    pool = search.shortlist(leading)
    search.walk(pool, is_forward=False)
    search.walk(pool, is_forward=True)
    if grouping.budget is not None:
        search.improve(pool, search.highest)
        # The budget is not spent on a slight gain, or on one that the curve shows to be luck.
        top = min(search.score(search.highest()).score, floors[0] + rooms[0].slight / SLIGHT)
        goals = [(judge, top - rooms[0].slight)]
    search.improve(pool, lambda: search.cheapest(goals), only_cheaper=True)
    kept = search.cheapest(goals)

    def on_other_rows(scores: dict[Groups, float]) -> Groups:
        shift = scores[kept] - search.score(kept).score
        return search.cheapest([(judge, goals[0][1] + shift), *goals[1:]], scores)

    return search.as_purchase(kept, on_other_rows)


class _Search:
    """The sets of groups that have been scored, and the ways to find more."""

    def __init__(self, judge: Judge, order: np.ndarray, least: int) -> None:
        self.judge, self.request, self.least = judge, judge.setup.request, least
        assert self.request.grouping is not None
        self.grouping = self.request.grouping
        self.ranked: list[int] = self.grouping.groups_of(order).tolist()
        self.required = frozenset(self.grouping.groups_of(self.request.always_keep).tolist())
        self.tried: dict[Groups, Estimate] = {}
        prices = self.grouping.prices
        prices = np.ones(len(self.grouping.names)) if prices is None else prices
        self._divisors = prices + 1e-6 * (prices.max() or 1)  # above 0, also for a free group

    def score(self, groups: Groups, judge: Judge | None = None) -> Estimate:
        found = (judge or self.judge).score([np.sort(self.grouping.columns_of(groups))])
        if judge is None:
            self.tried[groups] = found
        return found

    def price(self, groups: Groups) -> float:
        return len(groups) if self.grouping.prices is None else self.grouping.price_of(groups)

    def can_afford(self, groups: Groups) -> bool:
        budget, most = self.grouping.budget, self.judge.setup.last_k
        is_few = most is None or len(groups) <= most
        return is_few and (budget is None or self.price(groups) <= budget)

    def is_allowed(self, groups: Groups) -> bool:
        return len(groups) >= self.least and self.can_afford(groups)

    def first_affordable(self) -> Groups:
        """The fewest that may be kept, by rank; or if those cost too much, by price."""
        groups = self.required
        for group in self.ranked:
            if len(groups) < self.least and self.can_afford(groups | {group}):
                groups |= {group}
        if len(groups) < min(self.least, len(self.ranked)):
            return _cheapest_start(self.grouping, self.request, self.least)
        return groups

    def shortlist(self, leading: Groups) -> Groups:
        affordable = [each for each in self.ranked if self.can_afford(self.required | {each})]
        if len(affordable) <= ALL_SEARCHED:
            return frozenset(affordable)
        others = np.array([each for each in affordable if each not in leading], np.int64)
        found = [*leading.intersection(affordable), *others[:N_SHORTLISTED].tolist()]
        if self.grouping.prices is not None:
            # A cheap substitute adds nothing to the ranking's first, so it must be sought alone.
            request = replace(self.request, depth=None)
            scores = as_ranker("f_test").rank(self.judge.setup.data, request).scores
            scores = scores[self.grouping.first_columns]
            others = others[np.argsort(-scores[others], kind="stable")]
            related = others[scores[others] > RELATED]
            is_free = self.grouping.prices[related] == 0
            priced = related[~is_free]
            bargains = priced[np.argsort(-scores[priced] / self._divisors[priced], kind="stable")]
            for some in (
                related[is_free][:MOST_FREE],
                priced[:N_SHORTLISTED],
                bargains[:N_SHORTLISTED],
            ):
                found += some.tolist()
        return frozenset(found)

    def walk(self, pool: Groups, is_forward: bool) -> None:
        """Add or drop one group after another, each time the best for its price."""
        groups = self.required if is_forward else pool
        score = self.score(groups).score if groups else np.nan_to_num(self.judge.chance.score)
        merits = {group: np.inf for group in self.ranked if group in pool - self.required}
        while is_forward or len(groups) > self.least:
            if is_forward:
                merits = {g: merit for g, merit in merits.items() if self.can_afford(groups | {g})}
            if not merits:
                return
            likeliest = sorted(merits, key=lambda group: -merits[group])
            n_new = sum(merit == np.inf for merit in merits.values())
            if len(merits) > ALL_TRIED:
                likeliest = likeliest[: max(n_new, N_LIKELIEST)]
            for group in likeliest:
                change = np.nan_to_num(self.score(groups ^ {group}).score - score)
                merits[group] = change / self._divisors[group]
            best = max(likeliest, key=merits.__getitem__)
            groups, score = groups ^ {best}, self.score(groups ^ {best}).score
            del merits[best]

    def improve(
        self, pool: Groups, pick_best: Callable[[], Groups], only_cheaper: bool = False
    ) -> None:
        """Score the best set's neighbours, until none is better or the tries are spent."""
        for _ in range(CHEAP_SWAPS if self.judge.is_cheap else SWAPS):
            best = pick_best()
            untried = [each for each in self._neighbours(best, pool) if each not in self.tried]
            if only_cheaper:
                untried = [each for each in untried if self._cost(each) < self._cost(best)]
            if not untried:
                return
            self.score(untried[0])

    def _neighbours(self, groups: Groups, pool: Groups) -> Iterator[Groups]:
        """With one group less, one more, or one for another; the likeliest first."""
        leaving = [each for each in self.ranked[::-1] if each in groups - self.required]
        joining = [each for each in self.ranked if each in pool - groups]
        changes = [{each} for each in [*leaving, *joining]]
        changes += [{old, new} for new in joining for old in leaving]
        return filter(self.is_allowed, (groups ^ change for change in changes))

    def _cost(self, groups: Groups) -> tuple[float, int]:
        return self.price(groups), len(groups)

    def highest(self) -> Groups:
        allowed = filter(self.is_allowed, self.tried)
        return max(allowed, key=lambda each: np.nan_to_num(self.tried[each].score, nan=-np.inf))

    def cheapest(
        self, goals: list[tuple[Judge, float]], scores: dict[Groups, float] | None = None
    ) -> Groups:
        """Of those that reach each judge's floor. `scores` stand in for the first judge's."""
        found = scores or {groups: each.score for groups, each in self.tried.items()}
        (_, first), *others = [(judge, floor - NOISE * abs(floor)) for judge, floor in goals]
        good = [each for each in found if found[each] >= first and self.is_allowed(each)]
        for groups in sorted(good, key=lambda each: (self._cost(each), -found[each])):
            if all(self.score(groups, judge).score >= floor for judge, floor in others):
                return groups
        return self.highest()

    def as_purchase(
        self, kept: Groups, choose: Callable[[dict[Groups, float]], Groups]
    ) -> Purchase:
        """`choose` makes the choice again, from other scores for the same sets."""
        folds, fold_sets = self.judge.setup.folds, [sorted(kept)]
        by_fold = {
            key: each.by_fold for key, each in self.tried.items() if each.by_fold is not None
        }
        size = folds.n_first or len(folds)
        if kept in by_fold and size > 1:
            fold_sets = []
            for fold in range(len(folds)):
                others = [
                    at for at in range(len(folds)) if at // size == fold // size and at != fold
                ]
                scores = {key: float(each[others].mean()) for key, each in by_fold.items()}
                fold_sets.append(sorted(choose(scores)))
        in_order = list(dict.fromkeys([*self.ranked, *sorted(kept)]))  # a fixed order may lack some
        groups = [each for each in in_order if each in kept]
        n_required = len(self.required)
        if groups != in_order[: len(kept)] and len(kept) > 1:
            # A substitute ranks low beside what it stands in for, so the losses give the order.
            optional = groups[n_required:]
            groups[n_required:] = sorted(optional, key=lambda g: self.score(kept - {g}).score)
        tried = [(self.price(each), self.tried[each].score) for each in [kept, *self.tried]]
        return Purchase(groups, fold_sets, tried)
