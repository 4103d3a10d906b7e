"""The contingency scores without each row.

A measure is a sum of terms over bins. Those of a bin that lacks the held-out row depend only on
that row's class, so the classes are taken one by one, and each held-out entry collects its terms.

For a number, the bins come from MDL cuts. One pass over a range finds the best cut for every
held-out entry (`cuts`). The entries that agree go on together into their own side of the cut,
and all take the terms of the other side, which is cut as usual.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from skfrank._base import check_choice
from skfrank._runtime.jit import helper, lean_kernel
from skfrank._scores.binning.bins import MDL, check_bins
from skfrank._scores.binning.mdl import Scratch, find_cut, tally
from skfrank._scores.binning.sorting import SortedBlock
from skfrank._scores.contingency.measures import (
    MEASURES,
    NO_TERMS,
    Terms,
    add_bin,
    measures_of,
    size_and_entropy,
)
from skfrank._scores.leave_one_out.cuts import Cuts, find_cuts
from skfrank._scores.leave_one_out.entries import score_entries
from skfrank._scores.request import RankRequest
from skfrank._scores.weights import count_logs
from skfrank._table import Dataset

MOST_PASSES = 2000  # over a column, for one class. Past them its rows are scored afresh.


class _Fold(NamedTuple):
    """What all of a column's bins share, once a row of some class is gone."""

    totals: np.ndarray  # int64, (classes,)
    missing: np.ndarray  # the same, of those that are spread over the bins
    n_binned: int


class _Work(NamedTuple):
    mdl: Scratch
    cuts: Cuts
    terms: np.ndarray  # float64, (entries, 4): what each held-out entry has collected
    # int64, (entries + 1, 4): ranges to cut, each with the span of entries that are held out in it
    waiting: np.ndarray
    known_cuts: np.ndarray  # int64, (slots, 3): some ranges, and their cuts with no row held out
    allowed: np.ndarray  # int64, (1,): entries that may yet be read
    most_passes: int


def held_out_contingency(
    measure: str,
    data: Dataset,
    request: RankRequest,
    *,
    n_jobs: int | None = None,
    bins: Any = "mdl",
    gaps: str = "spread",
) -> np.ndarray | None:
    table, counts = data.table, data.classes.counts
    if check_bins(bins) != MDL and not table.n_categories.all():
        return None
    spreads_missing = check_choice("gaps", gaps, ("spread", "value")) == "spread"
    logs, which = count_logs(table.n_rows, None), MEASURES.index(measure)

    def score(block: SortedBlock, columns: slice) -> np.ndarray:
        size, longest = len(block.values), np.diff(block.starts).max() + 2
        left, right, missing_counts = np.zeros((3, len(counts)), np.int64)
        work = _Work(
            Scratch(left, right, np.empty(longest, np.int64)),
            Cuts(np.zeros(size, np.int64), np.empty(size), np.empty(size)),
            np.zeros((size, len(NO_TERMS))),
            np.empty((longest, 4), np.int64),
            np.zeros((1009, 3), np.int64),
            np.zeros(1, np.int64),
            MOST_PASSES,
        )
        scores, n_categories = np.empty(size), table.n_categories[columns]
        for label in np.flatnonzero(counts).tolist():
            fold = _Fold(counts - (np.arange(len(counts)) == label), missing_counts, 0)
            _score(block, n_categories, spreads_missing, label, fold, logs, work, which, scores)
        return scores

    return score_entries(data, score, n_jobs)


@lean_kernel
def _score(
    block: SortedBlock,
    n_categories: np.ndarray,
    spreads_missing: bool,
    label: int,
    fold: _Fold,
    logs: np.ndarray,
    work: _Work,
    which: int,
    scores: np.ndarray,
) -> None:
    """Fill `scores` (float64, entries) for one class's entries, with measure number `which`."""
    values, classes, _, starts = block
    totals, missing, _ = fold
    n_rows, class_entropy = size_and_entropy(totals)
    for column in range(len(starts) - 1):
        start, stop = starts[column], starts[column + 1]
        known, held_missing = stop, -1
        while known > start and math.isnan(values[known - 1]):
            known -= 1
            held_missing = known if classes[known] == label else held_missing
        binned = known if spreads_missing else stop
        tally(block, binned, stop, missing)
        n_binned = int(n_rows)
        for other in range(len(missing)):
            n_binned -= missing[other]
        fold, is_number = _Fold(totals, missing, n_binned), n_categories[column] == 0
        work.allowed[0] = work.most_passes * (stop - start)

        # Without a known value. Missing values that are not spread are one more bin.
        if binned > known:
            _give(block, start, known, label, _bin(block, known, binned, -1, fold, work), work)
        if is_number:
            _hold_out_numbers(block, start, known, label, fold, logs, work)
        else:
            _hold_out_categories(block, start, known, label, fold, work)

        # Without a missing value, the bins are the whole table's.
        if held_missing >= 0:
            if spreads_missing:
                missing[label] -= 1
                fold = _Fold(totals, missing, n_binned + 1)
            terms = _bin(block, known, binned, label, fold, work)
            _give(block, known, stop, label, terms, work)
            terms = _bins(block, start, known, is_number, fold, logs, work)
            _give(block, known, stop, label, terms, work)

        for entry in range(start, stop):
            if classes[entry] == label:
                sums = work.terms[entry]
                found = measures_of((sums[0], sums[1], sums[2], sums[3]), n_rows, class_entropy)
                scores[entry] = found[which] if work.allowed[0] >= 0 else np.nan


