"""Portable SIMD for kernels: several numbers of one type, which LLVM maps onto the CPU at hand.

Lanes support `+`, `-`, `*` and, for floats, `/`. A plain number beside lanes stands for itself in
every lane. Integers are signed, except that bytes are widened as unsigned. Counts must be
constants. Arrays are flat and contiguous.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from sov_seg.compute.kernels import inline
from sov_seg.core.arrays import Array

# Only after `kernels`, which knows how to import Numba.
# isort: split
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 32  # of int16, as a cache line holds
FLOATS = 16
HIGHEST = 32767

_INDEX = ir.IntType(32)
_counted = intrinsic(prefer_literal=True)


class _Lanes(types.Type):
    def __init__(self, number: Any, count: int) -> None:
        self.number, self.count = number, count
        self.is_float = isinstance(number, types.Float)
        self.vector = ir.VectorType(
            ir.FloatType() if self.is_float else ir.IntType(number.bitwidth), count
        )
        self.suffix = f"v{count}{'f' if self.is_float else 'i'}{number.bitwidth}"
        super().__init__(f"Lanes({number}, {count})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, kind.vector)


def _call(builder: Any, name: str, result: Any, *values: Any, **flags: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}")
    return builder.call(function, values, **flags)


def _pick(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(places))(places))


def _spread(context: Any, builder: Any, value: Any, given: Any, kind: _Lanes) -> Any:
    if isinstance(given, _Lanes):
        return value
    number = context.cast(builder, value, given, kind.number)
    return _pick(
        builder, builder.insert_element(kind.vector(None), number, _INDEX(0)), [0] * kind.count
    )


def _lane_by_lane(operation: Callable[..., Any], *given: Any) -> Any:
    """The signature and code of `operation(builder, kind, *vectors)`, if `given` agree on a kind."""
    kinds = {each for each in given if isinstance(each, _Lanes)}
    if len(kinds) != 1:
        return None
    [kind] = kinds

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return operation(builder, kind, *(_spread(context, builder, *pair, kind) for pair in pairs))

    return kind(*given), emit


def _choose(builder: Any, kind: _Lanes, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    compare = builder.fcmp_ordered if kind.is_float else builder.icmp_signed
    return builder.select(compare("<", a, b), then, otherwise)


def _place(context: Any, builder: Any, array: Any, values: Any, kind: _Lanes) -> tuple[Any, Any]:
    """The address of `array[index]`, and how many numbers there are from there on."""
    parts = context.make_array(array)(context, builder, values[0])
    address = builder.bitcast(builder.gep(parts.data, [values[1]]), kind.vector.as_pointer())
    return address, builder.sub(parts.nitems, values[1])


def _first(context: Any, builder: Any, count: Any, kind: _Lanes) -> Any:
    numbers = _Lanes(types.intp, kind.count)
    limit = _spread(context, builder, count, types.intp, numbers)
    return builder.icmp_signed("<", numbers.vector(list(range(kind.count))), limit)


def _loader(checked: bool) -> Any:
    def load(typing: Any, array: Any, index: Any, count: Any) -> Any:
        kind = _Lanes(array.dtype, count.literal_value)

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            address, left = _place(context, builder, array, values, kind)
            if not checked:
                return builder.load(address, align=1)
            lanes = cgutils.alloca_once(builder, kind.vector)
            fits = builder.icmp_signed(">=", left, left.type(kind.count))
            with builder.if_else(fits, likely=True) as (whole, partly):
                with whole:
                    builder.store(builder.load(address, align=1), lanes)
                with partly:
                    rest = _INDEX(1), _first(context, builder, left, kind), kind.vector(None)
                    name = f"masked.load.{kind.suffix}.p0"
                    builder.store(_call(builder, name, kind.vector, address, *rest), lanes)
            return builder.load(lanes)

        return kind(array, types.intp, count), emit

    return _counted(load)


def _storer(checked: bool) -> Any:
    def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
            address, left = _place(context, builder, array, values, lanes)
            if not checked:
                builder.store(values[2], address, align=1)
                return
            fits = builder.icmp_signed(">=", left, left.type(lanes.count))
            with builder.if_else(fits, likely=True) as (whole, partly):
                with whole:
                    builder.store(values[2], address, align=1)
                with partly:
                    rest = address, _INDEX(1), _first(context, builder, left, lanes)
                    _call(
                        builder, f"masked.store.{lanes.suffix}.p0", ir.VoidType(), values[2], *rest
                    )

        return (types.void(array, types.intp, lanes), emit) if array.dtype == lanes.number else None

    return intrinsic(store)


# `load(array, index, count)` and `store(array, index, lanes)` check no bounds, so callers pad.
load, store = _loader(checked=False), _storer(checked=False)
# These read zeros, and write nothing, past the array's end.
load_within, store_within = _loader(checked=True), _storer(checked=True)


@inline
def aligned(size: int) -> Array:
    """int16 zeros that start on a cache line, so that no load at a multiple of LANES spans two."""
    spare = np.zeros(size + LANES, np.int16)
    return spare[-np.intp(spare.ctypes.data) // 2 % LANES :][:size]


@_counted
def splat(typing: Any, number: Any, count: Any) -> Any:
    """`number`, with its type, in every lane."""
    kind = _Lanes(number, count.literal_value)
    return kind(number, count), lambda context, builder, _, values: _spread(
        context, builder, values[0], number, kind
    )


@intrinsic
def lane_numbers(typing: Any, like: Any) -> Any:
    """0, 1, 2 and so on."""
    return like(like), lambda *_: like.vector(list(range(like.count)))


@intrinsic
def convert(typing: Any, lanes: Any, to: Any) -> Any:
    """To a NumPy number type. Floats are cut towards zero, and must fit."""
    kind = _Lanes(to.instance_type, lanes.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = ir.VectorType(_INDEX, lanes.count)
        widen = builder.zext if lanes.number.bitwidth == 8 else builder.sext
        whole = (builder.fptosi if lanes.is_float else widen)(values[0], words)
        return (builder.sitofp if kind.is_float else builder.trunc)(whole, kind.vector)

    return kind(lanes, to), emit


@_counted
def ahead(typing: Any, lanes: Any, steps: Any) -> Any:
    """Each lane's value from `steps` lanes further on. The last `steps` lanes mean nothing."""
    places = [(lane + steps.literal_value) % lanes.count for lane in range(lanes.count)]
    return lanes(lanes, steps), lambda _, builder, __, values: _pick(builder, values[0], places)


