"""How categorical columns are encoded.

Whatever a cell can hold is given a *slot*: its output column if one-hot, and its code if ordinal.
The categories that are kept come first, in their own order, then the pool, and then the missing
value.
"""

import numpy as np

# A column's lookup has these two entries, and then one for each category.
MISSING_ENTRY, UNSEEN_ENTRY, FIRST_CATEGORY = range(3)
NO_SLOT = -1
MOST_CODES = 255  # in one column, for histogram boosting


def entries_of(codes: np.ndarray) -> np.ndarray:
    """Each cell's entry in its column's lookup. The code of an unseen category is -1."""
    return np.fmax(codes + FIRST_CATEGORY, MISSING_ENTRY).astype(np.int64)


def learn_lookup(
    entries: np.ndarray, n_categories: int, most: int, is_onehot: bool, keep_gaps: bool
) -> tuple[np.ndarray, int]:
    """One column's slot for each entry, and the number of slots, which is at least 1."""
    counts = np.bincount(entries, minlength=FIRST_CATEGORY + n_categories)
    kept = np.flatnonzero(counts[FIRST_CATEGORY:]) + FIRST_CATEGORY
    if not len(kept):  # one column of zeros, whatever comes later
        return np.full(len(counts), NO_SLOT if is_onehot else 0), 1

    marks_missing = bool(counts[MISSING_ENTRY]) and (is_onehot or not keep_gaps)
    if not is_onehot:
        most = min(most, MOST_CODES - marks_missing)
    n_slots, others = len(kept), NO_SLOT
    if len(kept) > most:
        commonest_first = kept[np.argsort(-counts[kept], kind="stable")]
        kept, n_slots, others = np.sort(commonest_first[: most - 1]), most, most - 1
    lookup = np.full(len(counts), others)
    lookup[kept] = np.arange(len(kept))
    lookup[MISSING_ENTRY] = n_slots if marks_missing else NO_SLOT
    if not is_onehot and not keep_gaps:  # there is no NaN to fall back on
        commonest = FIRST_CATEGORY + counts[FIRST_CATEGORY:].argmax()
        lookup[lookup == NO_SLOT] = lookup[MISSING_ENTRY if marks_missing else commonest]
    return lookup, n_slots + marks_missing


def onehot_names(name: str, lookup: np.ndarray, categories: np.ndarray) -> list[str]:
    pool = lookup[UNSEEN_ENTRY]
    slots = lookup[FIRST_CATEGORY : FIRST_CATEGORY + len(categories)]
    words = [str(category) for category in categories[(slots != pool) & (slots != NO_SLOT)]]
    if pool != NO_SLOT:
        words.append("other")
    if lookup[MISSING_ENTRY] != NO_SLOT:
        words.append("missing")
    return [f"{name}_{word}" for word in words] or [name]
