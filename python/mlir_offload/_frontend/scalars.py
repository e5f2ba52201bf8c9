"""Constants, conversions, comparisons and choices. None gives poison, whatever its operands."""

import ast
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from .ir import Builder, Refusal
from .values import (
    BOOL,
    INT,
    WEAK,
    Narrowing,
    Scalar,
    ScalarType,
    Value,
    describe,
    is_number,
    type_of,
)

INT32, INT64, UINT64, FLOAT32, FLOAT64, NUMPY_BOOL = (
    ScalarType(np.dtype(name)) for name in ("i4", "i8", "u8", "f4", "f8", "?")
)

_COMPARISONS: dict[type[ast.cmpop], str] = {
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}


def fold(function: Callable[..., Any], *operands: Value) -> Value:
    """Lets Python compute with constants."""
    try:
        with np.errstate(all="ignore"):
            return function(*operands)
    except (ArithmeticError, TypeError, ValueError, LookupError) as error:
        raise Refusal(str(error)) from None


def is_constant(*values: Value) -> bool:
    return not any(isinstance(value, Scalar) for value in values)


def constant(b: Builder, value: Value, to: ScalarType) -> Scalar:
    if to.weak and to.kind == "i" and isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise Refusal(f"{value} does not fit in 64 bits with a sign; consider np.uint64")
    number = fold(to.dtype.type, value)
    if to.kind == "c":
        return make_complex(b, number.real, number.imag, to)
    if to.kind == "b":
        text = "true" if number else "false"
    elif to.kind != "f":
        text = f"{number.view(f'i{to.dtype.itemsize}')} : {to.mlir}"
    elif np.isfinite(number):
        text = f"{np.format_float_scientific(np.float64(number), trim='0')} : {to.mlir}"
    else:
        text = f"0x{number.view(f'u{to.dtype.itemsize}'):X} : {to.mlir}"
    return Scalar(b.pure(f"arith.constant {text}"), to)


def emit(b: Builder, op: str, to: ScalarType, *operands: Value) -> Scalar:
    """An op whose operands and result have one type."""
    names = ", ".join(convert(b, operand, to).name for operand in operands)
    flags = b.fastmath if op in ("arith.addf", "arith.subf", "arith.mulf") else ""
    if op == "arith.remf" or (op.startswith("math.") and op != "math.absf"):
        # Too slow to run where the source would skip it.
        b.block.pure = False
    return Scalar(b.pure(f"{op} {names}{flags} : {to.mlir}"), to)


def cast(b: Builder, op: str, value: Scalar, to: ScalarType) -> Scalar:
    return Scalar(b.pure(f"arith.{op} {value.name} : {value.type.mlir} to {to.mlir}"), to)


def make_complex(b: Builder, real: Value, imaginary: Value, to: ScalarType) -> Scalar:
    names = convert(b, real, to.part).name, convert(b, imaginary, to.part).name
    return Scalar(b.pure(f"complex.create {names[0]}, {names[1]} : {to.mlir}"), to)


def parts(b: Builder, value: Scalar) -> tuple[Scalar, Scalar]:
    real, imaginary = (
        Scalar(b.pure(f"complex.{part} {value.name} : {value.type.mlir}"), value.type.part)
        for part in ("re", "im")
    )
    return real, imaginary


def _float_to_integer(b: Builder, value: Scalar, to: ScalarType) -> Scalar:
    """Out of range, the result is some number rather than poison."""
    if value.type.bits < 32:
        value = convert(b, value, FLOAT32)
    via = INT32 if np.can_cast(to.dtype, INT32.dtype) else INT64
    limit = 2.0 ** (via.bits - 1)
    fits = compare(b, "lt", emit(b, "math.absf", value.type, value), limit)
    result = cast(b, "fptosi", select(b, fits, value, -limit), via)
    if to.dtype == UINT64.dtype:
        large = both(b, compare(b, "ge", value, limit), compare(b, "lt", value, 2 * limit))
        unsigned = cast(b, "fptoui", select(b, large, value, 0.0), to)
        return convert(b, select(b, large, unsigned, convert(b, result, to)), to)
    return convert(b, result, to)


