"""The rankers that have names. The command line, the common tests and the docs read this.

It imports nothing heavy, so that `skfrank --help` can.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class Method:
    """A named ranker. Its `module` has `score_<name>(data, *, n_jobs, **options) -> Scores`.

    `running.score_dataset` hands it the data as these two fields declare:

    numeric_target
        "direct" if the score reads numbers; "binned" if it is given them as classes.
    weights
        "rows" if whole-number weights equal repeated rows; "references" if they weigh reference
        rows and class priors, but not neighbours; "errors" if they weigh squared errors, and a row
        is left out whole; "ignored" if they cannot matter; None if they are an error.

    Two more say how its defaults can mislead, for the warnings on suspect columns:

    favours_many_values
        Noise with many small categories can outrank a real signal.
    hides_gaps
        It spreads or penalises gaps, so a column whose gaps alone decide the target can score low.

    The module may also have `permuted_<name>`, a quicker way to `_scores/permuted.py`'s answer.
    With `downdates`, the module of that name in `held_out` scores every leave-one-out fold at once.
    """

    name: str
    module: str  # in this package
    detects: str
    cost: str  # for n rows and m columns
    citation: str
    takes_sparse: bool = False
    single_column: bool = False  # a column's score does not depend on the other columns
    greedy: bool = False  # picks one column after another, so that its scores are only an order
    numeric_target: str = "binned"
    weights: str | None = None
    favours_many_values: bool = False
    hides_gaps: bool = False
    downdates: bool = False

    def _find(self, name: str) -> Any:
        return getattr(import_module(f"skfrank._scores.{self.module}"), name, None)

    @property
    def function(self) -> Callable[..., Any] | None:
        """The public form, `f(X, y)`, if there is one."""
        return self._find(self.name)

    @property
    def score(self) -> Callable[..., Any]:
        return self._find(f"score_{self.name}")

    @property
    def permuted(self) -> Callable[..., Any] | None:
        return self._find(f"permuted_{self.name}")

    @property
    def held_out(self) -> Callable[..., Any] | None:
        if not self.downdates:
            return None
        module = import_module(f"skfrank._scores.held_out.{self.module}")
        return getattr(module, f"held_out_{self.name}")

    @cached_property
    def options(self) -> list[str]:
        return list(inspect.signature(self.score).parameters)[1:]


def _counting(name: str, detects: str, citation: str) -> Method:
    return Method(
        name,
        "contingency",
        detects,
        "m n log n",
        citation,
        takes_sparse=True,
        single_column=True,
        weights="rows",
        favours_many_values=True,
        hides_gaps=True,
        downdates=True,
    )


def _picking(name: str, detects: str, citation: str) -> Method:
    return Method(
        name,
        "redundancy",
        detects,
        "m² n",
        citation,
        greedy=True,
        weights="rows",
        favours_many_values=True,
    )


_METHODS = [
    _counting("chi_squared", "one column", "Liu and Setiono 1995"),
    _counting("info_gain", "one column", "Quinlan 1986"),
    _counting("gain_ratio", "one column, curbing many values", "Quinlan 1986"),
    _counting("symmetrical_uncertainty", "one column, curbing many values", "Press et al. 1988"),
    _counting("gini_gain", "one column", "Breiman et al. 1984"),
    Method(
        "f_test",
        "anova",
        "one column: means and straight lines",
        "m n",
        "Pillai 1955",
        takes_sparse=True,
        single_column=True,
        numeric_target="direct",
        weights="rows",
        downdates=True,
    ),
    Method(
        "soap",
        "soap",
        "one column, without binning",
        "m n log n",
        "Ruiz et al. 2002",
        takes_sparse=True,
        single_column=True,
        favours_many_values=True,
        downdates=True,
    ),
    Method(
        "relieff",
        "relief",
        "interactions",
        "m n²",
        "Kononenko 1994",
        numeric_target="direct",
        weights="references",
        favours_many_values=True,
        hides_gaps=True,
        downdates=True,
    ),
    Method(
        "multisurf",
        "relief",
        "interactions, with no neighbour count to set",
        "m n²",
        "Urbanowicz et al. 2018",
        weights="references",
        favours_many_values=True,
        hides_gaps=True,
    ),
    _picking("mrmr", "redundancy", "Peng et al. 2005"),
    _picking("jmi", "redundancy, and pairs", "Yang and Moody 1999"),
    _picking("cmim", "redundancy, and pairs", "Fleuret 2004"),
    Method(
        "forward",
        "forward",
        "what a column adds to a linear model",
        "m n k² for k picks",
        "Pahikkala et al. 2010",
        greedy=True,
        numeric_target="direct",
        weights="errors",
    ),
    Method(
        "random",
        "baseline",
        "nothing: a baseline",
        "m",
        "",
        takes_sparse=True,
        numeric_target="direct",
        weights="ignored",
    ),
]
RANKERS = {method.name: method for method in _METHODS}
