"""The rankers that have names. The command line, the common tests and the docs read this."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from skfrank._scores import contingency, redundancy, relief, soap
from skfrank._table import Table, Target


@dataclass(frozen=True)
class Method:
    """A named ranker. Costs are for n rows and m columns."""

    function: Callable[..., np.ndarray] | None  # the public form
    score: Callable[..., np.ndarray]  # (table, target, *, n_jobs, **options)
    detects: str
    cost: str
    citation: str
    takes_sparse: bool = False
    order_only: bool = False

    @cached_property
    def options(self) -> list[str]:
        return list(inspect.signature(self.score).parameters)[2:]


def _score_random(
    table: Table, target: Target, *, n_jobs: int | None = None, random_state: Any = 0
) -> np.ndarray:
    return np.asarray(check_random_state(random_state).random_sample(table.n_columns))


def _counting(name: str, detects: str, citation: str) -> Method:
    score = partial(contingency.score_contingency, name)
    return Method(
        getattr(contingency, name), score, detects, "m n log n", citation, takes_sparse=True
    )


def _picking(name: str, detects: str, citation: str) -> Method:
    score = partial(redundancy.score_redundancy, name)
    return Method(getattr(redundancy, name), score, detects, "m² n", citation, order_only=True)


RANKERS = {
    "chi_squared": _counting("chi_squared", "one column", "Liu and Setiono 1995"),
    "info_gain": _counting("info_gain", "one column", "Quinlan 1986"),
    "gain_ratio": _counting("gain_ratio", "one column, curbing many values", "Quinlan 1986"),
    "symmetrical_uncertainty": _counting(
        "symmetrical_uncertainty", "one column, curbing many values", "Press et al. 1988"
    ),
    "gini_gain": _counting("gini_gain", "one column", "Breiman et al. 1984"),
    "soap": Method(
        soap.soap,
        soap.score_soap,
        "one column, without binning",
        "m n log n",
        "Ruiz et al. 2005",
        takes_sparse=True,
    ),
    "relieff": Method(
        relief.relieff, relief.score_relieff, "interactions", "m n²", "Kononenko 1994"
    ),
    "multisurf": Method(
        relief.multisurf,
        relief.score_multisurf,
        "interactions, with no neighbour count to set",
        "m n²",
        "Urbanowicz et al. 2018",
    ),
    "mrmr": _picking("mrmr", "redundancy", "Peng et al. 2005"),
    "jmi": _picking("jmi", "redundancy, and pairs", "Yang and Moody 1999"),
    "cmim": _picking("cmim", "redundancy, and pairs", "Fleuret 2004"),
    "random": Method(None, _score_random, "nothing: a baseline", "m", "", takes_sparse=True),
}
