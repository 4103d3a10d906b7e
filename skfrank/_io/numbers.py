"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
import pandas as pd

from skfrank._io.columns import Values


class SheetNumber(str):
    """A number that a workbook stores as one, so that no convention of writing applies."""

    __slots__ = ()


def written(cell: str | float) -> str:
    """A cell as text, where it may be a sheet's number."""
    if isinstance(cell, str):
        return cell
    return SheetNumber(repr(cell + 0).removesuffix(".0"))  # adding 0 makes 0 of -0


def _plain(mark: str) -> str:
    return rf"[+-]?(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?"


def _grouped(mark: str, separator: str) -> str:
    thousands = rf"[1-9][0-9]{{0,2}}([{separator} '])[0-9]{{3}}(?:\1[0-9]{{3}})*"
    lakhs = rf"[1-9][0-9]?(?:[{separator}][0-9]{{2}})+[{separator}][0-9]{{3}}"
    return rf"(?:{thousands}{'|' + lakhs if mark == '.' else ''})(?:[{mark}][0-9]*)?"


PLAIN = re.compile(_plain("."))
INFINITY = re.compile(r"[+-]?inf(?:inity)?", re.IGNORECASE | re.ASCII)
_PLAIN = {mark: re.compile(_plain(mark)) for mark in ".,"}
_ONE_DIGIT = str.maketrans("123456789", "000000000")
_GROUPED = {".": re.compile(_grouped(".", ",")), ",": re.compile(_grouped(",", "."))}
_UNGROUP = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_UNITS = ("%", "$", "€", "£", "¥", "₹")
_TYPOGRAPHY: dict[int, int | str] = {
    **{0xFEE0 + code: code for code in b"0123456789+-.,%"},  # full width
    **dict.fromkeys([0x2212, 0x2013], "-"),
    **dict.fromkeys([0xA0, 0x202F, 0x2009], " "),
    0x2019: "'",
}
_WITH_UNIT = re.compile(r"(.*\d)\s?((?:°|[^\W\d_])(?:[^\W\d_]|[/.°²³]){0,9})")
_ORDINALS = "st", "nd", "rd", "th"
_FRACTIONAL = re.compile(r"[.eEnN]")
_LEADING_ZERO = re.compile(r"\x000[0-9]")


def spell_number(cell: str, mark: str) -> tuple[str, str] | None:
    """The cell in plain notation and its unit, if it is a number with this decimal mark."""
    if isinstance(cell, SheetNumber) or INFINITY.fullmatch(cell):
        return str(cell), ""
    text, sign, unit = cell.translate(_TYPOGRAPHY), "", ""
    for _ in range(2):  # the sign may stand inside the unit or outside it
        if not unit and text.startswith(_UNITS):
            unit, text = text[0], text[1:].lstrip()
        elif not unit and text.endswith(_UNITS):
            unit, text = text[-1], text[:-1].rstrip()
        if sign:
            break
        if text.startswith(("-", "+")):
            sign, text = text[0], text[1:]
        elif text.startswith("(") and text.endswith(")"):
            sign, text = "-", text[1:-1]
        elif text.endswith("-"):
            sign, text = "-", text[:-1]
    if text.startswith(("-", "+")) or not (
        _PLAIN[mark].fullmatch(text) or _GROUPED[mark].fullmatch(text)
    ):
        return None
    text = sign + text.translate(_UNGROUP[mark])
    if unit == "%":
        return None if "e" in text.lower() else (format(Decimal(text + "e-2"), "f"), unit)
    return text, unit


def is_number(cell: str) -> bool:
    return bool(PLAIN.fullmatch(cell) or spell_number(cell, ".") or spell_number(cell, ","))


def split_unit(cell: str) -> tuple[str, str] | None:
    """The number and the unit of a cell such as "50 bhp" or "698.62K"."""
    match = _WITH_UNIT.fullmatch(cell) if len(cell) < 40 else None
    if match is None or is_number(cell) or match[2].lower() in _ORDINALS or not is_number(match[1]):
        return None
    return match[1], match[2]


