"""Arithmetic on many numbers at once: 64 rows, or 8 columns of one row.

Left to itself, the compiler keeps such sums in memory and works at a fraction of the speed.
Each function here is written twice: in NumPy, which is its definition and what runs with the
JIT off, and as generic LLVM vector code, which becomes whichever registers the processor has.
Inside a kernel, lanes of int32 or float64 also take `+`, `-` and `*`, and the latter `/`.
No index is checked, and none may be negative.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

F = TypeVar("F", bound=Callable[..., Any])

LANES = 64
OCTET = 8
_INT = ir.IntType(32)


def aligned(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """An empty array that starts on a cache line, so that no load spans two."""
    size = math.prod(shape)
    spare = np.empty(size + 64, dtype)
    start = -spare.ctypes.data % 64 // spare.itemsize
    return spare[start : start + size].reshape(shape)


class _Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(name=f"skfrank.Lanes({dtype}, {count})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _compiled(typer: Callable[..., Any], emit: Callable[..., Any], *kinds: Any) -> Callable[[F], F]:
    """Tell numba a function's result type, and its code for arguments of these `kinds`."""

    def register(function: F) -> F:
        type_callable(function)(lambda context: typer)
        lower_builtin(function, *kinds)(emit)
        return function

    return register


# Between arrays and lanes


def _address(context: Any, builder: Any, signature: Any, arguments: Any, lanes: _Lanes) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(data, context.get_value_type(lanes).as_pointer()), [index])


def _loader(count: int) -> Callable[[F], F]:
    def typer(array: Any, index: Any) -> Any:
        return _Lanes(array.dtype, count) if array.layout == "C" else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, signature.return_type)
        return builder.load(address, align=4)

    return _compiled(typer, emit, types.Array, types.Integer)


@_loader(LANES)
def load(array: np.ndarray, index: int | np.integer) -> Any:
    """Run number `index` of LANES numbers in a C-contiguous array."""
    return array.reshape(-1, LANES)[index].copy()


@_loader(OCTET)
def load_octet(array: np.ndarray, index: int) -> Any:
    """Run number `index` of OCTET numbers in a C-contiguous array."""
    return array.reshape(-1, OCTET)[index].copy()


@_loader(2)
def load_pair(array: np.ndarray, index: int | np.integer) -> Any:
    """Run number `index` of two numbers in a C-contiguous array."""
    return array.reshape(-1, 2)[index].copy()


def _type_store(array: Any, index: Any, lanes: Any) -> Any:
    return types.none if array.layout == "C" and array.dtype == lanes.dtype else None


def _emit_store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _address(context, builder, signature, arguments, signature.args[2])
    builder.store(arguments[2], address, align=4)
    return context.get_dummy_value()


@_compiled(_type_store, _emit_store, types.Array, types.Integer, _Lanes)
def store(array: np.ndarray, index: int | np.integer, lanes: Any) -> None:
    """The reverse of any of the loads."""
    array.reshape(-1, len(lanes))[index] = lanes


def _repeater(count: int) -> Callable[[F], F]:
    def typer(value: Any) -> Any:
        return _Lanes(types.int32 if isinstance(value, types.Integer) else types.float64, count)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = context.cast(builder, arguments[0], signature.args[0], signature.return_type.dtype)
        blank = ir.VectorType(value.type, count)(ir.Undefined)
        first = builder.insert_element(blank, value, _INT(0))
        return builder.shuffle_vector(first, blank, ir.VectorType(_INT, count)(None))

    return _compiled(typer, emit, types.Number)


@_repeater(LANES)
def repeat(value: Any) -> Any:
    """One number in each of LANES lanes: int32 if its type is whole, otherwise float64."""
    return np.full(LANES, value, np.float64 if isinstance(value, float) else np.int32)


@_repeater(OCTET)
def repeat_octet(value: Any) -> Any:
    """The same for OCTET lanes."""
    return repeat(value)[:OCTET]


# Lane by lane


def _operation(code: Callable[..., Any], count: int, returns: Any = None) -> Callable[[F], F]:
    """In kernels, a function of `count` lanes of one type is `code(builder, *vectors)`."""

    def result(*given: Any) -> Any:
        fits = isinstance(given[0], _Lanes) and len(set(given)) == 1
        return (returns or given[0]) if fits else None

    def emit(context: Any, builder: Any, signature: Any, vectors: Any) -> Any:
        return code(builder, *vectors)

    # numba reads the typer's signature, so it cannot take *arguments.
    typers: list[Any] = [
        lambda a: result(a),
        lambda a, b: result(a, b),
        lambda a, b, c: result(a, b, c),
    ]
    return _compiled(typers[count - 1], emit, *[_Lanes] * count)


def _is_whole(vector: Any) -> bool:
    return isinstance(vector.type.element, ir.IntType)


