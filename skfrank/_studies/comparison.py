"""`Comparison`: what a study found."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from skfrank._base import VersionedPickle, check_choice, check_number
from skfrank._curves.result import (
    OPTIMISTIC,
    RING_KEYS,
    RankingCurve,
    area_name,
    aurc,
    choose_k,
    draw_frame,
    draw_line,
)
from skfrank._display import plots
from skfrank._display.html import notebook_table
from skfrank._display.scales import Scale
from skfrank._scores.ordering import tied
from skfrank._studies import storage
from skfrank._studies.significance import FriedmanResult, friedman, warn_if_powerless
from skfrank._studies.tables import AURCTable, as_latex, as_text, marked

MOST_LARGE_ROWS = 3  # of panels
WIN_PREFIXES = range(1, 6)
WIN_SHARES = (0.25, 0.5, 1.0)


class Comparison(VersionedPickle):
    """The curves of a study. Made by `compare_rankings` and `Comparison.from_json`.

    Attributes
    ----------
    curves : dict
        A `RankingCurve` for each (data set, estimator, ranker).
    datasets, estimators, rankers : list of str
        The names, in the order given.

    Examples
    --------
    >>> from skfrank import compare_rankings
    >>> from skfrank.datasets import load_glass2
    >>> study = compare_rankings({"glass2": load_glass2()}, estimators=["nn"])
    >>> study.wins().loc["nn", "AURC 100%"].idxmax()
    'info_gain'
    """

    def __init__(self, curves: Mapping[tuple[str, str, str], RankingCurve]) -> None:
        self.curves = dict(curves)
        self.datasets, self.estimators, self.rankers = (
            list(dict.fromkeys(names)) for names in zip(*self.curves, strict=True)
        )

    def _by_ranker(self, dataset: str, estimator: str) -> list[RankingCurve]:
        return [self.curves[dataset, estimator, ranker] for ranker in self.rankers]

    def _index(self, inner: list[str], name: str = "ranker") -> pd.MultiIndex:
        # Levels in the order given keep the index sorted, so that pandas slices it silently.
        codes = np.indices((len(self.estimators), len(inner))).reshape(2, -1)
        return pd.MultiIndex([self.estimators, inner], codes, names=["estimator", name])

    def _is_optimistic(self) -> bool:
        return any(curve.optimistic for curve in self.curves.values())

    def table(self, delta: float = 1.0, *, max_k: int | None = None) -> pd.DataFrame:
        """AURC over the first share `delta`: a row a data set, a column an (estimator, ranker).

        `max_k` ends the area at that k. It prints like the paper's Table 3, with an average row
        and the best of each row marked.
        """
        areas = [
            [
                self.curves[dataset, *column].aurc(delta, max_k=max_k)
                for column in product(self.estimators, self.rankers)
            ]
            for dataset in self.datasets
        ]
        return AURCTable(areas, pd.Index(self.datasets, name="dataset"), self._index(self.rankers))

    def baselines(self, delta: float = 1.0, *, max_k: int | None = None) -> pd.DataFrame:
        """The mean and deviation of random rankings' AURC, and the score with all columns."""
        rows = []
        for dataset, estimator in product(self.datasets, self.estimators):
            curve = self._longest(dataset, estimator)
            if not len(curve.random_scores):
                raise ValueError("This study has no baselines. Run it with baselines=True.")
            area = partial(aurc, delta=delta, max_k=max_k or curve.max_k)
            areas = pd.Series([area(row, curve.k) for row in curve.random_scores])
            rows.append([areas.mean(), areas.std(), curve.all_columns_score])
        return pd.DataFrame(
            np.array(rows, float).reshape(len(self.datasets), -1),
            pd.Index(self.datasets, name="dataset"),
            self._index(["random", "random_sd", "all_columns"], "baseline"),
        )

    def _longest(self, dataset: str, estimator: str) -> RankingCurve:
        return max(self._by_ranker(dataset, estimator), key=lambda curve: curve.k[-1])

    def wins(self) -> pd.DataFrame:
        """On how many data sets each (estimator, ranker) comes first among the rankers.

        The columns are the score at each k from 1 to 5 that was run, and AURC over the first 25%,
        50% and 100%. Tied rankers share the win. A data set has no winner at a k that was not run.
        """
        names = [f"k={k}" for k in WIN_PREFIXES] + [f"AURC {share:.0%}" for share in WIN_SHARES]
        counts = np.zeros((len(self.estimators), len(self.rankers), len(names)))
        for dataset, (place, estimator) in product(self.datasets, enumerate(self.estimators)):
            curves = self._by_ranker(dataset, estimator)
            merits = np.array([list(_merits(curve)) for curve in curves])
            first = tied(merits, merits.max(axis=0)) & (merits > -np.inf)
            counts[place] += first / np.maximum(first.sum(axis=0), 1)
        wins = pd.DataFrame(counts.reshape(-1, len(names)), self._index(self.rankers), names)
        return wins.loc[:, wins.any()]  # without the k that were never run

    def friedman(
        self, delta: float = 1.0, *, max_k: int | None = None, control: str | None = None
    ) -> dict[str, FriedmanResult]:
        """For each estimator, whether the rankers' AURCs differ over the data sets.

        It needs two rankers and five data sets. With `control`, a ranker's name, each of the others
        is tested against that one alone, which leaves the tests more power.
        """
        table = self.table(delta, max_k=max_k)
        if control is not None:
            check_choice("control", control, self.rankers)
        return {estimator: friedman(table[estimator], control) for estimator in self.estimators}

    def _pick(self, parameter: str, name: str | None) -> list[str]:
        names: list[str] = getattr(self, f"{parameter}s")
        return names if name is None else [check_choice(parameter, name, names)]

    def _panels(
        self, ax: Any, rows: list[str], columns: list[str], draw: Callable[..., None]
    ) -> Any:
        """Call `draw(axes, row, column, title, prefix of labels)`; a single axes takes all."""
        ax = plots.grid(ax, len(rows), len(columns))
        panels = list(product(rows, columns))
        for place, (row, column) in enumerate(panels):
            title = f"{row}: {column}"
            if np.size(ax) < len(panels):
                prefix = f"{title}, " if len(rows) > 1 else f"{column}, "
                draw(np.ravel(ax)[0], row, column, "", prefix)
            else:
                draw(np.ravel(ax)[place], row, column, title, "")
        return ax

    def plot(
        self, ax: Any = None, *, dataset: str | None = None, estimator: str | None = None
    ) -> Any:
        """Overlay the rankers' curves, as in the paper's Figure 1.

        There is a panel for each data set and estimator, unless `dataset` or `estimator` picks
        one. More than three data sets share one page and one legend. Returns the Matplotlib
        axes, or an array of them for several panels.
        """
        datasets, estimators = self._pick("dataset", dataset), self._pick("estimator", estimator)
        is_page = ax is None and len(datasets) > MOST_LARGE_ROWS

        def draw(panel: Any, dataset: str, estimator: str, title: str, prefix: str) -> None:
            curves = self._by_ranker(dataset, estimator)
            for ranker, curve in zip(self.rankers, curves, strict=True):
                draw_line(curve, panel, prefix + ranker, choose_k(curve, "best"), band_alpha=0.07)
            optimistic = any(curve.optimistic for curve in curves)
            longest = self._longest(dataset, estimator)
            draw_frame(longest, panel, title, RING_KEYS["best"], optimistic)
            if not is_page:
                plots.legend(panel, below=True)

        ax = plots.page(len(datasets), len(estimators)) if is_page else ax
        ax = self._panels(ax, datasets, estimators, draw)
        if is_page:
            plots.share_captions(ax, self.rankers)
        return ax

    def plot_performance(
        self,
        ax: Any = None,
        *,
        dataset: str | None = None,
        estimator: str | None = None,
        step: float = 0.05,
    ) -> Any:
        """Draw AURC against delta (the paper's Definition 6), a panel for each estimator.

        It is the mean over the data sets, unless `dataset` picks one. Returns the axes.
        """
        datasets, scale = self._pick("dataset", dataset), scale_of(self)

        def draw(panel: Any, _: str, estimator: str, title: str, prefix: str) -> None:
            for ranker in self.rankers:
                curves = [self.curves[name, estimator, ranker] for name in datasets]
                mean = pd.DataFrame([curve.performance(step) for curve in curves]).mean()
                plots.line(
                    panel, np.asarray(mean.index), scale.sign * np.asarray(mean), prefix + ranker
                )
            panel.set_xlabel("δ, the share of the ranking")
            plots.caption(panel, title, scale.labelled("AURC ({})"), self._is_optimistic())
            plots.legend(panel)

        row = datasets[0] if len(datasets) == 1 else f"mean of {len(datasets)} data sets"
        return self._panels(ax, [row], self._pick("estimator", estimator), draw)

    def plot_critical_difference(
        self,
        ax: Any = None,
        *,
        estimator: str | None = None,
        delta: float = 1.0,
        alpha: float = 0.05,
        max_k: int | None = None,
        control: str | None = None,
    ) -> Any:
        """Draw the rankers' mean ranks, a panel for each estimator, and return the axes.

        A bar joins rankers that `friedman` cannot tell apart at the level `alpha`. With
        `control`, there is one bar, for those that cannot be told from that ranker.
        """
        if not 0 < check_number("alpha", alpha) < 1:
            raise ValueError(f"alpha must lie between 0 and 1; got {alpha!r}.")
        estimators = self._pick("estimator", estimator)
        results = self.friedman(delta, max_k=max_k, control=control)
        warn_if_powerless(len(self.datasets), len(self.rankers), alpha, control)
        if ax is not None and np.size(ax) != len(estimators):
            raise ValueError(f"ax must hold {len(estimators)} axes, or pick one with estimator=.")
        ax = plots.grid(ax, len(estimators), 1, (6.8, 1.8 + 0.16 * len(self.rankers)))
        for panel, name in zip(np.ravel(ax), estimators, strict=True):
            result = results[name]
            differs = (result.pairwise < alpha) & (result.p_value < alpha)
            title = f"{name}: Friedman p = {result.p_value:.2g} on {result.n_datasets} data sets"
            ranks = result.mean_ranks.to_dict()
            plots.critical_difference(panel, ranks, differs, title, self._is_optimistic(), control)
        return ax

    def to_frame(self) -> pd.DataFrame:
        """A row for each point: `dataset`, `estimator`, `ranker`, `k`, `score`, `std_error`."""
        parts = {
            name: pd.DataFrame({"k": curve.k, "score": curve.scores, "std_error": curve.std_errors})
            for name, curve in self.curves.items()
        }
        frame = pd.concat(parts, names=["dataset", "estimator", "ranker", None])
        return frame.reset_index([0, 1, 2]).reset_index(drop=True)

    def to_latex(self, delta: float = 1.0, *, max_k: int | None = None) -> str:
        """`table` as a LaTeX tabular, with the average row and the marks. It needs no package."""
        area = area_name(min(curve.k[0] for curve in self.curves.values()), max_k)
        notes = [self._heading(area + ("" if delta == 1 else f", first {delta:.0%}"))]
        if self._is_optimistic():
            notes.append("Optimistic: ranked on the rows that judge it")
        return as_latex(self.table(delta, max_k=max_k), scale_of(self).sign, notes)

    def to_json(self, path: str | os.PathLike[str]) -> None:
        """Write the study to a file, atomically. Every later version of skfrank reads it."""
        storage.write(self.curves, path)

    @classmethod
    def from_json(cls, path: str | os.PathLike[str]) -> "Comparison":
        """Read a study that `to_json` wrote."""
        return cls(storage.read(path))

    def _heading(self, area: str = "AURC") -> str:
        first = next(iter(self.curves.values()))
        protocol = ", reranked in each fold" if first.reranked else ""
        return f"{area} ({scale_of(self).label}{protocol})"

    def _notes(self) -> list[str]:
        return [*describe_folds(self), *([OPTIMISTIC] if self._is_optimistic() else [])]

    def __repr__(self) -> str:
        parts = [self._heading(), as_text(self.table(), scale_of(self).sign)]
        if len(next(iter(self.curves.values())).random_scores):
            floors = shown_baselines(self).to_string(float_format="{:.4f}".format)
            parts += ["", "Baselines", floors]
        return "\n".join(parts + self._notes())

    def _repr_html_(self) -> str:
        return notebook_table(
            self._heading(), *marked(self.table(), scale_of(self).sign), *self._notes()
        )


def describe_folds(study: Comparison) -> list[str]:
    """One line for all data sets, or if their folds differ, one for each."""
    by_dataset = {dataset: curve.folds for (dataset, _, _), curve in study.curves.items()}
    kinds = set(by_dataset.values())
    if len(kinds) == 1:
        return [f"Folds: {kind}." for kind in kinds if kind]
    return [f"Folds of {dataset}: {kind}." for dataset, kind in by_dataset.items()]


def scale_of(study: Comparison) -> Scale:
    return Scale.of(next(iter(study.curves.values())).scoring)


def shown_baselines(study: Comparison) -> pd.DataFrame:
    """`study.baselines()`, with a loss as a loss."""
    floors = study.baselines()
    is_deviation = floors.columns.get_level_values(1) == "random_sd"
    return floors * np.where(is_deviation, 1, scale_of(study).sign)


def _merits(curve: RankingCurve) -> Iterator[float]:
    at = dict(zip(curve.k.tolist(), curve.scores, strict=True))
    yield from (at.get(k, -np.inf) for k in WIN_PREFIXES)
    yield from map(curve.aurc, WIN_SHARES)
