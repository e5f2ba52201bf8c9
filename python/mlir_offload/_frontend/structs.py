"""NumPy's structured arrays. Each field is an array of its own, whose elements have gaps.

So one field can be an input while another is an output. As in NumPy, an element is a view.
"""

from dataclasses import replace

from . import arrays, lazy, subscripts
from .builder import Refusal
from .target import Target
from .values import Array, Fields, Lazy, Unusable, Value, describe, is_array, is_number


def field(whole: Fields, name: str) -> Value:
    if name not in whole.names:
        raise Refusal(f"there is no field '{name}'; use one of {', '.join(map(repr, whole.names))}")
    if isinstance(item := whole.items[whole.names.index(name)], Unusable):
        raise Refusal(f"the field '{name}' {item.reason}")
    return item


def _name(whole: Fields, index: Value) -> str | None:
    """An element's fields also have numbers."""
    if not whole.rank and type(index) is int and -len(whole.names) <= index < len(whole.names):
        return whole.names[index]
    return index if isinstance(index, str) else None


def shape_of(t: Target, whole: Fields) -> tuple[Value, ...]:
    if not whole.rank:
        return ()
    usable = (x for x in whole.items if not isinstance(x, Unusable))
    first = next(usable, None) or field(whole, whole.names[0])
    shape = shape_of(t, first) if isinstance(first, Fields) else lazy.shape_of(t.b, first)
    return shape[: whole.rank]


def place(t: Target, owner: Value, index: Value) -> tuple[Value, Value]:
    """The array and the index of a field. Anything else stays as it is."""
    if not isinstance(owner, Fields) or (name := _name(owner, index)) is None:
        return owner, index
    item = field(owner, name)
    if isinstance(item, lazy.Window) and not item.shape:
        return item.base, item.place(t.b, ())
    return item, ...


def load(t: Target, whole: Fields, index: Value) -> Value:
    if name := _name(whole, index):
        item = field(whole, name)
        is_one = isinstance(item, Lazy) and not item.shape
        return lazy.read(t, lazy.of(t, item), ()) if is_one else item
    parts = tuple(arrays.spelled_out(index, whole.rank, "a structured array"))
    if not all(is_number(x) or isinstance(x, slice) for x in parts):
        raise Refusal('a structured array takes ints and slices; take a field first, as in p["x"]')
    rank = sum(isinstance(x, slice) for x in parts)

    def cut(item: Value) -> Value:
        if isinstance(item, Fields):
            return load(t, item, parts)
        if not is_array(item):
            return item
        if isinstance(item, Array) and not t.b.in_kernel and item.type.rank > whole.rank - rank:
            return t.load(item, parts)
        return lazy.sliced(t, item, parts)

    return replace(whole, items=tuple(map(cut, whole.items)), rank=rank)


def values(t: Target, whole: Fields) -> tuple[Value, ...]:
    return tuple(load(t, whole, name) for name in whole.names)


def store(t: Target, whole: Fields, index: Value, value: Value) -> None:
    """Assigns to every field, in order, as NumPy does."""
    part = whole if index is ... else load(t, whole, index)
    given = values(t, value) if isinstance(value, Fields) else value
    given = (given,) * len(part.names) if is_number(given) else given
    if not isinstance(given, tuple) or len(given) != len(part.names):
        raise Refusal(
            f"cannot assign {describe(value)} to {len(part.names)} fields; "
            f"give a tuple, as in ({', '.join(part.names)})"
        )
    for name, item in zip(part.names, given, strict=True):
        owner, at = place(t, part, name)
        (store if isinstance(owner, Fields) else subscripts.store)(t, owner, at, item)


def attribute(t: Target, whole: Fields, name: str) -> Value:
    match name:
        case "shape":
            return shape_of(t, whole)
        case "ndim":
            return whole.rank
        case "size":
            return arrays.elements(t.b, shape_of(t, whole))
    if name in whole.names and whole.has_attributes:
        return load(t, whole, name)
    example = name if name in whole.names else whole.names[0]
    raise Refusal(f"{describe(whole)} has no attribute '{name}'; write a field as [\"{example}\"]")
