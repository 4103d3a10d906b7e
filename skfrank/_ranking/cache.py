"""`memory=`: results on disk, under a key of the data and of everything else that decides them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import sklearn
from sklearn.utils.validation import check_memory

from skfrank._ranking.description import CodeHasher
from skfrank._runtime.sources import package_digest
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset


def _stored(key: str, compute: Callable[[], Any]) -> Any:
    return compute()


class Cache:
    """Holds plain data. Without a `memory` it holds nothing, and takes no time."""

    def __init__(self, memory: Any) -> None:
        self._entries = None
        if memory is not None:
            memory = check_memory(str(memory) if isinstance(memory, Path) else memory)
            if getattr(memory, "location", "") is not None:
                self._entries = memory.cache(_stored, ignore=["compute"], verbose=0)

    def key(self, data: Dataset, request: RankRequest, *settings: Any) -> str | None:
        """The one recipe for a key. `settings` start with the name of the work."""
        if self._entries is None:
            return None
        parts = package_digest(), sklearn.__version__, data.digest, request.identity(), settings
        try:
            return str(CodeHasher().hash(parts))
        except Exception:  # pickling can raise anything; what has no hash is not cached
            return None

    def holds(self, key: str | None) -> bool:
        if self._entries is None or key is None:
            return False
        return bool(self._entries.check_call_in_cache(key, None))

    def cached(self, key: str | None, compute: Callable[[], Any]) -> Any:
        """`compute()`, or what it gave last time. joblib writes entries atomically."""
        if self._entries is None or key is None:
            return compute()
        return self._entries(key, compute)
