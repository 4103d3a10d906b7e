"""Learning an encoding from a `Table`, and applying it to another with the same category codes.

Each column is treated by itself, from the rows alone. So its outputs are the same, to the last
bit, whatever other columns there are, and whichever unused categories are declared. That lets a
curve encode a fold once, and slice the result for every prefix.

An encoding is a dict of plain arrays. Pickles hold it, so it must stay readable.

is_onehot : bool, ().
sources : int64, (outputs,). Each output's input column. They rise, and leave none out.
numeric : int64. The positions of the numeric columns. These have an item for each:
    unit, centre, spread, fill : float64. The fields of `numbers.Scaling`.
    marked : bool. Whether a missing indicator follows it.
categorical : int64. The positions of the other columns. For the i-th of them:
    lookups[offsets[i]:offsets[i + 1]] : int64. From `categories.learn_lookup`.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from skfrank._base import check_choice, check_count, option
from skfrank._models.encoder import categories, numbers
from skfrank._table import Table

Encoding = dict[str, np.ndarray]

_CELLS_AT_ONCE = 100_000  # the temporary arrays then stay in the cache


def learn_encoding(table: Table, encoder: Any) -> Encoding:
    """What a `TableEncoder` with these parameters learns from these rows."""
    is_onehot, most, keep_gaps = _options_of(encoder)
    table = table.dense("TableEncoder")
    numeric = np.flatnonzero(table.n_categories == 0)
    categorical = np.flatnonzero(table.n_categories)
    widths = np.ones(table.n_columns, np.int64)

    scaling, marked = np.empty((4, len(numeric))), np.zeros(len(numeric), bool)
    for span in _blocks(len(numeric), table.n_rows):
        values = table.values[numeric[span]]
        if is_onehot:
            missing = np.isnan(values)
            marked[span] = missing.any(axis=1) & ~missing.all(axis=1)
            scaling[:, span] = numbers.standard_scaling(values)
        else:
            scaling[:, span] = numbers.tree_scaling(values, keep_gaps)
    widths[numeric] += marked

    lookups = []
    for position in categorical:
        entries = categories.entries_of(table.values[position])
        n_categories = table.n_categories[position]
        lookup, n_slots = categories.learn_lookup(entries, n_categories, most, is_onehot, keep_gaps)
        lookups.append(lookup)
        widths[position] = n_slots if is_onehot else 1

    return {
        "is_onehot": np.array(is_onehot),
        "sources": np.repeat(np.arange(table.n_columns), widths),
        "numeric": numeric,
        **numbers.Scaling(*scaling)._asdict(),
        "marked": marked,
        "categorical": categorical,
        "lookups": np.concatenate([np.zeros(0, np.int64), *lookups]),
        "offsets": np.cumsum([0, *map(len, lookups)]),
    }


def apply_encoding(encoding: Encoding, table: Table) -> np.ndarray:
    """float64, (rows, outputs), in column order: its first k columns are contiguous too."""
    table = table.dense("TableEncoder")
    numeric, categorical = encoding["numeric"], encoding["categorical"]
    starts = encoding["sources"].searchsorted(np.arange(table.n_columns))
    out = np.zeros((len(encoding["sources"]), table.n_rows))

    for span in _blocks(len(numeric), table.n_rows):
        values, at = table.values[numeric[span]], starts[numeric[span]]
        scaling = numbers.Scaling(*(encoding[name][span] for name in numbers.Scaling._fields))
        out[at] = numbers.scale(values, scaling)
        marked = encoding["marked"][span]
        out[at[marked] + 1] = np.isnan(values[marked])

    for span in _blocks(len(categorical), table.n_rows):
        entries = categories.entries_of(table.values[categorical[span]])
        at = starts[categorical[span]]
        slots = encoding["lookups"][entries + encoding["offsets"][span, None]]
        has_slot = slots != categories.NO_SLOT
        if encoding["is_onehot"]:
            cells = (at[:, None] + slots) * table.n_rows + np.arange(table.n_rows)
            out.ravel()[cells[has_slot]] = 1.0
        else:
            out[at] = np.where(has_slot, slots, np.nan)
    return out.T


def output_names(
    encoding: Encoding, names: Sequence[str], known: Mapping[int, np.ndarray]
) -> list[str]:
    """A different name for each output, from the inputs' names and `known` categories."""
    blocks = [[name] for name in names]
    if encoding["is_onehot"]:
        for position in encoding["numeric"][encoding["marked"]]:
            blocks[position].append(f"{names[position]}_missing")
        for position, lookup in _lookups(encoding):
            blocks[position] = categories.onehot_names(names[position], lookup, known[position])
    # An input's own name is never the one to give way.
    taken = {name for name, block in zip(names, blocks, strict=True) if block[0] == name}
    for name, block in zip(names, blocks, strict=True):
        for place in range(block[0] == name, len(block)):
            wanted, repeats = block[place], 0
            while block[place] in taken:
                repeats += 1
                block[place] = f"{wanted}.{repeats}"
            taken.add(block[place])
    return [name for block in blocks for name in block]


def count_codes(encoding: Encoding) -> dict[int, int]:
    """For each output that holds the codes of categories, how many there are."""
    if encoding["is_onehot"]:
        return {}
    return {position: int(lookup.max()) + 1 for position, lookup in _lookups(encoding)}


def _lookups(encoding: Encoding) -> Iterator[tuple[int, np.ndarray]]:
    offsets = encoding["offsets"]
    for index, position in enumerate(encoding["categorical"].tolist()):
        yield position, encoding["lookups"][offsets[index] : offsets[index + 1]]


def _blocks(n_columns: int, n_rows: int) -> list[slice]:
    step = max(1, _CELLS_AT_ONCE // max(1, n_rows))
    return [slice(start, min(start + step, n_columns)) for start in range(0, n_columns, step)]


def _options_of(encoder: Any) -> tuple[bool, int, bool]:
    """Whether it is one-hot, `max_categories` and `keep_gaps`, checked."""
    kind = check_choice("categories", encoder.categories, ("onehot", "ordinal"))
    most = check_count("max_categories", encoder.max_categories)
    if not isinstance(encoder.keep_gaps, bool | np.bool_):
        raise ValueError(f"{option('keep_gaps')} must be True or False; got {encoder.keep_gaps!r}.")
    return kind == "onehot", most, bool(encoder.keep_gaps)
