"""Printing a study's AURCs as the paper's Table 3."""

from typing import Any

import numpy as np
import pandas as pd

from skfrank._display.html import notebook_table
from skfrank._scores.ordering import tied

_KEY = "* best ranker for the model"
_WIDTH = 100


def marked(table: pd.DataFrame, sign: int = 1) -> tuple[pd.DataFrame, str]:
    """The cells times `sign` as text, with the average row and the marks; and the marks' key."""
    areas, index = table.to_numpy(float), list(table.index)
    if len(index) > 1:
        areas, index = np.vstack([areas, areas.mean(axis=0)]), [*index, "average"]
    estimators = table.columns.get_level_values(0)
    stars, key = np.zeros(areas.shape, int), _KEY
    for estimator in estimators.unique():
        own = areas[:, estimators == estimator]
        stars[:, estimators == estimator] = tied(own, own.max(axis=1, keepdims=True))
    if estimators.nunique() > 1:
        stars += tied(areas, areas.max(axis=1, keepdims=True))
        key += ", ** best in the row"
    cells = np.vectorize(lambda area, count: f"{area:z.4f}{'*' * count:2}")(sign * areas, stars)
    return pd.DataFrame(cells, index, table.columns), key


def as_text(table: pd.DataFrame, sign: int = 1) -> str:
    cells, key = marked(table, sign)
    estimators = cells.columns.unique(0)
    if len(cells) == 1:  # one data set reads better as models x rankers
        rows = [cells[estimator].iloc[0] for estimator in estimators]
        grid = pd.DataFrame(rows, list(estimators)).rename_axis(columns=cells.index[0])
        return f"{grid.to_string()}\n{key}"
    text = cells.rename_axis(columns=[None, None]).to_string()
    if len(text.partition("\n")[0]) > _WIDTH:
        text = "\n\n".join(cells[name].rename_axis(columns=name).to_string() for name in estimators)
    return f"{text}\n{key}"


_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "*": "{*}", "\n": " "}  # the first two would be read as part of the row's end
)


def as_latex(table: pd.DataFrame, sign: int, notes: list[str]) -> str:
    cells, key = marked(table, sign)
    estimators, width = cells.columns.unique(0), cells.shape[1]

    def row(*texts: str) -> str:
        return " & ".join(texts) + r" \\"

    def spanning(count: int, align: str, text: str) -> str:
        return rf"\multicolumn{{{count}}}{{{align}}}{{{text.translate(_LATEX)}}}"

    def number(cell: str) -> str:
        digits, stars = cell.rstrip("* ").replace("-", "$-$"), "*" * cell.count("*")
        return rf"\textbf{{{digits}}}{stars}" if stars else digits

    body = [row(name.translate(_LATEX), *map(number, line)) for name, line in cells.iterrows()]
    if len(body) > 1:
        body.insert(-1, r"\hline")  # above the average
    lines = [
        rf"\begin{{tabular}}{{{'l' * (width + 1)}}}",
        r"\hline",
        row("", *(spanning(width // len(estimators), "c", name) for name in estimators)),
        row("", *(ranker.translate(_LATEX) for _, ranker in cells.columns)),
        r"\hline",
        *body,
        r"\hline",
        *(row(spanning(width + 1, "l", note)) for note in [*notes, key]),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


class AURCTable(pd.DataFrame):
    """A frame that only prints differently. Whatever is made from it is a plain one."""

    def _is_intact(self) -> bool:
        return self.columns.nlevels == 2 and all(dtype.kind == "f" for dtype in self.dtypes)

    def __repr__(self) -> str:
        return as_text(self) if self._is_intact() else str(super().__repr__())

    def _repr_html_(self) -> Any:
        return notebook_table("AURC", *marked(self)) if self._is_intact() else super()._repr_html_()

    def __reduce__(self) -> Any:
        return pd.DataFrame, (pd.DataFrame(self),)
