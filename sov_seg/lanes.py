"""Portable SIMD for kernels: a value of 32 int16 lanes, which LLVM maps onto the CPU at hand.

Lanes support `+`, `-` and `*`. `load` and `store` take a flat int16 array and check no bounds,
so callers pad their arrays.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 32
HIGHEST = 32767

_WORD = ir.IntType(16)
_VECTOR = ir.VectorType(_WORD, LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = _LanesType()
_FLAT = types.Array(types.int16, 1, "C")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, array: Any, index: Any) -> Any:
    data = context.make_array(_FLAT)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _VECTOR.as_pointer())


def _broadcast(builder: Any, word: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), word, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, *values), align=2)

    return _LANES(_FLAT, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, *values[:2]), align=2)

    return types.void(_FLAT, types.intp, _LANES), emit


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _LANES(types.int16), lambda _, builder, __, values: _broadcast(builder, values[0])


@intrinsic
def splat_from(typing: Any, array: Any, index: Any) -> Any:
    """`array[index]` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.bitcast(_address(context, builder, *values), _WORD.as_pointer())
        return _broadcast(builder, builder.load(address))

    return _LANES(_FLAT, types.intp), emit


@intrinsic
def lane_numbers(typing: Any) -> Any:
    """0, 1, 2 and so on."""
    return _LANES(), lambda *_: _VECTOR(list(range(LANES)))


@intrinsic
def where_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.icmp_signed("<", *values[:2]), *values[2:])

    return _LANES(_LANES, _LANES, _LANES, _LANES), emit


@intrinsic
def minimum(typing: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.icmp_signed("<", *values), *values)

    return _LANES(_LANES, _LANES), emit


@intrinsic
def distance(typing: Any, a: Any, b: Any) -> Any:
    """|a − b|."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        difference = builder.sub(*values)
        negative = builder.icmp_signed("<", difference, _VECTOR(None))
        return builder.select(negative, builder.sub(_VECTOR(None), difference), difference)

    return _LANES(_LANES, _LANES), emit


@intrinsic
def lowest(typing: Any, lanes: Any) -> Any:
    """The smallest lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        reduce = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(_WORD, [_VECTOR]),
            f"llvm.vector.reduce.smin.v{LANES}i16",
        )
        return builder.call(reduce, values)

    return types.int16(_LANES), emit


def _define(operation: Callable[..., Any], instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _LANES if a == b == _LANES else None)
    lower_builtin(operation, _LANES, _LANES)(
        lambda _, builder, __, values: getattr(builder, instruction)(*values)
    )


_define(operator.add, "add")
_define(operator.sub, "sub")
_define(operator.mul, "mul")
