"""Conversions, comparisons and choices of any numbers. None gives poison, whatever its operands."""

import ast
from collections.abc import Sequence
from functools import partial

from . import dispatch, mixed, primitives
from .builder import Builder, Refusal
from .mixed import cases_of, is_kept
from .primitives import both, either, fold, is_constant, negate, parts, promote, require
from .values import (
    BOOL,
    FLOAT32,
    FLOAT64,
    INT,
    INT32,
    INT64,
    MAX_INT,
    NUMPY_BOOL,
    UINT64,
    Mixed,
    Scalar,
    ScalarType,
    Value,
    among_python,
    bounded,
    bounds_of,
    describe,
    is_array,
    is_number,
    limits_of,
    type_of,
    types_of,
)

__all__ = [
    "FLOAT32",
    "FLOAT64",
    "INT32",
    "INT64",
    "NUMPY_BOOL",
    "UINT64",
    "both",
    "either",
    "fold",
    "is_constant",
    "negate",
    "parts",
    "promote",
    "require",
]

_COMPARISONS: dict[type[ast.cmpop], str] = {
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}


def convert(b: Builder, value: Value, to: ScalarType) -> Scalar:
    """Converts as `astype` does, but refuses an int constant that does not fit."""
    if not isinstance(value, Mixed):
        return primitives.convert(b, value, to)
    if to.kind not in "cb":
        value = dispatch.restricted(b, value, "biuf", f"cannot convert to {to} from")
    return mixed.convert(b, value, to)


def emit(b: Builder, op: str, to: ScalarType, *operands: Value) -> Scalar:
    """An op whose operands and result have one type."""
    return primitives.emit(b, op, to, *(convert(b, operand, to) for operand in operands))


def make_complex(b: Builder, real: Value, imaginary: Value, to: ScalarType) -> Scalar:
    return primitives.make_complex(b, convert(b, real, to.part), convert(b, imaginary, to.part), to)


def select(b: Builder, condition: Value, x: Value, y: Value) -> Value:
    """Converts both operands to one type, as `np.where` does. `mixed.choose` does not."""
    if is_constant(condition):
        return x if condition else y
    to = promote(type_of(x), type_of(y))
    return primitives.select(b, condition, convert(b, x, to), convert(b, y, to))


def holds(b: Builder, to: ScalarType, value: Value) -> Value:
    """Whether an integer is in the range of a type."""
    low, high = limits_of(to)
    if not isinstance(value, Mixed):
        return primitives.within(b, value, low, high)
    if all(is_kept(case, to) for case in value.cases):
        return True
    return both(b, compare(b, "ge", value, low), compare(b, "le", value, high))


def narrow(b: Builder, value: Value, to: ScalarType, checked: bool = False) -> Scalar:
    """Converts where NumPy would refuse a Python int that does not fit; see `primitives.narrow`."""
    if not isinstance(value, Mixed):
        return primitives.narrow(b, value, to, checked)
    doubtful = any(case.type == INT and not is_kept(case, to) for case in value.cases)
    if doubtful and to.kind in "iu" and (checked or not b.in_kernel):
        value = dispatch.apply(b, lambda x: primitives.narrow(b, x, to, checked), value)
    return convert(b, value, to)


def to_index(b: Builder, value: Value, what: str = "an index", checked: bool = True) -> Value:
    """A Python int, which stays a constant if it is one.

    Unless `checked`, a uint64 that is too large becomes negative.
    """
    value = dispatch.restricted(b, value, "iu", f"{what} must be an integer, not a value of type")
    if not is_number(value) or any(to.kind not in "iu" for to in types_of(value)):
        raise Refusal(f"{what} must be an integer, not {describe(value)}")
    if is_constant(value):
        return int(value)
    if checked and UINT64 in types_of(value):
        require(b, holds(b, INT, value), f"{what} must be at most {MAX_INT}")
    return convert(b, value, INT)


def index_name(b: Builder, value: Value) -> str:
    return convert(b, to_index(b, value), INT).name


def truth(b: Builder, value: Value) -> Value:
    """A Python bool, which stays a constant if it is one."""
    if isinstance(value, Scalar):
        return convert(b, value, BOOL)
    if is_number(value) or value is None or isinstance(value, str | tuple | list | range):
        return bool(value)
    hint = "; use .any() or .all(), or choose with np.where" * is_array(value)
    raise Refusal(f"{describe(value)} is neither true nor false{hint}")


def predicate_of(node: ast.cmpop) -> str:
    return _COMPARISONS[type(node)]


def _compared_as(x: Value, y: Value) -> Sequence[ScalarType | None]:
    types = among_python(type_of(x), type_of(y))
    if all(each.kind in "iu" for each in types) or all(each.weak for each in types):
        return [None]
    to = promote(*types)
    return [to, None] if all(is_kept(case, to) for case in cases_of(x) + cases_of(y)) else [to]


def compare(b: Builder, predicate: str, x: Value, y: Value) -> Value:
    """`predicate` is a comparison's name in the `operator` module."""
    return dispatch.apply(b, partial(primitives.compare, b, predicate), x, y, via=_compared_as)


def minimum(b: Builder, x: Value, y: Value) -> Value:
    """Python's `min`."""
    return _extreme(b, "min", "lt", x, y)


def maximum(b: Builder, x: Value, y: Value) -> Value:
    """Python's `max`."""
    return _extreme(b, "max", "gt", x, y)


def _extreme(b: Builder, name: str, predicate: str, x: Value, y: Value) -> Value:
    cases = cases_of(x) + cases_of(y)
    form = mixed.form_of(cases)
    to, register = form.type, None
    if to.kind in "iu" and not is_constant(x, y) and all(is_kept(case, to) for case in cases):
        # The analyses understand these ops better than a choice.
        operands = convert(b, x, to), convert(b, y, to)
        register = emit(b, f"arith.{name}{'s' if to.kind == 'i' else 'u'}i", to, *operands)
        if not isinstance(form, Mixed):
            pick = min if name == "min" else max
            return bounded(register, *map(pick, *map(bounds_of, operands)))
    return mixed.choose(b, truth(b, compare(b, predicate, y, x)), y, x, register)
