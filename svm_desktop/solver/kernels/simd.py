"""SIMD vectors for compiled code: eight lanes, of float64 or float32, in vector registers.

`+ - * /`, `maximum`, `minimum` and `exceeds` work lane by lane, and take a plain number on either
side. LLVM turns them into whatever vector instructions the processor has. Every array that `load`
and `store` touch is padded to whole vectors; they check that only under NUMBA_BOUNDSCHECK=1.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from svm_desktop.contracts.arrays import Floats, Ints

Count = TypeVar("Count", int, Ints)

LANES = 8
_INDEX_LIMIT = 4096
"""`with_index` can tell this many positions apart."""

HAS_AVX512 = bool(binding.get_host_cpu_features().get("avx512f"))
"""Whether the processor holds 32 vectors at once, rather than eight."""

intrinsic: Callable[..., Any] = extending.intrinsic

_FLOATS = ir.VectorType(ir.DoubleType(), LANES)
_BITS = ir.VectorType(ir.IntType(64), LANES)


def padded(count: Count) -> Count:
    return -(-count // LANES) * LANES


def aligned(*shape: int, dtype: Any = float) -> Floats:
    """An empty array that starts on a cache line, so that no load straddles two."""
    size = math.prod(shape)
    memory = np.empty(size + 2 * LANES, dtype)
    start = -memory.ctypes.data % 64 // memory.itemsize
    return memory[start : start + size].reshape(shape)


class SimdType(types.Type):
    def __init__(self, width: int, lane: Any) -> None:
        super().__init__(name=f"Simd{width}{lane}")
        self.width, self.lane = width, lane


_vector = SimdType(LANES, types.float64)


@register_model(SimdType)
class _SimdModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        lane = manager.lookup(kind.lane).get_value_type()
        super().__init__(manager, kind, ir.VectorType(lane, kind.width))


def _broadcast(builder: Any, value: Any, vector: Any = _FLOATS) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    if value.type != vector.element:
        value = builder.fptrunc(value, vector.element)
    blank = vector(ir.Undefined)
    first = builder.insert_element(blank, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), vector.count)(None))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, width: int) -> Any:
    kind, index_kind = signature.args[:2]
    array = context.make_array(kind)(context, builder, arguments[0])
    several = isinstance(index_kind, types.BaseTuple)
    indices = cgutils.unpack_tuple(builder, arguments[1]) if several else [arguments[1]]
    if context.enable_boundscheck:
        last = [*indices[:-1], builder.add(indices[-1], indices[-1].type(width - 1))]
        for ends in (indices, last):
            cgutils.get_item_pointer(context, builder, kind, array, ends, boundscheck=True)
    return cgutils.get_item_pointer(context, builder, kind, array, indices)


def _emit_load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector = context.get_value_type(signature.return_type)
    address = _address(context, builder, signature, arguments, vector.count)
    return builder.load(builder.bitcast(address, vector.as_pointer()), align=4)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """`array[index]` and the seven numbers after it."""
    return SimdType(LANES, array.dtype)(array, index), _emit_load


@intrinsic
def load_like(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """As many numbers as `vector` has."""
    return vector(array, index, vector), _emit_load


@intrinsic
def load_float64(typing: Any, array: Any, index: Any) -> Any:
    """`load`, from an array of either precision."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        narrow = SimdType(LANES, array.dtype)(array, index)
        value = _emit_load(context, builder, narrow, arguments)
        return value if value.type == _FLOATS else builder.fpext(value, _FLOATS)

    return _vector(array, index), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        value = _broadcast(builder, arguments[2])
        address = _address(context, builder, signature, arguments, value.type.count)
        builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=4)

    return types.void(array, index, value), emit


