"""NumPy's functions, attributes and methods where an operand is an array."""

import ast
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from .. import _algorithms
from .._language import rsqrt
from . import arrays, einsum, functions, lazy, operators, ranges, reductions, scalars, vectors
from .builder import Mismatch, Refusal
from .scalars import is_constant
from .target import Target
from .values import (
    FLOAT64,
    INT,
    SIZES,
    Array,
    Lazy,
    Method,
    ScalarType,
    Value,
    checked_dtype,
    defaulted,
    describe,
    is_array,
    is_number,
    types_of,
)

_ELEMENTWISE = np.where, abs, pow, rsqrt
_ON_HOST = "cumsum", "cumprod", "sort", "argsort", "nonzero", "searchsorted"
HOST_FUNCTIONS = [
    *(getattr(np, name) for name in (*_ON_HOST, "flatnonzero", "extract", "bincount")),
    *(_algorithms.scan, _algorithms.sort, _algorithms.compact),
]
_UFUNC_REDUCTIONS = {
    np.add: "sum",
    np.multiply: "prod",
    np.minimum: "min",
    np.maximum: "max",
    np.logical_or: "any",
    np.logical_and: "all",
}


def unary(t: Target, op: type[ast.AST], x: Value) -> Value:
    if is_array(x):
        return lazy.elementwise(t, lambda t, x: operators.unary(t.b, op, x), x)
    return operators.unary(t.b, op, x)


def compare(t: Target, predicate: str, x: Value, y: Value) -> Value:
    return lazy.elementwise(t, lambda t, x, y: scalars.compare(t.b, predicate, x, y), x, y)


def _part(name: str, t: Target, x: Value) -> Value:
    return functions.part(t.b, name, x)


def _mapped(scalar: Callable[..., Value], t: Target, *operands: Value, out: Value = None) -> Value:
    if not any(map(is_array, operands)):
        return reductions.into(t, out, scalar(t, *operands))
    given = (vectors.as_operand(t, each) for each in operands)
    return reductions.into(t, out, lazy.elementwise(t, scalar, *given))


def _conjugate(t: Target, a: Value) -> Value:
    """The method gives a real array itself, and not a copy."""
    return _mapped(partial(_part, "conjugate"), t, a) if lazy.element_of(a).kind == "c" else a


def _copy(t: Target, a: Value) -> Value:
    shape, to = lazy.shape_of(t.b, a), lazy.element_of(a)
    if t.b.in_kernel and (lazy.is_small(t.b, shape) or not (is_constant(*shape) and all(shape))):
        return lazy.astype(t, a, to)
    return t.allocate(shape, to, a)


def _astype(t: Target, a: Value, dtype: Value) -> Value:
    return lazy.astype(t, a, ScalarType(checked_dtype(dtype)))


def _spaced(t: Target, start: Value, stop: Value, step: Value = 1, *, dtype: Value) -> Value:
    """NumPy takes the step to be the difference of the first two elements, once rounded."""
    b, to = t.b, defaulted(FLOAT64) if dtype is None else ScalarType(checked_dtype(dtype))
    types = [each for x in (start, stop, step) for each in types_of(x)]
    if to.dtype.char not in "fd" or any(x.kind in "fc" and x.dtype.char != "d" for x in types):
        raise Refusal(
            "np.arange of floats takes Python's floats, and gives float64 or float32; "
            "convert them with float(), or the result with astype"
        )
    start, stop, step = (scalars.convert(b, x, FLOAT64) for x in (start, stop, step))
    count = operators.binary(b, ast.Div, operators.subtract(b, stop, start), step)
    is_finite = scalars.compare(b, "lt", functions.translation(np.abs)(t, count), float(SIZES[1]))
    t.demand(is_finite, "np.arange needs finite bounds, and a step that is not 0")
    count = functions.translation(np.ceil)(t, scalars.select(b, is_finite, count, np.float64(0)))
    length = scalars.maximum(b, scalars.convert(b, count, INT), 0)
    first, second = (scalars.convert(b, x, to) for x in (start, operators.add(b, start, step)))
    steps = lazy.astype(t, lazy.counted(t, 0, length, 1), to)
    steps = reductions.binary(t, ast.Mult, steps, operators.subtract(b, second, first))
    return reductions.binary(t, ast.Add, steps, first)


def _arange(t: Target, *bounds: Value, dtype: Value = None) -> Value:
    if not 0 < len(bounds) < 4:
        raise Refusal("np.arange takes one to three numbers")
    if any(to.kind == "f" for x in bounds for to in types_of(x)):
        return _spaced(t, *((0, *bounds) if len(bounds) == 1 else bounds), dtype=dtype)
    space = functions.translation(range)(t, *bounds)
    result = lazy.counted(t, space.start, ranges.length(t.b, space), space.step)
    result = result if dtype is None else _astype(t, result, dtype)
    counts_up = len(bounds) == 1 and isinstance(result, lazy.Computed)
    return replace(result, positions_from=result.read) if counts_up else result


def _sum(t: Target, iterable: Value, /, start: Value = 0) -> Value:
    """Python's own."""
    terms = functions.items(iterable)
    if not any(map(is_array, (*terms, start))):
        return functions.translation(sum)(t, tuple(terms), start)
    return reduce(partial(reductions.binary, t, ast.Add), terms, start)


def _asarray(t: Target, a: Value, dtype: Value = None) -> Value:
    is_same = is_array(a) and (dtype is None or checked_dtype(dtype) == lazy.element_of(a).dtype)
    return a if is_same else vectors.array(t, a, dtype)


