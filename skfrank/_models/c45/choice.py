"""Choosing a node's split for every prefix, as the columns arrive one by one."""

import math
from typing import Any

import numpy as np

from skfrank._models.c45.bits import bits_of
from skfrank._models.c45.nodes import cut_piece
from skfrank._models.c45.records import GAIN_SLACK, NOTHING, TOLERANCE
from skfrank._runtime.jit import helper

Array = np.ndarray


@helper
def enter_column(
    state: Any,
    column: int,
    about: Any,
    values: Array,
    searches: Array,
    contenders: Array,
    whole_bits: Array,
) -> None:
    """Add the column just scanned to each search's average, and to its contenders.

    A column can never win if an earlier one has at least its gain and its ratio, so even among
    thousands of columns few contend.
    """
    for index in range(state.n_searches):
        search = searches[index]
        if column == state.first_ordinary:
            search.gain_sum, search.n_gains, search.changed = 0.0, 0, 1
        gain = search.gain
        if gain < 0.0:
            continue
        search.changed = 1
        if about.averaged:
            search.gain_sum += gain
            search.n_gains += 1
        unknown = abs(search.total - state.known + search.lost)
        bits = bits_of(search.total, whole_bits) - search.branch_bits - bits_of(unknown, whole_bits)
        ratio = gain * search.total / bits  # two branches have weight, so there are some bits
        rival, last = search.contenders, NOTHING
        while rival >= 0 and (contenders[rival].gain < gain or contenders[rival].ratio < ratio):
            rival, last = contenders[rival].next, rival
        if rival >= 0:
            continue

        low, high = search.below, search.above
        upper = values[column, high]
        middle = values[column, low] / 2 + upper / 2
        while high - low > 1:
            probe = (low + high) >> 1
            if values[column, probe] - middle < about.tolerance and values[column, probe] < upper:
                low = probe
            else:
                high = probe
        new = contenders[state.n_contenders]
        new.gain, new.ratio, new.column, new.last_left, new.next = gain, ratio, column, low, NOTHING
        if last < 0:
            search.contenders = state.n_contenders
        else:
            contenders[last].next = state.n_contenders
        state.n_contenders += 1


@helper
def _copy_search(old: Any, new: Any) -> None:
    new.row, new.label, new.weight = old.row, old.label, old.weight
    new.total, new.first, new.stop = old.total, old.first, old.stop
    new.piece, new.contenders, new.changed = old.piece, old.contenders, old.changed
    new.n_gains, new.gain_sum = old.n_gains, old.gain_sum


@helper
def choose_splits(
    state: Any, frame: Any, searches: Array, contenders: Array, pieces: Array
) -> None:
    """Settle the prefix just completed: the first highest ratio among the good gains.

    A search whose choice has changed starts a new piece, and one that is finished is dropped.
    """
    prefix = frame.prefix
    kept = 0
    for index in range(state.n_searches):
        search = searches[index]
        if search.changed and prefix >= search.first:
            search.changed = 0
            column, last_left, ratio = NOTHING, 0, 0.0
            enough = search.gain_sum / search.n_gains - GAIN_SLACK if search.n_gains else math.inf
            rival = search.contenders
            while rival >= 0:
                contender = contenders[rival]
                if contender.gain >= enough and contender.ratio - ratio > TOLERANCE:
                    column, last_left = contender.column, contender.last_left
                    ratio = contender.ratio
                rival = contender.next
            piece = pieces[search.piece]
            if piece.column != column:
                if piece.first < prefix:
                    search.piece = frame.end
                    cut_piece(frame, piece, prefix, pieces)
                piece = pieces[search.piece]
                piece.column, piece.last_left = column, last_left
        if prefix + 1 < search.stop:
            if kept < index:
                _copy_search(search, searches[kept])
            kept += 1
    state.n_searches = kept
    frame.prefix += 1
