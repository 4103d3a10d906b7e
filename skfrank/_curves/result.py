"""`RankingCurve`, and the area under it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, get_args

import numpy as np
import pandas as pd

from skfrank._base import (
    SelectionBiasWarning,
    VersionedPickle,
    check_choice,
    check_count,
    check_share,
    public,
    warn,
)
from skfrank._base.types import ColumnLike, Rule
from skfrank._display import plots
from skfrank._display.html import notebook_table
from skfrank._display.scales import Scale
from skfrank._ranking import Ranking
from skfrank._scores.ordering import passes

RULES = get_args(Rule)
RING_KEYS = {"best": "best k", "one_se": "k by the one-SE rule"}
OPTIMISTIC = (
    "These scores are optimistic: the ranking has seen the rows that judge it. "
    "Without rerank=False, they are honest."
)


@public
def aurc(
    scores: ColumnLike, k: ColumnLike | None = None, *, delta: float = 1.0, max_k: int | None = None
) -> float:
    """The area under a ranking's curve (Ruiz et al. 2005, Definitions 5 and 6).

    Parameters
    ----------
    scores : array-like of shape (n_points,)
        The score on the first k columns of a ranking.
    k : array-like of shape (n_points,), optional
        The rising values of k; by default 1, 2, ...
    delta : float, default=1.0
        The share of the way from the first k to the last that counts.
    max_k : int, optional
        Stands for the last k, if the curve goes further. On a wide table, most of the whole area
        lies where nobody would cut.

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
    last = places[-1] if max_k is None else min(places[-1], check_count("max_k", max_k))
    end = places[0] + delta * (last - places[0])
    if end <= places[0]:
        return float(heights[0])
    x = np.append(places[places < end], end)
    y = np.interp(x, places, heights)
    return float(np.diff(x) @ (y[1:] + y[:-1]) / (2 * (end - places[0])))


class DeferredRanking:
    """A greedy ranking that was followed only to a curve's last k. The rest waits to be read."""

    def __init__(self, start: Ranking, finish: Callable[[], Ranking]) -> None:
        self.start, self._finish = start, finish

    @cached_property
    def whole(self) -> Ranking:
        return self._finish()


