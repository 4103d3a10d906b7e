"""Which of a file's first rows names the columns, if any does."""

from collections import Counter
from itertools import pairwise, zip_longest
from typing import NamedTuple

from skfrank._io.dates import CLOCK, is_date
from skfrank._io.grid import Row
from skfrank._io.inference import MISSING_WORDS, NO_NUMBER
from skfrank._io.numbers import PLAIN, is_number

_MOST_TITLES = 50
_MOST_COLUMNS = 200  # looked at closely; half from each end of a wider table


def is_quantity(cell: str) -> bool:
    return is_number(cell) or is_date(cell) or bool(CLOCK.fullmatch(cell))


def n_filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def usual_width(rows: list[Row]) -> int:
    """The commonest length of a row, titles aside. Of equals, the first."""
    widths = Counter(len(cells) for _, cells in rows if n_filled(cells) > 1)
    return widths.most_common(1)[0][0] if widths else len(rows[0][1])


class _Signs(NamedTuple):
    """How one row's cells compare with the rest of their columns."""

    words: int  # text above numbers
    numbers: list[str]  # numbers above numbers
    familiar: int  # text that its column has elsewhere too
    novel: int  # text that stands alone in a column of few values
    texts: int  # any cell above text


class Head:
    """The first rows of a table: stripped, none of them empty."""

    def __init__(self, rows: list[Row], usually_bare: bool) -> None:
        self._rows, self._usually_bare = rows, usually_bare
        self.width = width = usual_width(rows)
        body = [cells for _, cells in rows if len(cells) == width]
        self._fullest = max(map(n_filled, body))
        half = _MOST_COLUMNS // 2
        self._numeric: set[int] = set()
        self._counts: dict[int, Counter[str]] = {}
        self._copies = Counter(map(tuple, body))
        for position in sorted({*range(width)[:half], *range(width)[-half:]}):
            column = [cells[position] for cells in body]
            # The last rows of the sample are the likeliest to be data.
            known = [cell for cell in column[len(column) // 2 :] if cell not in NO_NUMBER][-30:]
            if known and 2 * sum(map(is_quantity, known)) > len(known):
                self._numeric.add(position)
            self._counts[position] = Counter(cell for cell in column if cell)

    def find_names(self) -> tuple[int, bool]:
        """The position of the table's first row, and whether that row holds names."""
        rows = [cells for _, cells in self._rows[:_MOST_TITLES]]
        starts = [i for i, cells in enumerate(rows) if not self._is_title(cells)] or [0]
        candidates: list[int] = []
        for index, following in zip_longest(starts, starts[1:]):
            if self._are_names(rows[index]):
                candidates.append(index)
            elif self._is_mostly_filled(rows[index]) and (
                following is None or not self._are_names(rows[following]) or candidates
            ):
                break
        if not candidates:
            return starts[0], False
        complete = [index for index in candidates if self._is_complete(rows[index])]
        set_apart = [
            index
            for index in complete
            if index
            and self._rows[index][0] > self._rows[index - 1][0] + 1
            and (signs := self._signs(rows[index])).words
            and not signs.numbers
        ]
        fullest = max(candidates, key=lambda index: len(set(rows[index]) - {""}))
        return (set_apart or complete or [fullest])[0], True

    def are_numbers_as_names(self, cells: list[str]) -> bool:
        signs = self._signs(cells)
        return bool(signs.numbers) and not signs.words

    def are_units(self, cells: list[str]) -> bool:
        """Whether the row below the names has only words, such as "kg", above the numbers."""
        signs = self._signs(cells)
        marks = sum(cells[p] not in MISSING_WORDS for p in self._numeric if p < len(cells))
        return not (signs.numbers or signs.familiar) and marks >= (2 if signs.texts else 1)

    def _is_title(self, cells: list[str]) -> bool:
        is_remark = cells[0].startswith("#") and len(cells) != self.width
        return is_remark or (n_filled(cells) == 1 < self._fullest and not is_number(max(cells)))

    def _is_mostly_filled(self, cells: list[str]) -> bool:
        return len(cells) == self.width and 2 * n_filled(cells) > self._fullest

    def _is_complete(self, cells: list[str]) -> bool:
        """Whether there is a name of its own for each column, but for a saved index."""
        index = not cells[0] or len(cells) == self.width - 1
        return len(set(cells) - {""}) >= self._fullest - index and not any(cells[self.width :])

    def _signs(self, cells: list[str]) -> _Signs:
        words = familiar = novel = texts = 0
        numbers = []
        for position, counts in self._counts.items():
            cell = cells[position] if position < len(cells) else ""
            if position not in self._numeric:
                elsewhere = counts[cell] - (len(cells) == self.width)
                texts += bool(cell)
                familiar += elsewhere > 0
                novel += bool(cell) and not elsewhere and 2 * (len(counts) - 1) <= counts.total()
            elif is_quantity(cell):
                numbers.append(cell)
            elif cell not in NO_NUMBER:
                recurs = counts[cell] > max(1, self._copies[tuple(cells)])  # as "5more" may
                words += not recurs
                familiar += recurs
        return _Signs(words, numbers, familiar, novel, texts)

    def _are_names(self, cells: list[str]) -> bool:
        signs = self._signs(cells)
        if signs.words:
            return not signs.familiar or signs.words > len(signs.numbers)
        if signs.numbers:
            named = cells[not cells[0] :]
            if len(named) > 2 and named == [str(number) for number in range(len(named))]:
                return True  # pandas' default names
            return bool(signs.novel) and not signs.familiar and _are_a_scale(signs.numbers)
        if self._is_repeated_header(cells):
            return True
        return not signs.familiar if self._usually_bare else 2 * signs.familiar < signs.texts

    def _is_repeated_header(self, cells: list[str]) -> bool:
        """Files put end to end repeat their names, but then always all of them together."""
        copies = self._copies[tuple(cells)]
        varied = [p for p, counts in self._counts.items() if len(counts) > 2 and p < len(cells)]
        return (
            1 < copies <= len(self._rows) // 5
            and len(varied) > 2
            and len(set(cells)) == len(cells)
            and all(self._counts[p][cells[p]] == copies for p in varied)
        )


def _are_a_scale(cells: list[str]) -> bool:
    """Whether numbers could name columns, as years or wavelengths do."""
    if not all(map(PLAIN.fullmatch, cells)):
        return len(set(cells)) == len(cells) > 1 and all(map(is_date, cells))
    steps = {(b > a) - (b < a) for a, b in pairwise(map(float, cells))}
    return steps in ({1}, {-1}) and (len(cells) > 4 or all(map(str.isdigit, cells)))
