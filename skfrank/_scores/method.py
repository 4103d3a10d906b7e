"""`Method`: one score's functions, and what it declares about itself."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from skfrank._scores.result import Scores


@dataclass(frozen=True)
class Method:
    """An entry of the registry.

    Attributes
    ----------
    score
        `score(data, request, *, n_jobs, **options)`.
    permuted
        `permuted(data, rows)`, a quicker way to the answer of `permuted.reach_by_rescoring`.
    leave_one_out
        Scores every leave-one-out fold at once; see the package of that name.
    numeric_target
        "direct" if the score reads numbers; "binned" if it is given them as classes.
    weights
        "rows" if whole-number weights equal repeated rows; "references" if they weigh reference
        rows and class priors, but not neighbours; "errors" if they weigh each row's loss, and a row
        is left out whole; "ignored" if they cannot matter; None if they are an error.
    favours_many_values
        Noise with many small categories can outrank a real signal, so a ranking sets it back.
    hides_missing_values
        A column can score low though its missing values alone decide the target. Users are warned
        of that.
    """

    name: str
    score: Callable[..., Scores]
    detects: str
    cost: str  # for n rows and m columns
    citation: str
    permuted: Callable[..., np.ndarray | None] | None = None
    leave_one_out: Callable[..., np.ndarray | None] | None = None
    takes_sparse: bool = False
    single_column: bool = False  # a column's score does not depend on the other columns
    greedy: bool = False  # picks one column after another, so that its scores are only an order
    orders_all: bool = False  # its scores are only an order too, and it cannot stop early
    numeric_target: Literal["direct", "binned"] = "binned"
    weights: Literal["rows", "references", "errors", "ignored"] | None = None
    favours_many_values: bool = False
    hides_missing_values: bool = False

    @cached_property
    def options(self) -> list[str]:
        parameters = inspect.signature(self.score).parameters.values()
        return [each.name for each in parameters if each.kind is each.KEYWORD_ONLY]
