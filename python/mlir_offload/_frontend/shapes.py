"""NumPy's functions that rearrange an array, or make one from a formula. None takes memory."""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from . import (
    arrays,
    dispatch,
    functions,
    lazy,
    library,
    operators,
    reductions,
    scalars,
    subscripts,
    vectors,
)
from .builder import Mismatch, Refusal
from .scalars import compare, convert, emit, is_constant, select, to_index
from .target import Target
from .values import (
    FLOAT,
    INT,
    SIZES,
    Lazy,
    ScalarType,
    Value,
    bounded,
    checked_dtype,
    defaulted,
    is_array,
    type_of,
)

Shape = tuple[Value, ...]


def operand(t: Target, value: Value) -> Lazy:
    x = lazy.operand(t, vectors.as_operand(t, value))
    return lazy.of(t, x)


def checked_size(t: Target, value: Value) -> Value:
    size = to_index(t.b, value, "a size")
    t.demand(compare(t.b, "ge", size, 0), "an array cannot have the size {}", size)
    return bounded(scalars.maximum(t.b, size, 0), *SIZES)


def _along(dim: int, part: slice) -> tuple[slice, ...]:
    return *(slice(None),) * dim, part


def _reshaped(t: Target, value: Value, old: Shape, new: Shape) -> lazy.Computed:
    b, x = t.b, lazy.of(t, value)

    def element(at: lazy.At) -> Value:
        rest: Value = 0
        for size, k in zip(new, at, strict=True):
            rest = operators.add(b, operators.binary(b, ast.Mult, rest, size), k)
        place: list[Value] = []
        for size in reversed(old[1:]):
            if is_constant(rest, size := scalars.maximum(b, size, 1)):
                rest, k = divmod(rest, size)
            else:
                rest, k = (emit(b, f"arith.{op}ui", INT, rest, size) for op in ("div", "rem"))
            place.insert(0, bounded(k, *SIZES))
        return lazy.read(t, x, [bounded(rest, *SIZES), *place][: len(old)])

    return lazy.computed(t, new, x.element, element, [x], (_reshaped, (x, old, new)))


def _reshape(t: Target, a: Value, /, shape: Value) -> Value:
    b, x = t.b, operand(t, a)
    arrays.prefer_constants(b, x.shape)
    sizes = list(shape) if isinstance(shape, tuple | list) else [shape]
    free = [dim for dim, size in enumerate(sizes) if is_constant(size) and size == -1][:1]
    sizes = [1 if dim in free else checked_size(t, size) for dim, size in enumerate(sizes)]
    if len(sizes) - len(free) > 1:  # Their product must not wrap.
        product = reduce(partial(operators.binary, b, ast.Mult), sizes, 1.0)
        t.demand(compare(b, "lt", product, 2.0**62), "this shape has too many elements")
    total = arrays.elements(b, x.shape)
    for dim in free:
        others = arrays.elements(b, sizes)
        t.demand(compare(b, "gt", others, 0), "a size of -1 is ambiguous beside a size of 0")
        whole = operators.binary(b, ast.FloorDiv, total, scalars.maximum(b, others, 1))
        sizes[dim] = bounded(total if len(sizes) == 1 else whole, *SIZES)
    message = f"'{x.label}' has {{}} elements, so it cannot take a shape that has {{}}"
    lazy.same_size(t, total, arrays.elements(b, sizes), message)
    result = _reshaped(t, x, x.shape, tuple(sizes))
    # NumPy's result shares the operand's memory, so a copy must not take writes in its place.
    return replace(result, is_view=b.in_kernel or lazy.is_view(x))


def ravel(t: Target, a: Value) -> Value:
    return _reshape(t, a, -1)


def _flatten(t: Target, a: Value) -> Value:
    x = ravel(t, a)
    return lazy.astype(t, x, lazy.element_of(x))


