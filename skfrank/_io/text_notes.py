"""Notes on a column that is read as text, though it may have been meant otherwise."""

from collections.abc import Callable
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from skfrank._base import option
from skfrank._io import dates, numbers
from skfrank._io.grid import Cells
from skfrank._io.options import Reading, shown


def plain_spelling(label: str) -> str:
    """The same for labels that differ only by a likely slip, such as case or a final full stop."""
    return normalize("NFKC", label).casefold().rstrip(".")


def first_odd_number(column: Cells, reading: Reading) -> int:
    """The first cell that does not go with the commonest decimal mark and unit."""
    cells, sample = column.labels, list(filter(None, column.of_rows(slice(1000))))
    marks = reading.decimal or ".,"
    mark = max(marks, key=lambda m: sum(bool(numbers.spell_number(c, m)) for c in sample))
    units = [number[1] for cell in sample if (number := numbers.spell_number(cell, mark))]
    unit = max(sorted(set(units)), key=units.count, default="")
    for index, cell in enumerate(cells):
        number = numbers.spell_number(cell, mark)
        if cell and (number is None or (number[1] != unit and float(number[0]))):
            return index
    return cells.index(next(filter(None, cells)))


def first_odd_date(cells: list[str], reading: Reading) -> int:
    """The cell at which the last order of day and month stops fitting."""
    orders = [reading.date_order] if reading.date_order else ["dmy", "mdy"]
    for index, cell in enumerate(cells):
        if cell and not (orders := [o for o in orders if dates.spell_date(cell, o)]):
            return index
    return 0


@dataclass
class TextNotes:
    """The checks of one column. `note` takes a message, and may take the index of its label."""

    name: str
    reading: Reading
    missing_words: frozenset[str]
    note: Callable[..., None]

    @property
    def _as_numeric(self) -> str:
        """The option that reads this column as numbers."""
        return option("numeric", [self.name[:200]])

    def padded_numbers(self, spelled: list[str]) -> None:
        if numbers.could_be_counts(spelled):
            padded = next(text for text in spelled if len(text) > 1 and text[0] == "0")
            self.note(
                f"has leading zeros, as in {shown(padded)}, so it is "
                "read as text and ranked as categories. If it holds numbers, pass "
                f"{self._as_numeric}.",
            )

    def units(self, labels: list[str]) -> bool:
        """Whether the cells are numbers with a unit, which has then been said."""
        sample = list(filter(None, labels[:200]))
        if not any(map(numbers.split_unit, sample[:10])):
            return False
        parts = {label: part for label in sample if (part := numbers.split_unit(label))}
        units = sorted({unit for _, unit in parts.values()})
        # Short codes such as 4G or 12A look alike, but have no space and no fraction.
        looks_measured = any(not label.isalnum() for label in parts) or (
            len(units) == 1 and len(parts) > 4
        )
        if len(parts) < max(2, len(sample) / 2) or len(units) > 3 or not looks_measured:
            return False
        example = next(iter(parts))
        advice = "To rank the numbers, write them in one unit and"
        if len(units) == 1:
            advice = "To drop the unit,"
        self.note(
            f"holds numbers with the unit {' or '.join(map(shown, units))}, as in "
            f"{shown(example)}, so it is read as text and ranked as categories. {advice} pass "
            f"{self._as_numeric}.",
            labels.index(example),
        )
        return True

    def near_misses(self, column: Cells) -> None:
        """One stray cell turns numbers into categories, which rank very differently."""
        cells = column.labels
        known = np.flatnonzero(np.array(list(map(bool, cells)))[column.codes])
        sample = column.of_rows(known[:: len(known) // 200 + 1])
        if not sample or all(cell.startswith("(") for cell in sample):
            return
        numeric = list(filter(numbers.is_number, sample))
        if 2 * len(numeric) >= len(sample) and not numbers.are_codes(numeric):
            kind, parameter, index = "numbers", "decimal", first_odd_number(column, self.reading)
            is_of_kind = numbers.is_number(cells[index])
        elif 2 * sum(map(dates.is_date, sample)) >= len(sample):
            kind, parameter, index = "dates", "date_order", first_odd_date(cells, self.reading)
            is_of_kind = dates.is_date(cells[index])
        else:
            return
        if is_of_kind:
            advice = f"Write them all in one way, and check {option(parameter)}."
        else:
            as_missing = option("missing", [cells[index][:40]])
            advice = f"Correct it, or pass {as_missing} if it stands for a missing value."
            if kind == "numbers":
                advice += f" With {self._as_numeric}, all such cells are missing values."
        self.note(
            f"has {shown(cells[index])} among its {kind}, so it is read as text and ranked as "
            f"categories. {advice}",
            index,
        )

    def odd_spellings(self, cells: list[str]) -> None:
        labels = dict.fromkeys(cells)
        others = labels.keys() - self.missing_words
        if len(labels) > 1000:
            return
        seen: dict[str, str] = {}
        for label in labels:
            if label in others and len(label) > 2:  # in short codes, case often does matter
                first = seen.setdefault(plain_spelling(label), label)
                if normalize("NFC", first) != normalize("NFC", label):
                    problem = f"has both {shown(first)} and {shown(label)}, as two categories."
                    advice = "If they are one, spell them alike."
                    self.note(f"{problem} {advice}", cells.index(label))
                    return
