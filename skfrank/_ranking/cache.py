"""`memory=`: results on disk, under a key of the data and of everything else that decides them."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import joblib
import sklearn
from sklearn.utils.validation import check_memory

from skfrank._ranking.description import CodeHasher
from skfrank._runtime.sources import package_digest
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset

T = TypeVar("T")

# A ranker may change a variable that it reads, such as a count of its calls. So that the cache
# still hits, its hash after some work stands for its hash before.
_earlier_hashes: dict[str, str] = {}


class Key(NamedTuple):
    text: str
    settings: list[tuple[Any, str]]  # each with its hash


def _hash(item: Any) -> str:
    found = CodeHasher().hash(item)
    return _earlier_hashes.get(found, found)


def _stored(key: str, compute: Callable[[], Any]) -> Any:
    return compute()


class Cache:
    """Without a `memory` it holds nothing, and takes no time."""

    def __init__(self, memory: Any) -> None:
        self._entries = None
        if memory is not None:
            memory = check_memory(str(memory) if isinstance(memory, Path) else memory)
            if getattr(memory, "location", "") is not None:
                self._entries = memory.cache(_stored, ignore=["compute"], verbose=0)

    def key(self, data: Dataset, request: RankRequest, *settings: Any) -> Key | None:
        """The one recipe for a key. `settings` start with the name of the work."""
        if self._entries is None:
            return None
        try:
            hashes = list(map(_hash, settings))
        except Exception:  # pickling can raise anything; what has no hash is not cached
            return None
        parts = package_digest(), sklearn.__version__, data.digest, request.identity(), hashes
        return Key(joblib.hash(parts), list(zip(settings, hashes, strict=True)))

    def holds(self, key: Key | None) -> bool:
        if self._entries is None or key is None:
            return False
        return bool(self._entries.check_call_in_cache(key.text, None))

    def cached(self, key: Key | None, compute: Callable[[], T]) -> T:
        """`compute()`, or what it gave last time. joblib writes entries atomically."""
        if self._entries is None or key is None:
            return compute()
        result = self._entries(key.text, compute)
        with suppress(Exception):
            _earlier_hashes.update({_hash(item): before for item, before in key.settings})
        return result

    def run(
        self, compute: Callable[[], T], data: Dataset, request: RankRequest, *settings: Any
    ) -> T:
        return self.cached(self.key(data, request, *settings), compute)