def convert(b: Builder, value: Value, to: ScalarType) -> Scalar:
    """Converts as `astype` does, but refuses an int constant that does not fit."""
    source = type_of(value)
    if source.kind == "c" and to.kind not in "cb":
        raise Refusal(f"cannot convert {source} to {to}; take its .real or its abs()")
    if not isinstance(value, Scalar):
        return constant(b, value, to)
    if source.mlir == to.mlir:
        return Scalar(value.name, to)
    if to.kind == "b":
        return Scalar(compare(b, "ne", value, 0).name, to)
    if to.kind == "c":
        real, imaginary = parts(b, value) if source.kind == "c" else (value, 0)
        return make_complex(b, real, imaginary, to)
    if source.kind == "f":
        if to.kind == "f":
            return cast(b, "extf" if to.bits > source.bits else "truncf", value, to)
        return _float_to_integer(b, value, to)
    signed = source.kind == "i"
    if to.kind == "f":
        value = convert(b, value, INT64) if source == INT else value
        return cast(b, "sitofp" if signed else "uitofp", value, to)
    if INT in (source, to):
        return cast(b, "index_cast" if signed else "index_castui", value, to)
    return cast(b, "trunci" if to.bits < source.bits else "extsi" if signed else "extui", value, to)


def holds(b: Builder, to: ScalarType, value: Value) -> Value:
    """Whether an integer is in the range of a type."""
    limits = np.iinfo(to.dtype)
    return both(b, compare(b, "ge", value, limits.min), compare(b, "le", value, limits.max))


def narrow(b: Builder, value: Value, to: ScalarType) -> Scalar:
    """Converts where NumPy would refuse a Python int that does not fit.

    A check in a kernel would slow it, so only its arguments are checked, by the launch.
    """
    if isinstance(value, Scalar) and value.type == INT and to.kind in "iu" and to.dtype != int:
        if b.in_kernel:
            b.block.notes.append(Narrowing(value, to, b.location))
        else:
            require(b, holds(b, to, value), f"the int {{}} is out of bounds for {to}", value)
    return convert(b, value, to)


def promote(*types: ScalarType) -> ScalarType:
    """The type that holds values of all of these, by NumPy's rules."""
    if all(each.weak for each in types):
        return WEAK[max((each.kind for each in types), key="bifc".index)]
    samples = (each.dtype.type(0).item() if each.weak else each.dtype for each in types)
    return ScalarType(np.result_type(*samples))


def to_index(b: Builder, value: Value, what: str = "an index") -> Value:
    """A Python int, which stays a constant if it is one."""
    if not is_number(value) or type_of(value).kind not in "iu":
        raise Refusal(f"{what} must be an integer, not {describe(value)}")
    return convert(b, value, INT) if isinstance(value, Scalar) else int(value)


def index_name(b: Builder, value: Value) -> str:
    return convert(b, to_index(b, value), INT).name


def truth(b: Builder, value: Value) -> Value:
    """A Python bool, which stays a constant if it is one."""
    if isinstance(value, Scalar):
        return convert(b, value, BOOL)
    if is_number(value) or value is None or isinstance(value, str | tuple):
        return bool(value)
    raise Refusal(f"{describe(value)} is neither true nor false")


def negate(b: Builder, condition: Value) -> Value:
    return not condition if is_constant(condition) else emit(b, "arith.xori", BOOL, condition, True)


def both(b: Builder, *conditions: Value) -> Value:
    if any(is_constant(each) and not each for each in conditions):
        return False
    unknown = [each for each in conditions if not is_constant(each)]
    return reduce(lambda x, y: emit(b, "arith.andi", BOOL, x, y), unknown) if unknown else True


def either(b: Builder, x: Value, y: Value) -> Value:
    if is_constant(x):
        return True if x else y
    return emit(b, "arith.ori", BOOL, x, y)