@intrinsic
def where_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return _lane_by_lane(_choose, a, b, then, otherwise)


@intrinsic
def where_equal(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """For integers."""
    return _lane_by_lane(
        lambda builder, _, a, b, *both: builder.select(builder.icmp_signed("==", a, b), *both),
        *(a, b, then, otherwise),
    )


@intrinsic
def minimum(typing: Any, a: Any, b: Any) -> Any:
    return _lane_by_lane(lambda builder, kind, a, b: _choose(builder, kind, a, b, a, b), a, b)


@intrinsic
def maximum(typing: Any, a: Any, b: Any) -> Any:
    return _lane_by_lane(lambda builder, kind, a, b: _choose(builder, kind, b, a, a, b), a, b)


@intrinsic
def distance(typing: Any, a: Any, b: Any) -> Any:
    """|a − b|, for integers."""

    def operation(builder: Any, kind: _Lanes, a: Any, b: Any) -> Any:
        return _call(
            builder, f"abs.{kind.suffix}", kind.vector, builder.sub(a, b), cgutils.false_bit
        )

    return _lane_by_lane(operation, a, b)


def _reduction(of_integers: str, of_floats: str) -> Any:
    def reduce(typing: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            name, number = of_floats if lanes.is_float else of_integers, lanes.vector.element
            start = [number(-0.0)] if name == "fadd" else []
            flags = {"fastmath": ("reassoc", "nnan", "nsz")} if lanes.is_float else {}
            return _call(
                builder, f"vector.reduce.{name}.{lanes.suffix}", number, *start, *values, **flags
            )

        return lanes.number(lanes), emit

    return intrinsic(reduce)


# Each gives one number for all lanes, of which none may be NaN.
lowest, highest, total = (
    _reduction("smin", "fmin"),
    _reduction("smax", "fmax"),
    _reduction("add", "fadd"),
)


@inline
def keep_lowest(cost: Any, name: int, best: Array, names: Array, at: int) -> None:
    """Where `cost` is below `best`, it replaces it and `name` goes into `names`. All are int16."""
    so_far = load(best, at, LANES)
    store(names, at, where_less(cost, so_far, name, load(names, at, LANES)))
    store(best, at, minimum(cost, so_far))


def _define(symbol: Callable[..., Any], for_integers: str, for_floats: str) -> None:
    def operation(builder: Any, kind: _Lanes, a: Any, b: Any) -> Any:
        return getattr(builder, for_floats if kind.is_float else for_integers)(a, b)

    def result(a: Any, b: Any) -> Any:
        found = _lane_by_lane(operation, a, b)
        return found and found[0]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _lane_by_lane(operation, *signature.args)[1](context, builder, signature, values)

    type_callable(symbol)(lambda _: result)
    for pair in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        lower_builtin(symbol, *pair)(emit)


_define(operator.add, "add", "fadd")
_define(operator.sub, "sub", "fsub")
_define(operator.mul, "mul", "fmul")
_define(operator.truediv, "sdiv", "fdiv")
