"""`Ranking`: columns in order of merit."""

import math
from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from skfrank._base import Stored, check_count, check_number, listing, warn
from skfrank._display import plots
from skfrank._display.html import notebook_table
from skfrank._scores.ordering import best_first, passes
from skfrank._table import Dataset, frames
from skfrank._table.fingerprint import was_seen


def refuse_threshold(ranker: str) -> ValueError:
    return ValueError(
        f"The scores of {ranker} are only an order, so a threshold or margin on them means "
        "nothing. Keep a number of columns instead, with n_features or SelectBestN."
    )


def count_features(n_features: Any, n_columns: int) -> int:
    """How many of `n_columns` to keep: `n_features` is a count, or as a float a share."""
    if isinstance(n_features, float | np.floating) and 0 < n_features <= 1:
        return max(1, math.ceil(round(float(str(n_features)) * n_columns, 9)))
    if isinstance(n_features, bool) or not isinstance(n_features, Integral) or int(n_features) < 1:
        raise ValueError(
            "n_features must be a whole number of at least 1, or a float in (0, 1] for a share "
            f"of the columns; got {n_features!r}."
        )
    if int(n_features) > n_columns:
        warn(f"n_features={n_features} is more than the {n_columns} ranked columns: all are kept.")
    return min(int(n_features), n_columns)


class Ranking(Stored):
    """Columns from best to worst. Made by `rank_features` and by a selector's `get_ranking`.

    Iterating gives (name, score) pairs. Scores that differ only by rounding are equal, and the
    earlier column then comes first. A `Ranking` can stand wherever a ranker can.

    Attributes
    ----------
    order : ndarray of int
        The columns' positions, best first.
    names : list of str
        Their names, best first. Unnamed columns are x0, x1, ...
    scores : pandas.Series
        Their scores by name, best first.

    Examples
    --------
    >>> from skfrank import rank_features
    >>> from skfrank.datasets import load_glass2
    >>> X, y = load_glass2()
    >>> ranking = rank_features(X, y, "info_gain")
    >>> ranking.above(0.1)
    ['Ca', 'RI', 'Al']
    >>> ranking.select(X, n_features=2).shape
    (163, 2)
    """

    def __init__(
        self,
        scores: np.ndarray,
        columns: np.ndarray,
        *,
        ranker: str,
        named: bool,
        order: np.ndarray | None = None,
        order_only: bool = False,
        fingerprint: dict[str, Any] | None = None,
    ) -> None:
        self.order = best_first(scores) if order is None else order
        self._scores, self._columns = scores, columns  # both in the table's order
        self._ranker, self._named, self._order_only = ranker, named, order_only
        self._fingerprint = fingerprint

    def _state(self) -> dict[str, Any]:
        """The constructor's arguments, which are plain arrays and dicts."""
        return {name.lstrip("_"): value for name, value in vars(self).items()}

    def _replace(self, **changes: Any) -> "Ranking":
        return Ranking(**self._state() | changes)

    @property
    def names(self) -> list[str]:
        return list(self._columns[self.order])

    @property
    def scores(self) -> pd.Series:
        index = pd.Index(self.names, name="feature")
        return pd.Series(self._scores[self.order], index=index, name="score")

    def __len__(self) -> int:
        return len(self.order)

    def __iter__(self) -> Iterator[tuple[str, float]]:
        return zip(self.names, self._scores[self.order].tolist(), strict=True)

    def __getitem__(self, index: int | slice) -> Any:
        return list(self)[index]

    def top(self, n: int) -> list[str]:
        """The names of the best `n` columns."""
        return self.names[: check_count("n", n, minimum=0)]

    def _passing(self, threshold: float, inclusive: bool) -> np.ndarray:
        if self._order_only:
            raise refuse_threshold(self._ranker)
        threshold = check_number("threshold", threshold)
        return self.order[passes(self._scores[self.order], threshold, inclusive)]

    def above(self, threshold: float = 0.0, *, inclusive: bool = False) -> list[str]:
        """The names of the columns that score above `threshold`, or with `inclusive` at it."""
        return list(self._columns[self._passing(threshold, inclusive)])

    def select(
        self, X: Any, *, n_features: int | None = None, threshold: float | None = None
    ) -> Any:
        """X's best columns, best first: `n_features` of them, or those at or above `threshold`."""
        if (n_features is None) == (threshold is None):
            raise ValueError("Give exactly one of n_features and threshold.")
        if threshold is None:
            kept = self.order[: count_features(n_features, len(self))]
        else:
            kept = self._passing(threshold, inclusive=True)
        X = frames.as_container(X)
        places = self._locate(kept, frames.column_names(X), frames.has_names(X))
        return frames.take_columns(X, places)

    def _locate(self, positions: np.ndarray, names: np.ndarray, named: bool) -> np.ndarray:
        """Where some of the ranked columns stand in another table: by name if both have names."""
        if self._named and named:
            return frames.find_columns(self._columns[positions], names, "The ranking")
        if len(names) != len(self._columns):
            raise ValueError(
                f"The ranking is of {len(self._columns)} columns ({listing(self._columns)}), but "
                f"X has {len(names)}. Pass the same columns."
            )
        return positions

    def _applied_to(self, data: Dataset) -> "Ranking":
        """The same ranking in terms of another table's positions."""
        names = data.table.names
        order = self._locate(self.order, names, data.named)
        scores = np.zeros(len(names)) if self._order_only else np.full(len(names), np.nan)
        scores[order] = self._scores[self.order]
        return self._replace(scores=scores, columns=names, named=data.named, order=order)

    def _has_seen(self, data: Dataset) -> bool:
        """Whether the ranking was made from these rows, as far as can be told."""
        if self._fingerprint is None:
            return False
        table = data.table
        if self._named and data.named and not np.array_equal(self._columns, table.names):
            if not set(self._columns) <= set(table.names):
                return False
            table = table.take_columns(frames.find_columns(self._columns, table.names, "ranker"))
        return was_seen(self._fingerprint, table, data.classes)

    def to_frame(self) -> pd.DataFrame:
        """A row for each column, best first: its `feature`, `score` and `position`, by rank."""
        columns = {"feature": self.names, "score": self._scores[self.order], "position": self.order}
        return pd.DataFrame(columns, index=pd.RangeIndex(1, len(self) + 1, name="rank"))

    def plot(self, ax: Any = None) -> Any:
        """Draw the scores of the best 30 columns as bars, and return the Matplotlib axes."""
        label = self._ranker + (" (only an order)" if self._order_only else " score")
        return plots.bars(ax, self.names, self._scores[self.order], label)

    def _heading(self) -> str:
        return f"Ranking of {len(self):,} features by {self._ranker}"

    def __repr__(self) -> str:
        shown = self.to_frame().iloc[:, :2].rename_axis(None)
        return f"{self._heading()}\n{shown.to_string(max_rows=40, float_format='{:.4g}'.format)}"

    def _repr_html_(self) -> str:
        return notebook_table(self._heading(), self.to_frame())
