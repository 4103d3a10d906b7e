"""Reading the file that lists groups of columns, with their prices."""

from argparse import Namespace
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from skfrank._base import listing, suggest
from skfrank._io.columns import Column
from skfrank._io.options import Reading, shown
from skfrank._io.read import read_columns
from skfrank._io.text_notes import plain_spelling

Groups = dict[str, list[str]]


def read_groups(arguments: Namespace, known: list[str]) -> tuple[Groups, dict[str, float] | None]:
    """Each group's columns, and the prices if there are any. `known` are the table's columns."""
    if (file := getattr(arguments, "column_groups", None)) is None:
        if getattr(arguments, "budget", None) is not None:
            raise ValueError("--budget needs prices. List them in a file for --column-groups.")
        return {}, None
    reading = Reading(file)
    listed = {column.name.strip().lower(): column for column in read_columns(Path(file), reading)}
    if "column" not in listed or not {"group", "price"} & listed.keys():
        raise reading.error(
            f"its header must name 'column', 'group' and, if wanted, 'price'. "
            f"It has {listing(listed)}."
        )
    names = _texts(listed["column"])
    labels = _texts(listed["group"]) if "group" in listed else [""] * len(names)
    amounts = _amounts(listed["price"], reading) if "price" in listed else [np.nan] * len(names)

    _check_spellings(labels, reading)
    by_spelling = {normalize("NFC", name): name for name in known}
    groups: Groups = {}
    prices: dict[str, float] = {}
    for name, label, price in zip(names, labels, amounts, strict=True):
        if name not in by_spelling:
            advice = suggest(name, known) or " Correct it, or take that row out."
            raise reading.error(f"{shown(name)} is not a column of the table.{advice}")
        group = label or by_spelling[name]
        groups.setdefault(group, []).append(by_spelling[name])
        if not np.isnan(price) and prices.setdefault(group, price) != price:
            raise reading.error(
                f"{shown(group)} has the prices {prices[group]:g} and {price:g}. A group is paid "
                "for once, so give its whole price, in one of its rows or in all."
            )
    return groups, prices or None


def _check_spellings(labels: list[str], reading: Reading) -> None:
    """A slip would split a group, and make one part of it free."""
    seen: dict[str, str] = {}
    for label in labels:
        first = seen.setdefault(plain_spelling(label), label)
        if first != label:
            raise reading.error(
                f"it has both {shown(first)} and {shown(label)} as groups. Spell them alike, or "
                "name them further apart."
            )


def _texts(column: Column) -> list[str]:
    """As they are written: a column may be called NA, or 007."""
    cells = column.cells() if column.cells else column.parse().texts()
    return [normalize("NFC", cell or "") for cell in cells]


def _amounts(column: Column, reading: Reading) -> list[float]:
    values = column.parse()
    for cell, text in zip(_texts(column), values.texts(), strict=True):
        if cell and text is None:
            raise reading.error(
                f"{shown(cell)} is no price. Write a number, or nothing if it is free."
            )
    if values.kind() != "number":
        raise reading.error(
            "its prices are not all numbers. Write a number, or nothing if it is free."
        )
    return list(np.asarray(values.array, float).tolist())


def as_options(groups: Groups, prices: dict[str, float] | None, features: Any) -> dict[str, Any]:
    """The library's arguments, without the columns that are no features."""
    present = {name: [each for each in groups[name] if each in features] for name in groups}
    present = {name: columns for name, columns in present.items() if columns}
    options: dict[str, Any] = {"column_groups": present} if groups else {}
    if prices is not None:
        options["prices"] = {name: price for name, price in prices.items() if name in present}
    return options
