"""Sixteen float32 numbers that compiled code treats as one, so that each operation is SIMD.

Left to itself, the compiler vectorises one innermost loop at a time and keeps sums in memory. With
this type a whole solver runs in vector registers, of whatever width the processor has.

numba renews a function's cache only when the function's own file changes, so after a change here,
touch the modules that import this one.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

LANES = 16

# Callers leave out the first argument, which numba's own annotations would demand.
intrinsic: Callable[[Any], Any] = extending.intrinsic

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, _FLOATS)


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, _INTEGERS(order))


def _operands(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """A plain number stands for itself in every lane."""
    vectors = []
    for kind, value in zip(signature.args, values, strict=True):
        if kind != _LANES:
            number = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
            value = _shuffled(builder, first, [0] * LANES)
        vectors.append(value)
    return vectors


def _lanewise(build: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, *call: build(builder, *_operands(context, builder, *call))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    data = context.make_array(kind)(context, builder, values[0]).data
    vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    return builder.bitcast(builder.gep(data, [values[1]]), vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """The numbers from position `at` of a contiguous array of float32 or bytes, as if flat."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        found = builder.load(_address(context, builder, *call), align=1)
        return builder.uitofp(found, _FLOATS) if array.dtype == types.uint8 else found

    return _LANES(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=1)

    return types.void(array, types.intp, _LANES), generate


@intrinsic
def spread(_: Any, number: Any) -> Any:
    return _LANES(number), _lanewise(lambda _, vector: vector)


@intrinsic
def if_above(_: Any, value: Any, limit: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then if value > limit else otherwise`."""

    def build(builder: Any, left: Any, right: Any, *outcomes: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", left, right), *outcomes)

    return _LANES(value, limit, then, otherwise), _lanewise(build)


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, always added in the same order."""

    def build(builder: Any, vector: Any) -> Any:
        for shift in (8, 4, 2, 1):
            swapped = _shuffled(builder, vector, [lane ^ shift for lane in range(LANES)])
            vector = builder.fadd(vector, swapped)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float32(lanes), _lanewise(build)


@intrinsic
def power_of_two(_: Any, exponent: Any) -> Any:
    """For whole exponents from -126 to 127."""

    def build(builder: Any, vector: Any) -> Any:
        biased = builder.add(builder.fptosi(vector, _INTEGERS), _INTEGERS([127] * LANES))
        return builder.bitcast(builder.shl(biased, _INTEGERS([23] * LANES)), _FLOATS)

    return _LANES(exponent), _lanewise(build)


@intrinsic
def rounded(_: Any, lanes: Any) -> Any:
    def build(builder: Any, vector: Any) -> Any:
        kind, name = ir.FunctionType(_FLOATS, [_FLOATS]), f"llvm.rint.v{LANES}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [vector])

    return _LANES(lanes), _lanewise(build)


def _define(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        # `contract` lets a product and a sum fuse, and allows no reordering.
        def build(builder: Any, *vectors: Any) -> Any:
            return getattr(builder, instruction)(*vectors, flags=["contract"])

        return _LANES(left, right), _lanewise(build)

    overload(symbol, inline="always")(
        lambda left, right: (
            (lambda left, right: apply(left, right)) if _LANES in (left, right) else None
        )
    )


for _symbol, _instruction in (
    (operator.add, "fadd"),
    (operator.iadd, "fadd"),
    (operator.sub, "fsub"),
    (operator.isub, "fsub"),
    (operator.mul, "fmul"),
    (operator.truediv, "fdiv"),
):
    _define(_symbol, _instruction)
