"""numba's cache of compiled kernels, made safe against upgrades and damage.

numba stamps a cached kernel with its own file alone, though helpers and constants from other
files are compiled into it, and pip leaves the cache behind on an upgrade. So here a kernel's
files are named after a digest of every source file that it can reach.
"""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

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


class KernelCache(FunctionCache):
    """A cache that can only save time: whatever goes wrong with it, the kernel is compiled."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._digest = source_digest(Path(function.__code__.co_filename))
        self._stem = f"{function.__module__.rpartition('.')[2]}.{function.__name__}-"
        self._cache_file = IndexDataCacheFile(
            self.cache_path, f"{self._impl.filename_base}.{self._digest}", self._digest
        )

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # numba's public method first sets its compiler up, for a third of a second. Kernels
            # that allocate nothing run without it.
            return self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that could not be replaced
            super().save_overload(signature, compiled)
            for path in Path(self.cache_path).glob(f"{self._stem}*.nb[ic]"):
                if self._digest not in path.name:
                    path.unlink()
