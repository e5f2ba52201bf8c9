"""The loops in which a thread reduces an array. The schedule may share them among lanes."""

import ast
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from . import arrays, lazy, operators
from .builder import Builder
from .functions import translation
from .ir import Argument, Block
from .primitives import bitcast
from .scalars import FLOAT32, compare, convert, emit, index_name, select
from .target import Target
from .values import INT, INT64, SIZES, Lazy, Scalar, ScalarType, Value, bounds_of, limits_of

Pair = Callable[[str, str], str]


def identity(ufunc: str, to: ScalarType) -> Any:
    """The number that a ufunc leaves its other operand alone with."""
    if ufunc in ("fmin", "fmax") and to.kind == "f":
        return to.dtype.type(np.nan)
    if ufunc in ("minimum", "maximum", "fmin", "fmax"):
        limits = (-np.inf, np.inf) if to.kind == "f" else limits_of(to)
        return to.dtype.type(limits["min" in ufunc])
    return ~to.dtype.type(0) if ufunc == "bitwise_and" else to.dtype.type(ufunc == "multiply")


def _loops(
    b: Builder, shape: Sequence[Value], to: str, start: str, pair: Pair, term: Callable[..., str]
) -> str:
    """Combines the terms of all the indices, in any order."""
    if lazy.is_small(b, shape):
        terms = [term(*at) for at in lazy.indices(b, shape)]
        return reduce(pair, terms) if terms else start
    limits = [index_name(b, x) for x in (0, shape[0], 1)]
    counter, x, y = Scalar(b.fresh(), INT, bounds=SIZES), b.fresh(), b.fresh()
    with b.inside(Block([Argument(counter.name, INT.mlir)])) as body, b.repeating():
        value = _loops(b, shape[1:], to, start, pair, lambda *rest: term(counter, *rest))
        if not b.in_kernel:
            body.arguments = [*body.arguments, Argument(x, to)]
            b.terminate("scf.yield", [pair(x, value)], [to])
        else:
            with b.inside(Block([Argument(x, to), Argument(y, to)])) as region:
                b.terminate("scf.reduce.return", [pair(x, y)], [to])
            b.nest("scf.reduce", [value], [], region)
    return b.nest("scf.parallel" if b.in_kernel else "scf.for", [*limits, start], [to], body)[0]


def flat_index(b: Builder, shape: Sequence[Value], at: Sequence[Value]) -> Value:
    flat = at[0] if at else 0
    for size, k in zip(shape[1:], at[1:], strict=True):
        flat = operators.add(b, operators.binary(b, ast.Mult, flat, size), k)
    return flat


def order(b: Builder, value: Scalar, descending: bool) -> Scalar:
    """An unsigned integer that is least for the number that wins. A NaN always does."""
    bits = max(value.type.bits, 32)
    signed, unsigned = (ScalarType(np.dtype(f"{kind}{bits // 8}")) for kind in "iu")
    sign = signed.dtype.type(limits_of(signed)[0])
    if value.type.kind == "f":
        value = convert(b, value, FLOAT32) if value.type.bits < 32 else value
        key = bitcast(b, emit(b, "arith.addf", value.type, value, 0.0), signed)  # -0.0 is 0.0.
        flips = emit(b, "arith.ori", signed, emit(b, "arith.shrsi", signed, key, bits - 1), sign)
        key = emit(b, "arith.xori", signed, key, flips)
    else:
        key = emit(b, "arith.xori", signed, value, sign if value.type.kind == "i" else 0)
    key = emit(b, "arith.xori", signed, key, -1) if descending else key
    key = select(b, compare(b, "ne", value, value), 0, key) if value.type.kind == "f" else key
    return convert(b, key, unsigned)


def _find(t: Target, x: Lazy, greatest: bool) -> Value:
    """Packs each element above its index in one integer, so that the first of ties is least."""
    b, half = t.b, max(x.element.bits, 32)
    to, count = f"i{2 * half}", arrays.elements(b, x.shape)
    if bounds_of(count)[1] > 2**half:
        message = f"'{x.label}' has {{}} elements, but a thread can search at most {2**half}"
        t.demand(compare(b, "le", count, 2**half), message, count, loose=True)

    def constant(number: int) -> str:
        return b.pure("arith.constant", (), (to,), number)

    def term(*at: Value) -> str:
        key = order(b, convert(b, lazy.read(t, x, at), x.element), greatest)
        index = convert(b, convert(b, flat_index(b, x.shape, at), INT), key.type)
        high, low = (b.pure("arith.extui", (y.name,), (y.type.mlir, to)) for y in (key, index))
        high = b.pure("arith.shli", (high, constant(half)), (to,))
        return b.pure("arith.ori", (high, low), (to,))

    def pair(first: str, second: str) -> str:
        return b.pure("arith.minui", (first, second), (to,))

    least = _loops(b, x.shape, to, constant(-1), pair, term)
    index = b.pure("arith.trunci", (least,), (to, f"i{half}"))
    return convert(b, Scalar(index, ScalarType(np.dtype(f"u{half // 8}"))), INT64)


def fold(t: Target, how: str, x: Lazy) -> Value:
    b, to = t.b, x.element
    if not how:
        return lazy.read(t, x, ())
    if how in ("argmin", "argmax"):
        return _find(t, x, how == "argmax")
    ufunc = translation(getattr(np, how))

    def pair(first: str, second: str) -> str:
        return convert(b, ufunc(t, Scalar(first, to), Scalar(second, to)), to).name

    def term(*at: Value) -> str:
        return convert(b, lazy.read(t, x, at), to).name

    start = convert(b, identity(how, to), to).name
    return Scalar(_loops(b, x.shape, to.mlir, start, pair, term), to)
