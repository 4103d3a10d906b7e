"""Putting a node's members in the order of a column, and finding held-out rows among them."""

from typing import Any

import numpy as np

from skfrank._runtime.jit import helper

Array = np.ndarray


@helper
def _ones(word: Any) -> int:
    """How many of a number's lowest 32 bits are set."""
    word -= word >> 1 & 0x55555555
    word = (word & 0x33333333) + (word >> 2 & 0x33333333)
    return ((word + (word >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24 & 0xFF


@helper
def sort_members(
    frame: Any, members: Array, positions: Array, values: Array, entries: Array, words: Array
) -> None:
    """Copy a node's members to `entries`, in the order of `frame.column`, missing values last.

    The whole column is already sorted, so a member's place is the count of members at lower
    positions, which a bitmap of the positions gives without a comparison.
    """
    column = np.uint64(frame.column)
    for index in range(frame.start, frame.stop):
        member = members[np.uint64(index)]
        member.position = position = positions[column, member.row]
        words[np.uint64(position >> 5)].marks |= 1 << (position & 31)
        words[np.uint64(position >> 10)].used |= 1 << (position >> 5 & 31)
    count = 0
    for group in range((len(words) + 31) >> 5):
        used = np.int64(words[group].used)
        words[group].used = 0
        while used:
            word = words[group * 32 + _ones(~used & (used - 1))]
            used &= used - 1
            word.bits, word.marks, word.before = word.marks, 0, count
            count += _ones(word.bits)
    for index in range(frame.start, frame.stop):
        member = members[np.uint64(index)]
        position = member.position
        word = words[np.uint64(position >> 5)]
        place = word.before + _ones(word.bits & ((1 << (position & 31)) - 1))
        entry = entries[np.uint64(place)]
        entry.row, entry.label, entry.weight = member.row, member.label, member.weight
        entry.position = position
    for index in range(frame.stop - frame.start):  # in order, which the cache can foresee
        entry = entries[np.uint64(index)]
        entry.value = values[column, entry.position]


@helper
def locate_rows(state: Any, column: int, positions: Array, words: Array, searches: Array) -> None:
    """Find each held-out row among the entries. One with NaN takes no weight from them."""
    for index in range(state.n_searches):
        search = searches[index]
        place = state.n_known
        if search.row >= 0:
            position = positions[column, search.row]
            word = words[position >> 5]
            place = word.before + _ones(word.bits & ((1 << (position & 31)) - 1))
        search.place, search.gain = place, -1.0
        search.lost = search.weight if place < state.n_known else 0.0
