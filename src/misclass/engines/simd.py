"""Vectors of 32-bit floats, for kernels. LLVM maps them to the vector unit that the machine has.

The compiler's own vectoriser will not keep ten accumulators in registers, which a fast product needs.

Vectors have `+`, `-`, `*` and `/`, and the functions below, which work only inside a kernel. An offset counts floats
from the start of a contiguous array, whatever its shape, and nothing checks its bounds.

Most of the functions are numba intrinsics. An intrinsic is called at compile time with the *types* of its arguments,
after a typing context that its callers do not pass. It returns its signature and a function that emits LLVM code.
"""

import operator
from collections.abc import Callable, Sequence
from typing import TypeAlias

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.codegen import get_host_cpu_features
from numba.core.typing import Context, Signature
from numba.extending import intrinsic, models, overload, register_model

from misclass._utils.jit import kernel

# numba keeps compiled kernels apart by these features, so none is loaded that was made for another width.
_CPU_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _CPU_FEATURES.split(",") else 8

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_FLOAT_BYTES = 4
_MANTISSA_BITS = 23
_EXPONENT_BIAS = 127
# A float of this size has no bits for a fraction. Adding it rounds to a whole n, and leaves n + bias in the low bits.
_ROUNDER = 1.5 * 2**_MANTISSA_BITS + _EXPONENT_BIAS
_LOG2_OF_E = 1.4426950408889634
_LN_OF_2 = 0.6931471805599453

_Arguments: TypeAlias = Sequence[ir.Value]
_Intrinsic: TypeAlias = tuple[Signature, Callable[[BaseContext, ir.IRBuilder, Signature, _Arguments], ir.Value]]


class Vector(types.Type):
    """The numba type of a vector."""

    def __init__(self) -> None:
        super().__init__("Vector")


_vector = Vector()


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    """Tells numba that a `Vector` is an LLVM vector of floats."""

    def __init__(self, manager: object, numba_type: Vector) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _emit_address(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Arguments) -> ir.Value:
    """The address of a float, for an intrinsic whose first arguments are an array and an offset."""
    array_type, *_ = signature.args
    array, offset, *_ = args
    first_float = context.make_array(array_type)(context, builder, array).data
    return builder.gep(first_float, [offset])


