"""`memory=`: results on disk, keyed by the data and by everything that decides them."""

import dis
import pickle
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import joblib
import numpy as np
import sklearn
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_memory

from skfrank._base import __version__

_IDLE = {"n_jobs", "memory", "verbose", "progress"}  # parameters that change no result
_SETTINGS = (str, int, float, tuple, np.generic, np.ndarray, FunctionType, BaseEstimator)
_first_seen: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


def _describe(item: Any, within: tuple[int, ...] = ()) -> Any:
    """Plain data that stands for `item`. Pickle would name a function and miss an edit to it."""
    if id(item) in within:
        return "itself"
    inner = partial(_describe, within=(*within, id(item)))
    if isinstance(item, str | bytes | int | float | None | np.generic):
        return repr(item)
    if isinstance(item, ModuleType):
        return item.__name__
    if isinstance(item, Mapping):
        return sorted((repr(key), inner(value)) for key, value in item.items())
    if isinstance(item, list | tuple):
        return [inner(part) for part in item]
    if isinstance(item, set | frozenset):
        return sorted(map(repr, item))
    if isinstance(item, CodeType):
        return item.co_code, item.co_names, inner(item.co_consts)
    if isinstance(item, partial):
        return inner((item.func, item.args, item.keywords))
    if isinstance(item, MethodType):
        return inner((item.__func__, item.__self__, getattr(item.__self__, "__dict__", None)))
    if isinstance(item, FunctionType):
        return inner(
            (item.__qualname__, item.__code__, item.__defaults__, item.__kwdefaults__)
        ), _captured(item, inner)
    if isinstance(item, type):
        own = item.__module__.partition(".")[0] in ("skfrank", "sklearn", "builtins", "numpy")
        methods = (
            {} if own else {k: v for k, v in vars(item).items() if isinstance(v, FunctionType)}
        )
        return item.__module__, item.__qualname__, inner(methods)
    if hasattr(item, "get_params"):
        params = {k: v for k, v in item.get_params(deep=False).items() if k not in _IDLE}
        # What a nested estimator has learnt counts: a fitted ranker is used as it stands.
        learnt = {k: v for k, v in vars(item).items() if k.endswith("_") and k[0] != "_"}
        return inner((type(item), params, learnt))
    if callable(item) and hasattr(item, "__dict__"):
        return inner((type(item), vars(item)))
    try:
        return joblib.hash(item)
    except (pickle.PicklingError, TypeError, AttributeError):
        return inner((type(item), getattr(item, "__dict__", repr(item))))


def _captured(function: FunctionType, describe: Callable[[Any], Any]) -> Any:
    """What a closure reads. Its own bookkeeping, such as a count of calls, must not change a key.

    So variables that it assigns are left out, and all but `_SETTINGS` count as they first were.
    """
    assigned = {
        step.argval for step in dis.get_instructions(function) if step.opname == "STORE_DEREF"
    }
    first_seen = _first_seen.setdefault(function, {})
    captured = []
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        if name in assigned:
            continue
        if name not in first_seen or isinstance(cell.cell_contents, _SETTINGS):
            first_seen[name] = describe(cell.cell_contents)
        captured.append(first_seen[name])
    return captured


def cache_key(*parts: Any) -> str:
    return str(joblib.hash(repr(_describe((__version__, sklearn.__version__, parts)))))


def as_memory(memory: Any) -> Any:
    """A `joblib.Memory`, or None if nothing is to be cached."""
    if memory is None:
        return None
    memory = check_memory(str(memory) if isinstance(memory, Path) else memory)
    return None if getattr(memory, "location", "") is None else memory


def _stored(key: str, compute: Callable[[], Any]) -> Any:
    return compute()


def cached(memory: Any, key: str, compute: Callable[[], Any]) -> Any:
    """`compute()`, or what it gave last time under this key. joblib writes entries atomically."""
    if memory is None:
        return compute()
    return memory.cache(_stored, ignore=["compute"], verbose=0)(key, compute)


def is_stored(memory: Any, key: str) -> bool:
    if memory is None:
        return False
    return bool(memory.cache(_stored, ignore=["compute"], verbose=0).check_call_in_cache(key, None))
