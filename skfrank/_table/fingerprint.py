"""Recognising the rows that a ranking was made from, without keeping them.

A row's *mark* is three fixed random sums of its cells, each column in units of its range. Marks
are compared with a tolerance, so a row is still known as float32, or after a scaler's rounding.
Classes count only by which rows they put together, so they are known under new labels too.

A fingerprint is plain data:

scales : each column's unit.
total : a hash of all the marks by class. It knows the whole table, in any order of rows.
n_rows, sample, classes : the marks and class codes of some rows, evenly spread. They know a part
    of the table. The sample is empty where rows repeat: an equal row need not be the same row.
"""

import hashlib
from numbers import Real
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from skfrank._table import fingerprint_1
from skfrank._table.dataset import Dataset
from skfrank._table.table import Table
from skfrank._table.targets import ClassTarget, Target

Fingerprint = dict[str, Any]

SAMPLE_ROWS = 512
TOLERANCE = 2e-5
_MISSING = 0.6180339887  # what a missing value counts as, in its column's unit
_BLOCK_CELLS = 100_000


def fingerprint(data: Dataset) -> Fingerprint:
    scales = _scales(data.table)
    marks = _marks(data.table, scales)
    picks = np.linspace(0, len(marks) - 1, min(len(marks), SAMPLE_ROWS)).astype(np.int64)
    rows = np.argsort(marks[:, 0])[picks]
    matches = np.bincount(_match(marks, marks[rows])[1], minlength=len(rows))
    if np.mean(matches == 1) < 0.95:
        rows = rows[:0]
    return {
        "scales": scales.tolist(),
        "total": _total(marks, data.target),
        "n_rows": len(marks),
        "sample": marks[rows].round(8).tolist(),
        "classes": [] if data.is_numeric else data.classes.codes[rows].tolist(),
    }


def was_seen(record: Fingerprint, data: Dataset) -> bool:
    """Whether these rows are the recorded ones, or at least half of them are among those."""
    if "sketch" in record:
        return not data.is_numeric and fingerprint_1.was_seen(record, data.table, data.classes)
    if len(record["scales"]) != data.table.n_columns:
        return False
    marks = _marks(data.table, np.array(record["scales"]))
    if _total(marks, data.target) == record["total"]:
        return True
    if not record["sample"]:
        return False
    rows, places = _match(marks, np.array(record["sample"]))
    if_all_were = len(marks) * len(record["sample"]) / record["n_rows"]
    if len(rows) < max(3, if_all_were / 2):
        return False
    if data.is_numeric or not record["classes"]:
        return True
    then, now = np.array(record["classes"])[places], data.classes.codes[rows]
    return _follows(then, now) or _follows(now, then)


def _stand_ins(categories: np.ndarray) -> np.ndarray:
    """A number for each category, whichever others there are; and last, NaN for a missing value."""

    def stand_in(category: Any) -> float:
        if isinstance(category, Real):
            return float(category)
        return int.from_bytes(hashlib.sha256(ascii(category).encode()).digest()[:6]) / 2**48

    return np.array([*map(stand_in, categories.tolist()), np.nan])


def _scales(table: Table) -> np.ndarray:
    if table.is_sparse:
        lows, highs = (
            end(axis=1).toarray().ravel() for end in (table.values.nanmin, table.values.nanmax)
        )
    else:
        lows, highs = np.fmin.reduce(table.values, axis=1), np.fmax.reduce(table.values, axis=1)
    for position, categories in table.categories.items():
        numbers = _stand_ins(categories)
        lows[position], highs[position] = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    sizes = np.fmax(np.abs(lows), np.abs(highs))
    ranges = 2 * np.minimum(highs / 2 - lows / 2, 1e307)  # halved, since a range can overflow
    # A column that hardly varies must not drown the others' digits in a mark.
    scales = np.where(ranges > 0, np.maximum(ranges, 1e-7 * sizes), sizes)
    return np.where((scales > 0) & np.isfinite(scales), scales, 1.0)


def _marks(table: Table, scales: np.ndarray) -> np.ndarray:
    """float64, (rows, 3). Sparse and dense tables agree."""
    n_columns = table.n_columns
    # Stored fingerprints count on these numbers, which RandomState promises never to change.
    factors = np.random.RandomState(0).uniform(-1, 1, (n_columns, 3)) / np.sqrt(n_columns)
    if table.is_sparse:
        cells = table.values.copy()
        cells.data = _in_units(cells.data, np.repeat(scales, np.diff(cells.indptr)))
        return np.asarray(cells.T @ factors)
    marks, step = np.zeros((table.n_rows, 3)), max(8, _BLOCK_CELLS // table.n_rows)
    for start in range(0, n_columns, step):
        span = slice(start, start + step)
        block = table.values[span].copy()
        for offset in np.flatnonzero(table.n_categories[span]).tolist():
            codes = np.nan_to_num(block[offset], nan=-1).astype(np.int64)
            block[offset] = _stand_ins(table.categories[start + offset])[codes]
        marks += _in_units(block, scales[span, None]).T @ factors[span]
    return marks


def _in_units(cells: np.ndarray, scales: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):  # new rows may lie far outside the recorded range
        cells /= scales
    np.copyto(cells, _MISSING, where=np.isnan(cells))
    return np.clip(cells, -1e9, 1e9, out=cells)


def _match(marks: np.ndarray, sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose marks are in `sample`, and their places there."""
    _, places = KDTree(sample).query(marks, p=np.inf, distance_upper_bound=TOLERANCE)
    rows = np.flatnonzero(places < len(sample))
    return rows, places[rows]


def _total(marks: np.ndarray, target: Target) -> int:
    hashes = fingerprint_1.mixed(np.round(marks / TOLERANCE), np.arange(3)).sum(axis=1)
    if not isinstance(target, ClassTarget):
        return int(hashes.sum())
    by_class = np.zeros(target.n_classes, np.uint64)
    np.add.at(by_class, target.codes, hashes)
    return int((by_class * by_class).sum())  # squares tell which rows went together


def _follows(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether the second codes are nearly a function of the first, far beyond chance."""
    pairs, counts = np.unique(np.column_stack([first, second]), axis=0, return_counts=True)
    commonest = np.zeros(first.max() + 1, np.int64)
    np.maximum.at(commonest, pairs[:, 0], counts)
    by_chance = np.bincount(second).max()
    return bool(commonest.sum() - by_chance >= 0.8 * (len(first) - by_chance))
