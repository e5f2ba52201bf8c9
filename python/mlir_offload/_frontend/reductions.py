"""NumPy's reductions and products, made of the folds that each target has."""

import ast
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from . import arrays, functions, lazy, operators, products, scalars, vectors
from .builder import Mismatch, Refusal
from .scalars import compare, convert, fold
from .target import Target
from .values import (
    FLOAT32,
    FLOAT64,
    NUMPY_BOOL,
    Lazy,
    Scalar,
    ScalarType,
    Value,
    checked_dtype,
    describe,
    is_array,
)

_FOLDS = {"sum": "add", "prod": "multiply", "any": "bitwise_or", "all": "bitwise_and"}
_EXTREMES = {"min": "minimum", "max": "maximum", "argmin": "argmin", "argmax": "argmax"}


def binary(t: Target, op: type[ast.operator], x: Value, y: Value) -> Value:
    """An operator, on numbers or arrays."""
    if not (is_array(x) or is_array(y)):
        return operators.binary(t.b, op, x, y)
    x, y = vectors.as_operand(t, x), vectors.as_operand(t, y)
    if op is ast.MatMult:
        return matmul(t, x, y)
    return lazy.elementwise(t, lambda t, x, y: operators.binary(t.b, op, x, y), x, y)


def _wide(to: ScalarType) -> ScalarType:
    """NumPy adds up float16 in float32."""
    return FLOAT32 if to.dtype == np.float16 else to


def _fold(t: Target, how: str, x: Lazy, to: ScalarType) -> Value:
    """`x.var()` after `x.mean()` does not add up an input again."""

    def run() -> Value:
        terms = x if x.element == to else lazy.astype(t, x, to)
        return t.fold(how, terms) if is_array(terms) else terms

    may_change = isinstance(x, lazy.Window) and lazy.uses(t.b, x)
    return run() if may_change else t.b.once((how, lazy.key(t.b, x), to), run)


def _divided(t: Target, total: Value, count: Value) -> Value:
    if total.type.kind != "c":
        return operators.binary(t.b, ast.Div, total, count)
    real, imaginary = (_divided(t, part, count) for part in scalars.parts(t.b, total))
    return scalars.make_complex(t.b, real, imaginary, total.type)


def _squared(t: Target, x: Value) -> Value:
    """The square of a number's size."""
    parts = scalars.parts(t.b, x) if x.type.kind == "c" else [x]
    first, *rest = (operators.binary(t.b, ast.Mult, part, part) for part in parts)
    return operators.binary(t.b, ast.Add, first, rest[0]) if rest else first


def _whole(t: Target, name: str, x: Lazy, to: ScalarType, ddof: Value) -> Value:
    """The reduction of all the elements, whose result has the type `to`."""
    b, via = t.b, _wide(to)
    if name in _FOLDS:
        return _fold(t, _FOLDS[name], x, via)
    if name in _EXTREMES:
        return _fold(t, _EXTREMES[name], x, x.element) if x.shape or name[0] == "m" else 0
    count = arrays.elements(b, x.shape)
    if x.element.kind == "c" and via.kind != "c":
        via = ScalarType(np.result_type(via.dtype, 1j))
    mean = 0 if name == "norm" else _divided(t, _fold(t, "add", x, via), count)
    if name == "mean":
        return mean

    def square(t: Target, value: Value, mean: Value) -> Value:
        value = convert(t.b, value, via)
        return _squared(t, value if name == "norm" else operators.subtract(t.b, value, mean))

    squares = lazy.elementwise(t, square, x, mean)
    total = t.fold("add", squares) if x.shape else squares
    if name != "norm":
        count = scalars.maximum(b, operators.subtract(b, count, ddof), 0)
        total = _divided(t, total, convert(b, count, total.type))
    return total if name == "var" else functions.translation(np.sqrt)(t, total)


def axes_of(axis: Value, rank: int) -> list[int]:
    axes = range(rank) if axis is None else arrays.as_tuple(axis)
    if not all(isinstance(each, int | np.integer) for each in axes):
        raise Refusal("an axis must be a constant int; write a call for each axis")
    if wrong := [each for each in axes if not -rank <= each < rank]:
        raise Mismatch(f"axis {wrong[0]} is out of bounds for an array of rank {rank}")
    if len(found := sorted({int(each) % rank for each in axes})) < len(axes):
        raise Refusal("an axis is given twice")
    return found