def select(b: Builder, condition: Value, x: Value, y: Value) -> Value:
    if is_constant(condition):
        return x if condition else y
    to = promote(type_of(x), type_of(y))
    names = convert(b, x, to).name, convert(b, y, to).name
    return Scalar(b.pure(f"arith.select {condition.name}, {names[0]}, {names[1]} : {to.mlir}"), to)


def require(b: Builder, condition: Value, message: str, *values: Value) -> None:
    if not (is_constant(condition) and condition):
        shown = [index_name(b, value) for value in values]
        b.require(convert(b, condition, BOOL).name, message, shown)


def predicate_of(node: ast.cmpop) -> str:
    return _COMPARISONS[type(node)]


def _compare_as(b: Builder, predicate: str, x: Value, y: Value, to: ScalarType) -> Value:
    x, y = convert(b, x, to), convert(b, y, to)
    if to.kind == "c":
        if predicate not in ("eq", "ne"):
            raise Refusal("complex numbers have no order")
        pairs = zip(parts(b, x), parts(b, y), strict=True)
        equal = both(b, *(_compare_as(b, "eq", p, q, to.part) for p, q in pairs))
        return equal if predicate == "eq" else negate(b, equal)
    if to.kind == "f":
        op = f"cmpf {'u' if predicate == 'ne' else 'o'}"
    else:
        op = "cmpi " + ("" if predicate in ("eq", "ne") else "s" if to.kind == "i" else "u")
    return Scalar(b.pure(f"arith.{op}{predicate}, {x.name}, {y.name} : {to.mlir}"), BOOL)


def _compare_integers(b: Builder, predicate: str, x: Value, y: Value) -> Value:
    """Integers compare by value, whatever their types."""
    test = getattr(operator, predicate)
    for known, other, order in ((x, y, 1), (y, x, -1)):
        if is_constant(known):
            limits = np.iinfo(other.type.dtype)
            if not limits.min <= int(known) <= limits.max:
                return constant(b, test(*(int(known), 0)[::order]), BOOL)
            x, y = (int(known), other)[::order]
            return _compare_as(b, predicate, x, y, other.type)
    to = ScalarType(np.result_type(x.type.dtype, y.type.dtype))
    if to.kind != "f":
        return _compare_as(b, predicate, x, y, INT if INT in (x.type, y.type) else to)
    signed, if_negative = (x, test(-1, 0)) if x.type.kind == "i" else (y, test(0, -1))
    unsigned = _compare_as(b, predicate, x, y, UINT64)
    return select(b, compare(b, "lt", signed, 0), if_negative, unsigned)


def compare(b: Builder, predicate: str, x: Value, y: Value) -> Value:
    """`predicate` is a comparison's name in the `operator` module."""
    types = type_of(x), type_of(y)
    if is_constant(x, y):
        return fold(getattr(operator, predicate), x, y)
    if all(each.kind in "iu" for each in types):
        result = _compare_integers(b, predicate, x, y)
    else:
        result = _compare_as(b, predicate, x, y, promote(*types))
    return Scalar(result.name, BOOL if all(each.weak for each in types) else NUMPY_BOOL)


def minimum(b: Builder, x: Value, y: Value) -> Value:
    """Python's `min`."""
    return _extreme(b, "min", "lt", x, y)


def maximum(b: Builder, x: Value, y: Value) -> Value:
    """Python's `max`."""
    return _extreme(b, "max", "gt", x, y)


def _extreme(b: Builder, name: str, predicate: str, x: Value, y: Value) -> Value:
    to = promote(type_of(x), type_of(y))
    if to.kind in "iu" and not is_constant(x, y):
        if any(type_of(each) == INT and holds(b, to, each) is not True for each in (x, y)):
            if to == UINT64:
                return select(b, compare(b, predicate, y, x), y, x)
            to = INT
        return emit(b, f"arith.{name}{'s' if to.kind == 'i' else 'u'}i", to, x, y)
    return select(b, compare(b, predicate, y, x), y, x)
