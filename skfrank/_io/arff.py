"""Weka's ARFF, dense and sparse."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property, partial
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from skfrank._base import listing, on_command_line, option, suggest
from skfrank._io.columns import Column, Values, as_text, rename_repeats
from skfrank._io.dates import as_dates, doubtful_century, spell_date
from skfrank._io.grid import Cells, Grid, distinct
from skfrank._io.numbers import INFINITY, PLAIN, are_plain, as_floats
from skfrank._io.options import Reading, shown
from skfrank._io.source import lines_of

_QUOTED = r"""'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*\""""
_IS_QUOTED = re.compile(_QUOTED)
# A quote opens a value only at its start, so that O'Brien needs none.
_CODE = re.compile(rf"""(?:{_QUOTED}|[^\s,{{}}%'"][^\s,{{}}%]*|[\s,{{}}]+)*+""")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_FIELD = re.compile(rf"((?:{_QUOTED}|[^\s,]+|\s+)*+)(?:,|\Z)")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE | re.DOTALL)
_WEIGHT = re.compile(r"\{([^{}'\"]*)\}\Z")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-3][0-7]{2}|.)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"', "%": "%"}
_JAVA_FIELD = re.compile(r"'[^']*'|([A-Za-z])\1*|.")
_JAVA_LETTERS = dict(zip("yMdDHhmsSaEZXz", "YmdjHIMSfpazzZ", strict=True))
_JAVA_FIELDS = {"yy": "y", "MMM": "b", "MMMM": "B", "EEEE": "A"}
# As `write` spells a time: the zone -0000 means none, and digits after it continue the fraction.
_OUR_TIME = re.compile(r"([-\d]{10}T[\d:.]{8,12})(?:-0000|([+-]\d{4}))(?: (\d+))?")
_KINDS = {"numeric": "numeric", "real": "numeric", "integer": "numeric"}
_KINDS |= {"string": "string", "date": "date"}


class _Attribute(NamedTuple):
    name: str
    kind: str
    categories: list[str]
    date_format: str = ""


def is_arff(text: str) -> bool:
    lines = (line.lstrip() for line in lines_of(text))
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return bool(re.match(r"@(relation|attribute)\s", first, re.IGNORECASE))


def read_arff(text: str, reading: Reading) -> list[Column]:
    reading.note_unused("ARFF", but=["encoding"])
    lines = _without_comments(text, reading)
    data = _Data(_read_attributes(lines, reading), reading)
    if text.count(",") > reading.max_cells:  # refuse at once, not after that many cells
        rows = sum(not line.startswith("@") for _, line in _without_comments(text, reading))
        reading.check_cells(rows * len(data.attributes))
    for number, line in lines:
        data.add(number, line)
    if not data.weights:
        raise reading.error("there are attributes, but no rows below @data.")
    columns = [Column(a.name, partial(data.parse, p)) for p, a in enumerate(data.attributes)]
    if set(data.weights) != {1}:
        if not on_command_line():  # which uses them
            raise reading.error(
                "its rows have weights in braces, which X and y cannot hold. Make them an "
                f"attribute, and pass that as {option('sample_weight')}."
            )
        columns.append(Column("weight", lambda: Values(np.array(data.weights)), "weight"))
        rename_repeats(columns, reading)
    return columns


def _without_comments(text: str, reading: Reading) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines_of(text), 1):
        if ("'" in line or '"' in line or "%" in line) and (code := _CODE.match(line)):
            if line[code.end() : code.end() + 1] not in ("", "%"):
                raise reading.error(
                    "a quote is not closed. Write one inside a value as \\'.", number
                )
            line = code[0]
        if line := line.strip():
            yield number, line


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) == 1:
        return _ESCAPES.get(code, match[0])
    return chr(int(code[1:], 16) if code.startswith("u") else int(code, 8))


def _unquote(token: str) -> str:
    if _IS_QUOTED.fullmatch(token):
        token = token[1:-1]
        if "\\" in token:  # Java escapes some characters as two halves
            halves = _ESCAPE.sub(_unescape, token).encode("utf-16", "surrogatepass")
            token = halves.decode("utf-16", "replace")
    return normalize("NFC", token)


def _fields(text: str) -> list[str]:
    """The text between commas, still quoted and padded."""
    if "'" not in text and '"' not in text:
        return text.split(",")
    fields = _FIELD.findall(text)
    return fields if text.endswith(",") else fields[:-1]


