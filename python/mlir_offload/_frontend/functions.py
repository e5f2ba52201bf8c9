"""Builtins, and the functions of `math` and NumPy.

Each gives the type that it gives in Python: `np.exp` keeps float32, while `math.exp` computes a
Python float.
"""

import ast
import math
from collections.abc import Callable, Hashable
from functools import partial, reduce
from typing import Any

import numpy as np

from . import arrays, operators, scalars
from .ir import Builder, Refusal
from .operators import binary, resolve
from .scalars import compare, convert, emit, fold, is_constant, select, to_index, truth
from .target import Target
from .values import (
    BOOL,
    COMPLEX,
    FLOAT,
    INT,
    Array,
    Bordered,
    Range,
    ScalarType,
    Value,
    checked_dtype,
    describe,
    is_number,
    type_of,
)

# The name in `math`, and in NumPy and MLIR where they differ.
_FLOAT_FUNCTIONS = (
    *("sqrt", "cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "erf", "erfc"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "hypot", "copysign", "fmod", "fabs"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "fma"),
)
_ROUNDINGS = {"floor": "floor", "ceil": "ceil", "trunc": "trunc", "rint": "roundeven"}
_MLIR_NAMES = {"fabs": "math.absf", "fmod": "arith.remf", "pow": "math.powf"}
_PREDICATES = {
    np.equal: "eq",
    np.not_equal: "ne",
    np.less: "lt",
    np.less_equal: "le",
    np.greater: "gt",
    np.greater_equal: "ge",
}


def _float_function(b: Builder, name: str, to: ScalarType, *operands: Value) -> Value:
    if to.kind != "f":
        raise Refusal(f"{name} is not supported for {to}")
    # NumPy computes float16 in float32, and rounds once.
    via = scalars.FLOAT32 if to.bits < 32 else to
    wide = [convert(b, convert(b, operand, to), via) for operand in operands]
    if name == "hypot":
        return convert(b, operators.hypot(b, *wide), to)
    return convert(b, emit(b, _MLIR_NAMES.get(name, "math." + name), via, *wide), to)


def _classify(b: Builder, name: str, x: Value) -> Value:
    if type_of(x).kind == "c":
        first, second = (_classify(b, name, part) for part in scalars.parts(b, x))
        return (scalars.both if name == "isfinite" else scalars.either)(b, first, second)
    if type_of(x).kind != "f":
        return name == "isfinite"
    if name == "isnan":
        return compare(b, "ne", x, x)
    return compare(b, "eq" if name == "isinf" else "lt", emit(b, "math.absf", x.type, x), math.inf)


def _extreme(b: Builder, name: str, to: ScalarType, x: Value, y: Value) -> Value:
    if to.kind == "c":
        raise Refusal("complex numbers have no order")
    which = "min" if "min" in name else "max"
    rest = {"f": "numf" if name[0] == "f" else "imumf", "i": "si"}.get(to.kind, "ui")
    return emit(b, f"arith.{which}{rest}", to, scalars.narrow(b, x, to), scalars.narrow(b, y, to))


def _ufunc(ufunc: np.ufunc, t: Target, *operands: Value) -> Value:
    b, name = t.b, ufunc.__name__
    if len(operands) != ufunc.nin:
        raise Refusal(f"np.{name} takes {ufunc.nin} argument{'s' * (ufunc.nin > 1)} here")
    if ufunc in _PREDICATES:
        return convert(b, compare(b, _PREDICATES[ufunc], *operands), scalars.NUMPY_BOOL)
    to = resolve(ufunc, *operands)
    if is_constant(*operands):
        return fold(ufunc, *operands)
    x = operands[0]
    if any(ufunc is known for known, _ in operators.BINARY.values()):
        return operators.arithmetic(b, name, to, *operands)
    if name in ("negative", "positive", "invert", "absolute", "conjugate"):
        return operators.signs(b, name, convert(b, x, to))
    if name in ("minimum", "maximum", "fmin", "fmax"):
        return _extreme(b, name, to, *operands)
    if name in ("isnan", "isinf", "isfinite"):
        return convert(b, _classify(b, name, x), scalars.NUMPY_BOOL)
    if name == "square":
        return operators.arithmetic(b, "multiply", to, x, x)
    if name == "sign" and to.kind != "c":
        x = convert(b, x, to)
        other = select(b, compare(b, "eq", x, 0), 0, x)
        other = other if to.kind == "u" else select(b, compare(b, "lt", x, 0), -1, other)
        return select(b, compare(b, "gt", x, 0), 1, other)
    if name in _ROUNDINGS:
        return x if to.kind in "biu" else _float_function(b, _ROUNDINGS[name], to, x)
    if (name := name.replace("arc", "a")) in _FLOAT_FUNCTIONS:
        return _float_function(b, name, to, *operands)
    raise Refusal(f"np.{ufunc.__name__} is not supported")


def _math(name: str, t: Target, *operands: Value) -> Value:
    b = t.b
    if all(map(is_number, operands)) and is_constant(*operands):
        return fold(getattr(math, name), *operands)
    if name == "log" and len(operands) == 2:
        x, base = (_math("log", t, operand) for operand in operands)
        return binary(b, ast.Div, x, base)
    wanted = 3 if name == "fma" else 1 + (name in ("atan2", "hypot", "copysign", "fmod", "pow"))
    if len(operands) != wanted:
        raise Refusal(f"math.{name} takes {wanted} argument{'s' * (wanted > 1)} here")
    x = operands[0]
    if name in _ROUNDINGS:
        return _round(b, _ROUNDINGS[name], x)
    if name.startswith("is"):
        return truth(b, _classify(b, name, x))
    if name in ("radians", "degrees"):
        return binary(b, ast.Mult, convert(b, x, FLOAT), getattr(math, name)(1))
    return _float_function(b, name, FLOAT, *operands)


def _round(b: Builder, name: str, x: Value) -> Value:
    if type_of(x).kind in "fc":
        x = _float_function(b, name, x.type, x)
    return convert(b, x, INT)


def _cast(to: ScalarType, python: Callable[..., Any], t: Target, x: Value = 0, /) -> Value:
    if is_constant(x) and (is_number(x) or isinstance(x, str)):
        return fold(python, x)
    return scalars.narrow(t.b, x, to)


def _complex(t: Target, real: Value = 0, imag: Value = None) -> Value:
    if imag is None:
        return _cast(COMPLEX, complex, t, real)
    if is_constant(real, imag):
        return fold(complex, real, imag)
    return scalars.make_complex(t.b, real, imag, COMPLEX)


def items(value: Value) -> tuple[Value, ...]:
    """The items of a sequence whose length is known."""
    if isinstance(value, Range) and is_constant(value.start, value.stop, value.step):
        value = range(value.start, value.stop, value.step)
    if not isinstance(value, tuple | list | range):
        raise Refusal(f"expected a tuple, not {describe(value)}")
    return tuple(value)


def _fold_all(
    function: Callable[[Builder, Value, Value], Value], t: Target, first: Value, *rest: Value
) -> Value:
    if not (operands := (first, *rest) if rest else items(first)):
        raise Refusal("the tuple is empty")
    return reduce(partial(function, t.b), operands)


def _range(t: Target, first: Value, stop: Value = None, step: Value = 1, /) -> Range:
    bounds = (0, first, step) if stop is None else (first, stop, step)
    result = Range(*(to_index(t.b, bound, "an argument of range") for bound in bounds))
    if is_constant(result.step) and result.step == 0:
        raise Refusal("the step of a range must not be zero")
    scalars.require(t.b, compare(t.b, "ne", result.step, 0), "the step of a range is zero")
    return result


def length_of(t: Target, value: Value, /) -> Value:
    if isinstance(value, Range):
        return operators.count(t.b, value.start, value.stop, value.step)
    if isinstance(value, Array | Bordered):
        array = value.array if isinstance(value, Bordered) else value
        if not array.type.rank:
            raise Refusal(f"'{array.label}' has rank 0, so it has no length")
        return arrays.size_of(t.b, array, 0)
    return len(items(value))


def _full(t: Target, shape: Value, fill_value: Value, dtype: Value = None) -> Value:
    dtype = type_of(fill_value).dtype if dtype is None else dtype
    return t.allocate(shape, ScalarType(checked_dtype(dtype)), fill_value)


def _full_like(t: Target, a: Value, fill_value: Value, dtype: Value = None) -> Value:
    if not isinstance(a, Array):
        raise Refusal(f"expected an array, not {describe(a)}")
    dtype = a.type.element.dtype if dtype is None else dtype
    return _full(t, arrays.shape_of(t.b, a), fill_value, dtype)


def _filled(fill: Value, t: Target, shape: Value, dtype: Value = float) -> Value:
    return _full(t, shape, fill, float if dtype is None else dtype)


def _filled_like(fill: Value, t: Target, a: Value, dtype: Value = None) -> Value:
    return _full_like(t, a, fill, dtype)


def _where(t: Target, condition: Value, x: Value, y: Value, /) -> Value:
    to = ScalarType(scalars.promote(type_of(x), type_of(y)).dtype)
    return select(t.b, truth(t.b, condition), convert(t.b, x, to), convert(t.b, y, to))


def _sum(t: Target, terms: Value, /, start: Value = 0) -> Value:
    return reduce(partial(binary, t.b, ast.Add), items(terms), start)


def _static(function: Callable[..., Any], t: Target, /, dtype: Value) -> Value:
    return fold(function, checked_dtype(dtype))


_TABLE: dict[Any, Callable[..., Value]] = {
    bool: partial(_cast, BOOL, bool),
    int: partial(_cast, INT, int),
    float: partial(_cast, FLOAT, float),
    complex: _complex,
    range: _range,
    len: length_of,
    sum: _sum,
    min: partial(_fold_all, scalars.minimum),
    max: partial(_fold_all, scalars.maximum),
    abs: lambda t, x, /: operators.unary(t.b, ast.Call, x),
    pow: lambda t, x, y, /: binary(t.b, ast.Pow, x, y),
    divmod: lambda t, x, y, /: (binary(t.b, ast.FloorDiv, x, y), binary(t.b, ast.Mod, x, y)),
    round: lambda t, x, /: fold(round, x) if is_constant(x) else _round(t.b, "roundeven", x),
    enumerate: lambda t, iterable, start=0: fold(
        lambda: tuple(enumerate(items(iterable), start)),
    ),
    zip: lambda t, *iterables, strict=False: fold(
        lambda: tuple(zip(*map(items, iterables), strict=strict)),
    ),
    np.where: _where,
    np.clip: lambda t, a, low, high, /: _ufunc(np.minimum, t, _ufunc(np.maximum, t, a, low), high),
    np.full: _full,
    np.full_like: _full_like,
    **{function: partial(_static, function) for function in (np.dtype, np.iinfo, np.finfo)},
    **{
        getattr(np, name + suffix): partial(make, fill)
        for name, fill in (("empty", None), ("zeros", 0), ("ones", 1))
        for suffix, make in (("", _filled), ("_like", _filled_like))
    },
    **{
        getattr(math, name): partial(_math, name)
        for name in (
            *_FLOAT_FUNCTIONS,
            *_ROUNDINGS,
            *("pow", "isnan", "isinf", "isfinite", "radians", "degrees"),
        )
        if hasattr(math, name)
    },
}


def find(function: Value) -> Callable[..., Value] | None:
    """The translation of a function. It takes the target, and then the function's arguments."""
    if isinstance(function, np.ufunc) and function.nout == 1 and function.signature is None:
        return partial(_ufunc, function)
    if isinstance(function, type) and issubclass(function, np.generic):
        return partial(_cast, ScalarType(checked_dtype(function)), function)
    return _TABLE.get(function) if callable(function) and isinstance(function, Hashable) else None
