"""`RankingRecord`: a ranking as the inner layers pass it around. Users see a `Ranking`."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from skfrank._base import check_number, counted, listing, option, warn
from skfrank._scores.ordering import best_first, order_scores, passes
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset, frames
from skfrank._table.fingerprint import Fingerprint


@dataclass(frozen=True, eq=False)
class RankingRecord:
    """Arrays are in the table's order. Pickles hold these fields, so a new one needs a default."""

    scores: np.ndarray
    columns: np.ndarray  # names
    ranker: str
    named: bool  # whether the user named the columns
    order: np.ndarray  # positions, best first; it may leave some out
    order_only: bool = False  # whether the scores say nothing beyond the order
    fingerprint: Fingerprint | None = None  # of the rows that it was made from
    pvalues: np.ndarray | None = None
    n_always_kept: int = 0  # the first of `order`, which stand there whatever their scores
    gains: np.ndarray | None = None  # a greedy pick's criterion; NaN if it was not picked
    groups: np.ndarray | None = None  # the name of each column's, if they were ranked in groups

    @classmethod
    def of(cls, scores: np.ndarray, data: Dataset, ranker: str, **more: Any) -> RankingRecord:
        """The columns of `data` by falling score."""
        return cls(scores, data.table.names, ranker, data.named, best_first(scores), **more)

    @classmethod
    def in_order(cls, given: list[Any], data: Dataset, ranker: str, source: str) -> RankingRecord:
        """Some or all of the columns of `data`, by name or position, as `source` gave them."""
        names = data.table.names
        order = frames.find_columns(given, names, source)
        repeated = np.flatnonzero(np.bincount(order) > 1)
        if len(repeated) or not len(order):
            problem = f"repeats {listing(names[repeated])}" if len(order) else "is empty"
            raise ValueError(f"The order given as ranker {problem}. List each column once.")
        return cls(order_scores(order, len(names)), names, ranker, data.named, order, True)

    def as_dict(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def led_by(self, request: RankRequest) -> RankingRecord:
        """The same ranking with the request's required columns first, before any that it has."""
        if not request.n_required:
            return self
        n_kept = len(request.lead(self.order[: self.n_always_kept]))
        return replace(self, order=request.lead(self.order), n_always_kept=n_kept)

    def in_groups(self, request: RankRequest) -> RankingRecord:
        """As `led_by`, and each group's columns now stand with its first, and have its score."""
        ranking, grouping = self.led_by(request), request.grouping
        if grouping is None:  # though a selector that made it may have had groups of its own
            return ranking if self.groups is None else replace(ranking, groups=None)
        groups = grouping.groups_of(ranking.order)
        firsts = grouping.first_columns
        ranked, places = np.unique(grouping.codes[ranking.order], return_index=True)
        firsts[ranked] = ranking.order[places]
        firsts = firsts[grouping.codes]
        scores = ranking.scores[firsts]
        if self.order_only and not grouping.are_all_alone:
            scores = order_scores(groups, len(grouping.names))[grouping.codes]
        required = grouping.groups_of(ranking.order[: ranking.n_always_kept])
        return replace(
            ranking,
            order=grouping.columns_of(groups),
            scores=scores,
            pvalues=ranking.pvalues if grouping.are_all_alone else None,
            gains=None if ranking.gains is None else ranking.gains[firsts],
            n_always_kept=len(grouping.columns_of(required)),
            groups=grouping.names[grouping.codes],
        )

    @property
    def labels(self) -> np.ndarray:
        """What each column is listed as: its group, or else itself."""
        return self.columns if self.groups is None else self.groups

    @property
    def places(self) -> np.ndarray:
        """For each column in `order`, how many groups or lone columns stand before its own."""
        if self.groups is None:
            return np.arange(len(self.order))
        return np.asarray(pd.factorize(self.groups[self.order])[0])

    @property
    def leaders(self) -> np.ndarray:
        """`order`, with only the first column of each group."""
        return self.order[np.diff(self.places, prepend=-1) > 0]

    def reordered(self, order: np.ndarray) -> RankingRecord:
        """The same columns in another order. Scores that only count the places follow it."""
        scores = self.scores.copy()
        if self.order_only:
            scores[order] = self.scores[self.order]
        return replace(self, order=order, scores=scores)

    def with_last(self, columns: np.ndarray) -> RankingRecord:
        """The same, but these columns follow all the others, and have no score."""
        order = np.concatenate([self.order[~np.isin(self.order, columns)], columns])

        def blanked(values: Any) -> Any:
            return None if values is None else np.where(self.mask(columns), np.nan, values)

        places = order_scores(order, len(self.columns)) - 1
        return replace(
            self,
            order=order,
            scores=places if self.order_only else blanked(self.scores),
            pvalues=blanked(self.pvalues),
            gains=blanked(self.gains),
        )

    def ranks(self) -> np.ndarray:
        """Each column's place, from 1. Those that the order leaves out come last."""
        unranked = np.setdiff1d(np.arange(len(self.columns)), self.order)
        return np.argsort(np.concatenate([self.order, unranked])) + 1

    def mask(self, kept: np.ndarray) -> np.ndarray:
        return np.isin(np.arange(len(self.columns)), kept)

    def check_has_scores(self) -> None:
        if self.order_only:
            raise ValueError(
                f"The scores of {self.ranker} are only an order, so a threshold or margin on them "
                "means nothing. Keep a number of columns instead, with n_features or SelectBestN."
            )

    def passing(self, threshold: Any, inclusive: bool) -> np.ndarray:
        """The columns that pass a threshold or must stay, best first."""
        self.check_has_scores()
        stays = passes(self.scores[self.order], check_number("threshold", threshold), inclusive)
        stays[: self.n_always_kept] = True
        return self.order[stays]

    def best(self, n_features: Any) -> np.ndarray:
        """The first columns or groups: `n_features` is their count, or as a float their share."""
        n_ranked, n_required = len(self.leaders), len(set(self.places[: self.n_always_kept]))
        count = count_features(n_features, n_ranked, n_required)
        if count > n_ranked:
            warn(
                f"{option('n_features', count)} is more than the {n_ranked} ranked "
                f"{'columns' if self.groups is None else 'groups'}: all are kept."
            )
        return self.order[self.places < count]

    def locate(self, positions: np.ndarray, names: np.ndarray, named: bool) -> np.ndarray:
        """Where some of the ranked columns stand in another table: by name if both have names."""
        if self.named and named:
            return frames.find_columns(self.columns[positions], names, "The ranking")
        if len(names) != len(self.columns):
            raise ValueError(
                f"The ranking is of {len(self.columns)} columns ({listing(self.columns)}), but "
                f"X has {len(names)}. Pass the same columns."
            )
        return positions

    def applied_to(self, data: Dataset) -> RankingRecord:
        """The same ranking in terms of another table's positions."""
        return self.moved_to(data, self.locate(self.order, data.table.names, data.named))

    def moved_to(self, data: Dataset, order: np.ndarray) -> RankingRecord:
        """The same, given where the ranked columns stand in that table."""
        names = data.table.names

        def moved(values: np.ndarray, filler: float) -> np.ndarray:
            result = np.full(len(names), filler)
            result[order] = values[self.order]
            return result

        fingerprint = self.fingerprint
        if fingerprint and self.named and data.named and not np.array_equal(names, self.columns):
            fingerprint = {"columns": self.columns.tolist()} | fingerprint
        return replace(
            self,
            scores=moved(self.scores, 0.0 if self.order_only else np.nan),
            pvalues=None if self.pvalues is None else moved(self.pvalues, np.nan),
            gains=None if self.gains is None else moved(self.gains, np.nan),
            columns=names,
            named=data.named,
            order=order,
            fingerprint=fingerprint,
            groups=None,
        )


def qvalues_of(pvalues: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's correction. NaN stands for a column that was not tested."""
    qvalues, tested = pvalues.copy(), ~np.isnan(pvalues)
    qvalues[tested] = stats.false_discovery_control(pvalues[tested])
    return qvalues


def count_features(n_features: Any, n_columns: int, n_always_kept: int) -> int:
    """How many columns `n_features` asks for, which may be more than there are."""
    is_whole = isinstance(n_features, Integral) and not isinstance(n_features, bool)
    if isinstance(n_features, float | np.floating) and 0 < n_features <= 1:
        count = max(1, math.ceil(round(float(str(n_features)) * n_columns, 9)))
    elif is_whole and n_features >= 1:
        count = int(n_features)
    else:
        raise ValueError(
            "n_features must be a whole number of at least 1, or a float in (0, 1] for a share "
            f"of the columns; got {n_features!r}."
        )
    if count < n_always_kept:
        raise ValueError(
            f"{option('always_keep')} holds {n_always_kept} columns, but {option('n_features')} "
            f"allows only {counted(count, 'column')}, those included. Raise it to at least "
            f"{n_always_kept}."
        )
    return count
