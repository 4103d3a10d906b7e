"""What a column of cells holds: numbers, dates, truth values or text."""

import re
from collections.abc import Sequence
from functools import cached_property
from unicodedata import normalize

import numpy as np
import pandas as pd

from skfrank._base import option
from skfrank._io import dates, numbers
from skfrank._io.columns import Grid, Values, as_text, distinct, in_order
from skfrank._io.options import Reading, shown

GAP_WORDS = frozenset({
    "", "?", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "<NA>", "\\N",
    "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!",
})  # fmt: skip
# Among words these could be categories, but among numbers or dates they can only be gaps.
NO_NUMBER = GAP_WORDS | {"-", "--", "\u2013", "\u2014", ".", "~", "na", "n.a.", "NAN"}
_TRUTH = {"true": True, "false": False, "": None}
_TWO_CAPITALS = re.compile(r"[A-Z]{2}")


def _blanked(cells: list[str], gaps: frozenset[str]) -> list[str]:
    return cells if gaps.isdisjoint(cells) else ["" if cell in gaps else cell for cell in cells]


class Interpreter:
    """Parses a grid's columns. What one column leaves open, the others may settle."""

    def __init__(self, grid: Grid, names: Sequence[str], reading: Reading, delimiter: str) -> None:
        self._grid, self._names, self._reading, self._delimiter = grid, names, reading, delimiter
        self._gaps = (
            GAP_WORDS if reading.missing is None else frozenset({"", "?", *reading.missing})
        )
        self._no_number = self._gaps | NO_NUMBER
        self._sentinels = {float(word) for word in self._gaps if numbers.PLAIN.fullmatch(word)}

    def infer(self, position: int) -> Values:
        cells = self._cells(position)
        bare = _blanked(cells, self._no_number)
        if not any(bare):
            if self._gaps.issuperset(cells):
                return numbers.as_floats(bare)
        elif (spelled := self._spell_numbers(position, bare)) is not None:
            if numbers.are_codes(spelled):
                return self.text(position)
            if (values := numbers.as_numbers(spelled)) is None:
                self._note(
                    position, "holds whole numbers too long for 64 bits, and is kept as text."
                )
            return values or self.text(position)
        elif values := self._times(position, bare) or self._truth(cells):
            return values
        self._note_near_misses(position, bare)
        self._note_odd_spellings(position, cells)
        return self.text(position)

    def text(self, position: int) -> Values:
        labels, codes = self._labels(position, self._gaps)
        return Values(as_text([label or None for label in labels])[codes])

    def categories(self, position: int, declared: Sequence[str] | None = None) -> Values:
        labels, codes = self._labels(position, self._gaps.difference(declared or ()))
        order = in_order(set(labels) - {""}) if declared is None else declared
        code_of = {"": -1, "~": -1, ".": -1} | {label: code for code, label in enumerate(order)}
        for index, label in enumerate(labels):
            if label not in code_of:
                raise self._refusal(position, int(np.argmax(codes == index)), "one of its values")
        recoded = np.array([code_of[label] for label in labels])[codes]
        return Values(pd.Categorical.from_codes(recoded, order))

    def numbers(self, position: int) -> Values:
        """A column that the file declares to be numbers."""
        bare = _blanked(self._cells(position), self._no_number)
        if (spelled := self._spell_numbers(position, bare)) is None:
            raise self._refusal(position, self._first_odd_number(bare), "a number like the others")
        return numbers.as_floats(spelled)

    def times(self, position: int) -> Values:
        """A column that the file declares to be times, which may be given in seconds."""
        bare = _blanked(self._cells(position), self._no_number)
        if numbers.are_plain(bare):
            return numbers.as_floats(bare)
        if values := self._times(position, bare):
            return values
        raise self._refusal(position, self._first_odd_date(bare), "a date like the others")

    def _cells(self, position: int) -> list[str]:
        cells = self._grid.column(position)
        if self._delimiter:  # a workbook's cells come stripped, and must keep their type
            return list(map(str.strip, cells))
        return cells

    def _labels(self, position: int, gaps: frozenset[str]) -> tuple[list[str], np.ndarray]:
        labels, codes = distinct(self._cells(position))
        return ["" if label in gaps else normalize("NFC", str(label)) for label in labels], codes

    def _truth(self, cells: list[str]) -> Values | None:
        labels, codes = distinct(cells)
        words = [label.lower() for label in _blanked(labels[:50], self._gaps)]
        if len(labels) > 50 or not _TRUTH.keys() >= set(words):
            return None
        truth = [_TRUTH[word] for word in words]
        array = pd.array(truth, dtype="boolean") if None in truth else np.array(truth)
        return Values(array, _blanked(labels, self._gaps)).take(codes)

    def _number_readings(self, cells: list[str]) -> dict[str, list[str]]:
        """The column under each decimal mark that fits; under "" if the mark does not matter."""
        point = numbers.spell_numbers(cells, ".")
        if point is cells and "." not in "".join(cells):
            return {"": cells}
        comma = numbers.spell_numbers(cells, ",")
        if point is not None and point == comma:
            return {"": point}
        return {mark: found for mark, found in ((".", point), (",", comma)) if found is not None}

    @cached_property
    def _marks_in_use(self) -> set[str]:
        """The decimal marks of the columns that can be read in one way only."""
        marks: set[str] = set()
        for position in range(self._grid.width):
            readings = self._number_readings(_blanked(self._cells(position), self._no_number))
            if len(readings) == 1:
                marks |= readings.keys() - {""}
        return marks

    def _spell_numbers(self, position: int, cells: list[str]) -> list[str] | None:
        spelled = self._choose_reading(position, cells)
        if spelled is None or not self._sentinels:
            return spelled
        return ["" if text and float(text) in self._sentinels else text for text in spelled]

    def _choose_reading(self, position: int, cells: list[str]) -> list[str] | None:
        if self._reading.decimal:
            return numbers.spell_numbers(cells, self._reading.decimal)
        readings = self._number_readings(cells)
        point, comma = (option("decimal", mark) for mark in ".,")
        if readings.keys() == {","} and self._delimiter == "," and "." in self._marks_in_use:
            self._note(
                position,
                "is read with a decimal comma, though other columns have a point. "
                f"If it holds lists and not numbers, pass {point}.",
            )
        if len(readings) < 2:
            return next(iter(readings.values()), None)
        mark = min(self._marks_in_use) if len(self._marks_in_use) == 1 else None
        # Between commas, a quoted "1,2" in another column may be a list, and proves little.
        if mark and mark != self._delimiter:
            return readings[mark]
        row = next(i for i, text in enumerate(readings["."]) if text != readings[","][i])
        doubt = (
            f"holds {shown(cells[row])}, which is {readings['.'][row]} with {point} and "
            f"{readings[','][row]} with {comma}."
        )
        has_comma = "," in cells[row]
        if self._delimiter == ";" or (has_comma and self._delimiter != ","):
            raise self._error(position, f"{doubt} Pass the one that is meant.", row)
        if has_comma or self._marks_in_use:
            self._note(position, f"{doubt} The {'second' if mark else 'first'} is assumed.", row)
        return readings[mark or "."]

    def _date_readings(self, labels: list[str]) -> dict[str, list[str]]:
        """The column in each order that fits; under "" if the order does not matter."""
        if self._reading.date_order:
            spelled = dates.spell_dates(labels, self._reading.date_order)
            return {} if spelled is None else {"": spelled}
        day_first = dates.spell_dates(labels, "dmy")
        if day_first == labels:
            return {"": labels}
        month_first = dates.spell_dates(labels, "mdy")
        if day_first is not None and day_first == month_first:
            return {"": day_first}
        found = (("dmy", day_first), ("mdy", month_first))
        return {order: spelled for order, spelled in found if spelled is not None}

    @cached_property
    def _orders_in_use(self) -> set[str]:
        orders: set[str] = set()
        for position in range(self._grid.width):
            readings = self._date_readings(_blanked(self._cells(position), self._no_number))
            if len(readings) == 1:
                orders |= readings.keys() - {""}
        return orders

    def _times(self, position: int, cells: list[str]) -> Values | None:
        labels, codes = distinct(cells)
        readings = self._date_readings(labels)
        if not readings:
            clock = dates.as_clock_times(labels)
            return clock and clock.take(codes)
        order = min(readings)
        if len(readings) > 1:
            odd = next(
                label for label, one, other in zip(labels, *readings.values(), strict=True)
                if one != other
            )  # fmt: skip
            if "." in odd[:3]:
                order = "dmy"  # nobody writes the month first with points
            elif len(self._orders_in_use) == 1:
                order = min(self._orders_in_use)
            else:
                day, month = (option("date_order", order) for order in readings)
                problem = f"holds {shown(odd)}, with the day or the month first."
                raise self._error(position, f"{problem} Pass {day} or {month}.", cells.index(odd))
        return dates.as_dates(readings[order]).take(codes)

    def _first_odd_number(self, cells: list[str]) -> int:
        """The first cell that does not go with the commonest decimal mark and unit."""
        sample = [cell for cell in cells[:1000] if cell]
        marks = self._reading.decimal or ".,"
        mark = max(marks, key=lambda m: sum(bool(numbers.spell_number(c, m)) for c in sample))
        units = [number[1] for cell in sample if (number := numbers.spell_number(cell, mark))]
        unit = max(sorted(set(units)), key=units.count, default="")
        for row, cell in enumerate(cells):
            number = numbers.spell_number(cell, mark)
            if cell and (number is None or (number[1] != unit and float(number[0]))):
                return row
        return cells.index(next(filter(None, cells)))

    def _first_odd_date(self, cells: list[str]) -> int:
        """The cell at which the last order of day and month stops fitting."""
        orders = [self._reading.date_order] if self._reading.date_order else ["dmy", "mdy"]
        for row, cell in enumerate(cells):
            if cell and not (orders := [o for o in orders if dates.spell_date(cell, o)]):
                return row
        return 0

    def _note_near_misses(self, position: int, cells: list[str]) -> None:
        """One stray cell turns numbers into categories, which rank very differently."""
        known = [cell for cell in cells if cell]
        sample = known[:: len(known) // 200 + 1]
        if not sample or all(cell.startswith("(") for cell in sample):
            return
        numeric = list(filter(numbers.is_number, sample))
        if 2 * len(numeric) >= len(sample) and not numbers.are_codes(numeric):
            kind, parameter, row = "numbers", "decimal", self._first_odd_number(cells)
            is_of_kind = numbers.is_number(cells[row])
        elif 2 * sum(map(dates.is_date, sample)) >= len(sample):
            kind, parameter, row = "dates", "date_order", self._first_odd_date(cells)
            is_of_kind = dates.is_date(cells[row])
        else:
            return
        if is_of_kind:
            advice = f"Write them all in one way, and check {option(parameter)}."
        else:
            gap = option("missing", [cells[row][:40]])
            advice = f"Correct it, or pass {gap} if it stands for a gap."
        self._note(
            position,
            f"has {shown(cells[row])} among its {kind}, so it is read as text and ranked as "
            f"categories. {advice}",
            row,
        )

    def _note_odd_spellings(self, position: int, cells: list[str]) -> None:
        labels = dict.fromkeys(cells)
        others = labels.keys() - self._gaps
        could_be_code = "NA" in labels and "NA" in self._gaps and self._reading.missing is None
        if could_be_code and others and all(map(_TWO_CAPITALS.fullmatch, others)):
            keep = option("missing", ["?"])
            advice = f"If it is a code like the others, pass {keep}."
            self._note(position, f"has 'NA', read as a gap. {advice}", cells.index("NA"))
        if len(labels) > 1000:
            return
        seen: dict[str, str] = {}
        for label in labels:
            if label in others and len(label) > 2:  # in short codes, case often does matter
                first = seen.setdefault(normalize("NFKC", label).casefold().rstrip("."), label)
                if normalize("NFC", first) != normalize("NFC", label):
                    problem = f"has both {shown(first)} and {shown(label)}, as two categories."
                    advice = "If they are one, spell them alike."
                    self._note(position, f"{problem} {advice}", cells.index(label))
                    return

    def _refusal(self, position: int, row: int, wanted: str) -> ValueError:
        problem = f"holds {shown(self._cells(position)[row])}, which is not {wanted}."
        return self._error(position, f"{problem} Correct the cell or the header.", row)

    def _error(self, position: int, message: str, row: int) -> ValueError:
        return self._reading.error(
            f"column {shown(self._names[position])} {message}", self._grid.lines[row]
        )

    def _note(self, position: int, message: str, row: int | None = None) -> None:
        line = None if row is None else self._grid.lines[row]
        self._reading.note(f"column {shown(self._names[position])} {message}", line)
