"""numba's cache of compiled kernels, made safe against upgrades and damage.

numba stamps a cached kernel with its own file alone, though helpers and constants from other
files are compiled into it, and pip leaves the cache behind on an upgrade. So here a kernel's
files are named after a digest of every source file that it can reach.

numba has no public way to do this. Every private name of its that skfrank uses is in this file,
and the lack of one raises ImportError, AttributeError or TypeError from `give_cache`.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

from skfrank._runtime.sources import source_digest


class KernelCache(FunctionCache):
    """A cache that can only save time: whatever goes wrong with it, the kernel is compiled."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._load = self._load_overload
        self._digest = source_digest(Path(function.__code__.co_filename))
        self._stem = f"{function.__module__.rpartition('.')[2]}.{function.__name__}-"
        _require(self, "_cache_file")
        self._cache_file = IndexDataCacheFile(
            self.cache_path, f"{self._impl.filename_base}.{self._digest}", self._digest
        )

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # numba's public method first sets its compiler up, for a third of a second. Kernels
            # that allocate nothing run without it.
            return self._load(signature, context)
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


def give_cache(kernel: Any, function: Callable[..., Any]) -> None:
    """Cache a compiled `function` on disk, where anything is writable."""
    _require(kernel, "_cache")
    with suppress(RuntimeError, OSError):  # nowhere to write, or no source to read
        kernel._cache = KernelCache(function)  # noqa: SLF001


def _require(owner: Any, name: str) -> None:
    """Setting an attribute that numba no longer reads would fail silently."""
    if not hasattr(owner, name):
        raise AttributeError(f"{type(owner).__name__} has no attribute {name!r}")