def _read_attributes(lines: Iterator[tuple[int, str]], reading: Reading) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, line in lines:
        keyword = line.split(maxsplit=1)[0].lower()
        if keyword == "@data":
            if not attributes or line.lower() != keyword:
                raise reading.error("@data must stand alone, below the @attribute lines.", number)
            counts = Counter(attribute.name for attribute in attributes)
            if repeated := listing(name for name, count in counts.items() if count > 1):
                raise reading.error(f"column names are repeated: {repeated}. Give each its own.")
            return attributes
        if match := _ATTRIBUTE.fullmatch(line):
            parts = [match[2]]
            while parts[0].startswith("{") and not parts[-1].rstrip(",;").endswith("}"):
                parts.append(next(lines, (0, "@"))[1])
                if parts[-1].lower().startswith(("@attribute", "@data")) or parts[-1] == "@":
                    raise reading.error("the list of values is not closed. End it with }.", number)
            attributes.append(_attribute(_unquote(match[1]), " ".join(parts), number, reading))
            reading.check_columns(len(attributes))
        elif keyword not in ("@relation", "@inputs", "@input", "@outputs", "@output"):
            raise reading.error(
                f"expected @attribute with a name and a type, or @data, but found {shown(line)}. "
                "Start a comment with %.",
                number,
            )
    raise reading.error("there is no @data line. Check that the file is complete ARFF.")


def _attribute(name: str, declaration: str, line: int, reading: Reading) -> _Attribute:
    if declaration.startswith("{"):
        inside = declaration.rstrip(",;")[1:-1]
        fields = _fields(inside)
        tokens = _WORD.findall(inside) if len(fields) == 1 else filter(None, map(str.strip, fields))
        return _Attribute(name, "nominal", list(dict.fromkeys(map(_unquote, tokens))))
    word, *rest = re.split(r"[\s\[(]", declaration, maxsplit=1)
    if word.lower() not in _KINDS:
        raise reading.error(
            f"attribute {shown(name)} has the type {shown(word)}. Use numeric, string, date or "
            "{values}, and put quotes around a name that has spaces.",
            line,
        )
    kind = _KINDS[word.lower()]
    pattern = _unquote("".join(rest).strip()) if kind == "date" else ""
    return _Attribute(name, kind, [], _JAVA_FIELD.sub(_strptime_field, pattern))


def _strptime_field(match: re.Match[str]) -> str:
    """One field of a Java date pattern as Python writes it."""
    if match[1] in _JAVA_LETTERS:
        return "%" + _JAVA_FIELDS.get(match[0], _JAVA_LETTERS[match[1]])
    return (match[0].strip("'") or "'").replace("%", "%%")


