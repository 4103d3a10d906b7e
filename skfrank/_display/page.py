"""The report's page: one file with no script and no link, in which users' text stays text."""

from base64 import b64encode
from html import escape
from importlib import resources
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np

from skfrank._base import import_optional
from skfrank._display import plots
from skfrank._display.scales import Scale

OPEN_ROWS = 50  # of the table of dropped columns; the rest are folded away
FOLDED_ROWS = 500  # in each folded part
WIDE, NARROW = (8.4, 3.3), (3.9, 3.4)  # inches, for a desktop and for a phone


class Prices(NamedTuple):
    tried: np.ndarray  # (sets, 2): the price and the score. The kept set is the first.
    budget: float | None
    are_given: bool  # or else the price is the number of groups


class Curves(NamedTuple):
    by_ranker: dict[str, dict[str, Any]]  # k, scores and std_errors
    chosen: str
    k: int
    all_columns: float | None
    scale: Scale
    prices: Prices | None  # if so, they are drawn in place of the curves


def check_installed() -> None:
    for module in ("matplotlib", "jinja2"):
        import_optional(module, "plot", "The report's page")


def render(curves: Curves, dropped: list[dict[str, Any]], **facts: Any) -> str:
    """`dropped` has a record for each column that is out. The template names the `facts`."""
    check_installed()
    import jinja2

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    folder = resources.files(__package__).joinpath("templates")
    n_open = len(dropped) if len(dropped) < 1.5 * OPEN_ROWS else OPEN_ROWS  # a few need no click
    own = curves._replace(by_ranker={curves.chosen: curves.by_ranker[curves.chosen]})
    has_several = len(curves.by_ranker) > 1 and curves.prices is None
    firsts = range(n_open, len(dropped), FOLDED_ROWS)
    html = environment.from_string(folder.joinpath("report.html").read_text("utf-8")).render(
        style=folder.joinpath("report.css").read_text("utf-8"),
        curves=curves,
        own_pictures=[_picture(own, size) for size in (WIDE, NARROW)],
        all_pictures=[_picture(curves, size) for size in (WIDE, NARROW) if has_several],
        open_rows=dropped[:n_open],
        folded=[dropped[first : first + FOLDED_ROWS] for first in firsts],
        **facts,
    )
    return str(html)


def for_notebook(html: str) -> str:
    """In a frame, so that the page's style stays in and the notebook's mathematics stays out."""
    style = "width: 100%; height: 46em; border: 1px solid #ccc; background: white"
    return (
        f'<iframe title="Feature report" sandbox style="{style}" srcdoc="{escape(html)}"></iframe>'
    )


def _picture(curves: Curves, size: tuple[float, float]) -> str:
    """As a data URL. It is drawn without pyplot, which would show it in a notebook."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure, drawn = Figure(figsize=size, layout="constrained"), BytesIO()
    _draw(figure.subplots(), curves)
    beside = {"loc": "outside right center"}
    below = {"loc": "outside lower center", "ncols": 3, "columnspacing": 1.0, "fontsize": "small"}
    plots.figure_legend(figure, frameon=False, **(beside if size == WIDE else below))
    with rc_context({"svg.hashsalt": "skfrank"}):  # the same report gives the same file
        figure.savefig(drawn, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + b64encode(drawn.getvalue()).decode()


def _draw(ax: Any, curves: Curves) -> None:
    sign = curves.scale.sign
    if curves.prices is None:
        _draw_curves(ax, curves)
    else:
        prices, scores = curves.prices.tried.T
        plots.by_price(ax, prices, scores, sign, curves.prices.budget, curves.prices.are_given)
    if curves.all_columns is not None:
        plots.all_columns_line(ax, sign * curves.all_columns)
    ax.set_ylabel(plots.literal(curves.scale.labelled("score ({})")))
    ax.spines[["top", "right"]].set_visible(False)


def _draw_curves(ax: Any, curves: Curves) -> None:
    for name, curve in curves.by_ranker.items():
        k, scores = curve["k"], curves.scale.sign * curve["scores"]
        if name == curves.chosen:
            plots.curve(ax, k, scores, curve["std_errors"], name, curves.k, band_alpha=0.15)
            ax.lines[-1].set(linewidth=2.6, zorder=3)
            plots.label_ring(ax, curves.k, scores[k == curves.k][0])
        else:
            plots.line(ax, k, scores, name).set(linewidth=1.0, alpha=0.75, markersize=3)
    ax.set_xlabel("number of columns")
