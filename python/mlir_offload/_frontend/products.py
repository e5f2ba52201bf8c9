"""Lines up the factors of `a @ b`, in the form that the compiler finds a matrix product in."""

from collections.abc import Sequence
from dataclasses import replace

from . import arrays, lazy, operators, scalars, values
from .builder import Mismatch
from .scalars import compare, emit
from .target import Target
from .values import INT, SIZES, Array, Lazy, Value, bounded

BY_COLUMNS = "by columns"
"""With an argument's name, the guess that its matrices' columns have no gaps."""


def _source(x: Lazy) -> Array | None:
    """The array whose elements these are, converted at most."""
    if isinstance(x, lazy.Window):
        return x.base if isinstance(x.base, Array) else _source(x.base)
    original = lazy.unconverted(x)
    return _source(original) if original else None


def prepared(t: Target, x: Lazy, is_reread: bool) -> Lazy:
    """Host code computes a factor once, and finds out which way it lies in memory."""
    b, source = t.b, _source(x)
    if b.in_kernel:
        return x
    if not source:
        is_cheap = not is_reread or lazy.is_view(x) or values.is_small(x.shape)
        return x if is_cheap else lazy.of(t, t.in_memory(x))
    guess = BY_COLUMNS, source.whole
    is_unknown = source.type.known_strides[-2:] == (None, None)
    if is_unknown and source.whole in b.parameters and guess not in b.plan.revised:
        b.plan.revise({guess: True})
    return x


def _stretched(t: Target, value: Value, shape: tuple[Value, ...]) -> Lazy:
    """Repeats the matrices along each dimension of the batch that turns out to have size 1."""
    b, x = t.b, lazy.of(t, value)

    def element(at: lazy.At) -> Value:
        # The launch can bound a minimum, so no check stays in the kernel.
        pairs = zip(at[:-2], x.shape, strict=False)
        batch = (scalars.minimum(b, k, operators.add(b, size, -1)) for k, size in pairs)
        return lazy.read(t, x, [*batch, *at[-2:]])

    return lazy.computed(t, shape, x.element, element, [x], (_stretched, (x, shape)))


def _batched(t: Target, x: Lazy, y: Lazy) -> Sequence[Lazy]:
    b, shapes = t.b, [list(x.shape), list(y.shape)]
    for back in range(-min(map(len, shapes)), -2):
        m, n = x.shape[back], y.shape[back]
        if lazy.is_one(m) or lazy.is_one(n) or arrays.identity(b, m) == arrays.identity(b, n):
            continue
        is_single = compare(b, "eq", m, 1)
        stretches = scalars.either(b, is_single, compare(b, "eq", n, 1))
        message = f"'{x.label}' has a batch of {{}} matrices, but '{y.label}' has one of {{}}"
        t.demand(scalars.either(b, stretches, compare(b, "eq", m, n)), message, m, n, loose=True)
        size = bounded(scalars.select(b, is_single, n, m), *SIZES)
        shapes[0][back] = shapes[1][back] = size
    return [
        each if tuple(shape) == each.shape else _stretched(t, each, tuple(shape))
        for each, shape in zip((x, y), shapes, strict=True)
    ]


def factors(t: Target, a: Value, b: Value) -> tuple[Lazy, Lazy, int]:
    """Two arrays whose elementwise product has the terms, and the axis to add those up along."""
    x, y = lazy.operand(t, a), lazy.operand(t, b)
    if not (x.shape and y.shape):
        raise Mismatch("a product takes arrays of rank 1 or more; to multiply by a number, use *")
    message = f"'{x.label}' has size {{}} along the product, but '{y.label}' has size {{}}"
    lazy.same_size(t, x.shape[-1], y.shape[-2:][0], message)
    x, y = prepared(t, x, len(y.shape) > 1), prepared(t, y, len(x.shape) > 1)
    if len(y.shape) == 1:
        return x, y, -1
    x, y = _batched(t, x, y)
    if len(x.shape) > 1 and len(y.shape) > 2:
        y = lazy.sliced(t, y, (..., None, slice(None), slice(None)))
    return lazy.sliced(t, x, (..., None)), y, -2


def merged(t: Target, value: Value, shape: tuple[Value, ...]) -> Lazy:
    """An array of this shape, as one batch of matrices."""
    b, x = t.b, lazy.of(t, value)

    def element(at: lazy.At) -> Value:
        rest, batch = at[0], list[Value]()
        for size in reversed(shape[:-2]):
            size = scalars.maximum(b, size, 1)
            batch.insert(0, bounded(emit(b, "arith.remui", INT, rest, size), *SIZES))
            rest = emit(b, "arith.divui", INT, rest, size)
        return lazy.read(t, x, [*batch, *at[1:]])

    sizes = arrays.elements(b, shape[:-2]), *shape[-2:]
    made = lazy.computed(t, sizes, x.element, element, [x], (merged, (x, shape)))
    return replace(made, is_costly=True)
