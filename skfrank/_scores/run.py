"""Running one of the registry's scores, on a `Dataset` or on a user's X and y."""

from dataclasses import replace
from typing import Any

import numpy as np

from skfrank._base import option
from skfrank._scores.binning.bins import bin_target
from skfrank._scores.cautions import warn_of_suspects
from skfrank._scores.registry import RANKERS, Method
from skfrank._scores.relief.reference_rows import rows_among_weighted
from skfrank._scores.request import WHOLE_RANKING, RankRequest
from skfrank._scores.result import Scores
from skfrank._table import Dataset, NumericTarget, encode_dataset, per_row


def score_dataset(
    name: str, data: Dataset, request: RankRequest = WHOLE_RANKING, **options: Any
) -> Scores:
    """Run the registry's score `name` on data with any target, and with or without weights."""
    method = RANKERS[name]
    prepared = prepare(method, data)
    return method.score(prepared, request, **_with_rows_renumbered(options, data.weights))


def score_table(
    name: str,
    X: Any,
    y: Any,
    *,
    target_type: Any,
    sample_weight: Any,
    categorical_features: Any,
    **options: Any,
) -> np.ndarray:
    """The body of a public score function. It returns one array, as `SelectKBest` expects.

    Each passes its `locals()`, which are just its arguments, so that none can be forgotten.
    """
    data = encode_dataset(
        X,
        y,
        categorical_features,
        target_type=target_type,
        hint="scores classes" if RANKERS[name].numeric_target == "binned" else None,
        sample_weight=sample_weight,
    )
    if sample_weight is not None and options.get("rows") is not None:
        # Encoding has dropped the rows of weight 0, but `rows` counts them.
        weights = per_row.read_weights(sample_weight, len(sample_weight))
        options = _with_rows_renumbered(options, weights)
    warn_of_suspects(data, WHOLE_RANKING, [(RANKERS[name], options)])
    return score_dataset(name, data, **options).values


def prepare(method: Method, data: Dataset) -> Dataset:
    """The data as a method declares that it takes it: weights above 0, and a target it can read."""
    if data.weights is not None and method.weights != "ignored":
        _check_weights(method, data.weights)
        data = data.without_weightless_rows()
    if isinstance(data.target, NumericTarget) and method.numeric_target == "binned":
        data = replace(data, target=bin_target(data.target, data.weights), y_dtype=None)
    return data


def _check_weights(method: Method, weights: np.ndarray) -> None:
    name = option("sample_weight")
    if method.weights is None:
        raise ValueError(
            f"{method.name} cannot use {name}, because it has no rule for weighted rows. Leave "
            f"{name} out, or use a score that takes weights, such as info_gain."
        )
    if not weights.any():
        raise ValueError(
            f"{name} is zero in all {len(weights):,} rows that {method.name} was given, as can "
            "happen in a fold. Drop the rows of weight 0 first, or shuffle the folds."
        )


def _with_rows_renumbered(options: dict[str, Any], weights: np.ndarray | None) -> dict[str, Any]:
    if weights is None or options.get("rows") is None:
        return options
    return options | {"rows": rows_among_weighted(options["rows"], weights)}
