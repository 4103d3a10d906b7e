"""Orange's headers: three rows of names, types and flags, or one row with prefixes."""

import re
from itertools import islice, zip_longest
from typing import NamedTuple
from unicodedata import normalize

from skfrank._io.grid import Row
from skfrank._io.options import Reading, shown

_KINDS = {
    "continuous": "numbers", "c": "numbers", "numeric": "numbers", "n": "numbers",
    "discrete": "discrete", "d": "discrete", "categorical": "discrete",
    "string": "text", "s": "text", "text": "text", "basket": "text",
    "time": "times", "t": "times", "": "infer",
}  # fmt: skip
_ROLES = {
    "class": "class", "c": "class", "meta": "meta", "m": "meta", "ignore": "meta", "i": "meta",
    "weight": "weight", "w": "weight", "multiclass": "meta",
}  # fmt: skip
_PREFIX = re.compile(r"([cmiw][CDNST]?|[CDNST][cmiw]?)#(\S.*)", re.DOTALL)
_SHARP = re.compile(r"[A-G]#\d*")  # a language, or a note of music
_WORD = re.compile(r"(?:\\ |[^ ])+")


class Declared(NamedTuple):
    """What a header says of one column."""

    name: str
    kind: str = "infer"  # a method of `Interpreter`
    role: str = "feature"
    categories: list[str] | None = None


def _declared(name: str, type_word: str, flags: list[str]) -> Declared:
    kind = _KINDS.get(type_word.lower(), "discrete")
    role = _ROLES[flags[0]] if flags else "meta" if kind == "text" else "feature"
    categories = None if type_word.lower() in _KINDS else list(dict.fromkeys(_words(type_word)))
    return Declared(name, kind, role, categories)


def _words(cell: str) -> list[str]:
    return [normalize("NFC", word.replace("\\ ", " ")) for word in _WORD.findall(cell)]


def _flags(cell: str) -> list[str]:
    """A cell's flags, without the key=value notes and the options that may stand among them."""
    words = _words(cell.partition("-dc")[0])
    return [word.lower() for word in words if "=" not in word[1:]]


def _are_plainly_flags(cells: list[str]) -> bool:
    """Single letters could also be data."""
    flags = [flag for cell in cells for flag in _flags(cell)]
    return all(flag in _ROLES for flag in flags) and any(len(flag) > 1 for flag in flags)


def three_rows(
    rows: list[Row], is_tab: bool, reading: Reading
) -> tuple[list[Declared], int] | None:
    """The columns and how many rows declare them, if `rows` begin that way.

    Empty rows are not among `rows`, and the row of types or that of flags may be empty.
    """
    if len(rows) < 3:
        return None
    (name_line, names), (line, types), (flag_line, flags) = rows[:3]
    n_rows = 3
    if is_tab and line > name_line + 1 and "" in types and _are_plainly_flags(types):
        types, flags, n_rows = [], types, 2
    elif flag_line > line + 1 and not _are_plainly_flags(flags):
        flags, n_rows = [], 2
    if any(types[len(names) :]) or any(flags[len(names) :]):
        return None
    odd_types = [cell for cell in types if cell.lower() not in _KINDS and " " not in cell]
    odd_flags = [flag for cell in flags for flag in _flags(cell) if flag not in _ROLES]
    plainly_types = not odd_types and bool({"continuous", "discrete"} & set(types))
    if is_tab and odd_flags and plainly_types:
        raise reading.error(
            f"{shown(odd_flags[0])} is not one of Orange's flags. Below the types, give each "
            "column class, meta, ignore, weight or nothing.",
            flag_line,
        )
    if is_tab and odd_types and "" in flags and _are_plainly_flags(flags):
        raise reading.error(
            f"{shown(odd_types[0])} is not one of Orange's types. Below the names, give each "
            "column continuous, discrete, string, time or a list of values.",
            line,
        )
    in_letters = is_tab and (not flags or "" in flags)
    if odd_types or odd_flags or not (plainly_types or _are_plainly_flags(flags) or in_letters):
        return None
    columns = islice(zip_longest(names, types, flags, fillvalue=""), len(names))
    return [_declared(name, word, _flags(cell)) for name, word, cell in columns], n_rows


def one_row(names: list[str], is_tab: bool) -> list[Declared]:
    """The columns of a one-row header, where a name such as cD#party may declare more."""
    matches = [_PREFIX.fullmatch(name) for name in names]
    prefixes = {match[1] for match in matches if match}
    are_sharps = prefixes == {"C"} or (prefixes <= {"C", "D"} and any(map(_SHARP.fullmatch, names)))
    if are_sharps and not is_tab:
        return [Declared(name) for name in names]
    return [
        _declared(match[2], match[1].strip("cmiw"), list(match[1].strip("CDNST")))
        if match
        else Declared(name)
        for name, match in zip(names, matches, strict=True)
    ]
