"""What a column of cells holds: numbers, dates, truth values or text."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import filterfalse, islice
from unicodedata import normalize

import numpy as np
import pandas as pd

from skfrank._base import counted, option
from skfrank._io import dates, numbers
from skfrank._io.columns import Values, as_text, in_order
from skfrank._io.grid import Cells, Grid
from skfrank._io.options import Reading, shown
from skfrank._io.plain import PlainColumns, parse_plain_columns
from skfrank._io.text_notes import TextNotes, first_odd_date, first_odd_number
from skfrank._table.spelled_numbers import FEWEST_NUMBERS, MOST_WORDS

MISSING_WORDS = frozenset({
    "", "?", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "<NA>", "\\N",
    "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
    "#FIELD!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#UNKNOWN!", "#PYTHON!", "#GETTING_DATA",
})  # fmt: skip
# Among words these could be categories, but among numbers or dates they can only be missing values.
NO_NUMBER = MISSING_WORDS | {"-", "--", "\u2013", "\u2014", ".", "~", "na", "n.a.", "NAN"}
ORANGE_MISSING = frozenset({"~", "."})
_YEAR_AND_MONTH = re.compile(r"\d{4}-\d\d")
_CODE = re.compile(r"[A-Z]{2}|APAC|EMEA|LATAM")  # of a country or a region
_TRUTH = {"true": True, "false": False, "": None}


def _blanked(cells: list[str], missing: frozenset[str]) -> list[str]:
    if missing.isdisjoint(cells):
        return cells
    return ["" if cell in missing else cell for cell in cells]


def as_numeric(name: str, parse: Callable[[], Values], reading: Reading) -> Values:
    """A column that the file declares as text or categories, and the user as numbers."""
    if (values := parse()).kind() == "number":
        return values
    grid = Grid(1, reading, ",")
    for text in values.texts():
        grid.add(0, [text or ""])
    return Interpreter(grid, [name], reading).numbers_or_missing(0)


class Interpreter:
    """Parses a grid's columns. What one column leaves open, the others may settle.

    It works on a column's different cells, its labels, and an `index` is a position among those.
    A transposed table has `column_lines` in place of a line for each row.
    """

    def __init__(
        self,
        grid: Grid,
        names: Sequence[str],
        reading: Reading,
        column_lines: list[int] | None = None,
    ) -> None:
        self._grid, self._names, self._reading = grid, names, reading
        self._column_lines = column_lines
        self._missing_words = (
            MISSING_WORDS if reading.missing is None else frozenset({"", "?", *reading.missing})
        )
        self._no_number = self._missing_words | NO_NUMBER
        self._sentinels = {
            float(word) for word in self._missing_words if numbers.PLAIN.fullmatch(word)
        }

    def infer(self, position: int) -> Values:
        if values := self._plain_numbers(position) or self._stored_numbers(position):
            return values
        cells = self._cells(position)
        bare = _blanked(cells.labels, self._no_number)
        note = partial(self._note, position)
        notes = TextNotes(self._names[position], self._reading, self._missing_words, note)
        if not any(bare):
            if self._missing_words.issuperset(cells.labels):
                return numbers.as_floats(bare).take(cells.codes)
        elif (spelled := self._spell_numbers(position, bare)) is not None:
            if numbers.are_codes(spelled):
                notes.padded_numbers(spelled)
            elif values := numbers.as_numbers(spelled):
                return values.take(cells.codes)
            else:
                note("holds whole numbers too long for 64 bits, and is kept as text.")
            return self.text(position)
        elif values := self._times(position, bare) or self._truth(cells.labels):
            return values.take(cells.codes)
        if self._has_stray_words(position, bare):
            return self.numbers_or_missing(position)
        if not notes.units(bare):
            notes.near_misses(Cells(bare, cells.codes))
        notes.odd_spellings(cells.labels)
        return self.text(position)

    def _has_stray_words(self, position: int, labels: list[str]) -> bool:
        """Whether these are numbers, but for a few words such as "unknown"."""
        strays = list(islice(filterfalse(numbers.is_number, filter(None, labels)), MOST_WORDS + 1))
        rest = _blanked(labels, frozenset(strays))
        if not 0 < len(strays) <= MOST_WORDS or sum(map(bool, rest)) < FEWEST_NUMBERS:
            return False
        spelled = self._spell_numbers(position, rest)
        return spelled is not None and not numbers.are_codes(spelled)

    def _missing_among(self, position: int) -> frozenset[str]:
        """Among codes such as EU and AS, NA is one more, unless the user says what is missing."""
        labels = self._cells(position).labels
        if self._reading.missing is not None or "NA" not in labels:
            return self._missing_words
        others = set(labels) - self._missing_words
        if not all(map(_CODE.fullmatch, others)) or others <= {"NO", "OK", "ON"}:
            return self._missing_words
        advice = f"If it is a missing value, pass {option('missing', ['NA'])}."
        self._note(
            position, f"has 'NA', read as a code like the others. {advice}", labels.index("NA")
        )
        return self._missing_words - {"NA"}

    def text(self, position: int) -> Values:
        labels, codes = self._words(position, self._missing_among(position))
        return Values(as_text([label or None for label in labels])[codes])

    def categories(
        self, position: int, declared: list[str] | None, also_missing: frozenset[str] = frozenset()
    ) -> Values:
        missing = self._missing_words if declared else self._missing_among(position)
        labels, codes = self._words(position, (missing | also_missing).difference(declared or ()))
        order = in_order(set(labels) - {""}) if declared is None else declared
        code_of = {"": -1} | {label: code for code, label in enumerate(order)}
        for index, label in enumerate(labels):
            if label not in code_of:
                raise self._refusal(position, index, "one of its values")
        recoded = np.array([code_of[label] for label in labels])[codes]
        return Values(pd.Categorical.from_codes(recoded, order))

    def numbers(self, position: int) -> Values:
        """A column that the file declares to be numbers."""
        if values := self._plain_numbers(position):
            return Values(values.array.astype(float, copy=False), values.spell)
        cells = self._bare(position)
        return numbers.as_floats(self._all_numbers(position, cells)).take(cells.codes)

    def numbers_or_missing(self, position: int) -> Values:
        """A column that the user declares to be numbers."""
        labels, codes = self._bare(position)
        labels = self._without_unit(position, labels)
        strays = [i for i, label in enumerate(labels) if label and not numbers.is_number(label)]
        kept = _blanked(labels, frozenset(labels[index] for index in strays))
        if strays and not any(kept):
            advice = f"Leave it out of {option('numeric')}."
            problem = f"holds no numbers, but {shown(labels[strays[0]])}."
            raise self._error(position, f"{problem} {advice}", strays[0])
        if strays:
            missing = counted(int(np.isin(codes, strays).sum()), "missing value")
            problem = f"has {missing} in place of what is no number, such as"
            self._note(position, f"{problem} {shown(labels[strays[0]])}.", strays[0])
        spelled = self._all_numbers(position, Cells(kept, codes))
        return (numbers.as_numbers(spelled) or numbers.as_floats(spelled)).take(codes)

    def _without_unit(self, position: int, labels: list[str]) -> list[str]:
        """If most cells have a unit, it must be the same in all."""
        parts = list(map(numbers.split_unit, labels))
        if 2 * sum(map(bool, parts)) < max(1, sum(map(bool, labels))):
            return labels
        first, unit = next((index, part[1]) for index, part in enumerate(parts) if part)
        for index, (label, part) in enumerate(zip(labels, parts, strict=True)):
            is_bare = numbers.is_number(label) and label.strip("0.,")  # zero needs no unit
            if is_bare or (part and part[1] != unit):
                problem = f"mixes units, as in {shown(labels[first])} and {shown(label)}."
                raise self._error(position, f"{problem} Write them all in one.", index)
        return [part[0] if part else label for label, part in zip(labels, parts, strict=True)]

    def times(self, position: int) -> Values:
        """A column that the file declares to be times, which may be given in seconds."""
        labels, codes = self._bare(position)
        if numbers.are_plain(labels):
            return numbers.as_floats(labels).take(codes)
        labels = [f"{label}-01" if _YEAR_AND_MONTH.fullmatch(label) else label for label in labels]
        if values := self._times(position, labels):
            return values.take(codes)
        index = first_odd_date(labels, self._reading)
        raise self._refusal(position, index, "a date like the others")

    def always_rises(self, position: int) -> bool:
        """Whether pandas parsed the column as numbers, each above the one before."""
        array = self._parsed.numbers.get(position)
        return array is not None and bool((array[1:] > array[:-1]).all())

    def _cells(self, position: int) -> Cells:
        _ = self._parsed  # the one pass over a large table, which also gets its columns of text
        return self._grid.cells(position)

    def _bare(self, position: int) -> Cells:
        labels, codes = self._cells(position)
        return Cells(_blanked(labels, self._no_number), codes)

    def _words(self, position: int, missing: frozenset[str]) -> Cells:
        labels, codes = self._cells(position)
        return Cells(
            ["" if cell in missing else normalize("NFC", str(cell)) for cell in labels], codes
        )

    def _truth(self, labels: list[str]) -> Values | None:
        words = _blanked(labels[:50], self._missing_words)
        if len(labels) > 50 or not _TRUTH.keys() >= set(map(str.lower, words)):
            return None
        truth = [_TRUTH[word.lower()] for word in words]
        array = pd.array(truth, dtype="boolean") if None in truth else np.array(truth)
        return Values(array, lambda: words)

    @cached_property
    def _parsed(self) -> PlainColumns:
        return parse_plain_columns(self._grid, self._reading.decimal, self._no_number)

    def _plain_numbers(self, position: int) -> Values | None:
        """The column as pandas parsed it, unless its decimal mark needs a closer look."""
        if position not in self._parsed.numbers:
            return None
        if position in self._parsed.doubtful and not self._is_point_safe:
            return None

        def spell() -> np.ndarray:
            labels, codes = self._bare(position)
            spelled = numbers.spell_numbers(labels, self._parsed.mark) or labels
            return np.array(self._without_sentinels(spelled), dtype=object)[codes]

        return Values(self._parsed.numbers[position], spell)

    def _stored_numbers(self, position: int) -> Values | None:
        """A sheet's numbers without the detour through text, unless they need a closer look."""
        array = None if self._sentinels else self._grid.stored_numbers(position, self._no_number)
        if array is None or np.isnan(array).all() or (np.abs(array) >= 2**53).any():
            return None
        if (array == array.round()).all():
            array = array.astype(np.int64)
        return Values(array, lambda: self._bare(position).of_rows())

    @cached_property
    def _is_point_safe(self) -> bool:
        """Whether 1.234 has a decimal point, with no need for a note."""
        others = (p for p in range(self._grid.width) if p not in self._parsed.numbers)
        may_be_point = self._parsed.mark == "." and self._grid.delimiter != ";"
        return may_be_point and "," not in map(self._mark_of, others)

    def _all_numbers(self, position: int, cells: Cells) -> list[str]:
        if (spelled := self._spell_numbers(position, cells.labels)) is None:
            index = first_odd_number(cells, self._reading)
            raise self._refusal(position, index, "a number like the others")
        return spelled

    def _mark_of(self, position: int) -> str:
        """The column's decimal mark, if it has one and can be read in one way only."""
        if position in self._parsed.numbers and position not in self._parsed.doubtful:
            return self._parsed.mark if self._parsed.numbers[position].dtype == float else ""
        readings = numbers.readings(self._bare(position).labels)
        return min(readings) if len(readings) == 1 else ""

    @cached_property
    def _marks_in_use(self) -> set[str]:
        return set(map(self._mark_of, range(self._grid.width))) - {""}

    def _spell_numbers(self, position: int, cells: list[str]) -> list[str] | None:
        spelled = self._choose_reading(position, cells)
        return spelled and self._without_sentinels(spelled)

    def _without_sentinels(self, spelled: list[str]) -> list[str]:
        if not self._sentinels:
            return spelled
        return ["" if text and float(text) in self._sentinels else text for text in spelled]

    def _choose_reading(self, position: int, cells: list[str]) -> list[str] | None:
        if self._reading.decimal:
            return numbers.spell_numbers(cells, self._reading.decimal)
        readings, delimiter = numbers.readings(cells), self._grid.delimiter
        point, comma = (option("decimal", mark) for mark in ".,")
        if readings.keys() == {","} and delimiter == "," and "." in self._marks_in_use:
            self._note(
                position,
                "is read with a decimal comma, though other columns have a point. "
                f"If it holds lists and not numbers, pass {point}.",
            )
        if len(readings) < 2:
            return next(iter(readings.values()), None)
        mark = min(self._marks_in_use) if len(self._marks_in_use) == 1 else None
        # Between commas, a quoted "1,2" in another column may be a list, and proves little.
        if mark and mark != delimiter:
            return readings[mark]
        index = next(i for i, text in enumerate(readings["."]) if text != readings[","][i])
        doubt = (
            f"holds {shown(cells[index])}, which is {readings['.'][index]} with {point} and "
            f"{readings[','][index]} with {comma}."
        )
        has_comma = "," in cells[index]
        if delimiter == ";" or (has_comma and delimiter != ","):
            raise self._error(position, f"{doubt} Pass the one that is meant.", index)
        if has_comma or self._marks_in_use:
            self._note(position, f"{doubt} The {'second' if mark else 'first'} is assumed.", index)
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
        for position in set(range(self._grid.width)).difference(self._parsed.numbers):
            readings = self._date_readings(self._bare(position).labels)
            if len(readings) == 1:
                orders |= readings.keys() - {""}
        return orders

    def _times(self, position: int, labels: list[str]) -> Values | None:
        readings = self._date_readings(labels)
        if not readings:
            return dates.as_clock_times(labels)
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
                raise self._error(position, f"{problem} Pass {day} or {month}.", labels.index(odd))
        if doubt := dates.doubtful_century(labels, readings[order]):
            self._note(position, *doubt)
        return dates.as_dates(readings[order])

    def _refusal(self, position: int, index: int, wanted: str) -> ValueError:
        problem = f"holds {shown(self._cells(position).labels[index])}, which is not {wanted}."
        return self._error(position, f"{problem} Correct the cell or the header.", index)

    def _error(self, position: int, message: str, index: int) -> ValueError:
        subject = f"column {shown(self._names[position])}"
        return self._reading.error(f"{subject} {message}", self._line(position, index))

    def _note(self, position: int, message: str, index: int | None = None) -> None:
        line = None if index is None else self._line(position, index)
        self._reading.note(f"column {shown(self._names[position])} {message}", line)

    def _line(self, position: int, index: int) -> int:
        if self._column_lines:
            return self._column_lines[position]
        return self._grid.lines[self._cells(position).first_row(index)]
