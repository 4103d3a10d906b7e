"""`RankingCurve`, and the area under it."""

from typing import Any

import numpy as np
import pandas as pd

from skfrank._base import (
    SelectionBiasWarning,
    Stored,
    check_choice,
    check_number,
    public,
    warn,
)
from skfrank._display import plots
from skfrank._display.html import notebook_table
from skfrank._ranking import Ranking
from skfrank._scores.ordering import passes

RULES = ("best", "one_se")
OPTIMISTIC = (
    "These scores are optimistic: the ranking has seen the rows that judge it. "
    "rerank=True gives honest ones."
)


def check_share(name: str, value: Any) -> float:
    if not 0 < check_number(name, value) <= 1:
        raise ValueError(f"{name} is a share of the ranking, above 0 and at most 1; got {value!r}.")
    return float(value)


@public
def aurc(scores: Any, k: Any = None, *, delta: float = 1.0) -> float:
    """The area under a ranking's curve (Ruiz et al. 2005, Definitions 5 and 6).

    Parameters
    ----------
    scores : array-like of shape (n_points,)
        The score on the first k columns of a ranking.
    k : array-like of shape (n_points,), optional
        The rising values of k; by default 1, 2, ...
    delta : float, default=1.0
        The share of the way from the first k to the last that counts.

    Returns
    -------
    float
        The mean height of the line through the points. A single point is its own area.

    Examples
    --------
    >>> from skfrank import aurc
    >>> aurc([0.5, 1.0, 1.0]), aurc([0.5, 1.0, 1.0], delta=0.5)
    (0.875, 0.75)
    """
    delta = check_share("delta", delta)
    heights = np.asarray(scores, dtype=np.float64)
    if heights.ndim != 1 or not len(heights) or not np.isfinite(heights).all():
        raise ValueError(
            f"scores must be one or more finite numbers, one for each k; got {scores!r:.80}."
        )
    places = np.arange(1.0, len(heights) + 1) if k is None else np.asarray(k, dtype=np.float64)
    if places.shape != heights.shape or not (np.diff(places) > 0).all():
        raise ValueError(
            f"k must be {len(heights)} rising numbers, one for each score; got {k!r:.80}."
        )
    end = places[0] + delta * (places[-1] - places[0])
    if end == places[0]:
        return float(heights[0])
    x = np.append(places[places < end], end)
    y = np.interp(x, places, heights)
    return float(np.diff(x) @ (y[1:] + y[:-1]) / (2 * (end - places[0])))


