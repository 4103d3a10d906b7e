"""Digests of skfrank's own source files, so that no cache outlives the code that filled it."""

import hashlib
import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from skfrank\.([\w.]+) import", re.MULTILINE)


@cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """A file's digest, and the files that it imports. A package stands for all of its modules."""
    source = path.read_bytes()
    imported = []
    for module in _IMPORT.findall(source):
        place = _PACKAGE.joinpath(*module.decode().split("."))
        imported += list(place.glob("*.py")) if place.is_dir() else [place.with_suffix(".py")]
    return hashlib.sha256(source).digest(), imported


@cache
def source_digest(path: Path) -> str:
    """Changes with this file, and with any of skfrank's that it imports, however indirectly."""
    reached, waiting = set(), [path]
    while waiting:
        if (file := waiting.pop()) not in reached:
            reached.add(file)
            waiting += _read(file)[1]
    return hashlib.sha256(b"".join(_read(file)[0] for file in sorted(reached))).hexdigest()[:16]


@cache
def package_digest() -> str:
    """Changes with any source file."""
    digests = (_read(file)[0] for file in sorted(_PACKAGE.rglob("*.py")))
    return hashlib.sha256(b"".join(digests)).hexdigest()
