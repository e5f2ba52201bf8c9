"""Constants, conversions, comparisons and choices of numbers that have one type.

None gives poison, whatever its operands.
"""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from .builder import Builder, Refusal
from .ir import Block
from .values import (
    BOOL,
    FLOAT,
    FLOAT32,
    INT,
    INT32,
    INT64,
    NUMPY_BOOL,
    UINT64,
    WEAK,
    Narrowing,
    Scalar,
    ScalarType,
    Value,
    among_python,
    bounded,
    bounds_of,
    limits_of,
    type_of,
)

_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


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
        shown = value if value.bit_length() < 256 else "this int"
        raise Refusal(f"{shown} does not fit in 64 bits with a sign; consider np.uint64")
    if type(value) is int and to.mlir == "index":  # By far the most common, and NumPy is slow.
        return Scalar(b.pure("arith.constant", (), (to.mlir,), value), to)
    number = fold(to.dtype.type, value)
    if to.kind == "c":
        return make_complex(b, number.real, number.imag, to)
    return Scalar(b.pure("arith.constant", (), (to.mlir,), signless(number)), to)


def signless(number: Any) -> Any:
    """One of NumPy's scalars, as MLIR spells it."""
    if number.dtype.kind in "iu":
        return int(number.view(f"i{number.itemsize}"))
    return bool(number) if number.dtype.kind == "b" else number


def bitcast(b: Builder, value: Scalar, to: ScalarType) -> Scalar:
    return Scalar(value.name, to) if value.type.mlir == to.mlir else cast(b, "bitcast", value, to)


def emit(b: Builder, op: str, to: ScalarType, *operands: Value) -> Scalar:
    """An op whose operands and result have one type."""
    names = [convert(b, operand, to).name for operand in operands]
    flags = b.arithmetic.flags(op) if to.kind == "f" else None
    root = b.definitions.get(names[-1]) if flags and op == "arith.divf" else None
    if root and root.name == "math.sqrt":
        op, names[-1] = "arith.mulf", b.pure("math.rsqrt", root.operands, root.types, flags)
    if op == "arith.remf" or (op.startswith("math.") and op != "math.absf"):
        # Too slow to run where the source would skip it.
        b.block.pure = False
    return Scalar(b.pure(op, names, (to.mlir,), flags), to)


def cast(b: Builder, op: str, value: Scalar, to: ScalarType) -> Scalar:
    return Scalar(b.pure(f"arith.{op}", (value.name,), (value.type.mlir, to.mlir)), to)


def make_complex(b: Builder, real: Value, imaginary: Value, to: ScalarType) -> Scalar:
    names = convert(b, real, to.part).name, convert(b, imaginary, to.part).name
    return Scalar(b.pure("complex.create", names, (to.mlir,)), to)