def _along(
    t: Target, name: str, value: Value, to: ScalarType, ddof: Value, axes: Sequence[int], keep: bool
) -> Value:
    x = lazy.window(t, value)

    def element(at: lazy.At) -> Value:
        given = iter([k for dim, k in enumerate(at) if not keep or dim not in axes])
        moves = [
            lazy.Axis(axes.index(dim)) if dim in axes else lazy.Axis(None, next(given))
            for dim in range(len(x.shape))
        ]
        line = lazy.moved(t.b, x, moves, [x.shape[dim] for dim in axes])
        return convert(t.b, _whole(t, name, line, to, ddof), to)

    shape = [1 if dim in axes else n for dim, n in enumerate(x.shape) if keep or dim not in axes]
    recipe = _along, (name, x, to, ddof, axes, keep)
    return replace(lazy.computed(t, shape, to, element, [x], recipe), is_costly=True)


def _spread_by_columns(
    t: Target, name: str, x: Lazy, ddof: Value, axes: Sequence[int], keep: bool
) -> Value:
    """Takes two launches, since a few long columns fill a GPU only if each has one loop."""
    b, to = t.b, x.element
    mean = _along(t, "mean", x, to, 0, axes, keep=axes[-1] >= len(axes))
    squares = lazy.elementwise(
        t, lambda t, x, mean: _squared(t, operators.subtract(t.b, x, mean)), x, mean
    )
    count = arrays.elements(b, [x.shape[dim] for dim in axes])
    count = convert(b, scalars.maximum(b, operators.subtract(b, count, ddof), 0), to)
    variance = binary(t, ast.Div, _along(t, "sum", squares, to, 0, axes, keep), count)
    if name == "var":
        return variance
    return replace(lazy.elementwise(t, functions.translation(np.sqrt), variance), is_costly=True)


def flag(name: str, value: Value) -> bool:
    if not isinstance(value, bool):
        raise Refusal(f"`{name}` must be True or False, not {describe(value)}")
    return value


def _reduce(
    t: Target, name: str, a: Value, axis: Value, dtype: Value, keepdims: Value, ddof: Value = 0
) -> Value:
    b, x = t.b, lazy.operand(t, vectors.as_operand(t, a))
    if not isinstance(x, Lazy):
        raise Refusal(f"{name} takes an array, not {describe(x)}")
    axes, keep = axes_of(axis, len(x.shape)), flag("keepdims", keepdims)
    given = {} if dtype is None else {"dtype": checked_dtype(dtype)}
    function = np.linalg.norm if name == "norm" else getattr(np, name)
    is_real = dtype is not None and given["dtype"].kind != "c"
    if x.element.kind == "c" and (name in _EXTREMES or is_real):
        raise Refusal(f"{name} cannot do this to complex numbers; take their .real or their abs()")
    to = ScalarType(fold(partial(function, np.ones(1, x.element.dtype), **given)).dtype)
    if name in ("mean", "var", "std") and to.kind not in "fc":
        raise Refusal(f"the dtype of {name} must be a float's")
    if name in _EXTREMES:
        filled = scalars.both(b, *(compare(b, "gt", x.shape[dim], 0) for dim in axes))
        t.demand(filled, f"'{x.label}' is empty, so it has no {name}")
    is_plain = x.element == to == _wide(to) and to.kind == "f" and not b.in_kernel
    if name in ("var", "std") and is_plain and axes and axes[-1] < len(x.shape) - 1:
        return _spread_by_columns(t, name, x, ddof, axes, keep)
    if keep or len(axes) < len(x.shape):
        return _along(t, name, x, to, ddof, axes, keep)
    return convert(b, _whole(t, name, x, to, ddof), to)


def matmul(t: Target, a: Value, b: Value, /, out: Value = None) -> Value:
    if not (is_array(a) and is_array(b)):
        raise Refusal("the operator @ takes two arrays; to multiply by a number, use *")
    x, y, axis = products.factors(t, a, b)
    return into(t, out, sum_of_products(t, (x, y), (axis,), scalars.promote(x.element, y.element)))


def sum_of_products(
    t: Target, factors: Sequence[Value], axes: tuple[int, ...], to: ScalarType
) -> Value:
    fuses = to.kind == "f" and not t.b.in_kernel and 0 < len(axes) < max(map(lazy.rank_of, factors))

    def product(t: Target, *factors: Value) -> Value:
        wide = [convert(t.b, factor, _wide(to)) for factor in factors]
        # NumPy's own matrix products fuse too.
        with t.b.contracting() if fuses else nullcontext():
            result = reduce(partial(operators.binary, t.b, ast.Mult), wide)
        return result if axes else convert(t.b, result, to)

    if not any(map(is_array, factors)):
        return product(t, *factors)
    terms = lazy.elementwise(t, product, *factors)
    return _reduce(t, "sum", terms, axes, to.dtype, False) if axes else terms