def _compare(builder: Any, relation: str, a: Any, b: Any) -> Any:
    return (builder.icmp_signed if _is_whole(a) else builder.fcmp_ordered)(relation, a, b)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name if _is_whole(a) else f"f{name}")(a, b)


for _name in ("add", "sub", "mul"):
    _operation(_arithmetic(_name), 2)(getattr(operator, _name))
    _operation(_arithmetic(_name), 2)(getattr(operator, f"i{_name}"))
_operation(lambda builder, a, b: builder.fdiv(a, b), 2)(operator.truediv)


def _choice(relation: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(_compare(builder, relation, a, b), a, b)


@_operation(_choice("<"), 2)
def minimum(a: Any, b: Any) -> Any:
    """The smaller of the two; `b` where either is NaN."""
    return np.where(a < b, a, b)


@_operation(_choice(">"), 2)
def maximum(a: Any, b: Any) -> Any:
    """The larger of the two; `b` where either is NaN."""
    return np.where(a > b, a, b)


@_operation(lambda builder, a, b: builder.select(_compare(builder, "==", a, a), a, b), 2)
def fill_nan(a: Any, b: Any) -> Any:
    """`a`, or `b` where `a` is NaN."""
    return np.where(np.isnan(a), b, a)


def _gate(relation: str) -> Callable[..., Any]:
    return lambda builder, a, b, value: builder.select(
        _compare(builder, relation, a, b), value, value.type(None)
    )


@_operation(_gate("=="), 3)
def if_equal(a: Any, b: Any, value: Any) -> Any:
    """`value` where `a == b`, otherwise 0."""
    return np.where(a == b, value, 0)


@_operation(_gate("<="), 3)
def if_at_most(a: Any, b: Any, value: Any) -> Any:
    """`value` where `a <= b`, otherwise 0."""
    return np.where(a <= b, value, 0)


def _absolute(builder: Any, a: Any) -> Any:
    kind, name = ir.FunctionType(a.type, [a.type]), f"llvm.fabs.v{a.type.count}f64"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [a])


@_operation(_absolute, 1)
def absolute(a: Any) -> Any:
    """For float64 only."""
    return np.abs(a)


def _minimum_of_halves(builder: Any, a: Any, b: Any) -> Any:
    halves = ir.VectorType(ir.IntType(16), 2 * a.type.count)
    smaller = _choice("<")(builder, builder.bitcast(a, halves), builder.bitcast(b, halves))
    return builder.bitcast(smaller, a.type)


@_operation(_minimum_of_halves, 2)
def minimum_of_halves(a: Any, b: Any) -> Any:
    """`minimum`, where each int32 holds two int16."""
    return np.minimum(a.view(np.int16), b.view(np.int16)).view(np.int32)


def _sum_of_halves(builder: Any, a: Any) -> Any:
    mask, shift = a.type([0xFFFF] * a.type.count), a.type([16] * a.type.count)
    return builder.add(builder.and_(a, mask), builder.lshr(a, shift))


@_operation(_sum_of_halves, 1)
def sum_of_halves(a: Any) -> Any:
    """The sum of the two uint16 that each int32 holds."""
    return a.view(np.uint16).reshape(-1, 2).sum(axis=1, dtype=np.int32)


# Across lanes


def _total(builder: Any, a: Any) -> Any:
    while (half := a.type.count // 2) > 0:
        picks = [ir.VectorType(_INT, half)(list(range(at, at + half))) for at in (0, half)]
        a = builder.fadd(*(builder.shuffle_vector(a, a, pick) for pick in picks))
    return builder.extract_element(a, _INT(0))


@_operation(_total, 1, returns=types.float64)
def total(a: Any) -> float:
    """The sum of float64 lanes, by folding them in half until one is left."""
    while (half := len(a) // 2) > 0:
        a = a[:half] + a[half:]
    return float(a[0])


def _bits_at_most(builder: Any, a: Any, b: Any) -> Any:
    return builder.bitcast(_compare(builder, "<=", a, b), ir.IntType(LANES))


@_operation(_bits_at_most, 2, returns=types.int64)
def bits_at_most(a: Any, b: Any) -> int:
    """A bit for each of LANES lanes, set where `a <= b`. `bits &= bits - 1` clears `next_lane`."""
    return sum(1 << int(lane) for lane in np.flatnonzero(a <= b))


def _emit_next_lane(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    position = builder.cttz(arguments[0], cgutils.true_bit)
    # A big-endian processor puts lane 0 in the highest bit.
    return position if np.little_endian else builder.sub(position.type(LANES - 1), position)


@_compiled(lambda bits: types.int64, _emit_next_lane, types.int64)
def next_lane(bits: int) -> int:
    """The lane of the lowest set bit."""
    return (bits & -bits).bit_length() - 1