@intrinsic
def item(typing: Any, array: Any, index: Any) -> Any:
    """`array[index]`, without the test for a negative index."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, 1))

    return array.dtype(array, index), emit


@intrinsic
def nonliteral(typing: Any, constant: Any) -> Any:
    """A whole number as a plain integer. Numba compiles a callee again for each literal."""
    return types.int64(types.int64), lambda context, builder, _, values: values[0]


@intrinsic(prefer_literal=True)
def on_stack(typing: Any, count: Any) -> Any:
    """An array of a constant `count` of 32-bit integers, which lasts until the caller returns."""
    kind = types.Array(types.int32, 1, "C")

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(kind)(context, builder)
        data = cgutils.alloca_once(builder, ir.IntType(32), size=count.literal_value)
        shape, step = [cgutils.intp_t(count.literal_value)], cgutils.intp_t(4)
        context.populate_array(
            array, data=data, shape=shape, strides=[step], itemsize=step, meminfo=None
        )
        return array._getvalue()

    return kind(count), emit


@intrinsic
def broadcast(typing: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _vector(types.float64), lambda context, builder, _, values: _broadcast(
        builder, values[0]
    )


@intrinsic
def concatenate(typing: Any, left: Any, right: Any) -> Any:
    """Two vectors as one, for arithmetic and `store`."""
    width = 2 * left.width
    order = ir.VectorType(ir.IntType(32), width)(list(range(width)))
    signature = SimdType(width, left.lane)(left, right)
    return signature, lambda context, builder, _, parts: builder.shuffle_vector(*parts, order)


def _maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _minimum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _exceeds(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), _FLOATS([1.0] * LANES), _FLOATS(None))


def _lane_by_lane(function: Any, instruction: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        return instruction(builder, *(_broadcast(builder, value, vector) for value in arguments))

    def result_type(a: Any, b: Any) -> Any:
        return next((kind for kind in (a, b) if isinstance(kind, SimdType)), None)

    type_callable(function)(lambda context: result_type)
    for pair in ((SimdType, SimdType), (SimdType, types.Float), (types.Float, SimdType)):
        lower_builtin(function, *pair)(emit)
    return function


def maximum(a: Any, b: Any) -> Any:
    """Lane by lane, in compiled code only. Where `a` is not a number, `b`."""


def minimum(a: Any, b: Any) -> Any:
    """Lane by lane, in compiled code only. Where `a` is not a number, `b`."""


def exceeds(a: Any, b: Any) -> Any:
    """Lane by lane, in compiled code only: 1 where `a` is above `b`, else 0."""


_lane_by_lane(exceeds, _exceeds)
_lane_by_lane(maximum, _maximum)
_lane_by_lane(minimum, _minimum)
_lane_by_lane(operator.add, ir.IRBuilder.fadd)
_lane_by_lane(operator.sub, ir.IRBuilder.fsub)
_lane_by_lane(operator.mul, ir.IRBuilder.fmul)
_lane_by_lane(operator.truediv, ir.IRBuilder.fdiv)


def _across_lanes(instruction: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, width = arguments[0], LANES
        while width := width // 2:
            order = ir.VectorType(ir.IntType(32), width)
            low = builder.shuffle_vector(value, value, order(list(range(width))))
            high = builder.shuffle_vector(value, value, order(list(range(width, 2 * width))))
            value = instruction(builder, low, high)
        return builder.extract_element(value, ir.IntType(32)(0))

    return intrinsic(lambda typing, value: (types.float64(_vector), emit))


reduce_sum = _across_lanes(ir.IRBuilder.fadd)
reduce_max = _across_lanes(_maximum)


@intrinsic
def has_nonzero(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_unordered("!=", arguments[0], _FLOATS(None))
        bits = builder.bitcast(flags, ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(_vector), emit


@intrinsic
def with_index(typing: Any, value: Any, position: Any) -> Any:
    """Each lane with its index in its last bits, so that a maximum is also an argmax."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.and_(builder.bitcast(arguments[0], _BITS), _BITS([-_INDEX_LIMIT] * LANES))
        indices = builder.or_(_broadcast(builder, arguments[1], _BITS), _BITS(list(range(LANES))))
        return builder.bitcast(builder.or_(bits, indices), _FLOATS)

    return _vector(_vector, types.int64), emit


@intrinsic
def index_of(typing: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(arguments[0], _BITS.element)
        return builder.and_(bits, _BITS.element(_INDEX_LIMIT - 1))

    return types.int64(types.float64), emit


@intrinsic
def as_exponent(typing: Any, value: Any) -> Any:
    """The number whose exponent field is the last bits of `value`."""
    size, fraction = value.lane.bitwidth, np.finfo(value.lane.name).nmant
    whole = ir.VectorType(ir.IntType(size), value.width)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.shl(builder.bitcast(arguments[0], whole), whole([fraction] * value.width))
        return builder.bitcast(bits, arguments[0].type)

    return value(value), emit
