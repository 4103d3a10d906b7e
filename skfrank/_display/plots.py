"""Draws plain arrays and frames. Matplotlib is imported only when something is drawn."""

import math
from collections.abc import Mapping, Sequence
from typing import Any
from weakref import WeakSet

import numpy as np
import pandas as pd

from skfrank._base import import_optional

LOG_AXIS_FROM = 150  # features; what matters then happens in the first few
PAGE = 11.7, 16.5  # inches: A3, which also scales to A4
OPTIMISTIC_NOTE = "optimistic: ranked on the rows that judge it"
_MARKERS = "osD^vPX*"
_BASELINE = "0.45"

# The artists that were drawn here: those for the legend, and among them the curves.
_in_key: WeakSet[Any] = WeakSet()
_curves: WeakSet[Any] = WeakSet()


def _pyplot() -> Any:
    return import_optional("matplotlib.pyplot", "plot", "Plotting")


def literal(text: Any) -> str:
    """Text that Matplotlib shows as typed, not as mathematics."""
    return str(text).replace("$", r"\$")


def short(number: float) -> str:
    """Three decimals for a share, and about four digits for an error in the target's units."""
    if 0.01 <= abs(number) < 10 or number == 0:
        return f"{number:.3f}"
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e7 else f"{number:.4g}"


def axes(ax: Any, size: tuple[float, float] = (6.4, 4.2)) -> Any:
    return _pyplot().subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def grid(ax: Any, n_rows: int, n_columns: int, size: tuple[float, float] = (4.6, 4.4)) -> Any:
    """The caller's axes or new ones: a single Axes for one panel, otherwise an array."""
    if ax is not None:
        if np.size(ax) not in (1, n_rows * n_columns):
            raise ValueError(
                f"This plot has {n_rows * n_columns} panels, but ax holds {np.size(ax)} axes. Pass "
                "as many axes, or pick one panel with dataset= and estimator=."
            )
        return ax
    if n_rows * n_columns == 1:
        return axes(None, (max(size[0], 6.4), size[1] + 0.4))
    figure_size = (size[0] * n_columns, size[1] * n_rows)
    return _pyplot().subplots(n_rows, n_columns, figsize=figure_size, layout="constrained")[1]


def page(n_rows: int, n_columns: int) -> Any:
    """Small panels that fill one page, with the rows side by side. Returns them as `grid` does."""
    abreast = max(1, round(math.sqrt(n_rows / n_columns * PAGE[0] / PAGE[1] * 1.2)))
    across, down = abreast * n_columns, math.ceil(n_rows / abreast)
    size = min(PAGE[0], 3.2 * across), min(PAGE[1], 2.4 * down + 0.8)
    panels = _pyplot().subplots(down, across, figsize=size, layout="constrained")[1].ravel()
    for spare in panels[n_rows * n_columns :]:
        spare.remove()
    return panels[: n_rows * n_columns].reshape(n_rows, n_columns).squeeze()


def share_captions(panels: Any, labels: Sequence[str]) -> None:
    """Give a `page` one legend and one of each caption. `labels` name each panel's curves."""
    first = panels.flat[0]
    artists = _key_artists(first)
    texts = [*map(literal, labels), *(artist.get_label() for artist in artists[len(labels) :])]
    style = {"loc": "outside upper center", "ncols": 4, "frameon": False}
    _add_legend(first.figure, artists, style, texts)
    is_optimistic = any(OPTIMISTIC_NOTE in panel.get_title() for panel in panels.flat)
    note = f" ({OPTIMISTIC_NOTE})" if is_optimistic else ""
    first.figure.supxlabel(first.get_xlabel() + note, fontsize="medium")
    first.figure.supylabel(first.get_ylabel(), fontsize="medium")
    for panel in panels.flat:
        panel.set(xlabel="", ylabel="")
        panel.set_title(panel.get_title().partition("\n")[0], fontsize="small")
        panel.tick_params(labelsize="x-small")


def _key_artists(ax: Any) -> list[Any]:
    artists = [item for item in ax.get_children() if item in _in_key]
    return sorted(artists, key=lambda item: item not in _curves)