class _Data:
    """The rows below @data. Those in braces name only the values that are not zero."""

    def __init__(self, attributes: list[_Attribute], reading: Reading) -> None:
        self.attributes, self._reading = attributes, reading
        self._lines = array("q")
        self._dense, self._dense_rows = Grid(len(attributes), reading, ","), array("q")
        self._sparse: dict[int, tuple[array[int], bytearray]] = {}  # a column's rows and tokens
        self.weights = array("d")

    def add(self, number: int, line: str) -> None:
        weight = "1"
        if line.endswith("}") and (found := _WEIGHT.search(line, 1)):
            weight = found[1].strip()
            line = line[: found.start()].rstrip().removesuffix(",").rstrip()
        if not PLAIN.fullmatch(weight):
            raise self._reading.error(f"the row's weight, {shown(weight)}, is no number.", number)
        self.weights.append(float(weight))
        if line.startswith("{"):
            self._add_sparse(number, line)
        else:
            self._add_dense(number, line)
        self._lines.append(number)
        self._reading.check_cells(len(self._lines) * len(self.attributes))

    def _add_dense(self, number: int, line: str) -> None:
        width, tokens = len(self.attributes), _fields(line)
        if len(tokens) != width:
            if len(tokens) == width + 1 and not tokens[-1]:
                tokens.pop()
            elif len(words := _WORD.findall(line)) == width > len(tokens):
                tokens = words
            else:
                raise self._reading.error(
                    f"this row has {len(tokens) if len(tokens) > 1 else len(words)} values, but "
                    f"{width} attributes are declared. Write ? for a missing value, and put "
                    "quotes around a value that holds a comma or %.",
                    number,
                )
        self._dense_rows.append(len(self._lines))
        self._dense.add(number, tokens)

    def _add_sparse(self, number: int, line: str) -> None:
        if not line.endswith("}"):
            raise self._reading.error("this sparse row is not closed. End it with }.", number)
        row, width = len(self._lines), len(self.attributes)
        for field in filter(str.strip, _fields(line[1:-1])):
            index, *token = field.split(maxsplit=1)
            position = int(index) if index.isdecimal() and len(index) < 10 else width
            if position >= width or not token:
                raise self._reading.error(
                    f"{shown(field.strip())} should be an attribute's position, from 0 to "
                    f"{width - 1}, and then its value.",
                    number,
                )
            if position not in self._sparse:
                self._sparse[position] = array("q"), bytearray()
            rows, tokens = self._sparse[position]
            if rows and rows[-1] == row:
                raise self._reading.error(f"position {position} is given twice. Keep one.", number)
            self._reading.check_length(len(token[0]), number)
            rows.append(row)
            tokens += token[0].encode() + b"\0"

    @cached_property
    def _numbers(self) -> dict[int, np.ndarray]:
        if len(self._dense_rows) < len(self._lines):
            return {}
        numeric = {p for p, attribute in enumerate(self.attributes) if attribute.kind == "numeric"}
        return self._dense.parse_numbers(numeric, ".", frozenset({"?", ""}))

    def parse(self, position: int) -> Values:
        if position not in self._numbers:
            return self._parse_text(position)
        numbers = self._numbers[position].astype(float, copy=False)
        return Values(numbers, lambda: [text or "" for text in self._parse_text(position).texts()])

    def _parse_text(self, position: int) -> Values:
        cells, rows = self._dense.cells(position), np.asarray(self._dense_rows)
        if position in self._sparse:
            sparse_rows, packed = self._sparse[position]
            cells = distinct(cells.of_rows() + packed.decode().split("\0")[:-1])
            rows = np.concatenate([rows, sparse_rows])
        codes = np.full(len(self._lines), len(cells.labels))
        codes[rows] = cells.codes
        return self._parse_tokens(self.attributes[position], cells, rows).take(codes)

    def _parse_tokens(self, attribute: _Attribute, cells: Cells, rows: np.ndarray) -> Values:
        """The different tokens' values, and after them the value that a sparse row leaves out."""
        tokens = list(map(str.strip, cells.labels))
        if attribute.kind == "numeric" and are_plain(tokens):
            return as_floats([*tokens, "0"])
        code_of = {label: code for code, label in enumerate(attribute.categories)}
        parsed: list[str | None] = []
        for index, token in enumerate(tokens):
            value = None if token in ("?", "") else _unquote(token)
            if value is not None and (value := _value(value, attribute, code_of)) is None:
                line = self._lines[rows[cells.first_row(index)]]
                raise self._reading.error(_complaint(_unquote(token), attribute), line)
            parsed.append(value)
        if attribute.kind == "nominal":
            recoded = [-1 if label is None else code_of[label] for label in parsed]
            recoded.append(0 if code_of else -1)
            return Values(pd.Categorical.from_codes(recoded, attribute.categories))
        if attribute.kind == "string":
            return Values(as_text([*parsed, None]))
        spelled = [text or "" for text in parsed]
        if attribute.kind == "numeric":
            return as_floats([*spelled, "0"])
        if "%y" in attribute.date_format and (doubt := doubtful_century(tokens, spelled)):
            line = self._lines[rows[cells.first_row(doubt[1])]]
            self._reading.note(f"attribute {shown(attribute.name)} {doubt[0]}", line)
        return as_dates([*spelled, "1970-01-01T00:00:00"])


def _value(text: str, attribute: _Attribute, code_of: dict[str, int]) -> str | None:
    """The value in plain notation, or None if the attribute does not allow it."""
    if attribute.kind == "nominal":
        return text if text in code_of else None
    if attribute.kind == "numeric":
        if text.lower() in ("nan", "?"):
            return ""
        return text if PLAIN.fullmatch(text) or INFINITY.fullmatch(text) else None
    if attribute.kind == "date":
        if (ours := _OUR_TIME.fullmatch(text)) and attribute.date_format.startswith("%Y-%m-%dT"):
            text = ours[1] + (ours[3] or "") + (ours[2] or "")
        elif attribute.date_format:
            with suppress(ValueError, re.error):
                return datetime.strptime(text, attribute.date_format).isoformat()
        return text if spell_date(text, "ymd") == text else None
    return text


def _complaint(text: str, attribute: _Attribute) -> str:
    start = f"attribute {shown(attribute.name)} holds {shown(text)}, which is not"
    if attribute.kind == "nominal":
        advice = (
            suggest(text[:100], attribute.categories[:1000]) or " Add it to the @attribute line."
        )
        return f"{start} one of its declared values.{advice}"
    wanted = "a number" if attribute.kind == "numeric" else "a date in the declared format"
    return f"{start} {wanted}. Correct it, or write ? for a missing value."
