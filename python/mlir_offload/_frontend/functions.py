"""Builtins, and the functions of `math` and NumPy.

Each gives the type that it gives in Python: `np.exp` keeps float32, while `math.exp` computes a
Python float.
"""

import ast
import cmath
import math
import sys
from collections.abc import Callable, Hashable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from .._language import rsqrt
from . import arrays, bits, dispatch, lazy, limits, mixed, operators, ranges, scalars
from .builder import Builder, Refusal
from .operators import binary, resolve
from .plan import MAX_SIZE
from .primitives import as_python
from .scalars import compare, convert, emit, fold, is_constant, select, to_index, truth
from .target import Target
from .values import (
    BOOL,
    COMPLEX,
    FLOAT,
    INT,
    Bordered,
    Each,
    Fields,
    Lazy,
    OneShot,
    Range,
    Scalar,
    ScalarType,
    Unusable,
    Value,
    Walk,
    bounds_of,
    check_sequence,
    checked_dtype,
    defaulted,
    describe,
    is_array,
    is_number,
    limits_of,
    type_of,
    types_of,
)

# The name in `math`, and in NumPy and MLIR where they differ.
_FLOAT_FUNCTIONS = (
    *("sqrt", "cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "erf", "erfc"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "hypot", "copysign", "fmod", "fabs"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "fma"),
)
_COMPLEX_FUNCTIONS = "exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh"
_ROUNDINGS = {"floor": "floor", "ceil": "ceil", "trunc": "trunc", "rint": "roundeven"}
_ANGLES = dict.fromkeys(["deg2rad", "radians"], math.radians(1))
_ANGLES |= dict.fromkeys(["rad2deg", "degrees"], math.degrees(1))
_MLIR_NAMES = {"fabs": "math.absf", "fmod": "arith.remf"}
_LOGICAL = {f"logical_{name}": f"arith.{name}i" for name in ("and", "or", "xor")}
_LOGICAL["logical_not"] = "arith.xori"
_COMPENSATES = sys.version_info >= (3, 12)
"""Whether `sum` makes up for the rounding of Python floats."""
_PREDICATES = {
    np.equal: "eq",
    np.not_equal: "ne",
    np.less: "lt",
    np.less_equal: "le",
    np.greater: "gt",
    np.greater_equal: "ge",
}


def _complex_function(b: Builder, name: str, z: Scalar) -> Value:
    if name not in ("sinh", "cosh"):
        b.block.pure = False
        return emit(b, f"complex.{name}", z.type, z)
    x, y = scalars.parts(b, z)
    factors = zip((name, "cosh" if name == "sinh" else "sinh"), ("cos", "sin"), strict=True)
    real, imaginary = (
        binary(b, ast.Mult, _float_function(b, f, x.type, x), _float_function(b, g, x.type, y))
        for f, g in factors
    )
    return scalars.make_complex(b, real, imaginary, z.type)


def _cmath(name: str, t: Target, z: Value, /) -> Value:
    if is_number(z) and is_constant(z):
        return fold(getattr(cmath, name), z)
    return _complex_function(t.b, name, convert(t.b, z, defaulted(COMPLEX, *types_of(z))))


def _float_function(b: Builder, name: str, to: ScalarType, *operands: Value) -> Value:
    if to.kind == "c" and name in _COMPLEX_FUNCTIONS:
        return _complex_function(b, name, convert(b, operands[0], to))
    if to.kind != "f":
        raise Refusal(f"{name} is not supported for {to}; take its .real, .imag or abs() first")
    # NumPy computes float16 in float32, and rounds once.
    via = scalars.FLOAT32 if to.bits < 32 else to
    wide = [convert(b, convert(b, operand, to), via) for operand in operands]
    if name == "pow":
        return convert(b, operators.float_power(b, *wide), to)
    if name == "hypot":
        return convert(b, operators.hypot(b, *wide), to)
    return convert(b, emit(b, _MLIR_NAMES.get(name, "math." + name), via, *wide), to)


def _classify(b: Builder, name: str, x: Value) -> Value:
    if is_constant(x):
        return bool(fold(getattr(np, name), x))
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
        raise Refusal("complex numbers have no order; compare their abs() or .real")
    which = "min" if "min" in name else "max"
    rest = {"f": "numf" if name[0] == "f" else "imumf", "i": "si"}.get(to.kind, "ui")
    operands = (scalars.narrow(b, each, to, checked=True) for each in (x, y))
    return emit(b, f"arith.{which}{rest}", to, *operands)


def _strong(b: Builder, x: Value) -> Value:
    """A Python number as the NumPy scalar of its kind."""
    to = ScalarType(type_of(x).dtype)
    return fold(to.dtype.type, x) if is_constant(x) else convert(b, x, to)


def _predicate(b: Builder, predicate: str, x: Value, y: Value) -> Value:
    """Unlike Python, NumPy rounds an int to compare it with a float."""
    if type_of(x).weak and type_of(y).weak:
        x = _strong(b, x)
    return _strong(b, compare(b, predicate, x, y))


def _ufunc(ufunc: np.ufunc, t: Target, *operands: Value) -> Value:
    if len(operands) != ufunc.nin:
        raise Refusal(f"np.{ufunc.__name__} takes {ufunc.nin} argument{'s' * (ufunc.nin > 1)} here")
    if ufunc in _PREDICATES:
        return dispatch.apply(t.b, partial(_predicate, t.b, _PREDICATES[ufunc]), *operands)
    operation = partial(_plain_ufunc, ufunc, t.b)
    inexact = operators.is_inexact(ufunc, operands[-1])
    return dispatch.apply(
        t.b, operation, *operands, via=lambda *given: [resolve(ufunc, *given)], inexact=inexact
    )


def _plain_ufunc(ufunc: np.ufunc, b: Builder, *operands: Value) -> Value:
    name = ufunc.__name__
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
    if name in _LOGICAL:
        x, y = (convert(b, each, scalars.NUMPY_BOOL) for each in (*operands, True)[:2])
        return emit(b, _LOGICAL[name], x.type, x, y)
    if name == "bitwise_count":
        return bits.count(b, convert(b, x, to))
    if name == "square":
        return operators.arithmetic(b, "multiply", to, x, x)
    if name == "sign" and to.kind != "c":
        x = convert(b, x, to)
        other = select(b, compare(b, "eq", x, 0), 0, x)
        other = other if to.kind == "u" else select(b, compare(b, "lt", x, 0), -1, other)
        return select(b, compare(b, "gt", x, 0), 1, other)
    if name in _ANGLES:
        via = scalars.FLOAT32 if to.bits < 32 else to
        return convert(b, binary(b, ast.Mult, convert(b, x, via), _ANGLES[name]), to)
    if name in _ROUNDINGS:
        is_whole = to.kind in "biu"
        return convert(b, x, to) if is_whole else _float_function(b, _ROUNDINGS[name], to, x)
    if (name := name.replace("arc", "a")) in _FLOAT_FUNCTIONS:
        return _float_function(b, name, to, *operands)
    raise Refusal(f"np.{ufunc.__name__} is not supported; write it as a function of your own")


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
        return dispatch.apply(b, partial(_round, b, name), x)
    if name.startswith("is"):
        return dispatch.apply(b, lambda x: truth(b, _classify(b, name, x)), x)
    to = defaulted(FLOAT, *(each for operand in operands for each in types_of(operand)))
    if name in ("radians", "degrees"):
        return binary(b, ast.Mult, convert(b, x, to), getattr(math, name)(1))
    return _float_function(b, name, to, *operands)


def _rsqrt(t: Target, x: Value, /) -> Value:
    def operation(x: Value) -> Value:
        if is_constant(x):
            return fold(rsqrt, x)
        return _float_function(t.b, "rsqrt", resolve(np.sqrt, x), x)

    return dispatch.apply(t.b, operation, x, via=lambda x: [resolve(np.sqrt, x)], inexact=True)


def _round(b: Builder, name: str, x: Value) -> Value:
    """`round`, which is `rint`, or one of the functions of `math` that give an int."""
    if is_constant(x):
        return fold(round if name == "rint" else getattr(math, name), x)
    if name != "rint" and x.type in (scalars.INT64, scalars.UINT64):
        x = convert(b, x, FLOAT)  # `math` sees NumPy's integers as floats.
    if x.type.kind in "fc":
        x = _float_function(b, _ROUNDINGS[name], x.type, x)
    return convert(b, x, INT)


def _cast(to: ScalarType, python: Callable[..., Any], t: Target, x: Value = 0, /) -> Value:
    if is_constant(x) and (is_number(x) or isinstance(x, str)):
        return fold(python, x)
    return scalars.narrow(t.b, x, defaulted(to, *types_of(x)) if to.weak else to)


def _complex(t: Target, real: Value = 0, imag: Value = None) -> Value:
    if imag is None:
        return _cast(COMPLEX, complex, t, real)
    if is_constant(real, imag):
        return fold(complex, real, imag)
    return scalars.make_complex(t.b, real, imag, COMPLEX)


def items(value: Value) -> tuple[Value, ...]:
    """The items of a sequence whose length is known."""
    check_sequence(value)
    if isinstance(value, OneShot) and not isinstance(value, Each):
        value = value.take()
    if isinstance(value, Range) and is_constant(value.start, value.stop, value.step):
        value = range(value.start, value.stop, value.step)
    if isinstance(value, Walk):
        if not is_constant(value.length):
            raise Refusal("the number of these items must be a constant; write a for loop")
        return tuple(map(value.item, items(range(value.length))))
    if not isinstance(value, tuple | list | range):
        advice = "; for a short one, write tuple(...)" * is_array(value)
        raise Refusal(f"expected a tuple, not {describe(value)}{advice}")
    if value[MAX_SIZE : MAX_SIZE + 1]:
        raise limits.TooLong
    return tuple(value)


def _fold_all(
    function: Callable[[Builder, Value, Value], Value], t: Target, first: Value, *rest: Value
) -> Value:
    if not (operands := (first, *rest) if rest else items(first)):
        raise Refusal("the tuple is empty")
    limits.spend(t.b, len(operands))
    return reduce(partial(function, t.b), operands)


def _range(t: Target, first: Value, stop: Value = None, step: Value = 1, /) -> Range:
    bounds = (0, first, step) if stop is None else (first, stop, step)
    result = Range(*(to_index(t.b, bound, "an argument of range") for bound in bounds))
    if is_constant(result.step) and result.step == 0:
        raise Refusal("the step of a range must not be zero")
    if bounds_of(result.step)[0] <= 0:
        scalars.require(t.b, compare(t.b, "ne", result.step, 0), "the step of a range is zero")
    return result


def part(b: Builder, name: str, x: Value) -> Value:
    """The real part, the imaginary part or the conjugate. Those of a Python bool are ints."""

    def operation(x: Value) -> Value:
        (x,) = as_python(b, x)
        to = type_of(x)
        x = convert(b, x, INT) if to.weak and to.kind == "b" else x
        if name == "conjugate":
            return x.conjugate() if is_constant(x) else operators.signs(b, name, x)
        if is_constant(x):
            return getattr(x, name)
        if to.kind == "c":
            return scalars.parts(b, x)[name == "imag"]
        zero = x.type.dtype.type(0)
        return x if name == "real" else zero.item() if to.weak else zero

    return dispatch.apply(b, operation, x)


def length_of(t: Target, value: Value, /) -> Value:
    if isinstance(value, Range):
        return ranges.length(t.b, value)
    if is_array(array := value.array if isinstance(value, Bordered) else value):
        if not lazy.rank_of(array):
            raise Refusal(f"'{array.label}' has rank 0, so it has no length; its element is [()]")
        return array.shape[0] if isinstance(array, Lazy) else arrays.size_of(t.b, array, 0)
    if isinstance(value, Fields):
        usable = (x for x in value.items if not isinstance(x, Unusable))
        return length_of(t, next(usable, None)) if value.rank else len(value.names)
    if isinstance(value, OneShot):
        raise Refusal(f"{value} is an iterator, so it has no length; make a tuple() of it")
    return len(items(value))


def dtype_of(value: Value) -> np.dtype[Any]:
    """Python's own numbers have no dtype, so they take that of the other paths."""
    types = types_of(value)
    if len(known := [to for to in types if not to.weak]) > 1:
        raise Refusal(f"this is {describe(value)}, so it has no one dtype; use an array's dtype")
    return (known[0] if known else scalars.promote(*types)).dtype


def _full(t: Target, shape: Value, fill_value: Value, dtype: Value = None) -> Value:
    if dtype is None and len({to.dtype for to in types_of(fill_value)}) > 1:
        raise Refusal(f"the fill is {describe(fill_value)}; give a dtype, as in dtype=float")
    if dtype is None:
        dtype = defaulted(ScalarType(dtype_of(fill_value)), *types_of(fill_value)).dtype
    return t.allocate(shape, ScalarType(checked_dtype(dtype)), fill_value)


def _full_like(t: Target, a: Value, fill_value: Value, dtype: Value = None) -> Value:
    if not is_array(a):
        raise Refusal(f"expected an array, not {describe(a)}")
    dtype = lazy.element_of(a).dtype if dtype is None else dtype
    return _full(t, lazy.shape_of(t.b, a), fill_value, dtype)


def _filled(fill: Value, t: Target, shape: Value, dtype: Value = None) -> Value:
    return _full(t, shape, fill, defaulted(FLOAT).dtype if dtype is None else dtype)


def _filled_like(fill: Value, t: Target, a: Value, dtype: Value = None) -> Value:
    return _full_like(t, a, fill, dtype)


def _where(t: Target, condition: Value, x: Value, y: Value, /) -> Value:
    b, taken = t.b, truth(t.b, condition)

    def common(*operands: Value) -> list[ScalarType]:
        types = list(map(type_of, operands))
        return [defaulted(ScalarType(scalars.promote(*types).dtype), *types)]

    def operation(x: Value, y: Value) -> Value:
        (to,) = common(x, y)
        return select(b, taken, convert(b, x, to), convert(b, y, to))

    return dispatch.apply(b, operation, x, y, via=common)


def _clip(t: Target, a: Value, low: Value, high: Value, /) -> Value:
    b = t.b
    steps = [pair for pair in ((np.maximum, low), (np.minimum, high)) if pair[1] is not None]

    def common(a: Value, *bounds: Value) -> list[ScalarType]:
        return [scalars.promote(ScalarType(type_of(a).dtype), *map(type_of, bounds))]

    def operation(a: Value, *bounds: Value) -> Value:
        (to,) = common(a, *bounds)
        result = convert(b, a, to)
        for (ufunc, _), bound in zip(steps, bounds, strict=True):
            if type_of(bound) == INT and type_of(a).kind in "iu":
                # NumPy ignores a Python int that could clip nothing.
                least, greatest = limits_of(type_of(a))
                if ufunc is np.maximum and bounds_of(bound)[0] < least:
                    bound = scalars.maximum(b, bound, least)
                elif ufunc is np.minimum and bounds_of(bound)[1] > greatest:
                    bound = scalars.minimum(b, bound, greatest)
            result = _extreme(b, ufunc.__name__, to, result, bound)
        return result

    return dispatch.apply(b, operation, a, *(bound for _, bound in steps))


def _compensated(b: Builder, total: Value, terms: Sequence[Value]) -> Value:
    """Neumaier's sum of Python's own numbers, which starts from a float."""
    add, subtract = partial(binary, b, ast.Add), partial(binary, b, ast.Sub)
    lost: Value = 0.0
    for term in terms:
        is_float, term = type_of(term) == FLOAT, convert(b, term, FLOAT)
        rounded = add(total, term)
        if is_float or sys.version_info >= (3, 14):
            larger = compare(b, "ge", *(operators.unary(b, ast.Call, x) for x in (total, term)))
            large, small = select(b, larger, total, term), select(b, larger, term, total)
            lost = add(lost, add(subtract(large, rounded), small))
        total = rounded
    counts = scalars.both(b, compare(b, "ne", lost, 0), _classify(b, "isfinite", lost))
    return select(b, counts, add(total, lost), total)


def check_term(value: Value) -> None:
    if is_array(value):
        raise Refusal(
            f"expected a number, not {describe(value)}; combine arrays in a for loop, "
            "from a start such as np.zeros(3)"
        )


def _sum(t: Target, terms: Value, /, start: Value = 0) -> Value:
    b, total, terms = t.b, start, items(terms)
    limits.spend(b, len(terms))
    for term in terms:
        check_term(term)
    at, may_compensate = 0, _COMPENSATES
    while at < len(terms):
        if may_compensate and types_of(total) == [FLOAT]:
            end, may_compensate = at, False
            while end < len(terms) and types_of(terms[end]) in ([FLOAT], [INT], [BOOL]):
                end += 1
            if end > at + 1 and is_constant(total, *terms[at:end]):
                total, at = fold(sum, terms[at:end], total), end
            elif end > at + 1:
                total, at = _compensated(b, mixed.register_of(total), terms[at:end]), end
        else:
            total, at = binary(b, ast.Add, total, terms[at]), at + 1
    return total


def _quantify(join: Callable[..., Value], start: bool, t: Target, tests: Value, /) -> Value:
    limits.spend(t.b, len(tests := items(tests)))
    return reduce(partial(join, t.b), (truth(t.b, test) for test in tests), start)


def _static(function: Callable[..., Any], t: Target, /, dtype: Value) -> Value:
    return fold(function, checked_dtype(dtype))


_TABLE: dict[Any, Callable[..., Value]] = {
    bool: partial(_cast, BOOL, bool),
    int: partial(_cast, INT, int),
    float: partial(_cast, FLOAT, float),
    complex: _complex,
    range: _range,
    len: length_of,
    any: partial(_quantify, scalars.either, False),
    all: partial(_quantify, scalars.both, True),
    math.prod: lambda t, factors, /, *, start=1: reduce(
        partial(binary, t.b, ast.Mult), items(factors), start
    ),
    sum: _sum,
    min: partial(_fold_all, scalars.minimum),
    max: partial(_fold_all, scalars.maximum),
    abs: lambda t, x, /: operators.unary(t.b, ast.Call, x),
    pow: lambda t, x, y, /: binary(t.b, ast.Pow, x, y),
    divmod: lambda t, x, y, /: (binary(t.b, ast.FloorDiv, x, y), binary(t.b, ast.Mod, x, y)),
    round: lambda t, x, /: dispatch.apply(t.b, partial(_round, t.b, "rint"), x),
    **{getattr(cmath, name): partial(_cmath, name) for name in _COMPLEX_FUNCTIONS},
    rsqrt: _rsqrt,
    np.where: _where,
    np.clip: _clip,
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


def look_up(
    table: dict[Value, Callable[..., Value]], function: Value
) -> Callable[..., Value] | None:
    """Compiled code may call any value, and not all can be keys."""
    return table.get(function) if callable(function) and isinstance(function, Hashable) else None


def find(function: Value) -> Callable[..., Value] | None:
    """The translation of a function. It takes the target, and then the function's arguments."""
    if isinstance(function, np.ufunc) and function.nout == 1 and function.signature is None:
        return partial(_ufunc, function)
    if isinstance(function, type) and issubclass(function, np.generic):
        return partial(_cast, ScalarType(checked_dtype(function)), function)
    return look_up(_TABLE, function)


def translation(function: Value) -> Callable[..., Value]:
    """Of a function that has one."""
    found = find(function)
    assert found, function
    return found