def _emit_broadcast(builder: ir.IRBuilder, number: ir.Value) -> ir.Value:
    in_first_lane = builder.insert_element(_FLOATS(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(in_first_lane, in_first_lane, _INTEGERS([0] * LANES))


def _emit_call(
    builder: ir.IRBuilder, name: str, result_type: ir.Type, args: _Arguments, fastmath: tuple[str, ...] = ()
) -> ir.Value:
    """Call one of LLVM's own functions on vectors."""
    function_type = ir.FunctionType(result_type, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, function_type, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, args, fastmath=fastmath)


@intrinsic
def load(typing_context: Context, array: types.Array, offset: types.Integer) -> _Intrinsic:
    """Read the vector that starts at an offset."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Arguments) -> ir.Value:
        address = builder.bitcast(_emit_address(context, builder, signature, args), _FLOATS.as_pointer())
        return builder.load(address, align=_FLOAT_BYTES)

    return _vector(array, types.intp), emit


@intrinsic
def store(typing_context: Context, array: types.Array, offset: types.Integer, vector: Vector) -> _Intrinsic:
    """Write a vector, starting at an offset."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Arguments) -> ir.Value:
        *_, floats = args
        address = builder.bitcast(_emit_address(context, builder, signature, args), _FLOATS.as_pointer())
        builder.store(floats, address, align=_FLOAT_BYTES)
        return context.get_dummy_value()

    return types.none(array, types.intp, _vector), emit


@intrinsic
def load_broadcast(typing_context: Context, array: types.Array, offset: types.Integer) -> _Intrinsic:
    """Read the one float at an offset into every lane."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Arguments) -> ir.Value:
        return _emit_broadcast(builder, builder.load(_emit_address(context, builder, signature, args)))

    return _vector(array, types.intp), emit


@intrinsic
def broadcast(typing_context: Context, number: types.Float) -> _Intrinsic:
    """Put a number in every lane."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Arguments) -> ir.Value:
        return _emit_broadcast(builder, *args)

    return _vector(types.float32), emit


@intrinsic
def multiply_add(typing_context: Context, a: Vector, b: Vector, c: Vector) -> _Intrinsic:
    """Compute a * b + c, in one instruction where the machine has it."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Arguments) -> ir.Value:
        return _emit_call(builder, "fmuladd", _FLOATS, args)

    return _vector(a, b, c), emit


@intrinsic
def sum_lanes(typing_context: Context, vector: Vector) -> _Intrinsic:
    """Add up the lanes, in the order that is fastest."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Arguments) -> ir.Value:
        start = ir.FloatType()(-0.0)
        return _emit_call(builder, "vector.reduce.fadd", ir.FloatType(), [start, *args], fastmath=("reassoc",))

    return types.float32(vector), emit


@intrinsic
def where_greater(typing_context: Context, a: Vector, b: Vector, then: Vector, otherwise: Vector) -> _Intrinsic:
    """Take `then` in the lanes where a > b, and `otherwise` in the rest."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Arguments) -> ir.Value:
        left, right, if_true, if_false = args
        return builder.select(builder.fcmp_ordered(">", left, right), if_true, if_false)

    return _vector(a, b, then, otherwise), emit


@intrinsic
def _low_bits_as_exponent(typing_context: Context, vector: Vector) -> _Intrinsic:
    """Make the floats whose exponent fields are the low bits of these, and whose mantissas are zero."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Arguments) -> ir.Value:
        [floats] = args
        bits = builder.bitcast(floats, _INTEGERS)
        return builder.bitcast(builder.shl(bits, _INTEGERS([_MANTISSA_BITS] * LANES)), _FLOATS)

    return _vector(vector), emit


@intrinsic
def _bits_as_number(typing_context: Context, vector: Vector) -> _Intrinsic:
    """Read each float's bits as an integer, and give that as a float."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Arguments) -> ir.Value:
        return builder.sitofp(builder.bitcast(*args, _INTEGERS), _FLOATS)

    return _vector(vector), emit


@intrinsic
def _floor(typing_context: Context, vector: Vector) -> _Intrinsic:
    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Arguments) -> ir.Value:
        return _emit_call(builder, "floor", _FLOATS, args)

    return _vector(vector), emit


def _define_operator(python_operator: Callable[..., object], llvm_instruction: str) -> None:
    """Let an operator work on two vectors, lane by lane."""

    @intrinsic
    def apply(typing_context: Context, a: Vector, b: Vector) -> _Intrinsic:
        def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Arguments) -> ir.Value:
            return getattr(builder, llvm_instruction)(*args)

        return _vector(a, b), emit

    @overload(python_operator)
    def implementation(a: types.Type, b: types.Type) -> Callable[[Vector, Vector], Vector] | None:
        def on_vectors(a: types.Type, b: types.Type) -> Vector:  # numba wants the very same annotations
            return apply(a, b)

        return on_vectors if a == b == _vector else None


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


@kernel(inline="always")
def maximum(a: Vector, b: Vector) -> Vector:
    """Take the greater number in each lane."""
    return where_greater(a, b, a, b)


@kernel(inline="always")
def minimum(a: Vector, b: Vector) -> Vector:
    """Take the lesser number in each lane."""
    return where_greater(b, a, a, b)


@kernel(inline="always")
def exp(x: Vector) -> Vector:
    """Compute e to the x, for x from -80 to 80.

    With n the whole number nearest to x / ln 2, it is 2 ** n * exp(rest), where rest = x - n ln 2 is small.
    """
    rounder = broadcast(_ROUNDER)
    n_plus_rounder = multiply_add(x, broadcast(_LOG2_OF_E), rounder)
    two_to_the_n = _low_bits_as_exponent(n_plus_rounder)
    rest = multiply_add(n_plus_rounder - rounder, broadcast(-_LN_OF_2), x)

    # Taylor's series up to the sixth power, by Horner's rule.
    series = broadcast(1 / 720)
    series = multiply_add(series, rest, broadcast(1 / 120))
    series = multiply_add(series, rest, broadcast(1 / 24))
    series = multiply_add(series, rest, broadcast(1 / 6))
    series = multiply_add(series, rest, broadcast(1 / 2))
    series = multiply_add(series, rest, broadcast(1.0))
    series = multiply_add(series, rest, broadcast(1.0))
    return series * two_to_the_n


@kernel(inline="always")
def logistic(x: Vector) -> Vector:
    """Compute 1 / (1 + exp(-x)), for x from -80 to 80.

    exp(-x) is 2 ** (n + f) for a whole n and a small f. A fitted fraction gives 2 ** f, so one division does for both.
    """
    n_plus_rounder = multiply_add(x, broadcast(-_LOG2_OF_E), broadcast(_ROUNDER))
    f = multiply_add(x, broadcast(-_LOG2_OF_E), broadcast(_ROUNDER) - n_plus_rounder)

    even_part = multiply_add(f, f, broadcast(25.039107))
    above = multiply_add(f, broadcast(8.6778388), even_part)
    below = multiply_add(f, broadcast(-8.6778388), even_part)
    return below / multiply_add(above, _low_bits_as_exponent(n_plus_rounder), below)


@kernel(inline="always")
def rough_log2(x: Vector) -> Vector:
    """Compute the binary logarithm of x > 0 to within 0.0002. That of 0 is finite.

    The bits of 2 ** n * (1 + f), read as a number and scaled, are n + f. A fitted curve adds log2(1 + f) - f.
    """
    n_plus_f = multiply_add(_bits_as_number(x), broadcast(2.0**-_MANTISSA_BITS), broadcast(-1.0 * _EXPONENT_BIAS))
    f = n_plus_f - _floor(n_plus_f)
    curve = multiply_add(multiply_add(broadcast(0.08031), f, broadcast(-0.23669)), f, broadcast(0.43807))
    return multiply_add(curve, f - f * f, n_plus_f)