def _rolled(t: Target, value: Value, dim: int, shift: Value) -> Lazy:
    """The shift is at least 0, and less than the size."""
    b, x = t.b, lazy.of(t, value)

    def element(at: lazy.At) -> Value:
        size = scalars.maximum(b, x.shape[dim], 1)
        k = operators.binary(b, ast.Mod, operators.subtract(b, at[dim], shift), size)
        return lazy.read(t, x, [*at[:dim], k, *at[dim + 1 :]])

    return lazy.computed(t, x.shape, x.element, element, [x], (_rolled, (x, dim, shift)))


def _roll(t: Target, a: Value, shift: Value, axis: Value = None) -> Value:
    b, x = t.b, operand(t, a)
    if axis is None and len(x.shape) != 1:
        return _reshaped(t, rolled := _roll(t, ravel(t, x), shift), rolled.shape, x.shape)
    if is_array(shift):
        arrays.prefer_constants(b, shape := lazy.shape_of(b, shift))
        if not (len(shape) == 1 and is_constant(*shape)):
            raise Refusal("give np.roll an int or a tuple of ints as its shift")
        shift = tuple(subscripts.load(t, shift, k) for k in range(shape[0]))
    shifts, axes = (list(y) if isinstance(y, tuple | list) else [y] for y in (shift, axis or 0))
    count = max(len(shifts), len(axes))
    if not {len(shifts), len(axes)} <= {1, count}:
        raise Refusal("np.roll takes one shift for each axis")
    for amount, each in zip(shifts * count, (axes * count)[:count], strict=False):
        (dim,) = reductions.axes_of(each, len(x.shape))
        size = scalars.maximum(b, x.shape[dim], 1)
        x = _rolled(t, x, dim, operators.binary(b, ast.Mod, to_index(b, amount, "a shift"), size))
    return x


def _flip(t: Target, m: Value, axis: Value = None) -> Value:
    m = vectors.as_operand(t, m)
    rank = len(lazy.of(t, m).shape)
    axes = reductions.axes_of(axis, rank)
    parts = (slice(None, None, -1 if dim in axes else None) for dim in range(rank))
    return subscripts.load(t, m, tuple(parts))


def _diff(t: Target, a: Value, n: Value = 1, axis: Value = -1) -> Value:
    if type(n) is not int or not 0 < n <= 8 or not isinstance(axis, int):
        raise Refusal("np.diff takes a constant n from 1 to 8, and a constant axis")
    a = vectors.as_operand(t, a)
    (dim,) = reductions.axes_of(axis, len(lazy.of(t, a).shape))
    op = ast.BitXor if lazy.element_of(a).kind == "b" else ast.Sub
    for _ in range(n):
        a = t.in_memory(a)
        ends = (subscripts.load(t, a, _along(dim, x)) for x in (slice(1, None), slice(None, -1)))
        a = reductions.binary(t, op, *ends)
    return a


def _dtype(dtype: Value) -> ScalarType:
    return ScalarType(defaulted(FLOAT).dtype if dtype is None else checked_dtype(dtype))


def _diagonal(t: Target, shape: Shape, k: Value, to: ScalarType) -> Lazy:
    def element(at: lazy.At) -> Value:
        return convert(t.b, compare(t.b, "eq", operators.subtract(t.b, at[1], at[0]), k), to)

    return lazy.computed(t, shape, to, element, (), (_diagonal, (shape, k, to)))


def _eye(t: Target, n: Value, m: Value = None, /, k: Value = 0, dtype: Value = None) -> Value:
    shape = checked_size(t, n), checked_size(t, n if m is None else m)
    return _diagonal(t, shape, to_index(t.b, k, "k"), _dtype(dtype))


def _trace(t: Target, a: Value) -> Value:
    x = operand(t, a)
    if len(x.shape) != 2:
        raise Mismatch("np.trace takes one matrix; index the other dimensions")
    places = lazy.counted(t, 0, scalars.minimum(t.b, *x.shape), 1)
    return reductions.METHODS["sum"](t, lazy.gathered(t, x, 0, places, places))


