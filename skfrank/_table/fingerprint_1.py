"""Reading the fingerprints of format 1, which stored rankings may still hold.

They are the sum of exact hashes of the rows with their labels, and the lowest of those hashes.
"""

import hashlib
from numbers import Real
from typing import Any

import numpy as np

from skfrank._table.table import Table
from skfrank._table.targets import ClassTarget

SKETCH_ROWS = 512
_BLOCK_CELLS = 50_000


def _stand_ins(labels: np.ndarray) -> np.ndarray:
    """A float for each label that does not depend on which other labels there are."""

    def stand_in(label: Any) -> float:
        if isinstance(label, Real):
            return float(label)
        return float(int.from_bytes(hashlib.sha256(ascii(label).encode()).digest()[:6]))

    return np.array([*map(stand_in, labels.tolist()), np.nan])


def mixed(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A hash of each cell and its column. Zero gives zero, so sparse and dense agree."""
    bits = (np.where(np.isnan(values), np.inf, values) + 0.0).view(np.uint64)
    bits ^= bits >> np.uint64(32)
    bits *= (2 * columns.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits ^= bits >> np.uint64(29)
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    return np.asarray(bits ^ (bits >> np.uint64(32)))


def _row_hashes(table: Table, target: ClassTarget) -> np.ndarray:
    hashes = mixed(_stand_ins(target.classes)[target.codes], np.array([table.n_columns]))
    if table.is_sparse:
        columns = np.repeat(np.arange(table.n_columns), np.diff(table.values.indptr))
        np.add.at(hashes, table.values.indices, mixed(table.values.data, columns))
        return hashes
    step = max(1, _BLOCK_CELLS // table.n_rows)
    for start in range(0, table.n_columns, step):
        block = table.values[start : start + step].copy()
        for offset in np.flatnonzero(table.n_categories[start : start + step]).tolist():
            codes = np.nan_to_num(block[offset], nan=-1).astype(np.int64)
            block[offset] = _stand_ins(table.categories[start + offset])[codes]
        hashes += mixed(block, start + np.arange(len(block))[:, None]).sum(axis=0)
    return hashes


def was_seen(record: dict[str, Any], table: Table, target: ClassTarget) -> bool:
    """Whether these rows are the recorded ones, or nearly all among them."""
    hashes = _row_hashes(table, target)
    if int(hashes.sum()) == record["sum"]:
        return True
    sketch = np.array(record["sketch"], np.uint64)
    if len(sketch) == SKETCH_ROWS:
        hashes = hashes[hashes <= sketch[-1]]
    return len(hashes) >= 3 and bool(np.isin(hashes, sketch).mean() >= 0.9)