def legend(ax: Any, below: bool = False) -> None:
    """A legend of every labelled artist; Matplotlib's own would drop `_names`.

    It goes `below` the axes only where the figure's layout will make room for it.
    """
    artists = _key_artists(ax)
    style: dict[str, Any] = {"fontsize": "small", "framealpha": 0.7}
    if below and ax.figure.get_constrained_layout():
        style |= {"loc": "upper center", "bbox_to_anchor": (0.5, -0.17), "ncols": 2}
        style |= {"frameon": False, "columnspacing": 1.0}
    _add_legend(ax, artists, style)


def figure_legend(figure: Any, **style: Any) -> None:
    _add_legend(figure, _key_artists(figure.axes[0]), style)


def _add_legend(owner: Any, artists: list[Any], style: Mapping[str, Any], labels: Any = ()) -> None:
    labels = labels or [artist.get_label() for artist in artists]
    key = owner.legend(artists, [" "] * len(artists), **style)
    for text, label in zip(key.get_texts(), labels, strict=True):
        text.set_text(label)


def _keyed(artist: Any, label: str) -> Any:
    artist.set_label(literal(label))
    _in_key.add(artist)
    return artist


def bars(
    ax: Any, names: Sequence[str], heights: np.ndarray, label: str, title: str, most: int
) -> Any:
    """Horizontal bars, the first on top; only the first `most` of a long list."""
    shown = min(len(names), most)
    ax = axes(ax, (6.4, 1.3 + 0.24 * shown))
    ax.barh(range(shown), np.where(np.isfinite(heights), heights, np.nan)[:shown])
    ax.set_yticks(range(shown), names[:shown], parse_math=False)
    ax.set_ylim(shown - 0.4, -0.6)
    ax.set_xlabel(literal(label))
    cut = f"first {shown} of {len(names):,} features" if shown < len(names) else ""
    ax.set_title(literal("; ".join(part for part in (title, cut) if part)), fontsize="medium")
    return ax


def line(ax: Any, x: np.ndarray, y: np.ndarray, label: str) -> Any:
    """A labelled line with a marker of its own, since curves often run on top of each other."""
    drawn = sum(item in _curves for item in ax.lines)
    marker = _MARKERS[drawn % len(_MARKERS)] if len(x) <= 40 else None
    (artist,) = ax.plot(x, y, marker=marker, markersize=4, markerfacecolor="none", linewidth=1.4)
    _curves.add(artist)
    ax.grid(visible=True, alpha=0.25)
    return _keyed(artist, label)


def curve(
    ax: Any,
    k: np.ndarray,
    scores: np.ndarray,
    errors: np.ndarray,
    label: str,
    chosen: int,
    band_alpha: float,
) -> None:
    """Score against k, with a band of one standard error and the chosen k ringed."""
    colour = line(ax, k, scores, label).get_color()
    ax.fill_between(k, scores - errors, scores + errors, color=colour, alpha=band_alpha, lw=0)
    height = scores[k == chosen]
    ax.scatter([chosen], height, s=130, facecolors="none", edgecolors=colour, lw=1.6, zorder=3)
    ax.set_xlabel("number of features, k")
    if (len(k) < k[-1] / 3 or k[-1] >= LOG_AXIS_FROM) and k[-1] >= 10 * k[0]:
        ax.set_xscale("log")
        ax.xaxis.get_major_locator().set_params(subs=[1, 2, 5] if k[-1] <= 100 * k[0] else [1])
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter("")
    elif ax.get_xscale() != "log":  # an earlier curve may have made it so
        ax.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)


def by_price(
    ax: Any, prices: np.ndarray, scores: np.ndarray, sign: int, budget: Any, is_money: bool
) -> None:
    """A dot for each set, a line over the best that a price buys, and a ring around the first."""
    order = np.argsort(prices, kind="stable")
    best = np.fmax.accumulate(scores[order])
    _keyed(ax.scatter(prices, sign * scores, s=10, color="0.65", lw=0), "a set that was tried")
    (steps,) = ax.step(prices[order], sign * best, where="post", color="C0", linewidth=2)
    _keyed(steps, "the best for the price")
    ring = {"s": 150, "facecolors": "none", "edgecolors": "C3", "lw": 2, "zorder": 3}
    _keyed(ax.scatter(prices[:1], sign * scores[:1], **ring), "the kept set")
    if budget is not None and budget <= prices.max():
        _keyed(ax.axvline(budget, color="C3", linestyle="--", linewidth=1), "the budget")
    ax.grid(visible=True, alpha=0.25)
    ax.margins(y=0.1)
    ax.set_xlabel("price" if is_money else "number of groups")
    ax.xaxis.get_major_locator().set_params(integer=not is_money)