class RankingCurve(VersionedPickle):
    """A model's cross-validated score on the first k columns of a ranking.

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
        The score with every column, if the curve reaches that far or `baselines` was set. It is
        left out for a large sparse table, unless the model takes that as it is.
    kept_k : int or None
        On the curve that `SelectFewest` chose by, the number of columns that it keeps.
    folds : str
        Which folds were used, and why.
    scoring, ranker, estimator : str
        The names of the metric, the ranker and the model. As in scikit-learn, `scores` are higher
        for better, so those of a loss are negative; they print and plot as the loss itself.

    Examples
    --------
    >>> from skfrank import AURCScorer
    >>> from skfrank.datasets import load_glass2
    >>> curve = AURCScorer().curve("relieff", *load_glass2())
    >>> curve.best_k(), round(curve.aurc(), 2)
    (5, 0.8)
    """

    def __init__(
        self,
        k: ColumnLike,
        scores: ColumnLike,
        std_errors: ColumnLike,
        *,
        ranking: Ranking | DeferredRanking | None = None,
        reranked: bool = False,
        optimistic: bool = False,
        random_scores: ColumnLike = (),
        all_columns_score: float | None = None,
        delta: float = 1.0,
        scoring: str = "score",
        ranker: str = "ranking",
        estimator: str = "",
        rule: Rule = "best",
        max_k: int | None = None,
        folds: str = "",
    ) -> None:
        self.k = np.array(k, dtype=np.int64)
        self.scores = np.array(scores, dtype=np.float64)
        self.std_errors = np.array(std_errors, dtype=np.float64)
        self.ranking, self.reranked, self.optimistic = ranking, reranked, optimistic
        self.random_scores = np.array(random_scores, dtype=np.float64).reshape(-1, len(self.k))
        self.all_columns_score = all_columns_score
        self.scoring, self.ranker, self.estimator = scoring, ranker, estimator
        self.folds = folds
        # What `aurc` and `plot` take unless they are told.
        self.delta, self.max_k, self.rule = delta, max_k, rule
        self.kept_k: int | None = None

    @property
    def ranking(self) -> Ranking | None:
        return self._ranking.whole if isinstance(self._ranking, DeferredRanking) else self._ranking

    @ranking.setter
    def ranking(self, ranking: Ranking | DeferredRanking | None) -> None:
        self._ranking = ranking

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_ranking": self.ranking}

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        state = {"kept_k": None, "folds": ""} | state
        if version > 1:
            return state
        renamed = {name.removeprefix("_"): value for name, value in state.items()}
        ranking = renamed.pop("ranking")
        return {"max_k": None, "_ranking": ranking} | renamed

    def aurc(self, delta: float | None = None, *, max_k: int | None = None) -> float:
        """The area under the first share `delta` of the curve up to `max_k`.

        Each is the scorer's unless it is given.
        """
        delta = self.delta if delta is None else delta
        max_k = self.max_k if max_k is None else max_k
        return aurc(self.scores, self.k, delta=delta, max_k=max_k)

    def performance(self, step: float = 0.05) -> pd.Series:
        """AURC by delta, from `step` to 1: the paper's feature-ranking performance."""
        count = int(np.ceil(round(1 / check_share("step", step), 9)))
        deltas = np.minimum(np.round(step * np.arange(1, count + 1), 12), 1.0)
        areas = [self.aurc(delta) for delta in deltas]
        return pd.Series(areas, index=pd.Index(deltas, name="delta"), name="aurc")

    def best_k(self, rule: Rule = "best") -> int:
        """The smallest k with the best score or, by "one_se", within a standard error of it."""
        k = choose_k(self, rule)
        if self.optimistic:
            warn(
                "This curve's ranking has seen the rows that judge it, so its best k and that "
                "score are optimistic. To choose k, leave out rerank=False.",
                SelectionBiasWarning,
            )
        return k

    def to_frame(self) -> pd.DataFrame:
        """`score` and `std_error` by k, and the k-th `feature` unless the curve is reranked."""
        columns: dict[str, Any] = {"score": self.scores, "std_error": self.std_errors}
        ranking = self._ranking
        if isinstance(ranking, DeferredRanking):
            ranking = ranking.start
        if ranking is not None:
            columns["feature"] = np.array(ranking.names, dtype=object)[self.k - 1]
        return pd.DataFrame(columns, index=pd.Index(self.k, name="k"))

    def plot(self, ax: Any = None, *, label: str | None = None, rule: Rule | None = None) -> Any:
        """Draw the curve with its error band, its baselines and the k that `rule` picks.

        Returns the Matplotlib axes. Pass them to another curve's `plot` to overlay it.
        """
        if rule is None and self.kept_k is not None:
            chosen, key = self.kept_k, "k kept"
        else:
            chosen, key = choose_k(self, rule or self.rule), RING_KEYS[rule or self.rule]
        ax = plots.axes(ax)
        draw_line(self, ax, label or self.ranker, chosen, band_alpha=0.15)
        plots.label_ring(ax, chosen, Scale.of(self.scoring).sign * self.scores[self.k == chosen][0])
        draw_frame(self, ax, self.estimator, key, self.optimistic)
        plots.legend(ax)
        return ax

    def _heading(self) -> str:
        who = self.ranker + (f" with {self.estimator}" if self.estimator else "")
        protocol = ", reranked in each fold" if self.reranked else ""
        scale = Scale.of(self.scoring)
        area = f"{area_name(self.k[0], self.max_k)} {scale.sign * self.aurc():.4f}"
        return f"RankingCurve of {who}{protocol}: {area} ({scale.label})"

    def _note(self) -> str:
        notes = [f"Folds: {self.folds}." if self.folds else "", OPTIMISTIC * self.optimistic]
        return " ".join(filter(None, notes))

    def _shown(self) -> pd.DataFrame:
        frame = self.to_frame()
        if Scale.of(self.scoring).is_loss:
            return frame.assign(score=-frame["score"]).rename(columns={"score": "loss"})
        return frame

    def __repr__(self) -> str:
        frame = self._shown().reset_index()
        table = frame.to_string(index=False, max_rows=20, float_format="{:.4f}".format)
        return "\n".join(filter(None, [self._heading(), table, self._note()]))

    def _repr_html_(self) -> str:
        return notebook_table(self._heading(), self._shown(), self._note())


def choose_k(curve: RankingCurve, rule: str) -> int:
    """`best_k` without its warning."""
    check_choice("rule", rule, RULES)
    best = int(passes(curve.scores, curve.scores.max(), inclusive=True).argmax())
    allowance = np.nan_to_num(curve.std_errors[best]) if rule == "one_se" else 0.0
    return int(curve.k[passes(curve.scores, curve.scores[best] - allowance, True).argmax()])


def area_name(first_k: int, max_k: int | None) -> str:
    return "AURC" if max_k is None else f"AURC[{first_k}..{max_k}]"


def draw_line(curve: RankingCurve, ax: Any, label: str, chosen: int, band_alpha: float) -> None:
    sign = Scale.of(curve.scoring).sign
    area = area_name(curve.k[0], curve.max_k)
    label = f"{label} ({area} {plots.short(sign * curve.aurc())}, k = {chosen})"
    plots.curve(ax, curve.k, sign * curve.scores, curve.std_errors, label, chosen, band_alpha)


def draw_frame(curve: RankingCurve, ax: Any, title: str, key: str, optimistic: bool) -> None:
    """What the curves on one pair of axes share: baselines, key and captions."""
    scale = Scale.of(curve.scoring)
    plots.random_band(ax, curve.k, scale.sign * curve.random_scores)
    if curve.all_columns_score is not None:
        plots.all_columns_line(ax, scale.sign * curve.all_columns_score)
    plots.chosen_key(ax, key)
    plots.caption(ax, title, scale.labelled("{} ± 1 SE"), optimistic)
