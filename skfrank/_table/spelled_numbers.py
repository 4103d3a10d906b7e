"""Numbers that came as text, most often because a few cells hold a word such as "unknown"."""

import re

import numpy as np
import pandas as pd

from skfrank._base import DataWarning, listing, option, warn

FEWEST_NUMBERS = 11  # different ones. Fewer do as well as categories, and may be codes.
MOST_WORDS = 5  # different ones
_LEADING_ZERO = re.compile(r"0\d")


def are_numbers(labels: np.ndarray, is_frame: bool) -> bool:
    """Whether a column's different cells are numbers, but for a few words.

    In a frame, whole numbers that are all text were likely made so because they are codes. An
    array has one type for all columns, so there text says nothing.
    """
    fewest = FEWEST_NUMBERS if is_frame else 2
    if len(labels) < fewest or np.isnan(_parse(labels[: MOST_WORDS + 1])).all():
        return False
    numbers = _parse(labels)
    numbers = numbers[~np.isnan(numbers)]
    n_words, has_fractions = len(labels) - len(numbers), (numbers != np.round(numbers)).any()
    if n_words > MOST_WORDS or len(numbers) < (fewest if has_fractions else FEWEST_NUMBERS):
        return False
    if any(_LEADING_ZERO.match(str(label)) for label in labels):
        return False
    return bool(n_words or has_fractions or not is_frame)


def read_numbers(codes: np.ndarray, labels: np.ndarray, name: str) -> np.ndarray:
    """From a column of codes and its labels. A word is a missing value."""
    numbers = _parse(labels)
    if np.isnan(numbers).any():
        warn(
            f"Column {name!r} has {listing(labels[np.isnan(numbers)])} among its numbers, read as "
            f"missing. If it holds categories, name it in {option('categorical_features')}.",
            DataWarning,
        )
    places = np.nan_to_num(codes, nan=len(labels)).astype(np.int64)
    return np.asarray(np.append(numbers, np.nan)[places])


def could_be_numbers(labels: np.ndarray, n_rows: int) -> bool:
    """For new rows of a numeric column, which may be as few as one."""
    n_words = np.count_nonzero(np.isnan(_parse(labels)))
    is_text = any(isinstance(label, str) for label in labels)
    may_all_be_words = len(labels) == 1 and n_rows <= MOST_WORDS
    return bool(is_text and (may_all_be_words or n_words <= min(MOST_WORDS, len(labels) - 1)))


def _parse(labels: np.ndarray) -> np.ndarray:
    texts = pd.Series([str(label) for label in labels], dtype=object)
    numbers = pd.to_numeric(texts, errors="coerce").to_numpy(np.float64)
    return np.where(np.isfinite(numbers), numbers, np.nan)
