"""What the report says of each column, apart from the choice: its notes, and what it resembles."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from skfrank._scores.request import RankRequest
from skfrank._studies.report.copies import Likeness, find_originals, likeness_to_leading
from skfrank._studies.report.leaks import decided_by_values, leak_share
from skfrank._table import Dataset, Table
from skfrank._table.suspects import TELLING_SHARE, explained_by_missing


class Findings(NamedTuple):
    notes: list[list[str]]  # for each column
    leaks: np.ndarray  # bool
    telling_gaps: np.ndarray  # bool; none of them is among the leaks
    is_flat: np.ndarray  # bool: constant or empty
    likeness: Likeness


def look_over(data: Dataset, request: RankRequest, order: np.ndarray, n_kept: int) -> Findings:
    """`order` is the ranking, whose first `n_kept` columns are kept."""
    data = replace(data.without_weightless_rows(), weights=None)
    table, missing_shares = data.table, explained_by_missing(data)
    by_missing, by_values = missing_shares >= leak_share(data), decided_by_values(data)
    telling = (missing_shares >= TELLING_SHARE) & ~by_missing & ~by_values
    likeness = likeness_to_leading(table, order, n_kept)
    originals, is_empty = find_originals(likeness, order), table.missing_shares() == 1
    notes: list[list[str]] = [[] for _ in table.names]
    is_constant = _is_constant(table)
    is_required = np.isin(np.arange(table.n_columns), request.always_keep)
    for is_found, text in (
        (is_required, "always kept"),
        (by_missing, "possible leak: its missing values alone nearly decide the target"),
        (by_values & ~by_missing, "possible leak: it alone nearly decides the target"),
        (telling, "informative missing values: which rows are filled in says much"),
        (is_empty, "empty"),
        (is_constant, "constant"),
    ):
        for column in np.flatnonzero(is_found):
            notes[column].append(text)
    for column in np.flatnonzero(originals >= 0):
        notes[column].append(f"near copy of {table.names[originals[column]]}")
    is_flat = is_empty | is_constant
    alike = Likeness(likeness[:n_kept], table.n_rows)
    return Findings(notes, by_missing | by_values, telling, is_flat, alike)


def _is_constant(table: Table) -> np.ndarray:
    spans = table.values.max(axis=1) - table.values.min(axis=1)
    return np.ravel(spans.toarray() if table.is_sparse else spans) == 0
