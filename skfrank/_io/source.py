"""From a path to bytes, and from bytes to lines of text."""

import gzip
import io
import json
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from skfrank._base import option, suggest
from skfrank._io.options import Reading, shown

_BLOCK = 1 << 22
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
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
            reading.check_bytes(os.fstat(file.fileno()).st_size)
            data = b"".join(_blocks(file, reading))  # a pipe does not know its size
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


def _blocks(file: io.BufferedIOBase, reading: Reading) -> Iterator[bytes]:
    size = 0
    while block := file.read(_BLOCK):
        size += len(block)
        reading.check_bytes(size)
        yield block


def decode(data: bytes, reading: Reading) -> str:
    """The text, without a byte-order mark and without NULs, which only ever pad."""
    encoding = reading.encoding or json.detect_encoding(data)  # UTF-8, -16 or -32
    doubt = None
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        advice = f"Name its encoding, as in {option('encoding', 'cp1250')}."
        if reading.encoding or encoding != "utf-8":
            raise reading.error(f"this is not {encoding} text. {advice}", line) from None
        text, doubt = data.decode("cp1252", "replace"), error.start
    if len(_CONTROL.findall(text, 0, 2000)) > max(2, min(len(text), 2000) // 50):
        raise reading.error(
            "this is not a table that skfrank reads. Save it as CSV, ARFF, .tab, xlsx or Parquet."
        )
    if doubt is not None:
        if "\ufffd" in text:
            raise reading.error(f"this is neither UTF-8 nor Windows-1252 text. {advice}", line)
        example = shown(text[max(0, doubt - 10) : doubt + 10])
        reading.note(
            f"this is not UTF-8, so it is read as Windows-1252: {example}. If that looks wrong, "
            f"name the encoding, as in {option('encoding', 'cp1250')}.",
            line,
        )
    return text.replace("\0", "").lstrip("\ufeff").rstrip("\x1a")  # DOS ends a file with ^Z


def lines_of(text: str) -> Iterator[str]:
    """Each line with its ending, of any kind, without a second copy of the text."""
    return map(re.Match.group, _LINE.finditer(text))