def _transpose(t: Target, a: Value, axes: Value = None) -> Value:
    return attribute(t, a, "T") if axes is None else einsum.transpose(t, a, axes)


def _clip(t: Target, a: Value, a_min: Value, a_max: Value, out: Value = None) -> Value:
    return _mapped(functions.translation(np.clip), t, a, a_min, a_max, out=out)


def _where(t: Target, condition: Value, /, *choices: Value) -> Value:
    if not choices:
        return on_host(t, np.nonzero)(condition)
    if len(choices) != 2:
        raise Refusal("np.where takes a condition and two choices")
    return _mapped(functions.translation(np.where), t, condition, *choices)


def on_host(t: Target, function: Value) -> Callable[..., Value]:
    if not (found := t.intrinsic(function)):
        raise Refusal(
            f"only host code can call {function.__name__}(), for which threads work together; "
            "call it in a @host function, between kernels"
        )
    return found


def _sort_in_place(t: Target, a: Value, *args: Value, **keywords: Value) -> None:
    t.assign(a, on_host(t, np.sort)(a, *args, **keywords))


def _reduce(t: Target, ufunc: np.ufunc, array: Value, axis: Value = 0, **keywords: Value) -> Value:
    if ufunc not in _UFUNC_REDUCTIONS:
        raise Refusal(f"np.{ufunc.__name__}.reduce is not supported; write a kernel with Reduce")
    return reductions.METHODS[_UFUNC_REDUCTIONS[ufunc]](t, array, axis, **keywords)


_METHODS: dict[str, Callable[..., Value]] = {
    **reductions.METHODS,
    "copy": _copy,
    "fill": lambda t, a, value: t.assign(a, _number(value)),
    "astype": _astype,
    "clip": lambda t, a, min=None, max=None, out=None: _clip(t, a, min, max, out),
    "transpose": lambda t, a, *axes: _transpose(t, a, axes if axes[1:] else (*axes, None)[0]),
    "swapaxes": einsum.FUNCTIONS[np.swapaxes],
    **dict.fromkeys(["conj", "conjugate"], _conjugate),
    "sort": _sort_in_place,
}
_FUNCTIONS: dict[Value, Callable[..., Value]] = {
    **reductions.FUNCTIONS,
    np.copy: _copy,
    np.arange: _arange,
    np.where: _where,
    np.real: partial(_mapped, partial(_part, "real")),
    np.imag: partial(_mapped, partial(_part, "imag")),
    np.transpose: _transpose,
    np.shape: lambda t, a: attribute(t, lazy.of(t, a), "shape"),
    np.asarray: _asarray,
    sum: _sum,
    np.clip: _clip,
    **einsum.FUNCTIONS,
}


def _number(value: Value) -> Value:
    if not is_number(value):
        raise Refusal(f"expected a number, not {describe(value)}")
    return value


def _transposed(t: Target, owner: Array | Lazy, count: int | None) -> Value:
    if type(owner) is not Array:
        return lazy.transposed(t, owner, count)
    turned = arrays.transpose(t.b, owner, count)
    if t.b.in_kernel and turned is not owner:
        t.transposes[turned.name] = owner, count
    return turned


def attribute(t: Target, owner: Array | Lazy, name: str) -> Value:
    b, to = t.b, lazy.element_of(owner)
    match name:
        case "shape":
            return lazy.shape_of(b, owner)
        case "size":
            return arrays.elements(b, lazy.shape_of(b, owner))
        case "ndim":
            return lazy.rank_of(owner)
        case "dtype":
            return to.dtype
        case "T":
            return _transposed(t, owner, None)
        case "mT":
            if (rank := lazy.rank_of(owner)) < 2:
                raise Mismatch(f".mT transposes matrices, but '{owner.label}' has rank {rank}")
            return _transposed(t, owner, 2)
        case "real" if to.kind != "c":
            return owner
        case "real" | "imag":
            part = lazy.elementwise(t, partial(_part, name), owner)
            return replace(part, is_view=True) if isinstance(part, lazy.Computed) else part
    if name in _METHODS or name in _ON_HOST:
        return Method(owner, name)
    raise Refusal(
        f"{describe(owner)} has no attribute '{name}' in compiled code; "
        "index or slice it, or take the attribute outside and pass the result"
    )


def method(t: Target, receiver: Value, name: str) -> Callable[..., Value]:
    """Of an array, or of a ufunc."""
    if name == "accumulate":
        return partial(on_host(t, np.ufunc.accumulate), receiver)
    if name == "reduce":
        return partial(_reduce, t, receiver)
    if name in _METHODS:
        return partial(_METHODS[name], t, receiver)
    return partial(on_host(t, getattr(np, name)), receiver)


def find(function: Value, operands: Sequence[Value]) -> Callable[..., Value] | None:
    """As `functions.find`, for the calls that it cannot translate."""
    if not (callable(function) and isinstance(function, Hashable)):
        return None
    if function in _FUNCTIONS:
        return _FUNCTIONS[function]
    if not any(map(is_array, operands)):
        return None
    if isinstance(function, type) and issubclass(function, np.generic):
        return lambda t, a, /: _astype(t, a, function)
    scalar = functions.find(function)
    is_elementwise = isinstance(function, np.ufunc) or function in _ELEMENTWISE
    return partial(_mapped, scalar) if scalar and is_elementwise else None