def label_ring(ax: Any, k: int, height: float) -> None:
    style = {"textcoords": "offset points", "ha": "center", "fontsize": "small"}
    backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1}
    ax.annotate(f"k = {k}", (k, height), (0, 10), bbox=backing, zorder=4, **style)
    ax.margins(y=0.1)


def _has(ax: Any, label: str) -> bool:
    return any(item.get_label() == label for item in ax.get_children())


def chosen_key(ax: Any, label: str) -> None:
    if not _has(ax, label):
        _keyed(ax.scatter([], [], s=70, facecolors="none", edgecolors="0.2"), label)


def random_band(ax: Any, x: np.ndarray, draws: np.ndarray) -> None:
    """The mean of random rankings, with one standard deviation to either side."""
    label = "random (mean ± SD)"
    if len(draws) and not _has(ax, label):
        mean, spread = draws.mean(axis=0), draws.std(axis=0, ddof=min(1, len(draws) - 1))
        ax.fill_between(x, mean - spread, mean + spread, color=_BASELINE, alpha=0.18, lw=0)
        _keyed(ax.plot(x, mean, color=_BASELINE, linestyle="--", linewidth=1.2)[0], label)


def all_columns_line(ax: Any, score: float) -> None:
    if not _has(ax, "all columns"):
        _keyed(ax.axhline(score, color="0.2", linestyle=":", linewidth=1.2), "all columns")


def caption(ax: Any, title: str, y_label: str, optimistic: bool) -> None:
    """Title the axes. Once they hold an optimistic curve they say so for good."""
    optimistic = optimistic or OPTIMISTIC_NOTE in ax.get_title()
    lines = [literal(title), f"({OPTIMISTIC_NOTE})" if optimistic else ""]
    ax.set_title("\n".join(filter(None, lines)), fontsize="medium")
    ax.set_ylabel(literal(y_label))


def critical_difference(
    ax: Any,
    mean_ranks: Mapping[str, float],
    differs: pd.DataFrame,
    title: str,
    optimistic: bool,
    control: str | None,
) -> None:
    """Mean ranks on a line, with bars over the runs in which no pair differs."""
    names = sorted(mean_ranks, key=mean_ranks.__getitem__)
    count, half = len(names), (len(names) + 1) // 2
    runs: list[tuple[int, int]] = []
    for first in range(count):
        last = first
        while last + 1 < count and not differs.loc[names[first : last + 1], names[last + 1]].any():
            last += 1
        if last > first and (not runs or last > runs[-1][1]):
            runs.append((first, last))
    if control is not None:  # the other pairs were not tested
        first = last = names.index(control)
        while first > 0 and not differs.loc[control, names[first - 1]]:
            first -= 1
        while last + 1 < count and not differs.loc[control, names[last + 1]]:
            last += 1
        runs = [(first, last)] if last > first else []
    for depth, (first, last) in enumerate(runs):
        ends = [mean_ranks[names[first]], mean_ranks[names[last]]]
        ax.plot(ends, [-0.45 * (depth + 1)] * 2, color="black", lw=4, zorder=3, marker="s", ms=4)
    top, margin = 0.45 * len(runs) + 0.8, 0.55 * (count - 1)
    for place, name in enumerate(names):
        on_left = place < half
        height = -top - (place if on_left else count - 1 - place)
        edge, rank = (1 - margin if on_left else count + margin), mean_ranks[name]
        ax.plot([rank, rank, edge], [0, height, height], linewidth=1.2)
        text = f"{literal(name)} ({rank:.2f})"
        ax.text(edge, height + 0.08, text, va="bottom", ha="left" if on_left else "right")
    ax.set(xlim=(1 - margin, count + margin), ylim=(-top - half + 0.6, 0), yticks=[])
    ax.set_xticks(range(1, count + 1))
    ax.xaxis.tick_top()
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    ax.spines["top"].set_bounds(1, count)
    apart = "significantly" if control is None else f"from {literal(control)}"
    ax.set_xlabel(f"mean rank (1 is best); a bar joins rankers that do not differ {apart}")
    caption(ax, title, "", optimistic)
