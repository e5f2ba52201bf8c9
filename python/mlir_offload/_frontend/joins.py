"""NumPy's functions that make a larger array of smaller ones."""

import ast
from collections.abc import Callable, Sequence
from functools import partial, reduce

import numpy as np

from . import arrays, einsum, lazy, operators, reductions, scalars, shapes, subscripts, vectors
from .builder import Mismatch, Refusal
from .functions import items, look_up
from .scalars import compare, maximum, minimum, select
from .target import Target
from .values import SIZES, Lazy, ScalarType, Value, bounded, checked_dtype, is_array, is_number

_MODES = "constant", "edge", "wrap", "reflect", "symmetric"


def _parts(t: Target, given: Value) -> list[Value]:
    if is_array(given) or not (parts := [vectors.as_operand(t, x) for x in items(given)]):
        raise Refusal("expected a tuple or a list of one or more arrays, as in (a, b)")
    return parts


def _at_least(t: Target, rank: int, value: Value) -> Value:
    """Adds dimensions in front."""
    value = vectors.of_tuple(t, (value,)) if is_number(value) else value
    missing = tuple(range(rank - lazy.rank_of(value)))
    return einsum.expand_dims(t, value, missing) if missing else value


def _concatenate(t: Target, given: Value, /, axis: Value = 0, *, dtype: Value = None) -> Value:
    b, parts = t.b, _parts(t, given)
    if axis is None:
        parts, axis = [shapes.ravel(t, _at_least(t, 1, x)) for x in parts], 0
    if len(ranks := set(map(lazy.rank_of, parts))) > 1 or 0 in ranks:
        raise Mismatch(f"the arrays to join must have one rank, of 1 or more, not {sorted(ranks)}")
    first, *rest = joined = [lazy.of(t, x) for x in parts]
    (dim,), shape = reductions.axes_of((axis,), len(first.shape)), list(first.shape)
    ends = [0, first.shape[dim]]
    for x in rest:
        for k in (k for k in range(len(shape)) if k != dim):
            message = f"'{first.label}' has size {{}}, but '{x.label}' has size {{}}"
            shape[k] = lazy.same_size(t, shape[k], x.shape[k], message + ", so they cannot join")
        ends.append(bounded(operators.add(b, ends[-1], x.shape[dim]), *SIZES))
    shape[dim] = ends[-1]
    to = scalars.promote(*(x.element for x in joined))
    result = t.allocate(
        tuple(shape), to if dtype is None else ScalarType(checked_dtype(dtype)), None
    )
    with t.writes.unnoticed():
        for x, start, stop in zip(joined, ends, ends[1:], strict=False):
            reductions.check_in_place(result, x)
            subscripts.store(t, result, (*[slice(None)] * dim, slice(start, stop)), x)
    return result


def _stack(t: Target, given: Value, /, axis: Value = 0, *, dtype: Value = None) -> Value:
    parts = [
        einsum.expand_dims(t, x, axis) if is_array(x) else _at_least(t, 1, x)
        for x in _parts(t, given)
    ]
    return _concatenate(t, parts, axis, dtype=dtype)


def _hstack(t: Target, given: Value, /, *, dtype: Value = None) -> Value:
    parts = [_at_least(t, 1, x) for x in _parts(t, given)]
    return _concatenate(t, parts, int(lazy.rank_of(parts[0]) > 1), dtype=dtype)


def _vstack(t: Target, given: Value, /, *, dtype: Value = None) -> Value:
    return _concatenate(t, [_at_least(t, 2, x) for x in _parts(t, given)], dtype=dtype)


def _column_stack(t: Target, given: Value, /) -> Value:
    parts = [_at_least(t, 1, x) for x in _parts(t, given)]
    columns = [einsum.expand_dims(t, x, 1) if lazy.rank_of(x) == 1 else x for x in parts]
    return _concatenate(t, columns, 1)


def array(t: Target, value: Value, /, dtype: Value = None) -> Value:
    """`np.array`, which stacks the arrays in a list."""
    rows = value if isinstance(value, tuple | list) and not t.b.in_kernel else ()
    if not (rows and all(map(is_array, rows))):
        return vectors.array(t, value, dtype)
    return _stack(t, rows) if dtype is None else vectors.array(t, _stack(t, rows), dtype)


def _source(t: Target, mode: str, k: Value, size: Value) -> Value:
    """The index that stands for one past an edge."""
    b = t.b
    last = operators.add(b, size, -1)
    if mode in ("constant", "edge"):
        return maximum(b, minimum(b, k, last), 0)
    if mode == "wrap":
        return operators.binary(b, ast.Mod, k, maximum(b, size, 1))
    top = operators.add(b, last, last if mode == "reflect" else size)
    period = maximum(b, top, 1) if mode == "reflect" else maximum(b, operators.add(b, top, 1), 1)
    k = operators.binary(b, ast.Mod, k, period)
    return minimum(b, k, operators.subtract(b, top, k))


