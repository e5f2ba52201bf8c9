"""Indexes arrays as NumPy does: by ints, slices, None, ranges and arrays of integers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import arrays, lazy, operators, ranges, scalars, vectors
from .array_functions import on_host
from .builder import Refusal
from .lazy import Window
from .tables import Table
from .target import Target
from .values import Array, List, Range, Value, is_array, is_number

_AT = np.add, np.subtract, np.multiply, np.minimum, np.maximum


def _parts(index: Value) -> list[Value]:
    return [
        Range(part.start, part.stop, part.step) if isinstance(part, range) else part
        for part in arrays.as_tuple(index)
    ]


def _is_listed(part: Value) -> bool:
    return isinstance(part, List | list) or is_array(part)


def _is_many(part: Value) -> bool:
    return isinstance(part, Range | range) or _is_listed(part)


def is_plain(t: Target, owner: Value, index: Value) -> bool:
    """Whether the target itself can index an array in memory so."""
    parts = arrays.as_tuple(index)
    if not isinstance(owner, Array) or any(x is None or _is_many(x) for x in parts):
        return False
    if arrays.is_slice(index):
        return type(owner) is Array
    return len(parts) >= owner.type.rank or not t.b.in_kernel


def is_mask(part: Value) -> bool:
    return is_array(part) and lazy.element_of(part).kind == "b"


def _check(parts: list[Value]) -> None:
    if any(map(is_mask, parts)):
        raise Refusal(
            "only host code can select by a mask; "
            "write np.where(mask, x, 0), or a generator with an `if`"
        )
    taken = [
        at for at, x in enumerate(parts) if not (isinstance(x, slice) or x is None or x is ...)
    ]
    if any(map(_is_many, parts)) and taken[-1] - taken[0] >= len(taken):
        raise Refusal(
            "with a slice between these indices, NumPy would reorder the dimensions; "
            "index in two steps, as in x[i][:, columns]"
        )


def view(t: Target, owner: Value, index: Value) -> Window:
    """The elements that an assignment writes."""
    _check(parts := _parts(index))
    if any(map(is_array, parts)) or sum(map(_is_many, parts)) > 1:
        raise Refusal(
            "two ranges cannot be assigned through, and in a kernel nor can an array of indices; "
            "use slices, as in out[rows.start : rows.stop, :], or write the loop"
        )
    return _basic(t, owner, parts)


def _basic(t: Target, owner: Value, parts: list[Value]) -> Window:
    if t.b.in_kernel:
        return lazy.sliced(t, owner, tuple(parts))
    # Host code slices memory, so that a kernel's arguments hold all that it reads.
    owner = t.in_memory(owner)
    parts = arrays.spelled_out(tuple(parts), owner.type.rank, owner.label)
    if any(isinstance(part, Range) for part in parts):
        raise Refusal("host code cannot assign through a range; use a slice")
    owner = arrays.subview(t.b, owner, tuple(part for part in parts if part is not None))
    kept = (part and slice(None) for part in parts if part is None or isinstance(part, slice))
    return lazy.sliced(t, owner, tuple(kept))


def _follows_memory(t: Target, value: Value) -> bool:
    """Whether it is a view that only host code would have to copy, and so miss later writes to."""
    is_view = not t.b.in_kernel and lazy.is_view(value)
    return is_view and bool(lazy.uses(t.b, value) or value.sources())


def indexable(t: Target, value: Value) -> Value:
    """An array, ready to be indexed many times."""
    return value if _follows_memory(t, value) else t.in_memory(value)


def _from_start(t: Target, index: Value, size: Value) -> Value:
    return operators.add(t.b, size, index) if type(index) is int and index < 0 else index


def _as_indices(t: Target, owner: Value, index: Value) -> Value:
    """In host code, puts arrays of indices in the place of each mask and list."""
    if t.b.in_kernel or not any(map(_is_listed, parts := _parts(index))):
        return index
    shape, found = lazy.shape_of(t.b, owner), list[Value]()
    counts = [lazy.rank_of(x) if is_mask(x) else x is not None and x is not ... for x in parts]
    arrays.check_rank(owner.label, len(shape), max(sum(counts), len(shape)))
    dim, names = 0, ("the mask", f"'{owner.label}'")
    for part, count in zip(parts, counts, strict=True):
        if isinstance(part, List | list):
            part = vectors.of_tuple(t, [_from_start(t, k, shape[dim]) for k in part])
        if is_mask(part):
            arrays.require_same_shape(t.b, names, lazy.shape_of(t.b, part), shape[dim:][:count])
        found += on_host(t, np.nonzero)(part) if is_mask(part) else [part]
        dim += len(shape) - sum(counts) if part is ... else count
    return tuple(found)


def _scatter(t: Target, owner: Value, index: Value) -> Any:
    _check(parts := _parts(_as_indices(t, owner := t.in_memory(owner), index)))
    parts = arrays.spelled_out(tuple(parts), owner.type.rank, owner.label)
    if any(part is None for part in parts):
        raise Refusal("an assignment through an array of indices cannot have None among them")
    plain = tuple(slice(None) if _is_many(part) else part for part in parts)
    first = next(at for at, part in enumerate(parts) if _is_many(part))
    first = sum(isinstance(part, slice) for part in parts[:first])
    indices = [as_array(t, part) for part in parts if _is_many(part)]
    return t.scatter(arrays.subview(t.b, owner, plain), first, indices)


def update_at(t: Target, ufunc: np.ufunc, a: Value, indices: Value, b: Value, /) -> None:
    """`np.add.at` and the like."""
    indices = (indices,) if isinstance(indices, List | list) else indices
    if (
        t.b.in_kernel
        or not is_array(a)
        or ufunc not in _AT
        or not any(map(_is_listed, _parts(indices)))
    ):
        raise Refusal(
            "only host code can call `at`, of np.add, subtract, multiply, minimum or maximum, with "
            "arrays of indices; in a kernel, update an Atomic output, as in a[k] += b"
        )
    _scatter(t, a, indices).update(ufunc.__name__, vectors.as_operand(t, b))


def is_choice(owner: Value, index: Value, value: Value) -> bool:
    """Whether an assignment through a mask can choose each element on its own."""
    return is_mask(index) and is_number(value) and lazy.rank_of(index) == lazy.rank_of(owner)


def load(t: Target, owner: Value, index: Value) -> Value:
    if isinstance(owner, Table) and list(map(is_number, _parts(index))) == [True] * len(
        owner.shape
    ):
        return lazy.read(t, lazy.sliced(t, owner, index), ())
    if _follows_memory(t, owner) and not any(map(_is_many, _parts(index))):
        x = lazy.sliced(t, owner, index)
        return x if x.shape else lazy.read(t, x, ())
    owner = t.in_memory(owner)
    if is_plain(t, owner, index):
        return t.load(owner, index)
    if is_mask(index) and not t.b.in_kernel and lazy.rank_of(index) == owner.type.rank:
        return on_host(t, np.extract)(index, owner)
    _check(parts := _parts(_as_indices(t, owner, index)))
    parts = arrays.spelled_out(tuple(parts), lazy.rank_of(owner), owner.label)
    many = [part for part in parts if _is_many(part)]
    is_slice = t.b.in_kernel and len(many) == 1 and isinstance(many[0], Range)
    if not many or (is_slice and ranges.is_direct(many[0])):
        x = _basic(t, owner, parts)
        if many:
            return lazy.astype(t, x, x.element)
        return x if x.shape else lazy.read(t, x, ())
    first = next(at for at, part in enumerate(parts) if _is_many(part))
    first = sum(part is None or isinstance(part, slice) for part in parts[:first])
    x = _basic(t, owner, [slice(None) if _is_many(part) else part for part in parts])
    return lazy.gathered(t, x, first, *(as_array(t, part) for part in many))


def store(t: Target, owner: Value, index: Value, value: Value) -> None:
    if _follows_memory(t, owner) and owner.recipe:
        raise Refusal(
            f"host code cannot assign to '{owner.label}'; use plain slices of the array itself"
        )
    many = [part for part in _parts(index) if _is_many(part)]
    if any(map(_is_listed, many)) and not (t.b.in_kernel or is_choice(owner, index, value)):
        is_distinct = len(many) == 1 and is_mask(many[0])
        _scatter(t, owner, index).assign(vectors.as_operand(t, value), is_distinct)
    elif is_mask(index):
        update_masked(t, owner, index, value, value)
    elif is_plain(t, owner, index):
        t.store(owner, index, value)
    else:
        t.assign(view(t, owner, index), value)


def update_masked(t: Target, owner: Value, index: Value, new: Value, operand: Value) -> None:
    """Takes the elements that a mask selects from `new`, which follows from `operand`."""
    if not is_choice(owner, index, operand):
        raise Refusal(
            "in a kernel, only a number can be assigned through a mask, of the array's own rank; "
            "write x[...] = np.where(mask, y, x)"
        )
    to = lazy.element_of(owner)

    def pick(t: Target, taken: Value, new: Value, old: Value) -> Value:
        return scalars.select(t.b, taken, scalars.narrow(t.b, new, to), old)

    t.assign(owner, lazy.elementwise(t, pick, index, new, owner))


def updater(t: Target, owner: Value) -> Callable[[Value, str, Value], None] | None:
    """As `Target.accumulator`, but it takes slices and arrays too."""
    if not (combine := t.accumulator(owner.base if isinstance(owner, Window) else owner)):
        return None

    def run(index: Value, ufunc: str, value: Value) -> None:
        value = vectors.as_operand(t, value)
        if is_plain(t, owner, index) and not is_array(value):
            return combine(index, ufunc, value)
        lazy.store(t, view(t, owner, index), value, lambda at, x: combine(tuple(at), ufunc, x))

    return run


def as_array(t: Target, value: Value) -> Value:
    if not isinstance(value, Range):
        return value
    return lazy.counted(t, value.start, ranges.length(t.b, value), value.step)