class RankingCurve(Stored):
    """A classifier's cross-validated score on the first k columns of a ranking.

    Made by `AURCScorer.curve`, `compare_rankings` and `SelectByCurve`.

    Attributes
    ----------
    k, scores, std_errors : ndarray of shape (n_points,)
        The numbers of columns, the score with each, and its standard error.
    ranking : Ranking or None
        None if each fold had its own.
    reranked : bool
        Whether the columns were ranked inside each training fold.
    optimistic : bool
        Whether the ranking came from the rows that judge it, so that the scores are too high.
    random_scores : ndarray of shape (n_random, n_points)
        The curves of random rankings on the same folds; none unless `baselines` was set.
    all_columns_score : float or None
        The score with every column, if the curve reaches that far or `baselines` was set.

    Examples
    --------
    >>> from skfrank import AURCScorer
    >>> from skfrank.datasets import load_glass2
    >>> curve = AURCScorer(rerank=True).curve("relieff", *load_glass2())
    >>> curve.best_k(), round(curve.aurc(), 2)
    (5, 0.8)
    """

    def __init__(
        self,
        k: Any,
        scores: Any,
        std_errors: Any,
        *,
        ranking: Ranking | None = None,
        reranked: bool = False,
        optimistic: bool = False,
        random_scores: Any = (),
        all_columns_score: float | None = None,
        delta: float = 1.0,
        scoring: str = "score",
        ranker: str = "ranking",
        estimator: str = "",
        rule: str = "best",
    ) -> None:
        self.k = np.array(k, dtype=np.int64)
        self.scores = np.array(scores, dtype=np.float64)
        self.std_errors = np.array(std_errors, dtype=np.float64)
        self.ranking, self.reranked, self.optimistic = ranking, reranked, optimistic
        self.random_scores = np.array(random_scores, dtype=np.float64).reshape(-1, len(self.k))
        self.all_columns_score = all_columns_score
        self._delta, self._scoring, self._ranker, self._estimator = (
            delta,
            scoring,
            ranker,
            estimator,
        )
        self._rule = rule  # the one that `plot` marks

    def _state(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name.lstrip("_"): value for name, value in vars(self).items()}

    def aurc(self, delta: float | None = None) -> float:
        """The area under the first share `delta` of the curve; by default the scorer's share."""
        return aurc(self.scores, self.k, delta=self._delta if delta is None else delta)

    def performance(self, step: float = 0.05) -> pd.Series:
        """AURC by delta, from `step` to 1: the paper's feature-ranking performance."""
        count = int(np.ceil(round(1 / check_share("step", step), 9)))
        deltas = np.minimum(np.round(step * np.arange(1, count + 1), 12), 1.0)
        areas = [self.aurc(delta) for delta in deltas]
        return pd.Series(areas, index=pd.Index(deltas, name="delta"), name="aurc")

    def _choose(self, rule: str) -> int:
        check_choice("rule", rule, RULES)
        best = int(passes(self.scores, self.scores.max(), inclusive=True).argmax())
        allowance = np.nan_to_num(self.std_errors[best]) if rule == "one_se" else 0.0
        return int(self.k[passes(self.scores, self.scores[best] - allowance, True).argmax()])

    def best_k(self, rule: str = "best") -> int:
        """The smallest k with the best score or, by "one_se", within a standard error of it."""
        k = self._choose(rule)
        if self.optimistic:
            warn(
                "This curve's ranking has seen the rows that judge it, so its best k and that "
                "score are optimistic. Use rerank=True or SelectByCurve to choose k.",
                SelectionBiasWarning,
            )
        return k

    def to_frame(self) -> pd.DataFrame:
        """`score` and `std_error` by k, and the k-th `feature` unless the curve is reranked."""
        columns: dict[str, Any] = {"score": self.scores, "std_error": self.std_errors}
        if self.ranking is not None:
            columns["feature"] = np.array(self.ranking.names, dtype=object)[self.k - 1]
        return pd.DataFrame(columns, index=pd.Index(self.k, name="k"))

    def _draw(self, ax: Any, label: str, rule: str, band_alpha: float) -> None:
        label = f"{label} (AURC {self.aurc():.3f})"
        chosen = self._choose(rule)
        plots.curve(ax, self.k, self.scores, self.std_errors, label, chosen, band_alpha)

    def _draw_frame(self, ax: Any, title: str, rule: str, optimistic: bool) -> None:
        plots.random_band(ax, self.k, self.random_scores)
        plots.all_columns_line(ax, self.all_columns_score)
        plots.chosen_key(ax, "best k" if rule == "best" else "k by the one-SE rule")
        plots.caption(ax, title, f"{self._scoring} ± 1 SE", optimistic)

    def plot(self, ax: Any = None, *, label: str | None = None, rule: str | None = None) -> Any:
        """Draw the curve with its error band, its baselines and the k that `rule` picks.

        Returns the Matplotlib axes. Pass them to another curve's `plot` to overlay it.
        """
        rule = check_choice("rule", rule or self._rule, RULES)
        ax = plots.axes(ax)
        self._draw(ax, label or self._ranker, rule, band_alpha=0.15)
        self._draw_frame(ax, self._estimator, rule, self.optimistic)
        plots.legend(ax)
        return ax

    def _heading(self) -> str:
        who = self._ranker + (f" with {self._estimator}" if self._estimator else "")
        protocol = ", reranked in each fold" if self.reranked else ""
        return f"RankingCurve of {who}{protocol}: AURC {self.aurc():.4f} ({self._scoring})"

    def _note(self) -> str:
        return OPTIMISTIC if self.optimistic else ""

    def __repr__(self) -> str:
        frame = self.to_frame().reset_index()
        table = frame.to_string(index=False, max_rows=20, float_format="{:.4f}".format)
        return "\n".join(filter(None, [self._heading(), table, self._note()]))

    def _repr_html_(self) -> str:
        return notebook_table(self._heading(), self.to_frame(), self._note())
