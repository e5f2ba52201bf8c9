"""Updates of elements that many threads combine into: reductions and atomics."""

from collections.abc import Callable

import numpy as np

from .._language import Combine
from . import arrays, operators, scalars
from .builder import Builder, Mismatch, Refusal
from .ir import Argument, Block
from .regions import Region
from .scalars import compare, convert, is_constant, select
from .signature import ATOMIC, UNSAFE, Strategy
from .values import Array, Scalar, ScalarType, Value, describe, limits_of, type_of, types_of

SPELLINGS = "+= -= *= &= |= ^=, or `a[k] = max(a[k], x)` with min or max"

# For each ufunc, the atomic kind for floats, for signed integers and for unsigned ones.
_KINDS = {
    "add": ("addf", "addi", "addi"),
    "multiply": ("mulf", "muli", "muli"),
    "fmin": ("minnumf", "mins", "minu"),
    "fmax": ("maxnumf", "maxs", "maxu"),
    "minimum": ("minimumf", "mins", "minu"),
    "maximum": ("maximumf", "maxs", "maxu"),
    "bitwise_and": ("", "andi", "andi"),
    "bitwise_or": ("", "ori", "ori"),
    "bitwise_xor": ("", "xori", "xori"),
    "exchange": ("assign",) * 3,
}


def spelling(name: str, combine: Strategy) -> str:
    if not isinstance(combine, Combine):
        return SPELLINGS
    function = getattr(combine.function, "__name__", "f").replace("<lambda>", "f")
    if not isinstance(combine.identity, tuple):
        return f"`{name}[k] = {function}({name}[k], x)`"
    return f"`a[k], b[k] = {function}((a[k], b[k]), (x, y))`, with all the outputs of its Combine"


def kind_of(ufunc: str, to: ScalarType) -> str:
    """The atomic kind that does a ufunc, if there is one. Complex numbers keep the ufunc's name."""
    if to.kind == "c":
        return ufunc if ufunc in ("add", "multiply") else ""
    if to.kind == "b":
        ufunc = {"add": "bitwise_or", "multiply": "bitwise_and"}.get(ufunc, ufunc)
    return _KINDS.get(ufunc, ("",) * 3)[{"f": 0, "i": 1}.get(to.kind, 2)]


def _contender(b: Builder, array: Array, which: str, value: Value) -> Scalar:
    """An operand of min or max, in the array's dtype, that wins or loses as `value` would."""
    to, given = array.type.element, types_of(value)
    limits, least = np.iinfo(to.dtype), which == "min"
    weakest, strongest = (limits.max, limits.min) if least else (limits.min, limits.max)
    if is_constant(value):
        return convert(b, (min if least else max)(int(value), weakest), to)
    if all(np.can_cast(each.dtype, to.dtype) for each in given):
        return convert(b, value, to)
    if any(low < strongest if least else high > strongest for low, high in map(limits_of, given)):
        fits = compare(b, "ge" if least else "le", value, strongest)
        message = f"the result of {which} does not fit in '{array.label}', which has dtype {to}"
        scalars.require(b, fits, message)
    loses = compare(b, "gt" if least else "lt", value, weakest)
    return convert(b, select(b, loses, convert(b, weakest, to), convert(b, value, to)), to)


def prepare(b: Builder, array: Array, ufunc: str, value: Value) -> tuple[str, Scalar]:
    """The atomic kind that does a ufunc, and its operand."""
    to, given = array.type.element, type_of(value)
    if given.kind not in {"c": "biufc", "f": "biuf", "b": "b"}.get(to.kind, "biu"):
        raise Mismatch(
            f"'{array.label}' has dtype {to}, so it cannot accumulate {given}; "
            f"give it another dtype, or convert the operand with np.{to.dtype.name}(...)"
        )
    negates = ufunc == "subtract" and to.kind != "b"
    kind = kind_of("add" if negates else ufunc, to)
    if not kind:
        raise Refusal(
            f"threads cannot combine {to} by {ufunc} in any order; the updates are {SPELLINGS}"
        )
    # Rounding keeps floats in order, and wrapping commutes with the other integer updates.
    if to.kind in "iu" and kind[:3] in ("min", "max"):
        return kind, _contender(b, array, kind[:3], value)
    operand = scalars.narrow(b, value, to)
    return kind, operators.signs(b, "negative", operand) if negates else operand


def reduce(b: Builder, kind: str, operand: Scalar, part: Array, at: list[Value]) -> None:
    """Combines the operand into a thread's own accumulator."""
    old, op = arrays.load(b, part, at), "arith." + kind + "i" * (kind[-1] in "su")
    arrays.store(b, part, at, scalars.emit(b, op, old.type, old, operand))


def check_atomic(array: Value) -> None:
    if isinstance(array, Region):
        allowed = array.partition.strategy in (ATOMIC, UNSAFE)
    else:
        allowed = isinstance(array, Array) and array.type.shared
    if not allowed:
        raise Refusal(
            f"{describe(array)} is not an Atomic, Unsafe or shared array; annotate it as Atomic"
        )
    if array.type.element.kind == "b":
        raise Mismatch(f"'{array.label}' has dtype bool, which has no atomics; use an integer")
    if array.type.element.kind == "c":
        raise Mismatch(f"'{array.label}' is complex, which has no atomics; annotate it as Reduce")


def atomic(b: Builder, kind: str, operand: Scalar, part: Array, at: list[Value]) -> Scalar:
    operands, types = (
        (operand.name, *arrays.element(b, part, at)),
        (operand.type.mlir, part.type.mlir),
    )
    return Scalar(b.impure("memref.atomic_rmw", operands, types, kind), operand.type)


def compare_exchange(
    b: Builder, array: Array, expected: Value, value: Value
) -> Callable[[Array, list[Value]], Scalar]:
    """What makes the exchange, given the memref that holds the element and its place there."""
    to = array.type.element
    if to.kind not in "iu":
        raise Mismatch(f"compare_exchange needs integers, but '{array.label}' has dtype {to}")
    value = scalars.narrow(b, value, to)

    def update(part: Array, at: list[Value]) -> Scalar:
        old = Scalar(b.fresh(), to)
        place = arrays.element(b, part, at)
        with b.inside(Block([Argument(old.name, to.mlir)])) as body:
            new = select(b, compare(b, "eq", old, expected), value, old)
            b.terminate("memref.atomic_yield", [new.name], [to.mlir])
        (name,) = b.nest(
            "memref.generic_atomic_rmw", place, [to.mlir], body, attribute=part.type.mlir
        )
        return Scalar(name, to)

    return update