@helper
def _hold_out_numbers(
    block: SortedBlock,
    start: int,
    stop: int,
    label: int,
    fold: _Fold,
    logs: np.ndarray,
    work: _Work,
) -> None:
    classes, waiting, chosen = block.classes, work.waiting, work.cuts.chosen
    depth = _push(waiting, 0, start, stop, start, stop)
    while depth and work.allowed[0] >= 0:
        depth -= 1
        start, stop, first, last = waiting[depth]
        work.allowed[0] -= stop - start
        find_cuts(block, start, stop, first, last, label, logs, work.mdl, work.cuts)
        uncut, entry = _bin(block, start, stop, label, fold, work), first
        while entry < last:
            cut, end = chosen[entry], entry + 1
            if classes[entry] == label and cut == start:
                _give(block, entry, end, label, uncut, work)
                chosen[entry] = -1  # it has all its terms
            elif classes[entry] == label and cut > start:
                # Those that follow on this side, and take the same cut or none, go along.
                limit = min(last, cut) if entry < cut else last
                while end < limit and (classes[end] != label or chosen[end] in (-1, start, cut)):
                    if classes[end] == label and chosen[end] == start:
                        _give(block, end, end + 1, label, uncut, work)
                        chosen[end] = -1
                    end += 1
                own, other = (
                    ((start, cut), (cut, stop)) if entry < cut else ((cut, stop), (start, cut))
                )
                terms = _bins(block, other[0], other[1], True, fold, logs, work)
                _give(block, entry, end, label, terms, work)
                depth = _push(waiting, depth, own[0], own[1], entry, end)
            entry = end


@helper
def _push(waiting: np.ndarray, depth: int, start: int, stop: int, first: int, last: int) -> int:
    waiting[depth, 0], waiting[depth, 1] = start, stop
    waiting[depth, 2], waiting[depth, 3] = first, last
    return depth + 1


@helper
def _hold_out_categories(
    block: SortedBlock, start: int, stop: int, label: int, fold: _Fold, work: _Work
) -> None:
    """Each entry takes the bins before its own, and then those after: nothing is subtracted."""
    values, edges, n_bins = block.values, work.mdl.stack, 0
    for entry in range(start, stop):
        if entry == start or values[entry] != values[entry - 1]:
            edges[n_bins] = entry
            n_bins += 1
    edges[n_bins] = stop
    before = after = NO_TERMS
    for index in range(n_bins):
        first, last = edges[index], edges[index + 1]
        own = _bin(block, first, last, label, fold, work)
        _give(block, first, last, label, _plus(before, own), work)
        before = _plus(before, _bin(block, first, last, -1, fold, work))
        first, last = edges[n_bins - 1 - index], edges[n_bins - index]
        _give(block, first, last, label, after, work)
        after = _plus(after, _bin(block, first, last, -1, fold, work))


@helper
def _bins(
    block: SortedBlock,
    start: int,
    stop: int,
    is_number: bool,
    fold: _Fold,
    logs: np.ndarray,
    work: _Work,
) -> Terms:
    """The terms of a range that lacks the held-out row."""
    values, stack, terms = block.values, work.mdl.stack, NO_TERMS
    stack[0], depth = stop, int(start < stop)
    while depth and work.allowed[0] >= 0:
        stop = stack[depth - 1]
        if is_number:
            known = work.known_cuts[(start * 31 + stop) % len(work.known_cuts)]
            if known[0] != start or known[1] != stop:
                work.allowed[0] -= stop - start
                known[0], known[1] = start, stop
                known[2] = find_cut(block, start, stop, logs, work.mdl)
            cut = known[2]
        else:
            cut = start
            while cut < stop and values[cut] == values[start]:
                cut += 1
        if start < cut < stop:
            stack[depth] = cut
            depth += 1
        else:
            work.allowed[0] -= stop - start
            terms = _plus(terms, _bin(block, start, stop, -1, fold, work))
            start, depth = stop, depth - 1
    return terms


@helper
def _bin(block: SortedBlock, start: int, stop: int, less: int, fold: _Fold, work: _Work) -> Terms:
    """The terms of a range as one bin, less a row of the class `less` if it has one."""
    cells, size = work.mdl.left, 0
    tally(block, start, stop, cells)
    for label in range(len(cells)):
        cells[label] -= label == less and cells[label] > 0
        size += cells[label]
    if size == 0:
        return NO_TERMS
    return add_bin(NO_TERMS, cells, size / fold.n_binned, fold.missing, fold.totals)


@helper
def _plus(terms: Terms, more: Terms) -> Terms:
    return terms[0] + more[0], terms[1] + more[1], terms[2] + more[2], terms[3] + more[3]


@helper
def _give(block: SortedBlock, first: int, last: int, label: int, terms: Terms, work: _Work) -> None:
    """To the entries of a class that do not have all their terms yet."""
    for entry in range(first, last):
        if block.classes[entry] == label and work.cuts.chosen[entry] >= 0:
            for index in range(len(terms)):
                work.terms[entry, index] += terms[index]