def _columns(t: Target, a: Value, rows: Value = None) -> Value:
    x = operand(t, a)
    if len(x.shape) != 2:
        raise Mismatch("np.linalg takes one matrix here; index the other dimensions")
    arrays.prefer_constants(t.b, x.shape[1:])
    if not (t.b.in_kernel and is_constant(x.shape[1])):
        raise Refusal(
            "np.linalg's det, inv and solve are for a kernel's matrices of constant width, such as "
            "an argument's if that is at most 16; call NumPy outside and pass the result"
        )
    wanted = x.shape[1] if rows is None else rows
    lazy.same_size(t, x.shape[0], wanted, "this matrix has {} rows, but must have {}")
    return x.shape[1]


def _linspace(
    t: Target,
    start: Value,
    stop: Value,
    num: Value = 50,
    endpoint: Value = True,
    *,
    dtype: Value = None,
) -> Value:
    b, count = t.b, checked_size(t, num)
    if is_array(start) or is_array(stop):
        raise Refusal("the ends of np.linspace must be numbers; scale np.linspace(0, 1, n)")
    via = scalars.promote(type_of(start), type_of(stop), FLOAT)
    via = _dtype(None) if via.weak and via.kind == "f" else ScalarType(via.dtype)
    if (to := via if dtype is None else _dtype(dtype)).kind not in "fc":
        raise Refusal("np.linspace gives floats here; convert its result with astype")
    start, stop = convert(b, start, via), convert(b, stop, via)
    has_end = reductions.flag("endpoint", endpoint)
    steps = scalars.maximum(b, operators.add(b, count, -int(has_end)), 1)
    step = operators.binary(b, ast.Div, operators.subtract(b, stop, start), steps)

    def point(t: Target, k: Value, start: Value, stop: Value, step: Value, steps: Value) -> Value:
        value = operators.binary(t.b, ast.Mult, convert(t.b, k, via), step)
        value = operators.binary(t.b, ast.Add, value, start)
        return convert(t.b, select(t.b, compare(t.b, "eq", k, steps), stop, value), to)

    return lazy.elementwise(t, point, lazy.counted(t, 0, count, 1), start, stop, step, steps)


def _rounded(decimals: int, t: Target, x: Value) -> Value:
    if (kind := type_of(x).kind) == "c":
        raise Mismatch("complex numbers cannot be rounded; round their .real and .imag")
    if kind in "iu":
        return convert(t.b, x, ScalarType(type_of(x).dtype))
    if kind == "b" and decimals:
        raise Mismatch("bools have no decimals; leave them out")
    rint = partial(functions.translation(np.rint), t)
    if not decimals:
        return rint(x)
    whole = rint(operators.binary(t.b, ast.Mult, x, 10.0**decimals))
    return operators.binary(t.b, ast.Div, whole, 10.0**decimals)


def _round(t: Target, a: Value, decimals: Value = 0) -> Value:
    if type(decimals) is not int or not 0 <= decimals <= 22:
        raise Refusal("decimals must be a constant from 0 to 22; scale the number, and use np.rint")
    if is_array(a := vectors.as_operand(t, a)):
        return lazy.elementwise(t, partial(_rounded, decimals), a)
    return dispatch.apply(t.b, partial(_rounded, decimals, t), a)


METHODS: dict[str, Callable[..., Value]] = {
    "reshape": lambda t, a, size, /, *more: _reshape(t, a, (size, *more) if more else size),
    "ravel": ravel,
    "flatten": _flatten,
    "round": _round,
}
_TABLE: dict[Value, Callable[..., Value]] = {
    np.reshape: _reshape,
    np.ravel: ravel,
    np.roll: _roll,
    np.flip: _flip,
    np.diff: _diff,
    np.eye: _eye,
    np.identity: lambda t, n, dtype=None: _eye(t, n, dtype=dtype),
    np.trace: _trace,
    library.columns: _columns,
    np.linspace: _linspace,
    np.round: _round,
    np.around: _round,
}


def find(function: Value) -> Callable[..., Value] | None:
    """As `functions.find`."""
    return functions.look_up(_TABLE, function)
