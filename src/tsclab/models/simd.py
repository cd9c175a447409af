"""An explicit float32 vector type for Numba kernels.

Numba's auto-vectoriser cannot keep a block of running sums in registers, which is where a
convolution gets its speed. `Vector` is LLVM's generic ``<LANES x float>``, which compiles for any
CPU, and a tuple of vectors is a block of registers. Vectors take ``+ - * /``, and wherever a
number stands in for one it fills every lane. Nothing here checks bounds.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.polynomial import Chebyshev, Polynomial

from tsclab.models.kernels import inlined, kernel

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8
"""One register's worth on x86, so that a block of sums fits in the registers."""

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)

Vector = Any
Block = tuple[Vector, ...]

vector_kernel = partial(kernel, _nrt=False)
"""Compile a kernel that allocates nothing, and so need not count references to its arrays."""


def aligned_zeros(*shape: int) -> np.ndarray:
    """Float32 zeros that start on a cache line, with a readable vector of zeros on each side."""
    size = math.prod(shape)
    memory = np.zeros(size + 48, np.float32)
    start = 16 + -memory.ctypes.data % 64 // 4
    return memory[start : start + size].reshape(shape)


def whole_vectors(n: int) -> int:
    """Round `n` up to a multiple of `LANES`."""
    return -(-n // LANES) * LANES


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_vector = _VectorType()


def _as_vector(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    if numba_type == _vector:
        return value
    number = context.cast(builder, value, numba_type, types.float32)
    first = builder.insert_element(_FLOATS(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    """The code generator that calls `emit` on a builder and its arguments as vectors."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        return emit(builder, *(_as_vector(context, builder, *pair) for pair in pairs))

    return generate


def _call(builder: Any, name: str, result: Any, *args: Any, **flags: Any) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, signature, f"{name}.v{LANES}f32")
    return builder.call(function, args, **flags)


def _fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return _call(builder, "llvm.fmuladd", _FLOATS, a, b, c)


def _address(context: Any, builder: Any, signature: Any, args: Any, row: int = 0) -> Any:
    """Point at ``args[0][args[1]]``, moved on by `row` along the last axis but one."""
    array_type, index_type = signature.args[:2]
    items = zip(cgutils.unpack_tuple(builder, args[1]), index_type, strict=True)
    index = [context.cast(builder, *item, types.intp) for item in items]
    array = context.make_array(array_type)(context, builder, args[0])
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    if row:
        stride = builder.extract_value(array.strides, array_type.ndim - 2)
        bytes_on = builder.mul(stride, cgutils.intp_t(row))
        pointer = builder.gep(builder.bitcast(pointer, cgutils.voidptr_t), [bytes_on])
    return builder.bitcast(pointer, _FLOATS.as_pointer())


def _define_operator(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    type_callable(function)(lambda _: lambda a, b: _vector if _vector in (a, b) else None)
    for pair in (_vector, _vector), (_vector, types.Number), (types.Number, _vector):
        lower_builtin(function, *pair)(_lanewise(emit))


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)


@intrinsic
def broadcast(_: Any, number: Any) -> Any:
    """A vector with `number` in every lane."""
    return _vector(number), _lanewise(lambda builder, value: value)


@intrinsic
def lane_numbers(_: Any) -> Any:
    """The vector 0, 1, 2, ..."""
    return _vector(), _lanewise(lambda builder: _FLOATS([float(i) for i in range(LANES)]))


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The vector that starts at ``array[index]``; `index` is a tuple."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _vector(array, index), generate


@intrinsic(prefer_literal=True)
def load_rows(_: Any, array: Any, index: Any, count: Any) -> Any:
    """The block of vectors at ``array[index]`` and in the next rows; `count` is a constant."""
    block = types.UniTuple(_vector, count.literal_value)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows = [_address(context, builder, signature, args, row) for row in range(len(block))]
        return context.make_tuple(builder, block, [builder.load(row, align=4) for row in rows])

    return block(array, index, count), generate


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Write a vector at ``array[index]``, or a block there and in the next rows."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        block = [args[2]] if value == _vector else cgutils.unpack_tuple(builder, args[2])
        for row, item in enumerate(block):
            builder.store(item, _address(context, builder, signature, args, row), align=4)

    return types.void(array, index, value), generate


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """``a * b + c``, in one instruction where the CPU has it."""
    return _vector(a, b, c), _lanewise(_fma)


@intrinsic
def correlate(_: Any, sums: Any, window: Any, taps: Any) -> Any:
    """The block whose item i is ``sums[i] + sum(taps[k] * window[i + k] for each k)``.

    `taps` is a block, or an array whose numbers are read one at a time to spare registers.
    """
    block = types.UniTuple(_vector, len(sums))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        totals, values = (cgutils.unpack_tuple(builder, arg) for arg in args[:2])
        get_item = context.get_function(operator.getitem, taps.dtype(taps, types.intp))
        for k in range(len(window) - len(sums) + 1):
            tap = get_item(builder, (args[2], cgutils.intp_t(k)))
            tap = _as_vector(context, builder, tap, taps.dtype)
            totals = [_fma(builder, tap, values[i + k], old) for i, old in enumerate(totals)]
        return context.make_tuple(builder, block, totals)

    return block(sums, window, taps), generate


@intrinsic
def where_greater(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where ``a > b``, and `otherwise` in the rest."""

    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)

    return _vector(a, b, then, otherwise), _lanewise(emit)


@inlined
def minimum(a: Vector, b: Vector) -> Vector:
    """The smaller of each lane."""
    return where_greater(b, a, a, b)


@inlined
def maximum(a: Vector, b: Vector) -> Vector:
    """The larger of each lane."""
    return where_greater(a, b, a, b)


@intrinsic
def all_greater(_: Any, a: Any, b: Any) -> Any:
    """Whether ``a > b`` in every lane."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(LANES))
        return builder.icmp_signed("==", bits, bits.type(-1))

    return types.boolean(a, b), _lanewise(emit)


@intrinsic
def count_greater(_: Any, counts: Any, a: Any, b: Any) -> Any:
    """Add 1 to `counts` where ``a > b``. Counts start as zeros, and only `counted` can read them.

    Their lanes hold integers, which take a third less work than adding a float would.
    """

    def emit(builder: Any, counts: Any, a: Any, b: Any) -> Any:
        ones = builder.zext(builder.fcmp_ordered(">", a, b), _INTEGERS)
        return builder.bitcast(builder.add(builder.bitcast(counts, _INTEGERS), ones), _FLOATS)

    return _vector(counts, a, b), _lanewise(emit)


@intrinsic
def counted(_: Any, counts: Any) -> Any:
    """What `count_greater` has counted, as ordinary numbers."""
    return _vector(counts), _lanewise(lambda to, x: to.sitofp(to.bitcast(x, _INTEGERS), _FLOATS))


@intrinsic
def sqrt(_: Any, value: Any) -> Any:
    """The square root of each lane."""
    return _vector(value), _lanewise(lambda builder, x: _call(builder, "llvm.sqrt", _FLOATS, x))


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def emit(builder: Any, x: Any) -> Any:
        zero = ir.FloatType()(-0.0)
        return _call(builder, "llvm.vector.reduce.fadd", zero.type, zero, x, fastmath=["reassoc"])

    return types.float32(value), _lanewise(emit)


@intrinsic
def _low_bits_as_exponent(_: Any, value: Any) -> Any:
    def emit(builder: Any, x: Any) -> Any:
        bits = builder.shl(builder.bitcast(x, _INTEGERS), _INTEGERS([23] * LANES))
        return builder.bitcast(bits, _FLOATS)

    return _vector(value), _lanewise(emit)


# Adding this rounds a float32 to a whole n, and leaves 2**n's exponent field in its low bits.
_ROUNDER = 1.5 * 2**23 + 127
# 2**f on [-1/2, 1/2], highest power first, to float32's precision.
_EXP2 = tuple(Chebyshev.interpolate(np.exp2, 5, (-0.5, 0.5)).convert(kind=Polynomial).coef[::-1])


@inlined
def sigmoid(z: Vector) -> Vector:
    """``1 / (1 + exp(-z))``, levelling off near 1e-13 so that products of it stay normal."""
    power = z * -math.log2(math.e)
    power = maximum(minimum(power, 43.0), -43.0)
    rounded = power + _ROUNDER
    fraction = power - (rounded - _ROUNDER)
    series = broadcast(_EXP2[0])
    for coefficient in _EXP2[1:]:
        series = fma(series, fraction, coefficient)
    return 1.0 / fma(series, _low_bits_as_exponent(rounded), 1.0)
