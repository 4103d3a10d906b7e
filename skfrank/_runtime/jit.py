"""The numba decorators.

Kernels are serial and release the GIL. numba's own `parallel=True` aborts under two Python
threads or kills forked children, and `fastmath=True` hides NaN, so neither is used.
"""

import sys
from collections.abc import Callable
from functools import cache
from time import perf_counter
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event

from skfrank._base import SlowWarning, warn
from skfrank._runtime.progress import discount

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

_HELPER = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True}


def lean_kernel(function: Callable[..., T]) -> Callable[..., T]:
    """Compile `function` on first use, and cache it on disk where anything is writable.

    It may allocate nothing, and so need not count references to its arrays. Then it compiles
    sooner, and taking a view or calling a helper costs next to nothing.
    """
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    compiled = numba.njit(**options)(function)
    if compiled is not function:  # it is with the JIT off
        try:
            from skfrank._runtime.kernel_cache import give_cache

            give_cache(compiled, function)
        except (ImportError, AttributeError, TypeError):
            _warn_of_no_cache()
    return compiled


@cache
def _warn_of_no_cache() -> None:
    warn(
        f"skfrank cannot cache its kernels with numba {numba.__version__}, so every run compiles "
        "them again. The results are the same. Upgrade skfrank, or install an earlier numba.",
        SlowWarning,
    )


def helper(function: F) -> F:
    """Compile a function that only kernels call: without a Python wrapper it compiles sooner."""
    return numba.njit(**_HELPER)(function)


def summing_helper(function: F) -> F:
    """A helper whose sums may be taken in any order, as in BLAS, and so in vector registers."""
    return numba.njit(**_HELPER, fastmath={"reassoc", "contract"})(function)


def as_kernel_array(array: Any, dtype: Any) -> np.ndarray:
    """A writable C-contiguous array: any other kind would compile a kernel once more."""
    array = np.asarray(array, dtype, order="C")
    return np.asarray(array if array.flags.behaved else array.copy())


class _CompileNotice(event.Listener):
    """Says once why the first call is slow. numba raises no such event for a cached kernel."""

    said = False

    def on_start(self, happening: Any) -> None:
        module = happening.data["dispatcher"].py_func.__module__ or ""
        if not self.said and module.startswith("skfrank.") and sys.stderr is not None:
            self.said = True
            print("skfrank: compiling kernels; later runs load them from a cache.", file=sys.stderr)

    def on_end(self, happening: Any) -> None:
        pass


class _CompileClock(event.Listener):
    """Times the compiler's lock, which is held both to compile and to load from the cache."""

    depth = 0
    started = 0.0

    def on_start(self, happening: Any) -> None:
        if self.depth == 0:
            self.started = perf_counter()
        self.depth += 1

    def on_end(self, happening: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            discount(perf_counter() - self.started)


event.register("numba:compile", _CompileNotice())
event.register("numba:compiler_lock", _CompileClock())