def are_plain(cells: Sequence[str], mark: str = ".") -> bool:
    """Whether every cell is empty or a number without ornament."""
    is_plain = _PLAIN[mark].fullmatch
    if not all(map(is_plain, filter(None, cells[:10]))):
        return False
    # With all digits alike, a column has only a few shapes to check.
    shapes = set("\0".join(cells).translate(_ONE_DIGIT).split("\0"))
    return all(map(is_plain, filter(None, shapes)))


def spell_numbers(cells: list[str], mark: str) -> list[str] | None:
    """The cells in plain notation, if all but the empty ones are numbers of one unit."""
    if are_plain(cells, mark):
        return cells if mark == "." else "\0".join(cells).replace(",", ".").split("\0")
    spelled, units = {"": ""}, set()
    for cell in cells:
        if cell not in spelled:
            if (number := spell_number(cell, mark)) is None:
                return None
            spelled[cell] = number[0]
            if float(number[0]):
                units.add(number[1])
    is_enumeration = all(cell.startswith("(") for cell in spelled if cell)  # (1), (2), (3)
    return None if len(units) > 1 or is_enumeration else [spelled[cell] for cell in cells]


def readings(cells: list[str]) -> dict[str, list[str]]:
    """The cells under each decimal mark that fits; under "" if the mark does not matter."""
    if set(map(type, filter(None, cells))) == {SheetNumber}:
        return {"": cells}
    point = spell_numbers(cells, ".")
    if point is cells and "." not in "".join(cells):
        return {"": cells}
    comma = spell_numbers(cells, ",")
    if point is not None and point == comma:
        return {"": point}
    return {mark: found for mark, found in ((".", point), (",", comma)) if found is not None}


def are_whole(spelled: Sequence[str]) -> bool:
    return not _FRACTIONAL.search("".join(spelled))


def are_codes(spelled: Sequence[str]) -> bool:
    """Whether these are whole numbers of which one, such as 007, would lose a zero."""
    return are_whole(spelled) and bool(_LEADING_ZERO.search("\0" + "\0".join(spelled)))


def could_be_counts(codes: Sequence[str]) -> bool:
    """Whether codes may be numbers padded to one width, as days of the month or year are."""
    if (width := max(map(len, codes))) > 4:
        return False
    numbers = set(map(int, filter(None, codes)))
    padded = {code for code in codes if code.startswith("0")}
    if 2 * len(padded) < len(numbers):  # most need no zero
        return True
    return width == 2 or (len(numbers) > 10 and 2 * len(numbers) > max(numbers) - min(numbers))


def as_floats(spelled: Sequence[str]) -> Values:
    numbers = [text or "nan" for text in spelled] if "" in spelled else spelled
    return Values(np.fromiter(map(float, numbers), np.float64, len(numbers)), lambda: spelled)


def as_integers(spelled: Sequence[str]) -> pd.arrays.IntegerArray | None:
    """Whole numbers, exactly; None if one does not fit in 64 bits."""
    try:
        numbers = np.array([int(text or 0) for text in spelled], dtype=np.int64)
    except (OverflowError, ValueError):  # Python itself refuses thousands of digits
        return None
    return pd.arrays.IntegerArray(numbers, np.array([not text for text in spelled], dtype=bool))


def as_numbers(spelled: Sequence[str]) -> Values | None:
    """int64 if all are whole, otherwise float64; Int64 only where floats would lose digits."""
    floats = as_floats(spelled)
    if not are_whole(spelled):
        return floats
    has_missing = "" in spelled
    if not (np.abs(floats.array) >= 2**53).any():
        return floats if has_missing else Values(floats.array.astype(np.int64), floats.spell)
    if (integers := as_integers(spelled)) is None:
        return None
    return Values(integers if has_missing else integers.to_numpy(np.int64), floats.spell)