def _dot(t: Target, a: Value, b: Value, out: Value = None) -> Value:
    a, b = vectors.as_operand(t, a), vectors.as_operand(t, b)
    if lazy.rank_of(a) > 1 and lazy.rank_of(b) > 2:
        raise Mismatch("np.dot would pair every row with every matrix; for a batch, write a @ b")
    if lazy.rank_of(a) and lazy.rank_of(b):
        return matmul(t, a, b, out)
    return into(t, out, binary(t, ast.Mult, a, b))


def into(t: Target, out: Value, result: Value) -> Value:
    """What a function with the parameter `out` returns."""
    if out is None:
        return result
    if not is_array(out):
        raise Refusal(f"`out` must be an array, not {describe(out)}")
    check_in_place(out, result, "assign the result, as in `out[...] = f(x)`, which converts it")
    t.assign(out, result)
    return out


def check_in_place(array: Value, result: Value, advice: str = "") -> None:
    given, to = lazy.element_of(result).dtype, lazy.element_of(array).dtype
    if not np.can_cast(given, to, "same_kind"):
        advice = advice or f"convert the value, as in .astype(np.{to.name})"
        raise Mismatch(
            f"'{array.label}' has dtype {to}, so it cannot take {given} in place; {advice}"
        )


def dtype_for(ufunc: np.ufunc, a: Value, dtype: Value, out: Value) -> Value:
    """NumPy combines the elements in the type that the ufunc gives for `out` and one of them."""
    if dtype is not None or not is_array(out):
        return dtype
    return fold(ufunc, *(np.ones(1, lazy.element_of(x).dtype) for x in (out, a))).dtype


def _total(
    name: str,
    t: Target,
    a: Value,
    axis: Value = None,
    dtype: Value = None,
    out: Value = None,
    keepdims: Value = False,
) -> Value:
    a = vectors.as_operand(t, a)
    # A mean of integers is in float64, whatever `out` is.
    if is_array(a) and (name != "mean" or lazy.element_of(a).kind in "fc"):
        dtype = dtype_for(np.add, a, dtype, out)
    return into(t, out, _reduce(t, name, a, axis, dtype, keepdims))


def _choice(
    name: str, t: Target, a: Value, axis: Value = None, out: Value = None, keepdims: Value = False
) -> Value:
    if name.startswith("arg") and isinstance(axis, tuple):
        raise Refusal(f"{name} takes one axis, or None")
    return into(t, out, _reduce(t, name, a, axis, None, keepdims))


def _spread(
    name: str,
    t: Target,
    a: Value,
    axis: Value = None,
    dtype: Value = None,
    out: Value = None,
    ddof: Value = 0,
    keepdims: Value = False,
) -> Value:
    ddof = scalars.to_index(t.b, ddof, "ddof")
    return into(t, out, _reduce(t, name, a, axis, dtype, keepdims, ddof))


def _norm(
    t: Target, x: Value, ord: Value = None, axis: Value = None, keepdims: Value = False
) -> Value:
    x = vectors.as_operand(t, x)
    is_vector = len(axes_of(axis, lazy.rank_of(x))) == 1
    orders = (None, 2, 1, np.inf) if is_vector else (None, "fro")
    if isinstance(ord, Scalar) or is_array(ord) or ord not in orders:
        raise Refusal(
            'a norm\'s order must be 1, 2 or np.inf for a vector, and "fro" for a matrix; '
            "write another as in abs(x).sum(axis=0).max()"
        )
    if ord not in (1, np.inf):
        return _reduce(t, "norm", x, axis, None, keepdims)
    x = x if lazy.element_of(x).kind in "fc" else lazy.astype(t, x, FLOAT64)
    sizes = lazy.elementwise(t, functions.translation(np.abs), x)
    return _reduce(t, "sum" if ord == 1 else "max", sizes, axis, None, keepdims)


def _count_nonzero(t: Target, a: Value, axis: Value = None, *, keepdims: Value = False) -> Value:
    return _reduce(t, "sum", lazy.astype(t, lazy.of(t, a), NUMPY_BOOL), axis, None, keepdims)


METHODS: dict[str, Callable[..., Value]] = {
    **{name: partial(_total, name) for name in ("sum", "prod", "mean")},
    **{name: partial(_choice, name) for name in (*_EXTREMES, "any", "all")},
    **{name: partial(_spread, name) for name in ("var", "std")},
    "dot": _dot,
}
FUNCTIONS: dict[Value, Callable[..., Value]] = {
    **{getattr(np, name): method for name, method in METHODS.items()},
    np.amin: METHODS["min"],
    np.amax: METHODS["max"],
    np.matmul: matmul,
    np.linalg.norm: _norm,
    np.count_nonzero: _count_nonzero,
}
