"""Eight 32-bit floats at once, for numba. LLVM maps them to the vector unit that the machine has.

The compiler's own vectoriser will not keep ten accumulators in registers, which a fast product needs.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class Lanes(types.Type):
    """The numba type of a vector."""

    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = Lanes()


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_FLOATS(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _call(builder: Any, name: str, result: Any, args: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v8f32"), args, **flags)


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """Eight floats from a flat offset."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(builder.bitcast(_address(context, builder, signature, args), _FLOATS.as_pointer()), align=4)

    return _lanes(array, types.intp), code


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    """Write eight floats at a flat offset."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, args), _FLOATS.as_pointer())
        builder.store(args[2], address, align=4)
        return context.get_dummy_value()

    return types.none(array, types.intp, _lanes), code


@intrinsic
def load_one(_: Any, array: Any, offset: Any) -> Any:
    """The float at a flat offset, in every lane."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _spread(builder, builder.load(_address(context, builder, signature, args)))

    return _lanes(array, types.intp), code


@intrinsic
def every(_: Any, value: Any) -> Any:
    """A number in every lane."""
    return _lanes(types.float32), lambda _, builder, __, args: _spread(builder, args[0])


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c."""
    return _lanes(a, b, c), lambda _, builder, __, args: _call(builder, "fmuladd", _FLOATS, args)


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def code(_: Any, builder: Any, __: Any, args: Any) -> Any:
        zero = ir.FloatType()(-0.0)
        return _call(builder, "vector.reduce.fadd", ir.FloatType(), [zero, args[0]], fastmath=("reassoc",))

    return types.float32(value), code


@intrinsic
def above(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` where a > b, else `otherwise`."""

    def code(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", args[0], args[1]), args[2], args[3])

    return _lanes(a, b, then, otherwise), code


@intrinsic
def _as_exponent(_: Any, value: Any) -> Any:
    """The float whose exponent field is the low bits of `value`."""

    def code(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.bitcast(builder.shl(builder.bitcast(args[0], _INTEGERS), _INTEGERS([23] * LANES)), _FLOATS)

    return _lanes(value), code


def _define(function: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _lanes(a, b), lambda _, builder, __, args: getattr(builder, instruction)(*args)

    @overload(function)
    def _(a, b):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202  (numba matches the lambda's signature)
        return (lambda a, b: apply(a, b)) if a == b == _lanes else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@njit(inline="always")
def exp(x: Any) -> Any:
    """e to the x, for x from -80 to 80, as 2 to a whole power times a short series."""
    rounder = every(1.5 * 2**23 + 127)  # adding it leaves the biased whole power in the low bits
    shifted = fma(x, every(1.4426950408889634), rounder)
    rest = fma(shifted - rounder, every(-0.6931471805599453), x)
    series = fma(fma(fma(every(1 / 720), rest, every(1 / 120)), rest, every(1 / 24)), rest, every(1 / 6))
    series = fma(fma(fma(series, rest, every(0.5)), rest, every(1.0)), rest, every(1.0))
    return series * _as_exponent(shifted)
