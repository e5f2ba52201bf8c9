"""`np.einsum`, and the functions that reorder an array's dimensions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from string import ascii_letters

import numpy as np

from . import lazy, products, reductions, scalars, vectors
from .builder import Mismatch, Refusal
from .target import Target
from .values import Lazy, ScalarType, Value, checked_dtype, is_array


def _arranged(t: Target, value: Value, places: tuple[int, ...], rank: int) -> Lazy:
    """Moves each dimension to its place. Two in one place give a diagonal, and none a size of 1."""
    x = lazy.window(t, value)
    shape = [x.shape[places.index(dim)] if dim in places else 1 for dim in range(rank)]
    moved = lazy.moved(t.b, x, list(map(lazy.Axis, places)), shape)
    return replace(moved, recipe=(_arranged, (lazy.of(t, value), places, rank)))


def _parsed(subscripts: Value, ranks: Sequence[int]) -> tuple[list[str], str]:
    """A letter for each dimension of each operand, and of the result. `...` becomes digits."""
    if not isinstance(subscripts, str):
        raise Refusal('np.einsum takes its subscripts as a constant string, as in "ij,j->i"')
    left, arrow, result = subscripts.replace(" ", "").partition("->")
    terms = left.split(",")
    if not all(set(x.replace("...", "", 1)) <= set(ascii_letters) for x in (*terms, result)):
        raise Refusal(f"'{subscripts}' may have only letters, commas, `...` and one `->`")
    if len(terms) != len(ranks):
        raise Refusal(f"'{subscripts}' is for {len(terms)} operand(s), not {len(ranks)}")
    rest = ""
    for at, (term, rank) in enumerate(zip(terms, ranks, strict=True)):
        digits = "".join(map(str, reversed(range(min(rank - len(term) + 3, 10)))))
        terms[at] = term.replace("...", digits)
        rest = max(rest, digits * ("..." in term), key=len)
        if len(terms[at]) != rank:
            raise Mismatch(f"'{term}' does not suit operand {at + 1}, which has rank {rank}")
    if not arrow:
        result = "..." + "".join(sorted(x for x in ascii_letters if left.count(x) == 1))
    result = result.replace("...", rest)
    if len(set(result)) < len(result) or not set(rest) <= set(result) <= set("".join(terms)):
        raise Refusal(
            f"the result of '{subscripts}' must have any `...`, and letters of the operands, "
            "once each"
        )
    return terms, result


def _contracted(t: Target, given: Sequence[tuple[Value, str]], kept: str, to: ScalarType) -> Value:
    """Multiplies one or two operands, and adds up along the letters that are not kept."""
    order = "".join(dict.fromkeys(kept + "".join(term for _, term in given)))
    factors = []
    for value, term in given:
        if isinstance(x := lazy.operand(t, value), Lazy):
            for letter, size in zip(term, x.shape, strict=True):
                message = f"'{x.label}' has the sizes {{}} and {{}} for the subscript '{letter}'"
                lazy.same_size(t, x.shape[term.index(letter)], size, message)
            x = products.prepared(t, x, is_reread=len(set(term)) < len(order))
            x = _arranged(t, x, tuple(map(order.index, term)), len(order))
        factors.append(x)
    if len(factors) == 1 and order == kept and lazy.element_of(factors[0]) == to:
        return factors[0]
    return reductions.sum_of_products(t, factors, tuple(range(len(kept), len(order))), to)


def _einsum(
    t: Target,
    subscripts: Value,
    /,
    *operands: Value,
    out: Value = None,
    dtype: Value = None,
    optimize: Value = False,
) -> Value:
    """More than two operands are taken in pairs, from the left."""
    given = [vectors.as_operand(t, x) for x in operands]
    terms, result = _parsed(subscripts, list(map(lazy.rank_of, given)))
    types = [ScalarType(lazy.element_of(x).dtype) for x in (*given, *[out] * is_array(out))]
    to = scalars.promote(*types) if dtype is None else ScalarType(checked_dtype(dtype))
    if not all(np.can_cast(each.dtype, to.dtype) for each in types[: len(given)]):
        raise Mismatch(f"np.einsum cannot work in {to} here; convert the operands with astype")
    pairs = list(zip(given, terms, strict=True))
    while len(pairs) > 2:
        later = result + "".join(term for _, term in pairs[2:])
        kept = "".join(x for x in dict.fromkeys(pairs[0][1] + pairs[1][1]) if x in later)
        pairs[:2] = [(_contracted(t, pairs[:2], kept, to), kept)]
    return reductions.into(t, out, _contracted(t, pairs, result, to))


def _dims(a: Value, axes: Value, rank: int | None = None) -> list[int]:
    if not is_array(a):
        raise Refusal("only an array has dimensions to move")
    rank = lazy.rank_of(a) if rank is None else rank
    axes = tuple(axes) if isinstance(axes, tuple | list) else (axes,)
    reductions.axes_of(axes, rank)
    return [int(axis) % rank for axis in axes]


def _tensordot(t: Target, a: Value, b: Value, axes: Value = 2) -> Value:
    ranks = lazy.rank_of(a), lazy.rank_of(b)
    axes = (tuple(range(-axes, 0)), tuple(range(axes))) if type(axes) is int else axes
    if not isinstance(axes, tuple | list) or len(axes) != 2:
        raise Refusal("np.tensordot takes a constant number of axes, or those of each operand")
    first, second = _dims(a, axes[0]), _dims(b, axes[1])
    if len(first) != len(second):
        raise Refusal("np.tensordot takes as many axes of one operand as of the other")
    shared = dict(zip(second, first, strict=True))
    letters = (ascii_letters[shared.get(dim, ranks[0] + dim)] for dim in range(ranks[1]))
    return _einsum(t, f"{ascii_letters[: ranks[0]]},{''.join(letters)}", a, b)


def transpose(t: Target, a: Value, axes: Value) -> Value:
    if len(order := _dims(a, axes)) != lazy.rank_of(a):
        raise Mismatch(f"'{a.label}' has rank {lazy.rank_of(a)}, but is given {len(order)} axes")
    return _arranged(t, a, tuple(map(order.index, range(len(order)))), len(order))


def _swapaxes(t: Target, a: Value, axis1: Value, axis2: Value) -> Value:
    (one,), (other,) = _dims(a, axis1), _dims(a, axis2)
    return transpose(t, a, [{one: other, other: one}.get(k, k) for k in range(lazy.rank_of(a))])


def _moveaxis(t: Target, a: Value, source: Value, destination: Value) -> Value:
    moved, places = _dims(a, source), _dims(a, destination)
    if len(moved) != len(places):
        raise Refusal("np.moveaxis takes a destination for each axis")
    order = [dim for dim in range(lazy.rank_of(a)) if dim not in moved]
    for place, dim in sorted(zip(places, moved, strict=True)):
        order.insert(place, dim)
    return transpose(t, a, order)


def expand_dims(t: Target, a: Value, axis: Value) -> Value:
    rank = lazy.rank_of(a) + (len(axis) if isinstance(axis, tuple | list) else 1)
    added = _dims(a, axis, rank)
    return _arranged(t, a, tuple(dim for dim in range(rank) if dim not in added), rank)


FUNCTIONS: dict[Value, Callable[..., Value]] = {
    np.einsum: _einsum,
    np.tensordot: _tensordot,
    np.swapaxes: _swapaxes,
    np.moveaxis: _moveaxis,
    np.expand_dims: expand_dims,
}
