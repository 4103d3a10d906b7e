"""From a path to bytes, and from bytes to lines of text."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from skfrank._base import option, suggest
from skfrank._io.options import Reading, shown

_BLOCK = 1 << 22
_ENCODINGS = ["cp1252", "utf-8", "utf-8-sig"]
_ENCODINGS += [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]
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


def encoding_of(data: bytes) -> str:
    """A form of UTF, or Windows-1252."""
    import chardet

    text = data.replace(b"\x1a", b" ")  # DOS ends a file with ^Z, for which chardet says binary
    found = chardet.detect(text, include_encodings=_ENCODINGS, max_bytes=len(data) or 1)
    return codecs.lookup(found["encoding"] or "utf-8").name


def decode(data: bytes, reading: Reading) -> str:
    """The text, without a byte-order mark or the ^Z with which DOS ends a file."""
    encoding = reading.encoding or encoding_of(data)
    advice = f"name the encoding, as in {option('encoding', 'cp1250')}."
    try:
        text = data.decode(encoding)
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
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise reading.error(f"it holds a NUL, which is no text. Remove each, or {advice}", line)
    is_assumed = encoding == "cp1252" and not reading.encoding and not text.isascii()
    if is_assumed and (odd := _NOT_ASCII.search(text)):
        example = shown(text[max(0, odd.start() - 10) : odd.start() + 10])
        problem = f"this is not UTF-8, so it is read as Windows-1252: {example}."
        line = text.count("\n", 0, odd.start()) + 1
        reading.note(f"{problem} If that looks wrong, {advice}", line)
    return text.lstrip("\ufeff").rstrip("\x1a")


def _check_is_text(start: str, reading: Reading) -> None:
    if len(_CONTROL.findall(start)) > max(2, len(start) // 50):
        raise reading.error(
            "this is not a table that skfrank reads. Save it as CSV, ARFF, .tab, xlsx or Parquet."
        )


def lines_of(text: str, start: int = 0) -> Iterator[str]:
    """Each line with its ending, of any kind, without a second copy of the text."""
    return map(re.Match.group, _LINE.finditer(text, start))
