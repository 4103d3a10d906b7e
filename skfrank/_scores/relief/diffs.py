"""The diff between two points, in float64, and its weighted sum over pairs of points."""

from typing import Any

import numpy as np

from skfrank._runtime.jit import helper, lean_kernel
from skfrank._runtime.simd import (
    OCTET,
    absolute,
    aligned,
    fill_nan,
    load_octet,
    maximum,
    minimum,
    repeat_octet,
    store,
    total,
)
from skfrank._scores.relief.points import CATEGORY, PLAIN, Columns, Layout

# Two points, and a weight that is negative if they are of one class.
PAIR = np.dtype([("reference", np.int32), ("other", np.int32), ("weight", np.float64)], align=True)
# Pairs are summed in runs, and runs in batches, so that rounding errors stay below ROUNDING.
RUN, BATCH, ROUNDING = 256, 32_768, 1e-13
SLAB = 16  # octets that a batch passes over at a time, so that its points stay in the cache


@helper
def diff(a: Any, b: Any, kind: int, low: Any, span: Any, missing_diff: Any) -> Any:
    """ReliefF's diff times the span, for float64 lanes; the rest is as in `Columns`."""
    apart = absolute(a - b)
    if kind == PLAIN:
        return apart
    apart = minimum(span, apart)  # different codes are at least 1 apart
    if kind == CATEGORY:
        return apart
    known = fill_nan(a, b) - low  # NaN for two missing values, and for any category
    return fill_nan(apart, fill_nan(maximum(known, span - known), missing_diff))


@helper
def octet_diffs(values: np.ndarray, columns: Columns, point: int, other: int, octet: int) -> Any:
    """`diff` of two points, in one octet of the columns."""
    _, kinds, lows, spans, _, missing_diffs = columns
    a = load_octet(values, point * len(kinds) + octet)
    b = load_octet(values, other * len(kinds) + octet)
    if kinds[octet] == PLAIN:
        return absolute(a - b)
    low, span = load_octet(lows, octet), load_octet(spans, octet)
    return diff(a, b, kinds[octet], low, span, load_octet(missing_diffs, octet))


@helper
def distance(values: np.ndarray, columns: Columns, point: int, other: int) -> float:
    sums = repeat_octet(0.0)
    for octet in range(len(columns.octet_kinds)):
        sums += load_octet(columns.scales, octet) * octet_diffs(
            values, columns, point, other, octet
        )
    return total(sums)


def sum_diffs(layout: Layout, pairs: np.ndarray) -> np.ndarray:
    """float64, (2, padded columns): `diff` times weight, summed over hits and over misses."""
    values, columns = layout.points.values, layout.columns
    n_plain = int(np.cumprod(columns.octet_kinds == PLAIN).sum())
    totals, running = np.zeros((2, values.shape[1])), aligned((2 * SLAB, OCTET), np.float64)
    running[:] = 0
    for start in range(0, len(pairs), BATCH):
        sums = np.zeros(totals.shape)
        _add_diffs(values, columns, n_plain, pairs[start : start + BATCH], running, sums)
        totals += sums
    return totals


def contrast(layout: Layout, totals: np.ndarray) -> np.ndarray:
    """Misses less hits, as a share of each column's span; exactly 0 where only rounding differs."""
    hits, misses = (totals / layout.columns.spans)[:, : len(layout.positions)]
    return np.where(np.abs(misses - hits) <= ROUNDING * hits, 0.0, misses - hits)


@lean_kernel
def _add_diffs(
    values: np.ndarray,
    columns: Columns,
    n_plain: int,
    pairs: np.ndarray,
    running: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add each of `pairs` (PAIR) to `sums` (float64, (2, padded columns)): row 0 takes hits.

    The first `n_plain` octets of `values` (float64, (points, padded columns)) are PLAIN.
    `running` is float64 zeros, (2 * SLAB, OCTET), and is left so.
    """
    _, kinds, lows, spans, _, missing_diffs = columns
    n_octets = len(kinds)
    for start in range(0, n_octets, SLAB):
        stop = min(start + SLAB, n_octets)
        middle = min(stop, max(start, n_plain))
        for index in range(len(pairs)):
            pair = pairs[index]
            own, other = pair["reference"] * n_octets, pair["other"] * n_octets
            side, weight = SLAB * (pair["weight"] > 0) - start, repeat_octet(abs(pair["weight"]))
            for octet in range(start, middle):
                diffs = absolute(
                    load_octet(values, own + octet) - load_octet(values, other + octet)
                )
                store(running, side + octet, load_octet(running, side + octet) + weight * diffs)
            for octet in range(middle, stop):
                a, b = load_octet(values, own + octet), load_octet(values, other + octet)
                low, span = load_octet(lows, octet), load_octet(spans, octet)
                diffs = diff(a, b, kinds[octet], low, span, load_octet(missing_diffs, octet))
                store(running, side + octet, load_octet(running, side + octet) + weight * diffs)
            if (len(pairs) - 1 - index) % RUN == 0:
                for miss in range(2):
                    for octet in range(start, stop):
                        source, place = miss * SLAB + octet - start, miss * n_octets + octet
                        store(sums, place, load_octet(sums, place) + load_octet(running, source))
                        store(running, source, repeat_octet(0.0))
