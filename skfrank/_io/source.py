"""From a path to bytes, and from bytes to lines of text."""

import gzip
import io
import json
import math
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from skfrank._base import option, suggest
from skfrank._io.options import Reading, shown

_BLOCK = 1 << 22
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")


def suffix_of(path: Path) -> str:
    """The suffix that tells the format, in lower case and without any `.gz`."""
    return os.path.splitext(path.name.lower().removesuffix(".gz"))[1]


def read_bytes(path: Path, reading: Reading) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    if path.is_dir():
        raise IsADirectoryError(f"{reading.name} is a folder. Name a file in it.")
    try:
        with path.open("rb") as file:
            reading.check_bytes(size := os.fstat(file.fileno()).st_size)
            data = b"".join(_blocks(file, reading, size or _BLOCK))  # a pipe does not know its size
    except FileNotFoundError:
        others = os.listdir(path.parent) if os.access(path.parent, os.R_OK) else []
        advice = suggest(path.name, others[:10_000]) or " Check the path."
        raise FileNotFoundError(f"There is no file {reading.name!r}.{advice}") from None
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        for _ in _blocks(gzip.GzipFile(fileobj=io.BytesIO(data)), reading):
            pass  # measured first, so that refusing takes no memory
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise reading.error(f"the gzip data is damaged ({error}). Get the file again.") from None


def _blocks(file: io.BufferedIOBase, reading: Reading, length: int = _BLOCK) -> Iterator[bytes]:
    size = 0
    while block := file.read(length):
        size += len(block)
        reading.check_bytes(size)
        yield block


def decode(data: bytes, reading: Reading) -> str:
    """The text, without a byte-order mark and without NULs, which only ever pad."""
    match = None if reading.encoding else _first_that_fits(data)
    advice = f"name the encoding, as in {option('encoding', 'cp1250')}."
    try:
        text = data.decode(reading.encoding or "utf-8") if match is None else str(match)
    except UnicodeDecodeError as error:
        _check_is_text(data[:2000].decode("latin-1"), reading)
        problem = (
            f"not {reading.encoding}" if reading.encoding else "neither UTF-8 nor Windows-1252"
        )
        line = data.count(b"\n", 0, error.start) + 1
        raise reading.error(
            f"this is {problem} text. Save it as UTF-8, or {advice}", line
        ) from None
    _check_is_text(text[:2000], reading)
    if match is not None and match.encoding == "cp1252" and (odd := _NOT_ASCII.search(text)):
        example = shown(text[max(0, odd.start() - 10) : odd.start() + 10])
        problem = f"this is not UTF-8, so it is read as Windows-1252: {example}."
        line = text.count("\n", 0, odd.start()) + 1
        reading.note(f"{problem} If that looks wrong, {advice}", line)
    return text.replace("\0", "").lstrip("\ufeff").rstrip("\x1a")  # DOS ends a file with ^Z


def _first_that_fits(data: bytes) -> Any:
    """The match for the form of UTF that the first bytes tell, or for Windows-1252; or None."""
    from charset_normalizer import from_bytes

    # A sample of one byte turns off the library's test for prose, which tables fail: with it,
    # "€5" in UTF-8 is taken for Windows-1252.
    encodings = [json.detect_encoding(data).removesuffix("-sig"), "cp1252"]
    sample: dict[str, Any] = {
        "steps": 1,
        "chunk_size": 1,
        "threshold": math.inf,
        "preemptive_behaviour": False,
    }
    return from_bytes(data, cp_isolation=encodings, **sample).best()


def _check_is_text(start: str, reading: Reading) -> None:
    if len(_CONTROL.findall(start)) > max(2, len(start) // 50):
        raise reading.error(
            "this is not a table that skfrank reads. Save it as CSV, ARFF, .tab, xlsx or Parquet."
        )


def lines_of(text: str, start: int = 0) -> Iterator[str]:
    """Each line with its ending, of any kind, without a second copy of the text."""
    return map(re.Match.group, _LINE.finditer(text, start))
