"""Running one of the registry's scores, on a `Dataset` or on a user's X and y."""

from typing import Any, NamedTuple

import numpy as np

from skfrank._scores.registry import RANKERS
from skfrank._table import Dataset, encode_dataset


class Scores(NamedTuple):
    """What a score says of each column, in the table's order."""

    values: np.ndarray  # higher is better
    pvalues: np.ndarray | None = None


def score_dataset(name: str, data: Dataset, **options: Any) -> Scores:
    return RANKERS[name].score(data, **options)


def score_table(name: str, X: Any, y: Any, categorical_features: Any, **options: Any) -> np.ndarray:
    """The body of a public score function. It returns one array, as `SelectKBest` expects."""
    return score_dataset(name, encode_dataset(X, y, categorical_features), **options).values
