"""Near ties, which rounding could decide: the real model is asked, or they count as equal."""

from typing import Any

import numpy as np

from skfrank._base import SlowWarning, warn
from skfrank._curves.refit import as_outputs, respond_in_fold
from skfrank._curves.shortcuts.protocol import in_doubt
from skfrank._models.coercion import model_inputs, name_of
from skfrank._runtime.progress import Advice, track_progress
from skfrank._table import Dataset
from skfrank._table.plain_numbers import has_coarse_floats

MANY_QUESTIONS = 1000  # a few seconds of refitting


class UnusualResponseError(Exception):
    """A model gave what only its scorer can judge, such as float32 or a label of its own."""


def settle_near_ties(
    outputs: np.ndarray,
    model: Any,
    method: str,
    data: Dataset,
    train: np.ndarray | None,
    test: np.ndarray,
    prefixes: np.ndarray,
    advice: Advice,
) -> None:
    """Fill in `outputs`. Without `train`, each of the `test` rows was left out by itself."""
    doubts = in_doubt(outputs)
    # Predict the whole fold again: rounding depends on the batch.
    questions = np.argwhere(doubts if train is None else doubts.any(axis=1, keepdims=True))
    if not len(questions):
        return
    _warn_of_float32(len(questions), model, data)
    every, width = np.arange(data.table.n_rows), 0
    with track_progress(
        [1] * len(questions), f"Asking {name_of(model)} about ties", advice
    ) as progress:
        for at, place in questions:
            if prefixes[at] != width:
                width = prefixes[at]
                part = data.take_columns(np.arange(width))
                X, y = model_inputs(model, part)
            places = slice(place, place + 1) if train is None else slice(None)
            seen = np.delete(every, test[place]) if train is None else train
            response = respond_in_fold(model, part, X, y, seen, test[places], [method])[method]
            outputs[at, places] = checked_outputs(response, method, data)
            progress.step()


def _warn_of_float32(n_questions: int, model: Any, data: Dataset) -> None:
    if n_questions > MANY_QUESTIONS and has_coarse_floats(data):
        warn(
            f"In float32, rounding could decide {n_questions:,} of {name_of(model)}'s predictions, "
            "so it is refitted for each. To spare that, cast to float64.",
            SlowWarning,
        )


def checked_outputs(response: np.ndarray, method: str, data: Dataset) -> np.ndarray:
    if (outputs := as_outputs(response, method, data)) is None:
        raise UnusualResponseError
    return outputs


def with_ties_merged(values: np.ndarray, tolerance: float) -> np.ndarray:
    """Each run of values that lie within `tolerance` of the next takes the lowest of them."""
    if values.ndim == 2:  # a column for each class
        return np.column_stack([with_ties_merged(each, tolerance) for each in values.T])
    if (np.diff(np.sort(values)) > tolerance).all():
        return values
    order = np.argsort(values)
    rising, merged = values[order], np.empty_like(values)
    opens = np.append(True, np.diff(rising) > tolerance)
    merged[order] = rising[opens][np.cumsum(opens) - 1]
    return merged
