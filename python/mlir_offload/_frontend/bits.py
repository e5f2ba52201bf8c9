"""The bits of a number."""

import numpy as np

from . import dispatch, operators
from .builder import Builder, Refusal
from .primitives import bitcast
from .scalars import convert, emit
from .values import Scalar, ScalarType, Value, checked_dtype, type_of


def view(b: Builder, value: Value, dtype: Value) -> Value:
    """The number of another type that has the same bits."""
    to = ScalarType(checked_dtype(dtype))

    def operation(x: Value) -> Scalar:
        given = ScalarType(type_of(x).dtype)
        if given.bits != to.bits or not {given.kind, to.kind} <= set("iuf"):
            raise Refusal(f"cannot view {given} as {to}; use an integer or a float of its size")
        return bitcast(b, convert(b, x, given), to)

    return dispatch.apply(b, operation, value)


def count(b: Builder, value: Value) -> Value:
    """Of the bits that are set in an integer's absolute value."""

    def operation(x: Value) -> Scalar:
        if (to := ScalarType(type_of(x).dtype)).kind not in "iu":
            raise Refusal(f"cannot count the bits of {to}; take its .view(np.uint{to.bits})")
        size = operators.signs(b, "absolute", convert(b, x, to))
        return convert(b, emit(b, "math.ctpop", to, size), ScalarType(np.dtype("u1")))

    return dispatch.apply(b, operation, value)