def parts(b: Builder, value: Scalar) -> tuple[Scalar, Scalar]:
    real, imaginary = (
        Scalar(b.pure(f"complex.{part}", (value.name,), (value.type.mlir,)), value.type.part)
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
    if source.kind in "biu" and to.kind in "iu":
        result: Scalar = bounded(_resize(b, value, to), *bounds_of(value))
        return result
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
    value = convert(b, value, INT64) if source == INT else value
    return cast(b, "sitofp" if source.kind == "i" else "uitofp", value, to)


def as_python(b: Builder, *operands: Value) -> list[Value]:
    """Among Python's own numbers, one of a subclass acts as one of its base."""

    def plain(x: Value, to: ScalarType) -> Value:
        if type_of(x) == to:
            return x
        python = {"i": int, "f": float, "c": complex}[to.kind]
        return python(x) if is_constant(x) else convert(b, x, to)

    return list(map(plain, operands, among_python(*map(type_of, operands))))


def _resize(b: Builder, value: Scalar, to: ScalarType) -> Scalar:
    source, signed = value.type, value.type.kind == "i"
    if source.mlir == to.mlir:
        return Scalar(value.name, to)
    if INT in (source, to):
        return cast(b, "index_cast" if signed else "index_castui", value, to)
    return cast(b, "trunci" if to.bits < source.bits else "extsi" if signed else "extui", value, to)


def within(b: Builder, value: Value, low: int, high: int) -> Value:
    """Whether an integer is from `low` to `high`. It is True if its bounds show that."""
    least, greatest = bounds_of(value)
    above = least >= low or compare(b, "ge", value, low)
    return both(b, above, greatest <= high or compare(b, "le", value, high))


def _require_fit(b: Builder, value: Scalar, to: ScalarType) -> None:
    require(b, within(b, value, *limits_of(to)), f"the int {{}} is out of bounds for {to}", value)


def narrow(b: Builder, value: Value, to: ScalarType, checked: bool = False) -> Scalar:
    """Converts where NumPy would refuse a Python int that does not fit.

    A check in a kernel would slow it, so its arguments are checked by the launch, and other ints
    wrap unless `checked`.
    """
    if isinstance(value, Scalar) and value.type == INT and to.kind in "iu" and to.dtype != int:
        if b.in_kernel and (value.name in b.parameters or not checked):
            b.block.notes.append(Narrowing(value, to, b.location, checked))
        else:
            _require_fit(b, value, to)
    return convert(b, value, to)


def make_conditional(b: Builder, block: Block) -> None:
    """The launch cannot check a conversion that a condition may rule out, so the block must."""
    narrowings = [note for note in block.notes if isinstance(note, Narrowing)]
    block.notes = [note for note in block.notes if not isinstance(note, Narrowing)]
    location = b.location
    with b.inside(Block()) as checks:
        for note in dict.fromkeys(note for note in narrowings if note.checked):
            b.location = note.location
            _require_fit(b, note.value, note.to)
    b.location = location
    block.ops[:0] = checks.ops
    block.pure &= checks.pure


def promote(*types: ScalarType) -> ScalarType:
    """The type that holds values of all of these, by NumPy's rules."""
    if all(each.weak for each in types):
        return WEAK[max((each.kind for each in types), key="bifc".index)]
    samples = (each.dtype.type(0).item() if each.weak else each.dtype for each in types)
    return ScalarType(np.result_type(*samples))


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
    names = condition.name, convert(b, x, to).name, convert(b, y, to).name
    return Scalar(b.pure("arith.select", names, (to.mlir,)), to)


def require(b: Builder, condition: Value, message: str, *values: Value) -> None:
    if not (is_constant(condition) and condition):
        shown = [convert(b, value, INT).name for value in values]
        b.require(convert(b, condition, BOOL).name, message, shown)


def _compare_as(b: Builder, predicate: str, x: Value, y: Value, to: ScalarType) -> Value:
    for value, bound, order in (x, y, predicate), (y, x, _MIRRORED[predicate]):
        if is_constant(bound) and to.kind == "f" and type_of(value).dtype == to.dtype:
            shortcut = b.shortcuts.get(getattr(value, "name", ""))
            if name := shortcut and shortcut(order, float(fold(to.dtype.type, bound))):
                return Scalar(name, BOOL)
    x, y = convert(b, x, to), convert(b, y, to)
    if to.kind == "c":
        if predicate not in ("eq", "ne"):
            raise Refusal("complex numbers have no order; compare their abs() or .real")
        pairs = zip(parts(b, x), parts(b, y), strict=True)
        equal = both(b, *(_compare_as(b, "eq", p, q, to.part) for p, q in pairs))
        return equal if predicate == "eq" else negate(b, equal)
    if to.kind == "f":
        op, prefix = "arith.cmpf", "u" if predicate == "ne" else "o"
    else:
        op, prefix = (
            "arith.cmpi",
            "" if predicate in ("eq", "ne") else "s" if to.kind == "i" else "u",
        )
    return Scalar(b.pure(op, (x.name, y.name), (to.mlir,), prefix + predicate), BOOL)


def _compare_integers(b: Builder, predicate: str, x: Value, y: Value) -> Value:
    """Integers compare by value, whatever their types."""
    test = getattr(operator, predicate)
    for known, other, order in ((x, y, 1), (y, x, -1)):
        if is_constant(known):
            low, high = limits_of(other.type)
            if not low <= int(known) <= high:
                return constant(b, test(*(int(known), 0)[::order]), BOOL)
            x, y = (int(known), other)[::order]
            return _compare_as(b, predicate, x, y, other.type)
    to = ScalarType(np.result_type(x.type.dtype, y.type.dtype))
    if to.kind != "f":
        return _compare_as(b, predicate, x, y, INT if INT in (x.type, y.type) else to)
    signed, if_negative = (x, test(-1, 0)) if x.type.kind == "i" else (y, test(0, -1))
    unsigned = _compare_as(b, predicate, x, y, UINT64)
    return select(b, compare(b, "lt", signed, 0), if_negative, unsigned)


def _compare_int_with_float(b: Builder, predicate: str, n: Value, x: Value) -> Value:
    """Python compares its own numbers by value. Rounding the int can only make a false tie."""
    test, (low, high) = getattr(operator, predicate), bounds_of(n)
    if is_constant(x) and 2**53 <= abs(x) < math.inf:
        return _compare_integers(b, predicate, n, int(x))
    if is_constant(n) and abs(n) <= 2**53:
        return _compare_as(b, predicate, float(n), x, FLOAT)
    near = convert(b, n, FLOAT)
    result = _compare_as(b, predicate, near, x, FLOAT)
    if is_constant(x) or max(-low, high) <= 2**53 or (is_constant(n) and float(n) == n):
        return result
    if is_constant(n):
        exact = test(n, float(n))
    else:
        exact = _compare_integers(b, predicate, n, convert(b, x, INT))
        exact = select(b, compare(b, "lt", x, 2.0**63), exact, test(0, 1))
    return select(b, compare(b, "eq", near, x), exact, result)


def compare(b: Builder, predicate: str, x: Value, y: Value) -> Value:
    """`predicate` is a comparison's name in the `operator` module."""
    x, y = as_python(b, x, y)
    types = type_of(x), type_of(y)
    kinds, weak = types[0].kind + types[1].kind, types[0].weak and types[1].weak
    if is_constant(x, y):
        return fold(getattr(operator, predicate), x, y)
    if weak and kinds in ("fi", "ci"):
        return compare(b, _MIRRORED[predicate], y, x)
    if set(kinds) <= set("iu"):
        result = _compare_integers(b, predicate, x, y)
    elif weak and kinds == "if":
        result = _compare_int_with_float(b, predicate, x, y)
    elif weak and kinds == "ic" and predicate in ("eq", "ne"):
        real, imaginary = parts(b, convert(b, y, types[1]))
        equal = both(b, compare(b, "eq", x, real), compare(b, "eq", imaginary, 0.0))
        result = equal if predicate == "eq" else negate(b, equal)
    else:
        result = _compare_as(b, predicate, x, y, promote(*types))
    return Scalar(result.name, BOOL if weak or is_python_complex(*types) else NUMPY_BOOL)


def is_python_complex(x: ScalarType, y: ScalarType) -> bool:
    """Whether Python's complex does the operation, as it takes a np.float64 for a float."""
    return (x.weak or x.derived) and x.kind == "c" and y.dtype == float
