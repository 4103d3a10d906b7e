"""What the report says of each column, apart from the choice: its q-value and notes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from skfrank._ranking import as_ranker
from skfrank._ranking.record import qvalues_of
from skfrank._scores.request import RankRequest
from skfrank._scores.run import score_dataset
from skfrank._selection.permutation_test import permutation_pvalues
from skfrank._selection.sampling import Units
from skfrank._studies.report.copies import find_originals
from skfrank._studies.report.leaks import decided_by_values, leak_share
from skfrank._table import Dataset, Table
from skfrank._table.suspects import TELLING_SHARE, explained_by_missing

RARE = 0.05  # a class's share, under which the F distribution's tail is too thin
ALPHA = 0.05


class Findings(NamedTuple):
    notes: list[list[str]]  # for each column
    leaks: np.ndarray  # bool
    telling_gaps: np.ndarray  # bool; none of them is among the leaks


def look_over(data: Dataset, request: RankRequest, order: np.ndarray, n_kept: int) -> Findings:
    """`order` is the ranking, whose first `n_kept` columns are kept."""
    data = replace(data.without_weightless_rows(), weights=None)
    table, missing_shares = data.table, explained_by_missing(data)
    by_missing, by_values = missing_shares >= leak_share(data), decided_by_values(data)
    telling = (missing_shares >= TELLING_SHARE) & ~by_missing & ~by_values
    originals, is_empty = find_originals(table, order, n_kept), missing_shares_of(table) == 1
    notes: list[list[str]] = [[] for _ in table.names]
    for found, text in (
        (order[: request.n_required], "always kept"),
        (
            np.flatnonzero(by_missing),
            "possible leak: its missing values alone nearly decide the target",
        ),
        (
            np.flatnonzero(by_values & ~by_missing),
            "possible leak: it alone nearly decides the target",
        ),
        (np.flatnonzero(telling), "informative missing values: which rows are filled in says much"),
        (np.flatnonzero(is_empty), "empty"),
        (np.flatnonzero(_is_constant(table)), "constant"),
    ):
        for column in found:
            notes[column].append(text)
    for column in np.flatnonzero(originals >= 0):
        notes[column].append(f"near copy of {table.names[originals[column]]}")
    return Findings(notes, by_missing | by_values, telling)


def missing_shares_of(table: Table) -> np.ndarray:
    if not table.is_sparse:
        return np.asarray(np.isnan(table.values).mean(axis=1))
    missing = sparse.csr_array(table.values, copy=True)
    missing.data = np.isnan(missing.data).astype(float)
    return np.asarray(missing.sum(axis=1) / table.n_rows)


def _is_constant(table: Table) -> np.ndarray:
    spans = table.values.max(axis=1) - table.values.min(axis=1)
    return np.ravel(spans.toarray() if table.is_sparse else spans) == 0


class QValues(NamedTuple):
    values: np.ndarray
    test: str  # a sentence on how they came about
    bounded_to: float = 0.0  # those up to it are only upper bounds


def find_qvalues(data: Dataset, seed: int, n_jobs: int | None) -> QValues:
    """Where the F distribution would flatter, it permutes."""
    data = data.without_weightless_rows()
    if data.groups is not None and Units(data).mixed_row(data) is not None:
        why = "the rows of a group are not independent, and do not share one target to permute"
        return QValues(
            np.full(data.table.n_columns, np.nan), f"There are no q-values, because {why}."
        )
    has_rare_class = not data.is_numeric and (data.classes.counts.min() < RARE * data.table.n_rows)
    if data.groups is None and data.weights is None and not has_rare_class:
        pvalues = score_dataset("f_test", data, n_jobs=n_jobs).pvalues
        assert pvalues is not None
        return QValues(qvalues_of(pvalues), "They come from an F-test of each column by itself.")
    pvalues = permutation_pvalues(as_ranker("f_test"), data, ALPHA, seed, n_jobs)
    test = f"They come from a permutation test of each column by itself, which stops at {ALPHA}."
    return QValues(qvalues_of(pvalues), test, ALPHA)