def _padded(
    t: Target, value: Value, widths: Sequence[Sequence[Value]], mode: str, fill: Value
) -> Lazy:
    b, x = t.b, lazy.of(t, value)

    def element(at: lazy.At) -> Value:
        moved = [operators.subtract(b, k, pair[0]) for k, pair in zip(at, widths, strict=True)]
        place = [
            k if pair == (0, 0) else _source(t, mode, k, size)
            for k, size, pair in zip(moved, x.shape, widths, strict=True)
        ]
        found = lazy.read(t, x, place)
        if mode != "constant":
            return found
        inside = scalars.both(b, *map(partial(compare, b, "eq"), moved, place))
        return select(b, inside, found, fill)

    sizes = zip(x.shape, widths, strict=True)
    shape = [bounded(reduce(partial(operators.add, b), pair, n), *SIZES) for n, pair in sizes]
    return lazy.computed(t, shape, x.element, element, [x], (_padded, (x, widths, mode, fill)))


def _pad(
    t: Target, array: Value, pad_width: Value, mode: Value = "constant", constant_values: Value = 0
) -> Value:
    b, x = t.b, shapes.operand(t, array)
    if not isinstance(mode, str) or mode not in _MODES or not is_number(constant_values):
        raise Refusal(f"np.pad takes the modes {', '.join(_MODES)}, and one constant value")

    def spread(value: Value, count: int) -> list[Value]:
        given = list(value) if isinstance(value, tuple | list) else [value]
        if len(given) not in (1, count):
            raise Mismatch("np.pad takes a width, a pair of widths, or a pair for each dimension")
        return given * (count // len(given))

    is_nested = isinstance(pad_width, tuple | list) and not all(map(is_number, pad_width))
    pairs = spread(pad_width if is_nested else [pad_width], len(x.shape))
    widths = tuple(tuple(shapes.checked_size(t, n) for n in spread(pair, 2)) for pair in pairs)
    filled = scalars.both(b, *(compare(b, "gt", size, 0) for size in x.shape))
    t.demand(filled, f"'{x.label}' is empty, so np.pad cannot extend it; use np.full")
    return _padded(t, x, widths, mode, scalars.narrow(b, constant_values, x.element))


def _repeated(t: Target, value: Value, dim: int, count: Value, is_tiled: bool) -> Lazy:
    b, x = t.b, lazy.of(t, value)

    def element(at: lazy.At) -> Value:
        op, by = (ast.Mod, x.shape[dim]) if is_tiled else (ast.FloorDiv, count)
        k = operators.binary(b, op, at[dim], maximum(b, by, 1))
        return lazy.read(t, x, [*at[:dim], k, *at[dim + 1 :]])

    shape = *x.shape[:dim], arrays.elements(b, [x.shape[dim], count]), *x.shape[dim + 1 :]
    return lazy.computed(t, shape, x.element, element, [x], (_repeated, (x, dim, count, is_tiled)))


def _times(t: Target, x: Lazy, dim: int, count: Value, is_tiled: bool) -> Lazy:
    if not is_number(count):
        raise Refusal("the number of repeats must be an int; index the array, as in x[owners]")
    count = shapes.checked_size(t, count)
    product = reduce(partial(operators.binary, t.b, ast.Mult), (x.shape[dim], count), 1.0)
    t.demand(compare(t.b, "lt", product, float(SIZES[1])), "this shape has too many elements")
    return _repeated(t, x, dim, count, is_tiled)


def _repeat(t: Target, a: Value, repeats: Value, axis: Value = None) -> Value:
    x = shapes.operand(t, _at_least(t, 1, vectors.as_operand(t, a)))
    x = shapes.ravel(t, x) if axis is None and len(x.shape) > 1 else x
    (dim,) = reductions.axes_of((axis or 0,), len(x.shape))
    return _times(t, x, dim, repeats, is_tiled=False)


def _tile(t: Target, a: Value, /, reps: Value) -> Value:
    counts = list(reps) if isinstance(reps, tuple | list) else [reps]
    x = shapes.operand(t, _at_least(t, len(counts), vectors.as_operand(t, a)))
    for dim, count in enumerate(counts, len(x.shape) - len(counts)):
        x = _times(t, x, dim, count, is_tiled=True)
    return x


def _coordinate(t: Target, value: Value, dim: int, shape: tuple[Value, ...]) -> Lazy:
    x = lazy.of(t, value)
    recipe = _coordinate, (x, dim, shape)
    return lazy.computed(t, shape, x.element, lambda at: lazy.read(t, x, [at[dim]]), [x], recipe)


def _meshgrid(t: Target, *given: Value, indexing: Value = "xy") -> Value:
    if not isinstance(indexing, str) or indexing not in ("xy", "ij"):
        raise Refusal('`indexing` must be "xy" or "ij"')
    lines = [shapes.operand(t, x) for x in given]
    lines = [x if len(x.shape) == 1 else shapes.ravel(t, x) for x in lines]
    dims = list(range(len(lines)))
    dims[:2] = dims[:2][:: -1 if indexing == "xy" else 1]
    shape = tuple(lines[dim].shape[0] for dim in dims)
    return tuple(t.kept(_coordinate(t, x, dims[k], shape)) for k, x in enumerate(lines))


_TABLE: dict[Value, Callable[..., Value]] = {
    np.array: array,
    np.concatenate: _concatenate,
    np.stack: _stack,
    np.hstack: _hstack,
    np.vstack: _vstack,
    np.column_stack: _column_stack,
    np.append: lambda t, arr, values, axis=None: _concatenate(t, (arr, values), axis),
    np.pad: _pad,
    np.repeat: _repeat,
    np.tile: _tile,
    np.meshgrid: _meshgrid,
}


def find(function: Value) -> Callable[..., Value] | None:
    """As `functions.find`."""
    return look_up(_TABLE, function)
