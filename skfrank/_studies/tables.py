"""Printing a study's AURCs as the paper's Table 3."""

from typing import Any

import numpy as np
import pandas as pd

from skfrank._display.html import notebook_table
from skfrank._scores.ordering import tied

_KEY = "* best ranker for the classifier"
_WIDTH = 100


class AURCTable(pd.DataFrame):
    """A frame that only prints differently. Whatever is made from it is a plain one."""

    def _marked(self) -> tuple[pd.DataFrame, str]:
        """The cells as text, with the average row and the marks; and the key to the marks."""
        areas, index = self.to_numpy(float), list(self.index)
        if len(index) > 1:
            areas, index = np.vstack([areas, areas.mean(axis=0)]), [*index, "average"]
        estimators = self.columns.get_level_values(0)
        stars = np.zeros(areas.shape, int)
        for estimator in estimators.unique():
            own = areas[:, estimators == estimator]
            stars[:, estimators == estimator] = tied(own, own.max(axis=1, keepdims=True))
        several = estimators.nunique() > 1
        stars += several * tied(areas, areas.max(axis=1, keepdims=True))
        cells = np.vectorize(lambda area, count: f"{area:.4f}{'*' * count:2}")(areas, stars)
        return pd.DataFrame(cells, index, self.columns), _KEY + ", ** best in the row" * several

    def _is_intact(self) -> bool:
        return self.columns.nlevels == 2 and all(dtype.kind == "f" for dtype in self.dtypes)

    def __repr__(self) -> str:
        if not self._is_intact():
            return str(super().__repr__())
        marked, key = self._marked()
        if len(marked) == 1:  # one data set reads better as classifiers x rankers
            estimators = marked.columns.unique(0)
            rows = [marked[estimator].iloc[0] for estimator in estimators]
            grid = pd.DataFrame(rows, list(estimators)).rename_axis(columns=marked.index[0])
            return f"{grid.to_string()}\n{key}"
        text = marked.rename_axis(columns=[None, None]).to_string()
        if len(text.partition("\n")[0]) > _WIDTH:
            blocks = (marked[name].rename_axis(columns=name) for name in marked.columns.unique(0))
            text = "\n\n".join(block.to_string() for block in blocks)
        return f"{text}\n{key}"

    def _repr_html_(self) -> Any:
        return (
            notebook_table("AURC", *self._marked()) if self._is_intact() else super()._repr_html_()
        )

    def __reduce__(self) -> Any:
        return pd.DataFrame, (pd.DataFrame(self),)
