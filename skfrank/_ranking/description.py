"""joblib's hash, in which the user's own code counts by what it is.

joblib only names a function or a class, and so would miss an edit. Here the user's code counts by
its instructions, its classes' attributes and bases, and the variables that it reads. An installed
library counts by its name and version.
"""

import sys
import sysconfig
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from joblib.hashing import NumpyHasher

_IDLE = {"n_jobs", "memory", "verbose", "progress"}  # parameters that change no result
_CLASS_PLUMBING = {"_abc_impl", "_sklearn_auto_wrap_output_keys"}
_BUILT_IN = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])
_INSTALLED = {"site-packages", "dist-packages"}


class CodeHasher(NumpyHasher):
    """Its `hash(item)` pickles an item, and raises whatever pickling does."""

    def __init__(self) -> None:
        super().__init__("sha256")
        self._met: dict[int, tuple[int, Any]] = {}  # each is held, so that its id is not used again

    def save(self, item: Any) -> None:
        if id(item) in self._met:  # a function may read itself
            super().save(("met before", self._met[id(item)][0]))
            return
        parts = _parts(item)
        if parts is None:
            super().save(item)
            return
        self._met[id(item)] = len(self._met), item
        super().save([parts])  # in a list, so that a lone function comes through here too


def _parts(item: Any) -> Any:
    """What stands for an item that pickle would only name, or refuse. None for any other."""
    if isinstance(item, ModuleType):
        return _with_version(item.__name__)
    if isinstance(item, CodeType):
        return item.co_code, item.co_names, item.co_consts
    if isinstance(item, FunctionType):
        return _function_parts(item)
    if isinstance(item, type):
        return _class_parts(item)
    if isinstance(item, MethodType):
        return item.__func__, item.__self__
    if isinstance(item, staticmethod | classmethod):
        return item.__func__
    if isinstance(item, property):
        return item.fget, item.fset
    if isinstance(item, cached_property):
        return item.func
    if isinstance(item, frozenset):  # joblib sorts only a set
        return set(item)
    if not hasattr(item, "__dict__"):
        return None
    if hasattr(item, "get_params"):
        # What it has learnt counts too: a fitted ranker is used as it stands.
        state = vars(item) | (item.__getstate__() or {})
        return type(item), {name: state[name] for name in state.keys() - _IDLE}
    if "py_func" in vars(item):  # compiled by numba
        return item.py_func, item.targetoptions
    if "__wrapped__" in vars(item):  # as by `functools.cache`
        return type(item), vars(item)
    if not _is_library_module(type(item).__module__):  # its pickle may leave attributes out
        return vars(item), item.__reduce_ex__(2)
    return None


def _function_parts(function: FunctionType) -> Any:
    code = function.__code__
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    parts = function.__qualname__, code, function.__defaults__, function.__kwdefaults__, closure
    if _is_library(code.co_filename):
        return parts, _with_version(function.__module__ or "")
    return parts, vars(function), _variables(function.__globals__, _names_in(code))


def _names_in(code: CodeType) -> set[str]:
    inner = (item for item in code.co_consts if isinstance(item, CodeType))
    return set(code.co_names).union(*map(_names_in, inner))


def _variables(scope: dict[str, Any], names: set[str]) -> dict[str, Any]:
    """Those of `names` that a module has, and that the user's modules among them have."""
    found = {name: scope[name] for name in names & scope.keys()}
    for name, value in found.items():
        if isinstance(value, ModuleType) and not _is_library_module(value.__name__):
            found[name] = _variables(vars(value), names - {name})
    return found


def _class_parts(kind: type) -> Any:
    if _is_library_module(kind.__module__):
        return kind.__qualname__, _with_version(kind.__module__)
    members = {
        name: value
        for name, value in vars(kind).items()
        if name not in _CLASS_PLUMBING
        and (not name.startswith("__") or isinstance(value, FunctionType))
    }
    return kind.__qualname__, kind.__bases__, members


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
