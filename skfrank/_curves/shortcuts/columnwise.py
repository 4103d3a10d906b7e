"""A Pipeline's steps that treat each column by itself, fitted once a fold for all prefixes."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from skfrank._models.encoder import TableEncoder, apply_encoding, learn_encoding
from skfrank._runtime.sklearn_internals import output_container
from skfrank._table import Dataset, frames
from skfrank._table.plain_numbers import as_plain_numbers, is_float64

_SCIKIT_LEARNS = (StandardScaler, MinMaxScaler, SimpleImputer)


class Transformed(NamedTuple):
    """One fold, as the last step gets it."""

    train: Any
    test: Any
    sources: np.ndarray  # the input column behind each column here

    def first(self, k: int) -> tuple[Any, Any]:
        """Both sides, as the steps would have made them from the first k columns alone."""
        columns = np.flatnonzero(self.sources < k)
        if not isinstance(self.train, np.ndarray):
            return frames.take_columns(self.train, columns), frames.take_columns(self.test, columns)
        # A model's rounding can follow the layout in memory, so that is kept.
        train, test = (
            np.asarray(side[:, columns], order="F" if side.flags.f_contiguous else "C")
            for side in (self.train, self.test)
        )
        return train, test


def are_columnwise(steps: list[Any], data: Dataset) -> bool:
    if type(steps[0]) is TableEncoder:
        return all(type(step) in _SCIKIT_LEARNS for step in steps[1:])
    # On other dtypes, a prefix's precision would depend on which columns it holds.
    return all(type(step) in _SCIKIT_LEARNS for step in steps) and is_float64(
        data, allow_missing=True
    )


def gives_arrays(step: Any) -> bool:
    return output_container(step) == "default"


def transform_fold(
    steps: list[Any], data: Dataset, train: np.ndarray, test: np.ndarray, exactly: bool
) -> Transformed:
    """Unless `exactly`, scikit-learn's steps get plain arrays: quicker, but for the last bits."""
    sources, is_encoded = np.arange(data.table.n_columns), type(steps[0]) is TableEncoder
    if is_encoded and gives_arrays(steps[0]):
        seen = data.table.take_rows(train)
        encoding = learn_encoding(seen, steps[0])
        sides = apply_encoding(encoding, seen), apply_encoding(encoding, data.table.take_rows(test))
        sources, steps = encoding["sources"], steps[1:]
    else:
        if is_encoded:
            X = data.declared("TableEncoder")[0]
        else:
            X = data.X if exactly else as_plain_numbers(data.table).T
        sides = frames.take_rows(X, train), frames.take_rows(X, test)
    for step in map(clone, steps):
        with config_context(assume_finite=True):  # the table has been checked
            sides = step.fit_transform(sides[0]), step.transform(sides[1])
        sources = sources[_sources_of(step)]
    return Transformed(*sides, sources)


def _sources_of(step: Any) -> np.ndarray:
    if isinstance(step, TableEncoder):
        return step.source_columns_
    kept = np.arange(step.n_features_in_)
    if not isinstance(step, SimpleImputer):
        return kept
    # It drops the columns that are empty, and puts its indicators last.
    kept = kept[~pd.isna(step.statistics_)] if not step.keep_empty_features else kept
    return np.concatenate([kept, step.indicator_.features_]) if step.add_indicator else kept
