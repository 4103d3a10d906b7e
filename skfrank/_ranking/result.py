"""`Ranking`: columns in order of merit, as users see them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from skfrank._base import VersionedPickle, check_count
from skfrank._base.types import TableLike
from skfrank._display import plots
from skfrank._display.html import notebook_table
from skfrank._ranking.record import RankingRecord, qvalues_of
from skfrank._table import frames


class Ranking(VersionedPickle):
    """Columns from best to worst. Made by `rank_features` and by a selector's `get_ranking`.

    Iterating gives (name, score) pairs. Scores that differ only by rounding are equal, and the
    earlier column then comes first. A `Ranking` can stand wherever a ranker can. If the columns
    were ranked in groups, it lists and counts the groups, and `order` and `select` give their
    columns.

    Attributes
    ----------
    order : ndarray of int
        The columns' positions, best first.
    names : list of str
        Their names, best first. Unnamed columns are x0, x1, ...
    scores : pandas.Series
        Their scores by name, best first. A likely identifier stands last, with NaN.
    pvalues, qvalues : pandas.Series or None
        The p-values, and the same after Benjamini and Hochberg's correction. They come from
        `f_test`, from `SelectByFDR`, or from a function that returns them, as `f_classif` does.
        `f_test` gives none where each row follows the one before, or with `groups`.
    gains : pandas.Series or None
        From a greedy ranker: each pick's criterion, and NaN for the columns that follow.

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

    def __init__(self, record: RankingRecord) -> None:
        self._fields = record.as_dict()

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        if version > 1:
            return state
        names = "order", "_scores", "_columns", "_ranker", "_named", "_order_only", "_fingerprint"
        fields = {name.lstrip("_"): state.pop(name) for name in names}
        return state | {"_fields": fields}

    @property
    def _record(self) -> RankingRecord:
        return RankingRecord(**self._fields)

    def __skfrank_record__(self) -> RankingRecord:
        """For `record_of`. A plain name would be public."""
        return self._record

    @property
    def order(self) -> np.ndarray:
        return self._record.order

    @property
    def names(self) -> list[str]:
        return list(self._record.labels[self._record.leaders])

    def _by_name(self, values: np.ndarray, label: str) -> pd.Series:
        index = pd.Index(self.names, name="feature")
        return pd.Series(values[self._record.leaders], index, name=label)

    @property
    def scores(self) -> pd.Series:
        return self._by_name(self._record.scores, "score")

    @property
    def pvalues(self) -> pd.Series | None:
        pvalues = self._record.pvalues
        return None if pvalues is None else self._by_name(pvalues, "pvalue")

    @property
    def qvalues(self) -> pd.Series | None:
        pvalues = self._record.pvalues
        return None if pvalues is None else self._by_name(qvalues_of(pvalues), "qvalue")

    @property
    def gains(self) -> pd.Series | None:
        gains = self._record.gains
        return None if gains is None else self._by_name(gains, "gain")

    def __len__(self) -> int:
        return len(self._record.leaders)

    def __iter__(self) -> Iterator[tuple[str, float]]:
        return zip(self.names, self.scores.tolist(), strict=True)

    def __getitem__(self, index: int | slice) -> Any:
        return list(self)[index]

    def top(self, n: int) -> list[str]:
        """The names of the best `n` columns."""
        return self.names[: check_count("n", n, minimum=0)]

    def above(self, threshold: float = 0.0, *, inclusive: bool = False) -> list[str]:
        """The names of the columns that score above `threshold`, or with `inclusive` at it.

        Those of `always_keep` are among them, whatever their scores.
        """
        return list(dict.fromkeys(self._record.labels[self._record.passing(threshold, inclusive)]))

    def select(
        self, X: TableLike, *, n_features: int | None = None, threshold: float | None = None
    ) -> Any:
        """X's best columns, best first: `n_features` of them, or those at or above `threshold`."""
        if (n_features is None) == (threshold is None):
            raise ValueError("Give exactly one of n_features and threshold.")
        record = self._record
        kept = record.best(n_features) if threshold is None else record.passing(threshold, True)
        X = frames.as_container(X)
        return frames.take_columns(
            X, record.locate(kept, frames.column_names(X), frames.has_names(X))
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each column, best first: its `feature`, `score` and `position`, by rank.

        Where there are p-values, `pvalue` and `qvalue` follow; where there are gains, `gain`. A
        group's `position` is that of its first column.
        """
        columns = {"feature": self.names, "score": self.scores.to_numpy()}
        columns["position"] = self._record.leaders
        for more in (self.pvalues, self.qvalues, self.gains):
            if more is not None:
                columns[more.name] = more.to_numpy()
        return pd.DataFrame(columns, index=pd.RangeIndex(1, len(self) + 1, name="rank"))

    def plot(self, ax: Any = None, *, n_features: int = 30) -> Any:
        """Draw the best `n_features` columns' scores, or gains, and return the Matplotlib axes."""
        record = self._record
        heights, what = record.scores, "(only an order)" if record.order_only else "score"
        if record.gains is not None:
            heights, what = record.gains, "gain of each pick"
        label, most = f"{record.ranker} {what}", check_count("n_features", n_features)
        return plots.bars(ax, self.names, heights[record.leaders], label, self._kept_note(), most)

    def _kept_note(self) -> str:
        count = len(set(self._record.places[: self._record.n_always_kept]))
        if count < 2:
            return "the first is always kept" if count else ""
        return f"the first {count} are always kept"

    def _heading(self) -> str:
        listed = "features" if self._record.groups is None else "groups"
        heading = f"Ranking of {len(self):,} {listed} by {self._record.ranker}"
        return "; ".join(filter(None, [heading, self._kept_note()]))

    def _shown(self) -> pd.DataFrame:
        """Beside gains, scores that only count down say nothing."""
        frame = self.to_frame()
        return frame.drop(columns="score") if "gain" in frame else frame

    def __repr__(self) -> str:
        shown = self._shown().drop(columns="position").rename_axis(None)
        table = shown.to_string(max_rows=40, na_rep="", float_format="{:.4g}".format)
        return f"{self._heading()}\n{table}"

    def _repr_html_(self) -> str:
        return notebook_table(self._heading(), self._shown())


def record_of(ranking: Ranking) -> RankingRecord:
    return ranking.__skfrank_record__()
