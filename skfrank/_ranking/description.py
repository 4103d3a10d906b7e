"""Plain data that stands for a ranker or a model in a cache's key.

Pickle only names a function or a class, and so would miss an edit. Here the user's own code
counts by what it is: its instructions, its classes' attributes and bases, and the variables that
it reads. An installed library counts by its name and version.
"""

import pickle
import sys
import sysconfig
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import joblib
import numpy as np

_IDLE = {"n_jobs", "memory", "verbose", "progress"}  # parameters that change no result
_CLASS_PLUMBING = {"_abc_impl", "_sklearn_auto_wrap_output_keys"}
_BUILT_IN = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])
_INSTALLED = {"site-packages", "dist-packages"}


class _Change(NamedTuple):
    """What running some work did to a variable, such as a count of its own calls."""

    owner: Any  # held, so that its id is not used again
    before: Any
    after: Any


# Ignore variables that the ranker itself changes, or the cache never hits.
_bookkeeping: dict[tuple[int, str], _Change] = {}


@cache
def _is_library(file: str | None) -> bool:
    if file is None or file.startswith("<frozen"):
        return True
    path = Path(file)
    return any(map(path.is_relative_to, _BUILT_IN)) or not _INSTALLED.isdisjoint(path.parts)


def _is_library_module(name: str) -> bool:
    module = sys.modules.get(name)
    if name == "__main__" or module is None:
        return False
    return _is_library(getattr(module, "__file__", None))


def _with_version(module: str) -> tuple[str, str]:
    package = sys.modules.get(module.partition(".")[0])
    return module, str(getattr(package, "__version__", ""))


def _names_in(code: CodeType) -> set[str]:
    inner = (item for item in code.co_consts if isinstance(item, CodeType))
    return set(code.co_names).union(*map(_names_in, inner))


class Description:
    def __init__(self, item: Any) -> None:
        # Each variable that was read: its owner, its name, how to describe it again, and as what.
        self._variables: list[tuple[Any, str, Callable[[], Any], Any]] = []
        self.plain = self._describe(item, ())

    def find_bookkeeping(self) -> None:
        """After the work has run, note which variables it changed itself."""
        for owner, name, describe, before in list(self._variables):  # the innermost come first
            if (after := describe()) != before:
                _bookkeeping[id(owner), name] = _Change(owner, before, after)

    def _variable(
        self, owner: Any, name: str, read: Callable[[], Any], within: tuple[int, ...]
    ) -> Any:
        def describe() -> Any:
            return name, self._describe(read(), within)

        described, change = describe(), _bookkeeping.get((id(owner), name))
        if change is not None and described == change.after:
            described = change.before
        self._variables.append((owner, name, describe, described))
        return described

    def _describe(self, item: Any, within: tuple[int, ...]) -> Any:
        if id(item) in within:
            return "itself"
        within = (*within, id(item))
        inner = partial(self._describe, within=within)
        if isinstance(item, str | bytes | int | float | None | np.generic):
            return repr(item)
        if isinstance(item, ModuleType):
            return _with_version(item.__name__)
        if isinstance(item, Mapping):
            return [(repr(key), inner(item[key])) for key in sorted(item, key=repr)]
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
        if isinstance(item, staticmethod | classmethod):
            return inner(item.__func__)
        if isinstance(item, property):
            return inner(item.fget)
        if isinstance(item, FunctionType):
            return self._function(item, within)
        if isinstance(item, type):
            return [self._class(kind, within) for kind in item.__mro__]
        if hasattr(item, "get_params"):
            params = {k: v for k, v in item.get_params(deep=False).items() if k not in _IDLE}
            # What a nested estimator has learnt counts: a fitted ranker is used as it stands.
            is_fitted = any(name.endswith("_") and name[0] != "_" for name in vars(item))
            learnt = {k: v for k, v in vars(item).items() if is_fitted and k not in _IDLE}
            return inner((type(item), params | learnt))
        is_users = not _is_library_module(type(item).__module__)
        if hasattr(item, "__dict__") and (callable(item) or is_users):
            return inner((type(item), vars(item)))
        try:
            return joblib.hash(item)
        except (pickle.PicklingError, TypeError, AttributeError, RuntimeError):
            return inner(type(item)), repr(item)

    def _function(self, function: FunctionType, within: tuple[int, ...]) -> Any:
        code, found = function.__code__, []
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            found.append(self._variable(cell, name, partial(_contents, cell), within))
        if _is_library(code.co_filename):
            found.append(_with_version(function.__module__ or ""))
        else:
            found += self._globals(function.__globals__, _names_in(code), within)
        parts = function.__qualname__, code, function.__defaults__, function.__kwdefaults__
        return self._describe(parts, within), found

    def _globals(
        self, scope: dict[str, Any], names: set[str], within: tuple[int, ...]
    ) -> list[Any]:
        """Those of `names` that a module has, and that the user's modules among them have."""
        found = []
        for name in sorted(names & scope.keys()):
            found.append(self._variable(scope, name, partial(scope.get, name), within))
            value = scope[name]
            if isinstance(value, ModuleType) and not _is_library_module(value.__name__):
                found += self._globals(vars(value), names - {name}, within)
        return found

    def _class(self, kind: type, within: tuple[int, ...]) -> Any:
        if _is_library_module(kind.__module__):
            return _with_version(kind.__module__), kind.__qualname__
        names = [
            name
            for name, value in vars(kind).items()
            if name not in _CLASS_PLUMBING
            and (not name.startswith("__") or isinstance(value, FunctionType))
        ]
        return kind.__qualname__, [
            self._variable(kind, name, partial(vars(kind).get, name), within)
            for name in sorted(names)
        ]


def _contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # not yet assigned
        return None
