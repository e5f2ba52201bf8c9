"""Small arrays whose elements are held as numbers, and so in registers."""

from . import lazy, scalars
from .builder import Refusal
from .target import Target
from .values import (
    Lazy,
    ScalarType,
    Value,
    Vector,
    checked_dtype,
    defaulted,
    is_array,
    is_number,
    types_of,
)


def _flat(t: Target, value: Value) -> tuple[tuple[int, ...], list[Value]]:
    """The shape and the elements of nested tuples."""
    if is_array(value):
        x = lazy.of(t, value)
        if not lazy.is_small(t.b, x.shape):
            raise Refusal(f"'{x.label}' must be small to be an item here; {lazy.SMALL_ADVICE}")
        return x.shape, [lazy.read(t, x, at) for at in lazy.indices(t.b, x.shape)]
    if not isinstance(value, tuple | list):
        return (), [lazy.operand(t, value)]
    rows = [_flat(t, item) for item in value]
    if len({shape for shape, _ in rows}) != 1:
        raise Refusal("the rows of an array must have one length, and there must be some")
    return (len(rows), *rows[0][0]), [item for _, items in rows for item in items]


def of_tuple(t: Target, value: Value, dtype: Value = None) -> Vector:
    shape, items = _flat(t, value)
    types = [to for item in items for to in types_of(item)]
    to = defaulted(scalars.promote(*(ScalarType(each.dtype) for each in types)), *types)
    to = to if dtype is None else ScalarType(checked_dtype(dtype))
    items = [scalars.narrow(t.b, item, to) for item in items]
    origin = t.b.location
    return Vector(shape=shape, element=to, label=lazy.UNNAMED, items=tuple(items), origin=origin)


def as_operand(t: Target, value: Value) -> Value:
    """NumPy takes a tuple for an array."""
    return of_tuple(t, value) if isinstance(value, tuple | list) else value


def array(t: Target, value: Value, /, dtype: Value = None) -> Value:
    """`np.array`."""
    if is_array(value):
        to = lazy.element_of(value) if dtype is None else ScalarType(checked_dtype(dtype))
        return lazy.astype(t, value, to)
    x = of_tuple(t, value, dtype)
    return t.allocate((), x.element, x.items[0]) if is_number(value) else x


def kept(t: Target, value: Value) -> Value:
    """Computes a small array now, for a kernel's variable. It gets memory if it ever changes."""
    if not isinstance(value, Lazy) or not lazy.is_small(t.b, value.shape) or 0 in value.shape:
        return value
    if isinstance(value, lazy.Computed) and not value.is_view:
        items = tuple(t.elements(value))
        parts = {"shape": value.shape, "element": value.element, "label": value.label}
        value = Vector(**parts, items=items, origin=t.b.location)  # type: ignore[arg-type]
    if isinstance(value, Vector) and value.origin in t.b.plan.revised:
        return t.allocate(value.shape, value.element, value)
    return value
